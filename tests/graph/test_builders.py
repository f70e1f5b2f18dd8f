import runpy
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import lemmata as lm
from lemmata.graph import Network, concatenate, dense, from_torch, nested_skips, residual
from lemmata.language.core.node import Op, walk
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.point import Point, read


def at_a_point(net, sizes):
    """The output at random integers, checked against the frame, and those integers by name."""
    x, rng = lm.Vector("x", net.width(net.source)), np.random.default_rng(3)
    shape = Evaluator(Point(sizes)).shape
    values = {node.name: rng.integers(-2, 5, shape(node)) for node in walk([net(x).node]) if node.op is Op.VAR}
    evaluate, frame = Evaluator(Point(sizes, {name: read(v) for name, v in values.items()})), net.frame(x)
    assert evaluate((net(x) == frame.dual @ frame.basis.T @ x + frame.offset).node) is True
    return [int(entry) for entry in evaluate(net(x).node)], values


def test_a_residual_network():
    output, v = at_a_point(residual(3, bias=True), {"n": 2, "k": 3})
    state = v["x"]
    for l in (1, 2, 3):
        state = state + v[f"V_{l}"] @ (v[f"W_{l}"] @ state + v[f"b_{l}"]).clip(0)
    assert output == list(state)


def test_a_dense_block():
    net = dense(3, growth=2)
    output, v = at_a_point(net, {"n": 3})
    features = v["x"]
    for l in (1, 2, 3):
        features = np.r_[features, (np.hstack([v[f"W_{l}_{j}"] for j in range(l)]) @ features).clip(0)]
    assert output == list(features)
    assert [edge.tail for edge in net.cut] == ["layer 3", "layer 2", "layer 1", "layer 0"]


def test_nested_skips():
    net = nested_skips(2)
    output, v = at_a_point(net, {"d_0": 4, "d_1": 3, "d_2": 2})
    x00 = v["x"]
    x10 = (v["E_1"] @ x00).clip(0)
    x20 = (v["E_2"] @ x10).clip(0)
    x01 = (v["D_0_1"] @ x10 + v["S_0_1_0"] @ x00).clip(0)
    x11 = (v["D_1_1"] @ x20 + v["S_1_1_0"] @ x10).clip(0)
    assert output == list((v["D_0_2"] @ x11 + v["S_0_2_0"] @ x00 + v["S_0_2_1"] @ x01).clip(0))
    assert any(output)
    assert net.cut[0] == "level 2, step 0"


def test_concatenation_keeps_the_order_given():
    graph = nx.DiGraph()
    graph.add_edge("x", "sum", map=[[1, 1]])
    concatenate(graph, "both", {"sum": 1, "x": 2})
    assert Evaluator(Point({}))((Network(graph)([3, 4]) == [7, 3, 4]).node) is True


def test_a_residual_frame_grows_linearly_with_the_depth():
    def size(depth):
        frame = residual(depth).frame(lm.Vector("x", lm.Size("n")))
        return len(list(walk([frame.basis.node, frame.dual.node])))

    assert size(50) < 2.1 * size(25)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: residual(0), "depth is a whole number"),
        (lambda: dense(lm.Size("L")), "depth is a whole number"),
        (lambda: nested_skips(2, widths=[4, 2]), "need 3"),
        (lambda: concatenate(nx.DiGraph(), "c", ["a", "b"]), "each node with its width"),
    ],
)
def test_bad_arguments(build, message):
    with pytest.raises(lm.SpecError, match=message):
        build()


def test_importing_without_pytorch_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError, match=r"needs PyTorch.*pip install .\.\[torch\]"):
        from_torch(None, None)


@pytest.mark.parametrize("name", ["tight", "low_band", "reconstructs", "canonical"])
def test_the_unet_example(name):
    claim = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "unet_frames.py"))[name]
    result = lm.check(claim, effort="quick" if claim.expect == "holds" else "normal")
    assert result.as_expected
    assert "no diagnosis" not in result.scope
