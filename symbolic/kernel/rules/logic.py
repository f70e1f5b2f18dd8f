"""The rules of logic. They take propositions apart and put facts to use, and know no arithmetic."""

from __future__ import annotations

import functools
import itertools
from dataclasses import replace

from lemmata.language.conditions import to_have_value
from lemmata.language.core.binding import bind, instantiate, mapped, opened, substitute
from lemmata.language.core.construct import FALSE, all_of, const, dimension, make
from lemmata.language.core.laws import SYMMETRIC, UNKNOWN, family_of
from lemmata.language.core.node import Kind, Node, Op, conjuncts, unwrap, walk
from lemmata.language.functions.application import output_shape
from lemmata.language.functions.terms import is_family, is_set
from lemmata.symbolic.kernel.algebra.unfold import is_integer, new_integer
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.terms import meaningful, proposition, read

MOST_VALUES = 1000


def negation(claim: Node) -> Node:
    """A proposition that is true wherever the claim is false."""
    core = unwrap(claim)
    if core.op is Op.OR:
        return all_of(map(negation, core.args))
    return core.args[0] if core.op is Op.NOT and not claim.key else make(Op.NOT, claim)


def fresh_name(goal: Goal, stem: str) -> str:
    """A name that nothing in the goal bears."""
    taken = {node.name for node in walk([*goal.facts, goal.claim]) if node.op in (Op.SIZE, Op.VAR, Op.LAW)}
    return next(name for k in itertools.count(1) if (name := f"{stem}′{k}") not in taken)


def fact_at(goal: Goal, position: object) -> Node:
    if type(position) is not int or not 0 <= position < len(goal.facts):
        raise Rejected(f"there is no fact {position!r}")
    return goal.facts[position]


def to_be_true(goal: Goal, *claims: Node) -> list[Goal]:
    """The goals that make propositions true, rather than merely not false."""
    new = [claim for claim in claims if claim not in goal.facts]
    return [goal.showing(claim) for claim in (*meaningful(*new), *new)]


def bounds(size: Node, value: Node) -> list[Node]:
    """That a value is within the bounds of a size."""
    _, least, most = size.data
    lower = [] if least is None else [make(Op.LE, const(least), value)]
    return lower + ([] if most is None else [make(Op.LE, value, const(most))])


@functools.lru_cache(maxsize=1 << 14)
def _parts_of(fact: Node) -> frozenset[Node]:
    return frozenset(map(unwrap, (fact, *conjuncts(unwrap(fact)))))


def assumption(goal: Goal, step: Step) -> list[Goal]:
    """The claim follows from facts, or parts of their definitions, by its form. Or one fact denies another."""
    facts = set[Node]().union(*map(_parts_of, goal.facts))

    def follows(claim: Node) -> bool:
        if claim in facts or claim.op not in (Op.AND, Op.OR, Op.FORALL):
            return claim in facts
        parts = [claim.body] if claim.op is Op.FORALL else claim.args
        return (any if claim.op is Op.OR else all)(follows(unwrap(part)) for part in parts)

    denied = any(fact is FALSE or (fact.op is Op.NOT and unwrap(fact.args[0]) in facts) for fact in facts)
    if not denied and not follows(unwrap(goal.claim)):
        raise Rejected("the claim is not among the facts")
    return []


def split(goal: Goal, step: Step) -> list[Goal]:
    """A false conjunction has a false part."""
    if unwrap(goal.claim).op is not Op.AND:
        raise Rejected("the claim is no conjunction")
    return [goal.showing(part) for part in conjuncts(unwrap(goal.claim))]


def unfold(goal: Goal, step: Step) -> list[Goal]:
    """Put its definition in place of the claim, or beside the given `fact`."""
    if "fact" in step:
        return [goal.assuming(unwrap(fact_at(goal, step["fact"])))]
    return [goal.showing(unwrap(goal.claim))]


def introduce(goal: Goal, step: Step) -> list[Goal]:
    """Name the value at which a `forall` is false, or assume all parts of a disjunction false but the one to `keep`."""
    claim = unwrap(goal.claim)
    if claim.op is Op.FORALL:
        i = new_integer(fresh_name(goal, "i"))
        within = make(Op.LE, claim.args[0], i), make(Op.LE, i, claim.args[1])
        return [goal.assuming(*within).showing(instantiate(claim, i))]
    if claim.op is Op.FORALL_REAL:
        [bound] = claim.bound
        return [goal.showing(instantiate(claim, make(Op.VAR, *bound.args, data=fresh_name(goal, bound.name))))]
    keep = step.get("keep", len(claim.args) - 1)
    if claim.op is not Op.OR or keep not in range(len(claim.args)):
        raise Rejected("there is nothing to introduce")
    others = [negation(part) for k, part in enumerate(claim.args) if k != keep]
    return [goal.assuming(*others).showing(claim.args[keep])]


