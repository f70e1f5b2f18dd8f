"""Lemmas that take a matrix line by line. They are stated for rows, and a tactic transposes for columns."""

from __future__ import annotations

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.folds import Sum
from lemmata.language.vocabulary.logic import forall, iff, implies, invertible
from lemmata.language.vocabulary.matrices import norm, rank, sigma_max, sigma_min
from lemmata.language.vocabulary.variables import Matrix, Size
from lemmata.symbolic.kernel.lemma import A, B, Lemma, c, m, n, p, v, w
from lemmata.symbolic.library.steps import at, fix, have, rewrite, use

R, i = Matrix("R", m, p), Size("i", min=0)


def square(x: Expr) -> Expr:
    return norm(x) ** 2


def vanish_together(x: Expr, y: Expr) -> Prop:
    return iff(square(x) == 0, square(y) == 0)


def _rows() -> list[Lemma]:
    def each(relation) -> Prop:  # type: ignore[no-untyped-def]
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
                have(implies(zero_rows(A), square(A) == 0), fix(), rewrite(square(A) == Sum(0, m - 1, lambda i: square(A[i])))),
            ],
        ),
        Lemma("rows/at-most", square(A) <= c * square(R), given=[each(lambda a, r: square(a) <= c * square(r))], triggers=()),
        Lemma("rows/at-least", square(A) >= c * square(R), given=[each(lambda a, r: square(a) >= c * square(r))], triggers=()),
        Lemma(
            "rows/vanish",
            vanish_together(A, R),
            given=[each(vanish_together)],
            triggers=(),
            steps=[use("rows/zero"), use("rows/zero", A=R)],
        ),
    ]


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
            steps=[rewrite(image), use("singular-values/full-rank"), use("singular-values/vector"), use("singular-values/least-vector")],
        ),
        Lemma(
            "image/vanish-matrices",
            vanish_together(A @ B, B),
            given=[injective],
            triggers=(),
            steps=[use("singular-values/full-rank"), use("singular-values/left"), use("singular-values/least-left")],
        ),
    ]


def lemmas() -> list[Lemma]:
    return [*_rows(), *_images()]
