"""A repair in words, with the names that the statement shows."""

from __future__ import annotations

import itertools
from collections import Counter

from lemmata.audit.diagnosis.edits.core import Edit, inside, widened, written
from lemmata.audit.diagnosis.repairs import Candidate
from lemmata.audit.results import Repair
from lemmata.language.core.construct import make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import BINDS, Node, Op, walk
from lemmata.language.printing.iterates import Iterates
from lemmata.language.printing.latex import latex
from lemmata.language.printing.text import bound_names, shown, text
from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict

Parts = tuple[Node, ...]  # before and after an edit, or an added hypothesis
SHORT = 40  # characters


def as_repair(
    before: Statement, after: Statement, edit: Edit | None, earlier: Repair | None = None, *, alone: bool = False
) -> Repair:
    """It is not yet audited. Without an edit, the last hypothesis was added.

    With `alone` each part is printed without regard to the rest, as report format 1 first had it.
    """
    parts = _displayed(*widened(edit)[:2]) if edit else after.given[-1:]
    parts, outer = (parts, {}) if alone else _in_context(before, after, parts)
    blank = ("",) * (not edit)
    old, new = (*blank, *(text(part, outer) for part in parts))
    old_latex, new_latex = (*blank, *(latex(part, outer) for part in parts))
    words = f"replace `{old}` by `{new}`" if edit else f"add the hypothesis `{new}`"
    if edit and not alone and repr(before.then).count(old) > 1 and old not in repr(after.then):
        words += " throughout" * (not edit.in_hypotheses)
    if edit and edit.in_hypotheses:
        words += " in the hypotheses" + " and the conclusion" * edit.in_conclusion
    return Repair(
        f"{earlier.text}, and {words}" if earlier else words,
        Verdict.INCONCLUSIVE,
        "",
        changes=(*(earlier.changes if earlier else ()), (old, new)),
        changes_latex=(*(earlier.changes_latex if earlier else ()), (old_latex, new_latex)),
        statement=repr(after.then),
        given=tuple(map(repr, after.given)) if after.given != before.given else (),
        solved=edit.solved if edit else None,
    )


def adding(statement: Statement, hypothesis: Node, cost: float = 0) -> Candidate:
    after = statement.assuming(hypothesis)
    return Candidate(as_repair(statement, after, None), dump([statement.then, hypothesis]), cost=cost)


def _in_context(before: Statement, after: Statement, parts: Parts) -> tuple[Parts, dict[Node, str]]:
    """The parts that a reader can find in the statement as it is shown, and its names for bound variables."""
    iterates, roots = Iterates([*before.given, before.then]), [before.then, *before.given]
    if parts[1:] and parts[0].op is Op.EQ and make(Op.NOT, parts[0]) in before.nodes:  # it is shown as `!=`
        parts = tuple(make(Op.NOT, part) for part in parts)
    if parts[1:]:
        updates = zip(iterates.updates(), Iterates([*after.given, after.then]).updates(), strict=False)
        if parts[0].loose and (steps := [(a.step, b.step) for a, b in updates if a.step != b.step]):
            return tuple(make(Op.EQ, *step) for step in steps[0]), {}
        stays = parts[0] in walk([after.then], lambda node: () if node is parts[1] else shown(node))
        parts = (
            (before.then, after.then)
            if stays and before.given == after.given and before.then is not after.then
            else parts
        )
        parts = _narrowed(parts[0], parts[1], before)
    named = [*map(iterates, parts)]
    parts = tuple(named) if len({*named}) == len(parts) and not any(x.op is Op.VAR for x in named) else parts
    roots += [node.args[0] for node in walk(roots, inside) if node.op is Op.NAMED and node.data.latex]
    around = (root for root in map(iterates, roots) if parts[0] in walk([root], shown))
    return parts, bound_names(next(around, parts[0]))


def _narrowed(old: Node, new: Node, statement: Statement) -> Parts:
    """Of a long term, only the part that changes, if the statement has that part nowhere else."""
    nodes = walk([statement.then, *statement.given], lambda node: inside(node) or shown(node))
    uses = Counter(part for node in nodes for part in inside(node) or shown(node))
    while len(repr(old)) > SHORT and (old.op, old.key) == (new.op, new.key) and old.op not in BINDS:
        changed = [(a, b) for a, b in itertools.zip_longest(written(old), written(new)) if a is not b]
        if len(changed) != 1 or not all(changed[0]) or uses[changed[0][0]] > 1 or not written(changed[0][0]):
            break
        old, new = changed[0]
    return old, new


def _displayed(old: Node, new: Node) -> Parts:
    """An edit just under a display name is shown by what the name stands for, which is what changed."""
    while old.data == new.data and old.op is new.op and len(old.args) == 1 and repr(old) == repr(new):
        old, new = old.args[0], new.args[0]
    return old, new
