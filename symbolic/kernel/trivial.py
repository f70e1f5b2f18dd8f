"""Which sizes are trivial. Most false claims about matrices are true of 1 × 1 ones, so evidence there earns nothing."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from lemmata.language.core.construct import ONE, make
from lemmata.language.core.node import OVER_A_RANGE, Kind, Node, Op, walk
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.proof import closes


@functools.lru_cache(maxsize=64)
def dimensions(statement: Statement) -> tuple[Node, ...]:
    """The lengths of the claim's arrays, and the sizes that only count terms or factors."""
    written = walk([*statement.given, statement.then], lambda n: n.args[1:] if n.key and n.args[1:] else n.args)
    nodes = [node for node in written if node.kind is not Kind.TRUTH or node.op is Op.FORALL]
    lengths = dict.fromkeys(n for node in nodes for n in node.shape if n.op is not Op.CONST and not n.loose)
    ends = [end for node in nodes if node.op in OVER_A_RANGE for end in node.args[:2]]
    ends += [node.args[1] for node in nodes if node.op is Op.POW and node.args[1].static]
    in_lengths = set(walk(lengths))
    return (*lengths, *(node for node in walk(ends) if node.op is Op.SIZE and node not in in_lengths))


@functools.lru_cache(maxsize=1024)
def may_exceed_one(dimension: Node, size_hypotheses: tuple[Node, ...]) -> bool:
    """True unless it is proved to be at most 1."""
    if dimension.op is Op.SIZE and dimension not in walk(size_hypotheses):
        return dimension.data.max is None or bool(dimension.data.max > 1)
    return not closes(Goal(size_hypotheses, make(Op.LE, dimension, ONE)), {"rule": "arithmetic"})


def trivial(statement: Statement, sizes: Mapping[str, int]) -> bool:
    """Whether some dimension that could be larger is 1 or less. One that depends on an omitted size is not."""
    evaluate = Evaluator(Point(sizes))
    fixed = (n for n in dimensions(statement) if all(s.name in sizes for s in walk([n]) if s.op is Op.SIZE))
    small = (n for n in fixed if evaluate(make(Op.LT, ONE, n)) is not True)
    return any(may_exceed_one(n, statement.size_hypotheses) for n in small)
