"""Prove, refute and test the claims of machine-learning and linear-algebra papers.

Importing this loads the spec language alone. The engines load when a claim is first checked.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from lemmata.language.calculus import grad, jacobian, off_kinks
from lemmata.language.chance.information import entropy, kl
from lemmata.language.chance.laws import (
    any_law,
    any_symmetric,
    bernoulli,
    density,
    exponential,
    gaussian,
    rademacher,
    uniform,
)
from lemmata.language.chance.means import covariance, expectation, probability, surely, variance
from lemmata.language.chance.variables import RandomIndex, RandomMatrix, RandomReal, RandomVector, samples
from lemmata.language.complex.operations import conj, dft, hermitian, imag, is_eigenvalue, real, unitary
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.spellings import advice as _advice
from lemmata.language.functions.classes import (
    cocoercive,
    convex,
    differentiable,
    lipschitz_continuous,
    monotone,
    smooth,
    strongly_convex,
    subgradient,
)
from lemmata.language.functions.minimisers import argmin, minimizes, prox
from lemmata.language.functions.sets import ball, box, project, simplex
from lemmata.language.functions.terms import ConvexSet, Function, function
from lemmata.language.operators.functions import cos, normal_cdf, sin
from lemmata.language.source import Source
from lemmata.language.theorem import Cited, Theorem, each
from lemmata.language.training import Experiment, Normal, Training, Uniform
from lemmata.language.vocabulary.arrays import (
    block,
    concat,
    define,
    diag,
    eye,
    kron,
    mean,
    named,
    ones,
    outer,
    reshape,
    total,
    vec,
    zeros,
)
from lemmata.language.vocabulary.entrywise import (
    ceil,
    erf,
    exp,
    floor,
    leaky_relu,
    log,
    mask,
    maximum,
    minimum,
    relu,
    sigmoid,
    sign,
    softplus,
    sqrt,
    tan,
    tanh,
)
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
from lemmata.language.vocabulary.limits import integral, limit
from lemmata.language.vocabulary.logic import exists, forall, iff, implies, invertible, orthogonal, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    eigenvalues,
    expm,
    inv,
    lambda_max,
    lambda_min,
    logdet,
    logm,
    logsumexp,
    matrix_power,
    norm,
    opnorm,
    pinv,
    rank,
    sigma_max,
    sigma_min,
    singular_values,
    softmax,
    spectral_radius,
    sqrtm,
    trace,
)
from lemmata.language.vocabulary.order import argmax, sort
from lemmata.language.vocabulary.piecewise import gain, linear_maps, lipschitz, region_max, regions
from lemmata.language.vocabulary.signals import circulant, conv, flip, hankel, pad
from lemmata.language.vocabulary.structure import structure
from lemmata.language.vocabulary.variables import (
    Array,
    Complex,
    Indices,
    Integer,
    Matrix,
    Real,
    Size,
    SomeConstant,
    Vector,
    constant,
    inf,
    pi,
    sizes,
)

if TYPE_CHECKING:
    from lemmata.api import check, check_at, misfit
    from lemmata.snippets import latex

__all__ = [
    "Array", "Cited", "Complex", "ConvexSet", "Experiment", "Expr", "Function", "Indices", "Integer", "Matrix", "Max",
    "Min", "Normal", "Product", "Prop", "RandomIndex", "RandomMatrix", "RandomReal", "RandomVector", "Real", "Size",
    "SomeConstant", "Source", "SpecError", "Sum", "Theorem", "Training", "Uniform", "Vector", "any_law",
    "any_symmetric", "argmax", "argmin", "avg_pool2d", "ball", "bernoulli", "binomial", "block", "box", "cases", "ceil",
    "check", "check_at", "circulant", "circulant2d", "cocoercive", "concat", "conj", "constant", "conv", "conv2d",
    "convex", "cos", "covariance", "define", "density", "det", "dft", "diag", "differentiable", "each", "eigenvalues",
    "entries", "entropy", "erf", "exists", "exp", "expectation", "expm", "exponential", "eye", "factorial", "flip",
    "flip2d", "floor", "forall", "function", "gain", "gaussian", "grad", "hankel", "hermitian", "iff", "imag",
    "implies", "inf", "integral", "inv", "invertible", "is_eigenvalue", "jacobian", "kl", "kron", "lambda_max",
    "lambda_min", "latex", "leaky_relu", "limit", "linear_maps", "lipschitz", "lipschitz_continuous", "log", "logdet",
    "logm", "logsumexp", "mask", "matrix_power", "max_pool2d", "maximum", "mean", "minimizes", "minimum", "misfit",
    "monotone", "named", "norm", "normal_cdf", "off_kinks", "ones", "opnorm", "orthogonal", "outer", "pad", "pad2d",
    "pd", "pi", "pinv", "probability", "project", "prox", "psd", "rademacher", "rank", "real", "recurrence",
    "region_max", "regions", "relu", "reshape", "samples", "sigma_max", "sigma_min", "sigmoid", "sign", "simplex",
    "sin", "singular_values", "sizes", "smooth", "softmax", "softplus", "sort", "spectral_radius", "sqrt", "sqrtm",
    "strongly_convex", "structure", "subgradient", "sum_over_permutations", "sum_over_signs", "surely", "symmetric",
    "tan", "tanh", "total", "trace", "uniform", "unitary", "upsample2d", "variance", "vec", "zeros",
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
    advice = "" if name.startswith("_") else f"; {_advice(name, __all__)}"
    # Given the name, Python would add a guess of its own.
    raise AttributeError(f"module 'lemmata' has no attribute {name!r}{advice}", name=None)
