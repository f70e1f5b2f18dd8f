"""The value that each name of a statement takes at the witness."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence
from functools import partial

from flint import ctx

from lemmata.audit.explain.faults import as_shown, complex_as_shown
from lemmata.audit.results import Result
from lemmata.language.complex.pairs import parts
from lemmata.language.core.binding import index_range, substitute
from lemmata.language.core.construct import const
from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import OVER_A_RANGE, Kind, Node, Op, walk
from lemmata.language.statement import Statement
from lemmata.report.card.parts import Line, Part, equation, joined, typeset
from lemmata.report.card.statement import names_on_card, shorthand_of
from lemmata.symbolic.kernel.evaluate.interpreter import entrywise, first_missing, whole
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

MOST_STEPS = 200_000  # of exact evaluation, for one card
DIGITS = 6
MOST_ENTRIES = 144
MOST_INDICES = 4  # at which a name under a sum is given


def values(result: Result) -> Iterator[Line]:
    """The numbers on one line, and then the arrays. What is too large or too costly is said to be left out."""
    short = shorthand_of(result)
    names = {name: short.originals.get(name, name) for name in names_on_card(result)} if result.witness else {}
    names |= {short.iterates.names[node]: node for node in short.iterates.recurrences}
    if not names or not result.witness:
        return
    try:
        evaluate = Evaluator(Point.from_json(result.witness), MOST_STEPS)
    except (SpecError, LimitError):
        return
    numbers, arrays, varying, left_out = (list[Part]() for _ in range(4))
    for name, term in names.items():
        point = evaluate.point.kinds
        needed = Statement((), term).unknowns
        if any(leaf.name not in point[kind] for kind, leaves in needed.items() for leaf in leaves):
            continue  # the witness of a misfit has only sizes
        found: list[Part] = []
        with contextlib.suppress(LimitError, Missing):
            found = list(_equations(name, term, short.roots, evaluate))
        (arrays if term.shape else numbers).extend(found)
        (varying if term.loose else left_out).extend([] if found else [typeset(name)])
    yield from (joined(dict.fromkeys(each)) for each in (numbers, arrays))
    for why, rest in (("depending on a bound variable: ", varying), ("not worked out here: ", left_out)):
        yield [why, *joined(dict.fromkeys(rest))] if rest else []


def _equations(name: Node, term: Node, roots: Sequence[Node], evaluate: Evaluator) -> Iterator[Part]:
    shown = typeset(name)
    if not term.loose:
        yield from (equation(shown, value) for value in _value(term, evaluate))
        return
    binders = (node for node in walk(roots) if (node.op in OVER_A_RANGE or node.op is Op.ENTRIES) and not node.loose)
    binder = next((b for b in binders if term.loose == {b.bound[0].data.level} and term in walk([b.body])), None)
    if binder is None or any(isinstance(evaluate(end), Missing) for end in index_range(binder)):
        return
    [index], (first, last) = binder.bound, (whole(evaluate(end)) for end in index_range(binder))
    for i in range(first, last + 1) if last - first < MOST_INDICES else ():
        at = typeset(substitute(name, {index: const(i)}))
        if at == shown and last > first:  # its symbol has the index in it as a letter
            at = at._replace(latex=rf"{at.latex} \big|_{{i = {i}}}", text=f"{at.text} at i = {i}")
        yield from (equation(at, value) for value in _value(substitute(term, {index: const(i)}), evaluate))


def _value(term: Node, evaluate: Evaluator) -> Iterator[object]:
    """As a result would store it, if it has one that is small enough."""
    if term.kind is Kind.TRUTH and isinstance(truth := evaluate(term), bool):
        yield str(truth).lower()
    reals = [part.node for part in parts(Expr(term))] if term.kind is Kind.COMPLEX else [term] * term.kind.is_number
    if not reals or math.prod(evaluate.shape(reals[0])) > MOST_ENTRIES:
        return
    if not first_missing(found := [*map(evaluate, reals)]):
        with ctx.workprec(256):
            written = entrywise(partial(complex_as_shown, DIGITS), *found) if found[1:] else as_shown(found[0], DIGITS)
        yield written.tolist() if hasattr(written, "tolist") else written
