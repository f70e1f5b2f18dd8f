"""Prove, refute and test the claims of machine-learning and linear-algebra papers.

Importing this loads the spec language alone. The engines load when a claim is first checked.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from lemmata.language.calculus import grad, jacobian, off_kinks
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.operators.functions import cos, sin
from lemmata.language.theorem import Cited, Theorem, each
from lemmata.language.training import Experiment, Normal, Training, Uniform
from lemmata.language.vocabulary.arrays import (
    block,
    concat,
    define,
    diag,
    eye,
    kron,
    named,
    ones,
    outer,
    reshape,
    total,
    vec,
    zeros,
)
from lemmata.language.vocabulary.chance import RandomVector, any_law, any_symmetric, expectation, gaussian
from lemmata.language.vocabulary.entrywise import exp, leaky_relu, log, mask, maximum, minimum, relu, sign, sqrt
from lemmata.language.vocabulary.folds import (
    Max,
    Min,
    Product,
    Sum,
    binomial,
    cases,
    entries,
    factorial,
    recurrence,
    sum_over_permutations,
    sum_over_signs,
)
from lemmata.language.vocabulary.images import avg_pool2d, circulant2d, conv2d, flip2d, max_pool2d, pad2d, upsample2d
from lemmata.language.vocabulary.logic import exists, forall, iff, implies, invertible, orthogonal, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    eigenvalues,
    expm,
    inv,
    lambda_max,
    lambda_min,
    matrix_power,
    norm,
    opnorm,
    pinv,
    rank,
    sigma_max,
    sigma_min,
    singular_values,
    softmax,
    sqrtm,
    trace,
)
from lemmata.language.vocabulary.piecewise import gain, linear_maps, lipschitz, region_max, regions
from lemmata.language.vocabulary.signals import circulant, conv, flip, hankel, pad
from lemmata.language.vocabulary.structure import structure
from lemmata.language.vocabulary.variables import Array, Matrix, Real, Size, Vector, constant, pi, sizes

if TYPE_CHECKING:
    from lemmata.api import check, check_at, misfit
    from lemmata.snippets import latex

__all__ = [
    "Array", "Cited", "Experiment", "Expr", "Matrix", "Max", "Min", "Normal", "Product", "Prop", "RandomVector", "Real",
    "Size", "SpecError", "Sum", "Theorem", "Training", "Uniform", "Vector", "any_law", "any_symmetric", "avg_pool2d",
    "binomial", "block", "cases", "check", "check_at", "circulant", "circulant2d", "concat", "constant", "conv",
    "conv2d", "cos", "define", "det", "diag", "each", "eigenvalues", "entries", "exists", "exp", "expectation", "expm",
    "eye", "factorial", "flip", "flip2d", "forall", "gain", "gaussian", "grad", "hankel", "iff", "implies", "inv",
    "invertible", "jacobian", "kron", "lambda_max", "lambda_min", "latex", "leaky_relu", "linear_maps", "lipschitz",
    "log", "mask", "matrix_power", "max_pool2d", "maximum", "minimum", "misfit", "named", "norm", "off_kinks", "ones",
    "opnorm", "orthogonal", "outer", "pad", "pad2d", "pd", "pi", "pinv", "psd", "rank", "recurrence", "region_max",
    "regions", "relu", "reshape", "sigma_max", "sigma_min", "sign", "sin", "singular_values", "sizes", "softmax",
    "sqrt", "sqrtm", "structure", "sum_over_permutations", "sum_over_signs", "symmetric", "total", "trace",
    "upsample2d", "vec", "zeros",
]  # fmt: skip


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> Any:
    if name in ("check", "check_at", "misfit"):
        return getattr(importlib.import_module("lemmata.api"), name)
    if name == "latex":
        return importlib.import_module("lemmata.snippets").latex
    if name in ("graph", "strategies"):
        return importlib.import_module(f"lemmata.{name}")
    raise AttributeError(f"module 'lemmata' has no attribute {name!r}")
