"""The facts of convex analysis that are taken on trust. Each is stated for functions of a vector and of a scalar."""

from __future__ import annotations

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.functions.application import differentiable_at, inner
from lemmata.language.functions.classes import (
    differentiable,
    length,
    lipschitz_continuous,
    smooth,
    smooth_above,
    square,
    strongly_convex,
    subgradient,
)
from lemmata.language.functions.minimisers import argmin, has_one_minimiser, minimizes, prox
from lemmata.language.functions.sets import project, space
from lemmata.language.functions.terms import ConvexSet, Function
from lemmata.language.vocabulary.logic import exists, forall, implies, symmetric
from lemmata.language.vocabulary.variables import Array, Real
from lemmata.symbolic.kernel.lemma import Lemma, n

SCALAR = "-scalar"  # ends the name of the form for functions of one real number


def convexity() -> list[Lemma]:
    return [*_axioms("", n), *_axioms(SCALAR)]


def _axioms(form: str, *shape: Expr) -> list[Lemma]:
    f, h, F, C = Function("f", *shape), Function("h", *shape), Function("F", *shape), ConvexSet("C", *shape)
    x, y, g = (Array(name, *shape) for name in "xyg")
    mu, L, t = Real("mu"), Real("L"), Real("t")

    def has_derivative(at: Expr, order: int = 1) -> Prop:
        return Prop(differentiable_at(f.node, at.node, order=order))

    def axiom(name: str, given: list[Prop], *then: Prop) -> Lemma:
        return Lemma(name + form, then, given=given)

    distance, slope = square(x - y), f.grad(y)
    above = f(x) - f(y) - inner(slope, x - y)  # how far f is above its tangent at y
    bend = inner(x, f.hessian(y) @ x) if shape else f.hessian(y) * x**2
    twice = forall(y, has_derivative(y, 2))
    nearest, least, proximal = project(x, C), argmin(f, C), prox(f, x, t)
    return [
        axiom("convex/tangent", [strongly_convex(f, mu), has_derivative(y)], mu * distance / 2 <= above),
        axiom("smooth/differentiable", [smooth(f, L)], forall(y, has_derivative(y)), 0 <= L),
        axiom("smooth/tangent", [smooth(f, L)], above <= L * distance / 2),
        axiom(  # Taylor, Hendrickx and Glineur (2017), with the denominator cleared
            "smooth/interpolation",
            [strongly_convex(f, mu), smooth(f, L)],
            square(f.grad(x) - slope - mu * (x - y)) <= (L - mu) * (2 * above - mu * distance),
        ),
        axiom("smooth/constants", [strongly_convex(f, mu), smooth(f, L)], mu <= L),
        axiom("subgradient/exists", [strongly_convex(f, mu), 0 <= mu], exists(g, subgradient(g, f, y))),
        axiom(
            "subgradient/strong",
            [strongly_convex(f, mu), subgradient(g, f, y)],
            f(y) + inner(g, x - y) + mu * distance / 2 <= f(x),
        ),
        axiom("lipschitz/gradient", [lipschitz_continuous(f, L), has_derivative(y)], square(slope) <= L**2, 0 <= L),
        axiom("lipschitz/subgradient", [lipschitz_continuous(f, L), subgradient(g, f, y)], square(g) <= L**2, 0 <= L),
        axiom(
            "optimality",
            [
                minimizes(y, F, C),
                forall(x, F(x) == f(x) + h(x)),
                has_derivative(y),
                strongly_convex(h, mu),
                C.contains(x),
            ],
            h(y) - inner(slope, x - y) + mu * distance / 2 <= h(x),
        ),
        axiom("optimality/fermat", [minimizes(y, f), has_derivative(y)], slope == 0),
        axiom("argmin/exists", [strongly_convex(f, mu), 0 < mu], has_one_minimiser(f, C)),
        axiom(
            "argmin",
            [has_one_minimiser(f, C)],
            minimizes(least, f, C),
            forall(x, implies(C.contains(x) & (f(x) <= f(least)), x == least)),
        ),
        axiom(
            "prox",
            [strongly_convex(f, mu), 0 <= mu, 0 < t],
            has_one_minimiser(Function.of(proximal.node.args[0].args[0]), space(*shape)),
            subgradient((x - proximal) / t, f, proximal),
        ),
        axiom(
            "projection",
            [],
            C.contains(nearest),
            forall(y, implies(C.contains(y), inner(x - nearest, y - nearest) <= 0)),
        ),
        axiom("projection/convex", [C.contains(x), C.contains(y), 0 <= t, t <= 1], C.contains(t * x + (1 - t) * y)),
        axiom("hessian/differentiable", [has_derivative(y, 2)], has_derivative(y)),
        axiom("hessian/lower", [strongly_convex(f, mu), has_derivative(y, 2)], mu * square(x) <= bend),
        axiom("hessian/upper", [smooth_above(f, L), has_derivative(y, 2)], bend <= L * square(x)),
        axiom("hessian/convex", [twice, forall(y, forall(x, mu * square(x) <= bend))], strongly_convex(f, mu)),
        axiom("hessian/smooth", [twice, forall(y, forall(x, bend <= L * square(x)))], smooth_above(f, L)),
        axiom(
            "mean-value/smooth",
            [differentiable(f), forall(x, forall(y, length(f.grad(x) - slope) <= L * length(x - y)))],
            smooth(f, L),
        ),
        axiom(
            "mean-value/convex",
            [differentiable(f), forall(x, forall(y, mu * distance <= inner(f.grad(x) - slope, x - y)))],
            strongly_convex(f, mu),
        ),
        axiom(
            "mean-value/lipschitz",
            [differentiable(f), forall(y, square(slope) <= L**2), 0 <= L],
            lipschitz_continuous(f, L),
        ),
        *([axiom("hessian/symmetric", [has_derivative(y, 2)], symmetric(f.hessian(y)))] if shape else []),
    ]
