"""The report as one HTML page that needs no network, and one result as HTML for a notebook."""

from __future__ import annotations

import functools

from jinja2 import Environment, PackageLoader, StrictUndefined

from lemmata.audit.results import Report, Result
from lemmata.language.theorem import Verdict
from lemmata.report import figures, outline, wording
from lemmata.report.mathml import mathml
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
    environment.globals |= {"outline": outline, "wording": wording, "figures": figures}
    environment.filters["math"] = mathml
    for name, kind in {"verdict": Verdict, "formula": Formula, "code": outline.Code}.items():
        environment.tests[name] = lambda part, kind=kind: isinstance(part, kind)
    return environment


def render(report: Report) -> str:
    anchors = {result.id: f"claim-{k}" for k, result in enumerate(report.results, 1)}
    verdicts = {used: verdict for result in report.results for used, verdict in result.leans_on.items()}
    verdicts |= {result.id: result.verdict for result in report.results}
    return environment().get_template("report.html").render(report=report, anchors=anchors, verdicts=verdicts)


def fragment(result: Result) -> str:
    """Its styles apply to itself alone."""
    return environment().get_template("fragment.html").render(result=result, anchors={})
