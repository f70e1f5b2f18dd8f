"""For a failing claim about unknown functions: usual hypotheses that make it hold, and edits that make it tight."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from lemmata.reader.context.facts import having, is_equation, relation
from lemmata.reader.formula.tree import FUNCTION, OPERATOR, SET, Symbol, Tree, head, limit_of, member, number, symbol
from lemmata.reader.meaning.kinds import SCALAR
from lemmata.reader.meaning.points import slack
from lemmata.reader.triage import edits
from lemmata.reader.triage.answers import Repair
from lemmata.reader.triage.edits import Change
from lemmata.reader.triage.repairs import candidates, passes
from lemmata.reader.triage.rescues import Found, plain
from lemmata.reader.triage.trials import SIZE, Setting, Trial, free_symbols, pruned, tried

# The usual letters for each parameter, the likeliest first.
_LETTERS = {
    "strongly convex": (r"\mu", r"\alpha", "m", r"\sigma", r"\lambda"),
    "smooth": ("L", r"\beta", "M", r"\ell"),
    "Lipschitz": ("G", "L", "M", "B", r"\rho"),
    "step": (r"\eta", r"\gamma", r"\alpha", "h", r"\tau", r"\lambda", "s", "t"),
}
_TIGHT = 0.02  # of what an edit changes, the most that may be left as slack
_MOST_EDITS, _MOST_CHANGES, _FEWEST_POINTS = 2, 120, 30
_ONE, _TWO = number(Fraction(1)), number(Fraction(2))

Guess = tuple[str, tuple[Tree, ...]]  # a hypothesis in words, and as facts


class _Guesses:
    """The hypotheses that a claim's letters suggest, and that the text was not found to state."""

    def __init__(self, trial: Trial) -> None:
        assert trial.reading
        setting = trial.setting
        self.facts = [fact for fact in setting.facts if fact.op == "in" and not limit_of(fact)]
        trees = [setting.expanded(tree) for tree in (*setting.others, setting.claim)]
        self.parts = [part for tree in trees for part in tree.walk()]
        names = sorted(frozenset().union(*(tree.symbols for tree in (*trees, *setting.facts))))
        self.heads = {kind: [head(name) for name in names if name.after == kind] for kind in (FUNCTION, OPERATOR, SET)}
        self.scalars = [each for each in free_symbols(trial, SCALAR) if not each.data.opaque]
        self.scalars += [symbol(part.data) for part in self.parts if part.op == "named" and part.data.plain]
        self.vectors = [each for each in free_symbols(trial, ~SCALAR) if not each.data.opaque]

    def stated(self, name: str, subject: Tree | None = None) -> list[Tree]:
        return [fact for fact in self.facts if fact.data == name and subject in (None, fact.args[0])]

    def letter(self, role: str, taken: Sequence[Tree] = ()) -> Tree | None:
        used = [fact.args[1] for fact in self.facts if fact.args[0].op == "head" and fact.args[1:]] + list(taken)
        free = [each for each in self.scalars if each not in used and not each.data.is_starred]
        return next((each for letter in _LETTERS[role] for each in free if each.data.letter == letter), None)

    def bundles(self) -> Iterator[list[Guess]]:
        """Sets of hypotheses that some function meets together. Within one, the least usual come last."""
        for bound, curved in itertools.product(("smooth", "Lipschitz"), (False, True)):
            classes = list(self._classes(bound, curved))
            points = list(self._points())
            every = [*self.facts, *(fact for _, facts in classes for fact in facts)]
            for steps in self._step_sizes(every):
                yield [*classes, *points, *steps]

    def _classes(self, bound: str, curved: bool) -> Iterator[Guess]:
        for each in self.heads[SET]:
            if not self.stated("convex set", each):
                yield f"{plain(each.data)} is closed and convex", (member("convex set", each),)
        differentiated = {part.args[0] for part in self.parts if part.op == "gradient"}
        for f in (*self.heads[FUNCTION], *self.heads[OPERATOR]):
            operator, name = f.data.after == OPERATOR, plain(f.data)
            weak = "monotone" if operator else "convex"
            if not self.stated(weak, f) and not self.stated(f"strongly {weak}", f):
                yield f"{name} is {weak}", (member(weak, f),)
            if not operator and differentiated and f not in differentiated:
                continue
            taken: list[Tree] = []
            for role, kind in ((bound, "Lipschitz" if operator else bound), ("strongly convex", f"strongly {weak}")):
                parameter = self.letter(role, taken)
                if parameter and not self.stated(kind, f) and (curved or role == bound):
                    taken.append(parameter)
                    yield f"{name} is {plain(parameter.data)}-{kind}", (member(kind, f, parameter),)

    def _points(self) -> Iterator[Guess]:
        functions, within = self.heads[FUNCTION], self.heads[SET][:1]
        minimisers = [fact.args[0] for fact in self.stated("minimiser")]
        starred = next((each for each in self.vectors if each.data.is_starred), None)
        of = " + ".join(plain(each.data) for each in functions) + "".join(f" over {plain(C.data)}" for C in within)
        for C, point in itertools.product(within, self.vectors):
            if point not in minimisers and not self.stated("set", point):
                yield f"{plain(point.data)} is in {plain(C.data)}", (member("set", point, C),)
        if starred and not minimisers and functions:
            yield f"{plain(starred.data)} minimises {of}", (member("minimiser", starred, *functions, *within),)
        for F in self.heads[OPERATOR] if starred and not within else ():
            assert starred
            zero = relation("=", Tree("call", [F, starred]), number(Fraction(0)))
            yield f"{plain(F.data)}({plain(starred.data)}) = 0", (zero,)
        for least in (each for each in self.scalars if each.data.is_starred and len(functions) == 1):
            if least.data.stem == functions[0].data.stem:
                best = next(iter(minimisers), starred) or symbol(Symbol("x", (r"\min",)))
                facts = [relation("=", least, Tree("call", [functions[0], best]))]
                facts += [member("minimiser", best, *functions, *within)] * (not minimisers)
                yield f"{plain(least.data)} is the least value of {of}", tuple(facts)

    def _step_sizes(self, facts: Sequence[Tree]) -> Iterator[list[Guess]]:
        """No bound on the step size, and then each usual one, the weakest first."""
        parameters = {fact.data: fact.args[1] for fact in facts if fact.args[0].op == "head" and fact.args[1:]}
        step = self.letter("step", list(parameters.values()))
        if not step:
            yield []
            return
        name = plain(step.data)
        positive: Guess = (f"{name} is positive", (having("positive", step),))
        yield [positive]
        L = parameters.get("smooth") or (parameters.get("Lipschitz") if self.heads[OPERATOR] else None)
        if not L or L.op != "symbol":
            return
        bounds = [(f"2/{plain(L.data)}", _TWO, L)]
        if (mu := parameters.get("strongly convex")) and mu.op == "symbol":
            bounds.append((f"2/({plain(L.data)} + {plain(mu.data)})", _TWO, Tree("add", [L, mu])))
        bounds += [(f"1/{plain(L.data)}", _ONE, L), (f"1/(2{plain(L.data)})", _ONE, Tree("mul", [_TWO, L]))]
        for words, top, bottom in bounds:
            yield [positive, (f"{name} ≤ {words}", (relation(r"\le", step, Tree("div", [top, bottom])),))]


