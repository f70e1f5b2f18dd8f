"""The corpus in examples/: lemmata beside Gaussian sampling and Hypothesis, on the false claims and the true ones.

The baselines get each claim as a NumPy test that builds its structure by hand (G Gᵀ, QR, a normalised vector), with
NumPy's default tolerances, at the sizes 1 to 8 and 16.
"""

from __future__ import annotations

import functools
import itertools
import math
import runpy
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from baselines import Shapes, Test, gaussian_fails, hypothesis_fails
from numpy.linalg import det, eigvalsh, inv, matrix_power, matrix_rank, norm
from rows import Row
from scipy.linalg import expm, sqrtm
from scipy.special import expit, softmax

import lemmata as lm

THEMES = ("matrix_identities", "matrix_inequalities", "optimisers", "patterns", "probability")
SIZES = (*range(1, 9), 16)
GAUSSIAN_SAMPLES, HYPOTHESIS_EXAMPLES = 1000, 100  # a size; the second is Hypothesis's default
close = np.allclose


def below(a: Any, b: Any) -> bool:
    return bool(np.all((a <= b) | np.isclose(a, b)))


def sym(x: Any) -> Any:
    return x + x.T


def adam(g: Any, b1: float, b2: float) -> tuple[Any, Any, Any]:
    t = np.arange(1, len(g) + 1)
    m, v = (
        [*itertools.accumulate(x, lambda s, e, b=b: b * s + (1 - b) * e, initial=0)] for b, x in ((b1, g), (b2, g * g))
    )  # type: ignore[misc]
    return t, m[1:] / (1 - b1**t), v[1:] / (1 - b2**t)


def adam_bock(g: Any, b: Any) -> bool | None:
    b1, b2 = expit(b)
    if g[0] ** 2 == 0 or (gamma := b1**2 / b2**0.5) >= 1:
        return None
    t, m, v = adam(g, b1, b2)
    return below(np.nansum(m**2 / np.sqrt(t * v)), 2 * norm(g) / ((1 - gamma) * (1 - b2) ** 0.5))


def adam_monotone_step(g: Any, b: Any) -> bool:
    t, _, v = adam(g, *expit(b))
    return below((t * v)[:-1], (t * v)[1:])


def recht_re(G: Any) -> bool:
    products = [functools.reduce(np.matmul, order) for order in itertools.permutations(G @ G.mT)]
    return below(norm(np.mean(products, axis=0), 2), norm((G @ G.mT).mean(axis=0), 2) ** len(G))


def borwein(n: int) -> bool:
    a, signs = 1 / (2 * np.arange(1, n + 1) + 1), np.array(list(itertools.product((-1, 1), repeat=n)))
    b = 1 + signs @ a
    return close((signs.prod(axis=1) * b**n * np.sign(b)).sum() / (2**n * math.factorial(n) * a.prod()), 1)


def unet_frame(n: int) -> bool:
    pooling = np.kron(np.eye(n), np.ones((2, 1))) / 2**0.5
    gram = np.eye(2 * n) + pooling @ pooling.T
    return close(gram, gram[0, 0] * np.eye(2 * n))


def zaslavsky_equality(W: Any, b: Any) -> bool | None:
    """There are as many regions as claimed exactly when no two lines are parallel and no three meet."""
    if not W.any(axis=1).all():
        return None
    groups = (group for k, lines in ((2, W), (3, np.c_[W, b])) for group in itertools.combinations(lines, k))
    return all(det(np.array(group)) != 0 for group in groups)


def trace_powers_rank_one(G: Any) -> bool | None:
    P = abs(G) / abs(G).trace()
    met = (P > 0).all() and close([matrix_power(P, k + 1).trace() for k in range(len(P))], 1)
    return matrix_rank(P) == 1 if met else None


def woodbury(A: Any, C: Any, U: Any, V: Any) -> bool:
    return close(inv(A + U @ C @ V), inv(A) - inv(A) @ U @ inv(inv(C) + V @ inv(A) @ U) @ V @ inv(A))


def pinsker(x: Any, y: Any) -> bool:
    p, q = softmax(x), softmax(y)
    return below(norm(p - q, 1) / 2, np.sqrt((p * np.log(p / q)).sum() / 2))


def isserlis(G: Any, L: Any) -> bool:
    A, C, z = sym(G), L @ L.T, np.random.default_rng(0).standard_normal((2000, len(L))) @ L.T
    return close((((z @ A) * z).sum(axis=1) ** 2).mean(), (A @ C).trace() ** 2 + 2 * (A @ C @ A @ C).trace(), rtol=0.1)


def grad_logdet(A: Any) -> bool:
    steps = 1e-6 * np.eye(A.size).reshape(-1, *A.shape)
    return close(np.log(abs(det(A + steps) / det(A - steps))).reshape(A.shape) / 2e-6, inv(A).T, atol=1e-5)


def square(*names: str) -> Callable[[int], Shapes]:
    return lambda n: dict.fromkeys(names, (n, n))


def vectors(*names: str) -> Callable[[int], Shapes]:
    return lambda n: dict.fromkeys(names, (n,))


