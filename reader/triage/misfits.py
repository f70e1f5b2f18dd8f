"""A claim whose shapes fit under no reading."""

from __future__ import annotations

from lemmata.language.core.construct import misfit
from lemmata.language.statement import Statement
from lemmata.reader.formula.tree import MISFIT, Symbol, Tree, Unread
from lemmata.reader.meaning.kinds import SCALAR, WORDS, kinds_of, members
from lemmata.reader.triage import edits
from lemmata.reader.triage.answers import Answer, Question, Repair
from lemmata.reader.triage.doubts import doubt_about
from lemmata.reader.triage.repairs import candidates, is_believable
from lemmata.reader.triage.search import search
from lemmata.reader.triage.trials import Trial


def ill_formed(question: Question, trial: Trial) -> Answer:
    """No kinds fit. It is an error if a transpose or a swap inside one side gives an identity."""
    claim = question.claim
    if trial.unread:
        raise trial.unread
    options = dict(question.known.options)
    scalars = [name for name in sorted(claim.symbols) if options[name][0][0] == SCALAR]
    any_kind = {name: sum(kind for kind, _ in kinds) for name, kinds in options.items()}
    repairs = []
    for change, edited in candidates(claim, scalars):
        whole_side = change.kind == "transpose" and len(change.path) == 1  # a row written for a column
        if change.kind not in ("transpose", "swap", "reverse") or whole_side or not kinds_of(edited, any_kind):
            continue
        mended = search(edited, question.facts, question.known)[-1]
        if mended.holds and is_believable(claim, mended) and edits.balance(edited, frozenset(scalars)):
            repairs.append((Repair(change, mended.setting.facts, mended.statement()), mended))
    if not repairs:
        raise Unread(MISFIT)
    repair, mended = repairs[0]
    assert mended.reading
    doubt = doubt_about(mended.setting.expanded(mended.setting.claim), mended, repair.facts)
    stated = Statement((), misfit(_misfit_said(claim, {**any_kind, **mended.reading.kinds})))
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
