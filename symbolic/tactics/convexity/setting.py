"""A goal about functions, read into normal forms: its equations solved, and the inequalities that bear on it."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Sequence

from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Kind, Node, Op, unwrap
from lemmata.language.functions.classes import square
from lemmata.symbolic.kernel.algebra.forms import Forms
from lemmata.symbolic.kernel.evaluate.numbers import Missing, Number
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio, divide, used
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.tactics.convexity.conditions import Conditions, by_z3
from lemmata.symbolic.tactics.convexity.inequalities import Inequalities, Inequality
from lemmata.symbolic.tactics.convexity.points import Definitions
from lemmata.symbolic.tactics.convexity.roots import deduce
from lemmata.symbolic.tactics.convexity.weights.parameters import Constraint
from lemmata.symbolic.tactics.convexity.weights.program import CONSTANT, Monomial, Program, unknowns_of
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step

MOST_VANISHING = 8  # squares that an inequality shows to be 0


class Setting:
    """`targets` are the scalars that are to be at least 0, or that such a scalar will be made of."""

    def __init__(
        self, chain: Chain, conditions: Conditions, targets: Sequence[Node], room: int, thorough: bool = False
    ) -> None:
        self.chain, self.conditions, self.room = chain.branch(), conditions, room
        definitions = Definitions(self.chain, conditions, targets)
        self._solve()
        source = Inequalities(definitions, self.forms, thorough)
        inequalities = source.all()
        for _ in range(MOST_VANISHING):
            self._solve()
            if not any(map(self._vanishes, [*self._links(), *inequalities])):
                break
        self.targets = [*map(self._read, targets)]
        gaps = self._distinct(sorted(inequalities, key=lambda each: -each.cost))
        gaps |= self._distinct(self._links())  # reading the others may have made more of these
        points = [x for f in source.points.values() for x in f.values() if not x.shape]
        self.program = Program(self.forms, [*self.targets, *(gap for _, gap in gaps.values())], self._vectors(points))
        self.constraints: list[Constraint] = []
        self.inequalities: list[tuple[Inequality, dict[Monomial, Number]]] = []
        for each, gap in gaps.values():
            if not self.program.is_constraint(gap):
                self.inequalities += [(each, found)] if (found := self.program.coefficients(gap)) else []
            elif isinstance(gap, Ratio) and each.derive(self.chain):
                self.constraints.append((relation(each.that), gap))
        self.hints = [
            *(x for _, x in self.constraints),
            *(self._read(term) for term in definitions.terms() if term.op in (Op.ADD, Op.SUB) and not term.shape),
        ]

    def _distinct(self, inequalities: Sequence[Inequality]) -> dict[str, tuple[Inequality, Number]]:
        """The last with each gap."""
        return {str(gap): (each, gap) for each in inequalities if (gap := self.gap(each.that)) is not None}

    def _read(self, term: Node) -> Number | None:
        """None if the equations make it divide by 0."""
        with contextlib.suppress(Missing):
            return self.forms.read(term)
        return None

    def gap(self, that: Node) -> Number | None:
        found = comparison(that)
        return None if found is None or (gap := self._read(found[1])) == 0 else gap

    def _solve(self) -> None:
        """Read the equations afresh, as the kernel will. Those among scalars go first."""
        self.forms = forms = Forms(frozenset(self.chain.goal.facts), self.room)
        self.solved: list[tuple[Node, Node]] = []
        equations = [fact for fact in self.chain.goal.facts if unwrap(fact).op is Op.EQ]
        for fact in sorted(equations, key=lambda fact: any(side.shape for side in unwrap(fact).args)):
            zero = self.gap(fact)
            if isinstance(zero, Ratio) and (pivot := self._pivot(zero, self._read(unwrap(fact).args[0]))):
                forms.solve(zero, pivot)
                self.solved.append((fact, pivot))

    def _pivot(self, zero: Ratio, left: Number) -> Node | None:
        """The unknown that an equation is solved for: its left side if that will do, and else the latest."""
        forms = self.forms
        factors = {k: forms.ring.ratio(zero.top // forms.ring.context.gen(k), forms.ring.one) for k in used(zero.top)}
        for k in sorted(factors, key=lambda k: (unknowns_of(left) != {k}, isinstance(factors[k], Ratio), k)):
            node, factor = forms.nodes[k], factors[k]
            linear = k not in unknowns_of(factor) and not forms.has_arrays(factor)
            alike = bool(node.shape) == forms.has_arrays(zero) and str(self._read(node)) == str(forms.generator(k))
            if linear and alike and self._is_nonzero(factor):
                return node
        return None

    def _is_nonzero(self, x: Number) -> bool:
        claim = make(Op.NOT, make(Op.EQ, self.forms.written(x), ZERO))
        return not isinstance(x, Ratio) or self.conditions(self.chain.goal.showing(claim)) is not None

    def _vanishes(self, inequality: Inequality) -> bool:
        """An inequality that says that a square is at most 0 gives an equation, which no weight could stand in for."""
        gap = self.gap(inequality.that)
        if not isinstance(gap, Ratio) or relation(inequality.that) is Op.LT or not gap.bottom.is_one():
            return False
        scale, factors = gap.top.factor() if len(gap.top) < 200 else (0, [])
        if (scale >= 0 and relation(inequality.that) is Op.LE) or len(factors) != 1 or factors[0][1] != 2:
            return False
        root = self.forms.ring.ratio(factors[0][0], self.forms.ring.one)
        parts = self.forms.split(root)
        term = Expr(self.written({k: c for (k,), c in parts.items()}) if () not in parts else self.forms.written(root))
        small, chain = (square(term) <= 0).node, self.chain
        if (() in parts and len(parts) > 1) or not inequality.derive(chain):
            return False
        step = self.step([inequality.that], [divide(-1, scale)])
        shown = chain.cut(small, lambda goal: by_step(goal, step, self.conditions))
        return shown and deduce(chain, [small], (term == 0).node, self.conditions.attempt)

    def _links(self) -> list[Inequality]:
        """A norm or an inner product that stands as a coefficient is a parameter, tied to its arrays by an equation."""
        links = []
        for node in list(self.forms.nodes.values()):
            if not node.shape and node.op is Op.POW and node.args[1].data == 0.5:
                if self.forms.has_arrays(self.forms.read(node.args[0])):
                    links.append(make(Op.EQ, make(Op.MUL, node, node), node.args[0]))
            elif not node.shape and self.forms.has_arrays(self.forms.read(node)):
                links.append(make(Op.EQ, make(Op.POW, node, ONE), node))
        return [Inequality(link, functools.partial(Chain.cut, that=link, prove=_by_itself)) for link in links]

    def _vectors(self, points: Sequence[Node]) -> set[int]:
        """The scalars that the points of functions of one number, and their slopes, are made of."""
        forms = self.forms
        if not points:
            return set()
        found = {k for k, x in forms.nodes.items() if (x.op is Op.CALL and x.data) or x.op is Op.ARGMIN or x.key}
        slopes = [fact.args[1] for fact in self.chain.goal.facts if fact.key == "subgradient"]
        for x in sorted(map(forms.read, [*points, *slopes]), key=lambda x: len(unknowns_of(x))):
            rest = forms.split(x, found).get((), 0) if isinstance(x, Ratio) else 0
            if isinstance(rest, Ratio):
                found |= {k for k in used(rest.top) if forms.nodes[k].kind is Kind.REAL and len(unknowns_of(x)) < 3}
        return found

    def written(self, combination: dict[int, Number]) -> Node:
        terms = (
            make(Op.MUL, self.forms.written(c), ONE if k == CONSTANT else self.forms.nodes[k])
            for k, c in combination.items()
        )
        return functools.reduce(lambda a, b: make(Op.ADD, a, b), terms)

    def step(self, facts: Sequence[Node], weights: Sequence[Number], squares: Sequence[Node] = ()) -> Step:
        """The step of the rule `gram`. `squares` has a weight and a term for each."""
        position = self.chain.goal.facts.index
        terms = [*(pivot for _, pivot in self.solved), *map(self.forms.written, weights), *squares]
        solved = [position(fact) for fact, _ in self.solved]
        return {"rule": "gram", "solve": solved, "facts": [*map(position, facts)], "terms": dump(terms)}


def relation(that: Node) -> Op:
    if (found := comparison(that)) is None:
        raise Rejected("it is no comparison")
    return found[0]


def _by_itself(goal: Goal) -> Step | None:
    return by_z3(goal, [])
