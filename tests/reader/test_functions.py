"""Lines about unknown functions: their classes, update rules and minimisers."""

import pytest
from snippets import links, outcome, outcomes, relations

import lemmata as lm

SMOOTH = r"Let $f:\mathbb{R}^d\to\mathbb{R}$ be $L$-smooth. "
CONVEX = r"Let $f:\mathbb{R}^d\to\mathbb{R}$ be convex and $L$-smooth, and let $x^*$ be a minimiser of $f$. "
STRONG = r"Suppose that $f$ is $L$-smooth and $\mu$-strongly convex, and $x^* = \arg\min_x f(x)$. "
STEP = r"Let $x_{t+1} = x_t - \eta \nabla f(x_t)$ with $0 < \eta \le 1/L$. "
PROJECTED = (
    r"Let $C \subseteq \mathbb{R}^d$ be closed and convex, let $f$ be convex and $G$-Lipschitz, and let "
    r"$x^* \in \arg\min_{x \in C} f(x)$. Set \[ x_{t+1} = \Pi_C(x_t - \eta g_t), \quad g_t \in \partial f(x_t), \] "
    r"where $\eta > 0$. "
)
COMPLETE = "% lemmata: complete\n"

TANGENT = r"\[ f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle \]"
PARABOLA = r"\[ f(y) \le f(x) + \nabla f(x)^\top (y - x) + \frac{L}{2} \|y - x\|^2 \]"
DESCENT = r"\[ f(x_{t+1}) \le f(x_t) - \frac{\eta}{2} \|\nabla f(x_t)\|^2 \]"
TOO_STEEP = r"\[ f(x_{t+1}) \le f(x_t) - \eta \|\nabla f(x_t)\|^2 \]"
CONTRACTION = r"\[ \|x_{t+1} - x^*\|^2 \le (1 - \eta \mu) \|x_t - x^*\|^2 \]"
WRONG_SIGN = (
    r"\[ \|x_{t+1} - x^*\|^2 = \|x_t - x^*\|^2 + 2 \eta \langle \nabla f(x_t), x_t - x^* \rangle"
    r" + \eta^2 \|\nabla f(x_t)\|^2 \]"
)
ALGORITHMS = r"""
\begin{assumption} The function $f$ has an $L$-Lipschitz gradient. \end{assumption}
\begin{algorithm} \caption{Descent} \label{down} \begin{algorithmic}
\For{$k = 0, 1, \dots$} \State $x^{k+1} \gets x^k - \frac1L \nabla f(x^k)$ \EndFor
\end{algorithmic} \end{algorithm}
\begin{algorithm} \caption{Ascent} \label{up} \begin{algorithmic}
\For{$k = 0, 1, \dots$} \State $x^{k+1} \gets x^k + \frac1L \nabla f(x^k)$ \EndFor
\end{algorithmic} \end{algorithm}
"""


def last(text):
    return links(text)[-1]


def given(text):
    return {str(each) for each in last(text).given}


