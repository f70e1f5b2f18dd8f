"""The sums, products and sequences in a claim, and how they change with an index."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import const, dimension, make
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.symbolic.kernel.algebra.elementary import as_sign, tidied
from lemmata.symbolic.kernel.algebra.unfold import instance, new_integer, ranges
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.rules.induction import length
from lemmata.symbolic.kernel.rules.logic import fresh_name
from lemmata.symbolic.tactics.reals.terms import is_scalar, unknowns

LONGEST = 5  # fold that is written out


def new_index(goal: Goal) -> Node:
    return new_integer(fresh_name(goal, "s"))


def has(term: Node, index: Node) -> bool:
    """Whether it depends on the index, other than by the length of a variable."""
    return index in walk([term], lambda node: () if node.op is Op.VAR else node.args)


def plus(index: Node, k: int) -> Node:
    return dimension(make(Op.ADD, index, const(k)))


def at(term: Node, index: Node, value: Node) -> Node:
    return tidied(substitute(term, {index: value}))


def folds(roots: Iterable[Node]) -> list[Node]:
    """The unknowns that are sums, products or entries of recurrences."""
    return [*dict.fromkeys(x for root in roots for x in unknowns(root) if length(x) is not None)]


def is_short(fold: Node) -> bool:
    return (n := length(fold)) is not None and n.op is Op.CONST and bool(0 <= n.data <= LONGEST)


def shorter(fold: Node, by: int = 1) -> Node:
    return make(fold.op, fold.args[0], plus(fold.args[1], -by), *fold.args[2:])


def unrolled(term: Node, products: Iterable[Node]) -> Node:
    """The term, with the last factor taken off each of these products."""
    return substitute(term, {x: make(Op.MUL, shorter(x), instantiate(x, x.args[1])) for x in products})


def advanced(term: Node, s: Node) -> list[Node]:
    """The unknowns that stand in the term one step earlier too."""
    return [x for x in unknowns(term) if has(x, s) and at(x, s, plus(s, -1)) in unknowns(term)]


def step_facts(goal: Goal, s: Node) -> Iterator[tuple[Node, Node]]:
    """Each `forall` over a range, with each comparison of scalars that it states at the index."""
    for fact in (fact for fact in map(unwrap, goal.facts) if fact.op is Op.FORALL and not fact.static):
        yield from ((fact, part) for part in conjuncts(instantiate(fact, s)) if as_sign(part) and is_scalar(part))


def entry_facts(goal: Goal, s: Node) -> Iterator[Node]:
    """The comparisons of scalars that the facts about vectors and ranges state at the index."""
    for fact in (fact for fact in map(unwrap, goal.facts) if len(ranges(fact)) == 1 and not fact.static):
        yield from (part for part in conjuncts(instance(fact, [s])) if as_sign(part) and is_scalar(part))
