"""The names of laws, as text and as LaTeX, and what a statement's means are taken over."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lemmata.language.core.construct import ONE, ZERO
from lemmata.language.core.laws import DRAW, UNKNOWN, base_of, is_draw
from lemmata.language.core.node import Node, Op, peel, walk

PARAMETERS = {"gaussian": 2, "uniform": 2, "exponential": 1, "bernoulli": 1, "rademacher": 0}  # of each named law
_TYPESET = {
    "uniform": r"\mathcal{U}", "exponential": r"\mathrm{Exp}", "bernoulli": r"\mathrm{Bernoulli}",
    "rademacher": r"\mathrm{Rademacher}",
}  # fmt: skip


def law_text(family: str, parameters: Sequence[str]) -> str:
    if family == "gaussian":
        return f"gaussian({parameters[0]}{'' if parameters[1] == '0' else f', mean={parameters[1]}'})"
    if family == "index":
        return f"index below {parameters[0]}" + "".join(f" with weights {p}" for p in parameters[1:])
    spelt = {"any": "any_law", "symmetric": "any_symmetric"}.get(family, family)
    return f"{spelt}({', '.join(parameters)})"


def law_latex(family: str, parameters: Sequence[str]) -> str:
    if family == "gaussian":
        return rf"\mathcal{{N}}({parameters[1]}, {parameters[0]})"
    if family == "index":
        weights = rf"\mathrm{{Categorical}}({parameters[1]})" if parameters[1:] else r"\text{uniform}"
        return rf"{weights}\ \text{{on}}\ \{{0, \ldots, {parameters[0]} - 1\}}"
    if family not in _TYPESET:
        return r"\text{any symmetric law}" if family == "symmetric" else r"\text{any law}"
    return _TYPESET[family] + (f"({', '.join(parameters)})" if parameters else "")


def laws_in(key: str, operands: Sequence[str]) -> tuple[list[tuple[str, Sequence[str]]], Sequence[str]]:
    """The laws that an operation such as `kl:gaussian:gaussian` takes, and its other operands."""
    laws = []
    for family in key.split(":")[1:]:
        laws.append((family, operands[: PARAMETERS[family]]))
        operands = operands[PARAMETERS[family] :]
    return laws, operands


def nested_means(mean: Node) -> tuple[list[Node], Node]:
    """The variables of a mean and of those that follow it at once, and what they average."""
    variables = []
    while mean.op is Op.EXPECTATION:
        variables.append(mean.bound[0])
        mean = mean.body
    return variables, mean


def event_of(body: Node) -> Node | None:
    """The proposition of which this is the indicator."""
    return body.args[0] if body.op is Op.CASES and body.args[1:] == (ONE, ZERO) else None


class Variable(NamedTuple):
    """A random variable as a spec declared it: an array of `copies` of independent draws of this `shape`."""

    name: str
    family: str
    parameters: tuple[Node, ...]
    copies: tuple[Node, ...]
    shape: tuple[Node, ...]
    of: str = ""  # the variable whose unknown law the copies have

    @property
    def indices(self) -> str:
        return ", ".join("ijkl"[: len(self.copies)])


def random_variables(nodes: Iterable[Node]) -> list[Variable]:
    return list(dict.fromkeys(each for node in nodes if node.op is Op.EXPECTATION for each in _declared(node)))


def _declared(mean: Node) -> Iterator[Variable]:
    law, x, body = mean.args
    base = base_of(law)
    copies = law.shape[: len(law.shape) - len(base.shape)]
    if base.data.family in UNKNOWN:
        yield Variable(base.name, base.data.family, (), (), base.shape)
        yield from [Variable(x.name, base.data.family, (), copies, base.shape, base.name)] if copies else []
        return
    draws = [node for node in walk([body]) if is_draw(node) and peel(node.args[1])[0] is x]
    for key, parameters in [(node.key.removeprefix(DRAW), node.args[2:]) for node in draws] or [("", ())]:
        family = {"normal": "gaussian", "shifted": "gaussian"}.get(key, key) or base.data.family
        if base.data.family == "gaussian":
            parameters = (base.args[1], *(parameters or [ZERO]))
        elif base.data.family == "index":
            parameters = {"bernoulli": base.args[-1].args[-1:], "rademacher": ()}.get(key, base.args)
        elif not key:  # a standard law, which only a proof uses bare
            parameters = {"normal": (ONE, ZERO), "uniform": (ZERO, ONE), "exponential": (ONE,)}.get(family, ())
        yield Variable(x.name, "gaussian" if family == "normal" else family, parameters, copies, base.shape)
