"""Laws, and means over them."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from lemmata.language.chain_rule import Shares, Step
from lemmata.language.conditions import unprovable
from lemmata.language.core import laws
from lemmata.language.core.binding import bind, opened
from lemmata.language.core.construct import all_of, nonnegative, plainly_positive
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.laws import UNKNOWN, adds_up_to_one, at_index, family_of
from lemmata.language.core.node import Kind, Node, Op
from lemmata.language.core.operator import CONTINUOUS, Continuity, Operator, Role, Shape, declare, nothing
from lemmata.language.operators.integrands import continuous_if, converges_if
from lemmata.language.operators.shapes import agree, lengths, like_first
from lemmata.language.printing import latex, text
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.folds import Sum, cases
from lemmata.language.vocabulary.logic import psd


def _law_shape(node: Node) -> Shape:
    if node.data.family in UNKNOWN:
        return lengths(node, node.args)
    n = lengths(node, node.args[:1])
    if node.data.family == "gaussian":
        agree(node, n * 2, node.args[1].shape, "the covariance")
        return n
    for weights in node.args[1:]:
        agree(node, n, weights.shape, "the weights of an index")
    return ()


def _law_domain(law: Node) -> Iterable[tuple[Node, str]]:
    if law.data.family == "gaussian":
        yield psd(Expr(law.args[1])).node, "a covariance that is not PSD"
    elif law.data.family == "index":
        n, *weights = map(Expr, law.args)
        if not plainly_positive(n.node):
            yield (0 < n).node, "an index with no values"
        for p in weights:
            if not nonnegative(p.node):
                yield (0 <= p).node, "a negative probability"
            if not adds_up_to_one(p.node):
                yield (total(p) == 1).node, "probabilities that do not add up to 1"


def _law_jumps(law: Node) -> Iterable[tuple[Node, str]]:
    if law.data.family == "index":
        return [((0 < Expr(p)).node, "a probability at the edge of its range") for p in law.args[1:]]
    return [unprovable(law, "a mean may jump as its covariance changes")]


def _convergence(mean: Node) -> Iterable[tuple[Node, str]]:
    """A claim about any law ranges over those that have its moments. A named law has only the moments that it has."""
    if family_of(mean.args[0]) in laws.CONTINUOUS:
        reason = "this mean is not shown to converge"
        conditions = converges_if(mean)
        yield from [unprovable(mean, reason)] if conditions is None else ((each, reason) for each in conditions)


def _under_the_mean(step: Step) -> Shares:
    law = step.node.args[0]
    conditions = None if law in step.moving else continuous_if(step.node, step.sources)
    if conditions is None and law.data.family == "index":  # it is a finite sum
        n, *p = map(Expr, law.args)
        if p and p[0].node in step.moving and not adds_up_to_one(p[0].node):  # the mean may have no value nearby
            return step.undecided()
        terms = Sum(0, n - 1, lambda i: (p[0][i] if p else 1 / n) * Expr(at_index(step.node, i.node)))
        return step.through_formula(terms)
    if conditions is None:
        return step.undecided()
    [x], body = opened(step.node)
    shares = step.through_body(body, [x], step.g, lambda share: bind(Op.EXPECTATION, [law], [x], share))

    def guarded(stop: Node, share: Expr) -> Expr:
        # The bounds that show a mean to converge hold nearby too, so they dominate the derivative.
        needs = [*conditions, *(need for need, _ in _convergence(share.node))]
        reason = "the derivative of a mean is not supported where its integrand may jump"
        return cases((Prop(all_of(needs)), share), otherwise=step.unknown(stop, reason)) if needs else share

    return [(stop, guarded(stop, share)) for stop, share in shares]


_law = functools.partial(Operator, sort=Kind.LAW, derivative=None, text=text.form("{node.name}"), latex=latex.name)

declare("law", _law(  # what its family takes; data: LawInfo
    takes=([Role.NUMBER],), shape=_law_shape, domain=_law_domain, continuity=Continuity(jumps=_law_jumps),
))  # fmt: skip
declare("copies", _law(  # m, law; data: LawInfo. Independent draws, along a new first axis
    takes=(Role.INTEGER, Role.LAW), shape=lambda node: (*lengths(node, node.args[:1]), *node.args[1].shape),
    domain=nothing, continuity=CONTINUOUS,
))  # fmt: skip
declare("random", Operator(  # a draw from a law. `expectation` binds it, so that no statement holds one
    takes=(Role.LAW,), shape=like_first, sort=Kind.REAL, domain=nothing, continuity=CONTINUOUS, derivative=None,
    text=text.form("{}"), latex=lambda node, pieces: pieces[node.args[0]],
))  # fmt: skip
declare("expectation", Operator(  # law, x, body
    takes=(Role.LAW, Role.BOUND_REAL, Role.NUMBER), shape=lambda node: node.body.shape, sort=Kind.REAL,
    domain=_convergence, exact_domain=False, continuity=Continuity(jumps=_convergence), derivative=_under_the_mean,
    text=text.mean, latex=latex.mean,
))  # fmt: skip
