"""The diagnosis of claims with complex numbers, series, integrals and limits."""

import pytest

import lemmata as lm
from lemmata.audit.diagnosis.edits.core import applied, widened
from lemmata.audit.diagnosis.edits.hypotheses import added_hypotheses
from lemmata.audit.diagnosis.edits.symbols import edits
from lemmata.language.core.node import walk
from lemmata.language.printing.latex import latex

n, x, z = lm.Size("n"), lm.Real("x"), lm.Complex("z")
A, B = (lm.Matrix(name, n, n, field="complex") for name in "AB")
u, y, M, p = lm.Vector("u", n, field="complex"), lm.Vector("y", n), lm.Matrix("M", n, n), lm.Indices("p", n, n)


def geometric(first, ratio=x):
    return lm.Sum(first, lm.inf, lambda t: ratio**t)


def statement_of(then):
    return lm.Theorem("t", then=then).cases[0].statement


def edited(then):
    statement = statement_of(then)
    return [*filter(None, (applied(statement.then, edit) for edit in edits(statement)))]


@pytest.mark.parametrize(
    ("given", "false", "meant"),
    [
        ((), (A @ B).H == B.T @ A.H, (A @ B).H == B.H @ A.H),
        ((), (A @ B).T == B.H @ A.T, (A @ B).T == B.T @ A.T),
        ((), u @ u == lm.norm(u) ** 2, lm.conj(u) @ u == lm.norm(u) ** 2),
        ((), z**2 == z * lm.conj(z), abs(z) ** 2 == z * lm.conj(z)),
        ((), lm.exp(1j * x) == lm.cos(x) - 1j * lm.sin(x), lm.exp(1j * x) == lm.cos(x) + 1j * lm.sin(x)),
        ((), lm.dft(n).H @ lm.dft(n) @ u == u, lm.dft(n).H @ lm.dft(n) @ u == n * u),
        (abs(x) < 1, geometric(1) == 1 / (1 - x), geometric(0) == 1 / (1 - x)),
    ],
    ids=repr,
)
def test_a_slip_is_repaired(given, false, meant):
    repairs = lm.check(lm.Theorem("t", given=given, then=false)).repairs
    assert repr(meant) in [repair.statement for repair in repairs]


@pytest.mark.parametrize(
    ("then", "hypothesis"),
    [
        (lm.norm(A @ u) == lm.norm(u), "unitary(A)"),
        (lm.imag(u.H @ A @ u) == 0, "hermitian(A)"),
        (z / z == 1, "z != 0"),
        (geometric(0) == 1 / (1 - x), "abs(x) < 1"),
        (abs(lm.Integer("k")) == lm.Integer("k"), "k >= 0"),
        (lm.Sum(0, lm.inf, lambda t: lm.matrix_power(M, t)) == lm.inv(lm.eye(n) - M), "spectral_radius(M) < 1"),
    ],
    ids=repr,
)
def test_a_missing_hypothesis_is_found(then, hypothesis):
    assert (("", hypothesis),) in [repair.changes for repair in lm.check(lm.Theorem("t", then=then)).repairs]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (geometric(0, z), geometric(0, lm.conj(z))),
        (lm.integral(0, 1, lambda s: x * s**2), lm.integral(0, 1, lambda s: x * s**3)),
        (lm.integral(0, lm.inf, lambda s: lm.exp(-s)), lm.integral(1, lm.inf, lambda s: lm.exp(-s))),
        (
            lm.integral(-lm.inf, lm.inf, lambda s: 1 / (2 + s**2)),
            lm.integral(-lm.inf, lm.inf, lambda s: 1 / (1 + s**2)),
        ),
        (lm.limit(lm.sin(2 * x) / x, x, to=0), lm.limit(lm.sin(x) / x, x, to=0)),
        (lm.limit((1 + 1 / n) ** n, n), lm.limit((1 - 1 / n) ** n, n)),
    ],
    ids=repr,
)
def test_an_edit_reaches_inside(written, meant):
    assert (meant == 7).node in edited(written == 7)


def test_an_edit_of_an_integrand_is_shown_with_its_integral():
    whole = lm.integral(-lm.inf, lm.inf, lambda s: lm.exp(-(s**2)))
    statement = statement_of(whole == 7)
    shown = {repr(widened(edit).old) for edit in edits(statement) if applied(statement.then, edit)}
    assert shown == {repr(whole), repr(whole == 7)}


def test_the_machinery_of_a_wrapper_is_left_alone():
    assert not edited(lm.Sum(1, lm.inf, lambda t: 1 / t**2) == lm.inf)
    for claim in edited(geometric(0) == lm.limit(x * lm.log(x), x, to=0) + y[p[0]]):
        text = repr(claim)
        assert "limit(Sum" not in text
        assert "limit" not in text or 'to=0, side="+"' in text
        assert all(node is p.node for node in walk([claim]) if node.key == "indices")


@pytest.mark.parametrize(
    "then",
    [
        u.H @ A @ u >= 0,
        lm.exists(z, z**2 == x),
        lm.eigenvalues(A + A.H)[0] <= lm.opnorm(A) * lm.rank(A) + abs(lm.mean(u[1:])),
        lm.recurrence(z, n, lambda previous, t: 1j * previous)[n] != lm.det(A) / lm.sqrt(z),
        lm.integral(0, 1, lambda s: lm.exp(1j * s)) == lm.limit(z**n, n),
        geometric(0) < lm.inf,
    ],
    ids=range(6),
)
def test_every_proposal_is_a_claim_that_names_no_part(then):
    proposals = [*edited(then), *added_hypotheses(statement_of(then), {"n": 2})]
    assert len(proposals) > 5
    for each in proposals:
        assert "Re(" not in repr(each)
        assert latex(each)


def test_no_hypothesis_orders_a_part_of_a_complex_variable():
    assert [*map(repr, added_hypotheses(statement_of(z**2 == -z), {}))] == ["z != 0", "abs(z) == 1", "imag(z) == 0"]


def test_steps_and_hypotheses_of_a_complex_claim():
    steps = [(A @ B).H == B.H @ A.H, B.H @ A.H == B.T @ A]
    result = lm.check(lm.Theorem("t", given=lm.hermitian(A), then=(A @ B).H == B.H @ A, steps=steps))
    assert (result.verdict, result.first_faulty_step, result.hypotheses[0].status) == ("proved", 1, "needed")
    assert result.hypotheses[0].witness["values"].keys() == {"A", "B"}
