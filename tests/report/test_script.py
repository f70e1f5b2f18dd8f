"""The stand-alone scripts must compute what the kernel computes, without lemmata."""

import contextlib
import io
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import sympy

import lemmata as lm
from lemmata.language.core.construct import make
from lemmata.language.core.operator import OPERATORS
from lemmata.loading import load
from lemmata.report.program import PRIMITIVES
from lemmata.report.script import NoScriptError, script
from lemmata.report.values import approximate

n, m = lm.sizes("n m")
A, S, x, c = lm.Matrix("A", n, m), lm.Matrix("S", n, n), lm.Vector("x", m), lm.Real("c")
taps = lm.Array("taps", n, m, 2)
z = lm.RandomVector("z", m, lm.any_symmetric())
g = lm.RandomVector("g", n, lm.gaussian(S))
u = lm.Vector("u", m)
y = lm.relu(A @ lm.relu(A.T @ A @ u) - S @ lm.relu(-(A @ u)))
hidden = lm.named("W", S @ A)
POINT = {
    "n": 2,
    "m": 2,
    "A": [[1, 2], ["1/2", -1]],
    "S": [[2, 1], [1, 1]],
    "x": [3, "-1/2"],
    "c": {"poly": ["-2", "0", "1"], "interval": ["1", "2"]},
    "taps": [[[1, 2], [3, 4]], [[5, 6], [7, -8]]],
    "z": {"points": [[1, 2], [-1, -2]], "weights": ["1/2", "1/2"]},
}
TERMS = [
    n / m + n // 3 + (-n) % 3 + lm.constant(2) ** -n - (x[0] - (x[1] - c)) ** 2,
    (A * A - 1) / (S + 1) + A**2,
    x @ A.T @ S + A[1] + A[:, 0] + lm.constant([1, 0.5]) + [c, n],
    lm.inv(S) @ lm.pinv(A) * lm.det(A) * lm.rank(A) + lm.matrix_power(S, -2),
    lm.entries(3, 3, lambda i, j: lm.cases((i == j, i / 2), ((i > j) & (j != 1), 1 / (i - j)), otherwise=-1), start=1),
    lm.Sum(0, n - 1, lambda i: taps[i] * 2) + lm.Product(1, 2, lambda i: A + i) + (-taps + taps * taps)[1],
    lm.Max(0, m - 1, lambda i: x[i]) + lm.Min(0, m - 1, lambda i: abs(x[i])) + lm.Product(1, 3, lambda i: i * c),
    lm.block([[A, lm.eye(n)], [lm.zeros(n, m), lm.kron(lm.ones(1, 1), lm.diag(x))]]),
    lm.conv(lm.pad(x, 3), lm.flip(lm.vec(A)[0:3])) + lm.hankel(lm.concat(x, [1]), m) @ x,
    lm.recurrence(x, 2, lambda previous, t: A @ previous + t),
    lm.sum_over_permutations(3, lambda s: s[0] * s[1]) + lm.sum_over_signs(m, lambda s: (s @ x) ** 2),
    lm.sigma_min(A) + lm.lambda_max(S) * lm.norm(A) + lm.norm(x, 1) + lm.norm(x) ** 3 + lm.norm(A, "nuc"),
    lm.sqrtm(S) + lm.expm(A) + lm.outer(lm.softmax(x), lm.log(abs(x))) + lm.pi,
    lm.leaky_relu(x, c) + lm.sign(x) + lm.minimum(x, 0),
    lm.grad(lm.norm(lm.relu(hidden @ x)) ** 2, hidden) + lm.jacobian(lm.relu(A @ x) * x, x),
    lm.grad(lm.total(lm.relu(taps) * taps), taps)[1] + lm.grad(lm.lambda_max(A + A.T), A),
    lm.expectation(lm.relu(A @ z) * (x @ z)) + lm.expectation((g @ g) ** 2 + g[0]),
    lm.lipschitz(y, u),
    lm.gain(y, u),
    lm.linear_maps(y, u) + lm.regions(A, x),
    lm.region_max(lm.opnorm(A @ lm.diag(lm.mask(S @ u))), u),
    lm.grad(lm.sin(x[0] * c) * lm.total(lm.cos(A @ x)), x) + lm.sin(n),
]
operands = ((S / 4).node, (x[0] - 1).node)
TERMS += [lm.Expr(make(op, *operands[: len(record.takes)])) for op, record in OPERATORS.items() if op.entrywise]


