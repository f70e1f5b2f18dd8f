"""The terms that a potential may be made of. Each is written in `TIME`."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from lemmata.language.core.binding import bind, opened, substitute
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.language.functions.application import called, inner, output_shape
from lemmata.language.functions.classes import square
from lemmata.symbolic.kernel.evaluate.polynomials import divide, used
from lemmata.symbolic.tactics.convexity.classes import curvatures, has_gradients, summands, terms_in
from lemmata.symbolic.tactics.convexity.conditions import is_plain
from lemmata.symbolic.tactics.convexity.rates.iteration import TIME, Iteration, offset
from lemmata.symbolic.tactics.convexity.rates.momentum import Lookahead
from lemmata.symbolic.tactics.convexity.setting import Setting
from lemmata.symbolic.tactics.convexity.weights.program import unknowns_of
from lemmata.symbolic.tactics.series.terms import plus

Costs = dict[Node, float]  # a potential is sought among the cheaper terms first


class Terms:
    """`setting` is that of the claim, with subgradients named wherever a function has no gradient."""

    def __init__(self, iteration: Iteration, setting: Setting) -> None:
        self.iteration, self.setting, self.forms = iteration, setting, setting.forms
        self.facts, [self.target] = setting.chain.goal.facts, setting.targets
        self.unknowns = [self.forms.nodes[k] for k in sorted(unknowns_of(self.target), reverse=True)]
        self.means = {node: found for node in self.unknowns if (found := self._tangents(node))}
        self.has_extreme = any(self.forms.nodes[k].op is Op.MAX for k in setting.program.linear)

    def decay(self) -> Node:
        """The power in the claim by which the potential is to shrink."""
        iteration, (top, bottom) = self.iteration, self.forms.ring.parts(self.target)
        for k in unknowns_of(self.target):
            node = self.forms.nodes[k]
            if node.op is Op.POW and iteration.moves(node.args[1]) and not iteration.moves(node.args[0]):
                power = Expr(iteration.in_time(node)) ** int(max(top.degrees()[k], bottom.degrees()[k]))
                return (1 / power if k in used(bottom) else power).node
        return ONE

    def _tangents(self, call: Node) -> tuple[Node, Node] | None:
        """For f at a mean of iterates: the total weight so far, and the weighted sum of its tangent at them.

        At the end that sum is the total weight times f at the mean, and each step adds at most a value of f.
        """
        if call.op is not Op.CALL or call.data or call.shape or not curvatures(self.facts, call.args[0]):
            return None
        (f, mean), nodes, in_time = call.args, self.forms.nodes, self.iteration.in_time
        point = self.forms.read(mean)
        totals = [k for k in unknowns_of(point) if nodes[k].op is Op.SUM and nodes[k].shape == f.shape]
        parts = self.forms.split(point, totals[:1])
        slopes = [fact.args[1] for fact in self.facts if fact.key == "subgradient" and fact.args[2:] == call.args]
        slopes += [called(f, mean, order=1)] if has_gradients(self.facts, f) else []
        if not slopes or not totals or [*parts] != [(totals[0],)]:
            return None
        total, whole = nodes[totals[0]], self.forms.written(divide(1, parts[totals[0],]))
        weight = Expr(in_time(whole if self.iteration.moves(whole) else _sum_of_weights(total)))
        slope = Expr(slopes[0])
        return weight.node, (weight * (Expr(call) - inner(slope, Expr(mean))) + inner(slope, Expr(in_time(total)))).node

    def _scalars(self, quadratic: bool) -> Costs:
        """What the other terms may be multiplied by."""
        iteration = self.iteration
        moving = (x for x in self.unknowns if is_plain(x) and not x.shape and iteration.moves(x))
        scalars = [x for x in moving if x.op is not Op.SIZE and not (x.op is Op.POW and iteration.moves(x.args[1]))]
        divisors = set(walk(term.args[1] for term in terms_in([iteration.goal.claim]) if term.op is Op.DIV))
        found = {ONE: 1, TIME: 1.2, **{iteration.in_time(x): 1.3 for x in scalars}}
        found |= {weight: 1.1 for weight, _ in self.means.values()}
        for x in (x for x in scalars if x.op is Op.INDEX):
            entry = Expr(iteration.in_time(x))
            found |= dict.fromkeys([(entry**2).node, *([(1 / entry).node] if x in divisors else ())], 1.4)
        return found | {make(Op.MUL, TIME, TIME): 1.5} if quadratic else found

    def _of_the_claim(self) -> Costs:
        iteration, found = self.iteration, Costs()
        linear = {self.forms.nodes[k] for k in self.setting.program.linear}
        for node in (node for node in self.unknowns if not node.shape and node not in self.means):
            if not iteration.moves(node):
                found |= {node: 1} if node in linear else {(Expr(node) ** 2).node: 1} if node.op is Op.MAX else {}
            elif not is_plain(node):
                found[term := iteration.in_time(node)] = 1
                # A sum that ends at the last iterate may need its last term kept apart.
                if node.op is Op.SUM and offset(term.args[1], TIME) == 0 and node.args[0].data == iteration.first:
                    found[substitute(term, {TIME: plus(TIME, -1)})] = 1.1
        squares = (x for x in terms_in([iteration.goal.claim]) if x.key == "norm_power" and iteration.moves(x))
        return found | {iteration.in_time(x): 0.9 for x in squares if not self.means}

    def _of_the_steps(self) -> Iterator[Node]:
        """The parts of the larger side of each inequality that holds at every time, if they read one state."""
        for binder in (core for core in map(unwrap, self.facts) if core.op is Op.FORALL):
            [i], body = opened(binder)
            parts = (part for part in map(unwrap, conjuncts(body)) if part.op is Op.LE and not is_plain(part))
            for term in (term for part in parts if not part.args[1].shape for term in summands(part.args[1])):
                reads = (n.args[1] for n in walk([term]) if n.op is Op.INDEX and n.args[0] in self.iteration.lags)
                if len(leads := {offset(at, i) for at in reads}) == 1 and (lead := leads.pop()) is not None:
                    yield substitute(term, {i: plus(TIME, -lead)})

    def _of_the_state(self, rich: bool) -> Costs:
        iteration, anchor, states = self.iteration, self.iteration.anchor(), self.iteration.states()
        leaves = walk([iteration.goal.claim, *self.facts])
        functions = [f for f in leaves if f.op is Op.FUNCTION and not f.data.is_set and not f.data.counted]
        calls = [(f, x) for x in states for f in functions if f.shape == x.shape]
        found: Costs = {called(f, x): 1 + states.index(x) / 10 for f, x in calls if not output_shape(f)}
        found |= {called(f, anchor): 1 for f, _ in calls if anchor and f.shape == anchor.shape and not output_shape(f)}
        distances = [Expr(x) - Expr(anchor) for x in states if anchor and x.shape == anchor.shape]
        vectors = [*distances[:1], *(Expr(x) - Expr(states[0]) for x in states[1:] if x.shape == states[0].shape)]
        for array in iteration.lags if rich and len(states) == 1 else ():
            if array.op is Op.RECURRENCE and array.args[0] in walk([array.body]) and array.args[0].op is Op.VAR:
                vectors.append(Expr(states[0]) - Expr(array.args[0]))  # each step pulls towards the start
        for f, x in calls if rich and len(states) == 1 else ():
            if output_shape(f):
                vectors.append(Expr(called(f, x)) - (Expr(called(f, anchor)) if anchor else 0))
            elif has_gradients(self.facts, f):
                vectors.append(Expr(called(f, x, order=1)))
        found |= {square(v).node: 1.2 for v in vectors if rich or not distances}
        found |= {square(v).node: 1 for v in distances}
        pairs = itertools.combinations(vectors, 2) if rich else ()
        return found | {inner(u, v).node: 1.3 for u, v in pairs if u.node.shape == v.node.shape}

    def with_momentum(self, ahead: Lookahead) -> Costs:
        """The claim's gap in values, under each weight, and the distance of the point ahead."""
        values = [term for term in self._of_the_claim() if term.op is Op.CALL]
        found = {make(Op.MUL, w, term): 1 + k / 10 for k, w in enumerate(ahead.weights or [ONE]) for term in values}
        anchor = self.iteration.anchor()
        return found | {square(Expr(ahead.point) - Expr(anchor)).node: 1} if anchor else found

    def products(self, quadratic: bool, rich: bool) -> Costs:
        """Each base times each scalar. With `rich`, gradients and cross terms are among the bases."""
        found = dict.fromkeys([*self._of_the_steps(), *(tangents for _, tangents in self.means.values())], 0.5)
        scalars = self._scalars(quadratic)
        for base, cost in (self._of_the_claim() | self._of_the_state(rich) | {ONE: 1}).items():
            for scalar in [ONE] if base.op is Op.SUM else scalars:
                found.setdefault(base if scalar is ONE else make(Op.MUL, scalar, base), cost * scalars[scalar])
        return found


def _sum_of_weights(total: Node) -> Node:
    """For a sum of multiples of points, the sum of the multipliers."""

    def weight(term: Node) -> Node:
        if term.op is Op.DIV:
            return make(Op.DIV, weight(term.args[0]), term.args[1])
        if term.op is not Op.MUL:
            return ONE
        scalar, point = term.args[::-1] if term.args[0].shape else term.args
        return scalar if weight(point) is ONE else make(Op.MUL, scalar, weight(point))

    variables, body = opened(total)
    return bind(Op.SUM, total.args[:2], variables, weight(body))
