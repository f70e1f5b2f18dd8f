"""What the provers for scalars, matrices by cases and inequalities prove, and which certificates they refuse."""

import copy
import json

import pytest
from near_misses import CASES, GREEN, SCALARS, SECOND, SQUARES, a, b, band, d, k, matrix, statement_of
from textbook import TEXTBOOK, E, S, n, s, u, x, y

import lemmata as lm
from lemmata.language.core.construct import FALSE, make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Op
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.proof import RULES, closes, definedness, goal_of
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics import squares
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.theorems.goel2018 import loss, patch_matrix

TRUE_CLAIMS = SCALARS | CASES | TEXTBOOK


def goal_for(given, then, **sizes):
    return goal_of(statement_of(given, then), then.node, sizes)


def steps_in(proof):
    return [proof, *(step for part in proof.get("then", []) for step in steps_in(part))]


def as_stored(proof):
    return json.loads(json.dumps(proof))


@pytest.mark.parametrize("name", TRUE_CLAIMS)
def test_a_true_claim_is_proved_at_all_sizes(name):
    goal = goal_for(*TRUE_CLAIMS[name])
    assert closes(goal, as_stored(prove(goal, Attempt())))


@pytest.mark.parametrize("name", SQUARES)
def test_a_polynomial_inequality_is_a_sum_of_squares(name):
    goal = goal_for(*SQUARES[name], n=4, m=2)
    assert closes(goal, as_stored(squares.prove(goal, Attempt())))


def test_a_positive_polynomial_that_is_no_sum_of_squares_is_left_alone():
    assert squares.prove(goal_for([], a**4 * b**2 + a**2 * b**4 + 1 >= 3 * a**2 * b**2), Attempt()) is None


@pytest.mark.parametrize(
    "theorem", [loss.lemma_1, loss.mean_step, patch_matrix.figure_1, patch_matrix.lemma_a_corrected], ids=repr
)
def test_a_claim_of_a_paper_is_proved(theorem):
    [case] = theorem.cases
    assert prove(goal_of(case.statement, case.statement.then, {}), Attempt(steps=case.steps))


def test_a_printed_inverse_is_preferred_to_lemmas_that_cover_only_some_sizes():
    product = SECOND @ GREEN == lm.eye(n)
    partial = [statement_of([n == 1], SECOND @ inverse == lm.eye(n)) for inverse in (lm.eye(n) / 2, SECOND / 4)]
    claim = statement_of([], lm.inv(SECOND)[0, 0] == n / (n + 1))
    proof = prove(goal_of(claim, claim.then, {}, partial), Attempt(steps=(product.node,)))
    assert proof["that"] == dump([product.node])


