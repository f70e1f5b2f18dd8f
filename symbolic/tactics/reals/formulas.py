"""Derivatives, roots and other forms of the ratios in a field."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterator, Set
from fractions import Fraction

from lemmata.language.calculus import by_chain_rule
from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.entrywise import exp, log, sqrt
from lemmata.symbolic.kernel.algebra.elementary import POSITIVE, UNIT, Elementary
from lemmata.symbolic.kernel.algebra.ratios import RING, Ratio, fraction
from lemmata.symbolic.tactics.reals.terms import has_transcendental, parts, unknowns

_FREE = make(Op.VAR, data="the argument")


@functools.lru_cache(maxsize=1024)
def positions(r: Ratio) -> tuple[int, ...]:
    """Of the generators that it has, the oldest first."""
    return tuple(k for k, each in enumerate(zip(r.top.degrees(), r.bottom.degrees(), strict=True)) if max(each) > 0)[
        ::-1
    ]


def by_powers(p: Ratio, chosen: Collection[int]) -> dict[Ratio, Ratio]:
    """The coefficient of each monomial in some generators, the highest first. The denominator must have none."""
    found: dict[Ratio, Ratio] = {}
    for powers, c in p.top.terms():
        monomial = Ratio(RING.term(1, [e * (k in chosen) for k, e in enumerate(powers)]))
        rest = Ratio(RING.term(c, [e * (k not in chosen) for k, e in enumerate(powers)]), p.bottom)
        found[monomial] = found[monomial] + rest if monomial in found else rest
    return dict(sorted(found.items(), key=lambda each: -each[0].top.total_degree()))


class _Hopeful(Elementary):
    """Takes whatever may be positive for positive."""

    def entails(self, r: Ratio, signs: Set[int], resources: int) -> bool:
        return self.evident(r) <= signs or (1 in signs and 1 in self.evident(r))


def formal(*scalars: Node) -> Formulas:
    """A field that knows no facts and asks no solver. It is only for guessing."""
    field = _Hopeful()
    for _ in range(2):  # the first reading finds the generators that suit them all
        field.found = {}
        for node in (node for scalar in scalars for node in parts(scalar) if node.kind.is_number):
            if node.op is Op.LOG or (node.op is Op.POW and not isinstance(node.args[1].data, int)):
                field.assume(field.value(node.args[0]), POSITIVE)
        for scalar in scalars:
            field.value(scalar)
    return Formulas(field)


class Formulas:
    def __init__(self, field: Elementary) -> None:
        self.field, self.written = field, functools.cache(field.written)
        self.slope_of, self.roots = functools.cache(self._slope_of), functools.cache(self._roots)

    def moving(self, r: Ratio, x: Node) -> list[int]:
        return [k for k in positions(r) if x in unknowns(self.field.nodes[k])]

    def transcendentals(self, r: Ratio) -> list[int]:
        return [k for k in positions(r) if has_transcendental(node := self.field.nodes[k]) and unknowns(node)]

    def hard_factors(self, r: Ratio) -> list[tuple[Ratio, int]]:
        """The transcendental ones whose signs are not evident."""
        return [(p, e) for p, e in r.factors[1] if self.transcendentals(p) and self.field.evident(p) >= {1, -1}]

    def cost(self, r: Ratio) -> int:
        """How far the ratio is from one whose sign is plain."""

        def of_factor(p: Ratio) -> int:
            chosen = self.transcendentals(p)
            functions = sum(len(parts(self.field.nodes[k])) // 4 + 6 for k in chosen)
            return int(functions + sum(2 + 2 * c.top.total_degree() for c in by_powers(p, chosen).values()))

        return sum(of_factor(p) for p, e in self.hard_factors(r) if e % 2)

    def _slope_of(self, k: int, x: Node) -> Ratio:
        return self.field.value(
            substitute(by_chain_rule(substitute(self.field.nodes[k], {x: _FREE}), _FREE)[0], {_FREE: x})
        )

    def derivative(self, r: Ratio, x: Node) -> Ratio:
        total = Ratio(0)
        for k in self.moving(r, x):
            partial = Ratio(r.top.derivative(k) * r.bottom - r.top * r.bottom.derivative(k), r.bottom**2)
            total += partial * self.slope_of(k, x)
        return self.field.reduced(total)

    def divisors(self, p: Ratio, x: Node) -> list[Ratio]:
        """What a polynomial may be divided by, so that its derivative has fewer terms."""
        found = [UNIT]
        for chosen in [*([k] for k in self.moving(p, x)), self.transcendentals(p)]:
            powers = [*by_powers(p, chosen).items()]
            if powers[1:]:
                found.append(powers[0][1])
                if all(self.field.nodes[k].op is Op.EXP for k in chosen):
                    found += [powers[0][0], powers[0][0] * powers[0][1], powers[-1][1]]
        return [*dict.fromkeys(q / Ratio(fraction(q.top.leading_coefficient())) for q in found)]

    def _roots(self, p: Ratio, x: Node) -> list[Node]:
        """Terms for x at which a polynomial may be 0."""
        return [each.node for each in self._solved(p, x, expr(0), 4)]

    def _solved(self, r: Ratio, x: Node, target: Expr, depth: int) -> Iterator[Expr]:
        moving, zero = self.moving(r, x), target.node.data == 0
        if not moving or not depth or self.moving(Ratio(r.bottom), x):
            return
        powers = by_powers(r, moving)
        if zero and len(powers) == 2:
            (high, a), (low, b) = powers.items()
            yield from self._of_monomial(high / low, x, Expr(self.written(-b / a)), depth)
        elif len(varying := {m: c for m, c in powers.items() if m != UNIT}) == 1:
            [(m, a)] = varying.items()
            rest = target - Expr(self.written(powers[UNIT])) if UNIT in powers else target
            yield from self._of_monomial(m, x, rest if a == UNIT else rest / Expr(self.written(a)), depth)
        elif zero and len(moving) == 1 and [m.top.total_degree() for m in powers] == [2, 1, 0]:
            (_, a), (m, b), (_, c) = powers.items()
            middle = -b / (a + a)
            centre, radius = Expr(self.written(middle)), sqrt(Expr(self.written(middle * middle - c / a)))
            for value in (centre + radius, centre - radius):
                yield from self._of_monomial(m, x, value, depth)

    def _of_monomial(self, m: Ratio, x: Node, target: Expr, depth: int) -> Iterator[Expr]:
        field = self.field
        if len(positions(m)) > 1 or field.nodes[positions(m)[0]].op is Op.EXP:
            if field.evident(m) == {1}:
                yield from self._solved(field.log(m), x, expr(0) if target.node.data == 1 else log(target), depth - 1)
            return
        node, e = field.nodes[positions(m)[0]], int(m.top.total_degree() - m.bottom.total_degree())
        root = target if e == 1 else target ** Fraction(1, e)
        for value in [root, -root][: 2 - e % 2]:
            if node is x:
                yield value
            elif node.key == "abs":
                for inner in (value, -value):
                    yield from self._solved(field.value(node.args[1]), x, inner, depth - 1)
            elif node.op is Op.LOG or (node.op is Op.POW and node.args[1].op is Op.CONST):
                inner = exp(value) if node.op is Op.LOG else value ** (1 / Fraction(node.args[1].data))
                yield from self._solved(field.value(node.args[0]), x, inner, depth - 1)
