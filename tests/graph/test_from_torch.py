import copy
import functools
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import lemmata as lm
from lemmata.graph import Network, from_torch
from lemmata.numeric.inspection import inspect
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.point import Point, read

torch = pytest.importorskip("torch")
nn, F = torch.nn, torch.nn.functional
layers = pytest.importorskip("lemmata.graph.torch.layers")
MODELS = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "models.py"))


class Forward(nn.Module):
    """A module from a function, which gets the input and then the parts."""

    def __init__(self, function, *parts):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x):
        return self.function(x, *self.parts)


def side_by_side(*branches):
    """Many layers in one module, since tracing is slow."""
    functions = [part if isinstance(part, nn.Module) else Forward(part) for part in branches]
    return Forward(lambda x, *parts: torch.cat([part(x.clone()).flatten() for part in parts]), *functions)


def fitted(norm):
    for numbers in norm.state_dict().values():
        if numbers.is_floating_point():
            numbers.uniform_(0.5, 2)
    return norm


def through_a_view(x):
    y = x * 2
    row = y[:, 0]
    y.clamp_min_(0)
    row += 1
    y[..., 0] = x[..., 1]
    y[..., 1, :] = 0
    return y + row.unsqueeze(1)


def into_zeros(x):
    canvas = torch.zeros(1, 3, 5, 4)
    canvas[:, 1:] = x
    return canvas + x.new_ones(4) + torch.zeros_like(x)[:, :1]


def input_overwritten(x):
    return F.relu(x, inplace=True) + x


