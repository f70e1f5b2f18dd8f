"""The charts of a training."""

from dataclasses import replace

import pytest

import lemmata as lm
from lemmata.api import Result
from lemmata.language.theorem import Verdict
from lemmata.numeric.search.findings import Plan
from lemmata.numeric.training.experiments import run_experiment
from lemmata.report.charts.plots import training_plots
from lemmata.report.charts.training import charts

w = lm.Real("w")
record = {"floor": 0 * w, "size": abs(w), "nothing": lm.log(-(w**2))}
descent = lm.Training(start={w: lm.Uniform(1, 2)}, loss=w**2, rate=0.25, steps=10, runs=2, record=record)
experiment = lm.Experiment("e", training=descent, goal=[w**2 < 1e-3, -1 <= w**3], throughout=0 * w <= w**2 / 2)


@pytest.fixture(scope="module")
def runs():
    return tuple(run_experiment(experiment, Plan()).records)


def test_only_what_the_claim_compares_shares_an_axis(runs):
    assert [chart.names for chart in charts(runs)] == [["loss", "floor"], ["w**3"], ["size"], ["nothing"]]


def test_goals_are_marked_and_missing_series_are_named(runs):
    loss, cube, size, nothing = training_plots(Result(Verdict.TESTED, "", claim=experiment, training=runs))
    assert "goal: below 0.001" in loss[0] and "goal: at least -1" in cube[0] and "goal" not in size[0]
    assert loss[1] == "gradient descent, 2 runs. Not drawn: “floor” stays at 0, and the axis is logarithmic."
    assert nothing == ("", "gradient descent, 2 runs. Not drawn: “nothing” never has a finite value.")


def test_a_run_that_diverges_is_drawn_as_far_as_it_goes():
    wild = replace(experiment, training=replace(descent, rate=1e3, runs=1, record={"$<b>": lm.exp(w**2)}))
    found = training_plots(Result(Verdict.TESTED, "", claim=wild, training=tuple(run_experiment(wild, Plan()).records)))
    [(svg, caption)] = [plot for plot in found if "$<b>" in plot[1]]
    assert "It diverged." in caption and "where it has no finite value" in caption and "$&lt;b&gt;" in svg
