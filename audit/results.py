"""Results as frozen data. Everything but `Result.claim` is plain enough to be stored as JSON."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from lemmata.language.theorem import Claim, Verdict

FORMAT = 1
Json = Mapping[str, Any]


@dataclass(frozen=True)
class SizeRecord:
    at: Mapping[str, int]  # it omits the sizes left symbolic
    method: str
    outcome: str  # "proved", "tested", "refuted", "undefined", "ill-formed", "vacuous" or "unmet"
    samples: int = 0
    slack: float | None = None
    case: Json = field(default_factory=dict)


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


@dataclass(frozen=True)
class StepResult:
    text: str
    latex: str
    verdict: Verdict
    scope: str
    witness: Json | None = None
    violation: Violation | None = None
    certificates: tuple[Json, ...] = ()  # of its proof in each case


@dataclass(frozen=True)
class Repair:
    text: str  # the edit in words, such as "replace `2*k - p - 1` by `2*k - p + 1`"
    verdict: Verdict
    scope: str
    changes: tuple[tuple[str, str], ...] = ()  # each part before and after; nothing is before an added hypothesis
    changes_latex: tuple[tuple[str, str], ...] = ()
    statement: str = ""  # the conclusion after the edit
    certificates: tuple[Json, ...] = ()  # of its proof, with the conclusion and any added hypothesis as "repaired"


@dataclass(frozen=True)
class HypothesisResult:
    """What happens to a claim that holds when one of its hypotheses is dropped."""

    position: int  # in `given`
    text: str
    status: str  # "unneeded" (proved without it), "needed" (see the witness) or "unknown" (nothing was found)
    witness: Json | None = None
    certificates: tuple[Json, ...] = ()  # of the proof without it in each case


@dataclass(frozen=True)
class Finding:
    """What the engines established about one statement, or about all the cases of one claim."""

    verdict: Verdict
    scope: str  # in words: what the verdict covers, or why it was reached and what to try
    seconds: float = 0.0
    witness: Json | None = None  # "sizes" and "values", with "laws" and "case" where they apply
    violation: Violation | None = None
    sizes: tuple[SizeRecord, ...] = ()
    assumes: tuple[str, ...] = ()  # conditions of definedness left open; if `undefined`, the missing hypothesis
    rules: tuple[str, ...] = ()  # the standard rules that a proof used
    certificates: tuple[Json, ...] = ()  # one for each case that has something to re-check
    steps: tuple[StepResult, ...] = ()
    repairs: tuple[Repair, ...] = ()
    hypotheses: tuple[HypothesisResult, ...] = ()
    training: tuple[Json, ...] = ()  # one for each run: "title", "diverged", "steps", and "curves" by name
    clock_struck: bool = False

    @property
    def unneeded(self) -> tuple[int, ...]:
        return tuple(hypothesis.position for hypothesis in self.hypotheses if hypothesis.status == "unneeded")

    @property
    def first_faulty_step(self) -> int | None:
        """The position of the first step that is refuted, undefined or ill-formed."""
        faults = (Verdict.REFUTED, Verdict.UNDEFINED, Verdict.ILL_FORMED)
        return next((k for k, step in enumerate(self.steps) if step.verdict in faults), None)

    def stored(self) -> dict[str, Any]:
        return asdict(Finding(**{f.name: getattr(self, f.name) for f in fields(Finding)}))

    @staticmethod
    def restored(stored: Json) -> Finding:
        """The inverse of `stored`, after a trip through JSON."""

        def violation(data: Any) -> Violation | None:
            return data and Violation(**data | {"entries": tuple(map(tuple, data["entries"]))})

        def certified(data: Any) -> dict[str, Any]:
            return {**data, "certificates": tuple(data["certificates"])}

        def judged(data: Any) -> dict[str, Any]:
            return {**certified(data), "verdict": Verdict(data["verdict"]), "violation": violation(data["violation"])}

        def repair(data: Any) -> Repair:
            pairs: dict[str, Any] = {key: tuple(map(tuple, data[key])) for key in ("changes", "changes_latex")}
            pairs["verdict"] = Verdict(data["verdict"])
            return Repair(**certified(data) | pairs)

        lists: dict[str, Any] = {key: tuple(stored[key]) for key in ("assumes", "rules", "training")}
        parts: dict[str, Any] = {
            "sizes": tuple(SizeRecord(**record) for record in stored["sizes"]),
            "steps": tuple(StepResult(**judged(step)) for step in stored["steps"]),
            "repairs": tuple(map(repair, stored["repairs"])),
            "hypotheses": tuple(HypothesisResult(**certified(each)) for each in stored["hypotheses"]),
        }
        return Finding(**judged(stored) | lists | parts)


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Finding):
    """A claim with what was found about it."""

    claim: Claim
    leans_on: Mapping[str, Verdict] = field(default_factory=dict)  # the failing or cited claims along its `uses`
    cached: bool = False

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def as_expected(self) -> bool:
        return self.verdict.meets(self.claim.expect)

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict}. {self.scope}>"

    def __str__(self) -> str:
        """The statement, the verdict and the evidence."""
        from lemmata.report.outline import plain

        return plain(self)

    def _repr_html_(self) -> str:
        from lemmata.report.html import fragment

        return fragment(self)


@dataclass(frozen=True)
class Report:
    results: tuple[Result, ...]
    seed: int = 0
    effort: str = "normal"
    interrupted: bool = False
