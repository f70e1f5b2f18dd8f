"""What becomes of the last relation of a snippet."""

import pytest
from snippets import links, outcome, outcomes, relations

SQUARE = r"Let $A, B \in \mathbb{R}^{n \times n}$. "
COMPLETE = "% lemmata: complete\n"

TRUE = [
    r"Take the singular vectors $U$ and the singular vectors $V$. Then \[ (U S V^T)^T = V S^T U^T. \]",
    r"Let $X = U \Sigma V^T$ be the thin SVD. Then \[ X^T X = V \Sigma^2 V^T. \]",
    r"Let $v$ be an eigenvector of $M$ with eigenvalue $\lambda$. Then \[ M^2 v = \lambda^2 v. \]",
    r"Take $f = x^T A y$ with $A$ a symmetric matrix. Then \[ x^T A y = y^T A x. \]",
    r"(I - \frac1n \mathbf{1} \mathbf{1}^T)^2 = I - \frac1n \mathbf{1} \mathbf{1}^T",
    r"Let $x_{k+1} = x_k - \eta \nabla f(x_k)$. Then \[ \|x_t - x_{t-1}\|^2 = \eta^2 \|\nabla f(x_{t-1})\|^2. \]",
    r"Let $r_i = y_i - w^T x_i$. Then \[ \sum_{j=1}^n r_j^2 = \sum_{j=1}^n (w^T x_j - y_j)^2. \]",
    r"tr(AB) = tr(BA)",
    r"1/2\pi = {1 \over 2\pi}",
    r"Let $u \perp v$. Then \[ \|u - v\|^2 = \|u\|^2 + 2 u^\top v + \|v\|^2. \]",
    r"Let $M$ and $N$ commute. Then \[ (M + N)(M - N) = M^2 - N^2. \]",
    r"Let $\|\cdot\|$ be the Frobenius norm, and $A \in \mathbb{R}^{n \times n}$. Then $\|A\|^2 = \mathrm{tr}(A^T A)$.",
    r"(AB)^\top = B^\top A^\top",
    r"\|x - y\|^2 = \|x\|^2 - 2\langle x, y\rangle + \|y\|^2",
    r"||x + y||^2 \le 2||x||^2 + 2||y||^2",
    r"\operatorname{tr}(x x^T A) = x^T A x",
    r"(X'X)^{-1} X' (X \beta + u) = \beta + (X'X)^{-1} X' u",
    r"\sum_{t=1}^T (a_{t+1} - a_t) = a_{T+1} - a_1",
    r"\sum_{i=1}^n x_i y_i = x^\top y",
    r"(I - F) \sum_{j=0}^n F^j = I - F^{n+1}",
    r"\begin{bmatrix} I & A \\ 0 & I \end{bmatrix} \begin{bmatrix} x \\ y \end{bmatrix}"
    r"= \begin{bmatrix} x + Ay \\ y \end{bmatrix}",
    r"\mathrm{vec}(AXB) = (B^\top \otimes A) \mathrm{vec}(X)",
    r"\|x - \eta \nabla f(x)\|^2 = \|x\|^2 - 2\eta \nabla f(x)^\top x + \eta^2 \|\nabla f(x)\|^2",
    r"\mathbb{E}[(a + b)^2] = \mathbb{E}[a^2 + 2ab + b^2]",
    r"\|x + y\|_A^2 = x^T A x + x^T A y + y^T A x + y^T A y",
    r"\underbrace{a (b + c)}_{\text{left}} \overset{(i)}{=} \frac12 \left( 2ab + 2ac \right)",
    r"Let $A$ be symmetric. Then \[ x^T A y = y^T A x. \]",
    r"Let $Q$ be an orthogonal matrix. Then $\|Qx\|^2 = \|x\|^2$.",
    r"We have \[ A^{-1} r = \hat x - x, \] where $r = A \hat x - b$ and $Ax = b$.",
    r"Suppose that $A u = \lambda u$. Then \[ A^2 u = \lambda^2 u. \]",
    "% lemmata: given $A = A^\\top$\n" r"\[ x^\top A y = y^\top A x \]",
    r"\begin{lemma} Let $P \succ 0$. Then $x^T P x \ge 0$. \end{lemma}"
    r"\begin{proof} \[ u^T P v = v^T P u \] \end{proof}",
    r"\newtheorem{assumption}{Assumption} \begin{assumption}\label{a} $H$ is symmetric. \end{assumption}"
    r"By Assumption \ref{a}, \[ u^T H v = v^T H u. \]",
    r"\begin{align} P &= (A + B) C \\ \intertext{Expand.} P &= AC + BC \end{align}",
    r"\begin{align} (a + b)(c + d) &= ac + ad \\ &\qquad + bc + bd \end{align}",
]
ERRORS = [
    r"Whenever the inverses exist, \[ (A + UCV)^{-1} = A^{-1} - A^{-1} U (C + V A^{-1} U)^{-1} V A^{-1}. \]",
    r"Let $S = X^T X + \lambda I$ and $w = S^{-1} X^T y$. The prediction is \[ X w = X S X^T y. \]",
    r"For any $x, y \in \mathbb{R}^n$, $\|x - y\|^2 = \|x\|^2 + 2 x^\top y + \|y\|^2$.",
    r"Let $H = X (X^\top X)^{-1} X^\top$. Then \[ (I - H)^2 = I + H. \]",
    r"Let $X \in \mathbb{R}^{n \times d}$ and $y \in \mathbb{R}^n$. Then \[ \beta = (X X^\top)^{-1} X^\top y. \]",
    r"Let $x \in \mathcal{X}$ and $i \in \{1, \dots, n\}$. Then \[ (x - a_i)^2 = x^2 + 2 x a_i + a_i^2. \]",
    r"Let $y \in \{0, 1\}$. Next. Now let $y \in \mathbb{R}$. Then \[ (1 - y)^2 = 1 + 2y + y^2. \]",
    r"The matrix $A$ is square. Then \[ (A - I)^2 = A^2 + 2A + I. \]",
    r"Let $A$ be a Gaussian matrix. Then \[ (A - I)^2 = A^2 + 2A + I. \]",
    r"We apply a rank one update to $a$. Then \[ (a - b)^2 = a^2 + 2ab + b^2. \]",
    r"The labels are $\pm 1$. Then \[ (a - p)^2 = a^2 + 2ap + p^2. \]",
    r"Powers are taken entrywise. We have \[ (a - b)^2 = a^2 + 2ab + b^2. \]",
    r"(x + 3)(x - 5) = x^2 - 2x - 12",
    r"\|x - y\|^2 = \|x\|^2 + 2\langle x, y\rangle + \|y\|^2",
    r"(a + b)^2 = a^2 + ab + b^2",
    SQUARE + r"\[ (AB)^{-1} = A^{-1} B^{-1} \]",
    r"(A + u v^T)^{-1} = A^{-1} - \frac{A^{-1} u v^T A^{-1}}{1 - v^T A^{-1} u}",
    r"(I - F) \sum_{j=0}^n F^j = I - F^n",
    r"\|y - a\|^2 = \|(y - b) + (b + a)\|^2",
    r"Define $r = A \hat x - b$, where $Ax = b$. Then \[ \hat x + x = A^{-1} r. \]",
    r"(\mathbf{A} \mathbf{x})^\top \mathbf{y} = \mathbf{x} \mathbf{A}^\top \mathbf{y}",
    COMPLETE + r"\[ (a + b)^2 = a^2 + b^2 \]",
    COMPLETE + r"Let $x, y \in \mathbb{R}^n$. Then \[ \|x + y\|^2 \le \|x\|^2 + \|y\|^2. \]",
    COMPLETE + SQUARE + r"\[ x^T A y = y^T A x \]",
]
NOT_IN_FORCE = [
    r"We do not assume that $A$ is symmetric. We have",
    r"We claim that $A$ is symmetric. Indeed,",
    r"If $A$ is symmetric, it is easy; otherwise we have",
    r"Let $A$ be symmetric. Now let $A$ be an arbitrary matrix. Then",
    r"The Hessian at $A$ is symmetric. We have",
    r"Let $A$ be diagonal plus low rank. Then",
    r"\begin{definition} A matrix $A$ is symmetric if $A^T = A$. \end{definition} We have",
    r"\begin{itemize} \item Suppose $A$ is symmetric. \item We have",
]
NEED_A_HYPOTHESIS = [
    *((rf"{words} \[ x^T A y = y^T A x. \]", "A is symmetric") for words in NOT_IN_FORCE),
    (r"We get \[ X (X^T X)^{-1} X^T y = y. \]", "X is square"),
    (r"x^T A y = y^T A x", "A is symmetric"),
    (r"\|Qx\|^2 = \|x\|^2", "Q is orthogonal"),
    (r"\sqrt{\eta^2} \, x = \eta x", r"\eta is positive"),
    (r"(A + B)^2 = A^2 + 2AB + B^2", "A and B commute"),
    (r"If $A$ is symmetric, this is easy. In general, \[ x^T A y = y^T A x. \]", "A is symmetric"),
    (r"Here $A$ is not symmetric. \[ x^T A y = y^T A x \]", "A is symmetric"),
    (r"\begin{remark} Let $A$ be symmetric. \end{remark} \[ x^T A y = y^T A x \]", "A is symmetric"),
]
# Each fails as written, and is true in some paper, or not asserted.
NO_ERRORS = [
    r"Let $Y = QR$ be the thin QR factorisation. Then \[ Q Q^T x = Q^T Q x. \]",
    r"Let $x_{k+1} = x_k - g_k$. Then \[ \|x_{t+1}\|^2 = \|x_t\|^2 + 2 g_t^T x_t + \|g_t\|^2. \]",
    r"Let $y \in \{0, 1\}$. Then \[ 1 - 2y + y^2 = 1 - y. \]",
    r"Let $y_i \in \{\pm 1\}$. \section{Proofs} We have \[ \frac{1}{y_i} = y_i. \]",
    r"Let $P \in \mathbb{R}^{n \times n}$ be a Householder matrix. Then \[ P P x = x. \]",
    r"Take a Pauli matrix $S$. Then \[ S S x = x. \]",
    r"Let $y = \pm 1$. Then \[ \frac{a}{y} = a y. \]",
    r"The labels $y$ are binary. Then \[ 1 - 2y + y^2 = 1 - y. \]",
    r"Let $z \in i\mathbb{R}$. Then \[ |z|^2 = -z^2. \]",
    r"Let $D \in \{0, 1\}^{n \times n}$ be diagonal. Then \[ D^\top D = D. \]",
    r"Let $y \in \{0, 1\}$ and $r = 1 - y$. Then \[ r^2 = 1 - y. \]",
    r"Let $x, y, z \in \mathbb{R}^n$. Then \[ (x \otimes y) z = \langle y, z \rangle x. \]",
    r"\[ \mathrm{vec}(AXB) = (A \otimes B^\top) \mathrm{vec}(X) \]",
    r"Let $\mathrm{vec}$ stack the rows. Then \[ \mathrm{vec}(AXB) = (B^\top \otimes A) \mathrm{vec}(X). \]",
    r"Let $(x, y) \in \mathbb{R}^d \times \{-1, 1\}$. Then \[ y (y - w^\top x) = 1 - y w^\top x. \]",
    r"Let $T \sim \mathrm{Bernoulli}(q)$ be the treatment. Then \[ (T - q)^2 = T - 2Tq + q^2. \]",
    r"\[ (\delta_{ij} - p_j)^2 = \delta_{ij} - 2 \delta_{ij} p_j + p_j^2 \]",
    r"We set the temperature to one. Then \[ \frac{a - b}{\tau} = \frac{a}{\tau} - b. \]",
    r"Let $G \in \mathbb{R}^{m \times n}$. All operations are element-wise. Then \[ (c G)^2 = c^2 G^2. \]",
    r"Let $S$ be the resolvent of $A$. Then \[ A (S + I) = SA + A. \]",
    r"We equip it with a metric, so that \[ \langle A, B \rangle = \frac12 \operatorname{tr}(A^\top B). \]",
    r"The gate is either open or closed, so \[ g (g x + b) = g x + g b. \]",
    r"\[ e^{i\omega} + e^{-i\omega} = 2 e^{i\omega} \]",
    r"The transform $H$ is its own inverse, so \[ H (Hx + z) = x + Hz. \]",
    r"We use Boolean matrix products: \[ (I + A)^2 = I + A + A^2. \]",
    r"Let $c$ be a codeword. The syndrome is \[ H (r - c) = Hr + Hc. \]",
    r"We give a Gaussian by its precision. Let $X \sim \mathcal{N}(0, \tau)$. Then \[ \mathbb{E}[X^2] = 1 / \tau. \]",
    r"We have \[ \|u + v\|^2 = \|u\|^2 - 2 u^\top v + \|v\|^2 \] only when the two are orthogonal.",
    r"The cross product satisfies \[ \omega \times r = r \times \omega. \]",
    r"Let $\odot$ denote the Khatri--Rao product. Then \[ A \odot B = B \odot A. \]",
    r"In any Banach space, \[ \|x + y\|^2 + \|x - y\|^2 = 2 \|x\|^2 + 2 \|y\|^2. \]",
    r"Let $A$ and $B$ commute with $C$. Then \[ (A + B)^2 = A^2 + 2AB + B^2. \]",
    r"Let $v$ be a left eigenvector of $A$ with eigenvalue $\lambda$. Then \[ \|Av\|^2 = \lambda^2 \|v\|^2. \]",
    r"Let $S$ be orthogonal in expectation. Then \[ \|Sx\|^2 = \|x\|^2. \]",
    r"Let $p$ and $q$ be quaternions. Then \[ (p + q)^2 = p^2 + 2pq + q^2. \]",
    r"Let $g, h \in SO(3)$. Then \[ (gh)^{-1} = g^{-1} h^{-1}. \]",
    r"The kernel satisfies \[ K(x - y) = K(y - x). \]",
    r"\[ (a + b)^2 = a^2 + ab + b^2 \] \[ + ab \]",
    r"$(a + b)^2 = a^2 + 2ab + b^2$ $+ ab$",
    r"Substituting gives \[ 2(x + 1) = 3x + 2, \] so $x = 0$.",
    r"Let $s = a + b$. In the second regime we have \[ s^2 = a^2 - 2ab + b^2. \]",
    r"Smith has \[ (a - b)^2 = a^2 + 2ab + b^2. \] This is wrong.",
    r"Up to sign, \[ (a - b) c = bc - ac. \]",
    r"Let $x, y \in \mathbb{F}_2^n$. Then \[ H(x - y) = Hx + Hy. \]",
    r"Let $x < 0$. We have \[ \log(x^2) = 2 \log x. \]",
    r"Let $y = Ax$. With noise, $y = Ax + e$. Then \[ \|y\|^2 = x^\top A^\top A x. \]",
    r"Let $\|\cdot\|$ be the $\ell_1$ norm. Then \[ \|x\|^2 = x^\top x. \]",
    r"Let $w_1, \dots, w_L \in \mathbb{R}^{n \times n}$. Then \[ w_i w_j = w_j w_i. \]",
    r"W^{l+1} W^l = W^l W^{l+1}",
    r"\begin{lemma} For all $a, b \in \mathbb{R}$, $(a + b)^2 \le a^2 + b^2$. \end{lemma}"
    r"\begin{proof} We have \[ 2ab \le 0. \] \end{proof}",
    COMPLETE + r"Let $0 < \alpha, \beta < 1$. Then \[ \alpha \beta < 1. \]",
    COMPLETE + r"Let $x_1, \dots, x_n \ge 0$. Then \[ \sum_{i=1}^n x_i \ge 0. \]",
    COMPLETE + r"Let $k \in \mathbb{N}$. Then \[ k^2 \ge k. \]",
    COMPLETE + r"Let $p$ be a probability. Then \[ p^2 \le p. \]",
    COMPLETE + r"If $a > b$, we are done. Otherwise, \[ \max(a, b) = b. \]",
    COMPLETE + r"For sufficiently large $x$, \[ x^2 \ge 10 x. \]",
    r"\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]",
    r"\|x - \nabla f(x)\|^2 = \|x\|^2 + 2 \nabla f(x)^\top x + \|\nabla f(x)\|^2",
    r"\delta (AB) = \delta A \, B + A \, \delta B",
    r"dQ^T Q + Q^T dQ = 0",
    r"\|a\|^2 + \|b\|^2 + 2 (y - a)^T (a - b) + \|y\|^2 = a^T a + b^T b + y^T y",
    r"x^T x + x^T y + y^T x + y^T y = \|x\|^2 + \|y\|^2",
    r"(a + b)^2 = a^2 + b^2",
    r"\|x + y\|^2 \le \|x\|^2 + \|y\|^2",
    r"(1 + i)^2 = 2i",
    r"x / 3 = 0.33 x",
    r"A common mistake is to write \[ (a - b)^2 = a^2 + 2ab + b^2. \]",
    r"We solve \[ (x + 1)^2 = x^2 + x + 1. \]",
    r"\[ (a + b)^2 = a^2 + 4ab + b^2 \pmod 2 \]",
    r"Let $x = a + b$. In the other case, we get \[ x = a - b. \]",
    r"Let $b > 0 > c$. Then \[ (b / c)^m (b + c) = |b / c|^m b + |b / c|^m c. \]",
    r"\begin{lemma} We have $x^T A y = y^T A x$. \end{lemma} \begin{proof} \[ 2 x^T A y = 2 y^T A x \] \end{proof}",
    COMPLETE + "% lemmata: given $A$ is Toeplitz\n" r"\[ x^T A y = y^T A x \]",
    COMPLETE + r"\[ f(x + y) = f(x) + f(y) \]",
]
UNREAD = [
    r"a + b = b + a \unknown c",
    r"a + b = b + a + \dots",
    r"a + b = b + a \text{ twice}",
    r"a + b \approx b + a",
    r"a + b = b + a + O(h)",
    r"\begin{align} a b &= b a \\ & (1 + c) \end{align}",
    r"c \, {a + b} = ca + cb",
    r"a + b \overset{d}{=} b + a",
    r"Let $z \in \mathbb{C}$. Then \[ \sqrt{z^2} = z. \]",
]
DEFINITIONS = [r"x_{k+1} = x_k - \eta g_k", r"A := B + C", r"Suppose that $Ax = b$.", r"Let $\eta \le 1 / L$."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, "holds") for text in TRUE),
        *((text, "error") for text in ERRORS),
        *((text, "unread") for text in UNREAD),
        *((text, "definition") for text in DEFINITIONS),
    ],
)
def test_the_outcome(text, expected):
    found = relations(text)
    assert outcome(next((each for each in reversed(found) if each.link), found[-1])) == expected


