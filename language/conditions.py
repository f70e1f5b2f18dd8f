"""What an expression asks of a point, as propositions: shapes that fit, a value, no kink.

Each kind has a rule for a single node. One pass lifts the rule through guards and binders.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from lemmata.language.core.binding import bind, fresh_index, index_range, opened, substitute
from lemmata.language.core.construct import ONE, ZERO, all_of, make, nonnegative
from lemmata.language.core.expr import Expr, Prop, operation
from lemmata.language.core.node import BINDS, OVER_REGIONS, Kind, Node, Op, walk
from lemmata.language.vocabulary.entrywise import mask, minimum
from lemmata.language.vocabulary.folds import Sum, factorial
from lemmata.language.vocabulary.logic import implies, invertible, psd, symmetric


class Condition(NamedTuple):
    proposition: Node
    reason: str  # what goes wrong without it
    origin: Node  # the operation that asks for it


Rule = Callable[[Node], Iterable[tuple[Node, str]]]


def to_fit(root: Node) -> list[Condition]:
    """Conditions on sizes alone, which all hold exactly when the shapes fit. Only guards on sizes protect."""

    def parts(node: Node) -> Sequence[Node]:
        # The operands of `implies` count only where its definition has them, under their guard.
        return () if not node.doubtful else [node.args[0], *_numbers(node)] if node.op is Op.NAMED else node.args

    return _collect(root, lambda node: node.requires, parts, static=True)


@functools.lru_cache(maxsize=4096)
def to_have_value(root: Node, *, needed: bool = False) -> Sequence[Condition]:
    """Conditions that together suffice for a value, inner ones first.

    With `needed`, only those that a value implies. A connective or a quantifier can have one though a part has none.
    """
    if not needed:
        return _collect(root, _domain, _computed_from)
    lenient = (Op.AND, Op.OR, Op.FORALL, Op.FORALL_REAL, Op.UNKNOWN)
    return _collect(
        root,
        lambda node: () if node.op in (*OVER_REGIONS, Op.UNKNOWN) else _if_filled(node, _domain(node)),
        lambda node: () if node.op in lenient else _computed_from(node),
    )


def plainly_positive(integer: Node) -> bool:
    """Whether it is made of positive numbers and sizes by adding and multiplying."""

    def positive(n: Node) -> bool:
        least = n.data if n.op is Op.CONST else n.data.min if n.op is Op.SIZE else None
        return n.op in (Op.ADD, Op.MUL) if least is None else least > 0

    return all(map(positive, walk([integer])))


def _if_filled(node: Node, asked: Iterable[tuple[Node, str]]) -> Iterable[tuple[Node, str]]:
    """An entrywise operation on an empty array has a value, even if it divides by 0."""
    lengths = node.shape if node.op in (Op.DIV, Op.FLOORDIV, Op.MOD, Op.POW) else ()

    if premises := [make(Op.LT, ZERO, n) for n in lengths if not plainly_positive(n)]:
        return [(implies(Prop(all_of(premises)), Prop(condition)).node, reason) for condition, reason in asked]
    return asked


def to_be_smooth(
    root: Node, moving: Container[Node] | None = None, at_rest: Mapping[Node, Node] | None = None
) -> list[Condition]:
    """Conditions under which no moving part of the expression is on a kink. By default every variable moves.

    `at_rest` says, for some moving parts, where they do not move after all.
    """

    def moves(node: Node) -> bool:
        return not node.static if moving is None else node in moving

    def parts(node: Node) -> Sequence[Node]:
        if node.op in OVER_REGIONS or node.key == "steady" or not moves(node):
            return ()
        if node.op is Op.NAMED:
            return _numbers(node) if _smooth_inside(node) else [*_numbers(node), node.args[0]]
        return [node.args[0], *_numbers(node)] if node.op is Op.NEEDS else node.args

    def rule(node: Node) -> Iterable[tuple[Node, str]]:
        for apart, reason in _kinks(node) if moves(node) else ():
            yield make(Op.OR, at_rest[node], apart) if at_rest and node in at_rest else apart, reason

    return _collect(root, rule, parts)


@operation()
def steady(indicator: Expr) -> Expr:
    """A mask in a derivative's formula that may be tied, yet keeps its value nearby wherever that matters."""
    return indicator


