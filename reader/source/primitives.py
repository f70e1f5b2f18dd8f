"""Groups, modes, environments, loops and directives; and the table of all that the expander knows at the start."""

from __future__ import annotations

import re
from functools import lru_cache

from lemmata.reader.source import conditionals, definitions, inclusion
from lemmata.reader.source.document import DirectiveKind, Token
from lemmata.reader.source.expander import Expander, Handler, Meaning, Primitive
from lemmata.reader.source.files import Files
from lemmata.reader.source.lexer import lex
from lemmata.reader.source.macros import NO_VALUE, Macro, Parameter, list_items, read_arguments
from lemmata.reader.source.stream import DIRECTIVE, FAULT, PAR, Stream, is_command, placed, retext, spell
from lemmata.reader.source.vocabulary import (
    DISPLAYS,
    ENVIRONMENT_ARGUMENTS,
    HIDDEN,
    IGNORED,
    IGNORED_IN_MATH,
    SPACING,
    TEXT_BOXES,
    commands,
    environment_of,
)

_FRACTIONS = commands("frac dfrac tfrac cfrac binom dbinom tbinom overset underset stackrel")
_UNARY = TEXT_BOXES | commands(
    """sqrt hat widehat tilde widetilde bar overline underline vec dot ddot check breve mathbf mathrm mathsf mathcal
    mathbb mathit mathfrak mathscr boldsymbol bm pmb operatorname underbrace overbrace boxed ensuremath"""
)
_DIRECTIVE = re.compile(r"(given)\b:?\s*(?=\S)|(skip)\b|(?:context\s+(?:is\s+)?)?(complete)\b", re.IGNORECASE)
_DIMENSION = re.compile(r" ?=? ?[-+]? ?[0-9.]+ ?(pt|em|ex|in|cm|mm|bp|mu|fil+)( ?(plus|minus) ?-?[0-9.]+ ?\w\w)*")


def expand_paper(files: Files, *, math: bool = False) -> Expander:
    tex = Expander(files, dict(_TABLE), _resolve)
    inclusion.read_prelude(tex, "latex")
    tex.groups[0].math = math
    inclusion.read_file(tex, files.root, files.known[files.root])
    if tex.at_begin_document and not tex.finished:
        tex.preamble_start = None
        tex.run(tex.at_begin_document)
    return tex


@lru_cache(maxsize=4096)
def _resolve(text: str) -> Primitive | None:
    if text.startswith("\\begin{"):
        return Primitive(text, _begin)
    if text.startswith("\\end{"):
        return Primitive(text, _end)
    if text.startswith((FAULT, DIRECTIVE)):
        return Primitive(text, _fault if text[0] == FAULT else _directive)
    return conditionals.unknown_conditional(text)


def _fault(tex: Expander, token: Token) -> None:
    unclosed = "{" in token.text
    tex.note(token, token.text[1:].capitalize() + (", so a formula with it is not read." if tex.math else "."))
    tex.damage(token, "a brace is never closed" if unclosed else "a brace closes nothing")


def _directive(tex: Expander, token: Token) -> None:
    words = token.text[1:]
    if tex.in_style:
        return
    if tex.preamble_start is not None and not tex.documents:
        tex.at_begin_document.append(token)  # by then its macros are defined
        return
    match = _DIRECTIVE.match(words)
    if match is None:
        tex.note(token, f'"% lemmata: {words}" is not understood. Write "given ...", "skip" or "complete".')
        return
    kind: DirectiveKind = "given" if match[1] else "skip" if match[2] else "complete"
    rest = words[match.end() :]
    tokens = lex(rest, token.file, line=token.line, offset=token.start + match.end()) if kind == "given" else []
    tokens = [each for each in tokens if each.text[0] != DIRECTIVE]
    if tokens and not re.search(r"\$|\\[(\[]", rest) and re.search(r"[\\=<>^_≤≥∈]", rest):
        tokens = [retext(tokens[0], "$"), *tokens, retext(tokens[-1], "$")]
    typeset = tex.typeset(tokens)
    tex.directives.append((kind, typeset))
    tex.out.append(retext(token, f"{DIRECTIVE}{len(tex.directives) - 1}"))