@pytest.mark.parametrize(
    "text",
    [
        SMOOTH + STEP + "Then " + DESCENT,
        STRONG + STEP + r"Then \[ \|x_{k+1} - x^*\|^2 \le (1 - \eta \mu) \|x_k - x^*\|^2. \]",
        STRONG + r"Let $f^* = f(x^*)$. Then \[ 2 \mu (f(x) - f^*) \le \|\nabla f(x)\|^2. \]",
        PROJECTED + r"Then \[ \|x_{t+1} - x^*\|^2 \le \|x_t - x^*\|^2 - 2\eta (f(x_t) - f(x^*)) + \eta^2 G^2. \]",
        ALGORITHMS + r"\begin{lemma} The iterates of Algorithm \ref{down} satisfy"
        r"\[ f(x^{k+1}) \le f(x^k) - \frac{1}{2L} \|\nabla f(x^k)\|^2. \] \end{lemma}",
        r"Let $F = f + g$, where $f$ is convex and $L$-smooth and $g$ is proper, closed and convex. "
        r"Let $x^+ = \mathrm{prox}_{g/L}(x - \nabla f(x) / L)$. "
        r"Then \[ F(x^+) \le F(y) + \frac{L}{2} \|x - y\|^2 - \frac{L}{2} \|x^+ - y\|^2. \]",
        r"Let $g$ be convex and $p = \arg\min_y \{ g(y) + \frac{1}{2\eta} \|y - x\|^2 \}$, where $\eta > 0$. "
        r"Then \[ g(p) + \frac1\eta \langle x - p, z - p \rangle \le g(z). \]",
        r"Let $F$ be monotone and $L$-Lipschitz, with $F(z^*) = 0$. Let $\gamma > 0$ and "
        r"\[ w_k = z_k - \gamma F(z_k), \qquad z_{k+1} = z_k - \gamma F(w_k). \] "
        r"Then \[ \|z_{t+1} - z^*\|^2 \le \|z_t - z^*\|^2 - (1 - \gamma^2 L^2) \|w_t - z_t\|^2. \]",
        SMOOTH + r"Assume that $\|\nabla f(x)\|^2 \ge 2\mu (f(x) - f^*)$ for all $x$. "
        r"Let $x_{t+1} = x_t - \frac1L \nabla f(x_t)$. Then \[ f(x_{t+1}) - f^* \le (1 - \mu/L)(f(x_t) - f^*). \]",
        CONVEX + r"Let $x_{t+1} = x_t - \frac1L \nabla f(x_t)$. "
        r"Then \[ f(x_T) - f(x^*) \le \frac{L \|x_0 - x^*\|^2}{2T}. \]",
    ],
)
def test_a_true_line_is_proved(text):
    assert lm.check(last(text)).verdict == "proved"


@pytest.mark.parametrize(
    ("words", "hypothesis"),
    [
        (r"Let $f$ be a convex, $L$-smooth function.", "smooth(f, L)"),
        (r"Consider an $L$-smooth function $f$.", "smooth(f, L)"),
        (r"Let $f$ be differentiable with $L$-Lipschitz continuous gradient.", "smooth(f, L)"),
        (r"Assume that $\nabla f$ is Lipschitz continuous with constant $L > 0$.", "smooth(f, L)"),
        (r"The gradient of $f$ is $L$-Lipschitz.", "smooth(f, L)"),
        (r"Suppose $\|\nabla f(u) - \nabla f(v)\| \le L \|u - v\|$ for all $u, v$.", "smooth(f, L)"),
        (r"Let $H$ be a real Hilbert space, and let $f : H \to \mathbb{R}$ be $L$-smooth.", "smooth(f, L)"),
        (r"Let $f$ be $L$-smooth, and strongly convex with parameter $m$.", "strongly_convex(f, m)"),
        (r"Let $g$ and $f$ be $L$-smooth and convex.", "convex(f)"),
        ("% lemmata: given $f$ is $L$-smooth\n", "smooth(f, L)"),
    ],
)
def test_the_ways_to_state_a_class(words, hypothesis):
    assert hypothesis in given(f"{words} Then {PARABOLA}")


