"""What a report says about one claim, as sections of lines. Each format only decides how a line looks."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lemmata.audit.results import FAILING, Json, Result, Violation, corrected_by
from lemmata.language.core.expr import expr
from lemmata.language.core.node import Kind, Node, Op
from lemmata.language.printing import declarations
from lemmata.language.printing.iterates import Iterates, Update
from lemmata.language.printing.latex import RELATIONS, definition, latex, names_in
from lemmata.language.printing.laws import random_variables
from lemmata.language.printing.symbols import symbol
from lemmata.language.theorem import Case, Claim, Theorem, Verdict, propositions
from lemmata.language.training import Experiment
from lemmata.reader.claims import Edit, Link
from lemmata.reader.source.document import Location
from lemmata.report import wording
from lemmata.report.analysis import constants
from lemmata.report.functions import outline as functions
from lemmata.report.values import Formula, entry, formula
from lemmata.symbolic.kernel.evaluate.complexes import joined

MOST_DEFINITIONS = 30
MOST_ENTRIES_LISTED = 6
AROUND_AN_EDIT = 60  # characters of a long line, on either side
DIFF = ("− ", "+ ")  # what a line of a repair starts with, before and after the edit


class Code(NamedTuple):
    text: str


Part = str | Verdict | Code | Formula  # a plain string is always text, never markup
Line = Sequence[Part]


class Section(NamedTuple):
    title: str
    lines: Sequence[Line]


def _sections(sections: dict[str, Iterable[Line]]) -> list[Section]:
    listed = (Section(title, [line for line in lines if any(line)]) for title, lines in sections.items())
    return [section for section in listed if section.lines]


def _typeset(node: Node) -> Formula:
    return Formula(latex(node), repr(node))


def _joined(parts: Iterable[Part], separator: str = ", ") -> list[Part]:
    return [each for part in parts for each in (separator, part)][1:]


def with_code(words: str) -> list[Part]:
    """An engine's words, in which backticks quote an expression."""
    return [Code(part) if k % 2 else part for k, part in enumerate(re.split("`([^`]+)`", words))]


def with_latex(words: str) -> list[Part]:
    """The reader's words, in which dollars quote the author's LaTeX."""
    return [Code(part) if k % 2 else part for k, part in enumerate(re.split(r"\$([^$]+)\$", words))]


def case_shown(result: Result) -> Case | None:
    """The case of the witness or the family, or else the first."""
    if not isinstance(result.claim, Theorem):
        return None
    fault = result.witness or next((each for each in result.certificates if "family" in each), {})
    cases, wanted = result.claim.cases, fault.get("case")
    return next((case for case in cases if case.parameters == wanted), cases[0])


def iterates_of(case: Case | None) -> Iterates:
    return Iterates([*case.statement.given, case.statement.then, *case.steps] if case else [])


def _restated(result: Result, stored: Formula) -> Formula:
    """A proposition of the claim that a result has as text, with the names that the statement gives its recurrences."""
    case = case_shown(result)
    iterates = iterates_of(case)
    nodes = (*case.statement.nodes, *case.steps) if case and iterates.names else ()
    found = (node for node in nodes if node.kind is Kind.TRUTH and repr(node) == stored.text)
    return next((_typeset(iterates(node)) for node in found), stored)


def corrections(result: Result, results: Iterable[Result]) -> list[Result]:
    """The claims that correct this one, and hold."""
    return [other for other in results if other.verdict.holds and result.id in corrected_by(other.claim)]


def near(location: Location, link: Link) -> str:
    """A place, as seen from a link."""
    return f"line {location.first}" if location.file == link.location.file else f"{location.file}:{location.first}"


def about(claim: Claim) -> list[Section]:
    if isinstance(claim, Link):
        context = ([f"{near(cue.location, claim)}: ", *with_latex(cue.text)] for cue in claim.context)
        return _sections({"Written": [[Code(" ".join(claim.written.split()))]], "Context": context})
    corrects = corrected_by(claim)
    return _sections(
        {
            "Source": [[claim.source]],
            "Reading": [[" ".join(claim.note.split())]],
            "Corrects": [_joined(map(Code, corrects))],
            "Uses": [_joined(map(Code, [*(used.id for used in claim.uses), *claim.uses_lemmas]))],
        }
    )


