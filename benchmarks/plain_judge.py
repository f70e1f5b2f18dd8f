"""A second meaning for the expression graph, in plain NumPy or mpmath. It shares no code with the engines.

A difference that is tiny beside its terms counts as 0, so that both `==` and `<` are decided at a point of equality.
Floats can therefore be misled, and whatever matters is judged again with `DIGITS`.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
from scipy.linalg import expm
from scipy.special import ndtr

from lemmata.language.core.node import Kind, Node

MOST_STEPS = 100_000
mp = mpmath.MPContext()
mp.dps = 1400  # a quotient of squared exponentials can cancel 600 digits


class NoValue(Exception):
    """A term is undefined at the point."""


class Unsure(Exception):
    """The judge cannot say: a float overflowed, shapes do not fit, or it lacks the operation."""


class Floats:
    dtype: Any = float
    tiny, pi = 1e-11, math.pi
    number, exp, log, sin, cos, floor, cdf = float, np.exp, np.log, np.sin, np.cos, np.floor, ndtr
    det, inv, expm, eigh = map(staticmethod, (np.linalg.det, np.linalg.inv, expm, np.linalg.eigh))
    svd = staticmethod(functools.partial(np.linalg.svd, full_matrices=False))

    def array(self, exact: Any) -> np.ndarray:
        return np.asarray(exact, float)


def _on_matrices(function: Callable[[Any], Any]) -> Callable[..., Any]:
    def unpacked(result: Any) -> Any:
        if isinstance(result, tuple):
            return tuple(map(unpacked, result))
        return np.array(result.tolist(), object) if isinstance(result, mp.matrix) else result

    return staticmethod(lambda matrix: unpacked(function(mp.matrix(matrix.tolist()))))


class Digits(Floats):
    dtype, tiny, pi = object, mp.mpf(10) ** -700, +mp.pi
    exp, log, sin, cos, floor, cdf = (
        np.frompyfunc(f, 1, 1) for f in (mp.exp, mp.log, mp.sin, mp.cos, mp.floor, mp.ncdf)
    )
    det, inv, expm, eigh, svd = map(_on_matrices, (mp.det, mp.inverse, mp.expm, mp.eigsy, mp.svd_r))

    @staticmethod
    def number(x: Any) -> Any:
        return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mp.mpf(x)

    def array(self, exact: Any) -> np.ndarray:
        return np.asarray(np.frompyfunc(self.number, 1, 1)(np.asarray(exact, object)), object)


FLOATS, DIGITS = Floats(), Digits()


def needs(condition: Any) -> None:
    if not np.all(condition):
        raise NoValue


class Interpreter:
    """The values of terms at one point. Each operation, primitive or defined, is the method `_` + its name."""

    def __init__(self, sizes: Mapping[str, int], values: Mapping[str, np.ndarray], numbers: Floats) -> None:
        self.sizes, self.values, self.numbers = sizes, values, numbers
        self.bound: dict[int, tuple[object, Any]] = {}  # by level: what tells the value from others, and the value
        self.known: dict[object, Any] = {}
        self.steps = 0

    def outcome(self, proposition: Node) -> bool | type[NoValue] | type[Unsure]:
        try:
            with np.errstate(all="raise", under="ignore"):
                return bool(self(proposition))
        except NoValue:
            return NoValue
        except (Unsure, ArithmeticError, np.linalg.LinAlgError):
            return Unsure

    def __call__(self, node: Node) -> Any:
        key = (node, *(self.bound[level][0] for level in node.loose))
        if key not in self.known:
            self.steps += 1
            if self.steps > MOST_STEPS or not all(self(each.condition) for each in node.requires):
                raise Unsure
            found = self.apply(node)
            self.known[key] = found if node.kind is Kind.TRUTH else np.asarray(found, self.numbers.dtype)
        return self.known[key]

    def apply(self, node: Node) -> Any:
        if hasattr(self, f"lazy_{node.op}"):
            return getattr(self, f"lazy_{node.op}")(node)
        if not hasattr(self, f"_{node.op}"):
            raise Unsure
        return getattr(self, f"_{node.op}")(*map(self, node.args))

    def whole(self, node: Node) -> int:
        return round(float(self(node)))

    def shape(self, node: Node) -> tuple[int, ...]:
        needs(min(shape := tuple(map(self.whole, node.shape)), default=0) >= 0)
        return shape

    def cleaned(self, x: Any, scale: Any = None) -> np.ndarray:
        """With 0 for what is only rounding beside the scale, which by default is the largest entry."""
        size = np.abs(x := np.asarray(x, self.numbers.dtype))
        scale = np.max(size, initial=0) if scale is None else scale
        return np.where(np.less_equal(size, np.multiply(scale, self.numbers.tiny)), self.numbers.number(0), x)

    @contextlib.contextmanager
    def at(self, variable: Node, value: Any) -> Iterator[None]:
        outer, tag = self.bound, value if isinstance(value, int) else object()
        self.bound = outer | {variable.data.level: (tag, self.numbers.array(value))}
        try:
            yield
        finally:
            self.bound = outer

    def body(self, binder: Node, index: int) -> Any:
        with self.at(binder.args[-2], index):
            return self(binder.args[-1])

    def span(self, binder: Node) -> range:
        return range(self.whole(binder.args[0]), self.whole(binder.args[1]) + 1)

    def terms(self, binder: Node) -> list[Any]:
        return [self.body(binder, i) for i in self.span(binder)]

    # Leaves, names and conditions.
    def lazy_const(self, node: Node) -> Any:
        return self.numbers.number(node.data)

    def lazy_table(self, node: Node) -> Any:
        return self.numbers.array(node.data.rationals()).reshape(node.data.shape)

    def lazy_size(self, node: Node) -> Any:
        return self.numbers.number(self.sizes[node.name])

    def lazy_var(self, node: Node) -> Any:
        value = self.values[node.name]
        return value if value.size else value.reshape(self.shape(node))  # JSON drops the axes after an empty one

    def lazy_bound(self, node: Node) -> Any:
        return self.bound[node.data.level][1]

    def lazy_named(self, node: Node) -> Any:
        operands = [self(each) for each in node.operands]
        direct = operands and all(x.size for x in operands) and getattr(self, f"_{node.key}", None)
        return direct(*operands) if direct else self(node.args[0])

    def lazy_needs(self, node: Node) -> Any:
        for need in node.args[1:]:
            needs(self(need) is not False)
        return self(node.args[0])

    def lazy_fit(self, node: Node) -> Any:
        return self(node.args[0])

    def lazy_cases(self, node: Node) -> Any:
        branches = zip(node.args[:-1:2], node.args[1::2], strict=True)
        return self(next((value for guard, value in branches if self(guard)), node.args[-1]))

    # Propositions. A part that decides a connective does so even if another has no value.
    def connective(self, deciding: bool, parts: Iterable[Callable[[], bool]]) -> bool:
        missing: Exception | None = None
        for part in parts:
            try:
                if part() is deciding:
                    return deciding
            except (NoValue, Unsure) as reason:
                missing = missing if isinstance(missing, Unsure) else reason
        if missing:
            raise missing
        return not deciding

    def lazy_and(self, node: Node) -> bool:
        return self.connective(False, (functools.partial(self, arg) for arg in node.args))

    def lazy_or(self, node: Node) -> bool:
        return self.connective(True, (functools.partial(self, arg) for arg in node.args))

    def lazy_forall(self, node: Node) -> bool:
        return self.connective(False, (functools.partial(self.body, node, i) for i in self.span(node)))

    def _not(self, p: bool) -> bool:
        return not p

    def _eq(self, x: Any, y: Any) -> bool:
        return bool(np.all(self._sub(x, y) == 0))

    def _le(self, x: Any, y: Any) -> bool:
        return bool(np.all(self._sub(x, y) <= 0))

    def _lt(self, x: Any, y: Any) -> bool:
        return bool(np.all(self._sub(x, y) < 0))

    # Arithmetic.
    _mul, _neg, _maximum, _abs, _transpose = map(
        staticmethod, (np.multiply, np.negative, np.maximum, np.abs, np.transpose)
    )

    def _pi(self) -> Any:
        return self.numbers.pi

    def _add(self, x: Any, y: Any) -> Any:
        return self.cleaned(np.add(x, y), np.abs(x))

    def _sub(self, x: Any, y: Any) -> Any:
        return self.cleaned(np.subtract(x, y), np.abs(x))

    def _div(self, x: Any, y: Any) -> Any:
        needs(y != 0)
        return np.true_divide(x, y)

    def _floordiv(self, x: Any, y: Any) -> Any:
        return self.numbers.floor(np.add(self._div(x, y), 1e-9))

    def _mod(self, x: Any, y: Any) -> Any:
        return self._sub(x, np.multiply(y, self._floordiv(x, y)))

    def _pow(self, x: Any, y: Any) -> Any:
        nearest = self.numbers.floor(np.add(y, 0.5))
        whole = self._sub(y, nearest) == 0
        needs((x > 0) | ((x == 0) & (y >= 0)) | ((x < 0) & whole))
        return np.power(x, np.where(whole, nearest, y))

    def _step(self, x: Any) -> Any:
        return self.numbers.array(np.where(x > 0, 1, 0))

    def _exp(self, x: Any) -> Any:
        if np.any(np.abs(x) > 700):
            raise Unsure
        return self.numbers.exp(x)

    def _log(self, x: Any) -> Any:
        needs(x > 0)
        return self.cleaned(self.numbers.log(x), 1)

    def _sin(self, x: Any) -> Any:
        return self.cleaned(self.numbers.sin(x), np.abs(x))

    def _cos(self, x: Any) -> Any:
        return self.cleaned(self.numbers.cos(x), np.abs(x))

    def _normal_cdf(self, x: Any) -> Any:
        if np.any(np.abs(x) > 35):
            raise Unsure
        return self.numbers.cdf(x)

    # Arrays and folds.
    def _stack(self, *items: Any) -> Any:
        return np.stack(items)

    def _index(self, array: Any, i: Any) -> Any:
        needs(0 <= i < len(array))
        return array[round(float(i))]

    def _matmul(self, a: Any, b: Any) -> Any:
        return self.cleaned(a @ b, np.abs(a) @ np.abs(b))

    def _total(self, x: Any) -> Any:
        return self.cleaned(np.sum(x), np.sum(np.abs(x)))

    def _trace(self, a: Any) -> Any:
        return self._total(np.diagonal(self.square(a)))

    def _eye(self, n: Any) -> Any:
        needs(n >= 0)
        return self.numbers.array(np.eye(round(float(n))))

    def lazy_entries(self, node: Node) -> Any:
        shape = self.shape(node)
        return np.stack([self.body(node, i) for i in range(shape[0])]) if shape[0] else np.zeros(shape)

    def lazy_sum(self, node: Node) -> Any:
        terms = np.stack([self.numbers.array(np.zeros(self.shape(node))), *self.terms(node)])
        return self.cleaned(terms.sum(0), np.abs(terms).sum(0))

    def lazy_product(self, node: Node) -> Any:
        if len(shape := self.shape(node)) == 2:
            return functools.reduce(self._matmul, self.terms(node), self._eye(shape[0]))
        return functools.reduce(np.multiply, self.terms(node), self.numbers.array(np.ones(shape)))

    def lazy_max(self, node: Node) -> Any:
        needs(len(terms := self.terms(node)) > 0)
        return functools.reduce(np.maximum, terms)

    def lazy_recurrence(self, node: Node) -> Any:
        needs((steps := self.whole(node.args[1])) >= 0)

        def following(previous: Any, t: int) -> Any:
            with self.at(node.args[2], previous):
                return self.body(node, t)

        return np.stack([*itertools.accumulate(range(1, steps + 1), following, initial=self(node.args[0]))])

    # Linear algebra.
    def square(self, a: Any) -> Any:
        if not 0 < a.shape[0] == a.shape[1]:
            raise Unsure
        return a

    def spectrum(self, a: Any) -> tuple[Any, Any]:
        needs(self._eq(self.square(a), a.T))
        values, vectors = self.numbers.eigh(a)
        return self.cleaned(values.ravel()), vectors

    def decomposed(self, a: Any) -> tuple[Any, Any, Any]:
        if not a.size:
            raise Unsure
        left, values, right = self.numbers.svd(a)
        return left, self.cleaned(values.ravel()), right

    def _eigenvalues(self, a: Any) -> Any:
        return self.spectrum(a)[0]

    def _singular_values(self, a: Any) -> Any:
        return self.decomposed(a)[1]

    def _sigma_max(self, a: Any) -> Any:
        return self._singular_values(a)[0]

    def _sigma_min(self, a: Any) -> Any:
        return self._singular_values(a)[-1]

    def _rank(self, a: Any) -> Any:
        return self.numbers.number(int(np.sum(self._singular_values(a) > 0)))

    def _psd(self, a: Any) -> bool:
        return self._eq(self.square(a), a.T) and bool(self._eigenvalues(a)[0] >= 0)

    def _pd(self, a: Any) -> bool:
        return self._eq(self.square(a), a.T) and bool(self._eigenvalues(a)[0] > 0)

    def _det(self, a: Any) -> Any:
        return self.numbers.det(a) if self._sigma_min(self.square(a)) > 0 else self.numbers.number(0)

    def _inv(self, a: Any) -> Any:
        needs(self._sigma_min(self.square(a)) > 0)
        return self.cleaned(self.numbers.inv(a))

    def _pinv(self, a: Any) -> Any:
        left, values, right = self.decomposed(a)
        return self.cleaned(right.T * [1 / value if value > 0 else 0 for value in values] @ left.T)

    def _expm(self, a: Any) -> Any:
        if np.abs(self.square(a)).sum() > 100:  # its small eigenvalues would be taken for rounding
            raise Unsure
        return self.cleaned(self.numbers.expm(a))

    def _sqrtm(self, a: Any) -> Any:
        values, vectors = self.spectrum(a)
        needs(values >= 0)
        return self.cleaned(vectors * values**0.5 @ vectors.T)
