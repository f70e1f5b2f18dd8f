"""Shows that a matrix is positive definite, or semidefinite, from the way that it is built."""

from __future__ import annotations

import itertools

from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, bare, unwrap, walk
from lemmata.language.vocabulary.arrays import eye
from lemmata.language.vocabulary.logic import invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import inv
from lemmata.symbolic.kernel.algebra.facts import symmetric_by
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.cases import is_patterned
from lemmata.symbolic.tactics.spectral.frames import definition
from lemmata.symbolic.tactics.spectral.terms import Reasoning, corners, factors, flipped, multiplied
from lemmata.symbolic.tactics.spectral.words import cancelled, factored, without

MOST_DIFFERENCES = 3  # of the facts, that one matrix is a sum of
PROPERTY = {"psd": psd, "pd": pd}


def by_definiteness(goal: Goal, attempt: Attempt) -> Step | None:
    """It also settles the sign of a determinant, and that there is an inverse."""
    claim, core = goal.claim, unwrap(goal.claim)
    if claim.key in (*PROPERTY, "invertible"):
        kind, matrix = "psd" if claim.key == "psd" else "pd", claim.args[1]
    elif core.op in (Op.LE, Op.LT) and core.args[0] is ZERO and core.args[1].op is Op.DET:
        kind, matrix = "psd" if core.op is Op.LE else "pd", core.args[1].args[0]
    else:
        return None
    proof = Definiteness(goal, attempt)
    if not proof.by_form(matrix, kind):
        return proof.finished() if claim.key == "invertible" and proof.beside_skew(matrix) else None
    return proof.finished() if claim.key in PROPERTY or proof.use(f"spectrum/{kind}", S=matrix) else None


