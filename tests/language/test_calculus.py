"""Derivatives against exact difference quotients and against torch.autograd."""

import functools
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from flint import ctx, fmpq
from hypothesis import strategies as st
from random_expressions import ARRAYS, SAMPLES, batches, exact_point, expressions, on_examples, variable

import lemmata as lm
from lemmata.graph import Network
from lemmata.language.core.node import Op, walk
from lemmata.numeric.evaluate.floats import Batch
from lemmata.numeric.training.gradient import gradients
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.exact import Exact
from lemmata.symbolic.kernel.evaluate.interpreter import entrywise
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import Missing, NoValue
from lemmata.symbolic.kernel.evaluate.point import Point, read, write

STEP = fmpq(1, 2**60)


def floats(value):
    return np.array(entrywise(lambda x: float(numbers.ball(x)), value), dtype=float)


def quotient(node, point, name, direction):
    """A one-sided difference quotient, so that a kink shows. None if either end has no value."""
    moved = point.having(values={**point.values, name: point.values[name] + direction * STEP})
    with ctx.workprec(512):
        ends = [Exact(each).value(node) for each in (moved, point)]
        if any(isinstance(end, Missing) for end in ends):
            return None
        return floats(entrywise(lambda a, b: (numbers.ball(a) - numbers.ball(b)) / STEP, *ends))


def check_jacobian(way, draw):
    """Whether any quotient was compared."""
    output = draw(expressions(way, depths=(0, 1, 1)))
    output = lm.total(output * variable(output.shape, "weights")) if output.ndim > 1 else output
    variables = sorted((node for node in walk([output.node]) if node.op is Op.VAR), key=lambda node: node.name)
    if not (variables := [node for node in variables if not node.name.startswith("weights")]):
        return False
    at, batch, compared = draw(st.sampled_from(variables)), draw(batches(output.node, least=1)), False
    jacobian = lm.jacobian(output, lm.Expr(at)).node
    in_floats = Batch(*batch).value(jacobian)
    for k in range(SAMPLES):
        point, found = exact_point(*batch, k), in_floats[k % len(in_floats)]
        if isinstance(exact := Evaluator(point)(jacobian), Missing):
            assert np.isnan(found).all() or not isinstance(exact, NoValue)
            continue
        np.testing.assert_allclose(found, floats(exact), 1e-7, 1e-7)
        direction = np.random.default_rng(k).integers(-3, 4, np.shape(point.values[at.name]))
        for step in (direction, -direction, *([direction + direction.T] if len(set(direction.shape)) == 1 else [])):
            if (slope := quotient(output.node, point, at.name, read(step))) is not None:
                np.testing.assert_allclose(np.tensordot(floats(exact), step, step.ndim), slope, 1e-7, 1e-7)
                compared = True
    return compared


def test_jacobians_of_random_expressions_match_exact_difference_quotients():
    assert np.mean([on_examples(4, functools.partial(check_jacobian, way), way) for way in ARRAYS]) > 0.6


def matrix_functions(torch):
    """Functions of two 3 × 3 matrices, each in our language and in torch."""
    unit, upper = torch.eye(3, dtype=torch.float64), torch.ones(3, 3, dtype=torch.bool).triu()

    def unrolled(a, b):
        return ((a @ b / 2 + b) @ b / 2 + 2 * b) @ b / 2 + 3 * b

    return [
        (lambda a, b: a @ b.T - a * b, lambda a, b: a @ b.T - a * b),
        (lambda a, b: a / (1 + b**2), lambda a, b: a / (1 + b**2)),
        (lambda a, b: (1 + a**2) ** b, lambda a, b: (1 + a**2) ** b),
        (lambda a, b: lm.log(1 + lm.exp(a)) * lm.norm(b), lambda a, b: (1 + a.exp()).log() * b.norm()),
        (lambda a, b: lm.sin(a @ b) * lm.cos(a), lambda a, b: (a @ b).sin() * a.cos()),
        (lambda a, b: lm.maximum(a, b + 0.125), lambda a, b: torch.maximum(a, b + 0.125)),
        (lambda a, b: lm.inv(a + 4 * lm.eye(3)) * lm.det(b), lambda a, b: (a + 4 * unit).inverse() * b.det()),
        (lambda a, b: lm.expm(a) * lm.trace(b), lambda a, b: a.matrix_exp() * b.trace()),
        (
            lambda a, b: lm.diag(lm.eigenvalues(a + a.T)) @ b,
            lambda a, b: torch.linalg.eigvalsh(a + a.T).diag() @ b,
        ),
        (lambda a, b: lm.sigma_max(a) * b, lambda a, b: torch.linalg.svdvals(a)[0] * b),
        (lambda a, b: lm.outer(lm.softmax(a[0]), b[:, 1]) + b, lambda a, b: a[0].softmax(0).outer(b[:, 1]) + b),
        (lambda a, b: lm.kron(a, b)[2:5, 1::3], lambda a, b: a.contiguous().kron(b.contiguous())[2:5, 1::3]),
        (
            lambda a, b: lm.entries(3, 3, lambda i, j: lm.cases((i <= j, a[i, j]), otherwise=b[j, i] ** 2)),
            lambda a, b: torch.where(upper, a, b.T**2),
        ),
        (
            lambda a, b: lm.entries(3, lambda i: lm.Sum(0, i, lambda j: a[j] * b[j])),
            lambda a, b: (a * b).cumsum(0),
        ),
        (
            lambda a, b: lm.Product(1, 2, lambda t: a + t * b) * lm.Product(0, 2, lambda t: 1 + a[t, t]),
            lambda a, b: (a + b) @ (a + 2 * b) * (1 + a.diag()).prod(),
        ),
        (
            lambda a, b: lm.Max(0, 2, lambda i: a[i, 0] + i / 8) * b,
            lambda a, b: (a[:, 0] + unit[1] / 8 + unit[2] / 4).max() * b,
        ),
        (lambda a, b: lm.recurrence(a, 3, lambda p, t: p @ b / 2 + t * b)[3], unrolled),
    ]


