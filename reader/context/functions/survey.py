"""Adds to the inventory what one sentence after another says of functions, sets and minimisers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from lemmata.reader.context.facts import Fact, Place
from lemmata.reader.context.functions.facts import Describer
from lemmata.reader.context.functions.heads import Marked, Names
from lemmata.reader.context.functions.universals import generalised, variables_of
from lemmata.reader.context.inventory import Gap, Inventory
from lemmata.reader.context.phrases import has_unknown_words
from lemmata.reader.context.words.roles import Role
from lemmata.reader.context.words.tone import turns, without_neutral
from lemmata.reader.formula.tree import Tree, head, letter_of
from lemmata.reader.source.document import Sentence

_NUMBER = r"\(?[A-Z]?\d[\d.]*\)?"
_NUMBERED = re.compile(rf"\b[Aa]ssumptions? ({_NUMBER}(?:(?:,? and |, | ?[-–]+ ?| to ){_NUMBER})*)")
_ANEW = re.compile(r"\b[Ll]et ⟨(\d+)⟩ be (?!as |such|defined|given|the same|also)")
_MARKS = re.compile(r"⟨\d+⟩|\[ref\]")
# We keep only some of the meaning of these.
_READ_IN_PART = re.compile(
    r"bounded|compact|polytope|body|strictly|twice|continuously|(?<!-)coercive|non-?negative|unique"
    r"|(?<!⟩[- ])(?<!-)(strongly|smooth|lipschitz)\b(?![^⟨]{0,50}(constant|parameter|modulus) ⟨)",
    re.IGNORECASE,
)
_ABOUT_FUNCTIONS = re.compile(r"convex|smooth|lipschitz|monoton|coerciv|bounded|quadratic|linear", re.IGNORECASE)


class FunctionSurveyor:
    def __init__(self, names: Names, describer: Describer, found: Inventory) -> None:
        self.names, self.describer, self.found = names, describer, found
        found.with_formulas = names.defined.keys() - names.sums.keys()

    def enter(self, sentence: Sentence, place: Place) -> Marked:
        """Set which letters are unknown functions in a sentence, and note the assumptions that it cites by number."""
        sides, marked = self.describer.sides, self.names.marked[sentence.parts]
        if marked.formulas and (heads := self.names.at(place)) != sides.notation.heads:
            sides.notation = replace(sides.notation, heads=heads)
        self.describer.note(marked, place)
        for block in place.within("statement"):
            for listed in _NUMBERED.findall(marked.text):
                numbers = [int(each.rpartition(".")[2][:3]) for each in re.findall(r"[\d.]*\d", listed)]
                between = range(numbers[0], numbers[-1]) if re.search("[-–]|to", listed) else ()
                self.found.numbered.setdefault(block, set()).update(numbers, between)
        return marked

    def leave(self, marked: Marked, models: Sequence[Fact], first: int, gap: Gap) -> str:
        """Add the sentence's facts, after those of its formulas from `first` on. Gives the words that were not read."""
        found, notation, text = self.found, self.describer.sides.notation, marked.text
        heads = notation.heads or self.names.at(gap.place)
        if not heads:
            return _MARKS.sub(" ", text)
        variables = variables_of(marked, notation)
        for fact in found.facts[first:] if variables else ():
            if fact.role.sets and (tree := generalised(fact.tree, variables)):
                fact.tree = tree
        named = {
            mark: [each for name in subject.names for each in notation.heads_of(name)]
            for mark, subject in marked.subjects.items()
        }
        for mark in map(int, _ANEW.findall(text)):
            for each in named.get(mark, ()):
                found.add(replace(models[mark], tree=Tree("anew", [head(each)])))
        in_part = False
        for said in self.describer.said(marked):
            model, (start, end) = models[said.mark], said.span
            role = Role.DEFINED if said.tree.op != "in" and model.role is Role.PLAIN else model.role
            local = model.local or (said.general and not model.place.within("statement", "assumption"))
            if role is not Role.DENIED:
                tentative = model.tentative or turns(marked.text[end:])
                cue = model.cue._replace(text=said.words)
                found.add(replace(model, tree=said.tree, cue=cue, role=role, local=local, tentative=tentative))
                in_part = in_part or bool(_READ_IN_PART.search(marked.text, start, end))
                text = text[:start] + " " * (end - start) + text[end:]
        rest = _MARKS.sub(" ", text)
        unread = has_unknown_words(words := without_neutral(rest))
        if in_part or (unread and (any(named.values()) or _ABOUT_FUNCTIONS.search(words))):
            found.gaps.append(gap._replace(letters=frozenset(letter_of(name.rstrip("_")) for name, _, _ in heads)))
        return rest
