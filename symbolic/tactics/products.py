"""Reads the matrix products in a goal, however they are bracketed, to tell which instances of a lemma bear on it."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from lemmata.language.core.construct import make
from lemmata.language.core.node import Node, Op, bare, walk
from lemmata.symbolic.kernel.algebra.facts import symmetric_by
from lemmata.symbolic.kernel.algebra.unfold import outermost, spelt
from lemmata.symbolic.kernel.rules.monomials import MEANS, Monomial, multiplied_out

MOST_WORDS = 16
MOST_LETTERS = 12

Word = tuple[Node, ...]  # a product of matrices and vectors


def transposed(word: Word) -> Word:
    def flip(x: Node) -> Node:
        return x if len(x.shape) < 2 else x.args[0] if x.op is Op.TRANSPOSE else make(Op.TRANSPOSE, x)

    return tuple(map(flip, reversed(word)))


@functools.lru_cache(maxsize=4096)
def words(array: Node, *, vectors: bool = True, depth: int = MOST_LETTERS) -> list[Word]:
    """The products that an array is a combination of. Without `vectors`, a sum of vectors stays one letter."""
    node, inner = bare(array), functools.partial(words, vectors=vectors, depth=depth - 1)
    op, args = node.op, node.args
    if not depth:
        return [(array,)]
    if op is Op.MATMUL:
        left, right = map(inner, args)
        # A product that is a vector reads from its open end when it stands on the right, and to it on the left.
        left = [transposed(a) if len(args[0].shape) == 1 and len(a[0].shape) == 2 else a for a in left]
        right = [transposed(b) if len(args[1].shape) == 1 and len(b[-1].shape) == 2 else b for b in right]
        found = [a + b for a in left for b in right][:MOST_WORDS]
        return found if max(map(len, found)) <= 2 * MOST_LETTERS else [(array,)]
    if op is Op.TRANSPOSE:
        return [transposed(word) for word in inner(args[0])]
    parts = [arg for arg in args if arg.shape]
    linear = op in (Op.ADD, Op.SUB, Op.NEG) or (op in (Op.MUL, Op.DIV) and len(parts) == 1)
    if linear and parts and (vectors or len(node.shape) == 2):
        return [word for part in parts for word in inner(part)][:MOST_WORDS]
    return [(array,)]


def halves(product: Node) -> Iterator[tuple[Node, Node | None, Node]]:
    """Each way to read a word of the product as Xᵀ X or as Xᵀ M X: Xᵀ, M and X."""
    for word in words(product, vectors=False):
        for k in range(1, len(word) // 2 + 1):
            if word[:k] == transposed(word[-k:]) or word == word[:1] * 2:  # S S is Sᵀ S, if S is symmetric
                middle = _multiplied(word[k:-k]) if word[k:-k] else None
                if middle is None or len(middle.shape) == 2:
                    yield _multiplied(transposed(word[-k:])), middle, _multiplied(word[-k:])


def _multiplied(word: Word) -> Node:
    return functools.reduce(lambda left, right: make(Op.MATMUL, left, right), word)


def squared_in(term: Node) -> list[Node]:
    """The arrays whose squared norm is a part of a scalar product or a trace."""
    if term.key != "trace" and (term.op is not Op.MATMUL or term.shape):
        return []
    return [right for _, middle, right in halves(term.args[1] if term.key else term) if not middle]


class Products:
    """The words and the monomials that some propositions mention."""

    def __init__(self, propositions: Sequence[Node]) -> None:
        self.symmetric = symmetric_by(propositions)
        closed = [node for node in walk(propositions) if not node.loose]
        listed = [word for node in closed if node.op in (Op.MATMUL, Op.VAR) for word in words(node)]
        self.words = {word[a:b] for word in listed for b in range(len(word) + 1) for a in range(b)}
        self.monomials = {monomial for p in propositions for monomial in self.monomials_in(p)}

    def monomials_in(self, node: Node) -> list[Monomial]:
        means = (mean for op in MEANS for mean in outermost(spelt(node), op))
        products = (product for mean in means for product in multiplied_out(mean, self.symmetric) or ())
        return [factor for product in products for factor in product if isinstance(factor, Monomial)]

    def occurs(self, product: Node) -> bool:
        """Whether the propositions mention some term of the product, or its transpose."""
        if not product.shape:
            return not self.monomials.isdisjoint(self.monomials_in(product))
        return any(word in self.words or transposed(word) in self.words for word in words(product))
