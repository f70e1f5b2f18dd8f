"""Decides a relation with means or divergences in what the text says of its random variables, if that is enough.

A failure is an error only if no usual hypothesis on those variables makes it true, and the model left nothing out.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lemmata.language.statement import Statement
from lemmata.reader.context.chance.cast import Cast
from lemmata.reader.context.chance.model import Model
from lemmata.reader.context.chance.scope import ChanceScopes
from lemmata.reader.context.chance.told import Guess, Told, Unmodelled
from lemmata.reader.context.completeness import is_declared, shortfall
from lemmata.reader.context.facts import defines, relation
from lemmata.reader.formula.chance import has_chance, lifted
from lemmata.reader.formula.laws import ZERO
from lemmata.reader.formula.tree import MEANS, Symbol, Tree, Unread, drawn, has_means, is_zero
from lemmata.reader.meaning.kinds import COLUMN, SCALAR
from lemmata.reader.meaning.points import Seems
from lemmata.reader.questions import Asker, Posed
from lemmata.reader.triage.answers import LACKS_CONTEXT, Answer, Question
from lemmata.reader.triage.doubts import doubt_about
from lemmata.reader.triage.judge import answer, holding, under_all
from lemmata.reader.triage.rescues import listed, plain

_FAMILIES = {"gaussian": "Gaussian", "bernoulli": "0 or 1", "exponential": "exponential"}
_EXCUSED = "a usual hypothesis would make it true"


class ChanceJudge:
    def __init__(self, asker: Asker) -> None:
        self.asker, self.scopes = asker, ChanceScopes(asker.scopes)

    def concerns(self, posed: Posed) -> bool:
        sides = (posed.left.tree, posed.step.right.tree)
        return not posed.condition and any(side and has_chance(side) for side in sides)

    def decided(self, posed: Posed) -> tuple[Posed, Answer] | None:
        """None if its means are best left as terms of unknown meaning."""
        last = None
        for expand in (False, True):
            model = self._model(posed, expand, Guess())
            if model and (found := holding(self._question(posed, model))):
                return self._posed(posed, model), found
            last = (model, expand) if model else None if expand else last
            if model and not model.cast.may_expand:
                break
        return self._failing(posed, *last) if last else None

    def _model(self, posed: Posed, expand: bool, guess: Guess) -> Model | None:
        assert posed.left.tree and posed.step.right.tree
        claim = relation(posed.claim.data, lifted(posed.left.tree), lifted(posed.step.right.tree))
        try:
            context_of = functools.partial(self.asker.context, posed.step)
            cast = Cast(Told(self.scopes, posed.step.place, claim, context_of(claim), guess), claim, context_of, expand)
            rounded = any(part.op == "guess" and not part.symbols for part in cast.claim.walk())
            return Model(cast) if has_means(cast.claim) and not rounded else None
        except (Unmodelled, Unread):
            return None

    def _posed(self, posed: Posed, model: Model) -> Posed:
        step, scopes = posed.step, self.asker.scopes
        declared = is_declared(scopes, step.place) and not step.loose
        lacking = (model.doubt or shortfall(scopes, step, model.claim, model.context)) if declared else ""
        likeliest = dict.fromkeys(model.cast.weights, COLUMN)
        for name, own in model.names.items():
            capital = name.capital and not name.bold and name not in self.asker.usage.arrays
            likeliest |= {own: SCALAR} if capital or model.told.says(name, "follows", "scalar") else {}
        return replace(
            posed, claim=model.claim, peeled=False, context=model.context, firm=False, lacking=lacking,
            complete=declared and not lacking, cues=tuple(fact.cue for fact in model.told.used), likeliest=likeliest,
        )  # fmt: skip

    def _question(self, posed: Posed, model: Model) -> Question | None:
        try:
            return self.asker.question(self._posed(posed, model))
        except Unread:
            return None

    def _failing(self, posed: Posed, model: Model, expand: bool) -> tuple[Posed, Answer] | None:
        base = Guess()
        if _is_hopeless(model):
            return None
        # A sample is one case of an independent family. It can refute a line about any, and cannot prove one.
        if (special := self._model(posed, expand, Guess(identical=True))) and special.special:
            if holding(self._question(posed, special)):
                return None
            model, base = special, Guess(identical=True)
        question = self._question(posed, model)
        whole = under_all(question) if question else None
        if not question or not whole or whole.seems not in (Seems.FALSE, Seems.MIXED):
            return None
        found = answer(question)
        if found.state != "fails" or found.clash:
            return None
        posed = self._posed(posed, model)
        # A few atoms do not tell one event from another.
        if whole.seems is Seems.MIXED or (_has_events(posed.claim) and not model.is_named and not posed.complete):
            found = replace(found, repairs=(), doubt=found.doubt or LACKS_CONTEXT * (not posed.complete))
        opaque = [name for name in posed.claim.symbols if name.opaque]
        explained = posed.complete or (found.rescues and not found.repairs)
        explained = explained or (bool(opaque) and not found.repairs)
        rescues = [] if explained else [*self._rescues(posed, model, expand, base, bool(found.repairs))]
        exact = not model.doubt and not model.cast.unstated and not opaque
        doubt = found.doubt
        closed = exact and whole.seems is Seems.FALSE and _is_closed(posed, model)
        if closed and posed.step.plain and not (found.repairs or found.rescues):
            doubt = doubt_about(posed.claim, whole, ())
        if posed.step.varied and not posed.complete and not model.is_unknown:
            doubt = doubt or "its sentence may change what was said of its random variables"
        doubt = doubt or model.doubt or _EXCUSED * any(plausible for _, _, plausible in rescues)
        bound = (
            exact
            and all(map(model.told.is_drawn, model.cast.random))
            and posed.claim.data != "="
            and not posed.in_passing
        )
        if doubt and not (found.repairs or closed or bound or ((rescues or found.rescues) and not _may_set(posed))):
            return None
        said = (*((text, statement) for text, statement, _ in rescues), *found.rescues) if doubt else ()
        return posed, replace(found, statement=whole.statement(), facts=whole.setting.facts, doubt=doubt, rescues=said)

    def _vanishes(self, posed: Posed, model: Model) -> bool:
        """Any linear relation between means holds if all are 0, and that explains nothing."""
        question = self._question(posed, model)
        if not question or any(map(is_zero, model.claim.args)):
            return False
        return bool(holding(question._replace(claim=relation("=", model.claim.args[0], ZERO))))

    def _rescues(
        self, posed: Posed, model: Model, expand: bool, base: Guess, mended: bool
    ) -> Iterator[tuple[str, Statement, bool]]:
        """Each with whether it may be meant. Who writes out a mean or a covariance does not take it to be 0."""
        claim, held = posed.claim, list[set[str]]()
        written = {part.op for part in claim.walk() if part.op in MEANS and _is_of_variables(part)}
        written |= {"mean" for fact in model.context.facts if _names_a_mean(fact.tree, claim)}
        for words, changes in _guesses(model, claim):
            if any(each <= changes.keys() for each in held):
                continue
            other = self._model(posed, expand, base._replace(**changes))
            if other and not other.special and (found := holding(self._question(posed, other))) and found.statement:
                held.append(set(changes))
                if "centred" in changes and not mended and self._vanishes(posed, other):
                    continue
                vanishing = ("centred" in changes and "mean" in written) or (
                    "independent" in changes and "covariance" in written
                )
                yield words, found.statement, not (mended and vanishing)
        for mean in dict.fromkeys(law.args[0] for law in claim.walk() if law.op == "law" and law.args[1:]):
            question = self._question(posed, model) if mean.op == "symbol" else None
            found = question and holding(question._replace(facts=(relation("=", mean, ZERO), *question.facts)))
            if found and found.statement:
                yield f"{plain(mean.data)} = 0", found.statement, not (mended and mean.data in _written(claim))


def _guesses(model: Model, claim: Tree) -> Iterator[tuple[str, dict[str, Any]]]:
    """The usual hypotheses that would say more than the model, alone and then in pairs."""
    variables, unstated = model.variables, model.cast.unstated
    names = sorted(name for each in variables for name in each.members)
    unknown = [min(each.members) for each in variables if not each.law.named]
    found: dict[str, str] = {}
    if unstated and len(unstated) < len(names):
        found["fixed"] = listed(unstated, "is not random", "are not random")
    arrays = [model.names[min(each.members)] for each in variables if each.law.copies == "joint"]
    if arrays or len({each.law.group for each in variables}) < len(variables):
        apart = [listed([min(each.members) for each in variables], "", "are independent")] * (len(variables) > 1)
        found["independent"] = " and ".join([*(f"the {plain(name)} are i.i.d." for name in arrays), *apart])
    bounds_an_event = claim.data != "=" and _has_events(claim)
    if unknown and not bounds_an_event:
        found["centred"] = listed(unknown, "has mean 0", "have mean 0")
    if unknown and claim.data != "=":
        found["nonnegative"] = listed(unknown, "is nonnegative", "are nonnegative")
    yield from ((words, {name: True}) for name, words in found.items())
    if "independent" in found and "centred" in found and claim.data == "=":
        yield f"{found['independent']}, with mean 0", {"independent": True, "centred": True}
    for family, word in _FAMILIES.items() if len(unknown) == 1 and claim.data == "=" and not model.doubt else ():
        words = f"the {plain(arrays[0])} are i.i.d. and {word}" if arrays else f"{plain(unknown[0])} is {word}"
        yield words, {"family": family} | ({"independent": True} if arrays else {})
    families = {part.data.family for part in claim.walk() if part.op == "law"}
    if "gaussian" in families:
        yield "the second parameter of a Gaussian is its standard deviation", {"other_parameter": True}
    elif "exponential" in families:
        yield "the parameter of an exponential law is its mean", {"other_parameter": True}


def _has_events(claim: Tree) -> bool:
    return any(part.op == "indicator" for part in claim.walk())


def _is_hopeless(model: Model) -> bool:
    """Nothing relates the sides if only one has a term or a variable of which nothing is known."""
    left, right = model.claim.args
    known = frozenset(model.cast.unstated).union(*(fact.tree.symbols for fact in model.context.facts))
    unknown = {model.names[name] for name in model.of if not model.told.is_drawn(name)}
    lonely = (left.free ^ right.free) - known
    return any(name.opaque or name in unknown for name in lonely)


def _is_of_variables(mean: Tree) -> bool:
    """Whether it is the mean of one variable, or the covariance of two."""
    return all(arg.op in ("draw", "named") for arg in mean.args) and len(set(mean.args)) == len(mean.args)


def _written(tree: Tree) -> frozenset[Symbol]:
    """Its symbols, without the parameters of its laws."""
    if tree.op == "draw":
        return frozenset()
    return frozenset().union(*map(_written, tree.args)) if tree.args else tree.symbols


def _names_a_mean(fact: Tree, claim: Tree) -> bool:
    given = defines(fact)
    return given is not None and given[1].op == "mean" and given[0] in _written(claim)


def _may_set(posed: Posed) -> bool:
    """To say that `E[X] = 0` holds if X has mean 0 would be no help."""
    sides = posed.claim.args
    return posed.in_passing or all(is_zero(side) or (side.op in MEANS and _is_of_variables(side)) for side in sides)


def _is_closed(posed: Posed, model: Model) -> bool:
    """Whether it is a consequence in which every symbol is a named law's, and that is no constraint on them."""
    claim = posed.claim
    parts = list(claim.walk())
    own = drawn(claim).union(*(part.symbols for part in parts if part.op == "law"))
    own = own.union(*(arg.symbols for part in parts if part.op == "sum" for arg in part.args[:2]))
    left, right = (side.free - drawn(claim) for side in claim.args)
    named = model.is_named and any(part.op == "law" for part in parts)
    return claim.data == "=" and posed.follows and named and claim.free <= own and bool(left) == bool(right)
