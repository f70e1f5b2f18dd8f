"""Functions of continuous random draws, as polynomials in atoms. A coefficient is any real `Number`.

Each has a value almost everywhere, and what is said of it holds almost everywhere. No two atoms are taken to be equal.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from flint import arb, fmpq

from lemmata.language.core.construct import nonnegative
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Node, Op
from lemmata.language.core.operator import OPERATORS
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.interpreter import All, Not, Value
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.numbers import RATIONAL, Algebraic, Number, Undecided

RELU, INTEGRAL = "relu", "integral"
KINKS = (RELU, Op.STEP)
STEPS_AN_ALGEBRAIC = 100
_ALL, _HALF = (-math.inf, math.inf), (0, math.inf)
_BOUNDS: dict[str, tuple[float, float]] = {
    "normal": _ALL, "uniform": (0, 1), "exponential": _HALF, RELU: _HALF, INTEGRAL: _ALL,
}  # fmt: skip
_serials = itertools.count()


class Atom(int):
    """A draw, whose `op` is its family, or a function of `args`. It is an `int` only so as to sort and hash quickly.

    `constant` is the variance of a normal draw; the exponent of a power, whose base is not negative unless that is -1;
    or the draw over which an integral takes its first argument, between the other two and against the density.
    """

    op: str
    args: tuple[Number, ...]
    constant: Any
    draws: frozenset[Atom]  # those that it depends on

    def __new__(cls, op: str, *args: Number, constant: Any = 1) -> Atom:
        self = super().__new__(cls, next(_serials))
        self.op, self.args, self.constant = op, args, constant
        self.draws = draws_of(*args) - ({constant} if op == INTEGRAL else set()) if args else frozenset([self])
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        if self.op is Op.POW:
            return 0 if not numbers.same(self.constant, -1) or never_negative(*self.args) else -math.inf, math.inf
        return _BOUNDS.get(self.op) or OPERATORS[Op(self.op)].bounds


Monomial: TypeAlias = tuple[Atom, ...]  # sorted, with repeats


class Integrand:
    __slots__ = ("budget", "terms")

    def __init__(self, terms: dict[Monomial, Number], budget: Budget) -> None:
        self.terms, self.budget = terms, budget

    def like(self, terms: Iterable[tuple[Monomial, Number]]) -> Number:
        """The sum of these terms, which is a plain number if it is constant."""
        total: dict[Monomial, Number] = {}
        for monomial, c in terms:
            self.budget.spend(STEPS_AN_ALGEBRAIC if isinstance(c, Algebraic) else 1)
            total[monomial] = total[monomial] + c if monomial in total else c
        total = {monomial: c for monomial, c in total.items() if not is_zero(c)}
        return Integrand(total, self.budget) if any(total) else total.get((), 0)

    def of(self, *atoms: Atom) -> Number:
        """Their product."""
        return Integrand({tuple(sorted(atoms)): 1}, self.budget) if atoms else 1

    def __add__(self, other: Number) -> Number:
        return self if is_zero(other) else self.like([*terms_of(self), *terms_of(other)])

    def __mul__(self, other: Number) -> Number:
        return self.like((tuple(sorted(m + n)), a * b) for m, a in terms_of(self) for n, b in terms_of(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other


def draw(family: str, budget: Budget, variance: Number = 1) -> Integrand:
    """A new one, independent of all others."""
    return Integrand({(Atom(family, constant=variance),): 1}, budget)


def is_random(*values: Value) -> bool:
    return any(isinstance(x, Integrand) for value in values for x in flat(value))


def is_zero(x: Number) -> bool:
    return x.is_zero() if isinstance(x, arb) else numbers.same(x, 0)


def certainly(x: Number, *signs: int) -> bool:
    try:
        return x is not None and numbers.sign(x) in signs
    except Undecided:
        return False


def terms_of(x: Number) -> Collection[tuple[Monomial, Number]]:
    return x.terms.items() if isinstance(x, Integrand) else [((), x)]


def draws_of(*xs: Number) -> frozenset[Atom]:
    return frozenset().union(*(atom.draws for x in xs for monomial, _ in terms_of(x) for atom in monomial))


def atoms_in(x: Number) -> Iterator[Atom]:
    """All of them, each once and after those that it is a function of."""
    found, pending = set[Atom](), [x]
    while pending:
        new = {atom for monomial, _ in terms_of(pending.pop()) for atom in monomial} - found
        found |= new
        pending += [arg for atom in new for arg in atom.args]
    return iter(sorted(found))


def _keeps_sign(monomial: Monomial) -> bool:
    return all(monomial.count(atom) % 2 == 0 or atom.bounds[0] >= 0 for atom in set(monomial))


def least(x: Number) -> Number | None:
    """A lower bound, if its terms show one."""
    total = 0
    for monomial, c in terms_of(x):
        if not monomial or (certainly(c, -1) and all(max(map(abs, atom.bounds)) <= 1 for atom in monomial)):
            total = total + c
        elif not (certainly(c, 1) and _keeps_sign(monomial)):
            return None
    return total


def never_negative(x: Number) -> bool:
    return certainly(least(x), 0, 1)


def never_zero(x: Number) -> bool:
    """A polynomial in the draws is 0 only on a null set, or everywhere."""

    def nonzero(atom: Atom) -> bool:
        return not atom.args or atom.op in (Op.EXP, Op.NORMAL_CDF) or (atom.op is Op.POW and never_zero(*atom.args))

    terms = list(terms_of(x))
    if len(terms) > 1 and any(atom.args for monomial, _ in terms for atom in monomial):
        if certainly(least(x), 1):
            return True
        if not all(certainly(c, 1) and _keeps_sign(monomial) for monomial, c in terms):
            return False
    return any(certainly(c, -1, 1) and all(map(nonzero, monomial)) for monomial, c in terms)


def applied(op: str, x: Number, constant: Any = None) -> Number:
    """A function at x. The caller vouches that x is in its domain."""
    if not isinstance(x, Integrand):
        if op is Op.POW:
            return numbers.power(x, constant, nonnegative=not numbers.same(constant, -1))
        return numbers.maximum(x, 0) if op == RELU else numbers.FUNCTIONS[Op(op)](x)
    if op in KINKS and never_negative(-x):
        return 0
    if op in KINKS and never_negative(x) and (op == RELU or never_zero(x)):
        return x if op == RELU else 1
    if op is Op.EXP and () in x.terms:
        return applied(op, x.terms[()]) * applied(op, x.like(term for term in terms_of(x) if term[0]))
    return x.of(Atom(op, x, constant=constant))


def substituted(x: Number, values: Mapping[Atom, Number]) -> Number:
    done = dict(values)

    def inside(x: Number) -> Number:
        return sum(math.prod((done[a] if a in done else x.of(a) for a in m), start=c) for m, c in terms_of(x))

    for atom in atoms_in(x):
        if atom not in done and any(a in done for arg in atom.args for monomial, _ in terms_of(arg) for a in monomial):
            op, args, constant = atom.op, [*map(inside, atom.args)], atom.constant
            done[atom] = x.of(Atom(op, *args, constant=constant)) if op == INTEGRAL else applied(op, args[0], constant)
    return inside(x)


def power(x: Number, y: Number, vouched: bool = False) -> Number:
    """`vouched` says that x is not negative."""
    whole = isinstance(y, RATIONAL) and fmpq(y).q == 1
    if whole and y >= 0:
        x.budget.spend(int(fmpq(y).p))
        return math.prod([x] * int(fmpq(y).p))
    if not (whole or vouched or never_negative(x)) or not (never_zero(x) or (not is_random(y) and certainly(y, 1))):
        raise Undecided("a power or a quotient is not shown to have a value at almost every draw")
    if whole:
        return power(applied(Op.POW, x, -1), -y)
    return applied(Op.EXP, y * applied(Op.LOG, x)) if is_random(y) else applied(Op.POW, x, y)


def function(node: Node, x: Number, y: Number = None) -> Number:
    """An entrywise primitive, where some operand is random."""
    op = node.op
    if op in (Op.MAXIMUM, Op.MAX):
        if op is Op.MAXIMUM and node.args[1].op is Op.NEG and node.args[1].args[0] is node.args[0]:
            return applied(RELU, x) + applied(RELU, y)
        return x + applied(RELU, y - x) if is_random(y) else y + applied(RELU, x - y)
    if op is Op.DIV:
        return x * (power(y, -1) if is_random(y) else numbers.reciprocal(y))
    if op is Op.POW:
        return power(x, y, nonnegative(node.args[0]))
    if op is Op.LOG and not (never_zero(x) and (nonnegative(node.args[0]) or never_negative(x))):
        raise Undecided("a logarithm is not shown to have a value at almost every draw")
    if op not in (Op.STEP, Op.EXP, Op.LOG, Op.SIN, Op.COS, Op.NORMAL_CDF):
        raise Undecided(f"{op} of a continuous random variable is not integrated")
    return applied(op, x)


def compare(op: Op, gap: Number) -> Value:
    """Whether 0 == gap, 0 <= gap or 0 < gap: a truth value, or the event's indicator."""
    if op is Op.LT or (op is Op.LE and never_zero(gap)):
        bit = applied(Op.STEP, gap)
    else:
        bit = 0 if never_zero(gap) else 1 - applied(Op.STEP, -gap) - (applied(Op.STEP, gap) if op is Op.EQ else 0)
    return bit if is_random(bit) else bool(bit)


def indicator(event: Value) -> Number:
    if isinstance(event, All):
        return math.prod(map(indicator, event.parts))
    return 1 - indicator(event.part) if isinstance(event, Not) else event
