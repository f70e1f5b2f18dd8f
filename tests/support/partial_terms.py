"""Terms that lack a value or a shape at some points, often hidden where they are not evaluated.

Each function takes `pick`, which chooses from a list: a seeded `random.choice`, or a draw of Hypothesis.
"""

from hypothesis import strategies as st

import lemmata as lm
from lemmata.symbolic.kernel.evaluate.point import Point, read

ROOT = 5  # the value of n at which several divisors and lengths vanish
n, k = lm.Size("n"), lm.Size("k", min=0)
a, x, v, A = lm.Real("a"), lm.Real("x"), lm.Vector("v", 2), lm.Matrix("A", 2, 2)
INTEGERS = [k, n, k - 1, ROOT - n, n - ROOT, n // k, n % k, k // (n - ROOT), n - k, lm.constant(0), lm.constant(1)]
LENGTHS = [*INTEGERS, 1 / (n - ROOT), n / k, 0 * (1 // k) + 1]
GUARDS = [k >= 1, k == 0, n != ROOT, n < ROOT, a != 0, a > 0, n == k, (n == k) & (a > 0), n // k == 1, lm.invertible(A)]


def point(**values):
    values = {"n": 2, "k": 1, "a": 1, "x": 1, "v": [1, -1], "A": [[1, 0], [0, 1]], **values}
    return Point({name: values.pop(name) for name in "nk"}, {name: read(value) for name, value in values.items()})


def partial(pick):
    length, integer = pick(LENGTHS), pick(INTEGERS)
    return pick([
        lambda: 1 / pick([a, k, n - ROOT]), lambda: lm.ones(length), lambda: lm.eye(length), lambda: lm.zeros(length),
        lambda: lm.log(a * a), lambda: lm.sqrt(integer), lambda: lm.inv(A), lambda: v[integer], lambda: a**integer,
        lambda: lm.ones(k) / pick([a, k]), lambda: lm.Max(1, integer, lambda i: x * i), lambda: integer,
        lambda: lm.entries(length, lambda i: x), lambda: lm.ones(n) + lm.ones(length), lambda: v[:integer],
        lambda: lm.matrix_power(A, integer), lambda: lm.factorial(integer), lambda: lm.reshape(v, -1, integer),
    ])()  # fmt: skip


def term(pick, depth=2):
    if not depth:
        return partial(pick)
    inner, count, guard = term(pick, depth - 1), pick([k, k, lm.constant(0), *INTEGERS]), pick(GUARDS)
    return pick([
        lambda: inner, lambda: lm.Sum(1, count, lambda i: inner), lambda: lm.Product(1, count, lambda i: inner),
        lambda: lm.entries(count, lambda i: inner), lambda: lm.recurrence(x, count, lambda y, t: y + lm.total(inner)),
        lambda: lm.cases((guard, inner), otherwise=lm.ones(*inner.shape) if inner.ndim else x),
        lambda: lm.cases((guard, inner), otherwise=partial(pick)),
        lambda: lm.cases((guard, lm.total(inner)), otherwise=0),
        lambda: lm.total(inner + 1), lambda: lm.trace(inner) if inner.ndim == 2 else 0 * inner, lambda: inner**0,
        lambda: lm.zeros(k) * lm.total(inner),
    ])()  # fmt: skip


def proposition(pick, depth=1):
    """Most are true wherever they have a value, so that a proof can assume them."""
    if not depth:
        t = term(pick, pick([1, 2, 2, 3]))
        other = t.shape[0] if t.ndim else pick(INTEGERS)
        return pick([t == t * 1, t + 0 == t, t <= t, t * t >= 0, lm.total(t) == other, lm.total(t) >= 0])
    inner, guard, count = proposition(pick, depth - 1), pick(GUARDS), pick(INTEGERS)
    z = lm.Vector("z", pick(LENGTHS))
    return pick([
        lambda: inner, lambda: inner, lambda: inner, lambda: lm.implies(guard, inner), lambda: inner | guard,
        lambda: inner & proposition(pick, 0), lambda: inner | proposition(pick, 0), lambda: lm.forall(z, inner),
        lambda: lm.forall(1, count, lambda i: inner), lambda: lm.forall(z, (z * z >= 0) & inner),
    ])()  # fmt: skip


def built(build, pick):
    """The expression, or None if the language refuses it or its shapes fit at no size."""
    try:
        result = build(pick)
    except lm.SpecError:
        return None
    return None if result.node.op == "misfit" else result


def strategy(build):
    drawn = st.composite(lambda draw: built(build, lambda items: items[draw(st.integers(0, len(items) - 1))]))
    return drawn().filter(lambda result: result is not None)


points = st.builds(
    point,
    n=st.sampled_from([1, 2, ROOT, ROOT + 1]),
    k=st.sampled_from([0, 1, 2]),
    a=st.sampled_from([0, 1, -1]),
    A=st.sampled_from([[[1, 1], [1, 1]], [[1, 0], [2, 1]]]),
)
