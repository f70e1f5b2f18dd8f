"""Matrices of the form L diag(d) Kᵀ. Where they share the frames L and K, their algebra is that of the vectors d."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import diag, eye, ones, total, zeros
from lemmata.language.vocabulary.entrywise import sqrt
from lemmata.language.vocabulary.folds import Product
from lemmata.language.vocabulary.logic import exists, invertible, symmetric
from lemmata.language.vocabulary.matrices import det, inv, matrix_power, norm, trace
from lemmata.language.vocabulary.variables import Matrix, Size, Vector
from lemmata.symbolic.kernel.lemma import Lemma, S, T, by_name, c, m, n, on, p
from lemmata.symbolic.library.steps import have, rule, use, witness

d, e, g, h, x, y = (Vector(name, n) for name in "deghxy")
i, j, k = (Size(name, min=0) for name in "ijk")
Q = Matrix("Q", n, n)


def framed(left: Expr, diagonal: Expr, right: Expr) -> Expr:
    return left @ diag(diagonal) @ right.T


def dual(left: Expr, right: Expr) -> Prop:
    return left.T @ right == eye(left.shape[1])


def product(vector: Expr) -> Expr:
    return Product(0, vector.shape[0] - 1, lambda i: vector[i])


def along_diagonal(matrix: Expr) -> Expr:
    return Product(0, matrix.shape[0] - 1, lambda i: matrix[i, i])


def lemmas() -> list[Lemma]:
    inverse = Lemma("inverse", [invertible(S), inv(S) == T], given=[S @ T == eye(n)], triggers=[on(inv(S)), on(det(S))])
    products = [*_products("", eye(n), lambda v: v), *_products("-weighted", diag(g), lambda v: g * v)]
    nonzero = by_name("norms/nonzero", 0 < norm(x) ** 2, given=[~(x == 0)])
    return [inverse, nonzero, *_linear(), *products, *_norms(), *_equations(), *_square(), *_determinants()]


def _linear() -> list[Lemma]:
    L, K, M, N = Matrix("L", m, n), Matrix("K", p, n), Matrix("M", m, p), Matrix("N", m, p)
    first, second = M == framed(L, d, K), N == framed(L, e, K)
    a, b, square, lengths = Vector("a", m), Vector("b", m), Matrix("M", m, m), diag(L.T @ L)
    return [
        by_name("frames/sum", M + N == framed(L, d + e, K), given=[first, second]),
        by_name("frames/difference", M - N == framed(L, d - e, K), given=[first, second]),
        by_name(
            "frames/scaled",
            [c * M == framed(L, c * d, K), M * c == framed(L, c * d, K), -M == framed(L, -d, K)],
            given=[first],
        ),
        by_name("frames/divided", M / c == framed(L, d / c, K), given=[first, c != 0]),
        by_name("frames/respelt", N == framed(L, d, K), given=[first, N == M]),
        by_name("frames/zero", zeros(m, p) == framed(L, zeros(n), K)),
        by_name("coordinates/zero", zeros(m) == L @ zeros(n)),
        by_name(
            "frames/trace-congruent",
            [trace(square) == total(d * lengths), 0 <= lengths],
            given=[square == framed(L, d, L)],
            steps=[have(trace(diag(d) @ (L.T @ L)) == total(d * lengths), by=[], of_any=[L.T @ L])],
        ),
        by_name("coordinates/respelt", b == L @ x, given=[a == L @ x, b == a]),
        by_name("frames/transpose", M.T == framed(K, d, L), given=[first]),
        by_name("coordinates/sum", [a + b == L @ (x + y), a - b == L @ (x - y)], given=[a == L @ x, b == L @ y]),
        by_name("coordinates/scaled", [c * a == L @ (c * x), a * c == L @ (c * x), -a == L @ -x], given=[a == L @ x]),
        by_name("coordinates/divided", a / c == L @ (x / c), given=[a == L @ x, c != 0]),
    ]


def _products(form: str, gram: Expr, weighted: Callable[[Expr], Expr]) -> list[Lemma]:
    q = Size("q")
    L, K, J, R = Matrix("L", m, n), Matrix("K", p, n), Matrix("J", p, n), Matrix("R", q, n)
    M, N, X, a, b = Matrix("M", m, p), Matrix("N", p, q), Matrix("M", p, p), Vector("a", p), Vector("b", p)
    first, meet = M == framed(L, d, K), K.T @ J == gram
    return [
        by_name(
            f"frames/product{form}",
            M @ N == framed(L, weighted(d * e), R),
            given=[first, N == framed(J, e, R), meet],
        ),
        by_name(
            f"frames/trace{form}",
            trace(X) == total(weighted(d)),
            given=[X == framed(J, d, K), meet],
            steps=[trace(X) == trace(diag(weighted(d))), have(trace(diag(weighted(d))) == total(weighted(d)), by=[])],
        ),
        by_name(f"coordinates/image{form}", M @ a == L @ weighted(d * x), given=[first, a == J @ x, meet]),
        by_name(f"coordinates/inner{form}", a @ b == total(weighted(x * y)), given=[a == K @ x, b == J @ y, meet]),
        by_name(
            f"coordinates/norm{form}",
            _with_root(a, total(weighted(x * x))),
            given=[a == K @ x, K.T @ K == gram],
            steps=[norm(a) ** 2 == total(weighted(x * x))],
        ),
    ]


def _with_root(array: Expr, square: Expr) -> list[Prop]:
    return [norm(array) ** 2 == square, total(array * array) == square, norm(array) == sqrt(square)]


def _norms() -> list[Lemma]:
    L, K, M = Matrix("L", m, n), Matrix("K", p, n), Matrix("M", m, p)
    forms = [("", eye(n), eye(n), d * d), ("-weighted", diag(g), diag(h), g * h * d * d)]
    found = []
    for form, left, right, squares in forms:
        traced = trace(diag(squares))
        steps = [norm(M) ** 2 == traced, have(traced == total(squares), by=[]), norm(M) ** 2 == total(squares)]
        given = [M == framed(L, d, K), L.T @ L == left, K.T @ K == right]
        found.append(
            by_name(f"frames/norm{form}", _with_root(M, total(squares)), given=given, steps=steps, defined=steps)
        )
    return found


def _equations() -> list[Lemma]:
    L, K, M, N = Matrix("L", m, n), Matrix("K", p, n), Matrix("M", m, p), Matrix("N", m, p)
    R, J, a, b = Matrix("R", m, n), Matrix("J", p, n), Vector("a", m), Vector("b", m)
    both, X = [M == framed(L, d, K), N == framed(L, e, K)], Matrix("M", m, m)
    return [
        by_name("frames/equal", M == N, given=[*both, d == e], steps=[have(diag(d) == diag(e), by=[d == e])]),
        by_name(
            "frames/unique",
            d == e,
            given=[*both, dual(L, R), dual(K, J), M == N],
            steps=[diag(d) == diag(e), have(diag(d) @ ones(n) == diag(e) @ ones(n), by=[diag(d) == diag(e)])],
        ),
        by_name("frames/symmetric", symmetric(X), given=[X == framed(L, d, L)]),
        by_name("coordinates/equal", a == b, given=[a == L @ x, b == L @ y, x == y]),
        by_name("coordinates/unique", x == y, given=[a == L @ x, b == L @ y, dual(L, R), a == b]),
    ]


def _square() -> list[Lemma]:
    L, K, J, R, M = (Matrix(name, n, n) for name in "LKJRM")
    a, setting, X = Vector("a", n), [M == framed(L, d, K), dual(L, R), dual(K, J)], K.T @ inv(M) @ L
    whole = [use("frames/identity", L=R, K=L), use("frames/identity", L=J, K=K)]
    inverted = [
        *whole,
        have(diag(d) @ diag(1 / d) == eye(n), by=[0 < abs(d)]),
        M @ framed(J, 1 / d, R) == eye(n),
        use("inverse", S=M, T=framed(J, 1 / d, R)),
    ]
    return [
        by_name("frames/identity", [eye(n) == framed(L, ones(n), K), dual(L, K)], given=[dual(K, L)]),
        by_name(
            "coordinates", exists(x, a == L @ x), given=[dual(K, L)], steps=[use("frames/identity"), witness(K.T @ a)]
        ),
        by_name("frames/unit", Q.T @ Q == diag(ones(n) * ones(n)), given=[dual(Q, Q)]),
        by_name("frames/diagonal", [diag(d) == framed(eye(n), d, eye(n)), dual(eye(n), eye(n))]),
        by_name(
            "frames/invertible",
            [invertible(M), inv(M) == framed(J, 1 / d, R)],
            given=[*setting, 0 < abs(d)],
            steps=inverted,
            defined=inverted,
        ),
        by_name(
            "frames/nonzero",
            0 < abs(d),
            given=[*setting, invertible(M)],
            steps=[
                *whole,
                diag(d) @ X == eye(n),
                have(d * diag(X) == 1, by=[diag(d) @ X == eye(n)], of_any=[X]),
                have(0 < abs(d), by=[d * diag(X) == 1], of_any=[X]),
            ],
        ),
        by_name(
            "frames/power",
            matrix_power(M, k) == framed(L, d**k, K),
            given=[M == framed(L, d, K), dual(K, L)],
            steps=[use("frames/identity")],
        ),
    ]


def _determinants() -> list[Lemma]:
    L, K, M, N = (Matrix(name, n, n) for name in "LKMN")
    diagonal = use("det/diagonal")
    return [
        Lemma(
            "det/diagonal",
            det(diag(d)) == product(d),
            steps=[use("det/triangular", S=diag(d)), have(along_diagonal(diag(d)) == product(d), rule("normalise"))],
        ),
        by_name(
            "frames/det-weighted",
            det(M) ** 2 == product(g * h * d * d),
            given=[M == framed(L, d, K), L.T @ L == diag(g), K.T @ K == diag(h)],
            steps=[
                use("det/diagonal", d=g * h * d * d),
                have(det(diag(g) @ diag(h) @ diag(d) @ diag(d)) == det(diag(g * h * d * d)), by=[]),
                det(M) ** 2 == det(diag(g * h * d * d)),
            ],
        ),
        by_name(
            "frames/det-scaled",
            abs(det(M)) == product(abs(g * h * d)),
            given=[M == framed(L, d, K), L.T @ L == diag(g * g), K.T @ K == diag(h * h)],
            steps=[
                use("frames/det-weighted", g=g * g, h=h * h),
                have(square := product(g * g * (h * h) * d * d) == product(abs(g * h * d)) ** 2, by=[]),
                have(sign := 0 <= product(abs(g * h * d)), by=[]),
                have(
                    abs(det(M)) == product(abs(g * h * d)),
                    by=[square, sign, det(M) ** 2 == product(g * g * (h * h) * d * d)],
                    of_any=[det(M), product(abs(g * h * d)), product(g * g * (h * h) * d * d)],
                ),
            ],
        ),
        by_name("frames/det", det(M) == product(d), given=[M == framed(L, d, K), dual(K, L)], steps=[diagonal]),
        by_name(
            "frames/det-congruent",
            det(M) == det(N) * product(d),
            given=[M == framed(L, d, L), N == framed(L, ones(n), L)],
            steps=[diagonal],
        ),
        by_name(
            "frames/det-dual",
            det(M) == product(d) / det(N),
            given=[M == framed(K, d, K), N == framed(L, ones(n), L), dual(K, L), invertible(N)],
            steps=[diagonal, det(M) * det(N) == product(d)],
        ),
    ]