def statement(result: Result) -> list[Section]:
    if isinstance(result.claim, Experiment):
        return _experiment(result.claim)
    if (case := case_shown(result)) is None or not isinstance(result.claim, Theorem):
        return []
    stated, count = case.statement, len(result.claim.cases)
    parts = stated.then.args if stated.then.op is Op.AND else [stated.then]
    plain = [size for size in stated.sizes if size.data[1:] == (1, None)]
    others = sorted((size for size in stated.sizes if size not in plain), key=declarations.is_signed)
    others += [*declarations.variables_of(stated), *stated.functions]
    iterates = iterates_of(case)
    names = [size.name for size in plain]
    leaves = [Formula(", ".join(map(symbol, names)) + r" \ge 1", ", ".join(names) + " >= 1")] if names else []
    leaves += [Formula(declarations.declaration(leaf), declarations.declaration_text(leaf)) for leaf in others]
    laws = random_variables(stated.nodes)
    leaves += [Formula(declarations.distribution(each), declarations.distribution_text(each)) for each in laws]
    return _sections(
        {
            "Case": [[f"{wording.assignment(case.parameters)} (one of {count})"]] if case.parameters else [],
            "There is": constants.quantifiers(stated),
            "For all": [["sizes " * any(not declarations.is_signed(n) for n in stated.sizes), *_joined(leaves, "; ")]],
            "Given": ([_typeset(iterates(hypothesis))] for hypothesis in stated.given),
            "Then": ([_typeset(iterates(part))] for part in parts),
            "Where": _where([*stated.given, stated.then, *case.steps], iterates),
        }
    )


def _experiment(experiment: Experiment) -> list[Section]:
    training = experiment.training
    goal, throughout = ([each.node for each in propositions(p)] for p in (experiment.goal, experiment.throughout))
    moves = [(f"{w!r} moves along ", expr(direction).node) for w, direction in training.update.items()]
    moves += [] if training.loss is None else [(f"{training.optimiser} on ", training.loss.node)]
    plan = f"{wording.counted(training.runs, 'run')} of {wording.counted(training.steps, 'step')}, rate {training.rate}"
    return _sections(
        {
            "Sizes": [_joined(_equation(size.node.name, n) for size, n in training.sizes.items())],
            "Training": [
                [plan + " (deep effort changes these)" * bool(training.deep)],
                *((words, _typeset(node)) for words, node in moves),
            ],
            "At the end": ([_typeset(node)] for node in goal),
            "Throughout": ([_typeset(node)] for node in throughout),
            "Where": _where([*goal, *throughout, *(node for _, node in moves)], Iterates([])),
        }
    )


def _where(roots: Sequence[Node], iterates: Iterates) -> list[Line]:
    updates = list(iterates.updates())
    roots = [*map(iterates, roots), *(value for update in updates for _, value in (update.start, update.step))]
    named = (node for node in names_in(roots) if node not in iterates.names.values())
    defined = dict.fromkeys(Formula(definition(n), f"{n!r} = {n.args[0]!r}") for n in named)
    lines = [*map(_update, updates), *([each] for each in defined)]
    left_out = len(lines) - MOST_DEFINITIONS
    return [*lines[:MOST_DEFINITIONS], [f"and {left_out} more" * (left_out > 0)]]


def _update(update: Update) -> Line:
    def defining(entry: Node, value: Node) -> Formula:
        same = latex(entry) == latex(value)
        return Formula(latex(entry) if same else rf"{latex(entry)} \;:=\; {latex(value)}", f"{entry!r} = {value!r}")

    t, first, last = map(_typeset, update.time)
    times = Formula(rf"{t.latex} = {first.latex}, \ldots, {last.latex}", f"{t.text} = {first.text}, ..., {last.text}")
    return [defining(*update.step), " for ", times, ", from ", defining(*update.start)]


def _equation(name: str, value: object) -> Formula:
    written = formula(value)
    return Formula(f"{symbol(name)} = {written.latex}", f"{name} = {written.text}")


def _numbers(witness: Json) -> list[Line]:
    """A witness's case and sizes, its values, and a line for each law."""
    case = [f"case {wording.assignment(witness['case'])}"] if witness.get("case") else []
    sizes = _joined([*case, *(_equation(name, n) for name, n in witness["sizes"].items())])
    lines: list[Line] = [sizes, _equations(witness["values"])]
    for name, law in witness.get("laws", {}).items():
        for value, weight in zip(law["points"], law["weights"], strict=True):
            lines.append([_equation(name, value), " with probability ", formula(weight)])
    return [line for line in lines if line]


def _equations(values: Json) -> list[Part]:
    return _joined(_equation(name, value) for name, value in joined(values).items())


