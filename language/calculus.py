"""Derivatives, as a transformation of the graph: reverse mode, written in the language itself."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from fractions import Fraction

from lemmata.language.conditions import plainly_positive, steady, to_be_smooth, to_have_value
from lemmata.language.core.binding import bind, index_range, opened, substitute
from lemmata.language.core.construct import FALSE, ONE, ZERO, all_of, describe, dimension, make, misfit
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like, Prop, expr, name_as, value
from lemmata.language.core.node import (
    BINDS,
    COMPARISONS,
    OVER_REGIONS,
    Kind,
    Node,
    Op,
    dependents,
    may_depend,
    peel,
    walk,
)
from lemmata.language.vocabulary.arrays import block, eye, ones, outer, total, zeros
from lemmata.language.vocabulary.entrywise import log, mask, sign
from lemmata.language.vocabulary.folds import Product, Sum, cases, entries, recurrence
from lemmata.language.vocabulary.logic import forall
from lemmata.language.vocabulary.matrices import cofactors, expm, singular_value, trace

Adjoints = dict[Node, Expr]
Span = tuple[Node, Node]  # the first and the last index

_REARRANGING = ("slice", "vec", "reshape", "diagonal", "flip", "flip2d")


def grad(scalar: Like, at: Expr) -> Expr:
    """The gradient, shaped as `at`: a variable, or a subexpression taken as free. On a kink it has no value."""
    output = value(scalar)
    if output.shape:
        return Expr(misfit(f"grad needs a scalar, and gets {describe(output.shape)}; an array has a jacobian"))
    return _derivative("grad", output, value(at))


def jacobian(vector: Like, at: Expr) -> Expr:
    """The derivative of each entry: its shape is that of `vector` followed by that of `at`."""
    return _derivative("jacobian", value(vector), value(at))


def off_kinks(*expressions: Like) -> Prop:
    """No ReLU, absolute value, maximum or guard in the expressions is tied, so their derivatives have values."""
    nodes = [value(each) for each in expressions]
    apart = all_of(condition.proposition for node in nodes for condition in to_be_smooth(node))
    return Prop(name_as("off_kinks", apart, *nodes))


def _derivative(key: str, output: Node, at: Node) -> Expr:
    for node in (output, at):
        if node.op is Op.MISFIT:
            return Expr(node)
    if at.static:
        raise SpecError(f"{key} is taken in a real variable or a subexpression, and {at!r} is a constant")
    if at.kind is Kind.INTEGER:
        raise SpecError(f"{key} cannot take {at!r} as free: it is whole; write a real variable in its place")
    shape, written = Expr(output).shape, output
    if at.key == "norm":  # a power of a norm is built without the norm itself
        powers = (node for node in walk([output]) if node.key == "norm_power" and node.args[1] is at.args[1])
        output = substitute(output, {power: make(Op.POW, at, power.args[2]) for power in powers})
    if at.op not in (Op.VAR, Op.RANDOM) and at not in walk([output]):
        raise SpecError(f"{key} cannot take {at!r} as free: it is no variable, and does not occur in {output!r}")
    if (array := _shared_array(at, output)) is not None:
        raise SpecError(
            f"{key} cannot take {at!r} as free: the expression reaches it through {array!r} too; "
            f"take the derivative in {array!r}, and then index, transpose or reshape that"
        )

    def row(*position: Expr) -> Expr:
        seed = _unit(shape, position) if position else Expr(ONE)
        return pull(output, seed, [at], {at}).get(at, _zeros_like(at))

    rows = entries(*shape, row).node
    smooth = [condition.proposition for condition in to_be_smooth(output, *_moved_by(at, output))]
    return Expr(name_as(key, make(Op.NEEDS, rows, output, *smooth, data="a derivative on a kink"), written, at))


def _shared_array(at: Node, output: Node) -> Node | None:
    """The array of which `at` is a part or a rearrangement, if the output may read the same entries in another way."""
    (array, spans), whole = _window(at), at
    while whole.op in (Op.INDEX, Op.TRANSPOSE) or whole.key.partition(":")[0] in _REARRANGING:
        whole = whole.args[1 if whole.key else 0]

    def before(left: Span, right: Span) -> bool:
        return plainly_positive(dimension(make(Op.SUB, right[0], left[1])))

    def apart(node: Node) -> bool:
        other, others = _window(node)
        return other is array and any(before(a, b) or before(b, a) for a, b in zip(spans, others, strict=False))

    reached = whole is not at and whole in walk([output], lambda node: () if node is at or apart(node) else node.args)
    return whole if reached else None


def _window(node: Node) -> tuple[Node, list[Span]]:
    """The array of which this is an entry, a row or a slice, and bounds on the indices along its leading axes."""
    if not node.key.startswith("slice:"):
        array, position = peel(node)
        return array, [(i, i) for i in position]
    operands, spans = iter(node.args[2:]), []
    for letter, length in zip(node.key.removeprefix("slice:"), node.args[1].shape, strict=False):
        if letter == "i":
            spans.append((i := next(operands), i))
        else:
            start, stop, step = itertools.islice(operands, 3)
            spans.append((start, make(Op.SUB, stop, ONE)) if plainly_positive(step) else (ZERO, length))
    return node.args[1], spans


def _moved_by(at: Node, output: Node) -> tuple[set[Node], dict[Node, Node]]:
    """What changes with `at`, and where some of it does not.

    In a recurrence that changes, so does whatever is built on the previous entry, except on a fixed first one.
    """
    direct = dependents([output], [at])
    moving, at_rest = direct - {at}, dict[Node, Node]()
    for node in reversed(list(walk([output]))):
        if node.op is Op.RECURRENCE and node in moving:
            previous, t = node.bound
            carried = {part for part in dependents([node.body], [previous]) if previous.data.level in part.loose}
            rests = FALSE if node.args[0] is at or node.args[0] in moving else make(Op.EQ, t, ONE)
            at_rest |= {part: rests if at_rest.get(part, rests) is rests else FALSE for part in carried - direct}
            moving |= carried
    return moving, {part: rests for part, rests in at_rest.items() if rests is not FALSE}


def _unit(shape: Iterable[Expr], position: Iterable[Expr]) -> Expr:
    def entry(*at: Expr) -> Expr:
        return cases((Prop(all_of((i == j).node for i, j in zip(at, position, strict=True))), 1), otherwise=0)

    return entries(*shape, entry)


def _zeros_like(node: Node) -> Expr:
    return zeros(*Expr(node).shape) if node.shape else expr(0)


def _shaped_as(node: Node, share: Expr) -> Expr:
    """A share under the node's own dimensions, which its own may equal only where a guard holds."""
    return share if share.node.shape == node.shape else entries(*Expr(node).shape, lambda *at: share[at])


