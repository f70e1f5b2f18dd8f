"""What a report says about one claim, as sections of lines. Each format only decides how a line looks."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator

from lemmata.audit.results import FAILING, Json, Result, Violation, corrected_by
from lemmata.language.printing.latex import RELATIONS
from lemmata.language.theorem import Claim, Theorem
from lemmata.reader.claims import Edit, Link
from lemmata.reader.source.document import Location
from lemmata.report import wording
from lemmata.report.analysis import constants
from lemmata.report.card import sentences
from lemmata.report.card.parts import (
    DIFF,
    Code,
    Line,
    Section,
    Target,
    as_text,
    equation,
    equations,
    joined,
    sections,
    typeset,
    with_code,
    with_latex,
)
from lemmata.report.card.related import Related
from lemmata.report.card.statement import case_shown, restated, shorthand_of, statement
from lemmata.report.functions import outline as functions
from lemmata.report.values import Formula, entry, formula

MOST_ENTRIES_LISTED = 6
AROUND_AN_EDIT = 60  # characters of a long line, on either side
ALONE = Related()  # for a result that is shown without the others


def near(location: Location, link: Link) -> str:
    """A place, as seen from a link."""
    return f"line {location.first}" if location.file == link.location.file else f"{location.file}:{location.first}"


def about(claim: Claim) -> list[Section]:
    if isinstance(claim, Link):
        context = ([f"{near(cue.location, claim)}: ", *with_latex(cue.text)] for cue in claim.context)
        return sections({"Written": [[Code(" ".join(claim.written.split()))]], "Context": context})
    corrects = corrected_by(claim)
    return sections(
        {
            "Source": [[claim.source]],
            "Reading": [[" ".join(claim.note.split())]],
            "Corrects": [joined(map(Code, corrects))],
            "Uses": [joined(map(Code, [*(used.id for used in claim.uses), *claim.uses_lemmas]))],
        }
    )


def _numbers(witness: Json) -> list[Line]:
    """A witness's case and sizes, its values, and a line for each law."""
    case = [f"case {wording.assignment(witness['case'])}"] if witness.get("case") else []
    sizes = joined([*case, *(equation(name, n) for name, n in witness["sizes"].items())])
    lines: list[Line] = [sizes, equations(witness["values"])]
    for name, law in witness.get("laws", {}).items():
        for value, weight in zip(law["points"], law["weights"], strict=True):
            lines.append([equation(name, value), " with probability ", formula(weight)])
    return [line for line in lines if line]


def _functions(witness: Json, violation: Violation | None = None) -> list[Line]:
    instances = not (violation and violation.instance) and witness.get("instances")  # a violation shows them itself
    return [
        *functions.lines(witness),
        *([["with the bound variables at ", *equations(instances)]] if instances else []),
    ]


def _after(opening: Line, witness: Json) -> list[Line]:
    """A witness that ends a sentence. Its functions follow on lines of their own."""
    return [[*opening, *[part for line in _numbers(witness) for part in ("; ", *line)][1:]], *_functions(witness)]


def needed(violation: Violation, at: tuple[int, ...] = ()) -> Formula:
    """The false comparison of two numbers that the claim comes down to."""
    left, right = (formula(entry(side, at)) for side in (violation.left, violation.right))
    relation = violation.relation
    return Formula(f"{left.latex} {RELATIONS[relation]} {right.latex}", f"{left.text} {relation} {right.text}")


def _violation(result: Result, violation: Violation) -> dict[str, Iterable[Line]]:
    bound = equations({**violation.indices, **violation.instance})
    part = restated(result, Formula(violation.latex, violation.text))
    found: dict[str, Iterable[Line]] = {"Fails": [[part, "   for " * bool(bound), *bound]]}
    if violation.relation:
        found |= {"Sides": [["left: ", formula(violation.left)], ["right: ", formula(violation.right)]]}
    if entries := violation.entries:
        lines: list[Line] = [[f"{wording.counted(len(entries), 'position')}, counted from 0:"]]
        lines += [[f"{list(at)} would need ", needed(violation, at)] for at in entries[:MOST_ENTRIES_LISTED]]
        found["Wrong entries"] = [*lines, ["…" * (len(entries) > MOST_ENTRIES_LISTED)]]
    return found


def _steps(result: Result) -> Iterator[Line]:
    for k, step in enumerate(result.steps):
        yield [Target(f"{k + 1}. ", result.id, k), step.verdict, ": ", restated(result, Formula(step.latex, step.text))]
        if step.verdict in (*FAILING, *wording.UNSETTLED):
            first = "This is the first faulty step. " if k == result.first_faulty_step else ""
            yield [first, *sentences.failure(result, step)]
        if step.witness and any(step.witness.values()):
            same = step.witness == result.witness
            yield from [["Its witness is that of the claim."]] if same else _after(["Its witness: "], step.witness)


def _repairs(result: Result) -> Iterator[Line]:
    for repair in result.repairs:
        edit = "this edit" if len(repair.changes) == 1 else "these edits"
        edit += " in its hypotheses" * bool(repair.given)
        edit = edit if any(before for before, _ in repair.changes) else "this hypothesis"
        words = [f"With {edit} it is "] if repair.changes else [*with_code(repair.text), ": then it is "]
        yield [*words, repair.verdict, f" ({repair.scope}):"]
        for texts, sources in zip(repair.changes, repair.changes_latex, strict=False):
            yield from ((sign, Formula(*pair)) for sign, *pair in zip(DIFF, sources, texts, strict=True) if pair[1])


