"""Rational points that meet a statement's hypotheses, and what `plain_judge` finds at them."""

from __future__ import annotations

import contextlib
import functools
import math
import random
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from plain_judge import DIGITS, FLOATS, Floats, Interpreter, NoValue, Unsure, mp

from lemmata.language.core.node import Node, Op, peel, unwrap, walk
from lemmata.language.statement import Statement

EDGES = [0, 0, 1, 1, -1, 2, -2, 3, 12, -12, "1/2", "-1/2", "1/4", "3/4", "1/1000", "-1/1000", "99/100", "101/100"]
DRAWS = 30  # of one variable, until the hypotheses hold
VARIETY = 40  # the arrays of one style and shape
Shape = tuple[int, ...]


def _filled(shape: Shape, entry: Callable[[], Any]) -> np.ndarray:
    return np.array([Fraction(entry()) for _ in range(math.prod(shape))], object).reshape(shape)


def _orthogonal(n: int, rng: random.Random) -> np.ndarray:
    matrix = np.diag(_filled((n,), lambda: rng.choice([1, -1])))
    for _ in range(2):
        v = _filled((n,), lambda: rng.choice([-2, -1, 1, 2, 3]))
        matrix = matrix - 2 * np.outer(matrix @ v, v) / (v @ v)
    return matrix


ENTRIES: dict[str, Callable[[random.Random], Any]] = {
    "any": lambda rng: Fraction(rng.randint(-30, 30), 10),
    "whole": lambda rng: rng.randint(-2, 2),
    "edges": lambda rng: rng.choice(EDGES),
    "positive": lambda rng: Fraction(rng.randint(1, 40), 10),
    "above one": lambda rng: Fraction(rng.randint(10, 60), 10),
    "fraction": lambda rng: Fraction(rng.randint(1, 19), 20),
    "small": lambda rng: Fraction(rng.randint(-9, 9), 30),
    "not negative": lambda rng: rng.choice([0, 0, 1, 2, "1/2"]),
    "binary": lambda rng: rng.randint(0, 1),
    "signs": lambda rng: rng.choice([1, -1]),
}
OF_ARRAYS = ["constant", "zero", "weights", "sparse weights", "centred", "rising", "falling", "orthonormal"]
OF_MATRICES = ["column weights", "rank one", "upper", "lower", "diagonal", "identity"]
OF_SQUARES = ["skew", "doubly stochastic", *(f"spectrum {each}" for each in ENTRIES)]


def styles(shape: Shape) -> list[str]:
    if not shape or 0 in shape:
        return [*ENTRIES, "edges", "edges", "any"]
    square = len(shape) == 2 and shape[0] == shape[1]
    return [*ENTRIES, "any", *OF_ARRAYS, *OF_MATRICES * (len(shape) == 2), *OF_SQUARES * square]


@functools.cache
def drawn(style: str, shape: Shape, seed: int) -> np.ndarray:
    rng = random.Random(f"{style} {shape} {seed}")

    def of(entries: str, shape: Shape = shape) -> np.ndarray:
        return _filled(shape, lambda: ENTRIES[entries](rng))

    match style:
        case "constant" | "zero":
            return np.full(shape, of("edges", ())[()] * (style == "constant"), object)
        case "weights" | "sparse weights" | "column weights":
            x = of("binary" if style == "sparse weights" else "positive")
            x[..., rng.randrange(shape[-1])] += 1
            return x / x.sum(0 if style == "column weights" else -1, keepdims=True)
        case "centred":
            return (x := of("any")) - x.sum(0) / len(x)
        case "rising" | "falling":
            return np.sort(of(rng.choice(["positive", "fraction", "any"])), 0)[:: 1 if style == "rising" else -1]
        case "orthonormal" if len(shape) <= 2:
            return _orthogonal(max(shape), rng)[: math.prod(shape[:-1]), : shape[-1]].reshape(shape)
        case "rank one":
            return np.outer(of("whole", shape[:1]), of("any", shape[1:]))
        case "upper" | "lower" | "diagonal" | "identity":
            x = np.eye(*shape, dtype=int).astype(object) if style == "identity" else of(rng.choice(["any", "positive"]))
            x = x if style == "lower" else np.triu(x)
            return x if style == "upper" else np.tril(x)
        case "skew":
            return (x := of("any")) - x.T
        case "doubly stochastic":
            unit = np.eye(shape[0], dtype=int).astype(object)
            return sum(w * unit[rng.sample(range(shape[0]), shape[0])] for w in drawn("weights", (3,), seed))
        case _ if style.startswith("spectrum"):
            basis = _orthogonal(shape[0], random.Random(seed % 3))  # few bases, so that some pairs commute
            return basis * of(style.removeprefix("spectrum "), shape[:1]) @ basis.T
    return of(style if style in ENTRIES else "any")


