"""Searches for the claim that was meant: edits are filtered on points, and the survivors audited in full."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lemmata.audit.decide import Inquiry, proper_sizes
from lemmata.audit.diagnosis.edits import added_hypotheses, applied, edits, extent, widened
from lemmata.audit.explain import sides, wrong_entries
from lemmata.audit.results import Finding, Repair
from lemmata.audit.settings import Settings
from lemmata.language.core.construct import FALSE, ONE, make, nonnegative
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import COMPARISONS, Node, Op, conjuncts, unwrap, walk
from lemmata.language.printing.latex import latex
from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict
from lemmata.language.vocabulary.matrices import inv
from lemmata.numeric.evaluate.floats import supports
from lemmata.numeric.sample.points import example
from lemmata.numeric.sample.sizes import smallest
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.interpreter import Value
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, allows, misfit, missing_hypothesis
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.numbers import Missing, NoValue, Number
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.proof import closes


@dataclass(frozen=True)
class Budget:
    rounds: int
    edits: int  # tried in one round
    steps: int  # of exact evaluation at one point, in one round
    audits: int
    offered: int


ORDINARY_SIZE = 140  # of a claim, in operations; a larger one gets fewer edits
BUDGETS = {"normal": Budget(1, 600, 400_000, 8, 3), "deep": Budget(8, 4_000, 30_000_000, 24, 5)}


@dataclass(frozen=True)
class Candidate:
    statement: Statement
    changes: tuple[tuple[Node | None, Node], ...]  # before and after; nothing is before an added hypothesis
    likely: bool = True


class Mender:
    def __init__(self, statement: Statement, witness: Point, settings: Settings) -> None:
        self.statement, self.witness, self.budget = statement, witness, BUDGETS[settings.effort]
        self.settings = replace(settings, effort="normal")
        # A large claim, or one that only the kernel can evaluate, is costly to audit.
        costly = len(statement.nodes) > ORDINARY_SIZE or not supports(statement.then)
        if costly and settings.effort == "normal":
            self.budget = replace(self.budget, audits=2, offered=1)
        self.audits_left = self.budget.audits
        self.points = [witness, *self.sample()]
        self.evaluators: list[Evaluator] = []

    def sample(self) -> Iterator[Point]:
        """Other points that meet the hypotheses, at and just beyond the witness's sizes."""
        statement, sizes = self.statement, dict(self.witness.sizes)
        larger = [{**sizes, name: n + 1} for name, n in sizes.items()]
        many = self.budget.rounds
        choices = [sizes, *proper_sizes(statement, 1), *larger[: 2 * many], *smallest(statement, 1), sizes]
        if many > 1:  # the smallest sizes leave some cases of a formula empty, so take some whose least size is larger
            by_least = sorted(smallest(statement, 200), key=lambda choice: min(choice.values(), default=0))
            groups = itertools.groupby(by_least, key=lambda choice: min(choice.values(), default=0))
            choices += [choice for _, group in itertools.islice(groups, 3) for choice in itertools.islice(group, 3)]
        if not statement.variables and not statement.laws:
            choices = [choice for k, choice in enumerate(choices) if choice != sizes and choice not in choices[:k]]
        for k, choice in enumerate(choices):
            if allows(statement, choice) and (point := example(statement, choice, self.settings.seed + k + 1)):
                yield point

    def repairs(self) -> list[Repair]:
        current = Candidate(self.statement, ())
        found: list[tuple[Candidate, Repair]] = []
        for remaining in reversed(range(self.budget.rounds)):
            self.evaluators = [Evaluator(point, self.budget.steps) for point in self.points]
            candidates = list(self.edited(current))
            if current.changes:  # after other edits, a rare one or a weaker relation is a coincidence
                candidates = [each for each in candidates if each.likely and _relations(each) == _relations(current)]
            found[:0] = self.audited([candidate for candidate in candidates if self.survives(candidate)])
            if not remaining or any(_relations(mended) == _relations(current) for mended, _ in found):
                break
            if (nearer := self.nearest(current, candidates)) is None:
                break
            current = nearer
        return [*(repair for _, repair in found), *self.by_hypothesis(last_resort=not found)]

    def nearest(self, current: Candidate, candidates: Sequence[Candidate]) -> Candidate | None:
        """The likely edit that leaves the fewest wrong entries, if that is fewer than now.

        One wrong entry of a factor spoils a row or a column of a product, so they are counted where they are fewest.
        """
        self.evaluators = [Evaluator(point, self.budget.steps) for point in self.points]
        counts = {factor: self.wrongness(current, factor, math.inf) for factor in (None, 0, 1)}
        factor = min(counts, key=counts.__getitem__)
        least, best = counts[factor], None
        for candidate in (candidate for candidate in candidates if candidate.likely):
            if (count := self.wrongness(candidate, factor, least)) < least and self.keeps_its_point(candidate):
                least, best = count, candidate
        return best

    def edited(self, base: Candidate) -> Iterator[Candidate]:
        seen: set[Node] = set()
        most = self.budget.edits * ORDINARY_SIZE // max(extent(base.statement.then), ORDINARY_SIZE)
        for edit in edits(base.statement):
            claim = applied(base.statement.then, edit)
            cancels = edit.new.op in (Op.SUB, Op.DIV) and edit.new.args[0] is edit.new.args[1]
            if claim is None or claim in seen or cancels or _says_nothing(claim, base.statement):
                continue
            seen.add(claim)
            changes = (*base.changes, widened(edit)[:2])
            yield Candidate(replace(base.statement, then=claim), changes, edit.likelihood <= 1)
            if len(seen) >= most:
                return

    def survives(self, candidate: Candidate) -> bool:
        """Whether it is true at the witness, and false or without value at none of the points."""
        claim = candidate.statement.then
        try:
            for evaluate in self.evaluators:
                if (truth := evaluate(claim)) is False or isinstance(truth, NoValue):
                    return False
            return not any(misfit([claim], point.sizes) for point in self.points) and not self.wiped_out(claim)
        except LimitError:
            return False

    def wiped_out(self, claim: Node) -> bool:
        """Whether an edit has left a part nothing to say: an empty range, or sides whose mere signs make it true."""
        for quantifier in (node for node in walk([claim]) if node.op is Op.FORALL and not node.loose):
            filled = make(Op.LE, *quantifier.args[:2])
            if quantifier not in self.statement.nodes and all(each(filled) is False for each in self.evaluators):
                return True
        for old, part in zip(conjuncts(self.statement.then), conjuncts(claim), strict=False):
            if part is not old and (compared := sides(part)) and not any(side.op is Op.CONST for side in compared[1:]):
                left, right = (
                    {_sign(x) for evaluate in self.evaluators for x in flat(evaluate(side))} for side in compared[1:]
                )
                if not (left & right) - {0}:
                    return True
        return False

    def keeps_its_point(self, candidate: Candidate) -> bool:
        """Weakening the relation, or wiping a side out, lowers the count of wrong entries and leads nowhere."""
        try:
            same = _relations(candidate) == _relations(Candidate(self.statement, ()))
            return same and not self.wiped_out(candidate.statement.then)
        except LimitError:
            return False

    def wrongness(self, candidate: Candidate, factor: int | None, bound: float) -> float:
        """How many entries are wrong at all the points, with equations solved for a factor. It stops at the bound."""
        count, parts = 0, [_solved(part, factor) for part in conjuncts(candidate.statement.then)]
        try:
            for evaluate in self.evaluators:
                for part in parts:
                    truth, compared = evaluate(part), sides(part)
                    if isinstance(truth, NoValue) or count >= bound:
                        return math.inf
                    if truth is False:
                        count += len(wrong_entries(compared[0], *map(evaluate, compared[1:]))) if compared else 1
        except LimitError:
            return math.inf
        return count

    def sums(self, candidate: Candidate) -> tuple[tuple[float, float], ...]:
        """The two sides of each comparison at each point, roughly."""
        compared = filter(None, map(sides, conjuncts(candidate.statement.then)))
        pairs = ((evaluate(left), evaluate(right)) for _, left, right in compared for evaluate in self.evaluators)
        return tuple((_rough(a), _rough(b)) for a, b in pairs)

    def audited(self, survivors: list[Candidate]) -> list[tuple[Candidate, Repair]]:
        """Of two true claims the tighter is likelier to be the one that was meant, and two that look alike are one."""

        def looseness(sums: tuple[tuple[float, float], ...]) -> float:
            return round(sum(abs(a - b) / (abs(a) + abs(b) or 1) for a, b in sums), 6)

        measured = [(candidate, self.sums(candidate)) for candidate in survivors[:40]]
        measured.sort(key=lambda pair: (not pair[0].likely, looseness(pair[1])))
        found: dict[tuple[tuple[float, float], ...], tuple[Candidate, Repair]] = {}
        for candidate, sums in measured:
            outdone = looseness(sums) and any(key and not looseness(key) for key in found)
            if (
                len(found) == self.budget.offered
                or (sums and sums in found)
                or (outdone and not self.weakens(candidate))
            ):
                continue
            if self.survives(candidate) and (repair := self.audit(candidate)):
                found[sums] = candidate, repair
        return list(found.values())

    def weakens(self, candidate: Candidate) -> bool:
        """Whether it only turns an equation of scalars into an inequality."""
        old, new = (sides(each) if each else None for each in candidate.changes[-1])
        return bool(old and new and old[1:] == new[1:] and not any(side.shape for side in old[1:]))

    def audit(self, candidate: Candidate) -> Repair | None:
        if not self.audits_left:
            return None
        try:
            finding = Inquiry(candidate.statement, self.settings, shrink=False).decide()
        except LimitError:
            return None
        self.audits_left -= 1
        if finding.verdict.holds:
            return _repair(candidate, finding)
        if finding.verdict is Verdict.REFUTED and finding.witness:
            point = Point.from_json(finding.witness)
            if point.values.keys() == self.witness.values.keys() and point.sizes.keys() == self.witness.sizes.keys():
                self.points.append(point)
                self.evaluators.append(Evaluator(point, self.budget.steps))
        return None

    def by_hypothesis(self, last_resort: bool) -> list[Repair]:
        """Only as a last resort are sizes bounded by a number, which merely steps around the witness."""
        statement = self.statement
        self.audits_left = self.budget.audits // (1 if last_resort else 2)
        hypotheses = list(added_hypotheses(statement, dict(self.witness.sizes) if last_resort else {}))
        if missing := missing_hypothesis(statement, self.witness):
            hypotheses.insert(0, missing)
        for hypothesis in filter(self.excludes_failures, hypotheses):
            narrower = replace(statement, given=(*statement.given, hypothesis))
            # A proof says nothing of whether any sizes are left, or any but trivial ones.
            if hypothesis.static and not _leaves_room(narrower):
                continue
            if repair := self.audit(Candidate(narrower, ((None, hypothesis),))):
                return [repair]
        return []

    def excludes_failures(self, hypothesis: Node) -> bool:
        try:
            truths = ((evaluate(self.statement.then), evaluate(hypothesis)) for evaluate in self.evaluators)
            return not any(met is True and (truth is False or isinstance(truth, NoValue)) for truth, met in truths)
        except LimitError:
            return False


