"""Work, counted from the expression and never from the clock. A unit is about a nanosecond."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from flint import ctx

from lemmata.language.core.binding import index_range
from lemmata.language.core.construct import ONE, const, dimension, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.laws import CONTINUOUS, UNKNOWN, base_of, family_of
from lemmata.language.core.limits import MOST_EXACT_ENTRIES, check_terms
from lemmata.language.core.node import BINDS, IMPROPER, Node, Op, walk
from lemmata.numeric.evaluate import chance, quadrature
from lemmata.numeric.evaluate.evaluator import inputs
from lemmata.numeric.evaluate.limits.forms import form_of
from lemmata.numeric.sample.admissible import static_value
from lemmata.numeric.sample.complex.radius import as_radius
from lemmata.symbolic.kernel.evaluate.exact import Exact
from lemmata.symbolic.kernel.evaluate.interpreter import Value
from lemmata.symbolic.kernel.evaluate.linalg import Array, flat, is_rational
from lemmata.symbolic.kernel.evaluate.numbers import Number

SECOND = 10**9
CALL = 40_000  # one operation on a batch, apart from its entries
ENTRY = 7  # one entry of one operation
STEP = 5_000  # one of the kernel's steps
MOST_OUTCOMES = 200_000  # of a mean together with those inside it
_FEW_OUTCOMES = 400  # past which a law has fewer atoms
_SPECTRAL = ("sigma", "singular", "psd", "pd", "det_real", "det_imag")
_FACTORED = (Op.DET, Op.INV, Op.PINV, Op.RANK, Op.EXPM, Op.SQRTM, Op.LOGM, Op.EIGENVALUES, Op.SPECTRAL_RADIUS)

_SLOW_EXACTLY = (Op.EXPM, Op.PINV, Op.EIGENVALUES, Op.SPECTRAL_RADIUS)


def length(n: Node, sizes: Mapping[str, int]) -> int:
    """One that varies is guessed, and one without a value is 0."""
    varies = n.loose or not n.static
    found = max(map(abs, sizes.values()), default=1) if varies else static_value(n, sizes, past_a_limit=10**18)
    return int(min(max(found or 0, 0), 10**18))


@functools.lru_cache(maxsize=1024)
def means_in(root: Node) -> tuple[Node, ...]:
    """The inner ones first."""
    return tuple(node for node in walk([root]) if node.op is Op.EXPECTATION)


def has_integrals(root: Node) -> bool:
    return any(map(chance.is_integral, means_in(root)))


def usual_atoms(law: Node, sizes: Mapping[str, int]) -> int:
    """Enough for any mean and covariance, and one more."""
    return max(sum(length(n, sizes) for n in law.shape), 1) + 2


def outcomes(mean: Node, sizes: Mapping[str, int], atoms: Mapping[Node, int]) -> float:
    """Infinite if there are too many. A law that `atoms` omits has the usual number, and a symmetric one twice that."""
    law, family = mean.args[0], family_of(mean.args[0])
    base, shape = base_of(law), [length(n, sizes) for n in law.shape]
    draws = math.prod(shape[: len(shape) - len(base.shape)] if family in UNKNOWN else shape)
    if chance.is_integral(mean):
        return quadrature.node_count(law) ** draws if draws <= quadrature.MOST_COORDINATES else math.inf
    if family in UNKNOWN:
        count = (atoms.get(base) or usual_atoms(base, sizes)) * (1 + (family == "symmetric"))
    else:
        count = chance.gauss_count(mean) if family in CONTINUOUS else max(length(base.args[0], sizes), 1)
    scheme = chance.scheme_for(mean, shape[0] if shape else 1, draws, count)
    return scheme.length if scheme.feasible else math.inf


def nested_outcomes(root: Node, sizes: Mapping[str, int], atoms: Mapping[Node, int]) -> float:
    """The most outcomes of any mean, times those of the means that it runs at each of them."""
    found: dict[Node, float] = {}
    for mean in means_in(root):
        inner = (found[each] for each in means_in(mean.body) if mean.bound[0].data.level in each.loose)
        found[mean] = outcomes(mean, sizes, atoms) * max(inner, default=1)
    return max(found.values(), default=1)


def in_reach(root: Node, sizes: Mapping[str, int], atoms: Mapping[Node, int]) -> bool:
    return nested_outcomes(root, sizes, atoms) <= MOST_OUTCOMES


def affordable_atoms(root: Node, laws: Iterable[Node], sizes: Mapping[str, int]) -> dict[Node, int]:
    """The usual number for each law, or as few as two where many copies of it are drawn."""
    atoms = {law: usual_atoms(law, sizes) for law in laws}
    for mean in means_in(root):
        if (law := base_of(mean.args[0])) in atoms and law is not mean.args[0]:
            least = 1 if law.data.family == "symmetric" else 2
            most = _FEW_OUTCOMES if chance.degree_of(mean) == math.inf else MOST_OUTCOMES // 10
            while atoms[law] > least and outcomes(mean, sizes, atoms) > most:
                atoms[law] = max(atoms[law] * 3 // 4, least)
    return atoms


def check_exact_point(width: int, factored: Iterable[tuple[str, Sequence[int]]], *, plain: bool) -> None:
    """Refuse a point before it is built. It has so many entries, and matrices of these structures and shapes.

    Unless it is `plain`, nearly all zeros, the numbers in an orthogonal matrix are as long as its side.
    """
    if width > MOST_EXACT_ENTRIES:
        raise LimitError(f"an exact point of {width:,} entries is past the limit of {MOST_EXACT_ENTRIES:,} entries")
    for kind, shape in factored:
        side = (max if kind == "orthonormal" else min)(shape[-2:], default=0)
        if math.prod(shape) * side * (2 * side if kind == "orthonormal" and not plain else 15) > SECOND // 2:
            size = " × ".join(map(str, shape))
            raise LimitError(f"building an exact {size} matrix that meets the hypotheses is past the limit on work")


class Counted(Exact):
    """The kernel's evaluator, which also counts the entries and the precision, so that its steps track its time."""

    def strict(self, node: Node, args: list[Value]) -> Value:
        if node.op is not Op.INDEX:
            entries = 0
            for arg in args:
                entries += getattr(arg, "size", 0)
            self.budget.spend(entries // 4)
        if node.op is Op.MATMUL and not all(map(is_rational, args)):
            self.budget.spend(args[0].size * args[1].size // max(len(args[1]), 1) // 8)
        return super().strict(node, args)

    def fold(self, node: Node, first: Number, last: Number) -> Value:
        if node.op is Op.PRODUCT and node.body is node.bound[0] and isinstance(last, int) and first == 1:
            self.budget.spend(max(last, 0) // 50)  # a series asks for thousands of factorials
            check_terms(last)
            return math.factorial(max(last, 0))
        return super().fold(node, first, last)

    def improper(self, node: Node, *ends: Number) -> Value:
        self.budget.spend(200)
        return super().improper(node, *ends)

    def of_matrix(self, node: Node, matrix: Array) -> Value:
        n = len(matrix)
        weight = 2 + n / 4 if node.op in (Op.SQRTM, Op.LOGM) else node.op in _SLOW_EXACTLY
        self.budget.spend(int(weight * (20 * n + n**3 / 2) * ctx.prec / 128))
        if node.op in (Op.DET, Op.INV) and not is_rational(matrix):  # by the characteristic polynomial
            self.budget.spend(n**4 // 5)
        return super().of_matrix(node, matrix)

    def definite(self, node: Node, matrix: Array) -> Value:
        self.budget.afford(sum(x != 0 for x in flat(matrix)) * len(matrix) ** 2 // 4000)
        return super().definite(node, matrix)

    def over_reals(self, node: Node) -> Value:
        if radius := as_radius(node):
            return self.value(radius)
        self.budget.spend(5000 if node.op is Op.FORALL_REAL else 100)
        held = max(self.budget.left, 0) * 3 // 4  # a step on polynomials takes about four on numbers
        self.budget.left -= held
        before = self.budget.left
        try:
            return super().over_reals(node)
        finally:
            self.budget.left += held - 3 * (before - self.budget.left)

    def of_functions(self, node: Node, *args: Value) -> Value:
        self.budget.spend(5000 * (node.op in (Op.ARGMIN, Op.CALL, Op.DIFFERENTIABLE)))  # each asks z3
        return super().of_functions(node, *args)

    @property
    def work(self) -> int:
        return STEP * (30 + self.budget.total - max(self.budget.left, -self.budget.total))


class Cost(NamedTuple):
    """The work of evaluating an expression in floats."""

    batch: int  # for each batch, however many rows it has
    sample: int  # for each row
    once: int  # for what sizes alone decide, which later batches reuse

    def of(self, samples: int) -> int:
        return self.batch + samples * self.sample


@functools.lru_cache(maxsize=512)
def _terms(root: Node) -> Counter[tuple[str, tuple[Node, ...]]]:
    """The cost as a polynomial in lengths, by the part of `Cost` that each term adds to."""
    terms: Counter[tuple[str, tuple[Node, ...]]] = Counter()
    seen: set[Node] = set()
    # With each node: how many values each bound variable takes, and the recurrences that run it step by step.
    pending: list[tuple[Node, dict[int, Node], tuple[Node, ...]]] = [(root, {}, ())]
    while pending:
        node, counts, loops = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        loops = loops if node.loose else ()
        pending += [(arg, counts, loops) for arg in inputs(node) or node.args * (node.op is Op.CASES)]
        if node.op in (Op.CASES, Op.AND, Op.OR):
            pending += [(arg, counts, loops) for arg in node.args]
        elif node.op in IMPROPER:
            form = form_of(node)
            pending.append(
                (form.binder.body, counts | {form.binder.bound[0].data.level: const(form.evaluations)}, loops)
            )
        elif node.op is Op.CONVERGES:
            pending.append((node.args[0], counts, loops))
        elif node.op in BINDS and (inputs(node) or node.op is Op.EXPECTATION):
            count = _count(node, counts)
            inner = counts | {variable.data.level: ONE for variable in node.bound} | {node.bound[0].data.level: count}
            pending.append((node.body, inner, (*loops, count) if node.op is Op.RECURRENCE else loops))
        if node.op in (Op.CONST, Op.SIZE, Op.BOUND):
            continue
        lengths = tuple(counts[level] for level in sorted(node.loose) if level in counts)
        part = "once" if node.static else "sample"
        terms["once" if node.static and not node.loose else "batch", loops] += CALL
        terms[part, (*lengths, *node.shape)] += ENTRY
        if node.op is Op.EXPECTATION:  # drawing and weighing its outcomes, and seeking an integrand's kinks
            terms["batch", loops] += CALL * (40 if chance.is_integral(node) else 3)
            terms[part, (*lengths, node, *node.bound[0].shape)] += ENTRY
            terms[part, (*lengths, node, *node.shape)] += 3 * ENTRY
        if node.op in IMPROPER:  # weighing or extrapolating its terms
            terms["batch", loops] += 60 * CALL
            terms[part, (*lengths, *node.shape)] += 20_000 + 4 * ENTRY * min(form_of(node).evaluations, 1200)
        if node.op in _FACTORED or node.key.startswith(_SPECTRAL):
            rows, columns = node.args[node.op is Op.NAMED].shape
            terms[part, lengths] += 1000
            terms[part, (*lengths, rows, columns)] += 300 if node.op is Op.EXPM else 100
            terms[part, (*lengths, rows, columns, columns)] += 1
        elif node.op is Op.MATMUL:
            terms[part, lengths] += 60
            terms["product" if part == "sample" else part, (*lengths, *node.shape, node.args[0].shape[-1])] += 1
    return terms


def _count(binder: Node, counts: Mapping[int, Node]) -> Node:
    """A length, or a mean, which stands for the number of its outcomes."""
    if binder.op is Op.EXPECTATION:
        return binder
    if not binder.bound[-1].data.integer:
        return ONE
    lo, hi = index_range(binder)
    count = dimension(make(Op.ADD, make(Op.SUB, hi, lo), ONE))
    return counts.get(max(count.loose), ONE) if count.loose else count


def estimate(root: Node, sizes: Mapping[str, int], atoms: Mapping[Node, int] | None = None) -> Cost:
    """`atoms` has their number for the laws that do not have the usual one."""
    lengths: dict[Node, int] = {}
    total = dict.fromkeys(("batch", "sample", "once", "product"), 0)
    for (part, factors), times in _terms(root).items():
        for n in (n for n in factors if n not in lengths):
            found = outcomes(n, sizes, atoms or {}) if n.op is Op.EXPECTATION else length(n, sizes)
            lengths[n] = int(min(found, 10**18))
        total[part] += times * math.prod(lengths[n] for n in factors)
    parts = total["batch"] + CALL, total["sample"] + total["product"] // 4, total["once"]
    return Cost(*(min(part, 10**100) for part in parts))  # so that a float can hold it