@pytest.mark.parametrize(("text", "hypothesis"), NEED_A_HYPOTHESIS)
def test_a_usual_hypothesis_is_named(text, hypothesis):
    last = relations(text)[-1]
    assert outcome(last) == "if"
    assert hypothesis in [rescue.text for rescue in last.link.rescues]


@pytest.mark.parametrize("text", NO_ERRORS)
def test_what_may_be_meant_is_neither_an_error_nor_held(text):
    assert not {"error", "holds"} & set(outcomes(text))


@pytest.mark.parametrize(
    ("clause", "line", "case"),
    [
        ("For BPSK symbols", r"s (h s + n) = h + s n", "s is 1"),
        ("On a uniform mesh", r"(h_l + h_r)^2 = h_l^2 + 2 h_l h_r + h_l h_r", "h_l = h_r"),
        ("In the balanced case", r"(p + q)^2 = p^2 + 2 p q + p q", "p = q"),
        ("Without momentum", r"x - \eta (g + \beta m) = x - \eta g + \eta \beta m", r"\beta is 0"),
        (
            "If the point is feasible",
            r"c^\top x + y^\top (A x - b) = c^\top x + y^\top (b - A x)",
            "what differs between its sides is 0",
        ),
    ],
)
def test_a_clause_of_unknown_words_may_narrow_a_line_to_a_case_in_which_it_holds(clause, line, case):
    assert outcomes(rf"We have \[ {line}. \]") == ["error"]
    assert outcomes(rf"{clause}, \[ {line}. \]") == ["doubt"]
    assert links(rf"{clause}, \[ {line}. \]")[0].partial == f'it holds if {case}, as "{clause}" may say'


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Suppose the modulation is antipodal. Then", "doubt"),
        ("Suppose the modulation is antipodal.\n\nNow", "error"),
        ("If the channel fades, we wait. Now", "error"),
        ("For the matched filter,", "error"),
        ("By multiplying out,", "error"),
        ("In our experiments,", "error"),
    ],
)
def test_how_far_such_a_clause_reaches(words, expected):
    assert outcomes(rf"{words} \[ s (h s + n) = h + s n. \]") == [expected]