def _open_brace(tex: Expander, token: Token) -> None:
    before = tex.out[-1].text if tex.out else ""
    if before == "*" and len(tex.out) > 1 and tex.out[-2].text == "\\tag":
        before = "\\tag"
    tex.open_group("{", False if before in TEXT_BOXES else True if before == "\\ensuremath" else None)
    tex.out.append(token)


def _close_brace(tex: Expander, token: Token) -> None:
    tex.close_group("{")
    tex.out.append(token)


def _dollar(tex: Expander, token: Token) -> None:
    tex.out.append(token)
    stack, opener = tex.stream.stack, "$"
    if tex.groups[-1].opener != "$" and stack and stack[-1].text == "$":
        opener = "$$"
        tex.out.append(stack.pop())
    if tex.groups[-1].opener in ("$", "$$"):
        tex.unwind(len(tex.groups) - 1)
    else:
        tex.open_group(opener, math=True)


def _math_delimiter(tex: Expander, token: Token) -> None:
    if token.text in ("\\[", "\\("):
        tex.open_group(token.text, math=True)
    else:
        tex.close_group("\\[" if token.text == "\\]" else "\\(")
    tex.out.append(token)


def _par(tex: Expander, token: Token) -> None:
    while tex.groups[-1].opener in ("$", "$$", "\\(", "\\["):
        tex.unwind(len(tex.groups) - 1)
    tex.out.append(token)


def _semisimple_group(tex: Expander, token: Token) -> None:
    if token.text == "\\begingroup":
        tex.open_group("\\begingroup")
    else:
        tex.close_group("\\begingroup")


def _computed_environment(tex: Expander, token: Token) -> None:
    name = tex.word()
    tex.stream.push([retext(token, f"{token.text}{{{name}}}")])


def _begin(tex: Expander, token: Token) -> None:
    name, stream = environment_of(token.text), tex.stream
    if name == "document":
        _begin_document(tex)
        return
    if name in HIDDEN or name in tex.hidden:
        _skip_environment(tex, token)
        return
    if name in ENVIRONMENT_ARGUMENTS and (name in DISPLAYS or not tex.math):
        stream.drop("m" if token.text == "\\begin{tabular*}" else "")
        stream.drop(ENVIRONMENT_ARGUMENTS[name])
    tex.open_group(name, True if name in DISPLAYS or name == "math" else None)
    tex.out.append(token)
    if name == "empheq":
        if re.search(r"(left|right) ?= ?(?!\{?\\empheq\w+ ?\}?(,|$))", spell(stream.optional() or ())):
            tex.damage(token, "part of it stands in the options of empheq")
        stream.drop("m")
    elif name == "restatable":
        _restatable(tex, token)
    elif parameters := tex.theorem_parameters.get(token.text[7:-1]):
        _gather_title(tex, token, parameters)


def _gather_title(tex: Expander, token: Token, parameters: tuple[Parameter, ...]) -> None:
    title: list[Token] = []
    for argument in read_arguments(parameters, tex.stream, token) or ():
        title += [each for each in argument if each.text != NO_VALUE] + placed(" ", token)
    tex.stream.push([*placed("[{", token), *title, *placed("}]", token)])


def _restatable(tex: Expander, token: Token) -> None:
    r"""Leave `{kind}{command}[title]` for the outline. The command repeats the statement, so it only points back."""
    title, kind, command = tex.stream.optional() or [], tex.stream.word(), tex.stream.word()
    pointer = Macro((Parameter("flag", ("*",)),), ("\\restated", "{", *command, "}"))
    definitions.install(tex, "\\" + command, pointer, everywhere=True)
    tex.stream.push([*placed(f"{{{kind}}}{{{command}}}[{{", token), *title, *placed("}]", token)])


def _begin_document(tex: Expander) -> None:
    if tex.in_style:
        return
    start = tex.preamble_start if tex.documents else 0
    del tex.out[len(tex.out) if start is None else start :]
    if not tex.documents:
        del tex.groups[1:]
    tex.documents += 1
    tex.preamble_start = None
    tex.stream.push(tex.at_begin_document)
    tex.at_begin_document = []


