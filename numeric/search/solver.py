"""Asks z3 for a point, where a small instance is piecewise polynomial. Its model is a proposal like any other."""

from __future__ import annotations

import math

from flint import fmpq

from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import OVER_REGIONS, Node, Op, walk
from lemmata.language.statement import Statement
from lemmata.numeric.sample.layout import Rows, to_floats
from lemmata.numeric.sample.recipes import Recipe
from lemmata.numeric.sample.site import Lead, Site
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
_BEYOND = {Op.EXP, Op.LOG, Op.PI, Op.RANK, Op.PINV, Op.EXPM, Op.SQRTM, Op.EIGENVALUES, Op.EXPECTATION, Op.FORALL_REAL}


def suits(statement: Statement) -> bool:
    nodes = walk([*statement.given, statement.then], lambda n: n.args[1:] if n.key in ("psd", "pd") else n.args)
    return bool(statement.variables) and not any(node.op in _BEYOND or node.op in OVER_REGIONS for node in nodes)


def solve(site: Site, claim: Node) -> None:
    """Look for a point that meets the hypotheses and breaks `claim`."""
    site.inquest.meter.spent += 4e6
    try:
        row = with_room(lambda room: _model(site, claim, room))
    except (LimitError, Rejected):
        return
    if row is not None:
        site.submit(Lead(site.chart(Recipe()), to_floats(row[0]), recovery=lambda _: [row]), site.inquest.steps)


def _model(site: Site, claim: Node, room: int) -> Rows | None:
    expansion, facts, formula = expanded(goal_of(site.inquest.statement, claim, site.sizes), room, 4000)
    wanted = conjoin([*facts, negate(formula)])
    if isinstance(wanted, bool):
        return None
    # z3 does not count all of its nonlinear work, so it gets only what it is known to finish.
    polynomials = [test.polynomial for test in tests_in(wanted)]
    unknowns = len({k for p in polynomials for k in used(p)})
    degree = max(int(p.total_degree()) for p in polynomials)
    if sum(map(len, polynomials)) > 200 or math.log2(max(degree, 1)) * unknowns > 16 or degree > 12:
        return None
    site.methods["z3"] = None
    site.inquest.meter.spent += 1e7
    model = smt.solve(expansion.ring, [wanted], _RESOURCES)
    if not isinstance(model, dict):
        return None
    keys = [(leaf, k) for leaf, shape in site.layout.shapes.items() for k in range(math.prod(shape))]
    known = expansion.ring.unknowns
    values = [model.get(known[key].position, fmpq(0)) if key in known else fmpq(0) for key in keys]
    return array(values, (1, len(values)))
