"""Proves polynomial inequalities at fixed sizes by sums of squares, found in floats and rounded to exact ones."""

from __future__ import annotations

import contextlib
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly

from lemmata.language.core.node import Op, conjuncts, unwrap
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.polynomials import Test, used
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.kernel.rules.arithmetic import within_limits
from lemmata.symbolic.kernel.rules.expand import Facts
from lemmata.symbolic.kernel.rules.squares import inequalities
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.semidefinite import Floats, most_definite

EXPANSION_STEPS = 40_000
MOST_CANDIDATES = 400
MOST_INEQUALITIES = 8
REDUCTIONS = 3

Summand = tuple[str, Sequence[int], list[Any]]


class Block(NamedTuple):
    """The product of the facts at some positions, times squares of combinations of the roots."""

    signs: tuple[int, ...]
    roots: list[fmpq_mpoly]


def prove(goal: Goal, attempt: Attempt) -> Step | None:
    """A certificate that the kernel has accepted, or None."""
    if any(unwrap(part).op not in (Op.LE, Op.LT, Op.FORALL) for part in conjuncts(goal.claim)):
        return None
    with contextlib.suppress(Rejected), within_limits():
        facts, claims = inequalities(goal, EXPANSION_STEPS)
        if len(claims) <= MOST_INEQUALITIES:
            sums = [_decomposed(facts, claim, attempt.limits.gram_side) for claim in claims]
            step = {"rule": "squares", "work": EXPANSION_STEPS, "sums": sums}
            return step if closes(goal, step) else None
    return None


def _decomposed(facts: Facts, claim: Test, most_roots: int) -> list[Summand]:
    p = facts.remainder(claim.polynomial)
    for margin in [fmpq(1, 64), fmpq(1, 4096)] if claim.op is Op.LT else [0]:
        for blocks in _shapes(facts, p - margin, most_roots):
            if (summands := _summands(facts, p - margin, blocks)) is not None:
                return summands
    raise Rejected("no sum of squares was found")


def _monomials(one: fmpq_mpoly, unknowns: Sequence[int], degrees: range) -> Iterator[fmpq_mpoly]:
    choices = (c for degree in degrees for c in itertools.combinations_with_replacement(unknowns, degree))
    for choice in itertools.islice(choices, MOST_CANDIDATES):
        yield math.prod(map(one.context().gen, choice), start=one)


