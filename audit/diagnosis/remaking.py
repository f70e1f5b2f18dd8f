"""Makes a reported repair again from the claim itself, so that nothing that it says is taken from the report."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from lemmata.audit.diagnosis.changes import as_repair
from lemmata.audit.diagnosis.edits import slips, solving
from lemmata.audit.diagnosis.edits.core import Edit, edited
from lemmata.audit.diagnosis.edits.factors import rescalings
from lemmata.audit.diagnosis.edits.hidden import hidden_factors, larger_sizes
from lemmata.audit.diagnosis.edits.hypotheses import added_hypotheses, hypotheses_on_law, rarer_hypotheses
from lemmata.audit.explain.conditions import simplified
from lemmata.audit.results import Json, Repair
from lemmata.language.core.node import Node, Op
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.evaluate.judge import missing_hypothesis
from lemmata.symbolic.kernel.evaluate.point import Point


def remade(
    statement: Statement, shown: Json, witness: Point | None, earlier: Repair | None = None
) -> Iterator[tuple[Statement, Repair]]:
    """Each repair that the audit could have made, and whose changes read like those shown."""
    done = len(earlier.changes) if earlier else 0
    before, after = shown["changes"][done]
    is_last = done + 1 == len(shown["changes"])
    for result, edit in _edits(statement, shown, before, after, is_last) if before else _additions(statement, witness):
        if is_last and repr(result.then) != shown["statement"]:
            continue
        repair = as_repair(statement, result, edit, earlier, alone="given" not in shown)
        if repair.changes[-1] == (before, after):
            yield from [(result, repair)] if is_last else remade(result, shown, witness, repair)


def _additions(statement: Statement, witness: Point | None) -> Iterator[tuple[Statement, None]]:
    missing = missing_hypothesis(statement, witness) if witness else None
    usual = added_hypotheses(statement, dict(witness.sizes)) if witness else larger_sizes(statement)
    # An audit offers none of these for a symmetric law, but a stored report may have one.
    on_laws = (each for law in statement.laws if len(law.shape) < 2 for each in hypotheses_on_law(law))
    lacking = [simplified(missing), missing] if missing else []
    for added in itertools.chain(lacking, usual, rarer_hypotheses(statement), on_laws):
        yield statement.assuming(added), None


def _edits(
    statement: Statement, shown: Json, before: str, after: str, is_last: bool
) -> Iterator[tuple[Statement, Edit]]:
    def may_be_shown(node: Node) -> bool:
        """A part with indices or a name of its own may be printed otherwise alone."""
        return bool(node.loose or node.height or node.op is Op.NAMED or repr(node) in before)

    edits: Iterable[Edit]
    if statement.constants:
        edits = hidden_factors(statement)
    elif is_last and shown.get("solved"):
        edits = solving.edits_with(statement, shown["solved"])
    elif is_last and shown.get("given"):
        edits = slips.edits_of_hypotheses(statement, may_be_shown)
    else:
        rescaled = rescalings(statement.then, after) if statement.functions else ()
        edits = itertools.chain(rescaled, slips.edits(statement, may_be_shown))
    return ((result, edit) for edit in edits if (result := edited(statement, edit)))
