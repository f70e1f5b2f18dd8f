"""Hypothesis strategies for statements that are true or nearly so, and an exact search for a point that breaks one."""

import itertools
import random

import numpy as np
from hypothesis import strategies as st
from identities import BY_INDUCTION, OF_MATRICES, OF_SUMS

import lemmata as lm
from lemmata.language.core.binding import rebuild, substitute
from lemmata.language.core.construct import ONE, const, make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import DEFINED, Expr
from lemmata.language.core.node import BINDS, Kind, Op, walk
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, judge
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point, read


def stated(given, then):
    return lm.Theorem("claim", given=given, then=then).cases[0].statement


def pick(draw, options):
    """One of the options, shrinking towards the first. `sampled_from` would compare them, which expressions refuse."""
    return options[draw(st.integers(0, len(options) - 1))]


def one_in(draw, n):
    """Shrinks towards False."""
    return draw(st.sampled_from([False] * (n - 1) + [True]))


def some(draw, options, most):
    return [options[k] for k in draw(st.lists(st.integers(0, len(options) - 1), max_size=most, unique=True))]


@st.composite
def mutated(draw, statement):
    """The statement with one slip: an operand, a sign, an offset, a lost hypothesis or a size that may be 0."""
    given, then = list(statement.given), statement.then
    if one_in(draw, 3):
        size = pick(draw, statement.sizes)
        empty = {size: make(Op.SIZE, data=size.data._replace(min=0))}
        return Statement(tuple(substitute(each, empty) for each in given), substitute(then, empty))
    if given and one_in(draw, 3):
        given.pop(pick(draw, range(len(given))))
        return Statement(tuple(given), then)
    roots = [*given, then]
    k = pick(draw, [-1, -1, pick(draw, range(len(roots)))])
    try:
        roots[k] = _slipped(roots[k], statement, draw)
    except SpecError:
        return statement
    return Statement(tuple(roots[:-1]), roots[-1]) if roots[k].kind is Kind.TRUTH else statement


def _slipped(node, statement, draw):
    """Goes down a random path, and rebuilds defined operations from their operands."""
    define = DEFINED.get(node.key)
    args = list(node.args[1:] if define else node.args)
    places = [k for k in range(len(args)) if not len(args) - 1 - BINDS.get(node.op, 0) <= k < len(args) - 1]
    if node.op is Op.VAR or (node.key and not define):
        places = []
    if places and (node.kind is Kind.TRUTH or not one_in(draw, 5)):
        k = pick(draw, places)
        args[k] = _slipped(args[k], statement, draw)
        return define(*map(Expr, args)).node if define else rebuild(node, args)
    if node.kind is Kind.TRUTH:
        return node
    options = [make(Op.NEG, node), make(Op.ADD, node, ONE), make(Op.SUB, node, ONE), make(Op.MUL, const(2), node)]
    options += [x for x in walk([statement.then]) if x.shape == node.shape and x.kind is node.kind and not x.loose][:6]
    if len(node.shape) == 2:
        options += [make(Op.TRANSPOSE, node)] * 3
    if len(node.args) == 2 and node.op not in (Op.VAR, Op.NAMED, Op.INDEX):
        options += [rebuild(node, node.args[::-1])] * 3
    return pick(draw, options)


@st.composite
def textbook(draw):
    """A textbook identity with one slip or two."""
    identities = OF_MATRICES | OF_SUMS | BY_INDUCTION
    statement = draw(mutated(stated(*identities[draw(st.sampled_from(list(identities)))])))
    return draw(mutated(statement)) if one_in(draw, 3) else statement


