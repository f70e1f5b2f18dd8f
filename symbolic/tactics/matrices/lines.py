"""Compares the norms of two matrices line by line, where each line has a matrix of its own, as each sample has a mask.

If row i of A is M(i) times row i of R, the extreme singular values of the M(i) bound the ratio of the norms, and their
ranks tell whether A and R vanish together. Factors that all lines share are taken off A first.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lemmata.language.conditions import KINK, to_have_value
from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import COMPARISONS, Node, Op, bare, unwrap, walk
from lemmata.language.vocabulary.matrices import norm
from lemmata.symbolic.kernel.algebra.unfold import count
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import keeping, lemma_at
from lemmata.symbolic.tactics.logic import by_assumption
from lemmata.symbolic.tactics.matrices.sharing import by_shared_terms
from lemmata.symbolic.tactics.rewriting import by_atoms


class Lemmas(NamedTuple):
    """Those for one measure of a matrix."""

    transpose: str
    factor: str
    row: str
    rows: str


LEMMAS = {
    "sigma_max": Lemmas("singular-values", "singular-values/left", "image/at-most", "rows/at-most"),
    "sigma_min": Lemmas("singular-values", "singular-values/least-left", "image/at-least", "rows/at-least"),
    "rank": Lemmas("rank", "image/vanish-matrices", "image/vanish", "rows/vanish"),
}


class Roles(NamedTuple):
    outer: Node  # the matrix whose lines are images
    inner: Node
    family: Node  # a `Max`, or a `forall` among the facts, whose term measures M(i)
    measure: str
    premises: list[Node]  # the facts about these


def by_lines(goal: Goal, attempt: Attempt) -> Step | None:
    is_relation = unwrap(goal.claim).op in COMPARISONS or goal.claim.key == "iff"
    if not is_relation or "image/vanish-matrices" not in attempt.library or not (roles := _roles(goal)):
        return None
    # Only a hypothesis keeps a network off its kinks. Without one the claim may lack a value, so a proof earns nothing.
    kinks = (goal.showing(each.proposition) for each in to_have_value(roles.outer) if each.reason == KINK)
    return _Comparison(goal, roles, attempt).proof() if all(by_assumption(each, attempt) for each in kinks) else None


def _roles(goal: Goal) -> Roles | None:
    if not _wholes([goal.claim]):
        return None
    premises = [fact for fact in goal.facts if _wholes([fact]) or _measures([fact])]
    binders = [x for x in _scalars([goal.claim]) if x.op is Op.MAX and not x.loose]
    binders += [fact for fact in premises if fact.op is Op.FORALL and unwrap(fact.body).op in COMPARISONS]
    families = ((binder, _measure(x)) for binder in binders for x in _measures([binder.body]) if x.loose)
    pairs = [*itertools.permutations(_wholes([goal.claim, *premises]), 2)]
    found = (Roles(a, r, *family, premises) for family in families for a, r in pairs if r in walk([_formula(a)]))
    return next(found, None)


def _scalars(roots: Iterable[Node]) -> list[Node]:
    """The scalars and propositions that were written, outside any array."""
    return [*walk(roots, lambda node: [x for x in operands(node) if not x.shape])]


def _wholes(roots: Iterable[Node]) -> list[Node]:
    """The matrices whose Frobenius norm is taken, or that are set equal to 0."""
    found = (x for x in _scalars(roots) if x.key in ("norm", "norm_power") or (x.op is Op.EQ and x.args[1] is ZERO))
    return [*dict.fromkeys(x for x in map(_subject, found) if len(x.shape) == 2 and not x.loose)]


def _measure(node: Node) -> str:
    return "rank" if node.op is Op.RANK else node.key if node.key in LEMMAS else ""


def _measures(roots: Iterable[Node]) -> list[Node]:
    return [*filter(_measure, _scalars(roots))]


def _subject(node: Node) -> Node:
    return operands(node)[0]


def _formula(matrix: Node) -> Node:
    return matrix.args[0].args[0] if matrix.key == "grad" else matrix


def _transposed(matrix: Node) -> Node:
    return bare(matrix).args[0] if bare(matrix).op is Op.TRANSPOSE else make(Op.TRANSPOSE, matrix)


def _ratio(family: Node) -> Node:
    """The square of the bound that a `Max`, a `Min` or a hypothesis for all lines sets on the singular values."""
    term, bound = family.body, Expr(family)
    if family.op is Op.FORALL:
        term, fixed = sorted(unwrap(term).args, key=lambda side: not side.loose)
        bound = Expr(fixed)
    elif term.op is Op.NEG:
        term, bound = term.args[0], -bound
    return (bound**2 if _measure(term) else bound).node


class _Comparison:
    """Collects the links of a chain from the outer matrix's norm to the inner one's, and hands them to z3."""

    def __init__(self, goal: Goal, roles: Roles, attempt: Attempt) -> None:
        self.chain, self.roles, self.attempt = Chain(goal, attempt.search), roles, attempt
        self.lemmas, self.links = LEMMAS[roles.measure], list(roles.premises)
        self.ratio = {} if roles.measure == "rank" else {"c": _ratio(roles.family)}
        self.for_all = roles.family  # the fact about every M(i)

    def proof(self) -> Step | None:
        chain, (outer, inner, family, *_) = self.chain, self.roles
        chain.take({"rule": "valued"})
        if family.op is Op.MAX:
            known = len(chain.goal.facts)
            chain.take({"rule": "attained", "term": dump([family])})
            self.for_all = next(fact for fact in chain.goal.facts[known:] if fact.op is Op.FORALL)
            self.links += [fact for fact in chain.goal.facts[known:] if fact.op is Op.EQ]
        rest = self.without_shared_factors(outer)
        for a, r in itertools.product((rest, _transposed(rest)), (inner, _transposed(inner))):
            if a.shape[0] is r.shape[0] is count(family) and self.by_rows(a, r):
                self.same_norm(a, rest)
                self.same_norm(r, inner)
                for matrix in () if self.ratio else (outer, inner):
                    self.use(chain, "norms/zero-matrix", A=matrix)
                return chain.closed(self.by_z3(chain.goal))
        return None

    def by_z3(self, goal: Goal) -> Step | None:
        if goal.claim in goal.facts:
            return {"rule": "assumption"}
        return by_step(goal, keeping(goal, self.links), lambda left: by_arithmetic(left, self.attempt))

    def use(self, chain: Chain, name: str, last: Search | None = None, **terms: Node) -> bool:
        """`last` proves the lemma's last hypothesis."""
        statement = self.attempt.library[name].statement
        step, conclusions = lemma_at(name, statement, terms)
        sides = left_by(chain.goal, step)[:-1]
        self.links += conclusions
        return chain.take(step, {sides[-1].claim: last} if last and sides else None)

    def same_norm(self, a: Node, b: Node) -> bool:
        self.links.append(equal := self.chain.as_read((norm(Expr(a)) ** 2 == norm(Expr(b)) ** 2).node))
        return a is b or self.chain.cut(equal, lambda left: by_atoms(left, self.attempt))

    def without_shared_factors(self, matrix: Node) -> Node:
        """What is left of a product when the factors that are measured have been taken off its ends."""
        core = bare(_formula(matrix))
        while core.op in (Op.TRANSPOSE, Op.NEG):
            core = bare(core.args[0])
        ends: list[Sequence[Node]] = [core.args, [*map(_transposed, core.args[::-1])]] if core.op is Op.MATMUL else []
        terms = _measures([self.chain.goal.claim, *self.roles.premises])
        measured = {_subject(x) for x in terms if _measure(x) == self.roles.measure}
        for factor, rest in ends:
            turned = factor not in measured and _transposed(factor) in measured
            if factor in measured or (turned and self.use(self.chain, self.lemmas.transpose, A=_transposed(factor))):
                bounded = self.use(self.chain, self.lemmas.factor, None if self.ratio else self.by_z3, A=factor, B=rest)
                if bounded and self.same_norm(matrix, make(Op.MATMUL, factor, rest)):
                    return self.without_shared_factors(rest)
        return matrix

    def by_rows(self, a: Node, r: Node) -> bool:
        def each_row(goal: Goal) -> Step | None:
            return by_step(goal, {"rule": "introduce"}, lambda left: self.by_row(left, a, r))

        return self.use(self.chain, self.lemmas.rows, each_row, A=a, R=r, **self.ratio)

    def by_row(self, goal: Goal, a: Node, r: Node) -> Step | None:
        i, chain = goal.facts[-1].args[0], Chain(goal, self.attempt.search)
        matrix = _subject(_measures([instantiate(self.roles.family, i)])[0])
        w, v = make(Op.INDEX, a, i), make(Op.INDEX, r, i)
        chain.instance(self.for_all, i)
        self.links.append(instantiate(self.for_all, i))
        for m in (each for each in (matrix, _transposed(matrix)) if each.shape == w.shape + v.shape):
            image = make(Op.EQ, w, make(Op.MATMUL, m, v))
            if by_shared_terms(chain, image, self.attempt):
                ready = m is matrix or self.use(chain, self.lemmas.transpose, A=matrix)
                if ready and self.use(chain, self.lemmas.row, self.by_z3, A=m, v=v, w=w, **self.ratio):
                    return chain.closed(self.attempt.search(chain.goal))
        return None
