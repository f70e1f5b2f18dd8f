"""Splits variables into groups that the text states to be independent of each other."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.reader.formula import families
from lemmata.reader.formula.tree import Symbol, Tree

Rows = Sequence[frozenset[Symbol]]  # of variables. The rows are mutually independent


def rows_of(fact: Tree, variables: Sequence[Symbol]) -> Rows:
    """What an `apart` fact says of some variables."""
    return [
        frozenset(name for name in variables if name in row.symbols or families.whole(name) in row.symbols)
        for row in fact.args
    ]


def groups(variables: frozenset[Symbol], stated: Sequence[Rows]) -> list[frozenset[Symbol]]:
    """Only a statement about all of a group splits it: to be independent in pairs is not to be independent."""
    for rows in stated:
        parts = [row & variables for row in rows if row & variables]
        if parts[1:] and sum(map(len, parts)) == len(variables) and frozenset().union(*parts) == variables:
            return [group for part in parts for group in groups(part, stated)]
    return [variables] if variables else []
