"""Matrices whose spectrum has a known range: a normalised adjacency matrix, and the Jacobian of a softmax."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.construct import ONE
from lemmata.language.core.node import Node, Op, bare, unwrap, walk
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import by_step
from lemmata.symbolic.tactics.forwards.generalising import generalised
from lemmata.symbolic.tactics.spectral.terms import Reasoning, factors


def by_known_spectrum(goal: Goal, attempt: Attempt) -> Step | None:
    """The claim is proved of any symmetric matrix with its eigenvalues in that range."""
    if unwrap(goal.claim).op is Op.EQ or not any(x.op is Op.EIGENVALUES for x in walk([goal.claim])):
        return None
    for name, terms in _known(goal.claim):
        proof = Reasoning(goal, attempt)
        proof.side = attempt.guess
        if known := proof.use(name, **terms):
            inside = {*walk([terms["T"]])}
            others = [x for x in goal.facts if not any(y.shape and y in inside for y in walk([x]))]
            step, _, _ = generalised(proof.goal, [*others, *known], goal.claim, [terms["T"]])
            return proof.closed(by_step(proof.goal, step, attempt.search))
    return None


def _known(claim: Node) -> Iterator[tuple[str, dict[str, Node]]]:
    for x in (x for x in walk([claim], operands) if len(x.shape) == 2 and not x.loose):
        c, word = factors(x) if x.op is Op.MATMUL else (ONE, [])
        if c is ONE and len(word) == 3 and word[0] is word[2] and word[0].key == "diag":
            yield "laplacian/normalised", {"T": x, "S": word[1], "u": word[0].args[1]}
        elif x.op is Op.SUB and [bare(y).key for y in x.args] == ["diag", "outer"]:
            first, second = map(bare, x.args)
            if {*second.args[1:]} == {first.args[1]}:
                yield "simplex/covariance", {"T": x, "v": first.args[1]}
