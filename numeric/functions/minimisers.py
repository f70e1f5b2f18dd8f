"""Closed forms for the minimiser of a quadratic, or of a quadratic and one function of the gallery."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from lemmata.language.calculus import by_chain_rule
from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, TRUE, ZERO, const
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Node, Op, bare, dependents, is_unknown_function, walk
from lemmata.language.functions.application import called
from lemmata.language.functions.classes import length
from lemmata.language.vocabulary.arrays import diag, eye, ones, total
from lemmata.language.vocabulary.entrywise import maximum
from lemmata.language.vocabulary.folds import entries
from lemmata.language.vocabulary.logic import pd
from lemmata.language.vocabulary.matrices import inv
from lemmata.numeric.functions.templates import ALWAYS, NOUGHT, Kinked, Parameter, Quadratic, Ridge, Template, only_if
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


def _centre(term: Node, z: Node, power: int) -> Expr | None:
    """The c for which the term is the sum of the entries of |z − c| to this power, which is 1 or 2."""
    operands = term.args[1:] if term.key else term.args
    forms = {("abs", 1): (), ("p_norm", 1): (ONE,), ("norm_power", 2): (const(2),), (Op.POW, 2): (const(2),)}
    if not operands or forms.get((term.key or term.op, power)) != operands[1:]:
        return None
    return _offset(operands[0], z)


def _offset(u: Node, z: Node) -> Expr | None:
    """The c for which u is ±(z − c)."""
    if u.op is Op.SUB and z in u.args and z not in walk([other := u.args[u.args[0] is z]]):
        return Expr(other)
    return NOUGHT if u is z else None


class _Cone(Template):
    """The Euclidean distance from a centre."""

    def declare(self, parameter: Parameter) -> None:
        self.c = parameter("c", *self.shape)

    def resolvent(self, h: Expr, r: Expr) -> Expr | None:
        s = r - h * self.c
        return None if h.ndim else only_if(0 < h, self.c + (s - s / maximum(length(s), 1)) / h)


class Objective:
    """A function of z, as ⟨h z, z⟩ / 2 − ⟨r, z⟩, the `rest` of its formula, and the `rough` functions in it."""

    def __init__(self, f: Node, z: Node, template_of: Callable[[Node], Template], lowered: Callable[[Node], Node]):
        self.z, self.shape = z, Expr(z).shape
        self.unit = ones(*self.shape) if self.shape else Expr(ONE)
        self.h, self.r, self.rest = NOUGHT, 0 * self.unit, NOUGHT
        self.rough: list[tuple[Expr, Template]] = []
        for factor, term in _terms(called(f, z), z):
            weight, op, args = Expr(lowered(factor.node)), term.op, term.args
            is_call = op is Op.CALL and is_unknown_function(args[0]) and args[1] is z and not term.data
            template = template_of(args[0]) if is_call else None
            if isinstance(template, Quadratic):
                self.h, self.r = self.h + weight * template.a, self.r - weight * template.b
            elif template and not isinstance(template, Ridge):
                self.rough.append((weight, template))
            elif (c := _centre(term, z, 2)) is not None:
                self.h, self.r = self.h + 2 * weight, self.r + 2 * weight * Expr(lowered(c.node))
            elif (c := _centre(term, z, 1)) is not None:
                self.rough.append((weight, self._distance_from(Expr(lowered(c.node)))))
            elif term.key == "norm" and (c := _offset(args[1], z)) is not None:
                self.rough.append((weight, _Cone(lambda *_, c=c: Expr(lowered(c.node)), self.shape)))
            else:
                self.rest += weight * Expr(lowered(term))

    def _distance_from(self, centre: Expr) -> Template:
        return Kinked(lambda name, *_: {"w": self.unit, "c": centre}.get(name, NOUGHT), self.shape)

    def _rest_slope(self) -> Callable[[Expr], Expr] | None:
        """The gradient of `rest`, if it is affine."""
        gradient, conditions = by_chain_rule(self.rest.node, self.z)
        powers = (node for node in walk([gradient]) if node.op is Op.POW and node.args[1] is ONE and not node.loose)
        gradient = substitute(gradient, {node: node.args[0] for node in powers})
        if any(each is not TRUE for each in conditions) or self.z in dependence(gradient).nonlinear:
            return None
        return lambda at: Expr(substitute(gradient, {self.z: at.node}))

    def minimiser(self, over: Node) -> Expr | None:
        """It has no value where the formula does not apply."""
        h, r, diagonal, shape = self.h, self.r, ALWAYS, self.shape
        if self.rough[1:] or shape[1:]:
            return None
        if self.rest.node is not ZERO:
            if not (slope := self._rest_slope()):
                return None
            at_0 = slope(0 * self.unit)
            r, bend = r - at_0, slope(self.unit) - at_0
            if shape and not self.rough and over.key == "space":
                hessian = entries(*shape, lambda j: slope(eye(*shape)[j]) - at_0) + diag(h * self.unit)
                return only_if(pd(hessian), inv(hessian) @ r)
            if shape:
                spread = entries(*shape, lambda j: j * j + 2)
                diagonal = slope(spread) == bend * spread + at_0
            h += bend
        if not self.rough:
            return _of_a_quadratic(over, h, r, diagonal)
        [(weight, template)] = self.rough
        if (free := template.resolvent(h / weight, r / weight)) is None:
            return None
        return _within(over, only_if(diagonal & (0 < weight), free), shape[0] == 1 if shape else ALWAYS)


def _of_a_quadratic(over: Node, h: Expr, r: Expr, diagonal: Prop) -> Expr:
    """On a bounded set the curvature may be 0: any point far enough along r has the same projection."""
    isotropic = h == total(h) / h.shape[0] * ones(*h.shape) if h.ndim else ALWAYS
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
