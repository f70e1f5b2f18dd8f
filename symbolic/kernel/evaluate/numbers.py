"""Real numbers: exact rationals, exact algebraic numbers, and balls that enclose the rest.

The three mix under Python's operators, and a result is as exact as its least exact operand.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpq_mat, fmpq_poly, fmpz

from lemmata.language.core.limits import check_bits
from lemmata.language.core.node import Node, Op

# int, fmpq, Algebraic or arb. An interpreter may add scalars of its own.
Number: TypeAlias = Any
RATIONAL = (int, fmpq, fmpz)
HIGHEST_DEGREE = 36  # past it, algebraic arithmetic gives way to balls


class Missing(Exception):
    """Stands where a value would. It is raised to leave an operation, and then travels as a value."""

    def __init__(self, reason: str, origin: Node | None = None) -> None:
        super().__init__(reason)
        self.reason, self.origin = reason, origin


class NoValue(Missing):
    """The expression certainly has no value."""


class Undecided(Missing):
    """We cannot tell what the value is, nor whether there is one."""


class Algebraic:
    """An irrational real number: the `index`-th real root, from below, of a monic irreducible polynomial."""

    def __init__(self, polynomial: fmpq_poly, index: int) -> None:
        self.polynomial, self.index = polynomial, index
        self._balls: dict[int, arb] = {}

    def ball(self) -> arb:
        if ctx.prec not in self._balls:
            self._balls[ctx.prec] = _real_balls(self.polynomial)[self.index]
        return self._balls[ctx.prec]

    def _companion(self) -> list[list[Any]]:
        *lower, _ = self.polynomial.coeffs()
        return [[int(i == j + 1) for j in range(len(lower) - 1)] + [-c] for i, c in enumerate(lower)]

    def _combine(self, other: Number, multiply: bool) -> Number:
        def enclosure() -> arb:
            return self.ball() * ball(other) if multiply else self.ball() + ball(other)

        if isinstance(other, RATIONAL):
            if multiply and other == 0:
                return 0
            inverse = fmpq_poly([0, 1 / fmpq(other)] if multiply else [-other, 1])
            moved = self.polynomial(inverse)
            index = len(_real_balls(moved)) - 1 - self.index if multiply and other < 0 else self.index
            return Algebraic(moved / moved.leading_coefficient(), index)
        if not isinstance(other, Algebraic | arb):
            return NotImplemented
        if isinstance(other, arb) or self.polynomial.degree() * other.polynomial.degree() > HIGHEST_DEGREE:
            return enclosure()
        # The eigenvalues of A ⊗ B are the products of theirs, and those of A ⊗ I + I ⊗ B the sums.
        a, b = self._companion(), other._companion()
        pairs = [(i, j) for i in range(len(a)) for j in range(len(b))]
        both = [
            [a[i][k] * b[j][l] if multiply else a[i][k] * (j == l) + b[j][l] * (i == k) for k, l in pairs]
            for i, j in pairs
        ]
        return root_in(fmpq_mat(both).charpoly(), enclosure)

    def __add__(self, other: Number) -> Number:
        return self._combine(other, multiply=False)

    def __mul__(self, other: Number) -> Number:
        return self._combine(other, multiply=True)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return 0 if same(self, other) else self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __repr__(self) -> str:
        return f"root {self.index} of {self.polynomial}"


def _real_balls(irreducible: fmpq_poly) -> list[arb]:
    """FLINT isolates the roots, gives the real ones an imaginary part of exactly 0, and lists them ascending."""
    roots: Any = irreducible.complex_roots()
    return [root.real for root, _ in roots if root.imag.is_zero()]


def real_roots(polynomial: fmpq_poly) -> list[tuple[Number, int]]:
    """The distinct real roots with their multiplicities, in no order."""
    roots: list[tuple[Number, int]] = []
    for factor, multiplicity in polynomial.factor()[1]:
        monic = factor / factor.leading_coefficient()
        if monic.degree() == 1:
            roots.append((-monic[0], multiplicity))
            continue
        for index, enclosure in enumerate(_real_balls(monic)):
            roots.append((Algebraic(monic, index), multiplicity))
            roots[-1][0]._balls[ctx.prec] = enclosure
    return roots


def root_in(polynomial: fmpq_poly, enclosure: Callable[[], arb]) -> Number:
    """The real root that the enclosure closes in on as the precision grows."""
    candidates, precision = [root for root, _ in real_roots(polynomial)], ctx.prec
    while len(candidates) > 1:
        with ctx.workprec(precision):
            target = enclosure()
            candidates = [root for root in candidates if ball(root).overlaps(target)]
        precision *= 2
    [root] = candidates
    return root


def rational(value: int | Fraction) -> Number:
    return value if isinstance(value, int) else fmpq(value.numerator, value.denominator)


def bits(x: Number) -> int:
    """How long a rational is. A ball has the working precision, and counts for nothing."""
    return int(fmpq(x).height_bits()) if isinstance(x, RATIONAL) else 0


def ball(x: Number) -> arb:
    return x.ball() if isinstance(x, Algebraic) else x if isinstance(x, arb) else arb(x)


def same(x: Number, y: Number) -> bool:
    """Whether two numbers are certainly equal."""
    if isinstance(x, Algebraic) and isinstance(y, Algebraic):
        return x.index == y.index and x.polynomial == y.polynomial
    return isinstance(x, RATIONAL) and isinstance(y, RATIONAL) and x == y


def sign(x: Number) -> int:
    precision = ctx.prec
    while isinstance(x, Algebraic):  # it is not 0, so this ends
        with ctx.workprec(precision):
            x = x if x.ball().contains(0) else x.ball()
        precision *= 2
    if x > 0:
        return 1
    if x < 0:
        return -1
    if isinstance(x, arb) and not x.is_zero():
        raise Undecided("two numbers are too close for ball arithmetic to tell apart")
    return 0


def order(x: Number, y: Number) -> int:
    """The sign of x − y. Exact numbers are always told apart."""
    if isinstance(x, arb) or isinstance(y, arb):
        return sign(ball(x) - ball(y))
    if isinstance(x, RATIONAL) and isinstance(y, RATIONAL):
        return int(x > y) - int(x < y)
    precision = ctx.prec
    while not same(x, y):
        with ctx.workprec(precision):
            if not ball(x).overlaps(ball(y)):
                return 1 if ball(x).mid() > ball(y).mid() else -1
        precision *= 2
    return 0


def maximum(x: Number, y: Number) -> Number:
    try:
        return x if order(x, y) >= 0 else y
    except Undecided:
        return ball(x).max(ball(y))


def reciprocal(x: Number) -> Number:
    if sign(x) == 0:
        raise NoValue("division by zero")
    if isinstance(x, Algebraic):
        return root_in(fmpq_poly(x.polynomial.coeffs()[::-1]), lambda: 1 / x.ball())
    return 1 / (x if isinstance(x, arb) else fmpq(x))


def floor(x: Number) -> int:
    if isinstance(x, RATIONAL):
        return int(fmpq(x).floor())
    below = ball(x).floor().unique_fmpz()
    if below is None:
        raise Undecided("a number is too close to an integer for ball arithmetic")
    return int(below)


def whole_power(x: Number, n: int) -> Number:
    if n < 0:
        return whole_power(reciprocal(x), -n)
    if isinstance(x, RATIONAL):
        check_bits((fmpq(x).height_bits() - 1) * n)
        return x**n if x not in (0, 1, -1) else 1 if n == 0 else x if n % 2 else x * x
    if isinstance(x, Algebraic) and n <= 256:
        return root_in((fmpq_mat(x._companion()) ** n).charpoly(), lambda: whole_power(x.ball(), n))
    # By squaring, since FLINT's power of a ball around 0 is no number.
    result: Number = 1
    square = ball(x)
    for bit in reversed(f"{n:b}"):
        result, square = result * square if bit == "1" else result, square * square
    return result


def power(x: Number, y: Number, *, algebraic: bool = False, nonnegative: bool = False) -> Number:
    """x**y. `nonnegative` vouches that x ≥ 0, though its ball may reach below."""
    if isinstance(y, RATIONAL) and fmpq(y).q == 1:
        return whole_power(x, int(fmpq(y).p))
    if nonnegative and isinstance(x, arb) and x.contains(0) and not x.is_zero() and sign(y) > 0:
        return arb(0).union(x.abs_upper() ** ball(y))
    if sign(x) < 0 and isinstance(y, arb) and y.contains_integer():
        raise Undecided("an exponent is too close to an integer for ball arithmetic")
    if sign(x) < 0 or (sign(x) == 0 and sign(y) < 0):
        raise NoValue("a root of a negative number" if sign(x) else "a negative power of zero")
    if sign(x) == 0 or same(x, 1):
        return 0 if sign(x) == 0 and sign(y) else 1
    if isinstance(y, fmpq) and not isinstance(x, arb) and y.q <= HIGHEST_DEGREE:
        return whole_power(_root(x, int(y.q), algebraic), int(y.p))
    return ball(x) ** ball(y)


def _root(x: Number, n: int, algebraic: bool) -> Number:
    if isinstance(x, RATIONAL):
        guess = fmpq(fmpq(x).p.root(n), fmpq(x).q.root(n))
        if guess**n == x:
            return guess
    minimal = x.polynomial if isinstance(x, Algebraic) else fmpq_poly([-x, 1])
    if not algebraic or minimal.degree() * n > HIGHEST_DEGREE:
        return ball(x).root(n)
    return root_in(minimal(fmpq_poly([0] * n + [1])), lambda: ball(x).root(n))


def _enclosed(function: Callable[[arb], arb], at_zero: Number) -> Callable[[Number], Number]:
    """A function of all reals that Arb encloses, and that is exact at 0."""
    return lambda x: at_zero if same(x, 0) else function(ball(x))


def log(x: Number) -> Number:
    if sign(x) <= 0:
        raise NoValue("the logarithm of a number that is not positive")
    return 0 if same(x, 1) else ball(x).log()


def midpoint(x: Number) -> fmpq:
    """A rational near the number: itself, if it is one."""
    if isinstance(x, RATIONAL):
        return fmpq(x)
    if not ball(x).is_finite():
        raise Undecided("a ball has grown without bound")
    mantissa, exponent = ball(x).mid().man_exp()
    check_bits(abs(int(exponent)))
    return mantissa * fmpq(2) ** int(exponent)


def divide(x: Number, y: Number) -> Number:
    return x * reciprocal(y)


def floor_divide(x: Number, y: Number) -> int:
    return x // y if isinstance(x, int) and isinstance(y, int) and y else floor(divide(x, y))


# The entrywise primitives on exact numbers and balls. Outside its domain, each raises `NoValue`.
FUNCTIONS: dict[Op, Callable[..., Number]] = {
    Op.POW: power,
    Op.DIV: divide,
    Op.FLOORDIV: floor_divide,
    Op.MOD: lambda x, y: x - y * floor_divide(x, y),
    Op.MAXIMUM: maximum,
    Op.MAX: maximum,
    Op.STEP: lambda x: int(sign(x) > 0),
    Op.EXP: _enclosed(arb.exp, at_zero=1),
    Op.LOG: log,
    Op.NORMAL_CDF: _enclosed(lambda x: (-x / arb(2).sqrt()).erfc() / 2, at_zero=fmpq(1, 2)),
    Op.SIN: _enclosed(arb.sin, at_zero=0),
    Op.COS: _enclosed(arb.cos, at_zero=1),
}
