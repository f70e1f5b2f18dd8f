"""Hypotheses that a claim about functions may lack: a class for a function, or a bound on a step size."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator

from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.functions.application import output_shape
from lemmata.language.functions.classes import convex, differentiable, monotone, smooth
from lemmata.language.functions.terms import Function
from lemmata.language.printing.text import shown
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.logic import forall

_UPPER, _LOWER = ("smooth", "lipschitz_continuous"), ("strongly_convex", "monotone", "cocoercive")


def hypotheses_on_functions(statement: Statement) -> list[Node]:
    return [*_classes(statement), *_memberships(statement), *_step_bounds(statement)]


def _constants(statement: Statement, keys: Iterable[str]) -> list[Expr]:
    nodes = (node.args[2] for node in walk(statement.given, shown) if node.key in keys)
    return [Expr(c) for c in dict.fromkeys(nodes) if not c.loose and not (c.op is Op.CONST and c.data <= 0)]


def _classes(statement: Statement) -> Iterator[Node]:
    """The classes that a function may have been meant to be in, the weaker first."""
    taken = set(walk([*_steps(statement), *(c.node for c in _constants(statement, _UPPER + _LOWER))]))
    scalars = [Expr(x) for x in statement.variables if not x.shape and x not in taken]

    def of(f: Function) -> list[Node]:
        if output_shape(f.node):
            return [monotone(f).node]
        return [each.node for each in (differentiable(f), convex(f), *(smooth(f, L) for L in scalars))]

    def of_member(family: Function, k: int, i: Expr) -> Prop:
        return Prop(of(family[i])[k])

    for f in (f for f in statement.functions if not f.data.is_set):
        if not f.data.counted:
            yield from of(Function.of(f))
            continue
        family, last = Function.of(f), Expr(f.args[0]) - 1
        for k in range(len(of(family[0]))):
            yield forall(0, last, functools.partial(of_member, family, k)).node


def _memberships(statement: Statement) -> Iterator[Node]:
    """Of a point that is projected, it would leave nothing to say."""
    projected = {node.args[1] for node in statement.nodes if node.key == "project"}
    for C, x in itertools.product(statement.functions, statement.variables):
        if C.data.is_set and not C.data.counted and x.shape == C.shape and x not in projected:
            yield make(Op.CONTAINS, C, x)


def _steps(statement: Statement) -> list[Node]:
    """The numbers that multiply a gradient or a vector."""
    products = (node.args for node in statement.nodes if node.op is Op.MUL)
    found = (a for a, b in products if b.shape or (b.op is Op.CALL and b.data))
    return [a for a in dict.fromkeys(found) if not a.shape and not a.loose and Statement((), a).variables]


def _step_bounds(statement: Statement) -> Iterator[Node]:
    """The usual bounds on a step size, the weaker first."""
    lower = _constants(statement, ["strongly_convex", "monotone"])
    bounds = [bound for beta in _constants(statement, ["cocoercive"]) for bound in (2 * beta, beta)]
    for L in _constants(statement, _UPPER):
        bounds += [2 / L, *(2 / (L + mu) for mu in lower), 1 / L, 1 / (2 * L), *(mu / L**2 for mu in lower)]
    taken = set(walk(bound.node for bound in bounds))
    steps = (Expr(x) for x in walk(_steps(statement)) if x.op is Op.VAR and not x.shape and x not in taken)
    return ((eta <= bound).node for eta, bound in itertools.product(steps, bounds))
