"""Narrows a false conclusion down to the part that fails."""

from __future__ import annotations

from typing import NamedTuple

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import const
from lemmata.language.core.node import Node, Op
from lemmata.language.printing.text import index_names
from lemmata.symbolic.kernel.evaluate.interpreter import whole
from lemmata.symbolic.kernel.evaluate.judge import Evaluator


class Failing(NamedTuple):
    part: Node
    indices: dict[str, int]  # of the quantifiers around it
    premises: list[Node]  # of the implications around it


def failing_part(claim: Node, evaluate: Evaluator) -> Failing:
    """The way down through conjunctions, implications and quantifiers over indices."""
    names = index_names(claim)
    indices: dict[str, int] = {}
    premises = []
    while True:
        if claim.op is Op.NAMED and claim.key in ("", "iff", "symmetric", "orthogonal", "invertible"):
            claim = claim.args[0]
        elif claim.key == "implies":
            _, premise, claim = claim.args
            premises.append(premise)
        elif claim.op is Op.AND:
            claim = next(part for part in claim.args if evaluate(part) is False)
        elif claim.op is Op.FORALL:
            first, last = (whole(evaluate(end)) for end in claim.args[:2])
            i = next(i for i in range(first, last + 1) if evaluate(instantiate(claim, const(i))) is False)
            indices[names.get(claim.bound[0].data.level, f"i_{len(indices)}")] = i
            claim = instantiate(claim, const(i))
        else:
            return Failing(claim, indices, premises)
