"""Functions and sets as terms: what they mean at a point, their derivatives, and the mistakes that they refuse."""

import pickle
from fractions import Fraction

import pytest

import lemmata as lm
from lemmata.language.conditions import to_have_value
from lemmata.language.core.binding import substitute
from lemmata.language.core.flat import dump
from lemmata.language.validation import validated
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Undecided
from lemmata.symbolic.kernel.evaluate.point import Point, read, write

n, m = lm.sizes("n m")
f, fs, F, C = lm.Function("f", n), lm.Function("fs", n, count=m), lm.Function("F", n, out=n), lm.ConvexSet("C", n)
x, y, z, L, t = lm.Vector("x", n), lm.Vector("y", n), lm.Real("z"), lm.Real("L"), lm.Real("t")
huber = lm.function(z, lm.cases((abs(z) <= 1, z**2 / 2), otherwise=abs(z) - Fraction(1, 2)))
absolute = lm.function(z, abs(z))


def value(term, **values):
    found = Evaluator(Point({"n": 3}, {name: read(each) for name, each in values.items()}))(term.node)
    return type(found) if isinstance(found, NoValue | Undecided) else found if isinstance(found, bool) else write(found)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (huber(3), "5/2"),
        (huber.grad(-3), "-1"),
        (huber.grad(1), "1"),  # on the kink of its formula
        (huber.hessian(0.5), "1"),
        (absolute.grad(0), NoValue),
        (lm.function(z, 7)(lm.log(0)), NoValue),
        (lm.convex(huber), True),
        (lm.convex(-huber), False),
        (lm.smooth(huber, 1), True),
        (lm.smooth(huber, 0.99), False),
        (lm.smooth(absolute, 1000), False),
        (lm.smooth(-huber, 1), True),
        (lm.strongly_convex(huber, 0.01), False),
        (lm.strongly_convex(lm.function(z, z**2) + absolute, 2), True),
        (lm.differentiable(huber), True),
        (lm.lipschitz_continuous(huber, 1), True),
        (lm.lipschitz_continuous(2 * huber, 1), False),
        (lm.monotone(huber.grad), True),
        (lm.cocoercive(lm.function(z, 2 * z), 0.5), True),
        (lm.cocoercive(lm.function(z, 2 * z), 0.51), False),
        (lm.subgradient(0.5, absolute, 0), True),
        (lm.subgradient(0.5, absolute, 1), False),
        (lm.minimizes(2, huber, over=lm.box(2, 3)), True),
        (lm.minimizes(0, huber, over=lm.box(2, 3)), False),
        (lm.argmin(huber, over=lm.box(2, 3)), "2"),
        (lm.argmin(lm.function(z, lm.relu(z))), NoValue),
        (lm.argmin(lm.function(z, z)), NoValue),
        (lm.prox(absolute, 3, 2), "1"),
        (lm.prox(absolute, 1, 2), "0"),
        (lm.convex(lm.function(z, -lm.log(z))), Undecided),  # it is no function on the whole line
    ],
    ids=lambda each: repr(each)[:50],
)
def test_a_particular_function_at_a_point(term, expected):
    assert value(term) == expected


@pytest.mark.parametrize(
    ("convex_set", "point", "nearest"),
    [
        (lm.ball(n, 1), [3, 0, 4], ["3/5", "0", "4/5"]),
        (lm.ball(n, 0), [0, 0, 0], ["0", "0", "0"]),
        (lm.ball(n, -1), [3, 0, 4], NoValue),
        (lm.box(0, 1), [3, "1/2", -4], ["1", "1/2", "0"]),
        (lm.box(1, 0), [3, "1/2", -4], NoValue),
        (lm.simplex(n), [1, 1, -4], ["1/2", "1/2", "0"]),
        (lm.simplex(n), [0, 0, 0], ["1/3", "1/3", "1/3"]),
        (lm.simplex(n), [5, 1, 1], ["1", "0", "0"]),
    ],
    ids=repr,
)
def test_a_projection_is_the_nearest_member(convex_set, point, nearest):
    assert value(lm.project(x, convex_set), x=point) == nearest
    assert nearest is NoValue or value(convex_set.contains(lm.project(x, convex_set)), x=point) is True


