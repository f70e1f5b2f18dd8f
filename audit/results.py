"""Results as frozen data. Everything but `Result.claim` is plain enough to be stored as JSON."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints

from lemmata.language.theorem import Claim, Theorem, Verdict
from lemmata.language.training import Experiment

if TYPE_CHECKING:  # workers import this module, and know nothing of papers
    from lemmata.reader.claims import Paper

FORMAT = 1
Json = Mapping[str, Any]
WITNESSED = (Verdict.ILL_FORMED, Verdict.REFUTED, Verdict.UNDEFINED)  # the verdicts that one point shows
FAILING = (*WITNESSED, Verdict.VACUOUS)


@dataclass(frozen=True)
class SizeRecord:
    at: Mapping[str, int]  # it omits the sizes left symbolic
    method: str
    outcome: str  # "proved", "tested", "refuted", "undefined", "ill-formed", "vacuous" or "unmet"
    samples: int = 0  # that met the hypotheses, and were evaluated to the end
    slack: float | None = None  # the least relative room that an inequality had
    case: Json = field(default_factory=dict)
    trivial: bool = False  # if so, its samples do not count
    overflowed: int = 0  # further samples, lost because a float overflowed
    undecided: int = 0
    draws: int = 0  # of each mean that was simulated; its samples are then the points that the intervals confirmed
    width: float | None = None  # of the widest such interval for an equality, beside the size of its sides


@dataclass(frozen=True)
class Violation:
    """The part of the conclusion that fails at the witness, and its two sides there."""

    text: str
    latex: str
    relation: str = ""  # "==", "!=", "<=", "<", ">=" or ">"; empty if the part is no comparison
    left: Any = None  # a number as text, or nested lists of them; an irrational one is rounded and starts with "≈"
    right: Any = None
    entries: tuple[tuple[int, ...], ...] = ()  # where arrays break the relation, counted from 0
    indices: Mapping[str, int] = field(default_factory=dict)  # of the `forall`s around the part
    instance: Json = field(default_factory=dict)  # the same for real variables, under the names that `text` has


@dataclass(frozen=True)
class StepResult:
    text: str
    latex: str
    verdict: Verdict
    scope: str
    witness: Json | None = None
    violation: Violation | None = None
    certificates: tuple[Json, ...] = ()  # of its proof in each case
    check_at: str = ""  # as in `Finding`


@dataclass(frozen=True)
class Repair:
    text: str  # the edit in words, such as "replace `2*k - p - 1` by `2*k - p + 1`"
    verdict: Verdict
    scope: str
    changes: tuple[tuple[str, str], ...] = ()  # each part before and after; nothing is before an added hypothesis
    changes_latex: tuple[tuple[str, str], ...] = ()
    statement: str = ""  # the conclusion after the edit
    certificates: tuple[Json, ...] = ()  # of its proof, with the conclusion and any added hypothesis as "repaired"
    given: tuple[str, ...] = ()  # all the hypotheses after it, if it edits or adds one
    solved: Json | None = None  # what was solved for: its "kind" (factor or term), its "number" and its "powers"


@dataclass(frozen=True)
class HypothesisResult:
    """What happens to a claim that holds when one of its hypotheses is dropped."""

    position: int  # in `given`
    text: str
    status: str  # "unneeded" (proved without it), "needed" (see the witness) or "unknown" (nothing was found)
    witness: Json | None = None
    certificates: tuple[Json, ...] = ()  # of the proof without it in each case


@dataclass(frozen=True)
class Confirmed:
    """One of a link's rescues or edits, with which the engines find that it holds."""

    text: str
    position: int  # among the link's own
    verdict: Verdict
    scope: str
    certificates: tuple[Json, ...] = ()


