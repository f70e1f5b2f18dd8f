"""True claims for each method, and a seeded source of claims that are one or two edits away from them."""

import random

from textbook import TEXTBOOK, A, S, n, x, y

import lemmata as lm
from lemmata.language.core.binding import bind, opened, rebuild, substitute
from lemmata.language.core.construct import all_of, const, make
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


def edited(node, rng, leaves):
    """One edit, somewhere under the node. An edit inside a definition drops its name."""
    if node.op is Op.NAMED and node.key and node.args[1:] and node.kind is not Kind.TRUTH and rng.random() < 0.7:
        operand = rng.choice(node.args[1:])
        if operand.op is not Op.CONST and not operand.static:
            other = edited(operand, rng, leaves)
            return substitute(node, {operand: other}) if other.shape == operand.shape else node
    if node.op is Op.NAMED:
        return edited(node.args[0], rng, leaves) if node.key not in ("psd", "pd") else lm.symmetric(S).node
    if node.op in BINDS and rng.random() < 0.85:
        (variables, body), operands = opened(node), list(node.args[: -1 - BINDS[node.op]])
        if node.op in (Op.SUM, Op.FORALL, Op.MAX) and rng.random() < 0.3:
            end = rng.randrange(2)
            operands[end] = make(Op.ADD, operands[end], const(rng.choice([-1, 1])))
            return bind(node.op, operands, variables, body)
        return bind(node.op, operands, variables, edited(body, rng, leaves))
    if node.args and node.op not in (*BINDS, Op.VAR, Op.BOUND) and rng.random() < 0.75:
        args, at = list(node.args), rng.randrange(len(node.args))
        args[at] = edited(args[at], rng, leaves)
        return rebuild(node, args)
    options = [make(SWAPS[node.op], *node.args)] * 3 if node.op in SWAPS else []
    options += [make(node.op, *node.args[::-1])] * 2 if node.op in (*SWAPS, Op.MATMUL) else []
    if node.kind is Kind.TRUTH:
        return rng.choice(options or [make(Op.NOT, node)])
    e = lm.Expr(node)
    options += [other.node for other in (e + 1, e - 1, -e, 2 * e, e * lm.cases((n > 100, 2), otherwise=1))]
    options += [leaf for leaf in leaves if leaf.shape == node.shape and leaf.kind is node.kind]
    if node.kind is Kind.REAL:
        options += [
            other.node for other in (e * 0.99, e / 2, abs(e), e.T, e * (n - 1) / (n - 1), e * lm.minimum(n - 1, 1))
        ]
    return rng.choice(options)


def near_miss(true, rng):
    given, then = list(true.given), true.then
    leaves = [*true.sizes, *true.variables]
    for _ in range(rng.choice([1, 1, 1, 2])):
        kind = rng.random()
        if kind < 0.15 and given:
            given.pop(rng.randrange(len(given)))
        elif kind < 0.3 and given:
            at = rng.randrange(len(given))
            given[at] = edited(given[at], rng, leaves)
        elif kind < 0.4:  # sums that may be empty, and laws that need not be symmetric
            looser = {size: lm.Size(size.name, min=0).node for size in true.sizes[:1]}
            looser |= {law: make(Op.LAW, *law.args, data=law.data._replace(family="any")) for law in true.laws}
            old = rng.choice(list(looser) or [then])
            *given, then = (substitute(each, {old: looser.get(old, old)}) for each in (*given, then))
            break
        else:
            then = edited(then, rng, leaves)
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


def false_claims(family, count, seed=0):
    """Near-misses that exact evaluation breaks, each with the point that breaks it and the claim that it came from."""
    rng, seen = random.Random(seed), set()
    truths = [statement_of(*claim) for claim in FAMILIES[family].values()]
    while count:
        true = rng.choice(truths)
        try:
            statement = near_miss(true, rng)
        except SpecError:
            continue
        whole = all_of([*statement.given, statement.then])
        if whole in seen or any(
            node.op is Op.MISFIT or node.requires for node in walk([whole]) if node.op is not Op.FIT
        ):
            continue
        seen.add(whole)
        small = {size.name: rng.randint(1, 3) for size in statement.sizes} if family == "squares" else None
        if point := counterexample(statement, rng, small):
            count -= 1
            yield statement, point, true