def test_the_chain_rule_passes_through_an_unknown_function():
    A = lm.Matrix("A", n, n)
    for claim in (lm.grad(f(A @ x), x) == A.T @ f.grad(A @ x), lm.grad(f(x) ** 2, x) == 2 * f(x) * f.grad(x)):
        assert lm.check(lm.Theorem("chain", given=lm.differentiable(f), then=claim), diagnose=False).verdict == "proved"


def test_a_derivative_needs_the_function_to_have_it():
    assert [repr(c.proposition) for c in to_have_value(f.grad(x).node)] == ["differentiable_at(f, x)"]
    assert repr(to_have_value(fs[m](x).node)[0].proposition) == "(0 <= m) & (m < m)"
    assert "differentiable_at(f, x)" in repr(lm.off_kinks(f(x)).node.args[0])


def test_putting_a_formula_in_gives_what_a_spec_would_have_written():
    square = lm.function(x, x @ x)
    for build in (lambda g: g(y), lambda g: g.grad(y), lm.convex, lambda g: lm.prox(g, y, t)):
        assert substitute(build(f).node, {f.node: square.node}) is build(square).node


def test_a_variable_named_like_the_chain_rules_own_is_not_captured():
    a = lm.Real("argument 0")
    assert value(lm.function(z, a * z).grad(5), **{"argument 0": 3}) == "3"


def test_zero_stands_for_the_origin():
    assert lm.subgradient(0, f, x).node is lm.subgradient(lm.zeros(n), f, x).node
    assert f(0).node is f(lm.zeros(n)).node


@pytest.mark.parametrize(
    "term", [lm.smooth(f + L * fs[0], L), lm.prox(f, x, t), lm.project(x, lm.ball(n, L))], ids=repr
)
def test_terms_are_stored_and_read_back(term):
    assert validated(dump([term.node])) == [term.node] == [pickle.loads(pickle.dumps(term.node))]


@pytest.mark.parametrize(
    ("write_it", "words"),
    [
        (lambda: lm.convex(x), "expected a function"),
        (lambda: lm.convex(fs), "is a family"),
        (lambda: lm.convex(F), "values are numbers"),
        (lambda: f[0], "is one function"),
        (lambda: f(x, y), "one argument"),
        (lambda: f == f, "not compared"),
        (lambda: x in C, "C.contains"),
        (lambda: lm.project(x, f), "expected a set"),
        (lambda: lm.norm(f), "is not a number"),
        (lambda: lm.function(x + y, x), "takes a real variable"),
    ],
)
def test_a_mistake_says_what_to_write(write_it, words):
    with pytest.raises(lm.SpecError, match=words):
        write_it()


@pytest.mark.parametrize(
    "claim", [f(L) <= 1, C.contains(lm.Vector("w", m)), lm.function(x, x @ y)(lm.Vector("w", m)) == 0], ids=repr
)
def test_an_argument_of_another_shape_is_ill_formed(claim):
    assert lm.check(lm.Theorem("shape", then=claim), diagnose=False).verdict == "ill-formed"


def test_a_power_is_differentiated_only_inside_its_domain():
    assert value(lm.function(z, z**1.5).grad(4)) == "3"
    assert value(lm.function(z, (-(z**2)) ** 1.5 + z).grad(0)) is Undecided
    assert value(lm.function(z, z**2.5).hessian(0)) is Undecided


def test_a_class_of_a_function_with_gaps_is_not_tested():
    claim = lm.Theorem("gap", then=lm.differentiable(lm.function(z, 1 / z)))
    assert lm.check(claim, diagnose=False).verdict == "inconclusive"
