"""Repairs of claims about unknown functions."""

import json
from fractions import Fraction

import pytest

import lemmata as lm
from lemmata.audit.results import Report
from lemmata.audit.verify import verify
from lemmata.report.json import render

n, T = lm.sizes("n T")
f, x, y, best = lm.Function("f", n), lm.Vector("x", n), lm.Vector("y", n), lm.Vector("best", n)
L, mu, eta = lm.Real("L"), lm.Real("mu"), lm.Real("eta")
smooth, turn, step = [L > 0, lm.smooth(f, L)], f.grad(x) - f.grad(y), x - eta * f.grad(x)


def verified(claim):
    result = lm.check(claim)
    [verification] = verify(json.loads(render(Report((result,)))), [claim])
    assert result.verdict == "refuted" and verification.status == "ok", verification
    return result


def test_a_false_rate_gets_the_best_constant():
    last = lm.recurrence(x, T, lambda x, t: x - f.grad(x) / L)[T]
    gap, bound = f(last) - f(best), L * lm.norm(x - best) ** 2 / (4 * T + 2)
    given = [*smooth, lm.convex(f), lm.minimizes(best, f)]
    result = verified(lm.Theorem("rate", given=given, then=gap <= Fraction(99, 100) * bound))
    assert "in floating point: the worst case found at T = 1, 2, 3 is 1.0101 times the bound" in result.scope
    assert [repair.statement for repair in result.repairs] == [repr(gap <= bound)]


def test_the_constant_of_one_term_is_corrected():
    def parabola(divisor):
        return f(y) <= f(x) + f.grad(x) @ (y - x) + L / divisor * lm.norm(y - x) ** 2

    [repair] = verified(lm.Theorem("descent", given=smooth, then=parabola(7))).repairs
    assert repair.statement == repr(parabola(2))


@pytest.mark.parametrize(
    ("given", "then", "hypothesis"),
    [
        ([], lm.norm(turn) ** 2 <= L * turn @ (x - y), "convex(f)"),
        ([eta > 0], f(step) <= f(x) - eta / 2 * lm.norm(f.grad(x)) ** 2, "eta <= 1/L"),
        (
            [eta > 0, mu > 0, lm.strongly_convex(f, mu), lm.minimizes(best, f)],
            lm.norm(step - best) ** 2 <= (1 - eta * mu) ** 2 * lm.norm(x - best) ** 2,
            "eta <= 2/(L + mu)",
        ),
    ],
    ids=["convexity", "a short step", "a contracting step"],
)
def test_a_missing_hypothesis_is_offered(given, then, hypothesis):
    repairs = verified(lm.Theorem("lemma", given=[*smooth, *given], then=then)).repairs
    assert [repair.text for repair in repairs] == [f"add the hypothesis `{hypothesis}`"]
