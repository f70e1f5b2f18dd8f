"""The rules `elementary`, `monotone` and `enclose`, against exact evaluation.

LEMMATA_NEAR_MISSES=2000 draws that many random expressions for each test.
"""

import contextlib
import os
import random
from fractions import Fraction

import pytest
from flint import fmpq

import lemmata as lm
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.flat import dump
from lemmata.symbolic.kernel.algebra.elementary import as_sign
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import Missing, ball
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.goals import Goal, Rejected
from lemmata.symbolic.kernel.proof import closes, left_by
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.reals import field_for

COUNT = int(os.environ.get("LEMMATA_NEAR_MISSES", 150))
x, y, s = map(lm.Real, "xys")
n = lm.Size("n", min=0)
NUMBERS = [*map(Fraction, ["-2", "-1", "-1/2", "0", "0", "1/3", "1/2", "1", "1", "3/2", "2", "3"])]
UNARY = [lm.exp, lm.exp, lm.log, lm.log, lm.sqrt, abs, lm.sin, lm.cos, lm.normal_cdf, lm.mask, lm.tanh, lambda a: -a]
BINARY = [
    *(lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a * b, lambda a, b: a / b),
    *(lambda a, b: a**b, lambda a, b: a ** (n + 1) - b**n, lm.maximum, lambda a, b: lm.cases((a < b, a), otherwise=b)),
    *(lambda a, b: (a * b) ** Fraction(-2, 3), lambda a, b: (a * a) ** Fraction(3, 2) + b**2),
]


def term(draw, depth):
    if not depth or draw.random() < 0.15:
        return expr(draw.choice([x, x, x, y, y, n, lm.pi, *draw.sample(NUMBERS, 3)]))
    if draw.random() < 0.5:
        return draw.choice(UNARY)(term(draw, depth - 1))
    return draw.choice(BINARY)(term(draw, depth - 1), term(draw, depth - 1))


def cases():
    """A term with a value, facts that are true at the same point, and an evaluator there."""
    for seed in range(COUNT):
        draw = random.Random(seed)
        values, size = {x: draw.choice(NUMBERS), y: draw.choice(NUMBERS)}, draw.randrange(3)
        exact = {z.node.name: fmpq(c.numerator, c.denominator) for z, c in values.items()}
        evaluate, scalar = Evaluator(Point({"n": size}, exact)), term(draw, 3)
        pins = [draw.choice([z == c, z == c, z <= c, z >= c, z > c - 1]) for z, c in (*values.items(), (n, size))]
        others = [term(draw, 2) <= term(draw, 1), term(draw, 1) != 0]
        with contextlib.suppress(LimitError):
            if not isinstance(value := evaluate(scalar.node), Missing) and abs(ball(value)) < 1e6:
                yield scalar, [fact.node for fact in (*pins, *others) if evaluate(fact.node) is True], evaluate


def by_elementary(claim, *facts):
    goal = Goal((), claim.node).assuming(*(getattr(fact, "node", fact) for fact in facts))
    used = [k for k, fact in enumerate(with_values(goal).facts) if as_sign(fact)]
    return closes(goal, {"rule": "elementary", "facts": used, "z3": 10_000})


def test_a_ratio_has_the_value_of_its_term():
    compared = 0
    for scalar, facts, evaluate in cases():
        with contextlib.suppress(LimitError):
            field = field_for(Goal(tuple(facts), facts[0]), [*map(as_sign, facts)], scalar.node)
            value = evaluate(field.written(field.value(scalar.node)))
            if not isinstance(value, Missing):
                assert ball(value).overlaps(ball(evaluate(scalar.node))), scalar
                compared += 1
    assert compared > COUNT // 3


def test_elementary_accepts_nothing_that_a_point_breaks():
    broken = 0
    for scalar, facts, evaluate in cases():
        near = Fraction(round(float(ball(evaluate(scalar.node))) * 64), 64)
        for claim in (scalar < near, scalar > near, scalar != near, scalar == 0):
            if evaluate(claim.node) is False:
                assert not by_elementary(claim, *facts), (claim, facts)
                broken += 1
    assert broken > COUNT


@pytest.mark.parametrize(
    ("claim", "needed"),
    [
        (lm.log(x * y) == lm.log(x) + lm.log(y), None),
        (lm.log(x**2) == 2 * lm.log(abs(x)), None),
        (lm.sin(2 * x) == 2 * lm.sin(x) * lm.cos(x), None),
        (lm.sqrt(x**2) == x, x >= 0),
        ((x**2) ** y == x ** (2 * y), x > 0),
        (x**n > 0, x > 0),
        (lm.cases((x > 0, x / x), otherwise=0) == 1, x > 0),
    ],
)
def test_a_law_needs_its_hypothesis(claim, needed):
    assert by_elementary(claim, *[needed] * (needed is not None))
    assert needed is None or not by_elementary(claim)


def monotone(goal, f, start, end, variable=s, **options):
    return left_by(
        goal, {"rule": "monotone", "terms": dump([expr(z).node for z in (variable, f, start, end)]), **options}
    )


def test_monotone_asks_for_a_value_on_the_closed_interval_and_a_slope_inside():
    *_, value, root, divisor, slope, start, last = monotone(Goal((), (lm.sqrt(x) >= 0).node), s**0.5, 0, x)
    assert (repr(value.claim), [*map(repr, value.facts)]) == ("s >= 0", ["0 <= s", "s <= x"])
    assert {repr(root.claim), repr(divisor.claim)} == {"s >= 0", "s != 0"}
    assert [*map(repr, slope.facts)] == ["0 < s", "s < x"]
    assert Evaluator(Point({}, {"s": 4}))(slope.claim.args[1]) == fmpq(1, 4)
    assert (repr(start.claim), repr(last.facts[0])) == ("0 <= 0**(1/2)", "0 <= x**(1/2)")


def test_a_strict_slope_needs_ends_that_differ():
    order, *_, last = monotone(Goal((), (x < 0).node), -s, 0, x, strict="slope", leftwards=True)
    assert (repr(order.claim), repr(last.facts[0])) == ("x < 0", "0 < -x")


@pytest.mark.parametrize("f", [lm.mask(s), abs(s), 0**s, lm.cases((s > 0, 1), otherwise=0), s > 0])
def test_monotone_rejects_what_may_jump(f):
    with pytest.raises(Rejected):
        monotone(Goal((), (x >= 0).node), Expr(f.node), 0, x)


def test_monotone_rejects_a_variable_that_is_not_new():
    with pytest.raises(Rejected, match="not new"):
        monotone(Goal((), (x >= 0).node), x, 0, 1, variable=x)


@pytest.mark.parametrize(
    ("claim", "accepted"),
    [
        (lm.exp(x) > 3 * x - 0.35, True),
        (lm.exp(x) > 3 * x - 0.29, False),
        (lm.exp(x) == 1 + x, False),
        (abs(x - Fraction(1, 3)) > 0, False),
        (lm.exp(x) + y**2 > 0, False),
    ],
)
def test_enclose_covers_the_whole_interval(claim, accepted):
    goal, step = Goal((), claim.node), {"rule": "enclose", "within": ["x", "0", "2"]}
    if accepted:
        assert [repr(left.claim) for left in left_by(goal, step)] == ["0 <= x", "x <= 2"]
    else:
        with pytest.raises(Rejected):
            left_by(goal, step)
