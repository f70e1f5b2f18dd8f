"""Every lemma is proved from what comes before it, and nothing is stored without a proof."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

import lemmata as lm
from lemmata.language.core.flat import dump
from lemmata.symbolic import publish
from lemmata.symbolic.kernel import library as store
from lemmata.symbolic.kernel import proof as kernel
from lemmata.symbolic.kernel.axioms import axioms
from lemmata.symbolic.kernel.goals import Goal, Rejected
from lemmata.symbolic.kernel.lemma import Lemma, S, T, c, n, v
from lemmata.symbolic.kernel.library import names_in
from lemmata.symbolic.kernel.proof import check_lemma, closes, left_by
from lemmata.symbolic.library.catalogue import TOPICS, entry_for, lemma_named, library
from lemmata.symbolic.library.topics import matrices
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics.attempt import Attempt

LEMMAS = [name for name in library() if name not in axioms()]
STALE = "run python docs/update_library.py"
x = lm.Vector("x", n)


def goal_for(then, *given):
    return Goal((), then.node).assuming(*(hypothesis.node for hypothesis in given))


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_is_proved_from_those_before_it(name):
    order = list(library())
    assert set(store.entries()[name]["uses"]) <= set(order[: order.index(name)]), STALE
    check_lemma(name)


@pytest.mark.parametrize("topic", TOPICS)
def test_the_store_holds_what_the_sources_state(topic):
    proofs = store.stored_proofs(topic)
    written = {each.name: entry_for(each, topic, proofs.get(each.name, [])) for each in publish.sources(topic)}
    stored = {name: entry for name, entry in store.entries().items() if entry["topic"] == topic}
    assert json.loads(json.dumps(written)) == stored, STALE


def test_every_stored_lemma_has_one_name_and_a_topic():
    assert len(library()) == len(axioms()) + sum(len(publish.sources(topic)) for topic in TOPICS)
    assert set(LEMMAS) == set(store.entries())


def test_no_name_is_withdrawn_and_no_statement_changes():
    released = json.loads(Path(__file__).with_name("released.json").read_bytes())
    assert {name: lemma.statement.digest for name, lemma in library().items()} == released


def test_the_manual_shows_the_library():
    script = runpy.run_path(str(Path(__file__).parents[3] / "docs" / "update_library.py"))
    manual = script["MANUAL"].read_text(encoding="utf-8")
    assert script["updated"](manual) == manual, STALE


@pytest.fixture
def add(monkeypatch, tmp_path):
    """Adds an entry to a topic of a copy of the store, as its author would. Returns the gaps in its proof."""
    monkeypatch.setattr(store, "STORE", shutil.copytree(store.STORE, tmp_path / "proved"))

    def added(lemma):
        before, gaps = matrices.lemmas(), []
        monkeypatch.setattr(matrices, "lemmas", lambda: [*before, lemma])
        publish.publish("matrices", lambda _, gap: gaps.append(str(gap)))
        return gaps

    yield added
    for cache in (store.entries, store.stored_statement, store.stored_proofs, library, lemma_named, kernel._applied):
        cache.cache_clear()


def test_one_entry_is_all_that_a_new_lemma_takes(add):
    goal = goal_for(lm.rank(T @ T @ T) >= 1, lm.orthogonal(T))
    steps = [lm.invertible(S @ S @ S)]
    assert not add(Lemma("rank/cube", lm.rank(S @ S @ S) == n, given=[lm.orthogonal(S)], steps=steps))
    step = {"rule": "standard", "standard": "rank/cube", "terms": dump([n.node, T.node])}
    assert closes(goal, step | {"then": [prove(left, Attempt()) for left in left_by(goal, step)]})
    assert "rank/cube" in library()


def test_a_false_entry_is_not_stored(add):
    [gap] = add(Lemma("wishful", lm.det(S + T) == lm.det(S) + lm.det(T)))
    assert "no proof of det(S + T)" in gap
    assert "wishful" not in library()
    assert prove(goal_for(lm.det(S + T) == lm.det(T) + lm.det(S)), Attempt()) is None


def test_a_stored_lemma_that_leans_on_itself_fails_its_check(add, monkeypatch):
    wishful = Lemma("circular", c * c == c)
    proofs = [{"rule": "standard", "standard": "circular", "terms": dump([c.node]), "then": [{"rule": "assumption"}]}]
    assert names_in(proofs) == ["circular"]
    store.entries()["circular"] = entry_for(wishful, "matrices", proofs)
    store.stored_proofs("matrices")["circular"] = proofs
    with pytest.raises(Rejected, match="no proof of circular"):
        check_lemma("circular")


def test_a_stored_lemma_is_about_no_law(add):
    about_a_law = Lemma("mean", lm.expectation(lm.RandomReal("X") ** 2) >= 0)
    store.entries()["mean"] = entry_for(about_a_law, "matrices", [])
    with pytest.raises(Rejected, match="about a law"):
        store.stored_statement("mean")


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