def deny(goal: Goal, step: Step) -> list[Goal]:
    """Assume the claim false, and show a contradiction."""
    return [goal.assuming(negation(goal.claim)).showing(FALSE)]


def forget(goal: Goal, step: Step) -> list[Goal]:
    """Go on with only the facts at the positions to `keep`."""
    return [replace(goal, facts=tuple(fact_at(goal, position) for position in step.get("keep", [])))]


def cut(goal: Goal, step: Step) -> list[Goal]:
    """Show that the proposition `that` is true, and then use it. The goal that uses it is the last."""
    that = proposition(goal, step.get("that"))
    return [*to_be_true(goal, that), goal.assuming(that)]


def either(goal: Goal, step: Step) -> list[Goal]:
    """The proposition `that` has a value, so it is true or false. Or the disjunction `fact` has a true part."""
    if "fact" in step:
        fact = unwrap(fact_at(goal, step["fact"]))
        if fact.op is not Op.OR:
            raise Rejected("the fact is no disjunction")
        return [goal.assuming(part) for part in fact.args]
    that = proposition(goal, step.get("that"))
    return [*map(goal.showing, meaningful(that)), goal.assuming(that), goal.assuming(negation(that))]


def values(goal: Goal, step: Step) -> list[Goal]:
    """Show that the `size` of that name lies between `first` and `last`, and take each value in turn."""
    sizes = {node.name: node for node in walk([*goal.facts, goal.claim]) if node.op is Op.SIZE}
    size, first, last = sizes.get(str(step.get("size"))), step.get("first"), step.get("last")
    if size is None or type(first) is not int or type(last) is not int or last - first > MOST_VALUES:
        raise Rejected("expected a size of the goal, and a short range")
    within = all_of([make(Op.LE, const(first), size), make(Op.LE, size, const(last))])
    return [goal.showing(within), *(goal.assuming(make(Op.EQ, size, const(k))) for k in range(first, last + 1))]


def instance(goal: Goal, step: Step) -> list[Goal]:
    """Use the `forall` that is this `fact` at the value `at`. The goal that uses it is the last."""
    fact, terms = unwrap(fact_at(goal, step.get("fact"))), read(goal, step.get("at"))
    if fact.op not in (Op.FORALL, Op.FORALL_REAL) or len(terms) != 1:
        raise Rejected("expected a forall, and one value")
    [at] = terms
    if fact.op is Op.FORALL:
        whole = at if is_integer(at) else _integer(at)  # it may depend on values, as a random index does
        needs = [make(Op.LE, fact.args[0], whole), make(Op.LE, at, fact.args[1])]
    else:
        needs = _shaped(at, fact.bound[0].shape)
    return [*map(goal.showing, [*meaningful(at), *needs]), goal.assuming(instantiate(fact, at))]


def obtain(goal: Goal, step: Step) -> list[Goal]:
    """Name a value that the `exists` over the reals which is this `fact` speaks of."""
    fact = unwrap(fact_at(goal, step.get("fact")))
    if fact.op is not Op.NOT or (universal := unwrap(fact.args[0])).op is not Op.FORALL_REAL:
        raise Rejected("the fact is no exists over the reals")
    [bound] = universal.bound
    return [
        goal.assuming(negation(instantiate(universal, make(Op.VAR, *bound.args, data=fresh_name(goal, bound.name)))))
    ]


def eliminate(goal: Goal, step: Step) -> list[Goal]:
    """The equation `fact` has a size or a variable on one `side`. Put the other side in its place everywhere."""
    fact = unwrap(fact_at(goal, step.get("fact")))
    if fact.op is not Op.EQ:
        raise Rejected("the fact is no equation")
    old, new = fact.args[::-1] if step.get("side") else fact.args
    old = unwrap(old)
    if old.op not in (Op.SIZE, Op.VAR) or len(old.shape) != len(new.shape) or old in walk([new]):
        raise Rejected("the equation does not define a size or a variable")
    kept = bounds(old, _integer(new)) if old.op is Op.SIZE else []
    *facts, claim = (substitute(each, {old: new}) for each in (*goal.facts, goal.claim))
    if any(each.kind is not Kind.TRUTH for each in (*facts, claim)):
        raise Rejected("the shapes no longer fit")
    return [replace(goal, facts=(), claim=claim).assuming(*facts, *kept)]


