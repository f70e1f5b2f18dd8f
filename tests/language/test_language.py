import json
import math
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import lemmata as lm
from lemmata.language.conditions import to_fit, to_have_value
from lemmata.language.core.flat import dump, load
from lemmata.language.core.node import Op

n, m = lm.sizes("n m")
A, x, c = lm.Matrix("A", n, m), lm.Vector("x", n), lm.Real("c")


@pytest.mark.parametrize(
    ("write", "advice"),
    [
        (lambda: 0 <= c <= 1, r"\(a <= b\) & \(b <= c\)"),
        (lambda: (c > 0) and (c < 1), "cannot decide"),
        (lambda: max(c, 1), "lm.maximum"),
        (lambda: c > 0 & (c < 1), "expected a proposition"),
        (lambda: lm.cases((n in {1, m}, 1), otherwise=0), "Python has answered"),
        (lambda: lm.Theorem("t", then=1 == 1), "Python has answered"),
        (lambda: lm.Theorem("t", then=c), "compare it"),
        (lambda: lm.Theorem("t", then=[]), "claims nothing"),
        (lambda: lm.Theorem("t", then=c > 0, expect="true"), "expect is one of"),
        (lambda: lm.Theorem("t", then=c > 0, uses=[c > 0]), "uses takes theorems"),
        (lambda: list(x), "lm.Sum"),
        (lambda: range(n), "lm.each"),
        (lambda: math.sqrt(c), "lm.sqrt"),
        (lambda: x[-1], r"x\[n - 1\]"),
        (lambda: x[c], "expected an integer"),
        (lambda: c * math.sqrt(2), r"lm.sqrt\(2\)"),
        (lambda: c + float("nan"), "not a real number"),
        (lambda: c + True, "bool"),
        (lambda: (c > 0) == (c < 1), "lm.iff"),
        (lambda: lm.grad(c, c * c), "does not occur"),
        (lambda: lm.Size("k", min=3, max=2), "min <= max"),
        (lambda: lm.Size("n m"), r"lm.sizes\('n m'\)"),
        (lambda: c ^ 2, r"a \*\* 2"),
        (lambda: 2 ^ n, r"a \*\* 2"),
        (lambda: np.trace(A), "write lm.trace"),
        (lambda: np.linalg.norm(x), "write lm.norm"),
        (lambda: np.dot(A, A.T), "write A @ B"),
        (lambda: np.array([x, x]).T, "lm.constant"),
        (lambda: [1, 2][n], r"lm.constant\(items\)\[i\]"),
        (lambda: x[:, None], "lm.reshape"),
        (lambda: x[[1, 0]], "lm.entries"),
        (lambda: lm.concat([A, A], 1), "axis=1"),
        (lambda: lm.softmax(A), "axis=1"),
        (lambda: x[-m:], "write n - m"),
        (lambda: lm.maximum(x), "lm.Max"),
        (lambda: lm.minimum(x), "lm.Min"),
        (lambda: lm.block([[A, 0], [0, A]]), "lm.zeros"),
    ],
)
def test_python_does_not_answer_for_us(write, advice):
    with pytest.raises(lm.SpecError, match=advice):
        write()


@pytest.mark.parametrize(
    ("literal", "meant"),
    [(0.1, Fraction(1, 10)), (1 / 3, Fraction(1, 3)), (1e-13, Fraction(1, 10**13)), (2.0, 2), (np.int64(7), 7)],
)
def test_a_literal_is_exact(literal, meant):
    assert lm.constant(literal).node.data == meant


def test_an_array_on_the_left_defers():
    product = np.array([[1, 2], [3, 4]]) @ lm.Vector("v", 2)
    assert repr(product) == "[[1, 2], [3, 4]] @ v"
    assert repr(np.float64(0.5) * c) == "1/2*c"


def test_a_numpy_array_may_hold_scalar_expressions():
    assert lm.constant(np.array([[c, 1], [2, n]]).T).node is lm.constant([[c, 2], [1, n]]).node
    assert (np.float64(0.5) <= c).node is (c >= 0.5).node


def test_a_fraction_under_an_exponent_stays_exact():
    base = Fraction(10**20 + 1, 10**20)
    assert (base**n).node is (lm.constant(base) ** n).node


def test_a_subscript_may_hold_a_comma():
    assert [repr(size) for size in lm.sizes("d_{i, j}, k")] == ["d_{i, j}", "k"]


def test_bound_variables_are_numbered_canonically():
    def build():
        return lm.Sum(0, n - 1, lambda i: lm.Sum(0, i, lambda j: x[i] * x[j])).node

    assert build() is build()
    assert build() is not lm.Sum(0, n - 1, lambda i: lm.Sum(0, i, lambda j: x[j] * x[i])).node


def test_a_long_sum_is_walked_without_recursion():
    total = lm.constant(0)
    for k in range(5000):
        total = total + k * c
    assert pickle.loads(pickle.dumps(total.node)) is total.node
    assert len(lm.grad(total, c).node.digest) == 32
    assert repr(total).endswith("…")


def test_the_flat_form_survives_json():
    z = lm.RandomVector("z", n, lm.gaussian(A @ A.T))
    roots = [(lm.expectation(z @ z) + lm.norm(lm.constant([[1, 0.5]])) >= lm.lipschitz(lm.relu(x), x)).node]
    assert load(json.loads(json.dumps(dump(roots)))) == roots


def test_equal_dimensions_need_no_proof():
    blocks = lm.Matrix("B", n * m, m * n)
    assert not to_fit((lm.trace(blocks) == lm.Sum(0, m - 1, lambda i: x @ blocks[0, i * n : (i + 1) * n])).node)


@pytest.mark.parametrize(
    "claim",
    [lambda: A == c, lambda: A + x == A, lambda: lm.trace(x) == 0, lambda: lm.ones(1, 1) == c, lambda: A[0, 0, 0] > 0],
)
def test_shapes_that_never_fit_are_kept_for_a_verdict(claim):
    assert claim().node.op is Op.MISFIT


def test_a_guard_protects_a_condition():
    [condition] = to_have_value(((1 / c > 0) | (c == 0)).node)
    assert repr(condition.proposition) == "implies(c != 0, c != 0)"


def test_one_name_for_two_variables_is_that_claims_fault():
    theorem = lm.Theorem("t", then=lm.Vector("x", m) @ lm.Vector("x", m) == x @ x)
    with pytest.raises(lm.SpecError, match="the name x stands for two different variables"):
        theorem.validate()


def test_a_theorem_is_immutable():
    with pytest.raises(AttributeError):
        lm.Theorem("t", then=c > 0).expect = "refuted"


def test_each_gathers_cases_under_one_id():
    family = lm.each(k=range(3))(lambda k: lm.Theorem("t", then=c**k >= 0) if k != 1 else None)
    assert [case.parameters for case in family.cases] == [{"k": 0}, {"k": 2}]
    with pytest.raises(lm.SpecError, match="share one id"):
        lm.each(k=range(2))(lambda k: lm.Theorem(f"t{k}", then=c > k))


def test_importing_loads_the_language_alone():
    code = "import sys, lemmata; print([m for m in ('numpy', 'sympy', 'flint', 'z3', 'networkx') if m in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
