"""Means in floating point. They are exact for finite laws and for polynomials, and else good to about three digits.

A mean repeats each point of the batch once for every node of a rule over the independent draws that it averages.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.polynomial import hermite_e, laguerre, legendre
from numpy.typing import NDArray

from lemmata.reader.formula.laws import CONTINUOUS, entry_of
from lemmata.reader.meaning.lengths import measure
from lemmata.reader.meaning.shapes import Term

if TYPE_CHECKING:
    from lemmata.reader.meaning.floats import Evaluator

Array = NDArray[np.float64]
Unit = tuple[int, int, int]  # one independent draw: its group, its number in a sample, and its entry

WEIGHTS = np.array([0.05, 0.1, 0.2, 0.3, 0.35])  # of the atoms of an unknown law
ROUGH = 3e-3  # the error of a grid
_MOST_ROWS, _FINEST, _MOST_NODES = 200_000, 4000, 12
_CENTRES = {"gaussian": 0.0, "uniform": 0.5, "exponential": 1.0, "rademacher": 0.0}
_GRIDS = {"gaussian": (-9, 9), "uniform": (0, 1), "exponential": (0, 24)}
_LINEAR = frozenset(["add", "neg", "T", "named", "trace", "total", "diag", "diagonal", "vec", "block", "pick", "sum"])
_PRODUCTS = frozenset(["mul", "matmul", "inner", "hadamard", "kron"])


class Drawn(NamedTuple):
    """Which node a draw is at in each row. The last node, -1, is the law's mean."""

    choice: NDArray[np.intp]
    nodes: Array  # of a standard law. Those of an unknown law are in the point


def degree(term: Term, counted: Sequence[str] = (*CONTINUOUS, "any", "bernoulli", "rademacher")) -> float:
    """A bound on its degree as a polynomial in the free draws of some families."""
    if term.op == "draw":
        return float(term.args[0].data.family in counted)
    if term.op == "mean":
        return degree(term.args[0], counted) if term.args[1:] else 0
    parts = [degree(arg, counted) for arg in term.args]
    if not any(parts) or term.op in _LINEAR or (term.op == "div" and not parts[1]):
        return max(parts, default=0)
    if term.op in _PRODUCTS:
        return sum(parts)
    if term.op in ("power", "matrix_power") and term.args[1].op == "number":
        base, power = term.args[0], term.args[1].data
        if base.data in ("abs", "2", "F") and base.op in ("function", "norm") and power % 2 == 0:
            spectral = base.data == "2" and 1 not in base.args[0].shape
            return math.inf if spectral else degree(base.args[0], counted) * float(power)
        return parts[0] * float(power) if power > 0 and power % 1 == 0 else math.inf
    return math.inf


def is_random(term: Term) -> bool:
    if term.op == "mean":
        return bool(term.args[1:])
    return term.op == "draw" or any(map(is_random, term.args))


def is_rough(term: Term) -> bool:
    return (term.op == "mean" and degree(term.args[0], CONTINUOUS) > 2 * _MOST_NODES) or any(map(is_rough, term.args))


@functools.lru_cache(maxsize=256)
def _nodes(family: str, count: int, grid: bool) -> tuple[Array, Array]:
    if grid:
        low, high = _GRIDS[family]
        x = low + (high - low) * (np.arange(count) + 0.5) / count
        weights = np.exp(-(x**2) / 2 if family == "gaussian" else -x * (family == "exponential"))
    elif family == "uniform":
        x, weights = legendre.leggauss(count)
        x = (x + 1) / 2
    else:
        x, weights = (hermite_e.hermegauss if family == "gaussian" else laguerre.laggauss)(count)
    return x, weights / weights.sum()


