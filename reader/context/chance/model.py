"""Reads a relation's means in a model: which symbols are random, with which laws, and which are independent.

The model says no more than the text. A symbol under a mean is random unless something shows that it is not, and
variables that are not stated to be independent have one joint law, of which only the stated moments are known.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from lemmata.reader.claims import Cue
from lemmata.reader.context.chance.cast import Cast
from lemmata.reader.context.chance.independence import Rows, groups, rows_of
from lemmata.reader.context.chance.told import Unmodelled
from lemmata.reader.context.facts import Fact, defines, having, relation
from lemmata.reader.context.scope import Context, is_near, reached
from lemmata.reader.context.words.roles import Role
from lemmata.reader.formula import families, laws
from lemmata.reader.formula.chance import Over, averaged, given_in, listed_in, means_in
from lemmata.reader.formula.families import Index
from lemmata.reader.formula.laws import ONE, ZERO, Law
from lemmata.reader.formula.tree import MEANS, Symbol, Tree, has_means, symbol
from lemmata.reader.source.document import Location

_UNUSED = "the text says more of its random variables than was used"
_DISCRETE = ("bernoulli", "rademacher")
_POSITIVE_ROOTS = (r"\sigma", r"\tau", "s")


@dataclass
class Variable:
    """One of the model's own. It stands for a symbol, or for several of one family."""

    name: Symbol
    members: dict[Symbol, Index]  # each with its number, which is empty if it is alone
    law: Law
    drawn_from: dict[Symbol, Tree] = field(default_factory=dict)  # the stated law of each member


