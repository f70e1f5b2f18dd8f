"""Expressions as LaTeX, much as a paper would print them. It needs amsmath and amssymb."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from lemmata.language.core.node import BINDS, Node, Op, walk
from lemmata.language.printing.symbols import literal, outline, symbol, written
from lemmata.language.printing.text import index_names, is_compound, shown, slice_keys

# How tightly a piece binds. An OPERATOR, such as a sum over an index, takes in all the factors to its right.
CLAUSE, EITHER, BOTH, COMPARISON, MODULO, SUM, NEGATIVE, OPERATOR, TENSOR, PRODUCT, FRACTION, ATOM = range(12)
LONGEST = 4_000  # a shared graph written as a tree can be exponentially long
MOST_COLUMNS = 10  # amsmath's limit for a matrix

RELATIONS = {"==": "=", "!=": r"\ne", "<=": r"\le", "<": "<", ">=": r"\ge", ">": ">"}
_INFIX = {
    "eq": ("=", COMPARISON), "le": (r"\le", COMPARISON), "lt": ("<", COMPARISON), ">=": (r"\ge", COMPARISON),
    ">": (">", COMPARISON), "or": (r"\;\vee\;", EITHER),
    "implies": (r"\;\Rightarrow\;", CLAUSE), "iff": (r"\;\Leftrightarrow\;", CLAUSE),
}  # fmt: skip
_TENSORS = {"kron": r"\otimes", "conv": r"\circledast", "mul": r"\odot", "div": r"\oslash"}
_FUNCTIONS = {
    "det": r"\det", "exp": r"\exp", "log": r"\log", "maximum": r"\max", "minimum": r"\min",
    "eigenvalues": r"\lambda", "lambda_min": r"\lambda_{\min}", "lambda_max": r"\lambda_{\max}",
    "singular_values": r"\sigma", "sigma_min": r"\sigma_{\min}", "sigma_max": r"\sigma_{\max}",
}  # fmt: skip
_SPELLED = {"step": "mask", "trace": "tr", "relu": "ReLU", "diagonal": "diag", "cofactors": "cof"}
_SUPERSCRIPTS = {"transpose": r"\top", "inv": "-1", "pinv": "+", "sqrtm": "1/2"}
_PROPERTIES = {
    "psd": r"\succeq 0", "pd": r"\succ 0", "symmetric": r"\ \text{is symmetric}",
    "orthogonal": r"\ \text{is orthogonal}", "invertible": r"\ \text{is invertible}",
}  # fmt: skip
_OPERATORS = {"sum": r"\sum", "product": r"\prod", "max": r"\max", "Min": r"\min"}
_OVER_REGIONS = {"lipschitz": "Lip", "gain": "gain", "linear_maps": "maps", "region_max": "regionmax"}


class _Piece(NamedTuple):
    text: str
    binds: int = ATOM
    scripts: str = ""  # which of `_` and `^` it already carries
    row: str = ""  # a vector's transpose, where that has a form of its own

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else _fenced(self.text)

    def script(self, mark: str, script: str) -> _Piece:
        bare = self.binds == ATOM and mark not in self.scripts and (mark == "^" or not self.scripts)
        text, scripts = (self.text, self.scripts) if bare else (_fenced(self.text), "")
        return _Piece(f"{text}{mark}{{{script}}}", ATOM, scripts + mark)

    @property
    def transposed(self) -> str:
        return self.row or self.script("^", r"\top").text


def latex(root: Node) -> str:
    nodes = list(walk([root], shown))
    names, from_one = index_names(root), _counted_from_one(root, nodes)
    pieces: dict[Node, _Piece] = {}
    for node in nodes:
        if node.op is Op.BOUND:
            piece = _name(symbol(node.name or names[node.data.level]))
        elif node.op is Op.ADD and node.args[0] in from_one:
            piece = pieces[node.args[0]]
        elif node.op is Op.ENTRIES:
            piece = _entries(node, pieces, from_one)
        else:
            piece = _piece(node, pieces)
        pieces[node] = piece if len(piece.text) <= LONGEST or node is root else _Piece(r"(\cdots)")
    return pieces[root].text


def names_in(roots: Iterable[Node]) -> list[Node]:
    """What the expressions show under a name of the spec's own, and what those definitions do, in the order of first
    use. One use of an operation stands for the others.
    """
    found: dict[object, Node] = {}
    pending = list(roots)
    for root in pending:
        for node in walk([root], shown):
            own = node.op is Op.NAMED and (node.data.latex or node.key.startswith("user:"))
            if own and (what := node if node.data.latex else node.key) not in found:
                found[what] = node
                pending.append(node.args[0])
    return list(found.values())


def definition(named: Node) -> str:
    return rf"{latex(named)} \;:=\; {latex(named.args[0])}"


def definitions(roots: Iterable[Node]) -> list[str]:
    return list(dict.fromkeys(map(definition, names_in(roots))))


def declaration(leaf: Node) -> str:
    """What a size, a variable or a random vector ranges over."""
    name = symbol(leaf.name)
    if leaf.op is Op.SIZE:
        least, most = leaf.data.min, leaf.data.max
        return rf"{name} \ge {least}" if most is None else rf"{least} \le {name} \le {most}"
    if leaf.op is Op.LAW and leaf.data.family == "gaussian":
        return rf"{name} \sim \mathcal{{N}}(0, {latex(leaf.args[1])})"
    lengths = r" \times ".join(_fenced(latex(n)) if n.op in (Op.ADD, Op.SUB) else latex(n) for n in leaf.shape)
    space = rf"\mathbb{{R}}^{{{lengths}}}" if lengths else r"\mathbb{R}"
    if leaf.op is Op.LAW:
        law = "any symmetric law" if leaf.data.family == "symmetric" else "any law"
        return rf"{name} \sim \text{{{law} on}}\ {space}"
    return rf"{name} \in {space}"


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
    if re.search(r"\\(frac|sum|prod|begin|binom)", text):
        return rf"\left{left} {text} \right{right}"
    return f"{left} {text} {right}" if left.startswith("\\") else f"{left}{text}{right}"


def _name(source: str) -> _Piece:
    top = outline(source)
    scripts = "".join(mark for mark in "_^" if mark in top.replace("'", "^"))
    return _Piece(source, SUM if is_compound(top) else ATOM, scripts)


def _call(function: str, *arguments: str) -> _Piece:
    return _Piece(function + _fenced(", ".join(arguments)))


def _operator(name: str) -> str:
    return rf"\mathrm{{{literal(name)}}}"


def _number(value: int | Fraction) -> _Piece:
    if abs(value.numerator).bit_length() + value.denominator.bit_length() > LONGEST:
        return _Piece(r"(\cdots)")
    size = abs(Fraction(value))
    text = str(size) if size.denominator == 1 else rf"\frac{{{size.numerator}}}{{{size.denominator}}}"
    return _Piece(f"-{text}", NEGATIVE) if value < 0 else _Piece(text, ATOM if size.denominator == 1 else FRACTION)


def _slashed(text: str) -> str:
    """A fraction of two numbers, for where it would be set too small."""
    return re.sub(r"^(-?)\\frac\{(\d+)\}\{(\d+)\}$", r"\1\2/\3", text)


def _conjunction(node: Node, pieces: dict[Node, _Piece]) -> _Piece:
    """Inequalities that meet in one term are set as a chain."""
    parts: list[_Piece] = []
    ending, chain = None, ""  # the greater side of the last part, if that is an inequality, and the part set ascending
    for part in node.args:
        inner = part.args[0] if part.key in (">=", ">") else part
        if inner.op not in (Op.LE, Op.LT):
            parts, ending = [*parts, pieces[part]], None
            continue
        less, more = inner.args
        link = f" {_INFIX[inner.op][0]} {pieces[more].within(MODULO)}"
        if less is ending:
            parts[-1] = _Piece(chain := chain + link, COMPARISON)
        else:
            parts, chain = [*parts, pieces[part]], pieces[less].within(MODULO) + link
        ending = more
    return _infix(r"\;\wedge\;", BOTH, parts) if parts[1:] else parts[0]


def _infix(sign: str, binds: int, parts: Sequence[_Piece]) -> _Piece:
    # A conjunction inside a disjunction is bracketed too: few readers know their precedence.
    inner = COMPARISON if binds in (EITHER, BOTH) else binds + 1
    return _Piece(f" {sign} ".join(part.within(inner) for part in parts), binds)


def _juxtaposed(left: _Piece, right: _Piece, binds: int = PRODUCT) -> _Piece:
    signed = left.binds == NEGATIVE and re.fullmatch(r"-[\w{}]+|-\\frac\{\d+\}\{\d+\}", left.text)
    first = left.text if signed else left.within(PRODUCT)
    second = right.text if right.binds == OPERATOR else right.within(PRODUCT)
    if second[0].isdigit() or (first[-1].isdigit() and second.startswith(r"\frac")):
        gap = r" \cdot "
    else:
        gap = r" \, " if second.startswith(r"\math") or re.search(r"\\mathit\{\w+\}$", first) else " "
    return _Piece(first + gap + second, NEGATIVE if signed else OPERATOR if right.binds == OPERATOR else binds)


def _matmul(node: Node, left: _Piece, right: _Piece) -> _Piece:
    if len(node.args[0].shape) == 2:
        return _juxtaposed(left, right)
    product = _juxtaposed(_Piece(left.transposed, PRODUCT), _Piece(right.within(PRODUCT), PRODUCT), TENSOR)
    if not node.shape:
        return product
    return _juxtaposed(right.script("^", r"\top"), left)._replace(row=product.text)


def _entries(node: Node, pieces: dict[Node, _Piece], from_one: set[Node]) -> _Piece:
    ranges = []
    while node.op is Op.ENTRIES:
        n, i, node = node.args
        index, end = pieces[i].text, pieces[n].text
        ranges.append(rf"1 \le {index} \le {end}" if i in from_one else rf"0 \le {index} < {end}")
    return _Piece(_fenced(pieces[node].text, "[", "]")).script("_", r",\ ".join(ranges))


def _table(node: Node) -> _Piece:
    shape = node.data.shape
    if len(node.data.entries) > 144 or 0 in shape or len(shape) > 2:
        return _Piece(r"[\text{constants}]").script("_", r" \times ".join(map(str, shape)))
    cells, columns = [_number(entry).text for entry in node.data.rationals()], shape[-1]
    if len(shape) == 1:
        return _Piece(_fenced(", ".join(cells)))
    return _Piece(matrix([cells[k : k + columns] for k in range(0, len(cells), columns)]))


def _cases(node: Node, texts: Sequence[str]) -> _Piece:
    rows = [rf"{{{value}}} & \text{{if}}\ {guard}" for guard, value in zip(texts[:-1:2], texts[1::2], strict=True)]
    last = node.args[-1]
    if last.op is not Op.NEEDS or last.args[0] is not node.args[1]:
        rows.append(rf"{{{texts[-1]}}} & \text{{otherwise}}")
    return _Piece(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", OPERATOR)


def _binder(what: str, texts: Sequence[str], body: _Piece) -> _Piece:
    """`texts` holds the bounds, if there are any, and then the bound variable."""
    *bounds, variable = texts
    if what in _OPERATORS:
        lo, hi = bounds
        limits = (
            f"_{{{variable}={lo}}}^{{{hi}}}" if what in ("sum", "product") else rf"_{{{lo} \le {variable} \le {hi}}}"
        )
        return _Piece(f"{_OPERATORS[what]}{limits} {body.within(OPERATOR)}", OPERATOR)
    if what in _OVER_REGIONS:
        return _call(f"{_operator(_OVER_REGIONS[what])}_{{{variable}}}", body.text)
    among = rf" \in \{{{bounds[0]}, \ldots, {bounds[1]}\}}" if bounds else ""
    return _Piece(rf"\{what.removesuffix('_real')}\, {variable}{among} :\; {body.text}", CLAUSE)


def _piece(node: Node, pieces: dict[Node, _Piece]) -> _Piece:
    parts = [pieces[arg] for arg in shown(node)]
    texts = [part.text for part in parts]
    match node.op:
        case Op.CONST:
            return _number(node.data)
        case Op.SIZE | Op.VAR | Op.LAW:
            return _name(symbol(node.name))
        case Op.PI:
            return _Piece(r"\pi")
        case Op.MISFIT | Op.UNKNOWN:
            return _Piece(rf"\langle {_operator(node.data)} \rangle")
        case Op.TABLE:
            return _table(node)
        case Op.NEEDS | Op.FIT | Op.RANDOM:
            return parts[0]
        case Op.NAMED:
            return _named(node, parts, pieces)
        case Op.AND | Op.OR if not parts:
            return _Piece(_operator("true" if node.op is Op.AND else "false"))
        case Op.AND:
            return _conjunction(node, pieces)
        case Op.NOT if node.args[0].op is Op.EQ:
            return _infix(r"\ne", COMPARISON, [pieces[side] for side in node.args[0].args])
        case Op.NOT:
            return _Piece(rf"\neg {parts[0].within(ATOM)}", COMPARISON)
        case Op.ADD | Op.SUB:
            return _Piece(
                f"{parts[0].within(SUM)} {'+' if node.op is Op.ADD else '-'} {parts[1].within(OPERATOR)}", SUM
            )
        case Op.NEG:
            return _Piece(f"-{parts[0].within(OPERATOR)}", NEGATIVE)
        case Op.MUL if not all(arg.shape for arg in node.args):
            return _juxtaposed(parts[0], parts[1])
        case Op.DIV if not node.args[1].shape:
            return _Piece(rf"\frac{{{_slashed(texts[0])}}}{{{_slashed(texts[1])}}}", FRACTION)
        case Op.FLOORDIV:
            return _Piece(_fenced(rf"\frac{{{texts[0]}}}{{{texts[1]}}}", r"\lfloor", r"\rfloor"))
        case Op.MOD:
            return _Piece(rf"{parts[0].within(PRODUCT)} \bmod {parts[1].within(PRODUCT)}", MODULO)
        case Op.POW:
            # The circle tells an entrywise power from a matrix power.
            return parts[0].script("^", rf"\circ {parts[1].within(PRODUCT)}" if node.shape else _slashed(texts[1]))
        case Op.MATMUL:
            return _matmul(node, *parts)
        case Op.INDEX if node.args[0].op is Op.INDEX and "_" in parts[0].scripts:
            return parts[0]._replace(text=f"{texts[0][:-1]},{texts[1]}}}")
        case Op.INDEX:
            return parts[0].script("_", texts[1])
        case Op.STACK if len(node.shape) == 2 and all(arg.op is Op.STACK for arg in node.args):
            return _Piece(matrix([[pieces[cell].text for cell in row.args] for row in node.args]))
        case Op.STACK if len(node.shape) == 2:
            return _Piece(matrix([[part.transposed] for part in parts]))
        case Op.STACK:
            return _call("", *texts)
        case Op.CASES:
            return _cases(node, texts)
        case Op.EXPECTATION:
            return _Piece(rf"\mathbb{{E}}_{{{texts[1]}}}" + _fenced(texts[2], "[", "]"))
        case Op.RECURRENCE:
            first, n, previous, t, step = texts
            rule = rf"{first};\ {previous} \mapsto {step}\ \text{{for}}\ {t} = 1, \ldots, {n}"
            return _Piece(_fenced(rule, "[", "]"))
        case op if op in BINDS:
            return _binder(op.value, texts[:-1], parts[-1])
        case op:
            return _applied(op.value, parts)


def _applied(what: str, parts: Sequence[_Piece]) -> _Piece:
    """A primitive or a defined operation whose look depends on its name alone."""
    if what in _INFIX:
        return _infix(*_INFIX[what], parts)
    if what in _TENSORS:
        return _Piece(f" {_TENSORS[what]} ".join(part.within(FRACTION) for part in parts), TENSOR)
    if what in _SUPERSCRIPTS:
        return parts[0].script("^", _SUPERSCRIPTS[what])
    if what in _PROPERTIES:
        return _Piece(f"{parts[0].within(SUM)} {_PROPERTIES[what]}", COMPARISON)
    function = _FUNCTIONS.get(what) or _operator(_SPELLED.get(what, what.removeprefix("user:")))
    return _call(function, *(part.text for part in parts))


def _named(node: Node, parts: list[_Piece], pieces: dict[Node, _Piece]) -> _Piece:
    key, texts = node.key, [part.text for part in parts]
    if node.data.latex:
        return _name(written(node.data.latex) or "{}")
    if key.startswith("slice:"):
        return _Piece(parts[0].within(ATOM) + _fenced(", ".join(slice_keys(node, texts[1:])), "[", "]"))
    match key:
        case "" | "whole":
            return parts[0]
        case "Min" | "exists":
            [binder] = node.args[0].args
            body = pieces[binder.body.args[0]] if binder.body.args else _number(-binder.body.data)
            return _binder(key, [pieces[arg].text for arg in binder.args[:-1]], body)
        case "abs":
            return _Piece(_fenced(texts[0], r"\lvert", r"\rvert"))
        case "norm" | "norm_power" | "p_norm" | "max_norm":
            bars = _Piece(_fenced(texts[0], r"\lVert", r"\rVert"))
            if key in ("p_norm", "max_norm"):
                return bars.script("_", texts[1] if key == "p_norm" else r"\infty")
            bars = bars.script("_", "F") if len(node.args[1].shape) > 1 else bars
            return bars.script("^", texts[1]) if key == "norm_power" else bars
        case "sqrt":
            return _Piece(rf"\sqrt{{{texts[0]}}}", FRACTION)
        case "eye":
            return _Piece("I").script("_", texts[0])
        case "zeros" | "ones":
            lengths = r" \times ".join(part.within(PRODUCT if parts[1:] else SUM) for part in parts)
            return _Piece(rf"\mathbf{{{int(key == 'ones')}}}").script("_", lengths)
        case "outer":
            return _juxtaposed(parts[0], _Piece(parts[1].transposed, PRODUCT))
        case "matrix_power":
            return parts[0].script("^", texts[1])
        case "factorial":
            return _Piece(f"{parts[0].within(ATOM)}!", FRACTION)
        case "binomial":
            return _Piece(rf"\binom{{{texts[0]}}}{{{texts[1]}}}")
        case "concat" if texts[0] in ("0", "1") and len(node.shape) <= 2:
            return _Piece(matrix([texts[1:]] if texts[0] == "1" else [[text] for text in texts[1:]]))
        case "hankel" | "pad" | "leaky_relu":
            return _call(f"{_operator('ReLU' if key == 'leaky_relu' else key)}_{{{texts[1]}}}", texts[0])
        case "grad":
            return _Piece(rf"\nabla_{{{texts[1]}}} {parts[0].within(OPERATOR)}", OPERATOR)
        case "jacobian":
            return _Piece(rf"\frac{{\partial {parts[0].within(ATOM)}}}{{\partial {parts[1].within(ATOM)}}}", FRACTION)
        case "off_kinks":
            return _Piece(r"\text{off the kinks of}\ " + ", ".join(texts), COMPARISON)
    return _applied(key, parts)
