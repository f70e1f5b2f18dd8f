"""The linear regions of a piecewise-affine function at an exact point, and what they determine.

The function is evaluated once a region, with its variable unknown. Each mask is settled by a point inside the region,
and an exact search for a point says whether the other side of it is open too.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Iterator
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_poly

from lemmata.language.core.node import Node, Op, may_depend
from lemmata.language.core.operator import OPERATORS
from lemmata.symbolic.kernel.evaluate import linalg, numbers
from lemmata.symbolic.kernel.evaluate.expansion import Expansion
from lemmata.symbolic.kernel.evaluate.interpreter import Interpreter, Value
from lemmata.symbolic.kernel.evaluate.linalg import array, flat
from lemmata.symbolic.kernel.evaluate.numbers import Missing, Number, Undecided
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio, used

Form = tuple[fmpq, ...]  # a·x + b as (*a, b)
STEPS_A_SIGN, STEPS_A_FACE = 4, 50
_ZERO = fmpq(0)
_NOT_AFFINE = "the function is not piecewise affine with rational coefficients"


class _Region(Expansion):
    """An expansion on the open polyhedron where all of `walls` are positive. It adds walls as it meets them."""

    def __init__(self, binder: Node, outer: Interpreter, room: int) -> None:
        super().__init__(outer.sizes, room, fixed=outer)
        self.x = self.unknown(binder.bound[0])
        self.positions = [*(entry.position for entry in flat(self.x)), None]  # None for the constant term
        self.walls: list[Form] = []
        self.inside = [fmpq(0)] * len(flat(self.x))
        self.unexplored: list[tuple[list[Form], list[fmpq]]] = []

    def form(self, value: Number) -> Form:
        top, bottom = self.ring.parts(value)
        unknowns = used(top)
        if not bottom.is_one() or top.total_degree() > 1 or not set(unknowns) <= set(self.positions):
            raise Undecided(_NOT_AFFINE)
        found = dict(zip([*unknowns, None], top.coeffs(), strict=False))  # FLINT lists the terms in that order
        return tuple([found.get(k, _ZERO) for k in self.positions])

    def point_across(self, walls: list[Form], wall: Form) -> list[fmpq] | None:
        """A point at which the walls and one more are positive, given that some point has all but that one so.

        By convexity there is one exactly if the walls leave room on its hyperplane, which has a dimension less.
        """
        self.budget.spend(1 + len(walls) * len(wall) // 4)
        if (axis := next((k for k, a in enumerate(wall[:-1]) if a), None)) is None:
            return None
        unit = [a / wall[axis] for a in wall]
        traces = [tuple(a - each[axis] * unit[k] for k, a in enumerate(each) if k != axis) for each in walls]
        point: list[fmpq] | None = [fmpq(0)] * (len(wall) - 2)
        for k, trace in enumerate(traces):
            if point is not None and _at(trace, point) <= 0:
                point = self.point_across(traces[:k], trace)
        if point is None:
            return None
        point.insert(axis, fmpq(0))
        point[axis] = -_at(wall, point) / wall[axis]
        room = min((_at(each, point) / abs(each[axis]) for each in walls if each[axis] * wall[axis] < 0), default=2)
        point[axis] += fmpq(1 if wall[axis] > 0 else -1, 2) * room
        return point

    def sign(self, value: Number) -> int:
        if not isinstance(value, Ratio):
            return numbers.sign(value)
        self.budget.spend(STEPS_A_SIGN)
        form = self.form(value)
        scale = abs(next(a for a in form if a))
        unit = tuple([a / scale for a in form])
        sides = {1: unit, -1: tuple(map(operator.neg, unit))}
        for sign, wall in sides.items():
            if wall in self.walls:
                return sign
        points = {sign: self.inside if _at(wall, self.inside) > 0 else self.point_across(self.walls, wall)
                  for sign, wall in sides.items()}  # fmt: skip
        (sign, self.inside), *other = [(sign, point) for sign, point in points.items() if point is not None]
        self.unexplored += [([*self.walls, sides[side]], point) for side, point in other]
        self.walls.append(sides[sign])
        return sign

    def compare(self, op: Op, left: Number, right: Number) -> Value:
        return super().compare(op, 0, self.sign(right - left))

    def maximum(self, x: Number, y: Number) -> Number:
        return x if self.sign(x - y) >= 0 else y

    def check_needs(self, node: Node) -> None:
        Interpreter.check_needs(self, node)

    def of_matrix(self, node: Node, matrix: linalg.Array) -> Value:
        if linalg.is_rational(matrix) and node.op in (Op.DET, Op.INV, Op.PINV, Op.RANK):
            return super().of_matrix(node, matrix)
        return self.over_reals(node)

    def over_reals(self, node: Node) -> Value:
        """An expansion does not check that there is a value, so this is left to the exact evaluator."""
        if node.loose:
            raise Undecided(_NOT_AFFINE)
        return self.leaf(node)

    def function(self, node: Node) -> Any:
        def of_constants(*operands: Number) -> Number:
            # A quotient or a logarithm that cancels would hide the points at which it has no value.
            if linalg.is_rational(array(operands[node.op is Op.DIV :], [-1])):
                result = routine(*operands)
                if node.op is Op.DIV or linalg.is_rational(result):
                    return result
            raise Undecided(_NOT_AFFINE)

        routine = super().function(node)
        return routine if node.op in (Op.MAXIMUM, Op.MAX, Op.STEP) else of_constants


def _at(form: Form, point: list[fmpq]) -> Any:
    return sum(map(operator.mul, form, point), form[-1])


def _pieces(binder: Node, body: Node, outer: Interpreter, room: int) -> Iterator[tuple[_Region, Value]]:
    """Each open region of constant masks, with the body's value there."""
    region = _Region(binder, outer, room)
    region.unexplored.append(([], region.inside))
    while region.unexplored:
        region.walls, region.inside = region.unexplored.pop()
        region.memos[binder.bound[0].data.level] = {binder.bound[0]: region.x}
        yield region, region.known(body)