class Model:
    def __init__(self, cast: Cast) -> None:
        """Raises `Unmodelled`."""
        self.cast, self.told, self.guess = cast, cast.told, cast.told.guess
        self.special = False  # it takes independent variables to have one law, so that it can only refute
        self.variables = [*self._variables()]
        self.of = {member: each for each in self.variables for member in each.members}
        self.names = {name: self._name(name) for name in self.of}  # of their draws
        self.implied: list[Tree] = []
        self._group()
        self.claim = self._rewritten(cast.claim)
        self.context = self._context()

    @property
    def doubt(self) -> str:
        return self.told.doubt

    @property
    def is_named(self) -> bool:
        return all(each.law.named for each in self.variables)

    @property
    def is_unknown(self) -> bool:
        return not any(each.law.named for each in self.variables)

    def _said(self, name: Symbol, op: str) -> list[Fact]:
        return [fact for fact in self.told.facts(name) if fact.tree.op == op]

    def _variables(self) -> Iterator[Variable]:
        cast, kin = self.cast, dict[Symbol, list[Symbol]]()
        for name in sorted(cast.random):
            listed = (fact for fact in self._said(name, "copies") if fact.tree.args[1:] and name in fact.tree.symbols)
            kin.setdefault(next((fact.tree.args[0].data for fact in listed), families.whole(name)), []).append(name)
        self.within: list[Rows] = []  # the independence of the members of each family
        for family, members in kin.items():
            stated = {name: self.told.law_of(name) for name in members}
            copies = [fact for fact in self._said(members[0], "copies") if family in fact.tree.symbols][:1]
            how = "iid" if self.guess.independent and family not in members else ""
            how = next((fact.tree.data for fact in copies if fact.tree.data == "iid" or not how), how)
            self.told.used += copies
            bound = any(cast.bound.intersection(name.tokens[1:]) for name in members)
            named = all(each.data.named for each in stated.values())
            if bound:
                yield self._sample(family, members, stated, how)
                continue
            how = how if self._are_distinct(members) else ""
            if how == "iid" and members[1:] and not named:
                numbers: dict[Symbol, Index] = {name: (str(k),) for k, name in enumerate(members, 1)}
                yield Variable(family, numbers, Law("any", copies="sample"), stated)
                continue
            self.within += [[frozenset([name]) for name in members]] * bool(how)
            for name in members:
                its = stated[name].data
                yield Variable(name, {name: ()}, Law(its.family if its.named else "any", entries=its.entries), stated)

    def _are_distinct(self, members: Sequence[Symbol]) -> bool:
        """`X_i` and `X_j` may be one variable."""
        letters = {index[0] for name in members if (index := families.index_of(name))}
        letters = {"0" if each.isdigit() else each for each in letters}
        if len(letters) < 2:
            return True
        pair = frozenset(map(Symbol, letters))
        said = [fact for fact in self._said(min(pair), "distinct") if fact.tree.symbols == pair]
        if not said or members[2:]:
            raise Unmodelled
        self.told.used += said[:1]
        return True

    def _sample(self, family: Symbol, members: list[Symbol], stated: dict[Symbol, Tree], how: str) -> Variable:
        numbers = {name: families.index_of(name) for name in members}
        general = self.told.law_of(families.at(family, ("i",))) if all(numbers.values()) else None
        if not general or any(each.data != general.data for each in stated.values()):
            raise Unmodelled
        varying = any("i" in name.tokens for name in general.symbols)
        if how and general.data.named and (not varying or general.data.family == "gaussian"):
            its = Law(general.data.family, entries=general.data.entries, copies="sample", varying=varying)
            return Variable(family, numbers, its, stated)
        if general.data.entries:
            raise Unmodelled
        self.special = how == "independent" and self.guess.identical
        independent = how == "iid" or self.special
        if general.data.named or (how and not independent):
            self.told.distrust(f"less was used than the text says of {members[0]}")
        return Variable(family, numbers, Law("any", copies="sample" if independent else "joint"), stated)

    def _group(self) -> None:
        names = [each.name for each in self.variables]
        facts = [*dict.fromkeys(fact for name in self.of for fact in self._said(name, "apart"))]
        stated = [*(rows_of(fact.tree, names) for fact in facts), *self.within]
        stated += [rows_of(each, names) for each in self.told.apart]
        stated += [[frozenset([name]) for name in names]] * self.guess.independent
        found = groups(frozenset(names), stated)
        self.told.used += [fact for fact in facts if sum(map(bool, rows_of(fact.tree, names))) > 1 and found[1:]]
        for each in self.variables:
            number, group = next((at, group) for at, group in enumerate(found) if each.name in group)
            if len(group) > 1:
                self._weaken(each)
            each.law = replace(each.law, group=number)

    def _weaken(self, variable: Variable) -> None:
        """It may depend on others, so only its moments can be kept."""
        old = variable.law
        if old.entries:
            raise Unmodelled
        if old.named or old.copies == "sample":
            self.told.distrust(f"{min(variable.members)} was not found to be independent of the other variables")
        if old.named and not old.copies:
            moments = laws.moments(variable.drawn_from[variable.name])
            self.implied += [_moment(op, variable.name, value) for op, value in moments.items()]
        variable.law = Law("any", copies="joint" if old.copies else "")

    def _draw(self, name: Symbol, span: tuple[int, int], general: bool) -> Tree:
        """With `general`, one of a sample is any one."""
        variable = self.of[name]
        law, number = variable.law, variable.members[name]
        parameters = variable.drawn_from[name].args if law.named else ()
        numbered = number and not (general and law.copies == "sample" and not law.varying)
        index = [families.as_tree(number)] if numbered else []
        return Tree("draw", [Tree("law", parameters, law), *index], self.names[name], span)

    def _name(self, member: Symbol) -> Symbol:
        own = self.of[member].name
        return families.at(own, ("i",)) if families.index_of(own) == families.EVERY else own

    def _rewritten(self, tree: Tree, general: bool = False, inside: bool = False) -> Tree:
        if tree.op == "symbol" and tree.data in self.of:
            return self._draw(tree.data, tree.span, general)
        if tree.op == "symbol" and (array := self.of.get(tree.data._replace(below=()))) and array.law.entries:
            law = Tree("law", (), replace(array.law, entries=False))
            return Tree("draw", [law], tree.data) if tree.data == laws.entry_of(array.name) else tree
        exactly = tree.op == "compare" and tree.data in ("=", r"\ne")  # points in floats never meet it by chance
        if exactly and any(self.of[name].law.family not in _DISCRETE for name in tree.symbols & self.of.keys()):
            raise Unmodelled
        if tree.op not in MEANS:
            return tree.placed([self._rewritten(arg, general, inside) for arg in tree.args])
        count = 1 + (tree.op == "covariance")
        within = tree.symbols & self.of.keys()
        if not inside and not general:
            alone = len({self.of[name].name for name in within}) == len(within)
            general = alone and not any(self.cast.bound.intersection(name.tokens[1:]) for name in within)
        given = [arg for arg in given_in(tree) if not arg.symbols <= self.cast.held]
        if tree.data.variables and not self.told.measure:
            given += [symbol(name) for name in sorted(within - listed_in(tree).keys())]
        self._check_given(given)
        args = [self._rewritten(arg, general, True) for arg in (*tree.args[:count], *given)]
        return Tree(tree.op, args, Over(loose=tree.data.loose), tree.span)

    def _check_given(self, given: Sequence[Tree]) -> None:
        """The language holds only whole groups fixed."""
        if len(given) == 1 and given[0].op in ("compare", "both", "either"):
            return
        if any(each.op != "symbol" or each.data not in self.of or self.of[each.data].law.copies for each in given):
            raise Unmodelled
        names = {each.data for each in given}
        held = {self.of[name].law.group for name in names}
        if any(each.law.group in held and each.name not in names for each in self.variables):
            raise Unmodelled

    def _context(self) -> Context:
        cast, found = self.cast, Context(dict(self.cast.context.shapes), [], set())
        for name in self.of:
            kin = (fact for other, fact in cast.context.shapes.items() if families.whole(other) == families.whole(name))
            if shape := found.shapes.get(name) or next(kin, None):
                found.shapes[self.names[name]] = shape
        stated = [*cast.context.facts, *dict.fromkeys(fact for name in cast.names for fact in self.told.facts(name))]
        for fact in stated:
            for tree in self._premises(fact):
                if all(tree != other.tree for other in found.facts):
                    found.facts.append(new := fact if tree == fact.tree else replace(fact, tree=tree))
                    found.close.update([new] * (fact in cast.context.close or self._is_close(fact)))
        guessed = [*self.implied]
        for each in (each for each in self.variables if not each.law.named and each.law.copies != "joint"):
            name = laws.entry_of(each.name) if each.law.entries else min(each.members)
            guessed += [_moment("mean", name, ZERO)] * self.guess.centred
            guessed += [having("nonnegative", symbol(name))] * self.guess.nonnegative
        blank = Fact(Tree(""), Cue("", Location("", 0, 0)), self.told.place, Role.ASSUMED)
        for tree in guessed:
            found.facts.append(new := replace(blank, tree=_as_definition(self._rewritten(tree, general=True))))
            found.close.add(new)
        if not all(map(self._is_close, self.told.used)):
            self.told.distrust("what is said of its random variables is far from it")
        return found

    def _is_close(self, fact: Fact) -> bool:
        place = self.told.place
        aside = place.within("aside") and place.within("aside") != fact.place.within("aside")
        own = fact.directed or bool(set(fact.place.within("statement")) & reached(place))
        return own or (is_near(fact, place) and not aside)

    def _premises(self, fact: Fact) -> Iterator[Tree]:
        """A fact in the model's terms, once for each variable that it is about, if the model can say it."""
        cast = self.cast
        tree = self.told.scopes.trees.get(fact, fact.tree)
        if tree.op not in ("relation", "is", "in") or any(name in cast.expanded for name in _defined(tree)):
            return
        about = [name for name in sorted(tree.symbols) if any(_is_kin(name, other) for other in self.of)]
        means = means_in(tree)
        if not about:
            yield from [tree] * (not has_means(tree))
            return
        if not means and (fact.place.sentence < self.told.since(about[0]) or self.of.keys() & _defined(tree)):
            return
        if not all(map(self.told.is_plain, means)) or not (means or (tree.data != "=" and fact.role.sets)):
            self.told.distrust(_UNUSED)
            return
        running = [name for name in about if families.is_running(name) and name not in tree.indices]
        numbers = {families.index_of(name) for name in self.of if any(_is_kin(each, name) for each in running)}
        old = families.index_of(running[0]) if running else ()
        instances = [families.moved(tree, old, new) for new in sorted(numbers)] if running else [tree]
        for each in filter(None, map(self._of_own, instances)):
            yield _as_definition(each)

    def _of_own(self, tree: Tree | None) -> Tree | None:
        if not tree:
            return None
        samples = {each.name: min(each.members) for each in self.variables if each.law.copies == "sample"}
        strangers = [name for name in tree.symbols if name not in self.of and families.whole(name) in samples]
        if len(strangers) == 1 and self.of.keys().isdisjoint(tree.symbols):  # what is said of `X_1` holds for each
            own = symbol(samples[families.whole(strangers[0])])
            tree = tree.rewritten(lambda part: own if part == symbol(strangers[0]) else part)
        variables = [self.of[name] for name in tree.symbols if name in self.of]
        entries = {laws.entry_of(each.name) for each in self.variables if each.law.entries and not each.law.named}
        others = tree.free - self.of.keys() - entries
        if not variables and entries.isdisjoint(tree.symbols):
            return None
        unknown = any(name.opaque or (name in averaged(tree) and not self.cast.is_fixed(name)) for name in others)
        moving = any(self.cast.bound.intersection(name.tokens) for name in others)
        several = len({each.name for each in variables}) < len(variables)
        if unknown or moving or several or tree.indices or any(each.law.copies == "joint" for each in variables):
            self.told.distrust(_UNUSED)
            return None
        if not averaged(tree) and any(each.law.named for each in variables):  # a bound may truncate the law
            self.told.distrust(_UNUSED)
            return None
        try:
            return self._rewritten(tree, general=True)
        except Unmodelled:
            return None


def _is_kin(name: Symbol, variable: Symbol) -> bool:
    return families.whole(variable) == families.whole(name) or laws.entry_of(variable) == name


def _defined(tree: Tree) -> list[Symbol]:
    return [given[0]] if (given := defines(tree)) else []


def _moment(op: str, name: Symbol, value: Tree) -> Tree:
    return relation("=", Tree(op, [symbol(name)], Over()), value)


def _as_definition(fact: Tree) -> Tree:
    """`Var X = σ²` defines σ, which is easier to meet than an equation."""
    for moment, square in (fact.args, fact.args[::-1]) if fact.op == "relation" and fact.data == "=" else ():
        root = square.args[0] if square.op == "power" and square.args[1].data == 2 else ONE
        named = root.op == "symbol" and root.data.letter in _POSITIVE_ROOTS and root.data not in moment.symbols
        if named and moment.op in MEANS:
            return relation("=", root, Tree("sqrt", [moment]))
    return fact
