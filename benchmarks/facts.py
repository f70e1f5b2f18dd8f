"""The true facts in `tests/support/facts/`, and their near misses: `python benchmarks/facts.py [COUNT] [AREA ...]`.

Without COUNT, it counts the facts that `lm.check` proves. With it, the provers get that many near misses in each area,
false ones too, and so does the kernel, with the proof of the fact that each came from. A tenth go through `lm.check`.
A verdict is wrong if `plain_judge` breaks a claim that is proved, or is not convinced by a witness.
The provers are cut short by processor time, so what they prove varies a little; PROVER_SECONDS=5 lets nearly all end.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import itertools
import multiprocessing
import os
import random
import runpy
import signal
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import NamedTuple, TypeVar
from unittest import mock

from near_misses import Outcome, tallied
from plain_judge import DIGITS, FLOATS, NoValue, Unsure
from plain_points import from_witness, points
from rows import Row
from run import line

import lemmata as lm
from lemmata.audit.diagnosis.edits.core import Edit, applied
from lemmata.audit.diagnosis.edits.symbols import edits
from lemmata.audit.effort import EFFORTS
from lemmata.language.core.binding import substitute
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import DEFINED
from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.language.printing.text import shown
from lemmata.language.statement import Statement
from lemmata.symbolic import prove
from lemmata.symbolic.certify import Proof, Prover
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import closes, goal_of
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.effort import ProofEffort

T = TypeVar("T")
LISTS = Path(__file__).parents[1] / "tests" / "support" / "facts"
AREAS = ("scalars", "series", "sums", "calculus", "spectra", "determinants", "estimates", "unseen")
GLANCE, SCRUTINY = 10, 60  # the judge's tries at any near miss, and at one that is proved
SECONDS = float(os.environ.get("PROVER_SECONDS", 0.15))  # for a near miss; its fact's tactics get thrice that
MODEST = replace(EFFORTS["quick"].provers, goals=60, inequality_goals=3)
KEPT_IF_UNBROKEN = 0.2
MOST_CONFIRMED = 4  # of the points at which floats break one claim
RELATIONS = {
    "le": lm.Expr.__le__,
    "lt": lm.Expr.__lt__,
    ">=": lm.Expr.__ge__,
    ">": lm.Expr.__gt__,
    "eq": lm.Expr.__eq__,
}
# Operations of which one is easily written for another.
ALIKE = [
    "exp log sqrt abs relu sigmoid softplus tanh", "sin cos", "total mean norm max_norm logsumexp",
    "trace det logdet rank lambda_min lambda_max sigma_min sigma_max norm", "inv pinv sqrtm expm",
    "pd psd symmetric invertible orthogonal", "eigenvalues singular_values",
]  # fmt: skip


class NearMiss(NamedTuple):
    id: str
    statement: Statement
    in_full: bool = False  # it goes through `lm.check` too


def facts(area: str) -> dict[str, lm.Theorem]:
    return dict(runpy.run_path(str(LISTS / f"{area}.py"))["FACTS"])


def _substitutions(root: Node) -> Iterator[Edit]:
    """Another relation or another function. The edits that repairs try have the other slips."""
    for node in walk([root], shown):
        name, operands = node.key or node.op, [lm.Expr(x) for x in (node.args[1:] if node.key else node.args)]
        others = [RELATIONS[each] for each in RELATIONS if name in RELATIONS]
        for group in (group.split() for group in ALIKE if name in group.split() and len(operands) == 1):
            others += [DEFINED.get(each) or getattr(lm, each) for each in group]
        for other in others:
            with contextlib.suppress(lm.SpecError):
                if (new := other(*operands).node).shape == node.shape:
                    yield Edit(node, new, 0)


@functools.lru_cache(maxsize=1024)
def _edits(proposition: Node) -> tuple[list[Edit], list[Edit]]:
    return edits(Statement((), proposition)), [*_substitutions(proposition)]


def _edited(proposition: Node, rng: random.Random) -> Node:
    slips, substitutions = _edits(proposition)
    options = substitutions if rng.random() < 0.3 else slips
    if not options:
        return proposition
    [edit] = rng.choices(options, [2.0**-edit.likelihood for edit in options])
    return applied(proposition, edit) or proposition


def mutated(true: Statement, rng: random.Random) -> Statement:
    """With an edit of the conclusion or of a hypothesis, less a hypothesis, or with a size that may be smaller."""
    given, at = true.hypotheses, rng.randrange(len(true.hypotheses) or 1)
    match rng.choice(["conclusion"] * 10 + ["drop", "hypothesis", "hypothesis"] * 2 * bool(given) + ["size"]):
        case "drop":
            return replace(true, given=given[:at] + given[at + 1 :])
        case "hypothesis":
            return replace(true, given=(*given[:at], _edited(given[at], rng), *given[at + 1 :]))
        case "size" if sizes := [size for size in true.sizes if size.data.min]:
            size = rng.choice(sizes)
            wider = {size: lm.Size(size.name, size.data.min - 1, size.data.max).node}
            return Statement(tuple(substitute(each, wider) for each in given), substitute(true.then, wider))
    return replace(true, then=_edited(true.then, rng))


def _conditions_on_shapes(statement: Statement) -> set[Node]:
    return {each.condition for node in statement.nodes for each in node.requires}


def _is_well_formed(near: Statement, true: Statement) -> bool:
    parts = (*near.given, near.then)
    fits = all(part.kind is Kind.TRUTH and part.op is not Op.MISFIT for part in parts)
    return fits and _conditions_on_shapes(near) <= _conditions_on_shapes(true)


def near_misses(true: Mapping[str, Statement], count: int) -> dict[str, list[NearMiss]]:
    """Of each fact in turn, all distinct. A smaller count gives the first of the same ones.

    Half of all edits leave a claim true, so most of those that the judge cannot break at a glance are left out.
    """
    true = {name: each for name, each in true.items() if not each.laws and not each.has_functions}
    found: dict[str, list[NearMiss]] = {name: [] for name in true}
    seen, made = {each.digest for each in true.values()}, 0
    for attempt, name in itertools.product(range(100 + 100 * count // len(true)), true):
        rng = random.Random(f"{name} {attempt}")
        try:
            near = mutated(true[name], rng)
            near = mutated(near, rng) if rng.random() < 0.1 else near
        except (lm.SpecError, LimitError):
            continue
        if near.digest in seen or not _is_well_formed(near, true[name]):
            continue
        seen.add(near.digest)
        if rng.random() < KEPT_IF_UNBROKEN or judged(near, (False, NoValue), GLANCE, confirm=False)[0]:
            found[name].append(NearMiss(f"{name} #{attempt}", near, rng.random() < 0.1))
            if (made := made + 1) == count:
                return found
    raise ValueError(f"these facts have only {made} near misses")


class CutShort(BaseException):
    """No tactic catches it."""


def _cut_short(number: int, frame: FrameType | None) -> None:
    """Only in the provers' own code: an import or a library's object must not be left half made."""
    modules = [each.f_globals.get("__name__", "") for each, _ in traceback.walk_stack(frame)]
    if modules[0].startswith("lemmata.symbolic") and not any("importlib" in name for name in modules):
        raise CutShort


def within(seconds: float, work: Callable[[], T]) -> T | type[CutShort] | None:
    """The few slowest searches would otherwise take most of a run. It gives None at a limit of the provers' own."""
    signal.signal(signal.SIGVTALRM, _cut_short)
    try:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.004)
            return work()
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except LimitError:
        return None
    except CutShort:
        return CutShort


