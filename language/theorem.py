"""The claims that a spec file registers."""

from __future__ import annotations

import itertools
import math
import operator
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from enum import StrEnum
from functools import cached_property
from types import MappingProxyType
from typing import Any, TypeGuard

from lemmata.language.core.construct import all_of
from lemmata.language.core.errors import LimitError, SpecError, running_module, user_site
from lemmata.language.core.expr import Expr, Prop, truth
from lemmata.language.core.limits import MOST_CASES, MOST_HINTS
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.source import Place, Source
from lemmata.language.statement import Statement, check_constants, check_limits, check_names


class Verdict(StrEnum):
    """In order of precedence: where several apply, the first wins."""

    ERROR = "error"
    ILL_FORMED = "ill-formed"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    PROVED = "proved"
    PROVED_SMALL = "proved-small"
    TESTED = "tested"
    INCONCLUSIVE = "inconclusive"
    CITED = "cited"

    @property
    def holds(self) -> bool:
        return self in (Verdict.PROVED, Verdict.PROVED_SMALL, Verdict.TESTED)

    def meets(self, expect: str) -> bool:
        return self.holds if expect == "holds" else self == expect

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, eq=False, repr=False)
class Claim:
    """Whatever gets a verdict and a row in a report."""

    id: str
    _: KW_ONLY
    title: str = ""
    source: str = ""
    label: str = ""
    note: str = ""
    fault: str = ""  # what is wrong with it, in a sentence. A report shows that only if it fails
    printed: bool | None = None  # whether the paper makes it; by default it does, but for a correction or an experiment
    paper: Source | None = None  # set by a `source` that a `Source` made
    expect: str = "holds"
    uses: Sequence[Any] = ()  # claims. A spec may put names among them, which move to `uses_lemmas`
    uses_lemmas: Sequence[str] = ()  # of the library
    corrects: Any = None  # a claim or its id. A spec may list several, and all but the first move to `also_corrects`
    also_corrects: Sequence[Claim | str] = ()
    site: str = field(default_factory=user_site, init=False)
    module: str = field(default_factory=running_module, init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not self.id.strip():
            raise SpecError(f'a claim\'s first argument is its id, such as "paper/lemma-1", and not {self.id!r}')
        if isinstance(self.source, Place):
            self._set("paper", self.source.paper)
        if isinstance(self.source, Source) or not isinstance(self.paper, Source | None):
            raise SpecError('name a place in the paper, as in source=lm.Source("Smith 2024").at("Lemma 2")')
        if not isinstance(self.printed, bool | None):
            raise SpecError(f"printed is True or False, and not {self.printed!r}")
        for name in ("title", "source", "label", "note", "fault"):
            self._set(name, "" if getattr(self, name) is None else str(getattr(self, name)))
        if self.expect not in ("holds", *Verdict):
            raise SpecError(f"expect is one of holds, {', '.join(Verdict)}; not {self.expect!r}")
        given: tuple[object, ...] = (self.uses_lemmas, self.uses)
        uses = [used for each in given for used in (each if _is_list(each) else [each])]
        for other in (used for used in uses if not isinstance(used, Claim | str)):
            raise SpecError(f"uses takes theorems, and the names of the library's lemmas, and not {other!r}")
        self._set("uses", tuple(used for used in uses if isinstance(used, Claim)))
        self._set("uses_lemmas", tuple(dict.fromkeys(used for used in uses if isinstance(used, str))))
        named = self.corrects if _is_list(self.corrects) else [] if self.corrects is None else [self.corrects]
        corrected = (*named, *self.also_corrects)
        if not all(isinstance(each, Claim | str) for each in corrected):
            raise SpecError("corrects takes the printed theorem or its id, or a list of them")
        self._set("corrects", corrected[0] if corrected else None)
        self._set("also_corrects", corrected[1:])
        _CLAIMS.add(self)

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def validate(self) -> None:
        """Raise `SpecError` for a fault of this claim alone, which need not stop the others in its file."""

    def check_limits(self) -> None:
        """Raise `LimitError` if it is too large to audit."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"


_CLAIMS = weakref.WeakSet[Claim]()


def is_claim_id(name: str) -> bool:
    """Whether a claim that is loaded has this id. It only serves to word an error."""
    return any(claim.id == name for claim in _CLAIMS)


def _is_list(thing: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(thing, Iterable) and not isinstance(thing, Prop | Expr | str)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Cited(Claim):
    """A claim that no machine can decide, taken from its source."""

    expect: str = "cited"


@dataclass(frozen=True)
class Case:
    """One statement of a theorem: its only one, or one of those that `each` made."""

    parameters: Mapping[str, Any]
    statement: Statement
    steps: tuple[Node, ...]
    along: Any
    uses: tuple[Claim, ...]
    sites: Mapping[str, str]  # where each operation that may not fit was written, by its digest

    def step(self, position: int) -> Statement:
        """A step of the printed proof, as a claim under the same hypotheses."""
        return replace(self.statement, then=self.steps[position])


def propositions(given: Prop | Iterable[Any]) -> tuple[Prop, ...]:
    """One proposition or a list of them. An inner list is one conjunction."""
    items = given if _is_list(given) else [given]
    return tuple(
        Prop(all_of(p.node for p in propositions(item)) if isinstance(item, list | tuple) else truth(item))
        for item in items
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Theorem(Claim):
    """For all sizes and real values that meet `given`, `then` holds."""

    then: Prop | Sequence[Prop]
    given: Prop | Sequence[Prop] = ()
    steps: Prop | Sequence[Prop] = ()
    along: Any = None
    sizes: Mapping[Expr, Iterable[int] | int] = field(default_factory=dict)
    partial: str = ""  # why `given` may lack some of the hypotheses; a failure is then `inconclusive`
    _sites: Mapping[str, str] = field(init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("then", "given", "steps"):
            self._set(name, propositions(getattr(self, name)))
        if not self._nodes("then"):
            raise SpecError(f"{self.id} claims nothing: its `then` is empty")
        if self.along is not None and not hasattr(self.along, "check_covers"):
            raise SpecError(f"`along` takes an lm.Training, and not {self.along!r}")
        self._set("sizes", MappingProxyType({size: _tried(size, values) for size, values in self.sizes.items()}))
        roots = [*self._nodes("given"), *self._nodes("then"), *self._nodes("steps")]
        doubtful = walk(roots, lambda node: [arg for arg in node.args if arg.doubtful])
        self._set("_sites", {node.digest: node.site for node in doubtful if node.requires})

    def __getstate__(self) -> dict[str, Any]:
        """A read-only mapping cannot be pickled, as a pool of processes needs."""
        return {**vars(self), "sizes": dict(self.sizes)}

    def _nodes(self, name: str) -> tuple[Node, ...]:
        return tuple(proposition.node for proposition in getattr(self, name))

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        hints = {size.node.name: _tried(size, values) for size, values in self.sizes.items()}
        statement = Statement(self._nodes("given"), all_of(self._nodes("then")), hints)
        return (Case({}, statement, self._nodes("steps"), self.along, tuple(self.uses), self._sites),)

    def validate(self) -> None:
        for case in self.cases:
            check_names([*case.statement.nodes, *walk(case.steps)])
            check_constants(case.statement.assuming(*case.steps))

    def check_limits(self) -> None:
        for case in self.cases:
            check_limits(case.statement.assuming(*case.steps))


def _tried(size: object, values: Iterable[int] | int) -> tuple[int, ...]:
    if not isinstance(size, Expr) or size.node.op is not Op.SIZE:
        raise SpecError(f"the keys of `sizes` are sizes, as in {{n: range(1, 9)}}, and {size!r} is not one")
    if not isinstance(values, range):
        listed = itertools.islice(values, MOST_HINTS) if isinstance(values, Iterable) else [values]
        values = sorted({operator.index(n) for n in listed})
    tried = _thinned(values[::-1] if isinstance(values, range) and values.step < 0 else values)
    if not tried:
        raise SpecError(f"`sizes` lists no value for {size!r}")
    return tried


def _thinned(ascending: Sequence[int]) -> tuple[int, ...]:
    """No search gets through a thousand sizes. Past those, ever sparser ones stand for the rest, with the last."""
    kept, gap = [*ascending[:1000]], 1000
    while beyond := ascending[gap : gap + 1]:
        kept, gap = [*kept, *beyond], gap * 5 // 4
    return tuple(dict.fromkeys([*kept, *ascending[-1:]]))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Family(Theorem):
    """One claim made of cases that differ in structure. Its own fields are those of the first case."""

    members: tuple[tuple[Mapping[str, Any], Theorem], ...]
    too_many: bool = False  # here or in a member, so some cases were not built

    def check_limits(self) -> None:
        if self.too_many:
            raise LimitError(f"its cases are past the limit of {MOST_CASES:,}")
        super().check_limits()

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        return tuple(
            Case({**parameters, **case.parameters}, case.statement, case.steps, case.along, case.uses, case.sites)
            for parameters, member in self.members
            for case in member.cases
        )


def each(**ranges: Iterable[Any]) -> Callable[[Callable[..., Theorem | None]], Theorem]:
    """Make one claim of a function's theorems at every combination of its arguments. `None` skips a combination."""

    def gather(build: Callable[..., Theorem | None]) -> Theorem:
        members, choices = [], [[*itertools.islice(each, MOST_CASES + 1)] for each in ranges.values()]
        too_many = math.prod(map(len, choices)) > MOST_CASES
        for values in itertools.product(*choices):
            parameters = dict(zip(ranges, values, strict=True))
            member = build(**parameters)
            if isinstance(member, Theorem):
                members.append(({name: _plain(v) for name, v in parameters.items()}, member))
            elif member is not None:
                raise SpecError(f"{build.__name__} must return a Theorem, and returned {member!r}")
            too_many |= isinstance(member, Family) and member.too_many
            if members and too_many:
                break
        ids = sorted({member.id for _, member in members})
        if len(ids) != 1:
            raise SpecError(f"the cases of {build.__name__} must share one id, and have: {', '.join(ids) or 'no case'}")
        first: dict[str, Any] = {f.name: getattr(members[0][1], f.name) for f in fields(Theorem) if f.init}
        uses = {used.id: used for _, member in members for used in member.uses}
        first["uses"] = tuple(uses.values())
        first["uses_lemmas"] = [name for _, member in members for name in member.uses_lemmas]
        return Family(**first, members=tuple(members), too_many=too_many)

    return gather


def _plain(parameter: object) -> Any:
    """A case's parameter as a report stores it."""
    if isinstance(parameter, bool | int | float | str | None):
        return parameter
    if isinstance(parameter, list | tuple):
        return [_plain(item) for item in parameter]
    return getattr(parameter, "__name__", None) or str(parameter)
