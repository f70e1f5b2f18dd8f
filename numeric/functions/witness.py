"""Turns a point of a surrogate into one of the statement that it stands for, with a short formula for each function."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from lemmata.language.core.binding import rebuild, substitute
from lemmata.language.core.construct import ONE, ZERO, const, make
from lemmata.language.core.expr import DEFINED, Expr, expr, value
from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.language.functions.application import abstraction, called
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.folds import entries
from lemmata.numeric.functions import gallery
from lemmata.numeric.functions.surrogate import Surrogate
from lemmata.numeric.sample.admissible import static_value
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.exact import Exact
from lemmata.symbolic.kernel.evaluate.interpreter import Value, entrywise
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.point import Point

_PLACES = ("c of ", "lo of ", "hi of ", "instance of ", "free rows of ")  # the surrogate's variables that are points


def lifted(surrogate: Surrogate, point: Point) -> Point:
    """A variable that the surrogate does not use is 0. Raises `Missing` if a shape has no value."""
    evaluate, original = Evaluator(Point(point.sizes)), surrogate.original

    def value_of(variable: Node) -> Value:
        if variable in surrogate.iterates:
            term = surrogate.iterates[variable]
            own = {leaf.name: value_of(leaf) for leaf in Statement((), term).variables}
            return Exact(point.having(values=own), algebraic=True).known(term)
        return point.values.get(variable.name, np.zeros(evaluate.shape(variable), dtype=object)[()])

    def formula(leaf: Node, *member: int) -> Node:
        def parameter(name: str, *shape: Expr) -> Expr:
            found = entrywise(_fraction, value_of(gallery.variable(leaf, name, *shape).node))
            return expr(found[member] if member else found)

        exhibit = surrogate.choice[leaf]
        shape, output = (tuple(expr(evaluate(n.node)) for n in each) for each in gallery.axes(leaf)[1:])
        if not isinstance(exhibit, type):
            return exhibit(parameter, shape).convex_set.node
        template, n = exhibit(parameter, shape, output), shape[0].node.data if shape else 1
        return abstraction(tuple(each.node for each in shape), lambda x: Expr(_tidied(value(template.written(x, n)))))

    def closed(function: Node) -> Node:
        """With numbers and formulas for its unknowns."""
        own = Statement((), function)
        known = {f: stacked(each) if isinstance(each := formulas(f), list) else each for f in own.functions}
        known |= {x: value(entrywise(_fraction, value_of(x))) for x in own.variables}
        return substitute(function, known | {n: const(point.sizes[n.name]) for n in own.sizes})

    def stacked(members: list[Node]) -> Node:
        return abstraction(members[0].shape, lambda x: [Expr(called(each, x.node)) for each in members])

    def formulas(leaf: Node) -> Node | list[Node]:
        if leaf in surrogate.definitions:
            return closed(surrogate.definitions[leaf])
        count = gallery.axes(leaf)[0]
        return [formula(leaf, i) for i in range(evaluate(count[0].node))] if count else formula(leaf)

    return point.having(
        values={leaf.name: value_of(leaf) for leaf in original.variables},
        functions={leaf.name: formulas(leaf) for leaf in original.functions},
        instances={name: point.values[x.name] for x, name in surrogate.instances.items() if x.name in point.values},
    )


def centred(surrogate: Surrogate, point: Point) -> Point | None:
    """The point of the surrogate, moved so that the first function's centre is the origin."""
    centres = (x for name, x in point.values.items() if name.startswith("c of ") and np.ndim(x) < 2)
    if (centre := next(centres, None)) is None or not np.any(centre != 0):
        return None
    own = {leaf.name for leaf in surrogate.original.variables} if np.ndim(centre) else set()
    places = [name for name in point.values if name in own or name.startswith(_PLACES)]
    moved = {name: point.values[name] for name in places if np.shape(point.values[name])[-1:] == np.shape(centre)}
    return point.having(values={**point.values, **{name: x - centre for name, x in moved.items()}})


def near(statement: Statement, point: Point) -> Statement:
    """The statement at the point's sizes and scalars. Two of its vectors fix the origin and the scale."""
    scalars, vectors = ([x for x in statement.variables if len(x.shape) == axes] for axes in (0, 1))

    def fixed(x: Node) -> Node:
        known = expr(entrywise(_fraction, point.values[x.name]))
        return (Expr(x) == (entries(Expr(x.shape[0]), lambda j: known[j]) if x.shape else known)).node

    given = (*statement.given, *map(fixed, (*scalars, *vectors[:2])))
    return Statement(given, statement.then, {name: (n,) for name, n in point.sizes.items()})


def _fraction(x: numbers.Number) -> Fraction:
    return Fraction(str(x if isinstance(x, numbers.RATIONAL) else numbers.midpoint(x)))


def _tidied(root: Node) -> Node:
    """With arithmetic on numbers done, and without terms that are 0 or factors that are 1."""

    def parts(node: Node) -> tuple[Node, ...]:
        return node.args[1:] if node.key in DEFINED else () if node.key or node.static else node.unbound

    done: dict[Node, Node] = {}
    for node in walk([root], parts):
        args = [done[part] for part in parts(node)]
        if node.static and node.kind.is_number and not node.shape:
            done[node] = node if (number := static_value(node, {})) is None else const(number)
        elif node.key in DEFINED:
            done[node] = DEFINED[node.key](*map(Expr, args)).node
        else:
            done[node] = _shortest(rebuild(node, args)) if args else node
    return done[root]


def _is_zero(node: Node) -> bool:
    return node is ZERO or (node.op is Op.TABLE and not any(node.data.rationals()))


def _shortest(node: Node) -> Node:
    if node.op is Op.CASES:
        return node.args[1] if node.args[1] is node.args[2] else node
    if node.kind is Kind.TRUTH or len(node.args) != 2:
        return node
    op, (a, b) = node.op, node.args
    if op in (Op.MUL, Op.MATMUL, Op.DIV) and (_is_zero(a) or _is_zero(b)) and not node.shape:
        return ZERO
    if op in (Op.ADD, Op.SUB) and (_is_zero(b) or (b.op is Op.MUL and _is_zero(b.args[0]))) and a.shape == node.shape:
        return a
    if op in (Op.ADD, Op.SUB) and a is ZERO:
        return b if op is Op.ADD else make(Op.NEG, b)
    if op is Op.DIV and a.op is Op.NEG:
        return make(Op.NEG, make(op, a.args[0], b))
    if op is Op.DIV and a.op is Op.MUL and a.args[0].op is Op.CONST and b.op is Op.CONST:
        return _shortest(make(Op.MUL, const(Fraction(a.args[0].data) / b.data), a.args[1]))
    if op is Op.MUL and a.op is Op.CONST and abs(a.data) == 1:
        return b if a is ONE else make(Op.NEG, b)
    if op in (Op.ADD, Op.SUB) and (positive := _negated(b)):
        return make(Op.SUB if op is Op.ADD else Op.ADD, a, positive)
    return node


def _negated(term: Node) -> Node | None:
    """The term without its minus sign, if it begins with one."""
    if term.op is Op.MUL and (factor := _negated(term.args[0])):
        return make(Op.MUL, factor, term.args[1])
    return term.args[0] if term.op is Op.NEG else const(-term.data) if term.op is Op.CONST and term.data < 0 else None
