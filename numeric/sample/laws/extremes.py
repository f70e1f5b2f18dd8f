"""Random laws of the kinds at which inequalities of probability are tight."""

from __future__ import annotations

import numpy as np

from lemmata.language.core.node import Node, Op
from lemmata.numeric.sample.layout import Layout, Rows

_SHARES = np.array([0.4, 0.25, 0.25, 0.15, 0.12])  # of the rows, for each treatment
_SIGNS = np.array([1.0, 1.0, 1.0, -1.0, 0.0, 0.0])


def reshape(layout: Layout, law: Node, rows: Rows, rng: np.random.Generator) -> None:
    """Give some rows a law with two atoms, atoms at the values of variables, equal weights, or a rare atom."""
    table, count = layout.part(rows, law), len(rows)
    atoms, weights = table[..., :-1], table[..., -1]
    two, tied, equal, rare, heavy = rng.random((5, count)) < _SHARES[:, None]
    weights[equal] = 1
    weights[two, 2:] = 0
    if numbers := [leaf for leaf in layout.spans if leaf.op is Op.VAR and layout.shapes[leaf] == ()]:
        values, shape = rows[tied][:, layout.columns(numbers)], atoms[tied].shape[:2]
        picked = np.take_along_axis(values, rng.integers(len(numbers), size=shape), axis=1)
        atoms[tied] = (picked * rng.choice(_SIGNS, shape))[..., None]
    # An atom of weight p at 1 / p keeps a mean, and at its root a variance.
    digits = rng.integers(2, 7, count)
    weights[rare | heavy, 1:2] += weights[rare | heavy, 1:2] == 0
    weights[rare | heavy, 0] = 10.0 ** -digits[rare | heavy]
    atoms[heavy, 0] *= 10.0 ** (digits // rng.choice([1, 2, 2, 3], count))[heavy, None]
    atoms[heavy & (rng.random(count) < 0.5), 1:] = 0
