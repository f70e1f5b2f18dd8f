"""The checker against small slips in the shipped claims."""

import random
from dataclasses import replace

import pytest

import lemmata as lm
from lemmata.audit.diagnosis.edits.core import applied
from lemmata.audit.diagnosis.edits.symbols import edits
from lemmata.audit.effort import EFFORTS
from lemmata.audit.searches import proper_sizes
from lemmata.loading import load
from lemmata.numeric.sample.points import example
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.evaluate.judge import judge
from lemmata.symbolic.tactics.attempt import Attempt

SHIPPED = {claim.id: claim for claim in load([]).claims}
TRUE = [id for id, claim in SHIPPED.items() if isinstance(claim, lm.Theorem) and claim.expect == "holds"]


@pytest.mark.parametrize("id", TRUE)
def test_a_mutant_is_never_proved_where_a_point_breaks_it(id):
    statement = SHIPPED[id].cases[0].statement
    points = [example(statement, sizes, seed) for sizes in proper_sizes(statement, 1) for seed in range(2)]
    slips = [edit for edit in edits(statement) if edit.likelihood <= 1]
    random.Random(id).shuffle(slips)
    for claim in filter(None, (applied(statement.then, edit) for edit in slips[:12])):
        mutant = replace(statement, then=claim)
        for point in filter(None, points):
            if {v.name for v in mutant.variables} <= point.values.keys() and judge(
                mutant, point, steps=50_000
            ).outcome == "refuted":
                prover = Prover(mutant, Attempt(EFFORTS["quick"].provers))
                assert prover.for_all_sizes() is None, claim
                assert prover.at_sizes({size.name: point.sizes[size.name] for size in mutant.sizes}, None) is None, (
                    claim
                )
                return
    pytest.skip("no point at the smallest sizes breaks one of these mutants")


@pytest.mark.parametrize(
    ("id", "repair"),
    [
        ("goel2018/lemma-a/offsets-mended", "replace `2*k - p - 1` by `2*k - p + 1`"),
        ("goel2018/row-sum", "by `lambda_max(inv(P)) <= Max("),
        ("ye2019/lemma-7/upper", "by `sigma_max(Xi^0(X))`"),
    ],
)
def test_a_printed_slip_is_repaired(id, repair):
    assert repair in lm.check(SHIPPED[id]).repairs[0].text


def test_several_printed_slips_are_repaired_one_by_one():
    repair = lm.check(SHIPPED["goel2018/lemma-a"], effort="deep").repairs[0]
    assert (repair.verdict, len(repair.changes)) == ("proved", 5)
    assert ("2*k - p - 1", "2*k - p + 1") in repair.changes
