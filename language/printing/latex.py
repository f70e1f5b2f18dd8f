"""Expressions as LaTeX, much as a paper would print them. It needs amsmath and amssymb."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from lemmata.language.core.laws import OF_LAWS, is_draw
from lemmata.language.core.names import CONSTANT, complex_name, whole_name
from lemmata.language.core.node import PRINTERS, Node, Op, walk
from lemmata.language.core.operator import OPERATORS
from lemmata.language.printing.laws import event_of, law_latex, laws_in, nested_means
from lemmata.language.printing.symbols import literal, outline, symbol, written
from lemmata.language.printing.text import (
    SHOWN_AS_FIRST,
    approach,
    bound_names,
    centred,
    complex_quantifier,
    held_fixed,
    is_compound,
    open_ended,
    pointwise,
    shown,
    slice_keys,
    unbounded,
)

# How tightly a piece binds. An OPERATOR, such as a sum over an index, takes in all the factors to its right.
CLAUSE, EITHER, BOTH, COMPARISON, MODULO, SUM, NEGATIVE, OPERATOR, TENSOR, PRODUCT, FRACTION, ATOM = range(12)
LONGEST = 4_000  # a shared graph written as a tree can be exponentially long
MOST_COLUMNS = 10  # amsmath's limit for a matrix

RELATIONS = {"==": "=", "!=": r"\ne", "<=": r"\le", "<": "<", ">=": r"\ge", ">": ">"}
# How defined operations look, by key.
_INFIX = {
    ">=": (r"\ge", COMPARISON), ">": (">", COMPARISON), "==": ("=", COMPARISON),
    "implies": (r"\;\Rightarrow\;", CLAUSE), "iff": (r"\;\Leftrightarrow\;", CLAUSE),
}  # fmt: skip
_TENSORS = {"kron": r"\otimes", "conv": r"\circledast"}
_FUNCTIONS = {
    "minimum": r"\min", "lambda_min": r"\lambda_{\min}", "lambda_max": r"\lambda_{\max}",
    "singular_values": r"\sigma", "sigma_min": r"\sigma_{\min}", "sigma_max": r"\sigma_{\max}",
    "eigenvalues": r"\lambda", "spectral_radius": r"\rho", "real": r"\operatorname{Re}", "imag": r"\operatorname{Im}",
    **{name: rf"\operatorname{{{name}}}" for name in ("sigmoid", "softplus", "mean", "logsumexp", "erf")},
}  # fmt: skip
_SPELLED = {"trace": "tr", "relu": "ReLU", "diagonal": "diag", "cofactors": "cof"}
_PROPERTIES = {
    "psd": r"\succeq 0", "pd": r"\succ 0", "symmetric": r"\ \text{is symmetric}",
    "orthogonal": r"\ \text{is orthogonal}", "invertible": r"\ \text{is invertible}",
    "hermitian": r"\ \text{is Hermitian}", "unitary": r"\ \text{is unitary}", "finite": r"< \infty",
}  # fmt: skip
_CLASSES = {
    "convex": "convex", "differentiable": "differentiable", "strongly_convex": "-strongly convex", "smooth": "-smooth",
    "lipschitz_continuous": "-Lipschitz", "monotone": "-strongly monotone", "cocoercive": "-cocoercive",
}  # fmt: skip


class Piece(NamedTuple):
    text: str
    binds: int = ATOM
    scripts: str = ""  # which of `_` and `^` it already carries
    row: str = ""  # a vector's transpose, where that has a form of its own
    from_one: bool = False  # it is an index that is shown running from 1
    random: bool = False  # it is the variable of a mean

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else _fenced(self.text)

    def script(self, mark: str, script: str) -> Piece:
        bare = self.binds == ATOM and mark not in self.scripts and (mark == "^" or not self.scripts)
        text, scripts = (self.text, self.scripts) if bare else (_fenced(self.text), "")
        return Piece(f"{text}{mark}{{{script}}}", ATOM, scripts + mark)

    @property
    def transposed(self) -> str:
        return self.row or self.script("^", r"\top").text


# A node's LaTeX, given that of every node under it.
Notation = Callable[[Node, Mapping[Node, Piece]], Piece]


def latex(root: Node, outer: Mapping[Node, str] | None = None) -> str:
    nodes = list(walk([root], shown))
    names, from_one = {**bound_names(root), **(outer or {})}, _counted_from_one(root, nodes)
    pieces: dict[Node, Piece] = {}
    drawn = {node.bound[0] for node in nodes if node.op is Op.EXPECTATION}
    for node in nodes:
        if node.op is Op.BOUND:
            pieces[node] = _variable(names[node])._replace(from_one=node in from_one, random=node in drawn)
        if bound := complex_quantifier(node):
            whole, body = bound
            pieces[node] = _over_complexes("forall", whole, pieces[body])
            continue
        shifted = node.op is Op.ADD and node.args[0] in from_one
        piece = pieces[node.args[0]] if shifted else _notation(node)(node, pieces)
        pieces[node] = piece if len(piece.text) <= LONGEST or node is root else Piece(r"(\cdots)")
    return pieces[root].text


PRINTERS["latex"] = latex


def _notation(node: Node) -> Notation:
    notation = OPERATORS[node.op].latex
    return call(notation) if isinstance(notation, str) else notation


def is_own_name(node: Node) -> bool:
    """Whether it is shown under a name that the spec gave it, and not one of the library's."""
    return node.op is Op.NAMED and bool(node.data.latex or node.data.key.startswith("user:"))


