"""The constants of a claim, the family that refutes it and the ratios that were found, as lines of a report."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmata.audit import wording
from lemmata.audit.results import Finding, HypothesisResult, Json, Result
from lemmata.language.printing.declarations import dependencies
from lemmata.language.printing.latex import latex
from lemmata.language.printing.symbols import symbol
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Theorem, Verdict
from lemmata.report.values import Formula

MOST_RATIOS = 6  # of one curve, in a line of text
RATIO = "Each is the least constant that does at the points tried, or the reciprocal of one that must be small"

Line = list[str | Formula]


def _listed(formulas: Sequence[Formula]) -> Line:
    parts: Line = [part for each in formulas for part in (", ", each)]
    return parts[1:]


def _equations(values: Json) -> Line:
    return _listed([Formula(each["latex"], f"{name} = {each['text']}") for name, each in values.items()])


def quantifiers(statement: Statement) -> Iterator[Line]:
    """What follows "There is"."""
    for constant in statement.constants:
        positive = Formula(f"{latex(constant)} > 0", f"{constant!r} > 0")
        ending = "such that" if constant is statement.constants[-1] else "and"
        if names := [Formula(symbol(name), name) for name in dependencies(constant, statement)]:
            yield ["a constant ", positive, ", depending only on ", *_listed(names), f", {ending}"]
        else:
            yield ["an absolute constant ", positive, f" {ending}"]


def _in_case(case: Case | None) -> str:
    return " (in the case that the verdict names)" * bool(case and case.parameters)


def values(result: Result, case: Case | None) -> list[Line]:
    how = "" if result.verdict is Verdict.PROVED else " was tried"
    return [[*_equations(result.constants), how, _in_case(case)]] if result.constants else []


def regardless(result: Result, case: Case | None) -> list[Line]:
    """A witness gives each constant the value 1, which needs a word."""
    names = [Formula(latex(c), repr(c)) for c in case.statement.constants] if case and result.witness else []
    return [["The fault is the same for any value of ", *_listed(names), "."]] if names else []


def moves(family: Json) -> bool:
    """Whether its points differ. Otherwise one point fails for every constant."""
    parameter = rf"(?<![\w']){re.escape(family['parameter'])}(?![\w'])"
    return any(re.search(parameter, each["text"]) for each in family["values"].values())


def _range(family: Json) -> Formula:
    name, least = family["parameter"], family["from"]
    return Formula(rf"{symbol(name)} \ge {least}", f"{name} >= {least}")


def family_lines(family: Json) -> list[Line]:
    point = _equations(family["values"])
    if not moves(family):
        return [point, [f"It fails {'there ' * bool(point)}for every value of the constant."]]
    return [
        [*point, ", for each integer ", _range(family)],
        ["There it would need ", Formula(**family["needs"]), ", and no constant keeps up with that."],
    ]


def failure(family: Json) -> Line:
    """The rest of a sentence about the claim."""
    point = _equations(family["values"])
    if not moves(family):
        return ["fails", " at " * bool(point), *point, " for every value of the constant."]
    return ["would need ", Formula(**family["needs"]), " at ", *point, ", for every ", _range(family), "."]


def family_without(hypothesis: HypothesisResult, cases: Sequence[Case]) -> Json | None:
    """The family that shows a hypothesis to be needed. Only its certificate is stored."""
    for certificate in (each for each in hypothesis.certificates if "family" in each):
        from lemmata.audit.explain.constants import with_constants

        for statement in (case.statement.without(hypothesis.position) for case in cases):
            if statement.digest == certificate["statement"]:
                return with_constants(statement, certificate, Finding(Verdict.PROVED, "")).family
    return None


class Curve(NamedTuple):
    along: str
    at: Sequence[int]
    ratios: Sequence[float | None]  # only the last may be None, which stands for unbounded
    grows: bool
    of_a_family: bool  # otherwise it follows one or more of the claim's sizes

    @property
    def trend(self) -> str:
        where = "along a family of points" if self.of_a_family else f"as {self.along} grows"
        if self.ratios[-1] is None:
            return f"The ratio is unbounded, or past the reach of floats, {where}"
        if len(self.at) < 3:
            return f"The ratio could not be followed {where}"
        return f"The ratio {'keeps growing' if self.grows else 'seems bounded'} {where}"


def curves(result: Result) -> list[Curve]:
    """The growing ones first. That along a family is left out where a size shows as much, or the family is a point."""
    cases = result.claim.cases if isinstance(result.claim, Theorem) else ()
    sizes, found = {n.name for case in cases for n in case.statement.sizes}, []
    for each in (each for each in result.ratios if each["at"]):
        end = [*each["ratios"], None].index(None) + 1  # after that, floats overflow
        of_a_family = sizes.isdisjoint(each["along"].split(" = "))
        found.append(Curve(each["along"], each["at"][:end], each["ratios"][:end], each["grows"], of_a_family))
    if any(each.grows and not each.of_a_family for each in found) or (result.family and not moves(result.family)):
        found = [each for each in found if not each.of_a_family]
    return sorted(found, key=lambda each: not each.grows)


def _ratio(x: float | None) -> str:
    return "unbounded" if x is None else f"{x:.0f}" if 100 <= x < 1e6 else f"{x:.3g}"


def ratios(result: Result, case: Case | None) -> Iterator[Line]:
    for curve in (found := curves(result)):
        kept = sorted({round(k * (len(curve.at) - 1) / (MOST_RATIOS - 1)) for k in range(MOST_RATIOS)})
        numbers = ", ".join(_ratio(curve.ratios[k]) for k in kept)
        at = ", ".join(wording.doubled(curve.at[k]) for k in kept)
        yield [f"{curve.trend}: {numbers} at {curve.along} = {at}."]
    if found:
        yield [f"{RATIO}{_in_case(case)}."]
