"""The numerical factors of the terms of a bound, and the edits that put other numbers in their place."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from lemmata.audit.diagnosis.edits.core import Edit
from lemmata.language.core.construct import ONE, const, make
from lemmata.language.core.node import Node, Op, conjuncts, unwrap

MOST_OPENED = 40  # operations of one sum or product. Shared ones could stand for exponentially many


class Factor(NamedTuple):
    term: Node
    path: tuple[int, ...]  # to a number through products and quotients; empty for a 1 that is not written
    number: Fraction
    power: int  # -1 in a denominator

    def set_to(self, number: Fraction) -> Edit:
        def changed(node: Node, path: tuple[int, ...]) -> Node:
            if not path:
                return const(number)
            k, new = path[0], changed(node.args[path[0]], path[1:])
            if new is ONE and (k or node.op is Op.MUL):
                return node.args[1 - k]
            return make(node.op, *node.args[:k], new, *node.args[k + 1 :])

        new = changed(self.term, self.path) if self.path else make(Op.MUL, const(number), self.term)
        return Edit(self.term, new, 0)


def bounds(claim: Node) -> list[tuple[Node, ...]]:
    """The smaller and the larger side of each inequality."""
    return [part.args for part in map(unwrap, conjuncts(claim)) if part.op in (Op.LE, Op.LT)]


def summands(term: Node, sign: int = 1) -> Iterator[tuple[Node, int]]:
    pending, opened = [(term, sign)], itertools.count()
    while pending:
        node, sign = pending.pop()
        if node.op in (Op.ADD, Op.SUB) and next(opened) < MOST_OPENED:
            pending += [(node.args[1], sign if node.op is Op.ADD else -sign), (node.args[0], sign)]
        else:
            yield (node.args[0], -sign) if node.op is Op.NEG else (node, sign)


def signed_terms(low: Node, high: Node) -> dict[Node, int]:
    """The larger side and the terms of both, with 1 where a larger term weakens the bound, and else -1."""
    return dict([(high, 1), *summands(high), *summands(low, -1)])


def factors(term: Node) -> Iterator[Factor]:
    def within(node: Node, path: tuple[int, ...], power: int) -> Iterator[Factor]:
        if node.op is Op.CONST and node.data > 0 and path:
            yield Factor(term, path, Fraction(node.data), power)
        for k, part in enumerate(node.args if node.op in (Op.MUL, Op.DIV, Op.MATMUL) else ()):
            yield from within(part, (*path, k), -power if node.op is Op.DIV and k else power)

    yield from within(term, (), 1)
    yield Factor(term, (), Fraction(1), 1)


def rescalings(claim: Node, text: str) -> Iterator[Edit]:
    """Each edit that sets a factor to 1, or to a number in the text."""
    written = re.findall(r"(?=\b(\d{1,12}/[1-9]\d{0,11}))", text) + re.findall(r"\d{1,12}(?:\.\d{1,12})?", text)
    for low, high in bounds(claim):
        for factor in (factor for term in signed_terms(low, high) for factor in factors(term)):
            yield from (factor.set_to(Fraction(number)) for number in dict.fromkeys(["1", *written]))
