"""Lemmas about norms of vectors and matrices."""

from __future__ import annotations

import math
from collections.abc import Callable

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import ones, outer
from lemmata.language.vocabulary.entrywise import relu, sigmoid, tanh
from lemmata.language.vocabulary.matrices import norm, sigma_max, sigma_min, trace
from lemmata.language.vocabulary.variables import Matrix, Real, Vector
from lemmata.symbolic.kernel.lemma import A, B, C, Lemma, by_name, c, m, n, on, p, u, v, w
from lemmata.symbolic.library.steps import ARITHMETIC, Command, fix, have, rewrite
from lemmata.symbolic.library.topics.frames import i, j
from lemmata.symbolic.library.topics.singular_values import at_least, at_most

Measure = Callable[[Expr], Expr]
a, b = Real("a"), Real("b")


def lemmas() -> list[Lemma]:
    return [*_inequalities(), *_bounds(), *_activations(), *_right_angles()]


def _inequalities() -> list[Lemma]:
    one, top, apart = norm(u, 1), norm(v, math.inf), norm(relu(u) - relu(v))
    return [
        Lemma("norms/relu", [apart <= norm(u - v), apart**2 <= norm(u - v) ** 2]),
        Lemma("norms/hoelder", abs(u @ v) <= one * top, triggers=[on(one, top, product=u @ v)]),
        Lemma(
            "singular-values/covector",
            at_most(norm(A.T @ w), sigma_max(A), norm(w)),
            triggers=[on(sigma_max(A), norm(w), product=A.T @ w)],
            steps=[sigma_max(A.T) == sigma_max(A), *at_most(norm(A.T @ w), sigma_max(A.T), norm(w))],
        ),
        Lemma(
            "singular-values/right",
            at_most(norm(A @ B), sigma_max(B), norm(A)),
            triggers=[on(sigma_max(B), norm(A @ B)), on(sigma_max(B), norm(A), product=A @ B)],
            steps=[sigma_max(B.T) == sigma_max(B), norm(B.T @ A.T) <= sigma_max(B.T) * norm(A.T)],
        ),
        Lemma(
            "singular-values/least-right",
            at_least(norm(A @ B), sigma_min(B), norm(A)),
            given=[n <= p],
            triggers=[on(sigma_min(B), norm(A), product=A @ B)],
            steps=[sigma_min(B.T) == sigma_min(B), *at_least(norm(B.T @ A.T), sigma_min(B.T), norm(A.T))],
        ),
        Lemma(
            "norms/image",
            at_most(norm(A @ v), norm(A), norm(v)),
            triggers=[on(norm(A), norm(v), product=A @ v)],
            steps=[sigma_max(A) <= norm(A), *at_most(norm(A @ v), sigma_max(A), norm(v))],
        ),
        Lemma(
            "norms/product",
            at_most(norm(A @ B), norm(A), norm(B)),
            triggers=[on(norm(A), norm(B), product=A @ B)],
            steps=[sigma_max(A) <= norm(A), *at_most(norm(A @ B), sigma_max(A), norm(B))],
        ),
        Lemma("singular-values/product", sigma_max(A @ B) <= sigma_max(A) * sigma_max(B)),
        Lemma("triangle", [norm(u + v) <= norm(u) + norm(v), abs(norm(u) - norm(v)) <= norm(u + v)], late=True),
        Lemma(
            "triangle/matrices", [norm(A + C) <= norm(A) + norm(C), abs(norm(A) - norm(C)) <= norm(A + C)], late=True
        ),
        Lemma("triangle/spectral", sigma_max(A + C) <= sigma_max(A) + sigma_max(C), late=True),
    ]


def _carried(name: str, then: Prop, given: list[Prop], key: Prop, sizes: list[Expr], *first: Command) -> Lemma:
    """A lemma that puts bounds in place of the norms in a `key` inequality."""
    signs = [0 <= x for x in sizes]
    return by_name(
        f"bound/{name}",
        then,
        given=given,
        steps=[*first, have(then, ARITHMETIC, by=[key, *signs, *given[:2]], of_any=sizes)],
    )


