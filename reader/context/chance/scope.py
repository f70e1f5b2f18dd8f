"""Which facts about random variables a relation may rest on, and which symbols may be random."""

from __future__ import annotations

import bisect
import re
from collections import defaultdict

from lemmata.reader.context.facts import Fact, Place
from lemmata.reader.context.scope import Scopes, is_near, reached
from lemmata.reader.context.words.roles import Role
from lemmata.reader.formula import families
from lemmata.reader.formula.chance import averaged, has_chance, lifted, means_in
from lemmata.reader.formula.tree import Symbol, Tree
from lemmata.reader.source.document import Block

_LOOKED_AT = 60  # facts about one symbol, backwards from a relation
_STEPS = re.compile(r"[tk]([+-]\d)?")
_SCHEDULES = frozenset([r"\alpha", r"\beta", r"\gamma", r"\eta", r"\lambda", r"\sigma", r"\rho", r"\tau", *"abc"])


def _subjects(tree: Tree) -> frozenset[Symbol]:
    if tree.op == "relation":  # a moment of an array's entries is a fact about the array
        return frozenset(name._replace(below=()) if name.below == ("i", "j") else name for name in averaged(tree))
    return tree.symbols if tree.op in ("apart", "copies", "distinct") else tree.args[0].symbols


class ChanceScopes:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, found = scopes, scopes.found
        self.trees = {fact: fact.tree for fact in found.chance}
        self.trees |= {fact: lifted(fact.tree) for fact in found.facts if has_chance(fact.tree)}
        self.about: dict[Symbol, list[Fact]] = defaultdict(list)  # by family
        self.random: dict[tuple[Block, ...], set[str]] = defaultdict(set)  # the stems that each section treats so
        self.with_variables: set[tuple[Block, ...]] = set()
        for fact in sorted(self.trees, key=lambda fact: fact.place.sentence):
            tree = self.trees[fact]
            for family in {*map(families.whole, _subjects(tree))}:
                self.about[family].append(fact)
            if tree.op == "follows":
                self.with_variables.add(fact.place.within("section"))
                self.random[fact.place.within("section")].add(tree.args[0].data.stem)
        for step in found.steps:
            for side in (side.tree for side in (step.left, step.right) if side.tree and has_chance(side.tree)):
                means = means_in(lifted(side))
                alone = (each for part in means for each in (*part.args, *part.data.variables) if each.op == "symbol")
                self.random[step.place.within("section")].update(each.data.stem for each in alone if each.data.stem)

    def facts_about(self, name: Symbol, place: Place) -> tuple[list[Fact], int]:
        """Those about a symbol or its family, the nearest first, and the sentence in which it was last introduced."""
        facts, blocks = self.about.get(families.whole(name), []), reached(place)
        end = bisect.bisect_right(facts, place.sentence + 1, key=lambda fact: fact.place.sentence)
        recent, cited = facts[max(0, end - _LOOKED_AT) : end][::-1], self.scopes.cited_at(place)
        introductions = [fact for fact in recent if fact.tree.op == "anew" and _may_be(fact.tree.args[0].data, name)]
        earlier = [fact for fact in introductions if fact.place.sentence <= place.sentence]
        # "Suppose X ~ N(0, 1)" may go on from "Let X and Y be independent".
        since = max((fact.place.sentence for fact in earlier if fact.tree.data == "let"), default=-1)
        since = max([since, *(fact.place.sentence - 1 for fact in earlier)])
        only = len({fact.place.sentence for fact in facts if fact.tree.op == "anew"}) <= 1
        found = []
        for fact in recent:
            there, tree = fact.place, self.trees[fact]
            own = fact.directed or bool(set(there.within("statement")) & blocks and not there.within("proof"))
            if tree.op == "anew" or fact.withdrawn or (there.sentence < since and not (own and self._is_own(earlier))):
                continue
            if tree.op == "relation" and tree is not fact.tree and not self._is_premise(fact, place, cited):
                continue
            if fact.role is Role.DERIVED and tree.op in ("apart", "copies"):  # it may be the conclusion of a theorem
                continue
            around = own or only or set(there.within("section")) <= blocks
            unclear = tree.op == "unclear" and (there.sentence == since or is_near(fact, place) or own)
            if unclear or (around and self._reaches(fact, name, place, blocks, cited)):
                found += [fact] * (tree.op != "distinct" or there.sentence >= place.sentence - 1)
        return found, since

    @staticmethod
    def _is_own(earlier: list[Fact]) -> bool:
        """Whether nothing has been introduced since the statement, but in its own text or in an aside."""
        return not earlier or not earlier[0].place.within("proof")

    def _reaches(self, fact: Fact, name: Symbol, place: Place, blocks: set[Block], cited: set[Fact]) -> bool:
        if not fact.directed and fact.place.within("assumption") and fact.place.sentence < place.sentence:
            labels = {label for block in fact.place.within("assumption") for label in block.labels}
            citing: list[Block | int] = [*blocks, place.sentence]
            return any(labels.intersection(self.scopes.cited.get(key, ())) for key in citing)
        return self.scopes.reaches(fact, name, place, blocks, cited)

    def _is_premise(self, fact: Fact, place: Place, cited: set[Fact]) -> bool:
        if fact.place.chain == place.chain:
            return False
        return fact.role.sets or (fact.tree.data == "=" and (fact in cited or is_near(fact, place)))

    def may_have_a_law(self, name: Symbol, place: Place) -> bool:
        """Whether a law is named for it nearby, even in a case or an example that does not reach here."""
        facts = (fact for fact in self.about.get(families.whole(name), ()) if fact.tree.op == "follows")
        return any(fact.tree.args[1].data.family != "any" and is_near(fact, place) for fact in facts)

    def has_variables(self, place: Place) -> bool:
        """Whether its section speaks of random variables, so that `E(X)` is a mean."""
        return place.within("section") in self.with_variables

    def may_be_random(self, name: Symbol, place: Place) -> bool:
        """Whether its section treats its letter as random, or it looks like an estimator or an iterate."""
        stems = self.random[place.within("section")]
        return looks_random(name) or not stems.isdisjoint(name.after if name.opaque else [name.stem])


def looks_random(name: Symbol) -> bool:
    """Whether it is written as an estimator or an iterate is."""
    if name.opaque:
        return bool(re.search(r"[_^] \{ (\( )?[tk]\b|\\hat|\\bar|\\tilde", " ".join(name.after)))
    marked = r"\bar" in name.stem or r"\tilde" in name.stem
    steps = any(_STEPS.fullmatch("".join(each).strip("()")) for each in name[1:])
    return r"\hat" in name.stem or ((marked or steps) and name.letter not in _SCHEDULES)


def _may_be(subject: Symbol, name: Symbol) -> bool:
    return subject == name or families.is_running(subject)
