"""The meaning of the language at fixed sizes, whatever the scalars are.

A value is a scalar, a NumPy array of scalars, a truth value or `Missing`. An array with an entry missing is missing.
`Exact` supplies numbers as scalars, and `Expansion` rational functions of the variables.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from lemmata.language.conditions import DIVERGES
from lemmata.language.core.construct import RING
from lemmata.language.core.limits import Budget, check_bits, check_entries, check_terms
from lemmata.language.core.node import BINDS, COMPARISONS, IMPROPER, MULTIPLYING, OVER_REGIONS, Kind, Node, Op, walk
from lemmata.symbolic.kernel.evaluate import linalg, numbers
from lemmata.symbolic.kernel.evaluate.linalg import Array, array, flat
from lemmata.symbolic.kernel.evaluate.numbers import RATIONAL, Missing, NoValue, Number, Undecided

Value: TypeAlias = Any
MOST_STEPS = 5_000_000
LONGEST_RATIONAL = 20_000  # bits, past which a number is costly, and gives way to a ball where those are allowed
FEW_PRODUCTS = 5  # one after another, which leave numbers short enough without a check
_RUN = 256  # terms of a sum or a product between two such checks


@dataclass(frozen=True, eq=False)
class All:
    """A conjunction whose truth depends on unknowns."""

    parts: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Not:
    part: Any


@dataclass(frozen=True, eq=False)
class ForAll:
    """A formula that holds at all values of some unknowns, given by position, that meet their axioms."""

    unknowns: tuple[int, ...]
    body: Any


def conjoin(truths: Iterable[Value]) -> Value:
    """Kleene's strong "and". It reads no further than the first false part."""
    open_parts: list[Value] = []
    missing: list[Missing] = []
    for truth in truths:
        if truth is False:
            return False
        if isinstance(truth, Missing):
            missing.append(truth)
        elif truth is not True:
            open_parts += truth.parts if isinstance(truth, All) else [truth]
    if missing:
        doubts = [part for part in missing if isinstance(part, Undecided)]
        return doubts[0] if doubts else Undecided(missing[0].reason) if open_parts else missing[0]
    return All(tuple(open_parts)) if len(open_parts) > 1 else open_parts[0] if open_parts else True


def negate(truth: Value) -> Value:
    if isinstance(truth, bool):
        return not truth
    return truth if isinstance(truth, Missing) else truth.part if isinstance(truth, Not) else Not(truth)


def entrywise(function: Callable[..., Number], *operands: Value) -> Value:
    for operand in operands:
        if isinstance(operand, np.ndarray):
            columns = [flat(x) if isinstance(x, np.ndarray) else itertools.repeat(x) for x in operands]
            return array(map(function, *columns), operand.shape)
    return function(*operands)


def first_missing(values: Iterable[Value]) -> Missing | None:
    """Why an operation on these has no result, if it has none. Certainty beats doubt."""
    missing = [value for value in values if isinstance(value, Missing)]
    return min(missing, key=lambda value: isinstance(value, Undecided)) if missing else None


def whole(x: Number) -> int:
    if isinstance(x, int):
        return x
    if not isinstance(x, RATIONAL):
        raise Undecided("an index or a size is not a known integer")
    return numbers.floor(x)


def _stack(items: Sequence[Value]) -> Array:
    check_entries((len(items), *getattr(items[0], "shape", ())))
    if not isinstance(items[0], np.ndarray):
        return np.fromiter(items, dtype=object, count=len(items))
    return np.concatenate([item[None] for item in items])


