"""The tactics for identities that neither the words nor the sums settle alone, as those of derivatives often are."""

from __future__ import annotations

from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, bare, count_nodes, unwrap, walk
from lemmata.language.vocabulary.arrays import ones
from lemmata.language.vocabulary.logic import symmetric
from lemmata.symbolic.kernel.algebra.facts import symmetric_by
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.chance.terms import has_mean
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import keeping, lemma_at
from lemmata.symbolic.tactics.inequalities import squared
from lemmata.symbolic.tactics.reindexing import by_sums
from lemmata.symbolic.tactics.rewriting import by_atoms

MOST_NODES = 600  # in a claim
_BY_INDICES = ("kron", "vec", "reshape", "total")  # what the words cannot read
MOST_LAWS = 4  # for the quotients and roots in one claim


def _sides(goal: Goal) -> tuple[Node, ...]:
    """Those of an equation of moderate size, or nothing."""
    claim = unwrap(goal.claim)
    return claim.args if claim.op is Op.EQ and count_nodes(claim) <= MOST_NODES and not has_mean(claim) else ()


def by_symmetric_inverses(goal: Goal, attempt: Attempt) -> Step | None:
    """The sums take an inverse or a root for an unknown matrix, so facts must say that it is symmetric."""
    nodes, chain = [*walk(_sides(goal))], Chain(goal, attempt.search)
    found = [x for x in nodes if x.op in (Op.INV, Op.SQRTM) and not x.loose and x not in symmetric_by(goal.facts)]
    if not found or not any(x.key in _BY_INDICES for x in nodes) or not chain.take({"rule": "valued"}):
        return None
    if not sum(chain.cut(symmetric(Expr(x)).node, lambda left: by_atoms(left, attempt)) for x in found):
        return None
    written = {*walk([goal.claim])}
    kept = [fact for fact in chain.goal.facts if all(x in written for x in walk([fact]) if x.op is Op.INV)]
    return chain.ended(keeping(chain.goal, kept), lambda left: by_sums(left, attempt))


def by_diagonals(goal: Goal, attempt: Attempt) -> Step | None:
    """The words take a vector of quotients or roots for an unknown, so facts say how its diagonal matrix cancels."""
    sides = _sides(goal)
    written = [x for x in walk(sides, lambda node: node.args[1:] if node.key else node.args) if not x.loose]
    laws = [law for x in written if len(x.shape) == 1 and (law := _cancelling(x))]
    if not laws or not any(x.key == "diag" for x in written) or "diagonal/product" not in attempt.library:
        return None
    chain = Chain(goal, attempt.search)
    chain.take({"rule": "valued"})
    for u, v, z in laws[:MOST_LAWS]:
        step, _ = lemma_at("diagonal/product", attempt.library["diagonal/product"].statement, {"u": u, "v": v, "z": z})
        chain.take(step, {make(Op.EQ, make(Op.MUL, u, v), z): lambda left: by_arithmetic(left, attempt)})
    return chain.closed(by_atoms(chain.goal, attempt))


def _cancelling(vector: Node) -> tuple[Node, ...]:
    """A factor, the vector, and their product; or nothing."""
    if vector.key == "sqrt":
        return vector, vector, vector.args[1]
    if vector.op is not Op.DIV or not vector.args[1].shape:
        return ()
    top, bottom = vector.args
    return bottom, vector, top if top.shape else (Expr(top) * ones(*Expr(vector).shape)).node


def by_squares(goal: Goal, attempt: Attempt) -> Step | None:
    """Products of norms are equal if their squares are."""
    sides = _sides(goal)
    if not any(map(_has_root, sides)) or any(side.shape for side in sides):
        return None
    chain = Chain(goal, attempt.search)
    squares = chain.as_read((squared(sides[0]) == squared(sides[1])).node)
    if any(map(_has_root, squares.args)) or not chain.take({"rule": "valued"}) or not chain.cut(squares):
        return None
    signs = [fact for fact in chain.goal.facts if not any(x.shape for x in walk([fact]))]
    return chain.ended(keeping(chain.goal, [*signs, squares]), lambda left: by_arithmetic(left, attempt))


def _has_root(scalar: Node) -> bool:
    def parts(node: Node) -> list[Node]:
        squares = node.key == "norm_power" or (node.op is Op.POW and node.args[1].data == 2)
        return [] if squares else [x for x in operands(node) if not x.shape]

    return any(node.key in ("norm", "sqrt") for node in walk([scalar], parts))


def by_uniqueness(goal: Goal, attempt: Attempt) -> Step | None:
    """A matrix is an inverse, or a pseudo-inverse, if it obeys the equations that define one."""
    sides = [*map(bare, _sides(goal))]
    for inverse, other in (sides, sides[::-1]) if sides else ():
        name, variables = ("inverse", "ST") if inverse.op is Op.INV else ("pinv/unique", "AD")
        fits = inverse.op in (Op.INV, Op.PINV) and other.shape == inverse.shape
        if fits and name in attempt.library and inverse not in walk([other]):
            terms = dict(zip(variables, (inverse.args[0], other), strict=True))
            step, _ = lemma_at(name, attempt.library[name].statement, terms)
            return by_step(goal, step, attempt.search, lambda left: by_atoms(left, attempt))
    return None