@st.composite
def of_matrices(draw):
    """A random expression, against what laws of algebra make of it. A few of the laws are wrong."""
    n, m = (lm.Size(name, min=pick(draw, [0, 1, 1])) for name in "nm")
    sizes = {"n": n, "m": m, "1": lm.constant(1)}
    a = lm.Real("a")

    def slip():
        return int(one_in(draw, 8))

    def pair(rows, columns, depth):
        inner, square = pick(draw, "nm1"), rows == columns
        if depth == 0:
            leaf = lm.Matrix(pick(draw, "AB") + rows + columns, sizes[rows], sizes[columns])
            leaf = pick(draw, [leaf, leaf, lm.ones(*leaf.shape), lm.eye(sizes[rows]) if square else leaf])
            return leaf, leaf.T if square and slip() else leaf
        (X, X2), (Y, Y2) = pair(rows, inner, depth - 1), pair(inner, columns, pick(draw, range(depth)))
        (Z, Z2), (S, S2) = pair(rows, columns, 0), pair(rows, rows, 0)
        k, (column, _) = sizes[inner], pair(rows, "1", 0)
        v = column[:, 0]
        laws = [
            lambda: (X @ Y, Y2 @ X2 if rows == inner == columns and slip() else X2 @ Y2),
            lambda: ((Y.T @ X.T).T - Z, -(Z2 - X2 @ Y2)),
            lambda: (S @ (X @ Y + Z), S2 @ X2 @ Y2 + (Z2 if slip() else S2 @ Z2)),
            lambda: (lm.trace(X @ Y @ Z.T) * Z, lm.total(X2 * (Z2 @ Y2.T)) * Z2),
            lambda: (a * X @ Y / a, X2 @ Y2),
            lambda: (lm.total(lm.ones(k)) / lm.maximum(k, 1) * Z, Z2),
            lambda: (lm.Sum(1, k, lambda _: Z / k), Z2),
            lambda: (lm.Sum(0, k - 1 - slip(), lambda i: lm.outer(X[:, i], Y[i])), X2 @ Y2),
            lambda: (lm.entries(*Z.shape, lambda i, j: X[i] @ Y[:, j]), X2 @ Y2),
            lambda: (lm.block([X, Z]) @ lm.block([[Y], [lm.eye(sizes[columns])]]), X2 @ Y2 + Z2),
            lambda: (lm.concat([X @ Y, Z])[: sizes[rows]], Z2 if slip() else X2 @ Y2),
            lambda: (lm.inv(S) @ S @ Z, Z2),
            lambda: (lm.pinv(S) @ S @ Z, Z2),
            lambda: (lm.det(S @ S.T) * Z, lm.det(S2) ** 2 * Z2),
            lambda: (lm.det(-S) * Z, lm.det(S2) * Z2),
            lambda: (lm.diag(lm.relu(v)) @ Z, lm.diag(lm.mask(-v if slip() else v)) @ lm.diag(v) @ Z2),
            lambda: (lm.diag(v) @ lm.diag(v) @ Z, lm.diag(v if slip() else v * v) @ Z2),
            lambda: (lm.diag(v) @ S @ Z, S2 @ lm.diag(v) @ Z2),
            lambda: (abs(X @ Y), lm.relu(X2 @ Y2) + lm.relu(-X2 @ Y2)),
            lambda: (lm.kron(X, S).T[:k, : sizes[rows]].T @ Y, X2 @ Y2),
            lambda: (S @ S @ Z, (lm.trace(S2) * S2 - lm.det(S2) * lm.eye(sizes[rows])) @ Z2),  # only for 2 × 2
        ]
        return pick(draw, laws)()

    left, right = pair(pick(draw, "nm"), pick(draw, "nm1"), pick(draw, [1, 1, 2]))
    A, B = lm.Matrix("Ann", n, n), lm.Matrix("Bnn", n, n)
    facts = [lm.symmetric(A), A @ B == B @ A, lm.orthogonal(B), A @ A == A, lm.invertible(A), a != 0]
    facts += [lm.Matrix("Anm", n, m) @ lm.Matrix("Amn", m, n) == lm.eye(n)]
    return stated(some(draw, facts, 2), left == right)


