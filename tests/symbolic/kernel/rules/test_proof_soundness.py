"""Attacks on the algebraic provers. LEMMATA_NEAR_MISSES=3000 runs so many statements from each generator."""

import itertools
import json
import math
import os
import random
from collections import Counter

import near_identities
import pytest
from identities import OF_MATRICES, OF_SUMS
from near_identities import mutated, outcomes, stated

from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import Budget
from lemmata.symbolic import prove as search
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.algebra.integers import Atom, Bounds, Sort, compound, lone, number
from lemmata.symbolic.kernel.algebra.summands import Factor, Term, below, index, moved, settled
from lemmata.symbolic.kernel.evaluate.judge import Outcome
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.proof import closes, goal_of
from lemmata.symbolic.tactics.attempt import Attempt

COUNT = int(os.environ.get("LEMMATA_NEAR_MISSES", "40"))
ALGEBRAIC = ("logic", "rewriting", "reindexing", "composition", "induction")


@pytest.fixture(autouse=True)
def algebra_alone(monkeypatch):
    monkeypatch.setattr(search, "GIVING_UP", (Rejected, LimitError))  # so that a tactic's bug shows
    tactics = [tactic for tactic in search.TACTICS if tactic.__module__.endswith(ALGEBRAIC)]
    monkeypatch.setattr(search, "TACTICS", [tactic for tactic in tactics if tactic.__name__ != "by_expansion"])


@pytest.mark.parametrize("generator", ["textbook", "of_matrices", "of_sums"])
def test_nothing_that_a_point_breaks_is_proved(generator):
    seen = Counter()
    for seed in range(COUNT):
        rng = random.Random(seed)
        statement = getattr(near_identities, generator)(rng)
        proof = Prover(statement, Attempt()).for_all_sizes()
        if proof:
            wrong = {Outcome.REFUTED, Outcome.MISFIT} | (set() if None in proof["defined"] else {Outcome.UNDEFINED})
            assert wrong.isdisjoint(outcomes(statement, rng)), (seed, statement)
        seen["proved" if proof else "broken" if Outcome.REFUTED in outcomes(statement, rng, 6) else "open"] += 1
    print(generator, dict(seen))
    assert min(seen["proved"], seen["broken"]) >= COUNT // 10


def tampered(part, rng):
    """The certificate with one number changed, or one item of a list lost or doubled."""
    if isinstance(part, dict):
        key = rng.choice([key for key in part if key != "rule"] or ["rule"])
        return {**part, key: tampered(part[key], rng)}
    if isinstance(part, list) and part:
        k = rng.randrange(len(part))
        middle = [tampered(part[k], rng)] if rng.random() < 0.85 else rng.choice([[], [part[k]] * 2])
        return [*part[:k], *middle, *part[k + 1 :]]
    return rng.choice([-part, part + 1, 0]) if isinstance(part, int) else rng.choice(["0", "2", "0001", [], [1]])


@pytest.mark.parametrize(
    "name", ["woodbury", "eigenvectors", "other inverse", "lagrange", "short filter", "stochastic"]
)
def test_no_certificate_fits_a_false_neighbour(name):
    rng, true = random.Random(name), stated(*(OF_MATRICES | OF_SUMS)[name])
    goal = goal_of(true, true.then, {})
    proof = json.loads(json.dumps(search.prove(goal, Attempt())))
    forgeries = [tampered(proof, rng) for _ in range(COUNT // 6)]
    assert closes(goal, proof)
    assert sum(closes(goal, forgery) for forgery in forgeries) < len(forgeries)
    neighbours = (mutated(true, rng) for _ in range(200))
    false = (each for each in neighbours if Outcome.REFUTED in outcomes(each, rng, 12))
    goals = [goal_of(each, each.then, {}) for each in itertools.islice(false, 2)]
    assert goals
    assert not any(closes(goal, each) for goal in goals for each in [proof, *forgeries])


N, M = (lone(Atom(Sort.SIZE, name)) for name in "nm")
FUNCTIONS = {Sort.MAX: max, Sort.DIV: lambda x, m: x // m if m else 0, Sort.MOD: lambda x, m: x % m if m else x}


def value(p, at):
    def of(atom):
        return FUNCTIONS[atom.sort](*(value(x, at) for x in atom.args)) if atom.args else at[atom]

    return sum(c * math.prod(map(of, monomial)) for monomial, c in p.terms)


def entries_summed(term, sizes):
    """Which entries a term adds up, and how often, by trying every index in a wide box."""
    at = {N.terms[0][0][0]: sizes[0], M.terms[0][0][0]: sizes[1]}
    found = Counter()
    for point in itertools.product(range(-5, 7), repeat=len(term.variables)) if term else ():
        at |= zip(term.variables, point, strict=True)
        if all(value(p, at) >= 0 for p in term.guards) and not any(value(p, at) for p in term.zeros):
            found[tuple(value(p, at) for p in term.factors[0].at)] += 1
    return found


def test_simplifying_or_moving_a_sum_keeps_its_value():
    changed = 0
    for seed in range(COUNT):
        rng = random.Random(seed)
        i, j = lone(index(0)), lone(index(1))

        def polynomial(depth, rng=rng, i=i, j=j):
            parts = [i, j, -i, -j, i * M, -j * M, j + j, N, -M, number(1), number(-1)]
            if depth:
                sort = rng.choice([Sort.MOD, Sort.MOD, Sort.DIV, Sort.MAX])
                parts += [
                    compound(sort, polynomial(depth - 1), rng.choice([N, M, number(2)])) * number(c)
                    for c in (1, -1) * 3
                ]
            return sum(rng.sample(parts, rng.randint(1, 3)), number(0))

        extra = [tuple(polynomial(rng.randrange(3)) for _ in range(rng.randrange(k))) for k in (2, 3)]
        term = (
            Term((Factor("x", (polynomial(2), i, j)),), *extra).times(below(i, N)).times(below(j, rng.choice([N, M])))
        )
        least = rng.randrange(2)
        bounds = Bounds([N - least, M - least], Budget(10**6, "too large"))
        try:
            move, values = (
                rng.choice(["shift", "rotate"]),
                [rng.choice([i, -i, i + i]) + rng.choice([j, N, i]), rng.choice([N, M])],
            )
            after = settled(moved(term, move, index(0), values, bounds), bounds)
        except Rejected:
            after = settled(term, bounds)
        changed += after != term
        for sizes in rng.sample(list(itertools.product(range(least, 4), repeat=2)), 3):
            assert entries_summed(after, sizes) == entries_summed(term, sizes), (seed, sizes)
    assert changed > COUNT // 2
