"""A second line of defence: the exact evaluator tries every goal of an accepted proof at points of its own.

It shares no reasoning with the rules, so it catches many of their faults. It can only turn a verdict into `error`.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq, fmpq_poly

from lemmata.language.core.construct import Polynomial, make, polynomial
from lemmata.language.core.errors import LimitError
from lemmata.language.core.laws import CONTINUOUS, UNKNOWN, base_of
from lemmata.language.core.node import COMPARISONS, Node, Op, walk
from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict
from lemmata.symbolic.kernel.constants import reduced
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.interpreter import Value
from lemmata.symbolic.kernel.evaluate.linalg import array, flat
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Number, Undecided
from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.proof import goal_of
from lemmata.symbolic.kernel.verdict import Certificate, certified
from lemmata.symbolic.modelled import Modelled, functions_in
from lemmata.symbolic.models import Model

STYLES = ("example", "ones", "zeros", "identity", "mixed", "mixed again")  # of the values at a point
# For a goal with functions: the example's scalars, which meet the hypotheses on constants, and vectors in the plane.
IN_THE_PLANE = ("plane", "plane again", "plane, near")
MOST_QUERIES = 4  # in one proof, about a fact that the models leave open, and that z3 then does not confirm
MOST_ROOTS = 12  # for one goal
STEPS_A_GOAL, STEPS_A_POINT = 1_000, 500
MOST_NODES = 24  # in a term whose roots are sought
STEPS_A_QUANTIFIER = 400  # over the reals, which goes to z3 or to polynomials
STEPS_A_MEAN = 60  # over a continuous law. What is left allows closed forms, and no quadrature


class UnsoundError(Exception):
    """The kernel accepted a proof of a goal that an exact point breaks. That is a bug in lemmata."""


def crosschecked(statement: Statement, certificate: Certificate, lemmas: Sequence[Statement] = ()) -> Verdict:
    """As `certified`, and raises `UnsoundError` if a point breaks one of the proof's goals."""
    goals: list[Goal] = []
    verdict = certified(statement, certificate, lemmas, goals)
    if "point" in certificate:
        return verdict
    statement, lemmas = reduced(statement, certificate), [each.in_reals for each in lemmas if not each.constants]
    proofs = certificate.get("proofs", [])
    # Where definedness is proved too, the conclusion must have a value.
    whole = [
        goal_of(statement, statement.then, proof["at"], lemmas) for proof in proofs if None not in proof["defined"]
    ]
    checker = Crosscheck(Point.from_json(proofs[0]["example"]) if proofs else Point({}))
    for goal in dict.fromkeys(goals):
        checker.check(goal, with_value=goal in whole)
    return verdict


