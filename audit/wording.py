"""Sizes, cases and samples in words. `verify` writes a scope again, so a clause here must keep its wording."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from lemmata.audit.results import Json, SizeRecord
from lemmata.language.core.names import whole_name
from lemmata.language.statement import Statement
from lemmata.numeric.simulate.level import LEVEL
from lemmata.symbolic.kernel.evaluate import complexes

CITED = "not checked by machine; taken from its source"
_WITHIN = "; the sides are equal only to within intervals whose width is up to {} of their size"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def assignment(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def shortened(text: str) -> str:
    return text if len(text) <= 160 else text[:160] + "…"


def at(sizes: Mapping[str, int]) -> str:
    return f" at {assignment(sizes)}" if sizes else ""


def listed(choices: Sequence[Mapping[str, int]]) -> str:
    """Every choice of sizes, such as `n = 1, 2, 3` or `(m, n) = (1, 2), (2, 2)`."""
    names = list(dict.fromkeys(name for choice in choices for name in choice))
    rows = [names, *([str(choice.get(name, "any")) for name in names] for choice in choices)]
    head, *written = (row[0] if len(names) == 1 else f"({', '.join(row)})" for row in rows)
    return f"{head} = {', '.join(written)}"


def reach(choices: Sequence[Mapping[str, int]]) -> str:
    """How far some choices of sizes go."""
    largest = {name: max(choice.get(name, 0) for choice in choices) for each in choices for name in each}
    if not largest or len(choices) == 1:
        return at(largest)
    return f" at {len(choices)} choices of sizes, up to {assignment(largest)}"


def cases(parameters: Sequence[Mapping[str, Any]]) -> str:
    if len({name for case in parameters for name in case}) == 1:
        return listed(parameters)
    return ", ".join(f"({assignment(case)})" for case in parameters)


def in_case(parameters: Mapping[str, Any], scope: str) -> str:
    return f"in the case {assignment(parameters)}: {scope}" if parameters else scope


def sampled(records: Sequence[SizeRecord]) -> str:
    """A clause for the samples that count, if there are any, and for those that were lost."""
    met = [record for record in records if record.samples and not record.trivial]
    plain, drawn = [record for record in met if not record.draws], [record for record in met if record.draws]
    samples = counted(sum(record.samples for record in plain), "sample")
    clause = f"; no counterexample in {samples}{reach([record.at for record in plain])}" * bool(plain)
    return f"{clause}{_simulated(drawn)}{lost(records)}" if met else ""


def _simulated(records: Sequence[SizeRecord]) -> str:
    if not records:
        return ""
    points, draws = counted(sum(record.samples for record in records), "point"), [record.draws for record in records]
    each = " to ".join(f"{n:,}" for n in dict.fromkeys([min(draws), max(draws)]))
    widest = max(record.width or 0 for record in records)
    within = _WITHIN.format(f"{widest:.1%}") * bool(widest)
    return f"; it holds in simulation at {points}{reach([r.at for r in records])} ({_drawn(each)}){within}"


def simulated_form(reach: str) -> str:
    """A pattern for that clause, or for none, from one for the sizes."""
    draws = re.escape(_drawn("N")).replace("N", r"[\d,]+( to [\d,]+)?")
    within = re.escape(_WITHIN).replace(r"\{\}", r"[\d.]+%")
    return rf"(; it holds in simulation at [\d,]+ points?{reach} \({draws}\)({within})?)?"


def _drawn(draws: str) -> str:
    return f"{draws} draws, and each interval is wrong with probability at most {LEVEL:g}"


def fails_in_simulation(point: Json, draws: int, sides: Sequence[tuple[str, float, float]]) -> str:
    where = {**point["sizes"], **{name: shortened(text) for name, text in plainly(point["values"]).items()}}
    found = " and ".join(
        f"{shortened(text)} is " + (f"{low:.4g}" if low == high else f"between {low:.4g} and {high:.4g}")
        for text, low, high in sides
        if text != f"{low:g}"
    )
    return f"it fails in simulation{at(where)}{': ' * bool(found)}{found} ({_drawn(f'{draws:,}')}); that is no proof"


def lost(records: Sequence[SizeRecord]) -> str:
    overflowed, undecided = sum(r.overflowed for r in records), sum(r.undecided for r in records)
    counts = {"lost to overflow": overflowed, "left undecided": undecided}
    return "".join(f"; {counted(n, 'sample')} {how}" for how, n in counts.items() if n)


def estimated(words: str) -> str:
    return f" (an estimate in floating point: {words})"


def holds_if(hypotheses: Sequence[str]) -> str:
    return f"holds if {', or if '.join(hypotheses)}; that was not found in the text"


def values(witness: Json | None) -> str:
    """A clause for a witness's values, if it has any. Long ones are left to the JSON report."""
    written = plainly((witness or {}).get("values", {}))
    written |= {name: _function(f) for name, f in (witness or {}).get("functions", {}).items()}
    return (
        f"; the witness is {assignment({name: shortened(text) for name, text in written.items()})}" if written else ""
    )


def _function(written: Any) -> str:
    if isinstance(written, list):
        return f"[{', '.join(map(_function, written))}]"
    return str(written.get("formula") or f"a table of {counted(len(written['points']), 'point')}")


def plainly(values: Json) -> dict[str, str]:
    """Stored numbers without their quotes, and complex ones without a part that is 0."""
    return {
        name: re.sub('"([^"]*)"', lambda number: complexes.plainly(number[1]), json.dumps(value))
        for name, value in values.items()
    }


def unknowns(statement: Statement) -> str:
    """What a proof covers, sizes aside."""
    kinds = {
        noun: ", ".join(leaf.name for leaf in statement.functions if leaf.data.is_set == is_set)
        for noun, is_set in (("functions", False), ("closed convex sets", True))
    }
    kinds = {"laws of": ", ".join(law.name for law in statement.laws), **kinds}
    named = ", ".join(f"all {noun} {names}" for noun, names in kinds.items() if names)
    values = f"all {'real and complex' if any(whole_name(x.name) for x in statement.variables) else 'real'} values"
    return f"{named} and {values}" if named else values


def without_laws(scope: str) -> str:
    """The scope as report format 1 first had it, when the laws went unsaid."""
    return re.sub(r"all laws of .*?(, | and )(?=all (functions|closed|real) )", "", scope)


def implied(conditions: Sequence[str]) -> str:
    return f"; to have a value, its hypotheses also assume {', '.join(map(shortened, conditions))}" * bool(conditions)


def doubled(size: int) -> str:
    """A size that came of many doublings, as a power of 2."""
    return f"2^{int(size).bit_length() - 1}" if size >= 2**20 and int(size).bit_count() == 1 else str(size)
