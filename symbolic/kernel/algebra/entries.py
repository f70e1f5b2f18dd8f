"""Writes an entry of an expression as a combination of sums of products.

Wherever the entry has a value, the combination has the same. A factor that has no value counts as 0.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence

from lemmata.language.core.binding import index_range
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.node import Kind, Node, Op, unwrap
from lemmata.symbolic.kernel.algebra.coefficients import Coefficients, add_to
from lemmata.symbolic.kernel.algebra.integers import Bound, Bounds, Int, compared, integer, lone, number
from lemmata.symbolic.kernel.algebra.summands import MASK, NUMBER, Factor, Term, below, index, span, varies
from lemmata.symbolic.kernel.algebra.unfold import WRAPPERS, by_mask, is_index, is_integer, listed, template
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.numbers import Number

Combination = dict[Term, Number]  # each sum with its coefficient

HIGHEST_POWER = 6


def constant(c: Number) -> Combination:
    return add_to({}, [(Term(), c)])


def plus(p: Combination, q: Combination, scale: Number = 1) -> Combination:
    return add_to(dict(p), ((term, scale * c) for term, c in q.items()))


class Entries:
    """An entry is given by a node, the indices `at` which it is read, and the values `bound` to its loose variables."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds, self.ring = bounds, Coefficients()
        self.names = itertools.count()
        self.bases: dict[str, Number] = {}  # by the name of the factor that is a power of it
        self.divisors: dict[Node, Number] = {}  # scalars known to have a value that is not 0, with that value

    def fresh(self) -> Int:
        return lone(index(next(self.names)))

    def times(self, p: Combination, q: Combination) -> Combination:
        self.bounds.budget.spend(len(p) * len(q))
        return add_to({}, ((s.times(t), a * b) for s, a in p.items() for t, b in q.items()))

    def located(self, node: Node, at: Sequence[Int], bound: Bound) -> tuple[Node, Sequence[Int], Bound]:
        """The same entry, below any operations that only name, pick or move entries."""
        while True:
            self.bounds.budget.spend()
            at = at if node.shape else ()  # a scalar broadcasts
            if node.op is Op.INDEX:
                node, at = node.args[0], [integer(node.args[1], bound), *at]
            elif node.op is Op.ENTRIES:
                node, at, bound = node.body, at[1:], {**bound, node.bound[0].data.level: at[0]}
            elif node.op in (*WRAPPERS, Op.TRANSPOSE):
                node, at = node.args[0], at[::-1] if node.op is Op.TRANSPOSE else at
            else:
                return node, at, bound

    def entry(self, node: Node, at: Sequence[Int], bound: Bound) -> Combination:
        node, at, bound = self.located(node, at, bound)
        args, part = node.args, functools.partial(self.entry, at=at, bound=bound)
        match node.op:
            case Op.CONST:
                return constant(numbers.rational(node.data))
            case Op.ADD | Op.SUB:
                return plus(part(args[0]), part(args[1]), 1 if node.op is Op.ADD else -1)
            case Op.NEG:
                return plus({}, part(args[0]), -1)
            case Op.MUL:
                return self.times(part(args[0]), part(args[1]))
            case Op.DIV:
                return self.times(part(args[0]), self.reciprocal(args[1], at, bound))
            case Op.POW if args[1].op is Op.CONST and args[1].data in range(-HIGHEST_POWER, HIGHEST_POWER + 1):
                base = args[0] if args[1].data > 0 else make(Op.DIV, ONE, args[0])
                return functools.reduce(self.times, (part(base) for _ in range(abs(args[1].data))), constant(1))
            case Op.POW if is_integer(args[1]) and not node.shape and not args[0].loose:
                if (c := self.coefficient(args[0])) is not None:
                    self.bases[name := f"{args[0].digest}**"] = c
                    return {Term((Factor(name, (integer(args[1], bound),)),)): 1}
            case Op.MAXIMUM if not is_integer(node):
                return part(by_mask(*args))
            case Op.MATMUL:
                j, rows = self.fresh(), len(args[0].shape) - 1
                left, right = self.entry(args[0], [*at[:rows], j], bound), self.entry(args[1], [j, *at[rows:]], bound)
                return self.times({below(j, integer(args[1].shape[0], bound)): 1}, self.times(left, right))
            case Op.SUM:
                j, ends = self.fresh(), (integer(end, bound) for end in index_range(node))
                return self.times({span(j, *ends): 1}, self.entry(node.body, at, {**bound, args[2].data.level: j}))
            case Op.CASES:
                total = part(args[-1])
                for guard, value in zip(args[-3::-2], args[-2::-2], strict=True):
                    chosen = self.times(self.truth(guard, True, bound), part(value))
                    total = plus(chosen, self.times(self.truth(guard, False, bound), total))
                return total
            case Op.STACK | Op.TABLE if items := listed(node):
                deltas = ({Term(zeros=(at[0] - k,)): 1} for k in range(len(items)))
                products = (self.times(k, self.entry(x, at[1:], bound)) for k, x in zip(deltas, items, strict=True))
                return add_to({}, (term for product in products for term in product.items()))
        if is_index(node):
            return {Term((Factor(NUMBER, (integer(node, bound),)),)): 1}
        return self.opaque(node, at, bound)

    def reciprocal(self, node: Node, at: Sequence[Int], bound: Bound) -> Combination:
        if not node.shape and not node.loose:
            value = self.divisors[node] if node in self.divisors else self.coefficient(node)
            if value is not None and self.ring.is_nonzero(value):
                return constant(self.ring.inverse(value))
        return self.opaque(make(Op.DIV, ONE, node), at, bound)

    def coefficient(self, scalar: Node) -> Number | None:
        """The value of a closed scalar, if there is no sum in it."""
        total = self.expanded(self.entry(scalar, (), {}))
        return total.get(Term(), 0) if total.keys() <= {Term()} else None

    def expanded(self, p: Combination) -> Combination:
        """With the numbers among the factors multiplied out, and their sizes in the coefficients."""
        total: Combination = {}
        for term, c in p.items():
            value = math.prod((f.at[0] for f in term.factors if f.name == NUMBER), start=number(1))
            for monomial, a in value.terms:
                factors, scale = [f for f in term.factors if f.name != NUMBER], a * c
                for atom in monomial:
                    if varies(atom):
                        factors.append(Factor(NUMBER, (lone(atom),)))
                        continue
                    scale = scale * (x := self.ring.symbol(atom))
                    if self.bounds.holds(lone(atom) - 1):
                        self.ring.positives.add(x.position)
                add_to(total, [(term._replace(factors=tuple(sorted(factors))), scale)])
        return total

    def truth(self, p: Node, wanted: bool, bound: Bound) -> Combination:
        """1 where the proposition has the wanted truth value, and 0 where it has the other."""
        p = unwrap(p)
        if p.op is Op.NOT:
            return self.truth(p.args[0], not wanted, bound)
        comparison = compared(p, bound)
        if comparison and comparison[0] is Op.LE:
            return {Term(guards=(comparison[1] if wanted else -comparison[1] - 1,)): 1}
        if wanted == (p.op is Op.OR):
            return plus(constant(1), self.truth(p, not wanted, bound), -1)
        if p.op in (Op.AND, Op.OR):
            return functools.reduce(self.times, (self.truth(part, wanted, bound) for part in p.args), constant(1))
        return {Term(zeros=(comparison[1],)): 1} if comparison else self.opaque(p, (), bound)

    def opaque(self, node: Node, at: Sequence[Int], bound: Bound) -> Combination:
        """The entry as one factor, about which nothing is known but that it is a function of its integers."""
        holes: list[Int] = []
        name = (MASK if node.op is Op.STEP or node.kind is Kind.TRUTH else "") + self.pattern(node, at, bound, holes)
        return {Term((Factor(name, tuple(holes)),)): 1} if holes else constant(self.ring.symbol(name))

    def pattern(self, node: Node, at: Sequence[Int], bound: Bound, holes: list[Int]) -> str:
        """An entry as text. Its integers are left out, and added to `holes`."""
        node, at, bound = self.located(node, at, bound)
        if node.op is Op.CONST:
            return str(node.data)
        if is_index(node):
            holes.append(integer(node, bound))
            return "_"
        if node.op.entrywise and node.data is None:
            return f"{node.op}({','.join(self.pattern(arg, at, bound, holes) for arg in node.args)})"
        name, inputs = template(node)
        holes += [*(integer(each, bound) for each in inputs), *at]
        return f"[{name}]"
