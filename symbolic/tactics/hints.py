"""Picks the instances of standard rules that may bear on a goal, from the terms that it mentions."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lemmata.language.core import flat
from lemmata.language.core.binding import bind, instantiate, opened, substitute
from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.expr import Expr, Term
from lemmata.language.core.node import Node, Op, bare, conjuncts, unwrap, walk
from lemmata.language.vocabulary.arrays import diag, eye, total
from lemmata.language.vocabulary.entrywise import relu
from lemmata.language.vocabulary.logic import invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    inv,
    lambda_max,
    lambda_min,
    norm,
    rank,
    sigma_max,
    sigma_min,
    trace,
)
from lemmata.symbolic.kernel.algebra.unfold import outermost, primitive, spelt
from lemmata.symbolic.kernel.axioms import A, B, C, D, S, T, c, m, p, table, u, v, w
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.kernel.rules.monomials import from_zero
from lemmata.symbolic.tactics.products import Products, halves, squared_in

ROUNDS = 4
MOST_HINTS = 24
MOST_TERMS = 400
MOST_MATCHES = 60

Binding = dict[Node, Node]
Pool = dict[tuple[Op, object, int], dict[Node, None]]  # terms by their outermost operation


class Hint(NamedTuple):
    """A step that makes the conclusions facts, if the hypotheses can be shown."""

    step: Step
    hypotheses: tuple[Node, ...]
    conclusions: tuple[Node, ...]


class Trigger(NamedTuple):
    """A rule is tried where all the patterns occur. Without a `product` in the goal it would be of no use."""

    rule: str
    patterns: tuple[Term, ...]
    product: Expr | None = None


@functools.cache
def _triggers() -> list[Trigger]:
    def on(rule: str, *patterns: Term, product: Expr | None = None) -> Trigger:
        return Trigger(rule, patterns, product)

    extremes, one, top = (lambda_max(S), lambda_min(S)), norm(v, 1), norm(v, math.inf)
    return [
        on("spectrum/pd", pd(S), product=S),
        *(on("spectrum/psd", term) for term in extremes),
        *(on("spectrum/psd", psd(S), term) for term in (trace(S), det(S), sigma_max(S), diag(S), S[p])),
        *(on("spectrum/identity", term) for term in extremes),
        *(on("spectrum", term, other) for term in extremes for other in (trace(S), S[p])),
        on("gershgorin", lambda_max(S), norm(S, math.inf)),
        *(on("rayleigh", term, v @ S @ v) for term in (*extremes, psd(S))),
        *(on("rayleigh", term, norm(v), product=S @ v) for term in extremes),
        on("rayleigh/gram", lambda_max(A @ A.T), norm(v), product=A @ v),
        on("rayleigh/cogram", lambda_max(A @ A.T), norm(w), product=A.T @ w),
        *(on("rayleigh/trace", psd(T), trace(product)) for product in (S @ T, T @ S)),
        on("cauchy-schwarz/forms", psd(S), u @ S @ u, v @ S @ v, product=u @ S @ v),
        on("norms/relu", norm(relu(u) - relu(v))),
        on("singular-values/vector", sigma_max(A), norm(A @ v)),
        on("singular-values/vector", sigma_max(A), norm(v), product=A @ v),
        on("singular-values/covector", sigma_max(A), norm(w), product=A.T @ w),
        on("singular-values/left", sigma_max(A), norm(A @ B)),
        on("singular-values/left", sigma_max(A), norm(B), product=A @ B),
        on("singular-values/right", sigma_max(B), norm(A @ B)),
        on("singular-values/right", sigma_max(B), norm(A), product=A @ B),
        on("singular-values/least-vector", sigma_min(A), norm(v), product=A @ v),
        on("singular-values/least-left", sigma_min(A), norm(B), product=A @ B),
        on("singular-values/least-right", sigma_min(B), norm(A), product=A @ B),
        on("singular-values/product", sigma_max(A @ B)),
        on("singular-values/scaled", sigma_max(c * A)),
        *(on("singular-values", sigma_max(A), other) for other in (norm(A), sigma_min(A), sigma_max(A.T))),
        on("norms/image", norm(A), norm(v), product=A @ v),
        on("norms/product", norm(A), norm(B), product=A @ B),
        on("triangle", norm(u + v)),
        on("triangle/matrices", norm(A + C)),
        on("triangle/spectral", sigma_max(A + C)),
        on("cauchy-schwarz", norm(u), norm(v), product=u @ v),
        on("cauchy-schwarz/matrices", norm(A), norm(C), product=total(A * C)),
        on("jensen/squares", norm(v), product=total(v)),
        on("monotone-sums", total(v), u[p]),
        *(on("norms", term) for term in (one, top, total(abs(v)))),
        on("norms/hoelder", norm(u, 1), top, product=u @ v),
        *(on("norms/entries", norm(v), term) for term in (v[p], v == 0)),
        on("norms/zero-matrix", norm(A), A == 0),
        on("rank/product", rank(A @ B)),
        on("rank/sum", rank(A + C)),
        on("rank", rank(A)),
        on("rank/square", rank(S), invertible(S)),
    ]


def _at_the_claim() -> list[tuple[str, Term]]:
    """Rules whose conclusion may be the claim itself."""
    return [
        ("inverse/symmetric", symmetric(inv(S))),
        ("spectrum/pd", pd(inv(S))),
        ("spectrum/pd", psd(inv(S))),
        ("spectrum/pd", invertible(S)),
        ("rayleigh/psd", psd(S)),
        ("rayleigh/pd", pd(S)),
        ("gershgorin/largest", lambda_max(S) <= c),
        ("rayleigh/largest", lambda_max(S) <= c),
        ("rayleigh/least", c <= lambda_min(S)),
        ("rayleigh/spectral", sigma_max(A) <= c),
    ]


def match(pattern: Node, node: Node, binding: Binding) -> Binding | None:
    """The binding, extended so that the pattern becomes the node. A difference is a sum, and X is (Xᵀ)ᵀ."""
    if len(pattern.shape) != len(node.shape):
        return None
    pairs: Iterable[tuple[Node, Node]]
    if pattern.op in (Op.VAR, Op.SIZE):
        if pattern in binding:
            normal = dimension if pattern.op is Op.SIZE else bare
            return binding if normal(binding[pattern]) is normal(node) else None
        binding, pairs = binding | {pattern: node}, zip(pattern.shape, node.shape, strict=True)
    elif pattern.op is Op.TRANSPOSE:
        node = bare(node)
        pairs = [(pattern.args[0], node.args[0] if node.op is Op.TRANSPOSE else make(Op.TRANSPOSE, node))]
    elif pattern.op is Op.ADD and bare(node).op is Op.SUB:
        pairs = zip(pattern.args, (bare(node).args[0], make(Op.NEG, bare(node).args[1])), strict=True)
    elif (pattern.op, pattern.key or pattern.data, len(pattern.args)) == _head(node := bare(node)):
        pairs = list(zip(pattern.args, node.args, strict=True))[bool(pattern.key) :]
    else:
        return None
    for part, other in pairs:
        if (extended := match(part, other, binding)) is None:
            return None
        binding = extended
    return binding


def _head(node: Node) -> tuple[Op, object, int]:
    return node.op, node.key or node.data, len(node.args)


def instance_of(rule: str, binding: Binding) -> Hint:
    statement = table()[rule]
    chosen = {leaf: binding[leaf] for leaf in (*statement.sizes, *statement.variables)}
    step = {"rule": "standard", "standard": rule, "terms": flat.dump(list(chosen.values()))}
    hypotheses = tuple(substitute(hypothesis, chosen) for hypothesis in statement.hypotheses)
    return Hint(step, hypotheses, tuple(conjuncts(substitute(statement.then, chosen))))


def conclusive(claim: Node) -> Iterator[Hint]:
    """Instances that conclude the claim."""
    core = claim.args[0] if claim.key == ">=" else claim
    for rule, pattern in _at_the_claim():
        if (binding := match(pattern.node, core, {})) and (rule != "gershgorin/largest" or binding[S.node].static):
            yield instance_of(rule, binding)


def right_inverses(facts: Iterable[Node]) -> Iterator[Hint]:
    """What each fact that makes a product a multiple of the identity says of its sizes."""
    for fact, (pattern, scale) in itertools.product(facts, [(eye(m), c), (c * eye(m), c), (eye(m) / c, 1 / c)]):
        if binding := match((A @ D == pattern).node, fact, {}):
            factor = substitute(scale.node, binding) if c.node in binding else ONE
            yield instance_of("rank/right-inverse", binding | {c.node: factor})


def terms_of(roots: Iterable[Node]) -> list[Node]:
    """What the roots mention outside the definitions of the vocabulary."""

    def parts(node: Node) -> Sequence[Node]:
        return node.args[1:] if node.key and not node.key.startswith("user:") and node.args[1:] else node.args

    return [node for node in itertools.islice(walk(roots, parts), 20 * MOST_TERMS) if not node.loose][-MOST_TERMS:]


def _views(node: Node) -> Iterator[Node]:
    """Other terms that this one stands for, as the triggers spell them."""
    if node.key == "norm_power":
        yield norm(Expr(node.args[1])).node
    elif node.key == "norm" and (x := bare(node.args[1])).op in (Op.ADD, Op.SUB):
        left, right = map(bare, x.args)
        if left.op is right.op is Op.MATMUL and left.args[0] is right.args[0]:
            yield norm(Expr(left.args[0]) @ Expr(make(x.op, left.args[1], right.args[1]))).node
    elif node.key == "total" and (root := _root_of(node.args[1])):
        yield norm(Expr(root)).node
    elif node.key == "trace":
        yield from (norm(Expr(left)).node for left, middle, _ in halves(node.args[1]) if not middle)
    elif node.op is Op.SUM and not node.shape:
        length, i, term = from_zero(node)
        if (root := _root_of(term)) and len(root.shape) < 2:
            yield norm(Expr(bind(Op.ENTRIES, [length], [i], root))).node
    elif node.op is Op.MATMUL and not node.shape:
        for _, middle, right in halves(node):
            yield (Expr(right) @ Expr(middle) @ Expr(right) if middle else norm(Expr(right))).node


def _root_of(square: Node) -> Node | None:
    """An expression whose square, or squared norm, this is."""
    square = bare(square)
    if square.key == "norm_power" and square.args[2].data == 2:
        return square.args[1]
    twice = square.op in (Op.MUL, Op.MATMUL) and square.args[0] is square.args[1]
    return square.args[0] if twice or (square.op is Op.POW and square.args[1].data == 2) else None


def _evident(terms: Iterable[Node]) -> Iterator[Node]:
    """Means of squares, which are not negative: they give Jensen's and Cauchy–Schwarz's inequalities for laws."""
    roots = []
    for mean in (node for node in terms if node.op is Op.EXPECTATION and not node.shape):
        [x], body = opened(mean)
        if root := _root_of(body):
            roots.append(bind(Op.EXPECTATION, mean.args[:1], [x], root))
    for k, first in enumerate(roots):
        [x], g = opened(first)
        yield bind(Op.EXPECTATION, first.args[:1], [x], total((Expr(g) - Expr(first)) ** 2).node)
        for second in (other for other in roots[:k] if other.args[0] is first.args[0] and other.shape == first.shape):
            [y], h = opened(second)
            cross = Expr(g) * Expr(h) - Expr(instantiate(first, y)) * Expr(instantiate(second, x))
            if not first.shape:
                inner = bind(Op.EXPECTATION, first.args[:1], [y], (cross**2).node)
                yield bind(Op.EXPECTATION, first.args[:1], [x], inner)


def hints_for(propositions: Sequence[Node], applies: Callable[[Hint], bool]) -> list[Hint]:
    """The instances that the propositions trigger, and those that these trigger in turn. The claim comes first."""
    new, products = terms_of(propositions), Products(propositions)
    squares = [*_evident(new), *((norm(Expr(x)) ** 2).node for t in terms_of(propositions[:1]) for x in squared_in(t))]
    signs = [make(Op.LE, ZERO, square) for square in dict.fromkeys(squares)]
    found = [Hint({"rule": "cut", "that": flat.dump([sign])}, (), (sign,)) for sign in signs]
    for mean in outermost(spelt(propositions[0]), Op.SUM):  # those that a name such as softmax hides, too
        length, i, term = from_zero(mean)
        new += [total(Expr(bind(Op.ENTRIES, [length], [i], term))).node] if primitive(term).op is Op.EXP else []
    pool: Pool = {}
    tried: set[tuple[object, ...]] = set()
    # Taking a sum apart makes many terms, so it waits until the other rules are done.
    for apart in (False, True):
        for _ in range(ROUNDS):
            for node in map(bare, itertools.chain(new, *map(_views, new))):
                pool.setdefault(_head(node), {})[node] = None
            new = []
            for trigger in (each for each in _triggers() if each.rule.startswith("triangle") == apart):
                for binding in _bindings(trigger, pool):
                    terms = [binding[leaf] for leaf in table()[trigger.rule].variables]
                    unordered = trigger.rule.startswith("cauchy-schwarz")
                    key = (trigger.rule, *([frozenset(terms)] if unordered else terms))
                    if key in tried or len(found) >= MOST_HINTS or (unordered and len(set(terms)) < len(terms)):
                        continue
                    if trigger.product is None or products.occurs(substitute(trigger.product.node, binding)):
                        tried.add(key)
                        if applies(hint := instance_of(trigger.rule, binding)):
                            found.append(hint)
                            new += _leads(trigger.rule, hint)
    return found


def _bindings(trigger: Trigger, pool: Pool) -> list[Binding]:
    bindings: list[Binding] = [{}]
    for pattern in (each.node for each in trigger.patterns):
        matches = (match(pattern, node, known) for known in bindings for node in pool.get(_head(pattern), ()))
        bindings = [*itertools.islice(filter(None, matches), MOST_MATCHES)]
    return bindings


def _leads(rule: str, hint: Hint) -> list[Node]:
    """The terms of an instance that may trigger others. Those of a rule that only compares what is there do not."""
    if rule in ("norms", "singular-values", "rank", "spectrum/psd", "spectrum", "monotone-sums") or rule.startswith(
        "cauchy"
    ):
        return []
    return [node for node in terms_of(hint.conclusions) if unwrap(node).op is not Op.LE and node.key != "pd"]
