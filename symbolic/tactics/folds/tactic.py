"""The tactic for claims about sums, products, maxima and minima over the entries of arrays."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import COMPARISONS, Node, Op, count_nodes, peel, unwrap, walk
from lemmata.language.vocabulary.arrays import concat, total
from lemmata.symbolic.kernel.algebra.unfold import is_integer, new_integers, ranges, spelt
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.folds.points import is_evaluated, opened
from lemmata.symbolic.tactics.folds.proofs import z3
from lemmata.symbolic.tactics.folds.rewriting import counted_from_zero
from lemmata.symbolic.tactics.folds.sampling import leaves
from lemmata.symbolic.tactics.folds.search import FoldSearch
from lemmata.symbolic.tactics.folds.setting import Use
from lemmata.symbolic.tactics.folds.terms import FOLDS, closed, has_fold, in_scalars, outside, over
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import lemma_at
from lemmata.symbolic.tactics.reindexing import by_sums

MOST_FACTS = 40
_NORMS = {"norm": "monotone/norm", "max_norm": "monotone/sup-norm", "p_norm": "monotone/one-norm"}


def by_curved_folds(goal: Goal, attempt: Attempt) -> Step | None:
    """For the goals that the library's inequalities between norms seldom settle, so that it may come before them."""
    return by_folds(goal, attempt) if _is_curved(goal) else None


def by_polynomial_folds(goal: Goal, attempt: Attempt) -> Step | None:
    return None if _is_curved(goal) else by_folds(goal, attempt)


def _is_curved(goal: Goal) -> bool:
    """Whether it has more than sums of polynomials and norms of vectors, or has weights."""
    nodes = [x for x in walk([goal.claim], lambda x: x.args[1:] if x.key.endswith("norm") else x.args) if not x.static]
    if any(x.op in (Op.EXP, Op.LOG, Op.MAX, Op.PRODUCT) or (x.op is Op.DIV and x.args[1].shape) for x in nodes):
        return True
    of_rows = any(x.key == "max_norm" for x in nodes) and any(x.shape[1:] for x in nodes)
    return of_rows or any(x.op is Op.EQ and x.args[1] is ONE and has_fold(x) and is_evaluated(x) for x in goal.facts)


def by_folds(goal: Goal, attempt: Attempt) -> Step | None:
    core = unwrap(goal.claim)
    if (
        (unwrap(core.args[0]) if core.op is Op.NOT else core).op
        not in (*COMPARISONS, Op.OR, *[Op.FORALL] * (core.op is Op.NOT))
        or goal.claim.static
        or goal.claim.key == "implies"
    ):
        return None
    if count_nodes(goal.claim) > attempt.limits.fold_nodes or not is_evaluated(goal.claim):
        return None
    facts = bearing_on(goal.claim, goal.facts, attempt)
    if len(facts) > MOST_FACTS or not any(x.shape for x in walk([goal.claim, *facts]) if x.op is Op.VAR):
        return None
    with np.errstate(all="ignore"):
        search = FoldSearch(attempt)
        chain = Chain(goal, search.side)
        if len(facts) < len(goal.facts):
            chain.take({"rule": "forget", "keep": [*map(goal.facts.index, facts)]})
        if not search.points(chain.goal).allows(goal.claim):
            return None
        if proof := _by_entries(chain.goal, search):
            return chain.closed(proof)
        _prepare(chain, search)
        _in_parts(chain, search)
        return chain.closed(
            search.prove(chain.goal) if not _is_recursive(chain.goal) else _at_the_worst_entry(chain.goal, search)
        )


def _by_entries(goal: Goal, search: FoldSearch) -> Step | None:
    """Compare two norms by their entries as they are written, since the normal form would multiply an activation out."""
    norms = [x for x in walk([goal.claim], operands) if x.key in _NORMS and x.args[1].shape[:1] == x.args[1].shape]
    core = unwrap(goal.claim)
    if len(norms) != 2 or core.op is not Op.LE or norms[0] not in walk(core.args[:1]):
        norms.reverse()
    if len(norms) != 2 or core.op is not Op.LE or core.args[0] is not norms[0] or norms[0].key != norms[1].key:
        return None
    u, v = (x.args[1] for x in norms)
    if u.shape != v.shape or not any(x.op is Op.EXP for x in walk([u])) or has_fold(u) or has_fold(v):
        return None
    use = Use(_NORMS[norms[0].key], {"u": u, "v": v, "c": substitute(core.args[1], {norms[1]: ONE})})
    if use.name not in search.attempt.library:
        return None
    step, _ = lemma_at(use.name, search.attempt.library[use.name].statement, use.terms)
    return by_step(goal, step, search.attempt.search, lambda left: z3(left, left.facts[len(goal.facts) :]))


