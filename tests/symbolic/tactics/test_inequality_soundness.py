"""No claim that exact evaluation breaks is proved, by a search or by the certificate of the claim that it came from.

LEMMATA_NEAR_MISSES=1000 makes that many false claims for each method.
"""

import contextlib
import functools
import os

import pytest
from hypothesis import HealthCheck, given, settings
from near_misses import FAMILIES, false_claims

from lemmata.language.core.errors import ClockError
from lemmata.symbolic.kernel.proof import closes, goal_of
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics import squares
from lemmata.symbolic.tactics.attempt import Attempt

COUNTS = {"scalars": 80, "cases": 10, "inequalities": 10, "squares": 36}


@functools.cache
def proof_of(statement, at):
    goal = goal_of(statement, statement.then, dict(at))
    with contextlib.suppress(ClockError):  # then the audit has no proof either
        return (squares.prove if at else prove)(goal, Attempt())


@pytest.mark.parametrize("family", FAMILIES)
def test_no_false_claim_is_proved(family):
    count = int(os.environ.get("LEMMATA_NEAR_MISSES", COUNTS[family]))

    @settings(max_examples=count, derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck])
    @given(false_claims(family))
    def neither_way(false_claim):
        statement, point, true = false_claim
        at = ({"n": 1} | point.sizes if family == "squares" else {}).items()
        assert proof_of(statement, tuple(at)) is None
        if (borrowed := proof_of(true, tuple(at))) is not None:
            assert not closes(goal_of(statement, statement.then, dict(at)), borrowed)

    neither_way()
