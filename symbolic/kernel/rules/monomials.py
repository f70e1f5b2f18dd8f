"""The rule `monomials`: as `arithmetic`, but sums and expectations are multiplied out first.

Both are linear, so each is a polynomial in sums of single products, and those are z3's unknowns. That relates
`norm(x - y)**2` to `x @ y`, and `x @ A @ y` to `trace(A @ outer(y, x))`.
"""

from __future__ import annotations

import functools
import hashlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from lemmata.language.core.binding import fresh_index, instantiate, opened, substitute
from lemmata.language.core.construct import ONE, ZERO, dimension, make, nonnegative
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import COMPARISONS, Node, Op, peel, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import ENTRYWISE, primitive, ranges, spelt
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.arithmetic import Query, arithmetic, both
from lemmata.symbolic.kernel.rules.logic import fact_at

MOST_WORK = 1_500  # operations unfolded and terms formed, for one sum
MOST_ORDERS = 24
HIGHEST_POWER = 4
MEANS = (Op.SUM, Op.EXPECTATION)


class Term(NamedTuple):
    """A product, summed over indices from 0 to below their lengths and averaged over independent random vectors."""

    coefficient: Fraction
    over: dict[Node, Node]  # each bound variable's length or law
    factors: tuple[Node, ...]


class Monomial(NamedTuple):
    """A sum of one product, whatever the order of its factors and the names of its variables."""

    digest: str
    nonnegative: bool


# The coefficient of each product of scalars and monomials.
Polynomial = dict[tuple[Node | Monomial, ...], Fraction]


def from_zero(total: Node) -> tuple[Node, Node, Node]:
    """A sum's length, a fresh index that counts from 0, and the term at it."""
    (lo, hi), i = total.args[:2], fresh_index()
    length = dimension(make(Op.ADD, make(Op.SUB, hi, lo), ONE))
    return length, i, instantiate(total, i if lo is ZERO else make(Op.ADD, lo, i))


@functools.lru_cache(maxsize=512)
def multiplied_out(mean: Node, symmetric: frozenset[Node]) -> Polynomial | None:
    """A polynomial that equals the sum or expectation wherever that has a value, or None if it is too large."""
    polynomial: Polynomial = {}
    try:
        for term in _Expansion().terms(mean):
            factors = tuple(sorted(_separated(term, symmetric), key=lambda factor: factor.digest))
            polynomial[factors] = polynomial.get(factors, 0) + term.coefficient
    except LimitError:
        return None
    return {factors: coefficient for factors, coefficient in polynomial.items() if coefficient}


class _Expansion:
    def __init__(self) -> None:
        self.work = MOST_WORK

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise LimitError("a sum is too large to multiply out")

    def terms(self, scalar: Node) -> list[Term]:
        """No two calls share a bound variable."""
        self.spend(1)
        node = primitive(scalar)
        op, args = node.op, node.args
        if op is Op.CONST:
            return [Term(Fraction(node.data), {}, ())] if node.data else []
        if op in (Op.ADD, Op.SUB, Op.NEG):
            last = [t if op is Op.ADD else t._replace(coefficient=-t.coefficient) for t in self.terms(args[-1])]
            return last if op is Op.NEG else self.terms(args[0]) + last
        if op is Op.MUL:
            return self.product(args)
        if op is Op.POW and args[1].op is Op.CONST and args[1].data in range(HIGHEST_POWER + 1):
            return self.product([args[0]] * args[1].data)
        if op is Op.DIV and args[0] is not ONE:
            return self.product([args[0], make(Op.DIV, ONE, args[1])])
        if op is Op.SUM and not (args[0].loose or args[1].loose):
            length, i, body = from_zero(node)
            return [new for t in self.terms(body) for new in self.contracted(t._replace(over={i: length} | t.over))]
        if op is Op.EXPECTATION and not args[0].loose:
            [x], body = opened(node)
            return [t._replace(over={x: args[0]} | t.over) for t in self.terms(body)]
        return [Term(Fraction(1), {}, (node,))]

    def product(self, scalars: Sequence[Node]) -> list[Term]:
        terms = [Term(Fraction(1), {}, ())]
        for others in map(self.terms, scalars):
            self.spend(len(terms) * len(others))
            pairs = itertools.product(terms, others)
            terms = [Term(a.coefficient * b.coefficient, a.over | b.over, a.factors + b.factors) for a, b in pairs]
        return terms

    def contracted(self, term: Term) -> list[Term]:
        """Where a factor is 0 unless two indices of one length are equal, one index serves for both."""
        for k, factor in enumerate(term.factors):
            if factor.op is Op.CASES and factor.args[2:] == (ZERO,) and factor.args[0].op is Op.EQ:
                i, j = factor.args[0].args
                if i is not j and not i.shape and i in term.over and term.over[i] is term.over.get(j):
                    rest = [substitute(f, {j: i}) for f in (*term.factors[:k], factor.args[1], *term.factors[k + 1 :])]
                    over = {variable: domain for variable, domain in term.over.items() if variable is not j}
                    merged = (Term(term.coefficient * c, over | o, f) for c, o, f in self.product(rest))
                    return [new for each in merged for new in self.contracted(each)]
        return [term]


