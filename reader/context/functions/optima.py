"""Reads `\\min`, `\\arg\\min` and `\\partial f(x)` as facts about a point."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from lemmata.reader.context.facts import relation
from lemmata.reader.context.functions.heads import Tokens, summed
from lemmata.reader.context.memberships import is_read_whole
from lemmata.reader.context.steps import Sides
from lemmata.reader.formula.calls import only_name
from lemmata.reader.formula.chains import RELATIONS, split
from lemmata.reader.formula.clean import GAP, argument, word_of
from lemmata.reader.formula.notation import Notation, closing
from lemmata.reader.formula.tree import FUNCTION, SET, Symbol, Tree, head, join, member, number, symbol
from lemmata.reader.meaning.shapes import constant

SOME_MINIMISER = symbol(Symbol("x", (r"\min",)))  # to write min f is to say that there is one
_ONE, _TWO = number(Fraction(1)), number(Fraction(2))


class Optimum(NamedTuple):
    of_point: bool  # it is an argmin
    variable: Tokens
    space: Tokens  # empty if it is not stated
    objective: Tokens


def optimum(tokens: Tokens) -> Optimum | None:
    words, at = "", 0
    while at < min(2, len(tokens)) and (word := word_of(tokens[at].text) or tokens[at].text[1:]):
        if word.lower() not in ("arg", "min", "argmin", "minimize", "minimise"):
            break
        words, at = words + word.lower(), at + 1
    if "min" not in words:
        return None
    below, at = argument(tokens, at + 1) if at < len(tokens) and tokens[at].text == "_" else ((), at)
    variable, *space = split(below, {r"\in"})[0]
    objective = [token for token in tokens[at:] if token.text not in (GAP, "&")]
    while objective and objective[-1].text in (",", "."):
        objective.pop()
    if objective and objective[0].text in (r"\{", "[", "(", "{") and closing(objective, 0) == len(objective) - 1:
        objective = objective[1:-1]
    if variable and not only_name(variable):  # as in `\min_{x \ge 0}`
        return Optimum(words.startswith("arg"), (), below, objective)
    return Optimum(words.startswith("arg"), variable, space[0] if space else (), objective)


def is_whole_space(tokens: Tokens, notation: Notation) -> bool:
    text = join(token.text for token in tokens)
    return not tokens or text in notation.spaces or (is_read_whole(tuple(tokens)) and "{R}" in text and "_" not in text)


def set_of(tokens: Tokens, sides: Sides) -> Tree | None:
    name = only_name(tokens)
    found = sides.notation.heads_of(name) if name else ()
    return head(found[0]) if found and found[0].after == SET else None


def over(space: Tokens, sides: Sides) -> list[Tree] | None:
    """The set that a minimum is taken over, as a list that is empty for the whole space. None if it is unknown."""
    found = set_of(space, sides)
    return [found] if found else [] if is_whole_space(space, sides.notation) else None


def functions_of(objective: Tokens, sides: Sides) -> list[Tree]:
    """The unknown functions whose sum is minimised, as in `F(x) := f(x) + g(x)`. It is empty for any other."""
    parts = [sides.notation.heads_of(name) for name in summed(split(objective, RELATIONS)[0][0])]
    known = all(part and part[0].after == FUNCTION for part in parts)
    return [head(name) for part in parts for name in part] if known else []


def said(subject: Tree | None, sign: str, right: Tokens, sides: Sides, domain: Tokens = ()) -> list[Tree]:
    """What a relation says whose right side is an optimum, a subdifferential or a convex set."""
    if not subject or not right:
        return []
    if sign == r"\in" and (within := set_of(right, sides)):
        return [member("set", subject, within)]
    if sign == r"\in" and right[0].text == r"\partial":
        call = sides.tree(tuple(right[1:]))
        if not call or call.op != "call" or call.args[0].data.after != FUNCTION:
            return []
        function, point = call.args
        return [
            member("minimiser", point, function)
            if constant(subject) == 0
            else member("subgradient", subject, *call.args)
        ]
    found = optimum(right)
    if not found or (within_list := over(found.space or domain, sides)) is None:
        return []
    if functions := functions_of(found.objective, sides):
        if found.of_point:
            return [member("minimiser", subject, *functions, *within_list)]
        return least_value(subject, functions, within_list) if sign != r"\in" else []
    variable, objective = sides.tree(tuple(found.variable)), sides.tree(tuple(found.objective))
    nearest = _proximal(variable, objective, within_list) if found.of_point and variable and objective else None
    return [relation("=", subject, nearest)] if nearest else []


def least_value(subject: Tree, functions: Sequence[Tree], within: Sequence[Tree]) -> list[Tree]:
    def total(point: Tree) -> Tree:
        calls = [Tree("call", [function, point]) for function in functions]
        return Tree("add", calls, "defined") if calls[1:] else calls[0]

    point = next((part.args[1] for part in subject.walk() if part.op == "call"), SOME_MINIMISER)
    if subject == total(point):
        return [member("minimiser", point, *functions, *within)]
    if subject.op != "symbol":
        return []
    return [member("minimiser", point, *functions, *within), relation("=", subject, total(point))]


def _scaled(term: Tree, name: Symbol) -> tuple[Tree, Tree]:
    """A term as a factor that does not depend on a variable, and the rest."""
    if term.op == "div" and name not in term.args[1].symbols:
        factor, rest = _scaled(term.args[0], name)
        return Tree("div", [factor, term.args[1]]), rest
    fixed = [arg for arg in term.args if name not in arg.symbols] if term.op == "mul" else []
    if not fixed or len(fixed) != len(term.args) - 1 or any(arg.op == "T" for arg in term.args):
        return _ONE, term
    return Tree("mul", fixed) if fixed[1:] else fixed[0], next(arg for arg in term.args if name in arg.symbols)


def _offset(tree: Tree, variable: Tree) -> Tree | None:
    """The v of `y - v` or `v - y`."""
    terms = list(tree.args) if tree.op == "add" else []
    if variable in terms:
        rest = [term.args[0] if term.op == "neg" else Tree("neg", [term]) for term in terms if term != variable]
    else:
        rest = [term for term in terms if term != Tree("neg", [variable])]
    if len(rest) != len(terms) - 1 or any(variable.data in term.symbols for term in rest):
        return None
    return Tree("add", rest) if rest[1:] else rest[0]


def _slope(tree: Tree, variable: Tree) -> Tree | None:
    """The w of `\\langle w, y - u \\rangle` or `w^T y`."""
    transposed = tree.op == "mul" and len(tree.args) == 2 and tree.args[0].op == "T"
    pair = (tree.args[0].args[0], tree.args[1]) if transposed else tree.args if tree.op == "inner" else ()
    for slope, moved in (pair, pair[::-1]) if pair else ():
        linear = moved == variable or (moved.op == "add" and variable in moved.args and _offset(moved, variable))
        if linear and variable.data not in slope.symbols:
            return slope
    return None


def _proximal(variable: Tree, objective: Tree, within: Sequence[Tree]) -> Tree | None:
    """The minimiser of a squared distance plus a linear term and a function, as a projection or a proximal point."""
    terms = [
        term for term in (objective.args if objective.op == "add" else [objective]) if variable.data in term.symbols
    ]
    found: dict[str, tuple[Tree, Tree]] = {}
    for factor, rest in (_scaled(term, variable.data) for term in terms):
        squared = rest.op == "power" and rest.args[1] == _TWO
        length = rest.args[0] if squared else rest
        if length.op == "norm" and length.data in ("", "2") and (squared or len(terms) == 1):
            kind, part = "centre", _offset(length.args[0], variable)
        elif rest.op == "call" and rest.args[1] == variable and rest.args[0].data.after == FUNCTION:
            kind, part = "function", rest.args[0]
        else:
            kind, part = "slope", _slope(rest, variable)
        if not part or kind in found:
            return None
        found[kind] = factor, part
    if "centre" not in found or bool(within) == ("function" in found):
        return None
    weight, centre = found["centre"]

    def step(factor: Tree) -> Tree:
        if weight.op == "div" and weight.args[0] == _ONE and weight.args[1].op == "mul":
            two, *rest = weight.args[1].args
            if two == _TWO:
                factors = [factor] * (factor != _ONE) + rest
                return Tree("mul", factors) if factors[1:] else factors[0]
        return factor if constant(weight) == Fraction(1, 2) else Tree("div", [factor, Tree("mul", [_TWO, weight])])

    if "slope" in found:
        centre = Tree("add", [centre, Tree("neg", [Tree("mul", [step(found["slope"][0]), found["slope"][1]])])])
    if within:
        return Tree("project", [within[0], centre])
    return Tree("prox", [found["function"][1], centre, step(found["function"][0])])
