"""What is done to a claim in normal form before any bound is sought, since it loses nothing."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.binding import instantiate, mapped
from lemmata.language.core.construct import ONE, ZERO, dimension, make, nonnegative
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.entrywise import log
from lemmata.symbolic.kernel.algebra.powers import is_indicator
from lemmata.symbolic.tactics.folds import products
from lemmata.symbolic.tactics.folds.logarithms import filled
from lemmata.symbolic.tactics.folds.points import opened
from lemmata.symbolic.tactics.folds.setting import Fact, Setting, Use, at_most
from lemmata.symbolic.tactics.folds.terms import (
    closed,
    from_zero,
    has_fold,
    in_scalars,
    length,
    outside,
    range_of,
    replaced,
)


def counted_from_zero(term: Node) -> Node:
    """With every sum counted from 0."""
    return mapped(term, lambda node: from_zero(node) if node.op is Op.SUM else node, lambda node: node.op is Op.SUM)


def equations(setting: Setting) -> Iterator[Fact]:
    """Each has a fold of the claim on its left, and a plainer term on its right."""
    for fold in reversed(closed([setting.term], Op.SUM)):
        if dimension(fold.args[0]).op is Op.CONST and dimension(fold.args[0]) is not ZERO:
            for new in dict.fromkeys([counted_from_zero(fold), from_zero(fold)]):
                yield Fact(at_most(fold, new, Op.EQ))
        i = setting.index(range_of(fold))
        term = instantiate(fold, i)
        difference = Expr(term) - Expr(unguarded := _unguarded(setting, term))
        if unguarded is not term and setting.sign(difference).zero and setting.has_value(unguarded):
            use = setting.use("sums/zero", i, v=difference)
            yield Fact(at_most(fold, setting.total(i, unguarded), Op.EQ), [use])
    for power in (x for x in outside(setting.term) if x.op is Op.POW and x.args[1].op is not Op.CONST):
        if (exponent := setting.simplified(power.args[1])).op is Op.CONST and not power.static:
            yield Fact(
                at_most(power, make(Op.POW, power.args[0], exponent), Op.EQ),
                [Use("power/equal-exponents", dict(zip("abc", [*power.args, exponent], strict=True)))],
            )
        elif (inner := power.args[0]).op is Op.POW and setting.simplified(Expr(inner.args[1]) * Expr(exponent)) is ONE:
            yield Fact(
                at_most(power, inner.args[0], Op.EQ),
                [Use("power/root", dict(zip("abc", [*inner.args, power.args[1]], strict=True)))],
            )
    yield from filter(None, (products.by_factors(setting, x) for x in closed([setting.term], Op.PRODUCT)))


def _unguarded(setting: Setting, term: Node) -> Node:
    """A term that takes 0 log 0 for 0, without its cases."""
    for choice in (x for x in outside(term) if x.op is Op.CASES and len(x.args) == 3 and not is_indicator(x)):
        for branch in (branch for branch, other in (choice.args[1:], choice.args[:0:-1]) if other is ZERO):
            logs = {x: log(filled(setting, x.args[0])).node for x in outside(branch) if x.op is Op.LOG}
            return replaced(term, {choice: replaced(branch, logs)})
    return term


def factors(setting: Setting) -> list[Node]:
    """Those of the products, which become sums of logarithms if they are positive."""
    return [instantiate(x, setting.index(range_of(x))) for x in closed([setting.term], Op.PRODUCT)]


def squares(setting: Setting, claim: Node) -> list[Node]:
    """The sums that are plainly not negative as they are written, and no longer once they are multiplied out."""
    sums = [x for x in closed([in_scalars(claim)], Op.SUM) if nonnegative(x) and len(setting.normal(x)) > 1]
    return sums if setting.op is not Op.EQ and not set(sums) >= {x for x in claim.args if x is not ZERO} else []


def defining_maxima(setting: Setting) -> list[Node]:
    """Those that the universal equations have at the named indices."""
    return setting.folds_in([x for x in setting.facts if opened(x)[0] and opened(x)[1].op is Op.EQ], Op.MAX)


def kinks(setting: Setting) -> list[Node]:
    """The terms with sums in them whose signs decide an absolute value or a maximum."""
    found = [x.args[-1] for x in outside(setting.term) if (x.key == "abs" or x.op is Op.STEP) and has_fold(x)]
    return [x for x in found if not ((sign := setting.sign(x)).nonnegative or sign.nonpositive)]


def positive_sums(setting: Setting, i: Node) -> list[Node]:
    """Terms in i that the facts may show to be positive somewhere."""
    sums = (x for x in [*setting.constrained(), *setting.sums_in_facts] if range_of(x) == setting.span(i))
    terms = dict.fromkeys(instantiate(x, i) for x in sums if setting.is_positive(x) and x not in outside(setting.term))
    # That an array is not 0 is said of its entries.
    unequal = (fact.args[0].args for fact in setting.facts if fact.op is Op.NOT and fact.args[0].op is Op.EQ)
    gaps = (Expr(u) - Expr(v) for u, v in unequal if u.shape == (length(setting.span(i)),))
    return [*((gap[Expr(i)] ** 2).node for gap in gaps), *terms]
