"""Goes through a document once, and collects its relations and its facts."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from lemmata.reader.claims import Cue
from lemmata.reader.context import declarations
from lemmata.reader.context.declarations import Mention
from lemmata.reader.context.facts import Fact, Place, as_property, relation
from lemmata.reader.context.roles import Role, denies, role_after, varies
from lemmata.reader.context.steps import Side, Sides, Step, location_of
from lemmata.reader.formula import chains
from lemmata.reader.formula.chains import CHECKED, DEFINING, DESCRIBING, Chain
from lemmata.reader.formula.clean import clean
from lemmata.reader.formula.notation import notation
from lemmata.reader.formula.tree import AMBIGUOUS, DAMAGED, Symbol, Tree, Unread, typeset
from lemmata.reader.source.document import Directive, Document, Formula, Note, Reference, Sentence, Token

_HINTS = re.compile(
    r"\b(unit|normali[sz]|orthonormal|eigenvec|sphere|diagonal|commut|skew"
    r"|project|idempot|hat matri)",
    re.I,
)
_EXPLAINING = re.compile(r"\W*(here|where|in (the above|which|this)|above)\b", re.IGNORECASE)
_QUALIFYING = re.compile(
    r"(?<![a-z\\])(if|when|only|for (?!all|any|every|each)|a\.[se]|w\.[ph]|approx\w*|up to|at|on|in|under|provided|as"
    r"|assum\w*|otherwise|const\w*|neglect\w*|order|wrong|false|not)(?![a-z])|mod|\\iff|\\exists|\?"
)


@dataclass
class Survey:
    steps: list[Step] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    complete: list[Place] = field(default_factory=list)  # where the author declares the context whole
    gaps: list[tuple[Place, frozenset[str]]] = field(default_factory=list)  # conditions not read, with their letters
    references: list[tuple[Place, str]] = field(default_factory=list)
    explaining: set[int] = field(default_factory=set)  # sentences that start with "Here"
    hints: dict[str, list[tuple[int, str]]] = field(
        default_factory=dict
    )  # by letter: sentences with a word like "unit"
    trees: list[Tree] = field(default_factory=list)  # of every side that was read


def survey(document: Document) -> Survey:
    parts = [
        (inner, previous)
        for sentence in document.sentences
        for previous, part in zip(("", *sentence.parts), sentence.parts, strict=False)
        for inner in (part.parts if isinstance(part, Directive) else [part])
    ]
    tokens = {part: clean(part.tokens) for part, _ in parts if isinstance(part, Formula)}
    named = {
        tokens[part][0].text
        for part, previous in parts
        if isinstance(part, Formula) and len(tokens[part]) == 1 and re.search(r"\bfunctions? $", str(previous))
    }
    known = notation(tokens.values())
    surveyor = _Surveyor(
        tokens, Sides(replace(known, functions=known.functions | (named - known.bare))), document.texts
    )
    for count, sentence in enumerate(document.sentences):
        surveyor.sentence(sentence, count)
    return surveyor.found


class _Surveyor:
    def __init__(self, tokens: dict[Formula, list[Token]], sides: Sides, texts: Mapping[str, str]) -> None:
        self.tokens, self.sides, self.texts = tokens, sides, texts
        self.found = Survey()
        self.chains = 0
        self.skips: list[Directive] = []
        self.last: tuple[Side, Side, bool, Place, Formula] | None = None  # the latest displayed chain: its ends

    def sentence(self, sentence: Sentence, count: int, directed: bool = False) -> None:
        place = Place(count, sentence.paragraph, sentence.blocks, self.chains)
        prose = "".join(part if isinstance(part, str) else " " for part in sentence.parts)
        if _EXPLAINING.match(prose):
            self.found.explaining.add(count)
        denied = denies(prose) and not directed
        text, words, role = "", "", Role.PLAIN
        mentions: list[Mention] = []
        roles: list[tuple[Role, Formula]] = []
        for part in sentence.parts:
            if isinstance(part, str):
                text, words = text + part, words + part
            elif isinstance(part, Reference):
                self.found.references.append((place, part.label))
                text += "[ref]"
            elif isinstance(part, Directive):
                self._directive(part, sentence, place)
            else:
                role = Role.ASSUMED if directed else role_after(words, role, bool(part.environment))
                assumed = place.within("assumption", "definition") and role is not Role.DERIVED
                now = Role.DENIED if denied and not role.sets else Role.ASSUMED if assumed and not role.sets else role
                first = len(self.found.steps)
                mention = self._formula(part, place, now, directed)
                for step in self.found.steps[first:]:
                    step.varied = varies(prose)
                    step.loose = step.loose or denied
                text += ("⟦{}⟧" if mention.lengths else "⟨{}⟩").format(len(mentions))
                mentions.append(mention)
                roles.append((now, part))
                words = ""
        for mark, tree, said in declarations.described(text, mentions) if mentions else ():
            role, formula = roles[mark]
            cue = Cue(f"${_latex(self.tokens[formula])}$ {said}", formula.location)
            if role is not Role.DENIED or tree.op == "shape":
                self._add(Fact(tree, cue, place, role, directed=directed))
        for hint in {word.lower() for word in _HINTS.findall(prose)}:
            for name in (name for each in mentions for subject in each.subjects for name in subject.symbols):
                self.found.hints.setdefault(name.letter, []).append((count, hint))

    def _directive(self, directive: Directive, sentence: Sentence, place: Place) -> None:
        if directive.kind == "skip":
            self.skips.append(directive)
        elif directive.kind == "complete":
            self.found.complete.append(place)
        else:
            facts, gaps, steps = len(self.found.facts), len(self.found.gaps), len(self.found.steps)
            skips, self.skips = self.skips, []
            self.sentence(replace(sentence, parts=directive.parts), place.sentence, directed=True)
            self.skips = skips
            del self.found.steps[steps:]
            formulas = [self.tokens[part] for part in directive.parts if isinstance(part, Formula)]
            said = {name.letter for fact in self.found.facts[facts:] for name in fact.tree.symbols}
            letters = frozenset(Symbol(token.text).letter for tokens in formulas for token in tokens) - {""}
            words = " ".join(part for part in directive.parts if isinstance(part, str))
            if not said or len(self.found.gaps) > gaps or declarations.has_unknown_words(words):
                self.found.notes.append(Note(directive.location, "this `given` could not be read in full"))
                self.found.gaps.append((place, letters))

    def _add(self, fact: Fact) -> Fact:
        fact.tree = as_property(fact.tree)
        self.found.facts.append(fact)
        self.found.trees.append(fact.tree)
        return fact

    def _formula(self, formula: Formula, place: Place, role: Role, directed: bool) -> Mention:
        tokens = self.tokens[formula]
        found = chains.chains(tokens, formula.environment)
        skips, self.skips = self.skips, []
        self.sides.begin(tokens)
        if not found:
            return Mention() if formula.damage or formula.environment else self._mention(tokens)
        first = len(self.found.steps)
        for chain in found:
            self.chains += 1
            own = role_after(chain.before.replace("\\forall", "for"), role, False) if chain is not found[0] else role
            if re.search(r"\\implies", chain.before):
                own = Role.DERIVED if role is not Role.DENIED else role
            if re.search(r"\\iff", chain.before + chain.after) or re.search(r"\\implies", chain.after):
                own = Role.CASE if r"\iff" in chain.before + chain.after or own is Role.PLAIN else own
            self._chain(chain, formula, place._replace(chain=self.chains), own, directed)
        for step in self.found.steps[first:]:
            step.skipped = any(_skips(directive, step, self.found.steps[first:]) for directive in skips)
        head = found[0]
        if len(found) > 1 or formula.damage or head.signs[0].text not in {r"\in", "=", ":=", ">", r"\ge", r"\succ"}:
            return Mention()
        return Mention(tuple(filter(None, map(self.sides.tree, [*head.subjects, head.sides[0]]))))

    def _mention(self, tokens: Sequence[Token]) -> Mention:
        if len(lengths := declarations.lengths_in(tuple(tokens), self.sides.tree)) == 2:
            return Mention(lengths=lengths)
        parts = [part for part in chains.split(tokens, {","})[0] if part and part[0].text != r"\dots"]
        trees = tuple(filter(None, map(self.sides.tree, parts)))
        self.found.trees += trees
        return Mention(trees if len(trees) == len(parts) else ())

    def _chain(self, chain: Chain, formula: Formula, place: Place, role: Role, directed: bool) -> None:
        sides = [self.sides.read(tokens) for tokens in chain.sides]
        for at, side in enumerate(sides):
            if formula.damage or at in chain.unclear:
                cause = Unread(DAMAGED, formula.damage) if formula.damage else Unread(AMBIGUOUS, "where it ends")
                sides[at] = replace(side, tree=None, unread=cause)
        self.found.trees += [side.tree for side in sides if side.tree]
        signs = [sign.text for sign in chain.signs]
        labels = tuple(label for _, label in formula.labels)
        loose = bool(_QUALIFYING.search((chain.before + chain.after).lower()))
        head, implied, continued = sides[0], None, False
        if self.last and formula.environment:
            top, end, equal, before, display = self.last
            near = before.blocks == place.blocks and place.sentence - before.sentence <= 3
            if not head.tokens and near:
                head, sides[0], continued = top if equal else end, end, True
            elif near and equal and signs[0] == "=" and head.tree and head.tree == top.tree and end is not top:
                rows = display is formula or _interrupted(display, formula, self.texts)
                implied = end if rows and role not in (Role.ASSUMED, Role.CASE) and not loose else None
        steps = [
            Step(
                sides[at],
                chain.signs[at],
                sides[at + 1],
                place,
                role,
                formula,
                at + continued,
                len(signs) + continued,
                loose,
            )
            for at, sign in enumerate(signs)
            if sign not in DESCRIBING
        ]
        if implied:
            steps[0].earlier = implied
        self.found.steps += steps
        self.found.trees += [relation(step.sign.text, *trees) for step in steps if (trees := step.trees)]
        if formula.environment:
            self.last = head, sides[-1], all(sign in ("=", ":=") for sign in signs), place, formula
        if role is not Role.DENIED:
            self._facts(
                chain, sides, steps, head, Fact(Tree(""), Cue("", formula.location), place, role, labels, directed)
            )

    def _facts(self, chain: Chain, sides: list[Side], steps: list[Step], head: Side, model: Fact) -> None:
        """What later lines may rest on: all of a condition, and of a derivation only its head with each end."""
        signs = [sign.text for sign in chain.signs]

        def add(tree: Tree, left: Sequence[Token], sign: str, right: Sequence[Token]) -> Fact:
            cue = Cue(f"${_latex(left)} {sign} {_latex(right)}$", location_of([*left, *right]))
            role = Role.DEFINED if sign in DEFINING else model.role
            return self._add(replace(model, tree=tree, cue=cue, role=role))

        subjects = [self.sides.read(tokens) for tokens in chain.subjects]
        for at, sign in enumerate(signs):
            left, right = sides[at], sides[at + 1]
            before = len(self.found.facts)
            if sign == r"\in":
                named = [sides[0], *subjects] if all(s in ("=", ":=") for s in signs[:at]) else [left]
                for each in named:
                    for tree in declarations.membership(each.tree, right.tokens, self.sides.tree) if each.tree else ():
                        add(tree, each.tokens, sign, right.tokens)
            elif sign in CHECKED | DEFINING and sign != r"\gets" and right.tree:
                whole = model.role in (Role.ASSUMED, Role.CASE) or sign in (":=", "=:") or len(signs) == 1
                whole = (
                    whole
                    or (model.role.sets and sign != "=")
                    or (sign != "=" and not right.tree.symbols and at == len(signs) - 1)
                )
                ends = all(each in ("=", ":=") for each in signs[: at + 1]) and (
                    at == 0 or signs[at + 1 : at + 2] != ["="]
                )
                for each in [left, *(subjects if at == 0 and sign != "=" else [])] if whole else [head] * ends:
                    if each.tree and (whole or each.tree.op == "symbol" or at):
                        pair = (right.tree, each.tree) if sign == "=:" else (each.tree, right.tree)
                        fact = add(relation("=" if sign in DEFINING else sign, *pair), each.tokens, sign, right.tokens)
                        for step in steps:
                            step.facts += [fact] * (step.position <= at or not whole)
            if model.role.sets and len(self.found.facts) == before:
                letters = {Symbol(token.text).letter for side in (left, *subjects) for token in side.tokens}
                self.found.gaps.append((model.place, frozenset(letters - {""})))


def _latex(tokens: Sequence[Token]) -> str:
    return typeset(token.text for token in tokens)


def _interrupted(first: Formula, second: Formula, texts: Mapping[str, str]) -> bool:
    """Whether two formulas are the parts of one display around an `\\intertext`."""
    last, following = first.tokens[-1], second.tokens[0]
    between = texts[last.file][last.end : following.start] if last.file == following.file else ""
    return "intertext" in between and "\\end{" not in between


def _skips(directive: Directive, step: Step, steps: list[Step]) -> bool:
    """A `skip` inside a display is about the row on its line, or else the next."""
    if not directive.inside:
        return True
    later = [each.right_lines[0] for each in steps if each.right_lines[1] >= directive.location.first]
    return bool(later) and step.right_lines[0] == min(later)
