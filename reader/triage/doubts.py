"""Notation whose meaning we may have guessed wrongly. A claim that has any is never an error."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.reader.formula.tree import Symbol, Tree
from lemmata.reader.meaning.kinds import MATRIX, SCALAR, kinds_of
from lemmata.reader.triage.trials import Trial

_OPERATIONS = {
    "decimal": "its decimals may be rounded",
    "ones": "the length of its vector of ones is a guess",
    "pinv": "its superscript may be an adjoint or a label",
    "rank": "ranks depend on the shapes",
    "pick": "that its indices pick entries is a guess",
    "list": "its list may be a row, a column or a pair",
}
_CONSTANTS = {"i": "the imaginary unit", "j": "the imaginary unit", r"\mathrm{i}": "the imaginary unit"}
_TRANSCENDENTAL = {r"\pi": "the constant", "e": "the constant", r"\mathrm{e}": "the constant"}


def doubt_about(claim: Tree, trial: Trial, facts: Sequence[Tree]) -> str:
    """`claim` has its definitions put in."""
    reading = trial.reading
    if not reading:
        return "its shapes are a guess"
    parts = [part for tree in trial.setting.prepared(trial.setting.claim) for part in tree.walk()]
    symbols = claim.symbols.union(*(fact.symbols for fact in facts))
    if opaque := sorted(name for name in symbols if name.opaque):
        return f"the meaning of {opaque[0]} is unknown"
    if not symbols:
        return "its numbers may be rounded, or taken modulo another"
    special = _CONSTANTS | (_TRANSCENDENTAL if any(part.op == "function" for part in parts) else {})
    for stem, meaning in special.items():
        if Symbol(stem) in reading.shapes and Symbol(stem) not in reading.integers and reading.kinds[Symbol(stem)] == SCALAR:
            return f"{stem} may be {meaning}"
    for part in parts:
        if part.op in _OPERATIONS:
            return _OPERATIONS[part.op]
        arrays = [arg for arg in part.args if arg.op != "row" and kinds_of(arg, reading.kinds) & ~SCALAR] if part.op in _OF_ARRAYS else []
        if (part.op == "abs" and arrays) or (part.op == "mul" and part.data == "times" and len(arrays) > 1):
            return "its bars or its product sign may mean something else for arrays"
        if part.op in ("kron", "hadamard") and part.data == "loose":
            return "its products may be bracketed in another way"
        if part.op == "trace" and any(each.op == "eye" for each in part.walk()) and not reading.lengths.named:
            return "the size of its identity is a guess"
        if part.op == "function" and arrays and kinds_of(arrays[0], reading.kinds) == MATRIX:
            return "its function of a matrix may be meant entry by entry"
    return ""


_OF_ARRAYS = ("abs", "mul", "function")
