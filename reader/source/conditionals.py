"""Conditionals. Both branches of one that cannot be decided are read, and a formula with it is marked as damaged."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence

from lemmata.reader.source.definitions import UNDEFINED, install, is_defined
from lemmata.reader.source.document import Token
from lemmata.reader.source.expander import Expander, Handler, Meaning, Primitive
from lemmata.reader.source.macros import NO_VALUE, TRUE, Macro
from lemmata.reader.source.stream import DAMAGE, Stream, is_command, placed, retext, spell
from lemmata.reader.source.vocabulary import commands

Test = Callable[[Expander], bool | None]

_RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_COUNTING = commands("newcount advance newcounter setcounter addtocounter stepcounter refstepcounter")
_DIGITS = frozenset("0123456789")
# These start with "if", and have no `\fi`.
_NO_FI = re.compile(r"\\if(f|thenelse|(str|num|dim|def|cs|undef|bool|toggle|blank|empty|mt|not|in|is|list).*)")


def _undecided(tex: Expander, token: Token) -> None:
    tex.damage(token, f"the conditional {token.text} could not be decided")
    if tex.preamble_start is None and not tex.math:
        tex.note(token, f"{token.text} could not be decided, so both of its branches are read.")


def _skip_branch(tex: Expander, token: Token, ends: tuple[str, ...]) -> str:
    """Pass over text up to one of `ends` at this level, and say which it was."""
    stack, depth = tex.stream.stack, 0
    for index in tex.stream.search():
        text = stack[index].text
        if len(text) < 3 or not isinstance(meaning := tex.table.get(text) or unknown_conditional(text), Primitive):
            continue
        if isinstance(meaning.run, _Conditional) or meaning.name == "\\ifcase":
            depth += index + 1 == len(stack) or stack[index + 1].text != "\\newif"
        elif not depth and meaning.name in ends:
            del stack[index:]
            return meaning.name
        elif meaning.name == "\\fi":
            depth -= 1
    tex.stream.failed(len(stack))
    tex.note(token, f"{token.text} has no \\fi, so the text after it is read.")
    tex.damage(token, f"{token.text} has no \\fi")
    return "\\fi"


class _Conditional:
    r"""A test that is followed by `... \else ... \fi`."""

    def __init__(self, test: Test) -> None:
        self.test = test

    def __call__(self, tex: Expander, token: Token, negated: bool = False) -> None:
        value = self.test(tex)
        if value is None:
            _undecided(tex, token)
            tex.conditions.append(False)
        elif value != negated or _skip_branch(tex, token, ("\\else", "\\fi")) == "\\else":
            tex.conditions.append(True)


_UNKNOWN = _Conditional(lambda tex: None)


def unknown_conditional(text: str) -> Primitive | None:
    r"""A switch such as `\ifpdf`, from a package that is not at hand."""
    if text.startswith("\\if") and not _NO_FI.fullmatch(text):
        return Primitive(text, _UNKNOWN, expands=True)
    return None


def _else(tex: Expander, token: Token) -> None:
    if tex.conditions and tex.conditions[-1]:
        _skip_branch(tex, token, ("\\fi",))
        tex.conditions.pop()
    else:
        tex.damage(token, "a conditional could not be decided")


def _fi(tex: Expander, token: Token) -> None:
    if not (tex.conditions and tex.conditions.pop()):
        tex.damage(token, "a conditional could not be decided")


def _unless(tex: Expander, token: Token) -> None:
    meaning = tex.table.get(tex.stream.peek())
    if (
        isinstance(meaning, Primitive)
        and isinstance(meaning.run, _Conditional)
        and tex.stream.accept(tex.stream.peek())
    ):
        meaning.run(tex, token, negated=True)


def _ifcase(tex: Expander, token: Token) -> None:
    case = _number(tex)
    if case is None:
        _UNKNOWN(tex, token)
        return
    end = "\\or"
    while case and end == "\\or":
        end = _skip_branch(tex, token, ("\\or", "\\else", "\\fi"))
        case -= 1
    if end != "\\fi":
        tex.conditions.append(True)


def _number(tex: Expander) -> int | None:
    digits = ""
    while len(digits) < 12 and not (digits and tex.stream.peek() in ("\\else", "\\fi")):
        token = tex.next_unexpandable()
        if token is None or (token.text == " " and digits):
            break
        if not digits and (token.text == "\\value" or token.text in tex.counts):
            return tex.counts.get(tex.word() if token.text == "\\value" else token.text)
        if token.text in _DIGITS or (token.text == "-" and not digits):
            digits += token.text
        elif token.text != " ":
            tex.stream.push([token])
            break
    return int(digits) if digits.strip("-") else None


def _count(tex: Expander, token: Token) -> None:
    """Follow a counter for as long as it is only set to numbers."""
    name = tex.word()
    tex.counts.pop(name, None)
    if token.text == "\\newcount":
        tex.counts[name] = 0
        install(tex, name, Primitive(name, _assign))
    elif token.text == "\\newcounter" and tex.stream.optional() is None:
        tex.counts[name] = 0
    elif token.text in ("\\setcounter", "\\addtocounter"):
        value = tex.word()
        if token.text == "\\setcounter" and re.fullmatch("-?[0-9]{1,9}", value) and not tex.in_doubt:
            tex.counts[name] = int(value)


def _assign(tex: Expander, token: Token) -> None:
    if not (tex.stream.accept("=") or tex.stream.peek() in _DIGITS):
        tex.out.append(token)
    elif (value := _number(tex)) is None or tex.in_doubt:
        tex.counts.pop(token.text, None)
    else:
        tex.counts[token.text] = value


def _ifnum(tex: Expander) -> bool | None:
    left = _number(tex)
    sign = tex.stream.peek()
    if left is None or sign not in _RELATIONS:
        return None
    tex.stream.accept(sign)
    right = _number(tex)
    return None if right is None else bool(_RELATIONS[sign](left, right))


def _ifodd(tex: Expander) -> bool | None:
    number = _number(tex)
    return None if number is None else number % 2 == 1


def _is_known(tex: Expander, name: str) -> bool:
    return name in tex.table or name in tex.named


def _identity(tex: Expander, name: str) -> Meaning | str:
    meaning = tex.table.get(name)
    if meaning is None:
        return "\\relax" if name in tex.named and not is_defined(tex, name) else name
    return meaning.name if isinstance(meaning, Primitive) else meaning


def _ifx(tex: Expander) -> bool | None:
    first, second = tex.stream.pop(), tex.stream.pop()
    if first is None or second is None:
        return None
    if first.text in UNDEFINED or second.text in UNDEFINED:
        return not (is_defined(tex, first.text) or is_defined(tex, second.text))
    if any("@" in token.text[1:] and not _is_known(tex, token.text) for token in (first, second)):
        return None
    return _identity(tex, first.text) == _identity(tex, second.text)


def _if(tex: Expander) -> bool | None:
    first, second = tex.next_unexpandable(), tex.next_unexpandable()
    if first is None or second is None:
        return None
    return first.text == second.text or (is_command(first.text) and is_command(second.text))


def _ifdefined(tex: Expander) -> bool | None:
    token = tex.stream.pop()
    return token and is_defined(tex, token.text)


def _ifcsname(tex: Expander) -> bool | None:
    return is_defined(tex, "\\" + spell(tex.expanded(tex.stream.until(["\\endcsname"]) or ())))


def _switch(tex: Expander, name: str) -> bool | None:
    meaning = tex.table.get(f"\\if{name}")
    return {"\\iftrue": True, "\\iffalse": False}.get(meaning.name) if isinstance(meaning, Primitive) else None


def _ifthen(tex: Expander, tokens: Sequence[Token]) -> bool | None:
    r"""The test of `\ifthenelse`, whose `\AND` and `\OR` act from left to right. Parentheses are not followed."""
    stream, value, connective = Stream(tokens), False, "\\or"
    while True:
        negated = stream.accept("\\NOT") or stream.accept("\\not")
        term = _ifthen_term(tex, stream)
        if term is None:
            return None
        value = (value or term != negated) if connective == "\\or" else (value and term != negated)
        connective = stream.word().lower()
        if connective not in ("\\or", "\\and"):
            return None if connective else value


def _ifthen_term(tex: Expander, stream: Stream) -> bool | None:
    def text() -> str:
        return spell(tex.expanded(stream.argument() or ()))

    if stream.accept("\\equal"):
        return text() == text()
    if stream.accept("\\boolean"):
        name = text()
        return tex.math if name == "mmode" else _switch(tex, name)
    if stream.accept("\\isempty"):
        return not stream.word()
    if stream.accept("\\isundefined"):
        return not is_defined(tex, stream.word())
    match = re.fullmatch(r"(-?[0-9]{1,9}) *([<=>]) *(-?[0-9]{1,9})", spell(tex.expanded(stream.take(0))))
    return match and bool(_RELATIONS[match[2]](int(match[1]), int(match[3])))


def _chooses(test: Test, branches: str = "TF") -> Handler:
    """A test that is followed by its branches as arguments."""

    def choose(tex: Expander, token: Token) -> None:
        value = test(tex)
        given = {branch: tex.stream.argument() or [] for branch in branches}
        if value is None:
            doubt = [retext(token, f"{DAMAGE}the conditional {token.text} could not be decided")]
            _undecided(tex, token)
            both = [*given.get("T", ()), *doubt, *given.get("F", ())]
            tex.stream.push([*placed(["\\if@undecided"], token), *both, *placed(["\\fi"], token)])
        else:
            tex.stream.push(given.get("T" if value else "F", []))

    return choose


def _ifnextchar(tex: Expander, token: Token) -> None:
    wanted = "*" if token.text == "\\@ifstar" else tex.stream.word() or "{"
    present, absent = tex.stream.argument() or [], tex.stream.argument() or []
    found = (
        tex.stream.accept("*") if token.text == "\\@ifstar" else tex.stream.peek() == wanted.replace("\\bgroup", "{")
    )
    tex.stream.skip_spaces()
    tex.stream.push(present if found else absent)


def _is_empty_macro(tex: Expander) -> bool:
    meaning = tex.table.get(tex.stream.word())
    return isinstance(meaning, Macro) and not meaning.body


def _negation(test: Test) -> Test:
    return lambda tex: None if (value := test(tex)) is None else not value


_TESTS: dict[str, Test] = {
    "iftrue": lambda tex: True,
    "iffalse ifvmode ifxetex ifluatex ifXeTeX ifLuaTeX if@twocolumn if@compatibility": lambda tex: False,
    "ifpdf ifPDFTeX": lambda tex: True,
    "ifmmode": lambda tex: tex.math,
    "ifdim ifinner if@undecided": lambda tex: None,
    "ifx": _ifx,
    "if": _if,
    "ifnum": _ifnum,
    "ifodd": _ifodd,
    "ifdefined": _ifdefined,
    "ifcsname": _ifcsname,
}
_CHOICES: dict[str, Test] = {
    "ifthenelse": lambda tex: _ifthen(tex, tex.stream.argument() or ()),
    "iftoggle": lambda tex: _switch(tex, "toggle:" + tex.word()),
    "nottoggle": _negation(lambda tex: _switch(tex, "toggle:" + tex.word())),
    "ifbool": lambda tex: _switch(tex, tex.word()),
    "notbool": _negation(lambda tex: _switch(tex, tex.word())),
    "ifblank ifstrempty ifempty @ifempty @ifmtarg": lambda tex: not tex.stream.word(),
    "notblank": lambda tex: bool(tex.stream.word()),
    "ifstrequal": lambda tex: tex.stream.word() == tex.stream.word(),
    "IfEq IfStrEq ifnumequal ifdefstring": lambda tex: tex.word() == tex.word(),
    "ifdefempty": _is_empty_macro,
    "ifdef": lambda tex: is_defined(tex, tex.stream.word()),
    "ifundef": lambda tex: not is_defined(tex, tex.stream.word()),
    "ifcsdef": lambda tex: is_defined(tex, "\\" + tex.word()),
    "@ifundefined ifcsundef": lambda tex: not is_defined(tex, "\\" + tex.word()),
    "@ifpackageloaded @ifclassloaded IfPackageLoadedTF": lambda tex: tex.word() in tex.packages,
    "TextOrMath": lambda tex: not tex.math,
}
_XPARSE_TESTS: dict[str, Test] = {
    "IfBoolean": lambda tex: tex.stream.word() == TRUE,
    "IfNoValue": lambda tex: tex.stream.word() == NO_VALUE,
    "IfValue": lambda tex: tex.stream.word() != NO_VALUE,
    "IfBlank": lambda tex: not tex.stream.word(),
}
_EXPANDABLE: dict[str, Handler] = {
    **{words: _Conditional(test) for words, test in _TESTS.items()},
    **{words: _chooses(test) for words, test in _CHOICES.items()},
    **{name + given: _chooses(test, given) for name, test in _XPARSE_TESTS.items() for given in ("TF", "T", "F")},
    "else or": _else,
    "fi": _fi,
    "unless": _unless,
    "ifcase": _ifcase,
}
PRIMITIVES = [
    *(Primitive(name, run, expands=True) for words, run in _EXPANDABLE.items() for name in commands(words)),
    *(Primitive(name, _ifnextchar) for name in commands("@ifstar @ifnextchar kernel@ifnextchar")),
    *(Primitive(name, _count) for name in _COUNTING),
]
