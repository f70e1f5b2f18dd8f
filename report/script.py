"""A short program that shows a refutation with SymPy and mpmath alone, so that nobody need trust lemmata."""

from __future__ import annotations

import contextlib
import importlib.resources
import math
import random
import re

import numpy as np
from flint import fmpq

from lemmata.audit.explain import Failing, failing_part, quantifiers
from lemmata.audit.results import Result
from lemmata.language.core.construct import make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node, Op, unwrap
from lemmata.language.theorem import Verdict
from lemmata.report import wording
from lemmata.report.functions.program import Functions, asserts_only, has_quantifier
from lemmata.report.outline import case_shown, iterates_of
from lemmata.report.program import RELATIONS, literal, writer
from lemmata.report.source import NoScriptError, Source, comment
from lemmata.symbolic.kernel.evaluate.exact import nested
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.linalg import array, flat
from lemmata.symbolic.kernel.evaluate.numbers import Missing, ball
from lemmata.symbolic.kernel.evaluate.point import Point, write

__all__ = ["NoScriptError", "script"]

_HEAD = '''"""A counterexample. Run this file with Python; it needs only SymPy (pip install sympy).

It checks each hypothesis at one exact point, and then shows that the conclusion is false there.
"""
'''
_MOST_TRIES = 500  # at values that make a claim about all reals false
_CONDITIONAL = re.compile(r"(?m)^(.*)  # only with (\w+)\n")


def script(result: Result) -> str:
    """Raises `NoScriptError` if the claim is not refuted, or if SymPy cannot evaluate it."""
    case, witness = case_shown(result), result.witness
    if result.verdict is not Verdict.REFUTED or case is None or witness is None:
        raise NoScriptError(f"only a refuted claim has a script, and {result.id} is {result.verdict}")
    statement, helpers = case.statement, _helpers()
    part, _, premises, instance, evaluate = _failing(statement.then, Point.from_json(witness))
    hypotheses, functions = [*statement.given, *premises], Functions(evaluate.point)
    source = Source(
        [*hypotheses, part, *functions.formulas],
        [*helpers, "walls", "unexplored", "compared", "minimisers", "left", "right"],
        functions.writer if statement.has_functions else writer,
        lambda node: not isinstance(evaluate(node), Missing),
    )
    lines, which = source.top.lines, f", in the case {comment(wording.assignment(case.parameters))[2:]}"
    lines.append("# The point" + which * bool(case.parameters))
    for size in statement.sizes:
        source.define(size, str(witness["sizes"][size.name]))
    for variable in statement.variables:
        source.define(variable, literal(witness["values"][variable.name], len(variable.shape)))
    for law in statement.laws:
        atoms = zip(witness["laws"][law.name]["points"], witness["laws"][law.name]["weights"], strict=True)
        source.define(law, f"[{', '.join(f'({literal(x, len(law.shape))}, {literal(p, 0)})' for x, p in atoms)}]")
    for variable, value in instance.items():
        source.define(variable, literal(write(value), len(variable.shape)))
    if has_quantifier(part):
        raise NoScriptError(f"SymPy alone cannot evaluate {comment(part)[2:]}")
    try:
        for leaf in statement.functions:
            functions.define(source, leaf, witness)
        lines += functions.minimisers([*hypotheses, part])
        lines += ["", "# The hypotheses"] if hypotheses else []
        for hypothesis in hypotheses:
            lines.append(_hypothesis(source, hypothesis, may_skip=statement.has_functions))
        lines += ["", "# The conclusion" if part is statement.then else "# The part of the conclusion that fails"]
        *showing, ending = _conclusion(source, part, iterates_of(case)(part))
        trusting = "unproved" in _needed(helpers, "\n".join([*lines, *showing]))
        lines += [*showing, *["proviso()"] * trusting, ending]
    except (RecursionError, LimitError):
        raise NoScriptError(f"{result.id} is too large to write out as a script") from None

    body, claim = "\n".join(lines), result.claim
    if "quadrature" in _needed(helpers, body) and not _shows_in_floats(part, evaluate):
        raise NoScriptError(f"the sides of {result.id} are too close, or too large, for numerical quadrature")
    used = list(_needed(helpers, body).values())
    modules = ("itertools", "random", "mpmath")
    imports = [f"import {module}" for module in modules if any(f"{module}." in each for each in used)]
    about = [comment(words, 1_000) for words in (claim.id, claim.title, claim.source, claim.note) if words]
    return "\n\n\n".join(["\n".join([_HEAD, *about, "", *imports, "import sympy as sp"]), *used, body]) + "\n"


