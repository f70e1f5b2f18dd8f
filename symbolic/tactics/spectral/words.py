"""Multiplies sums of matrices out, so that what cancels is gone. It only proposes: the rule `cofactors` checks it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Collection, Iterable
from fractions import Fraction

from lemmata.language.core.construct import ONE, const, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, unwrap
from lemmata.language.vocabulary.arrays import eye, zeros
from lemmata.symbolic.tactics.spectral.frames import definition, parts
from lemmata.symbolic.tactics.spectral.terms import flipped, multiplied

MOST_TERMS = 16
Term = tuple[tuple[Node, ...], tuple[Node, ...]]  # scalars, and the matrices that they multiply
Words = dict[Term, Fraction]


def _collected(terms: Iterable[tuple[Term, Fraction]]) -> Words:
    found: Words = {}
    for term, c in terms:
        found[term] = found.get(term, Fraction(0)) + c
    if len(found) > MOST_TERMS:
        raise LimitError("too many products of matrices")
    return {term: c for term, c in found.items() if c}


def _joined(first: Term, second: Term) -> Term:
    left, right = first[1], second[1]
    while (
        left
        and right
        and any(a.op is Op.INV and a.args[0] is b for a, b in itertools.permutations((left[-1], right[0])))
    ):
        left, right = left[:-1], right[1:]
    return tuple(sorted(first[0] + second[0], key=lambda x: x.digest)), left + right


def _times(p: Words, q: Words) -> Words:
    return _collected((_joined(a, b), p[a] * q[b]) for a, b in itertools.product(p, q))


def _number(scalar: Node) -> Words:
    return {((), ()): Fraction(scalar.data)} if scalar.op is Op.CONST else {((scalar,), ()): Fraction(1)}


def words(matrix: Node, symmetric: Collection[Node]) -> Words:
    """The matrices in `symmetric`, and their inverses, lose their transposes."""
    op, args, inner = matrix.op, matrix.args, parts(matrix) or []
    if matrix.key in ("eye", "zeros"):
        return _number(ONE) if matrix.key == "eye" else {}
    if (meaning := definition(matrix)) is not None:
        return words(meaning, symmetric)
    if not inner or op in (Op.INV, Op.SQRTM, Op.EXPM, Op.NAMED) or any(len(x.shape) != 2 for x in inner):
        return {((), (matrix,)): Fraction(1)}
    p, *others = (words(x, symmetric) for x in inner)
    if op is Op.TRANSPOSE:

        def turned(x: Node) -> Node:
            return x if unwrap(x.args[0] if x.op is Op.INV else x) in symmetric else flipped(x)

        return {(scalars, tuple(map(turned, word[::-1]))): c for (scalars, word), c in p.items()}
    if op in (Op.ADD, Op.SUB):
        return _collected([*p.items(), *((term, c if op is Op.ADD else -c) for term, c in others[0].items())])
    if op is Op.MATMUL:
        return _times(p, others[0])
    scalar = next((x for x in args if not x.shape), const(-1))
    return _times(_number(make(Op.DIV, ONE, scalar) if op is Op.DIV else scalar), p)


def written(p: Words, like: Node) -> Node:
    """With the shape of another matrix. The terms that are subtracted come last."""
    shape, total = Expr(like).shape, None
    for (scalars, word), c in sorted(p.items(), key=lambda item: item[1] < 0):
        term = multiplied(word) if word else eye(shape[0]).node
        if coefficient := [*[const(abs(c))] * (abs(c) != 1), *scalars]:
            term = make(Op.MUL, functools.reduce(functools.partial(make, Op.MUL), coefficient), term)
        if total is None:
            total = term if c > 0 else make(Op.NEG, term)
        else:
            total = make(Op.ADD if c > 0 else Op.SUB, total, term)
    return zeros(*shape).node if total is None else total


def cancelled(matrix: Node, symmetric: Collection[Node]) -> Node | None:
    """The matrix multiplied out, if that leaves one term, or only terms that are added."""
    try:
        p = words(matrix, symmetric)
    except LimitError:
        return None
    shorter = written(p, matrix) if len(p) == 1 or all(c > 0 for c in p.values()) else matrix
    return None if shorter is matrix or not p else shorter
