"""What a training keeps for its charts: each series, the goals on them, and which of them the claim compares."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lemmata.language.core.node import COMPARISONS, Node, Op, conjuncts, dependents, unwrap, walk
from lemmata.language.training import Training

_RELATIONS = {Op.LT: ("below", "above"), Op.LE: ("at most", "at least"), Op.EQ: ("equal to", "equal to")}


class Goal(NamedTuple):
    of: str  # a series
    relation: str
    bound: Node


class Curves:
    """The loss, what the training records, and whatever else a goal bounds."""

    def __init__(self, training: Training, goals: Sequence[Node], checks: Sequence[Node]) -> None:
        scalars = ({} if training.loss is None else {"loss": training.loss}) | dict(training.record)
        self.series = {name: scalar.node for name, scalar in scalars.items()}
        names = {node: name for name, node in self.series.items()}
        trained = dependents(goals, [variable.node for variable in training.start])
        self.goals = []
        for goal in _comparisons(goals):
            side = max((0, 1), key=lambda k: (goal.args[k] in trained, goal.args[k] in names))
            name = names.setdefault(goal.args[side], repr(goal.args[side]))
            if self.series.setdefault(name, goal.args[side]) is goal.args[side]:
                self.goals.append(Goal(name, _RELATIONS[goal.op][side], goal.args[1 - side]))

        def measured(side: Node) -> list[str]:
            """The series that a side is, or is a multiple of."""
            return [names[node] for node in walk([side], lambda n: () if n in names else _scaled(n)) if node in names]

        sides = [[*map(measured, each.args)] for each in _comparisons([*goals, *checks])]
        self.compared = [[left[0], right[0]] for left, right in sides if left and right and left != right]


def _comparisons(propositions: Sequence[Node]) -> list[Node]:
    parts = (unwrap(part) for each in propositions for part in conjuncts(each))
    return [part for part in parts if part.op in COMPARISONS and not any(side.shape for side in part.args)]


def _scaled(node: Node) -> Sequence[Node]:
    """The one operand of a product or a quotient whose others are numbers."""
    varying = [arg for arg in node.args if arg.op is not Op.CONST]
    linear = node.op is Op.MUL or (node.op is Op.DIV and node.args[1].op is Op.CONST)
    return varying if linear and len(varying) == 1 else ()
