"""Puts a relation of the paper, with its context, as a question that has no place in it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from lemmata.reader.claims import Cue
from lemmata.reader.context import constants
from lemmata.reader.context.completeness import is_declared, shortfall
from lemmata.reader.context.facts import COMPLEX, FOREIGN, WHOLE, Fact, defines, having, relation
from lemmata.reader.context.functions.scope import FunctionScopes, leads_to_functions
from lemmata.reader.context.scope import Context, Scopes
from lemmata.reader.context.steps import Side, Step
from lemmata.reader.context.usage import Usage
from lemmata.reader.context.words.roles import Role
from lemmata.reader.fields import complex_symbols, with_own_conjugates
from lemmata.reader.formula.limits import moving
from lemmata.reader.formula.tree import (
    AT_A_POINT,
    NOT_REAL,
    UNKNOWN_TERM,
    Symbol,
    Tree,
    Unread,
    has_functions,
    is_improper,
    is_periodic,
    symbol,
)
from lemmata.reader.meaning.indices import has_folds
from lemmata.reader.meaning.kinds import ANY, SCALAR
from lemmata.reader.triage.answers import Question
from lemmata.reader.triage.search import closed
from lemmata.reader.triage.trials import Known

# The operations that a paper may give a meaning of its own.
_CONVENTIONAL = {
    "norm": r"\|\cdot\|",
    "inner": r"\langle\cdot,\cdot\rangle",
    "log": r"\log",
    "vec": r"\mathrm{vec}",
    "times": r"\times",
    "hadamard": r"\odot",
}


@dataclass
class Posed:
    step: Step
    left: Side
    claim: Tree
    peeled: bool  # the claim is about the operands of an operator that both sides have
    first: bool  # it starts its chain
    condition: bool
    complete: bool
    lacking: str  # why it is not complete, though the author says so
    context: Context
    firm: bool
    cues: tuple[Cue, ...] = ()  # what its random variables were read by
    likeliest: Mapping[Symbol, int] = field(default_factory=dict)  # kinds that the text suggests
    unsure: str = ""  # what was guessed in posing it

    @property
    def naming(self) -> bool:
        """Whether it has the form of a definition."""
        left, right = self.claim.args
        evaluating = left.op in AT_A_POINT and self.claim.data == "=" and left.args[0].data not in right.symbols
        return self.first and not self.peeled and (evaluating or (bool(defines(self.claim)) and is_name(left)))

    @property
    def symbols(self) -> frozenset[Symbol]:
        return self.claim.symbols.union(*(fact.tree.symbols for fact in self.context.facts))

    @property
    def unclassed(self) -> list[Symbol]:
        """The functions and sets of the claim of which nothing was found to be stated."""
        told = frozenset().union(*(fact.tree.symbols for fact in self.context.facts if fact.tree.op == "in"))
        return sorted(name for name in self.claim.symbols - told if name.is_head)

    @property
    def alike(self) -> bool:
        """Whether both sides have the same symbols, as those of an identity mostly do."""
        return bool(self.claim.symbols) and self.claim.args[0].free == self.claim.args[1].free

    @property
    def follows(self) -> bool:
        """Whether the text presents it as a consequence of what came before."""
        step = self.step
        stated = not self.naming and (step.role is Role.STATED or bool(step.place.within("statement", "proof")))
        return (not self.first or step.role is Role.DERIVED or step.length > 1 or stated) and not step.varied

    @property
    def in_passing(self) -> bool:
        step = self.step
        return not step.formula.environment and step.length == 1 and step.role not in (Role.DERIVED, Role.STATED)


def is_name(tree: Tree) -> bool:
    """Whether it can be what an equation defines: a symbol, or a plain call such as `f(x)`."""
    if tree.op != "symbol":
        return tree.op == "call"
    return not tree.data.opaque or bool(Symbol(tree.data.after[0]).letter and "mathbb" not in tree.data.after[0])


def _is_named(fact: Tree) -> bool:
    r"""Whether it defines a symbol, and is not `i = \sqrt{-1}`."""
    return bool(defines(fact)) and fact.args[0].op == "symbol" and fact.args[1].op != "sqrt"


def _arrays_of(claim: Tree) -> frozenset[Symbol]:
    """The x whose entries the `x_i` of a sum may be."""
    return frozenset(Symbol(name.stem) for name in claim.symbols if name.below and has_folds([claim]))


def _peeled(left: Tree, right: Tree) -> tuple[Tree, Tree] | None:
    """If two sides differ only inside one operator of unknown meaning, such as a mean: its two operands."""
    if left.inside and right.inside and left.inside[0] == right.inside[0] and left != right:
        operands = left.inside[1], right.inside[1]
        return _peeled(*operands) or operands
    if (left.op, left.data, len(left.args)) != (right.op, right.data, len(right.args)):
        return None
    differing = [pair for pair in zip(left.args, right.args, strict=True) if pair[0] != pair[1]]
    return _peeled(*differing[0]) if len(differing) == 1 else None


class Asker:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes, self.functions = scopes, FunctionScopes(scopes)
        trees = list(dict.fromkeys(scopes.found.trees))
        for tree in trees:
            trees += [part.inside[1] for part in tree.walk() if part.inside]
        self.usage = Usage(trees)

    def unrolled(self, posed: Posed) -> Posed | None:
        """The same relation about all steps of an iteration from its start, if it may be meant so."""
        if posed.condition or not has_functions(posed.symbols):
            return None
        context = self.functions.unrolled(posed.step, posed.claim, posed.context)
        return self.posed(posed.step, posed.left, context) if context else None

    def unconjugated(self, posed: Posed) -> Posed | None:
        """With each `x^*` as a symbol of its own, which an equation can define. That claims more."""
        claim, context = with_own_conjugates(posed.claim, posed.context)
        return replace(posed, claim=claim, context=context) if claim is not posed.claim else None

    def is_defined(self, step: Step, fold: Tree) -> bool:
        """Whether the text gives a formula for each of the terms of a series, an integral or a limit."""
        given = (defines(fact.tree) for fact in self.scopes.context(step, fold.symbols).facts if not fact.guessed)
        values = dict(each for each in reversed(list(given)) if each)
        terms = fold.replaced(lambda part: values.get(part.data) if part.op == "symbol" else None)
        return Symbol(fold.data) in terms.args[2].symbols and not moving(terms)

    def posed(
        self,
        step: Step,
        left: Side,
        context: Context | None = None,
        claim: Tree | None = None,
        hidden: frozenset[Symbol] = frozenset(),
    ) -> Posed:
        """`claim` stands in for the relation as written, and nothing is taken to be known of what is `hidden`."""
        if not claim:
            assert left.tree and step.right.tree
            claim = relation(step.sign.text, left.tree, step.right.tree)
        sign = claim.data
        operands = _peeled(*claim.args) if sign == "=" else None
        claim = relation(sign, *operands) if operands else claim
        claim = claim.replaced(
            lambda part: part.unfolded if part.unfolded and self.is_defined(step, part.unfolded) else None
        )
        first = not step.position and left is step.left
        condition = step.is_condition and (left is step.left or step.role is not Role.DEFINED)
        simple = sign != "=" or any(side.op == "symbol" or not side.symbols for side in claim.args)
        needless = condition and simple
        context = context or (Context({}, [], set()) if needless else self.context(step, claim))
        declared = is_declared(self.scopes, step.place) and not condition and not step.loose
        firm = not condition and not step.varied and self.scopes.fixes_shapes(step.place, claim, context)
        lacking = shortfall(self.scopes, step, claim, context) if declared else ""
        bound = frozenset(Symbol(part.data) for part in claim.walk() if is_improper(part))
        written = claim
        claim, context = self._with_numbers(claim, context, hidden | bound)
        unsure = self._counter_among(step, written.symbols - claim.symbols)
        return Posed(
            step, left, claim, bool(operands), first, condition, declared and not lacking, lacking, context, firm,
            likeliest=dict.fromkeys(hidden, SCALAR), unsure=unsure,
        )  # fmt: skip

    def _counter_among(self, step: Step, numbers: frozenset[Symbol]) -> str:
        """Why what was read as the imaginary unit may not be."""
        near = (self.scopes.found.counters.get(step.place.sentence - back, ()) for back in range(3))
        return next((f"{letter} may be an index" for each in near for letter in each if Symbol(letter) in numbers), "")

    def _with_numbers(self, claim: Tree, context: Context, hidden: frozenset[Symbol]) -> tuple[Tree, Context]:
        """With π, e and i as the numbers, where they are."""
        facts, values = [fact.tree for fact in context.facts], {}
        if not constants.NAMES.isdisjoint(claim.symbols.union(*(fact.symbols for fact in facts))):
            trees = [claim, *filter(defines, closed(claim, (), facts))]
            described = {each.args[0].data for each in facts if each.op == "is" or _is_named(each)}
            declared = {name for name, fact in context.shapes.items() if not fact.tree.data[0] & COMPLEX}
            beside = any(name in tree.symbols for tree in trees for name in context.shapes.keys() - declared)
            variables = described | declared | (self.usage.arrays & constants.NAMES)
            values = constants.constants(trees, variables, self.scopes.found.fields.present, beside)
        if not values and not hidden:
            return claim, context
        kept: dict[Fact, Fact] = {}
        for fact in context.facts:
            subject = given[0] if (given := defines(fact.tree)) else None
            if subject not in hidden and (subject or hidden.isdisjoint(fact.tree.free)):
                tree = constants.put_in(fact.tree, values)
                kept |= {fact: fact if tree is fact.tree else replace(fact, tree=tree)} if tree.symbols else {}
        shapes = {name: fact for name, fact in context.shapes.items() if name not in hidden}
        close = {kept[fact] for fact in context.close if fact in kept}
        return constants.put_in(claim, values), Context(shapes, list(kept.values()), close)

    def context(self, step: Step, claim: Tree) -> Context:
        found = self.functions.context(step, claim) if self.functions.may_concern(claim) else None
        if found and leads_to_functions(claim, found):
            return found
        return self.scopes.context(step, claim.symbols | _arrays_of(claim))

    def question(self, posed: Posed) -> Question:
        step, context = posed.step, posed.context
        known = self.known(posed)
        letters = sorted({name.letter for name, _ in known.options})
        hints = tuple((letter, self.scopes.hints(step.place, letter)) for letter in letters if letter)
        hints += (("", self.scopes.hints(step.place, "") & {"real"}),) if known.complex else ()
        close = frozenset(fact.tree for fact in context.close)
        facts = tuple(fact.tree for fact in context.facts)
        if any(map(is_periodic, (posed.claim, *facts))):
            whole = sorted(
                name for name, fact in context.shapes.items() if fact.tree.data[0] & (WHOLE | ANY) == WHOLE | SCALAR
            )
            facts += tuple(having("integer", symbol(name)) for name in whole if name in posed.symbols)
        return Question(posed.claim, facts, known, hints, posed.complete, close, posed.firm)

    def known(self, posed: Posed, more: Sequence[Fact] = ()) -> Known:
        claim = posed.claim
        symbols = claim.symbols.union(*(fact.tree.symbols for fact in (*posed.context.facts, *more)))
        kinds = {name: fact.tree.data[0] for name, fact in posed.context.shapes.items()}
        symbols |= _arrays_of(claim) & kinds.keys()
        if foreign := sorted(name for name in claim.symbols & kinds.keys() if kinds[name] & FOREIGN):
            raise Unread(NOT_REAL, str(foreign[0]))
        used = {
            part.data if part.op == "function" or part.data == "times" else part.op
            for part in claim.walk()
            if part.op != "norm" or not part.data
        }
        meant = {op: self.scopes.convention(posed.step.place, op) for op in _CONVENTIONAL if op in used}
        if unknown := [op for op, value in meant.items() if value == ""]:
            raise Unread(UNKNOWN_TERM, _CONVENTIONAL[unknown[0]])
        norm = meant.get("norm") or "either"
        options = tuple(
            (name, self.usage.options(name, kinds.get(name, 0) & ANY, posed.likeliest.get(name, 0)))
            for name in sorted(symbols)
        )
        lengths = tuple((name, posed.context.shapes[name].tree.data[1]) for name in sorted(kinds.keys() & symbols))
        complexes, perhaps_real = complex_symbols(claim, posed.context, posed.step.place, symbols)
        return Known(options, lengths, norm, complex=complexes, perhaps_real=perhaps_real)
