"""Writes out what a relation with means leaves to its context: laws, definitions, limits, entries and averages."""

from __future__ import annotations

import itertools
from fractions import Fraction

from lemmata.reader.context.chance.told import DEEPEST, Told, Unmodelled
from lemmata.reader.formula.chance import given_in, lifted, listed_in, outside
from lemmata.reader.formula.laws import ONE
from lemmata.reader.formula.operators import UNSTATED
from lemmata.reader.formula.tree import AVERAGE, MEANS, Symbol, Tree, number, symbol

_FOLDS = ("sum", "prod")
_COMPARABLE = ({"gaussian"}, {"bernoulli"}, {"exponential"})
_PI = Symbol(r"\pi")


def with_laws(claim: Tree, told: Told) -> Tree:
    """Each divergence with the laws that its operands name, unless they are vectors of weights."""
    in_bits = any(part.op == "div" and part.args[1].data == "log" and not part.args[1].symbols for part in claim.walk())

    def change(tree: Tree) -> Tree:
        if tree.op != "kl":
            return tree.placed([*map(change, tree.args)])
        told.distrust("its divergence may be another" * (tree.data == "D"))
        found = [(arg.op == "symbol" and told.law_named(arg.data)) or arg for arg in tree.args]
        named = all(each.op == "law" for each in found) and {each.data.family for each in found} in _COMPARABLE
        if in_bits or not (
            named or all(each.op == "symbol" and told.says(each.data, "is", "weights") for each in found)
        ):
            raise Unmodelled
        return tree.placed([*map(told.as_guessed, found)]) if named else tree

    return change(claim)


def to_put_in(claim: Tree, told: Told) -> frozenset[Symbol]:
    """The symbols whose definitions may make them random."""
    beside = {name for name in outside(claim) if not told.may_be_random(name)}
    return frozenset(name for name in told.definitions if name not in beside and told.sources(name))


def with_definitions(claim: Tree, told: Told) -> Tree:
    wanted = to_put_in(claim, told)

    def change(tree: Tree, inside: bool, depth: int) -> Tree:
        if tree.op != "symbol":
            return tree.placed([change(arg, inside or tree.op in MEANS, depth) for arg in tree.args])
        if not inside or depth > DEEPEST or tree.data not in wanted:
            return tree
        told.used.append(fact := told.definitions[tree.data])
        told.distrust(f"the definition of {tree.data} is far from it" * (fact not in told.close))
        return Tree("named", [change(lifted(fact.tree.args[1]), True, depth + 1)], tree.data, tree.span)

    return change(claim, False, 0)


def with_limits(tree: Tree, told: Told) -> Tree:
    r"""A sum with no upper limit runs to the end of the list that its terms are from, such as `X_1, \dots, X_n`."""
    args = [with_limits(arg, told) for arg in tree.args]
    if tree.op in _FOLDS and args[1].data == UNSTATED:
        listed = (told.about(name, "count") for name in sorted(args[2].symbols) if tree.data in name.tokens)
        ends = {fact.tree.args[1] for facts in listed for fact in itertools.islice(facts, 1)}
        args[1] = ends.pop() if len(ends) == 1 else args[1]
    return tree.placed(args)


def with_entries(tree: Tree, told: Told, bound: frozenset[str] = frozenset()) -> Tree:
    """Within a sum over i, `x_i` is an entry of the random vector x, unless something is said of it."""
    if tree.op == "symbol" and (index := "".join(tree.data.below)) in bound and not told.facts(tree.data):
        stem = tree.data.stem
        for array in map(Symbol, (stem, rf"\mathbf{{{stem}}}", rf"\boldsymbol{{{stem}}}")):
            if told.says(array, "follows") and not told.says(array, "follows", "scalar"):
                return Tree("pick", [symbol(array), symbol(Symbol(index))], 1, tree.span)
    inner = bound | {tree.data} if tree.op in _FOLDS else bound
    return tree.placed([with_entries(arg, told, inner) for arg in tree.args])


def with_averages(tree: Tree, told: Told) -> Tree:
    """Each mean over an index that is drawn uniformly, as the sum that it is. Nothing else under it may be random."""
    tree = tree.placed([with_averages(arg, told) for arg in tree.args])
    if tree.op not in ("mean", "variance") or told.measure:
        return tree
    body, listed, given = tree.args[0], listed_in(tree), given_in(tree)
    letters = {token for name in body.symbols for token in name.tokens if len(token) == 1 and token.isalpha()}
    for letter in sorted(each for each in letters if _mentions(body, each)):
        index = Symbol(letter)
        if (its := told.stated_law(index)).data.family != "index":
            continue
        free = body.free.difference([index], *(arg.symbols for arg in given))
        hidden = any(_hides(name, letter, told) for name in free)
        others = not listed and any(told.may_be_random(name, letter) for name in free)
        if hidden or others or listed.keys() - {index} or any(a.op != "symbol" or _mentions(a, letter) for a in given):
            raise Unmodelled
        told.used += [] if index in told.local else [*told.about(index, "follows")][:1]
        return _average(tree, letter, its.args[0])
    return tree


def _mentions(tree: Tree, letter: str) -> bool:
    """Whether a letter stands in it, outside any sum over that letter."""
    if tree.op in _FOLDS and tree.data == letter:
        return False
    own = tree.op in ("symbol", "head") and letter in tree.data.tokens
    return own or any(_mentions(arg, letter) for arg in tree.args)


def _hides(name: Symbol, letter: str, told: Told) -> bool:
    """Whether a symbol depends on an index, and would not move with it in a sum."""
    if letter in name.tokens:
        return name.is_head
    return name in told.definitions and _mentions(told.definitions[name].tree.args[1], letter)


def _average(mean: Tree, letter: str, count: Tree) -> Tree:
    def of(body: Tree) -> Tree:
        return Tree("div", [Tree("sum", [ONE, count, body], letter), count], AVERAGE, mean.span)

    body = mean.args[0]
    if mean.op == "mean":
        return of(body)
    return of(Tree("power", [Tree("add", [body, Tree("neg", [of(body)])]), number(Fraction(2))]))


def with_pi(tree: Tree) -> Tree:
    if tree.op == "symbol" and tree.data == _PI:
        return Tree("pi", span=tree.span)
    return tree.placed([*map(with_pi, tree.args)])
