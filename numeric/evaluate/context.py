"""The state of an evaluation in floats, and its limits on work and memory."""

from __future__ import annotations

import functools
import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

from lemmata.language.core.limits import MOST_ENTRIES, Budget, check_entries
from lemmata.language.core.node import Kind, Node
from lemmata.numeric.evaluate.backend import NUMPY, Array, Backend
from lemmata.numeric.evaluate.values import Shape, Status, Value

MOST_AT_ONCE = 1 << 19  # entries in one array, past which a binder takes its range in parts
MOST_FLOPS = 4_000_000_000  # in one evaluation
MOST_HELD = 5 * MOST_ENTRIES  # entries in all the arrays of one batch
OVERHEAD = 2_000  # of one operation, in flops
_PAST_THE_LIMIT = "evaluation in floats is past the limit of {:,} {}".format


class TooWideError(Exception):
    """The binder whose terms lie along the first of `depth` leading axes must take `factor` times fewer at a time."""

    def __init__(self, depth: int, factor: float) -> None:
        self.depth, self.factor = depth, factor


@functools.lru_cache(maxsize=16)
def _shared(
    sizes: frozenset[tuple[str, int]], backend: Backend
) -> tuple[WeakKeyDictionary[Node, tuple[object, Value]], dict[Node, float | None], dict[object, Shape | None]]:
    """What batches of one size share: static nodes' latest indices and values; dimensions and conditions; shapes."""
    return WeakKeyDictionary(), {}, {(): ()}


class Context(ABC):
    """A batch of points of one size, and what has been evaluated at it so far."""

    def __init__(
        self,
        sizes: Mapping[str, int],
        values: Mapping[str, Array],
        laws: Mapping[str, tuple[Array, Array]] | None = None,
        backend: Backend = NUMPY,
    ) -> None:
        self.sizes, self.values, self.laws, self.backend, self.xp = sizes, values, laws or {}, backend, backend.xp
        self.samples = max([1, *map(len, values.values()), *(len(part) for law in self.laws.values() for part in law)])
        self.scaled = True  # whether to track the scales of rounding errors, as a comparison needs
        self._flops = Budget(MOST_FLOPS, _PAST_THE_LIMIT(MOST_FLOPS, "operations"))
        self._memory = Budget(MOST_HELD, _PAST_THE_LIMIT(MOST_HELD, "entries held at once"))
        self._static, self._numbers, self._shapes = _shared(frozenset(sizes.items()), backend)
        self._memos: defaultdict[int, dict[Node, Value | None]] = defaultdict(dict)  # by the innermost level used
        self._depths: dict[int, int] = {}  # how many leading axes the variable of each level may have
        self._indices: dict[int, object] = {}  # the values of the index of each level, in a form that compares

    @abstractmethod
    def get(self, root: Node) -> Value | None:
        """None stands for no value at any sample, and perhaps no shape either."""

    def at(self, binder: Node, depth: int, *values: Value) -> Value | None:
        """A binder's body at these values of its variables, which have up to `depth` leading axes."""
        for variable, value in zip(binder.bound, values, strict=True):
            self.assign(variable, value, depth)
        return self.get(binder.body)

    def assign(self, variable: Node, value: Value, depth: int) -> None:
        """Give a bound variable its value. Any that is bound further in must then be given one anew."""
        self._memos[variable.data.level], self._depths[variable.data.level] = {variable: value}, depth
        if variable.static:
            self._indices[variable.data.level] = depth, value.lead, self.backend.to_numpy(value.data).tobytes()

    def renew(self) -> None:
        """Begin a new evaluation, with the whole limit on work."""
        self._flops.left = MOST_FLOPS

    def depth(self, node: Node) -> int:
        """How many leading axes its value may have."""
        return max((self._depths[level] for level in node.loose), default=1)

    def filled(self, shape: Shape, number: float) -> Value:
        return Value(self.backend, self.backend.full((1, *shape), number), len(shape))

    def absent(self, node: Node, shape: Shape = (), status: Status = Status.NO_VALUE) -> Value:
        """A stand-in for the node, which is missing at every sample."""
        shape = (2,) if node.kind is Kind.TRUTH else shape
        self.reserve(node, (1,), shape)
        return self.filled(shape, 0.0).marked(self.backend.everywhere * int(status))

    def fits(self, node: Node) -> bool:
        return all(self.number(condition) == 1 for condition, _ in node.requires)

    def shape(self, node: Node) -> Shape | None:
        """None if a dimension is negative or has no value."""
        if node.shape in self._shapes:
            return self._shapes[node.shape]
        lengths = [int(min(n, 1e300)) for n in map(self.number, node.shape) if n is not None and n >= 0]
        shape = tuple(lengths) if len(lengths) == len(node.shape) else None
        if not any(n.loose for n in node.shape):
            self._shapes[node.shape] = shape
        return shape

    def number(self, node: Node) -> float | None:
        """A dimension, or the truth of a condition on shapes. If it varies with an index, that binder must loop."""
        if not node.loose and node in self._numbers:
            return self._numbers[node]
        number = None
        if found := self.get(node):
            data = found.data[..., 0] if found.rank else found.data
            data = data if found.missing is None else self.xp.where(found.missing > 0, -1.0, data)
            for axis, count in enumerate(data.shape):
                if count > 1 and (data != data[(*[slice(None)] * axis, slice(1))]).any():
                    raise TooWideError(data.ndim - axis, math.inf)
            number = float(data.reshape(-1)[0])
        self._numbers[node] = number
        return number

    def reserve(self, node: Node, lead: Sequence[int], shape: Sequence[int], flops: int = 1) -> None:
        """Account for an array before it is made."""
        entries = math.prod(lead) * math.prod(shape)
        if entries > MOST_AT_ONCE or not entries:
            for depth in range(2, len(lead) + 1):
                if entries and lead[-depth] > 1:
                    raise TooWideError(depth, entries / MOST_AT_ONCE)
            check_entries([n for n in lead if n > 1] + list(shape))
        self._flops.spend(OVERHEAD + entries * flops)
        if not (node.static or node.loose) and len(lead) == 1:
            self._memory.spend(entries)