def _functions(witness: Json, violation: Violation | None = None) -> list[Line]:
    instances = not (violation and violation.instance) and witness.get("instances")  # a violation shows them itself
    return [
        *functions.lines(witness),
        *([["with the bound variables at ", *_equations(instances)]] if instances else []),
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
    bound = _equations({**violation.indices, **violation.instance})
    part = _restated(result, Formula(violation.latex, violation.text))
    sections: dict[str, Iterable[Line]] = {"Fails": [[part, "   for " * bool(bound), *bound]]}
    if violation.relation:
        sections |= {"Sides": [["left: ", formula(violation.left)], ["right: ", formula(violation.right)]]}
    if entries := violation.entries:
        lines: list[Line] = [[f"{wording.counted(len(entries), 'position')}, counted from 0:"]]
        lines += [[f"{list(at)} would need ", needed(violation, at)] for at in entries[:MOST_ENTRIES_LISTED]]
        sections["Wrong entries"] = [*lines, ["…" * (len(entries) > MOST_ENTRIES_LISTED)]]
    return sections


def _steps(result: Result) -> Iterator[Line]:
    for k, step in enumerate(result.steps):
        yield [f"{k + 1}. ", step.verdict, ": ", _restated(result, Formula(step.latex, step.text))]
        if step.verdict in (*FAILING, *wording.UNSETTLED):
            first = "This is the first faulty step. " if k == result.first_faulty_step else ""
            yield [first + wording.sentence(wording.scope(result, step))]
        if step.witness and any(step.witness.values()):
            yield from _after(["Its witness: "], step.witness)


def _repairs(result: Result) -> Iterator[Line]:
    for repair in result.repairs:
        edit = "this edit" if len(repair.changes) == 1 else "these edits"
        edit = edit if any(before for before, _ in repair.changes) else "this hypothesis"
        words = [f"With {edit} it is "] if repair.changes else [*with_code(repair.text), ": then it is "]
        yield [*words, repair.verdict, f" ({repair.scope}):"]
        for texts, typeset in zip(repair.changes, repair.changes_latex, strict=False):
            yield from ((sign, Formula(*pair)) for sign, *pair in zip(DIFF, typeset, texts, strict=True) if pair[1])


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
    iterates = iterates_of(case)
    given = {repr(node): iterates(node) for node in case.statement.given} if case else {}
    for hypothesis in result.hypotheses:
        stated = _typeset(given[hypothesis.text]) if hypothesis.text in given else Code(hypothesis.text)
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


def evidence(result: Result) -> list[Section]:
    """The witness and the diagnosis."""
    assumes, witness = "Assumes" if result.verdict.holds else "Missing hypothesis", result.witness
    case = case_shown(result)
    point = [*_numbers(witness), *_functions(witness, result.violation)] if witness else []
    return _sections(
        {
            "Witness": [*point, *constants.regardless(result, case)],
            "Family": constants.family_lines(result.family) if result.family else [],
            "Constant": constants.values(result, case),
            "Ratios": constants.ratios(result, case),
            **(_violation(result, result.violation) if result.violation else {}),
            assumes: ([Code(condition)] for condition in result.assumes),
            "Steps": _steps(result),
            "Repairs": _repairs(result),
            "Holds if": (
                [*with_latex(text), "; then it is ", each.verdict]
                for text, each in zip(result.holds_if, result.rescues, strict=True)
            ),
            "Repair": _edits(result),
            "Hypotheses": _hypotheses(result),
            "Leans on": ([Code(used), ", which is ", verdict] for used, verdict in result.leans_on.items()),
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


def titled(claim: Claim) -> str:
    """The title, to follow the id in a sentence."""
    return f", “{claim.title}”" if claim.title else ""


def headline(result: Result) -> Line:
    """What is wrong, in one sentence."""
    violation, witness, step = result.violation, result.witness, result.first_faulty_step
    if step is not None and result.verdict.holds:
        return [f"The conclusion stands, but step {step + 1} of its printed proof is {result.steps[step].verdict}."]
    if result.family and not result.as_read:
        case = case_shown(result)
        subject = f"At {wording.assignment(case.parameters)}, it " if case and case.parameters else "It "
        return [subject, *constants.failure(result.family)]
    if result.as_read or not violation or not witness or violation.relation in ("", "!="):
        return [wording.sentence(wording.scope(result))]
    alike: dict[int, list[str]] = {}
    for name, n in witness["sizes"].items():
        alike.setdefault(n, []).append(name)
    where: list[Part] = [wording.assignment(witness["case"])] if witness.get("case") else []
    where += [
        Formula(" = ".join([*map(symbol, names), str(n)]), " = ".join([*names, str(n)])) for n, names in alike.items()
    ]
    at = violation.entries[0] if violation.entries else ()
    subject = f"entry {list(at)}" if at else "it"
    opening = ["At ", *_joined(where), f", {subject}"] if where else [subject.capitalize()]
    return [*opening, " would need ", needed(violation, at), "."]


def outline(result: Result) -> list[Section]:
    return [*about(result.claim), *statement(result), verdict(result), *evidence(result)]


def as_text(part: Part) -> str:
    return part.text if isinstance(part, Code | Formula) else str(part)


def plain(result: Result) -> str:
    sections = [*about(result.claim), *statement(result), verdict(result, explained=False), *evidence(result)]
    width = max(len(section.title) for section in sections)
    lines = [f"{result.id}: {result.claim.title}" if result.claim.title else result.id]
    for title, body in sections:
        rows = (row for line in body for row in "".join(map(as_text, line)).split("\n"))
        lines += [f"  {'' if k else title:{width}}  {row}" for k, row in enumerate(rows)]
    return "\n".join(lines)
