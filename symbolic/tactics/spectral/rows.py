"""Writes leverages and design matrices, which papers spell row by row, with the whole matrix of data."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.binding import opened
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.language.vocabulary.matrices import trace
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.generalising import keeping
from lemmata.symbolic.tactics.reindexing import by_sums
from lemmata.symbolic.tactics.spectral.terms import Reasoning


def by_rows(goal: Goal, attempt: Attempt) -> Step | None:
    if not any(x.op is Op.INV for x in walk([goal.claim])) or not any(_spellings(goal.claim)):
        return None
    proof = Reasoning(goal, attempt)
    start = proof.goal
    while any(proof.rewrite(*pair, lambda side: by_sums(side, attempt)) for pair in _spellings(proof.goal.claim)):
        pass
    return proof.ended(keeping(proof.goal, start.facts)) if proof.goal.claim is not start.claim else None


def _spellings(claim: Node) -> Iterator[tuple[Node, Node]]:
    """Terms of the claim, each with its other spelling."""
    for term in (x for x in walk([claim], operands) if not x.loose):
        summed = term.op is Op.SUM
        body = opened(term)[1] if summed else term
        if summed and body.key == "outer" and body.args[1] is body.args[2] and (row := _row(body.args[1])):
            yield term, (row[0].T @ row[0]).node
        elif body.op is Op.MATMUL and body.args[0].op is Op.MATMUL and body.args[0].args[0] is body.args[1]:
            middle, row = body.args[0].args[1], _row(body.args[1])
            if row and middle.op is Op.INV and row[0].node in walk([middle]):
                whole = row[0] @ Expr(middle) @ row[0].T
                yield term, (trace(whole) if summed else whole[row[1], row[1]]).node


def _row(vector: Node) -> tuple[Expr, Expr] | None:
    """The matrix and the index, of `X[i]` or `X[i, :]`."""
    nodes = [*walk([vector])]
    for X in (Expr(x) for x in nodes if x.op is Op.VAR and len(x.shape) == 2):
        for i in (Expr(x) for x in nodes if x.kind is Kind.INTEGER and not x.shape and not x.loose):
            if vector in (X[i].node, X[i, :].node):
                return X, i
    return None
