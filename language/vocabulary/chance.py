"""Random vectors and expectations."""

from __future__ import annotations

from dataclasses import dataclass

from lemmata.language.core.binding import bind, fresh_value, substitute
from lemmata.language.core.construct import make
from lemmata.language.core.errors import SpecError, checked_name
from lemmata.language.core.expr import Expr, Like, value, whole
from lemmata.language.core.node import LawInfo, Node, Op, walk


@dataclass(frozen=True)
class Law:
    """A distribution, or a family of them over which the claim ranges."""

    family: str
    parameters: tuple[Node, ...] = ()


def gaussian(cov: Like) -> Law:
    """The normal law with mean 0 and this covariance, which may be singular."""
    return Law("gaussian", (value(cov),))


def any_symmetric() -> Law:
    """Every law under which x and -x are alike, and which has the moments that the claim uses."""
    return Law("symmetric")


def any_law() -> Law:
    """Every law that has the moments that the claim uses."""
    return Law("any")


def RandomVector(name: str, n: Like, law: Law | None = None) -> Expr:
    """A random vector, independent of any other. It may appear only inside `expectation`."""
    law = any_law() if law is None else law
    if not isinstance(law, Law):
        raise SpecError(f"a law is lm.gaussian(cov), lm.any_symmetric() or lm.any_law(), and not {law!r}")
    info = LawInfo(checked_name(name), law.family)
    return Expr(make(Op.RANDOM, make(Op.LAW, whole(value(n)), *law.parameters, data=info)))


def expectation(random: Like) -> Expr:
    """The mean over every random vector in the expression."""
    body = value(random)
    for vector in sorted((n for n in walk([body]) if n.op is Op.RANDOM), key=lambda n: n.args[0].name):
        [law] = vector.args
        x = fresh_value(law.shape, law.name)
        body = bind(Op.EXPECTATION, [law], [x], substitute(body, {vector: x}))
    return Expr(body)
