"""Says what a certified point shows: the part of the conclusion that fails, and its two sides there."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from flint import arb, ctx

from lemmata.audit import wording
from lemmata.audit.results import Finding, Violation
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap
from lemmata.language.printing.latex import latex
from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict
from lemmata.report.failing import failing_part
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.exact import Exact
from lemmata.symbolic.kernel.evaluate.interpreter import Value, entrywise
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, judge, misfit, missing_hypothesis
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.numbers import Missing, Number
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.verdict import certified, never_fits

_RELATIONS = {Op.EQ: "==", Op.LE: "<=", Op.LT: "<"}
_MEETS = {"==": (0,), "!=": (-1, 1), "<=": (-1, 0), "<": (-1,), ">=": (0, 1), ">": (1,)}
_LONGEST_NUMBER = 60


def fault_at(statement: Statement, point: Point, sites: Mapping[str, str]) -> Finding:
    """The finding for a point that refutes a statement, leaves it without value, or breaks a shape."""
    witness = point.to_json()
    certificate = {"statement": statement.digest, "point": witness}
    verdict = certified(statement, certificate)
    evidence: dict[str, Any] = {"witness": witness, "certificates": ({"verdict": verdict.value, **certificate},)}
    where = wording.at(point.sizes)
    if verdict is Verdict.ILL_FORMED:
        reason, origin = _broken_shape(statement, point)
        site = sites.get(origin.digest, "") if origin else ""
        return Finding(verdict, f"{reason}{where}" + (f" ({site})" if site else ""), **evidence)
    if verdict is Verdict.UNDEFINED:
        missing = missing_hypothesis(statement, point)
        advice = f"; it needs the hypothesis {_short(missing)}" if missing else ""
        scope = f"the conclusion has no value at a point{where}: {judge(statement, point).reason}{advice}"
        return Finding(verdict, scope, assumes=(repr(missing),) if missing else (), **evidence)
    violation = violation_at(statement.then, point)
    return Finding(verdict, f"false{where}{_detail(violation)}", violation=violation, **evidence)


def _broken_shape(statement: Statement, point: Point) -> tuple[str, Node | None]:
    if never_fits(statement):
        return next((node.data, node) for node in statement.nodes if node.op is Op.MISFIT)
    broken = misfit([*statement.given, statement.then], point.sizes) or judge(statement, point)
    return broken.reason, broken.origin


def _short(node: Node) -> str:
    return repr(node) if len(repr(node)) <= 160 else repr(node)[:160] + "…"


def _detail(violation: Violation) -> str:
    indices = f", for {wording.assignment(violation.indices)}" if violation.indices else ""
    if not violation.relation:
        return f"{indices}: {violation.text[:160]} fails"
    left, right, entry = violation.left, violation.right, ""
    if violation.entries:
        first = violation.entries[0]
        left, right = (np.array(side)[first] if isinstance(side, list) else side for side in (left, right))
        entry = f" in entry {list(first)}" + (f", one of {len(violation.entries)}" if violation.entries[1:] else "")
    if isinstance(left, list) or isinstance(right, list):
        return f"{indices}: the two sides are equal"
    return f"{indices}: it would need {left} {violation.relation} {right}{entry}"


def sides(part: Node) -> tuple[str, Node, Node] | None:
    """The relation and the two sides, as written, if the proposition is a comparison."""
    if part.key in (">=", ">"):
        return part.key, part.args[1], part.args[2]
    if part.op is Op.NOT and unwrap(part.args[0]).op is Op.EQ:
        left, right = unwrap(part.args[0]).args
        return "!=", left, right
    return (_RELATIONS[part.op], part.args[0], part.args[1]) if part.op in COMPARISONS else None


def wrong_entries(relation: str, left: Value, right: Value) -> list[tuple[int, ...]]:
    def wrong(a: Number, b: Number) -> bool:
        try:
            return numbers.order(a, b) not in _MEETS[relation]
        except Missing:
            return False

    return [tuple(map(int, at)) for at in np.argwhere(np.asarray(entrywise(wrong, left, right), dtype=bool))]


def violation_at(claim: Node, point: Point) -> Violation:
    evaluate = Evaluator(point)
    part, indices, _ = failing_part(claim, evaluate)
    compared = sides(part)
    values = [_most_exact(side, evaluate(side), point) for side in compared[1:]] if compared else []
    if not compared or any(isinstance(value, Missing) for value in values):
        return Violation(repr(part), latex(part), indices=indices)
    with ctx.workprec(256):
        entries = [at for at in wrong_entries(compared[0], *values) if at and compared[0] != "!="]
        shown = next(
            written
            for digits in (6, 18, 36)
            for written in [[_written(value, digits) for value in values]]
            if written[0] != written[1] or digits == 36
        )
    return Violation(repr(part), latex(part), compared[0], shown[0], shown[1], tuple(entries), indices)


def _most_exact(side: Node, value: Value, point: Point) -> Value:
    """A side that cancels to 0 is shown as 0, and not as a ball around it."""
    if isinstance(value, Missing) or not any(isinstance(x, arb) and x.contains(0) for x in flat(value)):
        return value
    with contextlib.suppress(LimitError, Missing):
        return Exact(point, algebraic=True, steps=50_000).known(side)
    return value


def _written(value: Value, digits: int) -> Any:
    def number(x: Number) -> str:
        if isinstance(x, numbers.RATIONAL) and len(str(x)) <= _LONGEST_NUMBER:
            return str(x)
        return f"≈{numbers.ball(x).mid().str(digits, radius=False)}"

    written = entrywise(number, value)
    return written.tolist() if isinstance(written, np.ndarray) else written
