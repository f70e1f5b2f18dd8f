"""The report as one HTML page that needs no network, and one result as HTML for a notebook."""

from __future__ import annotations

import functools
from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from lemmata.audit.results import Report, Result
from lemmata.language.theorem import Verdict
from lemmata.report import figures, outline, wording
from lemmata.report.charts import plots
from lemmata.report.mathml import mathml, mathml_or_source
from lemmata.report.paper import outline as paper_outline
from lemmata.report.values import Formula


@functools.cache
def environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("lemmata.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"outline": outline, "wording": wording, "figures": figures, "paper_outline": paper_outline}
    environment.globals["charts"] = plots
    environment.filters |= {"math": mathml, "math_or_source": mathml_or_source}
    for name, kind in {"verdict": Verdict, "formula": Formula, "code": outline.Code}.items():
        environment.tests[name] = lambda part, kind=kind: isinstance(part, kind)
    return environment


def render(report: Report) -> str:
    specs = replace(report, results=paper_outline.other_results(report))
    anchors = {result.id: f"claim-{k}" for k, result in enumerate(specs.results, 1)}
    verdicts = {used: verdict for result in report.results for used, verdict in result.leans_on.items()}
    verdicts |= {result.id: result.verdict for result in report.results}
    return (
        environment().get_template("report.html").render(report=report, specs=specs, anchors=anchors, verdicts=verdicts)
    )


def fragment(result: Result) -> str:
    """Its styles apply to itself alone."""
    return environment().get_template("fragment.html").render(result=result, anchors={})
