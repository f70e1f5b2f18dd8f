"""Writes unknown functions, and the facts about them, in lemmata's own language."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence

from lemmata.language.conditions import Condition
from lemmata.language.core.construct import TRUE
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Node, Op
from lemmata.language.functions import classes
from lemmata.language.functions.minimisers import minimizes, prox
from lemmata.language.functions.sets import project
from lemmata.language.functions.terms import ConvexSet, Function
from lemmata.reader.formula.tree import FUNCTION, SET, Symbol
from lemmata.reader.meaning.shapes import Term

_CLASSES: dict[str, Callable[..., Prop]] = {
    "convex": classes.convex, "strongly convex": classes.strongly_convex, "smooth": classes.smooth,
    "differentiable": classes.differentiable, "Lipschitz": classes.lipschitz_continuous, "monotone": classes.monotone,
    "strongly monotone": classes.monotone, "cocoercive": classes.cocoercive,
}  # fmt: skip


class Heads:
    """The functions and sets of one statement."""

    def __init__(self, facts: Sequence[Term], value: Callable[[Term], Expr]) -> None:
        self.facts, self.value = [fact for fact in facts if fact.op == "in"], value
        self.nonnegative = {fact.args[0].data for fact in facts if (fact.op, fact.data) == ("is", "nonnegative")}
        self.functions: dict[Symbol, Function] = {}
        self.sets: dict[Symbol, ConvexSet] = {}
        self.steps: dict[Node, Expr] = {}  # of the proximal points. To write one is to assume that it is positive
        self.positive: list[Expr] = []
        self.proximal: set[Symbol] = set()

    def _having(self, *names: str) -> set[Symbol]:
        return {fact.args[0].data for fact in self.facts if fact.data in names}

    def declare(self, name: Symbol, spelled: str, shape: Sequence[Expr]) -> None:
        length = shape[0] if shape else None
        if name in self._having("convex set"):
            self.sets[name] = ConvexSet(spelled, length)
        else:  # the projection onto a set that may not be convex is any map
            spelled = rf"\Pi_{{{name}}}" if name.after == SET else spelled
            self.functions[name] = Function(spelled, length, None if name.after == FUNCTION else length)

    def at_a_point(self, term: Term) -> Expr:
        name, (x, *step) = term.args[0].data, map(self.value, term.args[1:])
        if name in self.sets:
            return project(x, self.sets[name])
        f = self.functions[name]
        if step:
            self.proximal.add(name)
            if step[0].node.op is not Op.CONST and not step[0].node.loose:
                self.steps[step[0].node] = step[0]
            return prox(f, x, *step)
        return f.grad(x) if term.op == "gradient" else f(x)

    def propositions(self, fact: Term) -> list[Prop]:
        subject, *rest = fact.args
        match fact.data:
            case "set":
                return [self.sets[rest[0].data].contains(self.value(subject))]
            case "subgradient":
                return [classes.subgradient(self.value(subject), self.functions[rest[0].data], self.value(rest[1]))]
            case "minimiser":
                terms = [self.functions[each.data] for each in rest if each.data not in self.sets]
                return [
                    minimizes(self.value(subject), functools.reduce(operator.add, terms), self.sets.get(rest[-1].data))
                ]
        # A class's constant is positive, unless the text allows it to be 0.
        positive = [self.value(term) for term in rest if term.op != "number" and term.data not in self.nonnegative]
        self.positive += positive
        signs = [each > 0 for each in positive]
        implied = fact.data == "differentiable" and subject.data in self._having("smooth")
        if implied or fact.data not in _CLASSES:  # the others are for the sampler
            return signs
        return [*signs, _CLASSES[fact.data](self.functions[subject.data], *map(self.value, rest))]

    def for_a_value(self, condition: Condition) -> Node:
        """A condition for a value as a paper would assume it. It is true where the classes imply it."""
        origin, proposition = condition.origin, condition.proposition
        if origin.op is Op.CALL and origin.data:
            smooth = [self.functions[name].node for name in self._having("smooth")]
            return TRUE if origin.args[0] in smooth else classes.differentiable(Function.of(origin.args[0])).node
        if origin.op is Op.ARGMIN and self.proximal <= self._having("convex", "strongly convex"):
            return TRUE
        if self.functions and proposition.op is Op.FORALL and not proposition.body.loose:  # the same at every step
            proposition = proposition.body
        divisors = [multiple for each in (*self.steps.values(), *self.positive) for multiple in (each, 2 * each)]
        return TRUE if any(proposition is (each != 0).node for each in divisors) else proposition
