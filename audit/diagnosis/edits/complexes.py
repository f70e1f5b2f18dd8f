"""The slips that only a claim about complex numbers can make, and the hypotheses that it may lack."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from lemmata.language.complex.operations import hermitian, unitary
from lemmata.language.core.construct import const, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.names import complex_name
from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.language.printing.text import shown
from lemmata.language.vocabulary.entrywise import sqrt
from lemmata.language.vocabulary.logic import invertible, pd, psd

OF_COMPLEX_ONLY = ("H", "conj", "real", "imag", "as_real", "abs_squared", "norm_squared")


def operation_of(node: Node) -> str:
    """Which defined operation it is, whether of real or of complex terms."""
    return str(node.data.key) if node.key else ""


def is_literal(node: Node) -> bool:
    return node.op is Op.COMPLEX and all(part.op is Op.CONST for part in node.args)


def literals_near(literal: Node) -> Iterator[tuple[int, Node]]:
    """With the other sign, or off by a factor of 2."""
    re, im = (Fraction(part.data) for part in literal.args)
    near = [(0, re, -im), (1, 2 * re, 2 * im), (1, re / 2, im / 2)]
    yield from ((likelihood, make(Op.COMPLEX, const(a), const(b))) for likelihood, a, b in near)


def slips_in(part: Node, parent: Node) -> Iterator[tuple[int, Expr]]:
    """What may have been meant in place of a part that is complex, or is made of one that is."""
    z, name = Expr(part), operation_of(part)
    inner = Expr(shown(part)[0]) if shown(part) else z
    if name in ("H", "conj"):
        yield from ((0, each) for each in (inner, inner.T, inner.conj(), inner.H))
    elif name in ("real", "imag"):
        yield from ((1, each) for each in (inner.real, inner.imag, abs(inner), inner))
    elif name == "abs_squared":
        yield from [(0, inner**2), (1, abs(inner))]
    elif name == "norm_squared" and inner.ndim == 1:
        yield 1, inner @ inner
    elif part.kind is Kind.COMPLEX and operation_of(parent) not in ("H", "conj"):
        if part.op is Op.TRANSPOSE:
            yield 0, inner.H
        elif part.op is Op.POW:
            yield 0, abs(inner) ** Expr(part.args[1])
        if parent.op is not Op.TRANSPOSE:
            plain = bool(complex_name(part)) or name == "dft"
            yield from ((int(not plain), each) for each in [*[z.H] * (z.ndim == 2), z.conj()])
        yield 2, z.real


def normalisations(side: Node, equation: Node) -> Iterator[tuple[int, Expr]]:
    """A side with the factor that a Fourier transform in the comparison may have lost."""
    lengths = (node.args[1] for node in walk([equation], shown) if operation_of(node) == "dft")
    for n in map(Expr, dict.fromkeys(lengths)):
        yield from [(0, Expr(side) / n), (0, n * Expr(side)), (1, Expr(side) / sqrt(n)), (1, sqrt(n) * Expr(side))]


def hypotheses_on(z: Expr) -> list[Node]:
    """For a complex variable, the weaker first."""
    if z.ndim == 2 and z.node.shape[0] is z.node.shape[1]:
        structures = [each(z) for each in (hermitian, psd, pd, invertible, unitary)]
    else:
        structures = [z != 0, *[abs(z) == 1] * (z.ndim < 2)]
    return [each.node for each in (*structures, z.imag == 0)]