BY_HAND: dict[str, tuple[Callable[[int], Shapes], Test]] = {
    "adam_bock": (lambda n: {"g": (n,), "b": (2,)}, adam_bock),
    "adam_monotone_step": (lambda n: {"g": (n,), "b": (2,)}, adam_monotone_step),
    "recht_re": (lambda n: {"G": (n, n, n)}, lambda G: recht_re(G) if len(G) <= 5 else None),
    "square_monotone": (
        square("G", "H"),
        lambda G, H: below(0, eigvalsh(matrix_power(G @ G.T + H @ H.T, 2) - matrix_power(G @ G.T, 2))),
    ),
    "golden_thompson_3": (
        square("A", "B", "C"),
        lambda A, B, C: below(expm(sym(A + B + C)).trace(), (expm(sym(A)) @ expm(sym(B)) @ expm(sym(C))).trace()),
    ),
    "sylvester_psd": (
        square("G"),
        lambda G: (
            below(0, eigvalsh(sym(G))) if all(det(sym(G)[: k + 1, : k + 1]) >= 0 for k in range(len(G))) else None
        ),
    ),
    "softmax_strict": (vectors("x"), lambda x: norm(np.diag(softmax(x)) - np.outer(softmax(x), softmax(x)), 2) < 0.5),
    "prml_det_orthogonal": (square("G"), lambda G: close(det(np.linalg.qr(G).Q), 1)),
    "shapiro": (
        vectors("x"),
        lambda x: (
            below(len(x) / 2, (abs(x) / (abs(np.roll(x, -1)) + abs(np.roll(x, -2)))).sum())
            if len(x) > 2 and x.all()
            else None
        ),
    ),
    "trace_powers_rank_one": (square("G"), trace_powers_rank_one),
    "zaslavsky_equality": (lambda n: {"W": (min(n, 6), 2), "b": (min(n, 6),)}, zaslavsky_equality),
    "woodbury": (square("A", "C", "U", "V"), woodbury),
    "weyl": (square("A", "E"), lambda A, E: below(abs(eigvalsh(sym(A + E)) - eigvalsh(sym(A))), norm(sym(E), 2))),
    "hadamard_det": (square("G"), lambda G: below(det(G @ G.T), np.diag(G @ G.T).prod())),
    "kron_vec": (square("A", "Y", "B"), lambda A, Y, B: close((A @ Y @ B).T.ravel(), np.kron(B.T, A) @ Y.T.ravel())),
    "softmax_half": (vectors("x", "y"), lambda x, y: below(norm(softmax(x) - softmax(y)), norm(x - y) / 2)),
    "pinsker": (vectors("x", "y"), pinsker),
    "golden_thompson": (
        square("A", "B"),
        lambda A, B: below(expm(sym(A + B)).trace(), (expm(sym(A)) @ expm(sym(B))).trace()),
    ),
    "fid_self": (
        lambda n: {"G": (n, (n + 1) // 2)},
        lambda G: close((2 * G @ G.T - 2 * sqrtm(G @ G.T @ G @ G.T)).trace(), 0),
    ),
    "isserlis": (square("G", "L"), isserlis),
    "grad_logdet": (square("A"), grad_logdet),
    "idempotent_rank": (square("P"), lambda P: close(P.trace(), matrix_rank(P)) if close(P @ P, P) else None),
    "expm_commuting": (
        square("A", "B"),
        lambda A, B: close(expm(A + B), expm(A) @ expm(B)) if close(A @ B, B @ A) else None,
    ),
}
WITHOUT_VARIABLES = {"borwein": borwein, "unet_frame": unet_frame}


def fails(name: str, baseline: Callable[[Test, Shapes, int], bool], count: int) -> bool:
    if name in WITHOUT_VARIABLES:
        return not all(map(WITHOUT_VARIABLES[name], SIZES))
    shapes, test = BY_HAND[name]
    with warnings.catch_warnings(action="ignore"):
        return any(baseline(test, shapes(n), count) for n in SIZES)


def run() -> list[Row]:
    specs = (runpy.run_path(str(Path(__file__).parent.parent / "examples" / f"{theme}.py")) for theme in THEMES)
    claims = [claim for spec in specs for claim in spec.values() if isinstance(claim, lm.Theorem)]
    false, true = ([claim for claim in claims if claim.expect == expect] for expect in ("refuted", "holds"))
    refuted = sum(lm.check(claim, diagnose=False).as_expected for claim in false)
    held = sum(lm.check(claim, diagnose=False).as_expected for claim in true)
    rows = []
    for name, baseline, count in (
        ("Gaussian sampling", gaussian_fails, GAUSSIAN_SAMPLES),
        ("Hypothesis", hypothesis_fails, HYPOTHESIS_EXAMPLES),
    ):
        caught, failed = (sum(fails(claim.id, baseline, count) for claim in group) for group in (false, true))
        rows += [
            Row(
                f"corpus: refuted, of {len(false)} false claims; beside {name}",
                refuted,
                caught,
                "claims",
                "at least 11",
            ),
            Row(
                f"corpus: upheld, of {len(true)} true claims; beside {name}", held, len(true) - failed, "claims", "all"
            ),
        ]
    return rows
