"""What a proof is about: goals, and the rules that reduce one to others."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from lemmata.language.conditions import to_have_value
from lemmata.language.core.node import COMPARISONS, Node, Op, conjuncts, unwrap
from lemmata.language.statement import Statement


class Rejected(Exception):
    """A step of a proof does not apply to its goal. It says nothing about whether the goal is true."""


@dataclass(frozen=True)
class Goal:
    """At no point are all the facts true and the claim false.

    The claim may lack a value: that it has one is a goal of its own. Sizes keep to their bounds, and shapes fit.
    """

    facts: tuple[Node, ...]
    claim: Node
    lemmas: tuple[Statement, ...] = ()  # statements proved for all sizes, which a proof may apply

    def assuming(self, *facts: Node) -> Goal:
        known = (part for fact in facts for part in known_from(fact))
        return Goal(tuple(dict.fromkeys([*self.facts, *known])), self.claim, self.lemmas)

    def showing(self, claim: Node) -> Goal:
        return Goal(self.facts, claim, self.lemmas)


@functools.lru_cache(maxsize=4096)
def known_from(fact: Node) -> Sequence[Node]:
    """The conjuncts of a true proposition, and what a true comparison shows by having a value at all."""
    parts = conjuncts(fact)

    def strict(part: Node) -> bool:
        core = unwrap(part)
        core = unwrap(core.args[0]) if core.op is Op.NOT else core
        return core.op in COMPARISONS or part.key in ("psd", "pd")

    return parts + [c.proposition for part in parts if strict(part) for c in to_have_value(part, needed=True)]


# One step of a certificate, as JSON: {"rule": its name, "then": a step for each goal that it leaves, ...}
Step: TypeAlias = Mapping[str, Any]
# A rule returns the goals that together imply the one given, or raises `Rejected`.
Rule: TypeAlias = Callable[[Goal, Step], list[Goal]]
