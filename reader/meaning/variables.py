"""Writes random variables in lemmata's own language, where two that are distinct are independent.

So those that may depend on each other are parts of one array with an unknown law.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence

from lemmata.language.chance import laws
from lemmata.language.chance.variables import RandomMatrix, RandomReal, RandomVector, samples
from lemmata.language.core.construct import dimension
from lemmata.language.core.expr import Expr, expr
from lemmata.language.vocabulary import arrays, entrywise
from lemmata.reader.formula.tree import UNKNOWN_NOTATION, Symbol, Unread
from lemmata.reader.meaning.shapes import Term

_RANDOM: tuple[Callable[..., Expr], ...] = (RandomReal, RandomVector, RandomMatrix)
_STANDARD = laws.gaussian(1)


def draws_in(terms: Sequence[Term]) -> Iterator[Term]:
    for term in terms:
        yield from [term] * (term.op == "draw")
        yield from draws_in(term.args)


def named_law(law: Term, value: Callable[[Term], Expr], as_matrix: bool = False) -> laws.Law:
    """A covariance σ² I is the variance σ² of each entry, unless it must show the dimension."""
    if law.data.family != "gaussian":
        found: laws.Law = getattr(laws, law.data.family)(*map(value, law.args))
        return found
    mean, covariance = law.args
    variance = None if as_matrix else _multiple_of_identity(covariance, value)
    return laws.gaussian(value(covariance) if variance is None else variance, 0 if mean.op == "zero" else value(mean))


def _multiple_of_identity(term: Term, value: Callable[[Term], Expr]) -> Expr | None:
    if term.op == "eye":
        return expr(1)
    if term.op == "div" and term.args[0].op == "eye":
        return 1 / value(term.args[1])
    if term.op == "mul" and term.args[-1].op == "eye":
        return functools.reduce(operator.mul, map(value, term.args[:-1]))
    return None


class Variables:
    """The random variables of one statement. `counts` has the size of each sample, and the number of its first."""

    def __init__(
        self,
        relations: Sequence[Term],
        names: Mapping[Symbol, str],
        counts: Mapping[Symbol, tuple[Expr, int]],
        shape: Callable[[Term], list[Expr]],
        value: Callable[[Term], Expr],
    ) -> None:
        self.names, self.counts, self.shape, self.value = names, counts, shape, value
        self.groups: dict[int, dict[Symbol, Term]] = {}
        for term in sorted(draws_in(relations), key=lambda term: term.data):
            self.groups.setdefault(term.args[0].data.group, {}).setdefault(term.data, term)

    def of(self, term: Term) -> Expr:
        law, *index = term.args
        how, name, lengths = law.data, self.names[term.data], self.shape(term)
        if how.family == "any":
            whole = self._unknown(term)
        elif how.varying:  # each of the sample has parameters of its own
            if law.args[1].shape != (1, 1) and _multiple_of_identity(law.args[1], self.value) is None:
                raise Unread(UNKNOWN_NOTATION, "a covariance that changes within a sample")
            whole = _RANDOM[len(lengths)](name, *lengths, _STANDARD)
        else:
            whole = _RANDOM[len(lengths)](name, *lengths, named_law(law, self.value))
        if not index:
            return whole
        count, first = self.counts[term.data]
        at = self.value(index[0])
        one = (samples(whole, count) if how.copies == "sample" else whole)[at - first if first else at]
        if not how.varying:
            return one
        variance, mean = named_law(law, self.value).terms
        return mean + entrywise.sqrt(variance) * one

    def whole(self, term: Term) -> list[Expr]:
        """What is held fixed when a variable is given: the array that it is a part of."""
        members = self.groups[term.args[0].data.group]
        return [self._joint(members)[0] if len(members) > 1 else self.of(term)]

    def _lengths(self, term: Term) -> list[Expr]:
        joint = term.args[0].data.copies == "joint"
        return [*([self.counts[term.data][0]] if joint else []), *self.shape(term)]

    def _unknown(self, term: Term) -> Expr:
        members, lengths = self.groups[term.args[0].data.group], self._lengths(term)
        if of_entries := [each for each in members.values() if each.args[0].data.entries]:
            name = self.names[of_entries[0].data]
            whole = RandomReal(name)
            for length in reversed(self.shape(term)):
                whole = samples(whole, length, name)
            return whole
        if len(members) == 1:
            return _array(self.names[term.data], lengths)
        part = self._joint(members)[1][term.data]
        return part if term.args[1:] else arrays.named(str(term.data), part)

    def _joint(self, members: Mapping[Symbol, Term]) -> tuple[Expr, dict[Symbol, Expr]]:
        """One array of them all, and each one as a part of it."""
        name, shapes = f"({', '.join(self.names[each] for each in members)})", [*map(self._lengths, members.values())]
        if len({tuple(length.node for length in shape) for shape in shapes}) == 1:
            whole = _array(name, [expr(len(shapes)), *shapes[0]])
            return whole, {each: whole[at] for at, each in enumerate(members)}
        if any(shape[1:] for shape in shapes):
            raise Unread(UNKNOWN_NOTATION, "a random matrix that may depend on other variables")
        ends = [expr(0)]
        for shape in shapes:
            ends.append(Expr(dimension((ends[-1] + (shape[0] if shape else 1)).node)))
        whole = RandomVector(name, ends[-1])
        parts = (whole[ends[at] : ends[at + 1]] if shape else whole[ends[at]] for at, shape in enumerate(shapes))
        return whole, dict(zip(members, parts, strict=True))


def _array(name: str, lengths: Sequence[Expr]) -> Expr:
    if len(lengths) >= len(_RANDOM):
        raise Unread(UNKNOWN_NOTATION, "random matrices that may depend on each other")
    return _RANDOM[len(lengths)](name, *lengths)
