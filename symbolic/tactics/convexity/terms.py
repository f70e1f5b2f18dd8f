"""The terms that a potential may be made of, each as a function of time."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Kind, Node, Op, conjuncts, unwrap, walk
from lemmata.language.functions.application import called, inner, output_shape
from lemmata.language.functions.classes import square
from lemmata.symbolic.kernel.algebra.unfold import count
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio, divide, used
from lemmata.symbolic.tactics.convexity.classes import curvatures, has_gradients, summands, terms_in
from lemmata.symbolic.tactics.convexity.conditions import is_plain
from lemmata.symbolic.tactics.convexity.iteration import Iteration, offset, shifted
from lemmata.symbolic.tactics.convexity.program import unknowns_of
from lemmata.symbolic.tactics.convexity.setting import Setting

OfTime = Callable[[Node], Node]


class Term(NamedTuple):
    at: OfTime
    cost: float = 1


def _times(a: OfTime, b: OfTime) -> OfTime:
    return lambda t: b(t) if a(t) is ONE else make(Op.MUL, a(t), b(t))


class Terms:
    """`setting` is that of the claim, with subgradients named wherever a function has no gradient."""

    def __init__(self, iteration: Iteration, setting: Setting) -> None:
        self.iteration, self.setting, self.forms = iteration, setting, setting.forms
        self.facts, [self.target] = setting.chain.goal.facts, setting.targets
        self.unknowns = [self.forms.nodes[k] for k in sorted(unknowns_of(self.target), reverse=True)]
        self.averages = list(self._averages())

    def _moved(self, node: Node) -> OfTime:
        return functools.partial(self.iteration.at, node)

    def decay(self) -> OfTime:
        """The power in the claim by which the potential is to shrink."""
        top, bottom = self.forms.ring.parts(self.target)
        for k in unknowns_of(self.target):
            node = self.forms.nodes[k]
            if node.op is Op.POW and self.iteration.moves(node.args[1]) and not self.iteration.moves(node.args[0]):
                power = (Expr(node) ** int(top.degrees()[k])).node if top.degrees()[k] > 1 else node
                return self._moved((1 / Expr(node) ** int(bottom.degrees()[k])).node if k in used(bottom) else power)
        return lambda t: ONE

    def _averages(self) -> Iterator[tuple[Node, OfTime, OfTime]]:
        """For f at a mean of iterates: the call, the total weight so far, and the weighted sum of its tangent at them.

        At the end that sum is the total weight times f at the mean, and each step adds at most a value of f.
        """
        for call in (node for node in self.unknowns if node.op is Op.CALL and not node.data and not node.shape):
            f, mean = call.args
            parts = self.forms.split(x := self.forms.read(mean), [k for k in unknowns_of(x) if self._is_total(k, f)])
            slopes = [fact.args[1] for fact in self.facts if fact.key == "subgradient" and fact.args[2:] == call.args]
            slopes += [called(f, mean, order=1)] if has_gradients(self.facts, f) else []
            if len(parts) == 1 and slopes and curvatures(self.facts, f) and len(key := next(iter(parts))) == 1:
                total, whole = self.forms.nodes[key[0]], self.forms.written(divide(1, parts[key]))
                share = self._moved(count(total))
                weight = self._moved(whole)
                if not self.iteration.moves(whole):
                    weight = _times(lambda t, x=make(Op.DIV, whole, count(total)): x, share)  # type: ignore[misc]

                def tangents(
                    t: Node, call: Node = call, g: Node = slopes[0], total: Node = total, weight: OfTime = weight
                ) -> Node:
                    level = Expr(call) - inner(Expr(g), Expr(call.args[1]))
                    return (Expr(weight(t)) * level + inner(Expr(g), Expr(self.iteration.at(total, t)))).node

                yield call, weight, tangents

    def _is_total(self, position: int, f: Node) -> bool:
        node = self.forms.nodes[position]
        return node.op is Op.SUM and node.shape == f.shape and (bool(node.shape) or not is_plain(node))

    def _weights(self, rich: bool) -> list[Term]:
        """Scalars that change with time, by which the other terms may be multiplied."""
        claim = self.iteration.goal.claim
        scalars = [x for x in self.unknowns if is_plain(x) and not x.shape and self.iteration.moves(x)]
        scalars = [
            x for x in scalars if x.op is not Op.SIZE and not (x.op is Op.POW and self.iteration.moves(x.args[1]))
        ]
        divisors = {x for term in terms_in([claim]) if term.op is Op.DIV for x in walk(term.args[1:])}
        found = [Term(lambda t: ONE), Term(lambda t: t, 1.2), *(Term(self._moved(x), 1.3) for x in scalars)]
        found += [Term(weight, 1.1) for _, weight, _ in self.averages]
        entries = [x for x in scalars if x.op is Op.INDEX]
        found += [Term(self._moved((1 / Expr(x)).node), 1.4) for x in entries if x in divisors]
        found += [Term(self._moved((Expr(x) ** 2).node), 1.4) for x in entries]
        return [*found, Term(lambda t: make(Op.MUL, t, t), 1.5)] if rich else found

    def _of_the_claim(self) -> Iterator[Term]:
        means = [call for call, _, _ in self.averages]
        for node in self.unknowns:
            if not node.shape and node not in means and self.forms.read(node) != 0:
                if self.iteration.moves(node) and not is_plain(node):
                    yield Term(self._moved(node))
                    total = self.iteration.at(node, shifted(self.iteration.last, -1))
                    early = (
                        offset(self.iteration.at(node, shifted(node.args[0], 0)).args[1], node.args[0])
                        if node.op is Op.SUM
                        else None
                    )
                    if early == 0 and node.args[0].op is Op.CONST and node.args[0].data <= self.iteration.first:
                        yield Term(self._moved(total), 1.1)
                elif not self.iteration.moves(node) and any(
                    self.forms.nodes[k] is node for k in self.setting.program.linear
                ):
                    yield Term(lambda t, node=node: node)  # type: ignore[misc]

    def _of_the_steps(self) -> Iterator[Term]:
        """The parts of the larger side of each inequality that holds at every time, where they read no later state."""
        for binder in (core for core in map(unwrap, self.facts) if core.op is Op.FORALL and not core.static):
            parts = [unwrap(part) for part in conjuncts(binder.body)]
            for side in (part.args[1] for part in parts if part.op is Op.LE and not is_plain(part)):
                for term in summands(side) if not side.shape else ():
                    reads = [n.args[1] for n in walk([term]) if n.op is Op.INDEX and n.args[0] in self.iteration.lags]
                    if (lead := {offset(i, binder.bound[0]) for i in reads}) and None not in lead and len(lead) == 1:
                        whole = make(Op.ENTRIES, ONE, binder.bound[0], term)
                        yield Term(lambda t, whole=whole, k=lead.pop(): instantiate(whole, shifted(t, -k)), 0.5)  # type: ignore[misc]

    def _of_the_state(self, rich: bool) -> Iterator[Term]:
        iteration, anchor = self.iteration, self.iteration.anchor()
        states = range(len(iteration.states(ONE)))
        functions = [
            n for n in walk([iteration.goal.claim, *self.facts]) if n.op is Op.FUNCTION and not any(n.data[1:3])
        ]

        def state(k: int) -> OfTime:
            return lambda t: iteration.states(t)[k]

        def of(f: Node, k: int, order: int = 0) -> OfTime:
            return lambda t: called(f, state(k)(t), order=order)

        fitting = [(f, k) for f in functions for k in states if f.shape == state(k)(ONE).shape]
        valued = [(f, k) for f, k in fitting if not output_shape(f)]
        yield from (Term(of(f, k), 1 + k / 10) for f, k in valued if rich or not k)
        for f in {f for f, _ in valued if anchor}:
            yield Term(lambda t, x=called(f, anchor): x)  # type: ignore[misc,arg-type]
        origin = (lambda t: anchor) if anchor else state(0)
        vectors = [lambda t, k=k: make(Op.SUB, state(k)(t), origin(t)) for k in states if anchor or k]
        if rich:
            vectors += [
                of(f, k, int(not output_shape(f)))
                for f, k in fitting
                if len(states) == 1 and (output_shape(f) or has_gradients(self.facts, f))
            ]
        for (i, a), (j, b) in itertools.combinations_with_replacement(enumerate(vectors), 2):
            if i == j or rich:
                product = (
                    (lambda t, a=a: square(Expr(a(t))).node)
                    if i == j
                    else lambda t, a=a, b=b: inner(Expr(a(t)), Expr(b(t))).node
                )
                yield Term(product, 1 + (i + j) / 5)

    def products(self, rich: bool) -> list[Term]:
        """Each base times each weight. With `rich`, gradients, cross terms and the square of time are among them."""
        bases = [*self._of_the_claim(), *self._of_the_state(rich), Term(lambda t: ONE)]
        weights = self._weights(rich)
        found = [*self._of_the_steps(), *(Term(tangents) for _, _, tangents in self.averages)]
        for base in bases:
            summed = base.at(ONE).op is Op.SUM
            found += [Term(_times(w.at, base.at), w.cost * base.cost) for w in (weights[:1] if summed else weights)]
        return found