def _edits(result: Result) -> Iterator[Line]:
    if not isinstance(link := result.claim, Link):
        return
    for confirmed in result.edits:
        edit = link.edits[confirmed.position]
        yield [f"{near(edit.location, link)}: ", *with_code(edit.text), "; then it is ", confirmed.verdict]
        for sign, source in zip(DIFF, _changed(edit), strict=True):
            yield from ((sign, Code(line)) for line in textwrap.dedent(source).splitlines())


def _changed(edit: Edit) -> list[str]:
    """The source before and after. A whole paragraph may stand on one line, so what is far from the change is cut."""
    sources = [edit.before, edit.after]
    head = _shared_start(*sources)
    tail = _shared_start(*(source[head:][::-1] for source in sources))
    start, end = (n - AROUND_AN_EDIT if n > 2 * AROUND_AN_EDIT else 0 for n in (head, tail))
    return ["…" * bool(start) + source[start : len(source) - end] + "…" * bool(end) for source in sources]


def _shared_start(a: str, b: str) -> int:
    return next((k for k, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _hypotheses(result: Result) -> Iterator[Line]:
    case = case_shown(result)
    given = {repr(node): shorthand_of(result)(node) for node in case.statement.given} if case else {}
    for hypothesis in result.hypotheses:
        stated = typeset(given[hypothesis.text]) if hypothesis.text in given else Code(hypothesis.text)
        if hypothesis.status == "unneeded":
            yield [stated, " is not needed: the claim is proved without it."]
        elif hypothesis.status == "needed" and hypothesis.witness and any(hypothesis.witness.values()):
            yield from _after([stated, " is needed. Without it, the claim fails at "], hypothesis.witness)
        elif isinstance(result.claim, Theorem) and (family := constants.family_without(hypothesis, result.claim.cases)):
            yield [stated, " is needed. Without it, the claim ", *constants.failure(family)]
        elif hypothesis.status == "needed":
            yield [stated, " is needed."]
        else:
            yield [stated, ": without it, neither a proof nor a counterexample was found."]


def _values(result: Result) -> Iterable[Line]:
    if not result.witness:
        return []
    from lemmata.report.card.witnessed import values  # it brings in the evaluator, which a summary can do without

    return values(result)


def evidence(result: Result, related: Related = ALONE) -> list[Section]:
    """The witness and the diagnosis."""
    assumes, witness = "Assumes" if result.verdict.holds else "Missing hypothesis", result.witness
    case = case_shown(result)
    point = [*_numbers(witness), *_functions(witness, result.violation)] if witness else []
    return sections(
        {
            "Witness": [*point, *constants.regardless(result, case)],
            "Values": _values(result),
            "Family": constants.family_lines(result.family) if result.family else [],
            "Constant": constants.values(result, case),
            "Ratios": constants.ratios(result, case),
            **(_violation(result, result.violation) if result.violation else {}),
            assumes: ([Code(condition)] for condition in result.assumes),
            "Steps": _steps(result),
            "Correction": related.changes(result),
            "Repairs": _repairs(result),
            "Holds if": (
                [*with_latex(text), "; then it is ", each.verdict]
                for text, each in zip(result.holds_if, result.rescues, strict=True)
            ),
            "Repair": _edits(result),
            "Hypotheses": _hypotheses(result),
            "Leans on": related.leans_on(result),
            "Standard rules": [[", ".join(result.rules)]],
            "Axioms": [[", ".join(result.axioms)]],
            "Runs": ([f"{run['title']}: it diverged."] for run in result.training if run["diverged"]),
            "Clock": [["The time limit struck, so another run may get further." * result.clock_struck]],
        }
    )


def verdict(result: Result, *, explained: bool = True) -> Section:
    surprise = "" if result.as_expected else f" (its spec expects: {result.claim.expect})"
    meaning = [[" ".join(wording.meaning(result))]] if explained else []
    return Section("Verdict", [[result.verdict, surprise, ": ", wording.prose(wording.scope(result))], *meaning])


def verdict_for_authors(result: Result) -> Section:
    """Without what the spec expects, and without a scope that the witness repeats."""
    said = wording.meaning(result).means if result.violation else wording.prose(wording.scope(result))
    return Section("Verdict", [[result.verdict, ". " if result.violation else ": ", said]])


def finding(result: Result, related: Related = ALONE) -> list[Section]:
    return sections({"Fault": [sentences.finding(result, related)]})


def outline(result: Result, related: Related = ALONE, *, explained: bool = True) -> list[Section]:
    opening = [*finding(result, related), *about(result.claim), *statement(result)]
    return [*opening, verdict(result, explained=explained), *evidence(result, related)]


def plain(result: Result) -> str:
    # The verdict is a few lines down, so only the spec's own sentence adds anything.
    said = [section for section in outline(result, explained=False) if section.title != "Fault" or result.claim.fault]
    width = max(len(section.title) for section in said)
    lines = [f"{result.id}: {result.claim.title}" if result.claim.title else result.id]
    for title, body in said:
        rows = (row for line in body for row in "".join(map(as_text, line)).split("\n"))
        lines += [f"  {'' if k else title:{width}}  {row}" for k, row in enumerate(rows)]
    return "\n".join(lines)
