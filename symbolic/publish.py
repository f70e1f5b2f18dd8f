"""Proves the lemmas of a topic from their sources, and stores those that the kernel accepts."""

from __future__ import annotations

import importlib
import json
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lemmata.symbolic.kernel import library as store
from lemmata.symbolic.kernel.axioms import axioms, goals_proving
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.lemma import Lemma
from lemmata.symbolic.kernel.library import names_in
from lemmata.symbolic.kernel.proof import check, closes
from lemmata.symbolic.library import catalogue
from lemmata.symbolic.library.catalogue import TOPICS, Library, entry_for, library
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.scripts import GapError, Script


def sources(topic: str) -> list[Lemma]:
    return list(importlib.import_module(f"lemmata.symbolic.library.topics.{topic}").lemmas())


def proofs_of(lemma: Lemma, before: Library) -> list[Step]:
    """A proof of each goal that makes the lemma true. Its steps are for the conclusion, and for all that it needs."""

    def search(goal: Goal) -> Step | None:
        return prove(goal, Attempt(library=before))

    *needs, goal = goals_proving(lemma.statement)
    scripted = Script(goal, search, before, {}).run
    return [
        *(search(each) or Script(each, search, before, {}).run(lemma.defined) for each in needs),
        scripted(lemma.steps),
    ]


def publish(topic: str, report: Callable[[Lemma, GapError], None], afresh: bool = False) -> None:
    """A stored proof is kept while it checks. A lemma without a proof is reported, and is not stored."""
    old = store.stored_proofs(topic) if (store.STORE / f"{topic}.xz").exists() and not afresh else {}
    entries, earlier = store.entries(), TOPICS[: TOPICS.index(topic)]
    names = [name for name in library() if name in axioms() or entries[name]["topic"] in earlier]
    proved: dict[str, list[Step]] = {}
    for lemma in sources(topic):
        goals, proofs = goals_proving(lemma.statement), old.get(lemma.name, [])
        if not (len(proofs) == len(goals) and set(names_in(proofs)) <= set(names) and all(map(closes, goals, proofs))):
            try:
                proofs = proofs_of(lemma, Library(names))
            except GapError as gap:
                report(lemma, gap)
                continue
            for goal, proof in zip(goals, proofs, strict=True):
                check(goal, proof)
        entries[lemma.name], proved[lemma.name] = entry_for(lemma, topic, proofs), proofs
        names.append(lemma.name)
        _forget(store.stored_statement, catalogue.lemma_named)
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(entries[name], separators=(',', ':'))}" for name in proved)
    _write(store.STORE / f"{topic}.json", f"{{\n{lines}\n}}\n".encode())
    _write(store.STORE / f"{topic}.xz", lzma.compress(json.dumps(proved, separators=(",", ":")).encode()))
    _forget(store.entries, store.stored_proofs, library)


def _forget(*caches: Any) -> None:
    for cache in caches:
        cache.cache_clear()


def _write(path: Path, content: bytes) -> None:
    """All at once, since an audit may be reading it."""
    (draft := path.with_suffix(".new")).write_bytes(content)
    draft.replace(path)
