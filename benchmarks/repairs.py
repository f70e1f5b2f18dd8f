"""How often a claim with one slip in its source text is repaired to the original, or to an equivalent."""

from __future__ import annotations

import ast
import random
from collections.abc import Iterator
from typing import Any

from rows import Row

import lemmata as lm

n = lm.Size("n")
NAMES: dict[str, Any] = {name: getattr(lm, name) for name in lm.__all__} | {"n": n}
GROUPS = {"ABC": lambda name: lm.Matrix(name, n, n), "xy": lambda name: lm.Vector(name, n), "ab": lm.Real}
NAMES |= {name: declare(name) for group, declare in GROUPS.items() for name in group}

TRUE = [
    "(A @ B).T == B.T @ A.T",
    "trace(A @ B @ C) == trace(C @ A @ B)",
    "(A + B) @ (A - B) == A @ A - A @ B + B @ A - B @ B",
    "norm(x + y)**2 == norm(x)**2 + 2*(x @ y) + norm(y)**2",
    "norm(x + y)**2 + norm(x - y)**2 == 2*norm(x)**2 + 2*norm(y)**2",
    "(a - b)**3 == a**3 - 3*a**2*b + 3*a*b**2 - b**3",
    "Sum(1, n, lambda i: i**2) == n*(n + 1)*(2*n + 1)/6",
    "Sum(0, n - 1, lambda i: x[i]*y[i]) == x @ y",
    "grad(x @ A @ x, x) == (A + A.T) @ x",
    "grad(norm(A @ x - y)**2, x) == 2*A.T @ (A @ x - y)",
    "vec(A @ B @ C) == kron(C.T, A) @ vec(B)",
    "trace(A.T @ B) == total(A*B)",
    "relu(a) == (a + abs(a))/2",
    "outer(x, y) @ A == outer(x, A.T @ y)",
    "2*a*b <= a**2 + b**2",
    "(x @ y)**2 <= (x @ x)*(y @ y)",
    "norm(x + y) <= norm(x) + norm(y)",
    "norm(A @ x) <= sigma_max(A)*norm(x)",
    "1 + a <= exp(a)",
    "total(x)**2 <= n*(x @ x)",
]


def slips(node: ast.AST) -> Iterator[str]:
    """What a careless hand might write for one piece of a formula. It knows nothing of lemmata's own edits."""
    text = ast.unparse(node)
    match node:
        case ast.Constant(value=int(value)):
            yield from (str(value + 1), str(value - 1))
        case ast.Name(id=name):
            yield from (other for group in GROUPS if name in group for other in group if other != name)
            yield from [f"{name}.T"] if name in "ABC" else ["(n + 1)", "(n - 1)"] if name == "n" else []
        case ast.Attribute(value=value, attr="T"):
            yield f"({ast.unparse(value)})"
        case ast.BinOp(left=left, op=op, right=right):
            first, second = ast.unparse(left), ast.unparse(right)
            if isinstance(op, ast.Add | ast.Sub):
                yield f"({first}) {'-' if isinstance(op, ast.Add) else '+'} ({second})"
                yield f"({first}) {'+' if isinstance(op, ast.Add) else '-'} 2*({second})"
            elif isinstance(op, ast.MatMult):
                yield f"({second}) @ ({first})"
        case ast.Compare(ops=[ast.LtE()]):
            yield from (text.replace("<=", "=="), text.replace("<=", ">="))


def mutants(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source, mode="eval").body):
        for slip in slips(node) if isinstance(node, ast.expr) else ():
            yield f"{source[: node.col_offset]}({slip}){source[node.end_col_offset :]}"  # type: ignore[attr-defined]


def equivalent(repair: str, original: str) -> bool:
    """The same relation, between sides that are equal to the original's."""
    [mine, theirs] = (ast.parse(text, mode="eval").body for text in (repair, original))
    assert isinstance(mine, ast.Compare) and isinstance(theirs, ast.Compare)
    pairs = [(mine.left, theirs.left), (mine.comparators[0], theirs.comparators[0])]
    same = [eval(f"({ast.unparse(a)}) == ({ast.unparse(b)})", NAMES) for a, b in pairs]
    result = lm.check(lm.Theorem("same", then=same), effort="quick", engine="numeric", diagnose=False)
    return type(mine.ops[0]) is type(theirs.ops[0]) and result.verdict.holds


def outcomes(count: int, seed: int = 0) -> dict[str, bool]:
    """For so many refuted mutants: whether each was repaired."""
    pool = [(mutant, source) for source in TRUE for mutant in mutants(source)]
    random.Random(seed).shuffle(pool)
    found: dict[str, bool] = {}
    for mutant, source in pool:
        result = lm.check(lm.Theorem("mutant", then=eval(mutant, NAMES)))
        if result.verdict == "refuted":
            edits = (repair.statement for repair in result.repairs if repair.text.startswith("replace"))
            found[mutant] = any(equivalent(edit, source) for edit in edits)
        if len(found) == count:
            break
    return found


def is_meant(printed: lm.Theorem, meant: lm.Theorem) -> bool:
    """Whether the first repair is the meant claim, word for word."""
    given, statement = printed.cases[0].statement.given, meant.cases[0].statement
    found = ((each.statement, {*(each.given or map(repr, given))}) for each in lm.check(printed).repairs)
    return next(found, None) == (repr(statement.then), {*map(repr, statement.given)})


def run() -> list[Row]:
    from slips import SLIPS

    found, first = outcomes(40), sum(is_meant(*pair) for pair in SLIPS)
    return [
        Row("one-edit slips repaired to the original or an equivalent", sum(found.values()), None, "of 40", "32"),
        Row("written slips whose first repair is the meant claim word for word", first, None, "of 30", ""),
    ]