def _in_parts(chain: Chain, search: FoldSearch) -> None:
    """A sum over vectors that are joined is the sum of those over each."""

    def prove(goal: Goal) -> Step | None:
        return by_sums(goal, search.attempt) or by_step(
            goal, {"rule": "pointwise", "which": 0}, lambda left: z3(left, search.light(left))
        )

    for whole in [x for x in walk([chain.goal.claim]) if x.key == "total" and not x.loose]:
        joined = [x for x in walk([whole], operands) if x.key == "concat" and len(x.shape) == 1]
        if joined and len({tuple(part.shape for part in x.args[1:]) for x in joined}) == 1:
            parts = zip(*(x.args[2:] for x in joined), strict=True)
            terms = [Expr(substitute(whole.args[1], dict(zip(joined, each, strict=True)))) for each in parts]
            apart, sums = concat(*terms), [*map(total, terms)]
            for old, new in [(Expr(whole), total(apart)), (total(apart), sum(sums[1:], sums[0]))]:
                if not (equation := (old == new).node).doubtful and chain.cut(equation, prove):
                    search.spent.add(fact := chain.as_read(equation))
                    chain.take({"rule": "rewrite", "fact": chain.goal.facts.index(fact)})


def _is_recursive(goal: Goal) -> bool:
    """Whether it compares arrays, and a fact relates the entries of one of them to sums of its own entries."""

    def relates(fact: Node) -> bool:
        parts = outside(in_scalars(opened(fact)[1])) if opened(fact)[0] and has_fold(fact) else []
        solved = any(x.key == "eye" for x in walk([fact]))
        read = {peel(x)[0] for x in parts if x.op is Op.INDEX}.union(leaves(fact) * solved) & {
            x for x in leaves(goal.claim) if x.shape
        }
        return any(not read.isdisjoint(leaves(x)) for x in parts if x.op in FOLDS)

    return bool(ranges(unwrap(goal.claim))) and any(map(relates, goal.facts))


def _at_the_worst_entry(goal: Goal, search: FoldSearch) -> Step | None:
    """The maximum principle: at the entry where the claim comes closest to failing, all others are bounded."""
    (scope, core), chain = opened(goal.claim), Chain(goal, search.side)
    at = dict(zip((i for i, _ in scope), new_integers([*goal.facts, goal.claim]), strict=False))
    (i, span), _ = scope[0], chain.take({"rule": "entry"})
    sides = [substitute(side, {j: k for j, k in at.items() if j is not i}) for side in core.args]
    for small, large in [sides, sides[::-1]][: 1 + (core.op is Op.EQ)]:
        worst = search.named(chain, over(Op.MAX, span, i, make(Op.SUB, small, large)))
        that = worst and substitute(make(Op.LT if core.op is Op.LT else Op.LE, small, large), {i: worst})
        if not that or not search.cut(chain, that, search.prove):
            break
    return chain.closed(search.prove(chain.goal))


def bearing_on(claim: Node, facts: Sequence[Node], attempt: Attempt) -> list[Node]:
    """Of the facts that floats can test, those about sizes, and those linked to the claim by their variables."""
    facts = [x for x in facts if is_evaluated(x) and count_nodes(x) <= attempt.limits.fold_nodes]
    reached, count = {x for x in leaves(claim) if x.op is Op.VAR}, 0
    while count < (count := len(reached)):
        reached |= {x for fact in facts if not reached.isdisjoint(leaves(fact)) for x in leaves(fact) if x.op is Op.VAR}
    return [fact for fact in facts if fact.static or not reached.isdisjoint(leaves(fact))]


def _prepare(chain: Chain, search: FoldSearch) -> None:
    """Say what the facts say in the way that z3 and the normal form read best."""
    for fact in chain.goal.facts:
        search.from_zero(chain, fact)
    for fact in chain.goal.facts:
        core = unwrap(fact)
        if core.op is Op.LT and fact.static and all(map(is_integer, core.args)):
            chain.cut(make(Op.LE, make(Op.ADD, core.args[0], ONE), core.args[1]))
        elif opened(fact)[1].op in COMPARISONS and (shifted := counted_from_zero(fact)) is not fact:
            chain.cut(counted_from_zero(in_scalars(fact)), lambda left, fact=fact: z3(left, [fact]))  # type: ignore[misc]
    for largest in closed([spelt(fact) for fact in chain.goal.facts if has_fold(fact)], Op.MAX):
        search.named(chain, largest)