torch.manual_seed(0)
IMAGE, SIGNAL = (1, 2, 5, 4), (2, 2, 7)
KERNEL = torch.randn(2, 2, 2, 2).double()
FAMILIES = {
    "conv2d": (IMAGE, [
        nn.Conv2d(2, 3, 3), nn.Conv2d(2, 2, (3, 2), (2, 3), (2, 1), bias=False), nn.Conv2d(2, 4, 2, 1, 1, 2, groups=2),
        nn.Conv2d(2, 1, (2, 4), padding="same"), nn.Conv2d(2, 1, 2, padding="same", dilation=3),
        nn.Conv2d(2, 1, 2, padding="valid"), nn.Conv2d(2, 1, 3, 2, 1, padding_mode="circular"),
        nn.Conv2d(2, 1, 2, padding="same", padding_mode="reflect"), Forward(lambda x, c: c(x[0]), nn.Conv2d(2, 1, 2)),
        lambda x: F.conv2d(x, KERNEL, stride=2),
    ]),
    "transposed": (IMAGE, [
        nn.ConvTranspose2d(2, 1, 2, 2), nn.ConvTranspose2d(2, 2, 3, (2, 1), 1, (1, 0), groups=2),
        nn.ConvTranspose2d(2, 1, 2, 1, 1, 1, dilation=2),
        Forward(lambda x, up: up(x, output_size=(10, 8)), nn.ConvTranspose2d(2, 1, 3, 2, 1)),
    ]),
    "signals": (SIGNAL, [
        nn.Conv1d(2, 2, 3, 2, 2, 2, groups=2), nn.Conv1d(2, 1, 4, padding="same", padding_mode="circular"),
        nn.ConvTranspose1d(2, 1, 3, 2, 1, 1), nn.MaxPool1d(2), nn.MaxPool1d(3, 2, 1, ceil_mode=True),
        nn.AvgPool1d(3, 2, 1),
        nn.AdaptiveAvgPool1d(3), nn.Upsample(scale_factor=2), nn.Upsample(10, mode="linear"), fitted(nn.BatchNorm1d(2)),
    ]),
    "linear": (SIGNAL, [
        nn.Linear(7, 3), nn.Sequential(nn.Flatten(), nn.Linear(14, 2, bias=False), fitted(nn.BatchNorm1d(2))),
        lambda x: x.mT @ KERNEL[0, 0], lambda x: KERNEL[0, 1] @ x, lambda x: KERNEL[0, 0, 0] @ x[0, :, 0],
        lambda x: KERNEL[0] @ x, lambda x: x.mT @ KERNEL, lambda x: torch.einsum("bcl,dc->bdl", x, KERNEL[0, 0]),
        lambda x: torch.addmm(x[1], KERNEL[0, 0], x[0], beta=2, alpha=3),
        nn.utils.parametrizations.weight_norm(nn.Linear(7, 1)),
    ]),
    "relu": (SIGNAL, [
        nn.ReLU(), nn.ReLU(inplace=True), F.relu, torch.relu, torch.relu_, lambda x: x.relu(), lambda x: x.relu_(),
        nn.LeakyReLU(), nn.LeakyReLU(-2.0), nn.LeakyReLU(inplace=True), lambda x: F.leaky_relu(x, 0.2), F.leaky_relu_,
        lambda x: x.clamp(min=0), lambda x: x.clamp_min_(0), lambda x: torch.max(torch.zeros_like(x), x),
    ]),
    "max pooling": (IMAGE, [
        nn.MaxPool2d(2), nn.MaxPool2d(3, 2, 1), nn.MaxPool2d(2, ceil_mode=True), nn.MaxPool2d((2, 1), 1, dilation=2),
        nn.AdaptiveMaxPool2d((2, 3)), lambda x: F.max_pool2d(x, 2, return_indices=True)[0],
        lambda x: F.max_pool2d(x.relu() - 1, 3, padding=1),
    ]),
    "average pooling": (IMAGE, [
        nn.AvgPool2d(2), nn.AvgPool2d(3, 2, 1), nn.AvgPool2d(3, 2, 1, count_include_pad=False),
        nn.AvgPool2d(3, 2, 1, ceil_mode=True), nn.AvgPool2d(2, divisor_override=3), nn.AdaptiveAvgPool2d(1),
        nn.AdaptiveAvgPool2d((3, None)), lambda x: x.mean((2, 3)), lambda x: x.sum((1, -1), keepdim=True), torch.mean,
    ]),
    "upsampling": ((1, 1, 3, 4), [
        nn.Upsample(scale_factor=2), nn.Upsample((4, 7), mode="nearest-exact"), nn.UpsamplingBilinear2d(scale_factor=2),
        nn.Upsample(scale_factor=2, mode="bilinear"), nn.Upsample(scale_factor=(1.7, 1.1), mode="bilinear"),
        nn.Upsample((2, 5), mode="bilinear"), nn.Upsample((1, 3), mode="bilinear", align_corners=True),
        nn.Upsample(scale_factor=1.5, mode="bilinear", recompute_scale_factor=True),
    ]),
    "norms": (IMAGE, [
        fitted(nn.BatchNorm2d(2)), fitted(nn.BatchNorm2d(2, affine=False)), nn.Dropout(), nn.Dropout2d(inplace=True),
        lambda x: x.type_as(KERNEL) + KERNEL[0, 0, 0, 0].float().type_as(x),
        nn.Identity(), lambda x: x + x, lambda x: torch.sub(x, x[:, :1], alpha=3), lambda x: 1 - x / 3,
        lambda x: -0.1 * x, lambda x: KERNEL[0, 0, 0, :, None, None] * x + 2, lambda x: x / torch.arange(1, 5),
    ]),
    "moves": ((1, 2, 3, 2), [
        lambda x: torch.cat([x, x.relu(), x], 1), lambda x: torch.cat([torch.ones(1, 2, 3, 1), x], -1),
        lambda x: x[..., 1:-1, ::2], lambda x: x.narrow(2, 1, 2), lambda x: F.pad(x, (1, -1, 0, 2), value=3),
        nn.ZeroPad2d(1), nn.ReplicationPad2d((1, 0, 0, 1)), lambda x: x.permute(0, 2, 3, 1).reshape(x.size(0), -1),
        lambda x: torch.stack(x.chunk(2, 1)[::-1], -1),
        nn.Sequential(nn.Flatten(), nn.Unflatten(1, (4, 1, 3)), nn.PixelShuffle(2)),
        lambda x: x.flip(2).roll(1, 3)[:, [1, 0]], lambda x: torch.cat([x[:, :0], x], 1),
        nn.Unfold(2, padding=1), lambda x: x.masked_fill(torch.eye(3, 2) > 0, 5).tril(),
    ]),
    "aliasing": (IMAGE, [through_a_view, into_zeros, Forward(lambda x, c: c(c(x).relu_()), nn.Conv2d(2, 2, 1))]),
}  # fmt: skip


