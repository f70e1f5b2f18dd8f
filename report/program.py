"""Expressions as Python that needs only SymPy, mpmath and the helpers in `templates/helpers.py.txt`.

A scalar is a number, a vector is a column `Matrix`, and an array of more than two axes is a list.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from lemmata.language.core.binding import fresh_value, substitute
from lemmata.language.core.construct import ONE, dimension, make
from lemmata.language.core.digits import digits
from lemmata.language.core.laws import CONTINUOUS, degree, family_of
from lemmata.language.core.node import Kind, Node, Op, dependents, walk
from lemmata.report.source import LONGEST, PRECEDENCE, Code, Source, Writer
from lemmata.symbolic.kernel.evaluate.complexes import is_complex, split

RELATIONS = {Op.EQ: "==", Op.LE: "<=", Op.LT: "<"}


def literal(value: Any, rank: int) -> str:
    """A number or an array, from the form that a witness has."""
    if rank > 2:
        return f"[{', '.join(literal(item, rank - 1) for item in value)}]"
    if rank:
        return f"sp.Matrix({_nested(value)})"
    code = _nested(value)
    return f"sp.S({code})" if code.removeprefix("-").isdigit() else code


def _nested(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_nested, value))}]"
    if is_complex(value):
        return _gaussian(*map(_nested, split(value))).text
    if isinstance(value, dict):
        low, high = map(_nested, value["interval"])
        roots = f"sp.Poly({_nested(value['poly'][::-1])}, sp.Symbol('t')).real_roots()"
        return f"next(root for root in {roots} if {low} <= root <= {high})"
    written = value if isinstance(value, str) else digits(value)
    return f"sp.Rational({written.replace('/', ', ')})" if "/" in written else written


def _gaussian(real: str, imag: str) -> Code:
    """From the code of two literal parts."""
    if imag == "0":
        return Code(real, "unary" if real.startswith("-") else "atom")
    size = re.sub(r"^(sp\.Rational\()?-", r"\1", imag)
    term, sign = "sp.I" if size == "1" else f"{size} * sp.I", "+" if size == imag else "-"
    return Code(f"{real} {sign} {term}", "sum") if real != "0" else Code(sign.strip("+") + term, "product")


def _complex(source: Source, node: Node) -> Code:
    real, imag = map(source.code, node.args)
    if all(part.op is Op.CONST for part in node.args):
        return _gaussian(real.text, imag.text)
    return Code(f"each(lambda a, b: a + sp.I * b, {real}, {imag})")


def _arithmetic(sign: str, binds: str, native: Callable[[int, int], bool] = lambda left, right: False) -> Writer:
    """`native` says, from the ranks of the operands, whether SymPy's own operator on matrices acts on each entry."""
    # These never give one of Python's integers, whose quotient is a float.
    exact = ("var", "index", "div", "pow", "matmul", "norm", "norm_power", "sigma_min", "sigma_max", "trace", "det")

    def write(source: Source, node: Node) -> Code:
        first, (left, right) = node.args[0], map(source.code, node.args)
        if node.shape and (len(node.shape) > 2 or not native(*(len(arg.shape) for arg in node.args))):
            return Code(f"each(lambda a, b: a {sign} b, {left}, {right})")
        rational = (first.key or first.op) in exact or re.fullmatch(r"sp\.Rational\([^()]*\)", left.text)
        if sign in ("/", "**") and not node.shape and not rational:
            left = Code(f"sp.S({left})")
        tighter = PRECEDENCE[PRECEDENCE.index(binds) + 1]
        return Code(
            f"{left:atom}**{right:power}" if sign == "**" else f"{left:{binds}} {sign} {right:{tighter}}", binds
        )

    return write


def _negative(source: Source, node: Node) -> Code:
    x = source.code(node.args[0])
    return Code(f"-{x:unary}", "unary") if len(node.shape) < 3 else Code(f"each(lambda a: -a, {x})")


