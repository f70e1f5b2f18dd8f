"""The tactics for goals about means, and for identities of exponentials and logarithms."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.laws import OF_LAWS
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.chance.bounds import PROPOSERS, descent, jensen
from lemmata.symbolic.tactics.chance.chernoff import by_chernoff
from lemmata.symbolic.tactics.chance.matrices import in_matrices
from lemmata.symbolic.tactics.chance.normal import NormalForms, by_scalars
from lemmata.symbolic.tactics.chance.pointwise import by_event, sampling
from lemmata.symbolic.tactics.chance.recurrences import by_steps_of_noise, conditioned
from lemmata.symbolic.tactics.chance.terms import Integrand, giving_up, has_mean, inequality, means_in, written_with
from lemmata.symbolic.tactics.folds.tactic import by_folds
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.inequalities import by_inequalities, by_z3

MOST_PROPOSALS = 6  # of one kind
MOST_POINTS = 3  # at which a hypothesis for all points is used
_OF_MATRICES = (Op.INV, Op.PINV, Op.DET, Op.EIGENVALUES, Op.SQRTM, Op.CALL, Op.TRANSPOSE)


def _is_comparison(claim: Node) -> bool:
    core = unwrap(claim)
    return (unwrap(core.args[0]) if core.op is Op.NOT else core).op in COMPARISONS


def by_logarithms(goal: Goal, attempt: Attempt) -> Step | None:
    """For a claim without means. The other tactics have failed, so they are not asked again."""
    nodes = written_with(goal.claim)
    if _is_comparison(goal.claim) and any(node.op in (Op.EXP, Op.LOG) or node.key == "sqrt" for node in nodes):
        return None if has_mean(goal.claim) else NormalForms(attempt)(goal, splits=0)
    return None


def by_means(goal: Goal, attempt: Attempt) -> Step | None:
    return None if _is_deep(goal.claim) else _by_means(goal, attempt)


def by_deep_means(goal: Goal, attempt: Attempt) -> Step | None:
    """Their normal forms are costly, so the tactics that keep products of matrices whole go first."""
    return _by_means(goal, attempt, plainly=True) if _is_deep(goal.claim) else None


def _is_deep(claim: Node) -> bool:
    """Whether a sum runs over products with a matrix that is defined by cases."""
    products = (node for node in walk([claim] * has_mean(claim)) if node.op is Op.MATMUL and node.loose)
    matrices = (arg for node in products for arg in node.args if arg.static and arg.loose)
    return any(node.op is Op.CASES for node in walk(matrices))


def _by_means(goal: Goal, attempt: Attempt, plainly: bool = False) -> Step | None:
    if (claim := unwrap(goal.claim)).op is Op.OR and all(_is_bounded_somehow(part) for part in claim.args):
        return _by_class(goal, attempt)
    closed_form = any(n.op is Op.NORMAL_CDF or n.key.startswith(OF_LAWS) for n in walk([goal.claim]))
    if not _is_comparison(goal.claim) or not (closed_form or has_mean(goal.claim)):
        return None
    attempt.averaging += 1
    try:
        return next(filter(None, _tries(goal, NormalForms(attempt), attempt.averaging == 1 and not plainly)), None)
    finally:
        attempt.averaging -= 1


def _is_bounded_somehow(part: Node) -> bool:
    """Whether it says that a function is smooth, or Lipschitz, with some constant."""
    keys = ("smooth", "lipschitz_continuous")
    return part.op is Op.NOT and part.args[0].op is Op.FORALL_REAL and part.args[0].body.args[0].key in keys


def _by_class(goal: Goal, attempt: Attempt) -> Step | None:
    for denial in (part.args[0] for part in goal.claim.args):
        stated = denial.body.args[0]
        for fact in (each for each in goal.facts if each.key == stated.key and each.args[1] is stated.args[1]):
            chain = Chain(goal, attempt.search)
            if chain.take({"rule": "deny"}) and chain.instance(denial, fact.args[2]):
                return chain.closed(attempt.search(chain.goal))
    return None


def _tries(goal: Goal, prover: NormalForms, outermost: bool) -> Iterator[Step | None]:
    """The outcome of each method, cheapest first. The goals that a method leaves get only the plain ones."""
    claim, means = unwrap(goal.claim), means_in([goal.claim])
    laws = max((Integrand.of(mean).laws for mean in means), key=len, default=())
    if claim.op is Op.EQ and claim.args[1] in (ZERO, ONE) and claim.args[:1] == tuple(means):
        yield sampling(laws, prover.side, functools.partial(by_event, search=prover.side))(goal)
    chain = _at_points(goal, prover) if outermost else Chain(goal, prover.side)
    with giving_up():
        yield chain.closed(prover(chain.goal, lambda left: _as_inequality(left, prover)))
    if laws and claim.op in COMPARISONS:
        yield chain.closed(_pointwise(chain.goal, laws, prover))
    if laws and claim.op is Op.NOT and (zero := unwrap(claim.args[0])).op is Op.EQ and zero.args[1] is ZERO:
        positive = make(Op.LT, ZERO, zero.args[0])
        if chain.cut(positive, functools.partial(_pointwise, laws=laws, prover=prover)):
            yield chain.closed(by_scalars(chain.goal, positive))
    if not outermost:
        return
    at_random_points = any(node.op is Op.CALL and not node.data and node.args[1].loose for node in walk(means))
    for method in (by_chernoff, by_steps_of_noise, *[_in_matrices] * (not at_random_points)):
        with giving_up():
            yield chain.closed(method(chain.goal, prover))
    if any(node.op is Op.RECURRENCE for node in walk([goal.claim])):
        with giving_up():
            yield chain.closed(conditioned(chain.goal, prover))
    proposers = PROPOSERS if inequality(goal.claim) else ()
    proposals = ((by, each) for by in proposers for each in itertools.islice(by(chain.goal, prover), MOST_PROPOSALS))
    for proposer, proposal in proposals:
        with giving_up():
            branch = chain.branch()
            if branch.take({"rule": "valued"}) and proposal(branch):
                yield branch.closed(prover(branch.goal, lambda left: _as_inequality(left, prover)))
                if proposer in (descent, jensen):
                    yield branch.closed(_in_matrices(branch.goal, prover))


def _as_inequality(goal: Goal, prover: NormalForms) -> Step | None:
    """What is left may follow from an inequality between sums, such as that of Cauchy and Schwarz."""
    summed = goal.claim.op is not Op.EQ and any(node.op is Op.SUM for node in walk([goal.claim]))
    if not summed or has_mean(goal.claim):
        return None
    return by_inequalities(goal, prover.attempt) or by_folds(goal, prover.attempt)


def _pointwise(goal: Goal, laws: tuple[Node, ...], prover: NormalForms) -> Step | None:
    def finish(left: Goal) -> Step | None:
        if ranges(unwrap(left.claim)):
            return by_step(left, {"rule": "entry"}, finish)
        return by_scalars(left) or (None if has_mean(left.claim) else by_logarithms(left, prover.attempt))

    return sampling(laws, prover.side, finish)(goal)


def _at_points(goal: Goal, prover: NormalForms) -> Chain:
    """Use each hypothesis on means at all points where the claim applies a function."""
    chain = Chain(goal, prover.side)
    points = dict.fromkeys(node.args[1] for node in walk([goal.claim]) if node.op is Op.CALL and not node.args[1].loose)
    for fact in (each for each in goal.facts if each.op is Op.FORALL_REAL and has_mean(each)):
        for x in [x for x in points if x.shape == fact.args[0].shape][:MOST_POINTS]:
            chain.instance(fact, x)
    return chain


def _in_matrices(goal: Goal, prover: NormalForms) -> Step | None:
    """Put a formula in matrices in place of each mean, and leave the goal to the other tactics."""
    stated = [fact for fact in goal.facts if has_mean(fact) and inequality(fact)]
    if not any(node.op in _OF_MATRICES for node in walk([goal.claim, *goal.facts])):
        return None
    chain, formulas = prover.chain(goal), dict[Node, Node]()
    means = [mean for mean in means_in([goal.claim, *stated]) if len(mean.shape) <= 2]
    prover.prepared(chain, lambda normaliser: formulas.update((x, in_matrices(normaliser, x)) for x in means))
    equations = {mean: chain.as_read(make(Op.EQ, mean, formula)) for mean, formula in formulas.items()}
    if not means or not all(chain.cut(equation, prover) for equation in equations.values()):
        return None
    for fact in stated:
        used = [fact, *(equations[mean] for mean in means_in([fact]) if mean in equations)]
        chain.cut(substitute(fact, formulas), lambda left, used=used: by_z3(left, used, [True]))  # type: ignore[misc]
    for mean in means_in([goal.claim]):
        if mean in equations and not chain.rewrite_by(equations[mean]):
            return None
    return chain.closed(prover.side(chain.goal))