def refuted(then, given=(), point=POINT, **fields):
    theorem = lm.Theorem("t", given=given, then=then, **fields)
    statement = theorem.cases[0].statement
    names = {leaf.name for leaf in (*statement.sizes, *statement.variables, *statement.laws)}
    result = lm.check_at(theorem, **{name: value for name, value in point.items() if name in names})
    assert result.verdict == "refuted", result.scope
    return result


def run(source):
    namespace = {}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(source, namespace)
    assert printed.getvalue().endswith("The claim is false at this point.\n")
    return namespace, printed.getvalue()


def test_the_table_has_a_line_for_every_primitive():
    assert set(PRIMITIVES) == set(OPERATORS)


@pytest.mark.parametrize("term", TERMS, ids=range(len(TERMS)))
def test_a_script_computes_what_the_kernel_does(term):
    result = refuted(term == 12345)
    namespace, _ = run(script(result))
    computed = namespace["flat"](namespace["left"])
    expected = np.ravel(result.violation.left).tolist()
    assert len(computed) == len(expected)
    for ours, theirs in zip(computed, expected, strict=True):
        if theirs.startswith("≈"):
            assert float(ours) == pytest.approx(float(approximate(theirs)), rel=1e-5)
        else:
            assert not isinstance(ours, float)
            assert abs(ours - sympy.Rational(theirs)) < 1e-50


def test_hypotheses_and_premises_are_checked():
    then = [c > 0, lm.forall(0, m - 1, lambda i: lm.implies(x[i] < 1, x[i] >= 0))]
    _, printed = run(script(refuted(then, [lm.pd(S), c * c == 2, lm.invertible(A), lm.off_kinks(lm.relu(A @ x))])))
    assert printed.count("holds:") == 5
    assert "left side:  -1/2" in printed


@pytest.mark.parametrize("then", [lm.psd(A + A.T), S != S.T, (c < 0) | (n > 2), lm.exists(0, 1, lambda i: x[i] == 0)])
def test_other_propositions(then):
    run(script(refuted(then)))


def test_a_conclusion_about_all_reals_is_shown_at_one_point():
    namespace, _ = run(script(refuted(lm.forall(u, u @ A.T @ A @ u >= u @ u * 2))))
    assert namespace["left"] < namespace["right"]


@pytest.mark.parametrize(("change", "message"), [("-1", "not met"), ("1/2", "^$")])
def test_a_script_fails_at_a_point_that_is_no_counterexample(change, message):
    result = refuted(c * c <= c, [c >= 0], {"c": 2})
    with pytest.raises(AssertionError) as error:
        run(script(replace(result, witness={"sizes": {}, "values": {"c": change}})))
    assert re.search(message, str(error.value))


def test_a_script_runs_without_lemmata_whatever_the_names(tmp_path):
    a, b, d = lm.Real("lambda"), lm.Vector("holds", 1), lm.Real('α "\n2')
    point = {"lambda": 1, "holds": [2], 'α "\n2': 3}
    source = script(refuted(a + b[0] < d, point=point, title='"""\nimport os', note="coding: nonsense\0"))
    assert set(re.findall(r"(?m)^(?:import|from) (\w+)", source)) == {"sympy"}
    (tmp_path / "show.py").write_text(source, encoding="utf-8")
    done = subprocess.run([sys.executable, tmp_path / "show.py"], capture_output=True, encoding="utf-8", check=True)
    assert "left side:  3\nright side: 3" in done.stdout


def test_claims_without_a_script_say_why():
    with pytest.raises(NoScriptError, match="t is inconclusive"):
        script(lm.check_at(lm.Theorem("t", then=c * c >= 0), c=1))
    with pytest.raises(NoScriptError, match="cannot evaluate forall"):
        script(refuted(S[0, 0] < 0, [lm.forall(c, c * c >= 0)]))


@pytest.mark.parametrize("claim", [c for c in load([]).claims if c.expect == "refuted"], ids=lambda claim: claim.id)
def test_every_refuted_shipped_claim_has_a_script(claim):
    source = script(lm.check(claim, engine="numeric", diagnose=False))
    assert set(re.findall(r"(?m)^\s*(?:import|from) (\w+)", source)) <= {"itertools", "mpmath", "sympy"}
    _, printed = run(source)
    assert printed.count("holds:") >= len(claim.given)
