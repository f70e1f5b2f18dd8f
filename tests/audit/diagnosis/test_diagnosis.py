import pytest
from repairs import outcomes

import lemmata as lm
from lemmata.audit import decide
from lemmata.audit.diagnosis.edits import slips
from lemmata.audit.diagnosis.edits.core import applied
from lemmata.audit.diagnosis.edits.symbols import edits
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Kind, Op, walk
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.point import Point

n, m = lm.sizes("n m")
A, B, R = lm.Matrix("A", n, n), lm.Matrix("B", n, n), lm.Matrix("R", n, m)
x, y, a, b = lm.Vector("x", n), lm.Vector("y", n), lm.Real("a"), lm.Real("b")


@pytest.mark.parametrize(
    ("false", "meant"),
    [
        ((A @ B).T == A.T @ B.T, (A @ B).T == B.T @ A.T),
        ((a + b) ** 2 == a**2 + a * b + b**2, (a + b) ** 2 == a**2 + 2 * a * b + b**2),
        ((a - b) ** 2 == a**2 + 2 * a * b + b**2, (a - b) ** 2 == a**2 - 2 * a * b + b**2),
        (lm.Sum(1, n, lambda i: i) == n * (n - 1) / 2, lm.Sum(1, n, lambda i: i) == n * (n + 1) / 2),
        (lm.norm(x + y) == lm.norm(x) + lm.norm(y), lm.norm(x + y) <= lm.norm(x) + lm.norm(y)),
        (lm.norm(A @ x) <= lm.sigma_min(A) * lm.norm(x), lm.norm(A @ x) <= lm.sigma_max(A) * lm.norm(x)),
        (lm.grad(x @ A @ y, y) == A @ x, lm.grad(x @ A @ y, y) == A.T @ x),
    ],
    ids=repr,
)
def test_a_slip_is_repaired(false, meant):
    repairs = lm.check(lm.Theorem("t", then=false)).repairs
    assert repr(meant) in [repair.statement for repair in repairs]
    assert all(repair.verdict.holds for repair in repairs)


@pytest.mark.parametrize(
    ("false", "hypothesis"),
    [
        (lm.grad(x @ A @ x, x) == 2 * A @ x, "symmetric(A)"),
        (x @ A @ x >= 0, "psd(A)"),
        (lm.inv(A) @ A == lm.eye(n), "invertible(A)"),
        (lm.sigma_min(R) * lm.norm(lm.Vector("z", m)) <= lm.norm(R @ lm.Vector("z", m)), "n >= m"),
    ],
    ids=repr,
)
def test_a_missing_hypothesis_is_offered(false, hypothesis):
    assert f"add the hypothesis `{hypothesis}`" in [
        repair.text for repair in lm.check(lm.Theorem("t", then=false)).repairs
    ]


@pytest.mark.parametrize("false", [A @ B == B @ A, lm.psd(A), a >= 0], ids=repr)
def test_no_repair_is_trivial(false):
    offered = {
        text
        for repair in lm.check(lm.Theorem("t", then=false)).repairs
        for text in (repair.statement, *repair.changes[0])
    }
    assert not offered & {"A @ B == A @ B", "B @ A == B @ A", "pd(A)", "a > 0", "n <= 1"}


def test_a_faulty_step_leaves_a_true_conclusion_alone():
    steps = [lm.trace(A @ B) == lm.trace((A @ B).T), (A @ B).T == A.T @ B.T, lm.trace(A.T @ B.T) == lm.trace(B @ A)]
    result = lm.check(lm.Theorem("t", then=lm.trace(A @ B) == lm.trace(B @ A), steps=steps))
    assert (result.verdict, result.first_faulty_step) == ("proved", 1)
    assert [step.verdict for step in result.steps] == ["proved", "refuted", "proved"]


def test_the_entries_that_differ():
    wrong = lm.entries(3, 3, lambda i, j: lm.cases((i == j, 1), (i - j == 2, 5), otherwise=0))
    violation = lm.check(lm.Theorem("t", then=[a == a, wrong == lm.eye(3)])).violation
    assert (violation.entries, violation.left[2][0], violation.right[2][0]) == (((2, 0),), "5", "0")


