"""Uses the named inequalities of the library, which the search would not find again, in any spelling of their terms.

Patterns propose an instance. The points find the part of the claim that it bounds, and say whether the bound will do.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import make
from lemmata.language.core.node import Node, Op, count_nodes, unwrap, walk
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.entrywise import exp, log, sigmoid, softplus, sqrt, tanh
from lemmata.language.vocabulary.folds import Product
from lemmata.language.vocabulary.matrices import logsumexp, softmax
from lemmata.language.vocabulary.variables import Real, Size
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.lemma import A, D, Trigger, c, n, on, u, v
from lemmata.symbolic.library.matcher import Matcher, operands
from lemmata.symbolic.tactics.arithmetic import is_of_high_degree
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.folds.points import Points, is_evaluated
from lemmata.symbolic.tactics.folds.proofs import z3
from lemmata.symbolic.tactics.folds.sampling import meeting
from lemmata.symbolic.tactics.folds.tactic import bearing_on
from lemmata.symbolic.tactics.folds.terms import has_fold
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.hints import Hint, terms_of
from lemmata.symbolic.tactics.reals.tactic import by_stored_claim

MOST_INSTANCES = 4  # of one pattern
MOST_TRIED = 2


@functools.cache
def _patterns() -> dict[str, list[Trigger]]:
    (a, b, x, y), k = map(Real, "abxy"), Size("k", min=0)
    logits, laws = [on(softmax(u), softmax(v))], (total(u) == 1, total(v) == 1)
    bounded = total(u) == 1, a <= v, v <= b
    return {
        "softmax/lipschitz": logits,
        "softmax/logarithm": logits,
        "softmax/entry": [on(softmax(u)[k], softmax(v)[k])],
        "softmax/smooth": [*logits, on(softmax(u), logsumexp(v))],
        "softmax/margin": [on(softmax(u)[k], exp(c))],
        "softmax/ratio": logits,
        "pinsker/divergence": [on(sqrt(c), *laws)],
        "pinsker/symmetric": [on(log(u) - log(v), *laws), on(log(u / v), *laws)],
        "products/lipschitz": [on(Product(0, n - 1, lambda i: u[i]), Product(0, n - 1, lambda i: v[i]))],
        "sigmoid/lipschitz": [on(sigmoid(x), sigmoid(y))],
        "softplus/lipschitz": [
            on(softplus(x), softplus(y)),
            on(log(sigmoid(a)), log(sigmoid(b)), values={x: -a, y: -b}),
        ],
        "tanh/lipschitz": [on(tanh(x), tanh(y))],
        "hellinger": [on(sqrt(u), sqrt(v)), on(sqrt(u * v))],
        "bretagnolle-huber": [on(exp(-c), *laws)],
        "data-processing": [on(u @ D, v @ D), on(A @ u, A @ v, values={D: A.T})],
        "hoeffding/scaled": [on(exp(c * v), *bounded), on(exp(v), *bounded, values={c: 1})],
        "normalising/one-norm": [on(u / total(u), v / total(v))],
        "power/root-of-gap": [on(sqrt(abs(a - b)))],
    }


def by_classics(goal: Goal, attempt: Attempt) -> Step | None:
    claim = goal.claim
    if claim.op is Op.FORALL and has_fold(claim):
        return by_stored_claim(goal, attempt)
    if attempt.bounding or unwrap(claim).op not in (Op.LE, Op.LT) or count_nodes(claim) > attempt.limits.fold_nodes:
        return None
    if claim.static or is_of_high_degree(claim) or not (hints := [*_instances(goal, attempt)]):
        return None
    if is_evaluated(claim):
        with np.errstate(all="ignore"):
            points = meeting(bearing_on(claim, goal.facts, attempt))
            found = [x for hint in hints for x in _replacements(claim, hint, points)] if points.tests(claim) else []
    else:
        small = unwrap(claim).args[0]
        found = [(hint, that, small, 0) for hint in hints for that in hint.conclusions if unwrap(that).args[0] is small]
    attempt.bounding = True
    try:
        tries = (_by_bound(goal, attempt, *each) for each in found[:MOST_TRIED])
        return next(filter(None, tries), None)
    finally:
        attempt.bounding = False


def _instances(goal: Goal, attempt: Attempt) -> Iterator[Hint]:
    matcher = Matcher([*terms_of([goal.claim]), *goal.facts])
    for name, triggers in _patterns().items():
        for trigger in triggers if name in attempt.library else ():
            lemma = attempt.library[name]
            bindings = matcher.instances(lemma.statement, trigger)
            apart = (x for x in bindings if len({x[y] for y in lemma.statement.variables}) > 1)
            yield from (Hint.instance(lemma, x) for x in itertools.islice(apart, MOST_INSTANCES))


def _replacements(claim: Node, hint: Hint, points: Points) -> Iterator[tuple[Hint, Node, Node, int]]:
    """A conclusion, a part of the claim, and the side that equals that part. The other side may take its place."""
    if not all(map(points.allows, hint.hypotheses)):
        return
    outer = walk([claim], lambda x: () if x.key.endswith(("abs", "norm")) else operands(x))  # z3 ends the proof
    terms = [x for x in outer if x.kind.is_number and not (x.static or x.loose)]
    for that, side in itertools.product(hint.conclusions, (0, 1)):
        old, new = unwrap(that).args[side], unwrap(that).args[1 - side]
        for term in (x for x in terms if x.shape == old.shape and points.allows(make(Op.EQ, x, old))):
            stronger = substitute(claim, {term: new})
            if points.allows(stronger) and points.allows(make(Op.LE, _gap(stronger), _gap(claim))):
                yield hint, that, term, side


def _gap(comparison: Node) -> Node:
    return make(Op.SUB, *unwrap(comparison).args[::-1])


def _by_bound(goal: Goal, attempt: Attempt, hint: Hint, that: Node, term: Node, side: int) -> Step | None:
    chain, (old, new) = Chain(goal, attempt.search), unwrap(that).args[:: 1 - 2 * side]
    stronger, same = substitute(goal.claim, {term: new}), make(Op.EQ, term, old)
    if not chain.cut(stronger, attempt.guess) or not (term is old or chain.cut(same)):
        return None
    if not chain.take(hint.step):
        return None
    known = [x for x in map(chain.as_read, [stronger, that, same]) if x in chain.goal.facts]
    light = [x for x in goal.facts if not has_fold(x)]
    return chain.closed(z3(chain.goal, known) or z3(chain.goal, [*known, *light]) or attempt.guess(chain.goal))
