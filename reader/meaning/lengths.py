"""The lengths of vectors and matrices, found by unification."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from lemmata.reader.formula.tree import Symbol, Tree


class Misfit(Exception):
    """The shapes cannot fit. The message says which."""


@dataclass(eq=False)
class Unknown:
    name: Symbol | None = None  # if the paper names it, it equals no other length
    may_be_one: bool = False
    value: Length | None = None
    longer: bool = False  # it is sampled one longer than the others, so that not every matrix is square


@dataclass(frozen=True)
class Combined:
    op: str  # "+" or "*"
    parts: tuple[Length, ...]


Length = int | Unknown | Combined


def combined(op: str, parts: list[Length]) -> Length:
    parts = [part for part in parts if op == "+" or part != 1] or [1]
    return parts[0] if len(parts) == 1 else Combined(op, tuple(parts))


def resolved(length: Length) -> Length:
    while isinstance(length, Unknown) and length.value is not None:
        length = length.value
    return length


class Sizing(NamedTuple):
    """The value of an unknown length at the points that are drawn, and of one that is `longer`."""

    usual: int
    longer: int


def measure(length: Length, unknown: Sizing) -> int:
    length = resolved(length)
    if not isinstance(length, Combined):
        return length if isinstance(length, int) else unknown[length.longer]
    total = int(length.op == "*")
    for part in length.parts:
        total = total + measure(part, unknown) if length.op == "+" else total * measure(part, unknown)
    return total


def unknowns(length: Length) -> list[Unknown]:
    length = resolved(length)
    if isinstance(length, Combined):
        return [each for part in length.parts for each in unknowns(part)]
    return [length] if isinstance(length, Unknown) else []


@dataclass
class Lengths:
    rigid: bool = True  # or else two named lengths may turn out to be one
    named: dict[object, Unknown] = field(default_factory=dict)
    clashes: list[tuple[Length, Length]] = field(default_factory=list)  # named lengths that would have to be equal

    def written(self, tree: Tree) -> Length:
        """The length that a declaration or a limit gives."""
        if tree.op == "number" and tree.data.denominator == 1 and 0 < tree.data <= 6:
            return int(tree.data)
        if tree.op in ("add", "mul") and all(arg.op in ("symbol", "number") for arg in tree.args):
            return combined("+" if tree.op == "add" else "*", [self.written(arg) for arg in tree.args])
        return self.named.setdefault(tree, Unknown(tree.data if tree.op == "symbol" else None))

    def unify(self, first: Length, second: Length) -> None:
        first, second = resolved(first), resolved(second)
        if first == second:
            return
        for one, other in ((first, second), (second, first)):
            if isinstance(one, Unknown) and one.name is None:
                if one in unknowns(other) or (other == 1 and not one.may_be_one):
                    continue
                one.value = other
                return
        if isinstance(first, Combined) and isinstance(second, Combined) and first.op == second.op:
            same = sorted(map(_key, first.parts)) == sorted(map(_key, second.parts))
            if same or len(first.parts) == len(second.parts):
                for pair in () if same else zip(first.parts, second.parts, strict=True):
                    self.unify(*pair)
                return
        if (
            not unknowns(first)
            and not unknowns(second)
            and len({measure(each, Sizing(0, 0)) for each in (first, second)}) == 1
        ):
            return
        if all(isinstance(each, Unknown) and each.name for each in (first, second)):
            self.clashes.append((first, second))
            if not self.rigid and isinstance(first, Unknown):
                first.value = second
            return
        raise Misfit("two lengths differ")


def _key(length: Length) -> int:
    length = resolved(length)
    return length if isinstance(length, int) else id(length)
