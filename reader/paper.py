"""From a document to its relations, each a link to check, a definition, or unread."""

from __future__ import annotations

from lemmata.reader import growth
from lemmata.reader.chance import ChanceJudge
from lemmata.reader.claims import Paper, Relation
from lemmata.reader.context.facts import defines, is_equation, relation
from lemmata.reader.context.scope import Scopes
from lemmata.reader.context.steps import Side, Step
from lemmata.reader.context.survey import survey
from lemmata.reader.context.words.roles import Role
from lemmata.reader.formula.chains import CHECKED, DEFINING
from lemmata.reader.formula.tree import (
    FAULT,
    FUNCTION,
    UNKNOWN_RELATION,
    UNKNOWN_TERM,
    Unread,
    has_infinity,
    has_limits,
)
from lemmata.reader.links import Linker
from lemmata.reader.meaning.indices import has_folds
from lemmata.reader.questions import Asker, Posed, is_name
from lemmata.reader.source.document import Document
from lemmata.reader.triage.answers import Answer
from lemmata.reader.triage.judge import answer, holding


def read(document: Document) -> Paper:
    found = survey(document)
    scopes = Scopes(found)
    asker = Asker(scopes)
    reader = _Reader(scopes, asker, Linker(document.texts, scopes, asker))
    relations = tuple(map(reader.relation, found.steps))
    notes = (*document.notes, *found.notes)
    return Paper(document.root, document.title, relations, notes, tuple(document.texts), document.folder)


class _Reader:
    def __init__(self, scopes: Scopes, asker: Asker, linker: Linker) -> None:
        self.scopes, self.asker, self.linker = scopes, asker, linker
        self.chance = ChanceJudge(asker)

    def relation(self, step: Step) -> Relation:
        described = self.linker.described(step, step.left)
        if step.skipped:
            return described._replace(kind="skipped")
        if step.sign.text in DEFINING or step.place.within("algorithm"):
            return described
        try:
            return self._after_earlier_row(step) or self._link(step, step.left) or described
        except Unread as unread:
            return described._replace(kind="unread", reason=unread.reason, detail=unread.detail)
        except Exception as error:  # one formula must not cost the whole paper
            return described._replace(kind="unread", reason=FAULT, detail=repr(error))

    def _after_earlier_row(self, step: Step) -> Relation | None:
        """Rows that repeat one left side are a chain of their right sides."""
        try:
            return self._link(step, step.earlier) if step.earlier else None
        except Unread:
            return None

    def _link(self, step: Step, left: Side) -> Relation | None:
        """None if the relation defines or assumes something. Raises `Unread`."""
        sign = step.sign.text
        if left is step.left and (about_growth := self._about_growth(step)):
            return about_growth
        if not left.tree or not step.right.tree or sign not in CHECKED:
            named = (
                left.tree
                and is_name(left.tree)
                and not (left.tree.op == "call" or left.tree.data.opaque)
                and sign == "="
            )
            if step.is_condition or (named and not step.position and step.role is not Role.DERIVED):
                return None
            raise (left.unread or step.right.unread if sign in CHECKED else None) or Unread(UNKNOWN_RELATION, sign)
        posed = self.asker.posed(step, left)
        open_question = self.chance.concerns(posed) and not self._holds_as_written(posed)
        if open_question and (decided := self.chance.decided(posed)):
            return self._by_chance(*decided)
        return self._decided(posed)

    def _about_growth(self, step: Step) -> Relation | None:
        if posed := growth.limit_claim(self.asker, step) or growth.infinite_claim(self.asker, step):
            if has_infinity(posed.claim.args[1]):
                return self.linker.link(posed, growth.with_infinity(self.asker, posed))
            return self._decided(posed) if step.approaches or self._holds_as_written(posed) else None
        if step.constants and self._holds_as_written(self.asker.posed(step, step.left)):  # for any constant
            return None
        found = growth.bounded(self.asker, step)
        return self.linker.link(*found) if found else None

    def _decided(self, posed: Posed) -> Relation | None:
        step = posed.step
        if not _is_worth_trying(posed):
            return None
        found = answer(self.asker.question(posed))
        if found.state != "holds" and found.doubt and (plain := self.asker.unconjugated(posed)):
            posed, found = (plain, held) if (held := holding(self.asker.question(plain))) else (posed, found)
        if found.state == "fails" and found.doubt:
            posed, found = self._from_the_start(posed) or (posed, found)
        if found.unread and not (posed.condition or posed.naming or posed.in_passing):
            raise Unread(found.unread.reason, found.unread.detail)
        if found.state == "holds":
            for fact in step.facts:
                fact.follows = True
            return None if _only_restates(posed, found) else self.linker.link(posed, found)
        if not found.statement or not self._is_asserted(posed, found):
            return None
        for fact in step.facts if found.repairs or (posed.alike and posed.first) else ():
            fact.withdrawn = True
        return self.linker.link(posed, found)

    def _holds_as_written(self, posed: Posed) -> bool:
        try:
            return _is_worth_trying(posed) and bool(holding(self.asker.question(posed)))
        except Unread:
            return False

    def _by_chance(self, posed: Posed, found: Answer) -> Relation | None:
        for fact in posed.step.facts:
            fact.follows, fact.withdrawn = found.state == "holds", bool(found.repairs) or not found.doubt
        return None if found.state == "holds" and _only_restates(posed, found) else self.linker.link(posed, found)

    def _from_the_start(self, posed: Posed) -> tuple[Posed, Answer] | None:
        """A relation that fails for any iterates, as one about those that follow from the first."""
        unrolled = self.asker.unrolled(posed)
        if not unrolled:
            return None
        found = answer(self.asker.question(unrolled))
        starts = {
            part.args[0].data for fact in unrolled.context.facts for part in fact.tree.walk() if part.op == "iterate"
        }
        meant = found.state == "holds" or (found.state == "fails" and starts & posed.claim.symbols)
        return (unrolled, found) if meant else None

    def _is_asserted(self, posed: Posed, found: Answer) -> bool:
        """Whether a relation that fails is a claim. Otherwise it sets something, as `Ax = b` does."""
        step, claim = posed.step, posed.claim
        derived = step.role is Role.DERIVED
        mended = found.repairs and (claim.data == "=" or posed.complete or not posed.in_passing)
        if mended or found.clash or posed.condition:
            return bool(mended or found.clash)
        if has_limits(claim) and not posed.naming and (found.rescues or not claim.free):
            return True
        if posed.first and step.length == 1 and not (posed.complete and derived):
            simple = any(not side.symbols or side.op == "symbol" for side in claim.args)
            one_sided = claim.args[0].free ^ claim.args[1].free
            new = claim.data == "=" and not has_folds([claim]) and self.scopes.introduces(step, one_sided)
            if (simple and not step.formula.environment) or (new and not posed.complete and not found.rescues):
                return False
        displayed = step.formula.environment and not posed.naming and all(side.symbols for side in claim.args)
        if found.rescues and (posed.alike or not posed.first or derived or displayed):
            return True
        if posed.naming or posed.left is not step.left:
            return False
        if opaque := sorted(name for name in claim.symbols if name.opaque):
            raise Unread(UNKNOWN_TERM, str(opaque[0]))
        if posed.unclassed and not found.rescues:
            raise Unread(UNKNOWN_TERM, f"{posed.unclassed[0]}(·)")
        displayed_bound = not posed.in_passing and (claim.data != "=" or posed.complete)
        defined = {given[0] for fact in posed.context.close if (given := defines(fact.tree))}
        consequence = not posed.in_passing and bool(defined & claim.args[0].symbols)
        return not posed.first or derived or posed.alike or displayed_bound or consequence