def test_such_a_clause_excuses_no_line_that_fails_in_those_cases_too():
    assert outcomes(r"For BPSK symbols, \[ (h + n)^2 = h^2 + h n + n^2. \]") == ["error"]


def test_one_slip_in_a_chain_is_one_error():
    chain = r"""\begin{align}
        (a + b)^2 &= (a + b) a + (a + b) b \\
        &= a^2 - 2ab + b^2 \\
        &= b^2 + a (a + 2b)
    \end{align}"""
    assert outcomes(chain) == ["holds", "error", "doubt"]
    assert [each.link.line for each in relations(chain)[1:]] == [3, 3]


def test_the_side_between_two_failing_links_is_the_one_to_edit():
    chain = "\\[ a^2 + b^2 + c - (c + 2ab)\n= a^2 + b^2 + 2ab + c - c\n= (a - b)^2 + c - c \\]"
    assert [(outcome(each), each.link.line) for each in relations(chain)] == [("doubt", 2), ("error", 2)]


def test_a_letter_after_a_matrix_is_a_vector():
    [found] = relations("(A + B) x = A x + B x")
    assert found.link.then[0].node.args[0].op == "matmul"


def test_skip_leaves_out_the_next_formula_or_one_row():
    wrong = r"(a + b)^2 &= a^2 + ab + b^2"
    assert outcomes(f"% lemmata: skip\n\\begin{{align}}{wrong}\\end{{align}}") == ["skipped"]
    rows = f"\\begin{{align}}\n{wrong} \\\\ % lemmata: skip\n(c + d) c &= c^2 + dc\n\\end{{align}}"
    assert outcomes(rows) == ["skipped", "holds"]


def test_a_link_lists_the_context_that_it_needs_with_its_lines():
    text = "Let $A$ be symmetric.\nLet $C$ be diagonal.\nDefine $B = A + I$.\n\\[ x^T B C y = (C y)^T B x \\]"
    context = relations(text)[-1].link.context
    assert [(cue.text, cue.location.first) for cue in context] == [("$A$ is symmetric", 1), ("$B = A+I$", 3)]
