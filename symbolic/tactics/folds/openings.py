"""The first steps of a proof about folds, which take a goal as it is written."""

from __future__ import annotations

from lemmata.language.core.binding import fresh_index, instantiate, substitute
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import COMPARISONS, Node, Op, peel, unwrap, walk
from lemmata.language.vocabulary.arrays import concat, total
from lemmata.symbolic.kernel.algebra.unfold import is_integer, new_integers, ranges, spelt
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.folds.points import opened
from lemmata.symbolic.tactics.folds.proofs import z3, z3_from
from lemmata.symbolic.tactics.folds.rewriting import counted_from_zero
from lemmata.symbolic.tactics.folds.sampling import leaves
from lemmata.symbolic.tactics.folds.search import FoldSearch
from lemmata.symbolic.tactics.folds.terms import FOLDS, closed, for_all, has_fold, in_scalars, outside, over, range_of
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import lemma_at
from lemmata.symbolic.tactics.reindexing import by_sums

_MONOTONE = {"norm": "monotone/norm", "max_norm": "monotone/sup-norm", "p_norm": "monotone/one-norm"}


def prepared(goal: Goal, search: FoldSearch) -> Chain:
    """Say what the goal says in the way that z3 and the normal form read best."""
    chain = Chain(goal, search.side)
    for fact in goal.facts:
        _entry_by_entry(chain, search, fact)
    for fact in chain.goal.facts:
        search.from_zero(chain, fact)
    for fact in chain.goal.facts:
        if (core := unwrap(fact)).op is Op.LT and fact.static and all(map(is_integer, core.args)):
            chain.cut(make(Op.LE, make(Op.ADD, core.args[0], ONE), core.args[1]))  # z3 will take them for reals
        elif opened(fact)[1].op in COMPARISONS and counted_from_zero(fact) is not fact:
            chain.cut(counted_from_zero(in_scalars(fact)), z3_from(fact))
    for largest in closed([spelt(fact) for fact in chain.goal.facts if has_fold(fact)], Op.MAX):
        search.named(chain, largest)
    for whole in [x for x in walk([goal.claim]) if x.key == "total" and not x.loose]:
        _in_parts(chain, search, whole)
    return chain


def _entry_by_entry(chain: Chain, search: FoldSearch, fact: Node) -> None:
    """A bound on a maximum that occurs nowhere else says no more than that bound on each term."""
    core, others = unwrap(fact), [x for x in chain.goal.facts if x is not fact]
    if core.op not in (Op.LE, Op.LT) or (largest := unwrap(core.args[0])).op is not Op.MAX or has_fold(core.args[1]):
        return
    if largest.shape or core.args[1].shape or largest in walk([chain.goal.claim, *others]):
        return
    i = fresh_index()
    each = for_all(make(core.op, instantiate(largest, i), core.args[1]), [(i, range_of(largest))])

    def prove(goal: Goal) -> Step | None:
        inner = Chain(goal, search.side)
        named = search.named(inner, largest) and inner.take({"rule": "introduce"})
        return inner.closed(z3(inner.goal, [fact, *inner.goal.facts[len(goal.facts) :]])) if named else None

    if chain.cut(each, prove):
        chain.take({"rule": "forget", "keep": [k for k, x in enumerate(chain.goal.facts) if x is not fact]})


def _in_parts(chain: Chain, search: FoldSearch, whole: Node) -> None:
    """A sum over vectors that are joined is the sum of those over each."""

    def prove(goal: Goal) -> Step | None:
        step = {"rule": "pointwise", "which": 0}
        return by_sums(goal, search.attempt) or by_step(goal, step, lambda left: z3(left, search.light(left)))

    joined = [x for x in walk([whole], operands) if x.key == "concat" and len(x.shape) == 1]
    if len({tuple(part.shape for part in x.args[1:]) for x in joined}) == 1:
        parts = zip(*(x.args[2:] for x in joined), strict=True)
        terms = [Expr(substitute(whole.args[1], dict(zip(joined, each, strict=True)))) for each in parts]
        apart, sums = total(concat(*terms)), [*map(total, terms)]
        for equation in (Expr(whole) == apart, apart == sum(sums[1:], sums[0])):
            if not equation.node.doubtful and chain.cut(equation.node, prove):
                search.rewrite(chain, equation.node)