def _smooth_inside(named: Node) -> bool:
    """Whether a tie within its definition is no kink of the operation."""
    if named.key == "p_norm":
        return named.args[2].op is Op.CONST and bool(named.args[2].data > 1)
    # Singular values clip at 0 only for the sake of balls; the derivative of the root itself says where it fails.
    return named.key in ("singular_values", "sigma_min", "sigma_max", "max_norm")


def _numbers(named: Node) -> list[Node]:
    return [operand for operand in named.args[1:] if operand.kind is not Kind.TRUTH]


def _computed_from(node: Node) -> Sequence[Node]:
    if node.op is Op.NAMED:
        return _numbers(node) if node.data.total else [*_numbers(node), node.args[0]]
    return () if node.op in OVER_REGIONS else node.args


def _opaque(node: Node, reason: str) -> tuple[Node, str]:
    """A condition that no proof can meet, since we cannot state it."""
    return make(Op.LT, ZERO, make(Op.UNKNOWN, ZERO, node, data=reason)), reason


def _nonzero(x: Expr) -> Node:
    x = Expr(x.node.args[1]) if x.node.key == "abs" else x
    return (abs(x) > 0).node if x.ndim else (x != 0).node


def _below(index: Expr, length: Expr) -> Node:
    return (Prop(make(Op.LE, ZERO, index.node)) & (index < length)).node


def _domain(node: Node) -> Iterable[tuple[Node, str]]:
    args = [Expr(arg) for arg in node.args]
    match node.op:
        case Op.DIV | Op.FLOORDIV | Op.MOD if not (node.args[1].op is Op.CONST and node.args[1].data):
            yield _nonzero(args[1]), "division by zero"
        case Op.POW:
            yield from _power_domain(*args)
        case Op.LOG:
            positive = _nonzero(args[0]) if nonnegative(node.args[0]) else (args[0] > 0).node
            yield positive, "the logarithm of a number that is not positive"
        case Op.INDEX:
            yield _below(args[1], args[0].shape[0]), "an index is out of range"
        case Op.PERMUTATION:
            yield _below(args[1], factorial(args[0])), "an index is out of range"
        case Op.INV:
            yield invertible(args[0]).node, "the inverse of a singular matrix"
        case Op.SQRTM:
            yield psd(args[0]).node, "the root of a matrix that is not PSD"
        case Op.EIGENVALUES:
            yield symmetric(args[0]).node, "the eigenvalues of a matrix that is not symmetric"
        case Op.LAW if node.args[1:]:
            yield psd(args[1]).node, "a covariance that is not PSD"
        case Op.MAX:
            yield (args[0] <= args[1]).node, "the extreme of an empty range"
        case Op.NEEDS:
            yield from ((need, node.data) for need in node.args[1:] if need.kind is Kind.TRUTH)
        case Op.UNKNOWN:
            yield _opaque(node, node.data)
        case op if op in OVER_REGIONS:
            yield _opaque(node, f"{op} may not be finite")


def _power_domain(base: Expr, exponent: Expr) -> Iterable[tuple[Node, str]]:
    # For arrays, masks stand in for an "or" at each entry.
    arrays, literal = base.ndim or exponent.ndim, exponent.node.op is Op.CONST
    if not nonnegative(exponent.node):
        either = mask(abs(base)) >= mask(-exponent) if arrays else (base != 0) | (exponent >= 0)
        yield _nonzero(base) if literal else either.node, "a negative power of zero"
    if exponent.node.kind is not Kind.INTEGER and not nonnegative(base.node):
        fraction = exponent - Expr(make(Op.FLOORDIV, exponent.node, ONE))
        either = mask(-base) * fraction == 0 if arrays else (base >= 0) | (fraction == 0)
        yield (base >= 0 if literal else either).node, "a root of a negative number"


