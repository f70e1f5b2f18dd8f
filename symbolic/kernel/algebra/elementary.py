"""Scalars as rational functions of a few generators: unknowns, exponentials, logarithms, roots, sines and cosines.

All of it speaks of one point, at which the facts are true and every scalar that is handed in has a value. There each
generator has a value and meets its axioms, and each ratio has a denominator that is not 0 and equals its scalar.
"""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Collection, Iterable, Iterator, Set
from fractions import Fraction

from flint import fmpq, fmpq_mpoly, fmpz

from lemmata.language.core.binding import mapped
from lemmata.language.core.construct import FALSE, ZERO, const, dimension, make, nonnegative
from lemmata.language.core.construct import RING as ARITHMETIC
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import COMPARISONS, Node, Op, conjuncts, unwrap
from lemmata.symbolic.kernel.algebra.ratios import MOST_GENERATORS, RING, Ratio
from lemmata.symbolic.kernel.algebra.unfold import is_index, primitive, ranges
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.evaluate.intervals import enclosure

ANY, POSITIVE, NONNEGATIVE, NULL = frozenset({-1, 0, 1}), frozenset({1}), frozenset({0, 1}), frozenset({0})
SIGN_RESOURCES = 5_000
HIGHEST_POWER = 12  # of a generator that stands for an exponential or a root
LARGEST_FACTORED, GRID = 10**12, 2**24  # a constant is placed between multiples of 1 / GRID
UNIT = Ratio(1)
Sign = tuple[Node, Set[int]]
_SIGNS = {Op.EQ: NULL, Op.LE: NONNEGATIVE, Op.LT: POSITIVE}


def as_sign(proposition: Node) -> Sign | None:
    """For a comparison of scalars or its negation: a scalar, and the signs that it has where that is true."""
    core = unwrap(proposition)
    if core.op is Op.NOT and (denied := as_sign(core.args[0])):
        return denied[0], ANY - denied[1]
    if core.op in COMPARISONS and not ranges(core):
        return make(Op.SUB, core.args[1], core.args[0]), _SIGNS[core.op]
    return (ZERO, POSITIVE) if core is FALSE else None


def _times(*powers: tuple[Set[int], int]) -> Set[int]:
    """The signs that a product of powers may have."""
    found = {1}
    for signs, e in powers:
        found = {a * b ** abs(e) for a in found for b in signs if b or e > 0}
    return found


def _product(factors: Iterable[Ratio]) -> Ratio:
    return functools.reduce(Ratio.__mul__, factors, UNIT)


@functools.lru_cache(maxsize=1024)
def _polynomial(p: Ratio) -> str:
    products = (
        [smt.number(fmpq(c.numerator, c.denominator)), *(f"g{k} " * e for k, e in m.items())] for c, m in p.terms
    )
    return f"(+ 0.0 {' '.join('(* 1.0 ' + ' '.join(each) + ')' for each in products)})"


def has_sign(r: Ratio, signs: Set[int]) -> str:
    """A formula about the signs of the ratio's factors."""
    return _has_sign(r, frozenset(signs))


@functools.lru_cache(maxsize=4096)
def _has_sign(r: Ratio, signs: frozenset[int]) -> str:
    c, factors = r.factors
    zero = f"(or {str(c == 0).lower()} {' '.join(f'(= 0.0 {_polynomial(p)})' for p, _ in factors)})"
    negative = str(c < 0).lower()
    for p in (p for p, e in factors if e % 2):
        negative = f"(xor {negative} (< {_polynomial(p)} 0.0))"
    cases = {0: zero, 1: f"(not (or {zero} {negative}))", -1: f"(and (not {zero}) {negative})"}
    divisors = " ".join(f"(not (= 0.0 {_polynomial(p)}))" for p, e in factors if e < 0)
    return f"(and {divisors} (or false {' '.join(cases[sign] for sign in sorted(signs))}))"


def _alike(a: Ratio, b: Ratio) -> list[str]:
    return [f"(= {has_sign(a, signs)} {has_sign(b, signs)})" for signs in (POSITIVE, NULL)]


