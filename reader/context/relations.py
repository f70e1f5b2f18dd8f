"""Takes the steps and the facts from one formula after another."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lemmata.reader.claims import Cue
from lemmata.reader.context import memberships, special
from lemmata.reader.context.facts import Fact, Place, relation
from lemmata.reader.context.functions import optima
from lemmata.reader.context.functions.facts import Describer
from lemmata.reader.context.instances import pattern
from lemmata.reader.context.inventory import Convention, Gap, Inventory
from lemmata.reader.context.phrases import Mention
from lemmata.reader.context.steps import Side, Sides, Step, location_of
from lemmata.reader.context.words.roles import Role, role_after
from lemmata.reader.formula import chains
from lemmata.reader.formula.chains import CHECKED, DEFINING, DESCRIBING, ORDERS, Chain
from lemmata.reader.formula.tree import AMBIGUOUS, DAMAGED, Tree, Unread, letter_of, number, typeset
from lemmata.reader.source.document import Formula, Token

_QUALIFYING = re.compile(
    r"(?<![a-z\\])(if|when|only|for (?!all|any|every|each)|a\.[se]|w\.[ph]|approx\w*|up to|at|on|in|under|provided|as"
    r"|assum\w*|otherwise|const\w*|neglect\w*|order|wrong|false|not)(?![a-z])|mod|\\iff|\\exists|\?"
)
_EQUAL = ("=", ":=")


class _Displayed(NamedTuple):
    """The latest displayed chain, which the next may continue."""

    head: Side
    end: Side
    equal: bool
    place: Place
    formula: Formula


def latex_of(tokens: Iterable[Token]) -> str:
    return typeset(token.text for token in tokens)


def letters_in(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset(letter_of(token.text) for token in tokens) - {""}


class Collector:
    def __init__(self, found: Inventory, sides: Sides, texts: Mapping[str, str]) -> None:
        self.found, self.sides, self.texts = found, sides, texts
        self.describer = Describer(sides)
        self.chains = 0
        self.last: _Displayed | None = None

    def formula(self, formula: Formula, tokens: list[Token], model: Fact, goes_on: bool) -> Mention:
        """`model` has the place and the role for its facts. With `goes_on`, the next formula may be its rest."""
        found = chains.chains(tokens, formula.environment)
        self.sides.begin(tokens)
        if not found:
            return Mention() if formula.damage or formula.environment else self._mention(tokens)
        found[-1].unclear.update([len(found[-1].signs)] * goes_on)
        for chain in found:
            self.chains += 1
            role = _role_in_formula(chain, model.role, first=chain is found[0])
            labels = tuple(label for _, label in formula.labels)
            self._chain(
                chain, formula, replace(model, place=model.place._replace(chain=self.chains), role=role, labels=labels)
            )
            listed = chain.after.startswith(", ") and chain.signs[-1].text in ORDERS and letters_in(chain.sides[-1])
            if role.sets and listed:  # `0 < a, b < 1` bounds both on both sides
                self.found.gaps.append(Gap(model.place, formula.location.first, letters_in(tokens)))
        head = found[0]
        value = self.sides.tree(head.sides[-1]) if head.signs[-1].text in _EQUAL else None
        if len(found) > 1 or formula.damage or head.signs[0].text not in {r"\in", *_EQUAL, ">", r"\ge", r"\succ"}:
            return Mention()
        return Mention(tuple(filter(None, map(self.sides.tree, [*head.subjects, head.sides[0]]))), value=value)

    def _mention(self, tokens: Sequence[Token]) -> Mention:
        if len(lengths := memberships.lengths_in(tuple(tokens), self.sides.tree)) == 2:
            return Mention(lengths=lengths)
        parts = [part for part in chains.split(tokens, {","})[0] if part and part[0].text != r"\dots"]
        trees = tuple(filter(None, map(self.sides.tree, parts)))
        self.found.trees += trees
        return Mention(trees if len(trees) == len(parts) else ())

    def _chain(self, chain: Chain, formula: Formula, model: Fact) -> None:
        place, role = model.place, model.role
        sides = [self.sides.read(tokens) for tokens in chain.sides]
        for at in range(len(sides)) if formula.damage else chain.unclear:
            cause = Unread(DAMAGED, formula.damage) if formula.damage else Unread(AMBIGUOUS, "where it ends")
            sides[at] = replace(sides[at], tree=None, unread=cause)
        self.found.trees += [side.tree for side in sides if side.tree]
        signs = [sign.text for sign in chain.signs]
        loose = bool(_QUALIFYING.search((chain.before + chain.after).lower()))
        head, earlier, before, last = sides[0], None, 0, self.last
        if (
            last
            and formula.environment
            and last.place.blocks == place.blocks
            and place.sentence - last.place.sentence <= 3
        ):
            if not head.tokens:
                head, sides[0], before = last.head if last.equal else last.end, last.end, 1
            elif last.equal and signs[0] == "=" and head.tree and head.tree == last.head.tree:
                rows = last.formula is formula or _interrupted(last.formula, formula, self.texts)
                earlier = last.end if rows and role not in (Role.ASSUMED, Role.CASE) and not loose else None
        steps = [
            Step(sides[at], sign, sides[at + 1], place, role, formula, at + before, len(signs) + before, loose)
            for at, sign in enumerate(chain.signs)
            if sign.text not in DESCRIBING
        ]
        if earlier:
            steps[0].earlier = earlier
        self.found.steps += steps
        self.found.trees += [relation(step.sign.text, *trees) for step in steps if (trees := step.trees)]
        if formula.environment:
            self.last = _Displayed(head, sides[-1], set(signs) <= set(_EQUAL), place, formula)
        if role is not Role.DENIED:
            self._facts(chain, sides, steps, head, model)

    def _facts(self, chain: Chain, sides: list[Side], steps: list[Step], head: Side, model: Fact) -> None:
        signs = [sign.text for sign in chain.signs]
        subjects = [self.sides.read(tokens) for tokens in chain.subjects]
        for at, sign in enumerate(signs):
            left, right = sides[at], sides[at + 1]
            optimal = self._optimal([left, *(subjects if sign == r"\in" and not at else ())], sign, right)
            if optimal:
                said = optimal
            elif sign == r"\in":
                named = [sides[0], *subjects] if set(signs[:at]) <= set(_EQUAL) else [left]
                said = [
                    (each, tree)
                    for each in named
                    for tree in memberships.said(each.tree, right.tokens, self.sides.tree)
                ]
            else:
                lefts = _left_sides(signs, at, model.role, left, head, subjects, right)
                said = [(each, tree) for each in lefts for tree in _stated(sign, each.tree, right.tree)]
            for each, tree in said:
                cue = Cue(
                    f"${latex_of(each.tokens)} {sign} {latex_of(right.tokens)}$",
                    location_of([*each.tokens, *right.tokens]),
                )
                role = Role.DEFINED if sign in DEFINING else model.role
                fact = self.found.add(replace(model, tree=tree, cue=cue, role=role))
                for step in steps:
                    step.facts += [fact] * (step.position <= at)
                if role is Role.DEFINED and _redefines_inner_product(tree):
                    self.found.conventions.append(Convention(model.place, "inner", ""))
            in_part = sign == r"\in" and not optimal and not memberships.is_read_whole(right.tokens)
            if model.role.sets and (not said or in_part):
                letters = letters_in(token for side in (left, *subjects) for token in side.tokens)
                self.found.gaps.append(Gap(model.place, chain.signs[at].line, letters, sign == r"\sim"))
            if (
                all(tree.op == "shape" for _, tree in said)
                and special.confines(sign, right.tokens)
                and (model.role.sets or sign == r"\in")
            ):
                confined = special.stems(side.tree for side in (left, *subjects))
                self.found.confining.append(Gap(model.place, chain.signs[at].line, confined))

    def _optimal(self, lefts: list[Side], sign: str, right: Side) -> list[tuple[Side, Tree]]:
        if not self.sides.notation.heads or sign not in (*_EQUAL, r"\in", r"\gets"):
            return []
        domain = self.describer.domain_of(right.tokens)
        return [
            (each, tree) for each in lefts for tree in optima.said(each.tree, sign, right.tokens, self.sides, domain)
        ]


def _role_in_formula(chain: Chain, role: Role, first: bool) -> Role:
    if role is Role.DENIED:
        return role
    if r"\iff" in chain.before + chain.after:
        return Role.CASE
    own = role if first else role_after(chain.before.replace(r"\forall", "for"), role, display=False).settled
    own = Role.DERIVED if r"\implies" in chain.before else own
    return Role.CASE if r"\implies" in chain.after and own is Role.PLAIN else own


def _left_sides(
    signs: list[str], at: int, role: Role, left: Side, head: Side, subjects: list[Side], right: Side
) -> list[Side]:
    """What later lines may rest on: all of a condition, and of a derivation only its head with each end."""
    sign = signs[at]
    bound = sign != "=" and (role.sets or (at == len(signs) - 1 and right.tree is not None and not right.tree.symbols))
    if bound or role in (Role.ASSUMED, Role.CASE) or sign in (":=", "=:") or len(signs) == 1:
        return [left, *(subjects if at == 0 and sign != "=" else [])]
    named = at == 0 and head.tree is not None and head.tree.op == "symbol"
    ending = at > 0 and signs[at + 1 : at + 2] != ["="]
    return [head] if set(signs[: at + 1]) <= set(_EQUAL) and (named or ending) else []


def _stated(sign: str, left: Tree | None, right: Tree | None) -> Iterator[Tree]:
    if not left or not right:
        return
    if sign == r"\gets" and (left.op != "symbol" or not pattern(left.data) or left.data in right.symbols):
        return  # `x \gets x - g` overwrites x, while `x_{t+1} \gets x_t - g_t` sets a new symbol
    if sign == r"\perp":
        yield relation("=", Tree("inner", [left, right]), number(0))
    elif sign in CHECKED | DEFINING:
        yield relation("=" if sign in DEFINING else sign, *((right, left) if sign == "=:" else (left, right)))


def _redefines_inner_product(tree: Tree) -> bool:
    if tree.op != "relation" or tree.args[0].op != "inner" or any(arg.op != "symbol" for arg in tree.args[0].args):
        return False
    inner, value = tree.args
    weighted = value.symbols > inner.symbols or any(part.op == "div" for part in value.walk())
    return inner.symbols <= value.symbols and weighted


def _interrupted(first: Formula, second: Formula, texts: Mapping[str, str]) -> bool:
    """Whether two formulas are the parts of one display around an `\\intertext`."""
    last, following = first.tokens[-1], second.tokens[0]
    between = texts[last.file][last.end : following.start] if last.file == following.file else ""
    return "intertext" in between and "\\end{" not in between
