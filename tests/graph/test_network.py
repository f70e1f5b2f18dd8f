"""Networks on any DAG, against a plain forward pass in exact arithmetic."""

import itertools
import random
import subprocess
import sys
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import lemmata as lm
from lemmata.graph import Network, encoder_decoder
from lemmata.graph.drawing import networks_in
from lemmata.language.core.node import walk
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, misfit
from lemmata.symbolic.kernel.evaluate.point import Point, read, write


def at(expression, sizes=None, **values):
    point = Point(sizes or {}, {name: read(value) for name, value in values.items()})
    written = write(Evaluator(point)(expression.node))
    return np.vectorize(Fraction, otypes=[object])(written).tolist()


def random_graph(seed):
    """A small multigraph with identities, parallel edges, biases and both kinds of ReLU."""
    rng, draw = random.Random(seed), np.random.default_rng(seed).integers
    widths = [rng.randint(1, 3) for _ in range(rng.randint(2, 5))]
    g, last = nx.MultiDiGraph(), len(widths) - 1
    for node, width in enumerate(widths):
        g.add_node(node, width=width, **rng.choice([{}, {"relu": True}, {"slope": Fraction(1, 4)}]))
        if rng.random() < 0.4:
            g.nodes[node]["bias"] = draw(-2, 3, width)
    entering = [(rng.randrange(v), v) for v in range(1, last + 1)]
    for u, v in entering + [(u, rng.randint(u + 1, last)) for u in range(last)]:
        identity = widths[u] == widths[v] and rng.random() < 0.5
        g.add_edge(u, v, **({} if identity else {"map": draw(-2, 3, (widths[v], widths[u]))}))
    return g, draw(-3, 4, widths[0])


def forward(g, x):
    values = {}
    for node, attributes in sorted(g.nodes(data=True)):
        arriving = [values[u] if m is None else m @ values[u] for u, _, m in g.in_edges(node, data="map")]
        total = (sum(arriving) if arriving else x.astype(object)) + attributes.get("bias", 0)
        slope = attributes.get("slope", 0 if attributes.get("relu") else 1)
        values[node] = np.where(total > 0, total, slope * total)
    return values


def resnet(blocks):
    g = nx.DiGraph()
    for k in range(blocks):
        g.add_node(f"h{k}", relu=True)
        g.add_edge(f"x{k}", f"h{k}", map=lm.Matrix(f"A{k}", 3, 2))
        g.add_edge(f"h{k}", f"x{k + 1}", map=lm.Matrix(f"C{k}", 2, 3))
        g.add_edge(f"x{k}", f"x{k + 1}")
    return g


@pytest.mark.parametrize("seed", range(25))
def test_values_and_the_default_frame_match_a_plain_forward_pass(seed):
    g, x = random_graph(seed)
    net, expected = Network(g), forward(g, x)
    for node in g:
        assert at(net.value(node, x)) == expected[node].tolist()
    frame = net.frame(x)
    assert at(frame.dual @ frame.basis.T @ x + frame.offset) == at(net(x)) == expected[net.sink].tolist()


@pytest.mark.parametrize("seed", range(8))
def test_exactly_the_sets_that_every_path_meets_once_are_cuts_and_each_reconstructs(seed):
    g, x = random_graph(seed)
    net, output = Network(g), forward(g, x)[max(g)].tolist()
    paths = [{0, *path, *(v for _, v, _ in path)} for path in nx.all_simple_edge_paths(g, 0, max(g))]
    members = [*g.nodes, *g.edges(keys=True)]
    for cut in itertools.chain.from_iterable(itertools.combinations(members, k) for k in range(4)):
        if all(len(path.intersection(cut)) == 1 for path in paths):
            frame = net.frame(x, cut=cut)
            assert [block.member for block in frame.blocks] == list(cut)
            assert at(sum(block.dual @ (block.basis.T @ x) for block in frame.blocks) + frame.offset) == output
        else:
            with pytest.raises(lm.SpecError, match="the path 0 →"):
                net.frame(x, cut=cut)


@pytest.mark.parametrize("seed", range(5))
def test_a_matrix_is_taken_column_by_column(seed):
    g, x = random_graph(seed)
    net = Network(g)
    assert at(net(np.stack([x, 1 - x], axis=1)).T) == [at(net(x)), at(net(1 - x))]


def test_a_block_holds_its_own_nodes_mask_and_a_mask_is_zero_on_the_kink():
    g = nx.DiGraph([("x", "h", {"map": [[1], [-1], [0]]}), ("h", "y", {"map": [[2, 3, 4]]})])
    g.nodes["h"]["relu"] = True
    net = Network(g)
    [block] = net.frame([5]).blocks
    assert (block.member, at(block.basis), at(block.dual)) == ("h", [[1, 0, 0]], [[2, 3, 4]])
    assert (at(net.mask("h", [5])), at(net.mask("y", [-5]))) == ([1, 0, 0], [1])


