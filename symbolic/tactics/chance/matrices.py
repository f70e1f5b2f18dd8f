"""Writes the normal form of a mean with matrix products again, so that the tactics for matrices can go on with it."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import NamedTuple

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import ZERO
from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.node import Node, Op, peel
from lemmata.language.vocabulary.arrays import diag, eye, ones, outer, total, zeros
from lemmata.language.vocabulary.folds import entries
from lemmata.language.vocabulary.matrices import trace
from lemmata.symbolic.kernel.algebra.powers import Monomial, factors, in_order, is_indicator
from lemmata.symbolic.kernel.algebra.unfold import count, last_index, pick
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.rules.means import Normaliser, plain


class Tensor(NamedTuple):
    array: Expr
    indices: tuple[Node, ...]

    def ending_in(self, k: Node) -> Tensor:
        return self if self.indices[-1] is k else Tensor(self.array.T, self.indices[::-1])


def in_matrices(normaliser: Normaliser, term: Node) -> Node:
    """A scalar, a vector or a matrix that equals the term. Raises `Rejected` if no products of matrices do."""
    free = {normaliser.new_index(ZERO, last_index(n)): Expr(n) for n in term.shape}
    terms = in_order(normaliser.normal(pick(plain(term), [*free])))
    products = [_Network(normaliser, free, m).contracted(c) for m, c in terms]
    return functools.reduce(operator.add, products or [zeros(*free.values()) if free else expr(0)]).node


class _Network:
    """The factors of one product, with the sums in it opened."""

    def __init__(self, normaliser: Normaliser, free: dict[Node, Expr], m: Monomial) -> None:
        self.normaliser, self.free, self.lengths = normaliser, [*free], dict(free)
        self.tensors: list[Tensor] = []
        self.read(m)

    def read(self, m: Monomial) -> None:
        for factor in factors(m):
            if factor.op is Op.SUM and factor.args[0] is ZERO and not factor.args[1].loose:
                k = self.normaliser.new_index(*factor.args[:2])
                self.lengths[k] = Expr(count(factor))
                [(inner, c)] = self.normaliser.normal(instantiate(factor, k)).items()
                self.tensors += [Tensor(expr(c), ())] * (c != 1)
                self.read(inner)
            else:
                self.tensors.append(self.tensor(factor))

    def tensor(self, factor: Node) -> Tensor:
        array, at = peel(factor)
        own = tuple(i for i in self.lengths if i.data.level in factor.loose)
        lengths = [self.lengths[i] for i in own]
        if own and not array.loose and set(at) == set(own) and array.shape == tuple(self.lengths[i].node for i in at):
            return Tensor(Expr(array), tuple(at))
        if len(own) > 2:
            raise Rejected("a factor has too many indices")
        if is_indicator(factor) and factor.args[0].op is Op.EQ and set(factor.args[0].args) == set(own):
            return Tensor(eye(lengths[0]), own)
        return Tensor(entries(*lengths, lambda *at: _at(factor, own, at)) if own else Expr(factor), own)

    def contracted(self, coefficient: object) -> Expr:
        for k in reversed([*self.lengths][len(self.free) :]):
            meeting = [each for each in self.tensors if k in each.indices]
            self.tensors = [*(each for each in self.tensors if k not in each.indices), self.summed(k, meeting)]
        scalars = [each.array for each in self.tensors if not each.indices]
        scalars[:0] = [expr(coefficient)] * (coefficient != 1)
        arrays = [_off_diagonal(each) for each in self.tensors if each.indices]
        vectors = [_product([each.array for each in arrays if each.indices == (i,)]) for i in self.free]
        found = [each.ending_in(self.free[-1]).array for each in arrays if each.indices[1:]]
        if self.free and (not found or any(vector is not None for vector in vectors)):
            filled = [ones(self.lengths[i]) if v is None else v for i, v in zip(self.free, vectors, strict=True)]
            found.append(outer(*filled) if filled[1:] else filled[0])
        product = _product([*scalars, *found])
        return expr(1) if product is None else product

    def summed(self, k: Node, meeting: Sequence[Tensor]) -> Tensor:
        if len(meeting) == 1 and meeting[0].indices == (k, k):
            return Tensor(trace(meeting[0].array), ())
        meeting = [*map(_off_diagonal, meeting)]
        vectors = [each.array for each in meeting if len(each.indices) == 1]
        matrices = [each.ending_in(k) for each in meeting if each.indices[1:]]
        weights = _product(vectors)
        match matrices:
            case [] if vectors[1:]:
                return Tensor(vectors[0] @ _product(vectors[1:]), ())
            case []:
                return Tensor(self.lengths[k] if weights is None else total(weights), ())
            case [a]:
                return Tensor(a.array @ (ones(self.lengths[k]) if weights is None else weights), a.indices[:1])
            case [a, b]:
                left = a.array if weights is None else a.array @ diag(weights)
                return Tensor(left @ _transposed(b.array), (a.indices[0], b.indices[0]))
        raise Rejected("three matrices meet at one index")


def _at(factor: Node, indices: Sequence[Node], values: Sequence[Expr]) -> Expr:
    return Expr(substitute(factor, {i: value.node for i, value in zip(indices, values, strict=True)}))


def _transposed(matrix: Expr) -> Expr:
    return Expr(matrix.node.args[0]) if matrix.node.op is Op.TRANSPOSE else matrix.T


def _off_diagonal(tensor: Tensor) -> Tensor:
    """A matrix that is read at (i, i) is its diagonal."""
    repeated = len(set(tensor.indices)) < len(tensor.indices)
    return Tensor(diag(tensor.array), tensor.indices[:1]) if repeated else tensor


def _product(parts: Sequence[Expr]) -> Expr | None:
    return functools.reduce(operator.mul, parts) if parts else None
