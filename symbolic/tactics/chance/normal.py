"""Proves a comparison by its normal form, after finding the signs that the normal form asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import COMPARISONS, Node, Op, count_nodes, unwrap, walk
from lemmata.symbolic.kernel.algebra.integrals import FAMILIES
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.means import Normaliser
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.chance.matrices import in_matrices
from lemmata.symbolic.tactics.chance.terms import giving_up, has_mean
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.inequalities import by_z3
from lemmata.symbolic.tactics.reindexing import by_sums
from lemmata.symbolic.tactics.rewriting import by_atoms

MOST_NODES = 600  # in a fact that is brought to its normal form
MOST_SIGNS, ROUNDS = 10, 3
MOST_SPLITS = 2


def _innermost(fact: Node) -> Node:
    core = unwrap(fact)
    return _innermost(core.body) if core.op is Op.FORALL else core


def useful(facts: Sequence[Node]) -> list[Node]:
    """Those that give signs, and then those that give values to sums and means, the plainer ones first."""

    def order(fact: Node) -> tuple[int, int]:
        equation = _innermost(fact).op is Op.EQ
        return (2 + (not equation) if has_mean(fact) else int(equation)), count_nodes(fact)

    def helps(fact: Node) -> bool:
        core = _innermost(fact)
        if core.op not in (*COMPARISONS, Op.AND) or about_sizes(fact) or fact.key in ("psd", "pd"):
            return False
        folds = any(node.op in (Op.SUM, Op.MATMUL, Op.EXPECTATION) for node in walk([core]))
        return (folds or core.op is not Op.EQ) and not _is_null(core) and count_nodes(fact) <= MOST_NODES

    return sorted(filter(helps, facts), key=order)


def _is_null(fact: Node) -> bool:
    """Whether it only says that something fails with probability 0, as a condition for a value does."""
    body = fact.args[0]
    while body.op is Op.EXPECTATION:
        body = body.body
    return fact.op is Op.EQ and body is not fact.args[0] and body.op is Op.CASES and body.args[1] is ZERO


def scalar_facts(goal: Goal) -> list[Node]:
    """Those that z3 can use without being swamped."""

    def light(fact: Node) -> bool:
        nodes = [*walk([fact])]
        heavy = any(node.op is Op.FORALL_REAL or (node.op is Op.MATMUL and node.shape) for node in nodes)
        return about_sizes(fact) or fact.key == "symmetric" or not (has_mean(fact) or (heavy and _ranges_over(fact)))

    return [fact for fact in goal.facts if light(fact) and not (fact.static and fact.op is Op.FORALL)]


def _ranges_over(fact: Node) -> bool:
    core = unwrap(fact)
    return bool(ranges(core)) or core.op not in (*COMPARISONS, Op.NOT)


def _signs(term: Node) -> list[Node]:
    return [make(Op.LT, ZERO, term), make(Op.LT, term, ZERO), make(Op.EQ, term, ZERO)]


def _scales(claim: Node) -> list[Node]:
    """The factors of a draw under a step, whose signs a closed form is waiting for."""
    means = (node for node in walk([claim]) if node.op is Op.EXPECTATION and node.args[0].data.family in FAMILIES)
    steps = (node for mean in means for node in walk([mean.body]) if node.op is Op.STEP or node.key == "abs")
    products = [node for step in steps for node in walk([step]) if node.op is Op.MUL and node.loose]
    found = walk(products, lambda node: () if node.op is Op.SUM else node.args)
    return [node for node in found if node.op in (Op.VAR, Op.SUM) and not node.shape and not node.loose]


def by_scalars(goal: Goal, *more: Node) -> Step | None:
    return by_z3(goal, list(dict.fromkeys([*scalar_facts(goal), *more])), (True, False))


class NormalForms:
    """The search for proofs by the rule `normalise`."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.spent: set[Node] = set()  # facts that are for a later step, and would only slow z3
        self.unsigned: set[tuple[Node, tuple[Node, ...]]] = set()  # terms whose signs some facts do not settle

    def side(self, goal: Goal) -> Step | None:
        return self.attempt.search(goal)

    def chain(self, goal: Goal) -> Chain:
        chain = Chain(goal, self.side)
        chain.take({"rule": "valued"})
        return chain

    def prepared(self, chain: Chain, work: Callable[[Normaliser], object]) -> Normaliser:
        """A normaliser that has done some work, with the signs that it wanted for that among the chain's facts."""
        for _ in range(ROUNDS):
            # Goals that are alike overflow alike, so each overflow leaves the next less.
            limit = self.attempt.limits.normal_form_work >> min(2 * self.attempt.overflows, 3)
            try:
                normaliser = Normaliser(chain.goal, useful(chain.goal.facts), limit)
                normaliser.wanted.clear()
                work(normaliser)
            except LimitError:
                self.attempt.overflows += 1
                raise
            wanted = [term for term in normaliser.wanted if not term.loose and term.op is not Op.CONST]
            smooth = [x for x in normaliser.guards if not x.loose and any(n.op is Op.DIFFERENTIABLE for n in walk([x]))]
            found = sum(not chain.knows(guard) and chain.cut(guard) for guard in smooth)
            if not found + sum(self.find_sign(chain, term) for term in wanted[:MOST_SIGNS]):
                break
        return normaliser

    def find_sign(self, chain: Chain, term: Node) -> bool:
        if (key := (term, tuple(scalar_facts(chain.goal)))) in self.unsigned or has_mean(term):
            return False
        for weak, strict in ((make(Op.LE, *pair), make(Op.LT, *pair)) for pair in ((ZERO, term), (term, ZERO))):
            if chain.knows(weak) or by_z3(chain.goal.showing(weak), key[1], [True]):
                that = strict if by_z3(chain.goal.showing(strict), key[1], [True]) else weak
                if not chain.knows(that) and chain.cut(that, by_scalars):
                    return True
                break
        self.unsigned.add(key)
        return False

    def __call__(self, goal: Goal, finish: Search | None = None, splits: int = MOST_SPLITS) -> Step | None:
        """`finish` gets the goal in normal form, if neither z3 nor a change of indices settles it."""
        claim = unwrap(goal.claim)
        if claim.op in COMPARISONS and ranges(claim):
            return by_step(goal, {"rule": "entry"}, self.side, lambda entry: self(entry, finish, splits))
        chain, restated = self.chain(goal), dict[Node, Node]()

        def work(normaliser: Normaliser) -> None:
            restated.clear()
            restated[goal.claim] = normaliser.settled(goal.claim)
            for fact in useful(chain.goal.facts) if not restated[goal.claim].static else ():
                if fact not in {goal.claim, *self.spent} and any(
                    node.op in (Op.EXPECTATION, Op.LOG) for node in walk([fact])
                ):
                    restated[fact] = normaliser.restated(fact)

        self.prepared(chain, work)
        claim = restated.pop(goal.claim)
        also = {old: new for old, new in restated.items() if new is not old and not new.static}
        facts = with_values(chain.goal).facts
        step = {"rule": "normalise", "facts": [*map(facts.index, useful(facts))], "also": [*map(facts.index, also)]}

        def ending(left: Goal) -> Step | None:
            return next(filter(None, self.endings(left, [*also.values()], finish)), None)

        if proof := chain.ended(step, ending):
            return proof
        unsigned = [x for x in _scales(claim) if not any(map(chain.knows, _signs(x)))]
        for scale in unsigned[: bool(splits)]:
            return chain.closed(self.by_sign(chain.goal, scale, lambda left: self(left, finish, splits - 1)))
        return None

    def endings(self, goal: Goal, also: Sequence[Node], finish: Search | None) -> Iterator[Step | None]:
        claim = goal.claim
        if claim.static:
            yield by_z3(goal, [])
        if claim.op is Op.EQ:
            yield from (step for step in [{"rule": "cofactors"}] if closes(goal, step))
        yield by_scalars(goal, *(fact for fact in also if fact in goal.facts))
        if claim.op is Op.EQ and any(node.op is Op.INV for node in walk([claim])):
            with giving_up():
                yield self.by_words(goal)
        if claim.op is Op.EQ:
            with giving_up():
                yield by_sums(goal, self.attempt)
        yield finish(goal) if finish else None

    def by_words(self, goal: Goal) -> Step | None:
        """Write the sums as products of matrices, where an inverse cancels."""
        chain, gap = Chain(goal, self.side), goal.claim.args[1]
        same = chain.as_read(make(Op.EQ, gap, in_matrices(Normaliser(goal, []), gap)))
        if not chain.cut(same, lambda left: by_z3(left, [], [True]) or by_sums(left, self.attempt)):
            return None
        rewritten = chain.rewrite_by(same)
        return chain.closed(by_atoms(chain.goal, self.attempt)) if rewritten else None

    def by_sign(self, goal: Goal, variable: Node, prove: Search) -> Step | None:
        """Take it positive, negative and 0 in turn."""
        signs, chain = _signs(variable), Chain(goal, self.side)
        if not chain.cut(one := make(Op.OR, *signs), by_scalars):
            return None

        def case(left: Goal) -> Step | None:
            if absurd := by_step(left, {"rule": "deny"}, lambda each: by_z3(each, scalar_facts(left), [True])):
                return absurd
            step = {"rule": "eliminate", "fact": len(left.facts) - 1}
            return by_step(left, step, prove) if left.facts[-1] is signs[-1] and variable.op is Op.VAR else prove(left)

        return chain.ended({"rule": "either", "fact": chain.goal.facts.index(one)}, case, case, case)
