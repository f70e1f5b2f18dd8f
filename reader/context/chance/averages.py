"""A mean over an index that is drawn uniformly, as the sum that it is."""

from __future__ import annotations

from fractions import Fraction

from lemmata.reader.formula.laws import ONE
from lemmata.reader.formula.tree import AVERAGE, Tree, number


def mentions(tree: Tree, letter: str) -> bool:
    """Whether a letter stands in it, outside any sum over that letter."""
    if tree.op in ("sum", "prod") and tree.data == letter:
        return False
    own = tree.op in ("symbol", "head") and letter in tree.data.tokens
    return own or any(mentions(arg, letter) for arg in tree.args)


def average(mean: Tree, letter: str, count: Tree) -> Tree:
    """Of a mean, or of the variance of a number."""

    def of(body: Tree) -> Tree:
        return Tree("div", [Tree("sum", [ONE, count, body], letter), count], AVERAGE, mean.span)

    body = mean.args[0]
    if mean.op == "mean":
        return of(body)
    return of(Tree("power", [Tree("add", [body, Tree("neg", [of(body)])]), number(Fraction(2))]))