def test_contradictory_sizes_are_found():
    assert prove(goal_for([3 * d < n, n // d < 3], lm.Prop(FALSE)), Attempt())


def test_a_proof_lists_the_lemmas_that_it_needs_and_no_others():
    proof = prove(goal_for(*TEXTBOOK["bilinear form"]), Attempt())
    used = {step["standard"] for step in steps_in(proof) if "standard" in step}
    assert used == {"singular-values/bilinear"}


@pytest.mark.parametrize(
    "statement",
    [
        statement_of([], band((0, 1), (500, 1)) @ band((0, 1), (500, -1)) == lm.eye(n)),
        statement_of(
            [], lm.eye(n) @ matrix(lambda i, j: lm.cases(((i == j) & (i != 120), 1), otherwise=0)) == lm.eye(n)
        ),
    ],
)
def test_a_failing_case_gives_its_sizes_however_large(statement):
    attempt = Attempt()
    assert prove(goal_of(statement, statement.then, {}), attempt) is None
    assert attempt.suspects[0]["n"] > 120


def test_the_sizes_of_a_failing_case_refute_the_claim():
    statement, attempt = patch_matrix.offsets_mended.cases[0].statement, Attempt()
    assert prove(goal_of(statement, statement.then, {}), attempt) is None
    assert judge(statement, Point(attempt.suspects[0])).outcome is Outcome.REFUTED


def tampered(goal, proof, rule, change):
    forged = copy.deepcopy(as_stored(proof))
    assert closes(goal, forged)
    change([step for step in steps_in(forged) if step["rule"] == rule][-1])
    return forged


@pytest.mark.parametrize(
    ("name", "rule", "change"),
    [
        ("green", "cases", lambda step: step["cases"].clear()),
        ("green", "cases", lambda step: [equations.clear() for _, equations in step["cases"]]),
        ("green", "cases", lambda step: step.update(cases=[[path, [[1]]] for path, _ in step["cases"]])),
        ("green", "cases", lambda step: step.update(digits={"n": "ι0"})),
        ("green", "support", lambda step: step["points"]["roots"].pop()),
        ("green", "support", lambda step: step.update(points=dump([a.node]))),
        ("ramp", "cases", lambda step: step.update(digits={})),
        ("cauchy-schwarz as products", "standard", lambda step: step.update(standard="norms/relu")),
        ("unit vectors", "standard", lambda step: step.update(standard="folklore")),
        ("unit vectors", "monomials", lambda step: step["facts"].pop(0)),
        ("unit vectors", "monomials", lambda step: step.update(z3=1)),
        ("half the energy", "pointwise", lambda step: step.update(mirror=False)),
    ],
)
def test_a_changed_certificate_is_rejected(name, rule, change):
    goal = goal_for(*TRUE_CLAIMS[name])
    assert not closes(goal, tampered(goal, prove(goal, Attempt()), rule, change))


def test_squares_cannot_have_negative_weights_or_leave_a_rest():
    def step(weight, *root):
        return {"rule": "squares", "sums": [[[weight, [], list(root)]]]}

    true, false = goal_for([], (a - 1) ** 2 >= 0), goal_for([], -((a - 1) ** 2) >= 0)
    [[(_, _, root)]] = squares.prove(true, Attempt())["sums"]
    assert closes(true, step("1", *root))
    assert not closes(true, step("2", *root))
    assert not closes(false, step("-1", *root))
    assert not closes(goal_for([], (a - 1) ** 2 > 0), step("1", *root))


def test_only_a_symmetric_law_is_mirrored():
    proof = {"rule": "pointwise", "which": 0, "mirror": True, "then": [{"rule": "monomials"}]}
    assert closes(goal_for([], E(x @ s) == 0), proof)
    assert not closes(goal_for([], E(x @ u) == 0), proof)


@pytest.mark.parametrize("right", [False, True])
def test_only_one_factor_of_a_product_is_sampled(right):
    goal = goal_for([], lm.total(x) * lm.total(y) == n * (x @ y))
    for which in range(2):
        proof = {"rule": "pointwise", "which": which, "right": right}
        assert not closes(goal, proof | {"then": [{"rule": "arithmetic"}] * 2})
    *_, left = RULES["pointwise"](goal, {"which": 0, "right": right})
    assert (lm.total(x) if right else lm.total(y)).node in left.claim.args[0].args


def test_a_point_that_is_listed_twice_counts_once():
    total = lm.Sum(0, n - 1, lambda i: lm.cases((i == 0, 1), otherwise=0))
    proof = {"rule": "support", "which": 0, "points": dump([lm.constant(0).node, (k - k).node])}
    proof["then"] = [{"rule": "arithmetic"}] * 2
    assert closes(goal_for([k >= 1], total == 1), proof)
    assert not closes(goal_for([k >= 1], total == 2), proof)


def test_a_matrix_is_symmetric_only_by_a_fact():
    claim = x @ S @ y == y @ S @ x
    assert closes(goal_for([lm.symmetric(S)], claim), {"rule": "monomials", "facts": [0]})
    assert not closes(goal_for([], claim), {"rule": "monomials"})


def test_what_cannot_be_computed_is_not_proved_to_have_a_value():
    unknown = make(Op.UNKNOWN, a.node, a.node, data="it cannot be computed")
    [condition] = definedness(make(Op.EQ, unknown, unknown))
    assert prove(Goal((), condition), Attempt()) is None