def lemma(goal: Goal, step: Step) -> list[Goal]:
    """Use the proved statement `lemma` with `terms` for its sizes, variables, laws and functions, in that order.

    For a law, the term may also be a mean, and stands for the law of what that averages. The goal that uses its
    conclusion is the last.
    """
    statement = next((each for each in goal.lemmas if each.digest == step.get("lemma")), None)
    if statement is None:
        raise Rejected("no such lemma is proved")
    leaves, terms = statement.leaves, read(goal, step.get("terms"), any_sort=True)
    if len(leaves) != len(terms):
        raise Rejected("a lemma needs a term for each of its sizes, variables, laws and functions")
    chosen = dict(zip(leaves, terms, strict=True))
    needs = to_stand_for(chosen)
    *given, then = (_at_terms(each, chosen) for each in (*statement.hypotheses, statement.then))
    if any(each.kind is not Kind.TRUTH for each in (*given, then)):
        raise Rejected("the terms do not fit the lemma")
    # The lemma is about laws that have the moments that it uses. A named law must be shown to have them.
    laws = (node for leaf in statement.laws for node in walk([chosen[leaf]]) if node.op is Op.LAW)
    named = any(law.data.family not in UNKNOWN for law in laws)
    if named and any(node.op is Op.EXPECTATION for node in walk(x for x in statement.nodes if x.op is Op.FORALL_REAL)):
        raise Rejected("a lemma about infinitely many means may rest on moments that this law lacks")
    converge = [c.proposition for c in to_have_value(then) if named and c.origin.op is Op.EXPECTATION]
    return [*map(goal.showing, dict.fromkeys([*needs, *converge])), *to_be_true(goal, *given), goal.assuming(then)]


def to_stand_for(chosen: dict[Node, Node]) -> list[Node]:
    """The conditions on which each term is one of the things that its unknown ranges over."""
    terms = [*chosen.values()]
    needs = meaningful(*terms)
    for leaf, term in chosen.items():
        if leaf.op is Op.LAW:
            any_law = leaf.data.family == "any" and (term.kind is Kind.LAW or term.op is Op.EXPECTATION)
            if not (any_law or (term.kind is Kind.LAW and family_of(term) in SYMMETRIC)) or terms.count(term) > 1:
                raise Rejected("the lemma does not cover that law")
        elif leaf.op is Op.FUNCTION:
            needs += _covered(leaf, term, chosen)
        elif term.kind in (Kind.LAW, Kind.FUNCTION):
            raise Rejected("a law is no value, and nor is a function")
        shape = tuple(substitute(n, chosen) for n in leaf.shape)
        needs += bounds(leaf, _integer(term)) if leaf.op is Op.SIZE else [*meaningful(*shape), *_shaped(term, shape)]
    return needs


def _at_terms(proposition: Node, chosen: dict[Node, Node]) -> Node:
    """Where E g(y) stands for the law of x, each E f(x) becomes E f(g(y))."""
    images = {leaf: term for leaf, term in chosen.items() if leaf.op is Op.LAW and term.op is Op.EXPECTATION}
    # Each such law is renamed first, since the terms may have it too.
    apart = {x: make(Op.LAW, *images[x].shape, data=x.data._replace(name=f"{x.name} ")) for x in images}
    marked = {apart[leaf]: term for leaf, term in images.items()}

    def change(node: Node) -> Node:
        if node.op is not Op.EXPECTATION or node.args[0] not in marked:
            return node
        variables, value = opened(image := marked[node.args[0]])
        return bind(Op.EXPECTATION, image.args[:1], variables, instantiate(node, value))

    if not marked.keys().isdisjoint(walk(chosen.values())):
        raise Rejected("a term has a law whose name is reserved")
    instance = substitute(proposition, chosen | apart)
    if marked and not marked.keys().isdisjoint(walk([instance := mapped(instance, change, marked.__contains__)])):
        raise Rejected("a mean cannot stand for a law of which the lemma takes samples")
    return instance


def _covered(leaf: Node, term: Node, chosen: dict[Node, Node]) -> list[Node]:
    """That a term is one of the functions, families or sets that the leaf ranges over, if its argument fits."""
    if term.kind is not Kind.FUNCTION or is_family(term) != is_family(leaf) or (is_set(leaf) and not is_set(term)):
        raise Rejected("the lemma does not cover that function")
    shape = tuple(substitute(n, chosen) for n in output_shape(leaf))
    return [*meaningful(*shape), *_shaped(make(Op.VAR, *output_shape(term), data="its value"), shape)]


def _integer(term: Node) -> Node:
    if term.kind is not Kind.INTEGER or term.shape or not term.static:
        raise Rejected(f"{term!r} is no integer built from sizes")
    return term


def _shaped(term: Node, shape: tuple[Node, ...]) -> list[Node]:
    """That a term has this shape."""
    if term.kind is Kind.TRUTH or len(term.shape) != len(shape):
        raise Rejected(f"{term!r} has the wrong number of axes")
    return [make(Op.EQ, a, b) for a, b in zip(term.shape, shape, strict=True) if a is not dimension(b)]


STRUCTURE = {
    rule.__name__: rule
    for rule in (
        assumption, split, unfold, introduce, deny, forget, cut, either, values, instance, obtain, eliminate, lemma,
    )
}  # fmt: skip
