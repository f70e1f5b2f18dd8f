"""Derivatives and means that must have no value, beside their neighbours that must have the right one."""

from fractions import Fraction

import pytest

import lemmata as lm
from lemmata.language.conditions import to_have_value
from lemmata.language.core.node import Op, walk
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point, read, write

a, s, z, A = lm.Real("a"), lm.Real("s"), lm.Real("z"), lm.Matrix("A", 1, 1)
x = lm.RandomVector("x", 1)[0]
g = lm.RandomVector("g", 1, lm.gaussian(lm.eye(1)))[0]
k = lm.Size("k")
NO_VALUE = ("undefined", "inconclusive")  # the first where the divergence is plain


def at(term, **values):
    law = FiniteLaw(read([[1], [3]]), read(["1/2", "1/2"]))
    result = Evaluator(Point({"k": 2}, {name: read(value) for name, value in values.items()}, {"x": law}))(term.node)
    return None if isinstance(result, Missing) else write(result)


JUMPS_AT_ZERO = [
    lm.trace(lm.pinv(a * lm.eye(1))) * a,
    0**a,
    0 ** (a * a),
    (a * a) ** (a * a) * 0 ** (a * a),
    lm.lipschitz(lm.relu(z + a) - lm.relu(z), z),
    lm.gain(lm.relu(a * z), z),
    lm.Sum(1, k, lambda i: 0 ** (a * a * i)),
    lm.recurrence(a * a, k, lambda previous, t: 0**previous)[1],
]
HIDING = [
    lambda jump: a * lm.mask(jump - 0.5),
    lambda jump: a * lm.sign(jump - 0.5),
    lambda jump: lm.cases((jump < 0.5, a), otherwise=0),
    lambda jump: lm.cases(((a < 1) & ~(jump > 0.5), a), otherwise=0),
    lambda jump: a * lm.rank([[jump + 1]]),
]


@pytest.mark.parametrize("hide", HIDING)
@pytest.mark.parametrize("jump", JUMPS_AT_ZERO, ids=repr)
def test_a_jump_under_a_mask_or_a_guard_leaves_no_derivative(jump, hide):
    assert at(lm.grad(hide(jump), a), a=0) is None


@pytest.mark.parametrize("inside", [lm.trace(lm.pinv(a * lm.eye(1))), a**a, 2**a, lm.exp(a), 1 / a], ids=repr)
def test_away_from_the_jump_there_is_one(inside):
    assert at(lm.grad(3 * a * lm.mask(inside), a), a=2) == "3"


@pytest.mark.parametrize(
    "integrand",
    [
        lambda u: u / abs(u),
        lambda u: abs(u) * u**-1,
        lambda u: u / lm.sqrt(u * u),
        lambda u: lm.norm([u]) * lm.inv([[u]])[0, 0],
        lambda u: lm.pinv([[u]])[0, 0] * abs(u),
        lambda u: 0 ** lm.relu(u),
        lambda u: lm.log(u * u),
        lambda u: lm.mask(u),
        lambda u: lm.recurrence(u, 1, lambda previous, t: previous / abs(previous))[1],
    ],
)
def test_a_mean_has_no_known_derivative_if_its_integrand_may_jump(integrand):
    assert at(lm.grad(lm.expectation(integrand(x - a)), a), a=0) is None


@pytest.mark.parametrize(
    ("integrand", "slope"),
    [
        (lm.relu(x - a), "-1"),
        (a / x, "2/3"),
        (x / (a + 1), "-2"),
        (1 / (1 + (x - a) ** 2), "7/25"),
        (1 / (s + (x - a) ** 2), "7/25"),
        (lm.log(1 + lm.exp(a * x)), "1"),
        (lm.softmax([a * x, 0])[0], "1/2"),
    ],
    ids=repr,
)
def test_a_mean_of_a_continuous_integrand_has_its_slope(integrand, slope):
    assert at(lm.grad(lm.expectation(integrand), a), a=0, s=1) == slope


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_of_a_guards_parts_does_not_matter(order):
    jump, tie = [0 ** (a * a) > 0.5, a <= 0][::order]
    assert at(lm.grad(lm.cases((jump | tie, 0), otherwise=1), a), a=0) is None
    for parts in ([lm.log(a) > 0, a > 0], [lm.log(a) > 0, 1 / a > 0]):
        first, second = parts[::order]
        guarded = lm.grad(lm.cases((first & second, a), otherwise=0), a)
        assert [at(guarded, a=value) for value in (-1, 0, 1, 2)] == ["0", None, None, "1"]


def test_a_power_under_a_mask_jumps_only_by_its_exponent():
    assert at(lm.grad(a * lm.mask((-1) ** a), a), a=2) is None
    assert at(lm.grad(a * lm.mask(a**s), a), a=0, s=0) == at(lm.grad(a * lm.mask(a**s), a), a=-1, s=2) == "1"


def test_a_gradient_keeps_its_shape_and_its_value_where_the_terms_are_not_evaluated():
    u, w = lm.Vector("u", k), lm.Vector("w", k + 1)
    empty = [
        lm.Sum(3, k, lambda i: u @ w + lm.total(u * w)),
        lm.recurrence(0, k - 2, lambda y, t: y + lm.total(u * w))[0],
    ]
    for scalar in empty:
        assert at(lm.grad(scalar, w), u=[1, 1], w=[1, 1, 1]) == ["0"] * 3
    root = lm.sqrt(u)
    guarded = lm.Sum(0, k - 1, lambda i: lm.cases(((u > 0) & (root[i] > 1), root[i]), otherwise=0))
    assert at(lm.grad(guarded, u), u=[-1, -1]) == ["0", "0"]


