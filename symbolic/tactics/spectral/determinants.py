"""Rewrites determinants of blocks, products and updates of low rank in those of simpler matrices."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from lemmata.language.core.construct import ONE, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, bare, unwrap, walk
from lemmata.language.vocabulary.arrays import eye
from lemmata.language.vocabulary.logic import invertible
from lemmata.language.vocabulary.matrices import det, inv
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.inequalities import by_z3
from lemmata.symbolic.tactics.spectral.definiteness import Definiteness
from lemmata.symbolic.tactics.spectral.frames import definition
from lemmata.symbolic.tactics.spectral.terms import comparison, corners, factors, multiplied

MOST_REWRITES = 24
MOST_UPDATES = 4  # ways to read one matrix as S + D A


def by_determinants(goal: Goal, attempt: Attempt) -> Step | None:
    if not (core := comparison(goal.claim)) or not _determinants(core):
        return None
    proof = _Determinants(goal, attempt)
    if goal.claim.key == "invertible":
        proof.take({"rule": "unfold"})
    for named in [x for x in walk([goal.claim]) if x.key == "logdet" and not x.loose]:
        proof.rewrite(named, named.args[0])
    start = proof.goal.claim
    for _ in range(MOST_REWRITES):
        found = _determinants(proof.goal.claim)
        pairs = [(x, y) for y, x in itertools.combinations(found, 2)]
        joins = (join(*pair) for join in (proof.unify, proof.relate) for pair in pairs)
        if not any(map(proof.simplify, found)) and not any(joins):
            break
    if proof.goal.claim is start:
        return None
    found = _determinants(proof.goal.claim)
    signs = [fact for x in found if proof.by_form(x, "pd") for fact in proof.use("spectrum/pd", S=x)[2:3]]
    for whole, part in (x.args for x in found if x.op is Op.SUB and x.args[0] in found):
        if unwrap(proof.goal.claim).op is Op.LE and proof.by_form(part, "psd") and signs:
            known = proof.use("det/reduced", S=whole, T=part)
            if ending := by_z3(proof.goal, [*signs, *known]):
                return proof.closed(ending)
    return proof.finished()


def _determinants(claim: Node) -> list[Node]:
    """The matrices whose determinants it takes."""
    return [x.args[0] for x in walk([claim]) if x.op is Op.DET and not x.loose]


def _updates(matrix: Node) -> Iterator[tuple[Node, Node, list[Node]]]:
    """Each way to read it as S plus a multiple of a product."""
    node = bare(matrix)
    if node.op in (Op.ADD, Op.SUB) and all(x.shape for x in node.args):
        first, second = node.args
        yield first, *factors(second if node.op is Op.ADD else make(Op.NEG, second))
        yield from [(second, *factors(first))] if node.op is Op.ADD else []


class _Determinants(Definiteness):
    def by(self, matrix: Node, name: str, **terms: Node | Expr) -> bool:
        """Rewrite by a lemma that ends in the determinant's value."""
        found = self.use(name, **terms)
        return bool(found) and self.rewrite(make(Op.DET, matrix), found[0].args[1])

    def simplify(self, matrix: Node) -> bool:
        own, op, args, (c, word) = make(Op.DET, matrix), matrix.op, matrix.args, factors(matrix)
        if (inner := args[0] if op is Op.TRANSPOSE else definition(matrix)) is not None:
            return self.rewrite(own, make(Op.DET, inner), self.plainly)
        if c is not ONE:
            if c.static and unwrap(self.goal.claim).op is Op.NOT:
                self.use("power/nonzero", c=c, k=matrix.shape[0])
            scaled = Expr(c) * Expr(rest := multiplied(word))
            return self.by(scaled.node, "det/scaled", c=c, S=rest) or self.rewrite(own, det(scaled).node, self.plainly)
        if op is Op.INV:
            return self.rewrite(own, (1 / det(Expr(args[0]))).node)
        cuts = [k for k in range(1, len(word)) if word[k].shape[0] is matrix.shape[0]]
        if cuts:
            S, T = multiplied(word[: cuts[0]]), multiplied(word[cuts[0] :])
            halves = make(Op.MATMUL, S, T)
            return self.by(halves, "det/product", S=S, T=T) or self.rewrite(own, make(Op.DET, halves), self.plainly)
        if matrix.key == "kron" and all(x.shape[1:] and x.shape[0] is x.shape[1] for x in args[1:]):
            return self.by(matrix, "det/kronecker", S=args[1], U=args[2])
        if matrix.key == "eye":
            return self.by(matrix, "det/identity", n=matrix.shape[0])
        if matrix.key == "diag":
            return self.by(matrix, "det/diagonal", d=args[1])
        if matrix.key == "matrix_power":
            return self.by(matrix, "det/power", S=args[1], k=args[2])
        if blocks := corners(matrix):
            return self.of_blocks(matrix, blocks)
        entries = (fact for fact in self.goal.facts if fact.op is Op.FORALL and matrix in walk([fact]))
        if op is Op.ENTRIES or (op is Op.VAR and any(entries)):
            return any(self.by(matrix, name, S=matrix) for name in ("det/triangular", "det/triangular-lower"))
        if terms := self.as_posterior(matrix):
            return self.by(matrix, "det/posterior", **terms)
        if op is Op.SUB and args[0].key == "zeros":
            return self.rewrite(own, make(Op.DET, make(Op.NEG, args[1])), self.plainly)
        return any(self.of_rank_one(matrix, *update) for update in _updates(matrix))

    def plainly(self, goal: Goal) -> Step | None:
        return self.attempt.by(goal, {"rule": "cofactors"})

    def of_blocks(self, matrix: Node, blocks: dict[str, Node]) -> bool:
        for name, corner in [("det/blocks", "E"), ("det/blocks-lower", "B")]:
            if blocks[corner].key == "zeros":
                return self.by(matrix, name, **blocks)
        twins = (blocks["S"], blocks["B"]) == (blocks["U"], blocks["E"])
        unnamed = make(Op.DET, blocks["S"]) not in walk([self.goal.claim])
        if twins and unnamed and self.by(matrix, "det/twins", S=blocks["S"], T=blocks["B"]):
            return True
        forms = [("det/schur", blocks["S"]), ("det/schur-lower", blocks["U"])]
        forms.sort(key=lambda form: make(Op.INV, form[1]) not in walk([self.goal.claim]))
        return any(self.shows(invertible(Expr(corner))) and self.by(matrix, name, **blocks) for name, corner in forms)

    def of_rank_one(self, matrix: Node, S: Node, c: Node, word: list[Node]) -> bool:
        if word[1:] or word[0].key != "outer" or not self.shows(invertible(Expr(S))):
            return False
        u, v = word[0].args[1:]
        inner = Expr(u) if c is ONE else Expr(c) * Expr(u)
        if not self.by(matrix, "det/rank-one", T=matrix, S=S, u=inner, v=v):
            return False
        if S.key == "eye":
            self.rewrite(make(Op.INV, S), S, self.by_atoms)
        return True

    def unify(self, matrix: Node, other: Node) -> bool:
        """Two spellings of one matrix become one."""
        same = matrix.shape == other.shape and self.branch().cut(make(Op.EQ, matrix, other), self.by_atoms)
        return same and self.rewrite(make(Op.DET, matrix), make(Op.DET, other), self.by_atoms)

    def relate(self, first: Node, second: Node) -> bool:
        """Where det(S + D A) = det(S) det(I + A S⁻¹ D) makes two matrices one."""
        options = ([(x, None), *itertools.islice(self.inner(x), MOST_UPDATES)] for x in (first, second))
        for (a, one), (b, other) in itertools.product(*options):
            if (one or other) and a.shape == b.shape and self.branch().cut(make(Op.EQ, a, b), self.by_atoms):
                return all(self.by(terms["T"], "det/update", **terms) for terms in (one, other) if terms)
        return False

    def inner(self, matrix: Node) -> Iterator[tuple[Node, dict[str, Node] | None]]:
        for S, c, word in _updates(matrix):
            plain = factors(S)[1][0].key == "eye" or S.op is Op.INV or S in _determinants(self.goal.claim)
            if plain and self.shows(invertible(Expr(S))):
                for k in range(1, len(word) + 1):
                    D = Expr(multiplied(word[:k])) if c is ONE else Expr(c) * Expr(multiplied(word[:k]))
                    A = Expr(multiplied(word[k:])) if word[k:] else eye(D.shape[1])
                    terms = {"T": matrix, "S": S, "D": D.node, "A": A.node}
                    yield (eye(D.shape[1]) + A @ inv(Expr(S)) @ D).node, terms