def test_a_map_may_depend_on_its_input():
    def larger(v):
        return lm.cases((v[0] >= v[1], [[1, 0]]), otherwise=[[0, 1]])

    net = Network(nx.DiGraph([("x", "h", {"map": [[1], [-2]]}), ("h", "y", {"map": larger})]))
    assert at(net([[3, -1]])) == [[3, 2]]
    assert at(net.frame([-1]).dual) == [[0, 1]]
    with pytest.raises(lm.SpecError, match=r"'h' → 'y'; write net\.frame"):
        net.frame()


def test_the_default_cut_of_a_u_net_is_its_bottleneck_and_one_edge_a_skip_innermost_first():
    g = nx.path_graph(["x", "e1", "e2", "e3", "d2", "d1", "y"], nx.DiGraph)
    g.add_edges_from([("x", "y"), ("e1", "d1"), ("e2", "d2")])
    assert Network(g).cut == ("e3", ("e2", "d2", 0), ("e1", "d1", 0), ("x", "y", 0))
    g.graph["cut"] = ["y"]
    assert Network(g).cut == ("y",)


def test_a_residual_network_has_expressions_gradients_and_drawings_linear_in_its_depth():
    def lengths(blocks):
        net, x = Network(resnet(blocks)), lm.Vector("x", 2)
        frame = net.frame(x)
        roots = [net(x).node, frame.basis.node, frame.dual.node, lm.grad(lm.total(net(x)), x).node]
        return np.array([len(list(walk(roots))), len(str(networks_in(roots)))])

    assert (lengths(50) < 2.2 * lengths(25)).all()


def test_a_chain_of_thousands_of_layers_needs_no_recursion():
    g = nx.path_graph(3000, nx.DiGraph)
    nx.set_edge_attributes(g, lm.constant([[-1]]), "map")
    frame = Network(g).frame()
    assert at(frame.dual @ frame.basis.T) == [[-1]]


A = lm.Matrix("A", 3, 2)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.DiGraph([("x", "a"), ("a", "b"), ("b", "a"), ("b", "y")]), "cycle.*'a' → 'b' → 'a'"),
        (nx.MultiDiGraph([("x", "a"), ("a", "a")]), "cycle.*'a' → 'a'"),
        (nx.DiGraph([("x", "y"), ("z", "y")]), "one source.*'x', 'z'"),
        (nx.DiGraph([("x", "y"), ("x", "z")]), "one sink.*'y', 'z'"),
        (nx.DiGraph([("x", "h", {"map": A}), ("h", "y", {"map": A})]), "do not fit at the node 'h': 3 .* but 2"),
        (nx.MultiDiGraph([("x", "y", {"map": A}), ("x", "y", {})]), "do not fit at the node 'y'"),
        (nx.DiGraph([("x", "y", {"map": A[0]})]), "'x' → 'y' must be a matrix"),
        (nx.DiGraph([("x", "y", {"map": "A"})]), "the map of the edge 'x' → 'y'"),
        (nx.DiGraph([("x", "y", {"map": lm.diag})]), "how wide the node 'x' is"),
        (nx.Graph([("x", "y")]), "not a Graph"),
        (nx.DiGraph(), "empty"),
    ],
)
def test_a_bad_graph_is_refused_by_name(graph, message):
    with pytest.raises(lm.SpecError, match=message):
        Network(graph)


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        (["h0"], "the path 'x0' → 'x1' meets none of it"),
        (["h0", "x1"], "the path 'x0' → 'h0' → 'x1' meets 'h0' and 'x1'"),
        (["x1", "x1"], "'x1' twice"),
        ([("x1", "x0")], "neither a node nor an edge"),
        ("x1", r"write cut=\['x1'\]"),
    ],
)
def test_a_bad_cut_is_refused(cut, message):
    with pytest.raises(lm.SpecError, match=message):
        Network(resnet(1)).frame([1, 2], cut=cut)


def test_symbolic_widths_that_may_differ_are_left_to_the_claim_and_name_the_node():
    n, m = lm.sizes("n m")
    net = Network(nx.DiGraph([("x", "h", {"map": lm.Matrix("A", n, 2)}), ("h", "y", {"map": lm.Matrix("B", 2, m)})]))
    output = net(lm.Vector("x", 2)).node
    assert misfit([output], {"n": 3, "m": 3}) is None
    assert "at the node 'h'" in misfit([output], {"n": 3, "m": 4}).reason
    assert "the source 'x' has width 2" in misfit([net([1, 2, 3]).node], {"n": 3, "m": 3}).reason


@pytest.mark.parametrize("matrix", [A, np.eye(2), [[0, 1], [1, 0]], 2])
def test_a_matrix_under_another_name_is_not_read_as_the_identity(matrix):
    with pytest.raises(lm.SpecError, match="'x' → 'y' has weight=; write map="):
        Network(nx.DiGraph([("x", "y", {"weight": matrix})]))
    assert at(Network(nx.DiGraph([("x", "y", {"weight": matrix, "map": None})]))([1, 2])) == [1, 2]


@pytest.mark.parametrize("attribute", [{"relu": True}, {"bias": [1, 1]}, {"W": [[1]]}])
def test_what_an_edge_cannot_take_is_not_ignored(attribute):
    with pytest.raises(lm.SpecError, match="the edge 'x' → 'y' has"):
        Network(nx.DiGraph([("x", "y", attribute)]))


