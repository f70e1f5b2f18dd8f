"""The kernel certifies counterexamples to the printed claims that were computed apart from the engines."""

import importlib
import pkgutil

import numpy as np
import pytest

import lemmata as lm
from lemmata.graph import encoder_decoder
from lemmata.language.statement import Statement
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, Outcome, allows, judge, misfit
from lemmata.symbolic.kernel.evaluate.point import Point, read
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.theorems import ye2019
from lemmata.theorems.ye2019 import convolutions, expressiveness, frames, landscape, layers, lipschitz
from lemmata.theorems.ye2019.notation import Loss, network, signal


def point(sizes, **values):
    return Point(sizes, {name: read(value) for name, value in values.items()})


def one_layer(f, g, m=1, T=1, **values):
    """One channel and identity pooling, with the encoder's taps f and the decoder's taps g."""
    sizes = {"m": m, "m_0": m, "m_1": m, "q": 1, "q_0": 1, "q_1": 1, "r": len(f), "T": T}
    return point(sizes, psi_1=[[f]], psi_tilde_1=[[g]], Phi_1=np.eye(m), Phi_tilde_1=np.eye(m), **values)


def outcome(theorem, at, case=0):
    return judge(theorem.cases[case].statement, at).outcome


def true(proposition, at):
    return Evaluator(at)(proposition.node) is True


PLAIN, SKIP = network(1, relu=True), network(1, skips=True, relu=True)
x = signal(PLAIN)


def test_the_filter_cannot_be_flipped_within_its_own_taps():
    at = point({"n": 3, "r": 2}, x=[1, 0, 0], psi=[0, 1])
    assert outcome(convolutions.eq_39, at) is Outcome.REFUTED
    assert outcome(convolutions.eq_39_corrected, at) is Outcome.HOLDS


def test_theorem_4_needs_its_channel():
    taps = {"psi_1": [[[1]]], "psi_2": [[[0], [1]]], "psi_tilde_1": [[[1]]], "psi_tilde_2": [[[1], [1]]]}
    at = point({"m": 1, "r": 1, "q_1": 1, "q_2": 2}, **taps)
    assert outcome(convolutions.theorem_4, at) is Outcome.REFUTED
    assert outcome(convolutions.theorem_4_corrected, at, case=1) is Outcome.HOLDS


@pytest.mark.parametrize("theorem", [layers.decoder_shape, layers.dual_filter_shape, convolutions.lemma_10])
def test_the_printed_shapes_fit_only_where_the_sizes_agree(theorem):
    statement = theorem.cases[0].statement
    even = {size.name: 1 for size in statement.sizes}
    uneven = even | {"q_1": 2, "n": 2}
    assert misfit([*statement.given, statement.then], even) is None
    assert allows(statement, uneven) and misfit([*statement.given, statement.then], uneven)


def test_a_haar_layer_meets_the_frame_conditions():
    haar = np.array([[[1, 1], [1, -1]]])
    for theorem, scale in [(frames.eq_43_plain, 4), (frames.eq_43, 8)]:
        pooling = {"Phi_1": np.eye(3), "Phi_tilde_1": np.eye(3)}
        sizes = {"m_0": 3, "m_1": 3, "q_0": 1, "q_1": 2, "r": 2}
        assert outcome(theorem, point(sizes, alpha=1, psi_1=haar, psi_tilde_1=haar / scale, **pooling)) is Outcome.HOLDS


@pytest.mark.parametrize("theorem", [expressiveness.eq_20, lipschitz.lemma_13])
def test_the_decoders_mask_is_neither_absent_nor_the_encoders(theorem):
    assert outcome(theorem, one_layer([1], [-1], x=[1])) is Outcome.REFUTED


@pytest.mark.parametrize(
    ("printed", "corrected", "net", "f", "g", "maps"),
    [
        (expressiveness.eq_28, expressiveness.eq_28_corrected, PLAIN, [1], [1], 2),
        (expressiveness.eq_28_doubled, expressiveness.eq_28_corrected, PLAIN, [1, 0], [2, -1], 6),
        (expressiveness.eq_32, expressiveness.eq_32_corrected, SKIP, [0, -1], [1, -1], 5),
    ],
)
def test_there_are_more_linear_maps_than_printed(printed, corrected, net, f, g, maps):
    at = one_layer(f, g, m=len(f))
    assert true(lm.linear_maps(net(x), x) == maps, at)
    assert (outcome(printed, at), outcome(corrected, at)) == (Outcome.REFUTED, Outcome.HOLDS)