def linear_bounds(name: str, of: Measure, x: Expr, y: Expr, whole: Expr, *first: Command) -> list[Lemma]:
    """Bounds on a norm carry over to sums and multiples."""
    total, scaled = of(x + y), of(c * x)
    return [
        by_name(
            f"bound/{name}-sum",
            total <= a + b,
            given=[of(x) <= a, of(y) <= b],
            steps=[*first, total <= of(x) + of(y), ARITHMETIC],
        ),
        _carried(f"{name}-scaled", scaled <= abs(c) * a, [of(x) <= a], scaled == abs(c) * of(x), [scaled, of(x)]),
        by_name(f"bound/{name}-same", of(whole) <= a, given=[of(x) <= a, whole == x], steps=[rewrite(whole == x)]),
    ]


def product_bound(name: str, of: Measure, left: Measure, right: Measure, x: Expr, y: Expr, *first: Command) -> Lemma:
    sizes = whole, one, other = [of(x @ y), left(x), right(y)]
    return _carried(name, whole <= a * b, [one <= a, other <= b], whole <= one * other, sizes, *first)


def transposed_bound(name: str, of: Measure, *first: Command) -> Lemma:
    steps = [*first, of(A.T) <= of(A), ARITHMETIC]
    return by_name(f"bound/{name}-transpose", of(A.T) <= a, given=[of(A) <= a], steps=steps)


def _bounds() -> list[Lemma]:
    """The steps by which `tactics/spectral/norms.py` bounds the norm of a formula."""
    whole, x = Matrix("X", m, n), Vector("A", n)
    column = outer(x, ones(1))
    return [
        *linear_bounds("vector", norm, Vector("A", n), Vector("C", n), Vector("X", n)),
        *linear_bounds("frobenius", norm, A, C, whole),
        *linear_bounds("spectral", sigma_max, A, C, whole),
        product_bound("vector-spectral-vector", norm, sigma_max, norm, A, Vector("B", n)),
        product_bound("frobenius-spectral-frobenius", norm, sigma_max, norm, A, B),
        product_bound("frobenius-frobenius-spectral", norm, norm, sigma_max, A, B),
        product_bound("spectral-spectral-spectral", sigma_max, sigma_max, sigma_max, A, B),
        by_name(
            "bound/frobenius-column", norm(column) <= a, given=[norm(x) <= a], steps=[norm(column) ** 2 == norm(x) ** 2]
        ),
        transposed_bound("frobenius", norm),
        transposed_bound("spectral", sigma_max),
        by_name("bound/spectral-frobenius", sigma_max(A) <= a, given=[norm(A) <= a], steps=[sigma_max(A) <= norm(A)]),
    ]


def _activations() -> list[Lemma]:
    """Functions of each entry that shrink it, or that shrink differences."""
    found = []
    for name, x, y in [("vector", Vector("X", n), Vector("C", n)), ("frobenius", Matrix("X", m, n), C)]:
        shrunk = [(f.__name__, f(x), x, 1) for f in (relu, tanh)]
        shrunk += [(f"{f.__name__}-apart", f(x) - f(y), x - y, k) for f, k in [(relu, 1), (tanh, 1), (sigmoid, 4)]]
        for form, small, large, k in shrunk:
            each, squares = k * abs(small) <= abs(large), k**2 * norm(small) ** 2 <= norm(large) ** 2
            steps = [
                have(each, fix(i, j), by=[]),
                have(squares, by=[each], of_any=[small] if large is x else [small, large]),
                have(
                    norm(small) <= a / k,
                    by=[squares, norm(large) <= a],
                    of_any=[small] if large is x else [small, large],
                ),
            ]
            found.append(
                by_name(
                    f"bound/{name}-{form}",
                    norm(small) <= a / k if k > 1 else norm(small) <= a,
                    given=[norm(large) <= a],
                    steps=steps,
                )
            )
    return found


def _right_angles() -> list[Lemma]:
    return [
        by_name(
            f"norms/right-angle{form}",
            [norm(x) ** 2 <= norm(y) ** 2, norm(x) <= norm(y)],
            given=[inner == 0],
            steps=[
                norm(y) ** 2 == norm(x) ** 2 + norm(y - x) ** 2,
                0 <= norm(y - x) ** 2,
                have(norm(x) ** 2 <= norm(y) ** 2, ARITHMETIC),
            ],
        )
        for form, x, y, inner in [("", u, v, u @ (v - u)), ("-matrices", A, C, trace(A.T @ (C - A)))]
    ]