def by_entries(goal: Goal, search: FoldSearch) -> Step | None:
    """Compare two norms entry by entry, since the normal form would multiply an activation out."""
    core, library = unwrap(goal.claim), search.attempt.library
    if core.op is not Op.LE or (name := _MONOTONE.get(core.args[0].key, "")) not in library:
        return None
    u, larger = core.args[0].args[1], core.args[1]
    norms = [x for x in walk([larger], operands) if x.key == core.args[0].key and x.args[1].shape == u.shape]
    if len(norms) != 1 or len(u.shape) != 1 or has_fold(u) or not any(x.op is Op.EXP for x in walk([u])):
        return None
    terms = {"u": u, "v": norms[0].args[1], "c": substitute(larger, {norms[0]: ONE})}
    step, _ = lemma_at(name, library[name].statement, terms)
    return by_step(goal, step, search.attempt.search, lambda left: z3(left, left.facts[len(goal.facts) :]))


def by_contraposition(goal: Goal, search: FoldSearch) -> Step | None:
    """The case of equality: where two vectors differ, an equation of sums in both of them fails."""
    core, variables = unwrap(goal.claim), {x for x in leaves(goal.claim) if x.shape}
    if core.op is not Op.EQ or not ranges(core) or has_fold(core):
        return None
    equations = (x for x in goal.facts if x.op is Op.EQ and not ranges(x) and variables.issubset(leaves(x)))
    if not (fact := next((x for x in equations if any(y.op is Op.LOG for y in walk([x]))), None)):
        return None

    def without_it(left: Goal) -> Step | None:
        step = {"rule": "forget", "keep": [k for k, x in enumerate(left.facts) if x is not fact]}
        return by_step(left, step, search.prove)

    def absurd(left: Goal) -> Step | None:
        chain = Chain(left, search.side)
        return chain.closed(search.plainly(chain.goal)) if search.cut(chain, make(Op.NOT, fact), without_it) else None

    return by_step(goal, {"rule": "either", "that": dump([goal.claim])}, search.side, search.plainly, absurd)


def is_recursive(goal: Goal) -> bool:
    """Whether it compares arrays, and a fact relates the entries of one of them to sums of its own entries."""

    def relates(fact: Node) -> bool:
        parts = outside(in_scalars(opened(fact)[1]))
        beside_identity = leaves(fact) if any(x.key == "eye" for x in walk([fact])) else ()
        read = {*beside_identity, *(peel(x)[0] for x in parts if x.op is Op.INDEX)}
        arrays = {x for x in leaves(goal.claim) if x.shape and x in read}
        return any(not arrays.isdisjoint(leaves(x)) for x in parts if x.op in FOLDS)

    of_entries = bool(ranges(unwrap(goal.claim))) and not has_fold(goal.claim)
    return of_entries and any(relates(x) for x in goal.facts if opened(x)[0] and has_fold(x))


def at_the_worst_entry(goal: Goal, search: FoldSearch) -> Step | None:
    """The maximum principle: at the entry where the claim comes closest to failing, all others are bounded."""
    ([(i, span), *columns], core), chain = opened(goal.claim), Chain(goal, search.side)
    names = new_integers([*goal.facts, goal.claim])
    next(names)  # the row's
    chain.take({"rule": "entry"})
    column = {j: next(names) for j, _ in columns}
    sides = [substitute(side, column) for side in core.args]
    for small, large in [sides, sides[::-1]][: 1 + (core.op is Op.EQ)]:
        worst = search.named(chain, over(Op.MAX, span, i, make(Op.SUB, small, large)))
        that = worst and substitute(make(Op.LT if core.op is Op.LT else Op.LE, small, large), {i: worst})
        if not that or not search.cut(chain, that, search.prove):
            break
    return chain.closed(search.prove(chain.goal))
