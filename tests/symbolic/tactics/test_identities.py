"""Identities are proved at all sizes, by certificates that survive JSON and another process."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from identities import BY_INDUCTION, OF_MATRICES, OF_SUMS, A, B, I, U, V, a, m, n, x, y
from near_identities import stated

import lemmata as lm
from lemmata.language.core.construct import FALSE, ZERO, make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Name, Op, SizeInfo
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.proof import RULES, closes, goal_of
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics.attempt import Attempt

IDENTITIES = OF_MATRICES | OF_SUMS | BY_INDUCTION


def goal(given, then, lemmas=()):
    statement = stated(given, then)
    return goal_of(statement, statement.then, {}, lemmas)


@pytest.mark.parametrize("name", IDENTITIES)
def test_a_textbook_identity_is_proved_with_its_definedness(name):
    proof = Prover(stated(*IDENTITIES[name]), Attempt()).for_all_sizes()
    assert proof is not None
    assert None not in proof["defined"]


def test_certificates_replay_in_another_process():
    names = ["block inverse", "sherman-morrison", "jacobian", "other inverse", "vec of a product", "similar powers"]
    proofs = {name: prove(goal(*IDENTITIES[name]), Attempt()) for name in names}
    script = (
        f"import json, sys; sys.path.append({str(Path(__file__).parent)!r});"
        "from test_identities import IDENTITIES, closes, goal;"
        "print(sum(closes(goal(*IDENTITIES[name]), proof) for name, proof in json.load(sys.stdin).items()))"
    )
    command = [sys.executable, "-c", script]
    done = subprocess.run(
        command, input=json.dumps(proofs), cwd=Path(__file__).parents[2] / "support", capture_output=True, text=True
    )
    assert done.stdout.strip() == str(len(names)), done.stderr


def test_a_commutator_is_the_identity_only_at_size_zero():
    assert prove(goal([A @ B - B @ A == I], A == A).showing(FALSE), Attempt())
    k = lm.Size("k", min=0)
    X, Y = lm.Matrix("X", k, k), lm.Matrix("Y", k, k)
    assert not prove(goal([X @ Y - Y @ X == lm.eye(k)], X == X).showing(FALSE), Attempt())


EMPTY = lm.Size("k", min=0)
FALSE_ONES = {
    "rectangular inverse": ([V @ U == lm.eye(m)], U @ V == I),
    "symmetric product": ([lm.symmetric(A), lm.symmetric(B)], lm.symmetric(A @ B)),
    "orthogonal determinant": ([lm.orthogonal(A)], lm.det(A) == 1),
    "sum of krons": ([], lm.kron(A, U) + lm.kron(B, V.T) == lm.kron(A + B, U + V.T)),
    "cancelled scalar": ([a * x == a * y], x == y),
    "empty mean": ([], lm.Sum(1, EMPTY, lambda _: a / EMPTY) == a),
    "inverse in an empty sum": ([lm.Sum(1, EMPTY, lambda _: lm.inv(A)) == B, A @ x == 0], x == 0),
    "inverse in a branch": ([lm.cases((a > 0, lm.inv(A)), otherwise=I) == B, A @ x == 0], x == 0),
    "quotient of no entries": ([lm.zeros(EMPTY) / a == 0, a * x == 0], x == 0),
    "doubled index": ([], lm.Sum(0, n - 1, lambda i: x[2 * i % n]) == lm.total(x)),
    "late entry": ([], lm.entries(n, lambda i: lm.cases((i == 101, 0), otherwise=x[i])) == x),
}


@pytest.mark.parametrize("name", FALSE_ONES)
def test_a_false_identity_is_not_proved(name):
    assert prove(goal(*FALSE_ONES[name]), Attempt()) is None


def test_a_lemma_is_applied_to_other_terms_once_its_bounds_and_hypotheses_hold():
    k = lm.Size("k", min=2)
    X = lm.Matrix("x", k, k)  # the name is the goal's too
    lemma = stated([lm.symmetric(X)], lm.trace(lm.expm(X)) ** 2 > lm.trace(lm.expm(X) @ lm.expm(X)))
    claim = lm.trace(lm.expm(A + B)) ** 2 > lm.trace(lm.expm(A + B) @ lm.expm(A + B))
    given = [n >= 2, lm.symmetric(A), lm.symmetric(B)]
    proof = prove(goal(given, claim, [lemma]), Attempt())
    assert proof["rule"] == "lemma"
    assert not closes(goal(given, claim), proof)
    assert not prove(goal(given[1:], claim, [lemma]), Attempt())
    assert not prove(goal(given[:2], claim, [lemma]), Attempt())


def test_a_lemma_serves_a_claim_without_variables():
    lemma = stated([], lm.rank(lm.ones(m, m)) == 1)
    assert prove(goal([], lm.rank(lm.ones(n + 1, n + 1)) == 1, [lemma]), Attempt())["rule"] == "lemma"


def test_steps_chain_and_a_false_one_is_passed_over():
    claim = lm.trace(A @ B) + lm.total(lm.conv(x, y)) <= lm.trace(B @ A) + lm.total(x) * lm.total(y) + lm.exp(a)
    steps = [A @ B == B @ A, lm.trace(A @ B) == lm.trace(B @ A), lm.total(lm.conv(x, y)) == lm.total(x) * lm.total(y)]
    assert prove(goal([], claim), Attempt(steps=tuple(step.node for step in steps)))
    assert not prove(goal([], steps[0]), Attempt(steps=(steps[0].node,)))


def test_a_cut_must_have_a_value():
    left = RULES["cut"](goal([], a != 0), {"that": dump([(a / a == 1).node])})
    assert (a != 0).node in [each.claim for each in left[:-1]]


@pytest.mark.parametrize(
    "that",
    [
        make(Op.LE, ZERO, make(Op.SIZE, data=SizeInfo("n", 5, None))),
        make(Op.LE, ZERO, make(Op.SIZE, data=SizeInfo("none", 5, 3))),
        make(Op.NOT, ZERO),
        lm.forall(0, n, lambda i: i >= 0).node.body,
        n.node,
    ],
)
def test_a_malformed_cut_is_rejected(that):
    with pytest.raises(Rejected):
        RULES["cut"](goal([], x == y), {"that": dump([that])})


@pytest.mark.parametrize(("key", "meant"), [("eye", I), ("slice:ss", A)])
def test_a_forged_name_lends_nothing(key, meant):
    forged = make(Op.NAMED, A.node, n.node, data=Name(key, total=True))
    step = {"that": dump([make(Op.EQ, forged, I.node)])}
    assert RULES["cut"](goal([], x == y), step)[-1].facts[0] is (meant == I).node


def test_each_case_of_a_split_needs_its_proof():
    known = {"rule": "assumption"}
    given = goal([(x == y) | (a > 0), lm.symmetric(A)], (a > 0) | (x == y))
    assert closes(given, {"rule": "either", "fact": 0, "then": [known, known]})
    assert not closes(given, {"rule": "either", "fact": 0, "then": [known]})
    assert not closes(given.showing((a > 0).node), {"rule": "either", "fact": 0, "then": [known, known]})
    assert closes(goal([], (a > 0) | ~(a > 0)), {"rule": "either", "that": dump([(a > 0).node]), "then": [known] * 2})
    assert RULES["unfold"](given, {"fact": 1})[0].facts[-1].op is Op.EQ


@pytest.mark.parametrize(("most", "proved"), [(2, True), (3, False)])
def test_a_bounded_size_is_taken_value_by_value(most, proved):
    k = lm.Size("k", min=2, max=most)
    X = lm.Matrix("X", k, k)
    assert bool(prove(goal([], X @ X == lm.trace(X) * X - lm.det(X) * lm.eye(k)), Attempt())) == proved


@pytest.mark.parametrize(("slip", "verdict"), [(0, "proved"), (1, "refuted")])
def test_a_large_matrix_of_cases_is_written_out(slip, verdict):
    r, k = 150, lm.Real("k")
    P = lm.entries(r, r, lambda i, j: lm.cases(((i - j) % 3 == 0, k - abs(i - j)), otherwise=0))
    shift = lm.entries(r, r, lambda i, j: lm.cases((j == (i + 3) % r, 1), ((i == 77) & (j == 5), slip), otherwise=0))
    moved = lm.entries(r, r, lambda i, j: P[i, (j - 3) % r])
    assert lm.check(lm.Theorem("t", then=P @ shift == moved), diagnose=False).verdict == verdict
