"""What the sections share."""

from __future__ import annotations

import lemmata as lm

d, n = lm.sizes("d n")
I = lm.eye(d)

peyre = lm.Source(
    "Peyré 2025",
    title="Optimal Transport for Machine Learners, Chapter 2",
    caveat="The text audited is the author's LaTeX at commit f31a1d6; the arXiv version may be numbered differently. "
    "A result that the language cannot state in full is cited, and its parts are claims of their own. The readings are "
    "model-labelled.",
).at


def indicator(event: lm.Prop) -> lm.Expr:
    return lm.cases((event, 1), otherwise=0)
