"""What every report says in words."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lemmata.audit.results import Report, Result, StepResult
from lemmata.audit.wording import assignment as assignment
from lemmata.audit.wording import counted as counted
from lemmata.language.core.names import whole_name
from lemmata.language.theorem import Theorem, Verdict
from lemmata.language.training import Experiment

UNSETTLED = (Verdict.INCONCLUSIVE, Verdict.ERROR)
CAVEAT = (
    "Each verdict is about the statement shown here, which is one reading of the text audited. "
    "Where the two differ, the verdict says nothing about the text."
)


class Meaning(NamedTuple):
    means: str
    limit: str  # what it does not mean


MEANINGS = {
    Verdict.REFUTED: Meaning(
        "An exact point meets every hypothesis and breaks the conclusion; no rounding is involved.",
        "It does not mean that the idea is wrong, or that results which cite it are: a small change may mend it.",
    ),
    Verdict.ILL_FORMED: Meaning(
        "The shapes do not fit, at sizes that the hypotheses allow.",
        "It does not mean that what was intended is false.",
    ),
    Verdict.UNDEFINED: Meaning(
        "At an exact point that meets every hypothesis, the conclusion has no value.",
        "It does not mean that the conclusion is false where it has one.",
    ),
    Verdict.VACUOUS: Meaning(
        "The hypotheses are proved to contradict each other, at every size.",
        "It says nothing about the conclusion.",
    ),
    Verdict.PROVED: Meaning(
        "It holds for all real values, at all the sizes that it admits.",
        "It does not mean that the printed proof is right.",
    ),
    Verdict.PROVED_SMALL: Meaning(
        "It holds for all real values at the listed sizes, and no counterexample was found at larger ones.",
        "It is no proof for other sizes.",
    ),
    Verdict.TESTED: Meaning(
        "No counterexample was found among the counted samples that met the hypotheses.",
        "It is no proof: a rare counterexample can be missed.",
    ),
    Verdict.INCONCLUSIVE: Meaning("Nothing could be established.", "It is no evidence for or against the claim."),
    Verdict.CITED: Meaning("It cannot be checked by machine, and is taken from its source.", "Nothing was checked."),
    Verdict.ERROR: Meaning("The checker or the spec's own code failed.", "It says nothing about the mathematics."),
}


def meaning(result: Result) -> Meaning:
    if isinstance(result.claim, Experiment) and result.verdict is Verdict.TESTED:
        return Meaning("Every run met the goal, on data drawn from the seed.", "It says nothing about other draws.")
    if result.verdict is Verdict.TESTED and any(record.draws and record.samples for record in result.sizes):
        return Meaning(
            "Confidence intervals from simulation bore it out at the counted points, and ruled it out at none.",
            "It is no proof: a small error, or one far out in a tail, can be missed.",
        )
    if result.as_read:
        return Meaning("It fails as it was read, which may lack some of its hypotheses.", "It need not be an error.")
    means, limit = MEANINGS[result.verdict]
    if result.family:
        means = "It is proved that, whatever the constant, an exact point meets every hypothesis and breaks the claim."
    if result.verdict is Verdict.TESTED and (result.constants or result.ratios):
        limit = "It is no proof: a rare counterexample, or a ratio that grows very slowly, can be missed."
    cases = result.claim.cases if isinstance(result.claim, Theorem) else ()
    if any(whole_name(x.name) for case in cases for x in case.statement.variables):
        means = means.replace("all real values", "all real and complex values")
    return Meaning(means, limit)


def counts(results: Sequence[Result]) -> dict[Verdict, int]:
    """How many have each verdict, the failures first."""
    found = Counter(result.verdict for result in results)
    return {verdict: found[verdict] for verdict in MEANINGS if found[verdict]}


def tally(results: Sequence[Result]) -> str:
    parts = ", ".join(f"{n} {verdict}" for verdict, n in counts(results).items())
    return f"{counted(len(results), 'claim')}: {parts}." if results else "No claim was audited."


def scope(result: Result, step: StepResult | None = None) -> str:
    """The scope of a result or of one of its steps, without the folders of the machine that it ran on."""
    words, folder = (step or result).scope, os.path.dirname(result.claim.site)
    return words.replace(f"({folder}{os.sep}", "(") if folder else words


def prose(words: str) -> str:
    """An engine's words, with relations as they are printed."""
    for written, printed in (("<=", "≤"), (">=", "≥"), ("==", "="), ("!=", "≠")):
        words = words.replace(f" {written} ", f" {printed} ")
    return words.rstrip(".") + "."


def capitalised(words: str) -> str:
    first = words.partition(" ")[0]
    # A first word of one letter, or with a digit, is a variable.
    return words[0].upper() + words[1:] if first.isalpha() and first[1:] else words


def sentence(words: str) -> str:
    return prose(capitalised(words))


def conditions(report: Report) -> str:
    ending = " The audit was interrupted, and these are the claims that it finished." if report.interrupted else ""
    return f"Audited by lemmata with seed {report.seed}, at {report.effort} effort.{ending}"
