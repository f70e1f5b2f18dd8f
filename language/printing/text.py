"""Expressions as text, much as a spec would write them. Each primitive's record has its notation, made from these."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from lemmata.language.core.construct import make
from lemmata.language.core.digits import digits
from lemmata.language.core.laws import OF_LAWS, is_draw
from lemmata.language.core.names import CONSTANT, complex_name, part_names, whole_name
from lemmata.language.core.node import LIMITS, PRINTERS, Kind, Node, Op, walk
from lemmata.language.core.operator import OPERATORS
from lemmata.language.printing.laws import event_of, law_text, laws_in, nested_means

# How tightly a piece of text binds, as in Python. SPACED is a product too, but `n // 2*m` would be misread.
COMPARISON, EITHER, BOTH, SUM, SPACED, PRODUCT, UNARY, POWER, ATOM = range(9)
LONGEST = 2_000  # a shared graph written as a tree can be exponentially long

_LEAVES = (Op.SIZE, Op.VAR, Op.LAW, Op.FUNCTION, Op.BOUND)
_SPELLED = {"diagonal": "diag", "p_norm": "norm", "real_power": "matrix_power"}
APPROACHES = {"from_above": "+", "from_below": "-", "falling": ""}
SHOWN_AS_FIRST = ("whole", "as_real", "indices", *APPROACHES)  # the defined operations that print as their operand
# From a name in LaTeX to plain text, in this order.
_UNTYPESET = {
    r"\\(math[a-z]+|text[a-z]*|operatorname|boldsymbol|left|right)(?![a-zA-Z])": "",
    r"\\(?:wide)?(tilde|hat|bar|dot)(?![a-zA-Z]) *(\{[^{}]*\}|\\[a-zA-Z]+|\w)": r"\2_\1",
    r"\\frac\{([^{}]*)\}\{([^{}]*)\}": r"(\1)/(\2)",
    r"\\[,;:!]": " ",
    r"(?<!\\)\$|[\\{}]": "",
}


class Piece(NamedTuple):
    text: str
    binds: int = ATOM
    random: bool = False  # it is the variable of a mean

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else f"({self.text})"


# A node's text, given that of every node under it.
Notation = Callable[[Node, Mapping[Node, Piece]], Piece]


def shown(node: Node) -> Sequence[Node]:
    """The arguments that a reader sees: a defined operation's operands rather than its definition."""
    if is_draw(node):
        return node.args[1:2]
    if node.op is Op.NAMED:
        return node.args[1:] if node.args[1:] or node.data.latex else node.args
    if node.op in (Op.NEEDS, Op.FIT):
        return node.args[:1]
    return () if node.op in (Op.VAR, Op.LAW, Op.COPIES, Op.FUNCTION, Op.BOUND, Op.UNKNOWN) else node.args


def index_names(root: Node) -> dict[int, str]:
    """A letter for each level of bound variable, outermost first, that none of the variables has."""
    nodes = list(walk([root], shown))
    taken = {whole_name(node.name) or node.name for node in nodes if node.op in _LEAVES}
    levels = sorted({node.data.level for node in nodes if node.op is Op.BOUND and not node.name}, reverse=True)
    limits = (unbounded(node)[0] if node.key == "unbounded" else node for node in nodes)
    ends = {node.bound[0].data.level for node in limits if open_ended(node)}  # they are shown as an infinity
    levels.sort(key=ends.__contains__)
    imaginary = any(node.kind is Kind.COMPLEX for node in nodes)  # i and j would then read as the imaginary unit
    letters = [letter for letter in "ijklstuvab"[2 * imaginary :] if letter not in taken]
    return {level: letters[k] if k < len(letters) else f"i_{k}" for k, level in enumerate(levels)}


