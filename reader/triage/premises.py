"""Turns what the text states of functions into hypotheses that say no more than it does."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

from lemmata.reader.context.facts import relation
from lemmata.reader.formula.tree import AT_A_POINT, SET, Tree, limit_of, member, number

_MOST_INSTANCES = 12
_CONVEX = ("convex", "strongly convex")
_TWO = number(Fraction(2))


def premises(trees: Sequence[Tree]) -> list[Tree]:
    """The trees, of which the last is the claim, with each fact about functions as it may be used."""
    facts = [tree for tree in trees if tree.op == "in"]
    if not facts:
        return list(trees)
    points = _Points([tree for tree in trees if tree.op != "in" or tree.data != "inequality"])
    convex_sets = {fact.args[0] for fact in facts if fact.data == "convex set"}
    usable = [fact for fact in facts if _sets_of(fact) <= convex_sets and points.stays_within(fact)]
    convex = {fact.args[0] for fact in usable if fact.data in _CONVEX}
    curved = {fact.args[0] for fact in usable if fact.data == "strongly convex"}
    found: list[Tree] = []
    for tree in trees:
        if tree.op != "in":
            found.append(tree)
        # Of a function that is not convex, ∂f is some other subdifferential.
        elif tree in usable and (tree.data != "subgradient" or tree.args[1] in convex):
            found += _used(tree, points, curved=tree.args[0] in curved)
    return found


def _sets_of(fact: Tree) -> set[Tree]:
    return {arg for arg in fact.args[1:] if arg.op == "head" and arg.data.after == SET}


def _used(fact: Tree, points: _Points, curved: bool) -> Iterator[Tree]:
    function, limited = fact.args[0], limit_of(fact)
    if fact.data == "inequality":
        yield from points.instances(fact.args[1])
    elif fact.data == "Lipschitz" and curved:  # no function is both on the whole space
        square = Tree("power", [fact.args[1], _TWO])
        yield from (relation(r"\le", _square(slope), square) for slope in points.slopes(function))
    elif fact.data == "smooth" and limited:
        # Unlike a convex function, a smooth one on a set may have no extension with the same constant.
        yield member("smooth on a set", *fact.args[:2])
        for each in _smoothness(*fact.args[:2]):
            yield from points.instances(each)
    else:
        yield member(fact.data, *fact.args[: -1 if limited else None])


def _square(vector: Tree) -> Tree:
    return Tree("power", [Tree("norm", [vector], "2"), _TWO])


def _minus(first: Tree, second: Tree) -> Tree:
    return Tree("add", [first, Tree("neg", [second])])


def _smoothness(f: Tree, L: Tree) -> Iterator[Tree]:
    x, y = Tree("point", data=0), Tree("point", data=1)
    slope, step = Tree("gradient", [f, x]), _minus(y, x)
    above = Tree(
        "add",
        [Tree("call", [f, x]), Tree("inner", [slope, step]), Tree("mul", [Tree("div", [L, _TWO]), _square(step)])],
    )
    yield relation(r"\le", Tree("call", [f, y]), above)
    change = _square(_minus(Tree("gradient", [f, y]), slope))
    yield relation(r"\le", change, Tree("mul", [Tree("power", [L, _TWO]), _square(step)]))


class _Points:
    """Where some relations take their functions."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.trees = trees
        bound = frozenset().union(*(tree.indices for tree in trees))
        self.all = list(dict.fromkeys(part for tree in trees[::-1] for part in tree.walk() if part.op in AT_A_POINT))
        letters = {name.stem for name in bound}
        self.terms = [
            term
            for term in self.all
            if not any(letters.intersection(name.tokens) for name in term.symbols)
            and not any(part.op == "previous" for part in term.walk())
        ]

    def _facts(self, name: str) -> list[Tree]:
        return [tree for tree in self.trees if tree.op == "in" and tree.data == name]

    def slopes(self, function: Tree) -> list[Tree]:
        subgradients = [fact.args[0] for fact in self._facts("subgradient") if fact.args[1] == function]
        return [term for term in self.terms if term.op == "gradient" and term.args[0] == function] + subgradients

    def stays_within(self, fact: Tree) -> bool:
        """Whether a function is taken only where its class is stated. To write f(x) is to assume x in its domain."""
        limit = limit_of(fact)
        if not limit or limit.op == "domain":
            return True
        inside = [each.args[0] for each in (*self._facts("set"), *self._facts("minimiser")) if each.args[-1] == limit]
        taken = [term.args[1] for term in self.all if term.args[0] == fact.args[0]]
        taken += [each.args[2] for each in self._facts("subgradient") if each.args[1] == fact.args[0]]
        return all(_lies_in(point, limit, inside) for point in taken)

    def instances(self, general: Tree) -> Iterator[Tree]:
        """An inequality at each choice of points that brings in no new gradient."""
        heads = {part.args[0] for part in general.walk() if part.op in AT_A_POINT}
        points = list(dict.fromkeys(term.args[1] for term in self.terms if term.args[0] in heads))
        count = len({part.data for part in general.walk() if part.op == "point"})
        made = (_at(general, chosen) for chosen in itertools.permutations(points, count))
        known = (each for each in made if all(part in self.terms for part in each.walk() if part.op == "gradient"))
        return itertools.islice(known, _MOST_INSTANCES)


def _lies_in(point: Tree, within: Tree, inside: Sequence[Tree]) -> bool:
    if point in inside or (point.op == "project" and point.args[0] == within):
        return True
    return point.op == "named" and _lies_in(point.args[0], within, inside)


def _at(general: Tree, points: Sequence[Tree]) -> Tree:
    return general.rewritten(lambda part: points[part.data] if part.op == "point" else part)