def _table(source: Source, node: Node) -> Code:
    return Code(literal(np.array(node.data.rationals(), object).reshape(node.data.shape).tolist(), len(node.shape)))


def _stacked(items: str, node: Node) -> Code:
    return Code({1: f"sp.Matrix({items})", 2: f"rows({items})"}.get(len(node.shape), items))


def _index(source: Source, node: Node) -> Code:
    array, *indices = (
        (*node.args[0].args, node.args[1]) if not node.shape and node.args[0].op is Op.INDEX else node.args
    )
    whole, at = source.code(array), ", ".join(source.code(i).text for i in indices)
    return Code(f"{whole:atom}[{at}, :].T" if len(node.shape) == 1 else f"{whole:atom}[{at}]")


def _matmul(source: Source, node: Node) -> Code:
    a, b = map(source.code, node.args)
    if not node.shape:
        return Code(f"{a:atom}.dot({b})")
    return Code(f"{b:atom}.T @ {a:unary}" if len(node.args[0].shape) == 1 else f"{a:product} @ {b:unary}", "product")


def _cases(source: Source, node: Node) -> Code:
    *parts, otherwise = (f"{source.code(arg, guarded=k > 0):or}" for k, arg in enumerate(node.args))
    branches = [*(f"{value} if {guard} else" for guard, value in zip(parts[::2], parts[1::2], strict=True)), otherwise]
    if len(branches) > 2 and len(" ".join(branches)) > LONGEST:
        return Code("(\n    " + "\n    ".join(branches) + "\n)")
    return Code(" ".join(branches), "if")


def _comparison(source: Source, node: Node) -> Code:
    relation, sides = node.key or RELATIONS[node.op], node.args[-2:]
    left, right = map(source.code, sides)
    if all(side.kind is Kind.INTEGER and side.static and not side.shape for side in sides):
        return Code(f"{left:sum} {relation} {right:sum}", "comparison")
    return Code(f'holds({left}, "{relation}", {right})')


def _connective(source: Source, node: Node) -> Code:
    parts = [format(source.code(arg, guarded=k > 0), node.op) for k, arg in enumerate(node.args)]
    return Code(f" {node.op} ".join(parts) or str(node.op is Op.AND), node.op)


def zeros(source: Source, node: Node) -> Code:
    """In the shape of the node."""
    lengths = [source.code(n) for n in node.shape]
    code = f"sp.zeros({', '.join([*(n.text for n in lengths[-2:]), '1'][:2])})" if lengths else "0"
    for n in reversed(lengths[:-2]):
        code = f"[{code}] * {n:unary}"
    return Code(code, "product" if lengths[2:] else "atom")


def _over_range(source: Source, node: Node) -> Code:
    first, body = source.code(node.args[0]), source.inside(node.bound, node.body)
    stop = source.code(dimension(make(Op.ADD, node.args[1], ONE)))
    terms = f"{body} for {source.bind(*node.bound)} in range({stop if first.text == '0' else f'{first}, {stop}'})"
    if node.op is Op.MAX:
        return Code(f"maximum(*({terms}))")
    if not node.shape:
        return Code(f"{ {Op.SUM: 'sum', Op.PRODUCT: 'sp.prod', Op.FORALL: 'all'}[node.op] }({terms})")
    if node.op is Op.SUM:
        return Code(f"fold(lambda a, b: a + b, [{zeros(source, node)}, *({terms})])")
    if len(node.shape) == 2:
        return Code(f"sp.prod(({terms}), sp.eye({source.code(node.shape[0])}))")
    return Code(f"fold(lambda a, b: a * b, [each(lambda _: 1, {zeros(source, node)}), *({terms})])")


