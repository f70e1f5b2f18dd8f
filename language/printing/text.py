"""Expressions as text, much as a spec would write them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from lemmata.language.core.node import BINDS, OVER_A_RANGE, Node, Op, walk

# How tightly a piece of text binds, as in Python. SPACED is a product too, but `n // 2*m` would be misread.
COMPARISON, EITHER, BOTH, SUM, SPACED, PRODUCT, UNARY, POWER, ATOM = range(9)
LONGEST = 2_000  # a shared graph written as a tree can be exponentially long

_INFIX = {
    Op.ADD: (" + ", SUM), Op.SUB: (" - ", SUM), Op.MUL: ("*", PRODUCT), Op.DIV: ("/", PRODUCT),
    Op.MATMUL: (" @ ", SPACED), Op.FLOORDIV: (" // ", SPACED), Op.MOD: (" % ", SPACED),
    Op.EQ: (" == ", COMPARISON), Op.LE: (" <= ", COMPARISON), Op.LT: (" < ", COMPARISON),
    Op.AND: (" & ", BOTH), Op.OR: (" | ", EITHER),
}  # fmt: skip
_CALLED = {Op.STEP: "mask", Op.SUM: "Sum", Op.PRODUCT: "Product", Op.MAX: "Max", Op.FORALL_REAL: "forall"}
_SPELLED = {"diagonal": "diag", "p_norm": "norm"}
# From a name in LaTeX to plain text, in this order.
_UNTYPESET = {
    r"\\(math[a-z]+|text[a-z]*|operatorname|boldsymbol|left|right)(?![a-zA-Z])": "",
    r"\\(?:wide)?(tilde|hat|bar|dot)(?![a-zA-Z]) *(\{[^{}]*\}|\\[a-zA-Z]+|\w)": r"\2_\1",
    r"\\frac\{([^{}]*)\}\{([^{}]*)\}": r"(\1)/(\2)",
    r"\\[,;:!]": " ",
    r"(?<!\\)\$|[\\{}]": "",
}


class _Piece(NamedTuple):
    text: str
    binds: int = ATOM

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else f"({self.text})"


def shown(node: Node) -> Sequence[Node]:
    """The arguments that a reader sees: a defined operation's operands rather than its definition."""
    if node.op is Op.NAMED:
        return node.args[1:] if node.args[1:] or node.data.latex else node.args
    if node.op in (Op.NEEDS, Op.FIT):
        return node.args[:1]
    return () if node.op in (Op.VAR, Op.LAW, Op.BOUND, Op.UNKNOWN) else node.args


def index_names(root: Node) -> dict[int, str]:
    """A letter for each level of bound variable, outermost first, that none of the variables has."""
    nodes = list(walk([root], shown))
    taken = {node.name for node in nodes if node.op in (Op.SIZE, Op.VAR, Op.LAW, Op.BOUND)}
    levels = sorted({node.data.level for node in nodes if node.op is Op.BOUND and not node.name}, reverse=True)
    letters = [letter for letter in "ijklstuvab" if letter not in taken]
    return {level: letters[k] if k < len(letters) else f"i_{k}" for k, level in enumerate(levels)}


def text(root: Node) -> str:
    names = index_names(root)
    pieces: dict[Node, _Piece] = {}
    for node in walk([root], shown):
        piece = _Piece(node.name or names[node.data.level]) if node.op is Op.BOUND else _piece(node, pieces)
        pieces[node] = piece if len(piece.text) <= LONGEST else piece._replace(text=piece.text[:LONGEST] + "…")
    return pieces[root].text


def plain_name(latex: str) -> str:
    r"""A name without its typesetting: `\tilde{\Psi}^{2}` is `Psi_tilde^2`."""
    for pattern, replacement in _UNTYPESET.items():
        latex = re.sub(pattern, replacement, latex)
    return " ".join(latex.split())


def is_compound(name: str) -> bool:
    """Whether a name such as `a+b` needs brackets inside a product."""
    return bool(re.search(r"(?<![\^_])[-+=<>,/]", re.sub(r"\([^()]*\)", "", name)))


def _call(function: str, *arguments: str) -> _Piece:
    return _Piece(f"{function}({', '.join(arguments)})")


def _infix(symbol: str, binds: int, parts: Sequence[_Piece]) -> _Piece:
    first, *rest = parts
    tighter = UNARY if binds == SPACED else binds + 1
    return _Piece(symbol.join([first.within(binds), *(part.within(tighter) for part in rest)]), binds)


