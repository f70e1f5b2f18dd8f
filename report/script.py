"""A short program that shows a refutation with SymPy and mpmath alone, so that nobody need trust lemmata."""

from __future__ import annotations

import importlib.resources
import math
import random
import re
from fractions import Fraction

from lemmata.audit.explain import failing_part
from lemmata.audit.results import Result
from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import const, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node, Op, Table, unwrap
from lemmata.language.theorem import Verdict
from lemmata.report import wording
from lemmata.report.outline import case_shown
from lemmata.report.program import RELATIONS, literal, writer
from lemmata.report.source import NoScriptError, Source, comment
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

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
    statement, helpers, evaluate = case.statement, _helpers(), Evaluator(Point.from_json(witness))
    premises, part = _failing(statement.then, evaluate)
    hypotheses, reserved = [*statement.given, *premises], [*helpers, "walls", "unexplored", "left", "right"]
    source = Source([*hypotheses, part], reserved, writer, lambda node: not isinstance(evaluate(node), Missing))
    lines, which = source.top.lines, f", in the case {comment(wording.assignment(case.parameters))[2:]}"
    lines.append("# The point" + which * bool(case.parameters))
    for size in statement.sizes:
        source.define(size, str(witness["sizes"][size.name]))
    for variable in statement.variables:
        source.define(variable, literal(witness["values"][variable.name], len(variable.shape)))
    for law in statement.laws:
        atoms = zip(witness["laws"][law.name]["points"], witness["laws"][law.name]["weights"], strict=True)
        source.define(law, f"[{', '.join(f'({literal(x, 1)}, {literal(p, 0)})' for x, p in atoms)}]")
    try:
        lines += ["", "# The hypotheses"] if hypotheses else []
        for hypothesis in hypotheses:
            truth = source.code(hypothesis).text
            lines.append(f"check({comment(hypothesis)[2:]!r}, {truth})")
        lines += ["", "# The conclusion" if part is statement.then else "# The part of the conclusion that fails"]
        lines += _conclusion(source, part)
    except (RecursionError, LimitError):
        raise NoScriptError(f"{result.id} is too large to write out as a script") from None

    body, claim = "\n".join(lines), result.claim
    used = _needed(helpers, body)
    imports = [f"import {module}" for module in ("itertools", "mpmath") if any(f"{module}." in each for each in used)]
    about = [comment(words, 1_000) for words in (claim.id, claim.title, claim.source, claim.note) if words]
    return "\n\n\n".join(["\n".join([_HEAD, *about, "", *imports, "import sympy as sp"]), *used, body]) + "\n"


def _failing(claim: Node, evaluate: Evaluator) -> tuple[list[Node], Node]:
    """A false part of a false conclusion, and the premises of the implications around it."""
    part, _, premises, *_ = failing_part(claim, evaluate)
    if part.op is Op.FORALL_REAL and (instance := _false_instance(part, evaluate)):
        inner, part = _failing(instance, evaluate)
        premises += inner
    return premises, part


def _false_instance(forall: Node, evaluate: Evaluator) -> Node | None:
    """A claim about all real values at small numbers where it is false, if some are soon found."""
    shape, draw = evaluate.shape(forall.bound[0]), random.Random(0)
    for tries in range(_MOST_TRIES):
        reach = 1 + tries // 20
        numbers = [Fraction(draw.randint(-reach, reach), draw.randint(1, reach)) for _ in range(math.prod(shape))]
        point = make(Op.TABLE, data=Table(shape, tuple(numbers))) if shape else const(numbers[0])
        if evaluate(instance := instantiate(forall, point)) is False:
            return instance
    return None


def _conclusion(source: Source, part: Node) -> list[str]:
    said = f"print('claimed:', {comment(part, 400)[2:]!r})"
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
    text = importlib.resources.files("lemmata.report").joinpath("templates/helpers.py.txt").read_text("utf-8")
    return {re.findall(r"\w+", block.removeprefix("def "))[0]: block.strip() for block in text.split("\n\n\n")}


def _needed(helpers: dict[str, str], body: str) -> list[str]:
    """The helpers that the body calls, directly or not. A line marked `only with NAME` stays only if NAME is there."""
    used: dict[str, str] = {}
    while True:
        code = re.sub(r'""".*"""|(?m:^\s*#.*)', "", "\n".join([body, *used.values()]))
        names = {name for name in helpers if re.search(rf"(?<![\w.]){name}[(\[]", code)}
        kept = {
            name: _CONDITIONAL.sub(lambda line, names=names: f"{line[1]}\n" * (line[2] in names), text)  # type: ignore[misc]
            for name, text in helpers.items()
            if name in names
        }
        if kept == used:
            return list(kept.values())
        used = kept