def _may_be_empty(node: Node) -> bool:
    """Whether it is a binder whose range may be empty, so that its body need have no value."""
    if node.op not in BINDS or not node.bound[-1].data.integer:
        return False
    lo, hi = map(Expr, index_range(node))
    return not plainly_positive(dimension((hi - lo + 1).node))


def pull(root: Node, seed: Expr, sources: list[Node], stops: set[Node]) -> Adjoints:
    """Carry the seed from the root down to the stops, which include the sources, along what the sources move."""
    moving = dependents([root], sources)

    def parts(node: Node) -> list[Node]:
        return [] if node in stops else [arg for arg in node.args if arg in moving]

    pending: Adjoints = {root: seed} if root in moving else {}
    for node in reversed(list(walk([root], parts))):
        if node in pending and node not in stops:
            adjoint = pending.pop(node)
            if node.kind is Kind.REAL:
                for part, share in _Step(node, adjoint, sources, stops, moving).shares():
                    pending[part] = pending[part] + share if part in pending else share
    return pending


class _Step:
    """The chain rule at one node: what its adjoint `g` hands to the nodes under it."""

    def __init__(self, node: Node, g: Expr, sources: list[Node], stops: set[Node], moving: set[Node]) -> None:
        self.node, self.g, self.sources, self.stops, self.moving = node, g, sources, stops, moving
        self.result = Expr(node)

    def shares(self) -> Iterable[tuple[Node, Expr]]:
        node = self.node
        if node.op is Op.CASES:
            return self.branches().items()
        if node.key in ("total", "trace"):
            shape = Expr(node.args[1]).shape
            return [(node.args[1], self.g * (ones(*shape) if node.key == "total" else eye(shape[0])))]
        if node.op is Op.INDEX and node.args[0].key == "singular_values" and node.args[0] not in self.stops:
            matrix = node.args[0].args[1]  # the others may be 0, where their roots have no slope
            one = singular_value(Expr(matrix), Expr(node.args[1]))
            return pull(one.node, self.g, self.sources, self.stops | {matrix}).items()
        if node.op is Op.POW and node.args[0].key == "p_norm" and node.args[0] not in self.stops:
            (_, x, p), q = node.args[0].args, node.args[1]
            if p.op is q.op is Op.CONST and 1 < p.data <= q.data:  # the root in between has no slope at 0
                power = total(abs(Expr(x)) ** p.data) ** Fraction(q.data, p.data)
                return pull(power.node, self.g, self.sources, self.stops | {x}).items()
        if node.op is Op.NAMED and not node.key:
            return [(node.args[0], self.g)]
        if node.op is Op.NAMED:
            operands = {operand for operand in node.args[1:] if operand in self.moving}
            return pull(node.args[0], self.g, self.sources, self.stops | operands).items()
        if node.op in OVER_REGIONS or (node.op is Op.EXPECTATION and (node.args[0] in self.moving or self.jumps())):
            reason = f"the derivative of {node.op} in its parameters is not supported"
            return [(source, self.unknown(source, reason)) for source in self.sources if source in walk([node])]
        if node.op is Op.RECURRENCE:
            return self.backwards_in_time()
        if node.op in BINDS:
            return self.terms().items()
        arguments = node.args[:1] if node.op in (Op.NEEDS, Op.FIT, Op.INDEX) else node.args
        return [(arg, self.narrowed(arg, self.share(k))) for k, arg in enumerate(arguments) if arg in self.moving]

    def jumps(self) -> bool:
        """Whether an integrand may have a jump that moves. Its mean then has a slope that no single sample shows."""
        random, moved = (may_depend(self.node.body, leaves) for leaves in (self.node.bound, self.sources))
        return any(node.op in (Op.STEP, Op.RANK, *COMPARISONS) for node in random & moved)

    def unknown(self, like: Node, reason: str) -> Expr:
        return Expr(make(Op.UNKNOWN, like, self.node, self.g.node, data=reason))

    @staticmethod
    def narrowed(arg: Node, share: Expr) -> Expr:
        """A scalar that was broadcast collects from every entry."""
        return total(share) if share.ndim and not arg.shape else share

    def share(self, k: int) -> Expr:
        g, result, op = self.g, self.result, self.node.op
        a, b = Expr(self.node.args[0]), Expr(self.node.args[-1])
        match op:
            case Op.ADD | Op.NEEDS | Op.FIT:
                return g
            case Op.SUB | Op.NEG:
                return g if op is Op.SUB and k == 0 else -g
            case Op.MUL:
                return g * (a if k else b)
            case Op.DIV:
                return -g * result / b if k else g / b
            case Op.POW if k:
                # 0**b stays 0 while b is positive, so there 1 stands in for the base.
                vanishes = (1 - mask(abs(a))) * steady(mask(b))
                return g * result * log(a if plainly_positive(a.node) else a + vanishes)
            case Op.POW if b.node.op is Op.CONST:
                return g * b * a ** (b - 1) if b.node.data else g * 0
            case Op.POW:
                # The exponent drops by one unless it is 0, so that x**0 is smooth at x = 0.
                return g * b * a ** (b - (abs(sign(b)) if b.node.static else steady(mask(abs(a) + abs(b)))))
            case Op.MAXIMUM if a.node is b.node:
                return g / 2
            case Op.MAXIMUM:
                first = mask(a if b.node.op is Op.CONST and not b.node.data else a - b)
                return g * (1 - first if k else first)
            case Op.EXP:
                return g * result
            case Op.LOG:
                return g / a
            case Op.STACK:
                return g[k]
            case Op.INDEX:
                return entries(a.shape[0], lambda i: cases((i == b, g), otherwise=_zeros_like(self.node)))
            case Op.TRANSPOSE:
                return g.T
            case Op.MATMUL if k:
                return a.T @ g if a.ndim == 2 else outer(a, g) if b.ndim == 2 else g * a
            case Op.MATMUL:
                return g @ b.T if b.ndim == 2 else outer(g, b) if a.ndim == 2 else g * b
            case Op.DET:
                return g * cofactors(a)
            case Op.INV:
                return -(result.T @ g @ result.T)
            case Op.EXPM:
                n = a.shape[0]
                return expm(block([[a.T, g], [zeros(n, n), a.T]]))[:n, n:]
            case Op.EIGENVALUES:
                return self.eigenvalue_share(a)
            case _:
                return self.unknown(self.node.args[k], f"the derivative of {op} is not supported")

    def eigenvalue_share(self, matrix: Expr) -> Expr:
        n, values = matrix.shape[0], self.result

        def term(i: Expr) -> Expr:
            projector = cofactors(values[i] * eye(n) - matrix)
            return self.g[i] * projector / trace(projector)

        simple = forall(1, n - 1, lambda i: values[i - 1] < values[i])
        repeated = self.unknown(matrix.node, "the derivative at a repeated eigenvalue is not supported")
        return cases((simple, Sum(0, n - 1, term)), otherwise=repeated)

    def branches(self) -> Adjoints:
        """Each branch is followed to the end under its own guard, since an unchosen one may have no value."""
        args = self.node.args
        pulled = [pull(branch, self.g, self.sources, self.stops) for branch in (*args[1::2], args[-1])]
        shares: Adjoints = {}
        for stop in dict.fromkeys(stop for adjoints in pulled for stop in adjoints):
            *chosen, last = [_shaped_as(stop, adjoints.get(stop, _zeros_like(stop))) for adjoints in pulled]
            shares[stop] = cases(*zip(map(Prop, args[:-1:2]), chosen, strict=True), otherwise=last)
        return shares

    def through(self, body: Node, variables: list[Node], seed: Expr, wrap: Callable[[Node], Node]) -> Adjoints:
        """Pull through a binder's body, as far as the parts that it always needs and that no bound variable moves."""
        levels = {variable.data.level for variable in variables}

        def needed(node: Node) -> tuple[Node, ...]:
            return () if levels.isdisjoint(node.loose) else node.args[:1] if node.op is Op.CASES else node.args

        inside = list(walk([body], needed))
        outside = {node for node in inside if levels.isdisjoint(node.loose)}
        edge = {node for node in outside & self.moving if node.shape and node.loose <= self.node.loose}
        if any(map(_may_be_empty, [self.node, *(node for node in inside if node not in outside)])):
            edge = {node for node in edge if not node.doubtful and not to_have_value(node)}
        pulled = pull(body, seed, self.sources, self.stops | edge)
        return {stop: Expr(wrap(share.node)) for stop, share in pulled.items()}

    def terms(self) -> Adjoints:
        node, g = self.node, self.g
        [variable], body = opened(node)
        if node.op is Op.EXPECTATION:
            return self.through(body, [variable], g, lambda share: bind(node.op, node.args[:1], [variable], share))
        lo, hi = index_range(node)
        i = Expr(variable)
        if node.op is Op.ENTRIES:
            g = g[i]
        elif node.op is Op.MAX:
            g = g * steady(1 - mask(self.result - Expr(body)))
        elif node.op is Op.PRODUCT:
            ends = [(Expr(lo), i - 1), (i + 1, Expr(hi))]
            before, after = (Product(*end, lambda t: Expr(substitute(body, {variable: t.node}))) for end in ends)
            g = before.T @ g @ after.T if g.ndim == 2 else before * g * after
        return self.through(body, [variable], g, lambda share: bind(Op.SUM, [lo, hi], [variable], share))

    def backwards_in_time(self) -> Iterable[tuple[Node, Expr]]:
        node, g = self.node, self.g
        first, n = node.args[0], Expr(node.args[1])
        [previous, t], body = opened(node)

        def at_step(term: Node, step: Expr) -> Node:
            return substitute(term, {previous: self.result[step - 1].node, t: step.node})

        def earlier(later: Expr, back: Expr) -> Expr:
            carried = pull(body, later, [previous], {previous}).get(previous, _zeros_like(previous))
            return g[n - back] + Expr(at_step(carried.node, n - back + 1))

        adjoint = recurrence(g[n], n, earlier)

        def summed(share: Node) -> Node:
            return Sum(1, n, lambda step: Expr(at_step(share, step))).node

        yield from self.through(body, [previous, t], adjoint[n - Expr(t)], summed).items()
        if first in self.moving:
            yield first, adjoint[n]
