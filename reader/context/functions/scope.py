"""Which facts a relation about unknown functions may rest on: classes, assumptions, and an algorithm's update rule."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from lemmata.reader.context.facts import Fact, Place, defines, is_equation, relation
from lemmata.reader.context.functions.optima import SOME_MINIMISER
from lemmata.reader.context.functions.recurrences import Recurrence, first_iterate, position, recurrence
from lemmata.reader.context.instances import instance, moved, pattern
from lemmata.reader.context.scope import Context, Scopes, is_near, reached
from lemmata.reader.context.steps import Step
from lemmata.reader.context.words.roles import Role
from lemmata.reader.formula.tree import Symbol, Tree, has_functions, member, symbol
from lemmata.reader.source.document import Block

_MOST_SYMBOLS = 40
# A later class of one of these groups takes the place of an earlier one.
_GROUPS = {"strongly convex": "convex", "nonconvex": "convex", "strongly monotone": "monotone"}


def _subject(tree: Tree) -> Symbol | None:
    """The one symbol that a fact is about, if it describes one and does not define it."""
    if tree.op in ("in", "is"):
        return tree.args[0].data if tree.args[0].op in ("symbol", "head") else None
    if tree.op != "relation":
        return None
    if tree.data == "=":  # such as `\nabla f(x^*) = 0`
        left, right = tree.args
        stationary = left.op in ("gradient", "call") and left.args[1].op == "symbol" and not right.symbols
        return left.args[1].data if stationary else None
    bare = [side.data for side in tree.args if side.op == "symbol"]
    return bare[0] if bare and not has_functions(tree.symbols) else None


def _group(tree: Tree) -> object:
    if tree.op == "in" and tree.data != "inequality":
        return _GROUPS.get(tree.data, tree.data)
    return "bound" if tree.op == "relation" and tree.data != "=" else tree


def _family(name: Symbol) -> object:
    if name.is_head:
        return (name.stem, name.after) if name.below else name
    return found[0] if (found := pattern(name)) else name


def leads_to_functions(claim: Tree, context: Context) -> bool:
    """Whether a claim has a function once its symbols are given their definitions, or a subgradient of one."""
    pending = list(claim.symbols)
    for name in pending:
        for tree in (fact.tree for fact in context.facts):
            given = defines(tree)
            if (given and given[0] == name) or (tree.data == "subgradient" and _subject(tree) == name):
                pending += tree.symbols.difference(pending)
    return has_functions(pending)


class FunctionScopes:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, found = scopes, scopes.found
        self.descriptions: dict[object, list[Fact]] = defaultdict(list)  # by the family of their subject
        self.rules: dict[object, list[Fact]] = defaultdict(list)
        self.in_block: dict[Block, list[Fact]] = defaultdict(list)
        for fact in sorted(found.facts, key=lambda fact: (fact.place.sentence, fact.place.chain)):
            if name := _subject(fact.tree):
                self.descriptions[_family(name)].append(fact)
            elif fact.tree.op == "anew" and fact.tree.args[0].op == "head":
                self.descriptions[_family(fact.tree.args[0].data)].append(fact)
            elif (given := defines(fact.tree)) and pattern(given[0]) and _may_be_a_rule(fact):
                self.rules[_family(given[0])].append(fact)
            for block in fact.place.within("assumption", "algorithm")[:1]:
                self.in_block[block].append(fact)
        self.concerned: set[object] = set()  # the families that some fact ties to a function or a set
        for _ in range(2):
            for fact in found.facts:
                name = given[0] if (given := defines(fact.tree)) else _subject(fact.tree)
                if name and any(each.is_head or _family(each) in self.concerned for each in fact.tree.symbols):
                    self.concerned.add(_family(name))
        self.optional = {label for place, label in found.references if place.within("statement")}

    def may_concern(self, claim: Tree) -> bool:
        return has_functions(claim.symbols) or any(_family(name) in self.concerned for name in claim.symbols)

    def unrolled(self, step: Step, claim: Tree, context: Context) -> Context | None:
        """The context with its iterates as a recurrence, if it has both the first one and later ones."""
        place = step.place
        blocks, symbols = reached(place), claim.symbols.union(*(fact.tree.symbols for fact in context.facts))
        # A bound on the first iterate, as in ‖x_0 − x*‖ ≤ R, brings it in.
        for fact in (fact for name in claim.symbols for fact in self.scopes.about.get(name, ())):
            if fact.role.sets and set(fact.place.within("statement")) & blocks:
                symbols |= fact.tree.symbols
        cited = self._cited(place, blocks)

        def rule_for(name: Symbol) -> Tree | None:
            found = self._rule(name, [], place, blocks, cited, floor=-9)
            return found.tree if found else None

        for family, rules in self.rules.items():
            start, given = first_iterate(symbols, str(family)), defines(rules[0].tree)
            rule = self._rule(given[0], [], place, blocks, cited, floor=-9) if start and given else None
            if start and rule and (found := recurrence(rule.tree, start, rule_for)):
                return self.context(step, claim, (found, rule))
        return None

    def context(self, step: Step, claim: Tree, iterates: tuple[Recurrence, Fact] | None = None) -> Context:
        place = step.place
        blocks = reached(place)
        cited = self._cited(place, blocks)
        found = Context({}, [], set())
        offsets = [index[1][1] for name in claim.symbols if (index := pattern(name))]
        floor = min([0, *offsets])
        pending, seen = sorted(claim.symbols), set(claim.symbols)
        for name in pending:
            facts = list(self._described(name, claim, place, blocks, cited))
            if iterates and position(name, iterates[0].family) and (value := iterates[0].at(name)):
                facts = [replace(iterates[1], tree=relation("=", symbol(name), value))]
            elif not name.is_head:
                facts += self._others(name, found, place, blocks, cited, floor)
            for fact in facts:
                if all(fact.tree != other.tree for other in found.facts):
                    found.facts.append(fact)
                    # A condition on f at some other point says nothing about these.
                    aside = fact.tree.op == "relation" and has_functions(fact.tree.symbols) and not defines(fact.tree)
                    wanted = not aside or (fact in cited and has_functions(seen)) or _subject(fact.tree) == name
                    new = sorted(fact.tree.symbols - seen) if wanted and len(seen) < _MOST_SYMBOLS else []
                    pending += new
                    seen.update(new)
        found.facts = _with_one_minimiser([fact for fact in found.facts if fact.tree.symbols <= seen])
        self.scopes.rank(found, place, cited)
        return found

    def _cited(self, place: Place, blocks: set[Block]) -> set[Fact]:
        """With the algorithms and rules that its statement cites, and the assumptions that no statement has to."""
        scopes = self.scopes
        # To cite a lemma is not to assume what it assumes.
        cited = {fact for fact in scopes.cited_at(place) if fact.tree.op != "in" or not fact.place.within("statement")}
        keys: list[Block | int] = [*blocks, place.sentence, place.sentence - 1]
        labels = {label for key in keys for label in scopes.cited.get(key, ())}
        for label in labels:
            cited.update(fact for fact in scopes.labelled.get(label, ()) if label in fact.labels and _is_rule(fact))
        for there, label in scopes.found.inherited:
            if set(there.within("statement")) & blocks:
                facts = scopes.labelled.get(label, [])
                cited.update(fact for fact in facts if fact.role.sets and fact.place.within("statement"))
        assumptions = [block for block in self.in_block if block.kind == "assumption"]
        numbers = [numbers for block, numbers in scopes.found.numbered.items() if block in blocks]
        standing = all(len(each) >= len(assumptions) for each in numbers)
        for block, facts in self.in_block.items():
            own = {label for fact in facts for each in fact.place.within(block.kind) for label in each.labels}
            if block.kind == "algorithm" and own & labels:
                cited.update(_steps(facts))
            elif block.kind == "assumption" and standing and not own & self.optional:
                cited.update(fact for fact in facts if fact.place.sentence < place.sentence)
        return {fact for fact in cited if fact.role is not Role.CASE or fact.labels or fact.place.within("statement")}

    def _described(
        self, name: Symbol, claim: Tree, place: Place, blocks: set[Block], cited: set[Fact]
    ) -> Iterator[Fact]:
        """The classes, the properties and the bounds of a symbol. Those of its family count at its own index."""
        facts = self.descriptions.get(_family(name), [])
        settled: dict[object, int] = {}  # by group, the sentence that last set it
        anew = -1
        for fact in reversed(facts):
            there = fact.place
            if there.sentence > place.sentence + 1 and fact not in cited:
                continue
            if fact.tree.op == "anew":
                if there.sentence <= place.sentence and self.scopes.reaches(fact, name, place, blocks, set()):
                    anew = max(anew, there.sentence)
                continue
            own = fact in cited or fact.directed or bool(set(there.within("statement")) & blocks)
            replaced = there.sentence < max(anew, settled.get(_group(fact.tree), -1))
            if (replaced and not own) or not self._in_force(fact, facts, place, blocks, cited):
                continue
            tree = _at_index(fact, name, claim)
            if tree and fact.role.sets:
                settled.setdefault(_group(fact.tree), there.sentence)
            if tree and tree.data != "nonconvex":
                yield fact if tree is fact.tree else replace(fact, tree=tree, guessed=True)

    def _in_force(self, fact: Fact, others: list[Fact], place: Place, blocks: set[Block], cited: set[Fact]) -> bool:
        there, name = fact.place, _subject(fact.tree)
        assert name
        if fact.withdrawn or fact.tentative or (there.chain == place.chain and fact.tree.op == "relation"):
            return False
        if fact in cited and there.within("algorithm"):
            return True
        if fact.tree.op == "relation" and not is_equation(fact.tree) and not fact.role.sets and fact not in cited:
            return False
        # A proof that calls on a class does not add it to those that its statement gives.
        called_on = name.is_head and there.within("proof") and not fact.role.sets
        if called_on and any(set(other.place.within("statement")) & blocks for other in others):
            return False
        if fact.tree.data == "set" and name == Symbol(name.stem):  # a plain x is a new point every few lines
            own = fact in cited or fact.directed or set(there.within("statement")) & blocks
            if not own and not (is_near(fact, place) and there.within("statement") == place.within("statement")):
                return False
        inside = set(there.within("section")) <= blocks
        if inside or fact in cited or fact.directed or there.within("statement", "proof"):
            return self.scopes.reaches(fact, name, place, blocks, cited)
        # From another section comes only what sets up the problem, and is never said otherwise.
        running = [each for each in others if each.role.sets and _is_running(each)]
        alike = {each.tree for each in running if _group(each.tree) == _group(fact.tree)}
        first = bool(running) and running[0].place.within("section")[:1] == there.within("section")[:1]
        lasting = fact in running and there.sentence < place.sentence and place.chain <= fact.until
        return lasting and first and len(alike) == 1

    def _others(
        self, name: Symbol, found: Context, place: Place, blocks: set[Block], cited: set[Fact], floor: int
    ) -> Iterator[Fact]:
        """A symbol's definition, and the equations and inequalities that have it."""
        scopes = self.scopes
        about = list(scopes.facts_about(name, place, blocks, cited))
        rule = self._rule(name, about, place, blocks, cited, floor)
        yield from [rule] if rule else []
        for fact in about:
            if fact.tree.op == "shape":
                found.shapes.setdefault(name, fact)
            elif fact.tree.op == "is" or not _subject(fact.tree):
                other_rule = rule and defines(fact.tree) and not fact.follows and fact.role is not Role.DERIVED
                if not other_rule and scopes.wanted(fact, name, found, place, cited):
                    yield fact
            elif fact.role is Role.REASON and fact.place.sentence == place.sentence:
                yield fact

    def _rule(
        self, name: Symbol, about: list[Fact], place: Place, blocks: set[Block], cited: set[Fact], floor: int
    ) -> Fact | None:
        """The update rule for a symbol's family, at its index: the one that is cited, or else the latest."""
        index = pattern(name)
        rules = [
            rule for rule in self.rules.get(_family(name), ()) if not rule.withdrawn and rule.place.chain != place.chain
        ]
        # "And so we get" may set a rule as well as derive one.
        anew = [rule for rule in rules if not rule.follows]
        stated = [rule for rule in anew if rule.role is not Role.DERIVED or _updates(rule.tree)] or rules[:1]
        earlier = [rule for rule in stated if rule.place.chain < place.chain and not rule.tentative]
        unique = len({rule.tree for rule in stated}) == 1
        usable = [
            rule
            for rule in stated
            if rule in cited
            or rule in about
            or (rule in earlier and (unique or _is_running(rule) or self._reaches(rule, place, blocks, cited)))
        ]
        if not index or not usable:
            return None

        def rank(rule: Fact) -> tuple[bool, bool, int]:
            return bool(set(rule.place.within("statement", "proof")) & blocks), rule in cited, rule.place.chain

        rule = max(usable, key=rank)
        given = defines(rule.tree)
        assert given
        if given[0] == name:
            return rule if rule in about or rule in cited else replace(rule, guessed=True)
        tree = instance(rule.tree, name)
        if not tree or index[1][1] < floor:
            return None
        # The earliest iterate of a claim is any point, or any point of the set that the rule projects onto.
        if index[1][1] == floor and given[1].op == "project":
            tree = member("set", next(side for side in tree.args if side.data == name), given[1].args[0])
        elif index[1][1] == floor and any(_family(each) == _family(name) for each in given[1].symbols):
            return None
        return replace(rule, tree=tree, guessed=True)

    def _reaches(self, rule: Fact, place: Place, blocks: set[Block], cited: set[Fact]) -> bool:
        given = defines(rule.tree)
        return given is not None and self.scopes.reaches(rule, given[0], place, blocks, cited)


