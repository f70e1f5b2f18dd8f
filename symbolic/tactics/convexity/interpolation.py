"""Proves one comparison from the inequalities between the points that it mentions."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from lemmata.language.core.construct import FALSE, ONE, ZERO, const, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Node, Op, bare, unwrap, walk
from lemmata.language.functions.classes import square
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.kernel.evaluate.expansion import with_room
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.convexity.classes import terms_in
from lemmata.symbolic.tactics.convexity.conditions import ASSUMPTION, Conditions, is_plain
from lemmata.symbolic.tactics.convexity.inequalities import SIGNED
from lemmata.symbolic.tactics.convexity.membership import by_members
from lemmata.symbolic.tactics.convexity.roots import deduce, has_root, without_roots
from lemmata.symbolic.tactics.convexity.setting import Setting, relation
from lemmata.symbolic.tactics.convexity.weights import parameters
from lemmata.symbolic.tactics.convexity.weights.formulas import irreducible
from lemmata.symbolic.tactics.convexity.weights.program import Columns, Samples, evaluated, unknowns_of
from lemmata.symbolic.tactics.convexity.weights.search import Weights, WeightSearch
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step

MOST_SPLITS = 3  # into cases, one inside another


class Interpolation:
    """One budget serves all the goals of a proof."""

    def __init__(self, attempt: Attempt) -> None:
        self.conditions = Conditions(attempt)
        self.budget = Budget(attempt.limits.semidefinite_work, "too many semidefinite programs for one proof")

    def __call__(self, goal: Goal, splits: int = MOST_SPLITS) -> Step | None:
        if goal.claim.op is Op.CONTAINS:
            return self.conditions(goal) or by_members(self.setting(self.conditions.chain(goal), [goal.claim.args[1]]))
        if (found := comparison(goal.claim)) is None:
            return self.conditions(goal) or self._by_projection(goal)
        chain, (op, gap) = self.conditions.chain(goal), found
        if op is Op.EQ:
            return self._equation(chain, gap)
        for largest in (term for term in reversed(terms_in([gap])) if splits and _is_open_maximum(term, goal)):
            cases = (functools.partial(self._where, largest, side, splits - 1) for side in largest.args)
            return chain.ended(_either(make(Op.LE, *largest.args[::-1])), *cases)
        stronger = self._stronger(chain, goal.claim)
        return next(filter(None, itertools.chain(stronger, self._inequality(chain, gap, splits))), None)

    def _by_projection(self, goal: Goal) -> Step | None:
        """A particular set has comparisons of arrays for its membership, which only a projection is known to meet."""
        entries = [term for term in terms_in([goal.claim]) if term.op is Op.INDEX and term.args[1] is not ZERO]
        before = [make(Op.INDEX, entry.args[0], make(Op.SUB, entry.args[1], ONE)) for entry in entries]
        setting = self.setting(self.conditions.chain(goal), before)
        for fact, _ in setting.solved:
            if unwrap(fact).args[0] in walk([goal.claim]):
                setting.chain.rewrite_by(fact)
        return setting.chain.closed(self.conditions(setting.chain.goal))

    def _where(self, largest: Node, side: Node, splits: int, goal: Goal) -> Step | None:
        chain, equation = Chain(goal, self.conditions), make(Op.EQ, largest, side)
        return chain.closed(self(chain.goal, splits)) if chain.cut(equation) else None

    def setting(self, chain: Chain, targets: list[Node], thorough: bool = False) -> Setting:
        return with_room(lambda room: Setting(chain, self.conditions, targets, max(room, 56), thorough))

    def _equation(self, chain: Chain, gap: Node) -> Step | None:
        setting = self.setting(chain, [gap])
        if setting.targets[0] == 0:
            return setting.chain.ended(setting.step([], []))
        claim, attempt = chain.goal.claim, self.conditions.attempt
        if gap.shape:
            parts = [(square(Expr(gap)) <= 0).node]
        else:
            parts = [make(Op.LE, *sides) for sides in itertools.permutations(unwrap(claim).args)]
        if all(chain.cut(part, self) for part in parts):
            if gap.shape and deduce(chain, parts, make(Op.EQ, gap, ZERO), attempt):
                setting = self.setting(chain, [gap])
                return setting.chain.ended(setting.step([], []))
            return chain.closed(ASSUMPTION) if not gap.shape and deduce(chain, parts, claim) else None
        return None

    def _stronger(self, chain: Chain, claim: Node) -> Iterator[Step | None]:
        """By way of claims without an absolute value, or without roots."""
        core, options = unwrap(claim), []
        if core.op in (Op.LE, Op.LT) and bare(core.args[0]).key == "abs":
            options.append([make(core.op, side, core.args[1]) for side in unwrap(core.args[0]).args])
        options += [[squares]] if (squares := without_roots(claim)) else []
        for parts in options[-1:] if squares and has_root(core.args[1]) else options[:1]:
            setting = self.setting(chain, [], any(fact.key == "lipschitz_continuous" for fact in chain.goal.facts))
            branch = setting.chain
            for each, _ in setting.inequalities:  # these also say that a constant is at least 0
                if each.cost == SIGNED:
                    each.derive(branch)
            if all(branch.cut(part, self.conditions.attempt.search) for part in parts):
                plain = [fact for fact in branch.goal.facts if is_plain(fact) and not ranges(unwrap(fact))]
                yield branch.closed(ASSUMPTION) if deduce(branch, [*plain, *parts], claim) else None

    def _inequality(self, chain: Chain, gap: Node, splits: int) -> Iterator[Step | None]:
        target, sizes = const(-1) if chain.goal.claim is FALSE else gap, set()
        for thorough in (False, True):
            setting = self.setting(chain, [target], thorough)
            if len(setting.inequalities) in sizes:
                return
            sizes.add(len(setting.inequalities))
            program, forms = setting.program, setting.forms
            samples = parameters.drawn(forms, program.parameters, setting.constraints)
            if samples is None or program.is_constraint(setting.targets[0]):
                yield setting.chain.ended(setting.step([], [])) or self._contradiction(setting)
            if samples is None or (wanted := program.coefficients(setting.targets[0])) is None:
                return
            columns = Columns([*({m: -c for m, c in each.items()} for _, each in setting.inequalities), wanted])
            signed = [relation(each.that) is not Op.EQ for each, _ in setting.inequalities]
            costs = np.array([each.cost for each, _ in setting.inequalities])
            search = WeightSearch(forms, columns, signed, costs, samples, self.budget)
            if found := search.run(setting.hints):
                yield self._certified(setting, found, splits)
            if search.solvable:
                for case in itertools.islice(self._cases(setting, columns, samples), 2 if splits > 1 else 0):
                    yield setting.chain.ended(_either(case), *[functools.partial(self, splits=splits - 1)] * 2)
                return

    def _contradiction(self, setting: Setting) -> Step | None:
        chain = setting.chain.branch()
        return chain.closed(self.conditions(chain.goal)) if chain.take({"rule": "deny"}) else None

    def _certified(self, setting: Setting, found: Weights, splits: int) -> Step | None:
        used = [setting.inequalities[k][0] for k in found.of_columns]
        before = setting.chain.branch()
        if not all(each.derive(setting.chain) for each in used):
            return None
        squares = [x for weight, root in found.squares for x in (setting.forms.written(weight), setting.written(root))]
        step = setting.step([each.that for each in used], [*found.of_columns.values()], squares)
        numbers = [*found.of_columns.values(), *(weight for weight, _ in found.squares)]
        bottoms = (x.ring.ratio(x.bottom, x.ring.one) for x in numbers if isinstance(x, Ratio))
        poles = [
            make(Op.EQ, _without_root(setting.forms.written(x)), ZERO) for x in irreducible(setting.forms, bottoms)
        ]
        poles = [pole for pole in poles if not self.conditions(before.goal.showing(make(Op.NOT, pole)))]

        return setting.chain.closed(self._away(step, poles, splits, setting.chain.goal))

    def _away(self, step: Step, poles: Sequence[Node], splits: int, goal: Goal) -> Step | None:
        """Where a denominator is 0, the claim gets a proof of its own."""
        if not poles:
            return by_step(goal, step, self.conditions)
        cases = functools.partial(self, splits=splits - 1), functools.partial(self._away, step, poles[1:], splits)
        return by_step(goal, _either(poles[0]), self.conditions, *cases) if splits else None

    def _cases(self, setting: Setting, columns: Columns, samples: Samples) -> Iterator[Node]:
        """Comparisons of parameters on whose two sides the weights may have different formulas."""
        forms = setting.forms
        numbers: list[Number] = [*setting.hints, *(c for column in columns.columns for c in column.values())]
        maxima = (forms.nodes[k] for k in sorted(samples, reverse=True) if forms.nodes[k].op is Op.MAXIMUM)
        gaps = [forms.read(node.args[0]) - forms.read(node.args[1]) for node in maxima]
        for x in (x for x in [*gaps, *irreducible(forms, numbers)] if unknowns_of(x) <= samples.keys()):
            if evaluated(x, samples).min() < 0 < evaluated(x, samples).max():
                yield make(Op.LE, ZERO, forms.written(x))


def _either(that: Node) -> Step:
    return {"rule": "either", "that": dump([that])}


def _without_root(scalar: Node) -> Node:
    """A norm is 0 where its square is, which says more plainly that its array is."""
    return scalar.args[0] if scalar.op is Op.POW and scalar.args[1].data == 0.5 else scalar


def _is_open_maximum(term: Node, goal: Goal) -> bool:
    """Whether it is the larger of two scalars, and no fact says which."""
    known = (fact.args[0] for fact in goal.facts if fact.op is Op.EQ)
    return term.op is Op.MAXIMUM and not term.shape and term not in known
