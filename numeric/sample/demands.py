"""Reads hypotheses as demands on expressions: equal to 0, positive, PSD, of rank k. The rest is left to chance."""

from __future__ import annotations

import functools
import json
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmata.language.core.binding import bind, fresh_index, instantiate, opened, substitute
from lemmata.language.core.construct import ONE, ZERO, all_of, const, dimension, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import load
from lemmata.language.core.node import Kind, Node, Op, unwrap, walk
from lemmata.language.vocabulary.arrays import zeros
from lemmata.language.vocabulary.entrywise import maximum, sqrt
from lemmata.language.vocabulary.matrices import lambda_max
from lemmata.numeric.sample.probes import probed
from lemmata.numeric.sample.sizes import is_scaled_identity

BOUNDS = ("nonnegative", "positive")
SHAPES = ("rank", "pd", "psd", "orthonormal", "sphere", "symmetric")


class Demand(NamedTuple):
    kind: str  # "zero", "implied" (an equation that a shape meets), "assigned", or one of BOUNDS and SHAPES
    subject: Node  # stacked over any quantifiers around it; of a comparison, the right side less the left
    detail: Node | None = None  # the rank, the radius, or the value assigned
    axes: int = 0  # how many of the subject's last axes one sphere spans


class _Scope(NamedTuple):
    """The quantifiers and the guards on indices around a proposition."""

    ranges: tuple[tuple[Node, Node, Node], ...] = ()
    guards: tuple[Node, ...] = ()

    def stacked(self, body: Node) -> Node:
        """The body at every index, and zeros where a guard fails or an uneven range has ended."""
        guards, lengths = list(self.guards), []
        for depth, (i, lo, hi) in enumerate(self.ranges):
            length = dimension(make(Op.ADD, make(Op.SUB, hi, lo), ONE))
            guards += [make(Op.LE, i, hi)] if length.loose else []
            for outer, first, last in reversed(self.ranges[:depth]):
                length = bind(Op.MAX, [first, last], [outer], length) if outer.data.level in length.loose else length
            lengths.append(maximum(Expr(length), 0).node)
        if guards:
            body = make(Op.CASES, all_of(guards), body, zeros(*Expr(body).shape).node if body.shape else ZERO)
        for (i, lo, _), length in zip(reversed(self.ranges), reversed(lengths), strict=True):
            k = fresh_index()
            body = bind(Op.ENTRIES, [length], [k], substitute(body, {i: k if lo is ZERO else make(Op.ADD, k, lo)}))
        return body


def read(propositions: Sequence[Node], rng: random.Random) -> list[Demand]:
    """Demands that help to make the propositions true. Of alternatives, one is picked."""
    found: list[Demand] = []
    pending = [(probed(node), True, _Scope()) for node in reversed(propositions)]
    while pending:
        node, wanted, scope = pending.pop()
        varying_range = node.op is Op.FORALL and not all(end.static for end in node.args[:2])
        if node.static or node.key == "off_kinks" or varying_range:
            continue
        if wanted and node.op is Op.NAMED and node.data.about.startswith('{"structure":'):
            variable, value = load(json.loads(node.data.about)["structure"])
            found.append(Demand("assigned", variable, value))
        elif wanted and node.key in ("psd", "pd", "symmetric"):
            found += _definite(node.key, node.args[1], scope)
        elif node.op in (Op.NAMED, Op.NOT, Op.FIT):
            pending.append((node.args[0], wanted != (node.op is Op.NOT), scope))
        elif node.op in (Op.AND, Op.OR):
            parts = list(node.args)
            if wanted != (node.op is Op.AND):
                guards = [make(Op.NOT, part) if wanted else part for part in parts if part.static]
                scope = scope._replace(guards=(*scope.guards, *guards))
                parts = [rng.choice([part for part in parts if not part.static])]
            pending += [(part, wanted, scope) for part in reversed(parts)]
        elif node.op is Op.FORALL and wanted:
            [i], body = opened(node)
            pending.append((body, True, scope._replace(ranges=(*scope.ranges, (i, node.args[0], node.args[1])))))
        elif node.op is Op.FORALL:
            pending.append((instantiate(node, rng.choice(node.args[:2])), False, scope))
        elif node.op in (Op.EQ, Op.LE, Op.LT):
            found += _compared(node, wanted, scope, rng)
    return [each for each in dict.fromkeys(found) if each.subject.op is not Op.MISFIT and not each.subject.loose]


def _definite(kind: str, matrix: Node, scope: _Scope) -> Iterator[Demand]:
    ceiling = matrix.args[0] if kind != "symmetric" and matrix.op is Op.SUB else None
    if ceiling and not ceiling.static and is_scaled_identity(ceiling):  # cI - A is met by raising c
        kind, strict, matrix = "symmetric", kind == "pd", matrix.args[1]
        yield Demand(BOUNDS[strict], scope.stacked((Expr(ceiling)[0, 0] - lambda_max(Expr(matrix))).node))
    yield Demand(kind, scope.stacked(matrix))
    yield Demand("implied", scope.stacked(make(Op.SUB, matrix, make(Op.TRANSPOSE, matrix))))


