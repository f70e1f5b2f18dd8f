"""Compares traces, quadratic forms and diagonal entries by the order of the matrices in them."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.construct import ZERO, const, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, bare, count_nodes, peel, unwrap, walk
from lemmata.language.vocabulary.arrays import eye
from lemmata.language.vocabulary.logic import psd
from lemmata.language.vocabulary.matrices import trace
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.generalising import keeping
from lemmata.symbolic.tactics.inequalities import by_inequalities, by_z3
from lemmata.symbolic.tactics.spectral.definiteness import Definiteness
from lemmata.symbolic.tactics.spectral.terms import flipped, multiplied
from lemmata.symbolic.tactics.spectral.words import words

MOST_NODES = 200
_EXTREMES = ("sigma_max", "sigma_min", "lambda_max", "lambda_min")


def _is_taken(claim: Node) -> bool:
    core = unwrap(claim)
    return core.op is Op.LE and not any(x.shape for x in core.args) and count_nodes(core) <= MOST_NODES


def _read(term: Node) -> tuple[Node | None, Node] | None:
    """The vector of a form, the index of a diagonal entry, or None for a trace; and the matrix."""
    if term.key == "trace":
        return None, term.args[1]
    if term.op is Op.MATMUL and term.args[0].op is Op.MATMUL and term.args[0].args[0] is term.args[1]:
        return term.args[1], term.args[0].args[1]
    matrix, at = peel(term)
    return (at[0], matrix) if len(at) == 2 and at[0] is at[1] and matrix.shape[0] is matrix.shape[1] else None


def _mapping(vector: Node | None, image: Node | None) -> Node | None:
    """The matrix, if the image is its product with the vector."""
    return image.args[0] if image and image.op is Op.MATMUL and image.args[1] is vector else None


def _lifted(scalar: Node, at: Node | None, unit: Node) -> Node | None:
    """The matrix whose trace, form or entry the scalar is."""
    node = scalar if scalar.key in ("trace", "norm_power") else bare(scalar)
    if (found := _read(node)) and (M := _mapping(at, found[0])):
        return multiplied([flipped(M), found[1], M])
    if node.key == "norm_power" and node.args[2] is const(2) and (M := _mapping(at, node.args[1])):
        return multiplied([flipped(M), M])
    if found:
        return found[1] if found[0] is at and found[1].shape == unit.shape else None
    if node.key == "norm_power" and node.args[1:] == (at, const(2)):
        return unit
    if not any(map(_read, walk([node], operands))) and (node is ZERO or (at is not None and not at.shape)):
        return make(Op.MUL, node, unit)
    each = [_lifted(x, at, unit) for x in node.args] if node.op in (Op.ADD, Op.SUB, Op.MUL, Op.DIV) else [None] * 2
    if node.op in (Op.ADD, Op.SUB):
        return make(node.op, each[0], each[1]) if each[0] and each[1] else None
    if node.op is Op.MUL and each[1]:
        return make(Op.MUL, node.args[0], each[1])
    return make(node.op, each[0], node.args[1]) if each[0] else None


def by_order(goal: Goal, attempt: Attempt) -> Step | None:
    """φ(X) ≤ φ(Y) if Y − X is semidefinite, where φ is a trace, a form or a diagonal entry."""
    if not _is_taken(goal.claim) or attempt.decomposing:
        return None
    small, large = unwrap(goal.claim).args
    outer = walk([small, large], lambda x: () if _read(x) else [y for y in operands(x) if not y.shape])
    found = min(filter(None, map(_read, outer)), key=lambda x: count_nodes(x[0] or ZERO), default=None)
    ordered = any(x.key == "psd" and x.args[1].op is Op.SUB for x in goal.facts)
    if not found or not (ordered or any(x.op in (Op.INV, Op.PINV) for x in walk([goal.claim]))):
        return None
    at, unit = found[0], eye(Expr(found[1].shape[0])).node
    if not (below := _lifted(small, at, unit)) or not (above := _lifted(large, at, unit)):
        return None
    gap, proof = Expr(above if small is ZERO else make(Op.SUB, above, below)), Definiteness(goal, attempt)
    if not proof.holds(gap.node, "psd") and not proof.shows(psd(gap), attempt.guess):
        return None
    if at is not None and not at.shape:
        known = proof.use("psd/diagonal", S=gap)
        return proof.closed(by_z3(proof.goal, [*filter(lambda x: x.static, proof.goal.facts), *known]))
    value = trace(gap) if at is None else Expr(at) @ gap @ Expr(at)
    known = proof.use("psd/trace", S=gap) if at is None else proof.use("psd/form", S=gap, v=at)
    same = proof.as_read((value == Expr(large) - Expr(small)).node)
    return proof.closed(by_z3(proof.goal, [*known, same])) if proof.cut(same, proof.by_atoms) else None


def by_traces(goal: Goal, attempt: Attempt) -> Step | None:
    """tr(S T) lies between the extreme eigenvalues of S times tr T, if T is semidefinite. The factors may rotate."""
    terms = [x for x in walk([goal.claim], operands) if not x.loose] if _is_taken(goal.claim) else []
    traces, bounded = [x for x in terms if x.key == "trace"], [x.args[1] for x in terms if x.key in _EXTREMES]
    if not traces or not bounded:
        return None
    proof = Definiteness(goal, attempt)
    count = len(proof.goal.facts)
    for whole in traces:
        for W, S, T in (each for x in bounded for each in _splits(whole.args[1], x, proof)):
            if proof.by_form(T, "psd") and proof.shows(Expr(whole) == trace(Expr(S) @ Expr(T)), proof.by_atoms):
                _ = proof.use("rayleigh/trace", S=S, T=T) and proof.use("psd/trace", S=T)
                _ = S is W or proof.use("singular-values/grams", A=W)
                for other in traces:
                    proof.shows(Expr(other) == trace(Expr(T)), proof.by_atoms)
    if not (new := [x for x in proof.goal.facts[count:] if unwrap(x).op in (Op.LE, Op.EQ) and not x.args[0].shape]):
        return None
    return proof.ended(keeping(proof.goal, [*goal.facts, *new]), lambda left: by_inequalities(left, attempt))


def _splits(matrix: Node, W: Node, proof: Definiteness) -> Iterator[tuple[Node, Node, Node]]:
    """Rotations of a product as S T, where S is a symmetric W or one of its Gram matrices."""
    found = words(matrix, proof.symmetric)
    heads = [(W, flipped(W)), (flipped(W), W), *[(W,)] * (unwrap(W) in proof.symmetric)]
    for _, word in found if len(found) == 1 else ():
        for turned in (word[k:] + word[:k] for k in range(len(word))):
            for head in (head for head in heads if turned[: len(head)] == head and turned[len(head) :]):
                yield W, multiplied(head), multiplied(turned[len(head) :])
