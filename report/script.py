"""A short program that shows a refutation with SymPy and mpmath alone, so that nobody need trust lemmata."""

from __future__ import annotations

import contextlib
import importlib.resources
import math
import random
import re
from collections.abc import Sequence

import numpy as np
from flint import fmpq

from lemmata.audit.explain.faults import Failing, failing_part, quantifiers
from lemmata.audit.results import Json, Result
from lemmata.language.complex.pairs import parts
from lemmata.language.core.construct import make
from lemmata.language.core.digits import parsed
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.names import complex_name, declared_as
from lemmata.language.core.node import COMPLEX, Kind, Node, Op, has_limits, unwrap, walk
from lemmata.language.printing.declarations import variables_of
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Verdict
from lemmata.report import wording
from lemmata.report.analysis import complexes, family
from lemmata.report.analysis.limits import Limits
from lemmata.report.analysis.trial import run, try_out
from lemmata.report.card.statement import case_shown, iterates_of
from lemmata.report.functions.program import Functions, asserts_only, has_quantifier
from lemmata.report.program import RELATIONS, literal, writer
from lemmata.report.source import NoScriptError, Source, comment
from lemmata.symbolic.kernel.evaluate.complexes import join, parted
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
_QUOTED = re.compile(r"""(?m)#.*$|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\"""")
_CONDITIONAL = re.compile(r"(?m)^(.*)  # only with (\w+)\n")


def script(result: Result) -> str:
    """Raises `NoScriptError` if the claim is not refuted, or if SymPy cannot evaluate it."""
    case, witness = case_shown(result), result.witness
    if result.verdict is Verdict.REFUTED and case and result.family:
        return _along_family(result, case)
    if result.verdict is not Verdict.REFUTED or case is None or witness is None:
        raise NoScriptError(f"only a refuted claim has a script, and {result.id} is {result.verdict}")
    try:
        return _written(result, case, witness, symbols=True)
    except NoScriptError as error:
        with contextlib.suppress(NoScriptError):
            if any(node.op is Op.LIMIT for node in case.statement.nodes):
                return _written(result, case, witness, symbols=False)
        raise error from None


def _along_family(result: Result, case: Case) -> str:
    written = next(each["family"] for each in result.certificates if "family" in each)
    statement, helpers = case.statement.in_reals, _helpers(is_complex=False)
    plain = Functions(Point({})).writer if statement.has_functions else writer
    try:
        body = family.body(statement, written, helpers, complexes.in_parts(plain))
    except (RecursionError, LimitError):
        raise NoScriptError(f"{result.id} is too large to write out as a script") from None
    which = comment(f"The case {wording.assignment(case.parameters)}") + "\n"
    program = _program(family.HEAD, result, helpers, which * bool(case.parameters) + body)
    run(program, "its family of points")
    return program


def _program(head: str, result: Result, helpers: dict[str, str], body: str) -> str:
    used, claim = list(_needed(helpers, body).values()), result.claim
    modules = ("itertools", "random", "mpmath")
    imports = [f"import {module}" for module in modules if any(f"{module}." in each for each in used)]
    body, long = re.subn(r"\b\d{4300,}", lambda match: hex(int(parsed(match[0]))), body)  # Python reads no such decimal
    if long:
        imports, body = [*imports, "import sys"], f"sys.set_int_max_str_digits(0)\n{body}"
    about = [comment(words, 1_000) for words in (claim.id, claim.title, claim.source, claim.note) if words]
    return "\n\n\n".join(["\n".join([head, *about, "", *imports, "import sympy as sp"]), *used, body]) + "\n"


