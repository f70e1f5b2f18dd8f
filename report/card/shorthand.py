"""Names for the terms that make a statement's formulas long. The result is only for printing."""

from __future__ import annotations

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from lemmata.language.core.construct import make
from lemmata.language.core.node import LIMITS, Kind, Name, Node, Op, conjuncts, walk
from lemmata.language.printing.iterates import Iterates
from lemmata.language.printing.latex import is_own_name
from lemmata.language.printing.text import centred, shown

# Lengths count the nodes of a formula as it is printed. About 45 fill a line.
LONG = 50  # such a formula gets names for what it repeats
TOO_LONG = 130  # and such a one for its largest parts too
SHORTEST_NAMED = 6  # and twice that for a name with indices
MOST_NAMES = 24
MOST_NODES = 5_000  # each name takes a pass over them all, and no names would make more of them readable
# The printers look for a pattern inside these, as in limits and variances, which a name would hide.
_READ_WHOLE = ("both_sides", "whole_line", "unbounded", "box")


def _has_symbol(node: Node) -> bool:
    return node.op is Op.NAMED and bool(node.data.latex)


def _printed(node: Node) -> Sequence[Node]:
    is_variance = node.op is Op.EXPECTATION and centred(node)
    return (
        () if node.key in _READ_WHOLE or node.op in LIMITS or node.kind is Kind.COMPLEX or is_variance else shown(node)
    )


def _defined(node: Node) -> Sequence[Node]:
    """What is printed of a node, in its place or in its definition."""
    return node.args[:1] if _has_symbol(node) else _printed(node)


class Shorthand:
    """Call it on a part of the roots to get the same with names: for recurrences, and for long or repeated terms."""

    def __init__(self, roots: Sequence[Node], most: int = MOST_NAMES) -> None:
        self.roots, self.iterates = roots, Iterates(roots)
        self.updates = list(self.iterates.updates())
        formulas = [part for root in roots for part in _parts(self.iterates(root))]
        formulas += [value for update in self.updates for _, value in (update.start, update.step)]
        nodes = list(walk(formulas, _defined))
        formulas += [node.args[0] for node in nodes if _has_symbol(node)]
        # A name that takes indices is defined at i and j, and a variable's own letter would change those.
        self._indexed = self.iterates.taken.isdisjoint("ij") and not any(n.kind is Kind.COMPLEX for n in nodes)
        self._chosen: list[Node] = []
        most *= len(nodes) <= MOST_NODES
        while len(self._chosen) < most and (term := self._next([*formulas, *self._chosen])):
            self._chosen.append(term)
        self._names = self._named([node for node in nodes if node in self._chosen]) | _told_apart(nodes)
        self._done: dict[Node, Node] = {}

    def _next(self, formulas: Sequence[Node]) -> Node | None:
        """The term whose name would save most."""

        def parts(node: Node) -> list[Node]:
            return [part for part in _printed(node) if part not in self._chosen]

        nodes, lengths = list(walk(formulas, parts)), dict[Node, int]()
        for node in nodes:
            lengths[node] = 1 + sum(1 if part in self._chosen else lengths[part] for part in _printed(node))
        uses = Counter(set(formulas))
        for node in reversed(nodes):
            for part in parts(node):
                uses[part] += uses[node]

        def terms(longer_than: int) -> list[Node]:
            inside = walk([part for each in formulas if lengths[each] > longer_than for part in parts(each)], parts)
            return [
                node
                for node in inside
                if lengths[node] >= SHORTEST_NAMED * (1 + bool(node.loose)) and self._can_name(node)
            ]

        if repeated := [node for node in terms(LONG) if uses[node] > 1]:
            return max(repeated, key=lambda node: (uses[node] - 1) * (lengths[node] - 2))
        large = [node for node in terms(TOO_LONG) if LONG // 2 < lengths[node] <= TOO_LONG // 2]
        return max(large, key=lengths.__getitem__, default=None)

    def _can_name(self, node: Node) -> bool:
        """A negation keeps its form, since `Min` is printed from one."""
        is_index = node.kind is Kind.INTEGER and not node.shape
        if not node.kind.is_number or is_index or node.op is Op.NEG or _has_symbol(node):
            return False
        indices = _indices(node)
        if indices and self.iterates.time in walk([node]):
            return False
        return not indices or (self._indexed and len(indices) <= 2 and all(i.data.integer for i in indices))

    def _named(self, terms: Sequence[Node]) -> dict[Node, Name]:
        taken = {re.sub(r"[^A-Za-z].*", "", name) for name in self.iterates.taken}
        taken |= {node.key.removeprefix("user:") for node in walk(self.roots, _defined)}
        counts, names, time = Counter[str](), {}, self.iterates.time
        for term in terms:
            letters = "ghcefu" if term.loose else "UVWZGHK" if term.shape[1:] else "uvwzsce"
            letter = next((each for each in letters if each not in taken), "aux")
            counts[letter] += 1
            own = f"{letter}{counts[letter] if letter == 'aux' else ''}"
            if term.loose or time in walk([term]):
                taken.add(letter)
                names[term] = Name(f"user:{own}") if term.loose else Name("", f"{own}_{{{time.name}}}")
            else:
                names[term] = Name("", f"{letter}_{{{counts[letter]}}}")
        return names

    def __bool__(self) -> bool:
        """Whether it changes anything."""
        return bool(self._names or self.iterates.names)

    def __call__(self, root: Node) -> Node:
        root, done = self.iterates(root), self._done
        for node in walk([root], lambda node: () if node in done else _defined(node)) if self._names else ():
            if node not in done:
                inside, name = _defined(node), self._names.get(node)
                args = [done[arg] if arg in inside else arg for arg in node.args]
                if name and _has_symbol(node):
                    done[node] = make(Op.NAMED, *args, data=name)
                    continue
                new = node if args == [*node.args] else make(node.op, *args, data=node.data)
                done[node] = make(Op.NAMED, new, *_indices(node), data=name) if name else new
        return done.get(root, root)

    @functools.cached_property
    def originals(self) -> dict[Node, Node]:
        """For each name, the term of the statement that it stands for."""
        nodes = walk(self.roots, lambda node: [*node.args[: is_own_name(node)], *shown(node)])
        return {named: node for node in nodes if is_own_name(named := self(node))}


def _parts(formula: Node) -> list[Node]:
    return conjuncts(formula) if formula.op is Op.AND else [formula]


def _indices(term: Node) -> list[Node]:
    """The bound variables that it uses and does not bind, outermost first."""
    used = walk([term], lambda node: [arg for arg in node.args if not term.loose.isdisjoint(arg.loose)])
    return sorted((n for n in used if n.op is Op.BOUND and n.data.level in term.loose), key=lambda n: -n.data.level)


def _told_apart(nodes: Sequence[Node]) -> dict[Node, Name]:
    """Primes for a symbol that the spec has given to several terms."""
    alike = defaultdict(list)
    for node in (node for node in nodes if _has_symbol(node) and not node.loose):
        alike[node.data.latex].append(node)
    names = {}
    for symbol, terms in (item for item in alike.items() if item[1][1:]):
        definitions = [*dict.fromkeys(repr(term.args[0]) for term in terms)]
        for term in terms:
            if primes := "'" * definitions.index(repr(term.args[0])):
                names[term] = term.data._replace(latex=f"({symbol}){primes}")
    return names
