"""Lemmas for matrix calculus: a matrix row by row, the laws of exponents, and inverses that have a closed form."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import concat, diag, eye, kron
from lemmata.language.vocabulary.folds import Product, Sum
from lemmata.language.vocabulary.logic import forall, iff, implies, invertible
from lemmata.language.vocabulary.matrices import (
    cofactors,
    det,
    inv,
    lambda_max,
    matrix_power,
    norm,
    pinv,
    rank,
    sigma_max,
    sigma_min,
)
from lemmata.language.vocabulary.variables import Matrix, Size
from lemmata.symbolic.kernel.lemma import A, B, C, D, Lemma, S, T, c, m, n, on, p, u, v, w, z
from lemmata.symbolic.library.steps import ARITHMETIC, fix, have, rewrite, use

R, Q = Matrix("R", m, p), Matrix("Q", m, m)
i, j, k = (Size(name, min=0) for name in "ijk")


def square(x: Expr) -> Expr:
    return norm(x) ** 2


def vanish_together(x: Expr, y: Expr) -> Prop:
    return iff(square(x) == 0, square(y) == 0)


def _rows() -> list[Lemma]:
    def each(relation: Callable[[Expr, Expr], Prop]) -> Prop:
        return forall(0, m - 1, lambda i: relation(A[i], R[i]))

    def zero_rows(x: Expr) -> Prop:
        return forall(0, m - 1, lambda i: square(x[i]) == 0)

    return [
        Lemma("rows/norm", square(A) == Sum(0, m - 1, lambda i: square(A[i])), triggers=()),
        Lemma(
            "rows/zero",
            iff(square(A) == 0, zero_rows(A)),
            triggers=(),
            steps=[
                use("norms/zero-matrix"),
                have(implies(A == 0, zero_rows(A)), fix(i)),
                have(
                    implies(zero_rows(A), square(A) == 0),
                    fix(),
                    rewrite(square(A) == Sum(0, m - 1, lambda i: square(A[i]))),
                ),
            ],
        ),
        Lemma(
            "rows/at-most",
            square(A) <= c * square(R),
            given=[each(lambda a, r: square(a) <= c * square(r))],
            triggers=(),
        ),
        Lemma(
            "rows/at-least",
            square(A) >= c * square(R),
            given=[each(lambda a, r: square(a) >= c * square(r))],
            triggers=(),
        ),
        Lemma(
            "rows/vanish",
            vanish_together(A, R),
            given=[each(vanish_together)],
            triggers=(),
            steps=[use("rows/zero"), use("rows/zero", A=R)],
        ),
    ]


def _parts() -> list[Lemma]:
    """The spectral norm of a matrix, beside those of its rows, columns and blocks."""
    top, E = sigma_max(A), Matrix("E", p, n)
    beside, below = concat(A, R, axis=1), concat(A, E)
    found = [
        Lemma(
            f"singular-values/{name}",
            norm(line) <= top,
            given=[i < length],
            triggers=[on(top, norm(line))],
            steps=[
                use("singular-values/vector", A=M, v=eye(length)[i]),
                use("singular-values/transpose"),
                have(norm(eye(length)[i]) ** 2 == 1, by=[]),
                have(norm(M @ eye(length)[i]) ** 2 == norm(line) ** 2, by=[]),
                ARITHMETIC,
            ],
        )
        for name, line, M, length in [("row", A[i], A.T, m), ("column", A[:, i], A, n)]
    ]
    for name, whole, other in [("beside", beside, R), ("below", below, E)]:
        joint, first, second = (x @ x.T if name == "beside" else x.T @ x for x in (whole, A, other))
        steps = [
            *(use("singular-values/grams", A=x) for x in (A, other, whole)),
            have(lambda_max(joint) == lambda_max(both := first + second), rewrite(joint == both)),
            have(lambda_max(both) <= lambda_max(first) + lambda_max(second), by=[]),
            ARITHMETIC,
        ]
        found.append(
            Lemma(f"singular-values/{name}", sigma_max(whole) ** 2 <= top**2 + sigma_max(other) ** 2, steps=steps)
        )
    return found


def _images() -> list[Lemma]:
    image, injective = w == A @ v, rank(A) == n
    return [
        Lemma(
            "image/at-most",
            square(w) <= c * square(v),
            given=[image, sigma_max(A) ** 2 <= c],
            triggers=(),
            steps=[rewrite(image), use("singular-values/vector")],
        ),
        Lemma(
            "image/at-least",
            square(w) >= c * square(v),
            given=[image, n <= m, c <= sigma_min(A) ** 2],
            triggers=(),
            steps=[rewrite(image), use("singular-values/least-vector")],
        ),
        Lemma(
            "image/vanish",
            vanish_together(w, v),
            given=[image, injective],
            triggers=(),
            steps=[
                rewrite(image),
                use("singular-values/full-rank"),
                use("singular-values/vector"),
                use("singular-values/least-vector"),
            ],
        ),
        Lemma(
            "image/vanish-matrices",
            vanish_together(A @ B, B),
            given=[injective],
            triggers=(),
            steps=[use("singular-values/full-rank"), use("singular-values/left"), use("singular-values/least-left")],
        ),
    ]


def _gates() -> list[Lemma]:
    bounded, scaled = abs(u) <= c, square(u * v) <= c**2 * square(v)
    return [
        Lemma(
            "diagonal/entrywise",
            [norm(u * v) <= c * norm(v), norm(v * u) <= c * norm(v)],
            given=[bounded],
            triggers=(),
            steps=[abs(u[0]) <= c, u * u <= c**2, scaled, square(v * u) == square(u * v)],
        ),
        Lemma(
            "diagonal/norm",
            sigma_max(diag(u)) <= c,
            given=[bounded],
            triggers=(),
            steps=[use("singular-values/diagonal", d=u)],
        ),
    ]


def _differences() -> list[Lemma]:
    return [
        Lemma(
            name,
            square(x - y) > 0,
            given=[x != y],
            triggers=[on(norm(x - y), x == y)],
            steps=[zero, iff(x - y == 0, x == y)],
        )
        for name, x, y, zero in [
            ("norms/distinct", u, v, use("norms/entries", v=u - v)),
            ("norms/distinct-matrices", A, C, use("norms/zero-matrix", A=A - C)),
        ]
    ]


def _powers() -> list[Lemma]:
    def power(exponent: Expr, base: Expr = S) -> Expr:
        return matrix_power(base, exponent)

    commuting = S @ T == T @ S
    return [
        Lemma("matrix-power/sum", power(j) @ power(k) == power(j + k), triggers=()),
        Lemma("matrix-power/range", Product(j, j + k - 1, lambda _: S) == power(k), triggers=()),
        Lemma(
            "matrix-power/geometric",
            (eye(n) - S) @ Sum(0, k - 1, lambda t: power(t) @ v) == v - power(k) @ v,
            triggers=(),
        ),
        Lemma("matrix-power/commuting", power(k) @ T == T @ power(k), given=[commuting], triggers=()),
        Lemma(
            "matrix-power/invertible",
            invertible(power(k)),
            given=[invertible(S)],
            steps=[power(k) @ power(k, inv(S)) == eye(n)],
        ),
    ]


def _inverses() -> list[Lemma]:
    regular, nonzero = [invertible(S), invertible(Q)], abs(v) > 0
    reciprocal = [diag(v) @ diag(1 / v) == eye(n), use("inverse", S=diag(v), T=diag(1 / v))]
    product = kron(inv(S), inv(Q))
    return [
        Lemma("diagonal/product", diag(u) @ diag(v) == diag(z), given=[u * v == z], triggers=()),
        Lemma("diagonal/invertible", invertible(diag(v)), given=[nonzero], steps=reciprocal),
        Lemma("diagonal/inverse", inv(diag(v)) == diag(1 / v), given=[nonzero], steps=reciprocal),
        Lemma("kron/inverse", inv(kron(S, Q)) == product, given=regular),
        Lemma("cofactors/inverse", cofactors(S) == det(S) * inv(S).T, given=[invertible(S)]),
        Lemma(
            "pinv/unique",
            pinv(A) == D,
            given=[A @ D @ A == A, D @ A @ D == D, (A @ D).T == A @ D, (D @ A).T == D @ A],
            triggers=(),
        ),
        # The rank is matched among the facts, since showing it is costly and seldom succeeds.
        Lemma(
            "pinv/tall",
            pinv(A) == inv(A.T @ A) @ A.T,
            given=[rank(A) == p, p == n],
            steps=[use("rank/gram")],
            defined=[use("rank/gram")],
        ),
        Lemma(
            "pinv/wide",
            pinv(A) == A.T @ inv(A @ A.T),
            given=[rank(A) == p, p == m],
            steps=[invertible(A @ A.T)],
            defined=[rank(A @ A.T) == m],
        ),
    ]


def lemmas() -> list[Lemma]:
    return [*_rows(), *_parts(), *_images(), *_gates(), *_differences(), *_powers(), *_inverses()]