@pytest.mark.parametrize(
    "words",
    [
        r"We do not assume that $f$ is convex.",
        r"Let $f$ be convex or concave.",
        r"Let $f$ be locally convex.",
        r"Let $f$ be $\rho$-weakly convex.",
        r"Suppose that $f$ is convex for $x > 0$.",
        r"Suppose that $f$ is convex in a neighbourhood of $0$.",
        r"The domain of $f$ is convex.",
        r"The sum of $g$ and $f$ is convex.",
        r"If $f$ is convex, this is easy.",
        r"For a convex function $f$, this is easy.",
        r"Assume that $f$ is convex. Now let $f$ be $L$-smooth.",
        r"Assume that $f$ is convex. Now assume that $f$ is non-convex.",
        r"Let $C$ be a convex set, and let $f$ be convex on $C$.",
        r"\begin{definition} A function $f$ is convex if it lies under its chords. \end{definition}",
        r"\begin{lemma} \label{a} Let $f$ be convex. Then it is continuous. \end{lemma} By Lemma \ref{a},",
        r"\begin{assumption} \label{a} $f$ is convex. \end{assumption}"
        r"\begin{lemma} Under Assumption \ref{a}, all is well. \end{lemma} Consider more.",
    ],
)
def test_a_class_that_is_not_in_force_is_only_a_rescue(words):
    link = last(f"{words} We have {TANGENT}")
    assert "convex(f)" not in map(str, link.given)
    assert [rescue.text for rescue in link.rescues] == ["f is convex"]


def test_a_constant_for_another_norm_is_not_taken():
    assert "smooth(f, L)" not in given(rf"Let $f$ be $L$-smooth with respect to $\|\cdot\|_1$. Then {PARABOLA}")


def test_smoothness_on_a_set_gives_only_its_inequalities():
    link = last(rf"Let $f : X \to \mathbb{{R}}$ be $L$-smooth. Then {PARABOLA}")
    assert "smooth(f, L)" not in map(str, link.given)
    assert lm.check(link).verdict == "proved"


def test_a_minimiser_is_that_of_the_problem():
    text = (
        r"We solve \[ \min_{x \in C} f(x), \] where $f$ is convex and $C$ is closed and convex. "
        r"Let $x^*$ be a minimiser of $f$, and let $y \in C$. Then \[ \langle \nabla f(x^*), y - x^* \rangle \ge 0. \]"
    )
    assert {"minimizes(x_star, f, over=C)", "C.contains(y)"} <= given(text)


def test_strong_convexity_with_bounded_gradients_is_not_vacuous():
    text = (
        r"Let $f$ be $\mu$-strongly convex and $G$-Lipschitz, and let $x^*$ minimise $f$. "
        r"Then \[ f(x) - f(x^*) \le \frac{G^2}{2\mu} + \|\nabla f(x)\|^2. \]"
    )
    assert lm.check(last(text)).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        (CONVEX + STEP + "Then " + CONTRACTION, r"f is \mu-strongly convex"),
        (SMOOTH + r"Let $x_{t+1} = x_t - \eta \nabla f(x_t)$ with $\eta > 0$. Then " + DESCENT, r"\eta ≤ 1/L"),
        (r"Let $f$ be convex. Then " + PARABOLA, "f is L-smooth"),
        (r"Let $x \in C$. Then \[ \|\Pi_C(y) - x\|^2 \le \|y - x\|^2. \]", "C is closed and convex"),
        (
            r"\begin{lemma} Let $f$ be convex. Then all is well. \end{lemma} \begin{proof} Since $f$ is $\mu$-strongly "
            r"convex, \[ f(y) \ge f(x) + \nabla f(x)^\top (y - x) + \frac\mu2 \|y - x\|^2. \] \end{proof}",
            r"f is \mu-strongly convex",
        ),
    ],
)
def test_a_missing_hypothesis_is_named(text, hypothesis):
    result = lm.check(last(text))
    assert (result.verdict, result.holds_if) == ("inconclusive", [hypothesis])


def test_a_wrong_constant_is_a_doubt_with_the_edit_that_makes_it_tight():
    result = lm.check(last(SMOOTH + "Then " + PARABOLA.replace("{2}", "{4}")))
    assert (result.verdict, result.as_read) == ("inconclusive", "refuted")
    assert result.edits[0].text == "replace `4` by `2`"


@pytest.mark.parametrize("text", [CONVEX + STEP + "Then " + WRONG_SIGN, COMPLETE + CONVEX + STEP + "Then " + TOO_STEEP])
def test_an_error(text):
    assert outcome(relations(text)[-1]) == "error"


