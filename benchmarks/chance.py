"""Seeded near misses of claims about means, judged by enumerating small finite laws in plain Python.

`python benchmarks/chance.py COUNT [LOG]` runs so many. A claim that the judge cannot break counts as true, and its
witness, if lemmata finds one after all, must convince the judge.
"""

from __future__ import annotations

import functools
import inspect
import itertools
import math
import operator
import random
import sys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import mpmath
from chance_claims import CLAIMS, FACTORS
from near_misses import Outcome, tallied
from rows import Row

import lemmata as lm

RELATIONS = {"==": operator.eq, "<=": operator.le, "<": operator.lt, ">=": operator.ge}
NUMBERS = [Fraction(n, 2) for n in (-4, -2, -1, 0, 0, 1, 1, 2, 2, 2, 3, 4, 6)] + [Fraction(1, 10)]
WEIGHTS = [Fraction(1, n) for n in (2, 2, 3, 5, 100)]
POINTS = 300  # that the judge tries
# This law has the moments of a standard normal one up to the fifth.
NORMAL = [(-2, Fraction(1, 12)), (-1, Fraction(1, 6)), (0, Fraction(1, 2)), (1, Fraction(1, 6)), (2, Fraction(1, 12))]


class Slips:
    """The choices in one claim. Each is made once, by the place in the code that asks for it."""

    def __init__(self, seed: int) -> None:
        self.seed, self.rate = seed, random.Random(seed).choice([0.05, 0.2, 0.3])

    def shaped(self, name: str, x):
        """A claim about any law holds of a function of a variable too."""
        draw = random.Random(f"{self.seed} {name}")
        a, b, power = draw.choice([1, 1, 2, -1, Fraction(1, 2)]), draw.choice([0, 0, 1, -1]), draw.choice([1, 1, 1, 2])
        return functools.reduce(operator.mul, [x] * power) * a + b if (a, b, power) != (1, 0, 1) else x

    def draw(self) -> random.Random:
        caller = sys._getframe(2)
        return random.Random(f"{self.seed} {caller.f_lineno} {caller.f_lasti} {caller.f_code.co_name}")

    def choice(self, options):
        return self.draw().choice(options)

    def slip(self) -> bool:
        return self.draw().random() < self.rate

    def maybe(self, hypothesis):
        return [] if self.draw().random() < self.rate else [hypothesis]

    def c(self, value):
        draw = self.draw()
        near = value * draw.choice(FACTORS) if value else draw.choice([Fraction(1, 10), Fraction(1, 2)])
        return near if draw.random() < self.rate else value

    def power(self, exponent: int) -> int:
        draw = self.draw()
        return max(exponent + draw.choice([-1, 1]), 1) if draw.random() < self.rate else exponent


class Spec(Slips):
    """Writes a claim for lemmata."""

    exp, relu = staticmethod(lm.exp), staticmethod(lm.relu)
    real, vector, weights = staticmethod(lm.Real), staticmethod(lm.Vector), staticmethod(lm.Vector)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.sizes, self.held = {}, []

    def size(self, name, least=1):
        return self.sizes.setdefault(name, lm.Size(name, min=least))

    def sum(self, n, term):
        return lm.Sum(0, n - 1, term)

    def max(self, n, term):
        return lm.Max(0, n - 1, term)

    def least(self, vector, n):
        return vector

    def iterate(self, n, step):
        return lm.recurrence(0, n, lambda x, t: step(x, t - 1))[n]

    def variable(self, name):
        if name.endswith("s"):
            return lm.samples(self.variable(name[0]), self.sizes["m"])
        if name in "IK":
            return lm.RandomIndex(name, self.sizes["n"], lm.Vector("q", self.sizes["n"]) if name == "K" else None)
        laws = {"B": lm.bernoulli(lm.Real("p")), "R": lm.rademacher(), "G": lm.gaussian(1)}
        return lm.RandomReal(name, laws[name]) if name in laws else self.shaped(name, lm.RandomReal(name))

    def averaged(self, how, f):
        outer, names = self.held, [*inspect.signature(f).parameters]
        self.held = [*outer, *names]
        body, self.held = f(*map(self.variable, names)), outer
        return how(body, given=[*map(lm.RandomReal, outer)])

    E = functools.partialmethod(averaged, lm.expectation)
    P = functools.partialmethod(averaged, lm.probability)
    Var = functools.partialmethod(averaged, lm.variance)


