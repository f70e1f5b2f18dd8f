"""Means and random variables as the Python of a spec."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from lemmata.language.chance import means
from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.laws import DRAW, UNKNOWN, base_of, is_draw, random_in
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.printing.laws import event_of, law_text, laws_in
from lemmata.report.source import Code

if TYPE_CHECKING:
    from lemmata.report.paper.python import Writer


def mean(writer: Writer, node: Node) -> Code | None:
    """The shortest call that gives just this node, if any does."""
    body, averaged = node, set[Node]()
    while body.op is Op.EXPECTATION:
        averaged.add(draw := make(Op.RANDOM, body.args[0]))
        body = instantiate(body, draw)
    held = [draw for draw in random_in(node) if draw not in averaged]
    variables = {each.args[1]: each for each in walk([body]) if is_draw(each)}
    given = [Expr(variables.get(draw, draw)) for draw in held]
    centred = [each.args[0] for each in _factors(body) if each.op is Op.SUB and each.args[1].op is Op.EXPECTATION]
    calls = [("variance", centred[:1]), ("covariance", centred[:1]), ("covariance", centred)] * bool(centred)
    calls += [("probability", [event]) for event in [event_of(body)] if event]
    for name, operands in [*calls, ("expectation", [body])]:
        if getattr(means, name)(*map(Prop if name == "probability" else Expr, operands), given=given).node is node:
            written = [writer.code(each).text for each in operands]
            written += [f"given=[{', '.join(writer.code(each.node).text for each in given)}]"] * bool(given)
            return Code(f"lm.{name}({', '.join(written)})")
    return None


def _factors(body: Node) -> tuple[Node, ...]:
    """Of a square, a product or an outer product."""
    if body.op is Op.POW and len(body.shape) < 2:
        return body.args[:1]
    pair = body.args[-2:] if body.op is Op.MUL or body.key == "outer" else ()
    return pair if all(len(each.shape) < 2 for each in pair) else ()


def of_laws(writer: Writer, node: Node) -> Code:
    """A divergence, an entropy or a density of named laws."""
    laws, rest = laws_in(node.key, [writer.code(each).text for each in node.args[1:]])
    return Code(f"lm.{node.key.partition(':')[0]}({', '.join([*(f'lm.{law_text(*each)}' for each in laws), *rest])})")


def variable(writer: Writer, node: Node, string: Callable[[str], str]) -> str | None:
    """The declaration of a draw, or of a variable that is made from one."""
    [law] = (node.args[1] if is_draw(node) else node).args
    base, kind = base_of(law), node.key.removeprefix(DRAW)
    parameters = node.args[2:] if kind else ()
    if base.data.family == "gaussian":
        family, texts = "gaussian", [*(writer.code(each).text for each in (base.args[1], *parameters)), "0"][:2]
    elif kind == "bernoulli":
        family, texts = kind, [writer.code(base.args[1].args[1]).text]
    elif kind in ("normal", "uniform", "exponential", "rademacher"):
        family, texts = kind.replace("normal", "gaussian"), [writer.code(each).text for each in parameters]
    elif base.data.family in UNKNOWN:
        family, texts = base.data.family, []
    else:
        return None
    copies = []
    while law.op is Op.COPIES:
        copies.append((law.args[0], law.name))
        law = law.args[1]
    lengths = list(base.shape)
    # Under a named law of scalars, the innermost copies are the entries of a vector or a matrix.
    while copies and family not in UNKNOWN and not base.shape and len(lengths) < 2 and copies[-1][1] == base.name:
        lengths.insert(0, copies.pop()[0])
    arguments = [string(base.name), *(writer.code(each).text for each in lengths)]
    arguments += [f"lm.{law_text(family, texts)}"] * (family != "any")
    text = f"lm.Random{('Real', 'Vector', 'Matrix')[len(lengths)]}({', '.join(arguments)})"
    usual = base.name + "s" * bool(lengths)
    for count, name in reversed(copies):
        text = f"lm.samples({text}, {writer.code(count)}{f', {string(name)}' * (name != usual)})"
        usual = name + "s"
    return text
