"""Gaussian expectations of polynomials, by a quadrature that is exact for them."""

from __future__ import annotations

import functools
import math

import numpy as np

from lemmata.language.core.limits import check_entries
from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.numeric.evaluate.backend import Array

_LINEAR = frozenset({Op.ADD, Op.SUB, Op.NEG, Op.STACK, Op.TRANSPOSE, Op.ENTRIES, Op.SUM, Op.CASES})


@functools.lru_cache(maxsize=256)
def degree(expectation: Node) -> float:
    """A bound on the body's degree as a polynomial in the random vector. Infinite if it may not be one."""
    [x], found = expectation.bound, dict[Node, float]()
    for node in walk([expectation.body], lambda n: n.args if x.data.level in n.loose else ()):
        if node is x or x.data.level not in node.loose:
            found[node] = int(node is x)
            continue
        first, *rest = parts = [found[arg] for arg in node.args]
        if node.op in (Op.MUL, Op.MATMUL):
            found[node] = sum(parts)
        elif node.op is Op.POW and node.args[1].op is Op.CONST and node.args[1].kind is Kind.INTEGER:
            found[node] = first * node.args[1].data if node.args[1].data >= 0 and first < math.inf else math.inf
        elif node.op is Op.NAMED:
            found[node] = first
        elif node.op in (Op.DIV, Op.INDEX, Op.FIT, Op.NEEDS):
            found[node] = first if max(rest, default=0) < (math.inf if node.op is Op.NEEDS else 1) else math.inf
        elif node.op in _LINEAR or (node.op is Op.EXPECTATION and not first):
            found[node] = max(parts)
        else:
            found[node] = math.inf
    return found[expectation.body]


def standard_normal(n: int, exact_to: int) -> tuple[Array, Array]:
    """Points and weights with the moments of N(0, I) in n dimensions, up to a degree."""
    if exact_to <= 3 and n:
        return np.concat([np.eye(n), -np.eye(n)]) * n**0.5, np.full(2 * n, 0.5 / n)
    count = exact_to // 2 + 1
    check_entries((count, count))
    check_entries((count**n, n))
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    grid = np.indices((count,) * n).reshape(n, count**n).T
    return nodes[grid], (weights / weights.sum())[grid].prod(axis=1)
