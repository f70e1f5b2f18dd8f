"""Means over continuous draws: by moments, by closed forms between kinks, or by Arb's rigorous integration.

Every term is shown to converge absolutely, which is what allows sums to be split and draws to be taken in any order.
"""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Collection, Iterator, Sequence

from flint import arb, ctx, fmpq

from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Op
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.linalg import Array, array
from lemmata.symbolic.kernel.evaluate.means import laws, quadrature, tails
from lemmata.symbolic.kernel.evaluate.means.integrands import (
    INTEGRAL,
    KINKS,
    RELU,
    Atom,
    Integrand,
    Monomial,
    applied,
    atoms_in,
    certainly,
    draw,
    draws_of,
    is_random,
    is_zero,
    never_negative,
    substituted,
    terms_of,
)
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Number, Undecided

Piece = tuple[Number, Number, Number, Number]  # a weight, an integrand, and the ends of its range, or None for no end
MOST_STEPS = 300_000  # in one mean, besides its polynomial terms
RADII = (6, 9, 18, 36, 128, 1024)
_SUPPORT = {"normal": (None, None), "uniform": (0, 1), "exponential": (0, None)}
_TAME = (*_SUPPORT, *KINKS, Op.SIN, Op.COS, Op.NORMAL_CDF)  # they keep a term within a polynomial


def gaussian(covariance: Array, budget: Budget, rank: int = -1) -> Array:
    """A centred Gaussian vector, made of new draws."""
    parts = [(draw("normal", budget, variance), v) for variance, v in laws.independent_parts(covariance, rank)]
    return array((sum(z * v[i] for z, v in parts) for i in range(len(covariance))), [len(covariance)])


def mean(x: Number, over: Collection[Atom]) -> Number:
    """The mean over these draws. Any others stay."""
    if not isinstance(x, Integrand):
        return x
    spared = max(x.budget.left - MOST_STEPS - 10 * len(x.terms), 0)
    x.budget.left -= spared
    try:
        return _mean(x, frozenset(over), reduce=True)
    except (Undecided, NoValue) as missing:  # a piece that lacks a value may be empty
        reason = missing.reason
    except LimitError:
        if not spared:
            raise
        reason = "an integrand is too rough to integrate"
    finally:
        x.budget.left += spared
    raise NoValue("a mean that diverges") if draws_of(x) <= set(over) and tails.diverges(x) else Undecided(reason)


def _mean(x: Number, over: frozenset[Atom], reduce: bool = False) -> Number:
    if not isinstance(x, Integrand):
        return x
    found: dict[Monomial, Number] = {}
    terms: list[tuple[Monomial, Number]] = []
    for monomial, c in x.terms.items():
        groups: dict[frozenset[Atom], list[Atom]] = {}  # of factors, by their draws; the groups are independent
        for atom in (atom for atom in monomial if atom.draws & over):
            linked = [key for key in groups if key & atom.draws]
            groups[(atom.draws & over).union(*linked)] = [*(a for key in linked for a in groups.pop(key)), atom]
        result = c * x.of(*(atom for atom in monomial if not atom.draws & over))
        for own, factors in groups.items():
            if (key := tuple(sorted(factors))) not in found:
                found[key] = _of_product(x.of(*key), own, reduce)
            result = result * found[key]
        terms += terms_of(result)
    return x.like(terms)