def _piece(node: Node, pieces: dict[Node, _Piece]) -> _Piece:
    parts = [pieces[arg] for arg in shown(node)]
    texts = [part.text for part in parts]
    match node.op:
        case Op.CONST:
            return _Piece(str(node.data), PRODUCT if node.data.denominator > 1 else UNARY if node.data < 0 else ATOM)
        case Op.SIZE | Op.VAR | Op.LAW:
            return _Piece(node.name)
        case Op.PI:
            return _Piece("pi")
        case Op.MISFIT | Op.UNKNOWN:
            return _Piece(f"<{node.data}>")
        case Op.TABLE:
            return _Piece(_table(node))
        case Op.NEEDS | Op.FIT | Op.RANDOM:
            return parts[0]
        case Op.NAMED:
            return _named(node, parts, pieces)
        case Op.AND | Op.OR if not parts:
            return _Piece("true" if node.op is Op.AND else "false")
        case op if op in _INFIX:
            return _infix(*_INFIX[op], parts)
        case Op.POW:
            return _Piece(f"{parts[0].within(ATOM)}**{parts[1].within(POWER)}", POWER)
        case Op.NOT if node.args[0].op is Op.EQ:
            return _infix(" != ", COMPARISON, [pieces[side] for side in node.args[0].args])
        case Op.NEG | Op.NOT:
            return _Piece(("-" if node.op is Op.NEG else "~") + parts[0].within(UNARY), UNARY)
        case Op.TRANSPOSE:
            return _Piece(f"{parts[0].within(ATOM)}.T")
        case Op.INDEX if node.args[0].op is Op.INDEX:
            return _Piece(f"{texts[0][:-1]}, {texts[1]}]")
        case Op.INDEX:
            return _Piece(f"{parts[0].within(ATOM)}[{texts[1]}]")
        case Op.STACK:
            return _Piece(f"[{', '.join(texts)}]")
        case Op.CASES:
            pairs = (f"({guard}, {branch})" for guard, branch in zip(texts[:-1:2], texts[1::2], strict=True))
            return _call("cases", *pairs, f"otherwise={texts[-1]}")
        case Op.EXPECTATION:
            return _call("expectation", texts[-1])
        case op if op in OVER_A_RANGE or op in (Op.ENTRIES, Op.RECURRENCE):
            outside = len(texts) - 1 - BINDS[op]
            return _call(_CALLED.get(op, op), *texts[:outside], f"lambda {', '.join(texts[outside:-1])}: {texts[-1]}")
        case op:
            return _call(_CALLED.get(op, op), *(texts[::-1] if op in BINDS and op is not Op.FORALL_REAL else texts))


def _table(node: Node) -> str:
    if len(node.data.entries) > 64 or 0 in node.data.shape:
        return f"<{' × '.join(map(str, node.data.shape))} constants>"
    rows = [str(entry) for entry in node.data.rationals()]
    for length in reversed(node.data.shape):
        rows = [f"[{', '.join(rows[k : k + length])}]" for k in range(0, len(rows), length)]
    return rows[0]


def _named(node: Node, parts: list[_Piece], pieces: dict[Node, _Piece]) -> _Piece:
    key, texts = node.key, [part.text for part in parts]
    if not key:
        name = plain_name(node.data.latex)
        return _Piece(name, SUM if is_compound(name) else ATOM) if node.data.latex else parts[0]
    if key in (">=", ">"):
        return _infix(f" {key} ", COMPARISON, parts)
    if key in ("Min", "exists"):
        [binder] = node.args[0].args
        *outside, variable, _ = (pieces[arg].text for arg in binder.args)
        body = pieces[binder.body.args[0]].text if binder.body.args else str(-binder.body.data)
        return _call(key, *outside, f"lambda {variable}: {body}") if outside else _call(key, variable, body)
    if key.startswith("slice:"):
        return _Piece(f"{parts[0].within(ATOM)}[{', '.join(slice_keys(node, texts[1:]))}]")
    match key:
        case "whole":
            return parts[0]
        case "norm_power":
            return _Piece(f"norm({texts[0]})**{parts[1].within(POWER)}", POWER)
        case "max_norm":
            return _call("norm", texts[0], "inf")
        case "concat":
            return _call("concat", *texts[1:], *([] if texts[0] == "0" else [f"axis={texts[0]}"]))
    return _call(_SPELLED.get(key, key.removeprefix("user:")), *texts)


def slice_keys(node: Node, bounds: Sequence[str]) -> list[str]:
    """What stands between a slice's brackets, one item an axis, from its operands after the array as text."""
    pending, keys = list(zip(node.args[2:], bounds, strict=True)), []
    for letter, length in zip(node.key.removeprefix("slice:"), node.args[1].shape, strict=False):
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
