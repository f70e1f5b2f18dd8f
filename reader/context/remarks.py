"""What a paper says in passing, of no one symbol, that can make a failing line true."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmata.reader.context.facts import Place
from lemmata.reader.context.inventory import Gap, Inventory


class Remark(NamedTuple):
    pattern: re.Pattern[str]  # in a sentence's words, followed by its formulas
    reach: float  # in sentences


def _remark(pattern: str, reach: float) -> Remark:
    return Remark(re.compile(pattern, re.IGNORECASE), reach)


def _entrywise(operations: str) -> Remark:
    """A product with a sign of its own, such as \\odot, leaves the others as they are."""
    wise = r"(element|entry|component|coordinate)-?wise"
    return _remark(rf"^(?!.*\\(odot|circ|otimes|ast))(?=.*({operations}))(?=.*{wise})", math.inf)


TWO_VALUES = _remark(
    r"\\\{ ?(0|[-+]? ?1) ?, ?(0|[-+]? ?1) ?\\\}|\\pm ?1(?!\d)|\\mathbb\{B\}|(\\math\w+\{[1I]\}|\bI)(\\\{|\[)"
    r"|\b(0[/-]1\b|binary|boolean|labels?\b|bernoulli|rademacher|indicator|dummy|dichotom|bits?\b|coin\b|two classes"
    r"|parity|spins?\b|adjacency|unweighted|hard assign|logistic|hinge|support vector|brier|hypercube|kronecker delta"
    r"|either \w+ or \w+\b|spikes?\b|clicks?\b|(zero|one) otherwise)|\botherwise\b.* 1 .*\b0\b|\bvalues\b.* 0 1$",
    40,
)
ONE = _remark(
    r"\b((is|to|size) (one|unity)\b(?![ -](of|can|may|\w+ed)\b)|unit (step|variance|time)|undiscounted|single sample)",
    5,
)
COMMUTING = _remark(
    r"\[[^][,]*,[^][,]*\] ?= ?0|\b(polynomials? in|(is|are) (a )?functions? of|resolvent|either order|equivariant"
    r"|(share|same|common) (\w+ )?eigen(vec|basis)|simultaneously diag|shift[ -]invariant)",
    3,
)
ENTRYWISE_PRODUCTS = _entrywise(r"\b(operations|products|multiplications)\b|\\cdot$")
ENTRYWISE_POWERS = _entrywise(r"\b(powers?|squares)\b")
OTHER_ALGEBRA = _remark(
    r"\b(mod(ulo)? (2|two)|(in|of) characteristic\b|boolean (algebra|arithmetic|(matrix )?product)|semiring|tropical"
    r"|(binary|finite) field|codeword|syndrome|quaternion|(one|differential)[ -]forms"
    r"|poisson bracket|lie (algebra|bracket))",
    15,
)
OTHER_PARAMETERS = _remark(r"\b(precision|coded as)\b", 15)
_REMARKS = (TWO_VALUES, ONE, COMMUTING, ENTRYWISE_PRODUCTS, ENTRYWISE_POWERS, OTHER_ALGEBRA, OTHER_PARAMETERS)


def note(found: Inventory, prose: str, formulas: Sequence[str], there: Gap) -> None:
    said = " ".join([prose, *formulas])
    for remark in _REMARKS:
        if remark.pattern.search(said):
            found.remarks.setdefault(remark, []).append(there)


def lines_of(found: Inventory, remark: Remark, place: Place, *, anywhere: bool = False) -> Iterator[int]:
    """Where it is made within its reach before a place, or just after. The nearest comes first."""
    for there in reversed(found.remarks.get(remark, ())):
        if -2 <= place.sentence - there.place.sentence <= (math.inf if anywhere else remark.reach):
            yield there.line
