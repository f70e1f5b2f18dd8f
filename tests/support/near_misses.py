"""True claims for each method, and a strategy for false claims that are one or two edits away from them."""

import random

from hypothesis import assume, reject
from hypothesis import strategies as st
from textbook import TEXTBOOK, A, S, n, x, y

import lemmata as lm
from lemmata.language.core.binding import bind, opened, rebuild, substitute
from lemmata.language.core.construct import const, make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.node import BINDS, Kind, Op, walk
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, Outcome, judge
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point, read

d, k, r = lm.sizes("d k r")
a, b, c = lm.Real("a"), lm.Real("b"), lm.Real("c")


def every(lo, hi, f):
    return lm.forall(lo, hi, f)


def matrix(f, size=n):
    return lm.entries(size, size, f)


def band(*values):
    return matrix(lambda i, j: lm.cases(*((i - j == offset, value) for offset, value in values), otherwise=0))


SECOND = band((0, 2), (1, -1), (-1, -1))
GREEN = matrix(lambda i, j: (lm.minimum(i, j) + 1) * (n - lm.maximum(i, j)) / (n + 1))
FIRST, LOWER = band((0, 1), (1, -1)), matrix(lambda i, j: lm.cases((j <= i, 1), otherwise=0))
STRIDED = band((0, 1), (d, -1))
COMB = matrix(lambda i, j: lm.cases(((j <= i) & ((i - j) % d == 0), 1), otherwise=0))
RAMP = matrix(lambda i, j: lm.cases(((j <= i) & ((i - j) % d == 0), (i - j) // d + 1), otherwise=0))
CYCLE = matrix(lambda i, j: lm.cases((j == (i + 1) % n, 1), otherwise=0))
PICK = lm.entries(r, n, lambda i, j: lm.cases((j == d * i, 1), otherwise=0))

SCALARS = {
    "row of a flat index": ([], every(0, n * k - 1, lambda i: (0 <= i // n) & (i // n < k))),
    "remainder": ([], every(-n, n, lambda i: (i % d >= 0) & (i // d * d + i % d == i))),
    "negative divisor": ([], every(-n, n, lambda i: (i % -d <= 0) & (i // -d == -i // d))),
    "windows fit": ([r <= n], every(0, (n - r) // d, lambda i: i * d + r <= n)),
    "there and back": ([], every(0, n - 1, lambda i: ((i - k) % n + k) % n == i)),
    "quotient": ([b != 0], a / b * b + c == a + c),
    "guarded quotient": ([], lm.cases((b == 0, 1), otherwise=b / b) == 1),
    "either has a value": ([], (b == 0) | (a / b * b == a)),
    "means": ([a >= 0, b >= 0], lm.sqrt(a * b) <= (a + b) / 2),
    "root": ([], lm.sqrt(a**2) == abs(a)),
    "power": ([a >= 1], a**n >= 1),
    "logarithm": ([a > 0], (lm.log(a) <= a - 1) & (lm.exp(lm.log(a)) == a)),
    "slope": ([0 <= a, a <= 1], abs(lm.leaky_relu(b, a) - lm.leaky_relu(c, a)) <= abs(b - c)),
    "mask": ([], lm.mask(x) * x == lm.relu(x)),
    "entries": ([x > 0, y >= x], y / x >= 1),
    "an entry": ([x >= 1], x[0] + x[n - 1] >= 2),
    "symmetry": ([lm.symmetric(S)], S[0, n - 1] == S[n - 1, 0]),
    "exists": ([x[0] > 1], lm.exists(0, n - 1, lambda i: x[i] > 1)),
    "listed": ([n <= 2], lm.constant([[1, 2], [3, 4]])[n - 1, 0] == 2 * n - 1),
}
CASES = {
    "green": ([], SECOND @ GREEN == lm.eye(n)),
    "differences": ([], FIRST @ LOWER == lm.eye(n)),
    "strided differences": ([], STRIDED @ COMB == lm.eye(n)),
    "ramp": ([], STRIDED @ RAMP == COMB),
    "cycle": ([], CYCLE @ CYCLE.T == lm.eye(n)),
    "sampling": ([d * (r - 1) < n], PICK @ PICK.T == lm.eye(r)),
    "parameters": ([], band((0, a), (1, b)) @ band((0, a), (1, -b)) == band((0, a * a), (2, -b * b))),
    "on a vector": ([], every(1, n - 1, lambda i: (FIRST @ x)[i] == x[i] - x[i - 1])),
    "row sums": ([], lm.norm(SECOND, float("inf")) <= 4),
    "spectrum": ([], lm.lambda_max(SECOND) <= 4),
}
SQUARES = {
    "cauchy-schwarz": ([], (x @ y) ** 2 <= (x @ x) * (y @ y)),
    "quartic": ([], a**4 + b**4 + c**4 + 1 >= 4 * a * b * c),
    "cubic": ([a >= 0, b >= 0, c >= 0], a**3 + b**3 + c**3 >= 3 * a * b * c),
    "strict": ([], x @ x + n > lm.total(x)),
    "simplex": ([x >= 0, lm.total(x) == 1], (x @ x <= 1) & (x @ x >= 1 / n)),
    "trace": ([], lm.trace(S @ S) <= lm.norm(S) ** 2),
    "image": ([], lm.norm(A @ x) ** 2 <= lm.norm(A) ** 2 * lm.norm(x) ** 2),
}
FAMILIES = {"scalars": SCALARS, "cases": CASES, "inequalities": TEXTBOOK, "squares": SQUARES}


def statement_of(given, then):
    return Statement(tuple(hypothesis.node for hypothesis in given), then.node)


SWAPS = {Op.ADD: Op.SUB, Op.SUB: Op.ADD, Op.LE: Op.LT, Op.LT: Op.LE, Op.EQ: Op.LE, Op.MUL: Op.ADD, Op.AND: Op.OR,
         Op.OR: Op.AND, Op.FLOORDIV: Op.MOD, Op.MOD: Op.FLOORDIV, Op.DIV: Op.MUL, Op.MAXIMUM: Op.ADD}  # fmt: skip


def positions(items):
    return st.integers(0, len(items) - 1)


def usually(draw, tenths):
    """True so many times in ten. It shrinks to False, which stops an edit from going deeper."""
    return draw(st.sampled_from([False] * (10 - tenths) + [True] * tenths))


@st.composite
def edits(draw, node, leaves):
    """The node with one edit, somewhere under it. An edit inside a definition drops its name."""
    if node.op is Op.NAMED and node.key and node.args[1:] and node.kind is not Kind.TRUTH and usually(draw, 7):
        operand = draw(st.sampled_from(node.args[1:]))
        if operand.op is not Op.CONST and not operand.static:
            other = draw(edits(operand, leaves))
            return substitute(node, {operand: other}) if other.shape == operand.shape else node
    if node.op is Op.NAMED:
        return draw(edits(node.args[0], leaves)) if node.key not in ("psd", "pd") else lm.symmetric(S).node
    if node.op in BINDS and usually(draw, 8):
        (variables, body), operands = opened(node), list(node.args[: -1 - BINDS[node.op]])
        if node.op in (Op.SUM, Op.FORALL, Op.MAX) and not usually(draw, 7):
            end = draw(st.integers(0, 1))
            operands[end] = make(Op.ADD, operands[end], const(draw(st.sampled_from([-1, 1]))))
            return bind(node.op, operands, variables, body)
        return bind(node.op, operands, variables, draw(edits(body, leaves)))
    if node.args and node.op not in (*BINDS, Op.VAR, Op.BOUND) and usually(draw, 7):
        args, at = list(node.args), draw(positions(node.args))
        args[at] = draw(edits(args[at], leaves))
        return rebuild(node, args)
    return draw(st.sampled_from(replacements(node, leaves)))


def replacements(node, leaves):
    """What a slip might put in the node's place. One that is listed several times is that much likelier."""
    options = [make(SWAPS[node.op], *node.args)] * 3 if node.op in SWAPS else []
    options += [make(node.op, *node.args[::-1])] * 2 if node.op in (*SWAPS, Op.MATMUL) else []
    if node.kind is Kind.TRUTH:
        return options or [make(Op.NOT, node)]
    e = lm.Expr(node)
    others = [e + 1, e - 1, -e, 2 * e, e * lm.cases((n > 100, 2), otherwise=1)]
    if node.kind is Kind.REAL:
        others += [e * 0.99, e / 2, abs(e), e.T, e * (n - 1) / (n - 1), e * lm.minimum(n - 1, 1)]
    alike = [leaf for leaf in leaves if leaf.shape == node.shape and leaf.kind is node.kind]
    return options + [other.node for other in others] + alike


@st.composite
def near_misses(draw, true):
    """The statement with one or two edits."""
    given, then = list(true.given), true.then
    leaves = [*true.sizes, *true.variables]
    for _ in range(draw(st.sampled_from([1, 1, 1, 2]))):
        change = draw(st.sampled_from(["conclusion"] * 6 + ["drop", "hypothesis"] * 2 * bool(given) + ["widen"]))
        if change == "conclusion":
            then = draw(edits(then, leaves))
        elif change == "drop":
            given.pop(draw(positions(given)))
        elif change == "hypothesis":
            at = draw(positions(given))
            given[at] = draw(edits(given[at], leaves))
        else:  # sums that may be empty, and laws that need not be symmetric
            wider = {size: lm.Size(size.name, min=0).node for size in true.sizes[:1]}
            wider |= {law: make(Op.LAW, *law.args, data=law.data._replace(family="any")) for law in true.laws}
            old = draw(st.sampled_from(list(wider) or [then]))
            *given, then = (substitute(each, {old: wider.get(old, old)}) for each in (*given, then))
            break
    return Statement(tuple(given), then)


def values_for(shape, rng):
    """Small integers, often made to meet the usual hypotheses."""
    style = rng.choice(["any", "any", "positive", "simplex", "unit", "gram", "gram", "zero", "half"])

    def draw(shape):
        if shape:
            return [draw(shape[1:]) for _ in range(shape[0])]
        return {"zero": 0, "half": "1/2", "positive": rng.randint(1, 3), "simplex": rng.randint(1, 3)}.get(
            style, rng.randint(-2, 2)
        )

    value = read(draw(shape))
    if 0 in shape or not shape:
        return value
    if style == "simplex":
        return value / value.sum()
    if style == "unit":
        value = value * 0
        value.flat[rng.randrange(value.size)] = read(1)
    return value @ value.T if style == "gram" and len(shape) == 2 and shape[0] == shape[1] else value


def counterexample(statement, rng, fixed=None):
    """A point at which exact evaluation finds the hypotheses true and the claim false."""
    late = any(node.op is Op.CONST and node.data == 100 for node in statement.nodes)
    for trial in range(40):
        sizes = {size.name: rng.randint(size.data.min, 4 if statement.variables else 6) for size in statement.sizes}
        sizes |= fixed or ({"n": 101} if late and trial % 20 == 0 else {})
        try:
            shapes = {leaf: Evaluator(Point(sizes)).shape(leaf) for leaf in (*statement.variables, *statement.laws)}
        except Missing:
            continue
        values = {leaf.name: values_for(shapes[leaf], rng) for leaf in statement.variables}
        laws = {}
        for law in statement.laws:
            points = [values_for(shapes[law], rng) for _ in range(2)]
            points += [-point for point in points] if law.data.family == "symmetric" else []
            laws[law.name] = FiniteLaw(read(points), read([f"1/{len(points)}"] * len(points)))
        point = Point(sizes, values, laws)
        if judge(statement, point, steps=400_000).outcome is Outcome.REFUTED:
            return point
    return None


@st.composite
def false_claims(draw, family):
    """A near miss that exact evaluation breaks, the point that breaks it, and the true claim that it came from."""
    true = statement_of(*FAMILIES[family][draw(st.sampled_from(list(FAMILIES[family])))])
    try:
        statement = draw(near_misses(true))
    except SpecError:
        reject()
    nodes = walk([*statement.given, statement.then])
    assume(not any(node.op is Op.MISFIT or node.requires for node in nodes if node.op is not Op.FIT))
    small = {size.name: draw(st.integers(1, 3)) for size in statement.sizes} if family == "squares" else None
    point = counterexample(statement, random.Random(statement.digest), small)
    assume(point is not None)
    return statement, point, true