def _kinks(node: Node) -> Iterable[tuple[Node, str]]:
    args = [Expr(arg) for arg in node.args]
    reason = "a derivative on a kink"
    match node.op:
        case Op.STEP:
            yield _nonzero(args[0]), reason
        case Op.MAXIMUM | Op.LE | Op.LT if node.args[0] is not node.args[1]:
            left, right = args
            plain = right.node is ZERO or right.node is (-left).node
            yield _nonzero(left if plain else left - right), reason
        case Op.EQ if node.args[0] is not node.args[1]:
            yield make(Op.NOT, node), reason
        case Op.MAX:
            [i], body = opened(node)
            ties = Sum(args[0], args[1], lambda t: 1 - mask(Expr(node) - Expr(substitute(body, {i: t.node}))))
            yield (ties == 1).node, reason
        case Op.NAMED if node.key == "max_norm":  # only the largest entry must be away from 0
            yield from _kinks(node.args[0])
            yield _nonzero(Expr(node)), reason
        case Op.RANK:
            full = Expr(node) == minimum(*args[0].shape)
            yield make(Op.OR, full.node, _opaque(node, "the rank may jump here")[0]), reason
        case Op.FORALL_REAL:
            yield _opaque(node, "the derivative across a quantifier over the reals")
        case Op.LINEAR_MAPS | Op.REGION_MAX:
            yield _opaque(node, f"{node.op} may jump here")


def _collect(root: Node, rule: Rule, parts: Callable[[Node], Sequence[Node]], static: bool = False) -> list[Condition]:
    """The rule's conditions for everything under the root, each under the guards and binders above it."""

    def scoped(node: Node) -> bool:
        return node.op in BINDS or node.op in (Op.CASES, Op.AND, Op.OR)

    def always(node: Node) -> Sequence[Node]:
        if not scoped(node):
            return parts(node)
        return parts(node)[: -1 - BINDS[node.op]] if node.op in BINDS else ()

    found: dict[Node, list[Condition]] = {}

    def under(top: Node) -> list[Condition]:
        if top not in found:
            known: dict[Node, Condition] = {}
            for node in walk([top], always):
                lifted = inside(node, known) if scoped(node) and parts(node) else []
                for condition in [*lifted, *(Condition(*asked, node) for asked in rule(node))]:
                    known.setdefault(condition.proposition, condition)
            found[top] = list(known.values())
        return found[top]

    def guarded(guards: Sequence[Node], part: Node) -> list[Condition]:
        usable = [guard for guard in guards if guard.static or not static]
        if not usable or not under(part):
            return under(part)
        premise = Prop(all_of(usable))
        return [c._replace(proposition=implies(premise, Prop(c.proposition)).node) for c in under(part)]

    def inside(node: Node, known: Container[Node]) -> list[Condition]:
        if node.op in BINDS:
            new = [c for c in under(node.body) if c.proposition not in known]
            return [c._replace(proposition=_everywhere(node, c.proposition)) for c in new]
        conditions: list[Condition] = []
        passed: list[Node] = []
        if node.op is Op.CASES:
            for guard, branch in zip(node.args[:-1:2], node.args[1::2], strict=True):
                conditions += guarded(passed, guard) + guarded([*passed, guard], branch)
                passed.append(make(Op.NOT, guard))
            return conditions + guarded(passed, node.args[-1])
        # Connectives are symmetric, so the parts that ask nothing go first, where they can protect the others.
        for part in sorted(node.args, key=lambda part: bool(under(part))):
            conditions += guarded(passed, part)
            passed.append(part if node.op is Op.AND else make(Op.NOT, part))
        return conditions

    return under(root)


@functools.lru_cache(maxsize=4096)
def _everywhere(binder: Node, proposition: Node) -> Node:
    """A proposition about a binder's body, for every value that the bound variables take."""
    variable = binder.bound[-1]
    if variable.data.integer:
        i = fresh_index()
        values = {variable: i}
        if binder.op is Op.RECURRENCE:
            values[binder.bound[0]] = _previous(binder, i)
        return bind(Op.FORALL, index_range(binder), [i], substitute(proposition, values))
    if variable.data.level not in proposition.loose:
        return proposition
    [x], _ = opened(binder)
    proposition = substitute(proposition, {variable: x})
    if binder.op is not Op.EXPECTATION:
        return bind(Op.FORALL_REAL, [], [x], proposition)
    failure = make(Op.CASES, proposition, ZERO, ONE)
    return make(Op.EQ, bind(Op.EXPECTATION, binder.args[:1], [x], failure), ZERO)


def _previous(recurrence: Node, t: Node) -> Node:
    """Entry t-1 of a recurrence, cut short there so that it has a value even if a later step has none."""
    before = make(Op.SUB, t, ONE)
    variables, body = opened(recurrence)
    return make(Op.INDEX, bind(Op.RECURRENCE, [recurrence.args[0], before], variables, body), before)
