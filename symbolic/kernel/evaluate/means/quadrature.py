"""Integrals over bounded ranges, enclosed by Arb.

Arb asks for an integrand on complex balls. Where it asks for an `analytic` one and that is not certain, we give NaN.
"""

from __future__ import annotations

from collections.abc import Callable

from flint import acb, arb, ctx, fmpq

from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Op
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.means.integrands import INTEGRAL, KINKS, RELU, Atom, atoms_in, certainly, terms_of
from lemmata.symbolic.kernel.evaluate.means.tails import EITHER, UNIT
from lemmata.symbolic.kernel.evaluate.numbers import Number, Undecided, ball

Compiled = Callable[[dict[Atom, acb], bool], acb]  # of the values of the draws, to which it adds those of other atoms
BITS = 64
TOLERANCES = {1: 1e-12, 2: 1e-5}  # by the number of draws. They are aims: an enclosure is rigorous whatever it reaches
MOST_CALLS = {1: 3_000, 2: 400}  # of the integrand, in one integral
WIDEST, NARROWEST = fmpq(1, 16), fmpq(1, 1024)  # the radii of the strips in which an inner integral is bounded
_ENTIRE: dict[str, Callable[[acb], acb]] = {Op.EXP: acb.exp, Op.SIN: acb.sin, Op.COS: acb.cos}
_NAN = acb(arb.nan(), arb.nan())


def enclosure(x: Number, dimension: int) -> arb:
    """The value of a sum of integrals, which are nested so deep."""
    with ctx.workprec(BITS):
        result = _compiled(x, dimension)({}, False)
    if not result.is_finite():
        raise Undecided("an integrand is not shown to be bounded, or is too rough to integrate")
    return result.real


def _compiled(x: Number, dimension: int) -> Compiled:
    def of_atom(atom: Atom) -> Compiled:
        if atom.op == INTEGRAL:
            return _integral(atom, dimension, x.budget)
        if not atom.args:
            return lambda known, analytic: known[atom]
        argument = _compiled(atom.args[0], dimension)
        return lambda known, analytic: _function(atom, argument(known, analytic), analytic)

    terms = [(acb(ball(c)), [(atom, of_atom(atom)) for atom in monomial]) for monomial, c in terms_of(x)]

    def value(known: dict[Atom, acb], analytic: bool) -> acb:
        total = acb()
        for c, factors in terms:
            product = c
            for atom, function in factors:
                if atom not in known:
                    known[atom] = function(known, analytic)
                product = product * known[atom]
            total = total + product
        return total

    return value


def _integral(atom: Atom, dimension: int, budget: Budget) -> Compiled:
    y, density = atom.constant, _density(atom.constant)
    body, low, high = (_compiled(arg, dimension) for arg in atom.args)
    steps = 1 + sum(len(terms_of(x)) for each in (atom, *atoms_in(atom.args[0])) for x in each.args) // 2
    aim = TOLERANCES[dimension] / 16 ** len(atom.draws)

    def value(known: dict[Atom, acb], analytic: bool) -> acb:
        outer, a, b = {z: known[z] for z in atom.draws}, low(known, analytic), high(known, analytic)

        def at(t: acb, analytic: bool) -> acb:
            budget.spend(steps)
            return body({**outer, y: t}, analytic) * density(t)

        def strip(centre: fmpq, radius: fmpq) -> acb:
            """A rough enclosure of the integral over a share of the range."""
            rough = _NAN if radius > WIDEST else at(a + (b - a) * arb(centre, radius), analytic) * (b - a) * 2 * radius
            if rough.is_finite() or radius <= NARROWEST:
                return rough
            first = strip(centre - radius / 2, radius / 2)
            return first + strip(centre + radius / 2, radius / 2) if first.is_finite() else _NAN

        if not (a.is_finite() and b.is_finite()):
            return _NAN
        if analytic or any(z.rad() > aim for z in outer.values()):
            return strip(fmpq(1, 2), fmpq(1, 2))
        return _by_arb(at, a, b, aim, MOST_CALLS[dimension])

    return value


def _by_arb(f: Callable[[acb, bool], acb], a: acb, b: acb, aim: float, calls: int) -> acb:
    """FLINT goes on calling a function that has raised, so the exception waits until it is done."""
    raised: list[BaseException] = []

    def quietly(t: acb, analytic: bool) -> acb:
        try:
            return _NAN if raised else f(t, analytic)
        except BaseException as error:
            raised.append(error)
            return _NAN

    result: acb = acb.integral(quietly, a, b, rel_tol=aim, abs_tol=aim, eval_limit=calls, use_heap=True)
    if raised:
        raise raised[0]
    return result


def _density(y: Atom) -> Callable[[acb], acb]:
    spread = 2 * ball(y.constant)
    peak, wide = (spread * arb.pi()).rsqrt(), spread.sqrt() / 4

    def normal(t: acb) -> acb:
        if not t.rad() > wide:
            return (-t * t / spread).exp() * peak
        most = ((t.imag.abs_upper() ** 2 - t.real.abs_lower() ** 2) / spread).exp() * peak  # t * t is far wider
        return acb(most * EITHER, 0 if t.imag.is_zero() else most * EITHER)

    return {"normal": normal, "uniform": lambda t: acb(1), "exponential": lambda t: (-t).exp()}[y.op]


def _function(atom: Atom, z: acb, analytic: bool) -> acb:
    op, x = atom.op, z.real
    if not z.is_finite():
        return _NAN
    if op in KINKS:
        if x > 0 or x < 0:
            return acb() if x < 0 else z if op == RELU else acb(1)
        return _NAN if analytic else acb(x.nonnegative_part() if op == RELU else UNIT)
    if op is Op.POW:
        if numbers.same(atom.constant, -1):
            return 1 / z
        if not analytic and x.contains(0) and certainly(atom.constant, 1):
            return acb(UNIT * (x.abs_upper() + 2.0**-BITS) ** ball(atom.constant))
        return z.pow(ball(atom.constant), analytic=True)
    if op is Op.LOG:
        return z.log(analytic=True)
    return (-z / arb(2).sqrt()).erfc() / 2 if op is Op.NORMAL_CDF else _ENTIRE[op](z)
