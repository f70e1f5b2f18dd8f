"""Decides what to hand to the engines for one claim, and whether its failure would be an error.

An equation is an error only if it fails under every reading, no usual hypothesis rescues it, and one small edit turns
it into a real identity. That edit is the evidence that we read the line as its author meant it.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace

from lemmata.language.core.errors import SpecError
from lemmata.reader.context.facts import defines, is_equation
from lemmata.reader.formula.tree import (
    AT_A_POINT,
    UNKNOWN_NOTATION,
    Tree,
    Unread,
    has_functions,
    has_limits,
    has_means,
    is_zero,
)
from lemmata.reader.meaning.kinds import WORDS
from lemmata.reader.meaning.points import Seems
from lemmata.reader.triage.answers import LACKS_CONTEXT, Answer, Question, Repair
from lemmata.reader.triage.convergence import convergence
from lemmata.reader.triage.doubts import doubt_about
from lemmata.reader.triage.edits import applied, at
from lemmata.reader.triage.functions import function_rescues, tight_repairs
from lemmata.reader.triage.misfits import ill_formed
from lemmata.reader.triage.repairs import drops_terms, find_repairs, same_symbols
from lemmata.reader.triage.rescues import Found, listed, rescues
from lemmata.reader.triage.search import all_facts, closed, search, widest
from lemmata.reader.triage.trials import Setting, Trial, at_even_size, at_points, fitted, pruned, tried

_MOST_READINGS = 40
_SPECIAL = frozenset(["unit", "imaginary", "normal", "modulus", "phase", "skew"])  # of a complex number or matrix


@functools.lru_cache(maxsize=20_000)
def answer(question: Question) -> Answer:
    try:
        return _answer(question)
    except Unread as unread:
        return Answer("unread", unread=unread.with_traceback(None))
    except SpecError as error:  # such as a limit of a sum that is not whole
        return Answer("unread", unread=Unread(UNKNOWN_NOTATION, str(error).splitlines()[0]))


@functools.lru_cache(maxsize=20_000)
def holding(question: Question | None) -> Answer | None:
    """The answer, if the claim seems to hold. It spares the search for repairs."""
    try:
        trial = search(question.claim, question.facts, question.known)[-1] if question else None
        return _held(question, trial) if question and trial and trial.holds else None
    except (Unread, SpecError):
        return None


def _held(question: Question, trial: Trial) -> Answer:
    found = Answer("holds", trial.statement(), trial.setting.facts)
    found = _completed(question, trial, found) if question.complete else found
    return replace(found, rescues=tuple((each.text, each.trial.statement()) for each in convergence(trial)))


def under_all(question: Question) -> Trial | None:
    """The claim under every fact that bears on it, if they fit together."""
    facts = all_facts(question.claim, question.facts)
    try:
        trial = tried(question.claim, facts, question.known)
        return trial if trial.fits and len(trial.setting.facts) == len(facts) and trial.statement() else None
    except (Unread, SpecError):
        return None


def _answer(question: Question) -> Answer:
    claim, facts, known = question.claim, question.facts, question.known
    trials = search(claim, facts, known)
    if trials[-1].holds:
        return _held(question, trials[-1])
    readable = [trial for trial in trials if trial.reading]
    if not readable:
        found = ill_formed(question, trials[0])
        if known.complex:
            return replace(found, doubt=found.doubt or "its marks may have been misread")
        return replace(found, doubt=found.doubt or "a gradient may be a row") if has_functions(claim.symbols) else found
    if not any(trial.fits for trial in readable):
        return _clashing(question, readable[0])
    fitting = [trial for trial in readable if trial.fits]
    if not _is_about_functions(question) or has_means(claim):
        return _failing(question, fitting)
    return _about_functions(question, fitting[0], _failing(question, fitting) if claim.data == "=" else None)


def _is_about_functions(question: Question) -> bool:
    facts = closed(question.claim, (), question.facts)
    return has_functions(question.claim.symbols.union(*(fact.symbols for fact in facts)))


def _about_functions(question: Question, first: Trial, algebraic: Answer | None) -> Answer:
    """A failure under all that is stated of its functions. `algebraic` is what was found for an equation."""
    claim = question.claim
    stationary = [
        fact for fact in question.facts if is_equation(fact) and fact.args[0].op in AT_A_POINT and is_zero(fact.args[1])
    ]
    for equations in dict.fromkeys((tuple(stationary), ())):
        if (
            whole := tried(claim, closed(claim, equations, question.facts), question.known, first.setting.variant)
        ).point:
            break
    if not whole.fits or whole.seems is Seems.UNKNOWN:
        return replace(algebraic or Answer("fails", first.statement(), first.setting.facts), doubt=LACKS_CONTEXT)
    if whole.holds:
        whole = pruned(whole, kept=lambda fact: claim.data != "=" and not is_equation(fact))
        return Answer("holds", whole.statement(), whole.setting.facts)
    said = tuple((each.text, each.trial.statement()) for each in function_rescues(whole))
    if algebraic and (algebraic.repairs or algebraic.rescues) and not said:
        return algebraic
    if algebraic:  # an edit that rests on a rule from afar is worth showing, though it is no evidence
        repairs = find_repairs(question._replace(close=frozenset(question.facts)), [whole])
    else:
        repairs = tight_repairs(whole)
    failing = Answer("fails", whole.statement(), whole.setting.facts, LACKS_CONTEXT, said, tuple(repairs))
    return _completed(question, whole, failing) if question.complete else failing


def _failing(question: Question, trials: Sequence[Trial]) -> Answer:
    claim, hints = question.claim, dict(question.hints)
    conditions = closed(claim, (), question.facts, definitions=False)
    shown = tried(claim, conditions, question.known, trials[0].setting.variant)
    shown = shown if shown.point else trials[0]
    told = frozenset().union(*(fact.symbols for fact in question.close))
    plain = not any(name.opaque for name in (claim.args[0].free ^ claim.args[1].free) - told)
    # Many edits make an inequality hold, so one that does says little.
    repairs = find_repairs(question, trials) if question.complete or (plain and claim.data == "=") else []
    if repairs and (under := _under(question, repairs[0].facts, repairs[0].variant)).seems is not Seems.TRUE:
        shown, doubt = under, _doubt(under, trials, repairs[0])
    else:
        repairs, doubt = [], doubt_about(claim, shown, ()) if _is_a_wrong_number(shown, trials) else LACKS_CONTEXT
    direct = widest([trial for trial in trials if not any(map(is_equation, trial.setting.others))])[:1]
    found: list[Found] = []
    for trial in ([shown] if repairs else []) + (direct if plain else []):
        found += () if any(each.plausible for each in found) else rescues(trial, hints)
    if found and not repairs:  # show it under the equations that the rescue needs too
        stated = [fact for fact in found[0].trial.setting.facts if fact in question.facts]
        shown = _under(question, stated, found[0].trial.setting.variant)
    found += [] if repairs else convergence(shown)
    if any(each.plausible for each in found) and not question.complete:
        doubt = doubt or "a usual hypothesis would make it true"
    if special := sorted(name for name in question.known.complex if hints.get(name.letter, frozenset()) & _SPECIAL):
        doubt = doubt or f"more may be said of {special[0]} than was read"
    if not doubt or (not repairs and not found and same_symbols(claim)):
        other = _other_reading(shown, strict=not doubt)
        if isinstance(other, Trial):
            found.append(Found(_kinds_said(shown, other), other, True))
        doubt = doubt or (LACKS_CONTEXT if isinstance(other, Trial) else other)
    said = {each.text: each.trial.statement() for each in found if doubt}
    failing = Answer("fails", shown.statement(), shown.setting.facts, doubt, tuple(said.items()), tuple(repairs))
    return _completed(question, shown, failing) if question.complete else failing


def _is_a_wrong_number(trial: Trial, trials: Sequence[Trial]) -> bool:
    """No context bears on the value of a limit that has no symbols, so it needs no edit. A logarithm's base would."""
    claim = trial.setting.claim
    closed_form = has_limits(claim) and claim.data == "=" and not claim.free
    logarithm = any(part.op == "function" and part.data == "log" for part in claim.walk())
    return closed_form and not logarithm and all(each.seems is Seems.FALSE for each in (trial, *trials))