def _is_worth_trying(posed: Posed) -> bool:
    """A condition is tried only if it may be an identity, and `x = ...` only if something else is known of x."""
    claim, facts = posed.claim, [fact.tree for fact in posed.context.facts]
    if posed.condition:
        related = posed.alike or any(map(is_equation, facts)) or bool(claim.args[0].symbols & claim.args[1].symbols)
        return claim.data == "=" and related and not posed.naming
    if uncalled := sorted(name for name in claim.symbols if name._replace(after=FUNCTION) in claim.symbols - {name}):
        raise Unread(UNKNOWN_TERM, str(uncalled[0]))  # as in `(f + g)(x)`
    left = claim.args[0]
    known = [fact for fact in facts if is_equation(fact) or (fact.op == "in" and left.op != "symbol")]
    if posed.naming and not posed.firm and not any(left.symbols <= fact.symbols for fact in known):
        return False
    if posed.naming and posed.firm:  # even a definition must fit the declared shapes
        return True
    told = frozenset().union(*(fact.symbols for fact in facts))
    shared = claim.args[0].symbols & claim.args[1].symbols
    strange = sorted(name for name in claim.symbols - told - shared if name.opaque)
    if strange and (claim.data == "=" or not told):
        raise Unread(UNKNOWN_TERM, str(strange[0]))
    return True


def _only_restates(posed: Posed, found: Answer) -> bool:
    """Whether it holds because the text has said just that, or only at the one value that the text gave a symbol."""
    claim = posed.claim
    if claim in found.facts or relation(claim.data, *claim.args[::-1]) in found.facts:
        return True
    if posed.in_passing and len(claim.symbols) == 1 and [fact.op for fact in found.facts] == ["is"]:
        return True
    return posed.naming and any((given := defines(fact)) and not given[1].symbols for fact in found.facts)
