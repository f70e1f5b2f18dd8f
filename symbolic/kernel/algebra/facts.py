"""What a true proposition says about matrices and divisors. Its operands have values, as it is true."""

from __future__ import annotations

from collections.abc import Iterable

from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, unwrap
from lemmata.language.vocabulary.arrays import eye


def symmetric_by(facts: Iterable[Node]) -> frozenset[Node]:
    return frozenset(unwrap(fact.args[1]) for fact in facts if fact.key in ("symmetric", "psd", "pd"))


def equations_by(fact: Node) -> list[Node]:
    """The equations that `psd`, `pd` and `orthogonal` imply. Any other fact stands for itself."""
    if fact.key in ("psd", "pd"):
        return [make(Op.EQ, make(Op.TRANSPOSE, fact.args[1]), fact.args[1])]
    return inverses(fact.args[1], make(Op.TRANSPOSE, fact.args[1])) if fact.key == "orthogonal" else [unwrap(fact)]


def inverses(a: Node, b: Node) -> list[Node]:
    """That a b and b a are the identity."""
    return [make(Op.EQ, make(Op.MATMUL, *pair), eye(Expr(a.shape[0])).node) for pair in ((a, b), (b, a))]


def unequal_by(fact: Node) -> tuple[Node, ...]:
    """Two scalars that differ, or nothing."""
    core = unwrap(fact)
    comparison, ops = (unwrap(core.args[0]), (Op.EQ, Op.LE)) if core.op is Op.NOT else (core, (Op.LT,))
    return comparison.args if comparison.op in ops and not any(side.shape for side in comparison.args) else ()


def nonzero_by(fact: Node) -> Node | None:
    sides = unequal_by(fact)
    return sides[sides[0] is ZERO] if ZERO in sides else None


def invertible_by(fact: Node) -> Node | None:
    nonzero = nonzero_by(fact)
    return fact.args[1] if fact.key == "pd" else nonzero.args[0] if nonzero and nonzero.op is Op.DET else None