@st.composite
def of_sums(draw):
    """One sum against another, after a change of index that may or may not be one-to-one."""
    n, m = (lm.Size(name, min=pick(draw, [0, 1, 1])) for name in "nm")
    length = pick(draw, [n, n, n * m, n + m])
    x, y, A = lm.Vector("x", length), lm.Vector("y", length), lm.Matrix("A", length, length)

    def summand():
        guard = pick(draw, [lambda i, j: i <= j, lambda i, j: i != j, lambda i, j: (i + 1) % length == j])
        late = pick(draw, [lambda i, j: i < m, lambda i, j: (i < 100) | (j == 0), lambda i, j: i % 2 == j % 2])
        return pick(
            draw,
            [
                lambda i, j: A[i, j],
                lambda i, j: x[i] * y[j],
                lambda i, j: x[i] * x[j] * (i + j),
                lambda i, j: x[(i + j) % length] * y[j],
                lambda i, j: x[(i - j) % length] / length,
                lambda i, j: lm.relu(x[i] - y[j]),
                lambda i, j: lm.cases((guard(i, j), x[i] * x[j]), otherwise=0),
                lambda i, j: lm.cases((late(i, j), x[i]), otherwise=y[j]),
                lambda i, j: x[i],
            ],
        )

    def whole(f):
        return lm.Sum(0, length - 1, f)

    def reordered(f):
        c = pick(draw, [0, 1, 2, m])
        return pick(
            draw,
            [
                lambda: whole(f),
                lambda: whole(lambda i: f(length - 1 - i)),
                lambda: whole(lambda i: f((c + pick(draw, [1, -1, 2, n]) * i) % length)),
                lambda: whole(lambda i: f(i // 2)),
                lambda: whole(lambda i: f(i % pick(draw, [n, 101, length]))),
                lambda: whole(lambda i: f(i % n * m + i // n)),
                lambda: lm.Sum(c, length - pick(draw, [1, 1, 2]) + c, lambda i: f(i - c)),
                lambda: lm.Sum(0, c - 1, f) + lm.Sum(c, length - 1, f),
                lambda: lm.Sum(0, n - 1, lambda a: lm.Sum(0, m - 1, lambda b: f(a * pick(draw, [m, m, n]) + b))),
                lambda: whole(lambda i: lm.Sum(0, pick(draw, [length, m]) - 1, lambda k: lm.eye(length)[i, k] * f(k))),
                lambda: whole(lambda i: lm.cases((i < 100, f(i)), otherwise=0)),
            ],
        )()

    f = summand()
    halves = lambda: whole(lambda i: lm.Sum(0, i - pick(draw, range(2)), lambda j: f(i, j) + f(j, i)))  # noqa: E731
    right = pick(
        draw,
        [
            lambda: reordered(lambda i: reordered(lambda j: f(i, j))),
            lambda: whole(lambda j: reordered(lambda i: f(i, j))),
            lambda: reordered(lambda i: whole(lambda j: f(i, (j + pick(draw, [i, 2 * i, j])) % length))),
            lambda: halves() + pick(draw, [1, -1]) * whole(lambda i: f(i, i)),
        ],
    )()
    facts = [m <= n, n >= 2, lm.symmetric(A), lm.total(x) == 1, lm.forall(1, length - 1, lambda i: y[i] == x[i])]
    return stated(some(draw, facts, 1), whole(lambda i: whole(lambda j: f(i, j))) == right)


def outcomes(statement, tries=30):
    """What the kernel says at points that are small, structured and often singular, and at one that is long."""
    rng = random.Random(statement.digest)
    names = [size.name for size in statement.sizes]
    choices = [{size.name: rng.randint(size.data.min, 3) for size in statement.sizes} for _ in range(tries)]
    long = any(node.op is Op.CONST and node.data >= 100 for node in statement.nodes)
    for sizes in [*choices, *[dict.fromkeys(names, 1) | {"n": 103}] * long]:
        try:
            shapes = {x.name: Evaluator(Point(sizes)).shape(x) for x in statement.variables}
        except Missing:
            continue
        values = {name: _array(shape, rng) for name, shape in shapes.items()}
        yield judge(statement, Point(sizes, values)).outcome


def _array(shape, rng):
    entries = [rng.choice([-2, -1, 0, 1, 1, 2, 3]) for _ in itertools.product(*map(range, shape))]
    a = np.array(entries, dtype=int).reshape(shape)
    if len(shape) == 2 and rng.random() < 0.6:
        unit = np.eye(*shape, dtype=int)
        square = [a + a.T, a - a.T, np.triu(a), a @ a.T + unit] if shape[0] == shape[1] else []
        a = rng.choice([unit, unit, np.roll(unit, 1, axis=0), 0 * a, *square])
    return read(a) if a.size else a.astype(object)
