"""The small changes that undo a slip: a sign, a transpose, an exponent, a number, an order, a name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from typing import NamedTuple

from lemmata.reader.formula.tree import AVERAGE, FOLDS, MEANS, Symbol, Tree, has_means, number, symbol
from lemmata.reader.meaning.shapes import constant

Path = tuple[int, ...]
_REVERSED = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", r"\preceq": r"\succeq", r"\succeq": r"\preceq",
             r"\prec": r"\succ", r"\succ": r"\prec"}  # fmt: skip
RARER = ("factor", "drop", "rename", "divisor")
_RAISED = ("symbol", "add", "mul", "norm", "abs", "inner", "div", "draw", "named", *MEANS)


class Change(NamedTuple):
    path: Path  # from the relation to the subtree that changes
    kind: str
    value: Fraction | Symbol | int | str | None = None


def at(tree: Tree, path: Path) -> Tree:
    return at(tree.args[path[0]], path[1:]) if path else tree


def _signed(value: Fraction) -> Tree:
    size = number(abs(value))
    return Tree("neg", [size]) if value < 0 else size


def applied(tree: Tree, change: Change) -> Tree:
    if change.path:
        first, args = change.path[0], list(tree.args)
        args[first] = applied(args[first], change._replace(path=change.path[1:]))
        return Tree(tree.op, args, tree.data)
    value = change.value
    match change.kind, value:
        case "sign", _:
            return tree.args[0] if tree.op == "neg" else Tree("neg", [tree])
        case "transpose", _:
            return tree.args[0] if tree.op == "T" else Tree("T", [tree])
        case "conjugate", _:
            if tree.op in ("T", "adjoint"):
                return Tree("T", tree.args) if tree.op == "adjoint" else Tree("adjoint", tree.args, "")
            return tree.args[0] if tree.op == "conj" else Tree("conj", [tree])
        case "exponent", Fraction():
            base = tree.args[0] if tree.op == "power" else tree
            return base if value == 1 else Tree("power", [base, _signed(value)])
        case "number", Fraction():
            return number(value)
        case "shift", int():
            return Tree("add", [tree, _signed(Fraction(value))])
        case "unshift", _:
            return tree.args[0]
        case "factor", Fraction() | Symbol():
            return Tree("mul", [symbol(value) if isinstance(value, Symbol) else number(value), tree])
        case "divisor", Symbol():
            return Tree("div", [tree, symbol(value)])
        case "drop", int():
            rest = tree.args[:value] + tree.args[value + 1 :]
            return rest[0] if len(rest) == 1 else Tree("mul", rest)
        case "swap", int():
            args = list(tree.args)
            args[value : value + 2] = args[value + 1], args[value]
            return Tree(tree.op, args, tree.data)
        case "reverse", _:
            return Tree(tree.op, tree.args[::-1], tree.data)
        case "rename", Symbol():
            return symbol(value)
    return Tree(tree.op, tree.args, value)


def changes(
    claim: Tree, scalars: Sequence[Symbol], names: Sequence[Symbol], complexes: Set[Symbol] | None = None
) -> Iterator[Change]:
    """The likeliest first, and the right side before the left. `names` may stand in for each other.

    A claim with limits or complex numbers comes with its `complexes`, and has more edits.
    """
    found = [change for side in (1, 0) for change in _within(claim.args[side], (side,), claim, scalars, names)]
    if complexes is not None:
        found += [change for side in (1, 0) for change in _of_analysis(claim.args[side], (side,), claim, complexes)]
    if has_means(claim) or complexes is not None:  # the size of a sample or of a transform is easily lost
        counts = {name for part in claim.walk() if part.op == "sum" for name in part.args[1].symbols}
        kinds = ("divisor",) if complexes is None else ("factor", "divisor")
        found += [Change((side,), kind, name) for kind in kinds for side in (1, 0) for name in sorted(counts)
                  if claim.args[side].op != "add" and claim.args[side].symbols]  # fmt: skip
    if claim.data in _REVERSED:
        found.append(Change((), "relation", _REVERSED[claim.data]))
    yield from sorted(found, key=lambda change: (change.path[:1] != (1,), change.kind in RARER))


def _of_analysis(tree: Tree, path: Path, parent: Tree, complexes: Set[Symbol]) -> Iterator[Change]:
    """A conjugate, the sign of an exponent, and a root or a factor around π."""
    bare = tree.op == "symbol" and parent.op in ("mul", "add", "relation")
    if (bare or tree.op in ("T", "adjoint", "conj")) and tree.symbols & complexes:
        yield Change(path, "conjugate")
    if tree.op == "adjoint" and tree.args[0].op == "symbol":
        yield Change(path, "unshift")
    if (parent.op, parent.data) == ("function", "exp") and tree.op != "add" and tree.span[1]:
        yield Change(path, "sign")
    if tree.op == "pi":
        yield from (Change(path, "exponent", each) for each in (Fraction(1, 2), Fraction(2)) if parent.op != "power")
    if parent.op == "sqrt" and tree.op != "add":
        yield from (Change(path, "factor", each) for each in (Fraction(2), Fraction(1, 2)))
    for position, arg in enumerate(tree.args) if tree.op not in ("draw", "named", "guess") else ():
        if position == 2 or tree.op not in FOLDS:
            yield from _of_analysis(arg, (*path, position), tree, complexes)


def adds_minus(claim: Tree, change: Change) -> bool:
    """A minus that was left out before a first term is a rarer slip than one sign for the other."""
    first = len(change.path) == 1 or change.path[-1:] == (0,)
    return change.kind == "sign" and first and at(claim, change.path).op != "neg"


def is_clumsy(claim: Tree, change: Change) -> bool:
    """Whether it makes the two parts of a sum or a fraction the same. Nobody meant to write `h + h` or `2/2`."""

    def twins(tree: Tree) -> int:
        return sum(part.op in ("add", "div") and part.args[1:] == part.args[:1] for part in tree.walk())

    return twins(applied(claim, change)) > twins(claim)


def _within(
    tree: Tree, path: Path, parent: Tree, scalars: Sequence[Symbol], names: Sequence[Symbol]
) -> Iterator[Change]:
    op = tree.op
    if op == "guess" or (op, tree.data) == ("add", "defined"):  # the terms of `F(x)`, where F = f + g, are not written
        return
    if (parent.op in ("integral", "limit") and path[-1] < 2) or op in ("infinity", "pi", "imaginary"):
        yield from [Change(path, "sign")] * (parent.op in ("add", "relation"))
        yield from (Change(path, "factor", Fraction(each, 2)) for each in (4, 1) if parent.op == "relation")
        return
    exponent = (parent.op == "power" and path[-1] == 1) or (parent.op in ("sum", "prod") and path[-1] < 2)
    if exponent:
        if op == "add" and len(tree.args) == 2 and constant(tree.args[1]):
            yield Change(path, "unshift")
        elif op in ("symbol", "add") or (op == "number" and parent.op != "power"):
            yield from (Change(path, "shift", step) for step in (1, -1) if op != "number")
            yield from (
                Change(path, "number", Fraction(1 - tree.data)) for _ in [0] if op == "number" and tree.data < 2
            )
        return
    term = parent.op in ("add", "relation", "row") and op not in ("add", "row") and constant(tree) != 0
    scalar = not tree.symbols - set(scalars)
    if term:
        yield Change(path, "sign")
    if (term or parent.op == "neg") and op not in ("neg", "number", "add"):
        if not any(arg.op == "number" or (arg.op == "div" and not arg.symbols) for arg in tree.args if op == "mul"):
            yield from (Change(path, "factor", each) for each in (Fraction(2), Fraction(1, 2)))
        yield from (Change(path, "factor", name) for name in scalars if name in names)
    if not scalar and (
        op == "T" or (op in ("symbol", "add", "power", "draw") and parent.op not in ("T", "norm", "power"))
    ):
        yield Change(path, "transpose")
    if op == "power" and (value := constant(tree.args[1])) is not None:
        others = dict.fromkeys([Fraction(1), -value, value + 1, value - 1, 2 * value, value / 2])
        yield from (
            Change(path, "exponent", each) for each in others if each and each != value and each.denominator <= 2
        )
    elif (
        op in _RAISED
        and (parent.op not in ("power", "neg") or (op in MEANS and parent.op == "neg"))
        and tree.symbols
        and (op != "mul" or parent.op in ("mul", "div"))
    ):
        yield from (Change(path, "exponent", Fraction(each)) for each in (2, -1))
    if op == "number" and tree.data:
        others = dict.fromkeys([tree.data + 1, tree.data - 1, 2 * tree.data, tree.data / 2, Fraction(1), tree.data**2])
        others |= dict.fromkeys(map(Fraction, range(1, 37) if tree.data > 4 else ()))
        yield from (
            Change(path, "number", each) for each in others if each > 0 and each != tree.data and each.denominator == 1
        )
    if op == "mul":
        arrays = [position for position, arg in enumerate(tree.args) if arg.symbols - set(scalars)]
        yield from (Change(path, "swap", position) for position in arrays if position + 1 in arrays)
        if len(arrays) > 2 and len(arrays) == len(tree.args):
            yield Change(path, "reverse")
        for position, arg in enumerate(tree.args):
            if (arg.op == "div" and not arg.symbols) or (
                arg.op == "symbol" and arg.data in scalars and arg.data in names
            ):
                yield Change(path, "drop", position)
    if op == "kron" and len(tree.args) == 2:
        yield Change(path, "swap", 0)
    if op == "symbol" and tree.data in names:
        yield from (Change(path, "rename", name) for name in names if name != tree.data and (name in scalars) == scalar)
    if (op, tree.data) == ("div", AVERAGE):
        body = tree.args[0].args[2]
        yield from _within(body, (*path, 0, 2), tree.args[0], scalars, names) if body.span[1] else ()
    elif op not in ("draw", "named", "kl", "pick") and (
        op != "sum" or tree.args[2].span[1]
    ):  # those parts are not written
        for position, arg in enumerate(tree.args[: 1 + (op == "covariance")] if op in MEANS else tree.args):
            yield from _within(arg, (*path, position), tree, scalars, names)


def _terms(tree: Tree, scalars: frozenset[Symbol], sign: int = 1) -> Counter[tuple[int, object]]:
    """The signed terms of a sum, each written in one way whatever the order of its terms and its scalar factors."""
    if tree.op in ("add", "neg"):
        found: Counter[tuple[int, object]] = Counter()
        for arg in tree.args:
            found += _terms(arg, scalars, -sign if tree.op == "neg" else sign)
        return found
    return Counter() if constant(tree) == 0 or tree.op == "zero" else Counter([(sign, _form(tree, scalars))])


def _factors(tree: Tree) -> list[Tree]:
    if tree.op == "power" and constant(tree.args[1]) in (2, 3):
        return _factors(tree.args[0]) * int(constant(tree.args[1]) or 0)
    return [each for arg in tree.args for each in _factors(arg)] if tree.op == "mul" else [tree] * (tree != number(1))


def _form(tree: Tree, scalars: frozenset[Symbol]) -> object:
    if tree.op in ("add", "neg"):
        return frozenset(_terms(tree, scalars).items())
    factors = _factors(tree)
    if len(factors) == 1:
        only = factors[0]
        return (
            _form(only, scalars) if only is not tree else (only.op, only.data, *(_form(a, scalars) for a in only.args))
        )
    free = Counter(_form(each, scalars) for each in factors if each.symbols <= scalars)
    return frozenset(free.items()), *(_form(each, scalars) for each in factors if not each.symbols <= scalars)


def balance(relation: Tree, scalars: frozenset[Symbol]) -> frozenset[tuple[object, int]]:
    """What is left of a relation when equal terms cancel. It is empty if the two sides only differ in order."""
    terms = _terms(relation.args[0], scalars) + _terms(relation.args[1], scalars, -1)
    net = {form: terms[1, form] - terms[-1, form] for _, form in terms}
    return frozenset((form, count) for form, count in net.items() if count)