def _compared(node: Node, wanted: bool, scope: _Scope, rng: random.Random) -> Iterator[Demand]:
    left, right = node.args
    if node.op is Op.EQ:
        if wanted:
            yield from _equal(left, right, scope)
        return
    strict = (node.op is Op.LT) == wanted
    if not wanted:
        left, right = right, left
        if not strict and rng.random() < 0.5:  # a strict claim may fail by equality alone
            yield from _equal(left, right, scope)
            return
    kind = BOUNDS[strict]
    if unwrap(left).op is Op.RANK and right.static and not right.loose:
        yield Demand("rank", scope.stacked(unwrap(left).args[0]), make(Op.SUB, right, const(strict)))
    elif left.key in ("abs", "max_norm"):
        yield from (Demand(kind, scope.stacked(make(op, right, left.args[1]))) for op in (Op.SUB, Op.ADD))
    else:
        yield Demand(kind, scope.stacked(make(Op.SUB, right, left)))


def _equal(left: Node, right: Node, scope: _Scope) -> Iterator[Demand]:
    kind = "zero"
    for one, other in ((left, right), (right, left)):
        inner = unwrap(one)
        if inner.op is Op.RANK and other.static and not other.loose:
            yield Demand("rank", scope.stacked(inner.args[0]), other)
            return
        if inner.op is Op.DET and other is ZERO:
            yield Demand("rank", scope.stacked(inner.args[0]), make(Op.SUB, inner.args[0].shape[0], ONE))
        elif (columns := _gram_of(inner)) and len(columns.shape) == 2 and is_scaled_identity(other):
            yield Demand("orthonormal", scope.stacked(columns))
            kind = "implied" if other.key == "eye" or other.op is Op.FIT else kind
        elif sphere := _sphere(one, other):
            yield Demand("sphere", scope.stacked(sphere[0]), scope.stacked(sphere[1]), len(sphere[0].shape))
            kind = "implied"
        elif one.op is Op.TRANSPOSE and one.args[0] is other:
            yield Demand("symmetric", scope.stacked(other))
            kind = "implied"
    yield Demand(kind, scope.stacked(make(Op.SUB, right, left)))


def _gram_of(node: Node) -> Node | None:
    """X, if the node is XᵀX."""
    if node.op is not Op.MATMUL:
        return None
    left, right = node.args
    return right if Expr(right).T.node is left or Expr(left).T.node is right else None


def _sphere(one: Node, other: Node) -> tuple[Node, Node] | None:
    """The array and the radius, if the equation fixes a Euclidean norm."""
    if one.key == "norm":
        return (one.args[1], other) if one.args[1].shape else None
    if one.key == "total" and one.args[1].op in (Op.MUL, Op.POW):
        base, second = one.args[1].args
        squared = base if second is (base if one.args[1].op is Op.MUL else const(2)) else None
    elif one.key == "norm_power":
        squared = one.args[1] if one.args[2] is const(2) else None
    else:
        squared = None if one.shape else _gram_of(unwrap(one))
    return (squared, sqrt(Expr(other)).node) if squared and squared.shape else None


_ADDITIVE = frozenset({Op.ADD, Op.SUB, Op.NEG, Op.STACK, Op.TRANSPOSE, Op.ENTRIES, Op.SUM, Op.CASES})


@functools.lru_cache(maxsize=1024)
def dependence(root: Node, together: tuple[Node, ...] = ()) -> tuple[frozenset[Node], frozenset[Node]]:
    """The unknowns that an expression uses, and those in which it is not affine. `together` count as their first."""

    def parts(node: Node) -> tuple[Node, ...]:
        return () if node.static else node.args[:1] if node.op in (Op.NAMED, Op.NEEDS, Op.FIT) else node.args

    none: frozenset[Node] = frozenset()
    found: dict[Node, tuple[frozenset[Node], frozenset[Node]]] = {}
    for node in walk([root], parts):
        uses = [found[part][0] for part in parts(node)]
        used, curved = none.union(*uses), none.union(*(found[part][1] for part in parts(node)))
        if node.op is Op.VAR:
            used = frozenset(together[:1] if node in together else [node])
        elif node.op is Op.LAW:
            used = curved = used if node.args[1:] else frozenset([node])
        elif node.op in (Op.MUL, Op.MATMUL) and uses:
            curved |= uses[0] & uses[1]
        elif node.op in (Op.DIV, Op.INDEX) and uses:
            curved |= uses[1]
        elif node.kind is Kind.TRUTH or node.op not in (*_ADDITIVE, Op.NAMED, Op.NEEDS, Op.FIT, Op.EXPECTATION):
            curved = used
        elif node.op is Op.EXPECTATION:
            curved |= uses[0]
        found[node] = used, curved
    return found[root]