def _end(tex: Expander, token: Token) -> None:
    name = environment_of(token.text)
    if name == "document":
        if any(each.text in ("\\input", "\\include") for each in tex.stream.stack):
            tex.note(token, "The document ends here, so the files that are included after it are not read.")
        tex.stream.stack.clear()
        if not tex.in_style:
            tex.documents -= 1
            tex.finished = tex.documents <= 0
    elif name not in HIDDEN and name not in tex.hidden:
        tex.close_group(name)
        tex.out.append(token)


def _skip_environment(tex: Expander, token: Token) -> None:
    closer, stack, depth = "\\end" + token.text[6:], tex.stream.stack, 0
    if tex.math:
        tex.damage(token, f"it holds a {environment_of(token.text)} environment")
    for index in tex.stream.search():
        text = stack[index].text
        if len(text) == 1:
            continue
        depth += (text == token.text and "picture" in text) - (text == closer)
        if depth < 0 or (isinstance(meaning := tex.table.get(text), Macro) and closer in meaning.body):
            del stack[index + 1 :]
            return
    tex.stream.failed(len(stack))
    tex.note(token, f"{token.text} is never closed, so its paragraph is left out.")
    while stack and stack[-1].text not in (PAR, "\\end{document}"):
        stack.pop()


def _ignore(tex: Expander, token: Token) -> None:
    if tex.math and token.text not in IGNORED_IN_MATH:
        tex.out.append(token)
    else:
        tex.stream.drop(IGNORED[token.text])


def _space(tex: Expander, token: Token) -> None:
    stream = tex.stream
    match = None if token.text in SPACING else _DIMENSION.match("".join(t.text[0] for t in stream.stack[:-40:-1]))
    if not tex.math:
        stream.drop(SPACING.get(token.text, ""))
        token = retext(token, " ")
    elif match:  # its digits would pass for mathematics
        token = retext(token, "\\!" if "-" in match[0] else "\\quad" if token.text == "\\hskip" else "\\,")
    if match:
        del stream.stack[-match.end() :]
    tex.out.append(token)


def _keep_arguments_whole(tex: Expander, token: Token) -> None:
    r"""In `\frac\a\b`, all that `\a` expands to is the numerator, so it needs braces once it is expanded."""
    tex.out.append(token)
    stream = tex.stream
    index: int | None = len(stream.stack)
    for _ in range(2 if token.text in _FRACTIONS else 1):
        if index is None or (index := stream.after_spaces(index - 1)) < 0:
            return
        argument = stream.stack[index]
        meaning = tex.table.get(argument.text)
        if isinstance(meaning, Macro) and not meaning.parameters:
            stream.stack[index : index + 1] = [retext(argument, "}"), argument, retext(argument, "{")]
        elif argument.text == "{" and token.text in _FRACTIONS:
            index = stream.group_end(index)


def _expandafter(tex: Expander, token: Token) -> None:
    first, second = tex.stream.pop(), tex.stream.pop()
    if second and not tex.expand(second):
        tex.stream.push([second])
    tex.stream.push([first] if first else [])


def _csname(tex: Expander, token: Token) -> None:
    name = "\\"
    while (part := tex.next_unexpandable()) and len(part.text) == 1 and part.text not in "${}" and len(name) < 200:
        name += part.text
    if part is None or part.text != "\\endcsname" or name == "\\":
        tex.stream.push([part] if part and part.text != "\\endcsname" else [])
        tex.damage(token, "a command's name could not be worked out")
        return
    bare = name[4:] if name.startswith("\\end") else name[1:]
    if bare.rstrip("*") in DISPLAYS:
        name = f"\\end{{{bare}}}" if name.startswith("\\end") else f"\\begin{{{bare}}}"
    tex.named.add(name)
    end = max(token.end, part.end) if part.file == token.file else token.end
    tex.stream.push([token._replace(text=name, end=end)])