def _entries(source: Source, node: Node) -> Code:
    if len(node.shape) != 2 or node.body.op is not Op.ENTRIES:
        count, body = source.code(node.args[0]), source.inside(node.bound, node.body)
        return _stacked(f"[{body} for {source.bind(*node.bound)} in range({count})]", node)
    (rows, columns), indices, entry = map(source.code, node.shape), [*node.bound, *node.body.bound], node.body.body
    (i, j), shifted = map(source.bind, indices), [make(Op.ADD, index, ONE) for index in indices]
    if {part for part in walk([entry]) if any(index in part.args for index in indices)} != set(shifted):
        return Code(f"sp.Matrix({rows}, {columns}, lambda {i}, {j}: {source.inside(indices, entry)})")
    source.variables |= zip(shifted, (i, j), strict=True)  # the spec counts from 1, and so can the script
    items = f"{source.inside(indices, entry):or} for {i} in range(1, {rows} + 1) for {j} in range(1, {columns} + 1)"
    del source.variables[shifted[0]], source.variables[shifted[1]]
    return Code(f"sp.Matrix({rows}, {columns}, [{items}])")


def _recurrence(source: Source, node: Node) -> Code:
    (first, steps), names = map(source.code, node.args[:2]), ", ".join(map(source.bind, node.bound))
    return _stacked(f"recurrence({first}, {steps}, lambda {names}: {source.inside(node.bound, node.body)})", node)


def _over_regions(source: Source, node: Node) -> Code:
    return Code(f"{node.op}({source.function(node, node.args[0], node.body)}, {zeros(source, *node.bound)})")


def _lambda(source: Source, node: Node) -> Code:
    function = source.function(node, node.args[0], node.body)
    return Code(function) if function.isidentifier() else Code(function, "if")


def _derived(source: Source, f: Node, order: int) -> Code:
    """A derivative of a formula, as a function."""
    return Code(f"lambda _: slope_of({_derived(source, f, order - 1)}, _)", "if") if order else source.code(f)


def _call(source: Source, node: Node) -> Code:
    f, x = _derived(source, node.args[0], max(node.data - 1, 0)), source.code(node.args[1])
    return Code(f"slope_of({f}, {x})" if node.data else f"{f:atom}({x})")


def _differentiable(source: Source, node: Node) -> Code:
    f, x = node.args
    parts = (f"slopes({_derived(source, f, order)}, {source.code(x)}) is not None" for order in range(node.data))
    return Code(" and ".join(parts), "and")


def _argmin(source: Source, node: Node) -> Code:
    f, over = map(source.code, node.args)
    return Code(f"least({f}, {over}, {zeros(source, node)})")


# What SymPy can do to symbols: the operations that make polynomials, and those that it can differentiate as well.
_POLYNOMIAL = "add sub mul neg div pow stack index transpose matmul det entries sum product recurrence expectation"
_NOT_POLYNOMIAL = (Op.MAXIMUM, Op.MAX, Op.STEP, Op.EXP, Op.LOG, Op.SIN, Op.COS, Op.NORMAL_CDF, *RELATIONS)
_DIFFERENTIABLE = f"{_POLYNOMIAL} inv max eq le lt not and or forall unknown"


def _applied_to(variable: Node, body: Node, besides: str) -> set[Op]:
    """The operations that the body applies to the variable, besides these and those that only hand a value on."""
    known = f"{besides} cases needs fit named".split()
    return {node.op for node in dependents([body], [variable]) - {variable} if node.op not in known}


def _index_law(source: Source, law: Node) -> Code:
    return Code(f"index_law({', '.join(source.code(arg).text for arg in law.args)})")


def _copies(source: Source, law: Node) -> Code:
    stack = {1: "", 2: ", lambda xs: rows(xs)"}.get(len(law.shape), ", list")
    return Code(f"copies({source.code(law.args[0])}, {source.code(law.args[1])}{stack})")


def _draw(source: Source, law: Node) -> Code:
    """A new draw from a continuous law. It is never shared, since two means over one law are independent."""
    if law.op is Op.COPIES:
        return _stacked(f"[{_draw(source, law.args[1])} for _ in range({source.code(law.args[0])})]", law)
    return Code(f"gaussian({source.code(law.args[1])})" if law.args else f'Draw.new("{law.data.family}")')