def _under(question: Question, needed: Sequence[Tree], variant: str) -> Trial:
    """The claim as written, under some facts and under the conditions that a witness should respect."""
    facts = closed(question.claim, list(filter(is_equation, needed)), question.facts, definitions=False)
    trial = tried(question.claim, facts, question.known, variant)
    return trial if trial.point else tried(question.claim, needed, question.known, variant)


def _doubt(trial: Trial, trials: Sequence[Trial], repair: Repair) -> str:
    """Why a claim that has a repair may still be right."""
    claim = trial.setting.claim
    if claim.data != "=":
        return LACKS_CONTEXT
    if any(each.seems is Seems.MIXED for each in trials) or trial.seems is not Seems.FALSE:
        return "it holds at some points, so it may rest on a sign or a range"
    if (
        at(claim, repair.change.path).op == "kron"
        and repair.change.kind == "swap"
        and any(part.op == "vec" for part in claim.walk())
    ):
        return "its vec may stack rows"
    if drops_terms(trial):
        return "it drops a term, which may be known to vanish"
    return doubt_about(trial.setting.expanded(claim), trial, repair.facts)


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
            return "it may hold in two dimensions, for square matrices or for even numbers"
    return "it has readings that were not tried" if len(readings) > _MOST_READINGS else ""


