"""From a document to the claims in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lemmata.language.core.expr import Prop
from lemmata.language.core.node import Op
from lemmata.reader.claims import Edit, Link, Paper, Relation, Rescue
from lemmata.reader.context.facts import COMPLEX, Fact, defines, is_equation, relation
from lemmata.reader.context.roles import Role
from lemmata.reader.context.scope import Context, Scopes
from lemmata.reader.context.steps import Side, Step, location_of
from lemmata.reader.context.survey import survey
from lemmata.reader.context.usage import Usage
from lemmata.reader.formula.chains import CHECKED, DEFINING
from lemmata.reader.formula.tree import UNKNOWN_NOTATION, UNKNOWN_RELATION, UNKNOWN_TERM, Symbol, Tree, Unread, join, typeset
from lemmata.reader.patches import patch, typed
from lemmata.reader.source.document import Document
from lemmata.reader.triage.judge import LACKS_CONTEXT, Answer, Question, answer, holds_under
from lemmata.reader.triage.trials import Known

_REAL_ONLY = frozenset(["norm", "abs", "inner", "sqrt", "function", "pinv", "spectral"])


def read(document: Document) -> Paper:
    reader = _Reader(document)
    relations = tuple(map(reader.relation, reader.survey.steps))
    notes = (*document.notes, *reader.survey.notes)
    return Paper(document.root, document.title, relations, notes, tuple(document.texts), document.folder)


def peeled(left: Tree, right: Tree) -> tuple[Tree, Tree] | None:
    """If two sides differ only inside one operator of unknown meaning, such as a mean: its two operands."""
    if left.inside and right.inside and left.inside[0] == right.inside[0] and left != right:
        operands = left.inside[1], right.inside[1]
        return peeled(*operands) or operands
    if (left.op, left.data, len(left.args)) != (right.op, right.data, len(right.args)):
        return None
    differing = [pair for pair in zip(left.args, right.args, strict=True) if pair[0] != pair[1]]
    return peeled(*differing[0]) if len(differing) == 1 else None


class _Reader:
    def __init__(self, document: Document) -> None:
        self.texts = document.texts
        self.survey = survey(document)
        self.scopes = Scopes(self.survey)
        self.usage = Usage(_with_operands(self.survey.trees))
        self.transpose = self._transpose()
        self.ids: Counter[str] = Counter()
        self.blamed: dict[Side, int] = {}  # the sides that an error was found in, with its line

    def _transpose(self) -> str:
        """How the author writes a transpose."""
        for side in (step.right for step in self.survey.steps):
            for part in side.tree.walk() if side.tree else ():
                if part.op == "T" and (place := typed(side.tokens, part.script, self.texts)):
                    return self.texts[side.tokens[part.script[0]].file][slice(*place)]
        return r"^\top"

    def relation(self, step: Step) -> Relation:
        found = self._described(step, step.left)
        if step.skipped:
            return found._replace(kind="skipped")
        sign = step.sign.text
        if sign in DEFINING or step.place.within("algorithm"):
            return found
        if step.earlier and step.earlier.tree and step.right.tree:
            chained = self._judged(step, step.earlier)
            if chained.link:
                return chained
        named = bool(step.left.tree and step.left.tree.op == "symbol" and not step.left.tree.data.opaque)
        if not step.trees or sign not in CHECKED:
            condition = step.role.sets and (not step.position or step.role is not Role.DEFINED)
            if condition or (named and sign == "=" and not step.position and step.role is not Role.DERIVED):
                return found
            unread = (step.left.unread or step.right.unread) if sign in CHECKED else None
            return _unread(found, unread or Unread(UNKNOWN_RELATION, sign))
        return self._judged(step, step.left)

    def _described(self, step: Step, left: Side) -> Relation:
        tokens = [*left.tokens, step.sign, *step.right.tokens]
        written = " ".join(filter(None, map(self._written, (left.tokens, (step.sign,), step.right.tokens))))
        return Relation("definition", location_of(tokens), written, typeset(token.text for token in tokens))

    def _written(self, tokens: Sequence) -> str:  # type: ignore[type-arg]
        place = typed(tokens, (0, len(tokens)), self.texts)
        return " ".join(self.texts[tokens[0].file][slice(*place)].split()) if place else join(t.text for t in tokens)

    def _judged(self, step: Step, left: Side) -> Relation:
        assert left.tree and step.right.tree
        found = self._described(step, left)
        sides, sign = (left.tree, step.right.tree), step.sign.text
        inner = peeled(*sides) if sign == "=" else None
        claim = relation(sign, *(inner or sides))
        first = not step.position and left is step.left
        condition = step.role in (Role.ASSUMED, Role.CASE) or (step.role is Role.DEFINED and (first or sign != "="))
        naming = first and sign == "=" and bool(defines(claim)) and not inner and _is_name(claim.args[0])
        context = self.scopes.context(step, claim.symbols) if not condition else Context({}, [], set())
        opaque = sorted(name for name in claim.symbols if name.opaque)
        told = frozenset().union(*(fact.tree.symbols for fact in context.facts))
        strange = [name for name in opaque if name not in told | (claim.args[0].symbols & claim.args[1].symbols)]
        stated = not step.formula.environment and step.length == 1 and step.role is not Role.DERIVED
        if condition and (naming or sign != "=" or claim.args[0].symbols != claim.args[1].symbols):
            return found
        if naming and not any(is_equation(f.tree) and claim.args[0].data in f.tree.symbols for f in context.facts):
            return found
        if strange and (sign == "=" or not told):
            return _unread(found, Unread(UNKNOWN_TERM, str(strange[0])))
        known = self._known(claim, context)
        if known is None:
            return _unread(found, Unread(UNKNOWN_NOTATION, "complex numbers"))
        complete = self.scopes.is_complete(step.place) and not condition and step.role is not Role.DENIED
        hints = {name.letter: self.scopes.hints(step.place, name.letter) for name, _ in known.options}
        facts = tuple(fact.tree for fact in context.facts)
        derived = not first or step.role is Role.DERIVED or step.length > 1
        close = frozenset(
            fact.tree for fact in context.close if (derived and not step.varied) or fact.place.sentence == step.place.sentence
        )
        result = answer(Question(claim, facts, known, tuple(sorted(hints.items())), complete, not condition, close))
        used = [fact for fact in context.facts if fact.tree in result.facts]
        if result.state == "holds":
            restated = any(fact.tree in (claim, relation(sign, *claim.args[::-1])) for fact in used)
            restated = restated or (len(used) == 1 and len(claim.symbols) == 1 and used[0].tree.op == "is" and stated)
            restated = restated or (naming and any(not fact.tree.args[-1].symbols for fact in used))  # only at that value
            return found if restated else self._linked(found, step, left, claim, result, context, used)
        if result.unread:
            return found if condition or naming or stated else _unread(found, result.unread)
        alike = claim.args[0].symbols == claim.args[1].symbols and bool(claim.symbols)
        suspect = bool(result.repairs or (result.rescues and (alike or not first or step.role is Role.DERIVED)))
        simple = any(not side.symbols or side.op == "symbol" for side in claim.args)
        quoted = first and step.length == 1 and not result.repairs and not (complete and step.role is Role.DERIVED)
        fresh = sign == "=" and not alike and not complete and self.scopes.introduces(step, claim.symbols)
        if condition or not result.statement or (quoted and (fresh or (simple and not step.formula.environment))):
            return found
        if opaque and not suspect:
            return found if naming else _unread(found, Unread(UNKNOWN_TERM, str(opaque[0])))
        asserted = not first or step.role is Role.DERIVED or alike or (sign != "=" and not stated)
        if not suspect and (naming or left is not step.left or not asserted) and not (complete and not naming and not stated):
            return found
        if not result.doubt:
            result = replace(result, doubt=self._excuse(step, left, claim, result, context, used, complete, inner))
        for fact in step.facts if result.repairs or (alike and first) else ():
            fact.withdrawn = True
        return self._linked(found, step, left, claim, result, context, used)

    def _known(self, claim: Tree, context: Context, more: Sequence[Fact] = ()) -> Known | None:
        symbols = claim.symbols.union(*(fact.tree.symbols for fact in (*context.facts, *more)))
        declared = {name: fact.tree.data for name, fact in context.shapes.items()}
        if any(declared.get(name, (0,))[0] & COMPLEX for name in claim.symbols):
            if claim.data != "=" or any(part.op in _REAL_ONLY for part in claim.walk()):
                return None
        symbols |= {name for name in declared if name == Symbol(name.stem)}
        options = tuple((name, self.usage.options(name, declared.get(name, (0,))[0] & ~COMPLEX)) for name in sorted(symbols))
        return Known(options, tuple((name, declared[name][1]) for name in sorted(symbols) if name in declared))

    def _excuse(self, step: Step, left: Side, claim: Tree, result: Answer, context: Context, used: list[Fact],
                complete: bool, inner: object) -> str:  # fmt: skip
        """Why a failure is no error after all, by what the text around it says."""
        if step.role is Role.DENIED or (step.loose and not complete):
            return "the words around it may limit or deny it"
        if inner and result.statement and result.statement.then.op is not Op.MISFIT:
            return "its sides differ inside an operator whose meaning is unknown"
        if left in self.blamed and (not result.repairs or any(r.change.path[:1] == (0,) for r in result.repairs)):
            return f"its left side is the one found wrong at line {self.blamed[left]}"
        if complete and not self.scopes.has_gap(step.place, claim.symbols):
            return ""
        if not result.repairs or claim.data != "=":
            return "a condition on its symbols could not be read"
        others = self.scopes.elsewhere(step, claim.symbols, context.facts, later=any(map(is_equation, result.repairs[0].facts)))
        known = self._known(claim, context, others)
        facts = [fact.tree for fact in context.facts]
        for other in others if known else ():
            if known and holds_under(claim, [other.tree, *facts], known):
                return f"it holds by {other.cue.text} at line {other.cue.location.first}"
        return ""

    def _linked(self, found: Relation, step: Step, left: Side, claim: Tree, result: Answer, context: Context,
                used: list[Fact]) -> Relation:  # fmt: skip
        assert result.statement and left.tree and step.right.tree
        edits = []
        roots = peeled(left.tree, step.right.tree) if claim.data == "=" else None
        for repair in result.repairs:
            which = repair.change.path[0] if repair.change.path else 1
            side = (left, step.right)[which]
            side = replace(side, tree=roots[which]) if roots else side
            if made := patch(side, step.sign, repair.change, self.texts, self.transpose):
                edits.append((Edit(*made, repair.statement), which))
        line = edits[0][0].location.first if edits else step.sign.line
        if result.state == "fails" and not result.doubt:
            self.blamed[step.right] = line
        symbols = claim.symbols.union(*(fact.tree.symbols for fact in used))
        cues = [fact.cue for fact in (*(context.shapes[n] for n in sorted(symbols) if n in context.shapes), *used)]
        name = f"{found.location.file}:{step.sign.line}"
        self.ids[name] += 1
        link = Link(
            name if self.ids[name] == 1 else f"{name}.{self.ids[name]}",
            given=[Prop(node) for node in result.statement.given],
            then=Prop(result.statement.then),
            source=f"{found.location.file}:{line}",
            partial=result.doubt if result.state == "fails" or not result.doubt else LACKS_CONTEXT,
            location=found.location,
            line=line,
            written=found.written,
            context=tuple(sorted(dict.fromkeys(cues), key=lambda cue: cue.location)),
            rescues=tuple(Rescue(*each) for each in result.rescues),
            edits=tuple(edit for edit, _ in edits[:3]),
        )
        return found._replace(kind="link", link=link)


def _is_name(tree: Tree) -> bool:
    """Whether it can be what an equation defines: a symbol, or a plain call such as `f(x)`."""
    return tree.op == "symbol" and (not tree.data.opaque or bool(Symbol(tree.data.after[0]).letter) and "mathbb" not in tree.data.after[0])


def _with_operands(trees: Sequence[Tree]) -> list[Tree]:
    found = list(dict.fromkeys(trees))
    for tree in found:
        found += [part.inside[1] for part in tree.walk() if part.inside]
    return found


def _unread(found: Relation, unread: Unread) -> Relation:
    return found._replace(kind="unread", reason=unread.reason, detail=unread.detail)
