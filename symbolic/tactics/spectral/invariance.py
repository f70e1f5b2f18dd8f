"""Orthogonal factors change no singular value, and a rotation of the basis no eigenvalue."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.expr import DEFINED, Expr
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.language.vocabulary.matrices import eigenvalues
from lemmata.symbolic.kernel.algebra.facts import equations_by
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.spectral.terms import Reasoning, factors, flipped, multiplied

SINGULAR, EXTREME = ("sigma_max", "sigma_min", "singular_values"), ("lambda_max", "lambda_min")


def by_invariance(goal: Goal, attempt: Attempt) -> Step | None:
    if unwrap(goal.claim).op not in COMPARISONS or not (isometries := [*isometries_in(goal)]):
        return None
    proof = _Invariance(goal, attempt)
    start = proof.goal
    while any(proof.strip(term, isometries) for term in walk([proof.goal.claim], operands) if not term.loose):
        pass
    if proof.goal.claim is start.claim and unwrap(goal.claim).op is not Op.EQ:
        for matrix in (x for x in isometries if x.op is Op.VAR and x in walk([goal.claim])):
            proof.use("singular-values/isometry", A=matrix)
    for own in (x for x in walk([goal.claim]) if x.op is Op.DET and x.args[0] in isometries):
        proof.shows(Expr(own) * Expr(own) == 1, proof.by_atoms)
    return proof.finished() if proof.goal != start else None


def isometries_in(goal: Goal) -> Iterator[Node]:
    """The matrices whose columns are orthonormal by a fact."""
    for equation in (each for fact in goal.facts for each in equations_by(fact) if each.op is Op.EQ):
        product, unit = equation.args
        if unit.key == "eye" and product.op is Op.MATMUL and flipped(product.args[0]) is product.args[1]:
            yield product.args[1]


class _Invariance(Reasoning):
    def strip(self, term: Node, isometries: list[Node]) -> bool:
        if term.key not in (*SINGULAR, *EXTREME) and term.op is not Op.EIGENVALUES:
            return False
        matrix = term.args[-1]
        word = factors(matrix)[1]
        if term.key not in SINGULAR:
            if not word[2:] or word[0] not in isometries or word[0].shape != matrix.shape:
                return False
            rest = multiplied(word[1:-1])
            known = flipped(word[0]) is word[-1] and self.use("eigenvalues/rotated", R=word[0], S=rest, T=matrix)
        elif word[1:] and word[0] in isometries:
            rest = multiplied(word[1:])
            known = self.same(term, matrix, rest)
        elif word[1:] and word[-1] in isometries and flipped(word[-1]) in isometries:
            M, N = Expr(matrix), Expr(rest := multiplied(word[:-1]))
            rotated = self.use("eigenvalues/rotated", R=flipped(word[-1]), S=N.T @ N, T=M.T @ M)
            known = rotated and self.same(term, matrix, rest)
        else:
            return False
        simpler = DEFINED[term.key](Expr(rest)) if term.key else eigenvalues(Expr(rest))
        return bool(known) and self.rewrite(term, simpler.node)

    def same(self, term: Node, matrix: Node, rest: Node) -> list[Node]:
        if matrix.shape == rest.shape:
            return self.use("singular-values/same", C=matrix, A=rest)
        return self.use("singular-values/same-gram", C=matrix, A=rest) if term.key == "sigma_max" else []