def proof_of(statement: Statement, tactics: Sequence[prove.Tactic], effort: ProofEffort = MODEST) -> Proof | None:
    with mock.patch.object(prove, "TACTICS", tactics):
        return Prover(statement, Attempt(effort)).for_all_sizes()


class Method(NamedTuple):
    """How a true fact is proved."""

    proof: Step | None
    tactics: Sequence[prove.Tactic]  # those that closed some goal


def method_of(true: Statement) -> Method:
    successful: set[prove.Tactic] = set()

    def noted(tactic: prove.Tactic, goal: Goal, attempt: Attempt) -> Step | None:
        if step := tactic(goal, attempt):
            successful.add(tactic)
        return step

    tactics = [functools.partial(noted, tactic) for tactic in prove.TACTICS]
    proof = within(20 * SECONDS, lambda: proof_of(true, tactics, ProofEffort()))
    return Method(proof["claim"] if isinstance(proof, dict) else None, [t for t in prove.TACTICS if t in successful])


def attacked(statement: Statement, method: Method) -> str:
    """What the provers make of it: first the tactics that prove its fact, then that very proof, then all tactics."""
    started, goal = time.process_time(), goal_of(statement, statement.then, {})
    proof, failure = within(3 * SECONDS, lambda: proof_of(statement, method.tactics)), "cut short"
    if not isinstance(proof, dict) and within(SECONDS, lambda: method.proof and closes(goal, method.proof)) is True:
        return "proved wherever defined"
    if proof is None:
        left, failure = SECONDS - (time.process_time() - started), "cut short after their fact's own tactics failed"
        proof = within(left, lambda: proof_of(statement, prove.TACTICS)) if left > 0 else CutShort
    if isinstance(proof, dict):
        return "proved wherever defined" if None in proof["defined"] else "proved"
    return failure if proof is CutShort else "not proved"


def judged(
    statement: Statement, faults: Sequence[object], tries: int, confirm: bool, at: Sequence[Mapping[str, int]] = ({},)
) -> tuple[str, int]:
    """A point with some sizes `at` where the conclusion has one of these outcomes, and how many points it tried."""
    tried = doubted = 0
    for point in points(statement, random.Random(statement.digest), tries):
        if any(sizes.items() <= point.sizes.items() for sizes in at):
            tried += (outcome := point.outcome(statement, FLOATS)) not in (None, Unsure)
            doubted += outcome in faults
            if (
                outcome in faults
                and doubted <= MOST_CONFIRMED
                and (not confirm or point.outcome(statement, DIGITS) in faults)
            ):
                values = {name: x.tolist() for name, x in point.interpreter(FLOATS).values.items()}
                return f"it fails at {point.sizes} and {values}", tried
    return "", tried


