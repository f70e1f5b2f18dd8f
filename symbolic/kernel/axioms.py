"""The rule `standard`: apply one of a table of textbook facts, which are trusted and not proved.

Each is stated in the language, so that the tests can attack it like any claim. A proof lists those that it used.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

from lemmata.language.core.construct import all_of
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.arrays import diag, eye, total
from lemmata.language.vocabulary.entrywise import minimum, relu, sqrt
from lemmata.language.vocabulary.logic import forall, iff, implies, invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    inv,
    lambda_max,
    lambda_min,
    norm,
    rank,
    sigma_max,
    sigma_min,
    trace,
)
from lemmata.language.vocabulary.variables import Matrix, Real, Vector, sizes
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.logic import lemma

m, n, p = sizes("m n p")
c = Real("c")
u, v, w, z = Vector("u", n), Vector("v", n), Vector("w", m), Vector("z", n)
A, B, C, D = Matrix("A", m, n), Matrix("B", n, p), Matrix("C", m, n), Matrix("D", n, m)
S, T = Matrix("S", n, n), Matrix("T", n, n)


def _rule(*then: Prop, given: Sequence[Prop] = ()) -> Statement:
    return Statement(tuple(hypothesis.node for hypothesis in given), all_of(part.node for part in then))


def _bound(small: Expr, first: Expr, second: Expr) -> tuple[Prop, Prop]:
    """small ≤ first · second, and the same squared, which z3 would have to find."""
    return small <= first * second, small**2 <= first**2 * second**2


def _stretch(factor: Expr, x: Expr, image: Expr) -> tuple[Prop, Prop]:
    return factor * norm(x) <= norm(image), factor**2 * norm(x) ** 2 <= norm(image) ** 2


def _cauchy_schwarz(inner: Expr, x: Expr, y: Expr) -> Statement:
    return _rule(abs(inner) <= norm(x) * norm(y), inner**2 <= norm(x) ** 2 * norm(y) ** 2)


@functools.cache
def table() -> dict[str, Statement]:
    """A name is a family, and after a slash the form that it takes."""
    one, top, form = norm(v, 1), norm(v, math.inf), z @ S @ z
    return {
        "cauchy-schwarz": _cauchy_schwarz(u @ v, u, v),
        "cauchy-schwarz/matrices": _cauchy_schwarz(total(A * C), A, C),
        "cauchy-schwarz/forms": _rule((u @ S @ v) ** 2 <= (u @ S @ u) * (v @ S @ v), given=[psd(S)]),
        "jensen/squares": _rule(total(v) ** 2 <= n * norm(v) ** 2),
        "monotone-sums": _rule(v <= total(v), given=[0 <= v]),
        "triangle": _rule(norm(u + v) <= norm(u) + norm(v), abs(norm(u) - norm(v)) <= norm(u + v)),
        "triangle/matrices": _rule(norm(A + C) <= norm(A) + norm(C), abs(norm(A) - norm(C)) <= norm(A + C)),
        "triangle/spectral": _rule(sigma_max(A + C) <= sigma_max(A) + sigma_max(C)),
        "norms": _rule(
            *(top <= norm(v), norm(v) <= one, one <= sqrt(n) * norm(v), norm(v) <= sqrt(n) * top),
            *(top <= one, one <= n * top, v @ v <= one * top, one**2 <= n * (v @ v)),
        ),
        "norms/hoelder": _rule(abs(u @ v) <= norm(u, 1) * top),
        "norms/entries": _rule(abs(v) <= norm(v), v * v <= norm(v) ** 2, iff(norm(v) ** 2 == 0, v == 0)),
        "norms/zero-matrix": _rule(iff(norm(A) ** 2 == 0, A == 0)),
        "norms/relu": _rule(norm(relu(u) - relu(v)) <= norm(u - v), norm(relu(u) - relu(v)) ** 2 <= norm(u - v) ** 2),
        "norms/product": _rule(*_bound(norm(A @ B), norm(A), norm(B))),
        "norms/image": _rule(*_bound(norm(A @ v), norm(A), norm(v))),
        "singular-values": _rule(
            sigma_min(A) <= sigma_max(A),
            sigma_max(A) <= norm(A),
            norm(A) ** 2 <= rank(A) * sigma_max(A) ** 2,
            sigma_max(A.T) == sigma_max(A),
            sigma_min(A.T) == sigma_min(A),
        ),
        "singular-values/scaled": _rule(sigma_max(c * A) == abs(c) * sigma_max(A)),
        "singular-values/product": _rule(sigma_max(A @ B) <= sigma_max(A) * sigma_max(B)),
        "singular-values/vector": _rule(*_bound(norm(A @ v), sigma_max(A), norm(v))),
        "singular-values/covector": _rule(*_bound(norm(A.T @ w), sigma_max(A), norm(w))),
        "singular-values/left": _rule(*_bound(norm(A @ B), sigma_max(A), norm(B))),
        "singular-values/right": _rule(*_bound(norm(A @ B), sigma_max(B), norm(A))),
        "singular-values/least-vector": _rule(*_stretch(sigma_min(A), v, A @ v), given=[n <= m]),
        "singular-values/least-left": _rule(*_stretch(sigma_min(A), B, A @ B), given=[n <= m]),
        "singular-values/least-right": _rule(*_stretch(sigma_min(B), A, A @ B), given=[n <= p]),
        "rayleigh": _rule(
            lambda_min(S) * norm(v) ** 2 <= v @ S @ v, v @ S @ v <= lambda_max(S) * norm(v) ** 2, given=[symmetric(S)]
        ),
        "rayleigh/gram": _rule(norm(A @ v) ** 2 <= lambda_max(A @ A.T) * norm(v) ** 2, 0 <= lambda_max(A @ A.T)),
        "rayleigh/cogram": _rule(norm(A.T @ w) ** 2 <= lambda_max(A @ A.T) * norm(w) ** 2),
        "rayleigh/trace": _rule(
            lambda_min(S) * trace(T) <= trace(S @ T),
            trace(S @ T) <= lambda_max(S) * trace(T),
            given=[symmetric(S), psd(T)],
        ),
        "rayleigh/largest": _rule(lambda_max(S) <= c, given=[symmetric(S), forall(z, form <= c * norm(z) ** 2)]),
        "rayleigh/least": _rule(c <= lambda_min(S), given=[symmetric(S), forall(z, c * norm(z) ** 2 <= form)]),
        "rayleigh/spectral": _rule(sigma_max(A) <= c, given=[forall(z, norm(A @ z) <= c * norm(z))]),
        "rayleigh/psd": _rule(psd(S), given=[symmetric(S), forall(z, 0 <= form)]),
        "rayleigh/pd": _rule(pd(S), given=[symmetric(S), forall(z, implies(0 < norm(z) ** 2, 0 < form))]),
        "spectrum": _rule(
            lambda_min(S) <= diag(S),
            diag(S) <= lambda_max(S),
            n * lambda_min(S) <= trace(S),
            trace(S) <= n * lambda_max(S),
            given=[symmetric(S)],
        ),
        "spectrum/psd": _rule(
            0 <= lambda_min(S),
            lambda_min(S) <= lambda_max(S),
            lambda_max(S) <= trace(S),
            lambda_max(S) == sigma_max(S),
            0 <= det(S),
            0 <= diag(S),
            given=[psd(S)],
        ),
        "spectrum/pd": _rule(psd(S), 0 < lambda_min(S), 0 < det(S), pd(inv(S)), given=[pd(S)]),
        "spectrum/identity": _rule(lambda_min(S) == 1, lambda_max(S) == 1, given=[S == eye(n)]),
        "gershgorin": _rule(
            lambda_max(S) <= norm(S, math.inf), -norm(S, math.inf) <= lambda_min(S), given=[symmetric(S)]
        ),
        "gershgorin/largest": _rule(lambda_max(S) <= c, given=[symmetric(S), norm(S, math.inf) <= c]),
        "inverse": _rule(invertible(S), inv(S) == T, given=[S @ T == eye(n)]),
        "inverse/symmetric": _rule(symmetric(inv(S)), given=[symmetric(S), invertible(S)]),
        "rank": _rule(
            rank(A) <= minimum(m, n), rank(A.T) == rank(A), rank(A.T @ A) == rank(A), rank(A @ A.T) == rank(A)
        ),
        "rank/product": _rule(rank(A @ B) <= minimum(rank(A), rank(B)), rank(A) + rank(B) - n <= rank(A @ B)),
        "rank/sum": _rule(rank(A + C) <= rank(A) + rank(C)),
        "rank/square": _rule(iff(invertible(S), rank(S) == n)),
        "rank/right-inverse": _rule(m <= n, rank(A) == m, rank(D) == m, given=[A @ D == c * eye(m), c != 0]),
    }


def standard(goal: Goal, step: Step) -> list[Goal]:
    """Use the entry named `standard` as a `lemma`, with its `terms`."""
    if (statement := table().get(str(step.get("standard")))) is None:
        raise Rejected("there is no such standard rule")
    left = lemma(
        replace(with_values(goal), lemmas=(statement,)), {"lemma": statement.digest, "terms": step.get("terms")}
    )
    return [replace(each, lemmas=goal.lemmas) for each in left]
