"""Singular values, from the eigenvalues of AᵀA."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import diag, eye, ones, total
from lemmata.language.vocabulary.entrywise import relu, sqrt
from lemmata.language.vocabulary.folds import Sum, entries
from lemmata.language.vocabulary.logic import exists, forall, invertible, pd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    eigenvalues,
    inv,
    lambda_max,
    lambda_min,
    norm,
    rank,
    sigma_max,
    sigma_min,
    singular_values,
    sqrtm,
    trace,
)
from lemmata.language.vocabulary.variables import Matrix, Vector
from lemmata.symbolic.kernel.axioms import ascending
from lemmata.symbolic.kernel.lemma import A, B, D, Lemma, by_name, c, m, n, on, p, v, w, z
from lemmata.symbolic.library.steps import (
    ARITHMETIC,
    Command,
    at,
    attained,
    case,
    fix,
    have,
    obtain,
    only,
    rewrite,
    rule,
    use,
    witness,
)
from lemmata.symbolic.library.topics.frames import Q, d, dual, framed, g, h, i, k
from lemmata.symbolic.library.topics.spectra import M, largest, least

low, high, gram = sigma_min(A), sigma_max(A), A.T @ A
values, SQUARED = eigenvalues(gram), use("singular-values/gram")


def at_most(small: Expr, first: Expr, second: Expr) -> list[Prop]:
    """small ≤ first · second, and the same squared, which z3 would have to find."""
    return [small <= first * second, small**2 <= first**2 * second**2]


def at_least(large: Expr, first: Expr, second: Expr) -> list[Prop]:
    return [first * second <= large, first**2 * second**2 <= large**2]


def lemmas() -> list[Lemma]:
    return [*_transposes(), *_bounds(), *_comparisons(), *_of_frames(), *_sums(), *_decompositions()]


def _transposes() -> list[Lemma]:
    other, same = eigenvalues(A @ A.T), [sigma_max(D) == high, sigma_min(D) == low]
    return [
        by_name(
            "singular-values/least-gram",
            [low**2 == lambda_min(gram), 0 <= low],
            given=[n <= m],
            steps=[use("psd/gram"), use("psd/eigenvalues", S=gram), only(0 <= values)],
        ),
        by_name(
            "singular-values/tall",
            same,
            given=[n <= m, D == A.T],
            steps=[
                eigenvalues(D.T @ D) == other,
                use("eigenvalues/gram"),
                (first := eigenvalues(D.T @ D)[m - 1] == values[n - 1]),
                (last := eigenvalues(D.T @ D)[m - n] == values[0]),
                only(first, last),
            ],
        ),
        Lemma(
            "singular-values/transpose",
            [sigma_max(A.T) == high, sigma_min(A.T) == low],
            triggers=(),
            steps=[case(n <= m, use("singular-values/tall", D=A.T)), use("singular-values/tall", A=A.T, D=A)],
        ),
    ]


def _bounds() -> list[Lemma]:
    def bounded(x: Expr, then: list[Prop]) -> list[Prop | Command]:
        by_form: list[Prop | Command] = [use("rayleigh", S=gram), norm(A @ v) ** 2 == v @ gram @ v]
        traces = [norm(A @ B) ** 2 == trace(gram @ (B @ B.T)), norm(B) ** 2 == trace(B @ B.T)]
        by_trace: list[Prop | Command] = [use("psd/gram", A=B), use("rayleigh/trace", S=gram, T=B @ B.T), *traces]
        return [*(by_form if x is v else by_trace), then[1], have(then[0], ARITHMETIC, by=[then[1]])]

    above, least_gram = forall(z, norm(A @ z) <= c * norm(z)), use("singular-values/least-gram")
    q, cogram = Q @ eye(n)[n - 1], lambda_max(A @ A.T)
    return [
        *(
            Lemma(
                name,
                then := at_most(norm(A @ x), high, norm(x)),
                triggers=[on(high, norm(A @ x)), on(high, norm(x), product=A @ x)],
                steps=[SQUARED, *bounded(x, then)],
            )
            for name, x in [("singular-values/vector", v), ("singular-values/left", B)]
        ),
        *(
            Lemma(
                name,
                then := at_least(norm(A @ x), low, norm(x)),
                given=[n <= m],
                triggers=[on(low, norm(x), product=A @ x)],
                steps=[least_gram, *bounded(x, then)],
            )
            for name, x in [("singular-values/least-vector", v), ("singular-values/least-left", B)]
        ),
        Lemma(
            "rayleigh/spectral",
            high <= c,
            given=[above],
            steps=[
                SQUARED,
                use("spectral-theorem", S=gram),
                obtain(Q),
                use("frames/eigenvector", M=gram, d=values, k=n - 1),
                at(above, q),
                norm(A @ q) ** 2 == q @ gram @ q,
                (image := norm(A @ q) ** 2 == high**2),
                have(high <= c, ARITHMETIC, by=[image, norm(q) ** 2 == 1, norm(A @ q) <= c * norm(q)]),
            ],
        ),
        by_name(
            "singular-values/cogram",
            high**2 == cogram,
            steps=[
                use("singular-values/gram", A=A.T),
                use("singular-values/transpose"),
                lambda_max(A.T.T @ A.T) == cogram,
            ],
        ),
        Lemma(
            "rayleigh/gram",
            [norm(A @ v) ** 2 <= cogram * norm(v) ** 2, 0 <= cogram],
            triggers=[on(cogram, norm(v), product=A @ v)],
            steps=[use("singular-values/cogram"), use("singular-values/vector"), rewrite(cogram == high**2)],
        ),
        Lemma(
            "rayleigh/cogram",
            norm(A.T @ w) ** 2 <= cogram * norm(w) ** 2,
            triggers=[on(cogram, norm(w), product=A.T @ w)],
            steps=[use("rayleigh", S=A @ A.T, v=w), rewrite(norm(A.T @ w) ** 2 == w @ (A @ A.T) @ w)],
        ),
    ]


def _comparisons() -> list[Lemma]:
    compared, top = [low <= high, high <= norm(A), norm(A) ** 2 <= rank(A) * high**2], lambda_max(gram)
    diagonalised = [use("psd/gram"), use("psd/eigenvalues", S=gram), use("spectral-theorem", S=gram), obtain(Q)]
    scaled = (c * A).T @ (c * A)
    return [
        Lemma(
            "singular-values/scaled",
            sigma_max(c * A) == abs(c) * high,
            steps=[
                SQUARED,
                use("singular-values/gram", A=c * A),
                use("eigenvalues/affine", S=gram, T=scaled, c=c * c, b=0),
                lambda_max(scaled) == c * c * top,
                (squared := sigma_max(c * A) ** 2 == c * c * high**2),
                have(
                    sigma_max(c * A) == abs(c) * high,
                    by=[squared, 0 <= high, 0 <= sigma_max(c * A)],
                    of_any=[high, sigma_max(c * A)],
                ),
            ],
        ),
        Lemma(
            "singular-values",
            [*compared, sigma_max(A.T) == high, sigma_min(A.T) == low],
            triggers=[on(high, norm(A)), on(high, low), on(high, sigma_max(A.T)), on(low, sigma_min(A.T))],
            chains=False,
            steps=[
                use("singular-values/transpose"),
                SQUARED,
                *diagonalised,
                use("eigenvalues/between", S=gram),
                have(compared[0], by=[values <= top]),
                use("spectrum/psd", S=gram),
                (frobenius := norm(A) ** 2 == trace(gram)),
                have(compared[1], ARITHMETIC, by=[frobenius, top <= trace(gram), high**2 == top]),
                use("frames/trace", M=gram, d=values, J=Q, K=Q),
                use("frames/rank", M=gram, d=values, L=Q, K=Q, R=Q, J=Q),
                use("rank"),
                have(counted := total(values) <= norm(values, 0) * top, by=[values <= top], of_any=[values, top]),
                have(
                    compared[2],
                    ARITHMETIC,
                    by=[
                        frobenius,
                        counted,
                        high**2 == top,
                        trace(gram) == total(values),
                        rank(gram) == norm(values, 0),
                        rank(gram) == rank(A),
                    ],
                ),
            ],
        ),
        Lemma(
            "singular-values/full-rank",
            [n <= m, 0 < low],
            given=[rank(A) == n],
            triggers=[on(rank(A) == n)],
            steps=[
                use("rank"),
                have(n <= m, rule("arithmetic")),
                use("rank/definite"),
                use("pd/eigenvalues", S=gram),
                use("singular-values/least-gram"),
                have(
                    0 < low,
                    by=[0 < lambda_min(gram), low**2 == lambda_min(gram), 0 <= low],
                    of_any=[low, lambda_min(gram)],
                ),
            ],
        ),
    ]


def _of_frames() -> list[Lemma]:
    L, K, X, other = Matrix("L", m, n), Matrix("K", p, n), Matrix("M", m, p), Matrix("C", p, n)
    left, right, scales = L.T @ L == diag(g * g), K.T @ K == diag(h * h), abs(g * d)
    half = diag(g * d) @ K.T
    return [
        by_name(
            "singular-values/same-gram",
            sigma_max(other) == high,
            given=[other.T @ other == gram],
            steps=[eigenvalues(other.T @ other) == values, only(eigenvalues(other.T @ other) == values)],
        ),
        Lemma(
            "singular-values/diagonal",
            sigma_max(diag(d)) == largest(abs(d)),
            steps=[use("frames/diagonal"), use("frames/spectral", M=diag(d), Q=eye(n))],
        ),
        by_name(
            "frames/spectral-weighted",
            sigma_max(X) == largest(abs(g * h * d)),
            given=[X == framed(L, d, K), left, right],
            steps=[
                use("singular-values/same-gram", A=X, C=half),
                use("singular-values/transpose", A=half),
                use("singular-values/same-gram", A=half.T, C=diag(g * h * d)),
                use("singular-values/diagonal", d=g * h * d),
                rule("arithmetic"),
            ],
        ),
        by_name(
            "frames/least-singular",
            low == least(scales),
            given=[A == framed(L, d, Q), left, dual(Q, Q), n <= m],
            steps=[
                gram == framed(Q, squares := (g * d) * (g * d), Q),
                use("frames/least", M=gram, d=squares),
                use("singular-values/least-gram"),
                have(0 <= least(scales), by=[]),
                have(
                    same := least(squares) == least(scales) ** 2,
                    attained(i, least(scales)),
                    attained(k, least(squares)),
                    by=[],
                    of_any=[g * d],
                ),
                have(
                    low == least(scales),
                    by=[
                        same,
                        0 <= least(scales),
                        0 <= low,
                        low**2 == lambda_min(gram),
                        lambda_min(gram) == least(squares),
                    ],
                    of_any=[low, lambda_min(gram), least(scales), least(squares)],
                ),
            ],
        ),
    ]


def _summed(name: str, f: Callable[[Expr], Expr]) -> Lemma:
    """A wide matrix has fewer singular values than AᵀA has eigenvalues, and the others are 0."""
    terms, whole = entries(n, lambda j: f(sqrt(relu(values[j])))), total(f(singular_values(A)))
    every, some = (Sum(0, last, lambda j: terms[n - 1 - j]) for last in (n - 1, m - 1))
    vanish = forall(0, n - m - 1, lambda j: terms[j] == 0)
    steps = [
        use("psd/gram"),
        case(n <= m, have(whole == every, rule("normalise")), have(every == total(terms), by=[], of_any=[terms])),
        use("eigenvalues/gram", A=A.T),
        eigenvalues(A.T @ A.T.T) == values,
        have(vanish, fix(i), values[i] == 0),
        have(whole == some, rule("normalise")),
        have(some == total(terms), by=[vanish], of_any=[terms]),
    ]
    return by_name(f"singular-values/{name}", whole == total(terms), steps=steps)


def _sums() -> list[Lemma]:
    found = [_summed("sum", lambda x: x), _summed("squares", lambda x: x * x)]
    nuclear = [
        use("singular-values/sum"),
        use("psd/gram"),
        use("psd/eigenvalues", S=gram),
        use("spectral-theorem", S=gram),
        obtain(Q),
        use("frames/root", S=gram, d=values),
        use("frames/trace", M=sqrtm(gram), d=sqrt(values), J=Q, K=Q),
        have(
            total(entries(n, lambda j: sqrt(relu(values[j])))) == total(sqrt(values)), by=[0 <= values], of_any=[values]
        ),
    ]
    return [*found, by_name("singular-values/nuclear", norm(A, "nuc") == trace(sqrtm(gram)), steps=nuclear)]


def _decompositions() -> list[Lemma]:
    S, T, L, R = (Matrix(name, n, n) for name in "STLR")
    W, s, roots, root = Matrix("W", m, n), Vector("s", n), sqrt(values), sqrtm(S)
    own, between = eigenvalues(S), inv(root) @ T @ inv(root)

    thin = dual(Q, Q) & (0 <= s) & (W.T @ W == diag(s * s)) & (A == framed(W, ones(n), Q)) & (rank(A) == norm(s, 0))
    return [
        by_name(
            "frames/eigenvalues",
            [eigenvalues(M) == d, ascending(d)],
            given=[dual(Q, Q), M == framed(Q, d, Q), ascending(d)],
            steps=[use("eigenvalues/unique", S=M)],
        ),
        by_name(
            "decomposition/spectral",
            exists(Q, exists(d, dual(Q, Q) & (S == framed(Q, d, Q)) & (own == d) & ascending(d))),
            given=[symmetric(S)],
            steps=[use("spectral-theorem"), obtain(Q), use("eigenvalues/ascending"), witness(Q, own)],
        ),
        by_name(
            "decomposition/singular",
            exists(Q, exists(W, exists(s, thin))),
            steps=[
                use("psd/gram"),
                use("psd/eigenvalues", S=gram),
                use("spectral-theorem", S=gram),
                obtain(Q),
                use("frames/identity", L=Q, K=Q),
                use("frames/rank", M=gram, d=values, L=Q, K=Q, R=Q, J=Q),
                use("rank"),
                have(norm(values, 0) == norm(roots, 0), by=[0 <= values], of_any=[values]),
                have(diag(roots * roots) == diag(values), by=[0 <= values], of_any=[values]),
                (A @ Q).T @ (A @ Q) == diag(values),
                have((A @ Q).T @ (A @ Q) == diag(roots * roots), rewrite(diag(roots * roots) == diag(values))),
                witness(Q, A @ Q, roots),
            ],
        ),
        by_name(
            "decomposition/invertible",
            exists(Q, exists(L, exists(s, dual(Q, Q) & dual(L, L) & (0 < s) & (S == framed(L, s, Q))))),
            given=[invertible(S)],
            steps=[
                use("decomposition/singular", A=S),
                obtain(Q),
                obtain(R),
                obtain(s),
                use("rank/square"),
                use("rank/nonzero", d=s),
                have(0 < s, by=[0 <= s, 0 < abs(s)]),
                have(diag(1 / s) @ diag(s) == eye(n), by=[0 < s]),
                have(diag(1 / s) @ diag(s * s) @ diag(1 / s) == eye(n), by=[diag(1 / s) @ diag(s) == eye(n)]),
                witness(Q, R @ diag(1 / s), s),
            ],
        ),
        by_name(
            "decomposition/congruent",
            exists(L, exists(R, exists(d, dual(L, R) & (S == framed(L, ones(n), L)) & (T == framed(L, d, L))))),
            given=[pd(S), symmetric(T)],
            steps=[
                use("spectrum/pd"),
                det(root @ root) == det(S),
                have(det(root @ root) == det(root) * det(root), rule("cofactors")),
                invertible(root),
                symmetric(inv(root)),
                use("spectral-theorem", S=between),
                obtain(Q),
                use("frames/identity", L=Q, K=Q),
                witness(root @ Q, inv(root) @ Q, eigenvalues(between)),
            ],
        ),
    ]
