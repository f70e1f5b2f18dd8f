"""The tactic for claims about sums, products, maxima and minima over the entries of arrays."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence

import numpy as np

from lemmata.language.core.binding import mapped, rebuild, substitute
from lemmata.language.core.construct import ONE, TRUE, const, dimension
from lemmata.language.core.flat import dump
from lemmata.language.core.node import COMPARISONS, OVER_A_RANGE, Kind, Node, Op, count_nodes, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.variables import Size
from lemmata.symbolic.kernel.algebra.unfold import is_index
from lemmata.symbolic.kernel.axioms import goals_proving
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.logic import fresh_name
from lemmata.symbolic.kernel.rules.terms import read
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.cases import is_patterned
from lemmata.symbolic.tactics.folds.openings import (
    at_the_worst_entry,
    by_contraposition,
    by_entries,
    is_recursive,
    prepared,
)
from lemmata.symbolic.tactics.folds.points import is_evaluated, opened
from lemmata.symbolic.tactics.folds.sampling import leaves, meeting, out_of_reach
from lemmata.symbolic.tactics.folds.search import FoldSearch
from lemmata.symbolic.tactics.folds.terms import FOLDS, has_fold
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step

MOST_FACTS = 40
MOST_PRODUCTS = 5  # of matrices, in a polynomial claim. Each is one more sum to nest
MOST_BLIND = 6  # goals, where no point bears on the claim
_Method = Callable[[Goal, FoldSearch], Step | None]


def by_curved_folds(goal: Goal, attempt: Attempt) -> Step | None:
    """For the goals that induction and the inequalities between norms seldom settle, so that it may come first."""
    return by_folds(goal, attempt) if _is_taken(goal.claim, attempt) and _is_curved(goal) else None


def by_polynomial_folds(goal: Goal, attempt: Attempt) -> Step | None:
    if not _is_taken(goal.claim, attempt) or sum(x.op is Op.MATMUL for x in walk([goal.claim])) > MOST_PRODUCTS:
        return None
    return None if _is_curved(goal) else by_folds(goal, attempt)


def _is_taken(claim: Node, attempt: Attempt) -> bool:
    """A comparison, its negation, a disjunction or an `exists`, of terms that floats can evaluate."""
    core = unwrap(claim)
    if core.op is Op.NOT:
        shaped = unwrap(core.args[0]).op in (*COMPARISONS, Op.FORALL)
    else:
        shaped = core.op in (*COMPARISONS, Op.OR) and claim.key != "implies"
    if not shaped or claim.static or not is_evaluated(claim) or count_nodes(claim) > attempt.limits.fold_nodes:
        return False
    return not is_patterned(claim)  # the points are too small to show a pattern


def _is_curved(goal: Goal) -> bool:
    """Whether it has more than sums of polynomials and norms of vectors, or has weights, and no order of entries."""
    if any(map(_is_ordered, (goal.claim, *goal.facts))):
        return False
    nodes = [x for x in walk([goal.claim], lambda x: x.args[1:] if x.key.endswith("norm") else x.args) if not x.static]
    if any(x.op in (Op.EXP, Op.LOG, Op.MAX, Op.PRODUCT) or (x.op is Op.DIV and x.args[1].shape) for x in nodes):
        return True
    of_rows = any(x.key == "max_norm" for x in nodes) and any(x.shape[1:] for x in nodes)
    return of_rows or any(x.op is Op.EQ and x.args[1] is ONE and has_fold(x) and is_evaluated(x) for x in goal.facts)


@functools.lru_cache(maxsize=1024)
def _is_ordered(proposition: Node) -> bool:
    """Whether it has partial sums, neighbouring entries or an index as a number, all of which call for an induction."""
    if proposition.static:
        return False
    nodes, places = [*walk([proposition])], dict[tuple[Node, frozenset[int]], Node]()
    for node in (x for x in nodes if x.op is Op.INDEX and x.args[0].op is Op.VAR and x.args[1].loose):
        if places.setdefault((node.args[0], node.args[1].loose), index := dimension(node.args[1])) is not index:
            return True
    operands = (arg for x in nodes if x.op.entrywise and x.kind is Kind.REAL for arg in x.args)
    ends = (end for x in nodes if x.op in FOLDS for end in x.args[:2])
    return any(x.loose for x in ends) or any(
        x.loose and x.op in (Op.BOUND, Op.ADD, Op.SUB) and is_index(x) for x in operands
    )


def bearing_on(claim: Node, facts: Sequence[Node], attempt: Attempt) -> list[Node]:
    """Of the facts that floats can test, those about sizes, and those linked to the claim by their variables."""
    facts = [x for x in facts if is_evaluated(x) and count_nodes(x) <= attempt.limits.fold_nodes]
    reached, count = {x for x in leaves(claim) if x.op is Op.VAR}, 0
    while count < (count := len(reached)):
        reached |= {x for fact in facts if not reached.isdisjoint(leaves(fact)) for x in leaves(fact) if x.op is Op.VAR}
    return [fact for fact in facts if fact.static or not reached.isdisjoint(leaves(fact))]


def by_folds(goal: Goal, attempt: Attempt) -> Step | None:
    if not _is_taken(goal.claim, attempt) or len(facts := bearing_on(goal.claim, goal.facts, attempt)) > MOST_FACTS:
        return None
    # An equation of matrix products says nothing that this tactic could use about a claim without arrays.
    usable = (fact for fact in facts if not any(x.op is Op.MATMUL and x.shape[1:] for x in unwrap(fact).args))
    if not any(x.shape for part in (goal.claim, *usable) for x in leaves(part)):
        return None
    with contextlib.suppress(Rejected):
        if proof := _at_any_length(goal, facts, attempt):
            return proof
    search, proof = FoldSearch(attempt), None
    try:
        with np.errstate(all="ignore"):
            proof = _searched(goal, facts, search)
    finally:
        attempt.folding_lost += 0 if proof else (search.work.total - search.work.left) // 2
    return proof


def _searched(goal: Goal, facts: Sequence[Node], search: FoldSearch) -> Step | None:
    unmet = out_of_reach(facts)
    proof = _from(goal, [x for x in facts if x not in unmet], search, _guided)
    # Without points, only what needs no choice is tried. An equation of matrices would swamp z3.
    blind = not proof and not any(len(opened(x)[0]) > 1 for x in unmet) and not meeting(facts).tests(goal.claim)
    return _from(goal, facts, search, _blind) if blind else proof


def _at_any_length(goal: Goal, facts: Sequence[Node], attempt: Attempt) -> Step | None:
    """A claim about vectors of length 10, say, as the same claim with a size in place of each 10."""
    lengths = {n for x in leaves(goal.claim) for n in x.shape if n.op is Op.CONST}
    if len(lengths) != 1 or (fixed := lengths.pop()).data < 3 or not has_fold(goal.claim) or not _is_curved(goal):
        return None
    n, last = Size(fresh_name(goal, "n"), min=2), const(fixed.data - 1)

    def change(node: Node) -> Node:
        if node.op in OVER_A_RANGE and node.args[1] is last:
            return rebuild(node, [node.args[0], (n - 1).node, *node.args[2:]])
        return n.node if node is fixed else node

    parts = dump([mapped(x, change, bool) for x in (*(x for x in facts if not x.static), goal.claim)])
    *given, then = read(Goal((), TRUE), parts)
    statement = Statement(tuple(given), then)
    if not (proof := by_folds(general := goals_proving(statement)[-1], attempt)):
        return None
    terms = dump([substitute(x, {n.node: fixed}) for x in statement.leaves])
    step = {"rule": "standard", "statement": parts, "terms": terms}
    return by_step(goal, step, lambda left: proof if left == general else attempt.search(left))


def _from(goal: Goal, facts: Sequence[Node], search: FoldSearch, method: _Method) -> Step | None:
    chain = Chain(goal, search.side)
    if len(facts) < len(goal.facts):
        chain.take({"rule": "forget", "keep": [*map(goal.facts.index, facts)]})
    return chain.closed(by_contraposition(chain.goal, search) or method(chain.goal, search))


def _guided(goal: Goal, search: FoldSearch) -> Step | None:
    points = search.points(goal)
    if not points.allows(goal.claim) or not points.tests(goal.claim):
        return None
    if proof := by_entries(goal, search):
        return proof
    chain = prepared(goal, search)
    return chain.closed(
        at_the_worst_entry(chain.goal, search) if is_recursive(chain.goal) else search.prove(chain.goal)
    )


def _blind(goal: Goal, search: FoldSearch) -> Step | None:
    search.goals.left, search.blind = min(search.goals.left, MOST_BLIND), True
    chain = prepared(goal, search)
    return chain.closed(search.prove(chain.goal))
