"""Draws values for the parameters of a program that meet the facts about them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from lemmata.language.core.construct import nonnegative
from lemmata.language.core.node import Kind, Op
from lemmata.symbolic.kernel.algebra.forms import Forms
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import used
from lemmata.symbolic.tactics.convexity.weights.program import Samples, evaluated, unknowns_of
from lemmata.symbolic.tactics.semidefinite import Floats

Constraint = tuple[Op, Number]  # the relation of 0 to a polynomial
DRAWS, KEPT, LOOKED_AT, SPREAD = 6000, 400, 40, 6
COUNTS = (0, 1, 1, 2, 2, 3, 4, 5, 6, 8, 11, 16)  # the values drawn for a size
_FUNCTIONS = {Op.POW: np.power, Op.EXP: np.exp, Op.LOG: np.log, Op.MAXIMUM: np.maximum}


def operands(forms: Forms, position: int) -> list[Number]:
    """What a parameter is a known function of, if it is one."""
    node = forms.nodes[position]
    forms_of_args = [forms.read(arg) for arg in node.args] if node.op in _FUNCTIONS else []
    return [] if any(map(forms.has_arrays, forms_of_args)) else forms_of_args


def closure(forms: Forms, parameters: Iterable[int]) -> set[int]:
    """The parameters, and those that they are functions of."""
    found = set(parameters)
    while more := {k for each in found for x in operands(forms, each) for k in unknowns_of(x)} - found:
        found |= more
    return found


@np.errstate(all="ignore")
def drawn(
    forms: Forms, parameters: Iterable[int], constraints: Sequence[Constraint], fixed: Mapping[int, float] | None = None
) -> Samples | None:
    """Samples well inside the constraints, or failing that on their boundary. None if no draw meets them."""
    positions = closure(forms, [*parameters, *(k for _, x in constraints for k in unknowns_of(x))])
    rng, values = np.random.default_rng(len(positions)), dict[int, Floats]()
    free = sorted(k for k in positions if not operands(forms, k))
    for k in free:
        node = forms.nodes[k]
        if node.kind is Kind.INTEGER:
            least, most = node.data[1:] if node.op is Op.SIZE else (None, None)
            values[k] = np.clip(rng.choice(COUNTS, DRAWS) + 0.0, least, most or np.inf)
        else:
            signs = 1 if nonnegative(node) else rng.choice([1, -1], DRAWS, p=[0.85, 0.15])
            values[k] = np.exp(rng.normal(-0.2, 0.9, DRAWS)) * signs
    held = {k: np.full(DRAWS, x) for k, x in (fixed or {}).items() if k in free}
    values |= held
    for op, x in constraints:
        if op is Op.EQ and (options := [k for k in used(x.top) if k in free and k not in held]):
            _complete(forms, positions, values)
            held[options[0]] = values[options[0]] = _root(forms, x, options[0], values, rng)
    _complete(forms, positions, values)
    gaps = [(op, evaluated(x, values)) for op, x in constraints]
    for margin in (0.02, -1e-9):
        met: NDArray[np.bool_] = np.all([np.ones(DRAWS, bool), *map(np.isfinite, values.values())], axis=0)
        for (op, gap), (_, x) in zip(gaps, constraints, strict=True):
            whole = all(forms.nodes[k].kind is Kind.INTEGER for k in unknowns_of(x))
            met &= (
                abs(gap) < 1e-9 if op is Op.EQ else gap > max(margin, 0) if op is Op.LT else gap >= margin * (not whole)
            )
        if met.sum() >= (12 if margin > 0 else 1):
            return _spread({k: column[met][:KEPT] for k, column in values.items()})
    return None


def _spread(samples: Samples) -> Samples:
    """The same samples, the first few of which differ most in the signs and sizes of their parameters."""
    places = np.arcsinh(4 * np.array([*samples.values(), np.zeros(count(samples))]).T[:LOOKED_AT])
    order = [0]
    for _ in range(min(SPREAD, len(places)) - 1):
        nearest = np.sqrt(abs(places[:, None] - places[order])).sum(axis=2).min(axis=1)
        order.append(int(nearest.argmax()))
    return rows(samples, [*dict.fromkeys([*order, *range(count(samples))])])


def _complete(forms: Forms, positions: set[int], values: dict[int, Floats]) -> None:
    """Work out the parameters that are functions of others."""
    pending = [k for k in positions if operands(forms, k)]
    for k in pending:
        values.pop(k, None)
    while ready := [
        k for k in pending if k not in values and all(unknowns_of(x) <= {*values} for x in operands(forms, k))
    ]:
        for k in ready:
            args = [np.resize(evaluated(x, values), DRAWS) for x in operands(forms, k)]
            values[k] = _FUNCTIONS[forms.nodes[k].op](*args)


def _root(forms: Forms, x: Number, position: int, values: Samples, rng: np.random.Generator) -> Floats:
    """A value of one parameter that makes a polynomial of at most the second degree in it 0."""
    parts = forms.split(forms.ring.ratio(x.top, forms.ring.one), [position])
    c, b, a = (evaluated(parts.get((position,) * power, 0), values) for power in range(3))
    root: Floats = np.where(a == 0, -c / b, (-b + rng.choice([1, -1], DRAWS) * np.sqrt(b * b - 4 * a * c)) / (2 * a))
    return root


def rows(samples: Samples, chosen: Sequence[int]) -> Samples:
    return {k: column[list(chosen)] for k, column in samples.items()}


def count(samples: Samples) -> int:
    return len(next(iter(samples.values()), [0.0]))
