"""Tries whether a remark nearby, or a clause that was not read, makes a failing line true."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from lemmata.reader.context import remarks
from lemmata.reader.context.facts import relation
from lemmata.reader.context.inventory import Inventory
from lemmata.reader.formula.tree import Symbol, Tree, has_means, number, symbol
from lemmata.reader.meaning.kinds import SCALAR
from lemmata.reader.questions import Posed
from lemmata.reader.triage.answers import Repair
from lemmata.reader.triage.edits import at, is_clumsy
from lemmata.reader.triage.search import holds_under
from lemmata.reader.triage.trials import Known

_PAIRS = {"0 or 1": (number(0), number(1)), "-1 or 1": (Tree("neg", [number(1)]), number(1))}
_LABELS = ("y", "z", r"\sigma", r"\epsilon", r"\varepsilon")  # a remark on two values reaches these from afar
_ABSENT = re.compile(r"\b(without|no|zero|absen\w+|vanish\w*|\w+less|\w+-free)\b", re.IGNORECASE)
_MOST_SYMBOLS = 8


def by_remarks(found: Inventory, posed: Posed, known: Known) -> str:
    place, claim, facts = posed.step.place, posed.claim, tuple(fact.tree for fact in posed.context.facts)
    for line in remarks.lines_of(found, remarks.OTHER_ALGEBRA, place):
        return f"by line {line}, its arithmetic may not be that of the reals"
    for line in remarks.lines_of(found, remarks.OTHER_PARAMETERS, place) if has_means(claim) else ():
        return f"by line {line}, a law's parameter may mean something else"
    scalars = replace(known, options=tuple((name, ((SCALAR, 0),)) for name, _ in known.options), lengths=())
    commutative = {remarks.COMMUTING: "products commute", remarks.ENTRYWISE_PRODUCTS: "products are entrywise"}
    if any(part.op == "power" for part in claim.walk()):
        commutative[remarks.ENTRYWISE_POWERS] = "powers are entrywise"
    for remark, words in commutative.items():
        if (line := next(remarks.lines_of(found, remark, place), 0)) and holds_under(_in_scalars(claim), (), scalars):
            return f"it holds if its {words}, as line {line} may say"
    for name in sorted(claim.symbols)[:_MOST_SYMBOLS]:
        for line in remarks.lines_of(found, remarks.ONE, place):
            if holds_under(claim, (relation("=", symbol(name), number(1)), *facts), known):
                return f"it holds if {name} is 1, as line {line} may say"
        said = any(remarks.lines_of(found, remarks.TWO_VALUES, place, anywhere=name.letter in _LABELS))
        for words, values in _PAIRS.items() if said or _is_delta(name) else ():
            if all(holds_under(claim, (relation("=", symbol(name), value), *facts), known) for value in values):
                return f"it holds if {name} is {words}"
    return ""


def by_special_case(posed: Posed, repairs: Sequence[Repair], known: Known) -> str:
    if repairs and posed.claim.free and all(is_clumsy(posed.claim, each.change) for each in repairs):
        return "its edit gives a form that nobody would write"
    case = posed.step.narrowed and _special_case(posed, repairs, known)
    return case and f'it holds if {case}, as "{posed.step.narrowed}" may say'


def _special_case(posed: Posed, repairs: Sequence[Repair], known: Known) -> str:
    """A case in which the line holds, and which a clause that was not read may describe.

    Nearly any slip is harmless where a symbol is 0, so that case needs a word for it.
    """
    claim, facts = posed.claim, tuple(fact.tree for fact in posed.context.facts)
    names = sorted(claim.free)[:_MOST_SYMBOLS]
    cases = {f"{name} is 1": (name, number(1)) for name in names}
    cases |= {f"{name} is 0": (name, number(0)) for name in names if _ABSENT.search(posed.step.narrowed)}
    renamed = [
        {at(claim, each.change.path).data, each.change.value} for each in repairs if each.change.kind == "rename"
    ]
    pairs = itertools.combinations(names, 2)
    cases |= {f"{a} = {b}": (a, symbol(b)) for a, b in pairs if a.stem == b.stem or {a, b} in renamed}
    for words, (name, value) in cases.items():
        if holds_under(claim, (relation("=", symbol(name), value), *facts), known):
            return words
    left, right = ([*side.args] if side.op == "add" else [side] for side in claim.args)
    own = [term for term in left if term not in right], [term for term in right if term not in left]
    if len(own[0]) == len(own[1]) == 1 and holds_under(relation("=", own[0][0], Tree("neg", own[1])), facts, known):
        return "what differs between its sides is 0"
    return ""


def _in_scalars(tree: Tree) -> Tree:
    return tree.replaced(lambda x: _in_scalars(x.args[0]) if x.op == "T" else number(1) if x.op == "eye" else None)


def _is_delta(name: Symbol) -> bool:
    return name.stem == r"\delta" and len(name.below) > 1