@pytest.mark.parametrize("attribute", [{"activation": "relu"}, {"map": [[2]]}, {"b": A[0]}])
def test_what_a_node_cannot_take_is_not_ignored(attribute):
    g = nx.DiGraph([("x", "y")])
    g.add_node("y", **attribute)
    with pytest.raises(lm.SpecError, match="the node 'y' has"):
        Network(g)


def test_a_later_change_to_the_graph_does_not_reach_the_network():
    g = nx.DiGraph([("x", "y", {"map": [[-1]]})])
    net = Network(g)
    g.nodes["y"]["relu"] = True
    assert at(net([1])) == [-1]


@pytest.mark.parametrize("dims", [1, 2])
def test_the_encoder_correlates_and_the_decoder_convolves(dims):
    draw, axes = np.random.default_rng(dims).integers, tuple(range(dims))
    [layer] = encoder_decoder(1, m=[3, 2], q=[2, 3], r=2, dims=dims).layers
    taps, pool = draw(-3, 4, (2, 3, *[2] * dims)), draw(-3, 4, (3**dims, 2**dims))
    x, z = draw(-3, 4, (2, *[3] * dims)), draw(-3, 4, (3, 2**dims))

    def filtered(signal, f, direction):
        return sum(
            f[t] * np.roll(signal.reshape([3] * dims), direction * np.array(t), axes) for t in np.ndindex(f.shape)
        )

    encoded = [pool.T @ sum(filtered(x[k], taps[k, j], -1) for k in range(2)).ravel() for j in range(3)]
    decoded = [sum(filtered(pool @ z[j], taps[k, j], 1) for j in range(3)) for k in range(2)]
    assert at(layer.E.T @ x.ravel(), psi_1=taps, Phi_1=pool) == np.ravel(encoded).tolist()
    assert at(layer.D @ z.ravel(), psi_tilde_1=taps, Phi_tilde_1=pool) == np.ravel(decoded).tolist()
    assert at(layer.Psi, psi_1=taps) == np.moveaxis(taps, 1, -1).reshape(-1, 3).tolist()


def test_a_layers_matrix_is_free_and_its_taps_are_tied():
    net = encoder_decoder(1, skips=True, m=2, q=1, r=1, pooling=False)
    [layer], output = net.layers, lm.total(net([1, 2]))
    weights = {"psi_1": [[[5]]], "psi_tilde_1": [[[7]]]}
    assert at(lm.grad(output, layer.E), **weights) == [[7, 7], [14, 14]]
    assert at(lm.grad(output, layer.taps), **weights) == [[[42]]]


def test_given_pooling_matrices_are_used():
    net = encoder_decoder(1, m=[2, 1], q=1, r=1, pooling=[([[0.5], [0.5]], [[1], [1]])])
    assert at(net([1, 3]), psi_1=[[[1]]], psi_tilde_1=[[[1]]]) == [2, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"depth": 0}, "whole number from 1"),
        ({"depth": lm.Size("k")}, "lm.each"),
        ({"depth": 2, "q": [1, 2]}, "levels 0 to 2 need 3"),
        ({"depth": 1, "m": [4, 2], "pooling": False}, "one length"),
        ({"depth": 2, "pooling": [(A, A)]}, "2 pairs"),
        ({"depth": 1, "m": [4, 2], "pooling": [(A, A)]}, "layer 1 .* 4 × 2"),
        ({"depth": 1, "q": 0}, "at least 1"),
        ({"depth": 1, "dims": 3}, "dims is 1"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(lm.SpecError, match=message):
        encoder_decoder(**arguments)


def test_a_statement_describes_its_network_once_with_the_derived_blocks():
    net = encoder_decoder(2, skips=True)
    x, frame = lm.Vector("x", net.width(net.source)), net.frame()
    [drawing] = networks_in([(net(x) == frame.dual @ frame.basis.T @ x).node])
    assert [drawing["nodes"][member["node"]]["label"] for member in drawing["cut"]] == [
        r"\xi^{2}",
        r"\chi^{2}",
        r"\chi^{1}",
    ]
    assert [block["basis"] for block in drawing["blocks"]] == ["E^{1} E^{2}", "E^{1} S^{2}", "S^{1}"]
    assert networks_in([(x == x).node]) == networks_in([net(x).node], most_layers=2) == []


def test_a_drawing_keeps_any_name_as_text():
    net = Network(nx.DiGraph([(1, "1", {"map": A}), ("1", "50% {é}")]))
    [drawing] = networks_in([net(lm.Vector("x", 2)).node])
    assert [node["name"] for node in drawing["nodes"]] == ["1", "1", "50% {é}"]
    assert r"50\%" in drawing["nodes"][2]["label"]


def test_a_worker_that_never_imports_networks_knows_the_same_operations():
    script = (
        "from lemmata.language.core.expr import DEFINED; known = set(DEFINED); import lemmata.graph; "
        "assert set(DEFINED) == known and 'conv_matrix' in known"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
