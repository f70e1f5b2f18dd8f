"""The tactic for a claim about a function as a whole, and for hypotheses that no function meets."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import partial

from lemmata.language.core.construct import FALSE, ZERO
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.language.functions.application import output_shape
from lemmata.language.functions.classes import convex, differentiable, smooth, strongly_convex
from lemmata.language.functions.terms import Function
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.chance.terms import has_mean
from lemmata.symbolic.tactics.convexity.classes import mentions_functions
from lemmata.symbolic.tactics.forwards.derivation import Derivation, Method, require
from lemmata.symbolic.tactics.hints import terms_of
from lemmata.symbolic.tactics.particular import criteria, facts, hessians, minimisers, vacuity
from lemmata.symbolic.tactics.particular.classes import is_member
from lemmata.symbolic.tactics.particular.terms import mentions

MOST_CONSTANTS = 2  # of the facts, that are tried as those of a class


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
    elif comparison(claim):
        for term in map(unwrap, terms_of([claim])):
            if term.op is Op.ARGMIN and term.args[1].key == "space" and facts.is_formula(term.args[0]):
                yield partial(minimisers.by_stationarity, term)
        for f in _values(claim):
            universals = (fact for fact in facts.universals(p) if not has_mean(fact))
            if stated := [fact for fact in universals if mentions(fact, f) and f not in _values(fact)]:
                yield partial(_by_implied_classes, Function.of(f), stated)


def _values(proposition: Node) -> list[Node]:
    """The unknown functions whose values it mentions."""
    called = (node.args[0] for node in walk([proposition]) if node.op is Op.CALL and not node.data)
    return [*dict.fromkeys(f for f in called if f.op is Op.FUNCTION and not output_shape(f))]


def _on_a_kink(derivative: Node, p: Derivation) -> Step:
    f, x = derivative.args
    return p.z3(p.at(p.have(differentiable(Function.of(f)), is_member), Expr(x)))


def _by_implied_classes(f: Function, stated: list[Node], p: Derivation) -> Step:
    """Facts about derivatives alone bear on values through a class. Add those that they imply with their constants."""
    scalars = [Expr(x) for x in facts.constants_in(stated) if x is not ZERO][:MOST_CONSTANTS]
    guesses = [convex(f), *(member(f, c) for c in scalars for member in (smooth, strongly_convex))]
    require(set(p.goal.facts).isdisjoint(guess.node for guess in guesses[1:] or guesses))
    for guess in guesses:
        with contextlib.suppress(Rejected):
            p.have(guess, is_member)
    require(p.taken)
    return p.search()
