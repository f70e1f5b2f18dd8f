"""Bounds a product in which diagonal factors, such as masks and slopes of activations, scale the entries."""

from __future__ import annotations

import math
from fractions import Fraction

from lemmata.language.core.construct import ZERO, const
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, bare, count_nodes, unwrap, walk
from lemmata.language.vocabulary.matrices import norm, sigma_max
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import keeping, lemma_at
from lemmata.symbolic.tactics.inequalities import by_z3
from lemmata.symbolic.tactics.products import halves

MOST_NODES = 300  # in a claim
SLOPES = (const(1), const(Fraction(1, 4)))  # that are tried as a bound, after those in the facts. The sigmoid has 1/4
_NORMS = ("norm", "norm_power", "sigma_max")


def by_gates(goal: Goal, attempt: Attempt) -> Step | None:
    claim = unwrap(goal.claim)
    if claim.op not in (Op.LE, Op.LT) or any(x.shape for x in claim.args) or "diagonal/norm" not in attempt.library:
        return None
    small, large = map(bare, claim.args)
    if small is ZERO and large.op is Op.MATMUL:
        return _by_weights(goal, large, attempt)
    if small.key not in _NORMS or count_nodes(claim) > MOST_NODES or not any(map(_gate, _factors(small.args[1]))):
        return None
    proofs = (_Bound(goal, attempt, slope).proof(small) for slope in SLOPES)
    return next(filter(None, proofs), None)


def _by_weights(goal: Goal, form: Node, attempt: Attempt) -> Step | None:
    """A quadratic form is a weighted sum of squares."""
    for _, middle, v in halves(form):
        if middle and middle.key == "diag":
            step, conclusions = lemma_at("psd/form", attempt.library["psd/form"].statement, {"S": middle, "v": v})
            return by_step(goal, step, attempt.search, lambda left: by_z3(left, conclusions))  # noqa: B023
    return None


def _gate(factor: Node) -> tuple[Node, ...]:
    """For a diagonal matrix, its entries. For an entrywise product of vectors, those of the gate and the other one."""
    if factor.key == "diag":
        return factor.args[1:]
    if factor.op is not Op.MUL or any(len(x.shape) != 1 for x in factor.args):
        return ()
    gates = [x for x in factor.args if any(y.op in (Op.STEP, Op.EXP) for y in walk([x], _entrywise_parts))]
    return (gates[0], factor.args[factor.args[0] is gates[0]]) if gates else ()


def _entrywise_parts(node: Node) -> tuple[Node, ...]:
    return operands(node) if node.op.entrywise or node.op is Op.NAMED else ()


def _factors(product: Node) -> list[Node]:
    return [*map(bare, walk([product], lambda node: bare(node).args if bare(node).op is Op.MATMUL else ()))]


class _Bound:
    """Takes a norm apart factor by factor. `slope` bounds the gates about which the facts say nothing."""

    def __init__(self, goal: Goal, attempt: Attempt, slope: Node) -> None:
        self.chain, self.attempt, self.slope = Chain(goal, attempt.search), attempt, slope
        self.stated = [fact for fact in goal.facts if unwrap(fact).op in (Op.LE, Op.LT, Op.EQ)]
        self.links = [fact for fact in self.stated if not any(x.shape for x in unwrap(fact).args)]
        self.measured = {x.args[1] for x in walk([unwrap(goal.claim).args[1], *self.links]) if x.key in _NORMS}

    def proof(self, measure: Node) -> Step | None:
        self.chain.take({"rule": "valued"})
        if self.above(measure.args[1], spectral=measure.key == "sigma_max") is None:
            return None
        return self.chain.closed(self.by_z3(self.chain.goal))

    def by_z3(self, goal: Goal) -> Step | None:
        return by_step(goal, keeping(goal, self.links), lambda left: by_arithmetic(left, self.attempt))

    def above(self, array: Node, spectral: bool) -> Expr | None:
        """A bound on the array's norm, which joins the links."""
        core, size = bare(array), (sigma_max if spectral else norm)(Expr(array))
        if array in self.measured:
            return size
        if core.op is Op.TRANSPOSE and spectral:
            name, terms, parts = "singular-values/transpose", {"A": core.args[0]}, [self.above(core.args[0], True)]
        elif core.op is Op.MATMUL and len(core.args[0].shape) == 2:
            left, right = core.args
            name = "singular-values/" + ("product" if spectral else "left" if right.shape[1:] else "vector")
            terms = {"A": left, "B" if right.shape[1:] else "v": right}
            parts = [self.above(left, True), self.above(right, spectral)]
        elif (gate := _gate(core)) and spectral == (core.key == "diag"):
            c = self.limit(gate[0])
            name = "diagonal/norm" if spectral else "diagonal/entrywise"
            terms = {"u": gate[0], "c": c, **({} if spectral else {"v": gate[1]})}
            parts = [Expr(c), *(self.above(x, False) for x in gate[1:])]
        else:
            return size
        step, conclusions = lemma_at(name, self.attempt.library[name].statement, terms)
        bounds = [part for part in parts if part is not None]
        if len(bounds) < len(parts) or not self.chain.take(step):
            return None
        bound = math.prod(bounds[1:], start=bounds[0])
        self.links += conclusions
        link = self.chain.as_read((size <= bound).node)
        if not self.chain.cut(link, self.by_z3):
            return None
        self.links = [*self.links[: -len(conclusions)], link]
        return bound

    def limit(self, gate: Node) -> Node:
        """The bound on its entries."""
        stated = (unwrap(fact).args for fact in self.stated if unwrap(fact).op is not Op.EQ)
        return next((c for x, c in stated if x in (gate, abs(Expr(gate)).node) and not c.shape), self.slope)
