"""Finds the edits that turn a failing claim into an identity, and sets aside those that are no evidence of a slip."""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lemmata.reader.context.facts import is_equation, relation
from lemmata.reader.formula.tree import MEANS, Symbol, Tree, Unread, drawn, has_limits, has_means, is_analytic
from lemmata.reader.meaning.floats import FAILURES, Array, Evaluator
from lemmata.reader.meaning.kinds import SCALAR, kinds_of, members
from lemmata.reader.meaning.points import Seems, fit_to, seems
from lemmata.reader.meaning.shapes import Term
from lemmata.reader.triage import edits
from lemmata.reader.triage.answers import Question, Repair
from lemmata.reader.triage.edits import Change
from lemmata.reader.triage.search import is_condition, widest
from lemmata.reader.triage.trials import SIZE, Trial, at_even_size, at_points, fitted, pruned, tried

_MOST_REPAIRS, _MOST_CHANGES = 6, 600


def _repairable(question: Question, trials: Sequence[Trial]) -> list[Trial]:
    """The widest trials that use only the equations that a repair may rest on."""
    found = []
    for trial in widest(trials):
        facts = [
            fact for fact in trial.setting.facts if question.complete or is_condition(fact) or fact in question.close
        ]
        same = len(facts) == len(trial.setting.facts)
        found.append(trial if same else tried(question.claim, facts, question.known, trial.setting.variant))
    return widest([trial for trial in (*found, trials[0]) if trial.fits])


def find_repairs(question: Question, trials: Sequence[Trial]) -> list[Repair]:
    """Edits that make the claim hold. There are none if any edit makes it say nothing, as `A + B = A + B` does."""
    claim = question.claim
    found: dict[Change, Repair] = {}
    counts = Counter(part.data for part in claim.walk() if part.op == "symbol")
    for trial in _repairable(question, trials):
        assert trial.reading
        setting, kinds = trial.setting, trial.reading.kinds
        touched = frozenset().union(*(fact.symbols for fact in setting.facts if is_equation(fact)))
        lonely = (claim.args[0].free ^ claim.args[1].free) - touched
        lonely -= _accounted_for(claim, trial) if has_means(claim) or has_limits(claim) else set()
        if not question.complete and any(counts[name] == 1 for name in lonely):
            continue
        scalars = [name for name in sorted(claim.symbols) if members(kinds.get(name, 0))[:1] == [SCALAR]]
        analytic = question.known.complex or is_analytic(setting.expanded(claim))
        for change, edited in candidates(claim, scalars, question.known.complex if analytic else None):
            if change in found or not passes(trial, edited):
                continue
            mended = at_points(fitted(replace(setting, claim=edited)))
            if not mended.holds or not at_even_size(mended).holds:
                continue
            mended = pruned(mended, kept=lambda fact: claim.data != "=" and is_condition(fact))
            if _says_nothing(mended, frozenset(scalars)):
                if not question.complete:
                    return []
                continue
            if not question.complete and not is_believable(claim, mended):
                continue
            found[change] = Repair(change, mended.setting.facts, mended.statement(), setting.variant)
            if len(found) == _MOST_REPAIRS:
                break
    return sorted(
        found.values(),
        key=lambda repair: (
            len(repair.facts),
            edits.adds_minus(claim, repair.change),
            repair.change.kind in edits.RARER,
            repair.change.kind == "exponent" and edits.at(claim, repair.change.path).op != "power",
        ),
    )


def _accounted_for(claim: Tree, trial: Trial) -> frozenset[Symbol]:
    """A symbol under a mean or an integral may rightly vanish, and a dimension may come out of one."""
    assert trial.reading
    inside = [part.symbols for part in claim.walk() if part.op in (*MEANS, "kl", "integral")]
    lengths = [each.name for each in trial.reading.lengths.named.values() if each.name]
    return frozenset(lengths).union(*inside)


def same_symbols(claim: Tree) -> bool:
    return claim.args[0].free == claim.args[1].free


