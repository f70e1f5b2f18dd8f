"""The tactics for Euclidean geometry: a claim about two or three vectors is one about their Gram matrix."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, count_nodes, unwrap
from lemmata.language.vocabulary.matrices import norm
from lemmata.symbolic.kernel.algebra.elementary import as_sign
from lemmata.symbolic.kernel.axioms import goals_proving
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.kernel.rules.arithmetic import query_for
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import generalised, keeping, lemma_at
from lemmata.symbolic.tactics.inequalities import by_z3, squared
from lemmata.symbolic.tactics.reals.problem import closed
from lemmata.symbolic.tactics.reals.products import combination, expansion, factors, inner, products_in, vectors_in
from lemmata.symbolic.tactics.reals.tactic import easily
from lemmata.symbolic.tactics.reals.terms import has_transcendental, is_scalar, parts, unknowns

MOST_VECTORS, MOST_PRODUCTS, MOST_FACTS = 3, 12, 16
MOST_KINKS = 3  # at which cases are taken
Z3: Step = {"rule": "arithmetic", "z3": 60_000, "relaxed": True}


def by_scaled_vectors(goal: Goal, attempt: Attempt) -> Step | None:
    """For vectors that are scaled by norms, as in normalising and clipping. The library has little for those."""
    if not _is_taken(goal.claim, attempt) or not _is_scaled(goal.claim):
        return None
    return _by_gram_matrix(goal, attempt) or _without_a_scale(goal, attempt)


def by_geometry(goal: Goal, attempt: Attempt) -> Step | None:
    return _by_gram_matrix(goal, attempt) if _is_taken(goal.claim, attempt) and not _is_scaled(goal.claim) else None


def _is_taken(claim: Node, attempt: Attempt) -> bool:
    if not as_sign(claim) or claim.static or count_nodes(claim) > attempt.limits.fold_nodes:
        return False
    return len(products := products_in([claim])) <= MOST_PRODUCTS and _are_few(vectors_in(products))


def _are_few(vectors: Sequence[Node]) -> bool:
    return len(vectors) <= MOST_VECTORS and len({x.shape for x in vectors}) == 1


def _is_scaled(claim: Node) -> bool:
    vectors = (x for product in products_in([claim]) for x in factors(product) or ())
    return bool(products_in(c.node for x in vectors for c in combination(x).values()))


def _by_gram_matrix(goal: Goal, attempt: Attempt) -> Step | None:
    """It squares the sides first, since z3 does much better without roots."""
    core = unwrap(goal.claim)
    squares = make(Op.LE, *(squared(x).node for x in core.args)) if core.op is Op.LE else core
    if _roots(squares) < _roots(core) and (chain := _in_reals(goal, squares, attempt)):
        signed = make(Op.LE, ZERO, core.args[1])
        if chain.cut(signed) and chain.take(keeping(chain.goal, [chain.as_read(squares), chain.as_read(signed)])):
            return chain.closed(closed(chain.goal)) or chain.ended(Z3)
    chain = _in_reals(goal, goal.claim, attempt)
    return chain.closed(easily(chain.goal, attempt)) if chain else None


def _without_a_scale(goal: Goal, attempt: Attempt) -> Step | None:
    """Take a factor with exp or log out of a norm, for the tactics that know those."""
    for length in (x for x in products_in([goal.claim]) if x.key == "norm"):
        [(vector, scale), *others] = combination(length.args[1]).items()
        if not others and has_transcendental(scale.node):
            chain, same = Chain(goal, attempt.search), Expr(length) == abs(scale) * norm(Expr(vector))
            if chain.cut(same.node, functools.partial(_by_gram_matrix, attempt=attempt)):
                step = {"rule": "rewrite", "fact": chain.goal.facts.index(chain.as_read(same.node))}
                return chain.ended(step, attempt.guess)
    return None


def _roots(claim: Node) -> int:
    return sum(x.key == "norm" and len(combination(x.args[1])) > 1 for x in products_in([claim]))


def _bearing(claim: Node, facts: Sequence[Node]) -> list[Node]:
    """The facts about scalars that bring no more vectors than there is room for."""
    found, vectors = list[Node](), vectors_in(products_in([claim]))
    for fact in (fact for fact in facts if is_scalar(fact) and not fact.static):
        more = [*dict.fromkeys([*vectors, *(own := vectors_in(products_in([fact])))])]
        if _are_few(more) and (not own or not set(own).isdisjoint(vectors)):
            found, vectors = [*found, fact], more
    return found[:MOST_FACTS]


def _in_reals(goal: Goal, claim: Node, attempt: Attempt) -> Chain | None:
    """A chain that has added the claim, which holds whatever the norms and the inner products are."""
    valued = with_values(goal)
    facts = _bearing(claim, valued.facts)
    vectors = vectors_in(products := products_in([claim, *facts]))
    lengths = [norm(Expr(x)).node for x in vectors]
    norms = [*dict.fromkeys([*lengths, *(x for x in products if x.key == "norm")])]
    squares = {(norm(Expr(x.args[1])) ** 2).node: Expr(x) * Expr(x) for x in norms}
    terms = [*norms, *squares, *(inner(*pair).node for pair in itertools.combinations(vectors, 2)), *products]
    expanded = {x: expansion(*pair).node for x in terms if x.key != "norm" and (pair := factors(x))}
    identities = [make(Op.EQ, x, y) for x, y in expanded.items() if x is not y and x not in map(_square, lengths)]
    roots = [*(make(Op.LE, ZERO, x) for x in norms), *(make(Op.EQ, x, y.node) for x, y in squares.items())]
    lemmas = [*_lemmas(vectors)]
    if not all(name in attempt.library for name, _, _ in lemmas):
        return None
    premises = [*identities, *roots, *(x for _, _, bounds in lemmas for x in bounds), *facts]
    step, statement, _ = generalised(valued, [*dict.fromkeys(premises)], claim, terms)
    if not (proof := _solved(general := goals_proving(statement)[-1])):
        return None
    chain = Chain(goal, functools.partial(easily, attempt=attempt))
    chain.take({"rule": "valued"})
    uses = (lemma_at(name, attempt.library[name].statement, at)[0] for name, at, _ in lemmas)
    if not all(map(chain.take, uses)):
        return None

    def side(left: Goal) -> Step | None:
        if left == general:
            return proof
        steps = [{"rule": "gram"}] * (left.claim.op is Op.EQ) + [{"rule": "elementary"}] * bool(as_sign(left.claim))
        found = next((x for x in [{"rule": "assumption"}, *steps] if closes(left, x)), None)
        return found or by_z3(left, []) or easily(left, attempt)

    chain.side = side
    return chain if chain.take(step) else None


def _square(length: Node) -> Node:
    return inner(length.args[1], length.args[1]).node


def _lemmas(vectors: Sequence[Node]) -> Iterator[tuple[str, dict[str, Node], list[Node]]]:
    """Those that say that the Gram matrix is PSD, each with its terms and its conclusions."""
    for pair in itertools.combinations(ordered := sorted(vectors, key=repr), 2):
        product, bound = inner(*pair), norm(Expr(pair[0])) * norm(Expr(pair[1]))
        yield "gram/two", dict(zip("uv", pair, strict=True)), [(-bound <= product).node, (product <= bound).node]
    if len(ordered) == 3:
        a, b, c = (inner(x, x) for x in ordered)
        r, q, p = (inner(*pair) for pair in itertools.combinations(ordered, 2))
        volume = a * p**2 + b * q**2 + c * r**2 <= a * b * c + 2 * p * q * r
        yield "gram/three", dict(zip("uvz", ordered, strict=True)), [volume.node]


def _solved(goal: Goal) -> Step | None:
    """Put its value in place of each unknown that an equation defines. What z3 refutes gets no more work."""
    if (answer := query_for(goal, Z3).ask(Z3["z3"])) is not None:
        return Z3 if answer is smt.UNSAT else None
    chain = Chain(goal, closed)
    while defining := [k for k, x in enumerate(chain.goal.facts) if _defines(x)]:
        if not chain.take({"rule": "eliminate", "fact": defining[0], "side": 0}):
            break
    return chain.closed(_by_cases(chain.goal, MOST_KINKS))


def _defines(fact: Node) -> bool:
    return fact.op is Op.EQ and fact.args[0].op is Op.VAR and fact.args[0] not in unknowns(fact.args[1])


def _by_cases(goal: Goal, depth: int) -> Step | None:
    stated = (x for each in (goal.claim, *filter(is_scalar, goal.facts)) for x in parts(each))
    orders = (make(Op.LT, *x.args) for x in stated if x.op is Op.MAXIMUM)
    kink = next((x for x in orders if x not in goal.facts and make(Op.NOT, x) not in goal.facts), None)
    if kink and depth:
        go_on = functools.partial(_by_cases, depth=depth - 1)
        return by_step(goal, {"rule": "either", "that": dump([kink])}, lambda x: closed(x) or _asked(x), go_on, go_on)
    return closed(goal) or _asked(goal)


def _asked(goal: Goal) -> Step | None:
    return Z3 if closes(goal, Z3) else None
