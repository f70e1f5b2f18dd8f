"""What is wrong with a claim, and what mends it, in plain sentences."""

from __future__ import annotations

from lemmata.audit.results import FAILING, Json, Repair, Result, StepResult, Violation
from lemmata.language.printing.symbols import symbol
from lemmata.language.theorem import Case, Verdict
from lemmata.report import wording
from lemmata.report.analysis import constants
from lemmata.report.card.parts import Code, Line, Part, Reference, as_text, equations, joined
from lemmata.report.card.related import Related, holding
from lemmata.report.card.statement import case_shown
from lemmata.report.values import Formula, entry, formula, shape_of

LONGEST_QUOTED = 70  # characters of a formula in a sentence
LONGEST_POINT = 40
_INSTEAD = {"<=": "more than", "<": "not less than", ">=": "less than", ">": "not more than"}


def headline(result: Result) -> Line:
    """What is wrong: in the spec's words if it has any, and else from the evidence."""
    if result.claim.fault and result.verdict in FAILING:
        return [" ".join(result.claim.fault.split())]
    if (step := result.first_faulty_step) is not None and result.verdict.holds:
        faulty = Reference(f"step {step + 1} of its printed proof", result.id, step)
        return ["The conclusion stands, but ", faulty, f" is {result.steps[step].verdict}."]
    return failure(result, quote=True)


def failure(result: Result, step: StepResult | None = None, *, quote: bool = False) -> Line:
    """How a claim or one of its steps fails. With `quote`, the part that fails is named if it is short."""
    found, as_read = step or result, result.as_read and not step
    if result.family and not as_read and not step:
        case = case_shown(result)
        subject = f"At {wording.assignment(case.parameters)}, it " if case and case.parameters else "It "
        return [subject, *constants.failure(result.family)]
    violation, scope = found.violation, wording.scope(result, step)
    if as_read or not violation or not violation.relation or not found.witness:
        return [wording.sentence("the shapes do not fit: " * (found.verdict is Verdict.ILL_FORMED) + scope)]
    where = _where(found.witness, violation)
    part = Formula(violation.latex, violation.text)
    quoted: Line = [part, " fails: "] if quote and len(part.text) <= LONGEST_QUOTED else []
    clause = [*quoted, *_sides(violation)]
    if where:
        return ["At ", *where, ", ", *clause]
    return [wording.capitalised(clause[0]), *clause[1:]] if isinstance(clause[0], str) else clause


def _where(witness: Json, violation: Violation) -> list[Part]:
    """The case and the sizes, and the values too if they are a few numbers."""
    alike: dict[int, list[str]] = {}
    for name, n in witness["sizes"].items():
        alike.setdefault(n, []).append(name)
    where: list[Part] = [wording.assignment(witness["case"])] if witness.get("case") else []
    for n, names in alike.items():
        where.append(Formula(" = ".join([*map(symbol, names), str(n)]), " = ".join([*names, str(n)])))
    values = {**witness["values"], **violation.instance}
    simple = not (witness.get("laws") or witness.get("functions") or any(shape_of(x)[1:] for x in values.values()))
    simple &= len("".join(map(as_text, equations(values)))) <= LONGEST_POINT
    return joined([*where, *equations({**(values if simple else {}), **violation.indices})[::2]])


def _sides(violation: Violation) -> list[Part]:
    if violation.relation == "!=":
        return ["the two sides are equal."]
    at = violation.entries[0] if violation.entries else ()
    left, right = (formula(entry(side, at)) for side in (violation.left, violation.right))
    subject = f"in entry {list(at)} " * bool(at) + "the left side is "
    if violation.relation in _INSTEAD:
        return [subject, left, f", which is {_INSTEAD[violation.relation]} the right side, ", right, "."]
    return [subject, left, " and the right side is ", right, "."]


def remedy(result: Result, related: Related) -> Line:
    """The first faulty step of a claim that fails, and its correction or else its first repair."""
    if result.verdict not in FAILING:
        return []
    sentences: list[list[Part]] = []
    if (step := result.first_faulty_step) is not None:
        sentences.append([Reference(f"Step {step + 1} of its proof", result.id, step), " is the first that fails."])
    for correction in (corrections := related.corrections(result.id)):
        sentences.append([f"It {holding(correction.verdict)} as corrected in ", Code(correction.id), "."])
    if result.repairs and not corrections and not result.claim.fault:
        sentences.append(_repaired(result.repairs[0], case_shown(result)))
    return [part for sentence in sentences for part in (" ", *sentence)][1:]


def _repaired(repair: Repair, case: Case | None) -> list[Part]:
    opening = f"{'That case' if case and case.parameters else 'It'} {holding(repair.verdict)}"
    pairs = [[*map(Formula, *pair)] for pair in zip(repair.changes_latex, repair.changes, strict=False)]
    if not pairs or pairs[2:] or any(len(each.text) > LONGEST_QUOTED for pair in pairs for each in pair):
        return [f"{opening} after a repair, which is given with its witness."]
    clauses: list[list[Part]] = [
        [" if ", after]
        if not before.text
        else [" with ", after, " in place of ", before]
        if after.text
        else [" without ", before]
        for before, after in pairs
    ]
    where = " in its hypotheses" * bool(repair.given and repair.changes[0][0])
    return [opening, *[part for clause in clauses for part in (" and", *clause)][1:], f"{where}."]


def finding(result: Result, related: Related) -> Line:
    """Both, or nothing if nothing is wrong."""
    if result.verdict not in FAILING and not (result.verdict.holds and result.first_faulty_step is not None):
        return []
    mends = remedy(result, related)
    return [*headline(result), " " * bool(mends), *mends]
