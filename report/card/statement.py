"""A claim's statement, with a definition for each name in it."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from lemmata.audit.results import Result
from lemmata.language.core.expr import expr
from lemmata.language.core.flat import load
from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.language.printing import declarations
from lemmata.language.printing.iterates import Iterates, Update
from lemmata.language.printing.latex import definition, names_in
from lemmata.language.printing.laws import random_variables
from lemmata.language.printing.symbols import symbol
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Theorem, propositions
from lemmata.language.training import Experiment
from lemmata.report import wording
from lemmata.report.analysis import constants
from lemmata.report.card.glossary import notation
from lemmata.report.card.parts import Line, Section, equation, joined, sections, typeset
from lemmata.report.card.shorthand import Shorthand
from lemmata.report.values import Formula

MOST_DEFINITIONS = 200


def case_shown(result: Result) -> Case | None:
    """The case of the witness or the family, or else the first."""
    if not isinstance(result.claim, Theorem):
        return None
    fault = result.witness or next((each for each in result.certificates if "family" in each), {})
    cases, wanted = result.claim.cases, fault.get("case")
    return next((case for case in cases if case.parameters == wanted), cases[0])


def _roots(case: Case | None) -> tuple[Node, ...]:
    return (*case.statement.given, case.statement.then, *case.steps) if case else ()


def iterates_of(case: Case | None) -> Iterates:
    return Iterates(_roots(case))


_shorthand = functools.lru_cache(maxsize=16)(Shorthand)


def shorthand_of(result: Result) -> Shorthand:
    return _shorthand(_roots(case_shown(result)))


def restated(result: Result, stored: Formula) -> Formula:
    """A proposition of the claim that a result has as text, with the names that its card gives."""
    short = shorthand_of(result)
    nodes = (node for node in walk(short.roots if short else ()) if node.kind is Kind.TRUTH)
    return next((typeset(short(node)) for node in nodes if repr(node) == stored.text), stored)


def _conclusions(stated: Statement) -> Sequence[Node]:
    return stated.then.args if stated.then.op is Op.AND else [stated.then]


def _unknowns(stated: Statement) -> list[Formula]:
    plain = [size for size in stated.sizes if size.data[1:] == (1, None)]
    others = sorted((size for size in stated.sizes if size not in plain), key=declarations.is_signed)
    others += [*declarations.variables_of(stated), *stated.functions]
    names = [size.name for size in plain]
    leaves = [Formula(", ".join(map(symbol, names)) + r" \ge 1", ", ".join(names) + " >= 1")] if names else []
    leaves += [Formula(declarations.declaration(leaf), declarations.declaration_text(leaf)) for leaf in others]
    laws = random_variables(stated.nodes)
    return leaves + [Formula(declarations.distribution(each), declarations.distribution_text(each)) for each in laws]


def statement(result: Result) -> list[Section]:
    if isinstance(result.claim, Experiment):
        return _experiment(result.claim)
    if (case := case_shown(result)) is None or not isinstance(result.claim, Theorem):
        return []
    stated, count, short = case.statement, len(result.claim.cases), shorthand_of(result)
    sizes = "sizes " * any(not declarations.is_signed(n) for n in stated.sizes)
    return sections(
        {
            "Case": [[f"{wording.assignment(case.parameters)} (one of {count})"]] if case.parameters else [],
            "There is": constants.quantifiers(stated),
            "For all": [[sizes, *joined(_unknowns(stated), "; ")]],
            "Given": ([typeset(short(hypothesis))] for hypothesis in stated.given),
            "Then": ([typeset(short(part))] for part in _conclusions(stated)),
            "Where": _where(short, names_on_card(result)),
            "Notation": notation(short.roots),
        }
    )


def _experiment(experiment: Experiment) -> list[Section]:
    training = experiment.training
    goal, throughout = ([each.node for each in propositions(p)] for p in (experiment.goal, experiment.throughout))
    moves = [(f"{w!r} moves along ", expr(direction).node) for w, direction in training.update.items()]
    moves += [] if training.loss is None else [(f"{training.optimiser} on ", training.loss.node)]
    plan = f"{wording.counted(training.runs, 'run')} of {wording.counted(training.steps, 'step')}, rate {training.rate}"
    short = Shorthand([*goal, *throughout, *(node for _, node in moves)])
    return sections(
        {
            "Sizes": [joined(equation(size.node.name, n) for size, n in training.sizes.items())],
            "Training": [
                [plan + " (deep effort changes these)" * bool(training.deep)],
                *((words, typeset(short(node))) for words, node in moves),
            ],
            "At the end": ([typeset(short(node))] for node in goal),
            "Throughout": ([typeset(short(node))] for node in throughout),
            "Where": _where(short, _names_shown(short, short.roots)),
            "Notation": notation(short.roots),
        }
    )


def _names_shown(short: Shorthand, roots: Sequence[Node]) -> list[Node]:
    """Those in the roots and in the rules of the recurrences, and those in their definitions."""
    rules = [value for update in short.updates for _, value in (update.start, update.step)]
    return [node for node in names_in(map(short, [*roots, *rules])) if node not in short.iterates.names.values()]


def names_on_card(result: Result) -> list[Node]:
    """The statement's, and any that a repair brings in."""
    short = shorthand_of(result)
    own = _names_shown(short, short.roots)
    proofs = (each for repair in result.repairs for each in repair.certificates[:1] if "repaired" in each)
    known = {node.data.latex or node.key for node in own}
    repaired = _names_shown(short, [node for proof in proofs for node in load(proof["repaired"])])
    return own + [node for node in repaired if (node.data.latex or node.key) not in known]


def _defined(name: Node) -> Formula:
    return Formula(definition(name), f"{name!r} = {name.args[0]!r}")


def _defining(short: Shorthand, entry: Node, value: Node) -> Formula:
    left, right = typeset(entry), typeset(short(value))
    source = left.latex if left.latex == right.latex else rf"{left.latex} \;:=\; {right.latex}"
    return Formula(source, f"{left.text} = {right.text}")


def _where(short: Shorthand, names: Sequence[Node]) -> list[Line]:
    lines = [*(_update(short, update) for update in short.updates), *([f] for f in dict.fromkeys(map(_defined, names)))]
    left_out = len(lines) - MOST_DEFINITIONS
    return [*lines[:MOST_DEFINITIONS], [f"and {left_out} more" * (left_out > 0)]]


def _update(short: Shorthand, update: Update) -> Line:
    t, first, last = map(typeset, update.time)
    times = Formula(rf"{t.latex} = {first.latex}, \ldots, {last.latex}", f"{t.text} = {first.text}, ..., {last.text}")
    return [_defining(short, *update.step), " for ", times, ", from ", _defining(short, *update.start)]


def comparable(stated: Statement, steps: Sequence[Node] = ()) -> dict[str, list[Formula]]:
    """A statement's formulas, without the names for long terms, which would differ from one statement to another."""
    short = Shorthand([*stated.given, stated.then, *steps], most=0)
    rules = [_defining(short, *pair) for update in short.updates for pair in (update.step, update.start)]
    return {
        "for all": _unknowns(stated),
        "given": [typeset(short(node)) for node in stated.given],
        "then": [typeset(short(node)) for node in _conclusions(stated)],
        "where": [*rules, *dict.fromkeys(map(_defined, _names_shown(short, short.roots)))],
    }
