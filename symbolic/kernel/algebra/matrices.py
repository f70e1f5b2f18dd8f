"""Reads expressions as polynomials in matrices, and collects the equations that their letters obey.

Reading a node draws facts from it, such as that a divisor is not 0, so it must have a value, as its dimensions then do.
A branch that may not be chosen is not read, nor is the body of a range that may be empty.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Hashable, Sequence
from fractions import Fraction

from lemmata.language.core.binding import fresh_index, index_range, instantiate
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make
from lemmata.language.core.expr import DEFINED
from lemmata.language.core.node import Kind, Node, Op, unwrap
from lemmata.symbolic.kernel.algebra.integers import Bounds, compared, integer
from lemmata.symbolic.kernel.algebra.unfold import WRAPPERS, by_mask, count, is_index, is_integer
from lemmata.symbolic.kernel.algebra.words import Alphabet, Letter, Poly, identity, plus, scalar, scaled
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.goals import Goal

MOST_UNROLLED = 12  # terms of a sum, and factors of a product or a power


def sides(node: Node) -> tuple[Node, Node]:
    rows, columns, *_ = (*node.shape, ONE, ONE)
    return rows, columns


class Reader(Alphabet):
    def __init__(self, goal: Goal, work: int) -> None:
        super().__init__(self.number, work)
        self.bounds = Bounds.from_facts(goal.facts, goal.claim, work)
        self.read_before: dict[Node, Poly] = {}
        self.generic: dict[Hashable, Node] = {}  # by range: indices that stand for any value within it
        self.krons: list[Node] = []
        self.full: dict[Node, Node] = {}  # for those that range over 0..n-1: n

    def number(self, node: Node) -> Number:
        return self.read(node).terms.get((), 0)

    def positive(self, *lengths: Node) -> bool:
        return all(self.bounds.holds(integer(n, {}) - 1) for n in lengths)

    def read(self, node: Node) -> Poly:
        """A scalar, a vector or a matrix."""
        if node not in self.read_before:
            p = self.spelt_out(node) or self.atom(node)
            # Shapes may fit by hypothesis only, and what is 1 × 1 must still be a plain coefficient.
            if (p.is_scalar and any(p.terms)) or (not p.is_scalar and sides(node) == (ONE, ONE)):
                p = self.combine(ONE, ONE, p.terms.items())
            self.read_before[node] = p
        return self.read_before[node]

    def spread_to(self, node: Node, like: Node) -> Poly:
        """An operand, broadcast if it is a scalar."""
        if node.shape or not like.shape:
            return self.read(node)
        return self.times(self.read(node), self.ones(*sides(like))) if node is not ZERO else Poly(*sides(like), {})

    def difference(self, left: Node, right: Node) -> Poly:
        return plus(self.spread_to(left, right), self.spread_to(right, left), -1)

    def function(self, name: Hashable, operands: Sequence[Node], like: Node) -> Poly:
        """A letter for a function of the operands about which nothing else is known."""
        # An operand with more axes than a matrix is part of the function.
        whole = name, *(x if x.shape[2:] else len(x.shape) for x in operands)
        x = self.applied(whole, [self.read(x) for x in operands if not x.shape[2:]], Letter(*sides(like), like.loose))
        return self.poly([x])

    def atom(self, node: Node) -> Poly:
        p = self.function(node, [], node)
        if is_index(node) and self.positive(node):
            self.ring.positives.add(p.terms[()].position)
        return p

    def spelt_out(self, node: Node) -> Poly | None:
        """The node in terms of its operands, or None if it is to be a letter of its own."""
        op, args, read = node.op, node.args, self.read
        match op:
            case Op.CONST:
                return scalar(numbers.rational(node.data))
            case Op.NAMED:
                return self.defined(node.key, args[1:], node) or self.unfolded(node)
            case Op.NEEDS | Op.FIT:
                return read(args[0])
            case Op.ADD | Op.SUB:
                return plus(self.spread_to(args[0], node), self.spread_to(args[1], node), 1 if op is Op.ADD else -1)
            case Op.NEG:
                return scaled(read(args[0]), -1)
            case Op.MUL if not args[0].shape or not args[1].shape:
                return self.times(read(args[0]), read(args[1]))
            case Op.MUL if product := self.entrywise(read(args[0]), read(args[1])):
                return product
            case Op.DIV if not args[1].shape and self.positive(*node.shape):
                self.ring.note_nonzero(self.number(args[1]))
                return scaled(read(args[0]), self.ring.inverse(self.number(args[1])))
            case Op.POW if args[1].op is Op.CONST and (power := self.power(args[0], args[1].data, node)):
                return power
            case Op.STEP:
                return self.mask(read(args[0]), node.loose)
            case Op.MAXIMUM if not is_integer(node):
                return read(by_mask(*args))
            case Op.TRANSPOSE:
                return self.transpose(read(args[0]))
            case Op.MATMUL:
                left = read(args[0]) if args[0].shape[1:] else self.transpose(read(args[0]))
                product = self.times(left, read(args[1]))
                return product if args[0].shape[1:] else self.transpose(product)
            case Op.INDEX if len(args[0].shape) <= 2:
                unit = self.placement(args[0].shape[0], dimension(args[1]), ONE)
                return self.times(self.transpose(read(args[0])), unit)
            case Op.STACK:
                return self.joined([self.transpose(read(item)) for item in args])
            case Op.CASES if len(args) == 3 and args[1] is ONE and args[2] is ZERO and args[0].op is Op.EQ:
                return self.delta(*args[0].args)
            case Op.CASES if (guard := compared(args[0], {})) and guard[0] is Op.LE and self.bounds.holds(guard[1]):
                return read(args[1])
            case Op.ENTRIES | Op.SUM | Op.PRODUCT:
                return self.over_a_range(node)
            case Op.DET:
                return self.determinant(read(args[0]), node.loose)
            case Op.INV:
                return self.inverse(args[0])
            case Op.PINV | Op.SQRTM | Op.EXPM:
                return self.of_matrix(node)
        return self.function((op, node.data), args, node) if op.entrywise or op in (Op.RANK, Op.EIGENVALUES) else None

    def defined(self, key: str, operands: Sequence[Node], node: Node) -> Poly | None:
        """A defined operation that has a meaning for whole matrices."""
        if not key or any(len(operand.shape) > 2 or operand.kind is Kind.TRUTH for operand in operands):
            return None
        read, (rows, columns) = self.read, sides(node)
        match key:
            case "eye":
                return identity(rows)
            case "zeros":
                return Poly(rows, columns, {})
            case "ones":
                return self.ones(rows, columns)
            case "diag":
                return self.diagonal(read(operands[0]))
            case "outer":
                return self.times(read(operands[0]), self.transpose(read(operands[1])))
            case "trace":
                return self.trace(read(operands[0]))
            case "cofactors":
                a, result = self.transpose(read(operands[0])), self.function(key, operands, node)
                for product in (self.times(a, result), self.times(result, a)):
                    self.equate(product, self.times(self.determinant(a, node.loose), identity(rows)))
                return result
            case "matrix_power":
                a, result = read(operands[0]), self.unfolded(node)
                self.equate(self.times(a, result), self.times(result, a))
                return result
            case "kron":
                self.krons.append(node)
            case "total":
                return self.total(operands[0])
            case "concat" if operands[0] is ZERO:
                return self.joined([read(part) for part in _parts(node)])
            case "concat":
                return self.transpose(self.joined([self.transpose(read(part)) for part in _parts(node)]))
            case "reshape" if len(operands[0].shape) < 2 and ONE in (rows, columns):
                return read(operands[0]) if columns is ONE else self.transpose(read(operands[0]))
        return self.sliced(key[6:], operands, node) if key.startswith("slice:") else None

    def unfolded(self, named: Node) -> Poly:
        """A name's definition, unless that would spell out the entries of an operation."""
        core = named.args[0]
        while core.op in WRAPPERS:
            core = core.args[0]
        if core.op is Op.ENTRIES and named.key in DEFINED:
            return self.function(named.key, named.args[1:], named)
        return self.read(named.args[0])

    def total(self, array: Node) -> Poly:
        core = unwrap(array) if not array.key else array
        if core.op is Op.MUL and core.args[0].shape and core.args[1].shape:
            left, right = map(self.read, core.args)
        elif core.op is Op.POW and core.args[1] is const(2):
            left = right = self.read(core.args[0])
        else:
            left, right = self.read(array), self.ones(*sides(array))
        return self.trace(self.times(self.transpose(left), right))

    def sliced(self, axes: str, operands: Sequence[Node], node: Node) -> Poly | None:
        array, *rest = operands
        lengths, result = list(node.shape), self.read(array)
        for axis, n in zip(axes, array.shape, strict=False):
            start, rest, step = (rest[0], rest[1:], ONE) if axis == "i" else (rest[0], rest[3:], rest[2])
            if step is not ONE:
                return None
            chosen = self.placement(n, dimension(start), ONE if axis == "i" else lengths.pop(0))
            result = self.times(self.transpose(result), chosen)
        return result if axes in ("ss", "si") else self.transpose(result)

    def power(self, base: Node, exponent: int | Fraction, node: Node) -> Poly | None:
        if exponent in range(1, MOST_UNROLLED):
            return self.read(functools.reduce(lambda a, b: make(Op.MUL, a, b), [base] * int(exponent)))
        if exponent in range(-MOST_UNROLLED, 0) and not base.shape:
            return self.read(make(Op.DIV, ONE, make(Op.POW, base, const(-exponent))))
        if exponent == Fraction(1, 2) and not base.shape:
            root = self.function(Op.POW, node.args, node)
            self.equate(self.times(root, root), self.read(base))
            return root
        return None

    def delta(self, i: Node, j: Node) -> Poly | None:
        """1 if i == j, else 0, where one of the two is a generic index."""
        n = self.full.get(i) or self.full.get(j)
        if n is None or not is_integer(i) or not is_integer(j):
            return None
        return self.times(self.transpose(self.placement(n, dimension(i), ONE)), self.placement(n, dimension(j), ONE))

    def over_a_range(self, node: Node) -> Poly | None:
        """A short sum or product is written out. Otherwise the body is read at an index that stands for any."""
        lo, n = dimension(index_range(node)[0]), count(node)
        if n.op is Op.CONST and 0 < n.data <= MOST_UNROLLED and node.op is not Op.ENTRIES:
            terms = [instantiate(node, dimension(make(Op.ADD, lo, const(k)))) for k in range(n.data)]
            op = Op.ADD if node.op is Op.SUM else Op.MATMUL if len(node.shape) == 2 else Op.MUL
            return self.read(functools.reduce(lambda a, b: make(op, a, b), terms))
        if n.loose or not self.positive(n):  # a generic index needs one range, wherever it is used
            return self.function((node.op, lo, n, *node.args[-2:]), [], node)
        choices = (self.generic.setdefault((lo, n, k), fresh_index()) for k in itertools.count())
        i = next(i for i in choices if i.data.level not in node.loose)
        self.full[i] = n
        body = self.read(instantiate(node, dimension(make(Op.ADD, lo, i))))
        if node.op is Op.ENTRIES:
            body = self.times(self.placement(n, i, ONE), self.transpose(body))
        summed = None if node.op is Op.PRODUCT else self.summed(body, i, n)
        return summed or self.function((node.op is Op.PRODUCT, len(node.shape), i, body.key), [], node)

    def inverse(self, matrix: Node) -> Poly:
        """The inverse of a matrix that has one."""
        p = self.read(matrix)
        inverse = self.function(Op.INV, [matrix], matrix)
        self.note_inverses(p, inverse)
        self.invertible.append((p, inverse))
        return inverse

    def note_inverses(self, p: Poly, q: Poly) -> None:
        for product in (self.times(p, q), self.times(q, p)):
            self.equate(product, identity(product.rows))

    def of_matrix(self, node: Node) -> Poly:
        """A pseudo-inverse, a root or an exponential, with the equations that it obeys."""
        a, x = self.read(node.args[0]), self.function(node.op, node.args, node)
        ax, xa, transpose = self.times(a, x), self.times(x, a), self.transpose
        equations = [(ax, xa)]
        if node.op is Op.PINV:
            equations = [(self.times(ax, a), a), (self.times(xa, x), x), (transpose(ax), ax), (transpose(xa), xa)]
        elif node.op is Op.SQRTM:
            equations = [(self.times(x, x), a), (transpose(x), x)]
        for left, right in equations:
            self.equate(left, right)
        return x


def _parts(concat: Node) -> list[Node]:
    """The parts that are joined, with those that are joined along the same axis taken apart."""
    axis, *parts = concat.args[1:]
    return [x for p in parts for x in (_parts(p) if p.key == "concat" and p.args[1] is axis else [p])]