def names_in(roots: Iterable[Node]) -> list[Node]:
    """What the expressions show under a name of the spec's own, and what those definitions do, in the order of first
    use. One use of an operation stands for the others.
    """
    found: dict[object, Node] = {}
    pending = list(roots)
    for root in pending:
        for node in walk([root], shown):
            if is_own_name(node) and (what := node if node.data.latex else node.key) not in found:
                found[what] = node
                pending.append(node.args[0])
    return list(found.values())


def definition(named: Node) -> str:
    return rf"{latex(named)} \;:=\; {latex(named.args[0])}"


def definitions(roots: Iterable[Node]) -> list[str]:
    return list(dict.fromkeys(map(definition, names_in(roots))))


def lengths(shape: Sequence[Node]) -> str:
    return r" \times ".join(_fenced(latex(n)) if n.op in (Op.ADD, Op.SUB) else latex(n) for n in shape)


def space(shape: Sequence[Node], field: str = "R") -> str:
    return rf"\mathbb{{{field}}}" + f"^{{{lengths(shape)}}}" * bool(shape)


def subscripted(name: str, script: str) -> str:
    return _name(name).script("_", script).text


def matrix(rows: Sequence[Sequence[str]]) -> str:
    body = r" \\ ".join(" & ".join(f"{{{cell}}}" if cell.startswith("[") else cell for cell in row) for row in rows)
    if len(rows[0]) > MOST_COLUMNS:
        return rf"\left[\begin{{array}}{{{'c' * len(rows[0])}}} {body} \end{{array}}\right]"
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def _counted_from_one(root: Node, nodes: Sequence[Node]) -> set[Node]:
    """The indices of `entries` that occur only as `i + 1`, and so read better running from 1."""
    indices = {node.args[1] for node in nodes if node.op is Op.ENTRIES and node.args[1].data.level not in root.loose}
    shifted = set()
    for node in nodes:
        if node.op is Op.ADD and node.args[1].op is Op.CONST and node.args[1].data == 1:
            shifted.add(node.args[0])
        else:
            indices.difference_update(node.args[::2] if node.op is Op.ENTRIES else shown(node))
    return indices & shifted


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    if re.search(r"\\(frac|sum|prod|begin|binom|int_)", text):
        return rf"\left{left} {text} \right{right}"
    return f"{left} {text} {right}" if left.startswith("\\") else f"{left}{text}{right}"


def _name(source: str) -> Piece:
    top = outline(source)
    scripts = "".join(mark for mark in "_^" if mark in top.replace("'", "^"))
    return Piece(source, SUM if is_compound(top) else ATOM, scripts)


