"""The crosscheck on goals with functions: its models agree with the kernel, and it catches unsound steps."""

import random
from dataclasses import replace

import pytest
from function_witnesses import SMOOTH, C, F, L, T, a, b, best, descent, eta, f, fs, g, h, n, phi, radius, x, y

import lemmata as lm
from lemmata.language.statement import Statement
from lemmata.symbolic.crosscheck import IN_THE_PLANE, Crosscheck, Trial, UnsoundError, crosschecked
from lemmata.symbolic.kernel import proof as kernel
from lemmata.symbolic.kernel.convexity import convexity
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Undecided
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.verdict import certified, fit_goals
from lemmata.symbolic.modelled import functions_in

EXAMPLE = Point.from_json({"sizes": {"n": 1, "T": 1}, "values": {"L": 2, "a": 1, "eta": "1/2", "mu": 1, "t": "1/2"}})
gap, distance = f(x) - f(y) - f.grad(y) @ (x - y), lm.norm(x - y) ** 2
moved = lm.project(x, C) - lm.project(y, C)


def stated(then, *given):
    return lm.Theorem("t", given=given, then=then).cases[0].statement


def tried(statement):
    Crosscheck(EXAMPLE).check(kernel.goal_of(statement, statement.then, {}))


# A claim that holds, and one that is a little stronger and does not.
NEAR_MISSES = [
    ([lm.smooth(f, L)], gap <= L * distance / 2, gap <= L * distance / 3),
    ([lm.strongly_convex(f, a), lm.smooth(f, L)], gap >= a * distance / 2, gap >= 2 * a * distance / 3),
    (SMOOTH, f(x) - f(best) <= L * lm.norm(x - best) ** 2 / 2, f(x) - f(best) <= L * lm.norm(x - best) ** 2 / 3),
    (SMOOTH, f(descent[T]) - f(best) <= L * radius / T, f(descent[T]) <= f(best)),
    ([lm.lipschitz_continuous(f, L), lm.subgradient(g, f, x)], g @ g <= L**2, g @ g <= L**2 / 2),
    ([lm.convex(f), eta > 0], f(lm.prox(f, x, eta)) <= f(x), lm.prox(f, x, eta) == x),
    ([lm.convex(h), *SMOOTH[:3], lm.minimizes(y, f + h)], lm.subgradient(-f.grad(y), h, y), f(y) <= f(x)),
    ([lm.convex(f), lm.minimizes(y, f, C), C.contains(x)], f(y) <= f(x), f(y) <= f(y - f.grad(y) / 9)),
    ([], moved @ moved <= distance, moved @ moved <= distance / 2),
    ([lm.monotone(F), lm.lipschitz_continuous(F, L)], (F(x) - F(y)) @ (x - y) >= 0, lm.cocoercive(F, 1 / L)),
    ([lm.forall(0, 1, lambda i: lm.smooth(fs[i], L))], lm.smooth(fs[0] + fs[1], 2 * L), lm.smooth(fs[0] + fs[1], L)),
    ([lm.smooth(phi, L)], phi.hessian(b) <= L, phi.hessian(b) < L),
    ([lm.convex(f), lm.forall(y, f(y) >= -9)], f(x) >= -9, f(x) <= f(0 * x)),
]


@pytest.mark.parametrize(("given", "true", "false"), NEAR_MISSES, ids=[repr(each[2]) for each in NEAR_MISSES])
def test_it_catches_a_near_miss_and_passes_the_true_claim(given, true, false):
    tried(stated(true, *given))
    with pytest.raises(UnsoundError, match="fails at"):
        tried(stated(false, *given))


@pytest.mark.parametrize("axiom", convexity(), ids=lambda axiom: axiom.name)
def test_no_axiom_raises_an_alarm(axiom):
    statement, checker = axiom.statement, Crosscheck(EXAMPLE)
    assert checker.check(kernel.goal_of(statement, statement.then, {}), with_value=True) is None


def test_it_catches_an_axiom_that_has_lost_a_hypothesis():
    statement = next(each.statement for each in convexity() if each.name == "smooth/interpolation")
    with pytest.raises(UnsoundError):
        tried(replace(statement, given=statement.given[1:]))


def test_an_unsound_gram_rule_gives_an_error(monkeypatch):
    statement, step = stated(gap <= L * distance / 3, lm.smooth(f, L)), {"rule": "gram"}
    z = lm.Vector("z", 1)
    values = {"L": 2, "x": [0], "y": [0]}
    example = Point.from_json({"sizes": {"n": 1}, "values": values}).having(functions={"f": lm.function(z, z[0]).node})
    proof = {"at": {}, "claim": step, "example": example.to_json(), "fit": [step] * len(fit_goals(statement, {}))}
    proof["defined"] = [step] * len(kernel.definedness(statement.then))
    certificate = {"statement": statement.digest, "proofs": [proof]}
    monkeypatch.setitem(kernel.RULES, "gram", lambda goal, step: [])
    try:
        assert certified(statement, certificate) == "proved"
        with pytest.raises(UnsoundError, match=r"f = function\("):
            crosschecked(statement, certificate)
    finally:
        kernel._applied.cache_clear()


ASKED = [
    f(x), f.grad(x), f.hessian(x), F(x), F.grad(x), lm.project(x, C), C.contains(x), lm.prox(f, x, eta),
    lm.argmin(f, C), lm.argmin(f + 2 * h), lm.strongly_convex(f - h / 2, a), lm.smooth(f, a), lm.minimizes(x, f, C),
    lm.lipschitz_continuous(f, a), lm.subgradient(g, f, x), lm.minimizes(x, f), lm.monotone(F, a),
    lm.cocoercive(F, a), lm.lipschitz_continuous(F, a), lm.convex(-phi), lm.prox(phi, b, a),
]  # fmt: skip
FACTS = [
    lm.convex(f), lm.convex(h), lm.smooth(f, L), lm.lipschitz_continuous(f, a), lm.subgradient(g, f, x),
    lm.minimizes(x, f, C), lm.monotone(F), lm.lipschitz_continuous(F, a), lm.convex(phi),
]  # fmt: skip


@pytest.mark.parametrize("asked", ASKED, ids=repr)
def test_a_model_answers_as_the_kernel_does_for_its_formula(asked):
    answered, draw = 0, random.Random(repr(asked))
    for k in range(8):
        facts = [fact.node for fact in FACTS if draw.random() < 0.6]
        trial = Trial(EXAMPLE, IN_THE_PLANE[k % 2] if k % 4 == 3 else f"mixed {k}", {n.node: 1} if k % 4 < 3 else {})
        trial.fit(Statement(tuple(facts), asked.node).functions, facts)
        if isinstance(ours := trial.value(asked.node), Undecided):
            continue
        if not isinstance(theirs := trial.by_formulas(asked.node), Undecided):
            answered += 1
            assert isinstance(theirs, NoValue) if isinstance(ours, NoValue) else flat(ours) == flat(theirs)
    assert answered and functions_in(asked.node)
