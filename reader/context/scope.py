"""Which facts a relation may rest on."""

from __future__ import annotations

import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from lemmata.reader.context.facts import Fact, Place, defines, is_equation
from lemmata.reader.context.instances import instance, pattern
from lemmata.reader.context.inventory import Inventory
from lemmata.reader.context.steps import Step
from lemmata.reader.context.words.roles import Role
from lemmata.reader.formula.tree import Symbol, Tree
from lemmata.reader.source.document import Block

_CLOSED = ("statement", "proof", "assumption", "definition", "aside")  # what is said in one of these stays in it
_NEAR = 6  # sentences
_LOOKED_AT = 40  # facts about one symbol, backwards from a relation
_MOST_SYMBOLS, _MOST_EQUATIONS, _MOST_ORDERS = 24, 4, 6


@dataclass
class Context:
    shapes: dict[Symbol, Fact]
    facts: list[Fact]  # the most relevant first
    close: set[Fact]  # those that are nearby, cited, or the only ones of their kind


class Scopes:
    def __init__(self, found: Inventory) -> None:
        self.found = found
        self.about: dict[Symbol, list[Fact]] = defaultdict(list)
        self.labelled: dict[str, list[Fact]] = defaultdict(list)
        self.shapes: dict[Symbol, set[Tree]] = defaultdict(set)
        self.values: dict[Symbol, set[Tree]] = defaultdict(set)
        self.rules: dict[str, list[Fact]] = defaultdict(list)  # definitions with a running index, by family
        self.described: dict[Symbol, set[int]] = defaultdict(set)  # the paragraphs that introduce it
        for fact in sorted(found.facts, key=lambda fact: fact.place.sentence):
            for name in fact.tree.symbols:
                self.about[name].append(fact)
            for label in {*fact.labels, *(label for block in fact.place.within(*_CLOSED) for label in block.labels)}:
                self.labelled[label].append(fact)
            if given := defines(fact.tree):
                self.values[given[0]].add(given[1])
                if (family := pattern(given[0])) and fact.role in (Role.DEFINED, Role.PLAIN):
                    self.rules[family[0]].append(fact)
            elif fact.tree.op in ("is", "shape") and fact.tree.args[0].op == "symbol":
                self.shapes[fact.tree.args[0].data].update([fact.tree] * (fact.tree.op == "shape"))
                self.described[fact.tree.args[0].data].update([fact.place.paragraph] * fact.role.sets)
        self.cited: dict[Block | int, list[str]] = defaultdict(list)
        for place, label in found.references:
            self.cited[place.sentence].append(label)
            for block in place.within("statement", "proof"):
                self.cited[block].append(label)
        self.directed = [fact for fact in found.facts if fact.directed]

    def cited_at(self, place: Place) -> set[Fact]:
        """What its sentence or the one before cites, and the assumptions that its statement or proof does."""
        labels = [label for key in (place.sentence, place.sentence - 1) for label in self.cited.get(key, ())]
        cited = {fact for label in labels for fact in self.labelled.get(label, ())}
        return cited | {
            fact
            for block in reached(place)
            for label in self.cited.get(block, ())
            for fact in self.labelled.get(label, ())
            if fact.place.within("assumption")
        }

    def context(self, step: Step, symbols: Iterable[Symbol]) -> Context:
        """The facts about some symbols, and about the symbols of those facts in turn."""
        place = step.place
        blocks, cited = reached(place), self.cited_at(place)
        found = Context({}, [], set())
        asked = frozenset(symbols)
        pending, seen = sorted(asked), set(asked)
        for name in pending:
            about = list(self.facts_about(name, place, blocks, cited))
            if name in asked and not any((given := defines(fact.tree)) and given[0] == name for fact in about):
                about += self._instances(name, place, blocks, cited)
            for fact in about:
                if fact.tree.op == "shape":
                    if name not in found.shapes or (fact.tree.data[1] and not found.shapes[name].tree.data[1]):
                        found.shapes[name] = fact
                elif fact not in found.facts and self.wanted(fact, name, found, place, cited):
                    found.facts.append(fact)
                    new = sorted(fact.tree.symbols - seen) if len(seen) < _MOST_SYMBOLS else []
                    pending += new
                    seen.update(new)
        found.facts = [fact for fact in found.facts if fact.tree.symbols <= seen]
        self.rank(found, place, cited)
        return found

    def rank(self, found: Context, place: Place, cited: set[Fact]) -> None:
        """Put the most relevant facts first, and note those that are close."""
        blocks = reached(place)
        found.facts.sort(
            key=lambda fact: (fact not in cited, abs(place.sentence - fact.place.sentence), -fact.place.chain)
        )
        for fact in found.facts:
            only = (given := defines(fact.tree)) and len(self.values[given[0]]) == 1 and fact.role is Role.DEFINED
            # Far from a proof, a letter in another section may well be another thing.
            same = fact.place.within("section")[:1] == place.within("section")[:1]
            only = only and (same or bool(place.within("statement", "proof")))
            aside = place.within("aside") and place.within("aside") != fact.place.within("aside")
            if fact.guessed or (aside and fact not in cited):
                continue
            if only or fact in cited or is_near(fact, place) or set(fact.place.within("statement")) & blocks:
                found.close.add(fact)

    def _instances(self, name: Symbol, place: Place, blocks: set[Block], cited: set[Fact]) -> list[Fact]:
        """The latest rule for a symbol's family, at its index. It may support a proof, and no error."""
        family = pattern(name)
        rules = self.rules.get(family[0], []) if family else []
        end = bisect.bisect_left(rules, place.chain, key=lambda fact: fact.place.chain)
        for rule in rules[max(0, end - 3) : end][::-1]:
            given, tree = defines(rule.tree), instance(rule.tree, name)
            if given and tree and not rule.withdrawn and self.reaches(rule, given[0], place, blocks, cited):
                return [replace(rule, tree=tree, guessed=True)]
        return []

    def wanted(self, fact: Fact, name: Symbol, found: Context, place: Place, cited: set[Fact]) -> bool:
        if fact.tree.op == "is" or fact.directed:
            return True
        if any(other.tree == fact.tree for other in found.facts):
            return False
        local = fact in cited or is_near(fact, place) or (fact.role.sets and bool(fact.place.within(*_CLOSED)))
        if not is_equation(fact.tree):
            count = sum(other.tree.op == "relation" and not is_equation(other.tree) for other in found.facts)
            return count < _MOST_ORDERS and (fact in cited or fact.role.sets or (local and fact.role is Role.REASON))
        if given := defines(fact.tree):
            others = [other for other in found.facts if (d := defines(other.tree)) and d[0] == given[0]]
            # A later definition replaces an earlier one, unless it is derived.
            kept = all(
                other.follows or other.role is Role.DERIVED or other.place.chain == fact.place.chain for other in others
            )
            return given[0] == name and (not others or (local and len(others) < 3 and (kept or fact in cited)))
        count = sum(is_equation(other.tree) and not defines(other.tree) for other in found.facts)
        return fact in cited or (count < _MOST_EQUATIONS and (local or fact.role is Role.ASSUMED))

    def facts_about(self, name: Symbol, place: Place, blocks: set[Block], cited: set[Fact]) -> Iterator[Fact]:
        """The facts about a symbol that reach a place, the nearest first, back to where it is introduced anew."""
        facts = self.about.get(name, [])
        end = bisect.bisect_right(facts, place.sentence + 1, key=lambda fact: fact.place.sentence)
        recent = facts[max(0, end - _LOOKED_AT) : end][::-1]
        stated = [fact for block in blocks for label in block.labels for fact in self.labelled.get(label, ())]
        extra = sorted({*cited, *stated, *self.directed, *facts[:3]} - set(recent), key=lambda fact: -fact.place.chain)
        introduced = anew = -1
        for fact in (*recent, *(fact for fact in extra if name in fact.tree.symbols)):
            if fact.withdrawn or (fact.place.chain == place.chain and fact.tree.op == "relation"):
                continue
            given = defines(fact.tree)
            if given and given[0] != name and not fact.directed:  # it is found from the symbol that it defines
                continue
            own = fact in cited or fact.directed or bool(set(fact.place.within("statement")) & blocks)
            if fact.tree.op == "in":  # only a claim about functions has a use for it
                continue
            if fact.tree.op == "anew":
                if fact.place.sentence <= place.sentence and set(fact.place.within(*_CLOSED)) <= blocks:
                    anew = max(anew, fact.place.sentence)
                continue
            about_it = fact.tree.op == "is" or bool(given and given[0] == name)
            if about_it and fact.place.sentence < anew and not own:
                continue
            if (fact.place.sentence >= introduced or own) and self.reaches(fact, name, place, blocks, cited):
                yield fact
                if fact.tree.op == "shape" and fact.role is Role.DEFINED and len(self.described[name]) > 1:
                    introduced = max(introduced, min(fact.place.sentence, place.sentence) - 1)

    def reaches(self, fact: Fact, name: Symbol, place: Place, blocks: set[Block], cited: set[Fact]) -> bool:
        there = fact.place
        statements = set(there.within("statement"))
        if fact.tree.op != "shape":
            ended = place.chain > fact.until or (fact.local and there.sentence != place.sentence)
            passing = fact.role in (Role.ASSUMED, Role.CASE) and not there.within("statement", "assumption")
            if ended or fact.tentative or (passing and not set(there.within("item")) <= blocks):
                return False
        if statements & blocks and place.within("proof") and not there.within("proof"):
            return fact.role.sets or fact.tree.op == "shape"  # a proof may not lean on what it proves
        if fact.directed:
            return there.sentence <= place.sentence and set(there.within("section", *_CLOSED)) <= blocks
        if there.sentence > place.sentence and there.sentence not in self.found.explaining:
            return False
        if (there.sentence, there.chain) > (place.sentence, place.chain):
            if not (fact.role.sets or fact.role is Role.REASON or fact.tree.op == "shape"):
                return False
        elif there.sentence == place.sentence and fact.tree.op in ("is", "in") and fact.role is Role.DERIVED:
            return False
        if fact in cited or there.sentence == place.sentence:
            return True
        given = defines(fact.tree)
        if not set(there.within(*_CLOSED)) <= blocks:
            defining = fact.role is Role.DEFINED or (there.within("definition") and fact.role is not Role.CASE)
            lasting = fact.tree.op == "shape" or (given and defining and given[1].symbols)
            unique = len((self.values if given else self.shapes)[name]) == 1
            return bool(lasting and unique and not there.within("aside"))
        if statements & blocks:
            return True
        if fact.role is Role.CASE and fact.tree.op != "shape":
            return False
        if _is_constant(fact):  # `x = 0` is mostly one case of several
            return place.sentence - there.sentence <= 1
        if given or set(there.within("section")) <= blocks:
            return True
        if fact.tree.op == "shape":
            return (
                len({tree.data for tree in self.shapes[name] if tree.data[1]}) <= 1
                and len({tree.data[0] & 9 for tree in self.shapes[name]}) == 1
            )
        return len(self.described[name]) <= 1 and (fact.tree.op in ("is", "in") or len(fact.tree.symbols) == 1)

    def elsewhere(self, step: Step, symbols: frozenset[Symbol], known: list[Fact], later: bool) -> list[Fact]:
        """Facts about some symbols that are out of scope and might still be meant, the nearest first."""
        place = step.place

        def might_be_meant(fact: Fact) -> bool:
            given, ahead = defines(fact.tree), fact.place.sentence - place.sentence
            if fact.tree.op in ("shape", "anew") or fact.withdrawn or fact.place.chain == place.chain or fact in known:
                return False
            if _is_constant(fact):  # `t = 0` makes nearly anything true
                solution = step.length == 1 and 0 <= ahead <= 1
                return solution or (fact.role.sets and fact.place.chain < place.chain and is_near(fact, place))
            about = fact.tree.symbols <= symbols or (given is not None and given[0] in symbols)
            explains = fact.role.sets or fact.role is Role.REASON or fact.tree.op == "is"
            return about and (ahead <= 0 or (ahead <= _NEAR and explains) or (later and given is not None))

        others = {fact for name in symbols for fact in self.about.get(name, ()) if might_be_meant(fact)}
        return sorted(others, key=lambda fact: (abs(fact.place.chain - place.chain), fact.cue))[:30]

    def introduces(self, step: Step, symbols: frozenset[Symbol]) -> bool:
        """Whether a relation is the first to have one of some symbols, as `A = U \\Lambda U^T` may be."""
        return any(self.about[name][0].place.chain == step.place.chain for name in symbols if self.about.get(name))

    def fixes_shapes(self, place: Place, claim: Tree, context: Context) -> bool:
        """Whether a claim's matrices were declared just before it, with lengths that no equation relates."""
        declared = [context.shapes[name] for name in claim.symbols & context.shapes.keys()]
        declared = [fact for fact in declared if fact.tree.data[1]]
        own = reached(place)
        if not all(is_near(fact, place) or own & set(fact.place.within("statement")) for fact in declared):
            return False
        lengths = {name for fact in declared for length in fact.tree.data[1] for name in length.symbols}
        related = any(
            is_equation(fact.tree) and fact.tree.symbols <= lengths for name in lengths for fact in self.about[name]
        )
        square = any(fact.tree.op == "is" for fact in context.facts if len(set(_lengths_of(fact, context))) > 1)
        once = all(len({tree.data[1] for tree in self.shapes[fact.tree.args[0].data]} - {()}) == 1 for fact in declared)
        return len(lengths) > 1 and once and not related and not square

    def convention(self, place: Place, op: str) -> str | None:
        """What was last said of an operation in the sections around a place, or else all through the paper."""
        said = [each for each in self.found.conventions if each.op == op]
        around = [
            each
            for each in said
            if each.place.sentence <= place.sentence and set(each.place.within("section", *_CLOSED)) <= reached(place)
        ]
        values = {each.value for each in around[-1:] or said}
        return values.pop() if len(values) == 1 and (around or "" not in values) else None

    def hints(self, place: Place, letter: str) -> frozenset[str]:
        """Words such as "unit" that the text uses of a letter near a place."""
        said = self.found.hints.get(letter, [])
        first, last = (bisect.bisect(said, place.sentence + step, key=lambda each: each[0]) for step in (-80, 5))
        return frozenset(word for _, word in said[first:last])


def _lengths_of(fact: Fact, context: Context) -> tuple[Tree, ...]:
    declared = context.shapes.get(fact.tree.args[0].data)
    return declared.tree.data[1] if declared else ()


def _is_constant(fact: Fact) -> bool:
    given = defines(fact.tree)
    return given is not None and not given[1].symbols


def reached(place: Place) -> set[Block]:
    return {*place.blocks, *(block.proves for block in place.blocks if block.proves)}


def is_near(fact: Fact, place: Place) -> bool:
    there = fact.place
    same = there.within("section") == place.within("section")
    return same and (there.paragraph == place.paragraph or abs(place.sentence - there.sentence) <= _NEAR)
