"""Which letters stand for an unknown function, an operator or a set, and where. Elsewhere a call is one symbol."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lemmata.reader.context.facts import Place
from lemmata.reader.context.functions.phrases import Classed, classes
from lemmata.reader.context.scope import reached
from lemmata.reader.formula.calls import is_projection, is_prox, name_at, only_name
from lemmata.reader.formula.chains import RELATIONS, split
from lemmata.reader.formula.clean import argument
from lemmata.reader.formula.notation import Heads, closing, family_of
from lemmata.reader.formula.tree import FUNCTION, OPERATOR, SET, Symbol, join, letter_of
from lemmata.reader.source.document import Directive, Formula, Sentence, Token

Tokens = Sequence[Token]
_EQUAL = frozenset(["=", ":=", r"\equiv"])
_SUBSET = (r"\subset", r"\subseteq")
_SPACE = re.compile(
    r"⟨(\d+)⟩ (?:is|be) an? (?:[a-z-]+ ){0,3}(?:Hilbert|Euclidean) space|(?:Hilbert|Euclidean) space ⟨(\d+)⟩"
)
_OF_OPERATORS = ("monotone", "strongly monotone", "cocoercive", "operator")


class Subject(NamedTuple):
    """A formula that names a function or a set, such as `f : C \\to \\mathbb{R}`."""

    names: tuple[Symbol, ...]
    gradient: bool = False
    domain: Tokens = ()
    values: Tokens = ()
    subset: bool = False


class Marked(NamedTuple):
    text: str  # a sentence, with ⟨k⟩ for its formula k
    formulas: list[Tokens]
    subjects: dict[int, Subject]
    classes: list[Classed]


def subject_of(tokens: Tokens) -> Subject | None:
    gradient = bool(tokens) and tokens[0].text == r"\nabla"
    (named, *rest), marks = split(tokens[gradient:], {":", *_SUBSET})
    names = [_function_name(part) for part in split(_without_stop(named), {","})[0]]
    if not all(names) or rest[1:]:
        return None
    found = Subject(tuple(filter(None, names)), gradient, subset=bool(marks) and marks[0].text != ":")
    if not marks or found.subset:
        return found
    domain, *values = split(rest[0], {r"\to", r"\mapsto"})[0]
    return found._replace(domain=domain, values=_without_stop(values[0])) if len(values) == 1 else None


def _without_stop(tokens: Tokens) -> Tokens:
    return tokens[:-1] if tokens and tokens[-1].text in (",", ".") else tokens


def _function_name(tokens: Tokens) -> Symbol | None:
    """The f of `f`, `f(x)` and `f(\\cdot)`."""
    name, end = name_at(tokens) or (None, 0)
    rest = [token.text for token in tokens[end:]]
    called = len(rest) == 3 and rest[::2] == ["(", ")"] and (letter_of(rest[1]) or rest[1] == r"\cdot")
    return name if called or not rest else None


def summed(tokens: Tokens) -> tuple[Symbol, ...]:
    """The functions of `f(x) + g(x)` or `f + g`. It is empty for anything else."""
    tokens = _without_stop(tokens)
    while tokens and tokens[0].text in ("(", "[", "{", r"\{") and closing(tokens, 0) == len(tokens) - 1:
        tokens = tokens[1:-1]
    parts = split(tokens, {"+"})[0]
    names = tuple(filter(None, map(_function_name, parts)))
    points = {part[-2].text if part[-1].text == ")" else "" for part in parts if part}
    return names if len(names) == len(parts) and len(points) == 1 else ()


def sentences_in(sentence: Sentence) -> Iterator[tuple[object, ...]]:
    """Its own parts, and those of its `given` comments."""
    yield sentence.parts
    yield from (part.parts for part in sentence.parts if isinstance(part, Directive) and part.parts)


class Names:
    """One look through the whole paper, before any formula is parsed."""

    def __init__(self, sentences: Sequence[Sentence], tokens: Mapping[Formula, Tokens]) -> None:
        self.marked: dict[tuple[object, ...], Marked] = {}
        self.called: set[str] = set()
        self.differentiated: set[str] = set()
        self.sets: set[str] = set()
        self.spaces: set[str] = set()
        self.containing: set[str] = set()  # something is said to be in them
        self.projected: set[str] = set()
        self.declared: dict[str, tuple[str, ...]] = {}  # functions and operators, by their arrows
        self.classed: dict[str, list[int]] = defaultdict(list)  # the sentences that give each a class
        self.defined: dict[str, list[Place]] = defaultdict(list)  # where each is given by a formula
        self.parameters: set[str] = set()  # the letters of the classes' constants
        self.sums: dict[str, tuple[Symbol, ...]] = {}
        places = [Place(count, each.paragraph, each.blocks, 0) for count, each in enumerate(sentences)]
        for sentence, place in zip(sentences, places, strict=True):
            for part in (part for parts in sentences_in(sentence) for part in parts if isinstance(part, Formula)):
                self._scan(tokens[part], place)
        for count, sentence in enumerate(sentences):
            for parts in sentences_in(sentence):
                self.marked[parts] = self._mark(parts, tokens, count)
        self.sets |= self.projected & self.containing
        # A Lipschitz σ may act entry by entry, unless its arrow or a gradient says what its values are.
        self.classed = {name: said for name, said in self.classed.items() if self._kind(name)}
        self.sums = {
            name: parts
            for name, parts in self.sums.items()
            if all(family_of(part) in self.classed and family_of(part) != name for part in parts)
        }

    def _kind(self, name: str) -> tuple[str, ...]:
        return FUNCTION if name in self.differentiated else self.declared.get(name, ())

    def _scan(self, tokens: Tokens, place: Place) -> None:
        texts = [token.text for token in tokens] + [""]
        for at, text in enumerate(texts):
            if text == "(" and (call := _call_before(tokens, at)):
                self._note_call(tokens, *call, at, place)
            elif text == r"\in" and (named := name_at(tokens, at + 1)):
                self.containing.add(family_of(named[0]))
            elif text == "_" and at and (is_projection(texts[at - 1]) or is_prox(texts[at - 1])):
                below = argument(tokens, at + 1)[0]
                if is_prox(texts[at - 1]):
                    self.called.update(token.text for token in below if letter_of(token.text))
                elif name := only_name(below):
                    self.projected.add(family_of(name))
                    self.containing.update([family_of(name)] * texts[at - 1].startswith(r"\operatorname"))
        subject = subject_of(tokens) if ":" in texts else None
        for name in subject.names if subject and subject.values and not subject.gradient else ():
            assert subject
            values = [token.text for token in subject.values]
            alike = values == [token.text for token in subject.domain] and values != [r"\mathbb{R}"]
            self.called.add(family_of(name))
            if alike or "^" not in values:
                self.declared.setdefault(family_of(name), OPERATOR if alike else FUNCTION)
        sides, signs = split(tokens, _EQUAL) if "+" in texts and len(texts) < 30 else ([], [])
        if len(signs) == 1 and (name := only_name(sides[0])) and (parts := summed(sides[1]))[1:]:
            self.sums[family_of(name)] = parts

    def _note_call(self, tokens: Tokens, name: Symbol, start: int, opening: int, place: Place) -> None:
        key, end = family_of(name), closing(tokens, opening)
        before = tokens[start - 1].text if start else ""
        self.called.add(key)
        if before == r"\nabla":
            self.differentiated.add(key)
        if end + 1 >= len(tokens) or tokens[end + 1].text not in _EQUAL or before in ("+", "-"):
            return
        point = [token.text for token in tokens[opening + 1 : end]]
        value = split(tokens[end + 2 :], {",", "\\\\", *RELATIONS})[0][0]
        words = {token.text for token in value}
        if len(parts := summed([token for token in value if token.text != r"\}"])) > 1:
            self.sums[key] = parts
        indexed = any(
            split(value[at + 1 : at + 2], {"_"})[1] for at, each in enumerate(value) if each.text == name.stem
        )
        formula = len(value) > 1 and point[:1] and point[0] in words and (name.stem not in words or indexed)
        if formula and (before != r"\nabla" or len(point) == 1) and not words & {r"\min", r"\inf"}:
            self.defined[key].append(place)

    def _mark(self, parts: Sequence[object], tokens: Mapping[Formula, Tokens], count: int) -> Marked:
        text, formulas = "", list[Tokens]()
        for part in parts:
            if isinstance(part, Formula):
                # A stop that ends an inline formula belongs to its sentence.
                whole = tokens[part]
                formulas.append(whole if part.environment else _without_stop(whole))
                text += f"⟨{len(formulas) - 1}⟩" + "".join(token.text for token in whole[len(formulas[-1]) :])
            elif not isinstance(part, Directive):
                text += part if isinstance(part, str) else "[ref]"
        subjects = {mark: found for mark, each in enumerate(formulas) if len(each) < 40 and (found := subject_of(each))}
        for match in _SPACE.finditer(text):
            self.spaces.add(join(token.text for token in formulas[int(match[1] or match[2])]))
        said = classes(text, subjects)
        for each in said:
            if each.parameter is not None and formulas[each.parameter]:
                self.parameters.add(formulas[each.parameter][0].text)
            subject, words = subjects[each.subject], {other.name for other in said if other.subject == each.subject}
            for name in map(family_of, subject.names):
                if "set" in words or subject.subset or (name not in self.called and name in self.containing):
                    self.sets.update([name] * ("convex" in words and name not in self.differentiated))
                elif name in self.called and each.name != "operator":
                    self.classed[name].append(count)
                    if words - {"Lipschitz", "differentiable", ""} or subject.gradient:
                        of_operator = words.intersection(_OF_OPERATORS) and not subject.gradient
                        self.declared.setdefault(name, OPERATOR if of_operator else FUNCTION)
        return Marked(text, formulas, subjects, said)

    def at(self, place: Place) -> Heads:
        found = [(name, FUNCTION, parts) for name, parts in self.sums.items()]
        found += [(name, SET, ()) for name in self.sets - self.spaces]
        functions = (self.classed.keys() | self.differentiated) - self.sets - self.sums.keys()
        found += [(name, self._kind(name), ()) for name in functions if not self._has_formula(name, place)]
        return tuple(sorted(found))

    def _has_formula(self, name: str, place: Place) -> bool:
        """Whether the lines here are about a particular function. They are not, once a class is stated again."""
        if name not in self.classed:
            return name in self.defined
        there = next((each for each in reversed(self.defined.get(name, ())) if each.sentence <= place.sentence), None)
        if not there or there.sentence == place.sentence:
            return bool(there)
        restated = any(there.sentence <= each <= place.sentence for each in self.classed[name])
        general = place.within("statement", "proof") and not there.within("statement", "proof")
        around = set(there.within("section", "statement", "proof", "aside", "definition")) <= reached(place)
        return around and not restated and not general


def _call_before(tokens: Tokens, opening: int) -> tuple[Symbol, int] | None:
    """The name that ends at a bracket, and where it starts."""
    for start in range(max(0, opening - 9), opening):
        named = name_at(tokens, start)
        if named and named[1] == opening and not (start and tokens[start - 1].text in ("_", "^")):
            return named[0], start
    return None