def _variable(name: str) -> Piece:
    """A part of a complex variable is shown as a function of the whole."""
    whole = whole_name(name)
    return _call(rf"\operatorname{{{name[:2]}}}", symbol(whole)) if whole else _name(symbol(name))


def _over_complexes(word: str, name: str, body: Piece) -> Piece:
    return Piece(rf"\{word}\, {symbol(name)} :\; {body.text}", CLAUSE)


def _call(function: str, *arguments: str) -> Piece:
    return Piece(function + _fenced(", ".join(arguments)))


def _operator(name: str) -> str:
    return rf"\mathrm{{{literal(name)}}}"


def _number(value: int | Fraction) -> Piece:
    if abs(value.numerator).bit_length() + value.denominator.bit_length() > LONGEST:
        return Piece(r"(\cdots)")
    size = abs(Fraction(value))
    text = str(size) if size.denominator == 1 else rf"\frac{{{size.numerator}}}{{{size.denominator}}}"
    return Piece(f"-{text}", NEGATIVE) if value < 0 else Piece(text, ATOM if size.denominator == 1 else FRACTION)


def _slashed(text: str) -> str:
    """A fraction of two numbers, for where it would be set too small."""
    return re.sub(r"^(-?)\\frac\{(\d+)\}\{(\d+)\}$", r"\1\2/\3", text)


