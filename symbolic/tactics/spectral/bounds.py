"""Bounds the norm of a formula by writing it as a sum of products of arrays whose norms are known. It only proposes."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, const, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.vocabulary.arrays import eye
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.spectral.frames import parts
from lemmata.symbolic.tactics.spectral.terms import column, flipped, multiplied
from lemmata.symbolic.tactics.spectral.words import ACTIVATIONS, Words, less, words

MOST_SUMMANDS = 4
MOST_FACTORS = 6
MOST_ACTIVATIONS = 6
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

    def __init__(self, symmetric: Collection[Node]) -> None:
        self.symmetric = symmetric
        self.bounds: dict[Node, dict[str, Bound]] = {}
        self.having: dict[Word, list[Node]] = {}  # those in which a word occurs

    def add(self, x: Bound) -> None:
        """The first bound on each norm is kept."""
        norms = self.bounds.setdefault(x.array, {})
        if x.norm in norms:
            return
        own = words(x.array, self.symmetric)
        for word in dict.fromkeys(word for _, word in own) if not norms else ():
            self.having.setdefault(word, []).append(x.array)
        norms[x.norm] = x
        if x.norm == "vector":
            self.add(x.giving("frobenius", "column", column(x.array), x.value))
        elif not x.lemma.endswith("transpose") and words(turned := make(Op.TRANSPOSE, x.array), self.symmetric) != own:
            self.add(x.giving(x.norm, "transpose", turned, x.value))

    def bound(self, norm: str, letter: Node) -> Bound | None:
        norms = self.bounds.get(letter, {})
        if norm == "spectral" and norm not in norms and (larger := norms.get("frobenius")):
            return larger.giving(norm, "frobenius", letter, larger.value)
        return norms.get(norm)

    def add_activations(self, arrays: Sequence[Node]) -> None:
        """Each, and the difference of two, is bounded by what it is applied to. The inner ones come first."""
        found = [x for x in walk(arrays, operands) if x.key in ACTIVATIONS and len(x.shape) in (1, 2) and not x.loose]
        for k, x in enumerate(found[:MOST_ACTIVATIONS]):
            norm, inner = "frobenius" if x.shape[1:] else "vector", x.args[1]
            for y in (y for y in found[:k] if (y.key, y.shape) == (x.key, x.shape)):
                if apart := self.first(norm, make(Op.SUB, y.args[1], inner)):
                    value = make(Op.DIV, apart.value, const(4)) if x.key == "sigmoid" else apart.value
                    self.add(apart.giving(norm, f"{x.key}-apart", make(Op.SUB, y, x), value, X=y.args[1], C=inner))
            if x.key != "sigmoid" and (whole := self.first(norm, inner)):
                self.add(whole.giving(norm, x.key, x, whole.value, X=inner))

    def first(self, norm: str, array: Node) -> Bound | None:
        return self.bound(norm, array) or next(iter(self.of(norm, array)), None)

    def of(self, norm: str, array: Node) -> list[Bound]:
        """Bounds other than the norm itself, those with few summands first."""
        found: dict[Node, Bound] = {}
        for spelling in self.spellings(array):
            sums = (
                x for x in self.sums(norm, array, words(spelling, self.symmetric)) if x.array is not array or x.lemma
            )
            for x in itertools.islice(sums, MOST_BOUNDS):
                found.setdefault(x.value, x if x.array is array else x.giving(norm, "same", array, x.value, X=array))
        return [*found.values()]

    def spellings(self, array: Node) -> Iterator[Node]:
        """The array, and then with S⁻¹ as T⁻¹ + S⁻¹ (T − S) T⁻¹, where T is the identity if it is the only inverse."""
        yield array
        if outers := [
            x for x in walk([array], lambda x: parts(x) or ()) if x.key == "outer" and x is not column(x.args[1])
        ]:
            yield substitute(array, {x: make(Op.MATMUL, column(x.args[1]), flipped(column(x.args[2]))) for x in outers})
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
            yield from (x for x in self.split(word) if x != (array,) or self.is_derived(array))
            for inverse in (x for x in self.bounds if x.op is Op.INV and x.shape[0] is word[0].shape[0]):
                if word[0] is not inverse:
                    yield from (
                        (inverse, *x) for x in self.split((inverse.args[0], *word)) if x[0] is not inverse.args[0]
                    )

    def is_derived(self, letter: Node) -> bool:
        return any(x.lemma for x in self.bounds[letter].values())

    def split(self, word: Word) -> Iterator[Word]:
        for k in range(len(word), 0, -1):
            for letter in self.having.get(word[:k], ()):
                yield from ((letter, *rest) for rest in (self.split(word[k:]) if word[k:] else [()]))

    def product(self, norm: str, letters: Word) -> Iterator[Bound]:
        if not letters[1:]:
            yield from filter(None, [self.bound(norm, letters[0])])
        for left, right in FACTORS[norm] if letters[1:] else ():
            for first in self.product(left, letters[:1]):
                yield from (first.times(rest, norm) for rest in self.product(right, letters[1:]))
