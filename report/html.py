"""The report as one HTML page that needs no network, and one result as HTML for a notebook."""

from __future__ import annotations

import functools
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from lemmata.audit.results import Report, Result
from lemmata.language.theorem import Verdict
from lemmata.report import figures, markdown, outline, summary, wording
from lemmata.report.card import marks, parts, sentences
from lemmata.report.card.related import Related
from lemmata.report.charts import plots
from lemmata.report.mathml import mathml, mathml_or_source
from lemmata.report.paper import outline as paper_outline
from lemmata.report.values import Formula


def _anchor(id: str, step: int | None = None) -> str:
    """It follows the id, so that a link still leads to its claim in a later report."""
    return f"claim-{quote(id, errors='backslashreplace')}" + ("" if step is None else f":step-{step + 1}")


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
    environment.globals |= {"charts": plots, "marks": marks, "sentences": sentences, "summary": summary}
    environment.globals |= {"DIFF": parts.DIFF, "anchor": _anchor, "comment": markdown.comment}
    environment.filters |= {"math": mathml, "math_or_source": mathml_or_source}
    kinds = {"verdict": Verdict, "formula": Formula, "code": parts.Code}
    for name, kind in (kinds | {"reference": parts.Reference, "target": parts.Target}).items():
        environment.tests[name] = lambda part, kind=kind: isinstance(part, kind)
    return environment


def render(report: Report) -> str:
    results = paper_outline.other_results(report)
    return environment().get_template("report.html").render(report=report, results=results, related=Related(results))


def fragment(result: Result) -> str:
    """Its styles apply to itself alone."""
    return environment().get_template("fragment.html").render(result=result, related=Related())