def measure(binder: Node, outer: Interpreter, room: int) -> Number:
    """The value of LIPSCHITZ, GAIN, LINEAR_MAPS or REGION_MAX."""
    moving = may_depend(binder.body, binder.bound)
    if binder.op is Op.REGION_MAX:
        return functools.reduce(numbers.maximum, _constants(binder, moving, outer, room))
    if binder.op is not Op.LINEAR_MAPS and any([*OPERATORS[n.op].continuity.jumps(n)] for n in moving):
        raise Undecided(f"{binder.op} needs a function that is continuous as written: use relu, not a mask or cases")
    found = [
        (tuple(map(region.form, flat(y))), list(region.walls))
        for region, y in _pieces(binder, binder.body, outer, room)
    ]
    if binder.op is Op.LINEAR_MAPS:
        return len({rows for rows, _ in found})
    width = math.prod(outer.shape(binder.bound[0]))
    grams = {rows: (m := _slopes(rows, width)).transpose() * m for rows, _ in found}
    tops = {rows: value for rows, gram in grams.items() for value in linalg.eigenvalues(linalg.from_flint(gram))[-1:]}
    square: Number = 0
    if binder.op is Op.LIPSCHITZ:
        square = functools.reduce(numbers.maximum, tops.values(), square)
    elif any(form[-1] for rows, walls in found for form in (*rows, *walls)) or not width:
        raise Undecided("gain is exact only for a function without biases")
    else:
        # No ratio on a region is above its top eigenvalue, so after the steepest regions most need no look.
        for rows, walls in sorted(found, key=lambda piece: -sum(a * a for form in piece[0] for a in form)):
            if numbers.order(tops[rows], square) > 0:
                square = functools.reduce(numbers.maximum, _stationary(grams[rows], walls, outer), square)
    return numbers.power(square, fmpq(1, 2), algebraic=True, nonnegative=True)


def _constants(binder: Node, moving: set[Node], outer: Interpreter, room: int) -> Iterator[Number]:
    """The body on each region. Its arguments are checked to be constant there, and it is then evaluated inside."""
    scalar = binder.body
    while scalar.op is Op.NAMED and len(arguments := [a for a in scalar.args[1:] or scalar.args if a in moving]) == 1:
        if scalar.key and scalar.key not in ("sigma_max", "sigma_min", "norm", "lambda_max", "lambda_min"):
            break
        scalar = arguments[0]
    for region, value in _pieces(binder, scalar, outer, room):
        if not linalg.is_rational(value):
            raise Undecided("region_max needs a function of the masks alone, or a norm or extreme eigenvalue of one")
        result = outer.at(binder, array(region.inside, getattr(region.x, "shape", ()))[()])
        if isinstance(result, Missing):
            raise result
        yield result


def _slopes(forms: Any, width: int) -> fmpq_mat:
    return fmpq_mat(len(forms), width, [a for form in forms for a in form[:-1]])


def _stationary(gram: fmpq_mat, walls: list[Form], outer: Interpreter) -> Iterator[Number]:
    """Values of xᵀGx / xᵀx on a closed cone, its maximum among them.

    Take a maximiser on a face of least dimension. It is an eigenvector within that face's span, and either the only
    one for its eigenvalue, or the face is a subspace and any will do.
    """
    width = gram.nrows()
    normals = _slopes(walls, width)
    for tight in (s for k in range(width) for s in itertools.combinations(walls, k)):
        outer.budget.spend(STEPS_A_FACE)
        integers, _ = _slopes(tight, width).numer_denom()
        kernel, free = integers.nullspace()
        if free != width - len(tight):
            continue
        span = fmpq_mat([row[:free] for row in kernel.tolist()])
        within = (span.transpose() * span).solve(span.transpose() * gram * span)
        minimal = within.minpoly()
        for factor, _ in minimal.factor()[1]:
            heights = _eigenvector(within, minimal, factor, normals * span)
            for root, _ in numbers.real_roots(factor):
                signs = {_sign_at(height, root) for height in heights}
                if not signs >= {1, -1}:
                    yield root


def _eigenvector(matrix: fmpq_mat, minimal: fmpq_poly, factor: fmpq_poly, seen_by: fmpq_mat) -> list[fmpq_poly]:
    """`seen_by` times an eigenvector for any root t of the factor, as polynomials in t: a column of m(A)/(A − t)."""
    n = matrix.nrows()
    partial: list[fmpq_mat] = []
    unit = linalg.to_flint(linalg.identity(n))
    for c in reversed(minimal.coeffs()[1:]):
        partial.append(unit * c + (partial[-1] * matrix if partial else unit * 0))

    def column(left: fmpq_mat, j: int) -> list[fmpq_poly]:
        terms = [left * each for each in reversed(partial)]
        return [fmpq_poly([term[i, j] for term in terms]) % factor for i in range(left.nrows())]

    return column(seen_by, next(j for j in range(n) if any(not p.is_zero() for p in column(unit, j))))


def _sign_at(reduced: fmpq_poly, root: Number) -> int:
    if reduced.degree() < 1:
        return numbers.sign(reduced[0])
    return numbers.sign(functools.reduce(lambda total, c: total * root.ball() + c, reversed(reduced.coeffs()), 0))
