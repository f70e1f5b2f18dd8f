"""Slips of more than one symbol: a function or a factor left out, a swap, a bracket, or one slip in several places."""

from __future__ import annotations

import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from lemmata.audit.diagnosis.edits import brackets, symbols
from lemmata.audit.diagnosis.edits.brackets import BINARY, PRODUCTS, SUMS
from lemmata.audit.diagnosis.edits.complexes import operation_of
from lemmata.audit.diagnosis.edits.core import (
    Edit,
    Variant,
    Variants,
    edits_by,
    inside,
    is_comparison,
    is_number,
    names_of,
    places,
    rewritten,
    slots,
    with_part,
    with_parts,
    written,
)
from lemmata.audit.diagnosis.edits.products import HALF, UNIT, factored, scaled
from lemmata.language.core.binding import bind, instantiate
from lemmata.language.core.construct import ONE, const, dimension, make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import DEFINED, Expr, Prop
from lemmata.language.core.node import BINDS, Kind, Node, Op, walk
from lemmata.language.printing.text import shown
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.arrays import eye
from lemmata.language.vocabulary.entrywise import exp, log, sqrt
from lemmata.language.vocabulary.folds import Max, Min
from lemmata.language.vocabulary.matrices import inv, norm, sqrtm

SMALL = 40  # operations, in a term whose parts are swapped, or changed together

# Operations that are taken for one another, by the name of a primitive or of a defined operation.
_CONFUSED: list[tuple[float, tuple[str, ...]]] = [
    (0.5, ("sin", "cos")),
    (1, ("floor", "ceil")),
    (1, ("trace", "det")),
    (1, ("inv", "transpose")),
    (1, ("mul", "matmul")),
    (1, ("total", "mean")),
    (1, ("norm", "sigma_max")),
    (1, ("and", "or")),
    (1.5, ("inv", "pinv")),
    (1.5, ("add", "mul")),
    (1.5, ("add", "matmul")),
    (1.5, ("sub", "div")),
    (1.5, ("lambda_max", "sigma_max")),
    (1.5, ("lambda_min", "sigma_min")),
    (2, ("exp", "log", "sqrt")),
    (2, ("relu", "abs", "step", "sign")),
    (2, ("trace", "lambda_max", "total")),
    (2, ("matmul", "outer", "kron")),
    (2, ("add", "maximum")),
    (2, ("tan", "tanh")),
    (3, ("iff", "implies")),
]


def variants(statement: Statement) -> Variants:
    nodes = [*walk([*statement.given, statement.then], lambda node: inside(node) or shown(node))]
    indices = [x for x in nodes if x.op is Op.BOUND and x.data.integer]
    is_unary = (x for x in nodes if is_number(x) and [y.shape for y in written(x)] == [x.shape] and x.op not in BINARY)
    return partial(
        _variants, indices, [x for x in is_unary if x.op not in (Op.NEG, Op.TRANSPOSE) and x.op not in BINDS]
    )


def _variants(indices: list[Node], functions: list[Node], node: Node, names: list[Node]) -> Iterator[Variant]:
    """Those of one symbol too. The statement has these indices, and applies these functions somewhere."""
    yield from symbols.variants(node, names)
    parts, neighbours = inside(node), [*names, *symbols.indices_in(node)]
    yield from _of_operation(node, parts)
    yield from brackets.variants(node)
    for k in slots(node):
        yield from ((each, partial(_put, node, k, new)) for each, new in _of_part(parts[k], node, neighbours))
        for f in functions if not parts[k].static and node.op is not Op.INDEX else ():
            if f is not node and len(f.shape) == len(parts[k].shape):
                yield 1 if parts[k] in written(f) else 2, partial(_put, node, k, partial(with_parts, f, [parts[k]]))
        yield from ((0.75, partial(with_part, node, k, other)) for other in indices if parts[k] in indices)
    yield from _exchanges(node) if node.op in BINARY else ()
    if len(parts) > 1 and sum(1 for _ in itertools.islice(walk([node], written), SMALL + 1)) <= SMALL:
        yield from _swaps(node, parts)
        yield from _carried(node, parts, neighbours)


def _put(node: Node, k: int, build: Callable[[], Node]) -> Node:
    return with_part(node, k, build())


def _lazily(likelihood: float, function: Callable[..., Expr | Prop], *parts: Node) -> Variant:
    return likelihood, lambda: function(*map(Expr, parts)).node