def _is_continuous(mean: Node) -> bool:
    return family_of(mean.args[0]) in CONTINUOUS


def _expectation(source: Source, node: Node) -> Code | None:
    law, x, body = node.args
    if not _is_continuous(node):
        return Code(f"expectation({source.function(node, x, body)}, {source.code(law)})")
    polynomial, means = degree(body, [x]) < math.inf, [node]
    while not polynomial and body.op is Op.EXPECTATION and body.args[0].loose <= node.loose:
        means, body = [*means, body], body.body
    drawn = [mean for mean in means if _is_continuous(mean)]
    variables, levels, outer = [mean.bound[0] for mean in means], {m.bound[0].data.level for m in drawn}, source.drawn
    if any(part.op in _NOT_POLYNOMIAL and part.loose & levels and part.loose & outer for part in walk([body])):
        return None
    source.drawn = outer | levels
    f = source.function(node, variables, body)
    source.drawn = outer
    if polynomial and law.data.family == "gaussian":
        return Code(f"gaussian_mean({f}, {source.code(law.args[1])})")
    if len(drawn) < len(means):  # the finite ones go outside
        continuous, every = (", ".join(source.bind(mean.bound[0]) for mean in each) for each in (drawn, means))
        f = f"lambda {continuous}: {Code(f, 'atom' if f.isidentifier() else 'if'):atom}({every})"
    draws = ", ".join(_draw(source, mean.args[0]).text for mean in drawn)
    code = f"{'polynomial_mean' if polynomial else 'integral'}({f}, {draws})"
    for mean in (mean for mean in means if mean not in drawn):
        code = f"expectation(lambda {source.bind(mean.bound[0])}: {code}, {source.code(mean.args[0])})"
    return Code(code)


def _derivative(source: Source, node: Node) -> Code:
    """SymPy differentiates where it can, so that lemmata's own rules need not be trusted."""
    output, at = node.args[1:]
    plain = not output.shape or len(output.shape) == len(at.shape) == 1
    if not (plain and all(op.entrywise for op in _applied_to(at, output, besides=_DIFFERENTIABLE))):
        return definition(source, node)
    x = fresh_value(at.shape, "moved")
    body = substitute(output, {at: x})
    source.uses.update(arg for part in dependents([body], [x]) for arg in part.args)
    point, function = source.code(at), source.function(node, x, body)
    return Code(f"{'jacobian' if output.shape else 'gradient'}({function}, {point})")


def _concat(source: Source, node: Node) -> Code:
    if len(node.shape) > 2:
        return definition(source, node)
    parts = ", ".join(source.code(part).text for part in node.args[2:])
    return Code(f"sp.Matrix.{'hstack' if node.args[1].data else 'vstack'}({parts})")


def definition(source: Source, node: Node) -> Code:
    meaning, *operands = node.args
    for operand in operands:  # they have values even where the definition uses them under a guard
        if operand.kind not in (Kind.TRUTH, Kind.FUNCTION):
            source.uses[operand] += 1
            source.code(operand)
    shared = source.uses[meaning] > 1 or meaning in source.variables
    labelled = meaning.op is Op.NAMED and meaning.data.latex
    return source.code(meaning) if shared or labelled else source.inline(meaning)