class Judge(Slips):
    """Evaluates a claim at one point: a witness's, or else one that it draws as it goes."""

    relu = staticmethod(lambda x: max(x, 0))

    def __init__(self, seed: int, point: int, witness: dict | None = None) -> None:
        super().__init__(seed)
        self.random, self.known = random.Random(point), {}
        if witness:
            self.known = {**witness["sizes"], **{name: _exact(x) for name, x in witness["values"].items()}}
            for name, law in witness.get("laws", {}).items():
                self.known[name] = [*zip(_exact(law["points"]), _exact(law["weights"]), strict=True)]

    def size(self, name, least=1):
        return self.known.setdefault(name, least + self.random.randrange(3))

    def real(self, name):
        return self.known.setdefault(name, self.random.choice(NUMBERS))

    def vector(self, name, n):
        return self.known.setdefault(name, self.random.choices(NUMBERS, k=n))

    def weights(self, name, n):
        counts = [1, *self.random.choices([0, 1, 3], k=n - 1)]
        return self.known.setdefault(name, [Fraction(count, sum(counts)) for count in counts])

    def exp(self, x):
        with mpmath.workprec(200):
            mantissa, exponent = mpmath.exp(mpmath.mpf(x.numerator) / x.denominator).man_exp
        return mantissa * Fraction(2) ** max(exponent, -(10**5))

    def sum(self, n, term):
        return sum(map(term, range(n)), Fraction(0))

    def max(self, n, term):
        return max(map(term, range(n)))

    def least(self, vector, n):
        return min(vector)

    def iterate(self, n, step):
        return functools.reduce(step, range(n), 0)

    def law(self, name):
        if name.endswith("s"):
            return _jointly([self.law(name[0])] * self.known["m"])
        if name in "IK":
            n = self.known["n"]
            return [(i, p) for i, p in enumerate(self.known["q"] if name == "K" else [Fraction(1, n)] * n) if p]
        if name in "BRG":
            p = self.known["p"] if name == "B" else Fraction(1, 2)
            return NORMAL if name == "G" else [(int(name == "B") - 1, 1 - p), (1, p)]
        (x, y), p = self.random.choices(NUMBERS, k=2), self.random.choice(WEIGHTS)
        three = [(x, p / 2), (-x, p / 2), (0, 1 - p)]
        centred = [(x, p), (-x * p / (1 - p), 1 - p)]
        laws = [[(x, p), (y, 1 - p)], [(x, p), (0, 1 - p)], three, centred]
        return [(self.shaped(name, x), p) for x, p in self.known.setdefault(name, self.random.choice(laws))]

    def E(self, f):
        outcomes = _jointly([self.law(name) for name in inspect.signature(f).parameters])
        return sum((p * f(*draws) for draws, p in outcomes), Fraction(0))

    P = E

    def Var(self, f):
        outcomes = _jointly([self.law(name) for name in inspect.signature(f).parameters])
        values = [(f(*draws), p) for draws, p in outcomes]
        return sum(p * x**2 for x, p in values) - sum(p * x for x, p in values) ** 2

    def outcome(self, claim) -> str:
        """What the point shows: that the claim is "false", that it is "undefined", or nothing."""
        given, left, relation, right = claim(self)
        try:
            return "false" * (all(given) and not RELATIONS[relation](_side(left), _side(right)))
        except ZeroDivisionError:
            return "undefined"


def _jointly(laws):
    return [([x for x, _ in atoms], math.prod(p for _, p in atoms)) for atoms in itertools.product(*laws)]


def _exact(written):
    return [*map(_exact, written)] if isinstance(written, list) else Fraction(written)


def _side(side):
    """One that has a value only under the hypotheses is a function."""
    return side() if inspect.isfunction(side) else side


def near_miss(seed: int) -> lm.Theorem:
    claim = CLAIMS[seed % len(CLAIMS)]
    given, left, relation, right = claim(Spec(seed))
    return lm.Theorem(f"{claim.__name__}/{seed}", given=given, then=RELATIONS[relation](_side(left), _side(right)))


@functools.cache
def seeds(count: int) -> list[int]:
    """The first that give different statements."""
    found: dict[str, int] = {}
    for seed in itertools.takewhile(lambda _: len(found) < count, itertools.count()):
        found.setdefault(near_miss(seed).cases[0].statement.digest, seed)
    return [*found.values()]


def outcome(seed: int) -> Outcome:
    claim, result = CLAIMS[seed % len(CLAIMS)], lm.check(near_miss(seed), diagnose=False)
    broken = any(Judge(seed, point).outcome(claim) for point in range(POINTS))
    wrong = result.verdict in ("vacuous", "ill-formed", "error") or (broken and result.verdict.holds)
    if result.verdict in ("refuted", "undefined"):
        shown = Judge(seed, 0, result.witness).outcome(claim)
        wrong, broken = shown != {"refuted": "false"}.get(result.verdict, "undefined"), broken or bool(shown)
    return {"id": result.id, "true": not broken, "verdict": result.verdict, "wrong": wrong, "seconds": result.seconds}


def near_misses(count: int, log: Path | None = None) -> Iterator[Row]:
    return tallied(lambda k: outcome(seeds(count)[k]), count, log)


def run() -> Iterator[Row]:
    yield from near_misses(2000)


if __name__ == "__main__":
    from run import line

    for row in near_misses(int(sys.argv[1]), *map(Path, sys.argv[2:3])):
        print(line(row))
