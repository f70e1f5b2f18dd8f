"""Proves the small goals around an inequality: that its terms have values, and the signs of scalars."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from lemmata.language.core.binding import bind, fresh_index, instantiate
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Kind, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.convexity.classes import constants, curvatures, mentions_functions, terms_in
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step

Z3_RESOURCES = 400_000
MOST_DEPTH = 24
_LENGTHS = ("norm", "norm_power", "total")
ASSUMPTION: Step = {"rule": "assumption"}


def is_plain(proposition: Node) -> bool:
    """Whether it speaks of sizes and scalars alone."""
    inside = walk([proposition], lambda node: () if node.op is Op.VAR else node.args)
    return not any(node.kind is Kind.FUNCTION or node.op is Op.MATMUL or node.key == "total" for node in inside)


def by_z3(goal: Goal, facts: Sequence[Node]) -> Step | None:
    positions = [goal.facts.index(fact) for fact in facts]
    steps = ({"rule": "monomials", "facts": positions, "z3": Z3_RESOURCES, "relaxed": way} for way in (True, False))
    return next((step for step in steps if closes(goal, step)), None)


def is_alike(one: Node, other: Node) -> bool:
    """Whether two entries, members, powers or sums differ at most in their index, exponent or end."""
    return one.op is other.op and one.args[:1] == other.args[:1] and one.args[2:] == other.args[2:]


def index_instances(fact: Node, terms: Sequence[Node]) -> list[Node]:
    """The indices at which a `forall` over a range speaks of one of the terms."""
    binder = unwrap(fact)
    [i], found = binder.bound, []
    for pattern in walk([binder.body]):
        if pattern.op in (Op.INDEX, Op.MEMBER, Op.SUM) and pattern.args[1].loose == {i.data.level}:
            offset = dimension(make(Op.SUB, pattern.args[1], i))
            alike = (term for term in terms if is_alike(term, pattern) and not offset.loose)
            found += [dimension(make(Op.SUB, term.args[1], offset)) for term in alike]
    return list(dict.fromkeys(found))


def in_range(goal: Goal, binder: Node, at: Node) -> bool:
    within = make(Op.AND, make(Op.LE, binder.args[0], at), make(Op.LE, at, binder.args[1]))
    return closes(goal.showing(within), {"rule": "bounds"})


class Conditions:
    """A search of its own, since these goals come in hundreds and most tactics have nothing to offer them."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt, self.depth = attempt, 0
        self.known: dict[Goal, Step | None] = {}

    def __call__(self, goal: Goal) -> Step | None:
        if goal.claim in goal.facts:
            return ASSUMPTION
        if goal not in self.known and self.depth < MOST_DEPTH:
            self.known[goal] = None
            self.depth += 1
            try:
                self.known[goal] = next(filter(None, self._tries(goal)), None)
            finally:
                self.depth -= 1
        return self.known.get(goal)

    def chain(self, goal: Goal) -> Chain:
        """It starts with the facts that the claim's terms have values."""
        chain = Chain(goal, self)
        chain.take({"rule": "valued"})
        return chain

    def _tries(self, goal: Goal) -> Iterator[Step | None]:
        claim, core = goal.claim, unwrap(goal.claim)
        if closes(goal, ASSUMPTION):
            yield ASSUMPTION
        if claim.op is Op.EQ and claim.args[0] is claim.args[1]:
            yield by_step(goal, {"rule": "gram"}, self)
        if claim.static:
            yield by_step(goal, {"rule": "bounds"}, self)
        if claim.key in ("", "implies") and core.op in (Op.FORALL, Op.FORALL_REAL, Op.AND, Op.OR) and core.args:
            if core.op is Op.OR and is_plain(claim):
                yield self._scalars(goal)
            if core.op is Op.OR and core.args[-1].op is Op.DIFFERENTIABLE and not claim.key:
                yield by_step(goal, {"rule": "introduce", "keep": 0}, self)
            yield by_step(goal, {"rule": "split" if core.op is Op.AND else "introduce"}, self)
        elif claim.op in (Op.DIFFERENTIABLE, Op.CONTAINS) or (claim.key and mentions_functions(claim.args[1:2])):
            yield self._of_a_function(goal)
        else:
            yield self._scalars(goal)
            yield self._by_invariants(goal)

    def _scalars(self, goal: Goal) -> Step | None:
        plain = [fact for fact in goal.facts if is_plain(fact) and fact.op is not Op.FORALL_REAL]
        first = [fact for fact in plain if not ranges(unwrap(fact))]
        opaque = {term for term in terms_in([goal.claim]) if term.op is Op.CALL or term.key in _LENGTHS}
        sharing = [fact for fact in goal.facts if fact not in plain and not opaque.isdisjoint(terms_in([fact]))]
        indexed = ranges(unwrap(goal.claim)) or any(n.op in (Op.INDEX, Op.SUM) for n in walk([goal.claim, *first]))
        choices = dict.fromkeys(map(tuple, [first, plain if indexed else first, [*first, *sharing]]))
        return next(filter(None, (by_z3(goal, facts) for facts in choices)), None)

    def _by_invariants(self, goal: Goal) -> Step | None:
        """A scalar recurrence or a sum of step sizes is opaque to z3, which may need only its sign."""
        terms, chain = terms_in([goal.claim]), self.chain(goal)
        before = chain.goal
        for fact in before.facts:
            order_constants(chain, fact)
        for term in terms:
            if term.op is Op.RECURRENCE and not term.args[0].shape and is_plain(term):
                self.signs(chain, term)
            elif term.op is Op.SUM and not term.shape and is_plain(term):
                any(chain.cut(make(op, ZERO, term), self.attempt.search) for op in (Op.LT, Op.LE))
        return chain.closed(self._scalars(chain.goal)) if chain.goal != before else None

    def _of_a_function(self, goal: Goal) -> Step | None:
        chain, claim = self.chain(goal), goal.claim
        terms = terms_in([claim, *(claim.args[1].args[-1:] if claim.key == "has_one_minimiser" else ())])
        members = [term for term in terms if term.op is Op.MEMBER and not term.loose]
        self.at_indices(chain, members)
        facts, f = chain.goal.facts, claim.args[1 if claim.key else 0]
        if claim.op is Op.DIFFERENTIABLE:
            for L in constants(facts, "smooth", f)[:1]:
                chain.axiom("smooth/differentiable", f=f, L=L)
            for fact in chain.goal.facts:
                core = unwrap(fact)
                if core.op is Op.FORALL_REAL and core.body.op is Op.DIFFERENTIABLE and core.body.args[0] is f:
                    chain.instance(fact, claim.args[1])
        elif claim.op is Op.CONTAINS and claim.args[1].key == "project":
            chain.axiom("projection", x=claim.args[1].args[1], C=f)
        elif claim.key == "has_one_minimiser":
            self._has_one_minimiser(chain, f, claim.args[2])
        if closes(chain.goal, ASSUMPTION):
            return chain.closed(ASSUMPTION)
        return chain.closed(self.attempt.search(chain.goal)) if f.op is Op.LAMBDA else None

    def _has_one_minimiser(self, chain: Chain, f: Node, over: Node) -> None:
        if found := proximal(f):
            inner, x, step = found
            self.at_indices(chain, [inner])
            any(
                chain.axiom("prox", f=inner, x=x, t=step, mu=mu) for mu in curvatures(chain.goal.facts, inner) or [ZERO]
            )
        any(chain.axiom("argmin/exists", f=f, C=over, mu=mu) for mu in curvatures(chain.goal.facts, f))

    def at_indices(self, chain: Chain, terms: Sequence[Node]) -> None:
        """Use each `forall` over a range where it speaks of these terms."""
        for fact in chain.goal.facts:
            if (core := unwrap(fact)).op is Op.FORALL and not about_sizes(fact) and not _only_a_condition(core):
                for at in index_instances(fact, terms):
                    if not chain.knows(instantiate(core, at)) and in_range(chain.goal, core, at):
                        chain.instance(fact, at)

    def signs(self, chain: Chain, sequence: Node) -> None:
        """Add the strongest of a few lower bounds that holds of every entry of a scalar recurrence."""
        t = fresh_index()
        entry = make(Op.INDEX, sequence, t)
        for first, op, bound in ((ZERO, Op.LE, ONE), (ZERO, Op.LT, ZERO), (ONE, Op.LE, ONE), (ZERO, Op.LE, ZERO)):
            bounded = bind(Op.FORALL, [first, sequence.args[1]], [t], make(op, bound, entry))
            if chain.cut(bounded, lambda goal: by_induction(goal, self, self._unrolled)) and first is ZERO:
                return

    def _unrolled(self, goal: Goal) -> Step | None:
        chain, entry = self.chain(goal), goal.claim.args[1]
        chain.take({"rule": "peel", "term": dump([entry])})
        if entry.args[1] is ONE:
            chain.take({"rule": "peel", "term": dump([make(Op.INDEX, entry.args[0], ZERO)])})
        return chain.closed(self._scalars(chain.goal))


