"""Adds to the inventory what one sentence after another says of random variables.

Its facts are: a law (`follows`), a name for a law (`names`), independence between rows of variables (`apart`) or
within a family (`copies`), a family's `count`, a moment, that a symbol is `fixed` or a vector of weights, that two
indices are `distinct`, that a symbol is introduced `anew`, and that something `unclear` is said of it.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from lemmata.reader.claims import Cue
from lemmata.reader.context import memberships
from lemmata.reader.context.chance.phrases import Phrase, is_qualified, marks_in, phrases
from lemmata.reader.context.facts import Fact, having, relation
from lemmata.reader.context.inventory import Inventory
from lemmata.reader.context.relations import latex_of
from lemmata.reader.context.steps import Sides, Step
from lemmata.reader.context.words.roles import Role
from lemmata.reader.formula import chains, families, laws
from lemmata.reader.formula.chains import Side
from lemmata.reader.formula.chance import Over, has_chance
from lemmata.reader.formula.clean import argument
from lemmata.reader.formula.laws import ONE, ZERO, law
from lemmata.reader.formula.parser import Parser
from lemmata.reader.formula.tree import Symbol, Tree, Unread, join, letter_of, number, symbol
from lemmata.reader.source.document import Formula, Sentence, Token

_SIGNS = re.compile(r"\\math[a-z]+\{[EPV]\}|\\Pr\b|\{([Vv]ar|[Cc]ov|Pr|KL)\}|\\sim\b|E \[|K L|[EP] \(|D \(.*\\\|")
_CDF = re.compile(r"(?=.*standard)(?=.*(normal|gaussian)).*(c\.?d\.?f|cumulative|distribution function)", re.I)
_CONDITIONAL = re.compile(
    r"\b(condition(ed|al|ally|ing)\b|approximate|asymptotic|in the limit|posterior|prior|mixture|truncat|complex\b)",
    re.IGNORECASE,
)
_INDEPENDENT = re.compile(r"i\W*i\W*d|(?P<only>ind(ep\w*)?\b)", re.IGNORECASE)
_TWO = number(Fraction(2))


def is_about_chance(tokens: Mapping[Formula, list[Token]]) -> bool:
    return any(_SIGNS.search(" ".join(token.text for token in each)) for each in tokens.values())


def normal_cdfs(sentences: Sequence[Sentence], tokens: Mapping[Formula, list[Token]]) -> frozenset[str]:
    r"""`\Phi`, if a sentence that has it speaks of the standard normal distribution function."""
    for sentence in sentences:
        formulas = (tokens[part] for part in sentence.parts if isinstance(part, Formula))
        if any(token.text == r"\Phi" for each in formulas for token in each):
            prose = " ".join(part if isinstance(part, str) else laws.spelling([token.text for token in tokens[part]])
                             for part in sentence.parts if isinstance(part, str | Formula))  # fmt: skip
            prose = prose.replace("N(0,1)", "standard normal")
            if _CDF.match(prose):
                return frozenset([r"\Phi"])
    return frozenset()


@dataclass
class _Mention:
    """What one formula gives its sentence."""

    tokens: Side
    subjects: list[Symbol] = field(default_factory=list)
    said: list[Tree] = field(default_factory=list)
    law: Tree | None = None  # if it is the name of one


class ChanceSurveyor:
    def __init__(self, found: Inventory, sides: Sides, tokens: Mapping[Formula, list[Token]]) -> None:
        self.found, self.sides, self.tokens = found, sides, tokens
        self.mentions: list[_Mention] = []

    def sentence(self, text: str, models: Sequence[tuple[Fact, Formula]], steps: Sequence[Step]) -> str:
        """Gives the text without the phrases that were read in full."""
        text = rest = text.replace("⟦", "⟨").replace("⟧", "⟩")
        self.mentions = mentions = [self._mention(formula) for _, formula in models]
        said = [(mark, tree, "") for mark, each in enumerate(mentions) for tree in each.said]
        subjects = frozenset(mark for mark, each in enumerate(mentions) if each.subjects)
        for mark, each in enumerate(mentions):
            if any(tree.op == "follows" for tree in each.said) and is_qualified(text, mark):
                said += [(mark, Tree("unclear", [symbol(name)]), "") for name in each.subjects]
        for phrase in phrases(text, subjects, frozenset(mark for mark, each in enumerate(mentions) if each.law)):
            (start, end), plural = phrase.span, self._is_plural(phrase, text)
            words = re.sub(r"⟨(\d+)⟩", lambda mark: f"${latex_of(mentions[int(mark[1])].tokens)}$", text[start:end])
            words = re.sub(r"(,| and| with)+$", "", words).replace(" be ", " are " if plural else " is ")
            words = words if plural else words.replace("$ have ", "$ has ")
            said += [(phrase.marks[0], tree, words) for tree in self._said(phrase)]
            if phrase.whole:
                rest = rest[:start] + " " * (end - start) + rest[end:]
        if conditional := _CONDITIONAL.search(text):
            said += [
                (mark, Tree("unclear", [symbol(name)]), "") for mark in subjects for name in mentions[mark].subjects
            ]
        for mark, tree, words in said:
            model, formula = models[mark]
            if tree.op not in ("anew", "unclear", "count") and (conditional or model.role is Role.DENIED):
                trees = [Tree("unclear", [symbol(name)]) for name in sorted(tree.args[0].symbols)]
            else:
                trees = [tree]
            cue = Cue(words or f"${latex_of(self.tokens[formula])}$", formula.location)
            self.found.chance += [replace(model, tree=each, cue=cue) for each in trees]
        for step in steps:
            self._definition(step)
        return re.sub(r"⟨\d+⟩|\[ref\]", " ", rest)

    def _is_plural(self, phrase: Phrase, text: str) -> bool:
        names = [name for mark in phrase.marks for name in self.mentions[mark].subjects]
        entries = text[phrase.span[0] :].startswith(phrase.attributes.get("entries", "⟩"))
        return entries or len(names) > 1 or families.index_of(names[0]) == families.EVERY

    def _definition(self, step: Step) -> None:
        """A new definition ends what was said of a symbol, and one that is unread may say anything."""
        left = step.left.tree
        if left and left.op == "symbol" and not left.data.opaque and step.sign.text in ("=", ":=", r"\gets"):
            ops = ["anew"] * (step.role is Role.DEFINED) + ["unclear"] * (not step.right.tree)
            cue = Cue("", step.formula.location)
            self.found.chance += [Fact(Tree(op, [left], "defined"), cue, step.place, Role.DEFINED) for op in ops]

    def _law(self, tokens: Side) -> Tree:
        try:
            return laws.read(Parser(tokens, self.sides.notation, self.sides.habits), (0, len(tokens)))
        except Unread:
            return law("unread")

    def _names(self, parts: Sequence[Side], mention: _Mention) -> list[Symbol]:
        r"""The variables in a list. A family, such as `X_1, \dots, X_n` or `\{X_i\}`, is one."""
        listed = any(token.text == r"\dots" for part in parts for token in part)
        found = []
        for part in (each for some in parts for each in chains.split(some, {r"\dots"})[0] if each):
            closing = max((at for at, token in enumerate(part) if token.text in (")", r"\}")), default=0)
            enclosed = part[0].text in ("(", r"\{") and closing > 1
            tree = self.sides.tree(part[1:closing] if enclosed else part)
            if not tree or tree.op != "symbol" or tree.data.opaque:
                return []
            found.append(families.whole(tree.data) if listed or enclosed else tree.data)
            if listed and (last := families.index_of(tree.data)) and last[0].isalpha():
                mention.said.append(Tree("count", [symbol(found[-1]), families.as_tree(last)]))
        return list(dict.fromkeys(found))

    def _mention(self, formula: Formula) -> _Mention:
        tokens = tuple(self.tokens[formula])
        found, texts = _Mention(tokens), {token.text for token in tokens}
        if formula.damage or not texts or len(tokens) > 400:
            return found
        if texts.isdisjoint(chains.RELATIONS):
            if len(tokens) < 40 and not formula.environment:
                self.sides.begin(tokens)
                found.subjects = self._names(chains.split(tokens, {","})[0], found)
                found.law = named if not found.subjects and (named := self._law(tokens)).data.named else None
            return found
        may_name = "=" in texts and not texts.isdisjoint([r"\mathcal{N}", "N", r"\operatorname{Bernoulli}"])
        if formula.environment and texts.isdisjoint([r"\sim", r"\ne", r"\perp"]) and not may_name:
            return found
        self.sides.begin(tokens)
        for chain in (every := chains.chains(tokens, formula.environment)):
            names = self._names([*chain.subjects, chain.sides[0]], found)
            found.said += self._of_chain(chain, names, formula)
            if chain.signs[0].text == r"\sim" or (len(every) == 1 and chain.signs[0].text in (r"\in", ">", r"\ge")):
                found.subjects += names
        return found

    def _of_chain(self, chain: chains.Chain, names: list[Symbol], formula: Formula) -> Iterator[Tree]:
        sign, right = chain.signs[0].text, chain.sides[1]
        subjects = [*map(symbol, names)]
        if sign == r"\sim":
            if right and right[0].text == "_":  # a remark under the sign
                right = right[argument(right, 1)[1] :]
            named = self._law(right)
            remarks = " ".join(re.findall(r"\\(?:overset|stackrel|underset)(.*?)\\sim", _text(formula.tokens)))
            if re.search(r"approx|cdot|\{ ?(a|H_\S*) ?\}|asy", remarks) or len(chain.signs) > 1:
                named = law("unread")
            yield from (tree for each in subjects for tree in (Tree("anew", [each]), laws.of(each, named)))
            aside = laws.spelling([remarks, _text(chain.sides[1]), chain.after])
            if said := _INDEPENDENT.search(aside):
                yield from _independent(names, "independent" if said["only"] else "iid")
            if not names:
                yield from (Tree("unclear", [symbol(Symbol(t.text))]) for t in chain.sides[0] if letter_of(t.text))
        elif sign == r"\in" and right and right[0].text == r"\Delta":
            yield from (having("weights", each) for each in subjects)
        elif sign == r"\in" and not memberships.is_read_whole(right):
            yield from (Tree("unclear", [each]) for each in subjects)
        elif sign == r"\perp":
            others = self._names([chain.sides[-1]], _Mention(()))
            capitals = all(name.capital and not name.bold for name in (*names, *others))  # else it may be of vectors
            sure = len(chain.signs) == 2 and not right
            yield from [_apart([names, others])] * bool(
                names and others and (sure or (capitals and not chain.signs[1:]))
            )
        elif sign == r"\ne" and len(names) == 1 and (other := self.sides.tree(right)):
            yield Tree("distinct", [*subjects, other])
        elif sign in ("=", ":=") and (left := self.sides.tree(chain.sides[0])) and left.op == "symbol":
            named = self._law(right)
            yield from [Tree("names", [symbol(density_name(left.data)), named])] * named.data.named

    def _value(self, words: str) -> Tree | None:
        r"""The number that some words end with. Of `\sigma^2 < \infty` it is σ²."""
        if not (marks := marks_in(words)):
            last = words.split()[-1].lower()
            return number(Fraction({"zero": "0", "one": "1"}.get(last, last)))
        sides = map(self.sides.tree, chains.split(self.mentions[marks[0]].tokens, chains.RELATIONS)[0][:2])
        return next((tree for tree in sides if tree and not has_chance(tree)), None)

    def _moments(self, said: Mapping[str, str]) -> tuple[Tree | None, Tree | None]:
        values = {name: self._value(said[name]) for name in ("mean", "variance", "deviation") if name in said}
        deviation = values.get("deviation")
        variance = Tree("power", [deviation, _TWO]) if deviation else values.get("variance")
        return ZERO if "centred" in said else values.get("mean"), ONE if "unit" in said else variance

    def _named(self, said: Mapping[str, str]) -> Tree | None:
        """The law that some attributes name, which is unread if a parameter is missing."""
        mean, variance = self._moments(said)
        words = said.get("parameter") or said.get("bernoulli", "")
        parameter = self._value(words) if marks_in(words) else None
        if "formula" in said:
            return self.mentions[marks_in(said["formula"])[0]].law
        if "uniform" in said:
            tokens = self.mentions[marks_in(said["uniform"])[0]].tokens
            return self._law((tokens[0]._replace(text="U"), *tokens))
        if "exponential" in said and mean:
            parameter = Tree("div", [ONE, mean])
        parameters: dict[str, list[Tree | None]] = {
            "standard": [ZERO, ONE], "gaussian": [mean, variance], "bernoulli": [parameter], "rademacher": [],
            "exponential": [parameter],
        }  # fmt: skip
        for name in (name for name in parameters if name in said):
            known = [each for each in parameters[name] if each]
            family = "gaussian" if name == "standard" else name
            return law(family, *known) if len(known) == len(parameters[name]) else law("unread")
        return None

    def _said(self, phrase: Phrase) -> Iterator[Tree]:
        said, names = phrase.attributes, [name for mark in phrase.marks for name in self.mentions[mark].subjects]
        named, (mean, variance) = self._named(said), self._moments(said)
        together = "iid" if "iid" in said else "independent" if "independent" in said else ""
        arrays = "array" in said or any(name.bold for name in names)
        whole_arrays = "standard" in said and arrays and "entries" not in said
        entries = whole_arrays or "entries" in said
        of_entries = entries and (whole_arrays or together == "iid" or bool(together and named and named.data.named))
        random = named or mean or variance or together or not said.keys().isdisjoint(["scalar", "array", "random"])
        unread = ("mean" in said and not mean) or ("parameter" in said and not named) or (entries and not of_entries)
        for each in map(symbol, names):
            if phrase.introduces:
                yield Tree("anew", [each], "let" if not named else None)
            if not phrase.whole or unread:
                yield Tree("unclear", [each])
            if "weights" in said:
                yield having("weights", each)
            elif "fixed" in said and phrase.whole and not random:
                yield Tree("fixed", [each])
            if not random:
                continue
            its_law = named if named and (of_entries or not entries) else law("any")
            its_law = Tree("law", its_law.args, replace(its_law.data, entries=of_entries))
            yield Tree("follows", [each, its_law], "scalar" if "scalar" in said and not entries else None)
            if "nonnegative" in said and not entries:
                yield having("nonnegative", each)
            of = symbol(laws.entry_of(each.data)) if entries else each
            for op, value in (("mean", mean), ("variance", variance)) if not its_law.data.named else ():
                yield from [relation("=", Tree(op, [of], Over()), value)] if value else []
        if together and (whole_arrays or not entries):
            yield from _independent(names, together)
        if "apart" in said:
            others = [name for mark in marks_in(said["apart"]) for name in self.mentions[mark].subjects]
            yield from [_apart([names, others])] * bool(others)
        for pair in itertools.combinations(map(symbol, names), 2) if "uncorrelated" in said else ():
            yield relation("=", Tree("covariance", pair, Over()), ZERO)
        if "uncorrelated" in said and not names[1:]:
            yield Tree("unclear", [symbol(names[0])])


def _text(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def density_name(name: Symbol) -> Symbol:
    """`p(x)` and `p` name one law. `q(z|x)` is another than `q`."""
    tokens = name.tokens
    plain = "(" in tokens and {"|", r"\mid"}.isdisjoint(tokens)
    return Symbol("", after=(join(tokens[: tokens.index("(")] if plain else tokens),))


def _apart(rows: Sequence[Sequence[Symbol]]) -> Tree:
    """If only one has a running index, as in "each X_i is independent of Y", all of its family is meant."""
    running = [name for row in rows for name in row if families.is_running(name) and families.whole(name) != name]
    alone = len(running) == 1 and [families.whole(name) for row in rows for name in row].count(
        families.whole(running[0])
    ) == 1  # fmt: skip
    rows = [[families.whole(name) if alone and name in running else name for name in row] for row in rows]
    return Tree("apart", [Tree("row", [*map(symbol, row)]) for row in rows])


def _independent(names: Sequence[Symbol], how: str) -> Iterator[Tree]:
    """`how` is "iid" or "independent"."""
    running = [name for name in names if families.is_running(name)]
    if len({*map(families.whole, running)}) == len(running):
        yield from (Tree("copies", [symbol(families.whole(name))], how) for name in running)
    if names[1:]:
        yield _apart([[name] for name in names])
        yield from [Tree("copies", [*map(symbol, names)], how)] * (how == "iid" and not running)
