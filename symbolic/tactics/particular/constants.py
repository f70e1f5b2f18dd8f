"""Compares a bound that depends on a direction with the constant that a claim states.

The norms and eigenvalues that the constant is written with tell which inequalities of the library are of use.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import partial

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.expr import Expr, Prop, expr
from lemmata.language.core.node import Node, Op, bare, peel, unwrap, walk
from lemmata.language.vocabulary.matrices import lambda_max, lambda_min, norm
from lemmata.symbolic.kernel.algebra.unfold import count, outermost, ranges, spelt
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.tactics.forwards.derivation import Derivation
from lemmata.symbolic.tactics.hints import from_zero, terms_of
from lemmata.symbolic.tactics.particular import facts
from lemmata.symbolic.tactics.particular.terms import (
    in_scalars,
    mentions,
    over,
    plus,
    put,
    scaled,
    squared,
    stacked,
    times,
)

MOST_WEIGHTS = 4  # candidates for a bound on the weights of a sum


def at_every_direction(p: Derivation, comparison: Prop, x: Expr, direction: Expr) -> Node:
    """Add a comparison in x, at the direction."""
    return p.in_general(comparison, [(x, direction)], lambda p: compared(p.introduce()[0], p))


def compared(d: Expr, p: Derivation, *known: Node) -> Step:
    """Shows a comparison of scalars that depend on the direction d."""
    return p.by(
        lambda p: p.z3(*known),
        partial(_by_spectra, d, known, True),
        Derivation.by_inequalities,
    )


def _by_spectra(d: Expr, known: tuple[Node, ...], by_terms: bool, p: Derivation) -> Step:
    facts.signs_of_constants(p)
    _name_maxima(p)
    known = (*known, *_reweighted(p, d))
    sums = sorted(_outermost(p, Op.SUM) if by_terms else [], key=lambda node: count(node) in d.node.shape)
    others = _images(p.claim, d)

    def along(directions: list[Expr], p: Derivation) -> Step:
        signs = [p.have(0 <= norm(v) ** 2) for v in others]
        for v in others if any(fact.key == "orthogonal" or ranges(fact)[1:] for fact in p.plain_facts) else ():
            with contextlib.suppress(Rejected):
                signs.append(p.have(norm(v) ** 2 == norm(d) ** 2, Derivation.by_atoms))
        return p.z3(*known, *signs, *_spectral_facts(p, d, directions, known))

    methods = [partial(along, [d]), *(partial(_term_by_term, d, node) for node in sums[:1])]
    return p.by(*methods, *[partial(along, [d, *others])] * bool(others))


def _images(claim: Node, d: Expr) -> list[Expr]:
    """The direction under each matrix of the claim, and whatever else of it a matrix is applied to."""
    terms = terms_of([claim])
    applied = [node.args[1] for node in terms if node.op is Op.MATMUL and len(node.args[0].shape) == 2]
    images = [make(Op.MATMUL, M, d.node) for M in terms if M.op is Op.VAR and d.ndim and M.shape[1:] == d.node.shape]
    vectors = (v for v in dict.fromkeys([*applied, *images]) if len(v.shape) == 1 and v is not d.node)
    return [Expr(v) for v in vectors if mentions(v, d.node)]


def _outermost(p: Derivation, op: Op) -> list[Node]:
    return outermost(spelt(p.claim), op)


def _term_by_term(d: Expr, summed: Node, p: Derivation) -> Step:
    i = p.within(*summed.unbound)[1]
    p.term_by_term(summed)
    facts.at_index(p, i)
    return _by_spectra(d, (), False, p)


def _name_maxima(p: Derivation) -> None:
    """Name the index at which each maximum is attained, and take the facts there."""
    named = {fact.args[0] for fact in p.goal.facts if fact.op is Op.EQ}
    indices = []
    for largest in (node for node in _outermost(p, Op.MAX) if node not in named):
        indices.append(p.within(*largest.unbound)[1])
        p.attained(Expr(largest))
    for i in indices:
        facts.at_index(p, i)


def _reweighted(p: Derivation, d: Expr) -> Iterator[Node]:
    """Compare each sum with the one that has a constant for a weight such as a label y[i]."""
    for summed in (node for node in _outermost(p, Op.SUM) if mentions(node, d.node) and d.node.op is Op.VAR):
        i = p.within(*summed.unbound)[1]
        term = in_scalars(Expr(instantiate(summed, i)), d)
        entries = [node for node in terms_of([term.node]) if node.op is Op.INDEX and not node.shape]
        for weight in [node for node in entries if not mentions(node, d.node) and node.args[1] is i][:1]:
            arrays = {node for node in walk([weight]) if node.op is Op.VAR}
            stated = terms_of(fact for fact in p.plain_facts if not arrays.isdisjoint(walk([fact])))
            extremes = (node for node in terms_of([p.claim]) if node.op is Op.MAX or node.key in ("Min", "max_norm"))
            options = [*(x for x in stated if x.op is Op.VAR), *(x for x in extremes if arrays & {*walk([x])})]
            bounds = [node for node in options if not node.shape and not mentions(node, d.node)]
            for bound in [ONE, *bounds][:MOST_WEIGHTS]:
                even = over(summed, i, put(term, Expr(weight), Expr(bound)))
                for that in (Expr(summed) <= even, even <= Expr(summed)):
                    with contextlib.suppress(Rejected):
                        yield p.have(that, partial(_by_weights, summed))


def _by_weights(summed: Node, p: Derivation) -> Step:
    p.term_by_term(summed)
    return p.z3()


def _instances(term: Node, d: Expr, source: Expr) -> Iterator[tuple[str, dict[str, Expr]]]:
    """The library's inequalities between a norm or an eigenvalue and a direction, which is made from `source`."""
    if term.op is Op.SUM and mentions(term, d.node) and any(node.key == "abs" for node in walk([term])):
        length, i, summand = from_zero(term)
        inside = next(node.args[1] for node in reversed([*walk([summand])]) if node.key == "abs")
        yield "norms", {"v": stacked(length, i, Expr(inside))}
    if term.op is Op.INDEX and not term.shape and mentions(term, d.node):
        yield "norms/entries", {"v": Expr(term.args[0])}
    operand = Expr(squared(term) or term.args[1]) if squared(term) or (term.key and term.args[1:]) else expr(0)
    if mentions(operand.node, source.node) or not operand.ndim:
        return
    key, fits = "norm" if squared(term) else term.key, operand.node.shape[-1] is d.node.shape[0]
    product, transposed = bare(operand.node), operand.node.shape[0] is d.node.shape[0]
    if fits and key == "norm":
        yield "cauchy-schwarz" if operand.ndim == 1 else "norms/image", {"u": operand, "A": operand, "v": d}
    if fits and key in ("sigma_max", "sigma_min"):
        yield "singular-values/" + ("vector" if key == "sigma_max" else "least-vector"), {"A": operand, "v": d}
    if transposed and key == "sigma_max":
        yield "singular-values/covector", {"A": operand, "w": d}
    if fits and transposed and key == "sigma_max":
        yield "cauchy-schwarz", {"u": d, "v": operand @ d}
    if fits and key in ("lambda_max", "lambda_min", "psd", "pd"):
        yield "rayleigh", {"S": operand, "v": d}
    if key in ("psd", "pd"):
        yield f"spectrum/{key}", {"S": operand}
    if fits and key in ("psd", "pd") and d.node is not source.node and d.node.shape == source.node.shape:
        yield "cauchy-schwarz/forms", {"S": operand, "u": d, "v": source}
    if key == "lambda_max" and product.op is Op.MATMUL and product.args[0].shape[1] is d.node.shape[0]:
        yield "rayleigh/gram", {"A": Expr(product.args[0]), "v": d}


