"""The tactic for comparisons of sums, products and sequences whose length is a size."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from lemmata.language.chain_rule import written_in
from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make, polynomial
from lemmata.language.core.node import COMPARISONS, Node, Op, count_nodes, peel, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import count, is_index, ranges
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.induction import length
from lemmata.symbolic.kernel.rules.reals import as_sign
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.forwards.chain import by_step
from lemmata.symbolic.tactics.reals.terms import is_scalar, parts, plain, unknowns
from lemmata.symbolic.tactics.series.closed_forms import estimated
from lemmata.symbolic.tactics.series.induction import Induction, for_all
from lemmata.symbolic.tactics.series.invariants import gap, solved, telescoped, with_potential
from lemmata.symbolic.tactics.series.terms import advanced, at, folds, has, new_index, plus, step_facts

MOST_NODES = 200  # in a claim
MOST_OPEN = 3  # searches, each within the last
_FOREIGN = (Op.CALL, Op.EXPECTATION, Op.FORALL_REAL, Op.EIGENVALUES, Op.DET, Op.INV)  # other tactics have their own


def by_series(goal: Goal, attempt: Attempt) -> Step | None:
    claim = unwrap(goal.claim)
    if attempt.inducing >= MOST_OPEN or count_nodes(claim) > MOST_NODES or any(n.op in _FOREIGN for n in walk([claim])):
        return None
    if claim.op in COMPARISONS and ranges(claim):
        unrolled = any(advanced(gap(part), s) for s in [new_index(goal)] for part in _of_rows(goal, s))
        return by_step(goal, {"rule": "entry"}, functools.partial(by_series, attempt=attempt)) if unrolled else None
    if not as_sign(claim) or not is_scalar(claim) or not (sizes := _lengths(goal)):
        return None
    attempt.inducing += 1
    try:
        search = functools.partial(_by_any_method, induction=Induction(attempt), sizes=sizes)
        return by_step(goal, {"rule": "valued"}, search)
    finally:
        attempt.inducing -= 1


def _of_rows(goal: Goal, s: Node) -> Iterator[Node]:
    """The first entry of each equation of vectors that holds at every step."""
    for fact in (fact for fact in map(unwrap, goal.facts) if fact.op is Op.FORALL and not fact.static):
        if (body := unwrap(instantiate(fact, s))).op in COMPARISONS and all(len(x.shape) == 1 for x in body.args):
            yield make(body.op, *(make(Op.INDEX, side, ZERO) for side in body.args))


def _lengths(goal: Goal) -> list[Node]:
    """The sizes that say how far the claim's sums, products, powers and sequences go."""
    s, ends = new_index(goal), list[Node]()
    steps = [*(part for _, part in step_facts(goal, s)), *_of_rows(goal, s)]
    related = [x for part in steps if advanced(part, s) or folds([part]) for x in unknowns(part)]
    sequences = {peel(node)[0] for node in walk(related) if node.op is Op.INDEX}
    for node in walk([goal.claim], written_in):
        if node.op in (Op.SUM, Op.PRODUCT, Op.MAX) or node.key in ("factorial", "binomial"):
            ends += (
                [node.args[-1 if node.key else 1]] if not node.shape and (node.op is not Op.MAX or sequences) else []
            )
        elif node.op is Op.INDEX and (node.args[0] in sequences or (length(node) is not None and not node.shape)):
            ends.append(node.args[1])
        elif node.op is Op.POW and is_index(node.args[1]) and not {*unknowns(node.args[0])} & {*walk(node.args[1:])}:
            ends += [] if node.shape or node.loose else node.args[1:]
    rising = (m[0] for end in ends if not end.loose for m, c in polynomial(end).items() if len(m) == 1 and c > 0)
    return [x for x in dict.fromkeys(rising) if x.op is Op.SIZE and not x.name.startswith("t′")][:2]


def _least(goal: Goal, size: Node) -> Node | None:
    """Where an induction on the size should start."""
    found = [] if size.data.min is None else [const(size.data.min)]
    for fact in (
        fact for fact in map(unwrap, goal.facts) if fact.op in (Op.LE, Op.LT) and all(map(is_index, fact.args))
    ):
        if not has(end := dimension(make(Op.SUB, size, make(Op.SUB, *fact.args[::-1]))), size):
            found.append(plus(end, fact.op is Op.LT))
    symbolic = [
        end
        for end in found
        if end.op is not Op.CONST
        and {*walk([end])}
        & {
            *walk(
                x.args[0] if x.op is not Op.INDEX else x.args[1]
                for x in unknowns(goal.claim)
                if x.op in (Op.SUM, Op.PRODUCT, Op.INDEX)
            )
        }
        - {ONE}
    ]
    return (
        symbolic[0]
        if symbolic
        else max((end for end in found if end.op is Op.CONST), key=lambda end: end.data, default=None)
    )