def exactly(term, x):
    point = Point({}, {"x": read([Fraction(entry) for entry in x])})
    return np.vectorize(float)(Evaluator(point)(term.node))


def autograd_jacobian(module, x):
    return torch.autograd.functional.jacobian(lambda x: module(x.clone()).flatten(), x).flatten(1).numpy()


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("family", FAMILIES)
def test_operators_and_expressions_agree_with_pytorch(family):
    shape, branches = FAMILIES[family]
    module, generator = side_by_side(*branches).double().eval(), torch.Generator().manual_seed(1)
    example, x = torch.randn(2, *shape, generator=generator).double()
    net = from_torch(module, example)
    frame, expected, flat = net.operators(x), module(x).detach().numpy(), x.numpy().ravel()
    jacobian = autograd_jacobian(module, x)
    close = {"rtol": 0, "atol": 1e-6 if family == "aliasing" else 1e-12}  # its canvas is float32

    np.testing.assert_allclose(frame.dual @ (frame.basis.T @ flat) + frame.offset, expected, **close)
    np.testing.assert_allclose(frame.jacobian @ np.eye(flat.size), jacobian, **close)
    np.testing.assert_allclose(frame.basis @ (frame.dual.T @ np.eye(expected.size)), jacobian.T, **close)
    np.testing.assert_allclose(exactly(net(lm.Vector("x", flat.size)), flat), expected, **close)


@pytest.fixture(scope="module")
def unet():
    torch.manual_seed(6)  # one at which a signal reaches the bottleneck
    return from_torch(MODELS["UNet"](depth=2, base=1).eval(), torch.randn(1, 1, 4, 4))


def test_a_unet_has_a_block_for_the_bottleneck_and_each_skip(unet):
    bottleneck, *skips = unet.cut
    assert (bottleneck, unet.shape(bottleneck)) == ("bottom.5", (1, 4, 1, 1))
    assert [edge.tail for edge in skips] == ["down.1.5", "down.0.5"]


@pytest.mark.parametrize("cut", [None, ["input"], ["head"], ["down.0.2"], [("down.0.5", "cat#2"), "pool"]])
def test_operator_blocks_are_the_blocks_of_the_frame(unet, cut):
    x = np.random.default_rng(0).integers(-8, 9, 16) / 4
    numeric, exact = unet.operators(x, cut), unet.frame(lm.Vector("x", 16), cut)
    np.testing.assert_allclose(numeric.offset, exactly(exact.offset, x), atol=1e-12)
    for ours, theirs in zip(numeric.blocks, exact.blocks, strict=True):
        for side in ("basis", "dual"):
            operator, matrix = getattr(ours, side), exactly(getattr(theirs, side), x)
            np.testing.assert_allclose(operator @ np.eye(operator.shape[1]), matrix, atol=1e-12)
            np.testing.assert_allclose(operator.T @ np.eye(operator.shape[0]), matrix.T, atol=1e-12)


def test_a_claim_with_too_many_masks_to_expand_is_still_tested(unet):
    frame = unet.frame(x := lm.Vector("x", 16))
    claim = lm.Theorem("frame", then=unet(x) == frame.dual @ frame.basis.T @ x + frame.offset)
    assert lm.check(claim, effort="quick").verdict.holds


