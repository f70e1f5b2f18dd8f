"""The whole library, in order: the axioms, and then the lemmas, each of which is proved from what comes before it."""

from __future__ import annotations

import functools
import json
from dataclasses import replace
from pathlib import Path

from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, conjuncts, walk
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.matrices import norm
from lemmata.symbolic.kernel.axioms import axioms
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.kernel.lemma import Lemma, Trigger
from lemmata.symbolic.library import functions, matrices, norms
from lemmata.symbolic.library.matcher import normal, operands

TOPICS = (norms, matrices, functions)
PROOFS = Path(__file__).with_name("proofs.json")  # it only saves the search: each is checked when it is used
_ARITHMETIC = (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.POW, Op.NEG, Op.EQ, Op.LE, Op.LT, Op.NOT, Op.AND, Op.OR)


@functools.cache
def library() -> dict[str, Lemma]:
    entries = [*axioms().values(), *(lemma for topic in TOPICS for lemma in topic.lemmas())]
    return {each.name: replace(each, triggers=each.triggers or default_triggers(each.statement)) for each in entries}


@functools.cache
def stored_proofs() -> dict[str, list[Step | None]]:
    return dict(json.loads(PROOFS.read_text(encoding="utf-8")))


def unproved(step: Step) -> Lemma | None:
    """The lemma that a step applies, if that is no axiom and the step does not bring its proof."""
    if step.get("rule") != "standard" or "statement" in step or (name := str(step.get("standard"))) in axioms():
        return None
    return library().get(name)


def default_triggers(statement: Statement) -> list[Trigger]:
    """The first term of the conclusion that has all of its variables, or else all of its terms together.

    A property such as `psd(S)`, or a bound by a variable such as `lambda_max(S) <= c`, waits to be the claim.
    """
    if statement.has_functions or statement.laws:  # their own tactics choose the terms
        return []
    first = normal(conjuncts(statement.then)[0])
    if first.key or (first.op in (Op.LE, Op.LT) and any(side.op is Op.VAR and not side.shape for side in first.args)):
        return [Trigger((first,), claim=True)]
    if first.op is Op.EQ and first.args[0].shape:
        return [Trigger(first.args[:1])]
    outer = walk([first], lambda node: operands(node) if _is_arithmetic(node) else ())
    terms = [node for node in outer if not (_is_arithmetic(node) or node.static or node.op is Op.VAR)]
    terms = [*dict.fromkeys(norm(Expr(x.args[1])).node if x.key == "norm_power" else x for x in terms)]
    variables = {node for node in walk([first]) if node.op is Op.VAR}
    return [Trigger(next(((term,) for term in terms if variables.issubset(walk([term]))), tuple(terms)))]


def _is_arithmetic(node: Node) -> bool:
    return node.op in _ARITHMETIC or node.key in ("abs", "sqrt")
