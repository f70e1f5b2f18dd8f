"""Meets nonlinear equations: Gauss–Newton finds a solution in floats, and an exact one is then recovered beside it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator

import numpy as np
from flint import fmpq

from lemmata.language.core.errors import LimitError
from lemmata.numeric.sample import draws
from lemmata.numeric.sample.charts import Chart
from lemmata.numeric.sample.layout import Rows, exactly
from lemmata.numeric.sample.referee import recognised
from lemmata.numeric.sample.site import Lead, Site
from lemmata.numeric.sample.slots import linearised, residuals
from lemmata.numeric.sample.structures import pivot_solution
from lemmata.symbolic.kernel.evaluate.linalg import array
from lemmata.symbolic.kernel.evaluate.numbers import Missing

MOST_UNKNOWNS = 40
_SOLVED = 1e-13
_DIFFERENCE = 1e-7
Equations = Callable[[Rows], Rows]


def _jacobians(equations: Equations, x: Rows) -> tuple[Rows, Rows]:
    count, width = x.shape
    values = equations((x[:, None] + np.eye(width + 1, width, -1) * _DIFFERENCE).reshape(-1, width))
    values = np.nan_to_num(values, nan=1e30, posinf=1e30, neginf=-1e30).clip(-1e30, 1e30).reshape(count, width + 1, -1)
    return values[:, 0], (values[:, 1:] - values[:, :1]).mT / _DIFFERENCE


def _newton(equations: Equations, starts: Rows, iterations: int, moving: Rows | float = 1.0) -> Rows:
    """The rows that reach a solution. Steps are damped by the residual, which also copes with surplus equations."""
    x, solved = starts, [starts[:0]]
    for _ in range(iterations):
        residual, slopes = _jacobians(equations, x)
        error = np.linalg.norm(residual, axis=1)
        solved.append(x[error < _SOLVED])
        going = (error >= _SOLVED) & (error < 1e12)
        if not going.any() or sum(map(len, solved)) > 0.6 * len(starts):
            break
        u, s, vt = np.linalg.svd(slopes[going] * moving, full_matrices=False)
        damping = 0.1 * np.minimum(error[going, None], 1) ** 2 + 1e-12 * s[:, :1] ** 2 + 1e-300
        x = x[going] - ((residual[going, None] @ u * (s / (s * s + damping))[:, None]) @ vt)[:, 0]
    return np.concatenate(solved)


def _solutions(site: Site, starts: int) -> tuple[Chart, Rows]:
    inquest, layout = site.inquest, site.layout
    chart = site.chart(inquest.book.recipes[0]._replace(smooth=True))

    def equations(raw: Rows) -> Rows:
        inquest.meter.spent += 1e5 + 300 * raw.size
        return residuals(layout, inquest.book.equations, chart.build(raw))

    raw = draws.gaussian(inquest.rng, starts, layout.width) * inquest.rng.choice([0.3, 0.6, 1], (starts, 1))
    return chart, _newton(equations, raw + 0.001, 24)


def project(site: Site, starts: int) -> None:
    chart, raw = _solutions(site, starts)
    if len(raw):
        site.methods["projection"] = None
        site.assess(chart.build(raw), lambda k: Lead(chart, raw[k], recovery=functools.partial(_recover, site, chart)))


def short_solutions(site: Site) -> Iterator[Rows]:
    """Exact rows that may solve the equations: the coarsest beside each of many solutions, and then finer ones."""
    chart, raw = _solutions(site, 24)
    rounds = itertools.zip_longest(*(_recover(site, chart, row) for row in raw))
    return (row for rows in itertools.islice(rounds, 4) for row in rows if row is not None)


def _recover(site: Site, chart: Chart, raw: Rows) -> Iterator[Rows]:
    """Exact rows near a float solution that may solve the equations too, the shortest first."""
    layout, subjects = site.layout, site.inquest.book.equations
    equations = functools.partial(residuals, layout, subjects)
    with np.errstate(all="ignore"):
        x = chart.build(raw[None])
        slopes = _jacobians(equations, x)[1][0]
        blocks = _blocks(equations, x[0], slopes, site.inquest.rng)
    for denominator in (2, 4, 6, 12, 120, 10**4, 10**7):
        rounded = np.round(x * denominator) / denominator
        if blocks is None:
            yield from _with_few_free(equations, x, rounded, slopes) if denominator < 1000 else ()
            continue
        row = exactly(rounded[0])
        try:
            for chosen, columns in blocks:
                offset, matrix = (part[0][chosen] for part in linearised(layout, subjects, columns, row))
                excess = matrix @ row[0, columns, None] + offset[:, None]
                row[0, columns] -= pivot_solution(matrix, excess)[:, 0]
        except (Missing, LimitError):
            continue
        yield row


def _rank(matrix: Rows) -> int:
    return int(np.linalg.matrix_rank(matrix, tol=1e-5)) if matrix.size else 0


def _blocks(equations: Equations, x: Rows, slopes: Rows, rng: np.random.Generator) -> list[tuple[Rows, Rows]] | None:
    """Groups of equations, each linear in some entries that no earlier group uses; None if no such order is found."""
    width = len(x)
    steps = np.eye(width + 1, width, -1) * 0.05
    values = equations((x + rng.uniform(0.01, 0.1, width) + steps[:, None] + steps).reshape(-1, width))
    values = values.reshape(width + 1, width + 1, -1)
    tiny = 1e-11 * (1 + abs(values[0, 0]))
    moves = ~(abs(values[0, 1:] - values[0, 0]) < tiny)
    bends = ~(abs(values[1:, 1:] - values[1:, :1] - values[:1, 1:] + values[0, 0]) < tiny)
    for _ in range(24):
        left, free, found = moves.any(axis=0), list(rng.permutation(width)), []
        while left.any():
            clash = bends[:, :, left].any(axis=2)
            columns: list[int] = []
            for k in free:
                if moves[k, left].any() and not clash[k, [k, *columns]].any():
                    columns.append(k)
            chosen = left & moves[columns].any(axis=0)
            if not columns or _rank(slopes[chosen][:, columns]) != _rank(slopes[left]) - _rank(slopes[left & ~chosen]):
                break
            columns.sort(key=lambda k: -np.linalg.norm(slopes[chosen, k]))
            found.append((chosen, np.array(columns)))
            left, free = left & ~chosen, [k for k in free if k not in columns]
        else:
            return found[::-1]
    return None


def _with_few_free(equations: Equations, x: Rows, rounded: Rows, slopes: Rows) -> Iterator[Rows]:
    """Round all the entries that the equations leave free, solve for the rest, and recognise what they come to."""
    moving = np.zeros(x.shape[1], dtype=bool)
    for k in np.argsort(-np.linalg.norm(slopes, axis=0), kind="stable"):
        moving[k] = _rank(slopes[:, moving | (np.arange(len(moving)) == k)]) > moving.sum()
    with np.errstate(all="ignore"):
        solutions = _newton(equations, np.where(moving, x, rounded), 12, moving)
    for solution in solutions:
        entries = [recognised(fmpq(*float(entry).as_integer_ratio()), 42) for entry in solution]
        if all(entry is not None for entry in entries):
            yield array(entries, x.shape)