def _permutation(n: int, t: int) -> Array:
    if not 0 <= t < math.factorial(n):
        raise NoValue("an index is out of range")
    left = list(range(n))
    return array([left.pop(t // math.factorial(k) % (k + 1)) for k in reversed(range(n))], [n])


# Defined operations with a routine that gives what the definition would, sooner. Each gets the node's shape first.
SHORTCUTS: dict[str, Callable[..., Value]] = {
    "eye": lambda shape, n: linalg.identity(shape[0]),
    "zeros": lambda shape, *_: np.zeros(shape, dtype=object)[()],
    "total": lambda shape, x: sum(flat(x)),
}
DEFINITE = ("psd", "pd")  # each interpreter has its own routine for these


def ends_long_chain(node: Node) -> bool:
    """Whether it multiplies after so many products that its value must be `shortened`."""
    return node.products > FEW_PRODUCTS and node.op in MULTIPLYING


def on_functions(named: Node) -> bool:
    """Whether it is a particular set, or a defined operation on functions or sets."""
    return any(arg.kind is Kind.FUNCTION for arg in named.args)


@functools.lru_cache(maxsize=1 << 15)
def eager(node: Node) -> Sequence[Node]:
    """What to evaluate before the node, so that only nested choices and binders deepen Python's stack."""
    if node.op in BINDS:
        level = min(variable.data.level for variable in node.bound)
        inside = walk([node.body], lambda n: eager(n) if 0 < n.scope <= level else ())
        return [*node.unbound, *(n for n in inside if n.loose <= node.loose and not n.requires)]
    if node.op is Op.NAMED:
        own_routine = node.key in SHORTCUTS or node.key in DEFINITE or on_functions(node)
        return node.operands if own_routine else [*node.operands, node.args[0]]
    if node.op in (Op.CASES, Op.AND, Op.OR, Op.NEEDS):
        return node.args[:1]
    return () if node.op is Op.UNKNOWN else node.args


@functools.lru_cache(maxsize=1 << 15)
def _strict_in(node: Node) -> Sequence[Node]:
    """The arguments that it always needs."""
    return node.unbound if node.op in BINDS else () if node.op in _LAZY else eager(node)


class Interpreter(ABC):
    """Evaluates nodes, each once for each value of the bound variables that it uses."""

    def __init__(self, sizes: Mapping[str, int], steps: int = MOST_STEPS) -> None:
        self.sizes = sizes
        self.budget = Budget(steps, f"exact evaluation is past the limit of {steps:,} steps")
        self.memos: defaultdict[int, dict[Node, Value]] = defaultdict(dict)  # by the innermost level used

    @abstractmethod
    def leaf(self, node: Node) -> Value:
        """The value of a variable, of π, or of a size that is not fixed."""

    @abstractmethod
    def function(self, node: Node) -> Callable[..., Number]:
        """What an entrywise primitive does to scalars, unless it is in `ROUTINES`. For MAX, the larger of two."""

    @abstractmethod
    def compare(self, op: Op, left: Number, right: Number) -> Value: ...

    @abstractmethod
    def of_matrix(self, node: Node, matrix: Array) -> Value: ...

    @abstractmethod
    def over_reals(self, node: Node) -> Value:
        """The value of a binder whose variable is real."""

    @abstractmethod
    def definite(self, node: Node, matrix: Array) -> Value:
        """The truth of `psd` or `pd`."""

    @abstractmethod
    def of_functions(self, node: Node, *args: Value) -> Value:
        """A function or a set, or an operation on one."""

    def gradient_everywhere(self, node: Node) -> Node | None:
        """For a derivative on a kink of a particular function: a formula that is right on all its kinks too."""
        return None

    def improper(self, node: Node, *ends: Number) -> Value:
        """The value of a limit or an integral."""
        raise Undecided("a limit or an integral is worked out only where the other variables have values")

    def check_law(self, node: Node, *args: Value) -> None:  # noqa: B027
        """Raises `Missing` unless the parameters are those of a law."""

    def outcomes_of(self, law: Node) -> list[tuple[Value, Number]]:
        """The values and probabilities that the point gives to an unknown law, if it gives any."""
        return []

    def shortened(self, value: Value) -> Value:
        """A value on the way through a recurrence or a chain of products, in which numbers may keep doubling."""
        if (longest := max(lengths := [*map(numbers.bits, flat(value))], default=0)) > LONGEST_RATIONAL:
            check_bits(longest)
            self.budget.spend(sum(lengths) // 200)
        return value

    def choose(self, guard: Value, chosen: Value, otherwise: Value) -> Value:
        """A choice by a guard that depends on unknowns."""
        raise Undecided("a guard is undecided")

    def value(self, root: Node) -> Value:
        memos = self.memos
        stack = [] if root in memos[root.scope] else [root]
        while stack:
            node = stack[-1]
            if node in memos[node.scope]:
                stack.pop()
                continue
            for arg in reversed(eager(node)):
                if arg not in memos[arg.scope]:
                    stack.append(arg)
            if stack[-1] is not node:
                continue
            try:
                result = self.apply(node)
                if ends_long_chain(node):
                    result = self.shortened(result)
            except Missing as missing:
                missing.origin = missing.origin or node
                result = missing.with_traceback(None)
            self.budget.spend(1 + result.size // 4 if isinstance(result, np.ndarray) and node.op is not Op.INDEX else 1)
            memos[node.scope][stack.pop()] = result
        return memos[root.scope][root]

    def known(self, node: Node) -> Value:
        """The value, raising if it is missing."""
        memo = self.memos[node.scope]
        result = memo[node] if node in memo else self.value(node)
        if isinstance(result, Missing):
            raise result
        return result

    def shape(self, node: Node) -> tuple[int, ...]:
        if not node.shape:
            return ()
        shape = tuple([whole(self.known(n)) for n in node.shape])
        if min(shape) < 0:
            raise NoValue("a dimension is negative")
        check_entries(shape)
        return shape

    def apply(self, node: Node) -> Value:
        if node.kind is Kind.COMPLEX:
            raise Undecided("a complex term is evaluated by its parts")
        for condition, reason in node.requires:
            if (fits := self.known(condition)) is not True:
                raise NoValue(reason) if fits is False else Undecided(reason)
        args, complete = [], True
        for arg in _strict_in(node):
            args.append(value := self.memos[arg.scope][arg])
            complete = complete and not isinstance(value, Missing)
        return self.strict(node, args) if complete else first_missing(args)

    def strict(self, node: Node, args: list[Value]) -> Value:
        """An operation, once the arguments that it always needs have values."""
        routine = ROUTINES.get(node.op)
        return routine(self, node, *args) if routine else entrywise(self.function(node), *args)

    def index(self, node: Node, array: Array, i: Number) -> Value:
        if not 0 <= (position := whole(i)) < len(array):
            raise NoValue("an index is out of range")
        return array[position]

    def named(self, node: Node, *args: Value) -> Value:
        if shortcut := SHORTCUTS.get(node.key):
            return shortcut(self.shape(node), *args)
        if on_functions(node):
            return self.of_functions(node, *args)
        return self.definite(node, *args) if node.key in DEFINITE else args[-1]

    def matmul(self, node: Node, left: Array, right: Array) -> Value:
        shape, rows = self.shape(node), left if left.ndim == 2 else left[None]
        self.budget.spend(left.size * math.prod(right.shape[1:]) // 256)
        return linalg.product(rows, right if right.ndim == 2 else right[:, None]).reshape(shape)[()]

    def matrix_function(self, node: Node, matrix: Array) -> Value:
        self.budget.spend(len(matrix) ** 3 // 8)
        return self.of_matrix(node, matrix)

    def needs(self, node: Node, value: Value) -> Value:
        self.check_needs(node)
        return value

    def comparison(self, node: Node, left: Value, right: Value) -> Value:
        if not node.args[0].shape and not node.args[1].shape:
            return self.compare(node.op, left, right)
        if node.args[0].shape and node.args[1].shape and linalg.is_rational(left) and linalg.is_rational(right):
            return all(map(_ORDERS[node.op], flat(left), flat(right)))
        return conjoin(flat(entrywise(lambda a, b: self.compared(node.op, a, b), left, right)))

    def compared(self, op: Op, left: Number, right: Number) -> Value:
        """One entry of a comparison. Doubt about it must not hide another entry that is false."""
        try:
            return self.compare(op, left, right)
        except Undecided as doubt:
            return doubt

    def check_needs(self, node: Node) -> None:
        needs = [self.value(need) for need in node.args[1:]]
        if any(need is False for need in needs):
            raise NoValue(node.data)
        if missing := first_missing(needs):
            raise missing

    def convergence(self, node: Node) -> Value:
        if not isinstance(found := self.value(node.args[0]), Missing):
            return True
        return (
            False
            if found.reason == DIVERGES and found.origin is node.args[0] and found.origin.op in IMPROPER
            else found
        )

    def cases(self, args: Sequence[Node]) -> Value:
        for k in range(0, len(args) - 1, 2):
            guard = self.known(args[k])
            if guard is True:
                return self.value(args[k + 1])
            if guard is not False:
                return self.choose(guard, self.value(args[k + 1]), self.cases(args[k + 2 :]))
        return self.value(args[-1])

    def at(self, binder: Node, *values: Value) -> Value:
        """A binder's body at these values of its variables."""
        for variable, value in zip(binder.bound, values, strict=True):
            self.memos[variable.data.level] = {variable: value}
        self.budget.spend(1)
        return self.value(binder.body)

    def at_each(self, binders: Sequence[Node], values: Sequence[Value]) -> Value:
        """The body of the last binder, where each is the body of the one before it."""
        for binder, value in zip(binders[:-1], values, strict=False):
            self.memos[binder.bound[0].data.level] = {binder.bound[0]: value}
        return self.at(binders[-1], values[-1])

    def terms(self, binder: Node, first: Number, last: Number) -> Iterable[Value]:
        check_terms(whole(last) - whole(first) + 1)
        return (self.at(binder, i) for i in range(whole(first), whole(last) + 1))

    def entries(self, node: Node, n: Number) -> Value:
        shape = self.shape(node)
        terms = list(self.terms(node, 0, shape[0] - 1))
        return first_missing(terms) or (_stack(terms) if terms else np.zeros(shape, dtype=object))

    def fold(self, node: Node, first: Number, last: Number) -> Value:
        """A sum, a product or a maximum."""
        check_terms(count := whole(last) - whole(first) + 1)
        self.budget.afford(count // 2)
        op, shape, terms = node.op, self.shape(node), list(self.terms(node, first, last))
        if missing := first_missing(terms):
            return missing
        if op is Op.PRODUCT and len(shape) == 2:
            return self.combined(linalg.product, terms) if terms else linalg.identity(shape[0])
        if not terms:
            if op is Op.MAX:
                raise NoValue("the extreme of an empty range")
            return np.full(shape, int(op is Op.PRODUCT), dtype=object)[()]
        combine = self.function(node) if op is Op.MAX else operator.add if op is Op.SUM else operator.mul
        return self.combined(functools.partial(entrywise, combine) if shape else combine, terms)

    def combined(self, combine: Callable[[Value, Value], Value], terms: Sequence[Value]) -> Value:
        """In runs, so that few operations meet a long total."""
        runs = (functools.reduce(combine, terms[k : k + _RUN]) for k in range(0, len(terms), _RUN))
        return functools.reduce(lambda total, run: self.shortened(combine(total, run)), runs)

    def recurrence(self, node: Node, first: Value, n: Number) -> Value:
        states = [first]
        self.budget.afford(self.shape(node)[0] - 1)
        for t in range(1, self.shape(node)[0]):
            if isinstance(state := self.at(node, states[-1], t), Missing):
                return state
            states.append(self.shortened(state))
        return _stack(states)


def _plain(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda self, node, *args: function(*args)


def _on_entries(function: Callable[..., Number]) -> Callable[..., Value]:
    return lambda self, node, *args: entrywise(function, *args)


_ORDERS = {Op.EQ: operator.eq, Op.LE: operator.le, Op.LT: operator.lt}
# They evaluate their own arguments, and only as many as they need.
_LAZY = {Op.CASES, Op.AND, Op.OR, Op.CONVERGES}
# What each primitive does, given the interpreter, the node and the values of its arguments. An entrywise one that is
# not here is in the interpreter's own table of functions.
ROUTINES: dict[Op, Callable[..., Value]] = {
    Op.CONST: lambda self, node: numbers.rational(node.data),
    Op.TABLE: lambda self, node: array(map(numbers.rational, node.data.rationals()), node.data.shape),
    Op.SIZE: lambda self, node: self.sizes[node.name] if node.name in self.sizes else self.leaf(node),
    **dict.fromkeys([Op.VAR, Op.PI, Op.BOUND], lambda self, node, *_: self.leaf(node)),
    **dict.fromkeys([Op.UNKNOWN, Op.MISFIT], lambda self, node: Undecided(node.data, node)),
    **dict.fromkeys([Op.LAW, Op.COPIES], lambda self, node, *args: self.check_law(node, *args)),
    Op.RANDOM: _plain(lambda law: Undecided("a random variable has no value outside a mean")),
    Op.NAMED: Interpreter.named,
    Op.NEEDS: Interpreter.needs,
    Op.FIT: _plain(lambda value, condition: value),
    **{op: _on_entries(function) for op, function in RING.items()},
    Op.STACK: _plain(lambda *items: _stack(items)),
    Op.INDEX: Interpreter.index,
    Op.TRANSPOSE: _plain(np.transpose),
    Op.MATMUL: Interpreter.matmul,
    Op.PERMUTATION: _plain(lambda n, t: _permutation(whole(n), whole(t))),
    **dict.fromkeys([Op.DET, Op.INV, Op.PINV, Op.RANK, Op.EXPM, Op.SQRTM, Op.LOGM], Interpreter.matrix_function),
    **dict.fromkeys([Op.EIGENVALUES, Op.SPECTRAL_RADIUS], Interpreter.matrix_function),
    **dict.fromkeys(IMPROPER, lambda self, node, *ends: self.improper(node, *ends)),
    Op.CONVERGES: Interpreter.convergence,
    **dict.fromkeys(COMPARISONS, lambda self, node, left, right: self.comparison(node, left, right)),
    Op.NOT: _plain(negate),
    Op.AND: lambda self, node: conjoin(map(self.value, node.args)),
    Op.OR: lambda self, node: negate(conjoin(negate(self.value(part)) for part in node.args)),
    Op.CASES: lambda self, node: self.cases(node.args),
    Op.FORALL: lambda self, node, first, last: conjoin(self.terms(node, first, last)),
    Op.ENTRIES: lambda self, node, n: self.entries(node, n),
    **dict.fromkeys([Op.SUM, Op.PRODUCT, Op.MAX], lambda self, node, *ends: self.fold(node, *ends)),
    Op.RECURRENCE: Interpreter.recurrence,
    **dict.fromkeys([Op.EXPECTATION, Op.FORALL_REAL, *OVER_REGIONS], lambda self, node, *_: self.over_reals(node)),
    **dict.fromkeys(
        [Op.FUNCTION, Op.MEMBER, Op.LAMBDA, Op.CALL, Op.DIFFERENTIABLE, Op.CONTAINS, Op.ARGMIN],
        lambda self, node, *args: self.of_functions(node, *args),
    ),
}
