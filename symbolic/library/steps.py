"""The steps that a lemma's proof may list beside plain propositions. `tactics/forwards/scripts.py` carries them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from lemmata.language.core.expr import Expr, Like, Prop


class Command(NamedTuple):
    method: str  # of the script that carries it out
    args: tuple[Any, ...]


def have(that: Prop, *steps: Prop | Command, by: Sequence[Prop] | None = None, of_any: Sequence[Expr] = ()) -> Command:
    """Add a fact, after its own steps. It may use only the facts `by`, and be shown `of_any` values of some terms."""
    return Command("have", (that, steps, by, of_any))


def use(name: str, **terms: Like) -> Command:
    """Add the conclusions of an axiom or a lemma. A variable that is not given stands for itself."""
    return Command("use", (name, terms))


def fix(*names: Expr) -> Command:
    """Take apart the claim's quantifiers, premises and entries, and give these names to the variables and indices."""
    return Command("fix", names)


def obtain(name: Expr) -> Command:
    """Name the value that the latest `exists` speaks of."""
    return Command("obtain", (name,))


def witness(*values: Like) -> Command:
    """End the proof of an `exists`, or of nested ones, with these values."""
    return Command("witness", values)


def at(fact: Prop, *points: Like) -> Command:
    """Add an instance of a `forall`, and the conclusion of the implication in it."""
    return Command("at", (fact, points))


def attained(name: Expr, largest: Expr) -> Command:
    """Name an index at which a `Max` or a `Min` is attained."""
    return Command("attained", (name, largest))


def induct(name: Expr, *first: Prop | Command) -> Command:
    """Show a `forall` at its first index by these steps, and go on with the step from the index of this name."""
    return Command("induct", (name, first))


def only(*facts: Prop) -> Command:
    """Forget all other facts, but those about sizes."""
    return Command("only", facts)


def rewrite(*equations: Prop) -> Command:
    """Put the right side of each in place of its left side in the claim. One that is no fact is shown first."""
    return Command("rewrite", equations)


def case(that: Prop, *steps: Prop | Command) -> Command:
    """Show the claim by these steps where the proposition is true, and go on where it is false."""
    return Command("case", (that, steps))


def rule(name: str, **fields: Any) -> Command:
    """Take a step of the kernel, and go on from the last goal that it leaves."""
    return Command("rule", ({"rule": name, **fields},))


ARITHMETIC = rule("arithmetic", relaxed=True)  # the rest follows from the facts, taken as about real numbers