def _spectral_facts(p: Derivation, d: Expr, directions: list[Expr], known: tuple[Node, ...]) -> list[Node]:
    """Add those instances for the terms of the goal, and for each direction that a matrix is applied to."""
    terms, found = terms_of([*p.plain_facts, *known, p.claim]), list[Node]()
    rooted = any(node.key in ("norm", "abs") and mentions(node, d.node) for node in terms_of([p.claim]))
    for direction in directions if d.ndim == 1 else ():
        for name, chosen in (each for term in terms for each in _instances(term, direction, d)):
            with contextlib.suppress(Rejected):
                found += p.use(name, **chosen)

    def is_light(fact: Node) -> bool:
        parts = terms_of([fact])
        has_root = any(node.key == "norm" and mentions(node, d.node) for node in parts)
        return fact.key not in ("psd", "pd") and (rooted or not has_root) and all(x.op is not Op.DET for x in parts)

    return [fact for fact in dict.fromkeys(found) if is_light(fact) and unwrap(fact).op is not Op.AND]


def coefficient(form: Expr, x: Expr, side: int, *, spectra: bool) -> Expr:
    """A guess at c with c ‖x‖² ≤ form, or on the other side with form ≤ c ‖x‖². Without `spectra`, a matrix is 0."""

    def guess(node: Node) -> Expr:
        """For a linear term, by how much it stretches x."""
        if node.op in (Op.ADD, Op.SUB):
            return plus(guess(node.args[0]), times(1 if node.op is Op.ADD else -1, guess(node.args[1])))
        if multiple := scaled(Expr(node), x):
            return times(multiple[0], guess(multiple[1].node))
        if node.op is Op.SUM:
            _, i, term = from_zero(node)
            each, separable = guess(term), mentions(term, x[Expr(i)].node) if x.ndim else False
            return each if separable and not mentions(each.node, i) else over(node, i, each)
        if peel(node)[0] is x.node:
            return expr(1)
        if node.op is Op.INDEX and node.args[0].op is Op.MATMUL:
            matrix, vector = map(Expr, node.args[0].args)
            return guess((matrix[Expr(node.args[1])] @ vector).node) if matrix.ndim == 2 else expr(0)
        root = squared(node) or (node.args[0] if node.op is Op.POW else None)
        if not root and node.op not in (Op.MATMUL, Op.MUL):
            return expr(0)
        if root and root.op is Op.MATMUL and (matrix := Expr(root.args[0])).ndim == 2:
            return extreme(matrix.T @ matrix)
        left, right = (root, root) if root else node.args
        for constant, other in (pair for pair in [(left, right), (right, left)] if not mentions(pair[0], x.node)):
            stretch = extreme(Expr(constant)) if constant.shape[1:] else norm(Expr(constant)) if side < 0 else expr(0)
            return times(stretch, guess(other))
        return times(guess(left), guess(right))

    def extreme(matrix: Expr) -> Expr:
        return (lambda_min if side > 0 else lambda_max)(matrix) if spectra else expr(0)

    return guess(form.node)