def _leaves_room(statement: Statement) -> bool:
    """Whether the hypotheses on sizes can be met with every size above 1."""
    roomy = [make(Op.LT, ONE, size) for size in statement.sizes if size.data.max != 1]
    return not closes(Goal((*statement.size_hypotheses, *roomy), FALSE), {"rule": "arithmetic"})


def _solved(part: Node, factor: int | None) -> Node:
    """`A @ B == C` as `A == C @ inv(B)` for factor 0, and as `B == inv(A) @ C` for factor 1. Anything else stays."""
    for product, other in itertools.permutations(part.args if part.op is Op.EQ and factor is not None else (), 2):
        if (core := unwrap(product)).op is Op.MATMUL and len(core.shape) == len(other.shape) == 2:
            (A, B), C = map(Expr, core.args), Expr(other)
            return (B == inv(A) @ C if factor else A == C @ inv(B)).node
    return part


def _relations(candidate: Candidate) -> list[str]:
    return [compared[0] for compared in map(sides, conjuncts(candidate.statement.then)) if compared]


def _rough(value: Value) -> float:
    return 0.0 if isinstance(value, Missing) else float(f"{sum(float(numbers.ball(x)) for x in flat(value)):.9g}")


def _sign(x: Number) -> int:
    return 0 if isinstance(x, Missing) else int(numbers.ball(x) > 0) - int(numbers.ball(x) < 0)


