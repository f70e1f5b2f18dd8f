"""Goes through a document once, sentence by sentence, and collects its relations and its facts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from lemmata.reader.claims import Cue
from lemmata.reader.context import analysis, phrases, remarks, special
from lemmata.reader.context.chance.survey import ChanceSurveyor, is_about_chance, normal_cdfs
from lemmata.reader.context.facts import Fact, Place
from lemmata.reader.context.functions.heads import Names
from lemmata.reader.context.functions.survey import FunctionSurveyor
from lemmata.reader.context.inventory import Convention, Gap, Inventory
from lemmata.reader.context.phrases import Mention
from lemmata.reader.context.relations import Collector, latex_of, letters_in
from lemmata.reader.context.steps import Sides, Step
from lemmata.reader.context.words import narrowing
from lemmata.reader.context.words.roles import Role, concludes, role_after
from lemmata.reader.context.words.tone import Tone, tone, turns, without_neutral
from lemmata.reader.formula.clean import clean
from lemmata.reader.formula.notation import notation
from lemmata.reader.formula.tree import Tree
from lemmata.reader.source.document import Directive, Document, Formula, Note, Reference, Sentence

_HINTS = re.compile(
    r"\b(unit|normali[sz]|orthonormal|eigenvec|sphere|diagonal|commut|circulant|rotation|degree|skew|project|idempot"
    r"|hat matri|imaginary|normal\b|modulus|phase|eigenvalue|singular value|permutation|orthogonal|stochastic"
    r"|real(?![a-z]| (?:and imag|part)))",
    re.IGNORECASE,
)
_EXPLAINING = re.compile(r"\W*(here|where|in (the above|which|this)|above)\b", re.IGNORECASE)
_ANY_NORM = re.compile(r"(\\\||\\lVert|\|\|)\\cdot(\\\||\\rVert|\|\|)")
_NORMS = {"F": r"frobenius", "2": r"euclid|spectral|operator|two-norm|2-norm|\\ell[_^]\{?2"}
# What gives an operation a meaning that we cannot follow, in a sentence's words followed by its formulas.
_REDEFINED = {
    "log": r"\blog\w* .*\bbase[ -](2|two|10|ten)\b|\bbase[ -](2|two|10|ten) log",
    "vec": r"^(?=.*vec)(?=.*\b((stack|concatenat)\w* (\w+ )?rows\b|row[ -](major|wise|by row)))",
    "times": r"\b(cross|vector) products?\b|\btorque",
    "hadamard": r"khatri|\bface-splitting",
    "inner": r"\b(lorentz\w*|minkowski|indefinite) (inner|scalar) product|\bsymplectic form",
    "norm": r"\bbanach space",
}
_INHERITING = re.compile(r"\b(?:(?:assumptions|conditions|hypotheses|setting) (?:of|in)|as in) (?:\w+\.? )?$")
_CASE_LENGTH = 15  # sentences that "otherwise" may reach back over


def survey(document: Document) -> Inventory:
    surveyor = _Surveyor(document)
    for count, sentence in enumerate(document.sentences):
        surveyor.sentence(sentence, count)
    return surveyor.found


def _parts(document: Document) -> Iterator[str | Formula]:
    for sentence in document.sentences:
        for part in sentence.parts:
            for inner in part.parts if isinstance(part, Directive) else [part]:
                if isinstance(inner, Formula) or (isinstance(inner, str) and inner.strip()):
                    yield inner


class _Surveyor:
    def __init__(self, document: Document) -> None:
        parts = list(_parts(document))
        self.tokens = {part: clean(part.tokens) for part in parts if isinstance(part, Formula)}
        named: set[str] = set()
        factors: set[str] = set()
        self.unfinished: set[Formula] = set()
        for before, part in pairwise(parts):
            texts = [token.text for token in self.tokens[part]] if isinstance(part, Formula) else []
            if isinstance(before, str):
                named.update(texts if len(texts) == 1 and re.search(r"\bfunctions? $", before) else ())
                factors.update(texts[:1] if re.search(r"\bconstants? $", before) and "(" not in texts else ())
            elif next((text for text in texts if text not in ("&", r"\quad")), "=") in "+-" or texts[:1] in (
                [r"\times"],
                [r"\cdot"],
            ):
                self.unfinished.add(before)
        cdfs = normal_cdfs(document.sentences, self.tokens)
        known = notation(self.tokens.values())
        known = replace(known, chance=bool(cdfs) or is_about_chance(self.tokens), normal_cdfs=cdfs)
        known = replace(known, fields=analysis.fields(document.sentences, self.tokens))
        self.found = Inventory(fields=known.fields)
        names = Names(document.sentences, self.tokens)
        bare = known.bare | ((names.parameters | factors) - known.called)
        sides = Sides(
            replace(known, functions=known.functions | (named - bare), bare=bare, spaces=frozenset(names.spaces))
        )
        self.collector = Collector(self.found, sides, document.texts)
        self.functions = FunctionSurveyor(names, self.collector.describer, self.found)
        self.chance = ChanceSurveyor(self.found, sides, self.tokens) if known.chance else None
        self.skips: list[Directive] = []
        self.narrowing = "", 0  # the unread clause of the sentence before, and its paragraph
        self.asked = -_CASE_LENGTH  # the latest sentence such as "Which of these are true?"

    def sentence(self, sentence: Sentence, count: int, directed: bool = False) -> bool:
        """Gives whether all of its words were read."""
        found = self.found
        place = Place(count, sentence.paragraph, sentence.blocks, self.collector.chains)
        prose = "".join(part if isinstance(part, str) else " " for part in sentence.parts)
        mood = tone("" if directed else prose)
        self._look_back(mood, count)
        if count - self.asked < _CASE_LENGTH and (place.within("item", "statement") or count == self.asked + 1):
            mood = mood._replace(denying=True)
        if _EXPLAINING.match(prose):
            found.explaining.add(count)
        steps, facts = len(found.steps), len(found.facts)
        marked = self.functions.enter(sentence, place)
        text, mentions, models = self._formulas(sentence, place, mood, directed)
        rest = self.functions.leave(
            marked, [model for model, _ in models], facts, Gap(place, sentence.location.first, frozenset())
        )
        for said in phrases.described(text, mentions) if mentions else ():
            model, formula = models[said.mark]
            cue = Cue(f"${latex_of(self.tokens[formula])}$ {said.words}", formula.location)
            if model.role is not Role.DENIED or said.tree.op != "is":
                ended = turns(text.partition(f"⟨{said.mark}⟩")[2])
                found.add(replace(model, tree=said.tree, cue=cue, tentative=model.tentative or said.tentative or ended))
        plain = not phrases.has_unknown_words(without_neutral(rest))
        unread = self.chance.sentence(text, models, found.steps[steps:]) if self.chance and models else rest
        by_chance = not plain and not phrases.has_unknown_words(without_neutral(unread))
        narrowed = self._narrowed(text, place) if not directed else ""
        for step in found.steps[steps:]:
            step.varied, step.plain, step.narrowed = mood.varying, plain, narrowed
            step.loose = step.loose or mood.denying or mood.weakening
        analysis.note_constants(text, mentions, found.steps[steps:])
        analysis.note_approach(found.steps[steps:])
        inline = [formula for _, formula in models if not formula.environment]
        conditions = any(fact.role.sets for fact in found.facts[facts:]) or phrases.describes(text)
        if not directed and (mood.branching or (conditions and not plain) or phrases.is_read_in_part(prose)):
            letters = letters_in(token for formula in inline for token in self.tokens[formula])
            found.gaps.append(Gap(place, sentence.location.first, letters, by_chance and not mood.branching))
        if confined := special.in_words(text, mentions):
            found.confining.append(Gap(place, sentence.location.first, confined))
        if directed and by_chance:
            found.gaps.append(Gap(place, sentence.location.first, frozenset(), True))
        found.counters[count] = analysis.counters(prose, [self.tokens[formula] for formula in inline])
        formulas = [latex_of(self.tokens[formula]) for formula in inline]
        self._conventions(prose, formulas, place)
        remarks.note(found, prose, formulas, Gap(place, sentence.location.first, frozenset()))
        for hint in {word.lower() for word in _HINTS.findall(prose)}:
            found.hints.setdefault("", []).append((count, hint))
            for name in (name for each in mentions for subject in each.subjects for name in subject.symbols):
                found.hints.setdefault(name.letter, []).append((count, hint))
        return plain or by_chance

    def _narrowed(self, text: str, place: Place) -> str:
        own = next((clause for clause, words in narrowing.clauses(text) if phrases.has_unknown_words(words)), "")
        (before, paragraph), self.narrowing = self.narrowing, (own * narrowing.lasts(own), place.paragraph)
        return own or before * (paragraph == place.paragraph)

    def _look_back(self, mood: Tone, count: int) -> None:
        self.asked = count if mood.asking else self.asked
        for step in reversed(self.found.steps) if mood.retracting else ():
            if step.place.sentence < count - 1:
                break
            step.loose = True

    def _formulas(
        self, sentence: Sentence, place: Place, mood: Tone, directed: bool
    ) -> tuple[str, list[Mention], list[tuple[Fact, Formula]]]:
        """The sentence with a mark for each formula, what each one mentions, and a model for the facts about it."""
        text, words, role = "", "", Role.PLAIN
        mentions: list[Mention] = []
        models: list[tuple[Fact, Formula]] = []
        for part, following in zip(sentence.parts, (*sentence.parts[1:], ""), strict=True):
            if isinstance(part, str):
                text, words = text + part, words + part
                if turns(part):
                    self._end_assumptions(place)
            elif isinstance(part, Reference):
                self.found.references += [(place, part.label)] * (not re.search(r"\b[Ww]ithout \w+\W*$", words))
                self.found.inherited += [(place, part.label)] * bool(_INHERITING.search(words))
                text += "[ref]"
            elif isinstance(part, Directive):
                self._directive(part, sentence, place)
            else:
                last = not (isinstance(following, str) and following.startswith(","))
                role = Role.ASSUMED if directed else role_after(words, role, bool(part.environment), last)
                if role is Role.ASSUMED and part.environment and place.within("statement") and concludes(text):
                    role = Role.STATED
                now = role.settled
                if not now.sets and mood.denying:
                    now = Role.DENIED
                elif not now.sets and now is not Role.DERIVED and place.within("assumption", "definition"):
                    now = Role.ASSUMED
                one_part = now is Role.CASE and (mood.part or bool(place.within("item")))
                tentative = mood.tentative or now is Role.CLAIMED
                model = Fact(
                    Tree(""), Cue("", part.location), place, now, directed=directed, tentative=tentative, local=one_part
                )
                mentions.append(self._formula(part, model))
                text += ("⟦{}⟧" if mentions[-1].lengths else "⟨{}⟩").format(len(models))
                models.append((model, part))
                words = ""
        return text, mentions, models

    def _formula(self, formula: Formula, model: Fact) -> Mention:
        first, skips, self.skips = len(self.found.steps), self.skips, []
        mention = self.collector.formula(formula, self.tokens[formula], model, formula in self.unfinished)
        steps = self.found.steps[first:]
        for step in steps:
            step.skipped = any(_skips(directive, step, steps) for directive in skips)
        return mention

    def _end_assumptions(self, place: Place) -> None:
        """After "otherwise" or "in general", what was last assumed in the same block no longer holds."""
        for fact in reversed(self.found.facts):
            if place.sentence - fact.place.sentence > _CASE_LENGTH:
                break
            passing = fact.role in (Role.ASSUMED, Role.CASE) or fact.tree.op in ("is", "in")
            if (
                passing
                and not fact.directed
                and fact.place.within("statement", "proof") == place.within("statement", "proof")
            ):
                fact.until = min(fact.until, self.collector.chains)

    def _conventions(self, prose: str, formulas: Sequence[str], place: Place) -> None:
        said = " ".join([prose, *formulas])
        if any(map(_ANY_NORM.fullmatch, formulas)) and "norm" in prose:
            kinds = [kind for kind, words in _NORMS.items() if re.search(words, said.lower())]
            self.found.conventions.append(Convention(place, "norm", "either" if kinds[1:] else "".join(kinds)))
        for op, pattern in _REDEFINED.items():
            if re.search(pattern, said, re.IGNORECASE):
                self.found.conventions.append(Convention(place, op, ""))

    def _directive(self, directive: Directive, sentence: Sentence, place: Place) -> None:
        found = self.found
        if directive.kind == "skip":
            self.skips.append(directive)
        elif directive.kind == "complete":
            found.complete.append(place)
        else:
            gaps, steps, skips, self.skips = len(found.gaps), len(found.steps), self.skips, []
            facts = len(found.facts) + len(found.chance)
            plain = self.sentence(replace(sentence, parts=directive.parts), place.sentence, directed=True)
            self.skips = skips
            del found.steps[steps:]
            words = " ".join(part for part in directive.parts if isinstance(part, str))
            whole = plain and not phrases.is_read_in_part(words)
            whole = whole and all(gap.by_chance for gap in found.gaps[gaps:])
            if len(found.facts) + len(found.chance) == facts or not whole:
                found.notes.append(Note(directive.location, "This `given` could not be read in full."))
                tokens = (token for part in directive.parts if isinstance(part, Formula) for token in self.tokens[part])
                found.gaps.append(Gap(place, directive.location.first, letters_in(tokens)))


def _skips(directive: Directive, step: Step, steps: list[Step]) -> bool:
    """A `skip` inside a display is about the row on its line, or else the next."""
    if not directive.inside:
        return True
    later = [each.right_lines[0] for each in steps if each.right_lines[1] >= directive.location.first]
    return bool(later) and step.right_lines[0] == min(later)
