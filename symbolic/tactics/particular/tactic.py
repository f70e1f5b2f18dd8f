"""The tactic for a claim about a function as a whole, and for hypotheses that no function meets."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.language.core.construct import FALSE
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, unwrap
from lemmata.language.functions.classes import differentiable
from lemmata.language.functions.terms import Function
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.convexity.classes import mentions_functions
from lemmata.symbolic.tactics.particular import criteria, facts, hessians, minimisers, vacuity
from lemmata.symbolic.tactics.particular.classes import is_member
from lemmata.symbolic.tactics.particular.derivation import Derivation, Method


def by_function_classes(goal: Goal, attempt: Attempt) -> Step | None:
    if not mentions_functions(goal.facts if goal.claim is FALSE else [goal.claim]):
        return None
    p = Derivation(goal, attempt)
    methods = [*_methods(p)]
    return p.by(*methods) if methods else None


def _methods(p: Derivation) -> Iterator[Method]:
    claim = p.claim
    if claim is FALSE:
        yield vacuity.by_growth
    elif claim.key in facts.CLASSES:
        yield is_member
    elif claim.key == "has_one_minimiser":
        yield minimisers.by_strong_convexity
    elif claim.key == "minimizes":
        yield partial(minimisers.is_above, Function.of(claim.args[2]), Expr(claim.args[1]))
    elif claim.key == "subgradient":
        yield partial(minimisers.is_above, Function.of(claim.args[2]), Expr(claim.args[3]))
    elif claim.op is Op.EQ and any(unwrap(side).op is Op.ARGMIN for side in claim.args):
        yield minimisers.closed_form
    elif claim.op is Op.DIFFERENTIABLE and claim.args[0].op is not Op.LAMBDA:
        yield criteria.has_derivative
    elif (core := unwrap(claim)).op is Op.OR and core.args[-1].op is Op.DIFFERENTIABLE:
        if (last := core.args[-1]).args[0].op is Op.LAMBDA:
            yield Derivation.routine
            yield from [partial(_on_a_kink, last)] * (last.data == 1)
    elif (claim.key in ("psd", "pd", "symmetric") or comparison(claim)) and facts.hessians(claim):
        yield hessians.of_a_hessian


def _on_a_kink(derivative: Node, p: Derivation) -> Step:
    f, x = derivative.args
    return p.z3(p.at(p.have(differentiable(Function.of(f)), is_member), Expr(x)))