class Definiteness(Reasoning):
    compared = frozenset[Node]()  # the differences in use, since two matrices may each exceed the other

    def holds(self, matrix: Node, kind: str) -> bool:
        """Add the fact, if the matrix's form shows it, or else the other tactics do."""
        if self.by_form(matrix, kind):
            return True
        that, core = PROPERTY[kind](Expr(matrix)), bare(matrix)
        differs = core.op in (Op.SUB, Op.SQRTM, Op.EXPM) or (core.op in (Op.SUM, Op.ENTRIES) and kind == "psd")
        differs &= not (matrix.static and is_patterned(matrix))  # no tactic shows that from its entries
        compared = core.op is Op.VAR and any(x.key != "symmetric" and self.is_about(x, core) for x in self.goal.facts)
        return (differs or compared or core.key == "matrix_power") and self.shows(that, self.attempt.guess)

    @staticmethod
    def is_about(fact: Node, variable: Node) -> bool:
        nodes = [*walk([fact])]
        return variable in nodes and fact.args[-1] is not variable and any(x.op is Op.EIGENVALUES for x in nodes)

    def by_form(self, matrix: Node, kind: str) -> bool:
        M = Expr(matrix)
        if self.knows(PROPERTY[kind](M).node):
            return True
        if self.knows(pd(M).node) or (matrix.key == "eye" and self.use("pd/identity", n=matrix.shape[0])):
            return kind == "pd" or bool(self.use("spectrum/pd", S=matrix))
        if kind == "pd" and self.knows(psd(M).node) and self.knows(invertible(M).node):
            return bool(self.use("pd/invertible", S=matrix))
        if self.of_parts(matrix, kind) or self.of_product(matrix, kind) or self.within_blocks(matrix, kind):
            return True
        if (terms := self.as_posterior(matrix)) and self.use(f"{kind}/posterior", **terms):
            return True
        if self.above_another(matrix, kind) or self.by_differences(matrix, kind):
            return True
        differs = bare(matrix).op is Op.SUB
        shorter = (cancelled(matrix, self.symmetric) or factored(matrix, self.symmetric)) if differs else None
        return bool(shorter and self.by_form(shorter, kind) and self.use(f"{kind}/scaled", T=matrix, S=shorter, c=1))

    def above_another(self, matrix: Node, kind: str) -> bool:
        """A fact says that it exceeds a matrix whose form shows the property."""
        gaps = (x.args[1] for x in self.goal.facts if x.key == "psd" and x.args[1].op is Op.SUB)
        for gap in [x for x in gaps if x.args[0] is matrix and x not in self.compared and x.args[1].shape]:
            if self.may_be(gap.args[1], kind, gap) and self.use(f"{kind}/above", S=gap.args[1], T=matrix):
                return True
        return False

    def may_be(self, matrix: Node, kind: str, gap: Node) -> bool:
        """As `by_form`, for a guess that this difference has suggested."""
        before = self.compared, self.side
        self.compared, self.side = self.compared | {gap}, self.attempt.guess
        try:
            return self.by_form(matrix, kind)
        finally:
            self.compared, self.side = before

    def by_differences(self, matrix: Node, kind: str) -> bool:
        """Take away a multiple of a difference that is semidefinite by a fact, so that a negative term cancels."""
        gaps = [x.args[1] for x in self.goal.facts if x.key == "psd" and x.args[1].op is Op.SUB]
        gaps = [x for x in gaps if x not in self.compared and x.shape == matrix.shape]
        for gap in gaps if bare(matrix).op in (Op.ADD, Op.SUB) and len(self.compared) < MOST_DIFFERENCES else ():
            if not (found := without(matrix, gap, self.symmetric)):
                continue
            c, rest = found
            if rest.key == "zeros":
                return kind == "psd" and bool(self.use("psd/scaled", T=matrix, S=gap, c=c))
            shown, part = self.may_be(rest, kind, gap), make(Op.MUL, c, gap)
            if shown and self.use("psd/scaled", T=part, S=gap, c=c) and self.use(f"{kind}/sum", S=rest, T=part):
                return bool(self.use(f"{kind}/scaled", T=matrix, S=make(Op.ADD, rest, part), c=1))
        return False

    @property
    def symmetric(self) -> frozenset[Node]:
        return symmetric_by(self.goal.facts)

    def as_posterior(self, matrix: Node) -> dict[str, Node] | None:
        """Its parts, if it is S − S Aᵀ G⁻¹ A S with G = A S Aᵀ + R, as after a step of a Kalman filter."""
        inverted = (x.args[0] for x in walk([matrix]) if x.op is Op.INV and bare(x.args[0]).op is Op.ADD)
        for G in inverted if bare(matrix).op in (Op.SUB, Op.MATMUL) else ():
            for seen, R in itertools.permutations(bare(G).args):
                c, word = factors(seen)
                if c is ONE and len(word) == 3 and word[0] is flipped(word[2]) and word[1].shape == matrix.shape:
                    A, S = map(Expr, word[:2])
                    if self.shows(Expr(matrix) == S - S @ A.T @ inv(Expr(G)) @ A @ S, self.by_atoms):
                        return {"T": matrix, "S": S.node, "A": A.node, "G": G, "R": R}
        return None

    def beside_skew(self, matrix: Node) -> object:
        """That a definite matrix stays invertible when a skew-symmetric one is added."""
        node = bare(matrix)
        for S, T in (node.args, node.args[::-1])[: 1 + (node.op is Op.ADD)] if node.op in (Op.ADD, Op.SUB) else ():
            if S.shape == T.shape and self.branch().shows(Expr(T).T == -Expr(T), self.by_atoms):
                return self.by_form(S, "pd") and self.use("invertible/definite-part", T=matrix, S=S)
        return False

    def of_parts(self, matrix: Node, kind: str) -> object:
        op, args, holds, use = matrix.op, matrix.args, self.holds, self.use
        if (inner := args[0] if op is Op.TRANSPOSE else definition(matrix)) is not None:
            return holds(inner, kind) and use(f"{kind}/scaled", T=matrix, S=inner, c=1)
        if kind == "psd" and op in (Op.ADD, Op.SUB) and args[0].key == "diag" and self.of_graph(matrix):
            return True
        if op is Op.ADD and all(x.shape for x in args) and all(holds(x, "psd") for x in args):
            first = next((pair for pair in (args, args[::-1]) if kind == "psd" or holds(pair[0], "pd")), None)
            return first and use(f"{kind}/sum", S=first[0], T=first[1])
        if op is Op.INV:
            return holds(args[0], "pd") and use("spectrum/pd", S=args[0]) and self.by_form(matrix, kind)
        if matrix.key == "kron" and all(x.shape[1:] and x.shape[0] is x.shape[1] for x in args[1:]):
            return all(holds(x, kind) for x in args[1:]) and use(f"{kind}/kronecker", S=args[1], U=args[2])
        if matrix.key == "diag":
            frames = dict.fromkeys("LR", eye(Expr(matrix.shape[0])))
            return use("frames/diagonal", d=args[1]) and use(f"frames/{kind}", M=matrix, d=args[1], **frames)
        if blocks := corners(matrix):
            sides = (form for form, corner in [("", "S"), ("-lower", "U")] if holds(blocks[corner], "pd"))
            return any(use(f"{kind}/by-complement{form}", M=matrix, **blocks) for form in sides)
        if kind == "psd" and op is Op.MUL and all(x.shape for x in args):
            return all(holds(x, kind) for x in args) and use("psd/entrywise", S=args[0], T=args[1])
        return kind == "psd" and matrix.key == "outer" and args[1] is args[2] and use("psd/outer", v=args[1])

    def of_graph(self, matrix: Node) -> object:
        """The degrees, less or plus the weights of the edges."""
        degrees, S = matrix.args
        if S.op is not Op.VAR or S not in walk([degrees]) or not (found := self.use("laplacian", S=S)):
            return False
        return self.use("psd/scaled", T=matrix, S=found[matrix.op is Op.ADD].args[1], c=1)

    def of_product(self, matrix: Node, kind: str) -> object:
        """c Aᵀ W A, however it is bracketed."""
        c, word = factors(matrix)
        half = len(word) // 2
        if not half:
            return c is not ONE and self.holds(word[0], kind) and self.use(f"{kind}/scaled", T=matrix, S=word[0], c=c)
        if not all(self.mirrors(*pair) for pair in zip(word[:half], word[::-1], strict=False)):
            return False
        A = multiplied(word[-half:])
        W = word[half] if len(word) % 2 else eye(Expr(A.shape[0])).node
        if kind == "pd" and not self.has_full_rank(A):
            return False
        return self.holds(W, kind) and self.use(f"{kind}/product", T=matrix, W=W, A=A, c=c)

    def mirrors(self, left: Node, right: Node) -> bool:
        if left is not right or left.shape[0] is not left.shape[1]:
            return left is flipped(right)
        return self.branch().shows(symmetric(Expr(left)), self.by_atoms)

    def has_full_rank(self, matrix: Node) -> bool:
        if matrix.shape[0] is matrix.shape[1] and self.shows(invertible(Expr(matrix)), self.by_atoms):
            self.use("rank/square", S=matrix)
        elif not any(
            x.op is Op.RANK or (x.key == "eye" and fact.args[0].shape)
            for fact in self.goal.facts
            if fact.op is Op.EQ
            for x in walk([fact])
        ):
            return False
        if matrix.op is Op.TRANSPOSE:
            self.use("rank", A=matrix.args[0])
        return self.cut(make(Op.EQ, make(Op.RANK, matrix), matrix.shape[1]))

    def within_blocks(self, matrix: Node, kind: str) -> bool:
        """A block on the diagonal of a matrix that is definite by a fact, or a Schur complement of one."""
        for fact in [x for x in self.goal.facts if x.key in (kind, "pd") and corners(x.args[1])]:
            blocks = corners(fact.args[1]) or {}
            S, B, E, U = map(Expr, blocks.values())
            self.by_form(fact.args[1], kind)
            if self.use(f"{kind}/blocks", M=fact.args[1], **blocks) and self.knows(PROPERTY[kind](Expr(matrix)).node):
                return True
            for form, corner, complement in [("", S, U - E @ inv(S) @ B), ("-lower", U, S - B @ inv(U) @ E)]:
                fits = inv(corner).node in walk([matrix]) and complement.node.shape == matrix.shape
                if fits and self.shows(Expr(matrix) == complement, self.by_atoms):
                    return bool(self.use(f"{kind}/complement{form}", M=fact.args[1], X=matrix, T=matrix, **blocks))
            if kind == "psd" and self.above_complement(matrix, fact.args[1], blocks):
                return True
        return False

    def above_complement(self, matrix: Node, whole: Node, blocks: dict[str, Node]) -> bool:
        """A Schur complement with a larger matrix in place of the corner, as that of a Gaussian process with noise."""
        S, B, E, U = map(Expr, blocks.values())
        for larger in (x.args[0] for x in walk([matrix]) if x.op is Op.INV and not x.loose):
            for form, corner, other, far, near in [("", S, U, E, B), ("-lower", U, S, B, E)]:
                fits = larger.shape == corner.node.shape and matrix.shape == other.node.shape
                if fits and self.shows(Expr(matrix) == other - far @ inv(Expr(larger)) @ near, self.by_atoms):
                    return bool(
                        self.use(f"psd/complement-above{form}", M=whole, R=matrix, T=larger, X=larger, **blocks)
                    )
        return False
