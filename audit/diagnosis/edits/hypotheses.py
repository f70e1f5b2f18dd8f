"""The hypotheses that a claim may lack."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterator

from lemmata.audit.diagnosis.edits import complexes, limits
from lemmata.audit.diagnosis.edits.classes import hypotheses_on_functions
from lemmata.audit.diagnosis.edits.core import is_comparison, written
from lemmata.language.chance.means import expectation, surely
from lemmata.language.complex.operations import hermitian
from lemmata.language.core.construct import all_of, make
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import (
    Kind,
    Node,
    Op,
    conjuncts,
    walk,
)
from lemmata.language.printing.declarations import is_signed, variables_of
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.logic import invertible, orthogonal, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import norm


def added_hypotheses(statement: Statement, sizes: dict[str, int]) -> Iterator[Node]:
    """Hypotheses of structure, sign and size, the weaker first. `sizes` are values to stay clear of."""
    yield from hypotheses_on_functions(statement) if statement.functions else ()
    stated = {node.args[1] for node in conjuncts(statement.then) if node.key and len(node.args) == 2}
    stated |= {side for node in conjuncts(statement.then) if is_comparison(node) for side in written(node)}
    yield from limits.hypotheses_of_convergence(statement)
    variables = [x for x in variables_of(statement) if x.key != "indices"]
    for variable in variables:
        x = Expr(variable)
        if variable.kind is Kind.COMPLEX:  # a side of an equation may still lack a structure
            asserted = any(node.args[1:] == (variable,) for node in conjuncts(statement.then))
            yield from () if asserted else complexes.hypotheses_on(x)
        elif variable in stated:  # assuming the conclusion repairs nothing
            continue
        elif x.ndim == 2 and variable.shape[0] is variable.shape[1]:
            yield from [structure(x).node for structure in (symmetric, psd, pd)]
            yield from [invertible(x).node, orthogonal(x).node]
        else:
            yield from [(x >= 0).node, (x > 0).node, (x != 0).node]
    # A symmetric law has mean 0 already, and if it is never negative it is always 0.
    for law in (law for law in statement.laws if len(law.shape) < 2 and law.data.family != "symmetric"):
        yield from hypotheses_on_law(law)
    square = [Expr(v) for v in variables if len(v.shape) == 2 and v.shape[0] is v.shape[1]]
    if len(square) > 1:
        yield from [make(Op.AND, *[structure(x).node for x in square]) for structure in (hermitian, psd, pd)]
    yield from ((Expr(k) >= least).node for k in statement.sizes if is_signed(k) for least in (0, 1))
    derived = [n for n in statement.nodes if n.op is Op.NAMED and n.data.latex and n.static and not n.loose]
    integers = [*(n for n in derived if n.kind is Kind.INTEGER and not n.shape), *statement.sizes]
    for bound, size in itertools.product(integers, statement.sizes):
        if size not in walk([bound]):
            yield from [(Expr(size) >= Expr(bound)).node, (Expr(size) > Expr(bound)).node]
    for size in (size for size in statement.sizes if size.name in sizes):
        n = sizes[size.name]
        yield from [(Expr(size) >= n + more).node for more in (1, 2)]
        if n > 2:
            yield (Expr(size) <= n - 1).node


def hypotheses_on_law(law: Node) -> list[Node]:
    draw = Expr(make(Op.RANDOM, law))
    return [(expectation(draw) == 0).node, surely(draw >= 0).node]


def rarer_hypotheses(statement: Statement) -> Iterator[Node]:
    """Bounds by 1, normalisations, and what relates two variables."""
    used = set(walk([statement.then]))
    variables = [Expr(x) for x in variables_of(statement) if x in used and x.kind is Kind.REAL and x.key != "indices"]
    entrywise = [x for x in variables if x.ndim < 2]
    found = [bound for x in entrywise for bound in (x > -1, x <= 1, x < 1, abs(x) <= 1, x >= 1, (x >= 0) & (x <= 1))]
    if entrywise[1:]:
        found += [Prop(all_of(sign(x, 0).node for x in entrywise)) for sign in (operator.ge, operator.gt)]
    found += [each for x in entrywise if x.ndim for each in (total(x) == 1, norm(x) == 1, total(x) == 0)]
    for x, y in itertools.combinations(variables[:6], 2):
        if x.node.shape == y.node.shape:
            square = x.ndim == 2 and x.node.shape[0] is x.node.shape[1]
            found += [x @ y == y @ x] if square else [x @ y == 0] if x.ndim == 1 else [x <= y, x >= y] * (not x.ndim)
    return (each.node for each in found)
