"""Bounds and identities for products. One of positive factors is the exponential of a sum in the normal form."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ONE
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op
from lemmata.symbolic.kernel.algebra.powers import in_order, monomial, split, written
from lemmata.symbolic.tactics.folds.setting import Bound, Fact, Setting, at_most
from lemmata.symbolic.tactics.folds.terms import from_zero, over, range_of


def _product(setting: Setting, i: Node, factor: Expr) -> Expr:
    return Expr(over(Op.PRODUCT, setting.span(i), i, factor.node))


def bounds(setting: Setting, atom: Node) -> Iterator[Bound]:
    """From below, by some of the terms that multiplying out would give."""
    fold = atom.args[0] if atom.op is Op.EXP else atom
    if fold.op is not (Op.SUM if atom.op is Op.EXP else Op.PRODUCT):
        return
    i = setting.index(range_of(fold))
    factor = instantiate(fold, i)
    if atom.op is Op.EXP and factor.op is not Op.LOG:
        return
    terms = setting.normal(factor.args[0] if atom.op is Op.EXP else factor)
    excess = Expr(setting.simplified(Expr(written(terms)) - 1))
    if (sign := setting.sign(excess)).nonnegative or sign.nonpositive:
        use = setting.use(f"weierstrass/{'above' if sign.nonnegative else 'below'}", i, v=excess)
        yield Bound(atom, (1 + setting.total(i, excess)).node, uses=[use])
    if len(terms) == 2:
        u, v = (Expr(written({m: c})) for m, c in in_order(terms))
        if setting.sign(u).nonnegative and setting.sign(v).nonnegative:
            new = _product(setting, i, u) + _product(setting, i, v)
            yield Bound(atom, new.node, uses=[setting.use("products/superadditive", i, u=u, v=v)])


def by_factors(setting: Setting, product: Node) -> Fact | None:
    """The product as one of simpler products."""
    i = setting.index(range_of(product))
    body = Expr(instantiate(product, i))
    if product.args[0] is ONE:
        return Fact(at_most(product, from_zero(product), Op.EQ), [setting.use("products/from-one", i, v=body)])
    c, powers = setting.normaliser.factored(setting.normal(body))
    fixed, moving = split(monomial(powers), i)
    if not moving:
        return None
    (atom, e), u = moving[0], Expr(written({fixed: c}))
    if u.node is ONE and len(moving) == 1 and e == -1:
        new, use = 1 / _product(setting, i, Expr(atom)), setting.use("products/factors", i, u=body, v=atom)
    elif u.node is ONE and len(moving) == 1 and e == 1:
        if atom.key != "abs":
            return None
        new, use = abs(_product(setting, i, Expr(atom.args[1]))), setting.use("products/absolute", i, v=atom.args[1])
    elif u.node is not ONE or len(moving) > 1 or e % 1 == 0:
        first = ((atom, e if len(moving) > 1 else 1 if e > 0 else -1),)
        rest = monomial([*moving, (atom, -first[0][1])]) if u.node is ONE else moving
        u, v = Expr(written({first: 1})) if u.node is ONE else u, Expr(written({rest: 1}))
        new, use = _product(setting, i, u) * _product(setting, i, v), setting.use("products/factors", i, u=u, v=v)
    else:
        return None
    return Fact(at_most(product, new, Op.EQ), [use])
