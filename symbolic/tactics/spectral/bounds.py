"""Bounds the norm of a formula by writing it as a sum of products of arrays whose norms are known. It only proposes."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.arrays import eye
from lemmata.symbolic.tactics.spectral.terms import flipped, multiplied
from lemmata.symbolic.tactics.spectral.words import Words, less, words

MOST_SUMMANDS = 4
MOST_FACTORS = 6
MOST_TRIES = 60  # products that are subtracted from one formula
MOST_BOUNDS = 6  # of one formula
# The norms of two factors that bound a norm of their product.
FACTORS = {
    "vector": [("spectral", "vector")],
    "spectral": [("spectral", "spectral")],
    "frobenius": [("spectral", "frobenius"), ("frobenius", "spectral")],
    "nuclear": [("spectral", "nuclear"), ("nuclear", "spectral"), ("frobenius", "frobenius")],
}
Word = tuple[Node, ...]


class Bound(NamedTuple):
    """A norm of the array is at most the value, by a lemma from the bounds on its parts."""

    norm: str
    array: Node
    value: Node
    lemma: str = ""  # with none, the value is the norm itself, or a guess
    terms: tuple[tuple[str, Node], ...] = ()
    parts: tuple[Bound, ...] = ()

    def giving(self, norm: str, rule: str, array: Node, value: Node, *others: Bound, **terms: Node) -> Bound:
        terms |= {"A": self.array, "a": self.value}
        return Bound(norm, array, value, f"bound/{norm}-{rule}", tuple(terms.items()), (self, *others))

    def scaled(self, c: Node) -> Bound:
        value = (abs(Expr(c)) * Expr(self.value)).node
        return self if c is ONE else self.giving(self.norm, "scaled", make(Op.MUL, c, self.array), value, c=c)

    def plus(self, other: Bound) -> Bound:
        array, value = make(Op.ADD, self.array, other.array), make(Op.ADD, self.value, other.value)
        return self.giving(self.norm, "sum", array, value, other, C=other.array, b=other.value)

    def times(self, other: Bound, norm: str) -> Bound:
        array, value = make(Op.MATMUL, self.array, other.array), make(Op.MUL, self.value, other.value)
        return self.giving(norm, f"{self.norm}-{other.norm}", array, value, other, B=other.array, b=other.value)


class Letters:
    """The arrays that have bounds, and their transposes."""

    def __init__(self, known: Sequence[Bound], symmetric: Collection[Node]) -> None:
        self.symmetric = symmetric
        self.bounds: dict[Node, dict[str, Bound]] = {}
        self.having: dict[Word, list[Node]] = {}  # those in which a word occurs
        weaker = [x.giving("spectral", "frobenius", x.array, x.value) for x in known if x.norm == "frobenius"]
        for x in [*known, *weaker]:
            self.bounds.setdefault(x.array, {}).setdefault(x.norm, x)
        for x in (x for x in [*known, *weaker] if x.norm != "vector"):
            if words(turned := make(Op.TRANSPOSE, x.array), symmetric) != words(x.array, symmetric):
                self.bounds.setdefault(turned, {}).setdefault(x.norm, x.giving(x.norm, "transpose", turned, x.value))
        for array in self.bounds:
            for word in dict.fromkeys(word for _, word in words(array, symmetric)):
                self.having.setdefault(word, []).append(array)

    def of(self, norm: str, array: Node) -> list[Bound]:
        """Bounds other than the norm itself, those with few summands first."""
        found: dict[Node, Bound] = {}
        for spelling in self.spellings(array):
            sums = (x for x in self.sums(norm, array, words(spelling, self.symmetric)) if x.array is not array or x.lemma)
            for x in itertools.islice(sums, MOST_BOUNDS):
                found.setdefault(x.value, x if x.array is array else x.giving(norm, "same", array, x.value, X=array))
        return [*found.values()]

    def spellings(self, array: Node) -> Iterator[Node]:
        """The array, and then with S⁻¹ as T⁻¹ + S⁻¹ (T − S) T⁻¹, where T is the identity if it is the only inverse."""
        yield array
        inverses = [*dict.fromkeys(x for _, word in words(array, self.symmetric) for x in word if x.op is Op.INV)]
        if len(inverses) in (1, 2) and inverses[0].shape == inverses[-1].shape:
            first, unit = Expr(inverses[0]), eye(Expr(inverses[0].shape[0]))
            second, T = (Expr(inverses[1]), Expr(inverses[1].args[0])) if inverses[1:] else (unit, unit)
            if inverses[1:] or len(words(array, self.symmetric)) > 1:
                yield substitute(array, {first.node: (second + first @ (T - Expr(first.node.args[0])) @ second).node})

    def sums(self, norm: str, array: Node, whole: Words) -> Iterator[Bound]:
        """Breadth first, it takes away a product that has the longest word of what is left."""
        pending, tries = [(whole, tuple[tuple[Node, Word], ...]())], 0
        for rest, taken in pending:
            if not rest and taken:
                options = ([x.scaled(c) for x in self.product(norm, word)] for c, word in taken)
                yield from (functools.reduce(Bound.plus, each) for each in itertools.product(*options))
            if not rest or len(taken) == MOST_SUMMANDS:
                continue
            term = max(rest, key=lambda term: len(term[1]))
            for product in self.products(term[1], array):
                if (tries := tries + 1) > MOST_TRIES:
                    break
                with contextlib.suppress(LimitError):
                    fresh = all(product != word for _, word in taken) and any(self.product(norm, product))
                    if fresh and (found := less(rest, words(multiplied(product), self.symmetric), term)):
                        pending.append((found[1], (*taken, (found[0], product))))

    def products(self, word: Word, array: Node) -> Iterator[Word]:
        """Products of letters in which the word occurs. It may come after an inverse that cancels."""
        if not word:
            yield from ((x,) for x in self.having.get((), ()) if x.shape == array.shape and x is not array)
        elif len(word) <= MOST_FACTORS:
            yield from (x for x in self.split(word) if x != (array,) or array.key == "matrix_power")
            for inverse in (x for x in self.bounds if x.op is Op.INV and x.shape[0] is word[0].shape[0]):
                if word[0] is not inverse:
                    yield from ((inverse, *x) for x in self.split((inverse.args[0], *word)) if x[0] is not inverse.args[0])

    def split(self, word: Word) -> Iterator[Word]:
        for k in range(len(word), 0, -1):
            for letter in self.having.get(word[:k], ()):
                yield from ((letter, *rest) for rest in (self.split(word[k:]) if word[k:] else [()]))

    def product(self, norm: str, letters: Word) -> Iterator[Bound]:
        if not letters[1:]:
            yield from [self.bounds[letters[0]][norm]] if norm in self.bounds[letters[0]] else []
        for left, right in FACTORS[norm] if letters[1:] else ():
            for first in self.product(left, letters[:1]):
                yield from (first.times(rest, norm) for rest in self.product(right, letters[1:]))
