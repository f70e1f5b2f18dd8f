"""Exact evaluation with a simple model for each unknown function and set, chosen to meet a goal's facts."""

from __future__ import annotations

import contextlib
import functools
import random
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq

from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.symbolic import models
from lemmata.symbolic.kernel.evaluate.exact import Exact, nested
from lemmata.symbolic.kernel.evaluate.functions import with_formulas
from lemmata.symbolic.kernel.evaluate.interpreter import Value
from lemmata.symbolic.kernel.evaluate.linalg import is_rational
from lemmata.symbolic.kernel.evaluate.numbers import Missing, Undecided
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.models import Box, Model, Rotation, Separable

STEPS_A_QUERY = 20_000
_CLASSES = ("strongly_convex", "smooth_above", "differentiable", "lipschitz_continuous", "monotone", "cocoercive")
_DEFINING = ("minimizes", Op.CONTAINS, Op.EQ, "subgradient")  # the facts that can give a variable its value, in order


@functools.lru_cache(maxsize=4096)
def functions_in(root: Node) -> tuple[Node, ...]:
    """The unknown functions and sets."""
    return tuple(node for node in walk([root]) if node.op is Op.FUNCTION)


@functools.lru_cache(maxsize=4096)
def _classes(fact: Node) -> list[Node]:
    def asserted(node: Node) -> Sequence[Node]:
        if node.op is Op.NAMED:
            return node.args[:1] if node.key in ("", "convex", "smooth") else ()
        return node.args if node.op is Op.AND else [node.body] if node.op is Op.FORALL else ()

    return [node for node in walk([fact], asserted) if node.key in _CLASSES]


class Modelled(Exact):
    """`chosen` has the values that the unknowns have been given so far. `style` seeds the choices."""

    def __init__(self, point: Point, style: str, *, algebraic: bool) -> None:
        super().__init__(point, algebraic=algebraic)
        self.style = style
        self.chosen: dict[Node, Value] = {}
        self.fitted: set[Node] = set()

    @abstractmethod
    def values(self, name: str, shape: tuple[int, ...]) -> Value:
        """Arbitrary ones."""

    def fit(self, functions: Sequence[Node], facts: Sequence[Node]) -> None:
        """Choose what is still free so that the facts are likely to hold. Nothing relies on that they do."""
        for leaf in (leaf for leaf in functions if leaf not in self.chosen and not leaf.loose):
            with contextlib.suppress(Missing):
                self._choose_model(leaf, [each for fact in facts for each in _classes(fact)])
        new = [fact for fact in facts if fact not in self.fitted and (fact.key or fact.op) in _DEFINING]
        for fact in sorted(new, key=lambda fact: _DEFINING.index(fact.key or fact.op)):
            self.fitted.add(fact)
            with contextlib.suppress(Missing):
                self._choose_variable(fact)

    def _choose_model(self, leaf: Node, classes: Sequence[Node]) -> None:
        name, is_set, counted, axes = leaf.data
        wanted = defaultdict[str, list[Any]](list)
        for each in classes:
            f, *constants = each.args[1:]
            if f is leaf or (f.op is Op.MEMBER and f.args[0] is leaf):
                values = [self.value(c) for c in constants if not c.loose]
                if len(values) == len(constants) and all(map(is_rational, values)):
                    wanted[each.key] += values
        lengths, draw = tuple(int(self.known(n)) for n in leaf.args), random.Random(name + self.style)
        if min(lengths, default=1) > 0 and max(lengths, default=1) <= 8:
            shapes = lengths[counted : counted + axes], lengths[counted + axes :]
            members = [models.drawn(is_set, *shapes, draw, wanted) for _ in range(lengths[0] if counted else 1)]
            if all(members):
                self.chosen[leaf] = members if counted else members[0]

    def _choose_variable(self, fact: Node) -> None:
        operands = fact.args[1:] if fact.key else fact.args
        for x, *others in [operands, operands[::-1]] if not fact.key else [operands]:
            if x.op is not Op.VAR or x in self.chosen:
                continue
            first, found = self.known(others[0]), None
            if fact.op is Op.EQ:
                found = first
            elif isinstance(first, Box):
                found = first.call(self.values(x.name, np.shape(first.low)), 0)
            elif isinstance(first, Separable) and fact.key == "minimizes":
                found = first.candidate(over if isinstance(over := self.known(others[1]), Box) else None)
            elif isinstance(first, Separable) and _suits(first, at := self.known(others[1])):
                found = first.subgradient(at)
            if found is not None and is_rational(found) and np.shape(found) == self.shape(x):
                self.chosen.setdefault(x, found)

    def of_functions(self, node: Node, *args: Value) -> Value:
        if node in self.chosen:
            return self.chosen[node]
        if node.op is Op.LAMBDA and functions_in(node):
            return self._separable(node.body, node.bound[0])
        if node.op is Op.MEMBER or not any(isinstance(arg, Model) for arg in args):
            return super().of_functions(node, *args)
        if (answer := _answer(node, *args)) is not None:
            return answer
        if node.op is Op.NAMED and node.kind is not Kind.FUNCTION:
            return self.value(node.args[0])
        raise Undecided("a model does not tell")

    def _separable(self, term: Node, x: Node) -> Separable:
        """A body that is a sum of multiples of models and of squared distances."""

        def moves(node: Node) -> bool:
            return x.data.level in node.loose

        def number(node: Node) -> Value:
            if moves(node) or not is_rational(found := self.value(node)):
                raise Undecided("a function is not a sum of models")
            return found * fmpq(1)

        op, args, zero = term.op, term.args, np.zeros(self.shape(x), dtype=object)[()]
        if term.shape or term.requires or not np.size(zero):
            raise Undecided("a function is not a sum of models")
        if op in (Op.ADD, Op.SUB):
            return self._separable(args[0], x).plus(self._separable(args[1], x).times(1 if op is Op.ADD else -1))
        if op is Op.NEG:
            return self._separable(args[0], x).times(-1)
        if op is Op.MUL and moves(term):
            factor, rest = args[::-1] if moves(args[0]) else args
            return self._separable(rest, x).times(number(factor))
        if op is Op.DIV and moves(term) and (divisor := number(args[1])):
            return self._separable(args[0], x).times(1 / divisor)
        if op is Op.CALL and not term.data and args[1] is x and not moves(args[0]):
            if isinstance(f := self.value(args[0]), Separable):
                return f
        elif (term.key == "norm_power" or op is Op.POW) and moves(term) and number(args[-1]) == 2:
            offset = args[-2]
            if offset is x or (offset.op is Op.SUB and offset.args[0] is x and not offset.requires):
                return Separable.distance_to(zero if offset is x else zero + number(offset.args[1]))
        flat_one = zero * fmpq(0)
        return Separable(flat_one, flat_one, flat_one, number(term))

    def sampled(self, node: Node) -> Value:
        """A binder over the reals whose body has an unknown function. One false instance decides a `forall`."""
        if node.op is Op.FORALL_REAL:
            bound = [binder.bound[0] for binder in nested(node)]
            if self.at_each(nested(node), [self.values(x.name + "'", self.shape(x)) for x in bound]) is False:
                return False
        raise Undecided("a model is asked about all reals")

    def by_formulas(self, fact: Node) -> Value:
        """What the kernel says with each model's formula in place of its function. It may take z3."""
        formulas = {}
        for leaf in functions_in(fact):
            if (model := self.chosen.get(leaf)) is None:
                return Undecided("a function has no model")
            formulas[leaf.name] = [each.formula() for each in model] if isinstance(model, list) else model.formula()
        fresh = self.afresh()
        fresh.budget = Budget(STEPS_A_QUERY, "a fact is too large for the crosscheck")
        return fresh.value(with_formulas(fact, Point({}, functions=formulas)))


