"""Functions and sets at an exact point. A formula is put in the unknown's place first, and a table is looked up."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from lemmata.language.conditions import to_fit, to_have_value
from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import const
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Prop, value
from lemmata.language.core.node import Kind, Node, Op, unwrap, walk
from lemmata.language.core.operator import OPERATORS
from lemmata.language.functions.application import abstraction, derivative_formula, inner, output_shape
from lemmata.language.functions.classes import every, square
from lemmata.language.functions.terms import Function, is_set
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.arrays import ones
from lemmata.language.vocabulary.logic import implies
from lemmata.symbolic.kernel.evaluate.expansion import with_room
from lemmata.symbolic.kernel.evaluate.interpreter import Value, entrywise, whole
from lemmata.symbolic.kernel.evaluate.linalg import flat, is_rational
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Undecided
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.evaluate.tables import Table, same

if TYPE_CHECKING:
    from lemmata.symbolic.kernel.evaluate.exact import Exact

NEAR = Fraction(1, 10**6)  # the radius within which a kink is examined, and the inverse of the curvature allowed there


def check_function(leaf: Node, given: Any, lengths: tuple[int, ...], shape: Callable[[Node], tuple[int, ...]]) -> None:
    """Raises `SpecError` unless this is a function, a family or a set of the leaf's kind, whose arguments are these."""
    name, a_set, counted, axes = leaf.data
    argument, output = lengths[counted : counted + axes], lengths[counted + axes :]
    if isinstance(given, list) != bool(counted) or (counted and len(given) != lengths[0]):
        raise SpecError(f"{name} needs " + (f"a list of {lengths[0]} functions" if counted else "one formula or table"))
    for each in given if counted else [given]:
        if isinstance(each, Table) and not (counted and isinstance(given[0], Node)):
            each.check(name, argument, output, a_set)
        elif not isinstance(each, Node) or (counted and isinstance(given[0], Table)):
            raise SpecError(f"the members of {name} must be all formulas or all tables")
        elif not (is_set(each) if a_set else each.op is Op.LAMBDA) or Statement((), each).leaves:
            raise SpecError(f"{name} needs a particular {'set' if a_set else 'function'} that has no unknowns")
        elif (shape(each), shape(unwrap(each).body)) != (argument, output):
            raise SpecError(f"{name} must take the shape {argument} to the shape {output} at these sizes")


def with_formulas(root: Node, point: Point) -> Node:
    given = ((leaf, point.functions.get(leaf.name)) for leaf in Statement((), root).functions)
    formulas = {leaf: f if isinstance(f, Node) else tuple(f) for leaf, f in given if _is_formula(f)}  # type: ignore[arg-type]
    return _substituted(root, *formulas.items()) if formulas else root


def _is_formula(given: Any) -> bool:
    return isinstance(given[0] if isinstance(given, list) and given else given, Node)


@functools.lru_cache(maxsize=256)
def _substituted(root: Node, *formulas: tuple[Node, Any]) -> Node:
    def stacked(members: tuple[Node, ...]) -> Node:
        return abstraction(members[0].shape, lambda x: [Function.of(each)(x) for each in members])

    return substitute(root, {leaf: f if isinstance(f, Node) else stacked(f) for leaf, f in formulas})


def evaluated(exact: Exact, node: Node, *args: Value) -> Value:
    """A function's value is its table, or its own node if it is a particular one."""
    op = node.op
    if op is Op.NAMED:
        return node if node.kind is Kind.FUNCTION else _defined(exact, node, *args)
    if op is Op.LAMBDA:
        return _total(exact, node)
    if op is Op.FUNCTION and not _is_formula(given := exact.point.functions.get(node.name, node)):
        return given
    if op is Op.MEMBER and isinstance(args[0], list):
        if not 0 <= whole(args[1]) < len(args[0]):
            raise NoValue("an index is out of range")
        return args[0][whole(args[1])]
    if op is Op.ARGMIN:
        return _minimiser(exact, node, *args)
    if _is_gradient_of_a_formula(node):
        return _at_a_kink(exact, node)
    if args and isinstance(table := args[0], Table):
        if op is Op.CALL:
            return table.value(args[1], node.data)
        if op is Op.CONTAINS and is_rational(args[1]):
            return same(table.value(args[1], 0), args[1])
        if op is Op.DIFFERENTIABLE and node.data == 1 and table.is_in_class("differentiable"):
            return True
    raise Undecided("too little is known of a function")


def _total(exact: Exact, node: Node) -> Node:
    def has_values(room: int) -> bool:
        closed, fresh = _closed(exact, node), exact.afresh()
        unknown = fresh.expansion(room)
        return fresh.always_has_value(closed, unknown, unknown.unknown(closed.bound[0]))

    fits = all(exact.afresh().value(condition.proposition) is True for condition in to_fit(node) if not node.loose)
    if not fits or (to_have_value(node) and not with_room(has_values)):
        raise Undecided("a function is not shown to have a value on the whole space")
    return node


def _defined(exact: Exact, node: Node, *args: Value) -> Value:
    key, definition = node.key, node.args[0]
    if all(isinstance(arg, Table | Node) or is_rational(arg) for arg in args):
        if key == "prox" and isinstance(args[0], Table):
            for z in args[0].proximal(*args[1:]):
                return z
        elif key == "subgradient":
            if any(same(g, args[0]) for g in _subgradients(exact, args[1], args[2])):
                return True
        elif key == "minimizes":
            if _is_minimiser(exact, *args):
                return True
        elif isinstance(args[0], Table) and args[0].is_in_class(key, *args[1:2]):
            return True
    if key in ("strongly_convex", "smooth_above") and not exact.fails_as_offered(definition):
        # z3 decides only measurable functions, and for those the midpoints suffice (Sierpiński, 1920).
        return exact.value(instantiate(definition, const(Fraction(1, 2))))
    return exact.value(definition)