def conjunction(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    """Inequalities that meet in one term are set as a chain."""
    parts: list[Piece] = []
    ending, chain = None, ""  # the greater side of the last part, if that is an inequality, and the part set ascending
    for part in node.args:
        inner = part.args[0] if part.key in (">=", ">") else part
        if inner.op not in (Op.LE, Op.LT):
            parts, ending = [*parts, pieces[part]], None
            continue
        less, more = inner.args
        link = f" {RELATIONS['<=' if inner.op is Op.LE else '<']} {pieces[more].within(MODULO)}"
        if less is ending:
            parts[-1] = Piece(chain := chain + link, COMPARISON)
        else:
            parts, chain = [*parts, pieces[part]], pieces[less].within(MODULO) + link
        ending = more
    return _infix(r"\;\wedge\;", BOTH, parts) if parts[1:] else parts[0] if parts else Piece(_operator("true"))


def _infix(sign: str, binds: int, parts: Sequence[Piece]) -> Piece:
    # A conjunction inside a disjunction is bracketed too: few readers know their precedence.
    inner = COMPARISON if binds in (EITHER, BOTH) else binds + 1
    return Piece(f" {sign} ".join(part.within(inner) for part in parts), binds)


def _juxtaposed(left: Piece, right: Piece, binds: int = PRODUCT) -> Piece:
    signed = left.binds == NEGATIVE and re.fullmatch(r"-[\w{}]+|-\\frac\{\d+\}\{\d+\}", left.text)
    first = left.text if signed else left.within(PRODUCT)
    second = right.text if right.binds == OPERATOR else right.within(PRODUCT)
    if second[0].isdigit() or (first[-1].isdigit() and second.startswith(r"\frac")):
        gap = r" \cdot "
    else:
        gap = r" \, " if second.startswith(r"\math") or re.search(r"\\mathit\{\w+\}$", first) else " "
    return Piece(first + gap + second, NEGATIVE if signed else OPERATOR if right.binds == OPERATOR else binds)


def matmul(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    left, right = _parts(node, pieces)
    if len(node.args[0].shape) == 2:
        return _juxtaposed(left, right)
    product = _juxtaposed(Piece(left.transposed, PRODUCT), Piece(right.within(PRODUCT), PRODUCT), TENSOR)
    if not node.shape:
        return product
    return _juxtaposed(right.script("^", r"\top"), left)._replace(row=product.text)


def entries(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    ranges = []
    while node.op is Op.ENTRIES:
        n, i, node = node.args
        index, end = pieces[i].text, pieces[n].text
        ranges.append(rf"1 \le {index} \le {end}" if pieces[i].from_one else rf"0 \le {index} < {end}")
    return Piece(_fenced(pieces[node].text, "[", "]")).script("_", r",\ ".join(ranges))


def table(node: Node, _: object) -> Piece:
    shape = node.data.shape
    if len(node.data.entries) > 144 or 0 in shape or len(shape) > 2:
        return Piece(r"[\text{constants}]").script("_", r" \times ".join(map(str, shape)))
    cells, columns = [_number(entry).text for entry in node.data.rationals()], shape[-1]
    if len(shape) == 1:
        return Piece(_fenced(", ".join(cells)))
    return Piece(matrix([cells[k : k + columns] for k in range(0, len(cells), columns)]))


def cases(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    texts = [part.text for part in _parts(node, pieces)]
    rows = [rf"{{{value}}} & \text{{if}}\ {guard}" for guard, value in zip(texts[:-1:2], texts[1::2], strict=True)]
    last = node.args[-1]
    if last.op is not Op.NEEDS or last.args[0] is not node.args[1]:
        rows.append(rf"{{{texts[-1]}}} & \text{{otherwise}}")
    return Piece(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", OPERATOR)


def _parts(node: Node, pieces: Mapping[Node, Piece]) -> list[Piece]:
    return [pieces[arg] for arg in shown(node)]


def _tensor(sign: str, parts: Sequence[Piece]) -> Piece:
    return Piece(f" {sign} ".join(part.within(FRACTION) for part in parts), TENSOR)


def call(function: str) -> Notation:
    return lambda node, pieces: _call(function, *(part.text for part in _parts(node, pieces)))


def entrywise(function: str) -> Notation:
    """The circle tells it from the function of a matrix."""

    def notation(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
        piece = call(function + r"^{\circ}" * (len(node.shape) == 2))(node, pieces)
        return piece._replace(binds=FRACTION) if function == r"\log" else piece  # log(x)^2 may be read as log(x^2)

    return notation


def infix(sign: str, binds: int, empty: str = "") -> Notation:
    return lambda node, pieces: _infix(sign, binds, _parts(node, pieces)) if node.args else Piece(_operator(empty))


def superscript(script: str) -> Notation:
    return lambda node, pieces: pieces[node.args[0]].script("^", script)


def form(template: str, binds: int = ATOM, within: Sequence[int] = (), fence: Sequence[str] = ()) -> Notation:
    """The template with #1, #2, ... for the arguments, each bracketed unless it binds as tightly as `within` says.

    What stands between < and > gets the brackets `fence`, which grow with it.
    """

    def notation(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
        tight = [part.within(n) for part, n in zip(_parts(node, pieces), [*within, *[CLAUSE] * 5], strict=False)]
        parts = [re.sub(r"#(\d)", lambda k: tight[int(k[1]) - 1], part) for part in re.split("[<>]", template)]
        return Piece(parts[0] + "".join(_fenced(inside, *fence) for inside in parts[1:2]), binds)

    return notation


def number(node: Node, _: object) -> Piece:
    return _number(node.data)


def name(node: Node, _: object) -> Piece:
    return _variable(node.name)


def reason(node: Node, _: object) -> Piece:
    return Piece(rf"\langle {_operator(node.data)} \rangle")


def negation(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    if node.args[0].op is Op.EQ or node.args[0].key == "complex:==":
        return _infix(r"\ne", COMPARISON, [pieces[side] for side in node.args[0].args[-2:]])
    return Piece(rf"\neg {pieces[node.args[0]].within(ATOM)}", COMPARISON)


def product(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    left, right = _parts(node, pieces)
    return _tensor(r"\odot", [left, right]) if all(arg.shape for arg in node.args) else _juxtaposed(left, right)


def quotient(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    top, bottom = _parts(node, pieces)
    if node.args[1].shape:
        return _tensor(r"\oslash", [top, bottom])
    return Piece(rf"\frac{{{_slashed(top.text)}}}{{{_slashed(bottom.text)}}}", FRACTION)


def power(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    """The circle tells an entrywise power from a matrix power."""
    base, exponent = _parts(node, pieces)
    return base.script("^", rf"\circ {exponent.within(PRODUCT)}" if node.shape else _slashed(exponent.text))


def index(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    array, i = _parts(node, pieces)
    if node.args[0].op is Op.INDEX and "_" in array.scripts:
        return array._replace(text=f"{array.text[:-1]},{i.text}}}")
    return array.script("_", i.text)


def applied(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    return _call(_derivative(node, pieces).text, pieces[node.args[1]].text)


def _derivative(call: Node, pieces: Mapping[Node, Piece]) -> Piece:
    f = pieces[call.args[0]]
    if call.data and not call.args[1].shape:
        return f.script("^", r"\prime" * call.data)
    return Piece(("", r"\nabla ", r"\nabla^{2} ")[call.data] + f.within(ATOM))


def mapping(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    if not (parts := pointwise(node)):
        return form(r"<#1 \mapsto #2>", fence="()")(node, pieces)
    pieces = dict(pieces)
    for part in parts:
        pieces[part] = (_derivative if part.op is Op.CALL else _notation(part))(part, pieces)
    return pieces[node.body]


def differentiable(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    f, x = _parts(node, pieces)
    return Piece(rf"{f.text}\ \text{{is {'twice ' * (node.data - 1)}differentiable at}}\ {x.text}", COMPARISON)


def argmin(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    """Also of a defined operation whose last operands are a function and a set."""
    f, over = node.args[-2:]
    below = "" if over.key == "space" else f"_{{{pieces[over].text}}}"
    return Piece(rf"\mathrm{{arg}}\,\min{below} {pieces[f].within(ATOM)}", OPERATOR)


def mean(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    variables, body = nested_means(node)
    condition = rf" \mid {', '.join(fixed)}" if (fixed := held_fixed(node, pieces)) else ""
    if event := event_of(body):
        return _call(r"\mathbb{P}", pieces[event].text + condition)
    if deviating := centred(node):
        arguments = ", ".join(pieces[part].text for part in dict.fromkeys(deviating))
        return _call(_operator("Var" if len(deviating) == 1 else "Cov"), arguments + condition)
    over = ", ".join(pieces[x].text for x in reversed(variables))
    return Piece(rf"\mathbb{{E}}_{{{over}}}" + _fenced(pieces[body].text + condition, "[", "]"))


def _of_laws(key: str, texts: Sequence[str]) -> Piece:
    laws, others = laws_in(key, texts)
    typeset = [*(law_latex(*law) for law in laws), *others]
    if "density" in key:
        applied = _call(f"p_{{{typeset[0]}}}", *typeset[1:])
        return Piece(rf"\log {applied.text}", FRACTION) if key.startswith("log_") else applied
    return _call(_operator("KL"), r" \,\Vert\, ".join(typeset)) if key.startswith("kl") else _call("H", *typeset)


def stack(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    if len(node.shape) != 2:
        return call("")(node, pieces)
    if all(row.op is Op.STACK for row in node.args):
        return Piece(matrix([[pieces[cell].text for cell in row.args] for row in node.args]))
    return Piece(matrix([[pieces[row].transposed] for row in node.args]))


def integral(node: Node, pieces: Mapping[Node, Piece], ends: Sequence[str] = ()) -> Piece:
    lo, hi, x, body = _parts(node, pieces)
    first, last = ends or (_slashed(lo.text), _slashed(hi.text))
    return Piece(rf"\int_{{{first}}}^{{{last}}} {body.within(OPERATOR)} \, \mathrm{{d}}{x.text}", OPERATOR)


def limit(node: Node, pieces: Mapping[Node, Piece], sided: bool = True) -> Piece:
    if found := open_ended(node):
        fold, (end, sign) = node.body, found
        return _notation(fold)(fold, {**pieces, fold.args[end]: Piece("-" * (sign < 0) + r"\infty")})
    (place, side), (t, body) = approach(node), _parts(node, pieces)
    to = (pieces[place].script("^", side) if sided else pieces[place]).text if place else side + r"\infty"
    return Piece(rf"\lim_{{{t.text} \to {to}}} {body.within(OPERATOR)}", OPERATOR)


def pair(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    if whole := complex_name(node):
        return _name(symbol(whole))
    (re, im), unit = node.args, Piece(r"\mathrm{i}")
    negative = im.op is Op.CONST and im.data < 0
    size = _number(abs(im.data)) if im.op is Op.CONST else pieces[im]
    imaginary = unit if size.text == "1" else _juxtaposed(size, unit)
    if re.op is Op.CONST and not re.data:
        return Piece(f"-{imaginary.text}", NEGATIVE) if negative else imaginary
    return Piece(f"{pieces[re].within(SUM)} {'-' if negative else '+'} {imaginary.within(OPERATOR)}", SUM)


def extreme(word: str) -> Notation:
    return form(rf"\{word}_{{#1 \le #3 \le #2}} #4", OPERATOR, [CLAUSE, CLAUSE, CLAUSE, OPERATOR])


def quantifier(word: str, over_a_range: bool) -> Notation:
    rest = r"#3 \in \{#1, \ldots, #2\} :\; #4" if over_a_range else r"#1 :\; #2"
    return form(rf"\{word}\, {rest}", CLAUSE)


def _conjugate(z: Piece) -> Piece:
    return Piece(rf"\overline{{{z.text}}}", row=z.script("^", "*").text)


def named(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    key, parts = node.data.key, _parts(node, pieces)
    texts = [part.text for part in parts]
    if node.data.latex:
        return _name(written(node.data.latex) or "{}")
    if key.startswith("slice:"):
        return Piece(parts[0].within(ATOM) + _fenced(", ".join(slice_keys(node, texts[1:])), "[", "]"))
    if is_draw(node):
        return parts[0]._replace(random=False)
    if key.startswith(OF_LAWS) or key in ("kl", "entropy"):
        return _of_laws(key, texts)
    match key:
        case _ if not key or key in SHOWN_AS_FIRST or key.startswith(CONSTANT):
            return parts[0]
        case "H":
            return parts[0].script("^", "*") if len(node.shape) != 1 else _conjugate(parts[0])
        case "conj":
            return _conjugate(parts[0])
        case "dft":
            return Piece(r"\mathcal{F}").script("_", texts[0])
        case "abs_squared" if len(node.shape) != 2:
            return Piece(_fenced(texts[0], r"\lvert", r"\rvert")).script("^", "2")
        case "abs_squared":
            return _call(_operator("abs"), texts[0]).script("^", r"\circ 2")
        case "floor" | "ceil":
            return Piece(_fenced(texts[0], rf"\l{key}", rf"\r{key}"))
        case "is_eigenvalue":
            return Piece(rf"{texts[0]}\ \text{{is an eigenvalue of}}\ {texts[1]}", COMPARISON)
        case "both_sides":
            return limit(node.args[1], pieces, sided=False)
        case "whole_line":
            return integral(node.args[1].body, pieces, (r"-\infty", r"\infty"))
        case "unbounded":
            growing, sign = unbounded(node)
            return Piece(rf"{limit(growing, pieces).text} = {sign}\infty", COMPARISON)
        case "Min" | "exists":
            [binder] = node.args[0].args
            if bound := complex_quantifier(binder):
                return _over_complexes(key, bound[0], pieces[bound[1].args[0]])
            body = pieces[binder.body.args[0]] if binder.body.args else _number(-binder.body.data)
            notation = extreme("min") if key == "Min" else quantifier(key, binder.op is Op.FORALL)
            return notation(binder, {**pieces, binder.body: body})
        case "abs" if len(node.shape) != 2:  # between bars, a matrix is its determinant
            return Piece(_fenced(texts[0], r"\lvert", r"\rvert"))
        case "norm" | "norm_power" | "norm_squared" | "p_norm" | "max_norm":
            bars = Piece(_fenced(texts[0], r"\lVert", r"\rVert"))
            if key in ("p_norm", "max_norm"):
                return bars.script("_", texts[1] if key == "p_norm" else r"\infty")
            bars = bars.script("_", "F") if len(node.args[1].shape) > 1 else bars
            return bars if key == "norm" else bars.script("^", texts[1] if texts[1:] else "2")
        case "sqrt" if len(node.shape) == 2:
            return parts[0].script("^", r"\circ 1/2")
        case "sqrt":
            return Piece(rf"\sqrt{{{texts[0]}}}", FRACTION)
        case "tanh" | "tan":
            return entrywise(f"\\{key}")(node, pieces)
        case "logdet":
            return _call(r"\log\det", texts[0])._replace(binds=FRACTION)
        case "eye":
            return Piece("I").script("_", texts[0])
        case "zeros" | "ones":
            shape = r" \times ".join(part.within(PRODUCT if parts[1:] else SUM) for part in parts)
            return Piece(rf"\mathbf{{{int(key == 'ones')}}}").script("_", shape)
        case "outer":
            return _juxtaposed(parts[0], Piece(parts[1].transposed, PRODUCT))
        case "matrix_power" | "real_power":
            return parts[0].script("^", _slashed(texts[1]))
        case "factorial":
            return Piece(f"{parts[0].within(ATOM)}!", FRACTION)
        case "binomial":
            return Piece(rf"\binom{{{texts[0]}}}{{{texts[1]}}}")
        case "concat" if texts[0] in ("0", "1") and len(node.shape) <= 2:
            return Piece(matrix([texts[1:]] if texts[0] == "1" else [[text] for text in texts[1:]]))
        case "hankel" | "pad" | "leaky_relu":
            return _call(f"{_operator('ReLU' if key == 'leaky_relu' else key)}_{{{texts[1]}}}", texts[0])
        case "grad":
            return Piece(rf"\nabla_{{{texts[1]}}} {parts[0].within(OPERATOR)}", OPERATOR)
        case "jacobian":
            return Piece(rf"\frac{{\partial {parts[0].within(ATOM)}}}{{\partial {parts[1].within(ATOM)}}}", FRACTION)
        case "minimizes":
            return Piece(rf"{texts[0]} \in {argmin(node, pieces).text}", COMPARISON)
        case "has_one_minimiser":
            return Piece(rf"{argmin(node, pieces).text}\ \text{{is one point}}", COMPARISON)
        case "subgradient":
            return Piece(rf"{texts[0]} \in " + _call(rf"\partial {parts[1].within(ATOM)}", texts[2]).text, COMPARISON)
        case "prox":
            return _call(rf"\mathrm{{prox}}_{{{_juxtaposed(parts[2], parts[0]).text}}}", texts[1])
        case "project":
            return _call(rf"\Pi_{{{texts[1]}}}", texts[0])
        case "space":
            return Piece(space(node.shape), ATOM, "^" * bool(node.shape))
        case "ball":
            return _call(rf"\mathbb{{B}}^{{{texts[0]}}}", "0", texts[1])
        case "simplex":
            return Piece(r"\Delta").script("_", latex(node.shape[0]))
        case "box" if node.args[1].op is Op.MUL and node.args[1].args[1].key == "ones" and not node.args[2].shape:
            low, ones = node.args[1].args
            shape = r" \times ".join(pieces[n].text for n in ones.args[1:])
            return Piece(_fenced(f"{pieces[low].text}, {texts[1]}", "[", "]")).script("^", shape)
        case "box":
            return Piece(_fenced(", ".join(texts), "[", "]"))
        case _ if key in _CLASSES:
            if key == "monotone" and node.args[2].op is Op.CONST and not node.args[2].data:
                return Piece(rf"{texts[0]}\ \text{{is monotone}}", COMPARISON)
            constant = "".join(part.within(FRACTION) for part in parts[1:])
            return Piece(rf"{texts[0]}\ \text{{is}}\ {constant}\text{{{_CLASSES[key]}}}", COMPARISON)
        case "off_kinks":
            return Piece(r"\text{off the kinks of}\ " + ", ".join(texts), COMPARISON)
    if key in _INFIX or key in _TENSORS:
        return _infix(*_INFIX[key], parts) if key in _INFIX else _tensor(_TENSORS[key], parts)
    if key in _PROPERTIES:
        return Piece(f"{parts[0].within(SUM)} {_PROPERTIES[key]}", COMPARISON)
    return _call(_FUNCTIONS.get(key) or _operator(_SPELLED.get(key, key.removeprefix("user:"))), *texts)
