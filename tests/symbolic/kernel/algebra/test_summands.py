"""Simplifying a sum, or changing its index, keeps the entries that it adds up."""

import contextlib
import itertools
import math
import os
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from lemmata.language.core.limits import Budget
from lemmata.symbolic.kernel.algebra.integers import Atom, Bounds, Sort, compound, lone, number
from lemmata.symbolic.kernel.algebra.summands import Factor, Term, below, index, moved, settled
from lemmata.symbolic.kernel.goals import Rejected

i, j = lone(index(0)), lone(index(1))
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


def polynomials(depth):
    parts = st.sampled_from([i, j, -i, -j, i * M, -j * M, j + j, N, -M, number(1), number(-1)])
    if depth:
        sorts, moduli = st.sampled_from([Sort.MOD, Sort.DIV, Sort.MAX]), st.sampled_from([N, M, number(2)])
        compounds = st.builds(compound, sorts, polynomials(depth - 1), moduli)
        parts |= compounds | compounds.map(lambda p: -p)
    return st.lists(parts, min_size=1, max_size=3).map(lambda terms: sum(terms, number(0)))


@st.composite
def terms(draw):
    zeros, guards = (tuple(draw(st.lists(polynomials(2), max_size=most))) for most in (1, 2))
    ranges = below(i, N).times(below(j, draw(st.sampled_from([N, M]))))
    return Term((Factor("x", (draw(polynomials(2)), i, j)),), zeros, guards).times(ranges)


@settings(max_examples=int(os.environ.get("LEMMATA_NEAR_MISSES", "40")), derandomize=True, deadline=None, database=None)
@given(
    term=terms(),
    move=st.sampled_from(["shift", "rotate"]),
    value=st.sampled_from([a + b for a in (i, -i, i + i) for b in (j, N, i)]),
    modulus=st.sampled_from([N, M]),
    least=st.integers(0, 1),
)
def test_simplifying_or_moving_a_sum_keeps_its_value(term, move, value, modulus, least):
    bounds, after = Bounds([N - least, M - least], Budget(10**6, "the sum is too large")), term
    with contextlib.suppress(Rejected):
        after = moved(term, move, index(0), [value, modulus], bounds)
    after = settled(after, bounds)
    for sizes in [(least, 2), (2, least), (3, 2), (2, 3)]:
        assert entries_summed(after, sizes) == entries_summed(term, sizes)


def test_a_delta_fixes_an_index():
    diagonal = Term((Factor("x", (i, j)),), zeros=(i - j,)).times(below(i, N)).times(below(j, N))
    assert settled(diagonal, Bounds([N - 1], Budget(1000, "the sum is too large"))).factors == (Factor("x", (i, i)),)
