"""Expressions as Python that needs only SymPy, mpmath and the helpers in `templates/helpers.py.txt`.

A scalar is a number, a vector is a column `Matrix`, and an array of more than two axes is a list.
"""

from __future__ import annotations

import builtins
import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lemmata.language.core.binding import fresh_value, substitute
from lemmata.language.core.construct import ONE, dimension, make
from lemmata.language.core.node import COMPARISONS, OVER_REGIONS, Kind, Node, Op, dependents, walk
from lemmata.language.printing.text import plain_name, shown

# How tightly a piece of code binds.
CHOICE, EITHER, BOTH, NEGATION, COMPARISON, SUM, PRODUCT, UNARY, POWER, ATOM = range(10)
LONGEST = 70  # a longer piece gets a line of its own
RELATIONS = {Op.EQ: "==", Op.LE: "<=", Op.LT: "<"}

_INFIX = {Op.ADD: ("+", SUM), Op.SUB: ("-", SUM), Op.MUL: ("*", PRODUCT), Op.DIV: ("/", PRODUCT),
          Op.FLOORDIV: ("//", PRODUCT), Op.MOD: ("%", PRODUCT), Op.POW: ("**", POWER)}  # fmt: skip
# By a primitive's name or a defined operation's. Any other defined operation is written out from its definition.
_CALLS = {
    "maximum": "maximum({}, {})", "minimum": "minimum({}, {})", "step": "mask({})", "relu": "relu({})",
    "abs": "absolute({})", "total": "total({})", "norm": "norm({})", "norm_power": "(norm({})**{})",
    "exp": "each(sp.exp, {})", "log": "each(sp.log, {})", "sqrt": "each(sp.sqrt, {})", "diag": "sp.diag(*{})",
    "det": "sp.det({})", "trace": "sp.trace({})", "permutation": "permutation({}, {})", "expm": "expm({})",
    "sqrtm": "sqrtm({})", "eigenvalues": "eigenvalues({})", "singular_values": "singular_values({})",
    "lambda_min": "eigenvalues({})[0]", "lambda_max": "eigenvalues({})[-1]",
    "sigma_min": "singular_values({})[-1]", "sigma_max": "singular_values({})[0]", "eye": "sp.eye({})",
}  # fmt: skip
_METHODS = {Op.TRANSPOSE: "T", Op.INV: "inv()", Op.PINV: "pinv()", Op.RANK: "rank(simplify=True)"}
_OF_NUMBERS_ONLY = {Op.EIGENVALUES, Op.SQRTM, Op.EXPM, Op.PINV, Op.RANK, *OVER_REGIONS}
# These never give one of Python's integers, whose quotient is a float.
_EXACT = ("var", "index", "div", "pow", "matmul", "norm", "norm_power", "sigma_min", "sigma_max", "trace", "det")


class NoScriptError(Exception):
    """There is no such script. The message says why."""


class Code(NamedTuple):
    text: str
    binds: int = ATOM

    def within(self, binds: int) -> str:
        return self.text if self.binds >= binds else f"({self.text})"


@dataclass
class _Scope:
    """The top level, or a function's body."""

    depth: int = 0
    lines: list[str] = field(default_factory=list)
    known: dict[Node, Code] = field(default_factory=dict)


def comment(words: object, longest: int = 100) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in str(words)).split())
    return "# " + (line if len(line) <= longest else line[:longest] + "...")


def literal(value: Any, rank: int) -> str:
    """A number or an array, from the form that a witness has."""
    if rank > 2:
        return f"[{', '.join(literal(item, rank - 1) for item in value)}]"
    if rank:
        return f"sp.Matrix({_nested(value)})"
    return f"sp.S({value})" if _nested(value) == str(value) else _nested(value)


def _nested(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_nested, value))}]"
    if isinstance(value, dict):
        low, high = map(_nested, value["interval"])
        roots = f"sp.Poly({_nested(value['poly'][::-1])}, sp.Symbol('t')).real_roots()"
        return f"next(root for root in {roots} if {low} <= root <= {high})"
    return f"sp.Rational({str(value).replace('/', ', ')})" if "/" in str(value) else str(value)


