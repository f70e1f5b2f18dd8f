"""The library's operations whose notation a reader may not know, or whose convention matters."""

from __future__ import annotations

from collections.abc import Iterable

from lemmata.language.core.node import Node, walk
from lemmata.language.printing.latex import is_own_name
from lemmata.language.printing.text import shown
from lemmata.report.card.parts import Line
from lemmata.report.values import Formula

# By the key of a defined operation, or the name of a primitive: its LaTeX, its text and its meaning.
_TERMS = {
    "conv": (r"u \circledast v", "conv(u, v)", "circular convolution, the shorter vector padded with zeros"),
    "conv2d": (r"\mathrm{conv2d}(U, V)", "conv2d(U, V)", "circular convolution of images, padded with zeros"),
    "conv_matrix": (
        r"\mathrm{conv\_matrix}(\psi, \Phi)",
        "conv_matrix(ψ, Φ)",
        "the matrix whose block (k, j) is Φ with each column circularly convolved with the filter ψ[k, j]",
    ),
    "conv_matrix_2d": (
        r"\mathrm{conv\_matrix\_2d}(\psi, \Phi, h, w)",
        "conv_matrix_2d(ψ, Φ, h, w)",
        "the matrix whose block (k, j) is Φ with each column, as an h × w image, convolved with the filter ψ[k, j]",
    ),
    "circulant": (r"\mathrm{circulant}(v)", "circulant(v)", "the n × n matrix with v[i − j mod n] at (i, j)"),
    "hankel": (r"\mathrm{hankel}_{r}(x)", "hankel(x, r)", "the n × r matrix with x[i + j mod n] at (i, j)"),
    "flip": (r"\mathrm{flip}(v)", "flip(v)", "the vector with v[−i mod n] at i, so that entry 0 stays"),
    "flip2d": (r"\mathrm{flip2d}(V)", "flip2d(V)", "the h × w image with V[−i mod h, −j mod w] at (i, j)"),
    "pad": (r"\mathrm{pad}_{n}(v)", "pad(v, n)", "v with zeros appended up to length n"),
    "pad2d": (r"\mathrm{pad2d}(V, h, w)", "pad2d(V, h, w)", "V with zeros below and to the right, up to h × w"),
    "dft": (r"\mathcal{F}_{n}", "dft(n)", "the n × n matrix with exp(−2πi jk/n) at (j, k)"),
    "leaky_relu": (r"\mathrm{ReLU}_{\alpha}(x)", "leaky_relu(x, α)", "x where it is positive, and αx elsewhere"),
    "step": (r"\mathrm{mask}(x)", "mask(x)", "1 where x is positive, and 0 elsewhere"),
    "off_kinks": (r"\text{off the kinks}", "off_kinks(y)", "no ReLU, absolute value, maximum or guard in it is tied"),
    "lipschitz": (r"\mathrm{Lip}_{x}(y)", "lipschitz(y, x)", "the least K with ‖y(x) − y(x′)‖ ≤ K ‖x − x′‖"),
    "gain": (r"\mathrm{gain}_{x}(y)", "gain(y, x)", "the supremum of ‖y‖/‖x‖ over x"),
    "linear_maps": (
        r"\mathrm{maps}_{x}(y)",
        "linear_maps(y, x)",
        "the number of distinct affine maps that y is, on open regions of x",
    ),
    "region_max": (
        r"\mathrm{regionmax}_{x}(y)",
        "region_max(y, x)",
        "the largest value of y on an open region of x on which the masks are constant",
    ),
    "reshape": (r"\mathrm{reshape}", "reshape", "the same entries, row by row, in another shape"),
    "vec": (r"\mathrm{vec}(A)", "vec(A)", "the columns of A, one under another"),
    "total": (r"\mathrm{total}(x)", "total(x)", "the sum of the entries"),
    "sort": (r"\mathrm{sort}(x)", "sort(x)", "the entries in ascending order"),
    "eigenvalues": (r"\lambda(A)", "eigenvalues(A)", "the eigenvalues, ascending"),
    "singular_values": (r"\sigma(A)", "singular_values(A)", "the min(rows, columns) singular values, descending"),
    "sigma_min": (r"\sigma_{\min}(A)", "sigma_min(A)", "the least of the min(rows, columns) singular values"),
    "sqrtm": ("A^{1/2}", "sqrtm(A)", "the positive semidefinite square root"),
    "logm": (r"\mathrm{logm}(A)", "logm(A)", "the symmetric logarithm of a positive definite matrix"),
    "signs": (r"\mathrm{signs}(n, t)", "signs(n, t)", "vector number t of the 2ⁿ with entries 1 and −1"),
    "permutation": (r"\mathrm{permutation}(n, t)", "permutation(n, t)", "arrangement number t of 0, …, n − 1"),
}


def notation(roots: Iterable[Node]) -> list[Line]:
    """A line for each such operation that the roots or their definitions show."""
    nodes = walk(roots, lambda node: [*shown(node), *node.args[: is_own_name(node)]])
    terms = (_TERMS[key] for key in dict.fromkeys(node.key or node.op for node in nodes) if key in _TERMS)
    return [[Formula(latex, text), f": {meaning}"] for latex, text, meaning in terms]