def test_matrices_too_large_to_write_out_are_defined_alike(monkeypatch):
    monkeypatch.setattr(layers, "MOST_WRITTEN", 0)
    module = nn.Sequential(
        nn.Conv2d(2, 4, (2, 3), (1, 2), (1, 1), (2, 1), groups=2),
        nn.AvgPool2d((3, 1), 2, (1, 0), count_include_pad=False),
        fitted(nn.BatchNorm2d(4)),
        nn.ConvTranspose2d(4, 1, 2, 2, output_padding=(1, 0)),
        nn.Linear(2, 1),
    )
    x = torch.randn(2, 2, 3, 3).double()
    net = from_torch(module.double().eval(), x)
    np.testing.assert_allclose(exactly(net(lm.Vector("x", 36)), x.flatten().tolist()), module(x).detach().flatten())


def test_averages_and_written_numbers_are_exact():
    net = from_torch(Forward(lambda x: F.leaky_relu(0.1 * F.avg_pool1d(x, 3), 0.01)), torch.ones(1, 3))
    assert Evaluator(Point({}))((net([-1, 0, 0]) == [Fraction(-1, 3000)]).node) is True


def test_claims_about_an_imported_network():
    module = nn.Sequential(nn.Conv1d(1, 1, 2, bias=False), nn.MaxPool1d(2), nn.LeakyReLU(0.5))
    module[0].weight.data = torch.tensor([[[3.0, -4.0]]])
    net, x = from_torch(module, torch.ones(1, 3)), lm.Vector("x", 3)
    frame = net.frame(x)
    claims = [
        lm.Theorem("frame", then=net(x) == frame.dual @ frame.basis.T @ x, expect="proved"),
        lm.Theorem("lipschitz", then=lm.lipschitz(net(x), x) == 5),
        lm.Theorem("odd", then=net(-x) == -net(x), expect="refuted"),
    ]
    assert all(lm.check(claim, effort="quick", diagnose=False).as_expected for claim in claims)


def test_ties_and_kinks_go_the_way_of_autograd():
    module, x = side_by_side(nn.MaxPool2d(2), nn.ReLU(), nn.LeakyReLU()), torch.zeros(1, 2, 4).double()
    net, expected = from_torch(module, x), autograd_jacobian(module, x)
    frame = net.frame(lm.Vector("x", 8))
    np.testing.assert_array_equal(net.operators().jacobian @ np.eye(8), expected)
    np.testing.assert_array_equal(exactly(frame.dual @ frame.basis.T, [0] * 8), expected)


def prelu(*slopes):
    layer = nn.PReLU(len(slopes))
    layer.weight.data = torch.tensor(slopes)
    return layer