def _of_product(x: Integrand, own: frozenset[Atom], reduce: bool) -> Number:
    [factors] = x.terms
    if not any(atom.args for atom in factors):
        y, k = factors[0], len(factors)
        return laws.moment(y.op, k) and laws.moment(y.op, k) * numbers.whole_power(y.constant, k // 2)
    normals, turned = sorted(y for y in own if y.op == "normal"), x
    if reduce and len(normals) > 1:
        with contextlib.suppress(Undecided):  # balls may not show how many are needed
            turned = _turned(x, normals)
    if turned is not x:
        return _mean(turned, own | (draws_of(turned) - draws_of(x)))
    # One draw at a time could hide that it diverges, unless it keeps its sign or is within a polynomial.
    if len(own) == 1 or never_negative(x) or all(atom.op in _TAME for atom in atoms_in(x)):
        for y in sorted(own, reverse=True):
            try:
                pieces = _pieces(x, y, *_SUPPORT[y.op])
                rest = sum(weight * _closed_form(body, y, low, high) for weight, body, low, high in pieces)
            except Undecided:
                continue
            return _mean(rest, own - {y})
    if len(own) > 2 or own != draws_of(x):
        raise Undecided("a mean with no closed form is integrated only over one or two continuous variables")
    return _by_quadrature(x, sorted(own))


def _turned(x: Integrand, normals: Sequence[Atom]) -> Number:
    """An integrand with the same law, whose functions use as few normal draws as their linear forms span."""
    [factors], unit = x.terms, {y: [int(y is z) for z in normals] for y in normals}
    atoms = [atom for atom in atoms_in(x) if atom.args]
    forms = {a: [a.args[0].terms.get((y,), 0) for y in normals] for a in atoms}
    forms = {atom: form for atom, form in forms.items() if not all(map(is_zero, form))}
    inside = (y for a in atoms for monomial in a.args[0].terms if len(monomial) > 1 for y in monomial)
    forms |= {y: unit[y] for y in (*inside, *factors) if y in unit}
    x.budget.spend(len(forms) ** 2 * len(normals))
    pairs = itertools.product(forms.values(), repeat=2)
    products = (sum(a * b * y.constant for a, b, y in zip(f, g, normals, strict=True)) for f, g in pairs)
    values = dict(zip(forms, gaussian(array(products, [len(forms)] * 2), x.budget, len(normals)), strict=True))
    done = {y: value for y, value in values.items() if y in unit}
    for atom in atoms:
        rest = x.like(term for term in terms_of(*atom.args) if len(term[0]) != 1 or term[0][0] not in unit)
        done[atom] = applied(atom.op, values.get(atom, 0) + substituted(rest, done), atom.constant)
    return math.prod(done.get(atom, x.of(atom)) for atom in factors)


def _coefficients(x: Number, y: Atom) -> list[Number] | None:
    """Those of x as a polynomial in y, from the constant up, if it is one."""
    terms = list(terms_of(x))
    if any(y in atom.draws and atom is not y for monomial, _ in terms for atom in monomial):
        return None
    degrees = range(max(monomial.count(y) for monomial, _ in terms) + 1)
    return [x.like((tuple(a for a in m if a is not y), c) for m, c in terms if m.count(y) == k) for k in degrees]


def _roots(x: Number, y: Atom) -> tuple[list[Number], int] | None:
    """Where x changes sign as y grows, and its sign after that. A root may be listed twice."""
    p = _coefficients(x, y) or []
    if len(p) not in (2, 3) or is_random(p[-1]) or not certainly(p[-1], -1, 1):
        return None
    *lower, _ = (c * numbers.reciprocal(-p[-1]) for c in p)
    if len(p) == 2:
        return lower, numbers.sign(p[-1])
    middle = lower[1] * fmpq(1, 2)
    half = applied(Op.POW, applied(RELU, middle * middle + lower[0]), fmpq(1, 2))
    return [middle - half, middle + half], numbers.sign(p[-1])


def _further(a: Number, b: Number, side: int) -> list[tuple[Number, Number]]:
    """The larger of two ends, or for side -1 the smaller: each that it can be, after the indicator that it is."""
    if a is None or b is None:
        return [(1, b if a is None else a)]
    if is_random(gap := (b - a) * side):
        return [(1 - (bit := applied(Op.STEP, gap)), a), (bit, b)]
    return [(1, a if certainly(gap, -1, 0) else b if certainly(gap, 1) else a + side * numbers.maximum(gap, 0))]


def _pieces(x: Number, y: Atom, low: Number, high: Number) -> Iterator[Piece]:
    """The range of y, cut at each kink whose place can be solved for."""
    bit: Number = 1
    if low is not None and high is not None:
        if is_random(width := high - low):
            bit = applied(Op.STEP, width)
        else:
            bit, high = int(not certainly(width, -1, 0)), _further(low, high, 1)[0][1]
    if is_zero(x) or is_zero(bit):
        return
    free = draws_of(x)  # a kink under an integral may use that integral's own draw
    kinks = ((atom, _roots(atom.args[0], y)) for atom in atoms_in(x) if atom.op in KINKS and {y} <= atom.draws <= free)
    kink, found = next((each for each in kinks if each[1]), (y, None))
    if found is None:
        yield bit, x, low, high
        return
    roots, side = found
    for start, end in reversed(list(itertools.pairwise([None, *roots, None]))):
        body, side = substituted(x, {kink: 0 if side < 0 else kink.args[0] if kink.op == RELU else 1}), -side
        for (u, a), (v, b) in itertools.product(_further(low, start, 1), _further(high, end, -1)):
            yield from ((u * v * w, *rest) for w, *rest in (() if is_zero(u * v) else _pieces(body, y, a, b)))


def _closed_form(x: Number, y: Atom, low: Number, high: Number) -> Number:
    """The integral against y's density, if each term is y**k exp(a y) times what does not depend on y."""
    total: Number = 0
    for monomial, c in terms_of(x):
        slope: Number = 0
        for atom in (atom for atom in monomial if atom is not y):
            if y not in atom.draws:
                c = c * x.of(atom)
            elif atom.op is Op.EXP and len(p := _coefficients(atom.args[0], y) or []) == 2 and not is_random(p[1]):
                c, slope = c * applied(Op.EXP, p[0]), slope + p[1]
            else:
                raise Undecided("there is no closed form")
        k = monomial.count(y)
        total = total + c * (_antiderivative(y, k, slope, high, 1) - _antiderivative(y, k, slope, low, 0))
    return total


def _antiderivative(y: Atom, k: int, a: Number, t: Number, upper: int) -> Number:
    """That of y**k exp(a y) times the density, at t. Where t is None, its limit at the upper or lower end."""
    if y.op == "normal":
        v, scale = y.constant, numbers.power(2 * y.constant, fmpq(-1, 2))
        below = upper if t is None else applied(Op.NORMAL_CDF, (t - a * v) * numbers.power(v, fmpq(-1, 2)))
        edge = 0 if t is None else applied(Op.EXP, t * (a - t * numbers.reciprocal(2 * v))) * scale * arb.pi().rsqrt()
        before, result = 0, applied(Op.EXP, a * a * v * fmpq(1, 2)) * below
        for j in range(k):  # by parts
            before, result, edge = result, v * (a * result + j * before - edge), 0 if t is None else edge * t
        return result
    a = a - int(y.op == "exponential")
    if t is None:
        if numbers.sign(a) >= 0:
            raise Undecided(tails.TOO_FAST)
        return 0
    if numbers.sign(a) == 0:
        return math.prod([t] * (k + 1)) * fmpq(1, k + 1)
    result, edge = 0, applied(Op.EXP, a * t)
    for j in range(k + 1):
        result, edge = (edge - j * result) * numbers.reciprocal(a), edge * t
    return result


def _by_quadrature(x: Integrand, draws: Sequence[Atom]) -> arb:
    tolerance, tail = quadrature.TOLERANCES[len(draws)], arb.nan()
    for radius in RADII:
        with contextlib.suppress(Undecided):
            if (tail := tails.beyond(x, radius)) < tolerance:
                break
    if not tail.is_finite():
        raise Undecided(tails.TOO_FAST)
    if ctx.prec > 4 * quadrature.BITS:  # it was tried at a lower precision, and would come out no narrower
        raise Undecided("numerical integration does not settle it")
    body: Number = x
    for y in reversed(draws):
        reach = radius * numbers.power(y.constant, fmpq(1, 2))
        ends = {"normal": (-reach, reach), "uniform": (0, 1), "exponential": (0, reach)}[y.op]
        body = sum(weight * x.of(Atom(INTEGRAL, *piece, constant=y)) for weight, *piece in _pieces(body, y, *ends))
    return quadrature.enclosure(body, len(draws)) + tail * tails.EITHER
