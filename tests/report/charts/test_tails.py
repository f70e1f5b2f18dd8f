"""The plot of a tail bound, and witnesses with laws."""

import numpy as np
import pytest

import lemmata as lm
from lemmata import expectation as E
from lemmata import probability as P
from lemmata.api import Result
from lemmata.audit.results import Report
from lemmata.language.theorem import Verdict
from lemmata.report import html, markdown, outline
from lemmata.report.charts.tails import tail_plot

n, t, s = lm.Size("n"), lm.Real("t"), lm.Real("s")
X, g, z = lm.RandomReal("X"), lm.RandomReal("g", lm.gaussian(s**2)), lm.RandomVector("z", n, lm.gaussian(1))


def markov():
    return lm.Theorem("markov", given=[t > 0, lm.surely(X >= 0)], then=P(X >= t) <= E(X) / (2 * t))


@pytest.mark.parametrize(
    ("then", "given", "method"),
    [
        (P(abs(X - E(X)) >= t * s) <= 1 / t**2, [t > 0, s > 0, lm.variance(X) == s**2], "exact"),
        (P(g <= t) >= 1 - lm.exp(-(t**2) / (2 * s**2)), [t > 0, s > 0], "by quadrature"),
        (P(lm.norm(z) >= lm.sqrt(n) + t) <= lm.exp(-(t**2) / 2), t > 0, "simulated"),
    ],
)
def test_a_true_bound_is_drawn_beside_a_tail_that_moves(then, given, method):
    plot = tail_plot(lm.Theorem("claim", given=given, then=then).cases[0].statement, None, "")
    room = (plot.curve.bounds - plot.curve.probabilities) * (1 if plot.tail.from_above else -1)
    assert f"({method}) and its bound as t varies, at an example" in plot.caption
    assert plot.curve.thresholds.min() > 0 and np.nanmin(room) > -1e-9
    assert np.nanmax(plot.curve.probabilities) - np.nanmin(plot.curve.probabilities) > 0.3


def test_a_refuted_bound_is_drawn_at_its_witness():
    result = lm.check_at(markov(), t=1, X={"points": [0, 1], "weights": ["2/3", "1/3"]})
    page = html.render(Report((result,)))
    assert "at the witness: X = 0 (probability 2/3) or 1 (probability 1/3)" in page and "the bound fails" in page
    assert "X = 1 with probability 1/3" in outline.plain(result)
    assert "`X = 1` with probability `1/3`" in markdown.render(Report((result,)))


def test_nothing_is_drawn_without_a_threshold_or_a_verdict():
    plain = lm.Theorem("plain", then=P(X >= 0) <= 1)
    results = Result(Verdict.PROVED, "", claim=plain), Result(Verdict.INCONCLUSIVE, "", claim=markov())
    assert "<dt>Tail</dt>" not in html.render(Report(results))
