"""Notation whose meaning we may have guessed wrongly. A claim that has any is never an error."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lemmata.reader.formula.chance import inside_power
from lemmata.reader.formula.tree import SET, Symbol, Tree, has_limits, has_means, is_analytic, is_periodic, is_zero
from lemmata.reader.meaning.kinds import MATRIX, SCALAR, kinds_of
from lemmata.reader.meaning.shapes import Reading
from lemmata.reader.triage.trials import Trial

_OPERATIONS = {
    "powers": "its power may not be meant entry by entry",
    "pinv": "its superscript may be an adjoint or a label",
    "rank": "ranks depend on the shapes",
    "list": "its list may be a row, a column or a pair",
}
_OF_ARRAYS = ("abs", "mul", "function")
_GROWING = frozenset(map(Symbol, "dkmnKNT"))
_CONSTANTS = {"i": "the imaginary unit", "j": "the imaginary unit", r"\mathrm{i}": "the imaginary unit"}
_SPECIAL_VALUES = {r"\pi": {"sin", "cos", "tan"}, "e": {"exp", "log"}, r"\mathrm{e}": {"exp", "log"}}


def doubt_about(claim: Tree, trial: Trial, facts: Sequence[Tree]) -> str:
    """`claim` has its definitions put in."""
    reading = trial.reading
    if not reading:
        return "its shapes are a guess"
    parts = [part for tree in trial.setting.prepared(trial.setting.claim) for part in tree.walk()]
    symbols = claim.symbols.union(*(fact.symbols for fact in facts))
    if opaque := sorted(name for name in symbols if name.opaque):
        return f"the meaning of {opaque[0]} is unknown"
    if sets := sorted(
        name for name in claim.symbols if ("mathbb" in name.stem or "mathcal" in name.stem) and not name.is_head
    ):
        return f"{sets[0]} may be a set or an operator"
    if unused := _unused(parts, trial):
        return unused
    if doubt := _about_analysis(claim, reading):
        return doubt
    if not symbols and not is_analytic(claim):
        return "its numbers may be rounded, or taken modulo another"
    functions = {part.data for part in parts if part.op == "function"}
    special = _CONSTANTS | {stem: "the constant" for stem, known in _SPECIAL_VALUES.items() if functions & known}
    for stem, meaning in special.items():
        if (
            Symbol(stem) in reading.shapes
            and Symbol(stem) not in reading.integers
            and reading.kinds[Symbol(stem)] == SCALAR
        ):
            return f"{stem} may be {meaning}"
    for part in parts:
        if part.op in _OPERATIONS or part.op == "guess":
            return _OPERATIONS.get(part.op) or str(part.data)
        arrays = (
            [arg for arg in part.args if arg.op != "row" and kinds_of(arg, reading.kinds) & ~SCALAR]
            if part.op in _OF_ARRAYS
            else []
        )
        if (part.op == "abs" and arrays) or (part.op == "mul" and part.data == "times" and len(arrays) > 1):
            return "its bars or its product sign may mean something else for arrays"
        if inside_power(part) is not part and part.args[0].args[0].op not in ("draw", "power"):
            return "its power may be meant inside the mean"
        if part.op == "ones" and not part.data and not reading.count:
            return "the length of its vector of ones is a guess"
        if part.op == "pick" and part.args[0].data in claim.symbols and not reading.declared.get(part.args[0].data):
            return "that its indices pick entries is a guess"
        if part.op == "kron" and not any(kinds_of(arg, reading.kinds) & (MATRIX | SCALAR) for arg in part.args):
            return "its product of two vectors may be the outer product"
        if part.op == "hadamard" and part.data == "loose":
            return "its products may be bracketed in another way"
        if part.op == "trace" and _has_bare_identity(part.args[0], reading.kinds):
            return "the size of its identity is a guess"
        if part.op == "function" and arrays and kinds_of(arrays[0], reading.kinds) == MATRIX:
            return "its function of a matrix may be meant entry by entry"
    return ""


def _about_analysis(claim: Tree, reading: Reading) -> str:
    parts = list(claim.walk())
    if any(part.op == "function" and part.data in ("floor", "ceil") for part in parts):
        return "it may rest on the range of what is rounded"
    if is_periodic(claim) and reading.integers - reading.counts - reading.places.keys():
        return "it may rest on which values its integers take"
    if reading.complex and any(part.op == "inner" or part.data == "dot" for part in parts):
        return "its inner product may conjugate the other side"
    if not has_limits(claim):
        return ""
    if has_means(claim):
        return "its variable may be the one that is random"
    if claim.free and any(map(is_zero, claim.args)):
        return "many edits make it vanish"
    for limit in (part for part in parts if part.op == "limit"):
        others = limit.free - claim.args[0].free.intersection(claim.args[1].free)
        if others := others | (limit.free & _GROWING):
            return f"{min(others)} may change with {limit.data}"
    return ""


def _unused(parts: Sequence[Tree], trial: Trial) -> str:
    """Without convexity we keep less of a projection, a proximal point or a subgradient than the words mean."""
    stated = [fact for fact in trial.setting.facts if fact.op == "in"]
    convex = {fact.args[0] for fact in stated if "convex" in fact.data}
    needing = [part.args[0] for part in parts if part.op in ("project", "prox")]
    needing += [fact.args[1] for fact in stated if fact.data == "subgradient"]
    needing += [arg for fact in stated for arg in fact.args[1:] if arg.op == "head" and arg.data.after == SET]
    return next((f"{each} was not found to be convex" for each in needing if each not in convex), "")


def _has_bare_identity(tree: Tree, kinds: Mapping[Symbol, int]) -> bool:
    if tree.op == "mul":
        arrays = [arg for arg in tree.args if kinds_of(arg, kinds) != SCALAR]
        return all(_has_bare_identity(arg, kinds) for arg in arrays)
    return (tree.op == "eye" and not tree.data) or (
        tree.op in ("add", "neg") and any(_has_bare_identity(arg, kinds) for arg in tree.args)
    )
