"""The record that declares an axiom or a lemma of the library, and the variables that they are written in."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from lemmata.language.core.construct import all_of
from lemmata.language.core.expr import Expr, Like, Prop, Term
from lemmata.language.core.node import Node
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.variables import Matrix, Real, Vector, sizes

m, n, p = sizes("m n p")
c = Real("c")
u, v, w, z = Vector("u", n), Vector("v", n), Vector("w", m), Vector("z", n)
A, B, C, D = Matrix("A", m, n), Matrix("B", n, p), Matrix("C", m, n), Matrix("D", n, m)
S, T = Matrix("S", n, n), Matrix("T", n, n)


@dataclass(frozen=True)
class Trigger:
    """Patterns that must all occur in a goal for a lemma to be tried. Facts supply the variables that they omit."""

    patterns: tuple[Node, ...]
    claim: bool = False  # the pattern must be the whole claim, which the lemma reduces to its hypotheses
    product: Expr | None = None  # this product must occur too, however it is bracketed, transposed or spelt
    constant: Expr | None = None  # this variable must stand for a term that depends on sizes alone
    values: Mapping[Expr, Like] = field(default_factory=dict)  # for these variables, in terms of what was matched


def on(*patterns: Term, **options: Any) -> Trigger:
    return Trigger(tuple(pattern.node for pattern in patterns), **options)


@dataclass(frozen=True, eq=False)
class Lemma:
    """A named statement. The kernel reads only `then` and `given`; the other fields steer the search."""

    name: str  # a family, and after a slash the form that it takes
    then: Prop | Sequence[Prop]
    _: KW_ONLY
    given: Sequence[Prop] = ()
    triggers: Sequence[Trigger] | None = (
        None  # by default they are read off the conclusion. With none, it is used by name
    )
    steps: Sequence[Any] = ()  # of its own proof: propositions, and the commands of `library/steps.py`
    defined: Sequence[Any] = ()  # the same, for a condition of its conclusion's value that the search cannot show
    chains: bool = True  # the terms of its conclusion may trigger other lemmas
    late: bool = False  # it brings many new terms, so it waits until the others are done
    pair: tuple[Expr, Expr] | None = None  # variables that it is symmetric in, and that are of use only if they differ

    @functools.cached_property
    def statement(self) -> Statement:
        parts = [self.then] if isinstance(self.then, Prop) else self.then
        return Statement(tuple(hypothesis.node for hypothesis in self.given), all_of(part.node for part in parts))


by_name = functools.partial(Lemma, triggers=())  # the matcher never tries it
