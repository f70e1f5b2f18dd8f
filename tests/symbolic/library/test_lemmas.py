"""Every lemma is proved from what comes before it, and no certificate can use one without its proof."""

import json
import re
import runpy
from pathlib import Path

import pytest

import lemmata as lm
from lemmata.language.core.flat import dump
from lemmata.symbolic.kernel.axioms import axioms, goals_proving
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.lemma import Lemma, S, T, c, n, v
from lemmata.symbolic.kernel.proof import closes, left_by
from lemmata.symbolic.library import catalogue, norms
from lemmata.symbolic.library.catalogue import TOPICS, library, stored_proofs
from lemmata.symbolic.prove import prove, with_lemma_proofs
from lemmata.symbolic.tactics.attempt import Attempt

LEMMAS = [name for name in library() if name not in axioms()]
STALE = "run python docs/update_library.py"
x = lm.Vector("x", n)


def goal_for(then, *given):
    return Goal((), then.node).assuming(*(hypothesis.node for hypothesis in given))


def names_in(proof):
    return set(re.findall(r'"standard": "([^"]+)"', json.dumps(proof)))


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_is_proved_from_those_before_it(name):
    lemma, order = library()[name], list(library())
    goals, proofs = goals_proving(lemma.statement), stored_proofs().get(name, [])
    assert names_in(proofs) <= set(order[: order.index(name)]), STALE
    assert len(proofs) == len(goals), STALE
    assert all(map(closes, goals, with_lemma_proofs(proofs))), STALE


@pytest.mark.parametrize("name", LEMMAS)
def test_a_step_that_only_names_a_lemma_checks_once_its_proof_is_added(name):
    statement = library()[name].statement
    goal = Goal((), statement.then).assuming(*statement.given)
    step = {"rule": "standard", "standard": name, "terms": dump(statement.leaves)}
    attempt = Attempt(search=lambda left: prove(left, Attempt()))
    on_trust = attempt.by(goal, step, last=lambda _: {"rule": "assumption"})
    assert not closes(goal, on_trust)
    [proof] = with_lemma_proofs({"proofs": [{"claim": on_trust}]})["proofs"]
    assert closes(goal, json.loads(json.dumps(proof["claim"])))


def test_no_two_entries_have_one_name():
    assert len(library()) == len(axioms()) + sum(len(topic.lemmas()) for topic in TOPICS)


def test_the_manual_shows_the_library():
    script = runpy.run_path(str(Path(__file__).parents[3] / "docs" / "update_library.py"))
    manual = script["MANUAL"].read_text(encoding="utf-8")
    assert script["updated"](manual) == manual, STALE


@pytest.fixture
def add(monkeypatch):
    """Adds an entry to a topic, as its author would."""

    def added(lemma):
        before = norms.lemmas()
        monkeypatch.setattr(norms, "lemmas", lambda: [*before, lemma])
        catalogue.library.cache_clear()

    yield added
    catalogue.library.cache_clear()


def test_one_entry_is_all_that_a_new_lemma_takes(add):
    goal = goal_for(lm.rank(T) >= 1, lm.pd(T))
    assert prove(goal, Attempt()) is None
    add(Lemma("rank/pd", lm.rank(S) == n, given=[lm.pd(S)], steps=[lm.invertible(S)]))
    assert "rank/pd" in names_in(prove(goal, Attempt()))


def test_a_false_entry_proves_nothing(add):
    add(Lemma("wishful", lm.det(S + T) == lm.det(S) + lm.det(T)))
    assert prove(goal_for(lm.det(S + T) == lm.det(T) + lm.det(S)), Attempt()) is None


def bringing(goal, then, *given, terms):
    """A step that brings its own lemma, with the best proof that can be found of each goal that it leaves."""
    statement = dump([*(hypothesis.node for hypothesis in given), then.node])
    step = {"rule": "standard", "standard": "triangle", "statement": statement, "terms": dump([t.node for t in terms])}
    return step | {"then": [prove(left, Attempt()) or {"rule": "assumption"} for left in left_by(goal, step)]}


def test_a_brought_lemma_must_be_true_and_have_a_value():
    goal = goal_for(lm.total(x) ** 2 >= 0)
    assert closes(goal, bringing(goal, c * c >= 0, terms=[lm.total(x)]))
    assert not closes(goal, bringing(goal, c >= 0, terms=[lm.total(x)]))
    assert not closes(goal, bringing(goal, c / c == 1, terms=[lm.total(x)]))


def test_a_brought_lemma_cannot_lean_on_the_facts_of_the_goal():
    goal = goal_for(-c >= 0, c >= 0)
    assert not closes(goal, bringing(goal, c >= 0, terms=[-c]))


def test_the_hypotheses_of_a_brought_lemma_must_be_shown():
    goal = goal_for(c >= 0)
    assert not closes(goal, bringing(goal, c >= 0, c >= 1, terms=[c]))


@pytest.mark.parametrize("statement", [[], [c], [lm.expectation(lm.RandomVector("r", n) @ v) ** 2 >= 0]])
def test_a_brought_lemma_is_about_sizes_and_variables(statement):
    step = {"rule": "standard", "statement": dump([part.node for part in statement]), "terms": dump([c.node])}
    assert not closes(goal_for(c * c >= 0), step | {"then": [{"rule": "arithmetic"}] * 2})
