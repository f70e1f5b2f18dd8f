"""Tells the random symbols of a relation from the fixed ones."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.reader.context.chance import expansion
from lemmata.reader.context.chance.told import Told, Unmodelled
from lemmata.reader.context.scope import Context
from lemmata.reader.formula.chance import averaged, given_in, listed_in, means_in, outside
from lemmata.reader.formula.tree import Symbol, Tree, symbol
from lemmata.reader.meaning.kinds import SCALAR

_MOST_NODES = 600
_NUMBERS = frozenset(map(Symbol, [*"abckmnpst", r"\alpha", r"\beta", r"\theta", r"\lambda", r"\mu", r"\sigma"]))
_MOMENTS = frozenset(map(Symbol, [r"\mu", r"\sigma"]))
_VARIABLES = frozenset("uvwxyz")


class Cast:
    def __init__(self, told: Told, claim: Tree, context_of: Callable[[Tree], Context], expand: bool) -> None:
        """With `expand`, definitions are put in under its means. Raises `Unmodelled`."""
        self.told = told
        self.may_expand = not expansion.to_put_in(claim, told).isdisjoint(averaged(claim))
        claim = expansion.with_definitions(claim, told) if expand else claim
        for step in (expansion.with_laws, expansion.with_limits, expansion.with_entries, expansion.with_averages):
            claim = step(claim, told)
        parts = list(claim.walk())
        if len(parts) > _MOST_NODES:
            raise Unmodelled
        self.claim, self.means, self.inside = claim, means_in(claim), averaged(claim)
        self.expanded = {part.data for part in parts if part.op == "named"}
        self.weights = {arg.data for part in parts if part.op == "kl" for arg in part.args if arg.op == "symbol"}
        self.bound = {name.stem for name in claim.indices}
        self.names = sorted(name for name in claim.free if not name.is_head)
        self.limits = {
            name for part in parts if part.op in ("sum", "prod") for a in part.args[:2] for name in a.symbols
        }
        self.parameters = {each for name in self.inside for each in told.stated_law(name).symbols}
        facts = (told.scopes.trees[fact] for name in self.names for fact in told.facts(name))
        self.moments = {name for tree in facts if tree.op == "relation" for name in outside(tree)}
        self.context = context_of(Tree("row", [claim, *map(symbol, self.parameters | self.moments)]))
        self.conditional = any(arg.op == "symbol" for each in self.means for arg in given_in(each))
        self.held = self._held()
        self.unstated: list[Symbol] = []  # taken to be random for want of anything better
        self.random = {name for name in sorted(self.inside) if self._is_random(name)}
        self._check()
        if Symbol(r"\pi") not in self.random | told.definitions.keys():
            self.claim = expansion.with_pi(claim)

    def _held(self) -> frozenset[Symbol]:
        """What every mean is given, if that is all. It is as good as fixed, unless it may change what is known."""
        given = {given_in(each) for each in self.means}
        if len(given) != 1 or any(arg.op != "symbol" for args in given for arg in args):
            return frozenset()
        names = frozenset(arg.data for arg in given.pop())
        for name in self.inside - names if names else ():
            trees = [fact.tree for fact in self.told.facts(name)]
            known = self.told.stated_law(name).data.named or any(t.op in ("relation", "copies", "apart") for t in trees)
            rows = (row for tree in trees if tree.op == "apart" and len(tree.args) == 2 for row in tree.args)
            if known and not any(names <= row.symbols and name not in row.symbols for row in rows):
                return frozenset()
        return names

    def is_fixed(self, name: Symbol) -> bool:
        """Whether something shows that it is not random."""
        told = self.told
        if name in self.held | self.claim.indices or name.is_head or told.says(name, "fixed"):
            return True
        if told.is_drawn(name) or told.may_be_random(name):
            return False
        if name in self.parameters | self.moments | self.limits or (
            name in told.definitions and not told.sources(name)
        ):
            return True
        shape, unclear = self.context.shapes.get(name), told.says(name, "unclear")
        signed = any(fact.tree.op == "is" and fact.tree.args[0].data == name for fact in self.context.facts)
        if not name.capital and not unclear and (signed or (shape and shape.tree.data[0] == SCALAR)):
            return True
        # Only a constant can stand both under a mean and beside it, unless the mean is conditional.
        variable = name.letter in _VARIABLES
        doubtful = (variable and unclear) or (self.conditional and (variable or name.capital))
        return name in outside(self.claim) and not doubtful

    def _is_random(self, name: Symbol) -> bool:
        told = self.told
        if self.is_fixed(name):
            return False
        listed = [listed_in(mean) for mean in self.means if name in mean.symbols and not told.measure]
        if told.may_be_random(name) or any(name in each for each in listed):
            return True
        if told.says(name, "unclear") and not told.sources(name) and name.letter in _VARIABLES:
            return True
        # A mean that lists its variables is over no others. But a label, or a term such as f(x), may depend on one.
        letters = {other.stem for each in listed for other in each}
        dependent = name.letter == "y" or told.sources(name) or letters.intersection(name.tokens[1:])
        if listed and all(listed) and not dependent:
            return False
        if self._is_a_number(name):
            return False
        self.unstated += [name] * (not name.opaque)
        return name.opaque or not told.guess.fixed

    def _is_a_number(self, name: Symbol) -> bool:
        """Where capitals are the random variables, the usual letters for numbers are none."""
        random = [each for each in self.inside if self.told.may_be_random(each) and not each.opaque]
        capitals = bool(random) and all(each.capital and not each.bold for each in random)
        usual = (name in _NUMBERS and capitals) or (name in _MOMENTS and any(map(self.told.is_drawn, random)))
        return usual and not self.told.says(name, "unclear")

    def _check(self) -> None:
        told = self.told
        listed = not told.measure and any(each.data.variables for each in self.means)
        beside = outside(self.claim) - self.held - self.claim.indices
        pulled_out = {name for name in beside if name in self.random or told.says(name, "follows")}
        may_be_pulled_out = self.random if (self.conditional or listed) and not self.held else set()
        stated = {name for name in self.random if told.is_drawn(name)}
        arrays = {name.stem for name in stated if not name.below}
        unsure = any(mean.data.unsure and stated.isdisjoint(mean.symbols) for mean in self.means)
        if (
            not pulled_out <= may_be_pulled_out
            or self.limits & self.random
            or (self.means and not self.random and not all(told.says(name, "fixed") for name in self.inside))
            or any(map(told.may_be_random, self.parameters - self.held))  # the law is a conditional one
            or any(name.below and name.stem in arrays for name in self.random - stated)  # an entry of a vector
            or (unsure and not told.scopes.has_variables(told.place))
        ):
            raise Unmodelled
