"""A claim in normal form, and what the facts beside it say about sums."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.symbolic.kernel.algebra.powers import Monomial, Poly, Rational, added, in_order, monomial, split, written
from lemmata.symbolic.kernel.algebra.unfold import is_index, spelt
from lemmata.symbolic.kernel.rules.means import Normaliser
from lemmata.symbolic.tactics.folds.points import Points, Scope, Sign, opened
from lemmata.symbolic.tactics.folds.sampling import is_named_index
from lemmata.symbolic.tactics.folds.terms import (
    Range,
    at,
    depends,
    has_fold,
    length,
    outside,
    over,
    primitive,
    range_of,
    vector,
)

MOST_INSTANCES = 16  # of one universal fact
MOST_KNOWN = 10  # sums over one range


class Use(NamedTuple):
    """A lemma of the library, at some terms."""

    name: str
    terms: Mapping[str, Node]


class Fact(NamedTuple):
    """A proposition that the points bear out, with the way to prove it. With none, it is searched like any claim."""

    that: Node
    uses: Sequence[Use] = ()
    restates: Sequence[Node] = ()  # facts that it follows from once they are in normal form
    in_general: Sequence[Node] = ()  # it holds for all values of these terms, which are in the index of its `forall`


class Bound(NamedTuple):
    """One term is always above, or always below, another."""

    old: Node
    new: Node
    factor: Node | None = None  # the old term is a summand with this factor. Without one it is replaced everywhere
    uses: Sequence[Use] = ()
    before: Sequence[Fact] = ()  # to be shown first
    both_ways: bool = False  # it bounds the absolute value


class Move(NamedTuple):
    """The claim follows from the same claim about another term, and these facts."""

    gap: Node
    facts: Sequence[Fact] = ()
    by: Use | None = None  # or else by z3


class Group(NamedTuple):
    """Some terms of a polynomial, as a factor times one sum."""

    factor: Node
    sums: Node  # as they are written in the polynomial
    i: Node
    summand: Poly


@dataclass
class Setting:
    """The claim compares 0 with the gap."""

    op: Op
    gap: Poly
    facts: Sequence[Node]
    normaliser: Normaliser
    points: Points

    @functools.cached_property
    def term(self) -> Node:
        return written(self.gap)

    def normal(self, term: Node | Expr) -> Poly:
        return self.normaliser.normal(term if isinstance(term, Node) else term.node)

    def simplified(self, term: Node | Expr) -> Node:
        return written(self.normal(term))

    def index(self, span: Range) -> Node:
        return self.normaliser.new_index(*span)

    def span(self, i: Node) -> Range:
        return self.normaliser.ranges[i.data.level]

    def total(self, i: Node, term: Node | Expr) -> Expr:
        node, span = term if isinstance(term, Node) else term.node, self.span(i)
        if not depends(node, i) and self.normaliser.decided(make(Op.LE, *span)):
            return Expr(length(span)) * Expr(node)
        return Expr(over(Op.SUM, span, i, node))

    def mass(self, i: Node, term: Node | Expr) -> Expr:
        """As `total`, but the value if the facts give one."""
        value = self.simplified(total := self.total(i, term))
        return total if has_fold(value) else Expr(value)

    def use(self, name: str, i: Node, /, **terms: Node | Expr) -> Use:
        """A lemma whose vectors u, v and z have these terms in i as entries."""
        nodes = {key: term if isinstance(term, Node) else term.node for key, term in terms.items()}
        return Use(name, {key: vector(self.span(i), i, x) if key in "uvz" else x for key, x in nodes.items()})

    def scope(self, *terms: Node) -> Scope:
        """The indices that are open in the terms, and in the ranges of those."""
        found = {node: None for node in walk(terms) if node.op is Op.BOUND and any(depends(x, node) for x in terms)}
        ends = [end for i in found for end in self.span(i) if end.loose]
        if not all(end.loose <= {i.data.level for i in found} for end in ends):
            return self.scope(*terms, *ends)
        return [(i, self.span(i)) for i in sorted(found, key=lambda i: -i.data.level)]

    def sign(self, term: Node | Expr) -> Sign:
        node = term if isinstance(term, Node) else term.node
        return self.points.sign(node, self.scope(node) if node.loose else ())

    def is_positive(self, term: Node | Expr) -> bool:
        return self.sign(term).meets(Op.LT)

    def has_value(self, term: Node | Expr) -> bool:
        node = term if isinstance(term, Node) else term.node
        return self.points.has_value(node, self.term, self.scope(node) if node.loose else ())

    @functools.cached_property
    def named(self) -> list[Node]:
        """The indices at which the claim reads an array, and those that the proof has named."""
        read = (node.args[1] for node in walk([self.term]) if node.op is Op.INDEX)
        found = [
            *(dimension(i) for i in read if is_index(i) and not i.loose),
            *filter(is_named_index, walk(self.facts)),
        ]
        return list(dict.fromkeys(found))

    def named_within(self, span: Range) -> list[Node]:
        return [i for i in self.named if self.normaliser.is_within(i, *span)]

    def instances(self, indices: Sequence[Node], among: Sequence[Node]) -> Iterator[dict[Node, Node]]:
        """Values in range for the indices of a universal fact."""
        for values in itertools.islice(itertools.product(among, repeat=len(indices)), 4 * MOST_INSTANCES):
            chosen = dict(zip(indices, values, strict=True))
            ends = ([substitute(end, chosen) for end in self.span(i)] for i in indices)
            if all(self.normaliser.is_within(i, *span) for i, span in zip(values, ends, strict=True)):
                yield chosen

    def stated(self, among: Sequence[Node], using: Node | None = None, universal: bool = False) -> Iterator[Poly]:
        """The gaps that the facts show to be at least 0, at these indices. Each is `using` one, if that is given."""
        for (indices, gap), _ in list(self.normaliser.signed):
            for chosen in (
                itertools.islice(self.instances(indices, among), MOST_INSTANCES)
                if gap and (indices or not universal)
                else ()
            ):
                if using is None or using in chosen.values():
                    yield self.normal(substitute(written(gap), chosen)) if chosen else gap

    def constrained(self, among: Sequence[Node] = ()) -> list[Node]:
        """The sums that the facts give values to, at the named indices and at these."""
        pairs = (
            (atom, each)
            for atom, (indices, _) in self.normaliser.equal
            for each in self.instances(indices, [*among, *self.named])
        )
        return [*dict.fromkeys(substitute(atom, chosen) if chosen else atom for atom, chosen in pairs)]

    @functools.cached_property
    def sums_in_facts(self) -> list[Node]:
        """As they are written, at the named indices."""
        return self.folds_in(self.facts)

    @functools.cached_property
    def bounded(self) -> set[Node]:
        """The sums in normal form of which the facts say more than a sign."""

        def is_sign(fact: Node) -> bool:
            sides = (core.args[0] if (core := opened(fact)[1]).op is Op.NOT else core).args
            return ZERO in sides and fact.op is not Op.EQ and all(x is ZERO or primitive(x).op is Op.SUM for x in sides)

        facts = [fact for fact in self.facts if has_fold(fact)]
        sums = [
            *self.folds_in([x for x in facts if not is_sign(x)]),
            *(x for x in self.sums_in_facts if len(self.normal(x)) > 1),
        ]
        return {x for fold in sums for x in outside(self.simplified(fold)) if x.op is Op.SUM}

    def folds_in(self, facts: Sequence[Node], op: Op = Op.SUM) -> list[Node]:
        found = []
        for scope, core in map(opened, filter(has_fold, facts)):
            for fold in (node for node in outside(spelt(core)) if node.op is op):
                indices = [(i, span) for i, span in scope if depends(fold, i)]
                values = itertools.product(
                    *([] if span[1].loose | span[0].loose else self.named_within(span) for _, span in indices)
                )
                found += [substitute(fold, dict(zip((i for i, _ in indices), each, strict=True))) for each in values]
        return [*dict.fromkeys(found)]

    def at_named(self, facts: Sequence[Node]) -> Iterator[Node]:
        """Some instances of universal facts."""
        for scope, core in map(opened, facts):
            if not any(end.loose for _, span in scope for end in span):
                choices = itertools.product(*(self.named_within(span) for _, span in scope))
                for values in itertools.islice(choices, MOST_INSTANCES):
                    yield substitute(core, {i: k for (i, _), k in zip(scope, values, strict=True)})

    def known(self, i: Node, near: Node) -> list[Node]:
        """The terms at i of the sums that the claim, a part of it, or a fact speaks of. The first is 1."""
        span, outer = self.span(i), [j for j, _ in self.scope(near)]
        folds = [node for node in outside(near) + outside(self.term) if node.op is Op.SUM]
        terms = [
            instantiate(x, i) for x in [*self.constrained(outer), *folds, *self.sums_in_facts] if range_of(x) == span
        ]
        under_roots = (node.args[0] for node in outside(near) if node.op is Op.POW and node.args[0].op is Op.ADD)
        for group in (each for root in under_roots for each in self.groups(self.normal(root))):
            terms += [at(written(group.summand), group.i, i)] if self.span(group.i) == span else []
        return [*dict.fromkeys([ONE, *map(self.simplified, terms)])][:MOST_KNOWN]

    def weights(self, i: Node, near: Node) -> list[Node]:
        """Those of the known terms that are never negative, and have a positive sum."""
        return [w for w in self.known(i, near) if self.sign(w).nonnegative and self.is_positive(self.total(i, w))]

    def _inner_sums(self, fold: Node, j: Node) -> list[Node]:
        """Those that are factors of a sum's term, and could be taken first."""
        powers = (power for m in self.normal(instantiate(fold, j)) for power in m)
        return [x for x, e in powers if x.op is Op.SUM and e >= 1 and not any(depends(end, j) for end in x.args[:2])]

    def inner_ranges(self, fold: Node) -> list[Range]:
        return [*map(range_of, self._inner_sums(fold, self.index(range_of(fold))))] if has_fold(fold.body) else []

    def terms(self, fold: Node, i: Node) -> list[Expr]:
        """Terms whose sum over i is the fold: its own, and those of its inner sums."""
        span, j = self.span(i), self.index(range_of(fold))
        found = [Expr(instantiate(fold, i))] if range_of(fold) == span else []
        for inner in (x for x in self._inner_sums(fold, j) if range_of(x) == span) if has_fold(fold.body) else ():
            rest = self.normaliser.times(self.normal(instantiate(fold, j)), {((inner, -1),): 1})
            found.append(self.total(j, Expr(written(rest)) * Expr(instantiate(inner, i))))
        return found

    def groups(self, p: Poly) -> list[Group]:
        """The terms that have a sum over one range, and the same other factors."""
        found: dict[Monomial, dict[Node, Rational]] = {}
        for m, c in in_order(p):
            for atom in (atom for atom, e in m if atom.op is Op.SUM and e == 1):
                found.setdefault(monomial([*m, (atom, -1)]), {})[atom] = c
        groups = []
        for factor, sums in found.items():
            for i in map(self.index, dict.fromkeys(map(range_of, sums))):
                terms = {x: each[0] * c for x, c in sums.items() if (each := self.terms(x, i))}
                part = written({((x, 1),): sums[x] for x in terms})
                groups.append(Group(written({factor: 1}), part, i, added(*map(self.normal, terms.values()))))
        return groups


def varying(p: Poly, i: Node) -> Poly:
    """The terms that depend on an index."""
    return {m: c for m, c in p.items() if split(m, i)[1]}


def at_most(small: Node | Expr, large: Node | Expr, op: Op = Op.LE) -> Node:
    return make(op, *(x if isinstance(x, Node) else x.node for x in (small, large)))