def _string(tex: Expander, token: Token) -> None:
    tokens = tex.stream.argument() or []
    characters = [retext(each, part) for each in tokens for part in each.text if each.text >= " "]
    if tex.charge(token, len(characters)):
        tex.stream.push([each for each in characters if each.text not in "{}"])


def _change_case(tex: Expander, token: Token) -> None:
    change = str.upper if "upper" in token.text.lower() else str.lower
    tokens = tex.stream.argument() or []
    tex.stream.push([retext(t, change(t.text)) if len(t.text) == 1 and t.text.isascii() else t for t in tokens])


def _loop(tex: Expander, token: Token) -> None:
    r"""`\foreach`, `\@for`, `\@tfor` and `\forcsvlist`, with which authors define whole alphabets."""
    stream, over_macro = tex.stream, token.text == "\\forcsvlist"
    variable = stream.argument() or []
    if over_macro:
        values = stream.argument()
    elif token.text == "\\foreach":
        values = stream.argument() if stream.accept("i") and stream.accept("n") else None
    else:
        values = stream.until(["\\do"]) if stream.accept(":") and stream.accept("=") else None
    body = [] if over_macro else stream.argument()
    if values is None or body is None or not variable or not is_command(variable[0].text):
        tex.damage(token, f"the loop {token.text} is not understood")
        return
    if token.text == "\\@tfor":
        items = list(iter(Stream(values).argument, None))
    else:
        items = list_items(tex.expanded(values) if len(values) == 1 else values)
    if tex.charge(token, len(items) * (len(body) + len(variable) + 4)):
        lead = variable if over_macro else [retext(token, "\\def"), *variable]
        for item in reversed(items):
            stream.push([*lead, retext(token, "{"), *item, retext(token, "}"), *body])


def _title(tex: Expander, token: Token) -> None:
    tex.stream.drop("o")
    title = tex.stream.argument() or []
    if not (tex.in_style or tex.title):
        tex.title = tex.typeset(title)


def _at_begin_document(tex: Expander, token: Token) -> None:
    code = tex.stream.argument() or []
    if tex.in_style or tex.preamble_start is None:
        tex.stream.push(code)
    else:
        tex.at_begin_document += code


def _skip_expl3(tex: Expander, token: Token) -> None:
    code = tex.stream.until(["\\ExplSyntaxOff"]) or []
    for index, each in enumerate(code):
        if each.text.endswith(("DocumentCommand", "newcommand")):
            definitions.install(tex, Stream(code[index + 1 : index + 6]).word(), None)


_HANDLERS: dict[Handler, frozenset[str]] = {
    _open_brace: frozenset("{"),
    _close_brace: frozenset("}"),
    _dollar: frozenset("$"),
    _math_delimiter: commands("[ ] ( )"),
    _par: frozenset([PAR]),
    _semisimple_group: commands("begingroup endgroup"),
    _computed_environment: commands("begin end"),
    _ignore: frozenset(IGNORED),
    _space: frozenset(SPACING)
    | commands("vskip hskip kern mkern mskip parindent parskip itemsep tabcolsep baselineskip"),
    _keep_arguments_whole: _FRACTIONS | _UNARY,
    _change_case: commands("uppercase lowercase MakeUppercase MakeLowercase"),
    _loop: commands("foreach @for @tfor forcsvlist"),
    _title: commands("title icmltitle aistatstitle"),
    _at_begin_document: commands("AtBeginDocument"),
    _skip_expl3: commands("ExplSyntaxOn"),
}
_PRIMITIVES = [
    *(Primitive(name, run) for run, names in _HANDLERS.items() for name in names),
    Primitive("\\expandafter", _expandafter, expands=True),
    Primitive("\\csname", _csname, expands=True),
    Primitive("\\string", _string, expands=True),
    Primitive("\\detokenize", _string, expands=True),
    *definitions.PRIMITIVES,
    *conditionals.PRIMITIVES,
    *inclusion.PRIMITIVES,
]
_TABLE: dict[str, Meaning] = {primitive.name: primitive for primitive in _PRIMITIVES}