def _written(result: Result, case: Case, witness: Json, symbols: bool) -> str:
    """`symbols` is as for `Limits`."""
    statement = case.statement
    part, _, premises, instance, evaluate = _failing(statement.then, Point.from_json(witness))
    hypotheses, functions = [*statement.given, *premises], Functions(evaluate.point)
    is_complex = complexes.stays_complex([*hypotheses, part])
    helpers, plain = _helpers(is_complex), functions.writer if statement.has_functions else writer
    source = Source(
        [*hypotheses, part, *functions.formulas],
        [*helpers, "walls", "unexplored", "compared", "minimisers", "left", "right"],
        Limits((complexes.with_complexes if is_complex else complexes.in_parts)(plain), symbols).writer,
        lambda node: not any(isinstance(evaluate(x), Missing) for x in _real_parts(node)),
    )
    lines, which = source.top.lines, f", in the case {comment(wording.assignment(case.parameters))[2:]}"
    lines.append("# The point" + which * bool(case.parameters))
    for size in statement.sizes:
        source.define(size, str(witness["sizes"][size.name]))
    _define(source, variables_of(statement), witness["values"])
    for constant in statement.constants:
        source.define(constant.args[0], "sp.S(1)  # any other value gives the same fault")
    for law in statement.laws:
        atoms = zip(witness["laws"][law.name]["points"], witness["laws"][law.name]["weights"], strict=True)
        source.define(law, f"[{', '.join(f'({literal(x, len(law.shape))}, {literal(p, 0)})' for x, p in atoms)}]")
    bound = (x for x in variables_of(Statement(tuple(hypotheses), part)) if not instance.keys().isdisjoint(walk([x])))
    _define(source, [*dict.fromkeys([*bound, *instance])], {x.name: write(value) for x, value in instance.items()})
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
        *showing, ending = _conclusion(source, part, iterates_of(case)(part), is_complex)
        trusting = "unproved" in _needed(helpers, "\n".join([*lines, *showing]))
        lines += [*showing, *["proviso()"] * trusting, ending]
    except (RecursionError, LimitError):
        raise NoScriptError(f"{result.id} is too large to write out as a script") from None

    body = "\n".join(lines)
    if "quadrature" in _needed(helpers, body) and not _shows_in_floats(part, evaluate):
        raise NoScriptError(f"the sides of {result.id} are too close, or too large, for numerical quadrature")
    program = _program(_HEAD, result, helpers, body)
    if any(map(has_limits, [*hypotheses, part])):
        compared = _compared(part, is_complex)
        try_out(program, compared.args[-2:] if compared else (), evaluate)
    return program


def _real_parts(node: Node) -> list[Node]:
    return [part.node for part in parts(Expr(node))] if node.kind is Kind.COMPLEX else [node]


def _define(source: Source, variables: Sequence[Node], stored: Json) -> None:
    values = parted(stored)
    for variable in (x for x in variables if x not in source.variables):
        numbers = [values[x.name] for x in (variable.args if complex_name(variable) else [declared_as(variable)])]
        complexes.define(source, variable, literal(join(*numbers) if numbers[1:] else numbers[0], len(variable.shape)))
        source.variables.setdefault(declared_as(variable), source.variables[variable])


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


def _compared(part: Node, is_complex: bool) -> Node | None:
    """The comparison whose two sides a script prints: the part itself, or the equation that it denies."""
    denied = part.op is Op.NOT
    inner = part.args[0] if denied else part
    if inner.key == f"{COMPLEX}==":
        return inner if is_complex else None
    if denied:
        return unwrap(inner) if unwrap(inner).op is Op.EQ and inner.key != "unbounded" else None
    return part if part.op in RELATIONS or part.key in (">=", ">") else None


def _conclusion(source: Source, part: Node, claimed: Node, is_complex: bool) -> list[str]:
    said = f"print('claimed:', {comment(claimed, 400)[2:]!r})"
    ending = "print('The claim is false at this point.')"
    if not (compared := _compared(part, is_complex)):
        return [said, f"assert not ({source.code(part).text})", ending]
    relation = compared.key or RELATIONS[compared.op]
    test = "equal(left, right)" if relation.startswith(COMPLEX) else f'holds(left, "{relation}", right)'
    left, right = (source.code(side).text for side in compared.args[-2:])
    return [
        f"left = {left}",
        f"right = {right}",
        said,
        "print('left side: ', shown(left))",
        "print('right side:', shown(right))",
        f"assert {'not ' * (compared is part)}{test}",
        ending,
    ]


def _helpers(is_complex: bool) -> dict[str, str]:
    """The source of each helper, by the first name that it defines. The Hermitian ones replace their real kin."""
    files = ["helpers", "means", "functions", "complexes", "limits", *["hermitian"] * is_complex]
    folder = importlib.resources.files("lemmata.report") / "templates"
    texts = (folder.joinpath(f"{name}.py.txt").read_text("utf-8") for name in files)
    blocks = (block.strip() for text in texts for block in text.split("\n\n\n"))
    return {re.findall(r"\w+", re.sub("^(def|class) ", "", block))[0]: block for block in blocks}


def _needed(helpers: dict[str, str], body: str) -> dict[str, str]:
    """The helpers that the body calls, directly or not. A line marked `only with NAME` stays only if NAME is there."""
    used: dict[str, str] = {}
    body = _QUOTED.sub("", body)  # a claim's own words may look like a call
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
