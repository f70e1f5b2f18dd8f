"""Steps that leave a smaller goal: one with fewer facts, or with variables in place of terms."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Mapping, Sequence

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, conjuncts, walk
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes


def keeping(goal: Goal, facts: Collection[Node]) -> Step:
    """The step that forgets all but these facts and those about sizes."""
    return {"rule": "forget", "keep": [k for k, fact in enumerate(goal.facts) if fact in facts or about_sizes(fact)]}


def generalised(
    goal: Goal, premises: Sequence[Node], claim: Node, terms: Sequence[Node]
) -> tuple[Step, Statement, dict[Node, Node]]:
    """The step that adds a claim by proving it from the premises whatever the terms are.

    Also returns the statement that it proves, and the variable for each term.
    """
    taken = {x.name for x in walk([*goal.facts, goal.claim, claim]) if x.op in (Op.SIZE, Op.VAR)}
    names = (name for k in itertools.count() if (name := f"α{k}") not in taken)
    variables = {term: make(Op.VAR, *term.shape, data=next(names)) for term in dict.fromkeys(terms)}
    *given, then = parts = [substitute(each, variables) for each in (*premises, claim)]
    statement, back = Statement(tuple(given), then), {x: term for term, x in variables.items()}
    step = {"rule": "standard", "statement": dump(parts), "terms": dump([back.get(x, x) for x in statement.leaves])}
    return step, statement, variables


def lemma_at(name: str, statement: Statement, terms: Mapping[str, Node]) -> tuple[Step, list[Node]]:
    """The step that uses a lemma at terms for its variables, and its conclusions. The terms' shapes give the sizes."""
    chosen = {size: terms[size.name] for size in statement.sizes if size.name in terms}
    for leaf in (leaf for leaf in statement.leaves if leaf.op is not Op.SIZE):
        if len(leaf.shape) != len((term := terms[leaf.name]).shape):
            raise Rejected(f"{name} cannot take {term!r} for {leaf!r}")
        chosen = {n: actual for n, actual in zip(leaf.shape, term.shape, strict=True) if n.op is Op.SIZE} | chosen
        chosen[leaf] = term
    step = {"rule": "standard", "standard": name, "terms": dump([chosen.get(leaf, leaf) for leaf in statement.leaves])}
    return step, conjuncts(substitute(statement.then, chosen))