def _shows_in_floats(part: Node, evaluate: Evaluator) -> bool:
    if (compared := unwrap(part)).op not in RELATIONS:
        return True
    sides = [np.array([float(ball(x)) for x in flat(evaluate(side))]) for side in compared.args]
    size, gap = np.maximum(*map(abs, sides)), abs(sides[0] - sides[1])
    return bool(size.max() < 1e30 and ((not gap.any() and compared.op is Op.LT) or (gap > 1e-6 * size + 1e-15).any()))


def _failing(claim: Node, point: Point) -> Failing:
    """A false part of a false conclusion. One about all reals is put at small numbers, if some are soon found."""
    failing, draw = failing_part(claim, Evaluator(point)), random.Random(0)
    for tries in range(_MOST_TRIES):
        if not (foralls := quantifiers(failing.part)):
            break
        reach, evaluate, instances = 1 + tries // 20, failing.evaluate, {}
        for x in (binder.bound[0] for forall in foralls for binder in nested(forall)):
            shape = evaluate.shape(make(Op.VAR, *x.shape, data=""))
            numbers = (fmpq(draw.randint(-reach, reach), draw.randint(1, reach)) for _ in range(math.prod(shape)))
            instances[x.name] = array(numbers, shape)[()]
        inner = failing_part(failing.part, Evaluator(evaluate.point.having(instances=instances)))
        failing = inner._replace(premises=failing.premises + inner.premises, instance=failing.instance | inner.instance)
    return failing


def _hypothesis(source: Source, hypothesis: Node, may_skip: bool) -> str:
    text = comment(hypothesis)[2:]
    with contextlib.suppress(*[NoScriptError] * may_skip):
        if asserts_only(hypothesis) or not may_skip:
            return f"check({text!r}, {source.code(hypothesis)})"
    source.guarded, source.owners = False, {}
    return f"not_checked({text!r})"


def _conclusion(source: Source, part: Node, claimed: Node) -> list[str]:
    said = f"print('claimed:', {comment(claimed, 400)[2:]!r})"
    ending = "print('The claim is false at this point.')"
    unequal = part.op is Op.NOT and unwrap(part.args[0]).op is Op.EQ
    compared = unwrap(part.args[0]) if unequal else part
    if compared.op not in RELATIONS and part.key not in (">=", ">"):
        return [said, f"assert not ({source.code(part).text})", ending]
    left, right = (source.code(side).text for side in compared.args[-2:])
    return [
        f"left = {left}",
        f"right = {right}",
        said,
        "print('left side: ', shown(left))",
        "print('right side:', shown(right))",
        f'assert {"" if unequal else "not "}holds(left, "{part.key or RELATIONS[compared.op]}", right)',
        ending,
    ]


def _helpers() -> dict[str, str]:
    """The source of each helper, by the first name that it defines."""
    folder = importlib.resources.files("lemmata.report") / "templates"
    texts = (folder.joinpath(f"{name}.py.txt").read_text("utf-8") for name in ("helpers", "means", "functions"))
    blocks = (block.strip() for text in texts for block in text.split("\n\n\n"))
    return {re.findall(r"\w+", re.sub("^(def|class) ", "", block))[0]: block for block in blocks}


def _needed(helpers: dict[str, str], body: str) -> dict[str, str]:
    """The helpers that the body calls, directly or not. A line marked `only with NAME` stays only if NAME is there."""
    used: dict[str, str] = {}
    while True:
        code = re.sub(r'(?s:""".*?""")|(?m:^\s*#.*)', "", "\n".join([body, *used.values()]))
        names = {name for name in helpers if re.search(rf"(?<![\w.]){name}[(\[.]", code)}
        kept = {
            name: _CONDITIONAL.sub(lambda line, names=names: f"{line[1]}\n" * (line[2] in names), text)  # type: ignore[misc]
            for name, text in helpers.items()
            if name in names
        }
        if kept == used:
            return kept
        used = kept
