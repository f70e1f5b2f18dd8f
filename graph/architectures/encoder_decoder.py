"""The symmetric encoder-decoder CNN of Ye & Sung (2019), as a graph."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx

from lemmata.graph.dag import Graph
from lemmata.graph.network import Network
from lemmata.graph.widths import levels, size, sizes_by_level
from lemmata.language.core.construct import describe, dimension
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like, Prop, expr
from lemmata.language.vocabulary.arrays import eye, named
from lemmata.language.vocabulary.folds import entries
from lemmata.language.vocabulary.images import conv_matrix_2d
from lemmata.language.vocabulary.signals import conv_matrix
from lemmata.language.vocabulary.variables import Array, Matrix, Size


@dataclass(frozen=True, eq=False)
class Layer:
    """One level: an encoder from `q_in` channels of length `m_in` to `q_out` of length `m_out`, and its decoder.

    In 2-D, `m_in` and `m_out` are the sides of square images, and a filter is r × r.
    """

    index: int  # from 1
    dims: int
    r: Expr
    m_in: Expr
    m_out: Expr
    q_in: Expr
    q_out: Expr
    taps: Expr  # q_in × q_out × r: taps[k, j] filters channel k into channel j
    dual_taps: Expr  # q_in × q_out × r: dual_taps[k, j] filters channel j back into channel k
    pooling: Expr  # m_in × m_out; its transpose pools
    unpooling: Expr  # m_in × m_out

    @property
    def d_in(self) -> Expr:
        return self.q_in * _volume(self.m_in, self.dims)

    @property
    def d_out(self) -> Expr:
        return self.q_out * _volume(self.m_out, self.dims)

    @property
    def s(self) -> Expr:
        """The width of the skipped branch."""
        return self.q_out * _volume(self.m_in, self.dims)

    @cached_property
    def E(self) -> Expr:
        """The encoder's matrix, d_in × d_out. The layer applies its transpose."""
        return self._matrix("E", self.taps, self.pooling)

    @cached_property
    def D(self) -> Expr:
        """The decoder's matrix, d_in × d_out."""
        return self._matrix("D", self.dual_taps, self.unpooling)

    @cached_property
    def S(self) -> Expr:
        """The encoder's filters without pooling, d_in × s."""
        return self._matrix("S", self.taps, eye(_volume(self.m_in, self.dims)))

    @cached_property
    def S_tilde(self) -> Expr:
        """The decoder's filters without unpooling, d_in × s."""
        return self._matrix(r"\tilde{S}", self.dual_taps, eye(_volume(self.m_in, self.dims)))

    @cached_property
    def Psi(self) -> Expr:
        """The encoder's filter matrix, r q_in × q_out: column j stacks the filters of channel j."""
        return self._stacked(r"\Psi", self.taps)

    @cached_property
    def Psi_tilde(self) -> Expr:
        """The decoder's filter matrix, laid out as `Psi`."""
        return self._stacked(r"\tilde{\Psi}", self.dual_taps)

    def _matrix(self, letter: str, taps: Expr, pooling: Expr) -> Expr:
        matrix = conv_matrix(taps, pooling) if self.dims == 1 else conv_matrix_2d(taps, pooling, self.m_in, self.m_in)
        return named(f"{letter}^{{{self.index}}}", matrix)

    def _stacked(self, letter: str, taps: Expr) -> Expr:
        r, count = self.r, _volume(self.r, self.dims)

        def entry(a: Expr, j: Expr) -> Expr:
            tap = a % count
            return taps[a // count, j, tap] if self.dims == 1 else taps[a // count, j, tap // r, tap % r]

        return named(f"{letter}^{{{self.index}}}", entries(self.q_in * count, self.q_out, entry))


class EncoderDecoder(Network):
    """A `Network` that knows its `layers`, outermost first."""

    def __init__(self, layers: Sequence[Layer], *, skips: bool, relu: bool) -> None:
        self.layers = tuple(layers)
        graph: Graph = nx.DiGraph()

        def add(node: str, letter: str, capital: str, level: int, mask: str) -> None:
            labels = {"label": f"{letter}^{{{level}}}", "matrix_label": f"{capital}^{{{level}}}", "mask_label": mask}
            graph.add_node(node, relu=relu, **labels)

        graph.add_node(self.encoder(0), label="x", matrix_label=r"\Xi^{0}")
        for l, layer in enumerate(layers, start=1):
            add(self.encoder(l), r"\xi", r"\Xi", l, rf"\Lambda^{{{l}}}")
            add(self.decoder(l - 1), r"\tilde{\xi}", r"\tilde{\Xi}", l - 1, rf"\tilde{{\Lambda}}^{{{l}}}")
            graph.add_edge(self.encoder(l - 1), self.encoder(l), map=layer.E.T)
            graph.add_edge(self.decoder(l), self.decoder(l - 1), map=layer.D)
        skipped = range(len(layers), 0, -1) if skips else range(0)
        for l in skipped:
            add(self.skip(l), r"\chi", r"\Gamma", l, rf"\Lambda_S^{{{l}}}")
            graph.add_edge(self.encoder(l - 1), self.skip(l), map=layers[l - 1].S.T)
            graph.add_edge(self.skip(l), self.decoder(l - 1), map=layers[l - 1].S_tilde)
        graph.graph["cut"] = [self.encoder(len(layers)), *map(self.skip, skipped)]
        super().__init__(graph)

    def encoder(self, l: int) -> str:
        """The node of the feature ξˡ. Level 0 is the source."""
        return f"encoder {l}"

    def decoder(self, l: int) -> str:
        """The node of the decoder's feature at level l. Level 0 is the sink, and the deepest is the encoder's."""
        return self.encoder(l) if l == len(self.layers) else f"decoder {l}"

    def skip(self, l: int) -> str:
        """The node of the skipped feature χˡ, for l from 1."""
        return f"skip {l}"

    @property
    def filters_fit(self) -> list[Prop]:
        """The hypotheses that no filter is longer than its signal. A longer one wraps around."""
        distinct = dict.fromkeys((layer.r <= layer.m_in).node for layer in self.layers)
        return [Prop(node) for node in distinct]


def encoder_decoder(
    depth: int,
    skips: bool = False,
    relu: bool = False,
    *,
    m: Like | None = None,
    q: Like | None = None,
    r: Like | None = None,
    pooling: bool | Sequence[tuple[Like, Like]] = True,
    dims: int = 1,
) -> EncoderDecoder:
    """The paper's network, with circular convolutions, no biases and, if `relu`, a ReLU after every layer.

    The lengths `m` and the channel counts `q` are each one value for all levels, or a list for levels 0 to `depth`;
    `r` counts a filter's taps. What is left out, or None, is symbolic. `pooling` is True for free matrices, False for
    none, or a pair (pooling, unpooling) for each layer. With `dims=2`, signals are m × m images.
    """
    indices = levels(depth)
    if dims not in (1, 2):
        raise SpecError(f"dims is 1 for signals or 2 for images, and not {dims!r}")
    if not isinstance(pooling, bool) and [len(pair) for pair in pooling] != [2] * depth:
        raise SpecError(f"pooling is True, False, or {depth} pairs (pooling, unpooling), one for each layer")
    lengths = sizes_by_level("m", Size("m") if m is None and pooling is False else m, depth)
    channels, taps = sizes_by_level("q", q, depth), size("r", r)
    if pooling is False and any(a.node is not b.node for a, b in itertools.pairwise(lengths)):
        raise SpecError(f"without pooling all levels have one length, and m is {lengths}")

    def layer(l: int) -> Layer:
        rows, columns = (_volume(length, dims) for length in lengths[l - 1 : l + 1])
        if pooling is True:
            pool, unpool = Matrix(f"Phi_{l}", rows, columns), Matrix(f"Phi_tilde_{l}", rows, columns)
        else:
            pool, unpool = map(expr, pooling[l - 1] if pooling else [eye(rows)] * 2)
            if {pool.node.shape, unpool.node.shape} != {(rows.node, columns.node)}:
                found = " and ".join(describe(matrix.node.shape) for matrix in (pool, unpool))
                raise SpecError(f"layer {l} pools with two matrices of {rows} × {columns}, by m, and gets {found}")
        shape = (channels[l - 1], channels[l], *[taps] * dims)
        filters = Array(f"psi_{l}", *shape), Array(f"psi_tilde_{l}", *shape)
        return Layer(l, dims, taps, lengths[l - 1], lengths[l], channels[l - 1], channels[l], *filters, pool, unpool)

    return EncoderDecoder([layer(l) for l in indices], skips=skips, relu=relu)


def _volume(side: Expr, dims: int) -> Expr:
    return side if dims == 1 else Expr(dimension((side * side).node))
