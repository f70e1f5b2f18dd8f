"""Tells the random symbols of a relation from the fixed ones, with its definitions and the names of laws put in."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lemmata.reader.claims import Cue
from lemmata.reader.context.chance import averages
from lemmata.reader.context.chance.scope import ChanceScopes, averaged, looks_random
from lemmata.reader.context.chance.survey import density_name
from lemmata.reader.context.facts import Fact, defines
from lemmata.reader.context.roles import Role
from lemmata.reader.context.scope import Context
from lemmata.reader.context.steps import Step
from lemmata.reader.formula import families, laws
from lemmata.reader.formula.chance import lifted
from lemmata.reader.formula.laws import ONE, law
from lemmata.reader.formula.operators import UNSTATED
from lemmata.reader.formula.tree import MEANS, Symbol, Tree, symbol
from lemmata.reader.meaning.kinds import SCALAR

_MOST_NODES, _DEEPEST = 600, 4
_NUMBERS = frozenset([*"abckmnpst", r"\alpha", r"\beta", r"\theta", r"\lambda", r"\mu", r"\sigma"])
_PI = Symbol(r"\pi")

ContextOf = Callable[[Step, Tree], Context]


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


def given_in(mean: Tree) -> tuple[Tree, ...]:
    return mean.args[1 + (mean.op == "covariance") :]


def outside(tree: Tree) -> frozenset[Symbol]:
    """The symbols that stand outside all of its means."""
    if tree.op in MEANS:
        return frozenset()
    return frozenset().union(*map(outside, tree.args)) if tree.args else tree.symbols


class Cast:
    def __init__(
        self, scopes: ChanceScopes, step: Step, claim: Tree, context_of: ContextOf, expand: bool, guess: Guess
    ) -> None:
        """Raises `Unmodelled`."""
        self.scopes, self.place, self.guess = scopes, step.place, guess
        self.blank = Fact(Tree(""), Cue("", step.formula.location), step.place, Role.ASSUMED)
        self.used: list[Fact] = []
        self.doubt = ""  # why a failure may come from the model
        self.expanded: set[Symbol] = set()
        self.weights: set[Symbol] = set()
        self._told: dict[Symbol, tuple[list[Fact], int]] = {}
        self._subscripts(claim)
        claim = self._with_laws(claim)
        self.context = context_of(step, claim)
        self.definitions = self._definitions(self.context)
        self.pulled_out = outside(claim)
        self.may_expand = self._put_in(claim, False, 0) != claim
        self.expanded, self.used = set(), [fact for fact in self.used if fact.tree.op == "names"]
        claim = self._put_in(claim, False, 0) if expand else claim
        self.claim = claim = self._averaged(self._with_entries(self._with_limits(claim), frozenset()))
        means = [part for part in claim.walk() if part.op in MEANS]
        if sum(1 for _ in claim.walk()) > _MOST_NODES:
            raise Unmodelled
        self.bound = {name.stem for name in claim.indices}
        self.names = sorted(name for name in claim.free if not name.is_head)
        self.parameters = frozenset().union(*(self._stated(name).symbols for name in averaged(claim)))
        facts = (self.scopes.trees[fact] for name in self.names for fact in self.told(name))
        moments = frozenset().union(*(outside(tree) for tree in facts if tree.op == "relation"))
        self.context = context_of(step, Tree("row", [claim, *map(symbol, self.parameters | moments)]))
        limits = (part.args[:2] for part in claim.walk() if part.op in ("sum", "prod"))
        self.constants = moments.union(*(arg.symbols for pair in limits for arg in pair))
        self.conditional = any(arg.op == "symbol" for each in means for arg in given_in(each))
        self.held = self._held(means)
        self.unstated: list[Symbol] = []  # taken to be random for want of anything better
        self.random = {name for name in averaged(claim) if not name.is_head and self._is_random(name, means)}
        self._check(means)
        if _PI in claim.symbols - self.random - self.definitions.keys():
            self.claim = _with_pi(claim)

    def distrust(self, reason: str) -> None:
        self.doubt = self.doubt or reason

    def told(self, name: Symbol) -> list[Fact]:
        if name not in self._told:
            self._told[name] = self.scopes.facts_about(name, self.place)
        return self._told[name][0]

    def since(self, name: Symbol) -> int:
        self.told(name)
        return self._told[name][1]

    def _about(self, name: Symbol, op: str) -> Iterator[Fact]:
        for fact in self.told(name):
            subject = fact.tree.args[0].data
            if fact.tree.op == op and (subject == name or families.is_running(subject)):
                yield fact

    def _subscripts(self, claim: Tree) -> None:
        """Either each subscript lists variables, or all are one name of a measure, under which no law is known."""
        means = [part for part in claim.walk() if part.op in MEANS]
        self.local: dict[Symbol, Tree] = {}
        self.apart: list[Tree] = []
        self.measure = ""
        for mean in (each for each in means if each.data.subscript):
            listed = [each if each.args else laws.of(each, law("any")) for each in mean.data.variables]
            names = [each.args[0].data for each in listed]
            indices = all(name.plain and self._index_law(name, listed) for name in names)
            if not listed or not (
                indices or any(each.args for each in mean.data.variables) or self._are_in(names, claim)
            ):
                self.measure = mean.data.subscript
            for name, its in zip(names, (each.args[1] for each in listed), strict=True):
                if its.data.family != "any" and self.local.setdefault(name, its) != its:
                    raise Unmodelled
            written = " ".join(each.args[1].data.written for each in listed)
            if all(each.args for each in mean.data.variables) and "|" not in written and r"\mid" not in written:
                self.apart.append(Tree("apart", [Tree("row", [symbol(name)]) for name in names]))
        if self.measure and any(each.data.subscript != self.measure for each in means):
            raise Unmodelled
        for name in self.local:  # under a mean that does not name its law, it may have another
            plain = any(name in each.symbols and not each.data.subscript for each in means)
            if plain and not any(fact.tree.args[1] == self.local[name] for fact in self._about(name, "follows")):
                raise Unmodelled

    def _are_in(self, names: list[Symbol], claim: Tree) -> bool:
        return all(name in claim.symbols or any(self._about(name, "follows")) for name in names)

    def _index_law(self, name: Symbol, listed: list[Tree]) -> Tree | None:
        found = [each.args[1] for each in listed if each.args[0].data == name and each.args[1].data.family != "any"]
        found = found or [fact.tree.args[1] for fact in self._about(name, "follows")]
        return found[0] if found and found[0].data.family == "index" else None

    def is_plain(self, mean: Tree) -> bool:
        """Whether a mean in a fact is over the same measure as the claim's, and has no condition."""
        same = mean.data.subscript == self.measure and not (self.local and not self.measure)
        return same and not given_in(mean)

    def _law_named(self, name: Symbol) -> Tree | None:
        fact = next((fact for fact in self.told(density_name(name)) if fact.tree.op == "names"), None)
        self.used += [fact] if fact else []
        return fact.tree.args[1] if fact else None

    def _with_laws(self, tree: Tree) -> Tree:
        """Each divergence with the laws that its operands name, unless they are vectors of weights."""
        if tree.op == "relation" and _has_other_logarithm(tree):
            raise Unmodelled
        if tree.op != "kl":
            return tree.placed([*map(self._with_laws, tree.args)])
        self.distrust("its divergence may be another" * (tree.data == "D"))
        found = [(arg.op == "symbol" and self._law_named(arg.data)) or arg for arg in tree.args]
        if all(each.op == "law" for each in found):
            kinds = {each.data.family for each in found}
            if len(kinds) > 1 or not kinds <= {"gaussian", "bernoulli", "exponential"}:
                raise Unmodelled
            return tree.placed([*map(self._as_guessed, found)])
        if not all(each.op == "symbol" and any(self._about(each.data, "is")) for each in found):
            raise Unmodelled
        self.weights.update(each.data for each in found)
        return tree

    def _as_guessed(self, its: Tree) -> Tree:
        if self.guess.other_parameter and its.data.family == "exponential":
            return its.having([Tree("div", [ONE, its.args[0]])])
        if self.guess.other_parameter and its.data.family == "gaussian" and its.args[1].op != "power":
            return its.having([its.args[0], Tree("mul", [its.args[1]] * 2)])
        return its

    def _definitions(self, context: Context) -> dict[Symbol, Fact]:
        found: dict[Symbol, Fact] = {}
        for fact in context.facts:
            given = defines(fact.tree)
            if given and fact.tree.args[0].data == given[0] and not fact.tree.args[0].meant:
                found.setdefault(given[0], fact)
        return {name: fact for name, fact in found.items() if fact.place.sentence >= self.since(name)}

    def _put_in(self, tree: Tree, inside: bool, depth: int) -> Tree:
        """With the definition of each symbol under a mean, if that may make it random."""
        if tree.op != "symbol":
            return tree.placed([self._put_in(arg, inside or tree.op in MEANS, depth) for arg in tree.args])
        fact = self.definitions.get(tree.data) if inside else None
        pulled_out = tree.data in self.pulled_out and not self._is_suspect(tree.data)
        if not fact or depth > _DEEPEST or pulled_out or not self._varies(tree.data):
            return tree
        self.expanded.add(tree.data)
        self.used.append(fact)
        if fact not in self.context.close:
            self.distrust(f"the definition of {tree.data} is far from it")
        return Tree("named", [self._put_in(lifted(fact.tree.args[1]), True, depth + 1)], tree.data, tree.span)

    def _varies(self, name: Symbol) -> bool:
        """Whether it is defined from something that is not known to be fixed."""
        fact = self.definitions.get(name)
        parts = outside(lifted(fact.tree.args[1])) if fact else frozenset()
        return any(not any(self._about(each, "fixed")) for each in parts)

    def _with_limits(self, tree: Tree) -> Tree:
        r"""A sum with no upper limit runs to the end of the list that its terms are from, such as `X_1, \dots, X_n`."""
        args = [*map(self._with_limits, tree.args)]
        if tree.op in ("sum", "prod") and args[1].data == UNSTATED:
            listed = (self._about(name, "count") for name in sorted(args[2].symbols) if tree.data in name.tokens)
            ends = {fact.tree.args[1] for facts in listed for fact in itertools.islice(facts, 1)}
            args[1] = ends.pop() if len(ends) == 1 else args[1]
        return tree.placed(args)

    def _with_entries(self, tree: Tree, bound: frozenset[str]) -> Tree:
        """Within a sum over i, `x_i` is an entry of the random vector x, unless something is said of it."""
        if (
            tree.op == "symbol"
            and len(tree.data.below) == 1
            and tree.data.below[0] in bound
            and not self.told(tree.data)
        ):
            stem = tree.data.stem
            for array in map(Symbol, (stem, rf"\mathbf{{{stem}}}", rf"\boldsymbol{{{stem}}}")):
                if any(self._about(array, "follows")) and not self.is_scalar(array):
                    return Tree("pick", [symbol(array), symbol(Symbol(tree.data.below[0]))], 1, tree.span)
        inner = bound | {tree.data} if tree.op in ("sum", "prod") else bound
        return tree.placed([self._with_entries(arg, inner) for arg in tree.args])

    def _averaged(self, tree: Tree) -> Tree:
        """With each mean over a uniform index as a sum. Nothing else under it may be random."""
        tree = tree.placed([*map(self._averaged, tree.args)])
        if tree.op not in ("mean", "variance") or self.measure:
            return tree
        listed = [each if each.args else laws.of(each, law("any")) for each in tree.data.variables]
        letters = {token for name in tree.args[0].symbols for token in name.tokens if len(token) == 1}
        for letter in sorted(each for each in letters if each.isalpha() and averages.mentions(tree.args[0], each)):
            if its := self._index_law(Symbol(letter), listed):
                free = tree.args[0].free.difference(*(arg.symbols for arg in tree.args[1:]))
                moving = any(name.is_head and letter in name.tokens for name in free)
                others = [name for name in free if name != Symbol(letter) and self._is_suspect(name, letter)]
                given = any(arg.op != "symbol" or averages.mentions(arg, letter) for arg in tree.args[1:])
                if (
                    moving
                    or given
                    or listed[1:]
                    or (others and not listed)
                    or not free.isdisjoint(self._expandable(letter))
                ):
                    raise Unmodelled
                self.used += [] if Symbol(letter) in self.local else [*self._about(Symbol(letter), "follows")][:1]
                return averages.average(tree, letter, its.args[0])
        return tree

    def _expandable(self, letter: str) -> set[Symbol]:
        """The symbols whose definitions have an index that they do not show."""
        found = self.definitions.items()
        return {
            name for name, fact in found if averages.mentions(fact.tree.args[1], letter) and letter not in name.tokens
        }

    def _is_unclear(self, name: Symbol) -> bool:
        return any(self._about(name, "unclear"))

    def _is_suspect(self, name: Symbol, index: str = "", depth: int = 0) -> bool:
        """Whether it may be random, apart from an index that is drawn."""
        if any(self._about(name, "follows")):
            return True
        if any(self._about(name, "fixed")):
            return False
        if any(fact.tree.data == "defined" for fact in self._about(name, "unclear")):
            return True
        if (fact := self.definitions.get(name)) and depth < _DEEPEST:
            return any(self._is_suspect(each, index, depth + 1) for each in outside(lifted(fact.tree.args[1])))
        if index and index in name.tokens:
            return looks_random(name)
        return self.scopes.may_be_random(name, self.place)

    def _stated(self, name: Symbol) -> Tree:
        """Its law as the text gives it."""
        if name in self.local and not self.measure:
            return self._as_guessed(self.local[name])
        for fact in self._about(name, "follows") if not self.measure else ():
            subject, its = fact.tree.args
            if its.data.family != "any" or its.data.entries:
                found = families.moved(its, families.index_of(subject.data), families.index_of(name))
                if found and its.data.family == "unread" and its.data.written:
                    found = self._law_named(Symbol("", after=(its.data.written,))) or found
                return self._as_guessed(found) if found else law("unread")
        return law("any")

    def law_of(self, name: Symbol) -> Tree:
        its = self._stated(name)
        stated = [*self._about(name, "follows")] if name not in self.local else []
        self.used += ([fact for fact in stated if fact.tree.args[1].data.family != "any"] or stated)[:1]
        if its.data.family == "index":
            raise Unmodelled
        if its.data.family == "unread" or self.measure or any(map(self._is_unclear, [name, *its.symbols])):
            self.distrust(f"what is said of {name} was not read in full")
        if self._varies(name) and not its.data.named:
            self.distrust(f"the definition of {name} was not used")
        if self.guess.family and not its.data.named and not its.data.entries:
            letters = {"gaussian": "mv", "bernoulli": "p", "exponential": "r"}[self.guess.family]
            return law(self.guess.family, *(symbol(Symbol(each, (name.letter,))) for each in letters))
        return its

    @property
    def is_stated(self) -> bool:
        """Whether the text introduces each of its random variables as one."""
        return all(name in self.local or any(self._about(name, "follows")) for name in self.random)

    def is_scalar(self, name: Symbol) -> bool:
        return any(fact.tree.data == "scalar" for fact in self._about(name, "follows"))

    def _held(self, means: list[Tree]) -> frozenset[Symbol]:
        """What every mean is given, if it is all that they are given: it is as good as fixed if no law is used."""
        given = [frozenset(arg.data if arg.op == "symbol" else None for arg in given_in(each)) for each in means]
        if len(set(given)) != 1 or None in given[0] or not given[0]:
            return frozenset()
        names = frozenset(filter(None, given[0]))
        for name in averaged(self.claim) - names:
            apart = (fact.tree for fact in self.told(name) if fact.tree.op == "apart")
            known = self._stated(name).data.named or any(f.tree.op in ("relation", "copies") for f in self.told(name))
            if (known or any(f.tree.op == "apart" for f in self.told(name))) and not any(
                len(tree.args) == 2 and any(names <= row.symbols and name not in row.symbols for row in tree.args)
                for tree in apart
            ):
                return frozenset()
        return names

    def is_fixed(self, name: Symbol) -> bool:
        """Whether something shows that it is not random."""
        if name in self.held | self.claim.indices or name.is_head or any(self._about(name, "fixed")):
            return True
        if name in self.local or any(self._about(name, "follows")):
            return False
        if name in self.definitions and not self._varies(name):
            return True
        if self._is_suspect(name):
            return False
        shape = self.context.shapes.get(name)
        signed = any(fact.tree.op == "is" and fact.tree.args[0].data == name for fact in self.context.facts)
        number = not name.capital and (signed or (shape is not None and shape.tree.data[0] == SCALAR))
        # Only a constant can stand both under a mean and beside it, unless the mean is conditional.
        constant = not self.conditional or not (name.capital or name.letter in "uvwxyz")
        constant = constant and not (name.letter in "uvwxyz" and self._is_unclear(name))
        return number or name in self.parameters | self.constants or (constant and name in outside(self.claim))

    def _is_random(self, name: Symbol, means: list[Tree]) -> bool:
        if self.is_fixed(name):
            return False
        listed = [
            {(each.args[0] if each.args else each).data for each in mean.data.variables}
            for mean in means
            if name in mean.symbols and not self.measure
        ]
        if self._is_suspect(name) or name in self.local or any(name in each for each in listed):
            return True
        # A mean that lists its variables is over no others, and a term such as f(x) is one of them if it has one.
        letters = {token for each in listed for other in each for token in other.tokens[:1]}
        implicit = name.letter == "y" or (name.letter in "uvwxz" and self._is_unclear(name))  # as a label is
        if listed and all(listed) and not implicit and not self._varies(name) and letters.isdisjoint(name.tokens[1:]):
            return False
        # Where capitals are the random variables, the usual letters for numbers are none.
        random = [each for each in averaged(self.claim) if self._is_suspect(each) and not each.opaque]
        if name.plain and name.stem in _NUMBERS and random and all(each.capital and not each.bold for each in random):
            return False
        self.unstated += [name] * (not name.opaque)
        return name.opaque or not self.guess.fixed

    def _check(self, means: list[Tree]) -> None:
        listed = not self.measure and any(each.data.variables for each in means)
        conditional = (self.conditional or listed) and not self.held
        pulled_out = {name for name in outside(self.claim) - self.held if name in self.random or self._is_drawn(name)}
        if pulled_out - self.random or (pulled_out and not conditional):
            raise Unmodelled
        if any(self._is_suspect(name) for name in self.parameters - self.held):  # the law is a conditional one
            raise Unmodelled
        stated = {name for name in self.random if name in self.local or any(self._about(name, "follows"))}
        for mean in means:
            if mean.data.unsure and stated.isdisjoint(mean.symbols) and not self._is_written_as_a_mean():
                raise Unmodelled
        stems = {name.stem for name in stated if not name.below}
        if any(name.below and name.stem in stems and name not in stated for name in self.random):
            raise Unmodelled  # an entry of a random vector

    def _is_written_as_a_mean(self) -> bool:
        """`E(X)` is one in a section that speaks of random variables."""
        return any(fact.tree.op == "follows" and fact.place.within("section") == self.place.within("section")
                   for fact in self.scopes.scopes.found.chance)  # fmt: skip

    def _is_drawn(self, name: Symbol) -> bool:
        return any(self._about(name, "follows")) and name not in self.claim.indices


def _has_other_logarithm(claim: Tree) -> bool:
    """Whether it has a divergence that may be in bits."""
    parts = list(claim.walk())
    based = any(part.op == "div" and part.args[1].data == "log" and not part.args[1].symbols for part in parts)
    return based and any(part.op == "kl" for part in parts)


def _with_pi(tree: Tree) -> Tree:
    if tree.op == "symbol" and tree.data == _PI:
        return Tree("pi", span=tree.span)
    return tree.placed([*map(_with_pi, tree.args)])
