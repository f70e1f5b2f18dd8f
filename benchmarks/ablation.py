"""What the evaluator's check of a proof catches alone: each safeguard is taken out in turn, in a process of its own."""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable
from unittest.mock import patch

from rows import Row

import lemmata as lm
from lemmata.audit.proofs import Proofs
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem
from lemmata.language import conditions
from lemmata.language.core.node import BINDS, Op
from lemmata.numeric.sample.points import example
from lemmata.symbolic.crosscheck import Crosscheck, UnsoundError
from lemmata.symbolic.kernel.proof import goal_of

n, x = lm.Size("n"), lm.Real("x")
SAFEGUARDS: dict[str, Callable[[], lm.Theorem]] = {}


def safeguard(name: str) -> Callable[[Callable[[], lm.Theorem]], None]:
    """The function takes the safeguard out, and returns a claim that must not be proved."""
    return lambda function: SAFEGUARDS.update({name: function})


def replace(name: str, by: object) -> None:
    patch(f"lemmata.{name}", by).start()


def _forget_shapes() -> None:
    whole = conditions._computed_from
    replace("language.conditions._computed_from", lambda node: node.args if node.op in BINDS else whole(node))


@safeguard("a shape under an empty range has a value, in a step")
def _shape_in_a_step() -> lm.Theorem:
    _forget_shapes()
    empty = lm.total(lm.Sum(1, 0, lambda i: lm.ones(1 / (n - 1000))) + 1)
    return lm.Theorem("t", given=(n - 1000) * x == 0, then=x == 0, steps=empty == empty * 1)


@safeguard("a shape under an empty range has a value, in the conclusion")
def _shape_in_the_conclusion() -> lm.Theorem:
    _forget_shapes()
    k = lm.Size("k", min=0)
    return lm.Theorem("t", then=lm.Sum(1, k, lambda i: lm.ones(n // k)) >= 0)


@safeguard("a length under an empty range is not negative")
def _length() -> lm.Theorem:
    replace("language.operators.shapes.nonnegative", lambda length: True)
    return lm.Theorem("t", then=lm.trace(lm.Product(1, 0, lambda i: lm.eye(1000 - n))) == 1000 - n)


@safeguard("a quotient under a mean may jump")
def _quotient() -> lm.Theorem:
    replace("language.operators.means.continuous_if", lambda mean, sources: [])
    u = lm.RandomVector("u", 1, lm.any_law())[0] - x
    mean = lm.expectation(u / abs(u))
    return lm.Theorem("t", given=lm.off_kinks(mean), then=lm.grad(mean, x) == 0)


@safeguard("`pinv` under a mask may jump")
def _mask() -> lm.Theorem:
    record = conditions.OPERATORS[Op.PINV]
    object.__setattr__(record, "continuity", conditions.OPERATORS[Op.ADD].continuity)
    B = lm.Matrix("B", n, n)
    step = lm.mask(lm.norm(lm.pinv(B)) - 1)
    return lm.Theorem("t", given=lm.off_kinks(step), then=lm.grad(step, B) == 0)


@safeguard("`at` does not match inside a definition")
def _at() -> lm.Theorem:
    for module in ("chain_rule", "calculus"):
        replace(f"language.{module}.written_in", lambda node: node.args)
    replace("language.calculus._built_within", lambda at, output: None)
    s = lm.Real("s")
    return lm.Theorem("t", then=lm.grad(lm.relu(x) + lm.leaky_relu(x, s), lm.relu(x)) == 2 - s)


@safeguard("a Gaussian mean converges")
def _convergence() -> lm.Theorem:
    replace("language.operators.means.converges_if", lambda mean: [])
    g = lm.RandomVector("g", 1, lm.gaussian(lm.eye(1)))[0]
    return lm.Theorem("t", then=lm.expectation(g * lm.exp(g**2)) == 0)


@safeguard("symmetry is stated")
def _symmetry() -> lm.Theorem:
    for module in ("symbolic.kernel.verdict", "audit.proofs"):
        replace(f"{module}.symmetry_goals", lambda statement: [])
    A, v = lm.Matrix("A", n, n), lm.Vector("v", n)
    return lm.Theorem("t", given=[lm.lambda_min(A) > 0, v != 0], then=v @ A @ v > 0)


def outcome(name: str) -> str:
    case = SAFEGUARDS[name]().cases[0]
    proofs = Proofs(Problem(case.statement, Settings(), steps=case.steps))
    proof, point = proofs.general(), example(case.statement, None, 0)
    proved = proof and None not in proof["defined"]
    try:
        if proved:
            proofs.certificate(proofs=[proof | {"example": point.to_json()}])
        else:  # something else keeps the tactics from the false proof, so its first goal stands in
            Crosscheck(point).check(goal_of(case.statement, case.statement.then, {}), with_value=True)
    except UnsoundError:
        return "caught in a false proof" if proved else "caught in the goal; the tactics find no false proof"
    return "missed"


def run() -> list[Row]:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        outcomes = pool.map(outcome, SAFEGUARDS, chunksize=1)
    return [
        Row(f"Without the rule that {name}", float(each != "missed"), None, "caught", each)
        for name, each in zip(SAFEGUARDS, outcomes, strict=True)
    ]
