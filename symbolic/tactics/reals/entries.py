"""What the universal facts of a goal say of the entries that it reads."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence

from lemmata.language.core.construct import const
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import between, instance, is_index, ranges
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.tactics.reals.terms import connected, is_scalar, unknowns

MOST_INDICES = 6
MOST_NODES = 200  # in a universal fact


def _reads(terms: Iterable[Node]) -> list[Node]:
    found = (node.args[1] for node in walk(terms) if node.op is Op.INDEX and not node.loose)
    return [*dict.fromkeys(filter(is_index, found))]


def instances(goal: Goal) -> Iterator[tuple[Node, tuple[Node, Sequence[Node]]]]:
    """Comparisons of scalars, each with its fact and its indices. None reads at an index that the goal does not."""
    if not (universal := [fact for fact in goal.facts if ranges(unwrap(fact)) and not fact.static]):
        return
    xs = [x for each in (goal.claim, *connected(goal.claim, goal.facts)) for x in unknowns(each)]
    indices, arrays = _reads(xs)[:MOST_INDICES], {node for node in walk(xs) if node.op in (Op.VAR, Op.RECURRENCE)}
    # An entry near the start of a sequence follows from those before it.
    last = max((i.data for i in indices if i.op is Op.CONST and i.data < MOST_INDICES), default=0)
    indices = [*dict.fromkeys([*indices, *map(const, range(last))])]

    def said(fact: Node) -> Iterator[tuple[Node, Sequence[Node]]]:
        spans = ranges(core := unwrap(fact))
        for at in itertools.product(indices, repeat=len(spans)) if 0 < len(spans) <= 2 else ():
            within = (goal.showing(between(lo, i, hi)) for (lo, hi), i in zip(spans, at, strict=True))
            if all(closes(each, {"rule": "bounds"}) for each in within):
                for part in conjuncts(instance(core, at)):
                    yield from [(part, at)] if is_scalar(part) else ((inner, at) for inner, _ in said(part))

    small = {
        fact: nodes for fact in universal if len(nodes := [*itertools.islice(walk([fact]), MOST_NODES)]) < MOST_NODES
    }
    arrays |= {x for nodes in small.values() if not arrays.isdisjoint(nodes) for x in nodes if x.op is Op.VAR}
    for fact in (fact for fact, nodes in small.items() if not arrays.isdisjoint(nodes)):
        yield from ((part, (fact, at)) for part, at in said(fact) if {*_reads(unknowns(part))} <= {*indices})
