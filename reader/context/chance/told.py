"""What the text and a relation's own subscripts say of its symbols, at the place where it stands."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lemmata.reader.context.chance.scope import ChanceScopes, looks_random
from lemmata.reader.context.chance.survey import density_name
from lemmata.reader.context.facts import Fact, Place, defines
from lemmata.reader.context.scope import Context
from lemmata.reader.formula import families
from lemmata.reader.formula.chance import given_in, lifted, listed_in, means_in, outside
from lemmata.reader.formula.laws import ONE, law
from lemmata.reader.formula.tree import Symbol, Tree, symbol

DEEPEST = 4  # definitions within definitions


class Unmodelled(Exception):
    """The text does not say enough of a mean's variables, or the language cannot say just that."""


class Guess(NamedTuple):
    """What is assumed beyond the text."""

    independent: bool = False
    identical: bool = False  # an independent family has one law
    centred: bool = False
    fixed: bool = False  # the symbols of which nothing is said are not random
    nonnegative: bool = False
    family: str = ""  # of the one variable that has no named law
    other_parameter: bool = False  # a Gaussian is written with its standard deviation, and an exponential with its mean


class Told:
    def __init__(self, scopes: ChanceScopes, place: Place, claim: Tree, context: Context, guess: Guess) -> None:
        """Raises `Unmodelled`."""
        self.scopes, self.place, self.guess, self.close = scopes, place, guess, context.close
        self.used: list[Fact] = []  # what the model rests on, beside its context
        self.doubt = ""  # why a failure may come from the model
        self.local: dict[Symbol, Tree] = {}  # the laws that subscripts name
        self.apart: list[Tree] = []  # and the independence that they give
        self.measure = ""  # a subscript that lists no variables, as in `E_q`. No law is known under it
        self._facts: dict[Symbol, tuple[list[Fact], int]] = {}
        self.definitions: dict[Symbol, Fact] = {}
        for fact in context.facts:
            given, left = defines(fact.tree), fact.tree.args[0]
            if given and left.data == given[0] and not left.meant and fact.place.sentence >= self.since(given[0]):
                self.definitions.setdefault(given[0], fact)
        self._read_subscripts(claim)

    def distrust(self, reason: str) -> None:
        self.doubt = self.doubt or reason

    def facts(self, name: Symbol) -> list[Fact]:
        """Those about a symbol or any of its family, the nearest first."""
        if name not in self._facts:
            self._facts[name] = self.scopes.facts_about(name, self.place)
        return self._facts[name][0]

    def since(self, name: Symbol) -> int:
        """The sentence in which it was last introduced."""
        self.facts(name)
        return self._facts[name][1]

    def about(self, name: Symbol, op: str) -> Iterator[Fact]:
        for fact in self.facts(name):
            subject = fact.tree.args[0].data
            if fact.tree.op == op and (subject == name or families.is_running(subject)):
                yield fact

    def says(self, name: Symbol, op: str, how: str | None = None) -> bool:
        return any(how in (None, fact.tree.data) for fact in self.about(name, op))

    def is_drawn(self, name: Symbol) -> bool:
        return name in self.local or self.says(name, "follows")

    def _read_subscripts(self, claim: Tree) -> None:
        means = means_in(claim)
        for mean in (each for each in means if each.data.subscript):
            listed = listed_in(mean)
            with_laws = [each.op == "follows" for each in mean.data.variables]
            known = all(name in claim.symbols or self.says(name, "follows") for name in listed)
            if not listed or not (known or any(with_laws)):
                self.measure = mean.data.subscript
            for name, its in listed.items():
                if its and self.local.setdefault(name, its) != its:
                    raise Unmodelled
            written = " ".join(its.data.written for its in listed.values() if its)
            if all(with_laws) and not any(str(name) in written for name in listed):
                self.apart.append(Tree("apart", [Tree("row", [symbol(name)]) for name in listed]))
        if self.measure and any(each.data.subscript != self.measure for each in means):
            raise Unmodelled
        for name, its in self.local.items():  # under a mean that does not name its law, it may have another
            elsewhere = any(name in each.symbols and not each.data.subscript for each in means)
            if elsewhere and all(fact.tree.args[1] != its for fact in self.about(name, "follows")):
                raise Unmodelled

    def is_plain(self, mean: Tree) -> bool:
        """Whether a mean in a fact is over the same measure as the claim's, and has no condition."""
        return mean.data.subscript == self.measure and bool(self.measure or not self.local) and not given_in(mean)

    def sources(self, name: Symbol) -> frozenset[Symbol]:
        """The symbols of its definition that could make it random."""
        fact = self.definitions.get(name)
        parts = outside(lifted(fact.tree.args[1])) if fact else frozenset()
        return frozenset(each for each in parts if not self.says(each, "fixed"))

    def may_be_random(self, name: Symbol, index: str = "", depth: int = 0) -> bool:
        """Apart from an `index` that is drawn."""
        if self.says(name, "follows") or self.says(name, "fixed"):
            return self.says(name, "follows")
        if self.says(name, "unclear", "defined"):
            return True
        if name in self.definitions and depth < DEEPEST:
            return any(self.may_be_random(each, index, depth + 1) for each in self.sources(name))
        return looks_random(name) if index and index in name.tokens else self.scopes.may_be_random(name, self.place)

    def law_named(self, name: Symbol) -> Tree | None:
        r"""The law that a name stands for, after `p = \mathcal{N}(0, 1)`."""
        fact = next((fact for fact in self.facts(density_name(name)) if fact.tree.op == "names"), None)
        self.used += [fact] if fact else []
        return fact.tree.args[1] if fact else None

    def as_guessed(self, its: Tree) -> Tree:
        if self.guess.other_parameter and its.data.family == "exponential":
            return its.having([Tree("div", [ONE, its.args[0]])])
        if self.guess.other_parameter and its.data.family == "gaussian" and its.args[1].op != "power":
            return its.having([its.args[0], Tree("mul", [its.args[1]] * 2)])
        return its

    def stated_law(self, name: Symbol) -> Tree:
        if self.measure:
            return law("any")
        found = self.local.get(name)
        for fact in self.about(name, "follows") if not found else ():
            subject, its = fact.tree.args
            if its.data.family != "any" or its.data.entries:
                found = families.moved(its, families.index_of(subject.data), families.index_of(name)) or law("unread")
                break
        if found and found.data.written:
            found = self.law_named(Symbol("", after=(found.data.written,))) or found
        return self.as_guessed(found) if found else law("any")

    def law_of(self, name: Symbol) -> Tree:
        """The law that a variable of the model has. What it rests on is noted, and so is what may be missing."""
        its = self.stated_law(name)
        stated = [*self.about(name, "follows")] if name not in self.local else []
        self.used += ([fact for fact in stated if fact.tree.args[1].data.family != "any"] or stated)[:1]
        if its.data.family == "index":
            raise Unmodelled
        unclear = any(self.says(each, "unclear") for each in (name, *its.symbols))
        unclear = unclear or (not its.data.named and self.scopes.may_have_a_law(name, self.place))
        if unclear or its.data.family == "unread" or self.measure:
            self.distrust(f"what is said of {name} was not read in full")
        if self.sources(name) and not its.data.named:
            self.distrust(f"the definition of {name} was not used")
        if self.guess.family and not its.data.named and not its.data.entries:
            letters = {"gaussian": "mv", "bernoulli": "p", "exponential": "r"}[self.guess.family]
            return law(self.guess.family, *(symbol(Symbol(each, (name.letter,))) for each in letters))
        return its