def _by_any_method(goal: Goal, induction: Induction, sizes: Sequence[Node]) -> Step | None:
    return next(filter(None, _tries(goal, induction, sizes)), None)


def _tries(goal: Goal, induction: Induction, sizes: Sequence[Node]) -> Iterator[Step | None]:
    """The outcome of each induction: on the claim, on a lemma that gives it, or on a stronger claim."""
    s, starts = new_index(goal), {size: lo for size in sizes if (lo := _least(goal, size))}
    sums, steps = [x for x in folds([goal.claim]) if x.op is Op.SUM], [*step_facts(goal, s)]

    def on_claim(claim: Node, signs: bool) -> Iterator[Step | None]:
        for size, lo in starts.items():
            yield induction.using(goal, for_all(goal, claim, size, lo, size), induction.scalars, signs)

    def by_lemma(that: Node, lo: Node, hi: Node, finish: Search = induction.written_out) -> Step | None:
        return induction.using(goal, for_all(goal, that, s, lo, hi), finish, False)

    claim = _with_a_sign(goal.claim)
    yield from on_claim(claim, False)
    for _, step in steps if sums else ():
        yield from (by_lemma(that, *sums[0].args[:2]) for that in telescoped(step, s, sums))
    for largest in (x for x in unknowns(goal.claim) if x.op is Op.MAX):
        total = make(Op.SUM, *largest.args)
        mean = make(Op.LE, total, make(Op.MUL, count(largest), largest))
        finish = functools.partial(induction.cut, that=mean, prove=induction.attempt.search, finish=induction.scalars)
        for _, step in steps:
            yield from (by_lemma(that, *total.args[:2], finish) for that in telescoped(step, s, [total]))
    for lo, step in [*((fact.args[0], step) for fact, step in steps), *_recurrences(goal, s)]:
        for entry, that in solved(step, s, lo):
            ends = (plus(size, k) for size in sizes for k in (-1, 0, -2))
            for hi in [hi for hi in ends if {*unknowns(at(entry, s, hi))} & {*unknowns(goal.claim)}][:1]:
                yield by_lemma(that, plus(lo, -1), hi)
    for total in sums:
        useful = (that for that in estimated(goal, total, s) if that.op is Op.EQ or unwrap(claim).op is not Op.EQ)
        yield from (by_lemma(that, *total.args[:2]) for that in useful)
        for step in [None, *(step for _, step in steps)]:
            for stronger in with_potential(goal, total, s, step):
                yield from on_claim(stronger, False)
    yield from on_claim(claim, True)
    for stronger in _through_bounds(goal, s, sizes):
        yield from on_claim(stronger, True)


def _with_a_sign(claim: Node) -> Node:
    """A claim that a term is not 0 does not carry over from step to step, but that it is positive may."""
    found = as_sign(claim)
    return make(Op.LT, *unwrap(unwrap(claim).args[0]).args[::-1]) if found and found[1] == {1, -1} else claim


def _recurrences(goal: Goal, s: Node) -> Iterator[tuple[Node, Node]]:
    """The first index and the step of each recurrence that the claim reads."""
    for x in (x for x in folds([goal.claim]) if x.op is Op.INDEX):
        before, after = (make(Op.INDEX, x.args[0], plus(s, k)) for k in (0, 1))
        yield ZERO, make(Op.EQ, after, instantiate(unwrap(x.args[0]), before, plus(s, 1)))


def _through_bounds(goal: Goal, s: Node, sizes: Sequence[Node]) -> Iterator[Node]:
    """The claim with an entry replaced by its bound, where that is a sum of earlier ones, as in Gronwall's lemma."""
    for _, step in step_facts(goal, s):
        if (core := unwrap(step)).op is Op.LE and folds([core.args[1]]):
            for size in sizes:
                if (entry := plain(at(core.args[0], s, size))) in parts(goal.claim):
                    yield substitute(plain(goal.claim), {entry: at(core.args[1], s, size)})