def _separated(term: Term, symmetric: frozenset[Node]) -> Iterator[Node | Monomial]:
    """What can leave the sums, and a monomial for each group of factors that share variables."""
    yield from (factor for factor in term.factors if not factor.loose)
    pending = list(term.over)
    while pending:
        group = [pending.pop(0)]
        for variable in group:  # it grows
            linked = {level for f in term.factors if variable.data.level in f.loose for level in f.loose}
            group += [other for other in pending if other.data.level in linked]
            pending = [other for other in pending if other.data.level not in linked]
        if factors := [f for f in term.factors if any(variable.data.level in f.loose for variable in group)]:
            yield _monomial({variable: term.over[variable] for variable in group}, factors, symmetric)
        elif group[0].data.integer:
            yield make(Op.MAXIMUM, term.over[group[0]], ZERO)


def _monomial(over: dict[Node, Node], factors: list[Node], symmetric: frozenset[Node]) -> Monomial:
    def role(variable: Node) -> list[str]:
        touching = (factor for factor in factors if variable.data.level in factor.loose)
        return [over[variable].digest, *_written(touching, {v: str(v is variable) for v in over}, symmetric)]

    roles = {variable: role(variable) for variable in over}
    alike = [[*same] for _, same in itertools.groupby(sorted(over, key=roles.__getitem__), roles.__getitem__)]
    # Any one order gives a sound name. Trying those of the variables that look alike makes equal sums meet.
    orders = itertools.product(*(itertools.islice(itertools.permutations(same), MOST_ORDERS) for same in alike))
    names = ({v: f"{k}:{over[v].digest}" for k, v in enumerate(itertools.chain(*order))} for order in orders)
    least = min(_written(factors, named, symmetric) for named in itertools.islice(names, MOST_ORDERS))
    signs = (count % 2 == 0 or nonnegative(factor) for factor, count in Counter(factors).items())
    return Monomial(" ".join(least), all(signs))


def _written(factors: Iterable[Node], names: Mapping[Node, str], symmetric: frozenset[Node]) -> list[str]:
    """A digest of each factor, with these names for the fresh variables."""
    factors, found = list(factors), dict(names)
    for node in walk(factors, lambda node: [arg for arg in node.args if arg.scope < 0]):
        if node not in found:
            array, at = peel(node)
            parts = [found.get(arg) or arg.digest for arg in (node.args if array not in symmetric else at)]
            head = f"{node.op}{node.data!r}" if array not in symmetric else array.digest
            content = repr((head, parts if array not in symmetric else sorted(parts)))
            found[node] = hashlib.blake2b(content.encode(), digest_size=16).hexdigest()
    return sorted(found[factor] for factor in factors)


def symmetric_by(facts: Iterable[Node]) -> frozenset[Node]:
    return frozenset(unwrap(fact.args[1]) for fact in facts if fact.key in ("symmetric", "psd", "pd"))


class Monomials(Query):
    def __init__(self, goal: Goal, *, relaxed: bool = False) -> None:
        super().__init__(goal, relaxed=relaxed)
        self.symmetric = symmetric_by(goal.facts)

    def _has_truth(self, p: Node, truth: bool) -> str:
        """A sum of squares is not negative, which is no longer plain once it is multiplied out."""
        if p.op not in COMPARISONS or ranges(p):
            return super()._has_truth(p, truth)
        valued = walk(map(spelt, p.args), lambda node: node.args if node.op in ENTRYWISE else ())
        signs = [self.compare(Op.LE, ZERO, n) for n in valued if n.op in MEANS and nonnegative(n)]
        return both([super()._has_truth(p, truth), *signs])

    def opaque(self, node: Node) -> str:
        if node.op not in MEANS or (polynomial := multiplied_out(node, self.symmetric)) is None:
            return super().opaque(node)
        products = [f"(* 1.0 {self.number(c)} {' '.join(map(self.factor, part))})" for part, c in polynomial.items()]
        return self.declare("Real", f"(+ 0.0 0.0 {' '.join(products)})")

    def factor(self, factor: Node | Monomial) -> str:
        if isinstance(factor, Node):
            return self.term(factor)
        x, new = self.apply(("monomial", factor.digest), [])
        if new and factor.nonnegative:
            self.require(f"(<= 0 {x})")
        return x


def monomials(goal: Goal, step: Step) -> list[Goal]:
    """It uses only the `facts` at these positions. `z3` and `relaxed` are as for `arithmetic`."""
    facts = tuple(fact_at(goal, position) for position in step.get("facts", []))
    return arithmetic(replace(goal, facts=facts), step, Monomials)
