"""Whether a context that the author declares complete was also read completely."""

from __future__ import annotations

from lemmata.reader.context.facts import Place, defines
from lemmata.reader.context.instances import pattern
from lemmata.reader.context.scope import Context, Scopes, reached
from lemmata.reader.context.steps import Step
from lemmata.reader.formula.notation import family_of
from lemmata.reader.formula.tree import Symbol, Tree, has_functions, has_means, limit_of


def is_declared(scopes: Scopes, place: Place) -> bool:
    return any(covers(there, place) for there in scopes.found.complete)


def shortfall(scopes: Scopes, step: Step, claim: Tree, context: Context) -> str:
    """What stands in the way of taking the context as whole, if anything."""
    if not step.plain:
        return "its sentence has words that were not read"
    symbols = claim.symbols.union(*(fact.tree.symbols for fact in context.facts))
    letters = {name.letter for name in symbols}
    for gap in scopes.found.gaps:
        read = gap.by_chance and has_means(claim)
        if (not gap.letters or gap.letters & letters) and covers(gap.place, step.place) and not read:
            return f"line {gap.line} could not be read in full"
    if has_functions(symbols) and claim.indices:
        return "it may rest on earlier steps of the iteration"
    if has_functions(symbols) and (reason := _about_functions(scopes, step, symbols, context)):
        return reason
    indexed = {name.stem for name in claim.symbols if name.below or name.above or name.after}
    for fact in scopes.found.facts:
        if fact.tree.op in ("is", "relation") and fact.role.sets and covers(fact.place, step.place):
            of_a_family = any(name.stem in indexed and name.tokens[1:] for name in fact.tree.symbols)
            moving = claim.free != claim.symbols or not fact.tree.symbols <= claim.symbols or len(claim.symbols) > 1
            unused = fact not in context.facts and fact.tree.symbols <= symbols
            one_step = has_functions(symbols) and any(fact.cue == each.cue for each in context.facts)
            if not one_step and (unused or (of_a_family and moving)):
                return f"line {fact.cue.location.first} may say more than was used"
    return ""


def _about_functions(scopes: Scopes, step: Step, symbols: frozenset[Symbol], context: Context) -> str:
    """A witness may choose any function of its classes, and any point for the one iterate that no rule gives."""
    heads = {name for name in symbols if name.is_head}
    if known := sorted(name for name in heads if family_of(name) in scopes.found.with_formulas):
        return f"{known[0]} is given by a formula"
    used = {fact.cue for fact in context.facts}
    for fact in scopes.found.facts:
        hidden = any(name.opaque and {head.stem for head in heads} & set(name.after) for name in fact.tree.symbols)
        subject = fact.tree.args[0].data if fact.tree.op == "in" else _given_by(fact.tree)
        about = hidden or (heads & fact.tree.symbols and (subject is None or subject in symbols))
        in_part = fact.cue not in used or (
            fact.tree.op == "in" and (fact.tree.data == "inequality" or limit_of(fact.tree))
        )
        stated = fact.role.sets or fact.tree.op == "in" or (hidden and fact.place.chain != step.place.chain)
        if about and in_part and fact.tree.op != "anew" and stated and covers(fact.place, step.place):
            return f"line {fact.cue.location.first} may say more than was used"
    given = {name for fact in context.facts if (name := _given_by(fact.tree))}
    free = [name for name in symbols - given - heads if set(name.below + name.above) - {"*"}]
    stems = {name.stem for fact in scopes.found.facts if (name := _given_by(fact.tree)) and pattern(name)}
    if len([name for name in free if name.stem in stems]) > 1:
        return "it may rest on earlier steps of the iteration"
    return ""


def _given_by(fact: Tree) -> Symbol | None:
    if fact.op == "in" and fact.data == "subgradient":
        return fact.args[0].data if fact.args[0].op == "symbol" else None
    return given[0] if (given := defines(fact)) else None


def covers(there: Place, place: Place) -> bool:
    """Whether what is said there holds here: in all of its statement and proof, or to the end of its section."""
    if closed := set(there.within("statement", "proof", "aside")):
        return closed <= reached(place)
    follows = there.sentence <= place.sentence or (there.sentence, there.paragraph) == (
        place.sentence + 1,
        place.paragraph,
    )
    return follows and set(there.within("section")) <= set(place.blocks)