def _suits(model: Model, x: Value) -> bool:
    own = model.low if isinstance(model, Box) else model.shift if isinstance(model, Rotation) else model.slope
    return is_rational(x) and np.shape(x) == np.shape(own)


def _answer(node: Node, *args: Value) -> Value:
    """What the models say of an operation on them, or None."""
    what = node.key or node.op
    if what in ("subgradient", "minimizes"):
        args = (args[1], args[0], args[2])
    f, *rest = args
    if not isinstance(f, Model):
        return None
    if node.key in _CLASSES:
        return f.is_in(node.key, *rest or [None]) if all(map(is_rational, rest)) else None
    if what in (Op.CALL, Op.CONTAINS, Op.DIFFERENTIABLE, "prox", "subgradient", "minimizes") and not _suits(f, rest[0]):
        return None
    if node.op is Op.CALL:
        return f.call(rest[0], node.data)
    if isinstance(f, Box):
        return f.contains(*rest) if node.op is Op.CONTAINS else None
    if isinstance(f, Rotation):
        return True if node.op is Op.DIFFERENTIABLE else None
    if node.op is Op.DIFFERENTIABLE:
        return f.is_differentiable(*rest)
    if what == "subgradient":
        return f.tilted(rest[0]).is_least(rest[1], None) if _suits(f, rest[1]) else None
    if what == "prox":
        x, step = rest
        usable = is_rational(step) and step != 0
        return f.plus(Separable.distance_to(x).times(fmpq(1, 2) / step)).argmin(None) if usable else None
    if what not in ("minimizes", "has_one_minimiser", Op.ARGMIN):
        return None
    over = rest[-1] if isinstance(rest[-1], Box) and _suits(f, rest[-1].low) else None
    if over is None and getattr(rest[-1], "key", "") != "space":
        return None
    if what == "minimizes":
        return f.is_least(rest[0], over)
    least = f.argmin(over)
    return least if least is None or node.op is Op.ARGMIN else True
