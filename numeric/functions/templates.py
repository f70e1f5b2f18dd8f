"""The real functions of the gallery. Each has parameters, and closed forms in them for what a claim may ask."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from lemmata.language.core.construct import FALSE, ONE, TRUE, ZERO, make
from lemmata.language.core.expr import Expr, Like, Prop
from lemmata.language.core.node import Op
from lemmata.language.functions.application import inner
from lemmata.language.functions.classes import length
from lemmata.language.vocabulary.arrays import diag, eye, outer, total
from lemmata.language.vocabulary.entrywise import mask, maximum, minimum, sign
from lemmata.language.vocabulary.folds import cases

Parameter = Callable[..., Expr]  # takes a name and a shape
ALWAYS, NEVER, NOUGHT = Prop(TRUE), Prop(FALSE), Expr(ZERO)
NO_FORMULA = "the gallery has no formula there"


def clip(x: Expr, bound: Expr) -> Expr:
    return minimum(maximum(x, -bound), bound)


def only_if(condition: Prop, result: Expr, reason: str = NO_FORMULA) -> Expr:
    if condition.node is TRUE:
        return result
    return Expr(make(Op.NEEDS, result.node, condition.node, data=reason))


def checked(condition: Prop) -> Prop:
    """The same hypothesis, in a form that the sampler neither solves nor follows the boundary of."""
    return only_if(condition, NOUGHT) != 1


class Template:
    """A function from arrays of one shape to those of another.

    `domain` is what its parameters must meet. A method that is named after a class, `subgradient` and `minimised_at`
    give sufficient conditions. None leaves the question to the definition.
    """

    domain = ALWAYS
    landmarks: tuple[Expr, ...] = ()  # points near which it changes its behaviour
    peak: Expr | None = None  # a parameter to set to a point at which the conclusion takes its value

    def __init__(self, parameter: Parameter, shape: tuple[Expr, ...], output: tuple[Expr, ...] = ()) -> None:
        self.shape, self.output = shape, output
        self.declare(parameter)

    def declare(self, parameter: Parameter) -> None:
        raise NotImplementedError

    def value(self, x: Expr) -> Expr:
        raise NotImplementedError

    def written(self, x: Expr, n: int) -> Like:
        """The value as a witness states it, where the argument has n entries."""
        return self.value(x)

    def derivative(self, x: Expr, order: int) -> Expr | None:
        """Wherever it is `differentiable` so many times."""
        return None

    def differentiable(self, x: Expr, order: int) -> Prop:
        return ALWAYS

    def strongly_convex(self, mu: Expr) -> Prop | None:
        return None

    def smooth_above(self, L: Expr) -> Prop | None:
        return None

    def lipschitz_continuous(self, G: Expr) -> Prop | None:
        return None

    def monotone(self, mu: Expr) -> Prop | None:
        return None

    def cocoercive(self, beta: Expr) -> Prop | None:
        return None

    def subgradient(self, g: Expr, x: Expr, tie: Expr) -> Prop:
        """On a kink, `tie` picks one of the subgradients."""
        slope, convex = self.derivative(x, 1), self.strongly_convex(NOUGHT)
        return NEVER if slope is None or convex is None else convex & (g == slope)

    def minimised_at(self, x: Expr) -> Prop:
        return self.subgradient(NOUGHT, x, NOUGHT)

    def resolvent(self, h: Expr, r: Expr) -> Expr | None:
        """The z that minimises f(z) + ⟨h z, z⟩ / 2 − ⟨r, z⟩."""
        return None


class Separable(Template):
    """A constant, and a sum of functions of one entry each. Their parameters are the letters of `entrywise`."""

    entrywise: ClassVar[str]
    a: Expr  # the curvature
    b: Expr  # the slope
    c: Expr  # the centre

    def declare(self, parameter: Parameter) -> None:
        self.parameter, self.constant = parameter, parameter("e")
        vars(self).update({name: parameter(name, *self.shape) for name in self.entrywise})
        self.landmarks = (self.c,) if "c" in self.entrywise else ()

    def terms(self, x: Expr) -> Expr:
        raise NotImplementedError

    def slopes(self, x: Expr) -> Expr:
        raise NotImplementedError

    def curvatures(self, x: Expr) -> Expr:
        return self.a

    def value(self, x: Expr) -> Expr:
        return (total(self.terms(x)) if x.ndim else self.terms(x)) + self.constant

    def written(self, x: Expr, n: int) -> Like:
        def term(j: int) -> Expr:
            own = type(self)(lambda name, *_: self.parameter(name, *self.shape)[j], ())
            return own.term(x[j])

        return (sum(map(term, range(1, n)), term(0)) if x.ndim else self.term(x)) + self.constant

    def term(self, x: Expr) -> Expr:
        """`terms` for one entry, as a reader would write it."""
        return self.terms(x)

    def derivative(self, x: Expr, order: int) -> Expr:
        return self.slopes(x) if order == 1 else diag(self.curvatures(x)) if x.ndim else self.curvatures(x)

    def strongly_convex(self, mu: Expr) -> Prop:
        return mu <= self.a

    def smooth_above(self, L: Expr) -> Prop:
        return self.a <= L


class Quadratic(Separable):
    entrywise = "ab"

    def declare(self, parameter: Parameter) -> None:
        super().declare(parameter)
        self.landmarks = (-self.b / (self.a + 1 - mask(abs(self.a))),)  # the vertex, where there is one

    def terms(self, x: Expr) -> Expr:
        return self.a * x**2 / 2 + self.b * x

    def slopes(self, x: Expr) -> Expr:
        return self.a * x + self.b

    def lipschitz_continuous(self, G: Expr) -> Prop:
        return (self.a == 0) & (length(self.b) <= G)


class Constant(Quadratic):
    """The kernel finds its classes in any dimension."""

    def declare(self, parameter: Parameter) -> None:
        super().declare(parameter)
        self.domain = (self.a == 0) & (self.b == 0)


class Huber(Separable):
    """Its curvature is p within d of the centre, and a further out."""

    entrywise = "abcdp"
    d: Expr
    p: Expr

    def declare(self, parameter: Parameter) -> None:
        super().declare(parameter)
        self.domain, self.landmarks = 0 < self.d, (self.c, self.c + self.d, self.c - self.d)

    def terms(self, x: Expr) -> Expr:
        u, near = x - self.c, clip(x - self.c, self.d)
        return self.a * u**2 / 2 + (self.p - self.a) * near * (u - near / 2) + self.b * u

    def term(self, x: Expr) -> Expr:
        u, rise = x - self.c, (self.p - self.a) * self.d
        far = self.a * u**2 / 2 + rise * abs(u) - rise * self.d / 2
        return cases((abs(u) <= self.d, self.p * u**2 / 2), otherwise=far) + self.b * u

    def slopes(self, x: Expr) -> Expr:
        return self.a * (x - self.c) + (self.p - self.a) * clip(x - self.c, self.d) + self.b

    def curvatures(self, x: Expr) -> Expr:
        return self.a + (self.p - self.a) * mask(self.d - abs(x - self.c))

    def differentiable(self, x: Expr, order: int) -> Prop:
        return ALWAYS if order == 1 else 0 < abs(abs(x - self.c) - self.d)

    def strongly_convex(self, mu: Expr) -> Prop:
        return (mu <= self.a) & (mu <= self.p)

    def smooth_above(self, L: Expr) -> Prop:
        return (self.a <= L) & (self.p <= L)

    def lipschitz_continuous(self, G: Expr) -> Prop:
        return (self.a == 0) & (length(abs(self.p) * self.d + abs(self.b)) <= G)

    def minimised_at(self, x: Expr) -> Prop:
        return self.strongly_convex(NOUGHT) & (self.b == 0) & (x == self.c)

    def resolvent(self, h: Expr, r: Expr) -> Expr:
        s = r - h * self.c - self.b
        u = (s - (self.p - self.a) * clip(s / (self.p + h), self.d)) / (self.a + h)
        return only_if((0 < self.p + h) & (0 < self.a + h), self.c + u)


class DoubleWell(Huber):
    """Smooth and not convex, with two local minimisers."""

    def declare(self, parameter: Parameter) -> None:
        super().declare(parameter)
        self.domain &= (self.p < 0) & (0 <= self.a)

    def strongly_convex(self, mu: Expr) -> Prop:
        return NEVER if mu.node is ZERO else mu <= self.p

    def subgradient(self, g: Expr, x: Expr, tie: Expr) -> Prop:
        return (g == self.slopes(x)) & (self.d <= abs(x - self.c)) & (0 <= (g - self.b) * (x - self.c))

    minimised_at = Template.minimised_at


class Kinked(Separable):
    """A quadratic, and w times the distance from the centre."""

    entrywise = "abcw"
    w: Expr

    def declare(self, parameter: Parameter) -> None:
        super().declare(parameter)
        self.domain = checked(0 < abs(self.w))

    def terms(self, x: Expr) -> Expr:
        u = x - self.c
        return self.a * u**2 / 2 + self.w * abs(u) + self.b * u

    def slopes(self, x: Expr) -> Expr:
        return self.a * (x - self.c) + self.w * sign(x - self.c) + self.b

    def differentiable(self, x: Expr, order: int) -> Prop:
        return 0 < abs(x - self.c)

    def strongly_convex(self, mu: Expr) -> Prop:
        return (mu <= self.a) & (0 <= self.w)

    def smooth_above(self, L: Expr) -> Prop:
        return (self.a <= L) & (self.w <= 0)

    def lipschitz_continuous(self, G: Expr) -> Prop:
        return (self.a == 0) & (length(abs(self.w) + abs(self.b)) <= G)

    def subgradient(self, g: Expr, x: Expr, tie: Expr) -> Prop:
        on_kink = self.w * (1 - abs(sign(x - self.c))) * clip(tie, Expr(ONE))
        return self.strongly_convex(NOUGHT) & (g == self.slopes(x) + on_kink)

    def minimised_at(self, x: Expr) -> Prop:
        return (0 <= self.a) & (abs(self.b) <= self.w) & (x == self.c)

    def resolvent(self, h: Expr, r: Expr) -> Expr:
        s = r - h * self.c - self.b
        return only_if((0 <= self.w) & (0 < self.a + h), self.c + (s - clip(s, self.w)) / (self.a + h))


class Spike(Kinked):
    """A kinked function, raised by h within d of s. Further out it keeps its subgradients."""

    entrywise = "abcwdhs"
    d: Expr
    h: Expr
    s: Expr

    def declare(self, parameter: Parameter) -> None:
        super().declare(parameter)
        self.domain &= (0 <= self.a) & (0 < self.w) & (0 < self.d) & (0 < self.h)
        self.peak = self.s

    def terms(self, x: Expr) -> Expr:
        return super().terms(x) + self.h * mask(self.d - abs(x - self.s))

    def differentiable(self, x: Expr, order: int) -> Prop:
        return super().differentiable(x, order) & (0 < abs(abs(x - self.s) - self.d))

    def strongly_convex(self, mu: Expr) -> Prop:
        return NEVER

    smooth_above = lipschitz_continuous = strongly_convex  # type: ignore[assignment]

    def subgradient(self, g: Expr, x: Expr, tie: Expr) -> Prop:
        return (g == self.slopes(x)) & checked(self.d < abs(x - self.s))

    def minimised_at(self, x: Expr) -> Prop:
        return super().minimised_at(x) & checked(self.d < abs(x - self.s))

    resolvent = Template.resolvent  # type: ignore[assignment]


class Quartic(Separable):
    """It has every derivative, and no bound on its curvature."""

    entrywise = "abckq"
    k: Expr
    q: Expr

    def terms(self, x: Expr) -> Expr:
        u = x - self.c
        return self.q * u**4 + self.k * u**3 + self.a * u**2 / 2 + self.b * u

    def slopes(self, x: Expr) -> Expr:
        u = x - self.c
        return 4 * self.q * u**3 + 3 * self.k * u**2 + self.a * u + self.b

    def curvatures(self, x: Expr) -> Expr:
        return 12 * self.q * (x - self.c) ** 2 + 6 * self.k * (x - self.c) + self.a

    def strongly_convex(self, mu: Expr) -> Prop:
        return (mu <= self.a) & (0 < self.q) & (self.k == 0)

    def smooth_above(self, L: Expr) -> Prop:
        return (self.a <= L) & (self.q < 0) & (self.k == 0)

    def lipschitz_continuous(self, G: Expr) -> Prop:
        return NEVER


class Jump(Separable):
    """A quadratic, and a step of height w."""

    entrywise = "abcw"
    w: Expr

    def declare(self, parameter: Parameter) -> None:
        super().declare(parameter)
        self.domain = checked(0 < abs(self.w))

    def terms(self, x: Expr) -> Expr:
        return self.a * (x - self.c) ** 2 / 2 + self.b * (x - self.c) + self.w * mask(x - self.c)

    def slopes(self, x: Expr) -> Expr:
        return self.a * (x - self.c) + self.b

    def differentiable(self, x: Expr, order: int) -> Prop:
        return 0 < abs(x - self.c)

    def strongly_convex(self, mu: Expr) -> Prop:
        return NEVER

    smooth_above = lipschitz_continuous = strongly_convex  # type: ignore[assignment]

    def minimised_at(self, x: Expr) -> Prop:
        return (0 <= self.a) & (0 <= self.w) & (self.b == 0) & (x == self.c)


class Ridge(Template):
    """A quadratic whose curvature is k ‖v‖² more along v than across it. In the plane, that is any quadratic."""

    def declare(self, parameter: Parameter) -> None:
        self.a, self.k, self.constant = parameter("a"), parameter("k"), parameter("e")
        self.b, self.v = parameter("b", *self.shape), parameter("v", *self.shape)
        self.domain = 0 < self.k

    def value(self, x: Expr) -> Expr:
        return self.a * (x @ x) / 2 + self.k * (self.v @ x) ** 2 / 2 + self.b @ x + self.constant

    def derivative(self, x: Expr, order: int) -> Expr:
        if order == 1:
            return self.a * x + self.k * (self.v @ x) * self.v + self.b
        return self.a * eye(*self.shape) + self.k * outer(self.v, self.v)

    def strongly_convex(self, mu: Expr) -> Prop:
        return mu <= self.a

    def smooth_above(self, L: Expr) -> Prop:
        return self.a + self.k * (self.v @ self.v) <= L

    def lipschitz_continuous(self, G: Expr) -> Prop:
        return NEVER


class MaxAffine(Template):
    """The largest of 0 and two affine functions, and a constant."""

    def declare(self, parameter: Parameter) -> None:
        self.u, self.v, self.c = (parameter(name, *self.shape) for name in "uvc")
        self.s, self.t, self.constant = map(parameter, "ste")
        self.landmarks = (self.c,)
        self.domain = checked(0 < minimum(*map(length, (self.u, self.v, self.u - self.v))))

    def pieces(self, x: Expr) -> tuple[Expr, Expr]:
        return inner(self.u, x - self.c) + self.s, inner(self.v, x - self.c) + self.t

    def value(self, x: Expr) -> Expr:
        return maximum(*self.pieces(x), 0) + self.constant

    def derivative(self, x: Expr, order: int) -> Expr:
        first, second = self.pieces(x)
        if order == 2:
            return 0 * (eye(*self.shape) if self.shape else first)
        leads = mask(first - second)
        return mask(maximum(first, second)) * (leads * self.u + (1 - leads) * self.v)

    def differentiable(self, x: Expr, order: int) -> Prop:
        first, second = self.pieces(x)
        return (maximum(first, second) < 0) | (0 < minimum(abs(first - second), maximum(first, second)))

    def strongly_convex(self, mu: Expr) -> Prop:
        return ALWAYS if mu.node is ZERO else mu <= 0

    def smooth_above(self, L: Expr) -> Prop:
        return NEVER

    def lipschitz_continuous(self, G: Expr) -> Prop:
        return (length(self.u) <= G) & (length(self.v) <= G)

    def minimised_at(self, x: Expr) -> Prop:
        first, second = self.pieces(x)
        return (first <= 0) & (second <= 0)