def function_rescues(trial: Trial) -> list[Found]:
    """The fewest usual hypotheses under which a failing claim holds, as one rescue."""
    setting = trial.setting

    def under(guesses: Sequence[Guess]) -> Trial:
        extra = [fact for _, facts in guesses for fact in facts]
        return tried(setting.claim, tuple(dict.fromkeys((*setting.facts, *extra))), setting.known, setting.variant)

    for bundle in map(list, dict.fromkeys(map(tuple, _Guesses(trial).bundles()))):
        if not bundle or not (found := under(bundle)).holds:
            continue
        for guess in bundle[::-1]:
            fewer = [each for each in bundle if each != guess]
            if fewer and (narrower := under(fewer)).holds:
                bundle, found = fewer, narrower
        *first, last = (words for words, _ in bundle)
        return [Found(f"{', '.join(first)} and {last}" if first else last, found, True)]
    return []


def tight_repairs(trial: Trial) -> list[Repair]:
    """Many edits make an inequality true. One after which it is also tight somewhere is likely what was meant."""
    assert trial.reading
    setting, kinds = trial.setting, trial.reading.kinds
    claim, before = setting.claim, slack(trial.reading.relations[-1], trial.point, SIZE)
    if before is None or len(before) < _FEWEST_POINTS or not _may_be_mended(setting):
        return []
    scalars = [name for name in sorted(claim.symbols) if kinds.get(name) == SCALAR and not name.is_head]
    changes = (each for each in candidates(claim, scalars) if _is_a_slip(claim, each[0]))
    failing, found = before < -1e-6, []
    for change, edited in itertools.islice(changes, _MOST_CHANGES):
        term = passes(trial, edited) if edits.balance(edited, frozenset(scalars)) else None
        if not term or (after := slack(term, trial.point, SIZE)) is None:
            continue
        with np.errstate(all="ignore"):
            tight = int((after / (after - before) < _TIGHT)[failing].sum())
        if tight and (mended := tried(edited, setting.facts, setting.known, setting.variant)).holds:
            found.append((-tight, change.kind in edits.RARER, change, mended))
    repairs = []
    for *_, change, mended in sorted(found, key=lambda each: each[:2])[:_MOST_EDITS]:
        needed = pruned(mended, kept=lambda fact: not is_equation(fact))
        repairs.append(Repair(change, needed.setting.facts, needed.statement(), setting.variant))
    return repairs


def _may_be_mended(setting: Setting) -> bool:
    """No edit helps a bound by a symbol of which nothing else is known."""
    claim = setting.expanded(setting.claim)
    known = frozenset().union(*(setting.expanded(fact).symbols for fact in setting.others))
    counts = Counter(part.data for part in claim.walk() if part.op == "symbol")
    lonely = any(count == 1 and name not in known for name, count in counts.items())
    return all(side.symbols for side in claim.args) and not claim.indices and not lonely


def _is_a_slip(claim: Tree, change: Change) -> bool:
    """A square makes any term positive, and is tight where that term is small, so it is no evidence."""
    squared = change.kind == "exponent" and edits.at(claim, change.path).op not in ("power", "norm", "symbol")
    return not squared and change.kind not in ("transpose", "swap", "reverse")
