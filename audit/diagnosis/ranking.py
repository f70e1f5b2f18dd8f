"""How unlikely it is that an author meant a true claim, and whether the claim still says anything."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from lemmata.audit.diagnosis.edits.core import Edit, extent, inside, is_comparison, widened, written
from lemmata.audit.diagnosis.edits.factors import summands
from lemmata.audit.diagnosis.edits.products import factored, unordered
from lemmata.audit.explain.faults import sides
from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, ZERO, all_of, nonnegative
from lemmata.language.core.node import COMPLEX, IMPROPER, Kind, Node, Op, bare, conjuncts, unwrap, walk
from lemmata.language.printing.laws import event_of, nested_means
from lemmata.language.printing.text import centred, shown
from lemmata.language.statement import Statement
from lemmata.numeric.sample.layout import Rows

# Costs are on the scale of an edit's likelihood: 0 for a wrong sign, and 2 for a factor that was left out.
SUBJECT, IN_A_HYPOTHESIS, IN_A_LIMIT = 0.9, 0.9, 0.2  # for where an edit is
ADDED, RARELY_ADDED, AROUND_THE_WITNESS = 2.25, 3.5, 8.0  # for a new hypothesis
WEAKENED = 4.5
UNUSED = 0.6  # for doing without a hypothesis that another candidate needs
_FOLDS = (Op.EXPECTATION, Op.SUM, Op.PRODUCT, Op.RECURRENCE, *IMPROPER)
_UNDOING = [{"neg"}, {"transpose"}, {"inv"}, {"abs"}, {"log", "exp"}, {"sqrt", "square"}]
Comparison = tuple[str, Node, Node]


@functools.lru_cache(maxsize=16)
def comparisons(claim: Node) -> list[Comparison]:
    """A complex equation counts as one for each part."""
    parts = (conjuncts(part.args[0]) if part.key == f"{COMPLEX}==" else [part] for part in conjuncts(claim))
    return [compared for each in parts for part in each if (compared := sides(part))]


def is_bound(part: Node) -> bool:
    return (compared := sides(part)) is not None and compared[0][0] in "<>"


def is_limit(part: Node) -> bool:
    """Whether it bounds a quantity by something other than 0, or gives a variable a sign."""
    return is_bound(part) and (ZERO not in written(part) or any(x.op is Op.VAR for x in written(part)))


def _changed(old: Node, new: Node) -> Iterator[tuple[Comparison, Comparison]]:
    return (pair for pair in zip(comparisons(old), comparisons(new), strict=False) if pair[0] != pair[1])


def weakens(old: Node, new: Node) -> bool:
    """Whether an equation has become an inequality."""

    def relations(claim: Node) -> list[Node]:
        return [x for x in walk([claim], lambda x: written(x) if x.kind is Kind.TRUTH else ()) if is_comparison(x)]

    before, after = ([x.op is Op.EQ for x in relations(claim)] for claim in (old, new))
    return sum(after) < sum(before) and len(after) == len(before)


def cost_of_place(before: Statement, after: Statement, edit: Edit) -> float:
    """An author is surer of what a claim is about than of the result."""
    if edit.old.kind is Kind.TRUTH and weakens(before.then, after.then):
        return WEAKENED
    cost = edit.likelihood + (_in_a_hypothesis(before, after) if edit.in_hypotheses else 0)
    if edit.old.op is edit.new.op is Op.POW and edit.old.args[0].op is Op.CONST:
        cost += 2 * (edit.old.args[0] is not edit.new.args[0])  # the 2 of 2**n is no constant factor
    cost += 3 * (is_bound(edit.old) and edit.new.op is Op.EQ)
    cost += 0.3 * bool(edit.within and not edit.old.loose)  # what is written twice is more often right or wrong twice
    if is_comparison(edit.old) and ZERO in written(edit.old) and ZERO not in written(edit.new):
        cost += 1.5 * (edit.old.op is not Op.EQ)  # a sign is seldom a slip for another bound
    for (relation, *sides_before), (now, *sides_after) in _changed(before.then, after.then):
        was, is_now = (each[_subject(*sides_before)] for each in (sides_before, sides_after))
        # A sum that is bounded, or what is said to come out as a bare variable, is hardly surer than the other side.
        is_unsure = was.op in (Op.ADD, Op.SUB) if relation != "==" else any(x.op is Op.VAR for x in sides_before)
        cost += 1.15 * (relation[0] != now[0]) + (was is not is_now) * SUBJECT / (1 + is_unsure)
        cost += 0.75 * (was is not is_now and was.op is not Op.CONST and was in written(is_now))
        is_fixed = relation == "==" and sides_before[1] in (ZERO, ONE)
        cost += 1.25 * (is_fixed and sides_after[1].op is not Op.CONST)
        if all(a is not b for a, b in zip(sides_before, sides_after, strict=True)):
            cost += 2.5 * (edit.old not in walk([before.then], shown))  # it defines anew what the claim is about
    return cost


def _in_a_hypothesis(before: Statement, after: Statement) -> float:
    """The limit for a parameter is often wrong, and a normalisation seldom."""
    cost = IN_A_HYPOTHESIS
    for (relation, *old), (now, *new) in _changed(all_of(before.given), all_of(after.given)):
        if now == "==" and old[1].op is Op.CONST and old[1] is not new[1]:
            return 4
        if relation == now != "==" and any(a is b and a.op is Op.VAR for a, b in zip(old, new, strict=True)):
            cost = IN_A_LIMIT
    return cost


def cost_of_depth(before: Statement, edit: Edit) -> float:
    """Of equal edits the smaller goes first. Deep inside a bound, some rare edit is apt to hold by chance."""
    cost, terms = min(extent(edit.old), 30) / 300, [side for _, *both in comparisons(before.then) for side in both]
    near_the_top = {before.then, *conjuncts(before.then), *terms, *(x for term in terms for x, _ in summands(term))}
    is_deep = edit.old not in near_the_top and not any(x in near_the_top for x in inside(edit.old))
    return cost + 0.6 * (is_deep and edit.likelihood > 1.5 and any(map(is_bound, conjuncts(before.then))))


def cost_of_form(before: Statement, after: Statement, edit: Edit) -> float:
    """An author leaves things out more often than adds them, and seldom has the wrong variables."""
    old, new = (Counter(map(_kind, walk([each], inside))) for each in widened(edit)[:2])
    (variables, variances), (variables_now, variances_now) = _counts(before.then), _counts(after.then)
    cost = 3 * (variables_now < variables) + 2 * (variances_now < variances or new["abs"] < old["abs"])
    return cost + 1.5 * (new["rare"] > old["rare"]) + (new.total() - new["symbol"] < old.total() - old["symbol"])


def _counts(claim: Node) -> tuple[int, int]:
    """Of its variables, and of the means in it that are shown as variances."""
    nodes = [*walk([claim])]
    return sum(x.op is Op.VAR for x in nodes), sum(x.op is Op.EXPECTATION and bool(centred(x)) for x in nodes)


def _kind(node: Node) -> str:
    """A vector times a matrix, and an exponent below 1, are seldom written."""
    if node.op is Op.MATMUL and [len(x.shape) for x in node.args] == [1, 2]:
        return "rare"
    if node.op is Op.POW and node.args[1].op is Op.CONST and node.args[1].data < 1:
        return "rare"
    is_small = node.op in (Op.NEG, Op.TRANSPOSE) or (node.op in (Op.ADD, Op.SUB) and node.args[1].op is Op.CONST)
    return "abs" if node.key == "abs" else "symbol" if is_small or not inside(node) else "operation"


@functools.lru_cache(maxsize=16)
def _subject(left: Node, right: Node) -> int:
    """Which side is being worked out or bounded. A bare 0, 1 or identity matrix is as sure as a subject."""

    def is_unevaluated(side: Node) -> bool:
        return any(x.op in _FOLDS or x.key in ("grad", "jacobian") for x in walk([side], written))

    is_fixed = right in (ZERO, ONE) or right.key in ("eye", "zeros")
    return int((is_fixed and not is_unevaluated(left)) or (is_unevaluated(right) and not is_unevaluated(left)))


def gaps(claim: Node, values: Callable[[Node], Sequence[Rows]]) -> list[Rows]:
    """For each inequality but a sign, the relative gaps between its sides wherever they are not both 0."""
    found = []
    for _, left, right in (each for each in comparisons(claim) if each[0][0] in "<>" and ZERO not in each):
        pairs = (_aligned(a, b) for a, b in zip(values(left), values(right), strict=False))
        relative = [(abs(a - b) / (abs(a) + abs(b)))[abs(a) + abs(b) > 1e-9] for a, b in pairs]
        found += [np.concatenate(relative)] if any(map(len, relative)) else []
    return found


def _aligned(a: Rows, b: Rows) -> Sequence[Rows]:
    return np.broadcast_arrays(a.reshape(len(a), -1), b.reshape(len(b), -1))


def cost_of_gaps(found: Sequence[Rows], *, thorough: bool) -> float:
    """A bound that an author states is tight somewhere, and is no identity. Only many samples can show the first."""
    costs = [1.25 * gap.mean() + 1.5 * (gap.max() < 1e-9) + 4 * thorough * min(gap.min(), 0.5) for gap in found]
    return float(np.mean(costs)) if costs else 0.0


def is_clumsy(before: Statement, after: Statement, edit: Edit) -> bool:
    """Whether an edit writes what nobody would, such as 0 - x, 1*x or log(exp(x)). Another says the same plainly."""
    old, new = ([*walk([*each.given, each.then], inside)] for each in (before, after))
    if sum(map(_is_chance, new)) < sum(map(_is_chance, old)):
        return True  # it has edited an indicator that no spec wrote
    if edit.old.loose and _counts(after.then)[1] < _counts(before.then)[1]:
        return True  # it has edited one of the two places at which a variance has its operand
    for (_, *was), (_, *now) in (
        *_changed(before.then, after.then),
        *_changed(*(all_of(x.given) for x in (before, after))),
    ):
        if len(was[0].shape) == len(was[1].shape) and len(now[0].shape) != len(now[1].shape):
            return True  # it compares a number with each entry of an array
    return sum(map(_is_idle, new)) > sum(map(_is_idle, old))


@functools.lru_cache(maxsize=4096)
def _is_idle(node: Node) -> bool:
    parts = written(node)
    if parts and {_function(node), _function(parts[0])} in _UNDOING:
        return True
    if node.key == "abs":
        return parts[0].op is Op.CONST or nonnegative(parts[0])
    if _function(node) in ("log", "sqrt"):
        return parts[0] is ONE
    if is_comparison(node):
        return (ZERO in parts and parts[0].op is Op.NEG) or not {*summands(parts[0])}.isdisjoint(summands(parts[1]))
    if node.op is Op.NOT:
        return is_bound(parts[0])  # it was a `!=`
    if node.op is Op.MATMUL:
        return any(part.key == "eye" for part in parts)
    if node.op in (Op.INTEGRAL, Op.MOD, Op.FLOORDIV):
        return node.args[0] is node.args[1]
    if node.op is Op.TRANSPOSE:
        return parts[0].op in (Op.MUL, Op.DIV, Op.NEG) and sum(bool(x.shape) for x in parts[0].args) == 1
    if node.op not in (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.POW):
        return False
    if node.op in (Op.MUL, Op.DIV) and not all(factored(node)[1].values()):
        return True
    if node.op in (Op.ADD, Op.SUB) and repr(parts[1]).startswith("-") and parts[1].op not in (Op.ADD, Op.SUB):
        return True
    if node.op in (Op.ADD, Op.SUB) and (terms := {*summands(node)}) & {(x, -sign) for x, sign in terms}:
        return True
    has_one = ONE in (parts if node.op is Op.MUL else parts[1:] if node.op in (Op.DIV, Op.POW) else ())
    return has_one or ZERO in parts


def _function(node: Node) -> str:
    return "square" if node.op is Op.POW and node.args[1].data == 2 else node.key or str(node.op)


def assumes_itself(statement: Statement) -> bool:
    given = {unwrap(hypothesis) for hypothesis in statement.hypotheses}
    return all(unwrap(part) in given for part in conjuncts(statement.then))


def says_nothing(claim: Node, statement: Statement) -> bool:
    """Whether a part that the statement lacks is true on its face, or is one of its hypotheses."""

    def evident(part: Node) -> bool:
        if part.key == f"{COMPLEX}==":
            return unordered(part.args[1]) == unordered(part.args[2])
        if not (compared := sides(part)):
            return False
        low, high = map(bare, compared[:0:-1] if compared[0][0] == ">" else compared[1:])
        if unwrap(low) is unwrap(high) or unordered(low) == unordered(high) or repr(low) == repr(high):
            return True
        terms, counts = [*summands(high), *summands(low, -1)], Counter[Hashable]()
        for x, sign in terms:
            counts[unordered(x)] += sign
        left = [(x, count) for x, _ in terms if (count := counts[unordered(x)])]
        has_sign = (count * x.data >= 0 if x.op is Op.CONST else count > 0 and nonnegative(x) for x, count in left)
        return compared[0][0] in "<>" and all(has_sign)

    given, parts = {unwrap(hypothesis) for hypothesis in statement.hypotheses}, conjuncts(statement.then)
    return any(unwrap(part) in given or evident(part) for part in conjuncts(claim) if part not in parts)


def is_trivial(old: Node, new: Node, values: Callable[[Node], Sequence[Rows]]) -> bool:
    """Whether the mere signs of the sides make a changed part true, or any value of a probability would."""
    for (before, *_), (relation, *both) in _changed(old, new):
        low, high = both[::-1] if relation[0] == ">" else both
        if relation[0] in "<>" and _holds_whatever_the_chance(low, high, values):
            return True
        below, above = (np.concatenate([np.empty(0), *(x.ravel() for x in values(side))]) for side in (low, high))
        signs = [{*np.sign(x[np.isfinite(x)])} for x in (below, above)]
        by_signs = all(signs) and not (signs[0] & signs[1]) - {0}
        if by_signs and (not any(side.op is Op.CONST for side in both) or (before == "==" != relation)):
            return True
    return False


def _holds_whatever_the_chance(low: Node, high: Node, values: Callable[[Node], Sequence[Rows]]) -> bool:
    chances = [x for x in walk([low, high], written) if _is_chance(x) and not x.loose]
    if len(chances) != 1:
        return False
    for end in (ZERO, ONE):
        below, above = (values(substitute(side, {chances[0]: end})) for side in (low, high))
        if any(np.any(np.greater(*_aligned(a, b))) for a, b in zip(below, above, strict=False)):
            return False
    return True


def _is_chance(side: Node) -> bool:
    return bare(side).op is Op.EXPECTATION and event_of(nested_means(bare(side))[1]) is not None
