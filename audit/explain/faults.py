"""Says which part of a conclusion fails at a point, and how."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx

from lemmata.audit import wording
from lemmata.audit.explain.conditions import simplified
from lemmata.audit.results import Finding, Violation
from lemmata.language.complex.pairs import parts
from lemmata.language.conditions import DIVERGES
from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import ZERO, const, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.names import whole_name
from lemmata.language.core.node import COMPARISONS, COMPLEX, IMPROPER, Node, Op, unwrap, walk
from lemmata.language.printing.iterates import Iterates
from lemmata.language.printing.latex import latex
from lemmata.language.printing.text import index_names, shown
from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict
from lemmata.symbolic.kernel.constants import whatever_the_constants
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.complexes import join, joined, plainly
from lemmata.symbolic.kernel.evaluate.exact import Exact
from lemmata.symbolic.kernel.evaluate.functions import with_formulas
from lemmata.symbolic.kernel.evaluate.interpreter import Value, entrywise, on_functions, whole
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, judge, misfit, missing_hypothesis
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.numbers import Missing, NoValue, Number
from lemmata.symbolic.kernel.evaluate.point import Point, write
from lemmata.symbolic.kernel.verdict import certified, never_fits

_RELATIONS = {Op.EQ: "==", Op.LE: "<=", Op.LT: "<"}
_MEETS = {"==": (0,), "!=": (-1, 1), "<=": (-1, 0), "<": (-1,), ">=": (0, 1), ">": (1,)}
_LONGEST_NUMBER = 60
_ROUGH = 1e-14  # the radius of a ball from numerical integration, rather than from rounding


def explain_fault(statement: Statement, point: Point, *, simplify: bool = True, in_words: bool = True) -> Finding:
    """The finding for a point that refutes a statement, leaves it without value, or breaks a shape."""
    bound = {node.bound[0].name for node in statement.nodes if node.op is Op.FORALL_REAL}
    point = point.having(instances={name: x for name, x in point.instances.items() if name in bound})
    point = with_indices(statement, point)
    witness = point.to_json()
    certificate = {"statement": statement.digest, "point": witness}
    verdict = certified(statement, certificate)
    evidence: dict[str, Any] = {"witness": witness, "certificates": ({"verdict": verdict.value, **certificate},)}
    if not in_words:
        return Finding(verdict, "", **evidence)
    where = wording.at(point.sizes)
    if verdict is Verdict.ILL_FORMED:
        reason, origin = _broken_shape(statement, point)
        return Finding(verdict, f"{reason}{where}", misfit=origin.digest if origin else "", **evidence)
    if verdict is Verdict.UNDEFINED:
        missing = missing_hypothesis(statement, point)
        missing = simplified(missing) if missing and simplify else missing
        advice = f"; it needs the hypothesis {wording.shortened(repr(missing))}" if missing else ""
        reason, assumes = judge(statement, point).reason, (repr(missing),) if missing else ()
        if reason == DIVERGES and (series := _divergent(statement.then, Evaluator(point))):
            reason, advice = f"{wording.shortened(repr(series))} does not converge", ""
            assumes = (f"converges({series!r})",)
        scope = f"the conclusion has no value at a point{where}: {reason}{advice}"
        return Finding(verdict, scope, assumes=assumes, **evidence)
    violation = _violation(statement, point)
    return Finding(verdict, f"false{where}{_detail(violation)}", violation=violation, **evidence)


def _divergent(claim: Node, evaluate: Evaluator) -> Node | None:
    """The first series, integral or limit that does not converge, as the spec wrote it."""
    for node in walk([claim], shown):
        if not node.loose and (node.op in IMPROPER or (node.key and node.data.key in ("both_sides", "whole_line"))):
            values = (evaluate(part.node) for part in parts(Expr(node)))
            if any(isinstance(x, NoValue) and x.reason == DIVERGES for x in values):
                return node
    return None


def with_indices(statement: Statement, point: Point) -> Point:
    """The same point, where a vector of indices holds the indices that it stands for."""
    vectors = [node for node in statement.nodes if node.key == "indices" and node.args[1].op is Op.VAR]
    found = {x.args[1].name: Evaluator(point)(x) for x in vectors if x.args[1].name in point.values}
    return point.having(values={**point.values, **{name: x for name, x in found.items() if not isinstance(x, Missing)}})


def _broken_shape(statement: Statement, point: Point) -> tuple[str, Node | None]:
    if never_fits(statement):
        return next((node.data, node) for node in statement.nodes if node.op is Op.MISFIT)
    broken = misfit([*statement.given, statement.then], point.sizes) or judge(statement, point)
    return broken.reason, broken.origin


def _detail(violation: Violation) -> str:
    bound = {**violation.indices, **wording.plainly(violation.instance)}
    indices = f", for {wording.shortened(wording.assignment(bound))}" if bound else ""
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


class Failing(NamedTuple):
    part: Node
    indices: dict[str, int]  # of the quantifiers around it
    premises: list[Node]  # of the implications around it
    instance: dict[Node, Value]  # new variables, which stand for those of the quantifiers over the reals around it
    evaluate: Evaluator  # at the point with those too


def failing_part(claim: Node, evaluate: Evaluator) -> Failing:
    """Narrows a false conclusion down, through conjunctions, implications and quantifiers over indices.

    It enters a class or a quantifier over the reals if that is false at the point's `instances`.
    """
    names = index_names(claim)
    indices: dict[str, int] = {}
    premises = []
    while True:
        if claim.op is Op.NAMED and claim.key in (
            "",
            "iff",
            "symmetric",
            "orthogonal",
            "invertible",
            f"{COMPLEX}unitary",
        ):
            claim = claim.args[0]
        elif claim.key == "implies":
            _, premise, claim = claim.args
            premises.append(premise)
        elif claim.op is Op.AND:
            claim = next(part for part in claim.args if _is_false(part, evaluate))
        elif claim.op is Op.FORALL:
            first, last = (whole(evaluate(end)) for end in claim.args[:2])
            i = next(i for i in range(first, last + 1) if _is_false(instantiate(claim, const(i)), evaluate))
            indices[names.get(claim.bound[0].data.level, f"i_{len(indices)}")] = i
            claim = instantiate(claim, const(i))
        elif inner := next(_false_instances(claim, evaluate), None):
            return inner._replace(indices=indices | inner.indices, premises=premises + inner.premises)
        else:
            return Failing(claim, indices, premises, {}, evaluate)


def _is_false(part: Node, evaluate: Evaluator) -> bool:
    """For every value of its constants, and not only for those of the point."""
    return evaluate(part) is False and evaluate(whatever_the_constants(Statement((), part)).then) is False


def quantifiers(claim: Node) -> list[Node]:
    """Each `forall` over the reals that a proposition asserts: itself, or those in the definition of a class."""
    if claim.op is Op.AND or (claim.op is Op.NAMED and on_functions(claim)):
        return [forall for part in claim.args[: None if claim.op is Op.AND else 1] for forall in quantifiers(part)]
    return [claim] if claim.op is Op.FORALL_REAL else []


def _false_instances(claim: Node, evaluate: Evaluator) -> Iterator[Failing]:
    point = evaluate.point
    for body in quantifiers(claim):
        values, instance = dict(point.values), {}
        while body.op is Op.FORALL_REAL and (x := point.instances.get(body.bound[0].name)) is not None:
            name = body.bound[0].name
            while name in (*values, *point.sizes, *point.laws, *point.functions):
                name = f"{name[:-1]}')" if whole_name(name) else f"{name}'"
            if np.shape(x) != evaluate.shape(variable := make(Op.VAR, *body.bound[0].shape, data=name)):
                break
            values[name] = instance[variable] = x
            body = instantiate(body, variable)
        if instance and (there := Evaluator(point.having(values=values)))(body) is False:
            inner = failing_part(_without_zeros(body), there)
            yield inner._replace(instance=instance | inner.instance)


def _without_zeros(claim: Node) -> Node:
    """A convex function is defined as 0-strongly convex, and a reader need not see the term that this leaves."""
    simpler: dict[Node, Node] = {}
    for node in (node for node in walk([claim]) if node.args):
        first, last = (simpler.get(arg, arg) for arg in (node.args[0], node.args[-1]))
        if node.op in (Op.MUL, Op.DIV) and first is ZERO and not node.shape:
            simpler[node] = ZERO
        elif node.op is Op.SUB and last is ZERO:
            simpler[node] = first
    return substitute(claim, simpler)


def _violation(statement: Statement, point: Point) -> Violation:
    part, indices, _, instance, evaluate = failing_part(statement.then, Evaluator(point))
    # Stored reports have the recurrences of a claim without functions written out, and must still verify.
    named = Iterates([*statement.given, statement.then])(part) if statement.has_functions else part
    found = Violation(
        repr(named), latex(named), indices=indices, instance=joined({x.name: write(instance[x]) for x in instance})
    )
    if (equation := part.args[0] if part.op is Op.NOT else part).key == f"{COMPLEX}==":
        return _between_complex_sides(found, "==" if equation is part else "!=", equation.args[1:], evaluate)
    compared = sides(part)
    values = [_most_exact(side, evaluate(side), evaluate.point) for side in compared[1:]] if compared else []
    if not compared or any(isinstance(value, Missing) for value in values):
        return found
    with ctx.workprec(256):
        values = _telling(compared[0], compared[1:], values, evaluate.point)
        entries = [at for at in wrong_entries(compared[0], *values) if at and compared[0] != "!="]
        texts = next(
            written
            for digits in (6, 18, 36)
            for written in [[as_shown(value, digits) for value in values]]
            if written[0] != written[1] or digits == 36
        )
    return replace(found, relation=compared[0], left=texts[0], right=texts[1], entries=tuple(entries))


def _between_complex_sides(found: Violation, relation: str, both: Sequence[Node], evaluate: Evaluator) -> Violation:
    pairs = [[part.node for part in parts(Expr(side))] for side in both]
    values = [[_most_exact(part, evaluate(part), evaluate.point) for part in each] for each in pairs]
    if any(isinstance(x, Missing) for each in values for x in each):
        return found
    with ctx.workprec(256):
        wrong = {at for each in zip(*values, strict=True) for at in wrong_entries(relation, *each) if at}
        for digits in (6, 18, 36):
            written = (entrywise(functools.partial(complex_as_shown, digits), *each) for each in values)
            left, right = (x.tolist() if isinstance(x, np.ndarray) else x for x in written)
            if left != right or relation == "!=":
                break
    return replace(found, relation=relation, left=left, right=right, entries=(*sorted(wrong),) * (relation == "=="))


def complex_as_shown(digits: int, re: Number, im: Number) -> str:
    texts = ["≈0" if isinstance(x, arb) and x.contains(0) else as_shown(x, digits) for x in (re, im)]
    number = plainly(join(*(text.removeprefix("≈") for text in texts)))
    return "≈" * any(text.startswith("≈") for text in texts) + number


def _most_exact(side: Node, value: Value, point: Point) -> Value:
    """A side that cancels to 0 is shown as 0, and not as a ball around it."""
    balls = [] if isinstance(value, Missing) else [x for x in flat(value) if isinstance(x, arb)]
    if any(x.rel_accuracy_bits() < 30 for x in balls) and any(node.op is Op.EXPECTATION for node in walk([side])):
        # A far tail is a difference of numbers near 1.
        with contextlib.suppress(LimitError, Missing), ctx.workprec(1024):
            return Exact(point, steps=50_000).known(with_formulas(side, point))
        return entrywise(lambda x: arb(0, x.rad()) if isinstance(x, arb) and x.contains(0) else x, value)
    if not any(x.contains(0) for x in balls):
        return value
    with contextlib.suppress(LimitError, Missing):
        return Exact(point, algebraic=True, steps=50_000).known(with_formulas(side, point))
    return value


def _telling(relation: str, both: Sequence[Node], values: list[Value], point: Point) -> list[Value]:
    """The sides at a higher precision, if their balls are too wide to show the failure."""
    if not wrong_entries(relation, *values):
        with contextlib.suppress(LimitError, Missing), ctx.workprec(1024):
            sharper = [Exact(point, steps=50_000).known(with_formulas(side, point)) for side in both]
            return sharper if wrong_entries(relation, *sharper) else values
    return values


def as_shown(value: Value, digits: int) -> Any:
    """Numbers as text. A long or an irrational one is rounded."""

    def number(x: Number) -> str:
        if isinstance(x, numbers.RATIONAL) and len(str(x)) <= _LONGEST_NUMBER:
            return str(x)
        ball = numbers.ball(x)
        if ball.rad() > _ROUGH and ball.rel_accuracy_bits() < 3 * digits:  # an integral is known to fewer digits
            known = max(ball.rel_accuracy_bits() // 3, 1)
            return "≈0" if abs(ball.mid()) <= ball.rad() else f"≈{ball.mid().str(known, radius=False)}"
        return f"≈{ball.mid().str(digits, radius=False)}"

    written = entrywise(number, value)
    return written.tolist() if isinstance(written, np.ndarray) else written
