"""The rules `normalise`, which works out means, sums, exponentials and logarithms, and `condition`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from lemmata.language.chance.laws import diagonal_of
from lemmata.language.core.binding import bind, fresh_value, instantiate, mapped, opened, substitute
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make, polynomial
from lemmata.language.core.expr import Expr
from lemmata.language.core.laws import is_draw
from lemmata.language.core.node import COMPARISONS, Node, Op, conjuncts, count_nodes, unwrap, walk
from lemmata.language.vocabulary.entrywise import sqrt
from lemmata.symbolic.kernel.algebra.moments import STANDARD_NORMAL, Moments, by_copies
from lemmata.symbolic.kernel.algebra.powers import Poly, in_order, less, scaled, written
from lemmata.symbolic.kernel.algebra.signs import NONNEGATIVE, POSITIVE, Universal
from lemmata.symbolic.kernel.algebra.unfold import between, instance, is_index, last_index, ranges
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import within_limits
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.logic import fact_at
from lemmata.symbolic.kernel.rules.terms import meaningful, read

MOST_STEPS = 3  # of a recurrence, that are written out
MOST_WORK = 400_000
_FOLDS = (Op.SUM, Op.EXPECTATION)


def plain(root: Node) -> Node:
    """The same term, with random variables written in standard ones.

    A recurrence ends where it is read, and one that is read at t + 1 becomes a step from the one that ends at t.
    """

    def change(node: Node) -> Node:
        if is_draw(node):
            return node.args[0]
        if node.op is Op.EXPECTATION and (law := node.args[0]).data.family == "gaussian":
            [x], body = opened(node)
            if (variances := diagonal_of(law.args[1])) is not None:
                copies = make(Op.COPIES, x.shape[0], STANDARD_NORMAL, data=law.data._replace(family="copies"))
                return bind(Op.EXPECTATION, [copies], [x], substitute(body, {x: (sqrt(variances) * Expr(x)).node}))
        if node.op is Op.INDEX and (steps := unwrap(node.args[0])).op is Op.RECURRENCE and is_index(node.args[1]):
            first, last, (variables, body) = steps.args[0], dimension(node.args[1]), opened(steps)
            if 0 < polynomial(last).get((), 0) <= MOST_STEPS:
                step = instantiate(steps, make(Op.INDEX, steps, dimension(make(Op.SUB, last, ONE))), last)
                return make(Op.CASES, make(Op.LE, ONE, last), step, first)
            if (steps.args[1], node.args[1]) != (last, last):
                return make(Op.INDEX, bind(Op.RECURRENCE, [first, last], variables, body), last)
            return first if last is ZERO else node
        return node

    return mapped(root, change, lambda node: is_draw(node) or node.op in (Op.RECURRENCE, Op.LAW))


class Normaliser(Moments):
    """Inequalities among the facts give signs. An equation is solved for its largest lone sum or mean."""

    def __init__(self, goal: Goal, facts: Iterable[Node], work: int = MOST_WORK) -> None:
        super().__init__(goal, work)
        for op, indices, comparison in (each for fact in facts for each in self.comparisons(plain(fact), [])):
            gap = self.gap(comparison)
            if op is Op.LT and len(gap) == 1:  # a root is positive only if its argument is
                gap = {tuple((atom, 1 if e % 1 else e) for atom, e in m): c for m, c in gap.items()}
            if op is not Op.EQ:
                self.signed.append((Universal(indices, gap), POSITIVE if op is Op.LT else NONNEGATIVE))
            else:
                self.solve(indices, gap)
            self.found, self.signs = {}, {}

    def comparisons(self, fact: Node, indices: Sequence[Node]) -> Iterator[tuple[Op, Sequence[Node], Node]]:
        """Those of scalars that a true proposition states, at all values of some indices."""
        for part in map(unwrap, conjuncts(unwrap(fact))):
            if at := [self.new_index(lo, hi) for lo, hi in ranges(part)]:
                yield from self.comparisons(instance(part, at), [*indices, *at])
            elif part.op in COMPARISONS:
                yield part.op, indices, part

    def gap(self, comparison: Node) -> Poly:
        return less(self.normal(comparison.args[1]), self.normal(comparison.args[0]))

    def solve(self, indices: Sequence[Node], zero: Poly) -> None:
        alone = [
            (count_nodes(atom), atom, m)
            for m, _ in in_order(zero)
            for atom, e in m
            if atom.op in _FOLDS and e == 1 and len(atom.loose) == len(indices)
            if all(other is atom or (other.static and self.sign_of(other) == POSITIVE) for other, _ in m)
        ]
        for _, atom, m in sorted(alone, key=lambda each: each[0])[-1:]:
            rest, scale = less(zero, {m: zero[m]}), {tuple(power for power in m if power[0] is not atom): 1}
            if atom not in walk([written(rest)]):
                value = self.times(scaled(rest, -1 / Fraction(zero[m])), self.power(scale, -1))
                self.equal.append((atom, Universal(indices, value)))

    def restated(self, proposition: Node) -> Node:
        """A comparison of scalars, or its negation, as one of 0 with a normal form. Anything else stays as it is."""
        core = unwrap(proposition)
        if core.op is Op.NOT:
            return make(Op.NOT, self.restated(core.args[0]))
        if core.op not in COMPARISONS or ranges(core):
            return proposition
        return make(core.op, ZERO, written(self.gap(plain(core))))

    def settled(self, claim: Node) -> Node:
        """As `restated`, and with its sign for a normal form whose sign settles it."""
        if (core := unwrap(claim)).op is Op.NOT:
            return make(Op.NOT, self.settled(core.args[0]))
        if core.op in COMPARISONS and not ranges(core):
            sign = self.sign(self.gap(plain(core)))
            if abs(sign) == POSITIVE or (sign, core.op) in ((NONNEGATIVE, Op.LE), (-NONNEGATIVE, Op.LT)):
                return make(core.op, ZERO, const(sign))
        return self.restated(claim)


@within_limits()
def normalise(goal: Goal, step: Step) -> list[Goal]:
    """With the help of the `facts`, restate the claim, and the facts that are listed as `also`. That goal is the last.

    The others show that the normal forms have values. Positions count the facts that the claim's value implies.
    """
    goal = with_values(goal)
    used, also = ([fact_at(goal, k) for k in step.get(key, [])] for key in ("facts", "also"))
    normaliser = Normaliser(goal, used)
    claim, facts = normaliser.settled(goal.claim), [*map(normaliser.restated, also)]
    needs = (need for need in meaningful(claim, *facts) if need not in goal.facts)
    return [*map(goal.showing, needs), goal.assuming(*facts).showing(claim)]


@within_limits()
def condition(goal: Goal, step: Step) -> list[Goal]:
    """In a mean over independent copies, average over copy k first. `terms` has the mean and k.

    Where it reads the copies at another index, that must differ from k. The goal with the new mean is the last.
    """
    mean, k = read(goal, step.get("terms"))
    if mean.op is not Op.EXPECTATION or not is_index(k):
        raise Rejected("expected a mean and an index")
    law, ([x], body) = plain(mean).args[0], opened(plain(mean))
    if law.op is not Op.COPIES:
        raise Rejected("the mean is not over independent copies")
    y, others = fresh_value(law.args[1].shape, law.name), fresh_value(x.shape, law.name)

    def apart(guarded: bool) -> Node:
        def change(node: Node) -> Node:
            if node.op is not Op.INDEX or node.args[0] is not x:
                return node
            if dimension(node.args[1]) is dimension(k):
                return y
            other, differs = make(Op.INDEX, others, node.args[1]), make(Op.NOT, make(Op.EQ, node.args[1], k))
            return make(Op.NEEDS, other, differs, data="it reads that copy") if guarded else other

        if x.data.level in (inner := mapped(by_copies(body, x), change, lambda node: node is x)).loose:
            raise Rejected("the mean reads the copies all at once")
        return bind(Op.EXPECTATION, [law], [others], bind(Op.EXPECTATION, law.args[1:], [y], inner))

    goal = with_values(goal)
    needs = [*meaningful(k, apart(True), apart(False)), between(ZERO, k, last_index(law.args[0]))]
    return [*map(goal.showing, needs), goal.showing(substitute(goal.claim, {mean: apart(False)}))]
