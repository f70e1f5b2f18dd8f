"""Solves a false equation for the factor or the term that it lacks, and recognises that from its values."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from lemmata.audit.diagnosis.edits import symbols
from lemmata.audit.diagnosis.edits.core import (
    Edit,
    Within,
    applied,
    inside,
    is_comparison,
    names_of,
    places,
    rewritten,
    slots,
    with_part,
    written,
)
from lemmata.audit.diagnosis.edits.factors import summands
from lemmata.audit.diagnosis.edits.products import HALF, UNIT, Powers, scaled
from lemmata.audit.results import Json
from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, conjuncts, walk
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.matrices import trace
from lemmata.numeric.sample.layout import Rows

Values = Callable[[Node], list[Rows] | None]  # of a term at each of some generic points
Slot = tuple[Node, int, Within]  # a part of an operation
MOST_FACTORS, MOST_ARRAYS, MOST_SLOTS = 45, 300, 24
LARGEST_NUMBER = 400  # in a numerator or a denominator
ACCURACY = 1e-8
_PRODUCTS = (Op.CONST, Op.MUL, Op.DIV, Op.NEG)
_EXPONENTS = [UNIT, -UNIT, 2 * UNIT, -2 * UNIT, HALF, -HALF]
# Changes of scale under which a side may be linear in a factor or a term inside it, each with its inverse.
_SCALES: list[tuple[Callable[[Rows], Rows], Callable[[Rows], Rows]]] = [
    (np.positive, np.positive),
    (np.reciprocal, np.reciprocal),
    (np.log, np.exp),
    (np.exp, np.log),
    (np.square, np.sqrt),
    (np.sqrt, np.square),
]


def factors_of(statement: Statement) -> list[Node]:
    """The scalars of which a missing factor may be made, the simplest first."""
    names = [Expr(x) for x in names_of(statement) if not x.shape and x.kind.is_number]
    whole = {side for part in conjuncts(statement.then) for side in written(part)}  # either side would cancel the other
    terms = [x for x in _closed_terms(statement) if not x.shape and x.op not in _PRODUCTS and x not in whole]
    near = [y.node for x in names for y in (x - 1 if x.node.static else 1 - x, x + 1)]
    bases = [x.args[0] for x in walk([statement.then], written) if x.op is Op.POW and x.args[1].op is not Op.CONST]
    powers = [make(Op.POW, x, n) for x in bases if not x.loose and not x.shape for n in statement.sizes]
    bounded = [Expr(x) for x in terms if x.key in ("sigmoid", "tanh") or x.op in (Op.EXP, Op.SIN, Op.COS)]
    near += [y.node for x in bounded[:2] for y in (1 - x, 1 - x**2, 1 + x)]
    of_arrays = [x for x in arrays_of(statement) if not x.shape and x not in whole]
    found = [*(x.node for x in names), *powers, *terms[: MOST_FACTORS // 3], make(Op.PI), *near, *of_arrays]
    return list(dict.fromkeys(found))[:MOST_FACTORS]


@functools.lru_cache(maxsize=1)
def arrays_of(statement: Statement) -> list[Node]:
    """What a missing term may be a multiple of: the arrays that occur, their likes, and simple products."""
    terms = [x for x in _closed_terms(statement) if x.shape and x.op not in (Op.ADD, Op.SUB, Op.NEG)]
    names = [Expr(x) for x in names_of(statement) if len(x.shape) in (1, 2) and x.kind.is_number][:5]
    names += [x.T for x in names if x.ndim == 2]
    found = [*terms, *(x.node for x in names), *((x @ y).node for x, y in itertools.product(names, names))]
    found += [(x @ y @ z).node for x, y, z in itertools.product(names, repeat=3) if x.ndim == z.ndim == y.ndim - 1]
    found += [trace(Expr(x)).node for x in found if len(x.shape) == 2 and x.shape[0] is x.shape[1]][:20]
    for x in terms:
        found += [make(Op.TRANSPOSE, x)] if len(x.shape) == 2 else []
        for likelihood, build in symbols.variants(x, []):
            with contextlib.suppress(SpecError):
                found += [build()] if not likelihood else []
    for x in (x for x in terms[::-1] if x.op is Op.MATMUL):  # as if a bracket in it were multiplied out
        for bracket in (y for y in walk([x], written) if y.op in (Op.ADD, Op.SUB) and y.shape and not y.loose):
            found += [rewritten(x, {bracket: y}) for y, _ in summands(bracket) if y.shape == bracket.shape]
    return [x for x in dict.fromkeys(found) if x.op is not Op.MISFIT and not x.doubtful][:MOST_ARRAYS]


def _closed_terms(statement: Statement) -> list[Node]:
    nodes = walk([statement.then, *statement.given], written)
    closed = (x for x in nodes if x.kind.is_number and not x.loose and not x.doubtful)
    return sorted(closed, key=lambda x: sum(1 for _ in itertools.islice(walk([x], written), 12)))


def _slots(claim: Node) -> list[Slot]:
    """Each whole product: a side, a term of a sum, or the operand of a function."""
    found = []
    for node, extents in places(claim).items():
        for k in slots(node) if node.op not in (Op.MUL, Op.DIV, Op.NEG, Op.MATMUL, Op.INDEX) else ():
            part = inside(node)[k]
            if not part.static or node.op in (Op.ADD, Op.SUB, Op.LOG) or is_comparison(node) or node.key == "sqrt":
                found += [(node, k, within) for within in extents]
    return found[:MOST_SLOTS]


def _edit(slot: Slot, kind: str, number: Fraction, powers: Powers) -> Edit:
    node, k, within = slot
    part = inside(node)[k]
    if kind == "factor":
        new = scaled(part, number, powers)
    elif part is ZERO:
        new = scaled(ONE, number, powers)
    else:
        new = make(Op.ADD if number > 0 else Op.SUB, part, scaled(ONE, abs(number), powers))
    size = sum(1 if written(x) else 0.5 for x in powers) + sum(abs(e) != 1 for e in powers.values()) / 2
    likelihood = (
        (0.75 if kind == "factor" else 1.25) + size + (abs(number) != 1) / 4 + (number < 0 and kind == "factor")
    )
    solved = {"kind": kind, "number": str(number), "powers": {repr(x): str(e) for x, e in powers.items()}}
    return Edit(node, with_part(node, k, new), likelihood, within, solved=solved)


def edits_with(statement: Statement, solved: Json) -> Iterator[Edit]:
    """Every edit that puts in what a repair says was solved for."""
    known = {repr(x): x for x in (*arrays_of(statement), *factors_of(statement))}
    if known.keys() >= solved["powers"].keys():
        powers = {known[text]: Fraction(exponent) for text, exponent in solved["powers"].items()}
        for slot in _slots(statement.then):
            with contextlib.suppress(SpecError):
                yield _edit(slot, solved["kind"], Fraction(solved["number"]), powers)


class Solver:
    """Finds edits that make the two sides of an equation agree at the points. They are still to be checked."""

    def __init__(self, statement: Statement, position: int, values: Values) -> None:
        """`position` is that of the equation among the parts of the conclusion."""
        self.statement, self.position, self.values = statement, position, values
        self.sides = self.sides_of(statement.then)
        factors = factors_of(statement) if self.sides else []
        known = {x: np.array(found) for x in factors if (found := values(x)) and np.all(found)}
        self.singles = [(x, e) for x in known for e in _EXPONENTS]
        count = len(self.sides[0]) if self.sides else 0
        raised = np.array([*(known[x] ** float(e) for x, e in self.singles), np.ones(count)])
        # A product is two rows of `raised`, of which the last is 1. A second factor is never a root.
        rows = np.arange(len(self.singles)).reshape(-1, len(_EXPONENTS)).tolist()
        pairs = (pair for x, y in itertools.combinations(rows, 2) for pair in itertools.product(x, y[:4]))
        self.products = np.array([(-1, -1), *((k, -1) for k in range(len(self.singles))), *pairs])
        self.table = raised[self.products].prod(axis=1).T.copy()  # points × products

    def sides_of(self, claim: Node | None) -> tuple[list[Rows], list[Rows]] | None:
        parts = conjuncts(claim)[self.position :] if claim else []
        left, right = map(self.values, parts[0].args) if parts and parts[0].op is Op.EQ else (None, None)
        return (left, right) if left and right else None

    def edits(self) -> list[Edit]:
        found: list[Edit] = []
        for slot in _slots(self.statement.then) if self.sides else ():
            with contextlib.suppress(SpecError):
                found += self.at(slot)
        return sorted(found, key=lambda edit: edit.likelihood)

    def at(self, slot: Slot) -> Iterator[Edit]:
        node, k, _ = slot
        part = inside(node)[k]
        for needed in self.solutions(_edit(slot, "factor", 2 * UNIT, {})):
            yield from (_edit(slot, "factor", *each) for each in self.recognised(needed))
        if not part.shape and (is_comparison(node) or node.op not in (Op.ADD, Op.SUB)):
            for needed in self.solutions(_edit(slot, "term", UNIT, {})):
                yield from (_edit(slot, "term", *each) for each in self.recognised(needed - 1))
        if self.sides and is_comparison(node):
            gaps = [(a - b) * (1 if k else -1) for a, b in zip(*self.sides, strict=True)]
            for x in (x for x in arrays_of(self.statement) if x.shape == part.shape):
                if (values := self.values(x)) and (needed := _multiples(gaps, values)) is not None:
                    yield from (_edit(slot, "term", c, {**powers, x: UNIT}) for c, powers in self.recognised(needed))

    def solutions(self, trial: Edit) -> Iterator[Rows]:
        """The t that each point needs, where t = 1 gives the claim and t = 2 the trial, under each change of scale."""
        if not self.sides or not (tried := self.sides_of(applied(self.statement.then, trial))):
            return
        for scale, undo in _SCALES:
            before, after = ([scale(a) - scale(b) for a, b in zip(*each, strict=True)] for each in (self.sides, tried))
            if (steps := _multiples(before, [a - b for a, b in zip(before, after, strict=True)])) is not None:
                yield 1 + steps
                if scale is np.positive:
                    yield from (undo(g(1.0) + steps * (g(2.0) - g(1.0))) for g, undo in _SCALES[1:])

    def recognised(self, needed: Rows) -> Iterator[tuple[Fraction, Powers]]:
        """The first simple number and product of powers that has these values."""
        ratios = needed[:, None] / self.table
        for k in np.flatnonzero(np.ptp(ratios, axis=0) < ACCURACY * abs(ratios[0])):
            number = Fraction(ratios[0, k]).limit_denominator(LARGEST_NUMBER)
            if 0 < abs(number.numerator) <= LARGEST_NUMBER and abs(number / ratios[0, k] - 1) < ACCURACY:
                yield number, dict(self.singles[row] for row in self.products[k] if row >= 0)
                return


def _multiples(targets: Sequence[Rows], units: Sequence[Rows]) -> Rows | None:
    """The number by which each unit gives its target, if there always is one."""
    found = []
    for target, unit in itertools.starmap(np.broadcast_arrays, zip(targets, units, strict=True)):
        found.append(np.sum(target * unit) / np.sum(unit * unit))
        if not np.all(abs(target - found[-1] * unit) <= 1e3 * ACCURACY * np.max(abs(target), initial=0)):
            return None
    return np.array(found)
