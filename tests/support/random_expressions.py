"""Random expressions over the whole language, and points at which to evaluate them.

Entries are small multiples of 1/2, so floats compute a polynomial without rounding. Whatever jumps, or loses its
value, gets a polynomial operand: then ties are common, and every evaluator must see the same ones.
"""

import random
from fractions import Fraction

import numpy as np

import lemmata as lm
from lemmata.language.core.construct import make
from lemmata.language.core.node import Op, walk
from lemmata.language.vocabulary.images import conv_matrix_2d
from lemmata.language.vocabulary.signals import conv_matrix
from lemmata.numeric.evaluate.floats import Batch
from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point, read

n, m = lm.Size("n", min=0), lm.Size("m")
LENGTHS = (n, m, lm.constant(2))


def variable(shape, letter="x"):
    return lm.Array(letter + "".join(f"_{length!r}" for length in shape), *shape)


class Expressions:
    """`rounded` allows operations that floats round. `indices` and `values` are the bound variables in scope."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.indices, self.values = [], []

    def inside(self, scope, build):
        def body(*bound):
            scope.extend(bound)
            try:
                return build(*bound)
            finally:
                del scope[-len(bound) :]

        return body

    def length(self):
        return self.pick(LENGTHS)

    def shape(self):
        return tuple(self.length() for _ in range(self.pick([0, 0, 1, 1, 2, 2, 3])))

    def integer(self, depth=1):
        if not depth or self.random.random() < 0.5:
            return lm.constant(self.pick([0, 1, 2, n, m, *self.indices * 3]))
        a, b = self.integer(depth - 1), self.integer(depth - 1)
        return self.pick(
            [a + b, a - b + m, a * b, a // (b + 1), a % m, a // (b - m), lm.minimum(a, b), a * (a + 1) / 2]
        )

    def index(self, length):
        return self.integer() % length if self.random.random() < 0.85 else self.integer()

    def over(self, binder, build):
        lo, hi = self.pick([(0, n - 1), (1, m), (0, m - 1), (self.integer(), self.integer()), (self.integer(0), m)])
        if self.random.random() < 0.1:
            lo = lm.rank(variable((m, m)))
        return binder(lo, hi, self.inside(self.indices, build))

    def leaf(self, shape):
        bound = [x for x in self.values if x.node.shape == tuple(length.node for length in shape)]
        if bound and self.random.random() < 0.7:
            return self.pick(bound)
        if not shape and self.random.random() < 0.3:
            return self.pick([self.integer(), lm.constant(Fraction(-3, 2))])
        if self.indices and self.random.random() < 0.7:
            length = self.length()
            return variable((length, *shape))[self.pick(self.indices) % length]
        return variable(shape, self.pick("xy"))

    def array(self, shape, depth, rounded=True):
        if not depth:
            return self.leaf(shape)

        def sub(*lengths):
            return self.array(lengths, depth - 1, rounded)

        def exact(*lengths):
            return self.array(lengths, min(depth - 1, 1), False)

        def same():
            return sub(*shape)

        def like(build):
            return build(*self.pick([shape, ()]))

        k = self.length()
        ways = [
            lambda: same() + like(sub),
            lambda: like(sub) - same(),
            lambda: same() * like(sub),
            lambda: -same(),
            lambda: same() ** self.pick([0, 2, self.integer(0) % 3]),
            lambda: self.pick([lm.maximum, lm.minimum])(same(), like(sub)),
            lambda: self.pick([abs, lm.relu])(same()),
            lambda: lm.leaky_relu(same(), like(sub)),
            lambda: self.pick([lm.mask, lm.sign])(exact(*shape)),
            lambda: sub(k, *shape)[self.index(k)],
            lambda: sub(k, m, *shape)[self.index(k), self.index(m)] if len(shape) < 2 else same(),
            lambda: lm.constant([same(), same()])[self.index(2)],
            lambda: self.over(self.pick([lm.Sum, lm.Sum, lm.Max, lm.Min]), lambda i: same()),
            lambda: self.over(lm.Product, lambda i: exact(*shape)) if len(shape) < 2 else same(),
            lambda: lm.cases((self.proposition(depth - 1), same()), otherwise=same()),
            lambda: lm.cases((self.proposition(0), same()), (self.proposition(0), same())),
            lambda: self.recurrence(shape, depth, rounded),
            lambda: self.expectation(shape, depth, rounded),
            lambda: lm.named("N", same()),
            *self.of_rank(shape, k, sub, exact),
        ]
        if rounded:
            ways += [
                lambda: same() / like(exact),
                lambda: exact(*shape) ** self.pick([-1, Fraction(1, 3), like(self.flat_leaf)]),
                lambda: self.pick([lm.sqrt, lm.log])(self.pick([abs, lambda x: x + 1])(exact(*shape))),
                lambda: lm.exp(self.leaf(shape)) * lm.pi,
                *self.rounded_of_rank(shape, k, sub, exact),
            ]
        return self.pick(ways)()

    def flat_leaf(self, *shape):
        return variable(shape)

    def of_rank(self, shape, k, sub, exact):
        ways = []
        if shape:
            rest, length = shape[1:], shape[0]
            ways += [
                lambda: lm.entries(length, self.inside(self.indices, lambda i: sub(*rest))),
                lambda: lm.concat(sub(k, *rest), sub(*shape))[self.pick([0, k, 1]) :][:length],
                lambda: sub(*shape)[::-1],
                lambda: self.pick([lm.ones, lm.zeros])(*shape) + sub(),
                lambda: lm.reshape(sub(*shape[::-1]), *shape),
            ]
        if len(shape) == 0:
            ways += [
                lambda: sub(k) @ sub(k),
                lambda: sub(k) @ sub(k, m) @ sub(m),
                lambda: lm.total(sub(*self.shape())),
                lambda: lm.trace(sub(k, self.pick([k, k, m]))),
                lambda: lm.norm(sub(k, m)) ** 2,
                lambda: lm.rank(exact(k, self.length())),
                lambda: lm.constant([[1, -2], [0.5, 0]])[self.index(2), self.index(2)],
                lambda: lm.total(sub(k)[: self.integer()]),
                lambda: lm.total(sub(k, m)[self.integer(0) :: 2, self.index(m)]),
                lambda: lm.sum_over_permutations(k, lambda s: s @ sub(k)),
                lambda: lm.total(lm.kron(sub(k, m), sub(*self.pick([(m, k), (m,)]))) ** 2),
                lambda: lm.total(lm.pad(sub(k), m) * sub(m)),
                lambda: lm.total(lm.conv(sub(k), sub(m)) ** 2),
                lambda: self.layer(sub),
            ]
        if len(shape) == 1:
            ways += [
                lambda: sub(length, k) @ sub(k),
                lambda: sub(k) @ sub(k, length),
                lambda: lm.diag(sub(length, length)),
                lambda: lm.conv(sub(length), lm.flip(sub(length))),
                lambda: lm.diag(sub(length)) @ sub(length),
            ]
        if len(shape) == 2:
            ways += [
                lambda: sub(length, k) @ sub(k, *rest),
                lambda: sub(*shape[::-1]).T,
                lambda: lm.outer(sub(length), sub(*rest)),
                lambda: lm.hankel(sub(length), *rest),
                lambda: lm.circulant(sub(length)) @ lm.eye(length) @ sub(*shape) @ lm.diag(sub(*rest)).T,
                lambda: (lm.diag(sub(length)) + lm.eye(length)) @ sub(*shape),
                lambda: self.over(lm.Product, lambda i: self.leaf((length, length))) @ sub(*shape),
            ]
        return ways

    def rounded_of_rank(self, shape, k, sub, exact):
        def symmetric(length):
            a = exact(length, length)
            return self.pick([a + a.T, a @ a.T, a @ a.T, a])

        if not shape:
            return [
                lambda: lm.det(exact(k, k)),
                lambda: self.pick([lm.sigma_min, lm.sigma_max])(exact(k, m)),
                lambda: lm.norm(sub(*self.shape())),
                lambda: lm.norm(sub(k), self.pick([None, 1, 3, float("inf")])),
                lambda: lm.norm(exact(k, m), "nuc"),
                lambda: lm.lambda_max(symmetric(k)),
                lambda: lm.grad(self.array((), 1), variable(())),
            ]
        if len(shape) == 1:
            return [lambda: lm.eigenvalues(symmetric(*shape)), lambda: lm.softmax(self.leaf(shape))]
        square = (shape[0], shape[0])
        return [
            lambda: lm.inv(exact(*square)) @ sub(*shape),
            lambda: lm.pinv(exact(*shape[::-1])),
            lambda: lm.expm(self.leaf(square)) @ sub(*shape),
            lambda: lm.sqrtm(symmetric(shape[0])) @ sub(*shape),
            lambda: lm.matrix_power(self.leaf(square), self.integer(0) - 1) @ sub(*shape),
        ] * (len(shape) == 2)

    def layer(self, sub):
        rows, columns, r, k = (self.length() for _ in range(4))
        if self.random.random() < 0.7:
            matrix = conv_matrix(sub(rows, columns, r), self.pick([lm.eye(m), sub(m, k)]))
        else:
            matrix = conv_matrix_2d(sub(rows, columns, r, m), self.pick([lm.eye(2 * m), variable((2 * m, k))]), m, 2)
        matrix = self.pick([matrix, lm.named("E", matrix).T])
        height, width = matrix.shape
        x = variable(self.pick([(width,), (width, k), (height,), (k, height)]), "z")
        product = matrix @ x if x.node.shape[0] is width.node else x @ matrix
        return lm.total(product * variable(product.shape))

    def recurrence(self, shape, depth, rounded):
        def step(previous, t):
            inner = self.inside(self.indices, lambda t: self.array(shape, depth - 1, False))
            return previous / 2 + lm.maximum(-2, lm.minimum(2, self.inside(self.values, lambda _: inner(t))(previous)))

        steps = self.pick([n, m, self.integer(0)])
        return lm.recurrence(self.leaf(shape), steps, step)[self.index(steps + 1)]

    def expectation(self, shape, depth, rounded):
        k = self.length()
        if rounded and self.random.random() < 0.5:
            a = variable((k, k))
            z = lm.RandomVector(f"g_{k!r}", k, lm.gaussian(self.pick([a @ a.T, a @ a.T, a + a.T])))
            return lm.expectation((z @ variable((k,)) + 1) ** self.pick([1, 2, 4]) * self.leaf(shape))
        z = lm.RandomVector(f"z_{k!r}", k, lm.any_symmetric())
        return lm.expectation(self.inside(self.values, lambda z: self.array(shape, depth - 1, rounded) * (z @ z))(z))

    def proposition(self, depth):
        def side(shape=()):
            return self.array(shape, min(depth, 1), False)

        def part():
            return self.proposition(depth - 1)

        shape, k = self.shape(), self.length()
        ways = [
            lambda: side() <= side(),
            lambda: side() < side(),
            lambda: side(shape) == self.pick([0, side(shape)]),
            lambda: side(shape) >= side(),
            lambda: self.integer() <= self.integer(),
            lambda: self.integer() != self.integer(),
            lambda: 1 / self.leaf(()) > 0,
        ]
        if depth:
            ways += [
                lambda: ~part(),
                lambda: part() & part(),
                lambda: part() | part(),
                lambda: self.pick([lm.implies, lm.iff])(part(), part()),
                lambda: self.over(lm.forall, lambda i: part()),
                lambda: self.over(lm.exists, lambda i: part()),
                lambda: self.pick([lm.symmetric, lm.invertible, lm.orthogonal, lm.psd])(side((k, k))),
                lambda: self.pick([lm.psd, lm.pd])((a := side((k, m))) @ a.T),
            ]
        return self.pick(ways)()

    def term(self, depth):
        return self.proposition(depth) if self.random.random() < 0.25 else self.array(self.shape(), depth)


def beyond_floats():
    """One expression for each primitive that only the kernel evaluates."""
    x = lm.Vector("x", m)
    y = lm.relu(variable((m, m)) @ x)
    unknown = lm.Expr(make(Op.UNKNOWN, x.node, data="not known"))
    quantities = [lm.lipschitz(y, x), lm.gain(y, x), lm.linear_maps(y, x), lm.region_max(lm.total(lm.mask(y)), x)]
    return [*quantities, lm.forall(x, x @ x >= 0), unknown + x]


def draw(node, seed, samples=3, least=0):
    """Sizes, values and laws for a node, as `Batch` takes them."""
    rng = np.random.default_rng(seed)
    sizes = {"n": int(rng.choice([least, 1, 2, 2, 3, 3])), "m": int(rng.integers(1, 4))}
    values, laws = {}, {}
    for leaf in walk([node]):
        if leaf.op is Op.VAR or (leaf.op is Op.LAW and leaf.data.family != "gaussian"):
            shape = [int(Batch(sizes, {}).value(length)[0]) for length in leaf.shape]
            if leaf.op is Op.VAR:
                values[leaf.name] = rng.integers(-3, 5, (samples, *shape)) / 2
            else:
                half = rng.integers(-2, 3, (samples, 2, *shape)) / 2
                laws[leaf.name] = np.concatenate([half, -half], axis=1), np.tile([1 / 8, 3 / 8], (samples, 2))
    return sizes, values, laws


def exact_point(sizes, values, laws, k):
    """Sample k of a batch."""

    def exactly(array):
        return read(np.vectorize(Fraction, otypes=[object])(array)) if np.size(array) else array.astype(object)

    finite = {name: FiniteLaw(exactly(points[k]), exactly(weights[k])) for name, (points, weights) in laws.items()}
    return Point(sizes, {name: exactly(value[k]) for name, value in values.items()}, finite)