class Program:
    """Collects assignments. `has_value` says whether a closed expression can be computed ahead of its guard."""

    def __init__(self, roots: Sequence[Node], reserved: Iterable[str], has_value: Callable[[Node], bool]) -> None:
        self.top, self.has_value = _Scope(), has_value
        self.uses = Counter(arg for node in walk(roots) for arg in node.args)
        self.taken = {*reserved, *keyword.kwlist, *dir(builtins), "sp", "mpmath", "itertools", "_"}
        self.variables: dict[Node, str] = {}
        self.owners: dict[int, _Scope | None] = {}  # by level: the function that binds it, or None for a lambda

    def name(self, wanted: str) -> str:
        """An identifier that is not yet taken, as near to the wanted name as Python allows."""
        plain = plain_name(unicodedata.normalize("NFKC", wanted)).replace("^-1", "_inv")
        stem = "_".join("".join(c if f"a{c}".isidentifier() else " " for c in plain).split()) or "v"
        stem = stem if stem.isidentifier() else f"v{stem}"
        name = next(n for k in range(len(self.taken) + 2) if (n := f"{stem}_{k + 1}" if k else stem) not in self.taken)
        self.taken.add(name)
        return name

    def define(self, leaf: Node, code: str) -> None:
        """Give a size, a variable or a law its value."""
        self.variables[leaf] = self.name(leaf.name)
        self.top.lines.append(f"{self.variables[leaf]} = {code}")

    def code(self, node: Node, guarded: bool = False) -> Code:
        """An expression for the node. If it is `guarded`, it may have no value, and must not be computed early."""
        if node in self.variables:
            return Code(self.variables[node])
        scope = self._scope_of(node)
        if scope and node in scope.known:
            return scope.known[node]
        guarded = guarded and not (scope is self.top and self.has_value(node))
        code = self._written(node, guarded)
        label = node.data.latex if node.op is Op.NAMED else ""
        worth_a_line = len(code.text) > (24 if self.uses[node] > 1 else LONGEST) and (node.shape or not node.static)
        if scope and not guarded and node.kind is not Kind.TRUTH and (label or worth_a_line):
            name = self.name(label or node.key.removeprefix("user:").partition(":")[0] or "t")
            scope.lines.append(
                f"{name} = {code.text}" + (f"  {comment(node)}" if node.key not in ("", *_CALLS) else "")
            )
            code = scope.known[node] = Code(name)
        return code

    def _scope_of(self, node: Node) -> _Scope | None:
        owners = [self.top, *(self.owners[level] for level in node.loose)]
        return max(filter(None, owners), key=lambda scope: scope.depth) if all(owners) else None

    def _bind(self, variable: Node, owner: _Scope | None = None) -> str:
        if variable not in self.variables:
            free = (letter for letter in "ijklstuvw" if letter not in self.taken)
            self.variables[variable] = self.name(variable.name or next(free, "i"))
        self.owners[variable.data.level] = owner
        return self.variables[variable]

    def _inside(self, variables: Sequence[Node], body: Node, guarded: bool) -> tuple[list[str], Code]:
        outer = dict(self.owners)
        names = [self._bind(variable) for variable in variables]
        code, self.owners = self.code(body, guarded), outer
        return names, code

    def _function(self, node: Node, variable: Node, body: Node, guarded: bool) -> str:
        """A function of a real variable: a `def`, wherever there is room for one."""
        if (scope := self._scope_of(node)) is None:
            [parameter], code = self._inside([variable], body, guarded)
            return f"lambda {parameter}: {code.text}"
        inner, outer = _Scope(scope.depth + 1), dict(self.owners)
        parameter = self._bind(variable, inner)
        code, self.owners, name = self.code(body, guarded), outer, self.name("f")
        scope.lines += [f"def {name}({parameter}):", *(f"    {line}" for line in (*inner.lines, f"return {code.text}"))]
        return name

    def _written(self, node: Node, guarded: bool) -> Code:
        def of(arg: Node) -> Code:
            return self.code(arg, guarded)

        args, rank = node.args, len(node.shape)
        if (what := node.key or node.op) in _CALLS:
            return Code(_CALLS[what].format(*(of(arg).text for arg in shown(node))))
        match node.op:
            case Op.CONST:
                return Code(_nested(node.data), UNARY if node.data < 0 else ATOM)
            case Op.PI:
                return Code("sp.pi")
            case Op.TABLE:
                values: Any = list(node.data.rationals())
                for length in reversed(node.data.shape[1:]):
                    values = [values[k : k + length] for k in range(0, len(values), length or 1)]
                return Code(literal(values, rank))
            case Op.NAMED:
                return self._named(node, guarded)
            case Op.UNKNOWN if guarded:
                return Code("unreachable()")
            case Op.NEEDS | Op.FIT:
                return of(args[0])
            case Op.NEG:
                return Code(f"-{of(args[0]).within(UNARY)}", UNARY) if rank < 3 else _each("-a", of(args[0]))
            case op if op in _INFIX:
                return _arithmetic(node, of(args[0]), of(args[1]))
            case op if op in _METHODS:
                return Code(f"{of(args[0]).within(ATOM)}.{_METHODS[op]}")
            case Op.MATMUL if not rank:
                return Code(f"{of(args[0]).within(ATOM)}.dot({of(args[1]).text})")
            case Op.MATMUL if len(args[0].shape) == 1:
                return Code(f"{of(args[1]).within(ATOM)}.T @ {of(args[0]).within(UNARY)}", PRODUCT)
            case Op.MATMUL:
                return Code(f"{of(args[0]).within(PRODUCT)} @ {of(args[1]).within(UNARY)}", PRODUCT)
            case Op.INDEX if not rank and args[0].op is Op.INDEX:
                return Code(f"{of(args[0].args[0]).within(ATOM)}[{of(args[0].args[1]).text}, {of(args[1]).text}]")
            case Op.INDEX:
                return Code(f"{of(args[0]).within(ATOM)}[{of(args[1]).text}{', :].T' if rank == 1 else ']'}")
            case Op.STACK:
                return _stacked(f"[{', '.join(of(arg).text for arg in args)}]", rank)
            case Op.CASES:
                parts = [self.code(arg, guarded or k > 0).within(EITHER) for k, arg in enumerate(args)]
                pairs = zip(parts[:-1:2], parts[1::2], strict=True)
                branches = [*(f"{value} if {guard} else" for guard, value in pairs), parts[-1]]
                if len(args) > 3 and len(" ".join(branches)) > LONGEST:
                    return Code("(\n    " + "\n    ".join(branches) + "\n)")
                return Code(" ".join(branches), CHOICE)
            case op if op in COMPARISONS:
                return comparison(RELATIONS[op], args, of(args[0]), of(args[1]))
            case Op.NOT:
                return Code(f"not {of(args[0]).within(ATOM)}", NEGATION)
            case Op.AND | Op.OR:
                binds = BOTH if node.op is Op.AND else EITHER
                parts = [self.code(arg, guarded or k > 0).within(binds) for k, arg in enumerate(args)]
                return Code(f" {node.op} ".join(parts) or str(node.op is Op.AND), binds)
            case Op.ENTRIES | Op.SUM | Op.PRODUCT | Op.MAX | Op.FORALL | Op.RECURRENCE:
                return self._over_indices(node, guarded)
            case op if op in OVER_REGIONS:
                function = self._function(node, node.bound[0], node.body, guarded)
                return Code(f"{op}({function}, {self._zeros(node.bound[0].shape, guarded)})")
            case Op.EXPECTATION if args[0] in self.variables:
                return Code(f"expectation({self._function(node, args[1], args[2], guarded)}, {of(args[0]).text})")
            case Op.EXPECTATION if not _uses(node.body, args[1], {Op.MAXIMUM, Op.STEP, Op.EXP, Op.LOG, *COMPARISONS}):
                return Code(
                    f"gaussian_mean({self._function(node, args[1], args[2], guarded)}, {of(args[0].args[1]).text})"
                )
        raise NoScriptError(f"SymPy alone cannot evaluate {comment(node)[2:]}")

    def _zeros(self, shape: Sequence[Node], guarded: bool) -> str:
        lengths = [self.code(n, guarded) for n in shape]
        zeros = f"sp.zeros({', '.join([*(n.text for n in lengths[-2:]), '1'][:2])})" if shape else "0"
        for n in reversed(lengths[:-2]):
            zeros = f"[{zeros}] * {n.within(UNARY)}"
        return zeros

    def _over_indices(self, node: Node, guarded: bool) -> Code:
        rank, first = len(node.shape), self.code(node.args[0], guarded).text
        if node.op is Op.ENTRIES and rank == 2 and node.body.op is Op.ENTRIES:
            return self._matrix(node, guarded)
        names, body = self._inside(node.bound, node.body, True)
        if node.op is Op.ENTRIES:
            return _stacked(f"[{body.text} for {names[0]} in range({first})]", rank)
        if node.op is Op.RECURRENCE:
            steps = self.code(node.args[1], guarded).text
            return _stacked(f"recurrence({first}, {steps}, lambda {', '.join(names)}: {body.text})", rank)
        stop = self.code(dimension(make(Op.ADD, node.args[1], ONE)), guarded).text
        terms = f"{body.text} for {names[0]} in range({stop if first == '0' else f'{first}, {stop}'})"
        if node.op is Op.MAX:
            return Code(f"maximum(*({terms}))")
        if not rank:
            return Code(f"{ {Op.SUM: 'sum', Op.PRODUCT: 'sp.prod', Op.FORALL: 'all'}[node.op] }({terms})")
        zeros = self._zeros(node.shape, guarded)
        if node.op is Op.SUM:
            return Code(f"fold(lambda a, b: a + b, [{zeros}, *({terms})])")
        if rank == 2:
            return Code(f"sp.prod(({terms}), sp.eye({self.code(node.shape[0], guarded).text}))")
        return Code(f"fold(lambda a, b: a * b, [each(lambda _: 1, {zeros}), *({terms})])")

    def _matrix(self, node: Node, guarded: bool) -> Code:
        indices, entry = [*node.bound, *node.body.bound], node.body.body
        rows, columns = (self.code(n, guarded).text for n in node.shape)
        shifted = [make(Op.ADD, i, ONE) for i in indices]
        users = {part for part in walk([entry]) if any(i in part.args for i in indices)}
        if users != set(shifted):
            (i, j), body = self._inside(indices, entry, True)
            return Code(f"sp.Matrix({rows}, {columns}, lambda {i}, {j}: {body.text})")
        # The spec counts from 1, and so can the script.
        outer = dict(self.owners)
        i, j = map(self._bind, indices)
        self.variables |= zip(shifted, (i, j), strict=True)
        body, self.owners = self.code(entry, True), outer
        for each in shifted:
            del self.variables[each]
        loops = f"for {i} in range(1, {rows} + 1) for {j} in range(1, {columns} + 1)"
        return Code(f"sp.Matrix({rows}, {columns}, [{body.within(EITHER)} {loops}])")

    def _named(self, node: Node, guarded: bool) -> Code:
        key, operands, rank = node.key, node.args[1:], len(node.shape)
        if key in ("grad", "jacobian"):
            output, at = operands
            # SymPy differentiates where it can, so that lemmata's own rules need not be trusted.
            plain = not output.shape or len(output.shape) == len(at.shape) == 1
            if plain and not _uses(output, at, _OF_NUMBERS_ONLY):
                x = fresh_value(at.shape, "moved")
                body = substitute(output, {at: x})
                self.uses.update(arg for part in dependents([body], [x]) for arg in part.args)
                point, function = self.code(at, guarded).text, self._function(node, x, body, guarded)
                return Code(f"{'jacobian' if output.shape else 'gradient'}({function}, {point})")
        elif key in (">=", ">"):
            return comparison(key, operands, *(self.code(side, guarded) for side in operands))
        elif key == "zeros":
            return Code(self._zeros(node.shape, guarded), ATOM if rank < 3 else PRODUCT)
        elif key == "concat" and rank < 3:
            parts = ", ".join(self.code(part, guarded).text for part in operands[1:])
            return Code(f"sp.Matrix.{'hstack' if operands[0].data else 'vstack'}({parts})")
        # Its operands have values even where its definition uses them under a guard.
        for operand in (operand for operand in operands if operand.kind is not Kind.TRUTH):
            self.uses[operand] += 1
            self.code(operand, guarded)
        definition = node.args[0]
        inline = (
            self.uses[definition] <= 1
            and definition not in self.variables
            and not (definition.op is Op.NAMED and definition.data.latex)
        )
        return self._written(definition, guarded) if inline else self.code(definition, guarded)


