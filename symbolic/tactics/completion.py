"""Rewrites polynomials in matrices by equations, and derives more equations where they overlap (Knuth and Bendix)."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator
from typing import Any

from flint import fmpq_mpoly

from lemmata.language.core.construct import FALSE, ONE
from lemmata.language.core.node import Node
from lemmata.symbolic.kernel.algebra.words import Poly, Word, plus, scalar, scaled
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio, divide, used
from lemmata.symbolic.kernel.rules.cofactors import Problem

Use = tuple[Number, Word, int, Word]  # scale · left · (equation k) · right
MOST_PASSES = 12  # over one coefficient
MOST_ALIKE = 12  # pairs of values of one function


def weight(word: Word) -> tuple[int, list[int]]:
    """Longer words are rewritten to shorter ones, later letters to earlier ones, and transposes away."""
    return len(word), [2 * abs(x) + (x < 0) for x in word]


class Completion:
    """Equations are known by their positions in `zeros`. A rule rewrites the leading word of one to the others."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.ring = problem, problem.ring
        self.zeros = problem.known()
        self.lines: dict[int, tuple[str, Any]] = {}  # how each derived equation comes about
        self.rules: dict[Word, int] = {}  # by leading word, whose coefficient is 1
        self.unscaled: dict[Word, int] = {}  # likewise, with a coefficient that may be 0: they apply where it divides
        self.scalars: list[int] = []
        self.trace_rules: dict[int, int | None] = {}  # by unknown, under the present rules
        self.inner = [w for t in self.traces().values() for w in self.turns(t) if problem.letters[w[0]].rows is ONE]
        self.pending: list[tuple[int, int, Node, Node, list[Use]]] = []
        pairs = itertools.combinations(problem.applications.items(), 2)
        self.alike = [(x, y) for (x, (f, _)), (y, (g, _)) in pairs if f == g][:MOST_ALIKE]
        self.order = itertools.count()

    def solve(self, most_rules: int, longest: int) -> list[Any] | None:
        """The lines of a certificate for the problem's target."""
        relevant = self.relevant()
        for k in relevant:
            self.enqueue(0, *self.zeros[k][:2], [(1, (), k, ())])
        words = [word for p in [self.problem.target, *(self.zeros[k] for k in relevant)] for word in p.terms]
        longest += max(map(len, words), default=0)
        left, uses, most_rules = self.problem.target, list[Use](), most_rules + 2 * len(relevant)
        tried_at = most_rules
        while most_rules > 0 and ((self.pending and self.pending[0][0] <= longest) or self.add_congruences()):
            _, _, rows, columns, parts = heapq.heappop(self.pending)
            most_rules -= self.add(rows, columns, parts)
            # The target waits for the equations that need no overlap, and is tried again only after a new one.
            if most_rules < tried_at and not (most_rules and self.pending and self.pending[0][0] == 0):
                self.add_congruences()
                left, tried_at = self.reduced(left, uses), most_rules
                if not left.terms:
                    return self.written(self.derive(self.problem.target, "sum", uses))
        return None

    def add_congruences(self) -> bool:
        """Equate the values of one function at operands that are now equal. Returns whether there are any."""
        problem, before = self.problem, len(self.alike)
        for x, y in list(self.alike):
            operands = zip(problem.applications[x][1], problem.applications[y][1], strict=True)
            gaps = [(problem.settled(plus(p, q, -1)), list[Use]()) for p, q in operands]
            if not any(self.reduced(gap, uses).terms for gap, uses in gaps):
                zero = plus(problem.poly([x]), problem.poly([y]), -1)
                k = self.derive(zero, "same", (x, y, [self.derive(gap, "sum", uses) for gap, uses in gaps]))
                self.enqueue(0, *zero[:2], [(1, (), k, ())])
                self.alike.remove((x, y))
        return len(self.alike) < before

    def relevant(self) -> list[int]:
        """The equations that are linked to the target by shared letters."""
        letters = [self.letters_of(p) for p in self.zeros]
        reached = self.letters_of(self.problem.target)
        while more := [each for each in letters if not each <= reached and not each.isdisjoint(reached)]:
            reached = reached.union(*more)
        return [k for k, each in enumerate(letters) if each <= reached or self.problem.goal.claim is FALSE]

    def traces(self) -> dict[int, Word]:
        return {self.ring.room - 1 - k: word for k, word in enumerate(self.ring.unknowns)}  # type: ignore[misc]

    def letters_of(self, p: Poly) -> set[int]:
        traces = self.traces()
        inside = [traces[k] for c in p.terms.values() for part in self.ring.parts(c) for k in used(part)]
        letters = {abs(x) for word in [*p.terms, *inside] for x in word}
        compared = letters.intersection(itertools.chain(*self.alike))
        return letters.union(*(self.letters_of(q) for x in compared for q in self.problem.applications[x][1]))

    def turns(self, word: Word) -> list[Word]:
        return [w[k:] + w[:k] for w in (word, self.problem.flipped(word)) for k in range(len(w))]

    def enqueue(self, length: int, rows: Node, columns: Node, parts: list[Use]) -> None:
        heapq.heappush(self.pending, (length, next(self.order), rows, columns, parts))

    def derive(self, zero: Poly, how: str, parts: Any) -> int:
        self.lines[len(self.zeros)] = how, parts
        self.zeros.append(zero)
        return len(self.zeros) - 1

    def value(self, like: Poly, use: Use) -> Poly:
        scale, left, k, right = use
        terms = ((left + word + right, scale * c) for word, c in self.zeros[k].terms.items())
        return self.problem.combine(like.rows, like.columns, terms)

    def add(self, rows: Node, columns: Node, parts: list[Use]) -> bool:
        """Make a rule of what is left of a combination of equations, if anything is."""
        p, uses = Poly(rows, columns, {}), list[Use]()
        for part in parts:
            p = plus(p, self.value(p, part))
        if not (p := self.reduced(p, uses)).terms:
            return False
        lead = max(p.terms, key=weight)
        c = p.terms[lead]
        if p.is_scalar and isinstance(c, Ratio):
            c = self.ring.ratio(c.top, c.bottom * self.ring.doubtful(c.top))
        scale = self.ring.inverse(c) if self.ring.is_nonzero(c) else None
        factor = 1 if scale is None else scale
        combined = [(factor * sign * use[0], *use[1:]) for sign, group in ((1, parts), (-1, uses)) for use in group]
        k = self.derive(scaled(p, factor), "sum", combined)
        if rows is columns and not p.is_scalar and (not lead or self.problem.goal.claim is FALSE):
            self.enqueue(0, ONE, ONE, [(1, (), self.derive(self.problem.trace(self.zeros[k]), "trace", k), ())])
        if p.is_scalar:
            self.add_scalar(k)
        elif lead and scale is not None:
            self.add_rule(lead, k)
        elif lead and lead not in self.unscaled:
            self.unscaled[lead] = k
            self.add_overlaps(lead, k)
        return True

    def add_scalar(self, k: int) -> None:
        """Earlier equations of scalars that this one reduces are taken up again."""
        tops = {j: self.ring.parts(self.zeros[j].terms[()])[0] for j in (*self.scalars, k)}
        stale = [j for j in self.scalars if not (tops[j] // tops[k]).is_zero()]
        for j in stale:
            self.enqueue(0, ONE, ONE, [(1, (), j, ())])
        self.scalars = [j for j in tops if j not in stale]

    def add_rule(self, lead: Word, k: int) -> None:
        covered = [old for old in self.rules if any(old[s : s + len(lead)] == lead for s in range(len(old)))]
        stale = [j for j in self.scalars if any(self.traces()[t][1:] for t in self.unknowns_in(self.zeros[j]))]
        for j in [*map(self.rules.pop, covered), *stale]:
            self.enqueue(0, *self.zeros[j][:2], [(1, (), j, ())])
        self.scalars = [j for j in self.scalars if j not in stale]
        self.rules[lead], self.trace_rules = k, {}
        self.add_overlaps(lead, k)

    def add_overlaps(self, lead: Word, k: int) -> None:
        problem, (rows, columns, _) = self.problem, self.zeros[k]
        self.enqueue(0, columns, rows, [(1, (), self.derive(problem.transpose(self.zeros[k]), "transpose", k), ())])
        for other, j in [*self.rules.items(), *self.unscaled.items()]:
            for first, a, second, b in dict.fromkeys([(lead, k, other, j), (other, j, lead, k)]):
                for left, right in _overlaps(first, second):
                    shape = self.zeros[a].rows, self.zeros[b].columns
                    top, bottom = self.ring.parts(divide(self.zeros[b].terms[second], self.zeros[a].terms[first]))
                    x, y = (self.ring.ratio(each, self.ring.one) for each in (top, -bottom))
                    self.enqueue(len(first + right), *shape, [(x, (), a, right), (y, left, b, ())])
        # Pairs that cancel, and products that are scalars, are rules of the normal form itself.
        for built_in in [*problem.cancelling, *self.inner]:
            for left, _ in _overlaps(built_in, lead, whole=True):
                self.enqueue(len(left + lead), problem.letters[left[0]].rows, columns, [(1, left, k, ())])

    def unknowns_in(self, p: Poly) -> list[int]:
        return [k for c in p.terms.values() if isinstance(c, Ratio) for k in used(c.top)]

    def match(self, word: Word, rules: dict[Word, int]) -> tuple[Word, int, Word] | None:
        lengths = sorted({len(lead) for lead in rules})
        for start in range(len(word)):
            for n in lengths:
                if start + n <= len(word) and (k := rules.get(word[start : start + n])) is not None:
                    return word[:start], k, word[start + n :]
        return None

    def rewritten(self, p: Poly, uses: list[Use]) -> Poly:
        """The polynomial less multiples of rules, which join `uses`, until no rule applies to a word."""
        normal: set[Word] = set()
        while words := [word for word in p.terms if word not in normal]:
            word = max(words, key=weight)
            normal.add(word)
            if found := self.match(word, self.rules) or self.match(word, self.unscaled):
                left, k, right = found
                scale = divide(p.terms[word], self.zeros[k].terms[word[len(left) : len(word) - len(right)]])
                if not isinstance(scale, Ratio) or self.ring.doubtful(scale.bottom).is_constant():
                    uses.append((scale, *found))
                    p = plus(p, self.value(p, uses[-1]), -1)
        return p

    def reduced(self, p: Poly, uses: list[Use]) -> Poly:
        """Rewritten, and with its coefficients less multiples of the equations of scalars."""
        p = self.rewritten(p, uses)
        for word in list(p.terms):
            for _ in range(MOST_PASSES):
                before = len(uses)
                traces = map(self.trace_rule, self.unknowns_in(scalar(p.terms.get(word, 0))))
                for k, lead in [*filter(None, traces), *((k, None) for k in self.scalars)]:
                    top, bottom = self.ring.parts(p.terms.get(word, 0))
                    divisor, under = self.ring.parts(self.zeros[k].terms[()])
                    quotient = top // divisor if lead is None else top // lead
                    if not quotient.is_zero():
                        self.ring.budget.spend(len(quotient) * len(divisor))
                        scale = self.ring.ratio(quotient * under if lead is None else quotient, bottom)
                        uses.append((scale, word, k, ()))
                        p = plus(p, self.value(p, uses[-1]), -1)
                if len(uses) == before:
                    break
        return p

    def trace_rule(self, position: int) -> tuple[int, fmpq_mpoly] | None:
        """An equation that gives a trace by lighter ones, with that trace."""
        if position not in self.trace_rules:
            self.trace_rules[position] = next(self.lighter(self.traces()[position]), None)
        k = self.trace_rules[position]
        return None if k is None else (k, self.ring.context.gen(position))

    def lighter(self, trace: Word) -> Iterator[int]:
        problem = self.problem
        heaviest = min(map(weight, self.turns(trace)))
        for word in self.turns(trace):
            if problem.letters[word[0]].rows is not ONE and self.match(word, self.rules):
                uses: list[Use] = []
                whole = problem.poly(word)
                rest = self.rewritten(whole, uses)
                if all(not w or min(map(weight, self.turns(w))) <= heaviest for w in rest.terms):
                    zero = plus(whole, rest, -1)
                    total = problem.trace(zero)
                    top, bottom = self.ring.parts(total.terms.get((), 0))
                    slope = self.ring.ratio(top.derivative(self.ring.symbol(trace).position), bottom)
                    if zero.rows is zero.columns and not isinstance(slope, Ratio) and slope != 0:
                        k = self.derive(total, "trace", self.derive(zero, "sum", uses))
                        yield self.derive(scaled(total, 1 / slope), "sum", [(1 / slope, (), k, ())])

    def written(self, last: int) -> list[Any]:
        """The lines that the last one rests on, renumbered."""
        needed = {last}
        for k, (how, parts) in reversed(self.lines.items()):
            if k in needed:
                needed.update([use[2] for use in parts] if how == "sum" else parts[2] if how == "same" else [parts])
        kept = sorted(needed & self.lines.keys())
        number = {k: len(self.zeros) - len(self.lines) + position for position, k in enumerate(kept)}
        traces = self.traces()

        def polynomial(p: fmpq_mpoly) -> list[Any]:
            return [[str(c), *(list(traces[k]) for k in used(p) for _ in range(n[k]))] for n, c in p.terms()]

        def line(k: int) -> list[Any]:
            how, parts = self.lines[k]
            if how == "same":
                return [how, *parts[:2], *map(number.get, parts[2])]
            if how != "sum":
                return [how, number.get(parts, parts)]
            terms = [[[*map(polynomial, self.ring.parts(c))], [*l], number.get(j, j), [*r]] for c, l, j, r in parts]
            return [how, *map(self.problem.dimensions.index, self.zeros[k][:2]), terms]

        return [line(k) for k in kept]


def _overlaps(first: Word, second: Word, whole: bool = False) -> Iterator[tuple[Word, Word]]:
    """Each left and right with first + right == left + second. With `whole`, right may be empty."""
    for n in range(1, min(len(first), len(second) + whole)):
        if first[-n:] == second[:n]:
            yield first[:-n], second[n:]