def bound_names(root: Node) -> dict[Node, str]:
    """A name for each bound variable. Among functions a state is no index, and an argument hides no other variable."""
    nodes, letters = list(walk([root], shown)), index_names(root)
    names = {node: node.name or letters[node.data.level] for node in nodes if node.op is Op.BOUND}
    integrated = dict.fromkeys(node.bound[0] for node in reversed(nodes) if node.op is Op.INTEGRAL)
    used = {whole_name(node.name) or node.name for node in nodes if node.op in _LEAVES}
    used |= {names[x] for x in names if x.data.integer}
    spare = dict(zip(integrated, (letter for letter in "xtsuyz" if letter not in used), strict=False))
    growing = dict.fromkeys(node.bound[0] for node in nodes if node.op is Op.LIMIT and not open_ended(node))
    spare |= zip(growing, (letter for letter in "nmNT" if letter not in used), strict=False)
    if any(node.kind is Kind.FUNCTION for node in nodes):
        taken = {*spare.values(), *names.values(), *(node.name for node in nodes if node.op in _LEAVES)}
        unnamed = (node for node in names if not node.name and not node.data.integer)
        names |= zip(unnamed, (letter for letter in "xzwyuv" if letter not in taken), strict=False)
        for node in (node for node in nodes if node.op is Op.LAMBDA):
            others = (each for each in walk([node.body], shown) if each.op in _LEAVES and each is not node.bound[0])
            names[node.bound[0]] += "'" * any(each.name == names[node.bound[0]] for each in others)
    return names | spare


def text(root: Node, outer: Mapping[Node, str] | None = None) -> str:
    """`outer` has the names that a term around this one gives to bound variables."""
    names = {**bound_names(root), **(outer or {})}
    pieces: dict[Node, Piece] = {}
    nodes = list(walk([root], shown))
    drawn = {node.bound[0] for node in nodes if node.op is Op.EXPECTATION}
    for node in nodes:
        if node.op is Op.BOUND:
            pieces[node] = Piece(names[node], random=node in drawn)
        if node.op in (Op.VAR, Op.BOUND) and (whole := whole_name(node.name)):  # a part of a complex variable
            piece = _call("real" if node.name == part_names(whole)[0] else "imag", whole)
        elif bound := complex_quantifier(node):
            piece = _call("forall", bound[0], pieces[bound[1]].text)
        else:
            piece = _notation(node)(node, pieces)
        pieces[node] = piece if len(piece.text) <= LONGEST else piece._replace(text=piece.text[:LONGEST] + "…")
    return pieces[root].text


PRINTERS["text"] = text


def _notation(node: Node) -> Notation:
    notation = OPERATORS[node.op].text
    return call(notation) if isinstance(notation, str) else notation


def complex_quantifier(node: Node) -> tuple[str, Node] | None:
    """The variable's name and the body, if the node is a `forall` over both parts of a complex variable."""
    if node.op is not Op.FORALL_REAL or node.body.op is not Op.FORALL_REAL:
        return None
    names = node.bound[0].name, node.body.bound[0].name
    return (whole, node.body.body) if names == part_names(whole := whole_name(names[0])) else None


def plain_name(latex: str) -> str:
    r"""A name without its typesetting: `\tilde{\Psi}^{2}` is `Psi_tilde^2`."""
    for pattern, replacement in _UNTYPESET.items():
        latex = re.sub(pattern, replacement, latex)
    return " ".join(latex.split())


def is_compound(name: str) -> bool:
    """Whether a name such as `a+b` needs brackets inside a product."""
    return bool(re.search(r"(?<![\^_])[-+=<>,/]", re.sub(r"\([^()]*\)", "", name)))


def _call(function: str, *arguments: str) -> Piece:
    return Piece(f"{function}({', '.join(arguments)})")


def _infix(symbol: str, binds: int, parts: Sequence[Piece]) -> Piece:
    first, *rest = parts
    tighter = UNARY if binds == SPACED else binds + 1
    return Piece(symbol.join([first.within(binds), *(part.within(tighter) for part in rest)]), binds)


def _texts(node: Node, pieces: Mapping[Node, Piece]) -> list[str]:
    return [pieces[arg].text for arg in shown(node)]


def call(function: str) -> Notation:
    return lambda node, pieces: _call(function, *_texts(node, pieces))