def _of_operation(node: Node, parts: Sequence[Node]) -> Iterator[Variant]:
    name = operation_of(node) or node.op
    for likelihood, group in _CONFUSED:
        yield from ((likelihood, partial(_applied, other, parts)) for other in group if name in group and other != name)
    if name in ("lt", ">", "le", ">="):
        strict = [lambda a, b: a < b, lambda a, b: a > b]
        yield from (_lazily(0 if name in ("lt", ">") else 0.5, each, *parts) for each in strict)
    elif node.key and len(parts) == 2 and parts[0].shape == parts[1].shape and parts[0].kind is parts[1].kind:
        yield 0.4, partial(with_parts, node, parts[::-1])
    if name in ("norm", "p_norm", "max_norm"):
        yield from (_lazily(1, partial(norm, ord=order), parts[0]) for order in (None, 1, "inf"))
    elif node.op in (Op.SUM, Op.PRODUCT):
        yield 1.5, lambda: bind(Op.PRODUCT if node.op is Op.SUM else Op.SUM, node.unbound, node.bound, node.body)
    elif node.op is Op.MAX:
        yield 1, partial(_extreme, Min, node, 1)
    elif name == "Min":
        yield 1, partial(_extreme, Max, node.args[0].args[0], -1)


def _applied(name: str, parts: Sequence[Node]) -> Node:
    if name in DEFINED:
        terms = [Prop(part) if part.kind is Kind.TRUTH else Expr(part) for part in parts]
        result: Node = DEFINED[name](*terms).node
        return result
    if any(part.kind is Kind.COMPLEX for part in parts) and name in ("maximum", "step", "log", "pinv"):
        raise SpecError(f"{name} needs real operands")
    return make(Op(name), *parts)


def _extreme(fold: Callable[..., Expr], maximum: Node, sign: int) -> Node:
    """A minimum is defined as the negative of the maximum of negatives."""

    def term(i: Expr) -> Expr:
        body = instantiate(maximum, i.node)
        return Expr(body if sign > 0 else body.args[0] if body.op is Op.NEG else make(Op.NEG, body))

    return fold(*map(Expr, maximum.unbound), term).node


def _of_part(part: Node, parent: Node, neighbours: list[Node]) -> Iterator[Variant]:
    scalars = [x for x in neighbours if not x.shape]
    if part.op is Op.BOUND and part.static:  # counted from the other end
        ends = (n for x in scalars if x.op is Op.SIZE for n in (x, make(Op.SUB, x, ONE)))
        yield from (_lazily(1.5, operator.sub, n, part) for n in ends)
    if part.op is Op.CONST:
        c = Fraction(part.data)
        numbers = [(1.5, 4 * c), (1.5, c / 4), (2, c + 2), (2, c - 2), (2, c * c), (2, 3 * c), (2, c / 3)]
        yield from ((likelihood, partial(const, number)) for likelihood, number in numbers if number)
        yield from (_lazily(2.5, Expr.__pos__, x) for x in scalars)
        if parent.op is Op.POW or parent.key:
            return
    elif part.static and parent.op not in BINARY and not (is_comparison(parent) or parent.key == "sqrt"):
        return  # an index, a length or an end of a range
    elif parent.op is Op.INDEX:
        return  # whatever is done to an entry is done outside its brackets
    else:
        yield from _operands_added(part, parent, neighbours)
        alike = (x for x in neighbours if part in neighbours and x.shape == part.shape and x.static == part.static)
        yield from (_lazily(1.1, Expr.__pos__, x) for x in alike)
        yield from _functions_dropped(part)
        yield from _functions_added(part, [x for x in scalars if x.static])
    if parent.op not in PRODUCTS and not (parent.op is Op.MATMUL and part.op is Op.MATMUL):
        for x, e in factored(part)[1].items() if part.op in PRODUCTS else ():  # its own factors, to other powers
            changes = [(1.4, -2 * e), *[(1.1, e), (1.2, -e / 2)] * (not written(x))] * (not x.shape)
            yield from ((likelihood, partial(scaled, part, UNIT, {x: more})) for likelihood, more in changes)
        likelihood = 2 if is_comparison(parent) or parent.op in SUMS else 2.5
        for x, sign in itertools.product(scalars, (UNIT, -UNIT)):
            yield likelihood, partial(scaled, part, UNIT, {x: sign})
            yield likelihood + (0.5 if x.static else 1.5), partial(scaled, part, UNIT, {x: sign * HALF})
        for x, i in itertools.product(scalars, scalars) if part.loose else ():  # a discount, say
            if i.op is Op.BOUND and i.static and not x.static:
                yield 2.5, partial(scaled, part, UNIT, {make(Op.POW, x, i): UNIT})
        numbers = [(0, Fraction(2)), (0, HALF), (0.5, Fraction(4)), (0.5, HALF / 2), (1.5, Fraction(3))]
        yield from ((likelihood + more - 0.25, partial(scaled, part, number, {})) for more, number in numbers)


