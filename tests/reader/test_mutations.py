"""Seeded damage to a paper gives no traceback, and no hang."""

import random
import re
from pathlib import Path

import pytest
from snippets import relations

from lemmata.reader.formula.tree import FAULT

EXAMPLE = (Path(__file__).parents[2] / "examples/ridge.tex").read_text("utf-8")
OTHERS = r"""
Let $A \in \mathbb{S}^n_{++}$ and $\eta \in (0, 1)$, and let $Q$ be an $n \times n$ orthogonal matrix. Then
\begin{align}
  \sum_{i=1}^n \frac{\lambda_i}{\eta + \lambda_i} &= n - \eta \sum_{i=1}^{n} (\eta + \lambda_i)^{-1} \le n, \\
  \begin{bmatrix} A & 0 \\ Q & I \end{bmatrix} \begin{bmatrix} x \\ 2y \end{bmatrix}
    &= \begin{pmatrix} Ax \\ Qx + 2y \end{pmatrix}, \quad \log\det A^{1/2} = \tfrac12 \log |A|, \\
  \mathbb{E} \left\| \mathbf{g}_t - \nabla f(x^{(t)}) \right\|_2^2
    &\overset{(a)}{=} \underbrace{\sqrt{\binom{n}{2}}}_{c}
    + \langle u, v \rangle_A - \max\{a, e^{-k}\} \operatorname{tr}(A^k \otimes \operatorname{diag}(u)) / k!.
\end{align}
"""
PIECES = [*r"{}()[]|^_&=<>,+-/'01!", "\\\\", r"\|", r"\frac", r"\sum", r"\left(", r"\right|", r"\text{ if }",
          r"\mathbf", r"\hat", r"\sqrt", r"\in", r"\begin{bmatrix}", r"\underbrace", r"\overset", r"\langle", r"\nabla",
          "^{99999}", "²", "{}", "_{}", "I", "n"]  # fmt: skip


def mutated(seed):
    rng = random.Random(seed)
    head, body = EXAMPLE.split(r"\maketitle") if seed % 4 == 0 else ("", OTHERS)
    tokens = re.findall(r"\\[a-zA-Z]+|\\.|.", body, re.DOTALL)
    for _ in range(rng.randint(1, 8)):
        at, other = rng.randrange(len(tokens)), rng.randrange(len(tokens))
        tokens[at : at + rng.randint(0, 2)] = rng.choice([[], [rng.choice(PIECES) + " "], tokens[other : other + 6]])
    return head + "".join(tokens)


@pytest.mark.parametrize("batch", range(6))
def test_a_damaged_paper_is_read(batch):
    found = [(seed, each) for seed in range(25 * batch, 25 * batch + 25) for each in relations(mutated(seed))]
    assert [(seed, each.detail) for seed, each in found if each.reason == FAULT] == []
    assert {"link", "unread"} <= {each.kind for _, each in found}


@pytest.mark.parametrize(
    "side", [r" \otimes ".join("A" * 16), r"\sum_{i=1}^{99999} a_i", "9^{9^{9^9}} a", "a^{999999}"]
)
def test_a_huge_term_is_not_computed(side):
    [found] = relations(rf"\[ {side} = 2 ({side}) \]")
    assert found.reason != FAULT and (not found.link or found.link.partial)


@pytest.mark.parametrize("opening", ["(", "{", r"\frac{", r"\|", "|", r"\mathbf{", r"\sum_i ", "x^{", r"\nabla ", "f("])
def test_deep_nesting_is_unread(opening):
    closing = {"(": ")", "{": "}", r"\frac{": "}{2}", r"\mathbf{": "}", "x^{": "}", "f(": ")"}.get(opening, "")
    found = relations(rf"\[ 2 y = {opening * 400} x + 1 {closing * 400} \]")
    assert [each.kind for each in found] == ["unread"] and found[0].reason != FAULT
