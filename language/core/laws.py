"""What can be told of a law, or of a term under a mean, by its form.

A `law` node has one of these families, and a `copies` node stacks independent draws from another law.
  any, symmetric: *shape. The claim ranges over them      gaussian: n, covariance. It has mean 0
  normal, uniform, exponential: the standard scalar ones  index: n, and weights unless it is uniform on 0..n-1
"""

from __future__ import annotations

import math
from collections.abc import Iterable

from lemmata.language.core.binding import opened, substitute
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.node import Kind, Node, Op, bare, unwrap, walk

UNKNOWN = ("any", "symmetric")
CONTINUOUS = ("gaussian", "normal", "uniform", "exponential")
SYMMETRIC = ("symmetric", "gaussian", "normal")  # x and -x are alike
DRAW = "draw:"  # begins the key of a random variable that is defined as a function of a standard one
# The key of an operation on named laws begins so, and goes on with their families.
OF_LAWS = ("density:", "log_density:", "entropy:", "kl:")
_LINEAR = frozenset({Op.ADD, Op.SUB, Op.NEG, Op.STACK, Op.TRANSPOSE, Op.ENTRIES, Op.SUM, Op.CASES})


def base_of(law: Node) -> Node:
    """The law of one draw, under any number of `copies`."""
    while law.op is Op.COPIES:
        law = law.args[1]
    return law


def family_of(law: Node) -> str:
    return str(base_of(law).data.family)


def is_draw(node: Node) -> bool:
    return node.key.startswith(DRAW)


def random_in(root: Node) -> list[Node]:
    """The random variables that no mean binds, each as the standard draw that it is made from."""
    return [node for node in walk([root]) if node.op is Op.RANDOM]


def at_index(mean: Node, i: Node) -> Node:
    """What a mean over an index averages, where the draw is the integer i."""
    [x], body = opened(mean)
    floor = make(Op.FLOORDIV, x, ONE)
    return substitute(body, dict.fromkeys([x, *(node for node in walk([body]) if unwrap(node) is floor)], i))


def adds_up_to_one(weights: Node) -> bool:
    """Whether the vector is normalised by the way that it is written, unless it is empty."""
    weights = bare(weights)
    if weights.op is Op.INDEX and (rows := bare(weights.args[0])).op is Op.ENTRIES:
        return adds_up_to_one(rows.body)
    if weights.op is Op.STACK and len(weights.args) == 2:
        first, second = weights.args
        return any(a.op is Op.SUB and a.args == (ONE, b) for a, b in ((first, second), (second, first)))
    if weights.op is Op.DIV:
        return weights.args[1].key == "total" and weights.args[1].args[1] is weights.args[0]
    return weights.key == "softmax"


def degree(root: Node, variables: Iterable[Node]) -> float:
    """A bound on a term's degree as a polynomial in some bound variables. Infinite if it may not be one."""
    found: dict[Node, float] = dict.fromkeys(variables, 1)
    levels = {variable.data.level for variable in found}
    for node in walk([root], lambda n: () if n in found or levels.isdisjoint(n.loose) else n.args):
        if node in found or levels.isdisjoint(node.loose):
            found.setdefault(node, 0)
            continue
        first, *rest = parts = [found[arg] for arg in node.args]
        if node.op in (Op.MUL, Op.MATMUL):
            found[node] = sum(parts)
        elif node.op is Op.POW and node.args[1].op is Op.CONST and node.args[1].kind is Kind.INTEGER:
            found[node] = first * node.args[1].data if node.args[1].data >= 0 and first < math.inf else math.inf
        elif node.op is Op.NAMED:
            found[node] = first
        elif node.op in (Op.DIV, Op.INDEX, Op.FIT, Op.NEEDS):
            found[node] = first if max(rest, default=0) < (math.inf if node.op is Op.NEEDS else 1) else math.inf
        elif node.op in _LINEAR or (node.op is Op.EXPECTATION and not first):
            found[node] = max(parts)
        elif node.op is Op.RECURRENCE and not rest[0]:
            found[node] = _of_recurrence(node, first, [v for v in found if v.op is Op.BOUND and found[v]])
        else:
            found[node] = math.inf
    return found[root]


def _of_recurrence(node: Node, of_first: float, variables: list[Node]) -> float:
    """Only a step that is affine in the variables and the previous entry together keeps the degree from growing."""
    return 1 if max(of_first, degree(node.body, [*variables, node.bound[0]])) <= 1 else math.inf