class Trial(Modelled):
    """A point that chooses each unknown when it is first used, so that one serves all the goals of a proof."""

    def __init__(self, example: Point, style: str, pinned: Mapping[Node, Number]) -> None:
        self.laws = dict(example.laws) if style == "example" else {}
        irrational = any(isinstance(x, numbers.Algebraic) for x in pinned.values())
        super().__init__(Point({}, {}, self.laws), style, algebraic=irrational)
        self.example, self.pinned = example, pinned

    def leaf(self, node: Node) -> Value:
        if node.op is Op.PI:
            return super().leaf(node)
        self.budget.spend(math.prod(self.shape(node)) // 4)
        if node in self.pinned:
            self.chosen[node] = np.full(self.shape(node), self.pinned[node], dtype=object)[()]
        elif node not in self.chosen:
            self.chosen[node] = self.size(node) if node.op is Op.SIZE else self.values(node.name, self.shape(node))
        return self.kept(self.chosen[node])

    def size(self, node: Node) -> int:
        name, least, most = node.data
        if name in self.example.sizes and self.style in STYLES[:2]:
            return self.example.sizes[name]
        n = (least or 0) + (0 if self.style == "zeros" else random.Random(name + self.style).randrange(3))
        n = max(least or 0, 2) if self.style in IN_THE_PLANE else n
        return int(min(n, math.inf if most is None else most))

    def values(self, name: str, shape: tuple[int, ...]) -> Value:
        known = self.example.values.get(name)
        from_example = self.style == "example" or (self.style in IN_THE_PLANE and not shape)
        if from_example and known is not None and getattr(known, "shape", ()) == shape:
            return known
        draw, width = random.Random(name + self.style), shape[-1] if shape else 1
        entries = {"ones": lambda k: 1, "zeros": lambda k: 0, "identity": lambda k: int(k // width == k % width)}
        entry = entries.get(self.style, lambda k: draw.choice([-2, -1, 0, fmpq(1, 2), 1, 3]))
        found = array(map(entry, range(math.prod(shape))), shape)[()]
        return found * fmpq(1, 8) if self.style == IN_THE_PLANE[-1] else found

    def over_reals(self, node: Node) -> Value:
        if functions_in(node) and node.op is not Op.EXPECTATION:
            return self.sampled(node)
        law = base_of(node.args[0])
        if law.op is not Op.LAW:
            self.budget.spend(STEPS_A_QUANTIFIER)
        elif law.data.family in CONTINUOUS:
            self.budget.spend(STEPS_A_MEAN)
        elif law.data.family in UNKNOWN:
            self.choose_law(law)
        return super().over_reals(node)

    def choose_law(self, law: Node) -> None:
        shape = self.shape(law)
        if law.name not in self.laws or self.laws[law.name].points.shape[1:] != shape:
            x, y = (self.values(law.name + mark, shape) for mark in "'\"")
            points = [*flat(x), *flat(-x if law.data.family == "symmetric" else y)]
            self.laws[law.name] = FiniteLaw(array(points, [2, *shape]), array([fmpq(1, 2)] * 2, [2]))


class Crosscheck:
    """Tries goals at small points, at the proof's example, and where a divisor, a length or a comparison is 0."""

    def __init__(self, example: Point) -> None:
        self.trial = functools.cache(lambda style, *pinned: Trial(example, style, dict(pinned)))
        self.roots, self.confirms = functools.cache(self._roots), functools.cache(self._confirms)
        self.queries_left = MOST_QUERIES

    def check(self, goal: Goal, with_value: bool = False) -> None:
        left = STEPS_A_GOAL * (2 if with_value else 1)
        functions = list(dict.fromkeys(f for part in (goal.claim, *goal.facts) for f in functions_in(part)))
        for trial in self.trials(goal, IN_THE_PLANE if functions else ()):
            trial.budget.left = STEPS_A_POINT
            with contextlib.suppress(LimitError):
                if functions:
                    trial.fit(functions, goal.facts)
                truth = trial.value(goal.claim)
                if truth is False or (with_value and isinstance(truth, NoValue)):
                    trial.budget.left += STEPS_A_GOAL
                    if self.meets(trial, goal.facts):
                        where = ", ".join(f"{leaf!r} = {_shown(value)}" for leaf, value in trial.chosen.items())
                        raise UnsoundError(f"a proof was accepted of {goal.claim!r}, which fails at {where or 'once'}")
                    trial.budget.left -= STEPS_A_GOAL
            if (left := left - min(STEPS_A_POINT - trial.budget.left, STEPS_A_POINT)) <= 0:
                return

    def meets(self, trial: Trial, facts: Sequence[Node]) -> bool:
        """Whether every fact is certainly true. Those that take a solver are asked last."""
        undecided = []
        for fact in sorted(facts, key=lambda fact: not fact.static):
            if isinstance(truth := trial.value(fact), Undecided) and functions_in(fact):
                undecided.append(fact)
            elif truth is not True:
                return False
        return all(self.confirms(trial, fact) for fact in undecided)

    def _confirms(self, trial: Trial, fact: Node) -> bool:
        with contextlib.suppress(LimitError):
            if self.queries_left > 0 and trial.by_formulas(fact) is True:
                return True
        self.queries_left -= 1
        return False

    def trials(self, goal: Goal, first: Sequence[str] = ()) -> Iterator[Trial]:
        """Small points and roots in turn, so that a goal that is costly to evaluate gets some of each."""
        equations = (fact.args for fact in goal.facts if fact.op is Op.EQ)
        fixed = {n: k.data for n, k in equations if n.op is Op.SIZE and k.op is Op.CONST and _admits(n, k.data)}
        found = dict.fromkeys(pin for part in (goal.claim, *goal.facts) for pin in self.roots(part))
        roots = sorted((pin for pin in found if pin[0] not in fixed), key=lambda pin: bool(pin[0].shape))[:MOST_ROOTS]
        yield from (self.trial(style, *fixed.items()) for style in first)
        for k, style in enumerate(STYLES):
            for pin in roots[k :: len(STYLES)]:
                yield self.trial("ones", *fixed.items(), pin)
            yield self.trial(style, *fixed.items())
        yield from (self.trial("mixed", *fixed.items(), pin) for pin in roots)

    def _roots(self, proposition: Node) -> list[tuple[Node, Number]]:
        """Values for one size or variable at which something in it vanishes, with the integers beside them."""
        base, found = self.trial("ones"), list[tuple[Node, Number]]()
        for terms in _critical(proposition):
            for leaf in dict.fromkeys(factor for factors in terms for factor in factors):
                base.budget.left, p = STEPS_A_POINT, fmpq_poly()
                for factors, c in terms.items():
                    scale = math.prod(base.known(each) for each in factors if each is not leaf)
                    p += fmpq_poly([0] * factors.count(leaf) + [scale * numbers.rational(c)])
                for root, _ in numbers.real_roots(p) if p.degree() > 0 else ():
                    near = [numbers.floor(root) + k for k in (0, 1, -1)] if leaf.op is Op.SIZE else [root]
                    found += [(leaf, x) for x in near if leaf.op is Op.VAR or (x > 2 and _admits(leaf, x))]
        return found + [(node, 0) for node in walk([proposition]) if node.op is Op.VAR]


def _admits(size: Node, n: Any) -> bool:
    _, least, most = size.data
    return isinstance(n, int) and (least is None or least <= n) and (most is None or n <= most)


@functools.lru_cache(maxsize=4096)
def _critical(proposition: Node) -> list[Polynomial]:
    """The polynomials in sizes and scalars whose roots matter: divisors, lengths, comparisons and constants."""
    nodes = list(walk([proposition]))
    scalars = [node for node in nodes if node.op in (Op.SIZE, Op.VAR) and not node.shape]
    constants = [node for node in nodes if node.op is Op.CONST and abs(node.data) > 2]
    terms = [node.args[1] for node in nodes if node.op in (Op.DIV, Op.FLOORDIV, Op.MOD)]
    terms += [n for node in nodes for n in node.shape]
    terms += [make(Op.SUB, *node.args) for node in nodes if node.op in COMPARISONS and not node.args[0].shape]
    terms += [make(Op.SUB, scalar, constant) for constant in constants[:4] for scalar in scalars[:4]]
    scalar = (term for term in dict.fromkeys(terms) if not term.shape)
    small = (term for term in scalar if len([*itertools.islice(walk([term]), MOST_NODES)]) < MOST_NODES)
    return [each for each in map(polynomial, small) if each and set().union(*each) <= {*scalars}]


def _shown(value: Value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    value = value.formula() if isinstance(value, Model) else value
    return str(value.tolist() if hasattr(value, "tolist") else value)[:200]
