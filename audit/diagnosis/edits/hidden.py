"""The edits of a claim with a constant: a factor that the constant was hiding, or a size that must be larger."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.audit.diagnosis.edits.core import Edit
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node
from lemmata.language.statement import Statement
from lemmata.numeric.constants.factors import Factor, factors, inverse, times
from lemmata.symbolic.kernel.constants import own_leaves

LONGEST = 2  # of a factor, in variables


def with_factor(constant: Node, factor: Factor, small: bool) -> Edit:
    return Edit(constant, times(Expr(constant), inverse(factor) if small else factor).node, 0)


def hidden_factors(statement: Statement) -> Iterator[Edit]:
    """Every edit that `propose` may make."""
    for constant in statement.constants:
        for factor in factors(own_leaves(statement), LONGEST):
            yield from (with_factor(constant, factor, small) for small in (False, True))


def larger_sizes(statement: Statement) -> list[Node]:
    """A bound such as C log(T) is meant for T from 2 on."""
    return [(Expr(n) >= 2).node for n in statement.sizes if n.data.min in (0, 1)]
