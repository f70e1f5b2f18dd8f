"""Means in the normal form of scalars. Each is made a sum of moments, and those that have a closed form get it."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from lemmata.language.core.binding import bind, fresh_value, instantiate, mapped, opened, substitute
from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.laws import SYMMETRIC, at_index, base_of, degree, family_of
from lemmata.language.core.node import LawInfo, Node, Op, count_nodes, peel, walk
from lemmata.symbolic.kernel.algebra import integrals
from lemmata.symbolic.kernel.algebra.powers import (
    UNIT,
    Monomial,
    Poly,
    added,
    factors,
    less,
    monomial,
    split,
    written,
)
from lemmata.symbolic.kernel.algebra.scalars import Scalars
from lemmata.symbolic.kernel.algebra.unfold import WRAPPERS, last_index, pick, unfolded

Block = tuple[int, ...]  # the positions of some factors
STANDARD_NORMAL = make(Op.LAW, data=LawInfo("normal′", "normal"))


class Moments(Scalars):
    def formed(self, node: Node) -> Poly:
        if node.op is not Op.EXPECTATION:
            return super().formed(node)
        node = projected(node) or node
        law, ([x], body) = node.args[0], opened(node)
        if law.data.family == "index":
            return self.over_index(node)
        return self.averaged(law, x, self.normal(by_copies(body, x) if law.op is Op.COPIES else body))

    def over_index(self, mean: Node) -> Poly:
        """A value that has weight 0 does not count, and the term need have no value there."""
        n, *weights = mean.args[0].args

        def term(i: Node) -> Poly:
            weight = pick(weights[0], [i]) if weights else make(Op.DIV, ONE, n)
            value, doubtful = self.watched(lambda: self.normal(at_index(mean, i)))
            product = self.times(self.normal(weight), value)
            return self.choice(make(Op.EQ, weight, ZERO), dict, lambda: self.doubted(product)) if doubtful else product

        return self.total(ZERO, last_index(n), term)

    def doubted(self, p: Poly) -> Poly:
        self.doubts += 1
        return p

    def averaged(self, law: Node, x: Node, p: Poly) -> Poly:
        return added(*(self.times({split(m, x)[0]: c}, self.moment(law, x, split(m, x)[1])) for m, c in p.items()))

    def moment(self, law: Node, x: Node, m: Monomial) -> Poly:
        """The mean of a product whose factors all depend on x."""
        if not m:
            return UNIT
        family, parts, product = family_of(law), factors(m), written({m: 1})
        self.budget.spend(count_nodes(product))
        y = fresh_value(x.shape, base_of(law).name if family in ("any", "symmetric", "gaussian") else "z")
        mean = bind(Op.EXPECTATION, [_anonymous(law)], [y], substitute(product, {x: y}))
        if law.data.family == "index" or projected(mean):
            return self.normal(mean)
        for atom, e in m:
            if atom.op is Op.SUM and e >= 1 and x.data.level not in atom.args[0].loose | atom.args[1].loose:
                return self.of_sum(law, x, atom, monomial([*m, (atom, -1)]))
        entries = [at for array, at in map(peel, parts) if array is x and all(x.data.level not in i.loose for i in at)]
        if len(entries) == len(parts) and (law.data.family == "gaussian" or family == "normal") and x.shape:
            return self.by_blocks(len(parts), lambda block: self.covariance(law, [entries[k] for k in block]))
        if law.op is Op.COPIES and (found := self.of_copies(law, x, m)) is not None:
            return found
        if law.data.family in integrals.FAMILIES and (found := integrals.moment(self, family, x, m)) is not None:
            return found
        mirrored = substitute(product, {x: make(Op.NEG, x)})
        odd = family in SYMMETRIC and not added({m: 1}, self.normal(by_copies(mirrored, x)))
        return {} if odd else self.atom(mean)

    def of_sum(self, law: Node, x: Node, total: Node, rest: Monomial) -> Poly:
        def term(i: Node) -> Poly:
            return self.averaged(law, x, self.times(self.term(rest), self.normal(instantiate(total, i))))

        return self.total(total.args[0], total.args[1], term)

    def by_blocks(self, count: int, cumulant: Callable[[Block], Poly]) -> Poly:
        """A joint moment is the sum, over the partitions of its factors, of the product of the blocks' cumulants."""
        cumulant = functools.cache(cumulant)

        @functools.cache
        def moment(block: Block) -> Poly:
            self.budget.spend(2 ** len(block))
            found = ((cumulant(part), rest) for part, rest in _with_first(block))
            return added(*(self.times(first, moment(rest)) for first, rest in found if first)) if block else UNIT

        return moment(tuple(range(count)))

    def covariance(self, law: Node, entries: Sequence[Sequence[Node]]) -> Poly:
        """The cumulants of a centred Gaussian are 0 but for pairs, which is Wick's theorem."""
        if len(entries) != 2:
            return {}
        if law.op is Op.LAW:
            return self.normal(pick(law.args[1], [entries[0][0], entries[1][0]]))
        return self.times(*(self.indicator(make(Op.EQ, i, j)) for i, j in zip(*entries, strict=True)))

    def of_copies(self, law: Node, x: Node, m: Monomial) -> Poly | None:
        """Where each factor reads one copy. A cumulant is 0 unless all its factors read the same one."""
        base, y = law.args[1], fresh_value(law.args[1].shape)
        of_one: dict[Node, Poly] = {}
        for factor in factors(m):
            if len(read := copies_read(factor, x)) != 1 or None in read:
                return self.of_product(law, x, m)
            [k] = filter(None, read)
            of_y = self.normal(by_copies(substitute(factor, {make(Op.INDEX, x, k): y}), y))
            of_one[k] = self.times(of_one.get(k, UNIT), of_y)
        at, parts = list(of_one), list(of_one.values())

        @functools.cache
        def moment(block: Block) -> Poly:
            return self.averaged(base, y, self.times(*(parts[k] for k in block)))

        @functools.cache
        def cumulant(block: Block) -> Poly:
            lower = (self.times(cumulant(part), moment(rest)) for part, rest in _with_first(block) if rest)
            return less(moment(block), added(*lower))

        def joint(block: Block) -> Poly:
            same = self.times(*(self.indicator(make(Op.EQ, at[block[0]], at[k])) for k in block[1:]))
            return same and self.times(same, cumulant(block))

        return self.by_blocks(len(at), joint)

    def of_product(self, law: Node, x: Node, m: Monomial) -> Poly | None:
        """The mean of a product over an index, or of the exponential of a sum, with one copy in each term."""
        folds: list[tuple[Node, Callable[[Expr], Expr]]] = []
        for atom, e in m:
            [(scale, inner)] = [split(n, x) for n in self.normal(atom.args[0])] if atom.op is Op.EXP else [((), ())]
            if atom.op is Op.PRODUCT and e % 1 == 0:
                folds.append((atom, lambda term, e=e: term**e))  # type: ignore[misc]
            elif len(inner) == 1 and inner[0][0].op is Op.SUM and inner[0][1] == 1:
                c = Expr(written({scale: e}))
                folds.append((inner[0][0], lambda term, c=c: Expr(make(Op.EXP, (c * term).node))))  # type: ignore[misc]
        if len(folds) < len(m) or len({fold.args[:2] for fold, _ in folds}) > 1:
            return None
        ends, y = folds[0][0].args[:2], fresh_value(law.args[1].shape)
        i = self.new_index(*ends)
        term = math.prod((of(Expr(instantiate(fold, i))) for fold, of in folds), start=Expr(ONE)).node
        term = substitute(term, {make(Op.INDEX, x, i): y})
        if x.data.level in term.loose.union(*(end.loose for end in ends)):
            return None
        return self.normal(bind(Op.PRODUCT, ends, [i], bind(Op.EXPECTATION, law.args[1:], [y], term)))


