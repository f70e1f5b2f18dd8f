"""What becomes of the last relation of a snippet with means, probabilities or divergences."""

import pytest
from snippets import links, outcome, relations

import lemmata as lm
from lemmata.reader.paper import read
from lemmata.reader.source.load import read_snippet
from lemmata.report.paper.spec import render

MACROS = (
    r"\newcommand{\E}{\mathbb{E}} \DeclareMathOperator{\Var}{Var} \DeclareMathOperator{\Cov}{Cov}"
    r"\newcommand{\N}{\mathcal{N}} \newcommand{\R}{\mathbb{R}} "
)
NORMAL = r"Let $X \sim \N(\mu, \sigma^2)$. "
STANDARD = r"Let $X \sim \N(0, 1)$. "
MOMENTS = r"Let $X$ be a random variable with mean $\mu$ and variance $\sigma^2$. "
SAMPLE = r"Let $X_1, \dots, X_n$ be i.i.d. with variance $\sigma^2$, and let $\bar X = \frac1n \sum_{i=1}^n X_i$. "
PRODUCT = r" \[ \E[XY] = \E[X] \E[Y]. \]"
GAUSSIANS = r"We have \[ D_{KL}(\N(a, s^2) \| \N(b, t^2)) = "

TRUE = [
    r"\[ \Var(X) = \E[X^2] - \E[X]^2 \]",
    r"\[ \Var(X + Y) = \Var X + \Var Y + 2 \Cov(X, Y) \]",
    r"\[ \E[\mathbf{1}\{X > t\}] = 1 - \Pr[X \le t] \]",
    r"\[ \E_q[(X - \E_q[X])^2] = \E_q[X^2] - \E_q[X]^2 \]",
    r"\[ \E_{\epsilon \sim \N(0, I_d)} \|a + \sigma\epsilon\|^2 = \|a\|^2 + d\sigma^2 \]",
    r"For constants $a$ and $b$, we have \[ \Var(aX + b) = a^2 \Var(X). \]",
    MOMENTS + r"Then \[ \E[X^2] = \sigma^2 + \mu^2. \]",
    MOMENTS + r"Let $t > 0$. Then \[ \mathbb{P}(|X - \mu| \ge t) \le \frac{\sigma^2}{t^2}. \]",
    NORMAL + r"Then \[ \E (X - \mu)^4 = 3\sigma^4. \]",
    NORMAL + r"Then \[ \E[e^{tX}] = e^{t\mu + t^2 \sigma^2 / 2}. \]",
    NORMAL
    + r"Let $\sigma > 0$, and let $\Phi$ be the standard normal CDF. Then \[ P(X \le \mu + \sigma t) = \Phi(t). \]",
    r"Let $Z$ be a standard normal random variable. Then \[ E(Z^6) = 15. \]",
    r"Let $X$ and $Y$ be independent." + PRODUCT,
    "% lemmata: given $X$ and $Y$ are independent\n" + PRODUCT,
    r"Let $X$ be independent of $Y$ and $Z$. Then \[ \E[XYZ] = \E[X] \E[YZ]. \]",
    r"Let $X$ and $Y$ be uncorrelated. Then \[ \Var(X + Y) = \Var(X) + \Var(Y). \]",
    r"Let $X$ and $Y$ be independent. Then \[ \E[XY \mid Y] = Y \E[X]. \]",
    r"Let $X$ and $Y$ be i.i.d. with variance $\sigma^2$. Then \[ \E[(X - Y)^2] = 2\sigma^2. \]",
    SAMPLE + r"Then \[ \Var(\bar X) = \frac{\sigma^2}{n}. \]",
    r"Let $X_1, \dots, X_n$ be iid. Then \[ \Var\left(\frac1n \sum X_i\right) = \frac1n \Var(X_1). \]",
    r"Let $X_1, \dots, X_n$ be i.i.d. with mean $\mu$. For $i \ne j$, we have \[ \E[X_i X_j] = \mu^2. \]",
    r"Let $X_1, \ldots, X_n \overset{iid}{\sim} \N(0, v)$ and $S = X_1 + \cdots + X_n$. Then \[ \E[S^2] = n v. \]",
    r"Let $X_i \sim \N(m_i, s_i^2)$ be independent. Then \[ \Var \sum_{i=1}^n X_i = \sum_{i=1}^n s_i^2. \]",
    r"Let $x \sim \N(\mu, \Sigma)$. Then \[ \E[x^\top A x] = \mathrm{tr}(A\Sigma) + \mu^\top A \mu. \]",
    r"Let $x \sim \N(0, I_d)$. Then \[ \E\|x\|^2 = \sum_{i=1}^d \E[x_i^2]. \]",
    r"Let $G \in \R^{n \times m}$ have i.i.d. $\N(0, 1)$ entries. Then \[ \E[G G^\top] = m I. \]",
    r"Let the entries of $W \in \R^{n \times m}$ be i.i.d. with mean zero and variance $\sigma^2$."
    r" Then \[ \E\|Wx\|^2 = n \sigma^2 \|x\|^2. \]",
    r"Let $X \sim \mathrm{Bernoulli}(p)$. Then \[ \Var(X) = p(1 - p). \]",
    r"Let $U \sim \mathrm{Unif}[a, b]$. Then \[ \Var(U) = \frac{(b - a)^2}{12}. \]",
    r"Let $T$ be exponential with rate $\lambda$. Then \[ \E[T^2] = \frac{2}{\lambda^2}. \]",
    r"Let $s_1, \dots, s_n$ be independent Rademacher variables."
    r" Then \[ \E\left[ \left( \sum_{i=1}^n a_i s_i \right)^2 \right] = \sum_{i=1}^n a_i^2. \]",
    r"Suppose $|X| \le B$ almost surely. Then \[ \E[X^2] \le B^2. \]",
    r"Let $i$ be drawn uniformly from $\{1, \dots, n\}$. Then \[ n \E[\nabla f_i(x)] = \sum_{j=1}^n \nabla f_j(x). \]",
    r"Let $\xi \sim \N(0, I_d)$ be independent of $x_t$. Then \[ \E[\|x_t + \xi\|^2 \mid x_t] = \|x_t\|^2 + d. \]",
    GAUSSIANS + r"\frac12 \log \frac{t^2}{s^2} + \frac{s^2 + (a - b)^2}{2 t^2} - \frac12. \]",
    r"Let $q = \N(\mu, \Sigma)$ and $p = \N(0, I_k)$."
    r" Then \[ \mathrm{KL}[q \,||\, p] = \frac12 (\mathrm{tr}(\Sigma) + \mu^\top \mu - k - \log \det(\Sigma)). \]",
    r"Let $p$ and $q$ be probability vectors. Then \[ KL(p \| q) \ge 0. \]",
]
# Each with its first edit, if it has one.
ERRORS = {
    r"Let $X$ be a random variable. Then \[ \Var(X) = \E[X^2] - \E[X]. \]": r"replace `\E[X]` by `\E[X]^2`",
    MOMENTS + r"Then \[ \E[X^2] = \sigma^2 + \mu. \]": r"replace `\mu` by `\mu^2`",
    r"Let $X$ and $Y$ be independent. Then \[ \Var(X - Y) = \Var(X) - \Var(Y). \]": "replace `-` by `+`",
    SAMPLE + r"Then \[ \Var(\bar X) = \frac{\sigma^2}{n^2}. \]": "remove `^2`",
    SAMPLE + r"Then \[ \Var(\bar X) = \sigma^2. \]": r"replace `\sigma^2` by `\frac{\sigma^2}{n}`",
    SAMPLE + r"Then \[ \Var(\bar X) = n^{-1} \sum_{i=1}^n \Var(X_i). \]": "replace `^{-1}` by `^{-2}`",
    r"Let $X \sim N(0, \sigma^2)$. Then \[ \E X^4 = 2\sigma^4. \]": "replace `2` by `3`",
    r"Let $x \sim \N(\mu, \Sigma)$. Then \[ \E[x x^\top] = \Sigma - \mu \mu^\top. \]": "replace `-` by `+`",
    GAUSSIANS + r"\frac12 \log \frac{t^2}{s^2} + \frac{s^2 + (a - b)^2}{2 t^2} + \frac12. \]": "replace `+` by `-`",
    STANDARD + r"Then \[ \E[X^4] = 40. \]": None,
}
CONDITIONAL = {
    PRODUCT: "X and Y are independent",
    r"Let $X$ and $Y$ be conditionally independent given $Z$." + PRODUCT: "X and Y are independent",
    r"We do not assume that $X$ and $Y$ are independent." + PRODUCT: "X and Y are independent",
    r"\begin{lemma} Let $X$ and $Y$ be independent. \end{lemma}" + PRODUCT: "X and Y are independent",
    r"Let $X, Y, Z$ be pairwise independent. Then \[ \E[XYZ] = \E X \E Y \E Z. \]": "X, Y and Z are independent",
    STANDARD + r"Let $Y \sim \N(0, 1)$. Then \[ \E[(X + Y)^2] = 2. \]": "X and Y are independent",
    r"Let $X_i \sim \N(0, 1)$. Then \[ \Var \sum_{i=1}^n X_i = n. \]": "the X_i are i.i.d.",
    r"We have \[ \E\|a + \epsilon\|^2 = \|a\|^2 + \E\|\epsilon\|^2. \]": r"\epsilon has mean 0",
    r"We have \[ \Var(X) = \E[X] - \E[X]^2. \]": "X is 0 or 1",
    r"Let $X \sim \N(0, \sigma)$. Then \[ \E[X^2] = \sigma^2. \]": (
        "the second parameter of a Gaussian is its standard deviation"
    ),
    r"Let $X \sim \mathrm{Exp}(\theta)$. Then \[ \E[X] = \theta. \]": "the parameter of an exponential law is its mean",
}
NEITHER = [
    STANDARD + r"Now suppose $X$ has a Laplace distribution. Then \[ \E[X^2] = 2. \]",
    STANDARD + r"Now suppose $X$ has a Laplace distribution. Then \[ \E[X^2] = 1. \]",
    STANDARD + r"After truncation we get \[ \E[X^4] = 2. \]",
    STANDARD + r"Then \[ \E_Q[X^2] = 2. \]",
    STANDARD + r"Suppose that $X > 0$. Then \[ \E[X^4] = 2. \]",
    NORMAL + r"Matching moments gives \[ \E[X^2] = 2\mu. \]",
    NORMAL + r"Put a prior on $\mu$. Then \[ \Var(X) = 2\sigma^2. \]",
    r"Let $X \sim \N(0, 1)$ be a complex Gaussian. Then \[ \E|X|^4 = 2. \]",
    r"Let $X \sim \mathrm{Bernoulli}(p)$ take the values $\pm 1$. Then \[ \E[X] = 2p - 1. \]",
    r"Let $\mu \sim \N(0, 1)$ and $X \sim \N(\mu, 1)$. Then \[ \Var(X) = 2. \]",
    r"Let $X$ be the number of heads. Then \[ \E[X^2] = \E[X]^2. \]",
    r"Let $\xi \sim \N(0, I_d)$. Then \[ \E\|x_t + \xi\|^2 = \|x_t\|^2 + d. \]",
    r"Let $\xi \sim \N(0, I_d)$. Then \[ \E[\|x_t + \xi\|^2 \mid x_t] = \|x_t\|^2 + d. \]",
    r"Let $X$ be a random variable and $c = X + 1$. Then \[ \E[cX] = c \E[X]. \]",
    r"Let $X$ and $Y$ be random variables. Then \[ \E[XY] = Y \E[X]. \]",
    r"\[ \E[\hat\theta X] = \hat\theta \E[X] \]",
    r"\[ \E[XY | \mathcal{F}] = Y \E[X | \mathcal{F}] \]",
    r"Let $X_1, \dots, X_n$ be independent. Then \[ \E \sum_{i=1}^n X_i = n \E[X_1]. \]",
    r"Let $X_1, \dots, X_n$ be i.i.d. with mean $\mu$. Then \[ \E[X_i X_j] = \mu^2. \]",
    r"Let $x \sim \N(0, I_d)$ and let $y$ be its label. Then \[ \E_x[y x] = 0. \]",
    r"\[ \E_{x \sim p}[x^2] = \E_{x \sim q}[x^2] \]",
    r"Recall that if $X_i$ is Bernoulli, it is 0 or 1. Hence \[ \E \sum_i X_i^2 / n = \frac1n \sum_i \E X_i. \]",
    r"Hence \[ \Pr\left(Z < \frac{90 - n}{\sqrt{n}}\right) = \Pr(Z < -1). \]",
    r"The energy is $E(x)$. Then \[ E(x + y) = E(x) + E(y). \]",
    r"We have \[ KL(\mathrm{Ber}(p) \| \mathrm{Ber}(q)) = p \log_2 \frac{p}{q} + (1-p) \log_2 \frac{1-p}{1-q}. \]",
]


