"""A claim as the engines see it: hypotheses and a conclusion, with no id, no source and no expected verdict."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from lemmata.language.core.binding import in_reals, substitute
from lemmata.language.core.construct import RING, describe, make
from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.core.flat import Flat, dump, load
from lemmata.language.core.laws import UNKNOWN
from lemmata.language.core.limits import MOST_BITS, MOST_NESTED_KINKS, MOST_NODES, MOST_SIZE_BITS, bits_in, check_bits
from lemmata.language.core.names import CONSTANT, depends_on, whole_name
from lemmata.language.core.node import Kind, Node, Op, conjuncts, walk

# The kinds of unknown that a point gives values to, by their key in a witness.
UNKNOWNS: dict[str, Callable[[Node], bool]] = {
    "sizes": lambda node: node.op is Op.SIZE,
    "values": lambda node: node.op is Op.VAR,
    "laws": lambda node: node.op is Op.LAW and node.data.family in UNKNOWN,  # a named law is no unknown
    "functions": lambda node: node.op is Op.FUNCTION,
}


@dataclass(frozen=True)
class Statement:
    """For all sizes and all real values at which everything `given` is true, `then` is true.

    Any `constants` are chosen before that.
    """

    given: tuple[Node, ...]
    then: Node
    hints: Mapping[str, tuple[int, ...]] = field(default_factory=dict, compare=False)  # sizes to try, by name

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(walk([*self.given, self.then]))

    @cached_property
    def unknowns(self) -> Mapping[str, tuple[Node, ...]]:
        """Those of each kind in `UNKNOWNS`, by name."""
        return {
            kind: tuple(sorted(filter(is_one, self.nodes), key=lambda node: node.name))
            for kind, is_one in UNKNOWNS.items()
        }

    @property
    def sizes(self) -> tuple[Node, ...]:
        return self.unknowns["sizes"]

    @property
    def variables(self) -> tuple[Node, ...]:
        return self.unknowns["values"]

    @property
    def laws(self) -> tuple[Node, ...]:
        return self.unknowns["laws"]

    @property
    def functions(self) -> tuple[Node, ...]:
        """The unknown functions and sets."""
        return self.unknowns["functions"]

    @property
    def leaves(self) -> tuple[Node, ...]:
        """All unknowns, kind by kind."""
        return tuple(leaf for leaves in self.unknowns.values() for leaf in leaves)

    @cached_property
    def has_functions(self) -> bool:
        """Whether any function or set stands in it, unknown or particular."""
        return any(node.kind is Kind.FUNCTION for node in self.nodes)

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
        return replace(self, given=self.given[:position] + self.given[position + 1 :])

    def assuming(self, *hypotheses: Node) -> Statement:
        """The same claim, with more of `given`."""
        return replace(self, given=(*self.given, *hypotheses))

    @cached_property
    def constants(self) -> tuple[Node, ...]:
        """Each `SomeConstant`, by name. The variable under it is among `variables`."""
        return tuple(sorted((n for n in self.nodes if n.key.startswith(CONSTANT)), key=lambda n: n.args[0].name))

    def having(self, terms: Mapping[Node, Node]) -> Statement:
        """The statement with these terms in place of some of its unknowns or constants."""
        *given, then = (substitute(each, terms) for each in (*self.given, self.then))
        return Statement(tuple(given), then, self.hints)

    @cached_property
    def in_reals(self) -> Statement:
        """The same claim about the same unknowns, with no complex term. It is what the engines work on."""
        if not any(node.kind is Kind.COMPLEX for node in self.nodes):
            return self
        real = Statement(tuple(map(in_reals, self.given)), in_reals(self.then))
        unused = (leaf for leaf in (*self.sizes, *self.variables) if leaf not in real.leaves)
        return Statement((*real.given, *(make(Op.LE, leaf, leaf) for leaf in unused)), real.then, self.hints)

    def __reduce__(self) -> tuple[Any, ...]:
        return _loaded, (dump([*self.given, self.then]), dict(self.hints))


def _loaded(flat: Flat, hints: Mapping[str, tuple[int, ...]]) -> Statement:
    *given, then = load(flat)
    return Statement(tuple(given), then, hints)


def check_limits(statement: Statement) -> None:
    """Raises `LimitError` for a statement that no engine should be given."""
    if len(statement.nodes) > MOST_NODES:
        raise LimitError(f"its {len(statement.nodes):,} operations are past the limit of {MOST_NODES:,}")
    depths: dict[Node, int] = {}
    for node in statement.nodes:
        depths[node] = max(map(depths.__getitem__, node.args), default=0) + (node.op is Op.MAXIMUM)
    if (depth := max(depths.values())) > MOST_NESTED_KINKS:
        raise LimitError(f"its chain of {depth:,} ReLUs or maxima is past the limit of {MOST_NESTED_KINKS:,}")
    for node in statement.nodes:
        if node.op is Op.CONST:
            check_bits(bits_in(node.data))
        elif node.op is Op.TABLE and isinstance(node.data.entries, tuple):
            check_bits(max(map(bits_in, node.data.entries), default=0))
        elif node.op in RING and all(arg.op is Op.CONST for arg in node.args):  # it was too long to be worked out
            check_bits(MOST_BITS + 1)
        elif node.op is Op.SIZE:
            for bound in (*node.data[1:], *statement.hints.get(node.name, ())):
                if bound and bound.bit_length() > MOST_SIZE_BITS:
                    raise LimitError(f"the size {node.name} is past the limit of {MOST_SIZE_BITS:,} bits")


def check_constants(statement: Statement) -> None:
    """Refuse a constant whose place among the quantifiers would be unclear."""
    names = [constant.args[0].name for constant in statement.constants]
    bound = {node.name for node in statement.nodes if node.op is Op.BOUND} - {leaf.name for leaf in statement.leaves}
    plain = walk([*statement.given, statement.then], lambda n: () if n in statement.constants else n.args)
    for name in {x.name for x in plain if x.op is Op.VAR}.intersection(names) | {
        x for x in names if names.count(x) > 1
    }:
        raise SpecError(f"the name {name} stands for a constant, and for something else too")
    for constant in statement.constants:
        for name in sorted(depends_on(constant) & (bound | {*names})):
            raise SpecError(f"{constant!r} cannot depend on {name}, which is not one of the claim's own variables")


def check_names(nodes: Iterable[Node]) -> None:
    """Refuse what would make a point ambiguous: one name for two things, or a random variable with no mean."""
    seen: dict[str, Node] = {}
    for node in (nodes := list(nodes)):
        if node.op is Op.RANDOM:
            averaged = any(each.key == "mean" and node in walk([each]) for each in nodes)
            raise SpecError(
                f"the random variable {node.args[0].name} is used outside lm.expectation; "
                f"{'lm.mean only averages the entries of one draw; ' * averaged}"
                "to say that something holds of every draw, write lm.surely(...)"
            )
        if node.op is Op.LAW and node.loose:  # its parameters differ from term to term
            continue
        if node.op in (Op.SIZE, Op.VAR, Op.LAW, Op.FUNCTION) and seen.setdefault(node.name, node) is not node:
            first, second = (_introduced(each) for each in (seen[node.name], node))
            raise SpecError(f"the name {node.name} stands for two different variables: {first}, and {second}")
    for name in seen.keys() & map(whole_name, seen):
        raise SpecError(f"the name {name} stands for two different variables, of which one is complex")


def _introduced(leaf: Node) -> str:
    if leaf.op is Op.SIZE:
        start = "an integer" if leaf.data.min is None else f"a size from {leaf.data.min}"
        return start + ("" if leaf.data.max is None else f" to {leaf.data.max}")
    if leaf.op is Op.FUNCTION:
        return f"a {'set' if leaf.data.is_set else 'function'} on {describe(leaf.shape)}"
    return describe(leaf.shape) + (f" with law {leaf.data.family}" if leaf.op is Op.LAW else "")
