"""Which functions and sets to try in place of a statement's unknown ones."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from lemmata.language.core.binding import bind, opened, substitute
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.functions import sets
from lemmata.language.functions.application import inner
from lemmata.language.functions.terms import ConvexSet
from lemmata.language.statement import Statement
from lemmata.numeric.functions import operators, templates
from lemmata.numeric.functions.templates import NEVER, Parameter, Template, checked


class Region(NamedTuple):
    """A set of the gallery."""

    convex_set: ConvexSet
    domain: Prop
    landmarks: tuple[Expr, ...] = ()


def box(parameter: Parameter, shape: tuple[Expr, ...]) -> Region:
    low, high = parameter("lo", *shape), parameter("hi", *shape)
    return Region(sets.box(low, high), low <= high, (low, high))


def half_space(parameter: Parameter, shape: tuple[Expr, ...]) -> Region:
    normal, offset = parameter("a", *shape), parameter("b")
    return Region(sets.half_space(normal, offset), checked(0 < inner(normal, normal)))


def ball(parameter: Parameter, shape: tuple[Expr, ...]) -> Region:
    return Region(sets.ball(shape[0], radius := parameter("r")), 0 < radius)


Exhibit = type[Template] | Callable[[Parameter, tuple[Expr, ...]], Region]
Choice = Mapping[Node, Exhibit]  # one for each unknown function and set

_CLASSES = ("strongly_convex", "smooth_above", "lipschitz_continuous", "monotone", "cocoercive")
_REAL = (
    templates.Quadratic, templates.Kinked, templates.Huber, templates.DoubleWell, templates.MaxAffine,
    templates.Quartic, templates.Jump, templates.Spike,
)  # fmt: skip


def axes(leaf: Node) -> tuple[tuple[Expr, ...], ...]:
    """The count of a family, the shape of the argument, and that of the values."""
    lengths, (_, _, counted, n) = tuple(map(Expr, leaf.args)), leaf.data
    return lengths[:counted], lengths[counted : counted + n], lengths[counted + n :]


def variable(leaf: Node, name: str, *shape: Expr) -> Expr:
    """A parameter of the function, with one row for each member of a family."""
    return Expr(make(Op.VAR, *(n.node for n in (*axes(leaf)[0], *shape)), data=f"{name} of {leaf.name}"))


def stated(template: Template, proposition: Node) -> Prop | None:
    """What puts the template in a class. None if the proposition is no class, or the template does not know."""
    if proposition.key not in _CLASSES:
        return None
    condition: Prop | None = getattr(template, proposition.key)(Expr(proposition.args[2]))
    return condition


def _exhibits(statement: Statement, leaf: Node) -> list[Exhibit]:
    """Those that the leaf's classes allow, the plainest first."""
    _, shape, output = axes(leaf)
    if leaf.data.is_set:
        return [box, half_space, ball] if shape else [box, half_space]
    kinds: list[type[Template]] = [*_REAL, *[templates.Ridge] * len(shape)]
    if output:
        square = bool(shape) and shape[0].node is output[0].node
        kinds = [*[operators.Rotation, operators.Diagonal] * square, operators.Affine, operators.Folded]
    classes = [each for each in _assumed(statement.hypotheses) if leaf in (each.args[1], *each.args[1].args[:1])]
    keys = {each.key for each in classes}
    if "smooth_above" in keys and "strongly_convex" in keys:
        kinds = [kind for kind in kinds if kind not in (templates.Kinked, templates.Quartic)]

    def allowed(kind: type[Template]) -> bool:
        template = kind(lambda name, *lengths: Expr(make(Op.VAR, *(n.node for n in lengths), data=name)), shape, output)
        return not any(stated(template, each) is NEVER for each in classes)

    return [*filter(allowed, kinds)] or [kinds[0]]


def _assumed(propositions: tuple[Node, ...]) -> Iterator[Node]:
    for node in propositions:
        if node.key in _CLASSES:
            yield node
        elif node.op in (Op.NAMED, Op.AND, Op.FORALL):
            yield from _assumed(node.args if node.op is Op.AND else (node.args[0 if node.op is Op.NAMED else -1],))


@functools.lru_cache(maxsize=64)
def without_definitions(statement: Statement) -> tuple[Statement, dict[Node, Node]]:
    """Puts in the functions that a hypothesis `forall(x, f(x) == ...)` defines, and returns them too."""
    for node in (each for each in statement.hypotheses if each.op is Op.FORALL_REAL):
        [x], equation = opened(node)
        for call, formula in (equation.args, equation.args[::-1]) if equation.op is Op.EQ else ():
            f = call.args[0] if call.op is Op.CALL and call.args[1] is x and not call.data else None
            if f and f.op is Op.FUNCTION and f not in walk([formula]) and call.shape == formula.shape:
                definition = {f: bind(Op.LAMBDA, [], [x], formula)}
                roots = (*(each for each in statement.hypotheses if each is not node), statement.then)
                *given, then = (substitute(each, definition) for each in roots)
                rest, later = without_definitions(Statement(tuple(given), then))
                return rest, later | {f: substitute(definition[f], later) if later else definition[f]}
    return statement, {}


def choices(statement: Statement) -> Iterator[Choice]:
    """The plainest, then those that differ from it in one unknown, then in all, and then the others."""
    rest, definitions = without_definitions(statement)
    leaves = [leaf for leaf in statement.functions if leaf not in definitions]
    options = [_exhibits(rest, leaf) for leaf in leaves]
    plain, turns = tuple(each[0] for each in options), range(1, max(map(len, options), default=1))
    single = [(*plain[:j], own[k], *plain[j + 1 :]) for k in turns for j, own in enumerate(options) if k < len(own)]
    first = dict.fromkeys([plain, *single, *(tuple(own[k % len(own)] for own in options) for k in turns)])
    others = (chosen for chosen in itertools.product(*options) if chosen not in first)
    return (dict(zip(leaves, chosen, strict=True)) for chosen in itertools.chain(first, others))


def constant(choice: Choice) -> Choice:
    return {leaf: templates.Constant if kind is templates.Quadratic else kind for leaf, kind in choice.items()}
