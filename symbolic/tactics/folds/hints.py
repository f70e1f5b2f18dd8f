"""Facts about sums that z3 cannot know, and that may settle a claim in which each sum is an unknown."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ZERO
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.powers import written
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.tactics.folds.bounds import without_magnitudes
from lemmata.symbolic.tactics.folds.sampling import leaves
from lemmata.symbolic.tactics.folds.setting import Fact, Setting, at_most, varying
from lemmata.symbolic.tactics.folds.terms import closed, has_fold, outside, range_of, replaced

MOST_LOGARITHMS = 4  # that z3 compares with each other
MOST_HINTS = 8  # of one kind


def may_suffice(setting: Setting) -> bool:
    """Whether the claim holds still if a sum that only the hints bound is scaled as they allow."""
    if sum(x.op is Op.LOG for x in outside(setting.term)) > MOST_LOGARITHMS:
        return False
    if setting.op is Op.NOT or closed(setting.facts, Op.PRODUCT):
        return True
    for fold in (x for x in outside(setting.term) if x.op is Op.SUM and x not in setting.bounded):
        for scale in [4] if setting.named_within(range_of(fold)) else [4, Fraction(1, 4)]:
            if not setting.sign(replaced(setting.term, {fold: (Expr(fold) * scale).node})).meets(setting.op):
                return False
    return True


def signs(setting: Setting, terms: Sequence[Node]) -> list[Fact]:
    """Of the sums and products in some terms, and of the scalars that only a universal fact bounds."""
    found = []
    for fold in dict.fromkeys(x for term in terms for x in outside(term) if x.op in (Op.SUM, Op.PRODUCT)):
        i, sign = setting.index(range_of(fold)), setting.sign(fold)
        factor = setting.sign(term := instantiate(fold, i))
        if fold.op is Op.PRODUCT and factor.nonzero and not sign.nonnegative:
            found.append(Fact((Expr(fold) != 0).node, [setting.use("products/nonzero", i, v=term)]))
        elif factor.known and sign.known:
            sides = (ZERO, fold) if sign.nonnegative else (fold, ZERO)
            found += [Fact(at_most(*sides))] + [Fact(at_most(*sides, Op.LT))] * sign.nonzero
    bounding = {x for fact in setting.facts if ranges(unwrap(fact)) for x in leaves(fact)} if not setting.named else ()
    for x in dict.fromkeys(x for term in terms for x in outside(term) if x.op is Op.VAR and x in bounding):
        found += [Fact(at_most(ZERO, x))] * setting.sign(x).nonnegative
    return found


def entries(setting: Setting) -> list[Fact]:
    """A sum of terms that are not negative is at least each one, and any two. A product is the reverse."""
    found, read = [], _entries([setting.term, *setting.facts])
    own = [x for x in outside(setting.term) if x.op is Op.SUM]
    for fold in dict.fromkeys([*own, *setting.sums_in_facts]):
        i = setting.index(range_of(fold))
        named = [k for k in setting.named_within(range_of(fold)) if _reads(setting, instantiate(fold, k), read)]
        if not named:
            continue
        if not (sign := setting.sign(term := instantiate(fold, i))).nonnegative:
            use = setting.use("monotone-sums", i, v=-Expr(term))
            found += [Fact(at_most(fold, instantiate(fold, k)), [use]) for k in named if sign.nonpositive]
            continue
        for value in (instantiate(fold, k) for k in named):
            found.append(Fact(at_most(value, fold), [setting.use("monotone-sums", i, v=term)]))
            if setting.op is not Op.LE and sign.nonzero and setting.is_positive(Expr(fold) - Expr(value)):
                found.append(Fact(at_most(value, fold, Op.LT), [setting.use("sums/entry-below", i, v=term)]))
        for j, k in itertools.combinations(named, 2):
            if setting.sign(Expr(j) - Expr(k)).nonzero:
                use = setting.use("sums/two-entries", i, v=term, i=j, j=k)
                found.append(Fact(at_most(Expr(instantiate(fold, j)) + Expr(instantiate(fold, k)), fold), [use]))
    for fold in (x for x in outside(setting.term) if x.op is Op.PRODUCT):
        factor = Expr(instantiate(fold, i := setting.index(range_of(fold))))
        if setting.sign(factor * (1 - factor)).nonnegative:
            for k in setting.named_within(range_of(fold)):
                use = setting.use("products/below-factor", i, v=factor, k=k)
                found.append(Fact(at_most(fold, instantiate(fold, k)), [use]))
    return found[:MOST_HINTS]


def maxima(setting: Setting) -> list[Fact]:
    """A maximum in a universal fact is at least each of its terms."""
    found, read = [], _entries([setting.term])
    for fold in setting.folds_in([fact for fact in setting.facts if ranges(unwrap(fact))], Op.MAX):
        terms = (instantiate(fold, k) for k in setting.named_within(range_of(fold)))
        found += [Fact(at_most(term, fold)) for term in terms if read >= _outer_entries(setting.simplified(term))]
    return found[:MOST_HINTS]


def _entries(roots: Sequence[Node]) -> set[Node]:
    return {node for node in walk(roots) if node.op is Op.INDEX and not node.loose}


def _outer_entries(term: Node) -> set[Node]:
    return {node for node in outside(term) if node.op is Op.INDEX}


def _reads(setting: Setting, term: Node, entries: set[Node]) -> bool:
    return has_fold(term) or not entries.isdisjoint(walk([setting.simplified(term)]))


def from_facts(setting: Setting) -> list[Fact]:
    """For a claim that rests on what the facts say about sums."""
    found = {fact.that: fact for fact in (*_restated(setting), *_instances(setting), *_averaged(setting))}
    return [*found.values()][: 2 * MOST_HINTS]


def _restated(setting: Setting) -> Iterator[Fact]:
    """The facts in normal form. z3 does not see through an identity matrix, or relate a product to a sum."""
    stated = [fact for fact in setting.facts if has_fold(fact) and unwrap(fact).op in COMPARISONS]
    scalar = [x for x in stated if not ranges(unwrap(x)) and (setting.bounded or closed([x], Op.PRODUCT))]
    equations = (x for x in setting.at_named([x for x in stated if ranges(unwrap(x))]) if x.op is Op.EQ)
    for fact in (*scalar, *(x for x in equations if any(node.op is Op.CASES for node in walk([x])))):
        if not (restated := setting.normaliser.restated(fact)).static and restated is not fact:
            yield Fact(restated, restates=[fact])


def _instances(setting: Setting) -> Iterator[Fact]:
    """Those of the universal inequalities with folds that speak of the claim's entries and sums."""
    for gap in map(written, setting.stated(setting.named, universal=True)):
        shared = any(x.op in (Op.SUM, Op.INDEX) and x in outside(setting.term) for x in outside(gap))
        if shared and has_fold(gap) and gap.op is Op.ADD and _entries([setting.term]) >= _outer_entries(gap):
            yield Fact(at_most(ZERO, gap))


def _averaged(setting: Setting) -> Iterator[Fact]:
    """Weighted sums of the universal inequalities, where they bound a sum that a fact has."""
    spoken = setting.bounded | {x for x in outside(setting.term) if x.op is Op.SUM}
    solved = any(_outer_entries(setting.simplified(x)) for x in setting.constrained())
    for span in dict.fromkeys(map(range_of, setting.sums_in_facts if setting.bounded or solved else ())):
        i = setting.index(span)
        gaps = [each for gap in setting.stated([i, *setting.named], i) for each in without_magnitudes(setting, gap)]
        for w, gap in itertools.product(setting.known(i, setting.term), gaps):
            if varying(gap, i) and not has_fold(written(gap)) and setting.sign(w).nonnegative:
                average = setting.simplified(setting.total(i, term := Expr(w) * Expr(written(gap))))
                sums = {x for x in outside(average) if x.op is Op.SUM}
                if (sums & setting.bounded or solved) and sums <= spoken:
                    yield Fact(at_most(ZERO, average), [setting.use("sums/nonnegative", i, v=term)])
