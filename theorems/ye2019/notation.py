"""The paper's notation. Levels count from 1, as printed; channels and samples count from 0."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable

import lemmata as lm
from lemmata.graph import EncoderDecoder, encoder_decoder

ye = lm.Source(
    "Ye & Sung 2019",
    title="Understanding Geometry of Encoder-Decoder CNNs",
    caveat="The text audited is an early version. It was extracted by machine, so a slip may be the extraction's, and "
    "a later version may have mended it. The readings are model-labelled.",
).at
NARROW = "The input has one channel, and at depth 2 so has every level."
_built = functools.cache(encoder_decoder)


def network(depth: int, *, skips: bool = False, relu: bool = False, dims: int = 1) -> EncoderDecoder:
    """The paper's network with symbolic widths, built once for all the claims that speak of it."""
    return _built(depth, skips, relu, dims=dims)


def product(matrices: Iterable[lm.Expr]) -> lm.Expr:
    return functools.reduce(operator.matmul, matrices)


def total(terms: Iterable[lm.Expr]) -> lm.Expr:
    return functools.reduce(operator.add, terms)


def signal(net: EncoderDecoder) -> lm.Expr:
    """The network's input x."""
    return lm.Vector("x", net.layers[0].d_in)


def narrow_network(depth: int, *, skips: bool) -> EncoderDecoder:
    """The ReLU network for a claim that lists all its linear regions, whose number is exponential in the widths."""
    return _built(depth, skips, relu=True, q=(1, None) if depth == 1 else 1)


def small_sizes(net: EncoderDecoder) -> dict[lm.Expr, range]:
    """The sizes at which a narrow network is tried."""
    first = net.layers[0]
    lengths = dict.fromkeys([first.r, first.m_in, *(layer.m_out for layer in net.layers)], range(1, 4))
    return lengths | ({first.q_out: range(1, 3)} if len(net.layers) == 1 else {})


class Masked:
    """The matrices of Theorem 5 at an input x, or at the i-th column of a matrix of samples."""

    def __init__(self, net: EncoderDecoder, x: lm.Expr, i: lm.Expr | None = None) -> None:
        self.net, self.x, self.i = net, x, i

    def Lambda(self, l: int) -> lm.Expr:
        return self._named(r"\Lambda", l, self._mask(self.net.encoder(l)))

    def Lambda_tilde(self, l: int) -> lm.Expr:
        return self._named(r"\tilde{\Lambda}", l, self._mask(self.net.decoder(l - 1)))

    def Lambda_S(self, l: int) -> lm.Expr:
        return self._named(r"\Lambda_S", l, self._mask(self.net.skip(l)))

    def Upsilon_tilde(self, l: int) -> lm.Expr:
        """Equation (22)."""
        if l == 0:
            return lm.eye(self.x.shape[0])
        D = self.net.layers[l - 1].D
        return self._named(r"\tilde{\Upsilon}", l, self.Upsilon_tilde(l - 1) @ self.Lambda_tilde(l) @ D)

    def Upsilon(self, l: int) -> lm.Expr:
        """Equation (23)."""
        if l == 0:
            return lm.eye(self.x.shape[0])
        return self._named(r"\Upsilon", l, self.Upsilon(l - 1) @ self.net.layers[l - 1].E @ self.Lambda(l))

    def M(self, l: int) -> lm.Expr:
        """Equation (24)."""
        return self._named("M", l, self.net.layers[l - 1].S @ self.Lambda_S(l))

    def M_tilde(self, l: int) -> lm.Expr:
        """Equation (25)."""
        return self._named(r"\tilde{M}", l, self.Lambda_tilde(l) @ self.net.layers[l - 1].S_tilde)

    def _mask(self, node: str) -> lm.Expr:
        mask = self.net.mask(node, self.x)
        return lm.diag(mask if self.i is None else mask[:, self.i])

    def _named(self, letter: str, l: int, matrix: lm.Expr) -> lm.Expr:
        return lm.named(f"{letter}^{{{l}}}" + ("(x)" if self.i is None else "(x^{(i)})"), matrix)


class Loss:
    """The cost (12) on T samples, the columns of X and Y, and the squares of the bounds on its gradients."""

    def __init__(self, net: EncoderDecoder, X: lm.Expr | None = None, Y: lm.Expr | None = None) -> None:
        self.net = net
        self.X = lm.Matrix("X", net.layers[0].d_in, lm.Size("T")) if X is None else X
        self.Y = lm.Matrix("Y", *self.X.shape) if Y is None else Y
        self.T = self.X.shape[1]
        self.C = lm.named("C", lm.norm(net(self.X) - self.Y) ** 2 / 2)
        self.off_kinks = lm.off_kinks(net(self.X))

    def Xi(self, l: int) -> lm.Expr:
        """The encoder's features at level l, one column a sample."""
        return self.net.value(self.net.encoder(l), self.X)

    def Gamma(self, l: int) -> lm.Expr:
        """The skipped features at level l, one column a sample."""
        return self.net.value(self.net.skip(l), self.X)

    def after_bottleneck(self, i: lm.Expr) -> lm.Expr:
        """Υ̃^κ Λ^κ at sample i: how the output answers to the sum that enters the bottleneck."""
        at, depth = Masked(self.net, self.X, i), len(self.net.layers)
        return at.Upsilon_tilde(depth) @ at.Lambda(depth)

    def after_skip(self, l: int, i: lm.Expr) -> lm.Expr:
        """Υ̃^(l−1) Λ̃^l at sample i: how the output answers to the sum in which skip l is merged."""
        at = Masked(self.net, self.X, i)
        return at.Upsilon_tilde(l - 1) @ at.Lambda_tilde(l)

    def lemma_7(self, level: int) -> tuple[lm.Expr, lm.Expr, lm.Expr]:
        """The lower bound, ‖∇C‖² in a free E^κ, and the upper bound, with the features of the given level."""
        return self._sandwich(self.net.layers[-1].E, self.Xi(level), self.after_bottleneck)

    def lemma_8(self, l: int) -> tuple[lm.Expr, lm.Expr, lm.Expr]:
        """The lower bound, ‖∇C‖² in a free S̃^l, and the upper bound."""
        return self._sandwich(self.net.layers[l - 1].S_tilde, self.Gamma(l), lambda i: self.after_skip(l, i))

    def _sandwich(
        self, at: lm.Expr, features: lm.Expr, after: Callable[[lm.Expr], lm.Expr]
    ) -> tuple[lm.Expr, lm.Expr, lm.Expr]:
        weakest = lm.Min(0, self.T - 1, lambda i: lm.sigma_min(after(i).T) ** 2)
        strongest = lm.Max(0, self.T - 1, lambda i: lm.sigma_max(after(i).T) ** 2)
        return (
            lm.sigma_min(features) ** 2 * weakest * (2 * self.C),
            lm.norm(lm.grad(self.C, at)) ** 2,
            lm.sigma_max(features) ** 2 * strongest * (2 * self.C),
        )
