"""Reverse-mode differentiation, written in the language itself. Each primitive's record has its own step of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from lemmata.language.conditions import may_be_empty, to_have_value
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.node import BINDS, Kind, Node, Op, walk
from lemmata.language.core.operator import OPERATORS
from lemmata.language.vocabulary.arrays import total, zeros
from lemmata.language.vocabulary.folds import entries

# What nodes further down receive of an adjoint.
Shares = Iterable[tuple[Node, Expr]]


def zeros_like(node: Node) -> Expr:
    return zeros(*Expr(node).shape) if node.shape else expr(0)


def shaped_like(node: Node, share: Expr) -> Expr:
    """A share with the node's own dimensions, which may differ from its own where it is not evaluated."""
    return share if share.node.shape == node.shape else entries(*Expr(node).shape, lambda *at: share[at])


def written_in(node: Node) -> Sequence[Node]:
    """The arguments that a spec wrote. The definition of one of the library's operations is not among them."""
    return node.args[1:] if node.key and node.args[1:] and not node.key.startswith("user:") else node.args


def moved_by(root: Node, sources: Iterable[Node]) -> set[Node]:
    """The sources, and the nodes under the root that are written in terms of any of them."""
    found = set(sources)
    for node in walk([root]):
        if not found.isdisjoint(written_in(node)):
            found.add(node)
    return found


def pull(root: Node, seed: Expr, sources: list[Node], stops: set[Node]) -> dict[Node, Expr]:
    """The adjoints of the stops, which include the sources, given the root's. It follows what the sources move."""
    moving = moved_by(root, sources)

    def parts(node: Node) -> list[Node]:
        return [] if node in stops else [arg for arg in node.args if arg in moving]

    pending = {root: seed} if root in moving else {}
    for node in reversed(list(walk([root], parts))):
        if node in pending and node not in stops:
            step = Step(node, pending.pop(node), sources, stops, moving)
            if node.kind not in (Kind.INTEGER, Kind.TRUTH):
                for part, share in (OPERATORS[node.op].derivative or Step.undecided)(step):
                    pending[part] = pending[part] + share if part in pending else share
    return pending


@dataclass(frozen=True)
class Step:
    """The chain rule at one node, whose adjoint is `g`."""

    node: Node
    g: Expr
    sources: list[Node]
    stops: set[Node]
    moving: set[Node]

    @property
    def result(self) -> Expr:
        return Expr(self.node)

    @property
    def a(self) -> Expr:
        """The first argument."""
        return Expr(self.node.args[0])

    @property
    def b(self) -> Expr:
        """The last argument."""
        return Expr(self.node.args[-1])

    def unknown(self, like: Node, reason: str) -> Expr:
        return Expr(make(Op.UNKNOWN, like, self.node, self.g.node, data=reason))

    def undecided(self) -> Shares:
        """For a derivative that we cannot write down."""
        node = self.node
        parts = [x for x in self.sources if x in walk([node])] if node.op in BINDS else node.args
        reason = f"the derivative of {node.op}{' in its parameters' * (node.op in BINDS)} is not supported"
        return [(part, self.unknown(part, reason)) for part in parts if part in self.moving]

    def through_formula(self, formula: Expr, *operands: Node) -> Shares:
        """Differentiate a formula with the node's value in its place, as far as the operands."""
        return pull(formula.node, self.g, self.sources, self.stops.union(operands)).items()

    def through_body(self, body: Node, variables: list[Node], seed: Expr, total: Callable[[Node], Node]) -> Shares:
        """Differentiate a binder's body, as far as the parts that it always needs and that no bound variable moves.

        `total` adds a share up over the values of the variables.
        """
        levels = {variable.data.level for variable in variables}

        def needed(node: Node) -> tuple[Node, ...]:
            return () if levels.isdisjoint(node.loose) else node.args[:1] if node.op is Op.CASES else node.args

        inside = list(walk([body], needed))
        outside = {node for node in inside if levels.isdisjoint(node.loose)}
        edge = {node for node in outside & self.moving if node.shape and node.loose <= self.node.loose}
        if any(node.op in (Op.AND, Op.OR) or may_be_empty(node) for node in {self.node, *inside} - outside):
            edge = {node for node in edge if not node.doubtful and not to_have_value(node)}
        pulled = pull(body, seed, self.sources, self.stops | edge)
        if may_be_empty(self.node):
            pulled = {stop: shaped_like(stop, share) for stop, share in pulled.items()}
        return [(stop, Expr(total(share.node))) for stop, share in pulled.items()]


def by_argument(*formulas: Callable[[Step], Expr]) -> Callable[[Step], Shares]:
    """A derivative with one formula for what each argument receives. A scalar that was broadcast gets the total."""

    def shares(step: Step) -> Shares:
        for arg, formula in zip(step.node.args, formulas, strict=False):
            if arg in step.moving:
                share = formula(step)
                yield arg, total(share) if share.ndim and not arg.shape else share

    return shares
