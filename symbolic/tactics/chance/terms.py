"""The means in a goal, and their bodies."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lemmata.language.core.binding import bind, opened
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.errors import ClockError, LimitError
from lemmata.language.core.expr import Expr, Like, value
from lemmata.language.core.node import Node, Op, bare, conjuncts, unwrap, walk
from lemmata.language.printing.laws import event_of
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.library.matcher import operands


@contextlib.contextmanager
def giving_up() -> Iterator[None]:
    """A limit ends one method, and the others go on."""
    try:
        yield
    except ClockError:
        raise
    except (LimitError, Rejected):
        return


@functools.lru_cache(maxsize=4096)
def has_mean(term: Node) -> bool:
    return any(node.op is Op.EXPECTATION for node in walk([term]))


def means_in(roots: Iterable[Node]) -> list[Node]:
    """The closed ones that no other mean encloses."""
    nodes = walk(roots, lambda node: () if node.op is Op.EXPECTATION else node.args)
    return [node for node in nodes if node.op is Op.EXPECTATION and not node.loose]


def written_with(root: Node) -> list[Node]:
    return [*walk([root], operands)]


class Integrand(NamedTuple):
    """What some nested means average, in fresh variables."""

    laws: tuple[Node, ...]  # the outermost first
    variables: tuple[Node, ...]
    body: Node

    @staticmethod
    def of(mean: Node) -> Integrand:
        laws, variables = list[Node](), list[Node]()
        while mean.op is Op.EXPECTATION:
            laws.append(mean.args[0])
            [x], mean = opened(mean)
            variables.append(x)
        return Integrand(tuple(laws), tuple(variables), mean)

    def mean(self, term: Like) -> Expr:
        """That of another term in the same variables."""
        node = value(term)
        for law, x in zip(self.laws[::-1], self.variables[::-1], strict=True):
            node = bind(Op.EXPECTATION, [law], [x], node)
        return Expr(node)

    def is_random(self, term: Node) -> bool:
        return any(x.data.level in term.loose for x in self.variables)

    def parts(self) -> list[Node]:
        """The random terms in the body that no binder within it reaches into, the largest first."""
        found = reversed(written_with(self.body))
        return [node for node in found if self.is_random(node) and node.loose <= self.body.loose]


def inequality(proposition: Node) -> tuple[Expr, Expr] | None:
    """The smaller and the larger side, if it orders two scalars."""
    core = unwrap(proposition)
    if core.op is Op.NOT:
        sides = inequality(core.args[0])
        return sides and sides[::-1]
    return (Expr(core.args[0]), Expr(core.args[1])) if core.op in (Op.LE, Op.LT) and not ranges(core) else None


def new_sizes(term: Node, earlier: Node) -> set[Node]:
    """The integers that a step has named in making one from the other."""
    return {node for node in walk([term]) if node.op is Op.SIZE}.difference(walk([earlier]))


def negated(event: Node) -> Node:
    return bare(event).args[0] if bare(event).op is Op.NOT else make(Op.NOT, event)


def sure_facts(facts: Iterable[Node]) -> Iterator[Integrand]:
    """Each part of an event that has probability 1, as the body."""
    for fact in map(unwrap, facts):
        if fact.op is Op.EQ and fact.args[1] is ONE and fact.args[0].op is Op.EXPECTATION:
            integrand = Integrand.of(fact.args[0])
            if event := event_of(integrand.body):
                yield from (integrand._replace(body=part) for part in conjuncts(event))
