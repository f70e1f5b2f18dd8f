"""The tactics for identities that neither the words nor the sums settle alone, as those of derivatives often are."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.construct import make
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Node, Op, bare, count_nodes, unwrap, walk
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.pointwise import domains, sampled
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.chance.normal import NormalForms
from lemmata.symbolic.tactics.chance.terms import has_mean
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import keeping, lemma_at
from lemmata.symbolic.tactics.inequalities import squared
from lemmata.symbolic.tactics.rewriting import by_atoms

MOST_NODES = 600  # in a claim
MOST_COMPARISONS = 8  # term by term, for one claim


def _sides(goal: Goal) -> tuple[Node, ...]:
    """Those of an equation of moderate size, or nothing."""
    claim = unwrap(goal.claim)
    return claim.args if claim.op is Op.EQ and count_nodes(claim) <= MOST_NODES and not has_mean(claim) else ()


def by_fractions(goal: Goal, attempt: Attempt) -> Step | None:
    """The normal form keeps sums of fractions apart. Their terms at one index have a common denominator."""
    quotients = (x for x in walk(_sides(goal)) if x.op is Op.DIV and not x.args[1].static)
    if not any(quotients):
        return None
    budget = Budget(MOST_COMPARISONS, "too many ranges to compare term by term")

    def term_by_term(left: Goal) -> Step | None:
        budget.spend()
        if not (steps := [*_comparisons(left.claim)]):
            return by_atoms(left, attempt)
        proofs = (by_step(left, step, attempt.search, term_by_term) for step in steps)
        return by_atoms(left, attempt) or next(filter(None, proofs), None)

    return NormalForms(attempt)(goal, term_by_term, splits=0)


def _comparisons(claim: Node) -> Iterator[Step]:
    """Steps that each take one term of the sums over a range with a fraction in them."""
    for which, domain in enumerate(domains(claim)):
        taken: list[Node] = []
        sampled(claim, domain, lambda total: taken.append(total) or total, False)  # noqa: B023
        if taken:
            yield {"rule": "pointwise", "which": which}


def by_squares(goal: Goal, attempt: Attempt) -> Step | None:
    """Products of norms are equal if their squares are."""
    sides = _sides(goal)
    if not any(map(_has_root, sides)) or sides[0].shape or sides[1].shape:
        return None
    chain = Chain(goal, attempt.search)
    squares = chain.as_read((squared(sides[0]) == squared(sides[1])).node)
    if any(map(_has_root, squares.args)) or not chain.take({"rule": "valued"}) or not chain.cut(squares):
        return None
    signs = [fact for fact in chain.goal.facts if not any(x.shape for x in walk([fact]))]
    return chain.ended(keeping(chain.goal, [*signs, squares]), lambda left: by_arithmetic(left, attempt))


def _has_root(scalar: Node) -> bool:
    outside = walk([scalar], lambda node: () if node.key == "norm_power" else [x for x in operands(node) if not x.shape])
    return any(node.key in ("norm", "sqrt") for node in outside)


def by_product(goal: Goal, attempt: Attempt) -> Step | None:
    """A matrix is the inverse of another if their product is the identity."""
    sides = [*map(bare, _sides(goal))]
    for inverse, other in (sides, sides[::-1]) if sides and "inverse" in attempt.library else ():
        if inverse.op is Op.INV and other.shape == inverse.shape and inverse not in walk([other]):
            step, conclusions = lemma_at("inverse", attempt.library["inverse"].statement, {"S": inverse.args[0], "T": other})
            if conclusions[-1] not in goal.facts:
                return by_step(goal, step, attempt.search, lambda left: by_atoms(left, attempt))
    return None
