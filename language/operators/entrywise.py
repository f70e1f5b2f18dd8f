"""Arithmetic on each entry, in which a scalar broadcasts."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from fractions import Fraction

from lemmata.language.chain_rule import Shares, Step, by_argument
from lemmata.language.conditions import KINK, nonzero, steady, unprovable, untied
from lemmata.language.core.construct import ONE, make, nonnegative, plainly_positive
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Kind, Node, Op
from lemmata.language.core.operator import CONTINUOUS, Continuity, Operator, Role, declare, nothing
from lemmata.language.operators.shapes import broadcast, joint_sort
from lemmata.language.printing import latex, text
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.entrywise import log, mask, sign

_unary = functools.partial(Operator, takes=(Role.NUMBER,), entrywise=True, shape=broadcast)
_binary = functools.partial(_unary, takes=(Role.NUMBER, Role.NUMBER))

declare("add", _binary(
    sort=joint_sort, domain=nothing, continuity=CONTINUOUS, derivative=by_argument(lambda s: s.g, lambda s: s.g),
    text=text.infix(" + ", text.SUM), latex=latex.form("#1 + #2", latex.SUM, [latex.SUM, latex.OPERATOR]),
))  # fmt: skip
declare("sub", _binary(
    sort=joint_sort, domain=nothing, continuity=CONTINUOUS, derivative=by_argument(lambda s: s.g, lambda s: -s.g),
    text=text.infix(" - ", text.SUM), latex=latex.form("#1 - #2", latex.SUM, [latex.SUM, latex.OPERATOR]),
))  # fmt: skip
declare("neg", _unary(
    sort=joint_sort, domain=nothing, continuity=CONTINUOUS, derivative=by_argument(lambda s: -s.g),
    text=text.form("-{}", text.UNARY, [text.UNARY]), latex=latex.form("-#1", latex.NEGATIVE, [latex.OPERATOR]),
))  # fmt: skip
declare("mul", _binary(
    sort=joint_sort, domain=nothing, continuity=CONTINUOUS,
    derivative=by_argument(lambda s: s.g * s.b, lambda s: s.g * s.a),
    text=text.infix("*", text.PRODUCT), latex=latex.product,
))  # fmt: skip


def _divisor(node: Node) -> Iterable[tuple[Node, str]]:
    if not (node.args[1].op is Op.CONST and node.args[1].data):
        yield nonzero(Expr(node.args[1])).node, "division by zero"


def _of_integers(node: Node) -> Iterable[tuple[Node, str]]:
    """Integers that change continuously do not change at all."""
    return [unprovable(node, f"{node.op} may jump here")] if joint_sort(node) is Kind.REAL else []


declare("div", _binary(
    sort=Kind.REAL, domain=_divisor, continuity=CONTINUOUS,
    derivative=by_argument(lambda s: s.g / s.b, lambda s: -s.g * s.result / s.b),
    text=text.infix("/", text.PRODUCT), latex=latex.quotient,
))  # fmt: skip
declare("floordiv", _binary(
    sort=Kind.INTEGER, domain=_divisor, continuity=Continuity(jumps=_of_integers), derivative=None,
    text=text.infix(" // ", text.SPACED), latex=latex.form(r"<\frac{#1}{#2}>", fence=[r"\lfloor", r"\rfloor"]),
))  # fmt: skip
declare("mod", _binary(
    sort=joint_sort, domain=_divisor, continuity=Continuity(jumps=_of_integers), derivative=None,
    text=text.infix(" % ", text.SPACED), latex=latex.form(r"#1 \bmod #2", latex.MODULO, [latex.PRODUCT] * 2),
))  # fmt: skip


def _power_domain(node: Node) -> Iterable[tuple[Node, str]]:
    base, exponent = map(Expr, node.args)
    # For arrays, masks stand in for an "or" at each entry.
    arrays, literal = base.ndim or exponent.ndim, exponent.node.op is Op.CONST
    if not nonnegative(exponent.node):
        either = mask(abs(base)) >= mask(-exponent) if arrays else (base != 0) | (exponent >= 0)
        yield (nonzero(base) if literal else either).node, "a negative power of zero"
    if exponent.node.kind is not Kind.INTEGER and not nonnegative(base.node):
        fraction = exponent - Expr(make(Op.FLOORDIV, exponent.node, ONE))
        either = mask(-base) * fraction == 0 if arrays else (base >= 0) | (fraction == 0)
        yield (base >= 0 if literal else either).node, "a root of a negative number"


def _power_jumps(node: Node) -> Iterable[tuple[Node, str]]:
    base, exponent = node.args
    if not exponent.static and not plainly_positive(base):
        yield (abs(Expr(base)) + abs(Expr(exponent)) > 0).node, "a power jumps at 0**0"
        if not nonnegative(base):
            yield (Expr(base) >= 0).node, "a power of a negative number has no value nearby"


def _in_the_base(s: Step) -> Expr:
    g, a, b = s.g, s.a, s.b
    if b.node.op is Op.CONST:
        return g * b * a ** (b - 1) if b.node.data else g * 0
    # The exponent drops by one unless it is 0, so that x**0 is smooth at x = 0.
    return g * b * a ** (b - (abs(sign(b)) if b.node.static else steady(mask(abs(a) + abs(b)))))


def _in_the_exponent(s: Step) -> Expr:
    # 0**b stays 0 while b is positive, so there 1 stands in for the base.
    vanishes = (1 - mask(abs(s.a))) * steady(mask(s.b))
    return s.g * s.result * log(s.a if plainly_positive(s.a.node) else s.a + vanishes)


def _through_a_power(step: Step) -> Shares:
    base, q = step.node.args
    if base.key == "p_norm" and base not in step.stops:
        _, x, p = base.args
        if p.op is q.op is Op.CONST and 1 < p.data <= q.data:  # the root in between has no slope at 0
            return step.through_formula(total(abs(Expr(x)) ** p.data) ** Fraction(q.data, p.data), x)
    return by_argument(_in_the_base, _in_the_exponent)(step)


declare("pow", _binary(  # 0**0 is 1, and a negative base needs a whole exponent
    sort=lambda node: joint_sort(node) if nonnegative(node.args[1]) else Kind.REAL,
    domain=_power_domain, continuity=Continuity(jumps=_power_jumps), derivative=_through_a_power,
    text=text.form("{}**{}", text.POWER, [text.ATOM, text.POWER]), latex=latex.power,
))  # fmt: skip


def _where_larger(s: Step, first: bool) -> Expr:
    if s.a.node is s.b.node:
        return s.g / 2
    chosen = mask(s.a if s.b.node.op is Op.CONST and not s.b.node.data else s.a - s.b)
    return s.g * (chosen if first else 1 - chosen)


def _off_zero(node: Node) -> Iterable[tuple[Node, str]]:
    yield nonzero(Expr(node.args[0])).node, KINK


declare("maximum", _binary(
    sort=joint_sort, domain=nothing, continuity=Continuity(ties=untied),
    derivative=by_argument(lambda s: _where_larger(s, True), lambda s: _where_larger(s, False)),
    text="maximum", latex=r"\max",
))  # fmt: skip
declare("step", _unary(  # 1 where the argument is positive, else 0
    sort=Kind.INTEGER, domain=nothing, continuity=Continuity(_off_zero, _off_zero), derivative=None, bounds=(0, 1),
    text="mask", latex=r"\mathrm{mask}",
))  # fmt: skip