def _uses(body: Node, variable: Node, ops: set[Op]) -> bool:
    return any(node.op in ops for node in dependents([body], [variable]) - {variable})


def _each(formula: str, *operands: Code) -> Code:
    parameters = ", ".join("ab"[: len(operands)])
    return Code(f"each(lambda {parameters}: {formula}, {', '.join(operand.text for operand in operands)})")


def _stacked(items: str, rank: int) -> Code:
    return Code(items if rank > 2 else f"rows({items})" if rank == 2 else f"sp.Matrix({items})")


def _arithmetic(node: Node, left: Code, right: Code) -> Code:
    (sign, binds), (first, second) = _INFIX[node.op], (len(arg.shape) for arg in node.args)
    native = {Op.ADD: first == second, Op.SUB: first == second, Op.MUL: not first or not second, Op.DIV: not second}
    if node.shape and (len(node.shape) > 2 or not native.get(node.op)):
        return _each(f"a {sign} b", left, right)
    exact = (node.args[0].key or node.args[0].op) in _EXACT or re.fullmatch(r"sp\.Rational\([^()]*\)", left.text)
    if node.op in (Op.DIV, Op.POW) and not node.shape and not exact:
        left = Code(f"sp.S({left.text})")
    if node.op is Op.POW:
        return Code(f"{left.within(ATOM)}**{right.within(POWER)}", POWER)
    return Code(f"{left.within(binds)} {sign} {right.within(binds + 1)}", binds)


def comparison(relation: str, sides: Sequence[Node], left: Code, right: Code) -> Code:
    if all(side.kind is Kind.INTEGER and side.static and not side.shape for side in sides):
        return Code(f"{left.within(SUM)} {relation} {right.within(SUM)}", COMPARISON)
    return Code(f'holds({left.text}, "{relation}", {right.text})')
