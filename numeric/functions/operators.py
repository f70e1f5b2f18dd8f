"""The functions of the gallery whose values are vectors."""

from __future__ import annotations

from lemmata.language.core.expr import Expr, Like, Prop
from lemmata.language.functions.classes import length
from lemmata.language.vocabulary.entrywise import sqrt
from lemmata.language.vocabulary.folds import cases, entries
from lemmata.language.vocabulary.matrices import lambda_min
from lemmata.numeric.functions.templates import NEVER, NOUGHT, Huber, Parameter, Template


class Diagonal(Template):
    """An operator that acts on each entry alone, with the slope p within d of the centre and a further out."""

    def declare(self, parameter: Parameter) -> None:
        self.huber = Huber(parameter, self.shape)
        self.domain, self.landmarks = self.huber.domain, self.huber.landmarks

    def value(self, x: Expr) -> Expr:
        return self.huber.slopes(x)

    def derivative(self, x: Expr, order: int) -> Expr | None:
        return self.huber.derivative(x, 2) if order == 1 else None

    def differentiable(self, x: Expr, order: int) -> Prop:
        return self.huber.differentiable(x, 2)

    def monotone(self, mu: Expr) -> Prop:
        return self.huber.strongly_convex(mu)

    def lipschitz_continuous(self, G: Expr) -> Prop:
        return self.huber.strongly_convex(-G) & self.huber.smooth_above(G)

    def cocoercive(self, beta: Expr) -> Prop:
        return self.monotone(NOUGHT) & (beta * self.huber.a <= 1) & (beta * self.huber.p <= 1)


class Rotation(Template):
    """a x + s J x + b, where J turns the plane of the first two entries by a right angle."""

    def declare(self, parameter: Parameter) -> None:
        self.a, self.s, self.b = parameter("a"), parameter("s"), parameter("b", *self.shape)

    def value(self, x: Expr) -> Expr:
        turn = entries(*self.shape * 2, lambda i, j: cases((i + j == 1, i - j), otherwise=0))
        return self.a * x + self.s * (turn @ x) + self.b

    def written(self, x: Expr, n: int) -> Like:
        turned = [-self.s * x[1], self.s * x[0]] if n > 1 else []
        return [self.a * x[j] + (turned[j] if j < len(turned) else 0) + self.b[j] for j in range(n)]

    def monotone(self, mu: Expr) -> Prop:
        return mu <= self.a

    def lipschitz_continuous(self, G: Expr) -> Prop:
        return sqrt(self.a**2 + self.s**2) <= G

    def cocoercive(self, beta: Expr) -> Prop:
        return (0 <= self.a) & (beta * (self.a**2 + self.s**2) <= self.a)


class Affine(Template):
    """Any affine map whose values are vectors."""

    def declare(self, parameter: Parameter) -> None:
        self.matrix, self.b = parameter("A", *self.output, *self.shape), parameter("b", *self.output)

    def value(self, x: Expr) -> Expr:
        return (self.matrix @ x if x.ndim else self.matrix * x) + self.b

    def derivative(self, x: Expr, order: int) -> Expr | None:
        return self.matrix if order == 1 else None

    def lipschitz_continuous(self, G: Expr) -> Prop:
        return length(self.matrix) <= G

    def monotone(self, mu: Expr) -> Prop:
        return mu <= lambda_min(self.matrix + self.matrix.T) / 2

    def cocoercive(self, beta: Expr) -> Prop:
        return NEVER


class Folded(Affine):
    """An affine map of the absolute values."""

    def value(self, x: Expr) -> Expr:
        return super().value(abs(x))

    def derivative(self, x: Expr, order: int) -> Expr | None:
        return None

    def monotone(self, mu: Expr) -> Prop:
        return NEVER
