"""Picks the instances of the library's lemmas that may bear on a goal, from the terms that it mentions."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lemmata.language.core import flat
from lemmata.language.core.binding import bind, fresh_index, instantiate, opened, substitute
from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, bare, conjuncts, unwrap, walk
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.matrices import norm
from lemmata.symbolic.kernel.algebra.unfold import count, outermost, primitive, spelt
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.kernel.lemma import Lemma
from lemmata.symbolic.library.catalogue import Library
from lemmata.symbolic.library.matcher import Binding, Matcher, operands
from lemmata.symbolic.tactics.products import Products, halves, squared_in

ROUNDS = 4  # in which the terms of one instance trigger the next
MOST_HINTS = 24
MOST_TERMS = 400


def from_zero(summed: Node) -> tuple[Node, Node, Node]:
    """A sum's length, a fresh index that counts from 0, and the term at it."""
    lo, i = summed.args[0], fresh_index()
    return count(summed), i, instantiate(summed, i if lo is ZERO else make(Op.ADD, lo, i))


class Hint(NamedTuple):
    """A step that makes the conclusions facts, if the hypotheses can be shown."""

    step: Step
    hypotheses: tuple[Node, ...]
    conclusions: tuple[Node, ...]

    @staticmethod
    def cut(that: Node) -> Hint:
        return Hint({"rule": "cut", "that": flat.dump([that])}, (), (that,))

    @staticmethod
    def instance(lemma: Lemma, binding: Binding) -> Hint:
        step = {"rule": "standard", "standard": lemma.name, "terms": flat.dump([*binding.values()])}
        hypotheses = tuple(substitute(hypothesis, binding) for hypothesis in lemma.statement.hypotheses)
        return Hint(step, hypotheses, tuple(conjuncts(substitute(lemma.statement.then, binding))))


def triggered(
    library: Library, matcher: Matcher, *, claim: bool = False, wanted: Callable[[list[Node]], bool] = bool
) -> Iterator[Hint]:
    """The instances at the matcher's terms: by the triggers that wait for the claim, or else by the others.

    Only lemmas whose conclusions are `wanted` count.
    """
    for lemma in (each for each in library.among(matcher.terms) if wanted(conjuncts(each.statement.then))):
        for trigger in (trigger for trigger in lemma.triggers or () if trigger.claim == claim):
            yield from (Hint.instance(lemma, binding) for binding in matcher.instances(lemma.statement, trigger))


def terms_of(roots: Iterable[Node]) -> list[Node]:
    """The closed terms that the roots were written with. It looks inside a spec's own definitions only."""
    nodes = walk(roots, lambda node: node.args if node.key.startswith("user:") else operands(node))
    return [node for node in itertools.islice(nodes, 20 * MOST_TERMS) if not node.loose][-MOST_TERMS:]


def _other_spellings(node: Node) -> Iterator[Node]:
    """The norms and quadratic forms that a term spells in another way, as `x @ x` does `norm(x)`."""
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


def mean_squares(terms: Iterable[Node]) -> Iterator[Node]:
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


def hints_for(library: Library, propositions: Sequence[Node], applies: Callable[[Hint], bool]) -> list[Hint]:
    """The instances that the propositions trigger, and those that these trigger in turn. The claim comes first."""
    new, products, matcher = terms_of(propositions), Products(propositions), Matcher([], propositions[1:])
    norms = ((norm(Expr(x)) ** 2).node for term in terms_of(propositions[:1]) for x in squared_in(term))
    found = [Hint.cut(make(Op.LE, ZERO, square)) for square in dict.fromkeys([*mean_squares(new), *norms])]
    for mean in outermost(spelt(propositions[0]), Op.SUM):  # those that a name such as softmax hides, too
        length, i, term = from_zero(mean)
        new += [total(Expr(bind(Op.ENTRIES, [length], [i], term))).node] if primitive(term).op is Op.EXP else []
    written = terms_of(propositions[:1])
    tried: set[tuple[object, ...]] = set()
    for late in (False, True):
        for _ in range(ROUNDS):
            matcher.add(itertools.chain(new, *map(_other_spellings, new)))
            new, lemmas = [], (lemma for lemma in library.among(matcher.terms) if lemma.late == late)
            for lemma, trigger in [(each, t) for each in lemmas for t in each.triggers or () if not t.claim]:
                for binding in matcher.instances(lemma.statement, trigger):
                    if (key := _identity(lemma, binding)) is None or key in tried or len(found) >= MOST_HINTS:
                        continue
                    if trigger.product is None or products.occurs(substitute(trigger.product.node, binding)):
                        tried.add(key)
                        if applies(hint := Hint.instance(lemma, binding)):
                            found += [hint, *_respelt(hint, written)]
                            terms = terms_of(hint.conclusions) if lemma.chains else []
                            new += [node for node in terms if unwrap(node).op is not Op.LE and node.key != "pd"]
            if not new:
                break
    return found


def _respelt(hint: Hint, written: Sequence[Node]) -> Iterator[Hint]:
    """A block matrix is defined otherwise where two of its sizes are the same, so its instance may be another term."""
    for term in (x for x in terms_of(hint.conclusions) if _is_of_blocks(x) and x not in written):
        same = (x for x in written if x.op is term.op and repr(x) == repr(term))
        yield from (Hint.cut(make(Op.EQ, x, term)) for x in same)


def _is_of_blocks(term: Node) -> bool:
    return term.op is Op.RANK or (term.key == "sigma_max" and term.args[1].key == "concat")


def _identity(lemma: Lemma, binding: Binding) -> tuple[object, ...] | None:
    """What tells one instance from another, or None for an instance that says nothing."""
    terms = [binding[variable] for variable in lemma.statement.variables]
    if lemma.pair is None:
        return lemma, *terms
    return None if len({binding[x.node] for x in lemma.pair}) == 1 else (lemma, frozenset(terms))
