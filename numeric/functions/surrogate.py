"""A statement about numbers alone, whose counterexamples are those of a statement about functions.

Each unknown function or set becomes one of the gallery, and its parameters become variables.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from fractions import Fraction
from weakref import WeakKeyDictionary

from lemmata.language.conditions import to_have_value
from lemmata.language.core.binding import bind, instantiate, opened, rebuild, substitute
from lemmata.language.core.construct import ONE, TRUE, all_of, const, make
from lemmata.language.core.expr import Expr, Prop, name_as
from lemmata.language.core.node import BINDS, Kind, Node, Op, is_unknown_function, unwrap, walk
from lemmata.language.functions.application import abstraction, like_argument
from lemmata.language.functions.terms import containing
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.arrays import ones
from lemmata.language.vocabulary.folds import cases
from lemmata.language.vocabulary.logic import forall
from lemmata.numeric.functions import gallery, iterates
from lemmata.numeric.functions.minimisers import Objective
from lemmata.numeric.functions.templates import Quadratic, Template, only_if
from lemmata.symbolic.kernel.evaluate.exact import nested

_FAR = 1000
_MOST_PROBES = 12


class Surrogate:
    """`statement` is the surrogate. `instances` are its variables that stand for those of a `forall`."""

    def __init__(self, original: Statement, choice: gallery.Choice) -> None:
        self.original, self.choice = original, choice
        self.instances: dict[Node, str] = {}
        self.closed_forms = True  # of every minimiser
        self._done: dict[Node, Node] = {}
        self._numbers = itertools.count()
        self._landmarks: list[Expr] = []
        sets, domains = {}, []
        for leaf, exhibit in choice.items():
            count, shape, _ = gallery.axes(leaf)
            if not isinstance(exhibit, type):
                region = exhibit(functools.partial(gallery.variable, leaf), shape)
                sets[leaf], self._landmarks = region.convex_set.node, [*self._landmarks, *region.landmarks]
                domains.append(region.domain.node)
            elif count:
                domains.append(self._of_each_member(leaf, *count))
            else:
                domains.append(self.template(leaf).domain.node)
                self._landmarks += self.template(leaf).landmarks
        rest, self.definitions = gallery.without_definitions(original)
        *given, then = (substitute(each, sets) if sets else each for each in (*rest.given, rest.then))
        given = [*domains, *(self.proposition(each, True) for each in given), *self._peaks(then)]
        given, then, self.iterates = iterates.solved(given, self.proposition(then, False))
        given += [make(Op.LE, size, size) for size in original.sizes]  # so that none is lost
        self.statement = Statement(
            tuple(each for each in dict.fromkeys(given) if each is not TRUE), then, original.hints
        )

    def _of_each_member(self, family: Node, count: Expr) -> Node:
        return forall(0, count - 1, lambda i: self.template(make(Op.MEMBER, family, i.node)).domain).node

    def _peaks(self, conclusion: Node) -> Iterator[Node]:
        calls = [node for node in walk([conclusion]) if node.op is Op.CALL and not node.data and not node.loose]
        for f in dict.fromkeys(call.args[0] for call in calls if call.args[0] in self.choice):
            if (peak := self.template(f).peak) is not None:
                yield (peak == Expr(self.term(next(call.args[1] for call in calls if call.args[0] is f)))).node

    def template(self, f: Node) -> Template:
        """Of an unknown function, or of a member of a family."""
        leaf, at = (f.args[0], (Expr(self.term(f.args[1])),)) if f.op is Op.MEMBER else (f, ())
        exhibit = self.choice[leaf]
        assert isinstance(exhibit, type)
        template: Template = exhibit(lambda *own: gallery.variable(leaf, *own)[at], *gallery.axes(leaf)[1:])
        return template

    def _variable(self, name: str, shape: tuple[Node, ...]) -> Node:
        return make(Op.VAR, *shape, data=f"{name} {next(self._numbers)}")

    def proposition(self, node: Node, wanted: bool, quantified: bool = False) -> Node:
        """A proposition that has the wanted truth value only where this one has.

        It is `quantified` under a `forall` over the reals that stays one.
        """
        op, args = node.op, node.args
        if not _needs_lowering(node):
            return node
        if wanted and node.key and (condition := self._sufficient(node)) is not None:
            return condition.node
        if wanted and node.key in ("strongly_convex", "smooth_above"):
            return self.proposition(instantiate(args[0], const(Fraction(1, 2))), wanted, quantified)
        if op is Op.NAMED and (node.key in ("", "implies", "iff", "exists") or _on_functions(node)):
            lowered = self.proposition(args[0], wanted, quantified)
            return lowered if node.key or not node.data.about else rebuild(node, [lowered])
        if op in (Op.AND, Op.OR, Op.NOT):
            return make(op, *(self.proposition(arg, wanted != (op is Op.NOT), quantified) for arg in args))
        if op is Op.FORALL:
            [i], body = opened(node)
            return bind(op, [*map(self.term, node.unbound)], [i], self.proposition(body, wanted, quantified))
        if op is not Op.FORALL_REAL:
            return self.term(node)
        if not wanted and not quantified:
            return self.proposition(instantiate(node, self._instance(node.bound[0])), wanted)
        kept = self._kept(node, wanted)
        return all_of([kept, *self._probes(kept)]) if kept.op is op and not quantified else kept

    def _instance(self, bound: Node) -> Node:
        """A point offers one value for each name."""
        same = (x for x, name in self.instances.items() if name == bound.name and x.shape == bound.shape)
        x = next(same, None) or self._variable(f"instance of {bound.name}", bound.shape)
        self.instances[x] = bound.name
        return x

    def _kept(self, quantifier: Node, wanted: bool) -> Node:
        [x], body = opened(quantifier)
        body = _as_bound(self.proposition(body, wanted, quantified=True))
        return bind(Op.FORALL_REAL, [], [x], body) if x.data.level in body.loose else body

    def _probes(self, quantifier: Node) -> Iterator[Node]:
        """Instances at the landmarks and far out, which spare z3 the parameters that fail only there."""
        binders = nested(quantifier)

        def points(shape: tuple[Node, ...]) -> list[Node]:
            unit = ones(*map(Expr, shape)) if shape else Expr(ONE)
            own = [each for each in self._landmarks if each.node.shape == shape]
            return [each.node for each in (own if own[1:] and binders[1:] else (*own, _FAR * unit, -_FAR * unit))]

        if not any(node.op is Op.FORALL_REAL for node in walk([binders[-1].body])):
            grid = itertools.product(*(points(binder.bound[0].shape) for binder in binders))
            distinct = (at for at in grid if len(set(at)) == len(at))
            yield from (
                functools.reduce(instantiate, at, quantifier) for at in itertools.islice(distinct, _MOST_PROBES)
            )

    def _sufficient(self, node: Node) -> Prop | None:
        """A condition on the parameters that makes a defined proposition true."""
        _, *operands = node.args
        if node.key == "has_one_minimiser" and (least := self._minimiser(*operands)) is not None:
            return Prop(all_of(each.proposition for each in to_have_value(least.node)))
        if node.key == "minimizes":
            return self._minimizes(Expr(self.term(operands[0])), *operands[1:])
        if node.key == "subgradient" and is_unknown_function(operands[1]):
            g, x = (Expr(self.term(each)) for each in operands[::2])
            return self.template(operands[1]).subgradient(g, x, Expr(self._variable("tie", x.node.shape)))
        if len(operands) == 2 and is_unknown_function(operands[0]):
            lowered = name_as(node.key, TRUE, operands[0], self.term(operands[1]))
            return gallery.stated(self.template(operands[0]), lowered)
        return None

    def _minimizes(self, x: Expr, f: Node, over: Node) -> Prop | None:
        unconstrained = self.template(f).minimised_at(x) if is_unknown_function(f) else None
        if unconstrained is not None and over.key == "space":
            return unconstrained
        least = self._minimiser(f, over)
        if unconstrained is None:
            self.closed_forms &= least is not None
            return None if least is None else x == least
        inside = unconstrained & Prop(self.term(containing(over, x.node)))
        return inside if least is None or not isinstance(self.template(f), Quadratic) else x == least

    def _minimiser(self, f: Node, over: Node) -> Expr | None:
        least = Objective(f, self._variable("argument", f.shape), self.template, self.term).minimiser(self.term(over))
        return None if least is None else Expr(self.term(least.node))

    def term(self, root: Node) -> Node:
        """The same value, by closed forms where there are any."""
        done = self._done

        def parts(node: Node) -> list[Node]:
            if node in done or not _needs_lowering(node) or node.op is Op.ARGMIN or is_unknown_function(node):
                return []
            return [node.args[0]] if _on_functions(node) else [*node.unbound]

        for node in walk([root], parts):
            if node not in done:
                done[node] = self._lowered(node) if _needs_lowering(node) else node
        return done[root]

    def _lowered(self, node: Node) -> Node:
        op, args = node.op, node.args
        if is_unknown_function(node):
            return abstraction(node.shape, self.template(node).value)
        if op is Op.ARGMIN:
            least = self._minimiser(*args)
            self.closed_forms &= least is not None
            return make(op, *map(self.term, args)) if least is None else least.node
        if _on_functions(node) and node.kind is not Kind.FUNCTION:
            return self.term(args[0])
        operands = [*map(self.term, node.unbound)]
        if op in BINDS:
            variables, body = opened(node)
            return bind(op, operands, variables, self.term(body))
        if op in (Op.CALL, Op.DIFFERENTIABLE) and is_unknown_function(args[0]):
            template, x, order = self.template(args[0]), like_argument(args[0], Expr(operands[1]), "x"), node.data
            if not order:
                return template.value(x).node
            if (formula := template.derivative(x, order)) is not None:
                exists = template.differentiable(x, order)
                return (only_if(exists, formula, "a kink") if op is Op.CALL else exists).node
        return rebuild(node, operands)


def _as_bound(proposition: Node) -> Node:
    """An implication of a ≤ b as one comparison, which the sampler meets through b and not by breaking the premise."""
    choice = unwrap(proposition)
    if choice.op is Op.OR and len(choice.args) == 2 and (bound := unwrap(choice.args[1])).op is Op.LE:
        a, b = map(Expr, bound.args)
        if not a.ndim and not b.ndim:
            return (cases((Prop(choice.args[0]), b), otherwise=a) <= b).node
    return proposition


def _on_functions(node: Node) -> bool:
    return node.op is Op.NAMED and any(arg.kind is Kind.FUNCTION for arg in node.args[1:])


_found: WeakKeyDictionary[Node, bool] = WeakKeyDictionary()


def _needs_lowering(root: Node) -> bool:
    """Whether a function, a set or a `forall` over the reals stands in it."""
    if root not in _found:
        for node in walk([root], lambda node: [arg for arg in node.args if arg not in _found]):
            own = node.kind is Kind.FUNCTION or node.op is Op.FORALL_REAL
            _found[node] = own or any(_found[arg] for arg in node.args)
    return _found[root]
