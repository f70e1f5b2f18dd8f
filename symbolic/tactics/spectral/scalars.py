"""Writes traces, determinants, norms and extreme eigenvalues in the diagonals of their matrices."""

from __future__ import annotations

from collections.abc import Iterable

from lemmata.language.core.construct import const, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.vocabulary.matrices import trace
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.spectral.frames import Framed, Frames, definition

_OF_ONE = ("trace", "norm", "lambda_min", "lambda_max", "sigma_min", "sigma_max")


def arrays_of(term: Node) -> list[Node] | None:
    """The vectors or matrices of which a term is a function that frames can express, or None if it is not."""
    if term.loose:
        return None
    if term.key in _OF_ONE or (term.key == "norm_power" and term.args[2] is const(2)):
        found = [term.args[1]]
    elif term.op in (Op.DET, Op.RANK, Op.EIGENVALUES) or (term.op is Op.MATMUL and not term.shape):
        found = list(term.args)
    elif term.key == "total" and term.args[1].key == "singular_values":
        found = [term.args[1].args[1]]
    elif term.key == "total" and (inside := term.args[1]).op in (Op.MUL, Op.POW):
        found = [inside.args[0]] if inside.args[1] is const(2) and inside.op is Op.POW else list(inside.args)
    else:
        return None
    return found if all(len(x.shape) in (1, 2) for x in found) and len({x.shape for x in found}) == 1 else None


def terms_in(roots: Iterable[Node]) -> list[Node]:
    """The outermost such terms, and the names with matrices for operands that stand above them."""

    def below(node: Node) -> Iterable[Node]:
        return () if arrays_of(node) else [meaning] if (meaning := definition(node)) else operands(node)

    return [x for x in walk(roots, below) if arrays_of(x) or _hides_matrix(x)]


def _hides_matrix(node: Node) -> bool:
    named = definition(node) is not None and node.kind.is_number and not node.shape and not node.loose
    return named and any(len(x.shape) == 2 for x in node.args[1:])


def premises_about(frames: Frames, term: Node) -> list[Node]:
    """Facts that fix the term by the diagonals, with the steps that show them."""
    if (arrays := arrays_of(term)) is None:
        return [_cut(frames, term, term.args[0])]
    if len(arrays[0].shape) == 1:
        known = _of_vectors(frames, arrays[0], arrays[-1])
    elif term.key == "total" and term.args[1].key == "singular_values":
        known = frames.use("singular-values/nuclear", A=arrays[0])
    elif arrays[0] is not arrays[-1]:
        return [_cut(frames, term, trace(Expr(arrays[0]).T @ Expr(arrays[1])).node)]
    else:
        known = _of_matrix(frames, term, arrays[0])
    exact = [fact for fact in known if fact.op is Op.EQ and fact.args[0] is term]
    # Another spelling, or a definition that is built otherwise for these sizes.
    alike = known[2 if term.key == "norm" else 0]
    relation = alike.op is not Op.EQ or alike.args[0].op is Op.POW or alike.args[0].key == "abs"
    return known if relation or term.op is Op.EIGENVALUES else exact or [_cut(frames, term, alike.args[1])]


def _cut(frames: Frames, term: Node, same: Node) -> Node:
    frames.steps.append({"rule": "cut", "that": dump([equation := make(Op.EQ, term, same)])})
    return equation


def _of_vectors(frames: Frames, a: Node, b: Node) -> list[Node]:
    K, J = frames.meeting(a, b)
    weights, x = frames.weights(K, J), frames.vector(a, K)
    form = "-weighted" * bool(weights)
    if a is b and K is J:
        return frames.use(f"coordinates/norm{form}", a=a, K=K, x=x, **weights)
    return frames.use(f"coordinates/inner{form}", a=a, b=b, K=K, J=J, x=x, y=frames.vector(b, J), **weights)


def _of_matrix(frames: Frames, term: Node, M: Node) -> list[Node]:
    L, d, K = x = frames.matrix(M)
    terms, spectral = {"M": M, "L": L, "d": d, "K": K}, L is K and frames.orthogonal(L)
    if term.key == "trace" and L is K and frames.definite is not None:
        value, nonnegative = frames.use("frames/trace-congruent", **terms)
        frames.weights_of_traces.append(nonnegative.args[1])
        frames.premises.append(nonnegative)
        return [value]
    if term.key == "trace":
        weights = frames.weights(K, L)
        return frames.use("frames/trace" + "-weighted" * bool(weights), J=L, **terms, **weights)
    if term.op is Op.DET:
        return _determinant(frames, x, terms)
    if term.op is Op.RANK:
        if M in frames.ranks:
            return [_cut(frames, term, frames.ranks[M])]
        return frames.use("frames/rank", M=M, **frames.opposite(x))
    if term.op is Op.EIGENVALUES or term.key in ("lambda_min", "lambda_max"):
        if not spectral:
            raise Rejected("the frames are not of eigenvectors")
        if term.op is Op.EIGENVALUES:
            return frames.use("frames/eigenvalues", M=M, Q=L, d=d)
        return frames.use("frames/largest" if term.key == "lambda_max" else "frames/least", M=M, Q=L, d=d)
    if term.key == "sigma_max" and spectral:
        return frames.use("frames/spectral", M=M, Q=L, d=d)
    if term.key not in ("sigma_min", "sigma_max") and frames.orthogonal(L) and frames.orthogonal(K):
        return frames.use("frames/norm", **terms)
    g, h = frames.scale(L), frames.scale(K)
    if term.key == "sigma_max":
        return frames.use("frames/spectral-weighted", g=g, h=h, **terms)
    if term.key == "sigma_min" and frames.orthogonal(K):
        return frames.use("frames/least-singular", A=M, L=L, d=d, Q=K, g=g)
    if term.key == "sigma_min":
        raise Rejected("the matrix may be wide")
    return frames.use("frames/norm-weighted", g=make(Op.MUL, g, g), h=make(Op.MUL, h, h), **terms)


def _determinant(frames: Frames, x: Framed, terms: dict[str, Node]) -> list[Node]:
    if frames.duals.get(x.left) is x.right:
        return frames.use("frames/det", **terms)
    if (N := frames.definite) is None:
        g, h = frames.scale(x.left), frames.scale(x.right)
        return frames.use("frames/det-scaled", g=g, h=h, **terms)
    positive = frames.use("spectrum/pd", S=N)[2]
    if terms["M"] is N:
        return [positive]
    frames.premises.append(positive)
    own = x.left is frames.known[N].left
    return frames.use("frames/det-congruent" if own else "frames/det-dual", N=N, **terms | {"L": frames.known[N].left})
