"""Makes drawn functions belong to their classes, and drawn points minimisers, subgradients or members of sets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lemmata.reader.formula.tree import OPERATOR, SET, Symbol
from lemmata.reader.meaning.floats import Array, Evaluator
from lemmata.reader.meaning.gallery import Bounds, Function, Set
from lemmata.reader.meaning.lengths import Sizing
from lemmata.reader.meaning.shapes import Term

_LOW = ("convex", "strongly convex", "monotone", "strongly monotone")


def is_stationary(fact: Term) -> bool:
    """Whether it is `\\nabla f(x) = 0` or `F(x) = 0` at a variable."""
    if fact.op != "relation" or fact.data != "=" or fact.args[1].op != "zero":
        return False
    left = fact.args[0]
    slope = left.op == "gradient" or (left.op == "call" and left.args[0].data.after == OPERATOR)
    return slope and left.args[1].op == "variable"


class Members:
    def __init__(self, relations: Sequence[Term], size: Sizing) -> None:
        self.size = size
        self.facts = [fact for fact in relations[:-1] if fact.op == "in"]
        self.stationary = [fact.args[0] for fact in relations[:-1] if is_stationary(fact)]
        pending = list(relations)
        for term in pending:
            pending += term.args
        self.differentiated = {term.args[0].data for term in pending if term.op == "gradient"}

    def _of(self, name: str) -> list[Sequence[Term]]:
        return [fact.args for fact in self.facts if fact.data == name]

    def meet(self, values: dict[Symbol, Array]) -> None:
        """Changes the values. Where a fact still fails, a function or a set is NaN."""
        value = Evaluator(values, self.size)
        convex = {args[0].data for args in self._of("convex set")}
        for name in [name for name in values if name.after == SET and name not in convex]:
            drawn = Set.of(values[name])
            values[name] = replace(drawn, bent=drawn.radius).packed
        functions = {name: Function.of(values[name]) for name in values if name.is_head and name.after != SET}
        contained = [*self._of("set"), *((args[0], args[-1]) for args in self._of("minimiser") if _is_set(args[-1]))]
        drawn_at = dict(values)
        for point, within in contained:
            if point.op == "variable":
                values[point.data] = Set.of(values[within.data]).project(values[point.data])
        minimised = self._centre(functions, values, drawn_at)
        for name, function in functions.items():
            values[name] = function.fitted(self._bounds(name, value, name in minimised), name.after == OPERATOR).packed
        for _ in self._of("subgradient"):  # the point of one may be made of another
            for slope, function_term, point in self._of("subgradient"):
                if slope.op != "variable":
                    raise ValueError(slope.op)
                values[slope.data] = Function.of(values[function_term.data]).gradient(value(point))
        for point, within in contained:
            x = value(point)
            outside = np.abs(Set.of(values[within.data]).project(x) - x).max(axis=(1, 2), keepdims=True) > 1e-9
            values[within.data] = np.where(outside, np.nan, values[within.data])

    def _centre(
        self, functions: dict[Symbol, Function], values: dict[Symbol, Array], drawn_at: dict[Symbol, Array]
    ) -> set[Symbol]:
        """Move each function so that its minimiser or its stationary point is where the facts say."""
        value = Evaluator(values, self.size)
        centred: dict[Symbol, tuple[list[Symbol], Array]] = {}
        for point, *heads in self._of("minimiser"):
            problem = [each.data for each in heads]
            first, *others = (each.data for each in heads if not _is_set(each))
            if centred.keys() & set(problem):
                if centred.get(first, ([],))[0] != problem or point.op != "variable":
                    raise ValueError(first)
                values[point.data] = centred[first][1]
                continue
            x = value(point)
            # At the boundary of its set, the gradient may point inwards.
            tilt = (x - drawn_at[point.data])[..., 0] if point.op == "variable" else 0 * x[..., 0]
            for name in others:  # the gradients of two terms cancel there
                free = not {first, name} & {args[0].data for args in self._of("Lipschitz")}
                pull = functions[name].centre * free
                functions[name], tilt = replace(functions[name], tilt=pull), tilt - pull
            functions[first] = replace(functions[first], tilt=tilt)
            for name in (first, *others):
                functions[name], centred[name] = replace(functions[name], centre=x[..., 0]), (problem, x)
        for function, point in (term.args for term in self.stationary if term.args[0].data not in centred):
            functions[function.data] = replace(functions[function.data], centre=value(point)[..., 0])
        return set(centred)

    def _bounds(self, name: Symbol, value: Evaluator, has_minimum: bool) -> Bounds:
        def parameters(*classes: str) -> list[Array]:
            own = [args for each in classes for args in self._of(each) if args[0].data == name]
            found = [value(args[1])[..., 0] if args[1:] else np.zeros((1, 1)) for args in own]
            return [np.where(each >= 0, each, np.nan) for each in found]

        def tightest(of: np.ufunc, *classes: str) -> Array | None:
            found = parameters(*classes)
            return np.asarray(of.reduce(np.broadcast_arrays(*found))) if found else None

        operator = name.after == OPERATOR
        return Bounds(
            tightest(np.maximum, *_LOW),
            tightest(np.minimum, *(["Lipschitz"] if operator else ["smooth", "smooth on a set"])),
            None if operator else tightest(np.minimum, "Lipschitz"),
            tightest(np.maximum, "cocoercive"),
            kinks=name not in self.differentiated and not parameters("differentiable"),
            has_minimum=has_minimum,
        )


def _is_set(term: Term) -> bool:
    return term.op == "head" and term.data.after == SET
