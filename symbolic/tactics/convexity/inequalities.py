"""The inequalities that the classes and the `forall`s give between the points of a goal. Few are ever derived."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, bare, conjuncts, unwrap, walk
from lemmata.language.functions.application import called, differentiable_at, output_shape
from lemmata.language.functions.terms import containing, is_set
from lemmata.symbolic.kernel.algebra.forms import Forms
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.tactics.convexity.classes import constants, curvatures, has_gradients
from lemmata.symbolic.tactics.convexity.conditions import is_plain
from lemmata.symbolic.tactics.convexity.points import Definitions
from lemmata.symbolic.tactics.convexity.roots import deduce, has_root, without_roots
from lemmata.symbolic.tactics.forwards.chain import Chain, axiom_at

MOST_POINTS = 7  # of one function between which all pairs are tried
MOST_INSTANCES = 64  # of one `forall`
SIGNED = 0.5  # the cost of the bounds on gradients
_BY_DEFINITION = ("monotone", "cocoercive", "lipschitz_continuous", "subgradient", "minimizes")


class Inequality(NamedTuple):
    that: Node
    derive: Callable[[Chain], bool]  # makes it a fact
    cost: float = 1  # a dearer one is the first to be left out
    implied: bool = False  # others imply it, except at some values of the parameters


def usable(that: Node, derive: Callable[[Chain], bool], cost: float = 1) -> Iterator[Inequality]:
    """A comparison as it stands, or without its roots."""
    core = unwrap(that)
    if squares := without_roots(that):
        yield Inequality(squares, lambda chain: derive(chain) and deduce(chain, [that], squares), cost)
    if core.op is Op.LE and not core.args[1].shape and bare(core.args[0]).key == "abs" and not is_plain(that):
        for side in (make(Op.LE, each, core.args[1]) for each in unwrap(core.args[0]).args):
            yield Inequality(side, lambda chain, side=side: derive(chain) and deduce(chain, [that], side), cost)  # type: ignore[misc]
    elif not squares and (found := comparison(that)) and not found[1].shape:
        yield Inequality(that, derive, cost)


def _axiom(name: str, cost: float = 1, **terms: Node) -> Inequality:
    step, conclusions = axiom_at(name, **terms)
    return Inequality(conclusions[0], lambda chain: chain.knows(conclusions[0]) or chain.take(step), cost)


class Inequalities:
    """With `thorough`, points are added that the goal does not mention, and subgradients where it has none."""

    def __init__(self, definitions: Definitions, forms: Forms, thorough: bool) -> None:
        self.definitions, self.chain, self.forms = definitions, definitions.chain, forms
        self.terms = definitions.terms()
        self.points: dict[Node, dict[str, Node]] = {}  # by function, and by normal form
        for term in self.terms:
            if term.op is Op.CALL:
                self._add(*term.args)
            elif term.key in ("subgradient", "minimizes"):
                self._add(term.args[2], term.args[3 if term.key == "subgradient" else 1])
        self._share_points()
        for f in list(self.points) if thorough else ():
            self._extend(f)
        self._share_points()

    @property
    def facts(self) -> Sequence[Node]:
        return self.chain.goal.facts

    def _add(self, f: Node, x: Node) -> None:
        self.points.setdefault(f, {}).setdefault(str(self.forms.read(x)), x)

    def _share_points(self) -> None:
        """A particular function that is built from others has their points, and they have its."""
        stated = (fact.args[1] for fact in self.facts if fact.key and fact.args[1:] and fact.args[1].op is Op.LAMBDA)
        for f in dict.fromkeys([*stated, *(f for f in self.points if f.op is Op.LAMBDA)]):
            inside = [node.args[0] for node in walk([f.body]) if node.op is Op.CALL and node.args[1] is f.bound[0]]
            group = [f, *(each for each in inside if not each.loose)]
            for one, other in itertools.permutations(group, 2):
                for x in list(self.points.get(other, {}).values()):
                    self._add(one, x)

    def _extend(self, f: Node) -> None:
        points, sloped = list(self.points[f].values()), {str(self.forms.read(y)) for y, _ in self._subgradients(f)}
        for L in constants(self.facts, "smooth", f)[: len(points) <= MOST_POINTS // 2 + 1]:
            if len(curvatures(self.facts, f)) == 1 and self.chain.cut(make(Op.LT, ZERO, L)):
                for x in points:  # a lower bound on f tells most where a gradient step leads
                    self._add(f, (Expr(x) - Expr(called(f, x, order=1)) / Expr(L)).node)
        if not has_gradients(self.facts, f) and f.op is not Op.LAMBDA:
            for y in points[:MOST_POINTS]:
                if str(self.forms.read(y)) not in sloped and differentiable_at(f, y) not in self.facts:
                    self.definitions.subgradient_at(f, y)

    def _subgradients(self, f: Node) -> list[tuple[Node, Node]]:
        return [(fact.args[3], fact.args[1]) for fact in self.facts if fact.key == "subgradient" and fact.args[2] is f]

    def _pairs(self, f: Node) -> list[tuple[Node, Node]]:
        """Of many points, only neighbours, and each with a minimiser."""
        points = list(self.points[f].values())
        if len(points) <= MOST_POINTS:
            return list(itertools.permutations(points, 2))
        least = {str(self.forms.read(fact.args[1])) for fact in self.facts if fact.key == "minimizes"}
        anchors = [x for form, x in self.points[f].items() if form in least]
        path = sorted((x for x in points if x not in anchors), key=lambda x: len(self.forms.split(self.forms.read(x))))
        pairs = [*itertools.pairwise(path), *itertools.product(anchors, path)]
        return [*pairs, *((y, x) for x, y in pairs)]

    def all(self) -> list[Inequality]:
        found = [each for f in list(self.points) for each in self._of_class(f)]
        rooted = has_root(self.chain.goal.claim)
        needed = set(walk([self.chain.goal.claim] if rooted else []))
        for fact in self.facts:
            if fact.key == "lipschitz_continuous" and fact.args[1] not in needed and self._has_slopes(fact.args[1]):
                continue  # the bounds on the slopes say as much, and have no roots
            if fact.key == "minimizes":
                found += self._optimality(*fact.args[1:])
            if unwrap(fact).op is Op.FORALL_REAL and fact.key in ("", *_BY_DEFINITION):
                found += self._instances(fact)
        stated = [each for fact in self.facts for each in usable(fact, lambda chain: True, 0.1)]
        return [each for each in (*stated, *found) if rooted or not has_root(each.that) or each in stated]

    def _has_slopes(self, f: Node) -> bool:
        return not output_shape(f) and bool(curvatures(self.facts, f))

    def _of_class(self, f: Node) -> Iterator[Inequality]:
        facts, points = self.facts, self.points[f].values()
        lower, upper = curvatures(facts, f), constants(facts, "smooth", f)
        sloped = [y for y in points if has_gradients(facts, f) or differentiable_at(f, y) in facts]
        if f.op is Op.LAMBDA and (lower or upper):
            for y in sloped:
                self.definitions.differentiable(f, y)
        strongest, few = lower[: max(1, len(lower) - len(upper))], len(points) <= MOST_POINTS - 2
        for x, y in self._pairs(f):
            if y in sloped and (few or not upper):
                yield from (
                    _axiom("convex/tangent", f=f, x=x, y=y, mu=mu)._replace(implied=bool(upper)) for mu in strongest
                )
            for L in upper:
                yield from [_axiom("smooth/tangent", f=f, x=x, y=y, L=L)._replace(implied=True)] if few else ()
                yield from (_axiom("smooth/interpolation", 3, f=f, x=x, y=y, mu=mu, L=L) for mu in strongest)
        for (y, g), x in itertools.product(self._subgradients(f), points):
            yield from (_axiom("subgradient/strong", 2, f=f, x=x, y=y, g=g, mu=mu) for mu in lower if mu is not ZERO)
        for G in constants(facts, "lipschitz_continuous", f):
            yield from (_axiom("lipschitz/gradient", SIGNED, f=f, y=y, L=G) for y in sloped if not called(f, y).shape)
            yield from (_axiom("lipschitz/subgradient", SIGNED, f=f, y=y, g=g, L=G) for y, g in self._subgradients(f))

    def _members(self, over: Node, among: Iterable[Node] = ()) -> list[Node]:
        """The terms that the facts put in a set."""
        shaped = (term for term in (*among, *self.terms) if term.kind.is_number and term.shape == over.shape)
        inside = (x for x in shaped if x.op is not Op.CONST and self._is_in(over, x))
        return list({str(self.forms.read(x)): x for x in inside}.values())

    def _is_in(self, over: Node, x: Node) -> bool:
        """A spec may say in its own words that a variable is in a particular set."""
        parts = conjuncts(containing(over, x))
        return all(map(self.chain.cut if over.key and x.op is Op.VAR else self.chain.knows, parts))

    def _optimality(self, y: Node, whole: Node, over: Node) -> Iterator[Inequality]:
        everywhere = over.key == "space"
        if (everywhere and self.definitions.differentiable(whole, y)) or not (
            parts := self.definitions.parts(whole, y)
        ):
            return
        f, h, mu = parts
        for x in self.points[whole].values() if everywhere else self._members(over):
            if x is not y and (h is not whole or mu is not ZERO):
                yield _axiom("optimality", F=whole, f=f, h=h, C=over, x=x, y=y, mu=mu)

    def _instances(self, fact: Node) -> Iterator[Inequality]:
        binders = [unwrap(fact)]
        while unwrap(binders[-1].body).op is Op.FORALL_REAL:
            binders.append(unwrap(binders[-1].body))
        choices = [self._values(binder.bound[0], binders[-1].body) for binder in binders]
        if fact.key in ("monotone", "cocoercive", "lipschitz_continuous"):
            many = len(choices[0]) > 2 * MOST_POINTS
            values: Iterable[tuple[Node, ...]] = itertools.combinations(choices[0], 2)
            values = self._pairs(fact.args[1]) if many and fact.args[1] in self.points else values
        else:
            values = itertools.product(*choices)
        for at in itertools.islice(values, MOST_INSTANCES * 2):
            body = functools.reduce(lambda p, x: instantiate(unwrap(p), x), at, fact)
            for part in conjuncts(body):
                premises = conjuncts(part.args[1]) if part.key == "implies" else []
                if all(self.chain.knows(p) or (is_plain(p) and self.chain.branch().cut(p)) for p in premises):
                    for that in conjuncts(part.args[2]) if part.key == "implies" else [part]:
                        yield from usable(that, lambda chain, at=at: chain.instance(fact, *at))  # type: ignore[misc]

    def _values(self, variable: Node, body: Node) -> list[Node]:
        """For a bound variable: the members of a set that it is in, or the points of the functions that take it."""
        inside = [node for node in walk([body]) if variable.data.level in node.loose]
        premises = [part for node in inside if node.key == "implies" for part in conjuncts(node.args[1])]
        sets = [term for term in walk([*self.terms, *self.facts]) if is_set(term) and term.key != "space"]
        for over in (each for each in sets if each.shape == variable.shape and not each.loose):
            if set(conjuncts(containing(over, variable))) <= set(premises):
                return self._members(over)
        takers = {node.args[0] for node in inside if node.op is Op.CALL and node.args[1] is variable}
        points = {form: x for f in self.points if f in takers for form, x in self.points[f].items()}
        if not takers:
            points = {form: x for f in self.points for form, x in self.points[f].items() if variable.shape}
            points = points or {x.name: x for x in self.terms if x.op is Op.VAR}
        return [x for x in points.values() if x.shape == variable.shape]
