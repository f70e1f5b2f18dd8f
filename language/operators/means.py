"""Laws, and means over them."""

from __future__ import annotations

from collections.abc import Iterable

from lemmata.language.chain_rule import Shares, Step
from lemmata.language.conditions import unprovable
from lemmata.language.core.binding import bind, opened
from lemmata.language.core.construct import all_of
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Kind, Node, Op
from lemmata.language.core.operator import CONTINUOUS, Continuity, Operator, Role, Shape, declare, nothing
from lemmata.language.operators.integrands import continuous_if, converges_if
from lemmata.language.operators.shapes import agree, lengths, like_first
from lemmata.language.printing import latex, text
from lemmata.language.vocabulary.folds import cases
from lemmata.language.vocabulary.logic import psd


def _law_shape(node: Node) -> Shape:
    [n] = lengths(node, node.args[:1])
    for covariance in node.args[1:]:
        agree(node, (n, n), covariance.shape, "the covariance")
    return (n,)


def _convergence(mean: Node) -> Iterable[tuple[Node, str]]:
    """A claim about any law ranges over those that have its moments. A named law has only the moments that it has."""
    if mean.args[0].data.family not in ("any", "symmetric"):
        reason = "this mean is not shown to converge"
        conditions = converges_if(mean)
        yield from [unprovable(mean, reason)] if conditions is None else ((each, reason) for each in conditions)


def _under_the_mean(step: Step) -> Shares:
    law = step.node.args[0]
    if law in step.moving or (conditions := continuous_if(step.node, step.sources)) is None:
        return step.undecided()
    [x], body = opened(step.node)
    shares = step.through_body(body, [x], step.g, lambda share: bind(Op.EXPECTATION, [law], [x], share))
    if not conditions:
        return shares
    reason, guard = "the derivative of a mean is not supported where its integrand may jump", Prop(all_of(conditions))
    return [(stop, cases((guard, share), otherwise=step.unknown(stop, reason))) for stop, share in shares]


declare("law", Operator(  # n, and a covariance if it is Gaussian; data: LawInfo
    takes=(Role.INTEGER, [Role.NUMBER]), shape=_law_shape, sort=Kind.LAW, derivative=None,
    continuity=Continuity(jumps=lambda node: [unprovable(node, "a mean may jump as its covariance changes")]),
    domain=lambda node: [(psd(Expr(covariance)).node, "a covariance that is not PSD") for covariance in node.args[1:]],
    text=text.form("{node.name}"), latex=latex.name,
))  # fmt: skip
declare("random", Operator(  # a draw from a law. `expectation` binds it, so that no statement holds one
    takes=(Role.LAW,), shape=like_first, sort=Kind.REAL, domain=nothing, continuity=CONTINUOUS, derivative=None,
    text=text.form("{}"), latex=lambda node, pieces: pieces[node.args[0]],
))  # fmt: skip
declare("expectation", Operator(  # law, x, body
    takes=(Role.LAW, Role.BOUND_REAL, Role.NUMBER), shape=lambda node: node.body.shape, sort=Kind.REAL,
    domain=_convergence, exact_domain=False, continuity=CONTINUOUS, derivative=_under_the_mean,
    text=text.form("expectation({2})"), latex=latex.form(r"\mathbb{E}_{#2}<#3>", fence="[]"),
))  # fmt: skip
