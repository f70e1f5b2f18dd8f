"""The rule `monomials`: as `arithmetic`, but sums and expectations are multiplied out first.

Both are linear, so each is a polynomial in sums of single products, and those are z3's unknowns. That relates
`norm(x - y)**2` to `x @ y`, and `x @ A @ y` to `trace(A @ outer(y, x))`.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, RING, ZERO, make, nonnegative
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import COMPARISONS, Node, Op, walk
from lemmata.symbolic.kernel.algebra.coefficients import add_to
from lemmata.symbolic.kernel.algebra.entries import Combination, Entries
from lemmata.symbolic.kernel.algebra.facts import symmetric_by
from lemmata.symbolic.kernel.algebra.integers import Atom, Bound, Bounds, Int, indices, integer, lone
from lemmata.symbolic.kernel.algebra.summands import Factor, Term, below, index, limits, renamed, settled
from lemmata.symbolic.kernel.algebra.unfold import count, is_index, pick, ranges, spelt
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.arithmetic import Query, arithmetic, both
from lemmata.symbolic.kernel.rules.logic import fact_at

MOST_STEPS = 8_000  # entries read and terms formed, for one sum
HIGHEST_POWER = 4
MEANS = (Op.SUM, Op.EXPECTATION)
NONNEGATIVE = "+"  # begins the name of a factor that is at least 0


class Monomial(NamedTuple):
    """A sum of one product that is no product of sums, with its indices in a standard order."""

    term: Term
    nonnegative: bool


@functools.lru_cache(maxsize=512)
def multiplied_out(mean: Node, symmetric: frozenset[Node]) -> dict[tuple[Node | Monomial, ...], Number] | None:
    """A polynomial that equals the sum or expectation wherever that has a value, or None if it is too large."""
    try:
        means = _Means(mean, symmetric)
        terms = ((settled(t, means.bounds) if t.zeros else t, c) for t, c in means.entry(mean, (), {}).items())
        return add_to({}, ((tuple(sorted(means.separated(term), key=_rank)), c) for term, c in terms if term))
    except LimitError:
        return None


def _rank(factor: Node | Monomial) -> tuple[str, Term]:
    return (factor.digest, Term()) if isinstance(factor, Node) else ("", factor.term)


class _Means(Entries):
    """Multiplies out only polynomials, sums and deltas, so that z3 sees every other function whole.

    An expectation is a sum over outcomes, each times its probability. Any law agrees with a finite one on finitely
    many expectations (Richter's theorem).
    """

    def __init__(self, mean: Node, symmetric: frozenset[Node]) -> None:
        super().__init__(Bounds.from_facts((), ONE, MOST_STEPS))
        self.symmetric = frozenset(f"[{matrix.digest}]" for matrix in symmetric)
        self.integers = {integer(n, {}): n for n in walk([mean]) if is_index(n) and not n.loose}
        self.scalars: dict[Term, Node] = {}  # the sums and factors that z3 has a word for

    def entry(self, node: Node, at: Sequence[Int], bound: Bound) -> Combination:
        node, at, bound = self.located(node, at, bound)
        op, args, first = node.op, node.args, lone(index(0))
        if op is Op.EXPECTATION and not args[0].loose:
            probability, outcome = NONNEGATIVE + args[0].digest, self.fresh()
            self.scalars[Term((Factor(probability, (first,)),))] = ONE
            integrand = self.entry(node.body, at, {**bound, node.bound[0].data.level: outcome})
            return self.times({Term((Factor(probability, (outcome,)),)): 1}, integrand)
        if op is Op.MATMUL or (op is Op.SUM and not args[0].loose | args[1].loose):
            if not (n := count(node) if op is Op.SUM else args[1].shape[0]).loose:
                self.scalars[_standard(below(first, integer(n, {})), self.symmetric)] = make(Op.MAXIMUM, n, ZERO)
            return super().entry(node, at, bound)
        power = op is Op.POW and args[1].op is Op.CONST and args[1].data in range(HIGHEST_POWER + 1)
        delta = op is Op.CASES and args[2:] == (ZERO,) and args[0].op is Op.EQ
        summed = delta and all(i.op is Op.BOUND and i.static and indices(integer(i, bound)) for i in args[0].args)
        return (super().entry if op in (Op.CONST, Op.DIV, *RING) or power or summed else self.opaque)(node, at, bound)

    def reciprocal(self, node: Node, at: Sequence[Int], bound: Bound) -> Combination:
        return self.opaque(make(Op.DIV, ONE, node), at if node.shape else (), bound)

    def opaque(self, node: Node, at: Sequence[Int], bound: Bound) -> Combination:
        if all(p in self.integers for p in [*at, *map(bound.__getitem__, node.loose)]):
            loose = (v for v in walk([node]) if v.op is Op.BOUND and v.data.level in node.loose)
            array = substitute(node, {v: self.integers[bound[v.data.level]] for v in loose}) if node.loose else node
            scalar = pick(array, [self.integers[p] for p in at])
            self.scalars[term := Term((Factor(scalar.digest, ()),))] = scalar
            return {term: 1}
        holes: list[Int] = []
        name = NONNEGATIVE * nonnegative(node) + self.pattern(node, at, bound, holes)
        return {Term((Factor(name, tuple(holes)),)): 1}

    def separated(self, term: Term) -> Iterator[Node | Monomial]:
        """The sum as a product of sums that share no index."""
        parts = [Term((factor,)) for factor in term.factors]
        parts += [*(Term(zeros=(p,)) for p in term.zeros), *(Term(guards=(p,)) for p in term.guards)]
        groups: list[tuple[set[Atom], Term]] = []
        for part in parts:
            shared = set(part.variables)
            for other in [group for group in groups if not shared.isdisjoint(group[0])]:
                groups.remove(other)
                shared, part = shared | other[0], other[1].times(part)
            groups.append((shared, part))
        for _, group in groups:
            part = _standard(renamed(group, group.variables), self.symmetric)
            signs = (n % 2 == 0 or factor.name.startswith(NONNEGATIVE) for factor, n in Counter(part.factors).items())
            yield self.scalars.get(part) or Monomial(part, all(signs))


@functools.lru_cache(maxsize=4096)
def _standard(term: Term, symmetric: frozenset[str]) -> Term:
    """The same sum, with indices that count from 0 and are numbered one by one, the most distinctive first."""
    variables, order = term.variables, list[Atom]()
    for j in variables:
        firsts, _ = limits(term, j)
        term = term.put({j: lone(j) + firsts[0]}) if firsts else term

    def numbered(order: list[Atom]) -> Term:
        """Indices that are not listed look alike."""
        factors, zeros, guards = term.put({j: lone(index([*order, j].index(j))) for j in variables})
        factors = tuple(Factor(f.name, tuple(sorted(f.at))) if f.name in symmetric else f for f in factors)
        return Term(tuple(sorted(factors)), tuple(sorted(zeros)), tuple(sorted(set(guards))))

    while len(order) < len(variables) - 1:  # the last one needs no choice
        roles = {j: numbered([*order, j]) for j in variables if j not in order}
        alike = Counter(roles.values())
        order.append(min((alike[role], role, j) for j, role in roles.items())[-1])
    return numbered(order)


class Monomials(Query):
    """A query in which each sum and expectation is a polynomial in monomials."""

    def __init__(self, goal: Goal, *, relaxed: bool = False) -> None:
        super().__init__(goal, relaxed=relaxed)
        self.symmetric = symmetric_by(goal.facts)

    def _has_truth(self, p: Node, truth: bool) -> str:
        """A sum of squares is not negative, which is no longer plain once it is multiplied out."""
        if p.op not in COMPARISONS or ranges(p):
            return super()._has_truth(p, truth)
        valued = walk(map(spelt, p.args), lambda node: node.args if node.op.entrywise else ())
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
        x, new = self.apply(factor, [])
        if new and factor.nonnegative:
            self.require(f"(<= 0 {x})")
        return x


def monomials(goal: Goal, step: Step) -> list[Goal]:
    """It uses only the `facts` at these positions. `z3` and `relaxed` are as for `arithmetic`."""
    facts = tuple(fact_at(goal, position) for position in step.get("facts", []))
    return arithmetic(replace(goal, facts=facts), step, Monomials)