@functools.lru_cache(maxsize=1024)
def _on_the_curve(u: Ratio, v: Ratio) -> list[str]:
    """What follows from v = exp(u)."""
    return [*_alike(u, v - UNIT), *(has_sign(r, NONNEGATIVE) for r in (v - UNIT - u, UNIT - v + u * v))]


@functools.lru_cache(maxsize=1024)
def tidied(scalar: Node) -> Node:
    """The scalar with its indices multiplied out, unless that shows a misfit in a part that is not evaluated."""
    same = mapped(scalar, lambda node: dimension(node) if is_index(node) else node, lambda node: node.op in ARITHMETIC)
    return scalar if same.op is Op.MISFIT else same


class Elementary:
    """`guards` are propositions that are true."""

    def __init__(self, guards: Collection[Node] = ()) -> None:
        self.guards = guards
        self.generators: dict[Node, Ratio] = {}
        self.nodes: dict[int, Node] = {}  # by position. A later generator comes earlier in the ring
        self.axioms: dict[Ratio, list[str]] = {}
        self.relations: list[fmpq_mpoly] = []  # they are 0, and each lowers the powers of one generator
        self.exponents: dict[Ratio, Ratio] = {}  # of the generators exp(u)
        self.bases: dict[Ratio, tuple[Ratio, Fraction]] = {}  # of the generators |p|**c
        self.logarithms: dict[Ratio, Ratio] = {}  # of the generators log|p|
        self.curves: dict[Ratio, tuple[Ratio, Ratio]] = {}  # u and exp(u), one of which is the generator
        self.multiples: dict[object, list[Fraction]] = {}
        self.found: dict[Node, Ratio] = {}
        self.refined = False  # a generator has given way to a root of it, so what was found should be found again
        self.facts: list[str] = []
        self.stated: dict[Ratio, Set[int]] = {}  # the signs of irreducible polynomials

    def evident(self, r: Ratio) -> Set[int]:
        """The signs that it may have, going by those of its factors and their terms."""
        c, factors = r.factors
        return _times(({(c > 0) - (c < 0)}, 1), *((self._of_factor(p), e) for p, e in factors))

    def _of_factor(self, p: Ratio) -> Set[int]:
        def of_term(c: Fraction, powers: dict[int, int]) -> Set[int]:
            each = ((self.stated.get(self.generators[self.nodes[k]], ANY), e) for k, e in powers.items())
            return _times(({1 if c > 0 else -1}, 1), *each)

        signs, parts = self.stated.get(p, ANY), [of_term(*term) for term in p.terms]
        for sign in (sign for sign in (1, -1) if all(-sign not in part for part in parts)):
            signs = signs & ({sign, 0} if all(0 in part for part in parts) else {sign})
        return signs

    def assume(self, r: Ratio, signs: Set[int], into: list[str] | None = None) -> None:
        if not self.evident(r) <= signs:
            (self.facts if into is None else into).append(has_sign(r, signs))
            for p, e in r.factors[1]:
                others = self.evident(r / p**e)
                self.stated[p] = {s for s in self._of_factor(p) if _times(({s}, e), (others, 1)) & signs}

    def follows(self, r: Ratio, signs: Set[int]) -> bool:
        """As `entails`, with little effort."""
        evident = self.evident(r)
        return evident <= signs or (not evident <= (ANY - signs) | NULL and self.entails(r, signs, SIGN_RESOURCES))

    def entails(self, r: Ratio, signs: Set[int], resources: int) -> bool:
        """Whether it certainly has one of these signs."""
        if self.evident(r) <= signs or resources < 1:
            return self.evident(r) <= signs
        scripts = dict.fromkeys(self._script(has_sign(r, ANY - signs), curves) for curves in (False, True))
        return any(smt.ask("nonlinear", script, resources) is smt.UNSAT for script in scripts)

    def _script(self, denial: str, curves: bool) -> str:
        """Most claims need only the signs of exponentials, and then their curves would slow z3."""
        formulas, used = [denial, *self.facts], set[int]()
        for formula in formulas:  # it grows by the axioms of the generators that are used
            for k in sorted({*map(int, re.findall(r"g(\d+)", formula))} - used):
                g = self.generators[self.nodes[k]]
                formulas += [*self.axioms[g], *(_on_the_curve(*self.curves[g]) if curves and g in self.curves else ())]
                used.add(k)
        lines = [*(f"(declare-const g{k} Real)" for k in sorted(used)[::-1]), *(f"(assert {x})" for x in formulas)]
        return "\n".join(lines)

    def generator(self, node: Node, signs: Set[int] = ANY) -> tuple[Ratio, list[str] | None]:
        """The generator that stands for the node, and the list of its axioms if it is new."""
        if node in self.generators:
            return self.generators[node], None
        if (k := MOST_GENERATORS - 1 - len(self.nodes)) < 0:
            raise LimitError("there are too many unknowns")
        self.nodes[k], self.generators[node] = node, (g := Ratio(RING.gen(k)))
        axioms = self.axioms[g] = []
        self.assume(g, signs, axioms)
        if (
            node.static
            and abs(ball := enclosure(node, {}) * GRID) < 2**50
            and abs(ball - (near := round(float(ball)))) < 1
        ):
            self.assume(g - Ratio(Fraction(near - 1, GRID)), POSITIVE, axioms)
            self.assume(Ratio(Fraction(near + 1, GRID)) - g, POSITIVE, axioms)
            self.assume(g, {1} if near > 0 else {-1} if near < 0 else ANY, axioms)
        return g, axioms

    def written(self, r: Ratio) -> Node:
        def polynomial(p: fmpq_mpoly) -> Node:
            total = ZERO
            for c, powers in Ratio(p).terms:
                factors = [make(Op.POW, self.nodes[k], const(e)) if e > 1 else self.nodes[k] for k, e in powers.items()]
                term = functools.reduce(functools.partial(make, Op.MUL), [const(c)] * (c != 1 or not powers) + factors)
                total = term if total is ZERO else make(Op.ADD, total, term)
            return total

        return polynomial(r.top) if r.bottom.is_one() else make(Op.DIV, polynomial(r.top), polynomial(r.bottom))

    def reduced(self, r: Ratio) -> Ratio:
        top, bottom = r.top, r.bottom
        for relation in reversed(self.relations):
            top, bottom = top % relation, bottom % relation
        return Ratio(top, bottom) if self.relations else r

    def value(self, scalar: Node) -> Ratio:
        if scalar not in self.found:
            self.found[scalar] = self.reduced(self._value(primitive(scalar)))
        return self.found[scalar]

    def _value(self, node: Node) -> Ratio:
        op, args = node.op, node.args
        match op:
            case Op.CONST:
                return Ratio(node.data)
            case Op.ADD | Op.SUB | Op.MUL | Op.NEG:
                return ARITHMETIC[op](*map(self.value, args))  # type: ignore[no-any-return]
            case Op.DIV:
                return self.value(args[0]) / self.value(args[1])
            case Op.POW | Op.EXP | Op.LOG | Op.STEP | Op.NORMAL_CDF:
                return getattr(self, op)(*map(self.value, args))  # type: ignore[no-any-return]
            case Op.SIN | Op.COS:
                return self.rotation(self.value(args[0]))[op is Op.SIN]
            case Op.MAXIMUM:
                a, b = map(self.value, args)
                return (a + b + self.absolute(a - b)) / Ratio(2)
            case Op.CASES if self.holds(args[0]):
                return self.value(args[1])
            case Op.CASES if self.holds(make(Op.NOT, args[0])):
                return self.value(make(op, *args[2:]) if args[3:] else args[2])
        g, axioms = self.generator(tidied(node), NONNEGATIVE if nonnegative(node) else ANY)
        for end, sign in zip(node.data[1:], (1, -1), strict=True) if op is Op.SIZE and axioms is not None else ():
            if end is not None:
                self.assume(g - Ratio(end), {0, sign}, axioms)
                self.assume(g, {sign} if end * sign > 0 else ANY, axioms)
        return g

    def holds(self, guard: Node) -> bool:
        """Whether a proposition that has a value is certainly true."""
        if all(part in self.guards for part in conjuncts(guard)):
            return True
        return (found := as_sign(guard)) is not None and self.follows(self.value(found[0]), found[1])

    def magnitudes(self, r: Ratio) -> Iterator[tuple[Ratio, int]]:
        """Powers of primes and of irreducible polynomials, whose product is r or -r."""
        c, factors = r.factors
        if not c:
            raise ZeroDivisionError("0 has no factors")
        for n, sign in ((abs(c.numerator), 1), (c.denominator, -1)):
            primes = fmpz(n).factor() if n < LARGEST_FACTORED else [(n, 1)]
            yield from ((Ratio(int(p)), sign * int(e)) for p, e in primes)
        yield from factors

    def absolute(self, r: Ratio) -> Ratio:
        for sign in sorted((1, -1), key=lambda sign: -sign in self.evident(r)):
            if self.follows(r, {0, sign}):
                return r * Ratio(sign)
        c, factors = r.factors
        if len(factors) > 1 or factors[0][1] != 1:
            return Ratio(abs(c)) * _product((self.absolute(p) if e % 2 else p) ** e for p, e in factors)
        [(p, _)] = factors
        g, axioms = self.generator(abs(Expr(self.written(p))).node, {s * s for s in self.evident(p)})
        if axioms is not None:
            self.bases[g] = p, Fraction(1)
            self.relations.append((g * g - p * p).top)
            axioms.append(has_sign(g * g - p * p, NULL))
        return Ratio(abs(c)) * g

    def unit(self, key: object, c: Fraction) -> Fraction:
        """A number of which c is a small multiple. If it can be, so are the others that came with this key."""

        def gcd(xs: list[Fraction]) -> Fraction:
            return Fraction(math.gcd(*(x.numerator for x in xs)), math.lcm(*(x.denominator for x in xs)))

        seen = self.multiples.setdefault(key, [])
        if max(map(abs, [*seen, c])) > HIGHEST_POWER * (unit := gcd([*seen, c])):
            return abs(c)
        self.refined |= bool(seen) and unit != gcd(seen)
        seen.append(c)
        return unit

    def root(self, p: Ratio, c: Fraction) -> Ratio:
        """|p|**c, for a prime or an irreducible polynomial."""
        if c < 0:
            return UNIT / self.root(p, -c)
        if p in self.exponents:
            return self.exp(self.exponents[p] * Ratio(c))
        if p in self.bases:
            return self.root(self.bases[p][0], self.bases[p][1] * c)
        base, (whole, part) = self.absolute(p), divmod(c, 1)
        if not part:
            return base**whole
        unit = self.unit(("root", p), Fraction(1, part.denominator))
        g, axioms = self.generator(make(Op.POW, self.written(base), const(unit)), self.evident(base) & NONNEGATIVE)
        if axioms is not None:
            self.bases[g], relation = (p, unit), g**unit.denominator - base
            self.relations.append(relation.top)
            axioms.append(has_sign(relation, NULL))
        return base**whole * g ** int(part / unit)

    def pow(self, x: Ratio, y: Ratio) -> Ratio:
        if (c := y.number) is not None and c.denominator == 1:
            return x ** int(c)
        if c is not None and c.denominator <= HIGHEST_POWER:
            return _product(self.root(p, e * c) for p, e in self.magnitudes(x)) if x else x
        if not x and self.follows(y, POSITIVE):
            return x
        if self.follows(x, POSITIVE):
            return self.exp(self.reduced(y * self.log(x)))
        shift = sum(c for c, piece in y.pieces() if piece == UNIT)
        if -2 < shift < HIGHEST_POWER and self.follows(y - UNIT, NONNEGATIVE):
            return x * self.pow(x, y - UNIT)
        g, axioms = self.generator(make(Op.POW, self.written(x), self.written(y)))
        for base, exponent, r, signs in [
            (has_sign(x, NONNEGATIVE), ANY, g, NONNEGATIVE),
            (has_sign(x, POSITIVE), ANY, g, POSITIVE),
            ("true", NULL, g - UNIT, NULL),
            (has_sign(x, NULL), POSITIVE, g, NULL),
            (has_sign(UNIT - x * x, NONNEGATIVE), NONNEGATIVE, UNIT - g * g, NONNEGATIVE),
        ]:
            if axioms is not None:
                axioms.append(f"(=> (and {base} {has_sign(y, exponent)}) {has_sign(r, signs)})")
        return g

    def exp(self, u: Ratio) -> Ratio:
        def of_piece(c: Fraction, piece: Ratio) -> Ratio:
            if piece in self.logarithms and c.denominator <= HIGHEST_POWER:
                return self.root(self.logarithms[piece], c)
            exponent = piece * Ratio(unit := self.unit(("exp", piece), c))
            g, axioms = self.generator(make(Op.EXP, self.written(exponent)), POSITIVE)
            if axioms is not None:
                self.exponents[g] = exponent
                self.curves |= {g: (exponent, g)} if exponent.number is None else {}
            return g ** int(c / unit)

        return _product(of_piece(*each) for each in u.pieces())

    def log(self, x: Ratio) -> Ratio:
        def of_factor(p: Ratio) -> Ratio:
            if p in self.exponents:
                return self.exponents[p]
            if p in self.bases:
                return of_factor(self.bases[p][0]) * Ratio(self.bases[p][1])
            g, axioms = self.generator(make(Op.LOG, self.written(base := self.absolute(p))))
            if axioms is not None:
                self.logarithms[g] = p
                self.assume(base, POSITIVE, axioms)
                self.curves |= {g: (g, base)} if p.number is None else {}
            return g

        return sum((of_factor(p) * Ratio(e) for p, e in self.magnitudes(x)), Ratio(0))

    def step(self, x: Ratio) -> Ratio:
        for result, signs in ((1, POSITIVE), (0, ANY - POSITIVE)):
            if self.follows(x, signs):
                return Ratio(result)
        g, axioms = self.generator(make(Op.STEP, self.written(x)), NONNEGATIVE)
        if axioms is not None:
            axioms.append(f"(ite {has_sign(x, POSITIVE)} {has_sign(g - UNIT, NULL)} {has_sign(g, NULL)})")
        return g

    def normal_cdf(self, x: Ratio) -> Ratio:
        if not x or x.top.leading_coefficient() < 0:
            return UNIT - self.normal_cdf(-x) if x else Ratio(Fraction(1, 2))
        g, axioms = self.generator(make(Op.NORMAL_CDF, self.written(x)), POSITIVE)
        if axioms is not None:
            self.assume(UNIT - g, POSITIVE, axioms)
            axioms += _alike(x, g + g - UNIT)
        return g

    def rotation(self, angle: Ratio) -> tuple[Ratio, Ratio]:
        """Its cosine and its sine, by the formulas for a sum."""
        x, y = UNIT, Ratio(0)
        for c, piece in angle.pieces():
            if piece == self.generators.get(make(Op.PI)) and (2 * c).denominator == 1:
                cos, sin, turns = Ratio(0), UNIT, int(2 * c) % 4
            else:
                part = self.written(piece * Ratio(unit := self.unit(("angle", piece), c)))
                (sin, _), (cos, axioms) = (self.generator(make(op, part)) for op in (Op.SIN, Op.COS))
                if axioms is not None:
                    self.relations.append((circle := cos * cos + sin * sin - UNIT).top)
                    axioms.append(has_sign(circle, NULL))
                    self.axioms[sin].append(axioms[-1])
                sin, turns = sin if c > 0 else -sin, int(abs(c) / unit)
            for _ in range(turns):
                x, y = x * cos - y * sin, x * sin + y * cos
        return x, y