def _at_index(fact: Fact, name: Symbol, claim: Tree) -> Tree | None:
    """A fact about one of a family, for another. What is supposed of step k may be what is to be shown of k + 1."""
    tree, subject = fact.tree, _subject(fact.tree)
    if subject == name:
        return tree
    own, wanted = pattern(subject) if subject else None, pattern(name)
    if not subject or not own or not wanted or is_equation(tree) or tree.data == "minimiser":
        return None
    general = name.is_head or tree.data == "subgradient" or (tree.op == "is" and fact.role is Role.DEFINED)
    renamed = own[1][1] == wanted[1][1] and subject not in claim.symbols and not fact.place.within("proof")
    return moved(tree, subject, name) if general or renamed else None


def _may_be_a_rule(fact: Fact) -> bool:
    """What a theorem concludes is none, and nor is what a proof supposes."""
    asserted = not fact.role.sets and fact.role is not Role.PLAIN
    concluded = asserted and fact.place.within("statement") and not fact.place.within("proof")
    supposed = fact.role is Role.ASSUMED and fact.place.within("proof")
    return fact.role is not Role.CASE and not concluded and not supposed


def _updates(tree: Tree) -> bool:
    """Whether it gives an iterate by the one before and a function."""
    given = defines(tree)
    return given is not None and has_functions(tree.symbols) and _family(given[0]) in map(_family, given[1].symbols)


