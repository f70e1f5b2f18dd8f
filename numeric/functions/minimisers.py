"""Closed forms for the minimiser of a quadratic, or of a quadratic and one function of the gallery."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from lemmata.language.calculus import by_chain_rule
from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, TRUE
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Node, Op, bare, dependents, is_unknown_function
from lemmata.language.functions.application import called
from lemmata.language.functions.classes import length
from lemmata.language.vocabulary.arrays import eye, ones, total, zeros
from lemmata.language.vocabulary.entrywise import maximum
from lemmata.language.vocabulary.folds import entries
from lemmata.language.vocabulary.logic import pd
from lemmata.language.vocabulary.matrices import inv
from lemmata.numeric.functions.templates import ALWAYS, NOUGHT, Kinked, Quadratic, Ridge, Template, only_if
from lemmata.numeric.sample.constraints import dependence


def _terms(body: Node, z: Node) -> Iterator[tuple[Expr, Node]]:
    """The terms of a sum that depend on z, each with its factor."""
    moving, pending = dependents([body], [z]), [(Expr(ONE), body)]
    while pending:
        factor, node = pending.pop()
        op, args = (node := bare(node)).op, node.args
        if node not in moving:
            continue
        if op in (Op.ADD, Op.SUB):
            pending += [(factor, args[0]), (factor if op is Op.ADD else -factor, args[1])]
        elif op is Op.NEG:
            pending.append((-factor, args[0]))
        elif op in (Op.MUL, Op.DIV) and args[1] not in moving:
            pending.append((factor * Expr(args[1]) if op is Op.MUL else factor / Expr(args[1]), args[0]))
        elif op is Op.MUL and args[0] not in moving:
            pending.append((factor * Expr(args[0]), args[1]))
        else:
            yield factor, node


def _is_one_norm(term: Node, z: Node) -> bool:
    if term.key == "total":
        term = term.args[1]
    return term.args[1:] == {"abs": (z,), "p_norm": (z, ONE)}.get(term.key, ()) and bool(term.key)


def minimiser(
    f: Node, over: Node, z: Node, template_of: Callable[[Node], Template], lowered: Callable[[Node], Node]
) -> Expr | None:
    """It has no value where the formula does not apply. `z` is a new variable, shaped as the argument."""
    shape, smooth, rough = Expr(z).shape, NOUGHT, list[tuple[Expr, Template]]()
    unit, origin = (ones(*shape), zeros(*shape)) if shape else (Expr(ONE), NOUGHT)
    if len(shape) > 1:
        return None
    for factor, term in _terms(called(f, z), z):
        weight = Expr(lowered(factor.node))
        plain_call = term.op is Op.CALL and is_unknown_function(term.args[0]) and term.args[1] is z and not term.data
        if plain_call and not isinstance(template := template_of(term.args[0]), Quadratic | Ridge):
            rough.append((weight, template))
        elif _is_one_norm(term, z):
            rough.append((weight, Kinked(lambda name, *_: unit if name == "w" else NOUGHT, shape)))
        else:
            smooth += weight * Expr(lowered(term))
    gradient, conditions = by_chain_rule(smooth.node, z)
    if rough[1:] or any(each is not TRUE for each in conditions) or z in dependence(gradient).nonlinear:
        return None

    def slope(at: Expr) -> Expr:
        return Expr(substitute(gradient, {z: at.node}))

    r = -slope(origin)
    if shape and not rough and over.key == "space":
        hessian = entries(*shape, lambda j: slope(eye(*shape)[j]) + r)
        return only_if(pd(hessian), inv(hessian) @ r)
    h, spread = slope(unit) + r, entries(*shape, lambda j: j * j + 2) if shape else unit
    diagonal = slope(spread) == h * spread - r if shape else ALWAYS
    if rough:
        [(weight, template)] = rough
        free = template.resolvent(h / weight, r / weight)
        on_a_line = shape[0] == 1 if shape else ALWAYS
        return None if free is None else _within(over, only_if(diagonal & (0 < weight), free), on_a_line)
    return _of_a_quadratic(over, h, r, diagonal)


def _of_a_quadratic(over: Node, h: Expr, r: Expr, diagonal: Prop) -> Expr:
    """On a bounded set the curvature may be 0: any point far enough along r has the same projection."""
    isotropic = h == total(h) / h.shape[0] if h.ndim else ALWAYS
    if over.key in ("ball", "box"):
        first, last = map(Expr, over.args[1:])
        least = length(r) / last if over.key == "ball" else abs(r) / (abs(first) + abs(last) + 1)
        return _within(over, only_if(diagonal & (0 <= h), r / maximum(h, least)), isotropic)
    return _within(over, only_if(diagonal & (0 < h), r / h), isotropic)


def _within(over: Node, free: Expr, isotropic: Prop) -> Expr:
    """The minimiser over a set is the projection of the free one, if the set is a box or all directions are alike."""
    if over.key == "space":
        return free
    return only_if(ALWAYS if over.key == "box" else isotropic, Expr(called(over, free.node)))