def _subgradients(exact: Exact, f: Table | Node, x: Value) -> Iterator[Value]:
    """Some subgradients of a convex table, or of a sum of multiples of such tables."""
    if isinstance(f, Table):
        return iter(f.subgradients(x))
    if f.op is not Op.LAMBDA:
        return iter(())

    def of(term: Node) -> list[Value]:
        op, args = (term := unwrap(term)).op, term.args
        if level not in term.loose:
            return [x * 0]
        if op is Op.CALL and not term.data and args[1] is f.bound[0] and level not in args[0].loose:
            return table.subgradients(x) if isinstance(table := exact.known(args[0]), Table) else []
        if op is Op.ADD:
            return [g + h for g, h in itertools.product(*map(of, args))]
        if op in (Op.MUL, Op.DIV):
            factor, rest = args[::-1] if level in args[0].loose else args
            if level not in factor.loose and (op is Op.MUL or rest is args[0]):
                c = exact.known(factor if op is Op.MUL else (1 / Expr(factor)).node)
                return [g * c for g in of(rest)] if is_rational(c) and c >= 0 else []
        return []

    level = f.bound[0].data.level
    return iter(of(f.body))


def _is_minimiser(exact: Exact, x: Value, f: Table | Node, over: Table | Node) -> bool:
    if isinstance(over, Table):  # the negative gradient must point out of the set
        steps = (x - g for g in _subgradients(exact, f, x))
        return any(over.rows_at(x) and _projects_to(over, step, x) for step in steps)
    flat_there = any(not any(flat(g)) for g in _subgradients(exact, f, x))
    return over.key == "space" and (flat_there or (isinstance(f, Table) and f.is_least(x)))


def _projects_to(over: Table, start: Value, x: Value) -> bool:
    try:
        return same(over.value(start, 0), x)
    except Undecided:
        return False


def _minimiser(exact: Exact, node: Node, f: Table | Node, over: Table | Node) -> Value:
    if isinstance(f, Table) and f.gradients is not None and f.lower > 0:
        for x in f.points:
            if _is_minimiser(exact, x, f, over):
                return x
    [(unique, reason)] = OPERATORS[Op.ARGMIN].domain(_closed(exact, node))
    found = with_room(lambda room: exact.afresh().counterexample(unwrap(unique).args[0], room))
    if not found:
        raise NoValue(reason) if found is None else Undecided("a minimiser exists, and z3 does not give it")
    return exact.kept(found[0])


def _is_gradient_of_a_formula(node: Node) -> bool:
    first = node.op in (Op.CALL, Op.DIFFERENTIABLE) and node.data == 1
    return first and node.args[0].op is Op.LAMBDA and not output_shape(node.args[0])


def _is_tangent(f: Node, x: Expr) -> Prop:
    """The chain rule's formula is right to second order near x, and so is the gradient there."""
    at, slope = Function.of(f), Expr(derivative_formula(f, x.node, 1)[0])

    def close(d: Expr) -> Prop:
        return implies(square(d) <= NEAR**2, abs(at(x + d) - at(x) - inner(slope, d)) * NEAR <= square(d))

    return every(f.shape, "", close)


def gradient_everywhere(exact: Exact, node: Node) -> Node | None:
    if not _is_gradient_of_a_formula(node) or node.args[0].loose:
        return None
    f, slope = node.args[0], derivative_formula(node.args[0], node.args[1], 1)[0]
    # The memos rely on an inner binder having the lower level.
    right = slope.height <= node.height and exact.afresh().value(every(f.shape, "", lambda x: _is_tangent(f, x)).node)
    return slope if right is True else None


def _at_a_kink(exact: Exact, node: Node) -> Value:
    """A corner shows that there is no gradient."""
    f, x = _closed(exact, node).args
    at, here, fresh = Function.of(f), Expr(x), exact.afresh()

    def corner(s: Expr) -> Prop:
        d = s * ones(*here.shape) if here.ndim else s
        return implies((0 < s) & (s < NEAR), s * NEAR <= abs(at(here + d) + at(here - d) - 2 * at(here)))

    if fresh.value(_is_tangent(f, here).node) is True:
        return node.op is Op.DIFFERENTIABLE or fresh.value(derivative_formula(f, x, 1)[0])
    if fresh.value(every((), "", corner).node) is not True:
        raise Undecided("a derivative on a kink could not be decided")
    return NoValue("the function has no such derivative there") if node.op is Op.CALL else False


def _closed(exact: Exact, node: Node) -> Node:
    """The node with numbers for the variables that binders further out give it."""
    loose = [each for each in walk([node]) if each.op is Op.BOUND and each.data.level in node.loose]
    if not all(is_rational(exact.known(each)) for each in loose):
        raise Undecided("a particular function needs the other values to be rational")
    fractions = (entrywise(lambda q: Fraction(int(q.numerator), int(q.denominator)), exact.known(x)) for x in loose)
    return substitute(node, {x: value(np.asarray(q).tolist()) for x, q in zip(loose, fractions, strict=True)})
