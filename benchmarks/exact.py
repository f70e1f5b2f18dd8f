"""Whole calls of `lm.check` that end in `proved`, beside the same identity in SymPy. Times are wall-clock seconds."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy
from rows import Row

import lemmata as lm
from lemmata.graph import encoder_decoder
from lemmata.theorems.goel2018.patch_matrix import lemma_a_corrected


def seconds(work: Callable[[], Any]) -> float:
    sympy.core.cache.clear_cache()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def checking(theorem: lm.Theorem, diagnose: bool = False) -> float:
    """Only the first time counts, since the worker remembers the steps of a proof."""
    started = time.perf_counter()
    result = lm.check(theorem, diagnose=diagnose)
    assert result.verdict == "proved", result
    return time.perf_counter() - started


def proving(then: lm.Prop, *given: lm.Prop) -> float:
    return checking(lm.Theorem("benchmark", given=given, then=then))


def taps_of(name: str, rows: int, columns: int, r: int) -> Any:
    return sympy.symarray(name, (rows, columns, r))


def layer_matrix(taps: Any, pooling: sympy.Matrix) -> sympy.Matrix:
    (rows, columns, r), (m, n) = taps.shape, pooling.shape

    def entry(a: int, b: int) -> Any:
        return sum(taps[a // m, b // n, t] * pooling[(a % m - t) % m, b % n] for t in range(r))

    return sympy.Matrix(rows * m, columns * n, entry)


def cascade(m: int = 16, r: int = 3, q: tuple[int, ...] = (1, 4, 8, 8)) -> Row:
    """E¹E²E³ is a row of circulants of the cascaded filters."""
    first, second, third = encoder_decoder(3, m=m, r=r, q=list(q), pooling=False).layers

    def cascaded(t: int) -> lm.Expr:
        def path(i: lm.Expr, j: lm.Expr) -> lm.Expr:
            return lm.conv(lm.conv(lm.pad(first.taps[0, i], m), second.taps[i, j]), third.taps[j, t])

        return lm.circulant(lm.Sum(0, q[1] - 1, lambda i: lm.Sum(0, q[2] - 1, lambda j: path(i, j))))

    ours = proving(first.E @ second.E @ third.E == lm.concat([cascaded(t) for t in range(q[3])], axis=1))

    def baseline() -> None:
        a, b, c = (taps_of(f"p{l}", q[l], q[l + 1], r) for l in range(3))
        left = layer_matrix(a, sympy.eye(m)) * layer_matrix(b, sympy.eye(m)) * layer_matrix(c, sympy.eye(m))
        filters = [[0] * m for _ in range(q[3])]
        for t, i, j, x, y, z in itertools.product(*map(range, (q[3], q[1], q[2], r, r, r))):
            filters[t][(x + y + z) % m] += a[0, i, x] * b[i, j, y] * c[j, t, z]
        right = sympy.Matrix(m, m * q[3], lambda row, column: filters[column // m][(row - column) % m])
        assert (left - right).expand().is_zero_matrix

    return Row(f"cascade of Theorem 4; m={m}, r={r}, q={q}", ours, seconds(baseline), "s", "15×")


def frame_identity(m: int = 4, r: int = 3, q: tuple[int, int] = (1, 3)) -> Row:
    """DEᵀ + S̃Sᵀ = I under the frame conditions."""
    [layer] = encoder_decoder(1, skips=True, m=m, r=r, q=list(q)).layers
    alpha = lm.Real("alpha")
    ours = proving(
        layer.D @ layer.E.T + layer.S_tilde @ layer.S.T == lm.eye(m * q[0]),
        layer.unpooling @ layer.pooling.T == alpha * lm.eye(m),
        layer.Psi @ layer.Psi_tilde.T == lm.eye(r * q[0]) / (r * (alpha + 1)),
    )

    def baseline() -> None:
        a, taps, dual = sympy.Symbol("alpha"), taps_of("f", *q, r), taps_of("g", *q, r)
        pool, unpool = (sympy.Matrix(sympy.symarray(name, (m, m))) for name in "PU")
        psi, psi_dual = (sympy.Matrix(r * q[0], q[1], lambda k, j, t=t: t[k // r, j, k % r]) for t in (taps, dual))
        equations = [*(unpool * pool.T - a * sympy.eye(m)), *(psi * psi_dual.T - sympy.eye(r * q[0]) / (r * (a + 1)))]
        pooled = layer_matrix(dual, unpool) * layer_matrix(taps, pool).T
        skipped = layer_matrix(dual, sympy.eye(m)) * layer_matrix(taps, sympy.eye(m)).T
        unknowns = [*pool, *unpool, *taps.flat, *dual.flat]
        for entry in pooled + skipped - sympy.eye(m * q[0]):
            assert sympy.reduced(entry.expand(), equations, *unknowns, domain=sympy.QQ.frac_field(a))[1] == 0

    return Row(f"(43); m={m}, r={r}, q={q}", ours, seconds(baseline), "s", "200×")


def patch_inverse(r: int = 200, d: int = 3) -> list[Row]:
    """P P⁻¹ = I with k symbolic."""

    def patches(i: Any, j: Any, k: Any, cases: Callable[..., Any]) -> Any:
        return cases((abs(i - j) % d == 0, k - abs(i - j) // d), otherwise=0)

    def inverse(i: Any, j: Any, k: Any, half: Any, cases: Callable[..., Any]) -> Any:
        corner, (first, second) = half / (2 * k - (r - 1 - i % d) // d), ((n < d) | (n >= r - d) for n in (i, j))
        return cases(
            ((i == j) & first, half + corner),
            (i == j, 1),
            (abs(i - j) == d, -half),
            (first & second & (abs(i - j) % d == 0), corner),
            otherwise=0,
        )

    def ours(k: lm.Expr, diagnose: bool) -> float:
        left = lm.entries(r, r, lambda i, j: patches(i, j, k, lm.cases))
        right = lm.entries(r, r, lambda i, j: inverse(i, j, k, Fraction(1, 2), lm.cases))
        return checking(lm.Theorem("benchmark", given=k >= r, then=left @ right == lm.eye(r)), diagnose)

    def baseline() -> None:
        def first_match(*branches: tuple[bool, Any], otherwise: Any) -> Any:
            return next((value for condition, value in branches if condition), otherwise)

        k, half = sympy.Symbol("k"), sympy.Rational(1, 2)
        left = sympy.Matrix([[patches(i, j, k, first_match) for j in range(r)] for i in range(r)])
        right = sympy.Matrix([[inverse(i, j, k, half, first_match) for j in range(r)] for i in range(r)])
        assert sympy.simplify(left * right) == sympy.eye(r)

    theirs = seconds(baseline)
    return [
        Row(f"P P⁻¹ = I; r={r}, d={d}, k symbolic", ours(lm.Real("k"), diagnose=False), theirs, "s", "20×"),
        Row("the same, with its hypothesis diagnosed", ours(lm.Real("l"), diagnose=True), theirs, "s", ""),
    ]


def run() -> list[Row]:
    proving(lm.Real("x") ** 2 >= 0)  # starts the worker
    for_all_sizes = Row("corrected Lemma A, for all r, d and k", checking(lemma_a_corrected), None, "s", "10 s")
    return [cascade(), frame_identity(), *patch_inverse(), for_all_sizes]