@dataclass(frozen=True)
class Finding:
    """What the engines established about one statement, or about all the cases of one claim."""

    verdict: Verdict
    scope: str  # in words: what the verdict covers, or why it was reached and what to try
    seconds: float = 0.0
    witness: Json | None = None  # "sizes" and "values", and "laws", "functions", "instances" or "case"
    violation: Violation | None = None
    sizes: tuple[SizeRecord, ...] = ()
    assumes: tuple[str, ...] = ()  # conditions of definedness left open, or the hypotheses that the claim lacks
    implied: tuple[str, ...] = ()  # what the hypotheses assume unseen, by having a value
    rules: tuple[str, ...] = ()  # the library's lemmas and axioms that a proof applies
    axioms: tuple[str, ...] = ()  # those that it rests on, through its lemmas too
    certificates: tuple[Json, ...] = ()  # one for each case that has something to re-check
    steps: tuple[StepResult, ...] = ()
    repairs: tuple[Repair, ...] = ()
    hypotheses: tuple[HypothesisResult, ...] = ()
    training: tuple[Json, ...] = ()  # one for each run: "title", "diverged", "steps", "curves", "goals", "compared"
    clock_struck: bool = False
    search: str = ""  # which search found the witness
    misfit: str = ""  # the digest of the operation whose shapes do not fit
    doubt: Json | None = None  # a point that the kernel cannot decide, at which floats or simulation see it fail
    check_at: str = ""  # the call that judges that point
    constants: Json = field(default_factory=dict)  # the value found for each `SomeConstant`: "text" and "latex"
    family: Json | None = None  # that refutes it: the "parameter", "from" where, the "values", and what it "needs"
    ratios: tuple[Json, ...] = ()  # the largest found: "along" which size, "at" which values, "ratios", and "grows"

    @property
    def unneeded(self) -> tuple[int, ...]:
        return tuple(hypothesis.position for hypothesis in self.hypotheses if hypothesis.status == "unneeded")

    @property
    def first_faulty_step(self) -> int | None:
        """The position of the first step that is refuted, undefined or ill-formed."""
        return next((k for k, step in enumerate(self.steps) if step.verdict in WITNESSED), None)

    def stored(self) -> dict[str, Any]:
        return asdict(Finding(**{f.name: getattr(self, f.name) for f in fields(Finding)}))


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Finding):
    """A claim with what was found about it."""

    claim: Claim
    leans_on: Mapping[str, Verdict] = field(default_factory=dict)  # the failing or cited claims along its `uses`
    cached: bool = False
    may_lack_context: bool = False  # if so, a doubt is no surprise
    as_read: Verdict | None = None  # the failure that `inconclusive` stands for, since context may be missing
    rescues: tuple[Confirmed, ...] = ()
    edits: tuple[Confirmed, ...] = ()

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def as_expected(self) -> bool:
        return is_expected(self.verdict, self.claim.expect, self.may_lack_context)

    @property
    def holds_if(self) -> list[str]:
        """The hypotheses, in words, each of which makes a failing link hold."""
        return [each.text for each in self.rescues]

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict}. {self.scope}>"


@dataclass(frozen=True)
class Report:
    results: tuple[Result, ...]
    seed: int = 0
    effort: str = "normal"
    interrupted: bool = False
    papers: tuple[Paper, ...] = ()  # those that were read as LaTeX; their links are among the claims


_field_types = functools.cache(get_type_hints)


def restored(kind: Any, data: Any) -> Any:
    """The value of this type that `asdict` and a trip through JSON have turned into the data."""
    if data is None:
        return None
    if get_origin(kind) is UnionType:
        return restored(get_args(kind)[0], data)
    if get_origin(kind) is tuple:
        return tuple(restored(get_args(kind)[0], item) for item in data)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: restored(_field_types(kind)[name], value) for name, value in data.items()})
    return Verdict(data) if kind is Verdict else data


def is_expected(verdict: Verdict, expect: str, may_lack_context: bool) -> bool:
    return verdict.meets(expect) or (may_lack_context and verdict is Verdict.INCONCLUSIVE and expect == "holds")


def corrected_by(claim: Claim) -> list[str]:
    """The ids of the claims that this one corrects."""
    return [each.id if isinstance(each, Claim) else each for each in (claim.corrects, *claim.also_corrects) if each]


def is_printed(claim: Claim) -> bool:
    """Whether the paper makes the claim, and not only the spec."""
    return not (claim.corrects or isinstance(claim, Experiment)) if claim.printed is None else claim.printed


def described(claim: Claim) -> dict[str, Any]:
    """The part of `from_spec` that an older report lacks."""
    paper, others = claim.paper and asdict(claim.paper), corrected_by(claim)[1:]
    return {"paper": paper, "fault": claim.fault, "printed": is_printed(claim), "also_corrects": others}


def from_spec(claim: Claim) -> dict[str, Any]:
    """What a report copies from the spec."""
    return {
        **{name: getattr(claim, name) for name in ("expect", "title", "source", "label", "note")},
        "uses": [used.id for used in claim.uses],
        "uses_lemmas": list(claim.uses_lemmas),
        "corrects": next(iter(corrected_by(claim)), None),
        **described(claim),
        "digests": [case.statement.digest for case in claim.cases] if isinstance(claim, Theorem) else [],
    }


def is_astronomical(witness: Json) -> bool:
    """Whether it has a number beyond 10^±20. No sample comes near it, so none vouches for a mended claim."""
    fractions = re.findall(r"(?<![\d.])(\d+)(?:/(\d+))?", json.dumps([witness.get("sizes"), witness.get("values")]))
    return any(abs(len(top) - len(bottom or "1")) >= 20 for top, bottom in fractions)