def _operands_added(part: Node, parent: Node, neighbours: list[Node]) -> Iterator[Variant]:
    """A size that was left out of a side, a variable out of a sum, or a matrix out of a product."""
    for n in (x for x in neighbours if x.static and is_comparison(parent) and not part.shape):
        for likelihood, term in [(2, n), (2.5, make(Op.LOG, n))]:
            yield from (_lazily(likelihood, each, part, term) for each in (operator.add, operator.sub))
    for x in (x for x in neighbours if not x.static and x is not part):
        if x.shape == part.shape and parent.op not in (*SUMS, *PRODUCTS, Op.MATMUL, Op.TRANSPOSE):
            yield from [_lazily(2, operator.add, part, x), _lazily(2.5, operator.sub, part, x)]
        if len(x.shape) == 2 and x.shape[0] is x.shape[1] and part.shape and part.op is not Op.MATMUL:
            for likelihood, matrix in [(2, x), (2.75, make(Op.INV, x)), (2.75, make(Op.TRANSPOSE, x))]:
                yield from [_lazily(likelihood, operator.matmul, matrix, part)] * (part.shape[0] is x.shape[0])
                yield from [_lazily(likelihood, operator.matmul, part, matrix)] * (part.shape[1:] == x.shape[1:])


def _functions_dropped(part: Node) -> Iterator[Variant]:
    """Or an operand."""
    operands = written(part)
    for k, operand in enumerate(operands if part.op not in BINDS and part.op is not Op.INDEX else ()):
        if is_number(operand) and len(operand.shape) == len(part.shape) and operand.op is not Op.CONST:
            constant = all(other.op is Op.CONST for other in (*operands[:k], *operands[k + 1 :]))
            yield _lazily(1 if constant else 2, Expr.__pos__, operand)


def _functions_added(part: Node, counts: list[Node]) -> Iterator[Variant]:
    functions: list[tuple[float, Callable[[Expr], Any]]] = []
    if len(part.shape) < 2:
        functions += [
            (1.25, lambda x: x**2),
            (1.25 if part.static else 1.5, sqrt),
            (1.5, lambda x: 1 / x),
            (1.5, log),
            (2, abs),
            (2.75, exp),
        ]
        functions += [
            (1.5 if part.op is Op.VAR else 2, lambda x: 1 - x),
            (2.5, lambda x: 1 + x),
            (2.5, lambda x: x - 1),
        ] * (not part.static)
        functions += [(2.25, partial(lambda n, x: x**n, Expr(n))) for n in counts if not part.shape and n is not part]
    elif len(part.shape) == 2 and part.shape[0] is part.shape[1]:
        functions += [(1, inv), (2, lambda A: A @ A), (2, sqrtm), (2.5, lambda A: eye(A.shape[0]) - A)]
        functions += [(3, lambda A: A.T @ A), (3, lambda A: A @ A.T), (2.75, lambda A: (A + A.T) / 2)]
        if part.op is Op.MUL and part.args[0] is const(2):  # as if the matrix were symmetric
            functions.append((2.5, lambda _: Expr(part.args[1]) + Expr(part.args[1]).T))
    return (_lazily(likelihood, function, part) for likelihood, function in functions)


def _short_terms(root: Node) -> list[Node]:
    """Numbers, names, and single operations on them."""
    nodes = (x for x in walk([root], written) if is_number(x) and x.loose <= root.loose)
    return [x for x in nodes if not any(map(written, written(x)))]


def _swaps(node: Node, parts: Sequence[Node]) -> Iterator[Variant]:
    """Of two terms that stand in different parts."""
    own = [_short_terms(part) for part in parts if part.loose <= node.loose]
    pairs = (pair for left, right in itertools.combinations(own, 2) for pair in itertools.product(left, right))
    for x, y in dict.fromkeys(pairs):
        if any(a.op is Op.TRANSPOSE and a.args[0] is b for a, b in [(x, y), (y, x)]):
            yield 0.5, partial(rewritten, node, {x: y, y: x})
        complements = any(a.op is Op.SUB and a.args == (ONE, b) for a, b in [(x, y), (y, x)])
        nested = x in written(y) or y in written(x)
        if x is not y and len(x.shape) == len(y.shape) and (complements or not nested):
            alike = complements or (x.op is y.op and x.static == y.static and x.op is not Op.CONST)
            yield (1.2 if x.static else 1.25) if alike else 2.5, partial(rewritten, node, {x: y, y: x})


