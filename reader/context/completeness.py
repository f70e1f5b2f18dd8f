"""Whether a context that the author declares complete was also read completely."""

from __future__ import annotations

from lemmata.reader.context.facts import Place
from lemmata.reader.context.scope import Context, Scopes, reached
from lemmata.reader.context.steps import Step
from lemmata.reader.formula.tree import Tree


def is_declared(scopes: Scopes, place: Place) -> bool:
    return any(_covers(there, place) for there in scopes.found.complete)


def shortfall(scopes: Scopes, step: Step, claim: Tree, context: Context) -> str:
    """What stands in the way of taking the context as whole, if anything."""
    if not step.plain:
        return "its sentence has words that were not read"
    symbols = claim.symbols.union(*(fact.tree.symbols for fact in context.facts))
    letters = {name.letter for name in symbols}
    for gap in scopes.found.gaps:
        if (not gap.letters or gap.letters & letters) and _covers(gap.place, step.place):
            return f"line {gap.line} could not be read in full"
    indexed = {name.stem for name in claim.symbols if name.below or name.above or name.after}
    for fact in scopes.found.facts:
        if fact.tree.op in ("is", "relation") and fact.role.sets and _covers(fact.place, step.place):
            of_a_family = any(name.stem in indexed and name.tokens[1:] for name in fact.tree.symbols)
            moving = claim.free != claim.symbols or not fact.tree.symbols <= claim.symbols or len(claim.symbols) > 1
            unused = fact not in context.facts and fact.tree.symbols <= symbols
            if unused or (of_a_family and moving):
                return f"line {fact.cue.location.first} may say more than was used"
    return ""


def _covers(there: Place, place: Place) -> bool:
    """Whether what is said there holds here: in all of its statement and proof, or to the end of its section."""
    if closed := set(there.within("statement", "proof", "aside")):
        return closed <= reached(place)
    follows = there.sentence <= place.sentence or (there.sentence, there.paragraph) == (
        place.sentence + 1,
        place.paragraph,
    )
    return follows and set(there.within("section")) <= set(place.blocks)