@functools.lru_cache(maxsize=256)
def _rule(counts: tuple[int, ...], order: int) -> tuple[NDArray[np.intp], Array]:
    """The nodes of each draw in each row, and a factor for each row's weight.

    At most `order` draws leave their means at once: the anchored ANOVA rule, which is exact up to degree 2 order + 1.
    """
    total, rows, factors = len(counts), [], list[int]()
    for size in range(order + 1) if order < total else [total]:
        factor = (-1) ** (order - size) * math.comb(total - size - 1, order - size) if order < total else 1
        for moved in itertools.combinations(range(total), size):
            lengths = [counts[at] for at in moved]
            if len(factors) + math.prod(lengths) > _MOST_ROWS // 4:
                raise ValueError(counts)
            block = np.full((math.prod(lengths), total), -1)
            block[:, moved] = np.indices(lengths).reshape(size, len(block)).T
            rows.append(block)
            factors += [factor] * len(block)
    return np.concatenate(rows), np.array(factors, dtype=float)


def _laws(value: Evaluator, units: dict[Unit, Term], most: float, rows: int) -> Iterator[tuple[Array, Array]]:
    """The nodes and the weights of each draw, for an integrand of some degree in the continuous ones."""
    grid, continuous = most > 2 * _MOST_NODES, sum(law.data.family in CONTINUOUS for law in units.values())
    if grid and continuous > 2:
        raise ValueError(continuous)
    for law in units.values():
        family = law.data.family
        if family in CONTINUOUS:
            count = min(_FINEST, int((_MOST_ROWS / rows / 2) ** (1 / continuous))) if grid else int(most) // 2 + 1
            if grid and count < 64:
                raise ValueError(count)
            nodes, weights = _nodes(family, count, grid)
        elif family == "bernoulli":
            p = value(law.args[0])[:, 0]
            nodes, weights = np.array([0.0, 1]), np.where((p >= 0) & (p <= 1), np.hstack([1 - p, p]), np.nan)
        else:
            nodes, weights = np.array([-1.0, 1]), np.full(2, 0.5) if family == "rademacher" else WEIGHTS
        yield np.append(nodes, _CENTRES.get(family, 0)), np.atleast_2d(weights)


