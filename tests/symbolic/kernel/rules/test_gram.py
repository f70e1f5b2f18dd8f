"""The rule `gram`, the rules that feed it, and the use of an axiom at a function: what each accepts and refuses."""

import pytest

import lemmata as lm
from lemmata.language.core.construct import FALSE, TRUE
from lemmata.language.core.expr import value
from lemmata.language.core.flat import dump
from lemmata.symbolic.kernel.goals import Goal, Rejected
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt

n, T = lm.sizes("n T")
f, C = lm.Function("f", n), lm.ConvexSet("C", n)
x, y, u, v = (lm.Vector(name, n) for name in "xyuv")
a, b, A = lm.Real("a"), lm.Real("b"), lm.Matrix("A", n, n)


def accepted(claim, given=(), solve=(), facts=(), terms=()):
    """Whether the step applies, and z3 settles all that it leaves."""
    goal = Goal((), getattr(claim, "node", claim)).assuming(*(each.node for each in given))
    step = {"rule": "gram", "solve": [*solve], "facts": [*facts], "terms": dump([*map(value, terms)])}
    try:
        return all(by_arithmetic(left, Attempt()) for left in left_by(goal, step))
    except Rejected:
        return False


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        (2 * x @ y <= x @ x + y @ y, {"terms": [1, x - y]}),
        (2 * x @ y <= a * x @ x + y @ y / a, {"given": [a > 0], "terms": [1 / a, a * x - y]}),
        (f(a * (x + y)) == f(y * a + a * x), {}),
        (A @ (x + a * y) == A @ x + a * (A @ y), {}),
        (lm.constant([x, y])[1] == y, {}),
        (f(y) == f(x + u), {"given": [y - u == x], "solve": [0], "terms": [y]}),
        (f(x) < f(u), {"given": [f(x) < f(y), f(y) <= f(u)], "facts": [0, 1], "terms": [1, 1]}),
        (FALSE, {"given": [x @ x < 0], "facts": [0], "terms": [1, 1, x]}),
    ],
    ids=repr,
)
def test_a_true_combination_is_accepted(claim, options):
    assert accepted(claim, **options)


k = lm.Size("k", min=0)
empty = lm.Vector("w", k)


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        (x @ x + y @ y <= 2 * x @ y, {"terms": [-1, x - y]}),
        (2 * x @ y <= a * x @ x + y @ y / a, {"given": [a != 0], "terms": [1 / a, a * x - y]}),
        (2 * x @ y < x @ x + y @ y, {"terms": [1, x - y]}),
        (2 * x @ y == x @ x + y @ y, {"terms": [1, x - y]}),
        ((x @ y) * (u @ v) == (x @ u) * (y @ v), {}),
        ((x @ y) * u == (x @ u) * y, {}),
        (x * y == y * u, {}),
        ((x + 1) @ y == x @ y + 1, {}),
        (x @ (A @ y) == y @ (A @ x), {}),
        (A @ x == x @ A, {}),
        (f(x) == f(y), {}),
        (f(x) == f.grad(x)[0], {}),
        (x == 0, {"given": [a * x == 0], "solve": [0], "terms": [x]}),
        (x == 0, {"given": [x @ y == 0], "solve": [0], "terms": [x]}),
        (a == 0, {"given": [a * (x @ x) == 0], "solve": [0], "terms": [a]}),
        (a == 0, {"given": [a <= 0], "solve": [0], "terms": [a]}),
        (f(x) < f(y), {"given": [f(x) <= f(y), a < b], "facts": [0, 1], "terms": [1, 0]}),
        (f(y) <= f(x), {"given": [f(x) <= f(y)], "facts": [0], "terms": [-1]}),
        (a <= b, {"given": [a * a <= a * b], "facts": [0], "terms": [1 / a]}),
        (FALSE, {"given": [x @ x <= 0], "facts": [0], "terms": [1, 1, x]}),
        (a != 0, {"given": [empty / a == empty]}),
    ],
    ids=repr,
)
def test_a_false_one_is_not(claim, options):
    assert not accepted(claim, **options)


def test_peel_asks_that_the_term_is_not_empty():
    sequence = lm.recurrence(x, T, lambda x, t: 2 * x)
    *needs, last = left_by(Goal((), TRUE), {"rule": "peel", "term": dump([sequence[T - 1].node])})
    assert "1 <= T - 1" in [repr(goal.claim) for goal in needs]
    assert last.facts[0].args[1] is (2 * sequence[T - 2]).node


def test_obtain_names_a_new_value_and_takes_only_an_exists():
    goal = Goal((lm.exists(x, f(x) < a).node, lm.forall(x, f(x) < a).node), (f(x) < a).node)
    [left] = left_by(goal, {"rule": "obtain", "fact": 0})
    assert repr(left.facts[-1]) == "f(x′1) < a"
    with pytest.raises(Rejected):
        left_by(goal, {"rule": "obtain", "fact": 1})


@pytest.mark.parametrize("term", [lm.Function("F", n, out=n), lm.function(x, 2 * x), x], ids=repr)
def test_only_a_set_stands_for_a_set(term):
    step = {"rule": "standard", "standard": "projection", "terms": dump([n.node, x.node, term.node])}
    with pytest.raises(Rejected):
        left_by(Goal((), TRUE), step)
    assert left_by(Goal((), TRUE), {**step, "terms": dump([n.node, x.node, C.node])})


@pytest.mark.parametrize(
    "hypothesis",
    [b == lm.prox(lm.function(a, -lm.log(a)), 1, 1), b == lm.argmin(lm.function(a, a + 1 / a), lm.box(0.5, 2))],
    ids=repr,
)
def test_a_minimiser_does_not_say_that_its_function_has_a_value_everywhere(hypothesis):
    goal = Goal((), FALSE).assuming(hypothesis.node)
    assert not any("forall" in repr(fact) or fact.key == "has_one_minimiser" for fact in goal.facts)
    assert prove(goal, Attempt()) is None