# One line for each primitive. A script defines each unknown and each bound variable before it is used.
PRIMITIVES: dict[str, Writer] = {
    "const": lambda source, node: Code(_nested(node.data), "unary" if node.data < 0 else "atom"),
    "pi": "sp.pi",
    "table": _table,
    "complex": _complex,
    "add": _arithmetic("+", "sum", lambda left, right: left == right),
    "sub": _arithmetic("-", "sum", lambda left, right: left == right),
    "mul": _arithmetic("*", "product", lambda left, right: not left or not right),
    "div": _arithmetic("/", "product", lambda left, right: not right),
    "floordiv": _arithmetic("//", "product"),
    "mod": _arithmetic("%", "product"),
    "pow": _arithmetic("**", "power"),
    "neg": _negative,
    "maximum": "maximum({}, {})",
    "step": "mask({})",
    "exp": "each(sp.exp, {})",
    "log": "each(sp.log, {})",
    "normal_cdf": "each(lambda a: sp.erfc(-a / sp.sqrt(2)) / 2, {})",
    "sin": "each(sp.sin, {})",
    "cos": "each(sp.cos, {})",
    "stack": lambda source, node: _stacked(f"[{', '.join(source.code(arg).text for arg in node.args)}]", node),
    "index": _index,
    "transpose": "{:atom}.T",
    "matmul": _matmul,
    "permutation": "permutation({}, {})",
    "det": "sp.det({})",
    "inv": "{:atom}.inv()",
    "pinv": "{:atom}.pinv()",
    "rank": "{:atom}.rank(simplify=True)",
    "expm": "expm({})",
    "sqrtm": "sqrtm({})",
    "logm": "logm({})",
    "eigenvalues": "eigenvalues({})",
    "spectral_radius": "spectral_radius({})",
    "entries": _entries,
    **dict.fromkeys(["sum", "product", "max", "forall"], _over_range),
    "recurrence": _recurrence,
    "law": _index_law,
    "copies": _copies,
    "expectation": _expectation,
    **dict.fromkeys(["lipschitz", "gain", "linear_maps", "region_max"], _over_regions),
    "member": "{:atom}[{}]",
    "lambda": _lambda,
    "call": _call,
    "differentiable": _differentiable,
    "contains": 'holds({0:atom}({1}), "==", {1})',  # a set is the function that projects onto it
    "argmin": _argmin,
    "cases": _cases,
    **dict.fromkeys(["needs", "fit"], lambda source, node: source.code(node.args[0])),
    "named": definition,
    "unknown": lambda source, node: Code("unreachable()") if source.guarded else None,
    **dict.fromkeys(["eq", "le", "lt"], _comparison),
    "not": lambda source, node: Code(f"not {source.code(node.args[0]):atom}", "not"),
    **dict.fromkeys(["and", "or"], _connective),
    **dict.fromkeys(["size", "var", "function", "bound", "forall_real", "random", "misfit"], None),
    **dict.fromkeys(["limit", "limit_real", "integral"], None),  # `analysis/limits.py` writes these
    "converges": "({} is not None)",  # a helper fails if it finds no value
}
# The defined operations that are not written out from their definitions.
DEFINED: dict[str, Writer] = {
    "minimum": "minimum({}, {})", "relu": "relu({})", "abs": "absolute({})", "sqrt": "each(sp.sqrt, {})",
    "total": "total({})", "norm": "norm({})", "norm_power": "(norm({})**{})", "trace": "sp.trace({})",
    "eye": "sp.eye({})", "diag": "sp.diag(*{})", "singular_values": "singular_values({})",
    "lambda_min": "eigenvalues({})[0]", "lambda_max": "eigenvalues({})[-1]",
    "sigma_min": "singular_values({})[-1]", "sigma_max": "singular_values({})[0]",
    "tan": "each(sp.tan, {})", "erf": "each(sp.erf, {})", "floor": "floor({})", "ceil": "ceil({})",
    "sort": "sp.Matrix(sorted({}, key=lambda a: a.evalf(100)))", "argmax": "argmax({})",
    "tanh": "each(sp.tanh, {})", "zeros": zeros, "concat": _concat,
    "grad": _derivative, "jacobian": _derivative, ">=": _comparison, ">": _comparison,
}  # fmt: skip


def writer(node: Node) -> Writer:
    return DEFINED.get(node.key) or PRIMITIVES[node.op]
