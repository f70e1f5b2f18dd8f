"""Makes a link of an answer: its place, its context, its edits, and any reason in the text why it is no error."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lemmata.language.core.expr import Prop
from lemmata.language.core.node import Op
from lemmata.reader.claims import Edit, Link, Relation, Rescue
from lemmata.reader.context import special
from lemmata.reader.context.facts import is_equation
from lemmata.reader.context.scope import Scopes
from lemmata.reader.context.steps import Side, Step, location_of
from lemmata.reader.context.words.roles import Role
from lemmata.reader.excuses import by_remarks, by_special_case
from lemmata.reader.formula.tree import drawn, is_analytic, typeset
from lemmata.reader.patches import patch, typed
from lemmata.reader.questions import Asker, Posed
from lemmata.reader.source.document import Token
from lemmata.reader.triage.answers import Answer, Repair
from lemmata.reader.triage.edits import adds_minus, is_clumsy
from lemmata.reader.triage.search import holds_under

_MOST_EDITS = 2


class Linker:
    def __init__(self, texts: Mapping[str, str], scopes: Scopes, asker: Asker) -> None:
        self.texts, self.scopes, self.asker = texts, scopes, asker
        self.transpose = self._transpose(scopes.found.steps)
        self.ids: Counter[str] = Counter()
        self.blamed: dict[Side, int] = {}  # sides that an error was found in, with its line
        self.to_edit: dict[
            Side, int
        ] = {}  # by a link's left side: whether it (0) or the right one (1) is likelier wrong

    def _transpose(self, steps: Sequence[Step]) -> str:
        """How the author writes one."""
        for side in (side for step in steps for side in (step.left, step.right)):
            for part in side.tree.walk() if side.tree else ():
                if part.op == "T" and (place := typed(side.tokens, part.script, self.texts)):
                    return self.texts[side.tokens[part.script[0]].file][slice(*place)]
        return r"^\top"

    def described(self, step: Step, left: Side) -> Relation:
        tokens = [*left.tokens, step.sign, *step.right.tokens]
        written = " ".join(filter(None, map(self._written, (left.tokens, (step.sign,), step.right.tokens))))
        return Relation("definition", location_of(tokens), written, typeset(token.text for token in tokens))

    def _written(self, tokens: Sequence[Token]) -> str:
        place = typed(tokens, (0, len(tokens)), self.texts)
        if not place:
            return typeset(token.text for token in tokens)
        return " ".join(self.texts[tokens[0].file][slice(*place)].split())

    def link(self, posed: Posed, found: Answer) -> Relation:
        assert found.statement
        step, context = posed.step, posed.context
        doubt = found.doubt or self._excuse(posed, found)
        if doubt and posed.lacking:
            doubt = f"the context is declared complete, but {posed.lacking}"
        edits = self._edits(posed, found.repairs)
        line = edits[0].location.first if edits else step.sign.line
        unexplained = posed.alike and not found.repairs and not found.rescues
        if found.state == "holds" or unexplained or any(repair.change.path[:1] == (1,) for repair in found.repairs):
            self.to_edit[step.right] = int(found.state == "holds")
        if found.state == "fails" and not doubt:
            self.blamed[step.right] = line
        used = list({fact.tree: fact for fact in reversed(context.facts) if fact.tree in found.facts}.values())
        symbols = posed.claim.symbols.union(*(fact.tree.symbols for fact in used))
        cues = [
            fact.cue for fact in (*(context.shapes[name] for name in sorted(symbols & context.shapes.keys())), *used)
        ]
        described = self.described(step, posed.left)
        name = f"{described.location.file}:{step.sign.line}"
        self.ids[name] += 1
        link = Link(
            name if self.ids[name] == 1 else f"{name}.{self.ids[name]}",
            given=[Prop(node) for node in found.statement.given],
            then=Prop(found.statement.then),
            source=f"{described.location.file}:{line}",
            partial=doubt,
            location=described.location,
            line=line,
            written=described.written,
            context=tuple(
                sorted(dict.fromkeys(cue for cue in (*cues, *posed.cues) if cue.text), key=lambda cue: cue.location)
            ),
            rescues=tuple(Rescue(*each) for each in found.rescues),
            edits=tuple(edits),
        )
        return described._replace(kind="link", link=link)

    def _edits(self, posed: Posed, repairs: Sequence[Repair]) -> list[Edit]:
        """A side that follows from the one before it is likely right, and one that does not is likely wrong."""
        likely = self.to_edit.get(posed.left)
        edits: list[Edit] = []
        for repair in [each for each in repairs if each.change.path[:1] == (likely,)] or repairs:
            if edits and adds_minus(posed.claim, repair.change):
                continue
            which = repair.change.path[0] if repair.change.path else 1
            side = replace((posed.left, posed.step.right)[which], tree=posed.claim.args[which])
            if made := patch(side, posed.step.sign, repair.change, self.texts, self.transpose):
                edits.append(Edit(*made, repair.statement, is_clumsy(posed.claim, repair.change)))
        edits = list({edit.after: edit for edit in edits}.values())
        first, spare = edits[:_MOST_EDITS], [edit for edit in edits[_MOST_EDITS:] if not edit.clumsy]
        if all(edit.clumsy for edit in edits):
            return [edit._replace(clumsy=False) for edit in first]
        return first + spare[: sum(edit.clumsy for edit in first)]

    def _excuse(self, posed: Posed, found: Answer) -> str:
        """Why a failure is no error after all, by what the text around it says."""
        step, claim = posed.step, posed.claim
        if posed.unsure:
            return posed.unsure
        if posed.condition:
            return "it may be a condition, and no claim"
        if step.role is Role.DENIED or step.loose:
            return "the words around it may limit or deny it"
        if posed.peeled and found.statement and found.statement.then.op is not Op.MISFIT:
            return "its sides differ inside an operator whose meaning is unknown"
        if posed.left in self.blamed and (not found.repairs or any(r.change.path[:1] == (0,) for r in found.repairs)):
            return f"its left side is the one found wrong at line {self.blamed[posed.left]}"
        if posed.unclassed:
            return f"the meaning of {posed.unclassed[0]} is unknown"
        if found.state == "fails" and (said := by_remarks(self.scopes.found, posed, self.asker.known(posed))):
            return said
        if found.clash:
            return ""
        mended = found.repairs[0].facts if found.repairs else ()
        symbols = claim.symbols.union(*(fact.symbols for fact in mended))
        fails = found.state == "fails" and found.statement and found.statement.then.op is not Op.MISFIT
        if fails and (said := special.doubt(self.scopes.found, step.place, symbols, posed.context)):
            return said
        if posed.complete:
            return ""
        needed = [fact for fact in posed.context.facts if is_equation(fact.tree) and fact.tree in mended]
        # An inverse transform cannot define what the transform is defined by.
        inverts = not step.varied and any(
            is_analytic(fact.tree) and claim.args[0].symbols <= fact.tree.args[1].symbols for fact in needed
        )
        if not posed.follows and not inverts and any(fact.place.sentence != step.place.sentence for fact in needed):
            return "it may set something anew"
        others = self.scopes.elsewhere(step, claim.symbols, posed.context.facts, later=bool(needed))
        others = [other for other in others if drawn(claim).isdisjoint(other.tree.symbols)]
        known, facts = self.asker.known(posed, others), [fact.tree for fact in posed.context.facts]
        other = next((other for other in others if holds_under(claim, (other.tree, *facts), known)), None)
        if other:
            return f"it holds by {other.cue.text}, at line {other.cue.location.first}"
        return by_special_case(posed, found.repairs, self.asker.known(posed)) if fails else ""
