"""How the claims of a report bear on each other: corrections, and what a proof leans on."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from lemmata.audit.results import FAILING, Result, corrected_by, is_printed
from lemmata.language.theorem import Case, Claim, Theorem, Verdict
from lemmata.report.card.parts import DIFF, Code, Line, Reference
from lemmata.report.card.statement import case_shown, comparable
from lemmata.report.values import Formula

_NUMBERED = re.compile(r"(?i)(theorem|lemma|proposition|corollary|claim|fact|remark|example|equation) \S+")


def name_of(claim: Claim) -> Reference:
    """As its paper's readers know it, such as "Lemma A"."""
    places = (part for part in claim.source.split(", ") if _NUMBERED.fullmatch(part) and is_printed(claim))
    return Reference(next(places, f"“{claim.title}”" if claim.title else claim.id), claim.id)


def holding(verdict: Verdict) -> str:
    """A verdict that holds, as a verb. Only a proof for all sizes earns "holds"."""
    return {Verdict.PROVED: "holds", Verdict.PROVED_SMALL: "holds at small sizes"}.get(verdict, "passes its tests")


def failing(verdict: Verdict) -> str:
    return "false" if verdict is Verdict.REFUTED else verdict.value


class Related:
    def __init__(self, results: Iterable[Result] = ()) -> None:
        self.results = {result.id: result for result in results}
        self._corrections = defaultdict[str, list[Result]](list)
        for result in (result for result in self.results.values() if result.verdict.holds):
            for id in corrected_by(result.claim):
                self._corrections[id].append(result)

    def corrections(self, id: str) -> Sequence[Result]:
        """The claims that correct this one, and hold."""
        return self._corrections.get(id, ())

    def leans_on(self, result: Result) -> Iterator[Line]:
        """The claims along its `uses` that fail or are cited. To use a correction is to lean on what it corrects."""
        used: dict[str, Claim] = {}
        pending = list(result.claim.uses)
        for claim in pending:
            if claim.id not in used:
                used[claim.id] = claim
                pending += claim.uses
        doubted = {id: (used.get(id), verdict) for id, verdict in result.leans_on.items()}
        for id in (id for claim in used.values() for id in corrected_by(claim)):
            if (printed := self.results.get(id)) and printed.verdict in FAILING and printed is not result:
                doubted[id] = printed.claim, printed.verdict
        for id, (source, verdict) in doubted.items():
            name = name_of(source) if source else Code(id)
            if verdict not in FAILING:
                yield [name, ", which is ", verdict]
                continue
            state = f", which is {failing(verdict)}" + " as printed" * bool(source and is_printed(source))
            mended = [Reference(f"{holding(each.verdict)} as corrected", each.id) for each in self.corrections(id)]
            yield [name, state, *([" and ", mended[0]] if mended else [])]

    def changes(self, result: Result) -> Iterator[Line]:
        """Each correction of a claim that fails, with the lines in which their statements differ."""
        case = case_shown(result)
        for correction in self.corrections(result.id) if result.verdict in FAILING else ():
            title = f" ({correction.claim.title})" * bool(correction.claim.title)
            yield [Code(correction.id), title, " is ", correction.verdict, "."]
            if case and isinstance(correction.claim, Theorem):
                other = max(correction.claim.cases, key=lambda each: _likeness(case, each))
                yield from _differences(comparable(case.statement, case.steps), comparable(other.statement))


def _likeness(case: Case, other: Case) -> tuple[int, int]:
    alike = sum(case.parameters.get(name) == value for name, value in other.parameters.items())
    return alike, -len(set(case.statement.nodes) ^ set(other.statement.nodes))


def _differences(old: dict[str, list[Formula]], new: dict[str, list[Formula]]) -> Iterator[Line]:
    for heading in old:
        removed, added = ([f for f in a[heading] if f not in b[heading]] for a, b in ((old, new), (new, old)))
        if heading == "where":  # a name that the correction does without has not changed
            redefined = {f.text.partition(" = ")[0] for f in added}
            removed = [f for f in removed if f.text.partition(" = ")[0] in redefined]
        pairs = _paired(removed, added)
        lone: list[Line] = [[DIFF[1], f] for f in added if f not in pairs.values()]
        paired: list[Line] = [line for a, b in pairs.items() for line in ((DIFF[0], a), (DIFF[1], b))]
        changed: list[Line] = [*paired, *lone, *((DIFF[0], f) for f in removed if f not in pairs)]
        yield from [[f"{heading}:"], *changed] * bool(changed)


def _paired(removed: Sequence[Formula], added: Sequence[Formula]) -> dict[Formula, Formula]:
    """Each line with the most alike of those that are left."""
    pairs, left = {}, list(added)
    for line in removed[: len(added)]:
        pairs[line] = max(left, key=lambda other: SequenceMatcher(None, line.text, other.text).ratio())
        left.remove(pairs[line])
    return pairs