def _shapes(facts: Facts, p: fmpq_mpoly, most: int) -> Iterator[list[Block]]:
    """The forms that a certificate may take, the smallest first."""
    one, unknowns, degree = facts.ring.one, used(p), max(0, int(p.total_degree()))
    lowest = min((sum(powers) for powers in p.monoms()), default=0)
    roots = list(_monomials(one, unknowns, range((lowest + 1) // 2, degree // 2 + 1)))
    if 0 < len(roots := _needed(roots, p)) <= most:
        yield [Block((), roots)]
    signs = {
        k: q for k, fact in enumerate(facts.signs) if set(used(q := facts.remainder(fact.polynomial))) & {*unknowns}
    }
    unknowns = sorted({k for q in (p, *signs.values(), *facts.zeros) for k in used(q)})
    degree += degree % 2
    pairs = itertools.islice(itertools.combinations(signs, 2), MOST_CANDIDATES)
    products = [(), *((k,) for k in signs), *pairs] if signs or facts.zeros else []
    for count in sorted({min(len(products), 1 + len(signs)), len(products)} - {0}):
        spare = [degree - sum(int(signs[k].total_degree()) for k in product) for product in products[:count]]
        blocks = [
            Block(product, [m for m in _monomials(one, unknowns, range(room // 2 + 1)) if facts.remainder(m) == m])
            for product, room in zip(products[: most + 1], spare, strict=False)
        ]
        if sum(len(block.roots) for block in blocks) <= most:
            yield [block for block in blocks if block.roots]


def _needed(roots: list[fmpq_mpoly], p: fmpq_mpoly) -> list[fmpq_mpoly]:
    """Drop each monomial whose square is not in p and could not cancel either."""
    unknowns = used(p)

    def powers(monomial: Sequence[int]) -> tuple[int, ...]:
        return tuple(int(monomial[k]) for k in unknowns)

    present, kept = set(map(powers, p.monoms())), {powers(root.monoms()[0]): root for root in roots}

    def needed(a: tuple[int, ...]) -> bool:
        square = tuple([2 * x for x in a])
        return square in present or any(tuple(map(operator.sub, square, b)) in kept for b in kept if b != a)

    while len(fewer := {a: root for a, root in kept.items() if needed(a)}) < len(kept):
        kept = fewer
    return list(kept.values())


def _summands(facts: Facts, p: fmpq_mpoly, blocks: list[Block]) -> list[Summand] | None:
    """Where a singular Gram matrix cannot be rounded, the roots are cut down to its range, and it is found again."""
    for _ in range(REDUCTIONS):
        ends = [0, *itertools.accumulate(len(block.roots) for block in blocks)]
        columns = {}
        for (signs, roots), start in zip(blocks, ends, strict=False):
            factor = math.prod((facts.signs[k].polynomial for k in signs), start=facts.ring.one)
            for (i, a), (j, b) in itertools.combinations_with_replacement(enumerate(roots, start), 2):
                columns[i, j] = facts.remainder(a * b * factor * (1 if i == j else 2)).to_dict()
        monomials = {m: row for row, m in enumerate({m: None for q in (*columns.values(), p.to_dict()) for m in q})}
        system = fmpq_mat(len(monomials), len(columns) + 1)
        constraints, targets = np.zeros((len(monomials), ends[-1], ends[-1])), np.zeros(len(monomials))
        for column, ((i, j), terms) in enumerate(columns.items()):
            for m, c in terms.items():
                system[monomials[m], column] = c
                constraints[monomials[m], [i, j], [j, i]] = float(c) / (1 if i == j else 2)
        for m, c in p.terms():
            system[monomials[m], len(columns)], targets[monomials[m]] = c, float(c)
        scale = max(np.abs(targets), default=0)
        if not scale or not constraints.any() or (gram := most_definite(constraints, targets / scale)) is None:
            return None
        for exact in _rounded(system, [scale * gram[at] for at in columns], scale):
            entries = dict(zip(columns, exact, strict=True))
            parts = [_as_squares(block, start, entries) for block, start in zip(blocks, ends, strict=False)]
            if all(part is not None for part in parts):
                return [summand for part in parts for summand in part or ()]
        spans = (
            _range_of(gram[a:b, a:b], block) for block, (a, b) in zip(blocks, itertools.pairwise(ends), strict=True)
        )
        blocks = [block for block in spans if block.roots]
        if sum(len(block.roots) for block in blocks) in (0, ends[-1]):
            break
    return None


def _rounded(system: fmpq_mat, guess: Sequence[float], scale: float) -> Iterator[list[fmpq]]:
    """Exact solutions of an augmented linear system near a guess: the free unknowns are rounded, ever more finely."""
    reduced, rank = system.rref()
    rows = [{k: c for k, c in enumerate(row) if c} for row in reduced.tolist()[:rank]]
    if len(guess) in map(min, rows):
        return
    for fineness in (12, 1 << 10, 1 << 24):
        grid = fineness * math.ceil(1 / scale)
        exact = [*(fmpq(round(x * grid), grid) for x in guess), fmpq(-1)]
        for row in rows:
            exact[min(row)] -= sum(c * exact[k] for k, c in row.items())
        yield exact[:-1]


def _as_squares(block: Block, start: int, entries: dict[tuple[int, int], fmpq]) -> list[Summand] | None:
    """Complete the squares, if the block of the Gram matrix is PSD."""
    span = range(start, start + len(block.roots))
    gram, summands = [[entries[min(i, j), max(i, j)] for j in span] for i in span], []
    for k in range(len(gram)):
        row, pivot = gram[k], gram[k][k]
        if pivot < 0 or (pivot == 0 and any(row)):
            return None
        if pivot:
            root = _combined(block.roots, row) / pivot
            terms = [[str(c), [x for x in used(root) for _ in range(powers[x])]] for powers, c in root.terms()]
            summands.append((str(pivot), list(block.signs), terms))
            gram = [[x - other[k] * y / pivot for x, y in zip(other, row, strict=True)] for other in gram]
    return list(summands)


def _range_of(gram: Floats, block: Block) -> Block:
    """The block with roots that span the matrix's range. In echelon form, their coefficients are simple fractions."""
    values, vectors = np.linalg.eigh(gram)
    rows = vectors[:, values > 1e-4].T
    for k in range(len(rows)):
        column = np.abs(rows[k]).argmax()
        pivot = rows[k] / rows[k, column]
        rows = rows - np.outer(rows[:, column], pivot)
        rows[k] = pivot
    exact = ([numbers.rational(Fraction(c).limit_denominator(24)) for c in row] for row in rows)
    return Block(block.signs, [_combined(block.roots, row) for row in exact])


def _combined(roots: Sequence[fmpq_mpoly], coefficients: Sequence[fmpq]) -> fmpq_mpoly:
    return sum((q * c for q, c in zip(roots, coefficients, strict=True)), roots[0] * 0)