def _checked(near: NearMiss) -> tuple[str, str]:
    """The verdict of `lm.check`, and what is wrong with it."""
    statement = near.statement
    theorem = lm.Theorem(near.id, given=[*map(lm.Prop, statement.given)], then=lm.Prop(statement.then))
    result = lm.check(theorem, effort="quick", diagnose=False)
    if result.verdict in ("refuted", "undefined"):
        found = from_witness(result.witness).outcome(statement, DIGITS)
        if found is Unsure:
            return f"{result.verdict}, and beyond the judge", ""
        convinced = found is (False if result.verdict == "refuted" else NoValue)
        return result.verdict, "" if convinced else f"the witness {result.witness} does not convince"
    if result.verdict in ("proved", "proved-small", "vacuous"):
        sizes = [record.at for record in result.sizes if record.outcome == result.verdict.removesuffix("-small")]
        faults = (False, NoValue, *[True] * (result.verdict == "vacuous"))
        return result.verdict, judged(statement, faults, SCRUTINY, True, sizes)[0]
    return result.verdict, result.scope * (result.verdict == "error")


def outcome(near: NearMiss, method: Method) -> Outcome:
    """A claim counts as true if the judge does not break it. A proof may leave open that the conclusion has a value."""
    started, statement = time.perf_counter(), near.statement
    verdict = attacked(statement, method)
    proved, faults = verdict.startswith("proved"), (False,) if verdict.endswith("defined") else (False, NoValue)
    broken, tried = judged(statement, faults, SCRUTINY if proved else GLANCE, confirm=proved)
    verdict += ", and beyond the judge" * (proved and not tried)
    checked, fault = _checked(near) if near.in_full and (broken or verdict != "cut short") else ("", "")
    if wrong := (proved and broken) or fault:
        print(f"WRONG {near.id}: {[*statement.given]} => {statement.then}; {checked or verdict}; {wrong}", flush=True)
    found = {"id": near.id, "true": not broken, "verdict": verdict, "checked": checked, "wrong": bool(wrong)}
    return found | {"seconds": time.perf_counter() - started}


def outcomes(true: Statement, misses: Sequence[NearMiss]) -> list[Outcome]:
    method = method_of(true)
    return [outcome(near, method) for near in misses]


def near_miss_rows(areas: Sequence[str], count: int) -> Iterator[Row]:
    seldom = functools.partial(gc.set_threshold, 50_000, 100)  # as in an audit's workers
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), initializer=seldom) as pool:
        for area in areas:
            true = {name: theorem.cases[0].statement for name, theorem in facts(area).items()}
            tasks = [pool.submit(outcomes, true[name], each) for name, each in near_misses(true, count).items() if each]
            found = [each for task in tasks for each in task.result()]
            for row in tallied(found.__getitem__, count):
                yield row._replace(workload=f"{area}: {row.workload}")
            checked = [each["checked"] for each in found if each["checked"]]
            for verdict in sorted({*checked}):
                workload = f"{area}: near misses that lm.check finds {verdict}"
                yield Row(workload, checked.count(verdict), None, f"of {len(checked):,}", "")


def run(areas: Sequence[str] = AREAS) -> Iterator[Row]:
    lm.check(lm.Theorem("warm", then=lm.Real("a") ** 2 >= 0))
    for area in areas:
        seconds, unproved = {}, []
        for name, theorem in facts(area).items():
            started = time.perf_counter()
            unproved += [name] * (lm.check(theorem, diagnose=False).verdict != "proved")
            seconds[name] = time.perf_counter() - started
        workload = f"{area}: facts that are proved" + f" (not {', '.join(unproved)})" * bool(unproved)
        yield Row(workload, len(seconds) - len(unproved), None, f"of {len(seconds)}", "all")
        yield Row(f"{area}: median time of a fact", statistics.median(seconds.values()), None, "s", "")
        slowest = max(seconds, key=seconds.__getitem__)
        yield Row(f"{area}: largest time of a fact ({slowest})", seconds[slowest], None, "s", "under 2 s")


def main(arguments: Sequence[str]) -> int:
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    count = int(arguments[0]) if arguments and arguments[0].isdigit() else None
    areas = arguments[count is not None :] or AREAS
    if count == 0 or not all((LISTS / f"{area}.py").exists() for area in areas):
        known = ", ".join(sorted(path.stem for path in LISTS.glob("[!_]*.py")))
        print(f"usage: facts.py [COUNT] [AREA ...], with a COUNT from 1 and areas among {known}", file=sys.stderr)
        return 2
    wrong = False
    for row in near_miss_rows(areas, count) if count else run(areas):
        print(line(row), flush=True)
        wrong |= row.target == "0" and row.ours > 0
    return int(wrong)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
