"""A claim as the engines see it: hypotheses and a conclusion, with no id, no source and no expected verdict."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lemmata.language.core.construct import describe
from lemmata.language.core.errors import SpecError
from lemmata.language.core.flat import Flat, dump, load
from lemmata.language.core.node import Node, Op, conjuncts, walk


@dataclass(frozen=True)
class Statement:
    """For all sizes and all real values at which everything `given` is true, `then` is true."""

    given: tuple[Node, ...]
    then: Node
    hints: Mapping[str, tuple[int, ...]] = field(default_factory=dict, compare=False)  # sizes to try, by name

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(walk([*self.given, self.then]))

    @cached_property
    def sizes(self) -> tuple[Node, ...]:
        return self._leaves(Op.SIZE)

    @cached_property
    def variables(self) -> tuple[Node, ...]:
        return self._leaves(Op.VAR)

    @cached_property
    def laws(self) -> tuple[Node, ...]:
        """The laws over which the claim ranges, so that a point must choose them. A Gaussian is not among them."""
        return tuple(law for law in self._leaves(Op.LAW) if law.data.family != "gaussian")

    @cached_property
    def hypotheses(self) -> tuple[Node, ...]:
        """The conjuncts of `given`."""
        return tuple(dict.fromkeys(part for hypothesis in self.given for part in conjuncts(hypothesis)))

    @cached_property
    def size_hypotheses(self) -> tuple[Node, ...]:
        """The hypotheses that speak of sizes alone."""
        return tuple(hypothesis for hypothesis in self.hypotheses if hypothesis.static)

    @cached_property
    def digest(self) -> str:
        """A hash of what is claimed. The hints are no part of that."""
        parts = " ".join(node.digest for node in (*self.given, self.then))
        return hashlib.blake2b(parts.encode(), digest_size=16).hexdigest()

    def without(self, position: int) -> Statement:
        """The same claim, less one of `given`."""
        return Statement(self.given[:position] + self.given[position + 1 :], self.then, self.hints)

    def __reduce__(self) -> tuple[Any, ...]:
        return _loaded, (dump([*self.given, self.then]), dict(self.hints))

    def _leaves(self, op: Op) -> tuple[Node, ...]:
        return tuple(sorted((node for node in self.nodes if node.op is op), key=lambda node: node.name))


def _loaded(flat: Flat, hints: Mapping[str, tuple[int, ...]]) -> Statement:
    *given, then = load(flat)
    return Statement(tuple(given), then, hints)


def check_names(nodes: Iterable[Node]) -> None:
    """Refuse what would make a point ambiguous: one name for two things, or a random vector with no expectation."""
    seen: dict[str, Node] = {}
    for node in nodes:
        if node.op is Op.RANDOM:
            raise SpecError(f"the random vector {node.args[0].name} is used outside lm.expectation")
        if node.op in (Op.SIZE, Op.VAR, Op.LAW) and seen.setdefault(node.name, node) is not node:
            first, second = (_introduced(each) for each in (seen[node.name], node))
            raise SpecError(f"the name {node.name} stands for two different variables: {first}, and {second}")


def _introduced(leaf: Node) -> str:
    if leaf.op is Op.SIZE:
        return f"a size from {leaf.data.min}" + ("" if leaf.data.max is None else f" to {leaf.data.max}")
    return describe(leaf.shape) + (f" with law {leaf.data.family}" if leaf.op is Op.LAW else "")
