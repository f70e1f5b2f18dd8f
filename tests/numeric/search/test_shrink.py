"""A witness is short enough to check by hand."""

import numpy as np
import pytest

import lemmata as lm
from lemmata.theorems.ye2019.landscape import zero_loss

n = lm.Size("n")
p, q = lm.Vector("p", n), lm.Vector("q", n)
weights = [p > 0, q > 0, lm.total(p) == 1, lm.total(q) == 1]


def near_an_edge():
    return lm.Theorem("edge", given=weights, then=lm.kl(p, q) <= lm.total((p - q) ** 2 / p))


@pytest.mark.parametrize("claim", [zero_loss, near_an_edge()], ids=["solved for a variable", "near an edge"])
def test_no_entry_is_long(claim):
    values = lm.check(claim, diagnose=False).witness["values"]
    assert max(len(entry) for value in values.values() for entry in np.ravel(value)) <= 7