def test_piecewise_linear_activations_are_exact_on_and_between_their_knots():
    bounds = torch.tensor([[-1.0], [0.5]])
    module = side_by_side(
        nn.ReLU6(), nn.ReLU6(inplace=True), F.relu6, nn.Hardtanh(-3, 0.5), F.hardtanh_, prelu(0.25), prelu(-2.0, 0.5),
        nn.RReLU(0.25, 0.75), nn.Hardsigmoid(inplace=True), nn.Threshold(0.5, -3), nn.Softshrink(), nn.Hardshrink(),
        torch.abs_, lambda x: x.clamp(-1, 6), lambda x: x.clamp_(max=0), lambda x: x.clip(bounds, bounds + 1),
        lambda x: x.clamp(-torch.inf, 1), lambda x: torch.minimum(x, bounds + 0.1), lambda x: x.max(1)[0],
        lambda x: torch.maximum(x, 0.1 - x.flip(1)), lambda x: torch.min(x[:, :1] + 0.1, x), lambda x: x.amax((0, 2)),
    ).double().eval()  # fmt: skip
    x = torch.tensor([[[-4, -3, -1, -0.5, 0, 0.25], [0.5, 1, 1.5, 3, 6, 7]]]).double()
    net, v, flat = from_torch(module, x), lm.Vector("x", 12), x.numpy().ravel()
    expected, jacobian = module(x).detach().numpy(), autograd_jacobian(module, x)
    numeric, exact, copied = net.operators(), net.frame(v), Network(net.graph)

    assert not net.frozen
    for found in (net(v), copied(v), exact.dual @ (exact.basis.T @ v) + exact.offset):
        np.testing.assert_allclose(exactly(found, flat), expected, rtol=0, atol=1e-14)
    np.testing.assert_allclose(numeric.dual @ (numeric.basis.T @ flat) + numeric.offset, expected, rtol=0, atol=1e-14)
    for found in (numeric.jacobian @ np.eye(12), exactly(exact.dual @ exact.basis.T, flat)):
        np.testing.assert_allclose(found, jacobian, rtol=0, atol=1e-8)  # autograd has a sixth in float32


def test_claims_see_an_activation_saturate_far_from_the_example():
    net, x = from_torch(nn.ReLU6(), torch.ones(1)), lm.Vector("x", 1)
    claims = [
        lm.Theorem("bounded", then=net(x) <= 6, expect="proved"),
        lm.Theorem("a-relu", then=net(x) == lm.relu(x), expect="refuted"),
    ]
    assert all(lm.check(claim, effort="quick", diagnose=False).as_expected for claim in claims)
    with pytest.raises(lm.SpecError, match="no one mask"):
        net.mask(net.sink, x)


def by_hand(x):
    scores = x @ x.mT / 2 + torch.full((4, 4), -torch.inf).triu(1)
    return (scores - scores.amax(-1, keepdim=True)).softmax(-1) @ x


def gated_in_place(x):
    x[:, 0] *= x[:, 1].sigmoid()
    return x


CONTEXT = torch.randn(2, 3, 3).double()
FROZEN = {
    "statistics": [
        fitted(nn.InstanceNorm1d(4, affine=True)), fitted(nn.GroupNorm(2, 4)), fitted(nn.LayerNorm((4, 3))),
        nn.LayerNorm(3, elementwise_affine=False), fitted(nn.RMSNorm(3)), nn.BatchNorm1d(4, track_running_stats=False),
    ],
    "gates": [
        nn.SiLU(inplace=True), nn.GELU(), nn.GELU("tanh"), nn.Mish(), nn.Hardswish(), nn.ELU(), nn.SELU(), nn.CELU(2),
        nn.Softplus(), nn.Sigmoid(), torch.tanh_, nn.GLU(1), lambda x: torch.sigmoid(x) * x,
        lambda x: 0.5 * x * (1 + torch.erf(x / 2**0.5)), lambda x: x * F.hardsigmoid(x.mean(-1, keepdim=True)),
        lambda x: x * F.gelu(x.flip(1)), lambda x: torch.where(x > 0, x, x / 4), lambda x: x.relu() ** 2,
        gated_in_place,
    ],
    "attention weights": [
        Forward(lambda x, heads: heads(x, x, x)[0], nn.MultiheadAttention(3, 3, batch_first=True)), by_hand,
        lambda x: F.scaled_dot_product_attention(x, x, x, is_causal=True),
        lambda x: x + F.scaled_dot_product_attention(x, CONTEXT, CONTEXT),
        lambda x: x - torch.einsum("bij,bjk->bik", (x @ CONTEXT.mT).softmax(-1), CONTEXT),
    ],
    "positions": [
        lambda x: F.max_unpool1d(*F.max_pool1d(x, 3, return_indices=True), 3), lambda x: x.gather(1, x.argsort(1)),
    ],
    "factors": [
        lambda x: x.addcmul(x, x), lambda x: x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6),
        F.normalize, nn.Softsign(),
        lambda x: (lambda variance, mean: (x - mean) / variance.sqrt())(*torch.var_mean(x, -1, keepdim=True)),
    ],
}  # fmt: skip


