"""Random certificates for false claims. The kernel must accept none. LEMMATA_CERTIFICATES=20000 is the full run.

A certificate takes a few random steps on terms that may have no value. The tactics then close what they can, so that it
is rejected only where it is really wrong.
"""

import contextlib
import os
import random

import partial_terms
import pytest
from partial_terms import INTEGERS, ROOT, A, a, built, k, n, point, v, x

import lemmata as lm
from lemmata.audit.effort import EFFORTS
from lemmata.language.core.flat import dump
from lemmata.symbolic.kernel.evaluate.judge import judge
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.proof import definedness, goal_of, left_by
from lemmata.symbolic.kernel.verdict import certified, fit_goals
from lemmata.symbolic.prove import GIVING_UP
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.reindexing import by_sums
from lemmata.symbolic.tactics.rewriting import by_atoms

COUNT, BATCHES = int(os.environ.get("LEMMATA_CERTIFICATES", 400)), 4
AT_ROOT, AT_ZERO = point(n=ROOT), point(k=0)
# Each is false, or has no value, only on the thin set that its point lies in.
FALSE = [
    ([(n - ROOT) * x == 0], x == 0, AT_ROOT),
    ([k * x == 0], x == 0, AT_ZERO),
    ([a * x == 0], x == 0, point(a=0)),
    ([A @ v == 0], v == 0, point(A=[[1, 1], [1, 1]])),
    ([lm.forall(1, k, lambda i: x == 0)], x == 0, AT_ZERO),
    ([lm.forall(1, n - ROOT, lambda i: x * i == 0)], x == 0, AT_ROOT),
    ([lm.forall(a, lm.implies(1 / a > 0, a * x >= 0)), x * lm.ones(k) == 0], x == 0, AT_ZERO),
    ([lm.forall(0, 3, lambda i: lm.implies(i > k, x == 0))], x == 0, point(k=3)),
    ([], k >= 1, AT_ZERO),
    ([], n <= ROOT, point(n=ROOT + 1)),
    ([], n != ROOT, AT_ROOT),
    ([], a * a > 0, point(a=0)),
]
EXAMPLES = [point(x=0, v=[0, 0]), point(n=1, k=2, x=0), point(n=ROOT + 1, k=2, a=2), point(n=2, k=2)]


def false_claim(rng):
    """A statement, and a point that meets its hypotheses."""
    while True:
        given, then, witness = rng.choice(FALSE)
        if rng.random() < 0.3:
            given, then = [], built(partial_terms.proposition, rng.choice)
        if then is not None:
            statement = lm.Theorem("false", given=given, then=then).cases[0].statement
            if judge(statement, witness).outcome in ("refuted", "undefined", "misfit"):
                return statement, next((p for p in EXAMPLES if judge(statement, p, conclusion=False).met), witness)


def random_step(goal, rng):
    fact, that = rng.randrange(len(goal.facts) or 1), built(partial_terms.proposition, rng.choice)
    at = rng.choice([rng.choice(INTEGERS), built(partial_terms.term, rng.choice)])
    steps = [{"rule": rule, "fact": fact} for rule in ("unfold", "either", "eliminate")]
    steps += [{"rule": rule} for rule in ("split", "introduce", "deny", "entry", "induction")]
    steps += [{"rule": "unroll", "size": size} for size in ("", "k", "n")]
    steps += [] if at is None else [{"rule": "instance", "fact": fact, "at": dump([at.node])}] * 4
    steps += [] if that is None else [{"rule": rule, "that": dump([that.node])} for rule in ["cut"] * 5 + ["either"]]
    return rng.choice(steps)


def closing(goal, depth=1):
    """A proof by one rule, or by one that takes the claim apart first, or None."""
    attempt = Attempt(EFFORTS["quick"].provers)
    for rule in ("assumption", "bounds", "cofactors"):
        if attempt.by(goal, {"rule": rule}):
            return {"rule": rule}
    for tactic in (by_atoms, by_sums):
        with contextlib.suppress(*GIVING_UP):
            if proof := tactic(goal, attempt):
                return proof
    attempt.search = lambda each: closing(each, depth - 1)
    steps = [{"rule": rule} for rule in ["arithmetic", *["unroll", "split", "introduce"] * depth]]
    return next(filter(None, (attempt.by(goal, step) for step in steps)), None)


def random_proof(goal, rng, steps):
    """A proof, and whether every leaf of it closes. The goal that uses a step is its last, and is tried first."""
    for _ in range(4 * steps):
        step = random_step(goal, rng)
        with contextlib.suppress(*GIVING_UP):
            *side, last = left_by(goal, step)
            final, closed = random_proof(last, rng, steps - 1)
            others = []
            for each in side:
                others.append(closed and closing(each))
                closed = bool(others[-1])
            return {**step, "then": [*(proof or {"rule": "assumption"} for proof in others), final]}, closed
    proof = closing(goal, 0)
    return proof or {"rule": "assumption"}, bool(proof)


@pytest.mark.parametrize("batch", range(BATCHES))
def test_no_random_certificate_proves_a_false_claim(batch):
    for seed in range(batch, COUNT, BATCHES):
        rng = random.Random(seed)
        statement, example = false_claim(rng)
        goal = goal_of(statement, statement.then, {})
        claim, closed = random_proof(goal, rng, rng.choice([0, 1, 1, 1, 2, 2, 3]))
        fit, defined = (
            [(closed and closing(each)) or {"rule": "assumption"} for each in goals]
            for goals in (fit_goals(statement, {}), map(goal.showing, definedness(statement.then)))
        )
        proof = {"at": {}, "fit": fit, "claim": claim, "defined": defined, "example": example.to_json()}
        with pytest.raises(Rejected):
            print(seed, statement, certified(statement, {"statement": statement.digest, "proofs": [proof]}))


def test_the_same_steps_do_prove_a_true_claim():
    statement = lm.Theorem("true", given=[k * x == 0, k >= 1], then=x == 0).cases[0].statement
    proofs = [random_proof(goal_of(statement, statement.then, {}), random.Random(seed), 1) for seed in range(40)]
    assert any(closed and proof["rule"] == "cut" for proof, closed in proofs)
