"""Takes from a sentence the classes of its functions, and what it says of minimisers, subgradients and step sizes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmata.reader.context.facts import Place, having
from lemmata.reader.context.functions import optima
from lemmata.reader.context.functions.heads import Marked, Tokens, summed
from lemmata.reader.context.functions.phrases import Classed
from lemmata.reader.context.steps import Sides
from lemmata.reader.formula.chains import ORDERS, RELATIONS, split
from lemmata.reader.formula.tree import FUNCTION, OPERATOR, SET, Symbol, Tree, head, member, symbol, typeset

_BE = r",? (?:is |be |denotes? |to be |as |for )?"
_OF = r"(?: (?:of|to|for) (?:the (?:function |objective )?)?⟨(?P<f>\d+)⟩)?"
_OVER = (
    r"(?: (?:over|on|in) (?:the set )?⟨(?P<C>\d+)⟩)?(?P<rest> (?:of|over|on|subject|among|under|within)\b(?! \[ref))?"
)
_A = r"(?:an?|the|any|some|its) (?:(?:unique|global|arbitrary|fixed) )*"
_MINIMISER = r"(?:minimi[sz]er|minimum(?: point)?|optimal (?:solution|point)|optimum|optimi[sz]er)\b(?! value)"
_VALUE = r"(?:optimal|minimum|minimal|least) (?:function |objective )?value"
_X = r"⟨(?P<x>\d+)⟩"
_OPTIMA = [
    re.compile(pattern + _OVER)
    for pattern in (
        rf"{_X}{_BE}{_A}(?:{_MINIMISER}|{_VALUE}){_OF}",
        rf"{_X} minimi[sz]es?(?: ⟨(?P<f>\d+)⟩)",
        rf"\b(?:{_A}|with )(?:{_MINIMISER}|{_VALUE})(?: at(?: a point)?)? {_X}(?! is| be){_OF}",
    )
]
_SUBGRADIENT = re.compile(rf"⟨(\d+)⟩{_BE}(?:an?|any|some) sub-?gradient of ⟨(\d+)⟩ at ⟨(\d+)⟩")
_STEP = r"(?:step[- ]?(?:size|length)|learning[- ]rate)s?"
_STEP_SIZES = (
    re.compile(rf"\b{_STEP} ⟨(\d+)⟩", re.IGNORECASE),
    re.compile(rf"⟨(\d+)⟩ (?:is|be|denotes) (?:an?|the) (?:(?:constant|fixed|so-called) )?{_STEP}"),
)
_OF_FUNCTIONS = ("convex", "strongly convex", "smooth", "differentiable", "Lipschitz")
_OF_OPERATORS = ("monotone", "strongly monotone", "cocoercive", "Lipschitz")


class Said(NamedTuple):
    mark: int  # the formula whose role it has
    tree: Tree
    words: str
    span: tuple[int, int]  # the part of the sentence that it accounts for
    general: bool = False


class Problem(NamedTuple):
    """The latest one that the paper minimises."""

    functions: list[Tree]  # empty if it was not read
    within: list[Tree] | None
    stems: frozenset[str]
    place: Place


def _latex(tokens: Tokens) -> str:
    return f"${typeset(token.text for token in tokens)}$"


class Describer:
    def __init__(self, sides: Sides) -> None:
        self.sides = sides
        self.domains: dict[Symbol, Tokens] = {}  # the latest that was declared for each function
        self.problem: Problem | None = None
        self.latest: list[Tree] = []  # the function that was last given a class

    def note(self, marked: Marked, place: Place) -> None:
        """What the formulas of a sentence declare."""
        left = self.problem and not set(self.problem.place.within("section")) <= set(place.blocks)
        for subject in marked.subjects.values() if left and place.within("statement") else ():
            assert self.problem
            # In another section, a statement that declares its function anew has its own problem.
            if subject.domain and any(name.stem in self.problem.stems for name in subject.names):
                self.problem = None
                break
        for subject in marked.subjects.values():
            self.domains.update(dict.fromkeys(subject.names if subject.domain else (), subject.domain))
        for tokens in marked.formulas:
            found = optima.optimum(tokens)
            if found and not found.of_point:
                limited = any(token.text.startswith(r"\text") or token.text in ORDERS for token in found.objective)
                within = None if limited else optima.over(found.space, self.sides)
                functions = optima.functions_of(found.objective, self.sides)
                self.problem = Problem(functions, within, frozenset(token.text for token in found.objective), place)

    def domain_of(self, right: Tokens) -> Tokens:
        """That of the function in an optimum."""
        found = optima.optimum(right)
        return next((self.domains.get(name, ()) for name in summed(found.objective)), ()) if found else ()

    def said(self, marked: Marked) -> Iterator[Said]:
        for each in marked.classes:
            yield from self._classed(marked, each)
        if self.sides.notation.heads:
            yield from self._optima(marked)
            yield from self._subgradients(marked)
            yield from self._step_sizes(marked)

    def _classed(self, marked: Marked, each: Classed) -> Iterator[Said]:
        subject = marked.subjects[each.subject]
        name = {"Lipschitz": "smooth"}.get(each.name, "") if subject.gradient else each.name
        parameters = [] if each.parameter is None else [self._parameter(marked.formulas[each.parameter])]
        if not all(parameters):
            return
        written = "" if each.parameter is None else _latex(split(marked.formulas[each.parameter], RELATIONS)[0][0])
        for named in subject.names:
            found = self.sides.notation.heads_of(named)
            if len(found) != 1:
                continue
            kind, words = found[0].after, f"${named}$ is {written}{'-' * bool(written)}{name}"
            space = self.domains.get(named, ()) if each.on is None else marked.formulas[each.on]
            if kind == SET and name == "convex":
                yield Said(each.subject, member("convex set", head(found[0])), words, each.span, each.general)
            elif name == "nonconvex":
                yield Said(each.subject, member(name, head(found[0])), words, (0, 0), each.general)
            # Some authors call an operator L-cocoercive where others say 1/L.
            elif name in {FUNCTION: _OF_FUNCTIONS, OPERATOR: _OF_OPERATORS}.get(kind, ()) and (
                name != "cocoercive" or written not in ("$L$", r"$\ell$")
            ):
                tree = self._limited(member(name, head(found[0]), *filter(None, parameters)), space, named)
                self.latest = [head(found[0])] if kind == FUNCTION else self.latest
                if tree:
                    on = f" on {_latex(space)}" * (not optima.is_whole_space(space, self.sides.notation))
                    yield Said(each.subject, tree, words + on, each.span, each.general)

    def _limited(self, tree: Tree, space: Tokens, name: Symbol) -> Tree | None:
        """A class that is stated on the function's domain, or on a subset, says so after its parameter."""
        if optima.is_whole_space(space, self.sides.notation):
            return tree
        if _latex(space) == _latex(self.domains.get(name, ())):
            return member(tree.data, *tree.args, Tree("domain"))
        subset = optima.set_of(space, self.sides)
        return member(tree.data, *tree.args, subset) if subset else None

    def _parameter(self, tokens: Tokens) -> Tree | None:
        tree = self.sides.tree(split(tokens, {">", r"\ge", r"\in"})[0][0])
        return None if not tree or any(name.opaque or name.is_head for name in tree.symbols) else tree

    def _optima(self, marked: Marked) -> Iterator[Said]:
        for match in (match for pattern in _OPTIMA for match in pattern.finditer(marked.text)):
            tokens, *space = split(marked.formulas[int(match["x"])], {r"\in"})[0]
            point = self.sides.tree(tokens)
            if not point or point.op != "symbol" or point.data.opaque or match["rest"]:
                continue
            if not match["f"] and not point.data.is_starred:  # it may solve any problem
                continue
            stated = marked.formulas[int(match["C"])] if match["C"] else None
            functions, within = self._minimised(marked.formulas[int(match["f"])] if match["f"] else None, stated)
            # "A minimiser x* ∈ C" is one over C at least.
            within = within or (optima.over(space[0], self.sides) if space and within is not None else within)
            if not functions or within is None:
                continue
            of = " + ".join(str(each.data) for each in functions)
            on = "".join(f" over ${each.data}$" for each in within)
            if "value" in match[0] or point.data.letter in {name.letter for each in functions for name in each.symbols}:
                for tree in optima.least_value(point, functions, within):
                    yield Said(int(match["x"]), tree, f"${point}$ is the least value of ${of}${on}", match.span())
            else:
                tree = member("minimiser", point, *functions, *within)
                yield Said(int(match["x"]), tree, f"${point}$ minimises ${of}${on}", match.span())

    def _minimised(self, objective: Tokens | None, space: Tokens | None) -> tuple[Sequence[Tree], list[Tree] | None]:
        """What is minimised, and over which set. What the phrase leaves out is that of the latest problem."""
        problem, notation = self.problem, self.sides.notation
        if objective is not None:
            functions = optima.functions_of(objective, self.sides)
        elif problem:
            functions = problem.functions
        else:
            ambiguous = any(parts or kind == SET for _, kind, parts in notation.heads)
            several = sum(kind == FUNCTION and "_" not in name for name, kind, _ in notation.heads) > 1
            functions = [] if (ambiguous and space is None) or several else self.latest
        if space is not None or not functions:
            return functions, optima.over(space or (), self.sides)
        name: Symbol = functions[0].data._replace(after=())
        if problem and problem.within != [] and (problem.functions == functions or name.stem in problem.stems):
            return functions, problem.within
        return functions, optima.over(self.domains.get(name, ()), self.sides)

    def _subgradients(self, marked: Marked) -> Iterator[Said]:
        for match in _SUBGRADIENT.finditer(marked.text):
            slope, function, point = (marked.formulas[int(mark)] for mark in match.groups())
            trees = [self.sides.tree(tuple(each)) for each in (slope, point)]
            functions = optima.functions_of(function, self.sides)
            if trees[0] and trees[1] and len(functions) == 1:
                words = f"{_latex(slope)} is a subgradient of {_latex(function)} at {_latex(point)}"
                yield Said(int(match[1]), member("subgradient", trees[0], functions[0], trees[1]), words, match.span())

    def _step_sizes(self, marked: Marked) -> Iterator[Said]:
        for match in (match for pattern in _STEP_SIZES for match in pattern.finditer(marked.text)):
            first = self.sides.tree(split(marked.formulas[int(match[1])], RELATIONS)[0][0])
            if first and first.op == "symbol" and not first.data.opaque and not first.data.capital:
                tree = having("positive", symbol(first.data))
                yield Said(int(match[1]), tree, f"${first}$ is a step size, and so positive", match.span())