def spread(value: Evaluator, terms: Sequence[Term], held: frozenset[int]) -> tuple[Evaluator, Array]:
    """An evaluator with a row for each point and node, and the weights by point. The `held` groups do not vary."""
    units: dict[Unit, Term] = {}
    dry = value.repeated(1)
    dry.met, dry.drawn = units, {}
    for term in terms:
        dry(term)
    if value.met is not None:
        value.met |= {unit: law for unit, law in units.items() if unit[0] in held}
    units = {unit: law for unit, law in units.items() if unit[0] not in held}
    laws = list(_laws(value, units, max(degree(term, CONTINUOUS) for term in terms), value.rows))
    counts, most = tuple(weights.shape[1] for _, weights in laws), max(map(degree, terms))
    order = len(counts) if math.prod(counts) <= 64 or most > 2 * len(counts) else max(1, int(most) // 2)
    choices, factors = _rule(counts, order)
    if value.rows * len(factors) > _MOST_ROWS:
        raise ValueError(counts)
    inner, weights = value.repeated(len(factors)), factors[None]
    for unit, (nodes, own), choice in zip(units, laws, choices.T, strict=True):
        inner.drawn[unit] = Drawn(np.tile(choice, value.rows), nodes)
        weights = weights * np.hstack([own, np.ones((len(own), 1))])[:, choice]
    return inner, weights


def mean(value: Evaluator, term: Term) -> Array:
    body, *given = term.args
    if not given and value.met is not None:  # a dry run needs only its shape
        return np.ones((1, *(measure(length, value.size) for length in term.shape)))
    if not given and value.outermost is not value:  # it is the same at every node of the means around it
        outer = value.outermost.repeated(1)
        outer.indices, outer.outermost = value.indices, outer
        found = mean(outer, term)
        return np.repeat(found, value.rows // outer.rows, axis=0) if len(found) > 1 else found
    inner, weights = spread(value, [body], frozenset(each.args[0].data.group for each in given))
    values = inner(body)
    values = np.broadcast_to(values, (inner.rows, *values.shape[1:])).reshape(value.rows, -1, *values.shape[1:])
    return np.asarray((values * weights[:, :, None, None]).sum(axis=1))


def _at(value: Evaluator, unit: Unit, law: Term) -> Drawn:
    if unit in value.drawn:
        return value.drawn[unit]
    if value.met is None:
        raise ValueError(unit)  # it stands outside every mean
    value.met[unit] = law
    return Drawn(np.full(value.rows, -1), np.array([_CENTRES.get(law.data.family, 0)]))


def _atom(atoms: Array, choice: NDArray[np.intp], outermost: int) -> Array:
    """Of an unknown law, whose atoms are given for each outermost point."""
    atoms = np.concatenate([atoms, np.tensordot(atoms, WEIGHTS, (1, 0))[:, None]], axis=1)
    return np.asarray(atoms[np.arange(len(choice)) // (len(choice) // outermost) % len(atoms), choice])


def draw(value: Evaluator, term: Term) -> Array:
    law, *index = term.args
    how, at = law.data, value.whole(index[0]) if index else 0
    number, shape = at if how.copies == "sample" else 0, [measure(length, value.size) for length in term.shape]
    outermost = value.outermost
    if how.family == "any" and not how.entries:
        atoms = outermost.values[term.data]
        choice = _at(value, (how.group, number, 0), law).choice
        return _atom(atoms[:, :, at] if how.copies == "joint" else atoms, choice, outermost.rows)
    found = [_at(value, (how.group, number, entry), law) for entry in range(math.prod(shape))]
    parameters = [value(each) for each in law.args]
    if how.family == "any":
        columns = [_atom(outermost.values[entry_of(term.data)], each.choice, outermost.rows) for each in found]
    elif how.family == "bernoulli":
        columns = [np.where(each.choice < 0, parameters[0].ravel(), each.choice) for each in found]
    else:
        columns = [each.nodes[each.choice] for each in found]
    return _scaled(how.family, np.stack(columns, axis=1).reshape(-1, *shape), parameters)


def _root(covariance: Array) -> Array:
    if covariance.shape[-1] == 1:
        return np.sqrt(covariance)
    values, vectors = np.linalg.eigh(np.nan_to_num(covariance))
    symmetric = np.abs(covariance - covariance.mT).max(axis=(1, 2), keepdims=True) < 1e-6
    roots = np.sqrt(np.where(np.abs(values) < 1e-10, 0, values))
    return np.where(symmetric, vectors * roots[:, None, :] @ vectors.mT, np.nan)


def _scaled(family: str, standard: Array, parameters: Sequence[Array]) -> Array:
    match family, parameters:
        case "gaussian", [centre, covariance]:
            root = _root(covariance)
            return np.asarray(centre + (root * standard if root.shape[-1] == 1 else root @ standard))
        case "uniform", [low, high]:
            return np.where(low <= high, low + (high - low) * standard, np.nan)
        case "exponential", [rate]:
            return np.where(rate > 0, standard / rate, np.nan)
    return standard


def divergence(value: Evaluator, term: Term) -> Any:
    """KL of two laws of one family, or of two vectors of weights."""
    first, second = term.args
    if first.op != "law":
        p, q = value(first), value(second)
        return (p * (np.log(p) - np.log(q))).sum(axis=(1, 2), keepdims=True)
    match first.data.family, [value(each) for law in term.args for each in law.args]:
        case "gaussian", [a, S, b, T]:
            inverse = np.linalg.inv(T)
            spread = np.trace(inverse @ S, axis1=1, axis2=2) - S.shape[-1] + np.log(np.linalg.det(T))
            return ((spread - np.log(np.linalg.det(S)))[:, None, None] + (b - a).mT @ inverse @ (b - a)) / 2
        case "bernoulli", [p, q]:
            return p * (np.log(p) - np.log(q)) + (1 - p) * (np.log(1 - p) - np.log(1 - q))
        case "exponential", [a, b]:
            return np.log(a) - np.log(b) + b / a - 1
    raise ValueError(first.data)
