"""Checks certificates. A certificate is a tree of steps, each of which names a rule."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping, Sequence

from lemmata.language.conditions import to_have_value
from lemmata.language.core.construct import const, make
from lemmata.language.core.node import Node, Op
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.axioms import axioms, goals_proving, standard
from lemmata.symbolic.kernel.goals import Goal, Rejected, Rule, Step
from lemmata.symbolic.kernel.library import entries, names_in, stored_proofs, stored_statement
from lemmata.symbolic.kernel.rules.arithmetic import arithmetic
from lemmata.symbolic.kernel.rules.binders import BINDERS
from lemmata.symbolic.kernel.rules.bounds import bounds
from lemmata.symbolic.kernel.rules.cases import cases
from lemmata.symbolic.kernel.rules.cofactors import cofactors, injective
from lemmata.symbolic.kernel.rules.expand import expand
from lemmata.symbolic.kernel.rules.gram import gram
from lemmata.symbolic.kernel.rules.induction import induction, peel, unroll
from lemmata.symbolic.kernel.rules.limits import LIMIT_RULES
from lemmata.symbolic.kernel.rules.logic import STRUCTURE
from lemmata.symbolic.kernel.rules.means import condition, normalise
from lemmata.symbolic.kernel.rules.monomials import monomials
from lemmata.symbolic.kernel.rules.pointwise import pointwise
from lemmata.symbolic.kernel.rules.reals import REALS
from lemmata.symbolic.kernel.rules.squares import squares
from lemmata.symbolic.kernel.rules.sums import sums

RULES: dict[str, Rule] = {
    **STRUCTURE,
    "expand": expand,
    "bounds": bounds,
    "cofactors": cofactors,
    "injective": injective,
    "sums": sums,
    "induction": induction,
    "unroll": unroll,
    "peel": peel,
    "arithmetic": arithmetic,
    **BINDERS,
    "cases": cases,
    "monomials": monomials,
    "pointwise": pointwise,
    "standard": standard,
    "squares": squares,
    "gram": gram,
    "normalise": normalise,
    "condition": condition,
    **REALS,
    **LIMIT_RULES,
}


def size_equations(statement: Statement, at: Mapping[str, int]) -> list[Node]:
    return [make(Op.EQ, size, const(at[size.name])) for size in statement.sizes if size.name in at]


def goal_of(statement: Statement, claim: Node, at: Mapping[str, int], lemmas: Sequence[Statement] = ()) -> Goal:
    """The goal that a claim follows from the statement's hypotheses, with some or none of its sizes fixed."""
    return Goal((), claim, tuple(lemmas)).assuming(*size_equations(statement, at), *statement.given)


def definedness(claim: Node) -> list[Node]:
    """What must be proved beside a claim for it to be true, rather than merely not false."""
    return [condition.proposition for condition in to_have_value(claim)]


def left_by(goal: Goal, step: Step) -> list[Goal]:
    """The goals that one step leaves."""
    return list(_applied(goal, json.dumps({key: step[key] for key in step if key != "then"})))


# Rules are pure, and a step is taken while a proof is sought and again when it is checked.
@functools.lru_cache(maxsize=1024)
def _applied(goal: Goal, written: str) -> tuple[Goal, ...]:
    step = json.loads(written)
    return tuple(RULES[step["rule"]](goal, step))


def check(goal: Goal, proof: Step) -> list[Goal]:
    """Every goal of the proof, the given one first. Raises `Rejected` unless the proof establishes it."""
    pending, goals = [(goal, proof)], []
    while pending:
        goal, step = pending.pop()
        goals.append(goal)
        try:
            if step.get("rule") not in RULES:
                raise Rejected(f"there is no rule {step.get('rule')!r}")
            left, proofs = left_by(goal, step), list(step.get("then", []))
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError, ZeroDivisionError) as error:
            raise Rejected(f"a step is malformed: {error!r}") from error
        if len(left) != len(proofs):
            raise Rejected(f"{step['rule']} leaves {len(left)} goals, and {len(proofs)} are proved")
        pending += zip(left, proofs, strict=True)
    return goals


def closes(goal: Goal, proof: Step) -> bool:
    try:
        check(goal, proof)
    except Rejected:
        return False
    return True


_checked: set[str] = set()


def check_lemma(name: str, needed_by: tuple[str, ...] = ()) -> None:
    """Check a stored lemma's proof again, down to the axioms. Raises `Rejected`."""
    if name in _checked or name in axioms():
        return
    goals, proofs = goals_proving(stored_statement(name)), stored_proofs(entries()[name]["topic"]).get(name, [])
    if name in needed_by or len(goals) != len(proofs) or names_in(proofs) != entries()[name]["uses"]:
        raise Rejected(f"the library has no proof of {name}")
    for used in names_in(proofs):
        check_lemma(used, (*needed_by, name))
    for goal, proof in zip(goals, proofs, strict=True):
        check(goal, proof)
    _checked.add(name)