def test_gradients_of_random_dags_match_autograd():
    torch = pytest.importorskip("torch")
    for k, first in enumerate(matrix_functions(torch)):
        on_examples(2, functools.partial(check_dag, torch, first), k)


def check_dag(torch, first, draw):
    later = draw(st.lists(st.sampled_from(matrix_functions(torch)), min_size=3, max_size=3))
    values = dict(zip("AB", np.random.default_rng(draw(st.integers(0))).normal(size=(2, 1, 3, 3)) / 2, strict=True))
    ours, theirs = (
        [lm.Matrix(name, 3, 3) for name in values],
        [torch.tensor(x[0], requires_grad=True) for x in values.values()],
    )
    for here, there in [first, *later]:
        other = draw(st.integers(0, len(ours) - 2))
        ours.append(here(ours[-1], ours[other]) / 2)
        theirs.append(there(theirs[-1], theirs[other]) / 2)
    for matrix, expected in zip(ours, torch.autograd.grad((theirs[-1] ** 2).sum(), theirs[:2]), strict=False):
        [found] = Batch({}, values).value(lm.grad(lm.total(ours[-1] ** 2), matrix).node)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 * expected.abs().max().item())


def test_derivatives_of_random_networks_match_autograd():
    on_examples(12, functools.partial(check_network, pytest.importorskip("torch")), "networks")


def check_network(torch, draw):
    rng, graph, values = np.random.default_rng(draw(st.integers(0))), nx.DiGraph(), {}
    widths = draw(st.lists(st.integers(2, 4), min_size=6, max_size=6))
    graph.add_nodes_from((k, {"slope": 0.25} if k % 2 else {}) for k in range(6))
    for head in range(1, 6):
        for tail in sorted({head - 1, *draw(st.lists(st.integers(0, head - 1), max_size=3))}):
            graph.add_edge(tail, head, map=lm.Matrix(f"W{tail}{head}", widths[head], widths[tail]))
            values[f"W{tail}{head}"] = rng.normal(size=(1, widths[head], widths[tail]))
    values["x"] = rng.normal(size=(1, widths[0]))
    tensors = {name: torch.tensor(value[0], requires_grad=True) for name, value in values.items()}

    def forward(x):
        signals = [x]
        for head in range(1, 6):
            total = sum(tensors[f"W{tail}{head}"] @ signals[tail] for tail in graph.predecessors(head))
            signals.append(torch.nn.functional.leaky_relu(total, 0.25) if head % 2 else total)
        return signals[-1]

    x, batch = lm.Vector("x", widths[0]), Batch({}, values)
    output, weights = Network(graph)(x), [matrix for _, _, matrix in graph.edges(data="map")]
    expected = torch.autograd.functional.jacobian(forward, tensors["x"])
    np.testing.assert_allclose(batch.value(lm.jacobian(output, x).node)[0], expected, rtol=1e-9)
    forward(tensors["x"]).square().sum().backward()
    loss = lm.norm(output) ** 2
    for matrix, followed in zip(weights, gradients(loss.node, [w.node for w in weights]), strict=True):
        for node in (lm.grad(loss, matrix).node, followed):
            np.testing.assert_allclose(batch.value(node)[0], tensors[matrix.node.name].grad, rtol=1e-9)


def test_a_gradient_is_exact_at_a_rational_point_and_has_no_value_on_a_kink():
    x = lm.Vector("x", 2)
    gradient = lm.grad(lm.relu(x[0] - x[1]) / x[1], x).node
    assert write(Evaluator(Point({}, {"x": read([1, Fraction(1, 3)])}))(gradient)) == ["3", "-9"]
    assert isinstance(Evaluator(Point({}, {"x": read([1, 1])}))(gradient), NoValue)
    assert np.isnan(Batch({}, {"x": np.ones((1, 2))}).value(gradient)).all()


def test_a_kink_that_only_the_previous_entry_reaches_is_a_kink():
    a, b = lm.Real("a"), lm.Real("b")
    moved, still = (lm.recurrence(first, 2, lambda previous, t: lm.relu(previous - 1))[2] for first in (a, b))
    gradient = lm.grad(moved + still, a).node
    assert isinstance(Evaluator(Point({}, {"a": read(2), "b": read(5)}))(gradient), NoValue)
    assert Evaluator(Point({}, {"a": read(5), "b": read(2)}))(gradient) == 1


@pytest.mark.parametrize(
    "jumping", [lambda a: lm.pinv(a * lm.eye(1))[0, 0], lambda a: 0 ** (a * a)], ids=["pinv", "power"]
)
def test_floats_give_no_derivative_at_a_jump_that_a_guard_hides(jumping):
    a = lm.Real("a")
    gradient = lm.grad(lm.cases((abs(jumping(a) - 0.25) < 0.5, a), otherwise=a + 1), a).node
    on_the_jump, beside_it = Batch({}, {"a": np.array([0.0, 2.0])}).value(gradient)
    assert np.isnan(on_the_jump) and (
        beside_it == 1 or isinstance(Evaluator(Point({}, {"a": read(2)}))(gradient), Missing)
    )
