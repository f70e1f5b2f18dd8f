"""Hypothesis strategies for expressions over the whole language, and for points at which to evaluate them.

Entries are small multiples of 1/2, so floats compute a polynomial without rounding. Whatever jumps, or loses its
value, gets a polynomial operand: then ties are common, and every evaluator must see the same ones.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

import lemmata as lm
from lemmata.language.core.construct import make
from lemmata.language.core.node import Op, walk
from lemmata.language.core.operator import OPERATORS
from lemmata.language.vocabulary.images import conv_matrix_2d
from lemmata.language.vocabulary.signals import conv_matrix
from lemmata.numeric.evaluate.floats import Batch
from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point, read

n, m = lm.Size("n", min=0), lm.Size("m")
SAMPLES = 3


def variable(shape, letter="x"):
    return lm.Array(letter + "".join(f"_{length!r}" for length in shape), *shape)


@dataclass(frozen=True)
class Parts:
    """Draws the operands of one operation. Every choice shrinks towards its first option."""

    draw: Callable
    depth: int  # how many operations may be nested in an operand
    rounding: bool = True  # whether those may be ones that floats round
    indices: tuple = ()  # the bound variables in scope
    values: tuple = ()

    def pick(self, *options):
        return options[self.draw(st.sampled_from(range(len(options))))]

    def sometimes(self, tenths):
        return self.pick(*range(10)) >= 10 - tenths

    def under(self, index=None, value=None):
        """The same, inside a binder."""
        return replace(
            self,
            indices=self.indices + (index,) * (index is not None),
            values=self.values + (value,) * (value is not None),
        )

    def length(self):
        return self.pick(m, n, lm.constant(2))

    def shape(self, ranks=(0, 0, 1, 1, 2, 2, 3)):
        return tuple(self.length() for _ in range(self.pick(*ranks)))

    def integer(self, depth=1):
        if not depth or not self.sometimes(5):
            return lm.constant(self.pick(0, 1, 2, n, m, *self.indices * 3))
        a, b = self.integer(depth - 1), self.integer(depth - 1)
        return self.pick(a + b, a - b + m, a * b, a // (b + 1), a % m, a // (b - m), lm.minimum(a, b), a * (a + 1) / 2)

    def index(self, length):
        return self.integer() if self.sometimes(2) else self.integer() % length

    def over(self, binder, body):
        """`body` gets the parts in the scope of the index."""
        lo, hi = self.pick((1, m), (0, n - 1), (0, m - 1), (self.integer(), self.integer()), (self.integer(0), m))
        return binder(lm.rank(variable((m, m))) if self.sometimes(1) else lo, hi, lambda i: body(self.under(i)))

    def leaf(self, *shape):
        bound = [x for x in self.values if x.node.shape == tuple(length.node for length in shape)]
        if bound and self.sometimes(7):
            return self.pick(*bound)
        if not shape and self.sometimes(3):
            return self.pick(self.integer(), lm.constant(Fraction(-3, 2)))
        if self.indices and self.sometimes(7):
            length = self.length()
            return variable((length, *shape))[self.pick(*self.indices) % length]
        x = variable(shape, self.pick(*"xy"))
        return lm.cases((variable((), "z") > 0, x)) if self.sometimes(1) else x  # some samples then have no value

    def small(self, *shape):
        """An operand for any function: it neither overflows nor always leaves the domain."""
        x = variable(shape, self.pick(*"xy"))
        return self.pick(
            abs(x) / 4 + Fraction(1, 4), x, x - lm.maximum(-2, lm.minimum(2, self.leaf(*shape))), x * x + 1
        )

    def array(self, *shape):
        fitting = [way for way in ARRAYS if len(shape) in way.ranks and (self.rounding or not way.rounds)]
        way = self.pick(None, *fitting) if self.depth else None
        return way.build(replace(self, depth=self.depth - 1), *shape) if way else self.leaf(*shape)

    def exact(self, *shape):
        return replace(self, depth=min(self.depth, 1), rounding=False).array(*shape)

    def spread(self, operand, shape):
        """An operand of this shape, or a scalar."""
        return operand(*self.pick(shape, ()))

    def square(self, operand):
        return operand(*[self.length()] * 2)

    def symmetric(self, length):
        """Most often."""
        a = self.exact(length, length)
        return self.pick(a @ a.T, a + a.T, a @ a.T, a)

    def proposition(self):
        way = self.pick(*COMPARISONS, *CONNECTIVES * (self.depth > 0))
        return way.build(replace(self, depth=self.depth - (way in CONNECTIVES)))


class Way(NamedTuple):
    """One way to build an expression: `build(parts, *shape)`."""

    name: str
    build: Callable
    ranks: tuple
    rounds: bool

    def __repr__(self):
        return self.name


def ways(ranks=(0, 1, 2, 3), rounds=False, **builders):
    return [Way(name, build, ranks, rounds) for name, build in builders.items()]


def _primitive(op):
    def build(e, *shape):
        others = [e.spread(e.small, shape).node for _ in OPERATORS[op].takes[1:]]
        return lm.Expr(make(op, e.small(*shape).node, *others))

    return build


def _recurrence(e, *shape):
    def step(previous, t):
        inner = replace(e.under(t, previous), rounding=False)
        return previous / 2 + lm.maximum(-2, lm.minimum(2, inner.array(*shape)))

    steps = e.pick(m, n, e.integer(0))
    return lm.recurrence(e.leaf(*shape), steps, step)[e.pick(steps, e.index(steps + 1))]


def _finite_mean(e, *shape):
    z = lm.RandomVector(f"z_{(k := e.length())!r}", k, lm.any_symmetric())
    return lm.expectation(e.under(value=z).array(*shape) * (z @ z))


def _gaussian_mean(e, *shape):
    a = e.square(lambda *square: variable(square))
    z = lm.RandomVector(f"g_{a.shape[0]!r}", a.shape[0], lm.gaussian(e.pick(a @ a.T, a @ a.T, a + a.T)))
    return lm.expectation((z @ variable(z.shape) + 1) ** e.pick(2, 1, 4) * e.leaf(*shape))


def _terms_that_may_have_no_shape(e):
    length = e.pick(m - 1, 1 - m, n - 2, m // n, 2 / m, m // (n - m))
    return lm.total(e.pick(lm.Sum, lm.Product)(1, e.pick(0, 0, n), lambda i: lm.ones(length) * e.leaf()) + 1)


def _layer(e):
    rows, columns, r, k = (e.length() for _ in range(4))
    if e.sometimes(3):
        matrix = conv_matrix_2d(e.array(rows, columns, r, m), e.pick(lm.eye(2 * m), variable((2 * m, k))), m, 2)
    else:
        matrix = conv_matrix(e.array(rows, columns, r), e.pick(lm.eye(m), e.array(m, k)))
    matrix = e.pick(matrix, lm.named("E", matrix).T)
    height, width = matrix.shape
    x = variable(e.pick((width,), (width, k), (height,), (k, height)), "z")
    product = matrix @ x if x.node.shape[0] is width.node else x @ matrix
    return lm.total(product * variable(product.shape))


ARRAYS = [
    *ways(
        plus=lambda e, *s: e.array(*s) + e.spread(e.array, s),
        minus=lambda e, *s: e.spread(e.array, s) - e.array(*s),
        times=lambda e, *s: e.array(*s) * e.spread(e.array, s),
        negative=lambda e, *s: -e.array(*s),
        whole_power=lambda e, *s: e.array(*s) ** e.pick(2, 0, e.integer(0) % 3),
        extreme=lambda e, *s: e.pick(lm.maximum, lm.minimum)(e.array(*s), e.spread(e.array, s)),
        kink=lambda e, *s: e.pick(abs, lm.relu)(e.array(*s)),
        leaky_relu=lambda e, *s: lm.leaky_relu(e.array(*s), e.spread(e.array, s)),
        jump=lambda e, *s: e.pick(lm.mask, lm.sign)(e.exact(*s)),
        index=lambda e, *s: e.array(k := e.length(), *s)[e.index(k)],
        stack=lambda e, *s: lm.constant([e.array(*s), e.array(*s)])[e.index(2)],
        sum=lambda e, *s: e.over(lm.Sum, lambda e: e.array(*s)),
        max=lambda e, *s: e.over(e.pick(lm.Max, lm.Min), lambda e: e.array(*s)),
        otherwise=lambda e, *s: lm.cases((e.proposition(), e.array(*s)), otherwise=e.array(*s)),
        cases=lambda e, *s: lm.cases(*[(replace(e, depth=0).proposition(), e.array(*s)) for _ in range(2)]),
        recurrence=_recurrence,
        finite_mean=_finite_mean,
        named=lambda e, *s: lm.named("N", e.array(*s)),
    ),
    *ways(
        ranks=(0, 1),
        two_indices=lambda e, *s: e.array(k := e.length(), m, *s)[e.index(k), e.index(m)],
        product=lambda e, *s: e.over(lm.Product, lambda e: e.exact(*s)),
    ),
    *ways(
        ranks=(1, 2, 3),
        entries=lambda e, k, *s: lm.entries(k, lambda i: e.under(i).array(*s)),
        concat=lambda e, k, *s: lm.concat(e.array(j := e.length(), *s), e.array(k, *s))[e.pick(0, j, 1) :][:k],
        reversed=lambda e, *s: e.array(*s)[::-1],
        filled=lambda e, *s: e.pick(lm.ones, lm.zeros)(*s) + e.array(),
        reshape=lambda e, *s: lm.reshape(e.array(*s[::-1]), *s),
    ),
    *ways(
        ranks=(0,),
        dot=lambda e: e.array(k := e.length()) @ e.array(k),
        bilinear=lambda e: e.array(k := e.length()) @ e.array(k, m) @ e.array(m),
        total=lambda e: lm.total(e.array(*e.shape((1, 0, 2, 3)))),
        trace=lambda e: lm.trace(e.array(k := e.length(), e.pick(k, k, m))),
        squared_norm=lambda e: lm.norm(e.array(e.length(), m)) ** 2,
        rank=lambda e: lm.rank(e.exact(e.length(), e.length())),
        table=lambda e: lm.constant([[1, -2], [0.5, 0]])[e.index(2), e.index(2)],
        slice=lambda e: lm.total(e.array(e.length())[: e.integer()]),
        strided=lambda e: lm.total(e.array(e.length(), m)[e.integer(0) :: 2, e.index(m)]),
        permutations=lambda e: lm.sum_over_permutations(k := e.length(), lambda s: s @ e.array(k)),
        kron=lambda e: lm.total(lm.kron(e.array(k := e.length(), m), e.array(*e.pick((m, k), (m,)))) ** 2),
        pad=lambda e: lm.total(lm.pad(e.array(e.length()), m) * e.array(m)),
        conv=lambda e: lm.total(lm.conv(e.array(e.length()), e.array(m)) ** 2),
        layer=_layer,
        shapeless_terms=_terms_that_may_have_no_shape,
    ),
    *ways(
        ranks=(1,),
        matrix_vector=lambda e, k: e.array(k, j := e.length()) @ e.array(j),
        vector_matrix=lambda e, k: e.array(j := e.length()) @ e.array(j, k),
        diagonal=lambda e, k: lm.diag(e.array(k, k)),
        flip=lambda e, k: lm.conv(e.array(k), lm.flip(e.array(k))),
        diag_vector=lambda e, k: lm.diag(e.array(k)) @ e.array(k),
    ),
    *ways(
        ranks=(2,),
        matrix_matrix=lambda e, r, c: e.array(r, k := e.length()) @ e.array(k, c),
        transpose=lambda e, r, c: e.array(c, r).T,
        outer=lambda e, r, c: lm.outer(e.array(r), e.array(c)),
        hankel=lambda e, r, c: lm.hankel(e.array(r), c),
        circulant=lambda e, r, c: lm.circulant(e.array(r)) @ lm.eye(r) @ e.array(r, c) @ lm.diag(e.array(c)).T,
        diag=lambda e, r, c: (lm.diag(e.array(r)) + lm.eye(r)) @ e.array(r, c),
        ordered_product=lambda e, r, c: e.over(lm.Product, lambda e: e.leaf(r, r)) @ e.array(r, c),
    ),
    *ways(rounds=True, **{f"primitive_{op}": _primitive(op) for op in OPERATORS if op.entrywise}),
    *ways(
        rounds=True,
        quotient=lambda e, *s: e.array(*s) / e.spread(e.exact, s),
        power=lambda e, *s: e.exact(*s) ** e.pick(-1, Fraction(1, 3), variable(s), variable(())),
        root=lambda e, *s: e.pick(lm.sqrt, lm.log)(e.pick(abs, lambda x: x + 1)(e.exact(*s))),
        pi=lambda e, *s: lm.exp(e.leaf(*s)) * lm.pi,
        gaussian_mean=_gaussian_mean,
        sigmoid=lambda e, *s: lm.sigmoid(e.leaf(*s)),
        softplus=lambda e, *s: lm.softplus(e.leaf(*s)),
        tanh=lambda e, *s: lm.tanh(e.leaf(*s)),
    ),
    *ways(
        ranks=(0,),
        rounds=True,
        det=lambda e: lm.det(e.square(e.exact)),
        logdet=lambda e: lm.logdet(e.square(e.exact)),
        logsumexp=lambda e: lm.logsumexp(e.leaf(e.length())),
        sigma=lambda e: e.pick(lm.sigma_min, lm.sigma_max)(e.exact(e.length(), m)),
        norm=lambda e: lm.norm(e.array(*e.shape((1, 0, 2, 3)))),
        p_norm=lambda e: lm.norm(e.array(e.length()), e.pick(1, 3, math.inf)),
        nuclear_norm=lambda e: lm.norm(e.exact(e.length(), m), "nuc"),
        lambda_max=lambda e: lm.lambda_max(e.symmetric(e.length())),
        grad=lambda e: lm.grad(replace(e, depth=1).array() * variable(()), variable(())),
    ),
    *ways(
        ranks=(1,),
        rounds=True,
        eigenvalues=lambda e, k: lm.eigenvalues(e.symmetric(k)),
        softmax=lambda e, k: lm.softmax(e.leaf(k)),
    ),
    *ways(
        ranks=(2,),
        rounds=True,
        inv=lambda e, r, c: lm.inv(e.exact(r, r)) @ e.array(r, c),
        pinv=lambda e, r, c: lm.pinv(e.exact(c, r)),
        expm=lambda e, r, c: lm.expm(e.leaf(r, r)) @ e.array(r, c),
        sqrtm=lambda e, r, c: lm.sqrtm(e.symmetric(r)) @ e.array(r, c),
        matrix_power=lambda e, r, c: lm.matrix_power(e.leaf(r, r), e.integer(0) - 1) @ e.array(r, c),
    ),
]
COMPARISONS = ways(
    ranks=(0,),
    at_most=lambda e: e.exact() <= e.exact(),
    below=lambda e: e.exact() < e.exact(),
    equal=lambda e: e.exact(*(s := e.shape())) == e.pick(0, e.exact(*s)),
    at_least=lambda e: e.exact(*e.shape()) >= e.exact(),
    integers_at_most=lambda e: e.integer() <= e.integer(),
    integers_differ=lambda e: e.integer() != e.integer(),
    may_have_no_value=lambda e: 1 / e.leaf() > 0,
)
CONNECTIVES = ways(
    ranks=(0,),
    negation=lambda e: ~e.proposition(),
    both=lambda e: e.proposition() & e.proposition(),
    either=lambda e: e.proposition() | e.proposition(),
    implies=lambda e: e.pick(lm.implies, lm.iff)(e.proposition(), e.proposition()),
    forall=lambda e: e.over(lm.forall, Parts.proposition),
    exists=lambda e: e.over(lm.exists, Parts.proposition),
    structure=lambda e: e.pick(lm.symmetric, lm.invertible, lm.orthogonal, lm.psd)(e.square(e.exact)),
    psd=lambda e: lm.psd((a := e.exact(e.length(), m)) @ a.T),
    pd=lambda e: lm.pd((a := e.exact(e.length(), m)) @ a.T),
)
WAYS = ARRAYS + COMPARISONS + CONNECTIVES


@st.composite
def expressions(draw, way, depths=(0, 1, 1, 2, 2, 1, 2)):
    """Expressions that are built in this way last, from operands that are built in any way."""
    parts = Parts(draw, draw(st.sampled_from(depths)))
    return way.build(parts, *parts.shape(way.ranks))


@st.composite
def batches(draw, node, least=0):
    """Sizes, values and laws for a node, as `Batch` takes them. The first sample shrinks towards all ones."""

    def halves(name, *shape):
        count = SAMPLES * math.prod(shape)
        drawn = np.frombuffer(draw(st.binary(min_size=count, max_size=count)), np.uint8).reshape(SAMPLES, *shape)
        offsets = np.random.default_rng([*name.encode()]).integers(8, size=drawn.shape)  # so that some stay generic
        offsets[0] = 5
        return ((drawn + offsets) % 8 - 3) / 2

    sizes = {"n": draw(st.sampled_from([2, 1, least, 3, least, 2, 3])), "m": draw(st.sampled_from([2, 1, 3]))}
    values, laws = {}, {}
    for leaf in walk([node]):
        if leaf.op is Op.VAR or (leaf.op is Op.LAW and leaf.data.family != "gaussian"):
            shape = [int(Batch(sizes, {}).value(length)[0]) for length in leaf.shape]
            if leaf.op is Op.VAR:
                values[leaf.name] = halves(leaf.name, *shape)
            else:
                half = halves(leaf.name, 2, *shape)
                laws[leaf.name] = np.concatenate([half, -half], axis=1), np.tile([1 / 8, 3 / 8], (SAMPLES, 2))
    return sizes, values, laws


def on_examples(count, check, label):
    """What `check(draw)` returns for so many examples, which the label decides. A failure is shrunk."""
    results = []

    @seed(repr(label))
    @settings(max_examples=count, deadline=None, database=None, suppress_health_check=HealthCheck)
    @given(st.data())
    def run(data):
        results.append(check(data.draw))

    run()
    return results


def beyond_floats():
    """One expression for each primitive that only the kernel evaluates."""
    x = lm.Vector("x", m)
    y = lm.relu(variable((m, m)) @ x)
    unknown = lm.Expr(make(Op.UNKNOWN, x.node, data="not known"))
    quantities = [lm.lipschitz(y, x), lm.gain(y, x), lm.linear_maps(y, x), lm.region_max(lm.total(lm.mask(y)), x)]
    return [*quantities, lm.forall(x, x @ x >= 0), unknown + x]


def exact_point(sizes, values, laws, k):
    """Sample k of a batch."""

    def exactly(array):
        return read(np.vectorize(Fraction, otypes=[object])(array)) if np.size(array) else array.astype(object)

    finite = {name: FiniteLaw(exactly(points[k]), exactly(weights[k])) for name, (points, weights) in laws.items()}
    return Point(sizes, {name: exactly(value[k]) for name, value in values.items()}, finite)
