"""Chooses what to decompose: a symmetric matrix, diagonal ones, any one matrix, or a pair of which one is definite."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence

from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.language.vocabulary.arrays import eye, ones
from lemmata.language.vocabulary.logic import invertible, pd, symmetric
from lemmata.language.vocabulary.matrices import norm, rank
from lemmata.symbolic.kernel.algebra.facts import symmetric_by
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.rewriting import by_atoms
from lemmata.symbolic.tactics.spectral.definiteness import Definiteness
from lemmata.symbolic.tactics.spectral.frames import Framed, Frames, parts

Decomposition = Callable[[Definiteness], Frames | None]  # it may first add facts to the chain


def leaves(arrays: Sequence[Node]) -> list[Node]:
    """The matrices that some arrays are made of."""
    return [x for x in walk(arrays, lambda node: parts(node) or ()) if len(x.shape) == 2 and parts(x) is None]


def decompositions(goal: Goal, arrays: Sequence[Node], attempt: Attempt) -> Iterator[Decomposition]:
    found, stated = leaves(arrays), symmetric_by(goal.facts)
    # Nothing would be known of the eigenvalues of the very matrix that is claimed to be definite.
    claimed = [x for x in goal.claim.args[1:] if goal.claim.key in ("psd", "pd") and unwrap(x).op is not Op.VAR]
    if found and all(x.key == "diag" for x in found):
        yield functools.partial(_diagonal, found, attempt)
        return

    @functools.cache
    def is_symmetric(x: Node) -> bool:
        square = len(x.shape) == 2 and x.shape[0] is x.shape[1]
        return square and (unwrap(x) in stated or bool(by_atoms(goal.showing(symmetric(Expr(x)).node), attempt)))

    @functools.cache
    def pieces(x: Node) -> frozenset[Node] | None:
        """The smallest symmetric matrices that it is made of."""
        inner = [*map(pieces, parts(x) or ())]
        if (parts(x) is not None or len(x.shape) < 2) and None not in inner:
            return frozenset().union(*filter(None, inner))
        return frozenset([x]) if is_symmetric(x) else None

    if len(found) == 1 and found[0].key != "outer" and not is_symmetric(found[0]):
        yield from (functools.partial(_singular, found[0], side, attempt) for side in (False, True))
    each = [*map(pieces, arrays)] if len(found) <= 4 else [None]
    bases = [x for x in walk(arrays) if None not in each and any(x in (some or ()) for some in each)]
    if len(bases) == 1 and bases[0] not in claimed:
        yield functools.partial(_spectral, bases[0], attempt)
    if len(bases) == 2:
        ordered = sorted([bases, bases[::-1]], key=lambda pair: pd(Expr(pair[0])).node not in goal.facts)
        yield from (functools.partial(_congruent, first, second, attempt) for first, second in ordered)
        for first, second in ordered:
            if (inverse := make(Op.INV, first)) in walk(arrays):
                yield functools.partial(_congruent, inverse, second, attempt)
    for whole in _dominating(arrays) if len(bases) != 1 else ():
        if whole not in claimed and is_symmetric(whole):
            yield functools.partial(_spectral, whole, attempt)
            return


def _dominating(arrays: Sequence[Node]) -> Iterator[Node]:
    """The matrices, smallest first, outside of which the arrays have no other."""
    for x in walk(arrays, lambda node: parts(node) or ()):
        outside = walk(arrays, lambda node, x=x: () if node is x else parts(node) or ())  # type: ignore[misc]
        if len(x.shape) == 2 and all(y is x or len(y.shape) < 2 or parts(y) is not None for y in outside):
            yield x


def _definiteness(chain: Definiteness, matrix: Node) -> None:
    """Add what is plain of a symmetric matrix that is no variable."""
    if unwrap(matrix).op is not Op.VAR:
        chain.shows(Expr(matrix) @ Expr(matrix) == Expr(matrix), chain.by_atoms)
        _ = chain.holds(matrix, "psd") and chain.by_form(matrix, "pd")


def _diagonal(matrices: Sequence[Node], attempt: Attempt, chain: Definiteness) -> Frames:
    frames, unit = Frames(chain.goal, attempt.library), eye(Expr(matrices[0].shape[0])).node
    frames.duals[unit] = unit
    for matrix in matrices:
        frames.use("frames/diagonal", d=matrix.args[1])
        frames.known[matrix] = Framed(unit, matrix.args[1], unit)
    return frames


def _spectral(matrix: Node, attempt: Attempt, chain: Definiteness) -> Frames:
    _definiteness(chain, matrix)
    frames = Frames(chain.goal, attempt.library)
    frames.use("decomposition/spectral", S=matrix)
    Q, d = frames.obtain("Q", *matrix.shape), frames.obtain("d", matrix.shape[0])
    frames.duals[Q], frames.known[matrix] = Q, Framed(Q, d, Q)
    return frames


def _congruent(definite: Node, other: Node, attempt: Attempt, chain: Definiteness) -> Frames | None:
    if definite.shape != other.shape or not chain.holds(definite, "pd"):
        return None
    _definiteness(chain, other)
    frames, n = Frames(chain.goal, attempt.library), definite.shape[0]
    frames.use("decomposition/congruent", S=definite, T=other)
    L, R, d = frames.obtain("L", n, n), frames.obtain("R", n, n), frames.obtain("d", n)
    frames.use("frames/identity", L=R, K=L)
    frames.duals |= {L: R, R: L}
    frames.known |= {definite: Framed(L, ones(Expr(n)).node, L), other: Framed(L, d, L)}
    frames.definite = definite
    if definite.op is Op.INV:
        _, unit, _ = frames.known[definite.args[0]] = frames.matrix(twice := make(Op.INV, definite))
        frames.use("frames/respelt", M=twice, N=definite.args[0], L=R, d=unit, K=R)
    return frames


def _singular(matrix: Node, transposed: bool, attempt: Attempt, chain: Definiteness) -> Frames | None:
    frames, A = Frames(chain.goal, attempt.library), make(Op.TRANSPOSE, matrix) if transposed else matrix
    m, n = A.shape
    if m is n and chain.knows(invertible(Expr(matrix)).node):
        if transposed:
            return None
        frames.use("decomposition/invertible", S=matrix)
        Q, L, s = frames.obtain("Q", n, n), frames.obtain("L", n, n), frames.obtain("s", n)
        frames.duals |= {Q: Q, L: L}
        frames.known[matrix] = Framed(L, s, Q)
        frames.premises.append((0 < Expr(s)).node)
        return frames
    frames.use("decomposition/singular", A=A)
    Q, W, s = frames.obtain("Q", n, n), frames.obtain("W", m, n), frames.obtain("s", n)
    unit = ones(Expr(n)).node
    frames.duals[Q], frames.scales[W], frames.known[A] = Q, s, Framed(W, unit, Q)
    frames.premises.append((0 <= Expr(s)).node)
    frames.ranks |= dict.fromkeys([A, matrix], norm(Expr(s), 0).node)
    if transposed:
        frames.use("frames/transpose", M=A, L=W, d=unit, K=Q)
        frames.use("frames/respelt", M=make(Op.TRANSPOSE, A), N=matrix, L=Q, d=unit, K=W)
        frames.known[matrix] = Framed(Q, unit, W)
        frames.use("rank", A=matrix)
    if any(fact.op is Op.EQ and {*fact.args} == {rank(Expr(matrix)).node, n} for fact in chain.goal.facts):
        frames.premises += frames.use("rank/nonzero", d=s)
    return frames