def _is_rule(fact: Fact) -> bool:
    given = defines(fact.tree)
    return given is not None and pattern(given[0]) is not None


def _is_running(fact: Fact) -> bool:
    """Whether it stands in the running text, an algorithm or a figure, and holds beyond its sentence."""
    closed = fact.place.within("statement", "proof", "assumption", "definition", "aside")
    return all(block.name == "figure" for block in closed) and fact.role is not Role.CASE and not fact.local


def _steps(facts: list[Fact]) -> Iterator[Fact]:
    """What an algorithm sets. Two rules for one symbol are branches, and a test on the iterates may fail."""
    rules = Counter(given[0] for fact in facts if (given := defines(fact.tree)))
    for fact in facts:
        given = defines(fact.tree)
        if rules[given[0]] == 1 if given else fact.tree.op != "relation" or _bounds_a_parameter(fact.tree):
            yield fact


def _bounds_a_parameter(tree: Tree) -> bool:
    return _subject(tree) is not None and not is_equation(tree) and not any(part.op == "norm" for part in tree.walk())


def _with_one_minimiser(facts: list[Fact]) -> list[Fact]:
    """`\\min f` is taken at the minimiser that the text names, if it names one."""
    minimisers = [fact.tree for fact in facts if fact.tree.op == "in" and fact.tree.data == "minimiser"]
    unnamed = next((tree for tree in minimisers if tree.args[0] == SOME_MINIMISER), None)
    named = next(
        (tree for tree in minimisers if unnamed and tree != unnamed and tree.args[1:] == unnamed.args[1:]), None
    )
    if not named:
        return facts

    def at_named(fact: Fact) -> Fact:
        tree = fact.tree.rewritten(lambda part: named.args[0] if part == SOME_MINIMISER else part)
        return fact if tree == fact.tree else replace(fact, tree=tree)

    return [at_named(fact) for fact in facts if fact.tree != unnamed]