class Point(NamedTuple):
    sizes: Mapping[str, int]
    values: Mapping[str, Any]  # exact
    tight: tuple[tuple[Node, Node], ...] = ()  # each variable is then put on the edge of a hypothesis, in this order

    def interpreter(self, numbers: Floats) -> Interpreter:
        values = {name: numbers.array(value) for name, value in self.values.items()}
        for variable, hypothesis in self.tight:
            values[variable.name] = values[variable.name].copy()
            with contextlib.suppress(NoValue, Unsure, ArithmeticError), np.errstate(all="raise", under="ignore"):
                _tighten(Interpreter(self.sizes, values, numbers), variable, hypothesis)
        return Interpreter(self.sizes, values, numbers)

    def outcome(self, statement: Statement, numbers: Floats) -> object:
        """That of the conclusion, or None if the hypotheses are not met."""
        at = self.interpreter(numbers)
        return at.outcome(statement.then) if all(at.outcome(each) is True for each in statement.given) else None


def _tighten(at: Interpreter, variable: Node, hypothesis: Node) -> None:
    """Where the variable or an entry of it is one side of a comparison, give it the value of the other side."""
    if (core := unwrap(hypothesis)).op is Op.FORALL:
        for i in at.span(core):
            with at.at(core.args[-2], i):
                _tighten(at, variable, core.body)
    elif core.op in (Op.EQ, Op.LE):
        for (array, indices), other in zip(map(peel, core.args), core.args[::-1], strict=True):
            if array is variable and len(other.shape) in (0, len(variable.shape) - len(indices)):
                for side in core.args:
                    at(side)
                at.values[variable.name][(*map(at.whole, indices), ...)] = at(other)
                at.known.clear()
                return


def _sizes(statement: Statement, rng: random.Random, reach: int) -> dict[str, int] | None:
    for _ in range(DRAWS):
        ranges = {x.name: (x.data.min, min(x.data.min + reach, x.data.max or math.inf)) for x in statement.sizes}
        sizes = {name: rng.randint(least, most) for name, (least, most) in ranges.items()}
        if all(Interpreter(sizes, {}, FLOATS).outcome(each) is True for each in statement.size_hypotheses):
            return sizes
    return None


def points(statement: Statement, rng: random.Random, tries: int) -> Iterator[Point]:
    """Each variable is drawn until the hypotheses on it and on those before it hold. Some tries come to nothing."""
    mentions = {h: {x for x in walk([h]) if x.op is Op.VAR} for h in statement.hypotheses}
    defined = {side for h in mentions if unwrap(h).op is Op.EQ for side in unwrap(h).args}
    worked: dict[Node, list[str]] = {x: [] for x in statement.variables}
    scalars = not any(node.shape for node in statement.nodes)
    for k in range(tries):
        if (sizes := _sizes(statement, rng, 0 if k == 0 else 20 if scalars and k % 3 == 0 else 2 + k % 2)) is None:
            sizes = _sizes(statement, rng, 5)
        if sizes is None:
            return
        order = sorted(statement.variables, key=lambda x: (x in defined, -len(x.shape) * (k % 4 > 0), rng.random()))
        point: Point | None = Point(sizes, {})
        for count, x in enumerate(order, 1):
            ready = [h for h, needed in mentions.items() if x in needed and needed <= {*order[:count]}]
            point = point and _extended(point, x, ready, worked[x], rng)
        if point:
            yield point


def _extended(point: Point, x: Node, ready: list[Node], worked: list[str], rng: random.Random) -> Point | None:
    try:
        shape = Interpreter(point.sizes, {}, FLOATS).shape(x)
    except NoValue:
        return None
    alike, options = [value for value in point.values.values() if np.shape(value) == shape], styles(shape)
    for _ in range(DRAWS):
        usual = [style for style in worked if style in options]
        style = rng.choice(usual if len(usual) > 2 and rng.random() < 0.6 else options)
        value = drawn(style, shape, rng.randrange(VARIETY))
        if alike and rng.random() < 0.25:  # equal to another, or above or below it
            value = rng.choice(alike) + rng.choice([0, 0, 1, -1, Fraction(-1, 10)]) * value
        tight = [(x, h) for h in ready if rng.random() < (0.8 if unwrap(h).op is Op.EQ else 0.25)]
        candidate = Point(point.sizes, {**point.values, x.name: value}, (*point.tight, *tight))
        at = candidate.interpreter(FLOATS) if ready else None
        if not at or all(at.outcome(each) is True for each in ready):
            worked += [style] * bool(ready)
            return candidate
    return None


def from_witness(witness: Mapping[str, Any]) -> Point:
    def read(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(read, value)]
        if not isinstance(value, dict):
            return Fraction(value)
        low, high, *poly = (DIGITS.number(Fraction(x)) for x in (*value["interval"], *value["poly"][::-1]))
        rising = mp.polyval(poly, high) > 0
        for _ in range(mp.prec + 20):
            middle = (low + high) / 2
            low, high = (low, middle) if (mp.polyval(poly, middle) > 0) == rising else (middle, high)
        return low

    return Point(witness["sizes"], {name: read(value) for name, value in witness["values"].items()})