def _kinds_said(first: Trial, other: Trial) -> str:
    assert first.reading and other.reading
    changed = {name: kind for name, kind in other.reading.kinds.items()
               if name in other.reading.shapes and kind != first.reading.kinds.get(name)}  # fmt: skip
    groups = {kind: sorted(name for name in changed if changed[name] == kind) for kind in sorted(set(changed.values()))}
    plurals = {kind: WORDS[kind][2:].replace("matrix", "matrice") + "s" for kind in groups}
    return " and ".join(listed(names, f"is {WORDS[kind]}", f"are {plurals[kind]}") for kind, names in groups.items())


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
    if isinstance(other, Trial) or (
        found.state == "holds" and claim.data == "=" and trial.setting.facts != whole.setting.facts
    ):
        return replace(found, doubt=found.doubt or LACKS_CONTEXT)
    if doubt := doubt or other:
        return replace(found, doubt=doubt)
    return replace(found, statement=whole.statement(), facts=whole.setting.facts, doubt="", rescues=())


def _is_unambiguous(trial: Trial) -> bool:
    return len(list(itertools.islice(trial.setting.readings(), 2))) == 1


def _clashing(question: Question, trial: Trial) -> Answer:
    """The claim fits only if two lengths that the paper names are equal."""
    assert trial.reading
    claim = question.claim
    relaxed = _answer(question._replace(known=replace(question.known, rigid=False), complete=False))
    if question.firm or question.complete:
        fitting = tuple(
            repair
            for repair in relaxed.repairs
            if fitted(Setting(applied(claim, repair.change), repair.facts, question.known, repair.variant)).fits
        )
        doubt = "its shapes may fit in another way" if _may_fit(trial) else doubt_about(claim, trial, ())
        return Answer("fails", trial.statement(), doubt=doubt, repairs=fitting, clash=True)
    if relaxed.state == "holds" and relaxed.statement:
        pairs = {
            tuple(sorted(str(getattr(each, "name", "")) for each in pair)) for pair in trial.reading.lengths.clashes
        }
        equal = " and ".join(f"{first} = {second}" for first, second in sorted(pairs))
        return Answer("fails", trial.statement(), rescues=((equal, relaxed.statement),))
    return relaxed


def _may_fit(trial: Trial) -> bool:
    """Whether some other reading has no clash, or a length comes from the subscript of an identity."""
    sized = any(part.op in ("eye", "zero", "ones") and part.data for part in trial.setting.claim.walk())
    return sized or any(not reading.lengths.clashes for reading in trial.setting.readings())
