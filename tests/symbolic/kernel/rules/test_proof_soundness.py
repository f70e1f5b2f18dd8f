"""Attacks on the algebraic provers. LEMMATA_NEAR_MISSES=3000 runs so many statements from each strategy."""

import json
import os
from collections import Counter

import near_identities
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from identities import OF_MATRICES, OF_SUMS
from near_identities import mutated, one_in, outcomes, pick, stated

from lemmata.language.core.errors import LimitError
from lemmata.symbolic import prove as search
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.evaluate.judge import Outcome
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.proof import closes, goal_of
from lemmata.symbolic.tactics.attempt import Attempt

COUNT = int(os.environ.get("LEMMATA_NEAR_MISSES", "40"))
ALGEBRAIC = ("logic", "rewriting", "reindexing", "composition", "induction")
MONOMIALS = {"rule": "monomials", "z3": 20_000}
examples = settings(
    max_examples=COUNT, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@pytest.fixture(autouse=True)
def algebra_alone(monkeypatch):
    monkeypatch.setattr(search, "GIVING_UP", (Rejected, LimitError))  # so that a tactic's bug shows
    tactics = [tactic for tactic in search.TACTICS if tactic.__module__.endswith(ALGEBRAIC)]
    monkeypatch.setattr(search, "TACTICS", [tactic for tactic in tactics if tactic.__name__ != "by_expansion"])


@pytest.mark.parametrize("strategy", ["textbook", "of_matrices", "of_sums"])
def test_nothing_that_a_point_breaks_is_proved(strategy):
    seen = Counter()

    @examples
    @given(getattr(near_identities, strategy)())
    def attack(statement):
        if proof := Prover(statement, Attempt()).for_all_sizes():
            wrong = {Outcome.REFUTED, Outcome.MISFIT} | (set() if None in proof["defined"] else {Outcome.UNDEFINED})
            assert wrong.isdisjoint(outcomes(statement))
        seen["proved" if proof else "broken" if Outcome.REFUTED in outcomes(statement, 6) else "open"] += 1

    attack()
    assert min(seen["proved"], seen["broken"]) >= COUNT // 10


@pytest.mark.parametrize("strategy", ["of_matrices", "of_sums"])
def test_multiplying_out_proves_nothing_that_a_point_breaks(strategy):
    seen = Counter()

    @examples
    @given(getattr(near_identities, strategy)())
    def attack(statement):
        goal = goal_of(statement, statement.then, {})
        step = MONOMIALS | {"facts": list(range(len(goal.facts)))}
        seen[closed := closes(goal, step)] += 1
        assert not closed or Outcome.REFUTED not in outcomes(statement)

    attack()
    assert seen[True] and seen[False]


@st.composite
def tampered(draw, part):
    """The certificate with one number changed, or one item of a list lost or doubled."""
    if isinstance(part, dict):
        key = pick(draw, [key for key in part if key != "rule"] or ["rule"])
        return {**part, key: draw(tampered(part[key]))}
    if isinstance(part, list) and part:
        k = pick(draw, range(len(part)))
        middle = pick(draw, [[], [part[k]] * 2]) if one_in(draw, 7) else [draw(tampered(part[k]))]
        return [*part[:k], *middle, *part[k + 1 :]]
    return pick(draw, [part + 1, -part, 0] if isinstance(part, int) else ["0", "2", "0001", [], [1]])


@pytest.mark.parametrize(
    "name", ["woodbury", "eigenvectors", "other inverse", "lagrange", "short filter", "stochastic"]
)
def test_no_certificate_fits_a_false_neighbour(name):
    true, seen = stated(*(OF_MATRICES | OF_SUMS)[name]), Counter()
    goal = goal_of(true, true.then, {})
    proof = json.loads(json.dumps(search.prove(goal, Attempt())))
    assert closes(goal, proof)

    @settings(examples, max_examples=COUNT // 2)
    @given(mutated(true), tampered(proof))
    def attack(neighbour, forgery):
        other = goal_of(neighbour, neighbour.then, {})
        seen["rejected"] += not closes(goal, forgery)
        if Outcome.REFUTED in outcomes(neighbour, 12):
            seen["false"] += 1
            assert not closes(other, proof) and not closes(other, forgery)

    attack()
    assert seen["rejected"] and seen["false"]