@pytest.mark.parametrize("kind", FROZEN)
def test_a_frozen_frame_gives_the_output_and_the_true_jacobian_and_takes_no_claims(kind):
    module = side_by_side(*FROZEN[kind]).double().eval()
    example, x = torch.randn(2, 2, 4, 3, generator=torch.Generator().manual_seed(1)).double()
    x[0, 0, 0], x[0, 1, 0] = 0, 1e-12
    net, v = from_torch(module, example), lm.Vector("x", 24)
    frame, expected, jacobian = net.operators(x), module(x).detach().numpy(), autograd_jacobian(module, x)

    assert set(frame.frozen.values()) == {kind} and len(frame.frozen) >= len(FROZEN[kind])
    np.testing.assert_allclose(frame.dual @ (frame.basis.T @ x.numpy().ravel()) + frame.offset, expected, atol=1e-12)
    np.testing.assert_allclose(frame.jacobian @ np.eye(24), jacobian, atol=1e-8)
    np.testing.assert_allclose(frame.jacobian.T @ expected, jacobian.T @ expected, atol=1e-7)
    frozen = frame.dual @ (frame.basis.T @ np.eye(24))
    np.testing.assert_allclose(frame.basis @ (frame.dual.T @ expected), frozen.T @ expected, atol=1e-10)
    assert (abs(frozen - jacobian).max() > 0.1) == (kind != "positions")

    ways = [net, net.frame, lambda v: net.frame(), lambda v: net(lm.Matrix("X", 24, 2)), Network(net.graph)]
    for way in [*ways, functools.partial(net.value, net.sink), functools.partial(net.mask, net.sink)]:
        with pytest.raises(lm.SpecError, match=f"claims about this module are refused.* its {kind} frozen"):
            way(v)


def test_the_gate_is_what_is_frozen_and_the_jacobian_sees_through_detach():
    x, gate = torch.tensor([-1.0, 2.0]).double(), torch.tensor([-1.0, 2.0]).double().sigmoid().numpy()
    net = from_torch(side_by_side(F.silu, lambda x: x.detach().sigmoid() * x), x)
    with torch.inference_mode():
        frame = net.operators()
        np.testing.assert_allclose(frame.dual @ (frame.basis.T @ np.ones(2)), [*gate] * 2)
        np.testing.assert_allclose(frame.jacobian @ np.ones(2), [*gate * (1 + x.numpy() * (1 - gate))] * 2)


def test_further_arguments_are_held_fixed_in_their_own_precision():
    class Timed(nn.Module):
        def forward(self, x, time, scale):
            return {"sample": scale * x + (time.float() * torch.arange(3, dtype=torch.float32).exp()).sin()}

    net = from_torch(Timed(), (torch.zeros(3), torch.tensor(500), 2))
    assert not net.frozen and (net.operators().offset == net.module_output(np.zeros(3))).all()


def test_the_module_and_the_example_are_left_as_they_are():
    module = nn.Sequential(Forward(input_overwritten), fitted(nn.BatchNorm1d(2)), nn.Dropout())
    example, random_state = torch.randn(SIGNAL), torch.get_rng_state()
    state, original = copy.deepcopy(module.state_dict()), example.clone()
    with pytest.warns(UserWarning, match="is in training mode"):
        net = from_torch(module, example)
    assert all(part.training for part in module.modules())
    torch.testing.assert_close((module.state_dict(), example), (state, original), rtol=0, atol=0)
    assert torch.equal(torch.get_rng_state(), random_state)
    assert torch.get_default_dtype() is torch.float32
    np.testing.assert_allclose(net.module_output(net.example), module.eval()(example).detach().flatten(), atol=1e-5)