@pytest.mark.parametrize(
    ("theorem", "net", "gain"), [(lipschitz.theorem_6_plain, PLAIN, 1), (lipschitz.theorem_6_skip, SKIP, 2)]
)
def test_the_lipschitz_constant_exceeds_the_gain_by_the_last_step_of_the_proof(theorem, net, gain):
    at = one_layer([1, 0], [1, -1], m=2, x=[2, 1])
    assert true((lm.lipschitz(net(x), x) == gain * lm.sqrt(2)) & (lm.gain(net(x), x) == gain), at)
    assert outcome(theorem, at) is Outcome.REFUTED
    assert [Evaluator(at)(step) for step in theorem.cases[0].steps] == [True, True, True, False]
    assert outcome(lipschitz.theorem_6_corrected, at, case=int(net is SKIP)) is Outcome.HOLDS


def test_the_gap_in_theorem_6_grows_with_the_filter():
    assert true(lm.lipschitz(PLAIN(x), x) > 100 * lm.gain(PLAIN(x), x), one_layer([1, 0], [1, -100], m=2))


@pytest.mark.parametrize(
    ("theorem", "f", "gradient", "bound"),
    [(landscape.lemma_7_lower, 2, 4, 16), (landscape.lemma_7_upper, 0.5, 0.25, 0.0625)],
)
def test_lemma_7_takes_the_wrong_layers_features(theorem, f, gradient, bound):
    at = one_layer([f], [1], X=[[1]], Y=[[0]])
    assert true(lm.constant([*Loss(PLAIN).lemma_7(level=1)]) == [bound, gradient, bound], at)
    assert (outcome(theorem, at), outcome(landscape.lemma_7_corrected, at)) == (Outcome.REFUTED, Outcome.HOLDS)


def test_a_zero_gradient_leaves_a_loss_although_the_ranks_are_full():
    f, g = np.array([[0, 1], [-1, -1], [1, 0]]), np.array([[0, 1, 1], [1, 0, 0]])
    at = point(
        {"m_0": 1, "m_1": 1, "r": 1, "q_0": 2, "q_1": 3, "T": 3},
        psi_1=f.T[..., None],
        psi_tilde_1=g[..., None],
        Phi_1=[[1]],
        Phi_tilde_1=[[1]],
        X=[[2, 2, -2], [1, 2, 1]],
        Y=[[2, 2, 1], [4, 0, 2]],
    )
    assert outcome(landscape.zero_loss, at) is Outcome.REFUTED
    assert true(Loss(PLAIN).C == 7, at)


def test_the_lower_bound_of_lemma_8_needs_the_shapes_that_only_its_proof_states():
    at = one_layer([1], [1], T=2, X=[[1, 2]], Y=[[4, 3]])
    statement = landscape.lemma_8_lower.cases[0].statement
    lower, gradient, _ = Loss(SKIP).lemma_8(1)
    assert true((gradient == 0) & (lower == 25), at)
    assert judge(statement, at).outcome is Outcome.UNMET
    bare = Statement(tuple(h for h in statement.given if not h.static), statement.then)
    assert judge(bare, at).outcome is Outcome.REFUTED


def test_theorem_9_holds_for_a_free_matrix_and_not_for_the_taps():
    at = one_layer([1], [1], m=2, X=[[1], [1]], Y=[[1], [3]])
    assert true(Loss(SKIP).C == 1, at)
    assert (outcome(landscape.theorem_9_tied, at), outcome(landscape.theorem_9, at)) == (Outcome.REFUTED, Outcome.HOLDS)


@pytest.mark.parametrize("name", ["lemma_7_corrected", "lemma_8_upper", "lemma_8_lower", "theorem_9"])
def test_the_bounds_on_the_gradient_are_proved_in_every_case(name):
    for case in getattr(landscape, name).cases:
        assert None not in Prover(case.statement, Attempt()).for_all_sizes()["defined"]


@pytest.mark.parametrize(("name", "needed"), [("lemma_8_lower", -1), ("theorem_9", -2), ("theorem_9", -1)])
def test_they_are_not_proved_without_the_shapes_or_the_ranks(name, needed):
    statement = getattr(landscape, name).cases[0].statement
    assert Prover(statement.without(len(statement.given) + needed), Attempt()).for_all_sizes() is None


def test_the_loss_takes_given_samples():
    net = encoder_decoder(1, relu=True, m=1, q=1, r=1, pooling=False)
    assert true(Loss(net, lm.constant([[1, -1]]), lm.constant([[0, 2]])).C == 20, one_layer([2], [3]))


def test_every_claim_says_what_it_is_where_it_is_printed_and_how_it_is_read():
    modules = [importlib.import_module(m.name) for m in pkgutil.iter_modules(ye2019.__path__, f"{ye2019.__name__}.")]
    bound = [item for m in modules for v in vars(m).values() for item in (v if isinstance(v, list) else [v])]
    claims = [item for item in bound if isinstance(item, lm.Theorem | lm.Cited)]
    assert len(claims) > 50
    for claim in claims:
        assert claim.id.startswith("ye2019/") and claim.title and claim.source and claim.note, claim
        assert (claim.corrects is not None) == claim.id.endswith("/corrected"), claim