def test_only_a_proof_makes_a_hypothesis_unneeded():
    proved = lm.check(lm.Theorem("t", given=[lm.symmetric(B), lm.symmetric(A)], then=(A @ B).T == B.T @ A))
    assert (proved.unneeded, proved.hypotheses[1].status) == ((0,), "needed")
    assert (
        lm.check_at(lm.Theorem("t", then=(A @ B).T == B.T @ A), **proved.hypotheses[1].witness["values"]).verdict
        == "refuted"
    )
    tested = lm.check(lm.Theorem("t", given=lm.symmetric(A), then=lm.det(lm.expm(A)) > lm.exp(lm.trace(A)) / 2))
    assert (tested.unneeded, tested.hypotheses[0].status) == ((), "unknown")


def test_most_slips_in_the_source_text_are_repaired():
    found = outcomes(20, seed=1)
    assert sum(found.values()) >= 16, found


def test_two_slips_take_a_deep_search():
    k = lm.Size("k")
    T = lm.entries(k, k, lambda i, j: lm.cases((i == j, 2), (abs(i - j) == 1, -1), otherwise=0))
    printed = lm.entries(k, k, lambda i, j: lm.cases((i == j, 3), (abs(j - i) == 1, 1), otherwise=0))
    theorem = lm.Theorem("t", given=k >= 3, then=printed == T)
    assert all(len(repair.changes) == 1 for repair in lm.check(theorem).repairs)
    assert len(lm.check(theorem, effort="deep").repairs[0].changes) == 2


def test_an_edit_keeps_indices_whole():
    statement = lm.Theorem("t", then=lm.forall(0, n - 1, lambda i: x[i] == x[n - 1])).cases[0].statement
    edited = [*filter(None, (applied(statement.then, edit) for edit in edits(statement)))]
    indices = [node.args[1] for node in walk(edited) if node.op in (Op.INDEX, Op.FORALL)]
    assert len(indices) > 10
    assert {index.kind for index in indices} == {Kind.INTEGER}


@pytest.mark.parametrize("then", [lm.Min(0, n - 1, lambda i: x[i]) >= a, lm.exists(a, a**2 == b)], ids=repr)
def test_an_edit_keeps_what_a_name_stands_for(then):
    statement = lm.Theorem("t", then=then).cases[0].statement
    edited = [*filter(None, (applied(statement.then, edit) for edit in edits(statement)))]
    named = [node.args[0] for node in walk(edited) if node.key in ("Min", "exists")]
    assert len(named) > 3
    assert len({(node.op, node.args[0].op, node.args[0].body.op) for node in named}) == 1


def audited_repair(sizes, then, *given):
    statement = lm.Theorem("t", given=given, then=then).cases[0].statement
    return decide.repair(Problem(statement, Settings()), dump([statement.then]), sizes, "normal", ())


def test_a_repair_is_tested_at_the_sizes_of_the_witness():
    # It fails at one size alone, which nothing in it points to.
    then = lm.exp(lm.total(x)) * ((n * n + 3) % 1000 - 412) ** 2 * lm.mask(n - 100) + lm.mask(101 - n) > 0
    assert audited_repair({"n": 2}, then).verdict.holds
    assert audited_repair({"n": 153}, then).witness["sizes"] == {"n": 153}


def test_a_repair_that_cannot_be_tested_at_the_sizes_of_the_witness_is_not_offered():
    then, given = lm.det(lm.expm(A)) > lm.exp(lm.trace(A)) / 2, lm.rank(A) + 1 >= n * lm.mask(n - 4) * 2
    assert audited_repair({"n": 3}, then, given).verdict == "tested"
    assert audited_repair({"n": 5}, then, given).verdict == "inconclusive"


def test_no_edit_moves_an_index_under_a_binder_that_is_not_its_own():
    last = lm.recurrence(a, n, lambda previous, t: previous * x[t - 1])[n]
    statement = lm.Theorem("t", then=last == lm.Sum(0, n - 1, lambda i: x[i] * y[i])).cases[0].statement
    evaluate = Evaluator(Point.from_json({"sizes": {"n": 1}, "values": {"a": "2", "x": ["3"], "y": ["2"]}}))
    claims = filter(None, (applied(statement.then, edit) for edit in slips.edits(statement)))
    assert {evaluate(claim) for claim in claims if not claim.doubtful} >= {True, False}