@pytest.mark.parametrize(
    "text",
    [
        CONVEX + STEP + "Then " + TOO_STEEP,
        CONVEX + STEP + "Then " + WRONG_SIGN.replace("_t", "_k").replace("t+1", "k+1"),
        SMOOTH + r"Then \[ \|y - \nabla f(x^*)\|^2 = \|y\|^2 + 2 y^\top \nabla f(x^*) + \|\nabla f(x^*)\|^2. \]",
        COMPLETE + SMOOTH + r"The function $f$ satisfies an error bound. Then " + TANGENT,
        COMPLETE + r"Throughout, the objective is convex. " + SMOOTH + "Then " + TANGENT,
        COMPLETE + SMOOTH + r"Let $\nabla^2 f(x) \succeq 0$. Then " + TANGENT,
        COMPLETE + r"Let $f(x) = \|x\|^2$. " + SMOOTH + "Then " + TANGENT,
        COMPLETE + r"Let $f$ be strictly convex. Then \[ f(x + 2y) + f(x) \ge 2 f(x + y) + \|y\|^2. \]",
        COMPLETE + CONVEX + STEP + r"Then \[ f(x_t) \le f(x_s). \]",
        COMPLETE + r"Let $x \in C$. Then \[ \|\Pi_C(y) - y\|^2 \le \|x - y\|^2. \]",
        COMPLETE + r"Let $f$ be $G$-Lipschitz and $g \in \partial f(x)$. Then \[ \|g\| \le G. \]",
        COMPLETE + CONVEX + r"Let $x_{t+1} = x_t - \nabla f(x_t) / L$ and $x_0 = x^*$. Then \[ f(x_t) \le f(x^*). \]",
    ],
)
def test_what_may_rest_on_more_is_no_error(text):
    assert last(text).partial


def test_what_the_iterates_satisfy_is_the_claim_of_a_theorem():
    text = rf"\begin{{theorem}} {SMOOTH} {STEP} Then the iterates satisfy {DESCENT} \end{{theorem}}"
    assert relations(text)[-1].kind == "link"


def test_a_family_of_losses_with_a_step_written_as_an_argmin():
    text = (
        r"Let $X$ be a closed convex set, and let each $\ell_t$ be convex. The method, with learning rate $\eta_t$, "
        r"sets $g_t = \nabla \ell_t(x_t)$ and "
        r"\[ x_{t+1} = \arg\min_{x \in X} \langle g_t, x \rangle + \frac{1}{2\eta_t} \|x - x_t\|^2. \] "
        r"For any $u \in X$, we have \[ 2 \eta_s (\ell_s(x_s) - \ell_s(u)) "
        r"\le \|x_s - u\|^2 - \|x_{s+1} - u\|^2 + \eta_s^2 \|g_s\|^2. \]"
    )
    assert lm.check(last(text)).verdict == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $d_k = f(x_k)$. Suppose that $d_k \le 1/k$. Then \[ d_{k+1} \le \frac{1}{k+1}. \]",
        r"Suppose that $\nabla f(x_k) = 0$. Then \[ \|\nabla f(x_{k+1})\|^2 \le 0. \]",
    ],
)
def test_what_is_supposed_of_one_step_is_not_taken_for_the_next(text):
    assert "holds" not in outcomes(SMOOTH + text)


def test_a_function_with_a_formula_keeps_it():
    text = r"Let $f(x) = x^\top A x$ and $g = \nabla f(x)$. Then \[ 2 f(x) = x^\top (A + A^\top) x. \]"
    assert outcomes(text)[-1] == "holds"


def test_a_link_lists_the_phrases_that_it_rests_on():
    context = last(SMOOTH + "\n" + STEP + "\nThen " + DESCENT).context
    assert ("$f$ is $L$-smooth", 1) in [(cue.text, cue.location.first) for cue in context]