def _with_first(block: Block) -> list[tuple[Block, Block]]:
    """Each part of a block that has its first member, with the rest."""
    others = (chosen for size in range(len(block)) for chosen in itertools.combinations(block[1:], size))
    return [((block[0], *chosen), tuple(k for k in block[1:] if k not in chosen)) for chosen in others]


def _anonymous(law: Node) -> Node:
    """The same law, under a name that does not depend on the variable that had it."""
    if law.op is Op.COPIES:
        return make(Op.COPIES, law.args[0], _anonymous(law.args[1]), data=LawInfo("copies′", "copies"))
    family = law.data.family
    return make(Op.LAW, data=LawInfo(f"{family}′", family)) if family in integrals.FAMILIES else law


def copies_read(term: Node, x: Node) -> set[Node | None]:
    """The indices at which a term reads x. None stands for any other use, and for an index that the term binds."""
    uses = (node for node in walk([term]) if x in node.args)
    plain = term.loose - {x.data.level}
    return {use.args[1] if use.op is Op.INDEX and use.args[1].loose <= plain else None for use in uses}


def by_copies(term: Node, x: Node) -> Node:
    """The same term, with each index taken down to x through the operations that act on each copy."""

    def lowered(node: Node) -> Node:
        array = peel(node)[0]
        passes = array.op.entrywise or array.op in (*WRAPPERS, Op.ENTRIES)
        return unfolded(node) if array is not node and passes and None in copies_read(array, x) else node

    return mapped(term, lowered, lambda node: node is x)


def projected(mean: Node) -> Node | None:
    """A mean over Gaussians that enter through one affine form, as one over a standard normal variable."""
    laws, xs, body = list[Node](), list[Node](), mean
    while body.op is Op.EXPECTATION and family_of(body.args[0]) in ("gaussian", "normal"):
        if not body.args[0].loose <= mean.loose:
            break
        laws.append(body.args[0])
        [x], body = opened(body)
        xs.append(x)
    if not laws or (len(laws) == 1 and not xs[0].shape) or degree(body, xs) < math.inf:
        return None

    def averaged(term: Expr) -> Expr:
        node = term.node
        for law, x in zip(laws[::-1], xs[::-1], strict=True):
            node = bind(Op.EXPECTATION, [law], [x], node)
        return Expr(node)

    z, levels = fresh_value((), "z"), {x.data.level for x in xs}
    for form in reversed([*walk([body])]):
        affine = form.kind.is_number and not form.shape and form.loose <= body.loose and degree(form, xs) == 1
        if affine and levels.isdisjoint((rest := substitute(body, {form: z})).loose):
            centre = averaged(Expr(form))
            draw = centre + averaged((Expr(form) - centre) ** 2) ** Fraction(1, 2) * Expr(z)
            return bind(Op.EXPECTATION, [STANDARD_NORMAL], [z], substitute(rest, {z: draw.node}))
    return None