def infix(symbol: str, binds: int, empty: str = "") -> Notation:
    return lambda node, pieces: _infix(symbol, binds, [pieces[arg] for arg in node.args]) if node.args else Piece(empty)


def form(template: str, binds: int = ATOM, within: Sequence[int] = ()) -> Notation:
    """The template with a `{}` for each argument that is shown, and `within` says how tightly each must bind.

    `{node}` is the node itself, as in `{node.name}`.
    """

    def notation(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
        tight = [pieces[arg].within(n) for arg, n in zip(node.args, within, strict=False)]
        return Piece(template.format(*tight or _texts(node, pieces), node=node), binds)

    return notation


def number(node: Node, _: object) -> Piece:
    if len(written := digits(node.data)) > 4300:  # as many as Python prints
        written = f"<{written[:8]}…{written[-8:]}, {len(written):,} digits>"
    return Piece(written, PRODUCT if node.data.denominator > 1 else UNARY if node.data < 0 else ATOM)


def negation(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    if node.args[0].op is Op.EQ or node.args[0].key == "complex:==":
        return _infix(" != ", COMPARISON, [pieces[side] for side in node.args[0].args[-2:]])
    return Piece("~" + pieces[node.args[0]].within(UNARY), UNARY)


def index(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    array, i = (pieces[arg] for arg in node.args)
    return Piece(f"{array.text[:-1]}, {i.text}]" if node.args[0].op is Op.INDEX else f"{array.within(ATOM)}[{i.text}]")


def applied(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    return _call(_derivative(node, pieces).within(ATOM), pieces[node.args[1]].text)


def _derivative(call: Node, pieces: Mapping[Node, Piece]) -> Piece:
    return Piece(pieces[call.args[0]].within(ATOM) + ("", ".grad", ".hessian")[call.data])


def pointwise(function: Node) -> list[Node]:
    """The parts of a body that use the argument, innermost first, if it is like `f + 2*h` or `f.grad`. Else none."""
    [x] = function.bound
    parts = [node for node in walk([function.body], shown) if x.data.level in node.loose and node is not x]
    calls = [node for node in parts if node.op is Op.CALL and node.args[1] is x and node.args[0] not in parts]
    arithmetic = (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.NEG)
    return parts if all(node in calls or (node.op in arithmetic and x not in node.args) for node in parts) else []


def mapping(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    if not (parts := pointwise(node)):
        return call("function")(node, pieces)
    pieces = dict(pieces)
    for part in parts:
        pieces[part] = (_derivative if part.op is Op.CALL else _notation(part))(part, pieces)
    return pieces[node.body]


def differentiable(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    return _call("twice_" * (node.data - 1) + "differentiable_at", *_texts(node, pieces))


def minimiser(function: str) -> Notation:
    """For an operation whose last argument is a set, which goes unsaid if it is the whole space."""

    def notation(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
        *texts, over = _texts(node, pieces)
        return _call(function, *texts, *([] if node.args[-1].key == "space" else [f"over={over}"]))

    return notation


def held_fixed(mean: Node, pieces: Mapping[Node, Any]) -> list[str]:
    """The random variables of outer means on which this one is conditional."""
    outer = (node for node in walk([mean], shown) if node.op is Op.BOUND and node.data.level in mean.loose)
    return [pieces[node].text for node in outer if pieces[node].random]


def centred(mean: Node) -> Sequence[Node]:
    """The u of a mean of (u − E u)², or the u and v of one of (u − E u)(v − E v). Else nothing."""
    variables, body = nested_means(mean)
    square = body.op is Op.POW and body.args[1].op is Op.CONST and body.args[1].data == 2
    scalars = body.op is Op.MUL and not all(arg.shape for arg in body.args)
    gaps = body.args[:1] if square else body.args[-2:] if scalars or body.key == "outer" else ()
    own = {variable.data.level for variable in variables}
    for gap in gaps:
        if gap.op is not Op.SUB or gap.args[1].op is not Op.EXPECTATION or not own.isdisjoint(gap.args[1].loose):
            return ()
        inner, averaged = nested_means(gap.args[1])
        used = sorted(x.name for x in variables if x.data.level in gap.args[0].loose)
        if sorted(x.name for x in inner) != used or text(averaged) != text(gap.args[0]):
            return ()
    return [gap.args[0] for gap in gaps]


def mean(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    _, body = nested_means(node)
    fixed, function, parts = held_fixed(node, pieces), "expectation", [body]
    if event := event_of(body):
        function, parts = "probability", [event]
    elif deviating := centred(node):
        function, parts = "variance" if len(deviating) == 1 else "covariance", [*dict.fromkeys(deviating)]
    given = [f"given={fixed[0]}" if len(fixed) == 1 else f"given=[{', '.join(fixed)}]"] if fixed else []
    return _call(function, *(pieces[part].text for part in parts), *given)


def open_ended(limit: Node) -> tuple[int, int] | None:
    """For a limit that is a series, a product or an integral: which end is infinite, and its sign."""
    if limit.op not in LIMITS or (fold := limit.body).op not in (Op.SUM, Op.PRODUCT, Op.INTEGRAL):
        return None
    [t], (lo, hi) = limit.bound, fold.unbound
    if t.data.level in fold.body.loose:
        return None
    if hi is t and t.data.level not in lo.loose:
        return 1, 1
    return (0, -1) if lo.op is Op.NEG and lo.args[0] is t and t.data.level not in hi.loose else None


def approach(limit: Node) -> tuple[Node | None, str]:
    """Where a limit's variable goes, as it was written: a number and a side, or None and the sign of an infinity."""
    [t] = limit.bound
    for node in walk([limit.body], shown):
        if node.key in APPROACHES and node.args[1] is t:
            return (node.args[2], APPROACHES[node.key]) if node.args[2:] else (None, "-")
    return None, ""


def limit(node: Node, pieces: Mapping[Node, Piece], sided: bool = True) -> Piece:
    if found := open_ended(node):
        texts = _texts(node.body, pieces)
        texts[found[0]] = "-" * (found[1] < 0) + "inf"
        name = "integral" if node.body.op is Op.INTEGRAL else node.body.op.capitalize()
        return _call(name, *texts[:2], f"lambda {texts[2]}: {texts[3]}")
    (end, sign), (t, body) = approach(node), _texts(node, pieces)
    to = [f"to={pieces[end].text}", *[f'side="{sign}"'] * sided] if end else ["to=-inf"] * bool(sign)
    return _call("limit", body, t, *to)


def pair(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    if name := complex_name(node):
        return Piece(name)
    re, im = node.args
    if im.op is Op.CONST:
        size = f"{abs(im.data.numerator)}j" + f"/{im.data.denominator}" * (im.data.denominator > 1)
        imaginary, sign = Piece(size, PRODUCT if "/" in size else ATOM), "-" if im.data < 0 else "+"
    else:
        imaginary, sign = Piece(f"1j*{pieces[im].within(UNARY)}", PRODUCT), "+"
    if re.op is Op.CONST and not re.data:
        return imaginary if sign == "+" else Piece(f"-{imaginary.text}", min(imaginary.binds, UNARY))
    return _infix(f" {sign} ", SUM, [pieces[re], imaginary])


def unbounded(node: Node) -> tuple[Node, str]:
    """For `x == inf`: that x, and the sign of the infinity."""
    vanishing = node.args[0].args[0]
    growing = vanishing.body.args[1].args[0]
    body, sign = (growing.args[0], "-") if growing.op is Op.NEG else (growing, "")
    return make(vanishing.op, *vanishing.bound, body), sign


def stack(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    return Piece(f"[{', '.join(_texts(node, pieces))}]")


def cases(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    *texts, otherwise = _texts(node, pieces)
    pairs = (f"({guard}, {branch})" for guard, branch in zip(texts[::2], texts[1::2], strict=True))
    return _call("cases", *pairs, f"otherwise={otherwise}")


def table(node: Node, _: object) -> Piece:
    if len(node.data.entries) > 64 or 0 in node.data.shape:
        return Piece(f"<{' × '.join(map(str, node.data.shape))} constants>")
    rows = [*map(digits, node.data.rationals())]
    for length in reversed(node.data.shape):
        rows = [f"[{', '.join(rows[k : k + length])}]" for k in range(0, len(rows), length)]
    return Piece(rows[0])


def named(node: Node, pieces: Mapping[Node, Piece]) -> Piece:
    key, parts, texts = node.data.key, [pieces[arg] for arg in shown(node)], _texts(node, pieces)
    if not key:
        name = plain_name(re.sub(r"_\{(\w+ *[-+] *\w+)\}", r"_(\1)", node.data.latex))  # x_t+1 would read as a sum
        return Piece(name, SUM if is_compound(name) else ATOM) if node.data.latex else parts[0]
    if key in (">=", ">", "=="):
        return _infix(f" {key} ", COMPARISON, parts)
    if key in SHOWN_AS_FIRST or key.startswith(CONSTANT):
        return parts[0]
    if key in ("Min", "exists"):
        [binder] = node.args[0].args
        if bound := complex_quantifier(binder):
            return _call(key, bound[0], pieces[bound[1].args[0]].text)
        *outside, variable, _ = (pieces[arg].text for arg in binder.args)
        body = pieces[binder.body.args[0]].text if binder.body.args else str(-binder.body.data)
        return _call(key, *outside, f"lambda {variable}: {body}") if outside else _call(key, variable, body)
    if key.startswith("slice:"):
        return Piece(f"{parts[0].within(ATOM)}[{', '.join(slice_keys(node, texts[1:]))}]")
    if is_draw(node):
        return parts[0]._replace(random=False)
    if key.startswith(OF_LAWS):
        laws, others = laws_in(key, texts)
        applied = _call(key.partition(":")[0].removeprefix("log_"), *(law_text(*law) for law in laws), *others)
        return _call("log", applied.text) if key.startswith("log_") else applied
    match key:
        case "H":
            return Piece(f"{parts[0].within(ATOM)}.H")
        case "abs_squared" | "norm_squared":
            return Piece(f"{key.removesuffix('_squared')}({texts[0]})**2", POWER)
        case "both_sides":
            return limit(node.args[1], pieces, sided=False)
        case "whole_line":
            return _call("integral", "-inf", "inf", "lambda {}: {}".format(*_texts(node.args[1].body, pieces)[2:]))
        case "finite":
            return _infix(" < ", COMPARISON, [parts[0], Piece("inf")])
        case "unbounded":
            growing, sign = unbounded(node)
            return _infix(" == ", COMPARISON, [limit(growing, pieces), Piece(f"{sign}inf")])
        case "minimizes" | "has_one_minimiser":
            return minimiser(key)(node, pieces)
        case "monotone" if texts[1] == "0":
            return _call(key, texts[0])
        case "norm_power":
            return Piece(f"norm({texts[0]})**{parts[1].within(POWER)}", POWER)
        case "max_norm":
            return _call("norm", texts[0], "inf")
        case "concat":
            return _call("concat", *texts[1:], *([] if texts[0] == "0" else [f"axis={texts[0]}"]))
    return _call(_SPELLED.get(key, key.removeprefix("user:")), *texts)


def slice_keys(node: Node, bounds: Sequence[str]) -> list[str]:
    """What stands between a slice's brackets, one item an axis, from its operands after the array as text."""
    pending, keys = list(zip(node.args[2:], bounds, strict=True)), []
    for letter, length in zip(node.data.key.removeprefix("slice:"), node.args[1].shape, strict=False):
        if letter == "i":
            keys.append(pending.pop(0)[1])
            continue
        (_, start), (end, stop), (_, step), *pending = pending
        if step.startswith("-"):
            stop = "" if stop == "-1" else stop
        else:
            start, stop = "" if start == "0" else start, "" if end is length else stop
        keys.append(f"{start}:{stop}" + ("" if step == "1" else f":{step}"))
    return keys