def test_a_piecewise_linear_quantity_needs_every_part_to_have_a_value():
    def spread(variance):
        draw = lm.RandomVector("h", 1, lm.gaussian([[variance]]))
        return lm.lipschitz(lm.expectation(draw @ draw) * z, z)

    assert (at(spread(3)), at(spread(-1))) == ("3", None)
    assert at(lm.lipschitz(z + 0 * lm.sqrtm([[-1]])[0, 0], z)) is None


def test_a_divisor_that_is_positive_only_by_a_parameter_must_be_so():
    assert at(lm.grad(lm.expectation(1 / (s + (x - a) ** 2)), a), a=0, s=-4) is None


def test_a_covariance_that_moves_is_not_ignored():
    draw = lm.RandomVector("h", 1, lm.gaussian([[a]]))[0]
    assert at(lm.grad(lm.expectation(draw * draw), a), a=1) is None
    step = lm.mask(lm.expectation(lm.mask(draw)) - 0.25)  # 0 at a = 0, and 1 past it
    claim = lm.Theorem("jump", given=[a >= 0, lm.off_kinks(step)], then=lm.grad(step, a) == 0)
    assert not lm.check(claim, effort="quick", diagnose=False).verdict.holds


@pytest.mark.parametrize(
    ("scalar", "free"),
    [
        (lm.relu(a) + lm.leaky_relu(a, s), lm.relu(a)),
        (-a + abs(a), -a),
        (a * a + lm.norm(a), a * a),
        (a**2 + lm.grad(a**3, a), a**2),
        (lm.trace(A.T @ A) + lm.sigma_max(A), A.T @ A),
    ],
    ids=repr,
)
def test_at_does_not_match_inside_a_definition(scalar, free):
    assert at(lm.total(lm.grad(scalar, free)), a=2, s=5, A=[[3]]) == "1"


@pytest.mark.parametrize(
    ("scalar", "free", "cause"),
    [
        (lm.leaky_relu(a, s), lm.relu(a), "does not occur"),
        (lm.leaky_relu(a, lm.relu(a)), lm.relu(a), "has it too"),
        (lm.grad(a**3 + a**2, a), a**2, "has it too"),
    ],
)
def test_an_at_that_is_only_or_also_inside_a_definition_is_refused(scalar, free, cause):
    with pytest.raises(lm.SpecError, match=cause):
        lm.grad(scalar, free)


def shown_to_converge(mean):
    return not any(node.op is Op.UNKNOWN for c in to_have_value(mean.node) for node in walk([c.proposition]))


@pytest.mark.parametrize(
    "integrand",
    [
        g * lm.exp(g**2),
        g * lm.exp(lm.exp(abs(g))),
        g * 2 ** (g * g),
        lm.cases((g == 0, 0), otherwise=1 / g),
        lm.cases((g == 0, 0), otherwise=g**-3),
        lm.pinv([[g]])[0, 0],
        g * lm.expm([[g * g]])[0, 0],
        g * lm.recurrence(abs(g), 2, lambda previous, t: lm.exp(previous))[2],
        g * lm.Product(1, 2, lambda i: lm.exp(g * g / 2)),
    ],
    ids=repr,
)
def test_a_gaussian_mean_that_diverges_has_no_value(integrand):
    mean = lm.expectation(integrand)
    assert at(mean) is None
    assert lm.check(lm.Theorem("odd", then=mean == 0), effort="quick", diagnose=False).verdict in NO_VALUE


@pytest.mark.parametrize(
    "integrand",
    [
        g * abs(g),
        g ** (2 * k + 1),
        g * lm.exp(abs(g)),
        g / (1 + g * g),
        g * lm.exp(-(g**2) / 2),
        g * lm.log(1 + lm.exp(abs(g))),
        lm.sign(g) * lm.cos(lm.exp(g * g)),
        lm.recurrence(g, k, lambda previous, t: previous**3)[k],
        lm.Sum(0, k, lambda i: g * (g * g) ** (k - i)),
    ],
    ids=repr,
)
def test_one_that_converges_has_its_value(integrand):
    assert shown_to_converge(lm.expectation(integrand))
    assert at(lm.expectation(integrand)) == "0"


def test_a_lemma_about_any_law_gives_a_gaussian_no_moment_that_it_lacks():
    y = lm.RandomVector("y", 1, lm.any_symmetric())[0]
    lemma = lm.Theorem("lemma", then=lm.expectation(y * lm.exp(y**2)) == 0)
    claim = lm.Theorem("claim", then=lm.expectation(g * lm.exp(g**2)) == 0, uses=[lemma])
    assert [lm.check(each, diagnose=False).verdict for each in (lemma, claim)] == ["proved", "undefined"]


def test_a_negative_power_needs_its_exponent_shown():
    mean = lm.expectation(lm.cases((g == 0, 0), otherwise=g**a))
    assert (at(mean, a=-1), at(mean, a=Fraction(3))) == (None, "0")
