"""Proves an equation of arrays with variables in place of what its sides share, so that this is never written out."""

from __future__ import annotations

from lemmata.language.core.construct import make
from lemmata.language.core.node import Node, Op, walk
from lemmata.symbolic.kernel.axioms import goals_proving
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.forwards.generalising import generalised
from lemmata.symbolic.tactics.reindexing import by_sums


def by_shared_terms(chain: Chain, equation: Node, attempt: Attempt) -> bool:
    """Add the equation to the chain's facts, if it is an identity in those terms."""
    terms = _shared(*equation.args)
    # A statement in a certificate loses the names of its slices, so each is a variable with a defining premise.
    written = (x for x in walk([equation], operands) if not x.loose)
    slices = {make(Op.EQ, x, x.args[0]): x for x in written if x.key.startswith("slice:") and x.args[1] in terms}
    premises = [*slices, *filter(about_sizes, chain.goal.facts)]
    step, statement, _ = generalised(chain.goal, premises, equation, [*terms, *slices.values()])
    identity = left_by(chain.goal, step)[len(goals_proving(statement)) - 1]

    def in_entries(goal: Goal) -> Step | None:
        return by_sums(goal, attempt)

    general = Chain(identity, attempt.search)
    for _ in slices:
        defining = (k for k, fact in enumerate(general.goal.facts) if fact.op is Op.EQ and fact.args[0].op is Op.VAR)
        general.take({"rule": "eliminate", "fact": next(defining)})
    if not (proof := general.closed(in_entries(general.goal))):
        return False
    return chain.take(step, {**dict.fromkeys(slices, in_entries), identity.claim: lambda _: proof})


def _shared(left: Node, right: Node) -> list[Node]:
    """The largest arrays, other than products and transposes, that both terms are built on."""
    others = {x for x in walk([right]) if x.shape and not (x.static or x.loose or x.op in (Op.TRANSPOSE, Op.MATMUL))}
    return [x for x in walk([left], lambda node: () if node in others else operands(node)) if x in others]
