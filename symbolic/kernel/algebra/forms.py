"""A normal form for linear combinations of arrays, and for polynomials in their inner products, in any dimension.

Both are rational functions. An unknown is a scalar or a whole array, and the product of two arrays is their inner
product. No term has more than two arrays, since ⟨a, b⟩⟨c, d⟩ is not ⟨a, c⟩⟨b, d⟩. Only terms with values may be read.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Collection, Hashable
from fractions import Fraction

from flint import fmpq, fmpq_mpoly

from lemmata.language.core.construct import ONE, RING, ZERO, const, make, plainly_positive
from lemmata.language.core.node import BINDS, Node, Op, conjuncts, unwrap
from lemmata.symbolic.kernel.algebra.unfold import WRAPPERS
from lemmata.symbolic.kernel.evaluate.numbers import Number, rational
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio, Ring, divide, used
from lemmata.symbolic.kernel.goals import Rejected

HIGHEST_POWER = 12
_STRICT = (Op.CALL, Op.MEMBER, Op.INDEX, Op.MATMUL)  # as with entrywise ones, each operand has a value


class Forms:
    """Reads terms where the facts are true. Equal functions of equal forms are one unknown."""

    def __init__(self, facts: Collection[Node], room: int) -> None:
        self.facts, self.ring = facts, Ring(room)
        self.nodes: dict[int, Node] = {}  # by position: a term that the unknown equals
        self.arrays: set[int] = set()
        self.solved: dict[int, Number] = {}  # by position: its value in unknowns that were not solved before it
        self.unknowns: dict[Hashable, Number] = {}
        self.read = functools.cache(self._read)

    def _read(self, node: Node) -> Number:
        op, args, read = node.op, node.args, self.read
        if op is Op.CONST or node.key == "zeros":
            return rational(node.data) if op is Op.CONST else 0
        if node.key == "total" and (summand := unwrap(args[1])).shape:
            if summand.op is Op.MUL and all(arg.shape for arg in summand.args):
                return read(summand.args[0]) * read(summand.args[1])
            if summand.op is Op.POW and summand.args[1] is const(2):
                return read(summand.args[0]) * read(summand.args[0])
        if node.key == "prox":  # its operands are compared, as those of its definition cannot be
            return self._named(node, self._key(node), args[0])
        if op in WRAPPERS:
            return read(args[0])
        if op is Op.CASES and all(part in self.facts for part in conjuncts(args[0])):
            return read(args[1])
        if op in (Op.ADD, Op.SUB, Op.NEG) and all(arg is ZERO or bool(arg.shape) == bool(node.shape) for arg in args):
            return RING[op](*map(read, args))
        if op is Op.MUL and not all(arg.shape for arg in args):
            factor, other = args[::-1] if args[0].shape or not self.has_arrays(read(args[1])) else args
            return self.coefficient(factor) * read(other)
        for constant, other in (args, args[::-1]) if op is Op.MUL else ():  # the chain rule multiplies by ones
            parts = [(self.nodes[k], c) for (k,), c in self.split(read(constant)).items()]
            if all(array.op is Op.ENTRIES and array.body is ONE for array, _ in parts):
                return sum(c for _, c in parts) * read(other)
        # An empty array may be divided by 0.
        if op is Op.DIV and not args[1].shape and all(map(plainly_positive, node.shape)):
            return divide(read(args[0]), self.coefficient(args[1]))
        if op is Op.POW and not node.shape and args[1].op is Op.CONST and args[1].data in range(HIGHEST_POWER):
            return math.prod([self.coefficient(args[0])] * args[1].data)
        if op is Op.MATMUL and not node.shape:
            return read(args[0]) * read(args[1])
        if op is Op.INDEX or (op is Op.MATMUL and len(node.shape) == 1):
            return self._linear(node, int(op is Op.MATMUL and len(args[1].shape) == 1))
        return self.unknown(node)

    def _linear(self, node: Node, position: int) -> Number:
        """An operation that is linear in its argument at this position, applied to each array of that."""
        total: Number = 0
        for (k,), c in self.split(self.read(node.args[position])).items():
            args = [self.nodes[k] if i == position else arg for i, arg in enumerate(node.args)]
            listed = args[0].op is Op.STACK and args[1].op is Op.CONST and args[1].data in range(len(args[0].args))
            total = total + c * (
                self.read(args[0].args[args[1].data]) if listed else self.unknown(make(node.op, *args))
            )
        return total

    def has_arrays(self, x: Number) -> bool:
        return isinstance(x, Ratio) and not self.arrays.isdisjoint(used(x.top))

    def coefficient(self, scalar: Node) -> Number:
        """A scalar without arrays: one that has inner products becomes an unknown of its own."""
        x = self.read(scalar)
        return self._named(scalar, ("product", str(x))) if self.has_arrays(x) else x

    def unknown(self, node: Node) -> Number:
        return self._named(node, self._key(node))

    def _named(self, node: Node, *keys: Hashable) -> Number:
        x: Number = next((self.unknowns[key] for key in keys if key in self.unknowns), None)
        if x is None:
            x = self.ring.unknown(len(self.nodes))[0]
            self.nodes[x.position] = node
            self.arrays.update([x.position] if node.shape else [])
        self.unknowns |= dict.fromkeys(keys, x)
        for position, solution in self.solved.items():
            x = self._put(x, position, solution)
        return x

    def _key(self, node: Node) -> Hashable:
        if node.op not in BINDS and node.op not in _STRICT and not node.op.entrywise and node.key != "prox":
            return node
        operands = node.args[1:] if node.op is Op.NAMED else node.unbound
        inputs = ((len(x.shape), str(self.read(x))) if x.kind.is_number else self._key(x) for x in operands)
        return node.op, node.data, node.shape, *inputs, *(node.args[len(operands) :] if node.op in BINDS else ())

    def _put(self, x: Number, position: int, solution: Number) -> Number:
        def into(p: fmpq_mpoly) -> Number:
            if position not in used(p):
                return self.ring.ratio(p, self.ring.one)
            high, low = divmod(p, self.ring.context.gen(position))
            return into(high) * solution + into(low)

        return divide(into(x.top), into(x.bottom)) if isinstance(x, Ratio) else x

    def solve(self, zero: Number, pivot: Node) -> Number:
        """From now on, an unknown gives way to what an equation makes it. Returns the factor that must not be 0."""
        x = self.read(pivot)
        if not isinstance(x, Ratio) or not isinstance(zero, Ratio) or str(x) != str(self.generator(x.position)):
            raise Rejected("an equation is solved for one unknown")
        factor, rest = (self.ring.ratio(p, self.ring.one) for p in divmod(zero.top, x.top))
        mixed = self.has_arrays(factor) or (self.has_arrays(zero) and not pivot.shape)
        if mixed or not factor or x.position in used(self.ring.parts(factor)[0]):
            raise Rejected("the equation is not linear in that unknown")
        self.solved[x.position] = divide(-rest, factor)
        self.read.cache_clear()
        for position, node in list(self.nodes.items()):  # their operands may have other forms now
            self.unknowns.setdefault(self._key(node), self.generator(position))
        return factor

    def generator(self, position: int) -> Ratio:
        return Ratio(self.ring, self.ring.context.gen(position), self.ring.one)

    def split(self, x: Number, among: Collection[int] | None = None) -> dict[tuple[int, ...], Number]:
        """The coefficient of each product of arrays, or of other unknowns that the denominator lacks."""
        top, bottom = self.ring.parts(x)
        chosen = [k for k in used(top) if k in (self.arrays if among is None else among)]
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for powers, c in top.terms():
            rest = list(powers)
            for k in chosen:
                rest[k] = 0
            groups.setdefault(tuple(k for k in chosen for _ in range(powers[k])), {})[tuple(rest)] = c
        return {key: self.ring.ratio(self.ring.context.from_dict(terms), bottom) for key, terms in groups.items()}

    def written(self, x: Number) -> Node:
        """A term for a scalar without arrays, as a product of its factors."""

        def product(factors: list[Node]) -> Node:
            return functools.reduce(lambda a, b: make(Op.MUL, a, b), [f for f in factors if f is not ONE] or [ONE])

        def number(c: fmpq) -> Node:
            return const(Fraction(int(c.p), int(c.q)))

        def expanded(p: fmpq_mpoly) -> Node:
            terms = (product([number(c), *(self.nodes[k] for k in used(p) for _ in range(m[k]))]) for m, c in p.terms())
            return functools.reduce(lambda a, b: make(Op.ADD, a, b), terms)

        top, bottom = (
            product([number(scale), *(expanded(p) for p, power in factors for _ in range(power))])
            for scale, factors in (part.factor() for part in self.ring.parts(x))
        )
        return top if bottom is ONE else make(Op.DIV, top, bottom)
