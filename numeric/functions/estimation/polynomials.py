"""Polynomials of degree at most 2, in unknown scalars and in the coordinates of unknown vectors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from flint import fmpq

from lemmata.symbolic.kernel.evaluate.numbers import Number, Undecided


class Unknown(NamedTuple):
    number: int
    coordinate: int | None = None  # None for a scalar


Monomial = tuple[Unknown, ...]
Form = dict[tuple[int, ...], fmpq]  # keyed by two vectors for their inner product, by one scalar, or by nothing


class Polynomial:
    """It is never constant: arithmetic gives a plain number then, so that guards and indices can be decided."""

    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[Monomial, Number]) -> None:
        self.terms = terms

    def __add__(self, other: Number) -> Number:
        return collected([*self.terms.items(), *terms(other).items()])

    def __mul__(self, other: Number) -> Number:
        if degree(self) + degree(other) > 2:
            raise Undecided("a product is more than quadratic")
        pairs = ((m + n, a * b) for m, a in self.terms.items() for n, b in terms(other).items())
        return collected((tuple(sorted(monomial)), c) for monomial, c in pairs)

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms))


def unknown(number: int, coordinate: int | None = None) -> Polynomial:
    return Polynomial({(Unknown(number, coordinate),): fmpq(1)})


def terms(x: Number) -> Mapping[Monomial, Number]:
    return x.terms if isinstance(x, Polynomial) else {(): x} if x else {}


def degree(x: Number) -> int:
    return max(map(len, terms(x)), default=0)


def collected(summands: Iterable[tuple[Monomial, Number]]) -> Number:
    total: dict[Monomial, Number] = {}
    for monomial, c in summands:
        total[monomial] = total[monomial] + c if monomial in total else c
    total = {monomial: c for monomial, c in total.items() if c}
    return Polynomial(total) if any(total) else total.get((), 0)


def substituted(x: Number, values: Mapping[Unknown, Number]) -> Number:
    if not any(each in values for monomial in terms(x) for each in monomial):
        return x
    summands: list[tuple[Monomial, Number]] = []
    for monomial, product in terms(x).items():
        for each in monomial:
            product = product * (values[each] if each in values else unknown(*each))
        summands += terms(product).items()
    return collected(summands)


def combination(vector: Iterable[Number]) -> dict[int, fmpq]:
    """The coefficient of each unknown vector, if these are the coordinates of a linear combination of them."""
    entries = [terms(x) for x in vector]
    found = {monomial[0].number: c for monomial, c in entries[0].items() if monomial}
    if any(entry != {(Unknown(k, i),): c for k, c in found.items()} for i, entry in enumerate(entries)):
        raise Undecided("a point is no linear combination of the unknown vectors")
    return found


def invariant(x: Number, dimension: int) -> Form:
    """The polynomial in terms of inner products, if it treats all coordinates alike."""
    form: Form = {}
    products: defaultdict[tuple[int, ...], list[fmpq]] = defaultdict(list)
    for monomial, c in terms(x).items():
        key, coordinates = tuple(each.number for each in monomial), {each.coordinate for each in monomial}
        if len(monomial) == 2 and len(coordinates) == 1 and None not in coordinates:
            products[key].append(c)
        elif len(monomial) == 2 or coordinates - {None}:
            raise Undecided("a term is not linear in the inner products and the values")
        form[key] = c
    if any(found != [form[key]] * dimension for key, found in products.items()):
        raise Undecided("a term depends on the choice of coordinates")
    return form