def last(text):
    return relations(MACROS + text)[-1]


@pytest.mark.parametrize("text", TRUE)
def test_a_true_line_holds(text):
    assert outcome(last(text)) == "holds"


@pytest.mark.parametrize("text", ERRORS)
def test_a_slip_is_an_error_with_its_edit(text):
    assert outcome(relation := last(text)) == "error"
    assert next((edit.text for edit in relation.link.edits), None) == ERRORS[text]


@pytest.mark.parametrize("text", CONDITIONAL)
def test_what_the_text_leaves_unsaid_is_named(text):
    result = lm.check(last(text).link)
    assert result.verdict == "inconclusive"
    assert CONDITIONAL[text] in result.holds_if


@pytest.mark.parametrize("text", NEITHER)
def test_what_may_be_meant_otherwise_is_neither_an_error_nor_held(text):
    assert outcome(last(text)) not in ("error", "holds")


def test_a_wrong_bound_is_an_error_only_where_the_context_is_complete():
    text = MOMENTS + r"Let $t > 0$. Then \[ \Pr(|X - \mu| \ge t) \le \frac{\sigma^2}{2t^2}. \]"
    assert outcome(last(text)) == "doubt"
    assert outcome(last("% lemmata: complete\n" + text)) == "error"


def test_a_link_shows_the_words_that_its_variables_were_read_by():
    [link] = links(MACROS + r"Let $X \sim \N(0, 1)$ be independent of $Y$. Then \[ \E[X^2 Y] = \E[Y]. \]")
    assert r"$X\sim\mathcal{N}(0,1)$ is independent of $Y$" in [cue.text for cue in link.context]


@pytest.mark.parametrize("text", [*TRUE, *CONDITIONAL])
def test_the_printed_spec_is_the_same_claim_in_public_names(text):
    paper = read(read_snippet(MACROS + text))
    spec, namespace = render(paper, {}), {"__name__": "spec"}
    exec(spec, namespace)
    printed = [each for each in namespace.values() if isinstance(each, lm.Theorem)]
    assert "load(" not in spec
    assert printed[-1].cases[0].statement.then is paper.links[-1].cases[0].statement.then
    assert printed[-1].cases[0].statement.laws == paper.links[-1].cases[0].statement.laws