def _exchanges(node: Node) -> Iterator[Variant]:
    """Of two operands near the top of different parts, at those places alone."""

    def near(path: brackets.Path) -> Iterator[tuple[brackets.Path, Node]]:
        term = path[-1][0].args[path[-1][1]]
        yield path, term
        for k in (0, 1) if term.op in BINARY and len(path) < 4 else ():
            yield from near([*path, (term, k)])

    for (left, x), (right, y) in itertools.product(near([(node, 0)]), near([(node, 1)])):
        same_role = left[-1][0].op is right[-1][0].op and left[-1][1] == right[-1][1]
        if x is not y and x.shape == y.shape and left[1:] and right[1:] and same_role:
            yield 1.3, partial(_exchanged, left, y, right, x)


def _exchanged(left: brackets.Path, first: Node, right: brackets.Path, second: Node) -> Node:
    return with_parts(left[0][0], [brackets.nested(left[1:], first), brackets.nested(right[1:], second)])


def _carried(node: Node, parts: Sequence[Node], neighbours: list[Node]) -> Iterator[Variant]:
    """The same change to a term wherever it is an operand under this operation, or wherever it has one role."""
    uses: dict[tuple[Node, Any], list[tuple[Node, int]]] = {}
    for parent in walk([node], written):
        for k in slots(parent) if inside(parent) == written(parent) else ():
            x = inside(parent)[k]
            if x.loose <= node.loose and not (x.static and parent.op not in BINARY and parent.key != "sqrt"):
                uses.setdefault((x, x.op is Op.CONST and (parent.op is Op.POW, parent.op in SUMS)), []).append(
                    (parent, k)
                )
    spread = Counter(x for part in parts for x in walk([part], written))
    for (x, _), where in uses.items():
        if len(where) > 1 and (spread[x] > 1 or x in parts):
            parent = where[0][0]
            changes = [_lazily(each, Expr.__pos__, new) for each, new in symbols.in_place_of(x, parent, neighbours)]
            changes += [_lazily(0.5, each, x, ONE) for each in (operator.add, operator.sub) if x.op is Op.SIZE]
            changes += [_lazily(1, Expr.__neg__, x), *_of_part(x, parent, neighbours)]
            yield from ((each + 1, partial(_changed_at, node, where, new)) for each, new in changes if each <= 2.5)


def _changed_at(root: Node, where: list[tuple[Node, int]], build: Callable[[], Node]) -> Node:
    new, done = build(), dict[Node, Node]()
    for node in walk([root], written):
        parts = [new if (node, k) in where else done.get(part, part) for k, part in enumerate(written(node))]
        if parts != list(written(node)):
            undone = node.op is parts[0].op and node.op in (Op.TRANSPOSE, Op.INV, Op.NEG)
            done[node] = parts[0].args[0] if undone else with_parts(node, parts)
            if node.op in SUMS and done[node].static and done[node].kind is Kind.INTEGER and not node.shape:
                done[node] = dimension(done[node])  # n + 1 - 1 is n
    return done.get(root, root)


def edits(statement: Statement, wanted: Callable[[Node], bool] = bool) -> Iterator[Edit]:
    """Of the conclusion, the likeliest first. Only those operations are edited that are `wanted`."""
    where = {node: within for node, within in places(statement.then).items() if wanted(node)}
    yield from edits_by(variants(statement), where, names_of(statement))


def edits_of_hypotheses(statement: Statement, wanted: Callable[[Node], bool] = bool) -> Iterator[Edit]:
    """Where the conclusion has the same term, the slip may have been carried there too."""
    given, shared = make(Op.AND, *statement.given), set(walk([statement.then], inside))
    where = {node: within for node, within in places(given).items() if node is not given and wanted(node)}
    for edit in edits_by(variants(statement), where, names_of(statement)):
        if not edit.within or edit.within[0] is not given:
            yield edit._replace(in_hypotheses=True, in_conclusion=False)
            yield from [edit._replace(in_hypotheses=True)] * ((edit.within or edit)[0] in shared)