def _says_nothing(claim: Node, original: Statement) -> bool:
    """Whether an edit has made a part of the claim true on its face, or one of its hypotheses."""

    def evident(part: Node) -> bool:
        if part.op not in COMPARISONS:
            return False
        low, high = map(unwrap, part.args)
        return low is high or (part.op is not Op.EQ and low.op is Op.CONST and low.data <= 0 and nonnegative(high))

    given = {unwrap(hypothesis) for hypothesis in original.hypotheses}
    parts = [unwrap(part) for part in conjuncts(claim) if part not in conjuncts(original.then)]
    return any(part in given or evident(part) for part in parts)


def _repair(candidate: Candidate, finding: Finding) -> Repair:
    changes = [_displayed(old, new) for old, new in candidate.changes]
    words = (f"replace `{old!r}` by `{new!r}`" if old else f"add the hypothesis `{new!r}`" for old, new in changes)
    repaired = dump([candidate.statement.then, *(new for old, new in candidate.changes if old is None)])
    return Repair(
        ", and ".join(words),
        finding.verdict,
        finding.scope,
        tuple((repr(old) if old else "", repr(new)) for old, new in changes),
        tuple((latex(old) if old else "", latex(new)) for old, new in changes),
        repr(candidate.statement.then),
        tuple({**certificate, "repaired": repaired} for certificate in finding.certificates),
    )


def _displayed(old: Node | None, new: Node) -> tuple[Node | None, Node]:
    """An edit just under a display name is shown by what the name stands for, which is what changed."""
    while old and old.data == new.data and old.op is new.op and len(old.args) == 1 and repr(old) == repr(new):
        old, new = old.args[0], new.args[0]
    return old, new


def repairs(statement: Statement, witness: Point, settings: Settings) -> Sequence[Repair]:
    return Mender(statement, witness, settings).repairs() if settings.effort in BUDGETS else ()
