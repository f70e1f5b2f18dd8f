"""Decides what to hand to the engines for one claim, and whether its failure would be an error.

An equation is an error only if it fails under every reading, no usual hypothesis rescues it, and one small edit turns
it into a real identity. That edit is the evidence that we read the line as its author meant it.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from lemmata.language.core.construct import misfit
from lemmata.language.core.errors import SpecError
from lemmata.language.statement import Statement
from lemmata.reader.context.facts import defines, is_equation, relation
from lemmata.reader.formula.tree import MISFIT, UNKNOWN_NOTATION, Symbol, Tree, Unread
from lemmata.reader.meaning.floats import FAILURES, Array, Evaluator
from lemmata.reader.meaning.kinds import SCALAR, WORDS, kinds_of, members
from lemmata.reader.meaning.points import Seems, seems
from lemmata.reader.meaning.shapes import Term
from lemmata.reader.meaning.statements import statement
from lemmata.reader.triage import edits
from lemmata.reader.triage.doubts import doubt_about
from lemmata.reader.triage.edits import Change
from lemmata.reader.triage.rescues import listed, rescues
from lemmata.reader.triage.search import closed, is_condition, search
from lemmata.reader.triage.trials import SIZE, Known, Trial, at_even_size, at_points, fitted, pruned, tried

_MOST_READINGS, _MOST_REPAIRS, _MOST_CHANGES = 40, 6, 600
LACKS_CONTEXT = "the text may state more than was found"


class Question(NamedTuple):
    """Everything that the answer depends on. It has no line numbers, so an edit elsewhere leaves it the same."""

    claim: Tree
    facts: tuple[Tree, ...]
    known: Known
    hints: tuple[tuple[str, frozenset[str]], ...]
    complete: bool
    thorough: bool  # whether a failure is worth explaining
    close: frozenset[Tree]  # the equations that an error may rest on


class Repair(NamedTuple):
    change: Change
    facts: tuple[Tree, ...]
    statement: Statement


@dataclass(frozen=True)
class Answer:
    state: Literal["holds", "fails", "unread"]
    statement: Statement | None = None
    facts: tuple[Tree, ...] = ()
    doubt: str = LACKS_CONTEXT  # why a failure is no error
    rescues: tuple[tuple[str, Statement], ...] = ()
    repairs: tuple[Repair, ...] = ()
    unread: Unread | None = None


def _stated(trial: Trial) -> Statement:
    assert trial.reading
    return statement(trial.reading)


@functools.lru_cache(maxsize=20_000)
def answer(question: Question) -> Answer:
    try:
        return _answer(question)
    except Unread as unread:
        return Answer("unread", unread=unread.with_traceback(None))
    except SpecError as error:  # such as a limit of a sum that is not whole
        return Answer("unread", unread=Unread(UNKNOWN_NOTATION, str(error).splitlines()[0]))


def _answer(question: Question) -> Answer:
    claim, facts, known = question.claim, question.facts, question.known
    trials = search(claim, facts, known)
    if trials[-1].holds:
        found = Answer("holds", _stated(trials[-1]), trials[-1].setting.facts)
        return _completed(question, trials[-1], found) if question.complete else found
    readable = [trial for trial in trials if trial.reading]
    if not readable:
        return _ill_formed(question, trials[0])
    if not any(trial.fits for trial in readable):
        return _clashing(question, readable[0])
    trials = [trial for trial in readable if trial.fits]
    conditioned = tried(claim, closed(claim, (), facts, definitions=False), known, trials[0].setting.variant)
    shown = conditioned if conditioned.point else trials[0]
    if not question.thorough:
        return Answer("fails", None, shown.setting.facts)
    plain = not any(name.opaque for name in claim.symbols) or _same_symbols(claim)
    direct = [trial for trial in trials if not any(map(is_equation, trial.setting.others))]
    found_rescues = [each for trial in _widest(direct)[:1] if plain for each in rescues(trial, dict(question.hints))]
    # Many edits make an inequality hold, so one that does says little.
    repairs = _repairs(question, _repairable(question, trials)) if question.complete or (plain and claim.data == "=") else []
    if repairs and _under(question, repairs[0]).seems is Seems.TRUE:
        repairs = []
    doubt = _doubt(question, trials, repairs)
    if repairs:
        shown = _under(question, repairs[0])
        if any(map(is_equation, shown.setting.others)):
            found_rescues += rescues(shown, dict(question.hints))
    if not doubt or (not repairs and not found_rescues and _same_symbols(claim)):
        other = _other_reading(shown, strict=not doubt)
        if isinstance(other, Trial):
            return Answer("fails", _stated(shown), shown.setting.facts, rescues=((_kinds_said(shown, other), _stated(other)),))
        doubt = doubt or other
    if any(each.plausible for each in found_rescues) and not question.complete:
        doubt = doubt or "a usual hypothesis would make it true"
    said = tuple((each.text, _stated(each.trial)) for each in found_rescues if doubt)
    failing = Answer("fails", _stated(shown), shown.setting.facts, doubt, said, tuple(repairs))
    return _completed(question, shown, failing) if question.complete else failing


def _under(question: Question, repair: Repair) -> Trial:
    """The claim as written, under what its repair needs and under the conditions that a witness should respect."""
    equations = list(filter(is_equation, repair.facts))
    facts = closed(question.claim, equations, question.facts, definitions=False)
    trial = tried(question.claim, facts, question.known)
    return trial if trial.point else tried(question.claim, repair.facts, question.known)


def _completed(question: Question, trial: Trial, found: Answer) -> Answer:
    """With a context that is declared whole, any failure under all of it is an error."""
    claim = question.claim
    equations = [fact for fact in question.facts if is_equation(fact) and not defines(fact)]
    facts = closed(claim, equations, question.facts)
    whole = tried(claim, facts, question.known, trial.setting.variant)
    doubt = doubt_about(whole.setting.expanded(claim), whole, facts)
    if len(whole.setting.facts) < len(facts) or not whole.fits:
        return replace(found, doubt="some of the context does not fit its shapes")
    other = "" if found.state == "holds" and _is_unambiguous(whole) else _other_reading(whole, strict=False)
    if isinstance(other, Trial) or (found.state == "holds" and claim.data == "=" and trial.setting.facts != whole.setting.facts):
        return replace(found, doubt=found.doubt or LACKS_CONTEXT)
    if doubt := doubt or other:
        return replace(found, doubt=doubt)
    return replace(found, statement=_stated(whole), facts=whole.setting.facts, doubt="", rescues=())


def _is_unambiguous(trial: Trial) -> bool:
    return len(list(itertools.islice(trial.setting.readings(), 2))) == 1


def _widest(trials: Sequence[Trial]) -> list[Trial]:
    """Those with points whose facts are not all in another."""
    drawn = [trial for trial in trials if trial.point and not trial.setting.variant]
    drawn = drawn or [trial for trial in trials if trial.point][:1]
    sets = [set(trial.setting.facts) for trial in drawn]
    kept = {frozenset(mine): trial for trial, mine in zip(drawn, sets, strict=True) if not any(mine < other for other in sets)}
    return list(kept.values())[:4]


def _repairable(question: Question, trials: Sequence[Trial]) -> list[Trial]:
    """The widest trials that use only the equations that an error may rest on."""
    found = []
    for trial in _widest(trials):
        facts = [fact for fact in trial.setting.facts if question.complete or is_condition(fact) or fact in question.close]
        same = len(facts) == len(trial.setting.facts)
        found.append(trial if same else tried(question.claim, facts, question.known, trial.setting.variant))
    return _widest([trial for trial in (*found, trials[0]) if trial.fits])


def _doubt(question: Question, trials: Sequence[Trial], repairs: Sequence[Repair]) -> str:
    if not repairs or question.claim.data != "=":
        return LACKS_CONTEXT
    trial = _under(question, repairs[0])
    if any(each.seems is Seems.MIXED for each in trials) or trial.seems is not Seems.FALSE:
        return "it holds at some points, so it may rest on a sign or a range"
    if _drops_terms(trial):
        return "it drops a term, which may be known to vanish"
    return doubt_about(trial.setting.expanded(question.claim), trial, repairs[0].facts)


def _other_reading(trial: Trial, strict: bool = True) -> Trial | str:
    """Another reading under which the claim seems to hold, or else why one might, or else nothing."""
    try:
        readings = list(itertools.islice(trial.setting.readings(), _MOST_READINGS + 1))
    except Unread:
        return "it has readings that were not tried"
    for reading in readings:
        other = at_points(Trial(trial.setting, reading))
        if other.holds and reading is not readings[0]:
            return other
        if strict and reading is readings[0] and at_even_size(other).seems in (Seems.TRUE, Seems.UNKNOWN):
            return "it may hold in two dimensions, or for even numbers"
    return "it has readings that were not tried" if len(readings) > _MOST_READINGS else ""


def _kinds_said(first: Trial, other: Trial) -> str:
    assert first.reading and other.reading
    changed = {name: kind for name, kind in other.reading.kinds.items()
               if name in other.reading.shapes and kind != first.reading.kinds.get(name)}  # fmt: skip
    groups = {kind: sorted(name for name in changed if changed[name] == kind) for kind in sorted(set(changed.values()))}
    plurals = {kind: WORDS[kind][2:].replace("matrix", "matrice") + "s" for kind in groups}
    return " and ".join(listed(names, f"is {WORDS[kind]}", f"are {plurals[kind]}") for kind, names in groups.items())


def _same_symbols(claim: Tree) -> bool:
    left, right = (side.symbols - _bound(side) for side in claim.args)
    return left == right


def _bound(tree: Tree) -> set[Symbol]:
    return {Symbol(part.data) for part in tree.walk() if part.op in ("sum", "prod")}


def _candidates(claim: Tree, scalars: Sequence[Symbol]) -> Iterator[tuple[Change, Tree]]:
    names = sorted(claim.symbols - _bound(claim)) if _same_symbols(claim) else []
    for change in itertools.islice(edits.changes(claim, scalars, names if len(names) <= 8 else []), _MOST_CHANGES):
        yield change, edits.applied(claim, change)


def _repairs(question: Question, trials: Sequence[Trial]) -> list[Repair]:
    """Edits that make the claim hold. There are none if any edit makes it say nothing, as `A + B = A + B` does."""
    claim = question.claim
    found: dict[Change, Repair] = {}
    counts = Counter(part.data for part in claim.walk() if part.op == "symbol")
    for trial in trials:
        assert trial.reading
        setting, kinds = trial.setting, trial.reading.kinds
        touched = frozenset().union(*(fact.symbols for fact in setting.facts if is_equation(fact)))
        lonely = (claim.args[0].symbols ^ claim.args[1].symbols) - touched - _bound(claim)
        if not question.complete and any(counts[name] == 1 for name in lonely):
            continue
        scalars = [name for name in sorted(claim.symbols) if members(kinds.get(name, 0))[:1] == [SCALAR]]
        for change, edited in _candidates(claim, scalars):
            if change in found or not _passes(trial, edited):
                continue
            mended = at_points(fitted(replace(setting, claim=edited)))
            if not mended.holds or not at_even_size(mended).holds:
                continue
            mended = pruned(mended, kept=lambda fact: claim.data != "=" and is_condition(fact))
            if _says_nothing(mended, frozenset(scalars)):
                if not question.complete:
                    return []
            elif not question.complete and not _is_believable(claim, mended):
                continue
            found[change] = Repair(change, mended.setting.facts, _stated(mended))
            if len(found) == _MOST_REPAIRS:
                break
    return sorted(found.values(), key=lambda repair: (len(repair.facts), edits.unlikeliness(claim, repair.change)))


def _passes(trial: Trial, edited: Tree) -> bool:
    """A quick look at an edited claim, at the points and under the kinds of the claim as written."""
    assert trial.reading
    try:
        tree = trial.setting.prepared(edited)[-1]
        if not tree.symbols <= trial.reading.kinds.keys() or not kinds_of(tree, trial.reading.kinds):
            return False
        reading = trial.setting.read([tree], trial.reading.kinds)
    except Unread:
        return False
    return reading is not None and seems(reading.relations[-1], trial.point, SIZE) is Seems.TRUE


def _says_nothing(mended: Trial, scalars: frozenset[Symbol]) -> bool:
    """Whether its sides are written alike, or it only repeats a fact. The line may then be a case or a condition."""
    left = edits.balance(mended.setting.claim, scalars)
    equations = [fact for fact in mended.setting.facts if is_equation(fact)]
    repeated = (edits.balance(relation("=", *sides), scalars) for fact in equations for sides in (fact.args, fact.args[::-1]))
    return not left or left in repeated


def _is_believable(claim: Tree, mended: Trial) -> bool:
    """A line that drops a term which vanishes by hypothesis can be "mended" by making a bracket 0. That is no evidence."""
    assert mended.reading
    left, right = (side.symbols for side in claim.args)
    if not left & right and not any(map(is_equation, mended.setting.facts)):
        return False
    sides = mended.reading.relations[-1].args
    pending = [arg for side in sides for arg in side.args]
    brackets = []
    for term in pending:
        pending += term.args if term.op not in ("sum", "prod", "named") else ()
        brackets += [term] * (term.op == "add")
    values = _values(mended, brackets)
    return values is not None and not any(map(_vanishes, values))


def _values(trial: Trial, terms: Sequence[Term]) -> list[Array] | None:
    try:
        with np.errstate(all="ignore"):
            return list(map(Evaluator(trial.point or {}, SIZE), terms))
    except FAILURES:
        return None


def _vanishes(value: Array) -> bool:
    return not (np.abs(value) > 1e-8).any()


def _drops_terms(trial: Trial) -> bool:
    """Whether the sides differ by just one or two terms of one side, which the text may know to be 0."""
    assert trial.reading
    sides = [side.args if side.op == "add" else [side] for side in trial.reading.relations[-1].args]
    left, right = (_values(trial, side) for side in sides)
    if left is None or right is None:
        return True
    for mine, other in ((left, right), (right, left)):
        excess = sum(mine) - sum(other)
        for count in (1, 2) if len(mine) > 1 else ():
            for chosen in itertools.combinations(range(len(mine)), count):
                rest = [*other, *(term for at, term in enumerate(mine) if at not in chosen)]
                kept = any(_vanishes(np.abs(mine[chosen[0]]) - np.abs(term)) for term in rest)
                if rest[len(other) :] and not kept and _vanishes(excess - sum(mine[at] for at in chosen)):
                    return True
    return False


def _clashing(question: Question, trial: Trial) -> Answer:
    """The claim fits only if two lengths that the paper names are equal."""
    assert trial.reading
    relaxed = _answer(question._replace(known=replace(question.known, rigid=False), complete=False))
    pairs = {tuple(sorted(str(getattr(each, "name", "")) for each in pair)) for pair in trial.reading.lengths.clashes}
    equal = " and ".join(f"{first} = {second}" for first, second in sorted(pairs))
    if relaxed.state == "holds" and relaxed.statement:
        if question.complete:
            return Answer("fails", _stated(trial), doubt=doubt_about(question.claim, trial, ()))
        return Answer("fails", _stated(trial), rescues=((equal, relaxed.statement),))
    return relaxed


def _ill_formed(question: Question, trial: Trial) -> Answer:
    """No kinds fit. It is an error if a transpose or a swap inside one side gives an identity."""
    claim = question.claim
    if trial.unread or not question.thorough:
        raise trial.unread or Unread(MISFIT)
    options = dict(question.known.options)
    scalars = [name for name in sorted(claim.symbols) if options[name][0][0] == SCALAR]
    widest = {name: sum(kind for kind, _ in kinds) for name, kinds in options.items()}
    repairs = []
    for change, edited in _candidates(claim, scalars):
        whole_side = change.kind == "transpose" and len(change.path) == 1  # a row written for a column
        if change.kind not in ("transpose", "swap", "reverse") or whole_side or not kinds_of(edited, widest):
            continue
        mended = search(edited, question.facts, question.known)[-1]
        if mended.holds and _is_believable(claim, mended) and edits.balance(edited, frozenset(scalars)):
            repairs.append((Repair(change, mended.setting.facts, _stated(mended)), mended))
    if not repairs:
        raise Unread(MISFIT)
    repair, mended = repairs[0]
    assert mended.reading
    doubt = doubt_about(mended.setting.expanded(mended.setting.claim), mended, repair.facts)
    stated = Statement((), misfit(_misfit_said(claim, {**widest, **mended.reading.kinds})))
    return Answer("fails", stated, repair.facts, doubt, repairs=tuple(repair for repair, _ in repairs))


def _misfit_said(claim: Tree, kinds: dict[Symbol, int]) -> str:
    """Names the innermost operation that does not fit."""
    part = claim
    while inner := next((arg for arg in part.args if arg.op != "row" and not kinds_of(arg, kinds)), None):
        part = inner
    found = [WORDS[each[0]] for arg in part.args if arg.op != "row" and (each := members(kinds_of(arg, kinds)))]
    if part.op == "mul":
        return " times ".join(word for word in found if word != WORDS[SCALAR]) + " has no meaning"
    if part.op in ("add", "relation"):
        return f"it {'adds' if part.op == 'add' else 'compares'} {' and '.join(dict.fromkeys(found))}"
    return "its shapes do not fit"


def holds_under(claim: Tree, facts: Sequence[Tree], known: Known) -> bool:
    try:
        return search(claim, facts, known)[-1].holds
    except Unread:
        return False
