"""An inequality that is assumed of a function at all points, such as `\\|\\nabla f(x)\\| \\le G`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmata.reader.context.functions.heads import Marked
from lemmata.reader.context.functions.optima import is_whole_space
from lemmata.reader.formula.calls import only_name
from lemmata.reader.formula.chains import ORDERS, split
from lemmata.reader.formula.clean import GAP
from lemmata.reader.formula.notation import Notation
from lemmata.reader.formula.tree import Symbol, Tree, member, symbol
from lemmata.reader.source.document import Token

_FOR_ALL = re.compile(r"\b[Ff]or (?:all|any|every) ⟨(\d+)⟩(?=[,.:]| ?⟨| (?:we|it|and|the)\b|$)")
_IN_A_FORMULA = re.compile(r"\\forall|\\text\{\W*for (all|any|every)\W*\}")


def _quantified(marked: Marked) -> Iterator[tuple[Token, ...]]:
    yield from (tuple(marked.formulas[int(mark)]) for mark in _FOR_ALL.findall(marked.text))
    for tokens in (each for each in marked.formulas if all(token.text != r"\implies" for token in each)):
        for at, token in enumerate(tokens):
            if _IN_A_FORMULA.fullmatch(token.text):
                yield split([each for each in tokens[at + 1 :] if each.text != "."], {GAP, ":", "\\\\"})[0][0]


def variables_of(marked: Marked, notation: Notation) -> set[Symbol]:
    """Those that a sentence lets range over the whole space."""
    found: set[Symbol] = set()
    for tokens in _quantified(marked):
        listed, *space = split(tokens, {r"\in"})[0]
        names = [only_name(part) for part in split(listed, {","})[0] if part]
        if all(names) and is_whole_space(split(space[0], {","})[0][0] if space else (), notation):
            found.update(filter(None, names))
    return found


def generalised(tree: Tree, variables: set[Symbol]) -> Tree | None:
    """The class that an inequality defines, or else the inequality for all values of its variables."""
    points = sorted({part.args[1].data for part in tree.walk() if _is_at_a_symbol(part)} & variables)
    if tree.op != "relation" or tree.data not in ORDERS or not 0 < len(points) <= 2 or tree.indices:
        return None
    # An opaque term may hide a variable.
    if any(name.opaque for name in tree.symbols):
        return None
    function = next(part.args[0] for part in tree.walk() if _is_at_a_symbol(part))
    return _lipschitz(tree, points) or member("inequality", function, _over(tree, points))


def _is_at_a_symbol(tree: Tree) -> bool:
    return tree.op in ("call", "gradient") and tree.args[1].op == "symbol"


def _over(tree: Tree, points: list[Symbol]) -> Tree:
    return tree.rewritten(
        lambda part: (
            Tree("point", data=points.index(part.data)) if part.op == "symbol" and part.data in points else part
        )
    )


def _lipschitz(tree: Tree, points: list[Symbol]) -> Tree | None:
    small, large = tree.args
    if tree.data != r"\le" or len(points) != 2 or large.op != "mul" or len(large.args) != 2:
        return None
    constant, ends = large.args[0], [_difference(small), _difference(large.args[1])]
    if not ends[0] or not ends[1] or constant.symbols.intersection(points):
        return None
    first, second = ends[0]
    if not (_is_at_a_symbol(first) and _is_at_a_symbol(second)) or (first.op, first.args[0]) != (
        second.op,
        second.args[0],
    ):
        return None
    if not {first.args[1], second.args[1]} == set(ends[1]) == set(map(symbol, points)):
        return None
    return member("smooth" if first.op == "gradient" else "Lipschitz", first.args[0], constant)


def _difference(tree: Tree) -> tuple[Tree, Tree] | None:
    """The a and b of the Euclidean `\\|a - b\\|`."""
    terms = tree.args[0].args if tree.op in ("norm", "abs") and tree.data in (None, "", "2") else ()
    if len(terms) != 2 or tree.args[0].op != "add" or terms[1].op != "neg":
        return None
    return terms[0], terms[1].args[0]