def order_constants(chain: Chain, fact: Node) -> None:
    """A constant of smoothness is at least 0 and at least that of strong convexity."""
    if fact.key == "smooth":
        f, L = fact.args[1:]
        chain.axiom("smooth/differentiable", f=f, L=L)
        for mu in constants(chain.goal.facts, "strongly_convex", f):
            chain.axiom("smooth/constants", f=f, mu=mu, L=L)


def by_induction(goal: Goal, side: Search, prove: Search) -> Step | None:
    """`prove` is for the step and the first index."""
    return by_step(goal, {"rule": "induction"}, side, prove, prove)


def proximal(f: Node) -> tuple[Node, Node, Node] | None:
    """The function, the point and the step, if this is what `prox` minimises."""
    if f.op is not Op.LAMBDA or f.body.op is not Op.ADD or f.body.args[1].op is not Op.DIV:
        return None
    call, (distance, twice) = f.body.args[0], f.body.args[1].args
    gap = distance.args[1 if distance.key else 0] if distance.args else distance
    if gap.op is not Op.SUB or gap.args[0] is not f.bound[0]:
        return None
    step = twice.args[1] if twice.op is Op.MUL else const(Fraction(twice.data, 2)) if twice.op is Op.CONST else None
    unknown = call.op is Op.CALL and call.args[1] is f.bound[0]
    return (call.args[0] if unknown else bind(Op.LAMBDA, [], f.bound, call), gap.args[1], step) if step else None


def _only_a_condition(binder: Node) -> bool:
    """Whether it is about a recurrence that is cut short, as the conditions for a value are."""
    return any(node.op is Op.RECURRENCE and node.loose for node in walk([binder.body]))