def candidates(
    claim: Tree, scalars: Sequence[Symbol], complexes: frozenset[Symbol] | None = None
) -> Iterator[tuple[Change, Tree]]:
    names = sorted(name for name in claim.free if not name.is_head) if same_symbols(claim) else []
    if has_means(claim):
        names = sorted(name for name in claim.free - drawn(claim) if not name.is_head)
    found = edits.changes(claim, scalars, names if len(names) <= 8 else [], complexes)
    for change in itertools.islice(found, _MOST_CHANGES):
        yield change, edits.applied(claim, change)


def passes(trial: Trial, edited: Tree) -> Term | None:
    """An edited claim, if it holds at the points and under the kinds of the claim as written."""
    assert trial.reading
    try:
        tree = trial.setting.prepared(edited)[-1]
        if not tree.symbols <= trial.reading.kinds.keys() or not kinds_of(tree, trial.reading.kinds):
            return None
        reading = trial.setting.read([tree], trial.reading.kinds)
    except Unread:
        return None
    if not reading or not trial.point:
        return None
    fit_to(reading, trial.point, SIZE)
    return reading.relations[-1] if seems(reading.relations[-1], trial.point, SIZE) is Seems.TRUE else None


def _says_nothing(mended: Trial, scalars: frozenset[Symbol]) -> bool:
    """Whether its sides are written alike, or it only repeats a fact. The line may then be a case or a condition."""
    left = edits.balance(mended.setting.claim, scalars)
    equations = [fact for fact in mended.setting.facts if is_equation(fact)]
    repeated = (
        edits.balance(relation("=", *sides), scalars) for fact in equations for sides in (fact.args, fact.args[::-1])
    )
    return not left or left in repeated


def is_believable(claim: Tree, mended: Trial) -> bool:
    """A line that drops a vanishing term can be "mended" by making a bracket 0. That is no evidence of a slip."""
    assert mended.reading
    left, right = (side.symbols for side in claim.args)
    named = any(part.op == "law" and part.data.named for part in claim.walk())
    evaluated = is_analytic(claim) and not (left - claim.indices and right - claim.indices)  # one side is a number
    if not left & right and not named and not evaluated and not any(map(is_equation, mended.setting.facts)):
        return False
    sides = mended.reading.relations[-1].args
    if any(part.op == "indicator" for part in claim.walk()) and _is_saturated(_values(mended, sides[:1])):
        return False
    pending = [arg for side in sides if side.op not in ("mean", "kl", "improper") for arg in side.args]
    brackets = []
    for term in pending:
        pending += term.args if term.op not in ("sum", "prod", "improper", "named", "mean", "kl") else ()
        brackets += [term] * (term.op == "add")
    values = _values(mended, brackets)
    return values is not None and not any(map(_vanishes, values))


def _is_saturated(values: list[Array] | None) -> bool:
    """Many edits make two probabilities both 0 or both 1."""
    return values is None or bool(np.mean(np.abs(values[0] * (1 - values[0])) < 0.01) > 0.5)


def drops_terms(trial: Trial) -> bool:
    """Whether the sides differ by just one or two terms of one side, which the text may know to be 0."""
    assert trial.reading
    sides = [side.args if side.op == "add" else [side] for side in trial.reading.relations[-1].args]
    left, right = (_values(trial, side) for side in sides)
    if left is None or right is None:
        return True
    for mine, other in ((left, right), (right, left)):
        excess = functools.reduce(np.add, [*mine, *(-term for term in other)])
        for count in (1, 2) if len(mine) > 1 else ():
            for chosen in itertools.combinations(range(len(mine)), count):
                rest = [*other, *(term for at, term in enumerate(mine) if at not in chosen)]
                kept = any(_vanishes(np.abs(mine[chosen[0]]) - np.abs(term)) for term in rest)
                if rest[len(other) :] and not kept and _vanishes(excess - sum(mine[at] for at in chosen)):
                    return True
    return False


def _values(trial: Trial, terms: Sequence[Term]) -> list[Array] | None:
    try:
        with np.errstate(all="ignore"):
            return list(map(Evaluator(trial.point or {}, SIZE), terms))
    except FAILURES:
        return None


def _vanishes(value: Array) -> bool:
    return not (np.abs(value) > 1e-8).any()
