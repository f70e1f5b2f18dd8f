"""Lines with tanh, sigmoid, softplus, log det and log-sum-exp, which a paper may also define in its own way."""

import pytest
from snippets import links, outcome, relations

from lemmata.cli import main

REAL, VECTOR = r"Let $x \in \mathbb{R}$. ", r"Let $x \in \mathbb{R}^n$ and $c \in \mathbb{R}$. "
LSE = r"Define \[ \mathrm{LSE}(z) = \log \sum_{i=1}^n e^{z_i}. \] "
READ = {
    r"\tanh x = 2 \operatorname{sigmoid}(2x) - 1": "tanh(x) == 2*sigmoid(2*x) - 1",
    r"\mathrm{softplus}(x) - \text{Softplus}\left(-x\right) = x": "softplus(x) - softplus(-x) == x",
    r"\log \mathrm{sigmoid}(x) = -\mathrm{softplus}(-x)": "log(sigmoid(x)) == -softplus(-x)",
    r"\log\det(A^\top) = \operatorname{logdet}(A)": "logdet(A.T) == logdet(A)",
    r"\ln \det A \le \operatorname{tr}(A)": "logdet(A) <= trace(A)",
    r"\mathrm{LSE}(x) \le \operatorname{logsumexp}(x)": "logsumexp(x) <= logsumexp(x)",
}


@pytest.mark.parametrize("text", READ)
def test_each_is_read_as_the_function_of_that_name(text):
    [link] = links(text)
    assert repr(link.then[0]) == READ[text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (REAL + r"\[ \mathrm{sigmoid}(-x) = 1 - \mathrm{sigmoid}(x) \]", "holds"),
        (REAL + r"\[ \mathrm{sigmoid}(-x) = -\mathrm{sigmoid}(x) \]", "error"),
        (REAL + r"\[ \mathrm{softplus}(x) + \mathrm{softplus}(-x) = x \]", "error"),
        (REAL + r"\[ \tanh(x) = 2 \mathrm{sigmoid}(x) - 1 \]", "error"),
        (VECTOR + r"\[ \mathrm{logsumexp}(x + c \mathbf{1}) = \mathrm{logsumexp}(x) + c \]", "holds"),
        (VECTOR + r"\[ \mathrm{logsumexp}(2 x) = 2 \mathrm{logsumexp}(x) \]", "error"),
        (VECTOR + r"\[ \mathrm{LSE}(2 x) = 2 \mathrm{LSE}(x) \]", "doubt"),
        (LSE + VECTOR + r"\[ \mathrm{LSE}(2 x) = 2 \mathrm{LSE}(x) \]", "error"),
    ],
)
def test_a_line_is_judged(text, expected):
    assert outcome(relations(f"% lemmata: complete\n{text}")[-1]) == expected


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \mathrm{softplus}(z) = \frac{1}{\beta} \log(1 + e^{\beta z}) \] \[ \mathrm{softplus}(x) \le |x| + 1 \]",
        r"\[ \mathrm{softplus}(z) := \log_2(1 + 2^z) \] \[ \mathrm{softplus}(x) \le |x| + 1 \]",
        r"\[ \mathrm{LSE}(y) = (X^\top X)^{-1} X^\top y \] \[ \mathrm{LSE}(2 y) = 2 \mathrm{LSE}(y) \]",
        r"\[ \mathrm{sigmoid}(x; \tau) + \mathrm{sigmoid}(-x; \tau) \le \mathrm{sigmoid}(x; \tau) \]",
        r"\[ \mathrm{softplus}_\beta(x) \le x \]",
        r"Let $Z \in \mathbb{R}^{n \times n}$. \[ \mathrm{logsumexp}(Z) \le \|Z\|_F \]",
    ],
)
def test_one_with_parameters_or_another_meaning_is_not_taken_for_the_usual(text):
    keys = {node.key for link in links(text) for node in link.cases[0].statement.nodes}
    assert keys.isdisjoint(["softplus", "sigmoid", "logsumexp"])


def test_a_spec_that_is_read_off_has_the_public_names(tmp_path, capsys):
    (paper := tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\begin{document}" + "\n\n".join(rf"\[ {text} \]" for text in [*READ][::3])
        + r"\[ \mathrm{softplus}(t) \ge 0 \] \[ \mathrm{logsumexp}(-v) \ge -\mathrm{logsumexp}(v) \]\end{document}"
    )  # fmt: skip
    assert main(["read", str(paper), "--jobs", "1", "--effort", "quick"]) == 0
    spec = capsys.readouterr().out
    assert all(f"lm.{name}(" in spec for name in ("tanh", "sigmoid", "softplus", "logdet", "logsumexp"))
    exec(spec, {"__name__": "spec"})
