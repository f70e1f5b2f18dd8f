"""Series, integrals and limits as a spec wrote them: where an edit may go, and what makes them converge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lemmata.audit.diagnosis.edits.complexes import operation_of
from lemmata.language.core.binding import bind
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import IMPROPER, Kind, Node, Op, walk
from lemmata.language.printing.declarations import variables_of
from lemmata.language.printing.text import open_ended, shown
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.matrices import spectral_radius


def is_wrapper(node: Node) -> bool:
    """Whether it is shown as its operand is, but with both sides or both ends."""
    return operation_of(node) in ("both_sides", "whole_line")


def written_parts(limit: Node) -> Sequence[Node]:
    """For a series or an integral with an infinite end: its other end, its variable and its term. Else nothing."""
    found = open_ended(limit)
    return [arg for k, arg in enumerate(limit.body.args) if k != found[0]] if found else ()


def with_written_parts(limit: Node, parts: Sequence[Node]) -> Node:
    fold, (end, _, term) = limit.body, parts
    if fold.op is not Op.INTEGRAL and end.kind is not Kind.INTEGER:
        raise SpecError("an index must stay an integer")
    ends = [old if limit.bound[0].data.level in old.loose else end for old in fold.unbound]
    return bind(limit.op, [], limit.bound, bind(fold.op, ends, fold.bound, term))


def hypotheses_of_convergence(statement: Statement) -> list[Node]:
    """That what is raised to a growing power is small, and then the usual bounds on the other numbers."""
    inside = list(walk((node for node in walk([statement.then], shown) if node.op in IMPROPER), shown))
    found = [each for node in inside for each in _small_base(node)]
    for x in (Expr(x) for x in variables_of(statement) if x in inside and not x.shape):
        found += [abs(x) < 1, *([x > -1, x > 0, x > 1] if x.node.kind is Kind.REAL else [x.real > 0, x.real > 1])]
    return [each.node for each in found]


def _small_base(node: Node) -> Iterator[Prop]:
    of_matrix = operation_of(node) == "matrix_power"
    if of_matrix or node.op is Op.POW:
        base, exponent = shown(node)
        if exponent.loose and not base.loose and not base.static:
            yield (spectral_radius(Expr(base)) if of_matrix else abs(Expr(base))) < 1
