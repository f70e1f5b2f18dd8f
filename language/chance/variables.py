"""Random variables. One with a named law is a defined function of a standard draw, and is shown by its name."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lemmata.language.chance.laws import Law, any_law, as_law, needing
from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, ZERO, const, describe, make, misfit
from lemmata.language.core.errors import SpecError, checked_name
from lemmata.language.core.expr import Expr, Like, operation, value, whole
from lemmata.language.core.laws import DRAW, UNKNOWN, is_draw, random_in
from lemmata.language.core.node import LawInfo, Node, Op, bare, walk
from lemmata.language.vocabulary.entrywise import sqrt
from lemmata.language.vocabulary.folds import entries

_DRAWS: dict[str, Callable[..., Expr]] = {}


def _draw(define: Callable[..., Expr]) -> Callable[..., Expr]:
    """`define(z, *parameters)` makes a variable of a standard one. Copies of it lie along the leading axes of z."""

    def of_copies(z: Expr, *parameters: Expr) -> Expr:
        rank = max((parameter.ndim for parameter in parameters), default=0)
        if 0 < rank < z.ndim:
            return entries(z.shape[0], lambda k: of_copies(z[k], *parameters))
        return define(z, *parameters)

    key = DRAW + define.__name__.lstrip("_")
    return _DRAWS.setdefault(key, operation(total=False, key=key)(of_copies))


def _root(variance: Expr) -> Expr:
    """A number whose square it is. Its sign does not matter to a normal law."""
    node = bare(variance.node)
    if (node.op is Op.POW and node.args[1] is const(2)) or (node.op is Op.MUL and node.args[0] is node.args[1]):
        return Expr(node.args[0])
    return sqrt(variance)


@_draw
def _normal(z: Expr, variance: Expr, mean: Expr) -> Expr:
    return _moved(z if variance.node is ONE else _root(variance) * z, mean)


@_draw
def _shifted(x: Expr, mean: Expr) -> Expr:
    return mean + x


def _moved(x: Expr, mean: Expr) -> Expr:
    return x if mean.node is ZERO else mean + x


@_draw
def _uniform(u: Expr, lo: Expr, hi: Expr) -> Expr:
    if (lo.node, hi.node) == (ZERO, ONE):
        return u
    return _moved(needing(hi - lo, lo <= hi, "a uniform law whose ends are in the wrong order") * u, lo)


@_draw
def _exponential(e: Expr, rate: Expr) -> Expr:
    return e if rate.node is ONE else e / needing(rate, 0 < rate, "a rate that is not positive")


@_draw
def _bernoulli(i: Expr) -> Expr:
    return i


@_draw
def _rademacher(i: Expr) -> Expr:
    return 2 * i - 1


@_draw
def _index(i: Expr) -> Expr:
    return Expr(make(Op.FLOORDIV, i.node, ONE))


def _law(name: str, family: str, *args: Node) -> Node:
    return make(Op.LAW, *args, data=LawInfo(name, family))


def _copies(law: Node, shape: Sequence[Node], name: str) -> Expr:
    for n in reversed(shape):
        law = make(Op.COPIES, n, law, data=LawInfo(name, "copies"))
    return Expr(make(Op.RANDOM, law))


def _random(name: str, lengths: Sequence[Like], law: Law | None) -> Expr:
    name, law = checked_name(name), as_law(any_law() if law is None else law)
    shape = [whole(value(n)) for n in lengths]
    if law.family in UNKNOWN:
        return Expr(make(Op.RANDOM, _law(name, law.family, *shape)))
    if law.family == "gaussian" and law.parameters[0].shape:
        cov, mean = law.parameters
        if len(shape) != 1:
            raise SpecError(
                f"a covariance matrix is for lm.RandomVector, and {name} is {describe(tuple(shape))}; "
                "give one variance, or stack vectors with lm.samples"
            )
        centred = Expr(make(Op.RANDOM, _law(name, "gaussian", *shape, cov)))
        return centred if mean is ZERO else _with_rank(_shifted, centred, Expr(mean))
    if law.family in ("bernoulli", "rademacher"):
        weights = [value([1 - p, p]) for p in law.terms]
        return _DRAWS[DRAW + law.family](_copies(_law(name, "index", const(2), *weights), shape, name))
    family = "normal" if law.family == "gaussian" else law.family
    return _with_rank(_DRAWS[DRAW + family], _copies(_law(name, family), shape, name), *law.terms)


def _with_rank(draw: Callable[..., Expr], z: Expr, *parameters: Expr) -> Expr:
    """A parameter is one number, or has a number for each entry."""
    for parameter in parameters:
        if parameter.ndim not in (0, z.ndim) and z.node.op is not Op.MISFIT:
            return Expr(misfit(f"{z!r} is {describe(z.node.shape)}, and its law has {describe(parameter.node.shape)}"))
    return draw(z, *parameters)


def RandomReal(name: str, law: Law | None = None) -> Expr:
    """A random number, independent of any other variable. It may appear only inside a mean or a probability."""
    return _random(name, (), law)


def RandomVector(name: str, n: Like, law: Law | None = None) -> Expr:
    """A random vector. Under a named law of scalars its entries are independent; under `any_law` they need not be."""
    return _random(name, (n,), law)


def RandomMatrix(name: str, n: Like, m: Like, law: Law | None = None) -> Expr:
    """A random matrix. Under a named law of scalars its entries are independent; under `any_law` they need not be."""
    return _random(name, (n, m), law)


def RandomIndex(name: str, n: Like, p: Like | None = None) -> Expr:
    """A random integer from 0 to n − 1: uniform, or i with probability p[i]."""
    weights = [] if p is None else [value(p)]
    return _index(Expr(make(Op.RANDOM, _law(checked_name(name), "index", whole(value(n)), *weights))))


def samples(X: Like, m: Like, name: str | None = None) -> Expr:
    """m independent copies of X, along a new first axis. A second, independent sample needs a `name` of its own."""
    node, count = value(X), whole(value(m))
    if node.op is Op.MISFIT:
        return Expr(node)
    if not (draws := random_in(node)):
        raise SpecError(f"samples takes something random, and {node!r} is not")
    stacked = {}
    for draw in draws:
        [law] = draw.args
        if random_in(law):
            raise SpecError(f"samples cannot copy {law.name}, whose weights or covariance are random")
        own = law.name + "s" * bool(law.shape)  # x[i] is an entry of the vector, and xs[i] one of the samples
        called = own if name is None else checked_name(name) + f"_{law.name}" * (len(draws) > 1)
        stacked[draw] = _copies(law, [count], called)
    if node.op is Op.RANDOM:
        return stacked[node]
    if is_draw(node) and draws == [node.args[1]]:
        return _DRAWS[node.key](stacked[node.args[1]], *map(Expr, node.args[2:]))
    return entries(Expr(count), lambda k: Expr(substitute(node, {old: new[k].node for old, new in stacked.items()})))


def check_laws(roots: Sequence[Node]) -> None:
    """Refuse a draw that stands for more than one random variable."""
    found: dict[Node, Node] = {}
    for node in walk(roots):
        if node.op is Op.RANDOM:
            found[node] = node
        elif is_draw(node) and (draw := node.args[1]).op is Op.RANDOM:
            if found[draw] is not draw:
                raise SpecError(f"the name {draw.args[0].name} stands for two random variables with different laws")
            found[draw] = node
    for draw, variable in found.items():
        if max(variable.loose, default=0) > 0:
            raise SpecError(
                f"the law of {draw.args[0].name} changes within the mean; "
                "draw standard variables with lm.samples, and scale each"
            )
