"""Asks z3 for a point, where a small instance is piecewise polynomial. Its model is a proposal like any other."""

from __future__ import annotations

import math

import numpy as np
from flint import fmpq

from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.statement import Statement
from lemmata.numeric.sample.constraints import KEEP_INTEGERS
from lemmata.numeric.sample.constructions import Construction
from lemmata.numeric.sample.layout import Rows, to_floats
from lemmata.numeric.sample.sampler import Candidate, Sampler
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.evaluate.expansion import tests_in, with_room
from lemmata.symbolic.kernel.evaluate.interpreter import conjoin, negate
from lemmata.symbolic.kernel.evaluate.linalg import array
from lemmata.symbolic.kernel.evaluate.polynomials import used
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.proof import goal_of
from lemmata.symbolic.kernel.rules.expand import expanded

MOST_UNKNOWNS = 24
_RESOURCES = 20_000
_POLYNOMIAL = KEEP_INTEGERS | {Op.TABLE, Op.DIV, Op.POW, Op.DET, Op.INV}  # in pieces, and with unknowns added


def suits(statement: Statement) -> bool:
    nodes = walk([*statement.given, statement.then], lambda n: n.args[1:] if n.key in ("psd", "pd") else n.args)
    return bool(statement.variables) and all(node.op in _POLYNOMIAL for node in nodes)


def solve(sampler: Sampler, claim: Node) -> None:
    """Look for a point that meets the hypotheses and breaks `claim`."""
    sampler.context.budget.spend(4_000_000)
    try:
        row = with_room(lambda room: _model(sampler, claim, room))
    except (LimitError, Rejected):
        return
    if row is not None:
        raw = np.nan_to_num(to_floats(row[0]))  # the point may lie beyond the floats
        sampler.submit(Candidate(sampler.builder(Construction()), raw, recovery=lambda _: [row]))


def _model(sampler: Sampler, claim: Node, room: int) -> Rows | None:
    expansion, facts, formula = expanded(goal_of(sampler.context.statement, claim, sampler.sizes), room, 4000)
    wanted = conjoin([*facts, negate(formula)])
    if isinstance(wanted, bool):
        return None
    # z3 does not count all of its nonlinear work, so it gets only what it is known to finish.
    polynomials = [test.polynomial for test in tests_in(wanted)]
    unknowns = len({k for p in polynomials for k in used(p)})
    degree = max(int(p.total_degree()) for p in polynomials)
    if sum(map(len, polynomials)) > 200 or math.log2(max(degree, 1)) * unknowns > 16 or degree > 12:
        return None
    sampler.methods["z3"] = None
    sampler.context.budget.spend(10_000_000)
    model = smt.solve(expansion.ring, [wanted], _RESOURCES)
    if not isinstance(model, dict):
        return None
    keys = [(leaf, k) for leaf, shape in sampler.layout.shapes.items() for k in range(math.prod(shape))]
    known = expansion.ring.unknowns
    values = [model.get(known[key].position, fmpq(0)) if key in known else fmpq(0) for key in keys]
    return array(values, (1, len(values)))