def test_a_module_that_insists_on_float32():
    module = Forward(lambda x, layer: {"out": layer(x.float())}, nn.Linear(3, 2))
    net = from_torch(module, (torch.ones(3),))
    assert net.epsilon == torch.finfo(torch.float32).eps
    np.testing.assert_array_equal(net.operators().jacobian @ np.eye(3), module.parts[0].weight.detach())


@pytest.mark.parametrize("norm", [nn.RMSNorm(8), Forward(lambda x: F.rms_norm(x, [8]))], ids=["module", "function"])
def test_an_rms_norm_keeps_the_epsilon_of_its_own_precision(norm):
    example = 1e-4 * torch.arange(8.0)
    expected = torch.autograd.functional.jacobian(norm, example)
    np.testing.assert_allclose(from_torch(norm, example).operators().jacobian @ np.eye(8), expected, atol=0.01)


def test_a_module_that_is_another_function_in_float64_gets_a_warning():
    with pytest.warns(UserWarning, match="in torch.float32 the module's output differs"):
        from_torch(Forward(lambda x: x / (x.norm() + torch.finfo(x.dtype).eps)), torch.tensor([1e-7, 2e-7]))


@pytest.mark.parametrize("scale", [1e160, 1e-170])
def test_the_figures_of_a_module_whose_square_is_past_the_floats(scale):
    found = inspect(from_torch(Forward(lambda x: x * scale), torch.ones(4).double()))
    assert [found.jacobian_norm / scale, found.gain / scale] == pytest.approx([1, 1])


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.calls = 0

    def forward(self, x):
        self.calls += 1
        return x * 2 if torch.compiler.is_exporting() else x * self.calls * 3


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (nn.Sequential(nn.ReLU(), nn.Sequential(nn.Softmax(1))), r"softmax in '1.0' \(Softmax\)"),
        (Forward(lambda x: x + 2 * x.exp_()), r"exp in the module \(Forward\) at .*test_from_torch.py:\d+"),
        (Forward(lambda x: torch.where(x > 0, x, x.exp() - 1)), "import exp in"),
        (Forward(lambda x: x + x.sin()), "sin .* not among the layers"),
        (Forward(lambda x: F.conv1d(x, x)), "conv1d .* weights depend on the input"),
        (Forward(lambda x: x.clamp(1, 0)), "clamp .* lower bound is not below"),
        (Forward(lambda x: x[x > 0]), "index .* makes a size"),
        (Forward(lambda x: F.scaled_dot_product_attention(x, x, x, dropout_p=0.5)), "attention .* random"),
        (nn.Sequential(*[nn.ReLU()] * 20_000), "more than 10,000 operations"),
        (Forward(lambda x: F.dropout(x)), "dropout .* random"),
        (Forward(lambda x: x + torch.randn(7)), "randn .* random"),
        (Forward(lambda x: x.long().double()), "torch.int64"),
        (Forward(lambda x: x if x.sum() > 0 else -x), r"test_from_torch.py:\d+: its control flow depends"),
        (Forward(lambda x: (x, x)), "one output tensor"),
        (Forward(torch.ones_like), "does not depend on its input"),
        (nn.Linear(3, 3), "fails on the example: RuntimeError"),
        (nn.LazyLinear(3), "call it once first"),
        (Counting(), "differs from the module's own output"),
        (torch.relu, "must be a torch.nn.Module"),
    ],
)
def test_refusals_name_the_cause_and_the_place(module, message):
    with pytest.raises(lm.SpecError, match=message):
        from_torch(module, torch.ones(SIGNAL))


@pytest.mark.parametrize("example", [[1.0, 2.0], torch.ones(2).long(), torch.tensor([float("nan")]), torch.ones(0)])
def test_bad_examples(example):
    with pytest.raises(lm.SpecError, match="the example must"):
        from_torch(nn.ReLU(), example)
