"""Sums of products of rational powers of scalar terms, and how they are written as terms again."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from lemmata.language.core.construct import ONE, ZERO, const, make
from lemmata.language.core.node import Node, Op
from lemmata.symbolic.kernel.algebra.unfold import template

Rational: TypeAlias = int | Fraction
Monomial: TypeAlias = tuple[tuple[Node, Rational], ...]  # atoms in order, each with an exponent that is not 0
Poly: TypeAlias = Mapping[Monomial, Rational]  # no coefficient is 0

UNIT: Poly = {(): 1}
MOST_REPEATED = 8  # a higher power is not written as a product


@functools.lru_cache(maxsize=1 << 14)
def rank(atom: Node) -> tuple[Any, ...]:
    """An order that is the same in every process, though the levels of fresh variables are not."""
    name, inputs = template(atom)
    return name, [(sorted(-level for level in each.loose), repr(each) if each.args else "") for each in inputs]


def is_indicator(atom: Node) -> bool:
    return atom.op is Op.STEP or (atom.op is Op.CASES and atom.args[1:] == (ONE, ZERO))


def monomial(powers: Iterable[tuple[Node, Rational]]) -> Monomial:
    exponents: dict[Node, Rational] = {}
    for atom, exponent in powers:
        exponents[atom] = 1 if is_indicator(atom) else exponents.get(atom, 0) + exponent
    return tuple(sorted(((atom, e) for atom, e in exponents.items() if e), key=lambda power: rank(power[0])))


def number(c: Rational) -> Poly:
    return {(): c} if c else {}


def added(*parts: Poly) -> Poly:
    total: dict[Monomial, Rational] = {}
    for m, c in (term for part in parts for term in part.items()):
        total[m] = total.get(m, 0) + c
    return {m: c for m, c in total.items() if c}


def scaled(p: Poly, scale: Rational) -> Poly:
    return {m: c * scale for m, c in p.items()} if scale else {}


def less(p: Poly, q: Poly) -> Poly:
    return added(p, scaled(q, -1))


def in_order(p: Poly) -> list[tuple[Monomial, Rational]]:
    return sorted(p.items(), key=lambda term: [(rank(atom), e) for atom, e in term[0]])


def split(m: Monomial, variable: Node) -> tuple[Monomial, Monomial]:
    """The factors that do not depend on a bound variable, and those that do."""
    level = variable.data.level
    return tuple(f for f in m if level not in f[0].loose), tuple(f for f in m if level in f[0].loose)


def factors(m: Monomial) -> list[Node]:
    """Terms whose product the monomial is, a small whole power as that many of them."""
    found: list[Node] = []
    for atom, e in m:
        if e in range(MOST_REPEATED + 1):
            found += [atom] * int(e)
        else:
            power = atom if e == -1 else make(Op.POW, atom, const(max(e, -e)))
            found.append(power if e > 0 else make(Op.DIV, ONE, power))
    return found


def written(p: Poly) -> Node:
    terms = ([*[const(c)] * (c != 1 or not m), *factors(m)] for m, c in in_order(p))
    products = [functools.reduce(functools.partial(make, Op.MUL), term) for term in terms]
    return functools.reduce(functools.partial(make, Op.ADD), products or [ZERO])
