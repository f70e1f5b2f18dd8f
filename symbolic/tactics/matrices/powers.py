"""The tactic for powers of a matrix, and for the sums of products that their derivatives are."""

from __future__ import annotations

import itertools

from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.node import Node, Op, bare, count_nodes, unwrap, walk
from lemmata.symbolic.kernel.algebra.matrices import MOST_UNROLLED
from lemmata.symbolic.kernel.algebra.unfold import count, ranges
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.pointwise import domain_of, domains
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.chance.normal import NormalForms
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.forwards.generalising import lemma_at
from lemmata.symbolic.tactics.rewriting import by_atoms

MOST_NODES = 400  # in a claim
MOST_POWERS = 6  # of one matrix, that are compared


def by_powers(goal: Goal, attempt: Attempt) -> Step | None:
    claim = unwrap(goal.claim)
    if claim.op is not Op.EQ or not (products := _products(claim)) or count_nodes(claim) > MOST_NODES:
        return None
    sums = [x for x in walk([claim]) if x.op is Op.SUM and any(x.bound[0] in walk(p.args[:2]) for p in _products(x))]
    if any(map(_is_short, (*sums, *products))):
        return _unrolled(goal, attempt)
    return _Exponents(goal, attempt).proof(sums) if "matrix-power/geometric" in attempt.library else None


def _chosen(node: Node) -> tuple[Node, ...]:
    """The arguments, but for the branch that a power takes at a negative exponent."""
    return node.args[:-1] if node.op is Op.CASES else node.args


def _products(root: Node) -> list[Node]:
    """The products of one matrix with itself."""
    found = (x for x in walk([root], _chosen) if x.op is Op.PRODUCT and len(x.shape) == 2)
    return [x for x in found if x.bound[0].data.level not in x.body.loose]


def _is_short(binder: Node) -> bool:
    return count(binder).op is Op.CONST and bool(0 <= count(binder).data <= MOST_UNROLLED)


def _unrolled(goal: Goal, attempt: Attempt) -> Step | None:
    """Write short sums and products out. Those under a binder come into the open in the normal form of an entry."""
    chain, folds = Chain(goal, attempt.search), (Op.SUM, Op.PRODUCT)
    while any(
        _is_short(x) and not x.loose and _products(x) for x in walk([chain.goal.claim], _chosen) if x.op in folds
    ):
        if not chain.take({"rule": "unroll"}):
            return None
    if chain.taken:
        return chain.closed(attempt.search(chain.goal))
    return NormalForms(attempt)(goal, attempt.search, splits=0) if ranges(unwrap(goal.claim)) else None


class _Exponents:
    """Adds the laws of exponents for the powers in a claim, and leaves the rest to the words."""

    def __init__(self, goal: Goal, attempt: Attempt) -> None:
        self.chain, self.attempt = Chain(goal, attempt.search), attempt

    def use(self, name: str, **terms: Node) -> bool:
        return self.chain.take(lemma_at(name, self.attempt.library[name].statement, terms)[0])

    def proof(self, sums: list[Node]) -> Step | None:
        chain, claim = self.chain, unwrap(self.chain.goal.claim)
        for total in (x for x in sums if not x.loose and x.args[0] is ZERO):
            if (term := bare(total.body)).op is Op.MATMUL and term.args[0].key == "matrix_power":
                base, v = term.args[0].args[1], term.args[1]
                if len(v.shape) == 1 and not v.loose and not base.loose:
                    self.use("matrix-power/geometric", S=base, v=v, k=count(total))
        self.add_laws(claim)
        if (chain.taken or not sums) and (proof := by_atoms(chain.goal, self.attempt)):
            return chain.closed(proof)
        return next((self.term_by_term(total) for total in sums if not total.loose), None)

    def term_by_term(self, total: Node) -> Step | None:
        """The hypothesis of an induction goes in first, as it brings a sum of its own."""
        chain = self.chain
        for k, fact in enumerate(chain.goal.facts):
            if fact.op is Op.EQ and fact.args[0].op is Op.INDEX and fact.args[0] in walk([chain.goal.claim]):
                chain.take({"rule": "rewrite", "fact": k})
        step = {"rule": "pointwise", "which": domains(unwrap(chain.goal.claim)).index(domain_of(total))}
        return chain.ended(step, lambda left: _Exponents(left, self.attempt).proof([]))

    def add_laws(self, claim: Node) -> None:
        exponents: dict[Node, dict[Node, None]] = {}
        equations = [fact for fact in self.chain.goal.facts if fact.op is Op.EQ]
        for product in (x for root in (claim, *equations) for x in _products(root) if not x.loose and not x.body.loose):
            exponents.setdefault(product.body, {})[count(product)] = None
            if (first := dimension(product.args[0])) is not ONE:
                self.use("matrix-power/range", S=product.body, j=first, k=count(product))
        for base, found in exponents.items():
            known = [*found][:MOST_POWERS]
            for left, right in (fact.args for fact in equations if fact.args[0].op is Op.MATMUL):
                for k in known if base in left.args and right.args == left.args[::-1] else ():
                    self.use("matrix-power/commuting", S=base, T=left.args[left.args[0] is base], k=k)
            for j, k in itertools.product(known, repeat=2):
                if _plus(j, k) in known and ZERO not in (j, k):
                    self.use("matrix-power/sum", S=base, j=j, k=k)
                if (gap := dimension(make(Op.SUB, k, j))).op is Op.CONST and 0 < gap.data <= MOST_UNROLLED:
                    self.use("matrix-power/sum", S=base, j=j, k=gap)


def _plus(j: Node, k: Node) -> Node:
    return dimension(make(Op.ADD, j, k))
