"""The commands that define macros and environments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lemmata.reader.source.document import Token
from lemmata.reader.source.expander import Expander, Handler, Meaning, Primitive
from lemmata.reader.source.macros import (
    MANDATORY,
    Body,
    Macro,
    Parameter,
    compile_body,
    count_arguments,
    tex_parameters,
    xparse_parameters,
)
from lemmata.reader.source.stream import DAMAGE, FAULT, is_command, spell
from lemmata.reader.source.vocabulary import (
    DISPLAYS,
    FLOATS,
    HIDDEN,
    KEPT_FROM_STYLES,
    LISTS,
    PROTECTED,
    STANDARD,
    block_kind,
    commands,
    environment_of,
    heading_kind,
)

UNDEFINED = commands("undefined @undefined UNDEFINED undef @undef")
_DELIMITERS = commands("[ ] ( )")
_KEPT_ENVIRONMENTS = DISPLAYS | FLOATS | LISTS | {"document", "abstract", "subequations", "thebibliography"}
_INNER_MATH = {"array", "cases", "aligned", "split", "matrix", "pmatrix", "bmatrix", "vmatrix", "Bmatrix", "Vmatrix"}
_LONGEST_PARAMETER_TEXT = 100


def write(tex: Expander, token: Token) -> None:
    tex.out.append(token)


def install(tex: Expander, name: str, meaning: Meaning | None, *, everywhere: bool = False) -> None:
    """Define a name, unless that would hide the paper's structure from the reader."""
    old = tex.table.get(name)
    kept = name in PROTECTED or not is_command(name) or (tex.in_style and name in KEPT_FROM_STYLES)
    if name in _DELIMITERS and isinstance(meaning, Macro):
        kept = bool(meaning.internals) or "$" in meaning.body
    if kept and not tex.in_prelude:
        tex.is_global = False
        return
    if isinstance(meaning, Macro) and tex.in_prelude:
        meaning = replace(meaning, builtin=True)
    elif tex.in_doubt and (_is_authors(old) or name in STANDARD) and meaning != old:
        doubt = f"{DAMAGE}the definition of {name} depends on a conditional that could not be decided"
        meaning = replace(meaning, body=(doubt, *meaning.body)) if isinstance(meaning, Macro) else Macro((), (doubt,))
    tex.define(name, meaning, everywhere=everywhere)


def is_defined(tex: Expander, name: str) -> bool:
    meaning = tex.table.get(name)
    if isinstance(meaning, Primitive):
        return meaning.name != "\\relax" or name == "\\relax"
    return meaning is not None or name in PROTECTED or name in STANDARD or not is_command(name)


def _is_authors(meaning: Meaning | None) -> bool:
    return isinstance(meaning, Macro) and not meaning.builtin


def _declare(tex: Expander, token: Token, name: str, macro: Macro) -> None:
    r"""As in LaTeX, `\newcommand` and `\providecommand` leave a definition that is already there."""
    old, how = tex.table.get(name), token.text.lower()
    if how.startswith("\\provide") and is_defined(tex, name):
        return
    if how.startswith("\\new") and _is_authors(old) and old != macro and not tex.in_doubt:
        tex.note(token, f"{name} is already defined. As in LaTeX, the first definition stays.")
        return
    install(tex, name, macro)


def _name(tex: Expander) -> str:
    tokens = [token for token in tex.stream.argument() or () if token.text != " "]
    if tokens and tokens[0].text == "\\csname":
        tokens = tex.expanded(tokens)
    return tokens[0].text if tokens else ""


def _body(tex: Expander) -> list[Token]:
    tokens = tex.stream.argument() or []
    for fault in [token for token in tokens if token.text[0] == FAULT]:
        tex.note(fault, f"In a definition, {fault.text[1:]}, so no formula with that macro is read.")
    return tokens


def _latex_parameters(tex: Expander) -> tuple[Parameter, ...]:
    digit = spell(tex.stream.optional() or ())
    count = int(digit) if len(digit) == 1 and digit in "123456789" else 0
    default = tex.stream.optional()
    if default is None or not count:
        return (MANDATORY,) * count
    return (Parameter("optional", ("[", "]"), tuple(token.text for token in default)), *(MANDATORY,) * (count - 1))


def _newcommand(tex: Expander, token: Token) -> None:
    tex.stream.accept("*")
    name, parameters = _name(tex), _latex_parameters(tex)
    _declare(tex, token, name, Macro(parameters, compile_body(_body(tex), len(parameters))))


def _document_command(tex: Expander, token: Token) -> None:
    name, parameters, body = _name(tex), xparse_parameters(tex.stream.argument() or ()), _body(tex)
    if parameters is None:
        install(tex, name, Macro((), (f"{DAMAGE}the arguments of {name} are not understood",)))
    else:
        _declare(tex, token, name, Macro(parameters, compile_body(body, count_arguments(parameters))))


def _def(tex: Expander, token: Token) -> None:
    stream = tex.stream
    stream.skip_spaces()
    name = stream.pop()
    ahead = [each.text for each in reversed(stream.stack[-_LONGEST_PARAMETER_TEXT:])]
    if name is None or "{" not in ahead or "}" in ahead[: ahead.index("{")]:
        return
    parameters = tex_parameters(stream.take(len(stream.stack) - ahead.index("{")))
    body = _body(tex)
    if token.text.endswith(("edef", "xdef")):
        body = tex.expanded(body)
    macro = Macro(parameters, compile_body(body, count_arguments(parameters)))
    install(tex, name.text, macro, everywhere=token.text.endswith(("gdef", "xdef")))


def _let(tex: Expander, token: Token) -> None:
    if token.text == "\\let":
        name = tex.stream.pop()
        tex.stream.accept("=")
        tex.stream.skip_spaces()
        source = tex.stream.pop()
        target, original = name.text if name else "", source.text if source else ""
    else:
        target, original = _name(tex), _name(tex)
    meaning = tex.table.get(original) or tex.resolve(original) or Primitive(original, write)
    install(tex, target, meaning if original and original not in UNDEFINED else None)


def _global(tex: Expander, token: Token) -> None:
    following = tex.stream.peek()
    tex.is_global = following.endswith(("def", "let")) or following in ("\\long", "\\expandafter")


def _math_operator(tex: Expander, token: Token) -> None:
    tex.stream.accept("*")
    name = _name(tex)
    install(tex, name, Macro((), ("\\operatorname", "{", *compile_body(_body(tex), 0), "}")))


def _paired_delimiter(tex: Expander, token: Token) -> None:
    r"""The pair gets `\left` and `\right` whatever its size, since they show which bar opens and which closes."""
    name = _name(tex)
    extended, framed = "X" in token.text, token.text.endswith("PP")
    count = len(_latex_parameters(tex)) if extended else 1

    def piece() -> Body:
        return tuple(part + 2 if isinstance(part, int) else part for part in compile_body(_body(tex), count))

    before = piece() if framed else ()
    left, right = (tuple(part for part in piece() if part != " ") or (".",) for _ in range(2))
    after = piece() if framed else ()
    inside = piece() if extended else (2,)
    if len(left) == len(right) == 1:
        left, right = ("\\left", *left), ("\\right", *right)
    parameters = (Parameter("flag", ("*",)), Parameter("optional", ("[", "]")), *(MANDATORY,) * count)
    install(tex, name, Macro(parameters, (*before, *left, *inside, *right, *after)))


def _newenvironment(tex: Expander, token: Token) -> None:
    tex.stream.accept("*")
    name = tex.word()
    opener, closer = f"\\begin{{{name}}}", f"\\end{{{name}}}"
    collects = token.text.endswith("Environ")
    if "Document" in token.text:
        parameters = xparse_parameters(tex.stream.argument() or (), closer)
    else:
        parameters = _latex_parameters(tex)
    first, last = _body(tex), [] if collects else _body(tex)
    if parameters is None or name.rstrip("*") in _KEPT_ENVIRONMENTS or name in _INNER_MATH:
        return
    count = count_arguments(parameters)
    before, after = _spelled_out(compile_body(first, count), compile_body(last, count))
    if collects:
        parameters = (*parameters, Parameter("until", (closer,)))
        before = tuple(count if part == "\\BODY" else part for part in before)
    if parameters and parameters[-1].marks == (closer,):
        install(tex, opener, Macro(parameters, ("\\begingroup", *before, *after, "\\endgroup")))
    elif (block_kind(name) or heading_kind(_words(first))) and not _opens_block(tex, before):
        # Its code only sets a heading, so the environment itself is the block, and its arguments are the title.
        tex.theorems[name.rstrip("*")], tex.theorem_parameters[name] = _words(first), parameters
        tex.define(opener, None)
        tex.define(closer, None)
    elif not (Macro((), before + after).internals or (tex.in_style and not _opens_block(tex, before, _INNER_MATH))):
        ending = ("\\def", closer, "{", *after, "\\endgroup", "}")  # xparse lets it use the arguments
        install(tex, opener, Macro(parameters, ("\\begingroup", *ending, *before)))


def _words(tokens: Sequence[Token]) -> str:
    r"""The text in a piece of code, with `\proofname` as "proof"."""
    texts = (token.text for token in tokens)
    return "".join(text if len(text) == 1 else f" {text[1:-4]} " if text.endswith("name") else " " for text in texts)


def _spelled_out(before: Body, after: Body) -> tuple[Body, Body]:
    r"""A definition may write `\align` and `\endalign` for `\begin{align}` and `\end{align}`."""
    names = {part[4:] for part in after if isinstance(part, str) and part.startswith("\\end") and part[1:].isalpha()}
    spelled: dict[str | int, str] = {}
    for name in names:
        if "\\" + name in before and (name in DISPLAYS | HIDDEN | _INNER_MATH or block_kind(name)):
            spelled |= {"\\" + name: f"\\begin{{{name}}}", "\\end" + name: f"\\end{{{name}}}"}
    return tuple(spelled.get(part, part) for part in before), tuple(spelled.get(part, part) for part in after)


def _opens_block(tex: Expander, code: Body, others: set[str] | None = None) -> bool:
    opened = {environment_of(part) for part in code if isinstance(part, str) and part.startswith("\\begin{")}
    known = DISPLAYS | HIDDEN | LISTS - {"list"} | tex.theorems.keys() | (others or set())
    return "\\[" in code or "$" in code[-1:] or any(name in known or block_kind(name) for name in opened)


def _newtheorem(tex: Expander, token: Token) -> None:
    stream = tex.stream
    stream.drop("so")
    name = stream.word().rstrip("*")
    stream.drop("o")
    tex.theorems[name] = _words(tex.expanded(stream.argument() or ()))
    stream.drop({"\\spnewtheorem": "omm", "\\newtcbtheorem": "mm"}.get(token.text, "o"))
    if token.text == "\\newtcbtheorem":
        tex.theorem_parameters[name] = (Parameter("optional", ("[", "]")), MANDATORY, MANDATORY)


def _declaretheorem(tex: Expander, token: Token) -> None:
    options = spell(tex.stream.optional() or ())
    names = tex.stream.word()
    options += "," + spell(tex.stream.optional() or ())
    settings = {key.strip(): value for key, _, value in (option.partition("=") for option in options.split(","))}
    for name in names.split(","):
        tex.theorems[name.strip().rstrip("*")] = settings.get("name") or settings.get("title") or name


def _newif(tex: Expander, token: Token) -> None:
    name = tex.stream.word()[3:] if token.text == "\\newif" else _switch_name(tex, token)
    if token.text.startswith("\\provide") and f"\\if{name}" in tex.table:
        return
    tex.define(f"\\if{name}", tex.table.get("\\iffalse"))
    for value in ("true", "false"):
        install(tex, f"\\{name}{value}", Macro((), ("\\setboolean", "{", *name, "}", "{", *value, "}")))


def _setboolean(tex: Expander, token: Token) -> None:
    name = _switch_name(tex, token)
    value = next((word for word in ("true", "false") if token.text.endswith(word)), "") or tex.word().lower()
    known = value in ("true", "false") and not tex.in_doubt
    tex.define(f"\\if{name}", tex.table.get(f"\\if{value}" if known else "\\if@undecided"))


def _switch_name(tex: Expander, token: Token) -> str:
    return ("toggle:" if "toggle" in token.text else "") + tex.word()


def _hides(arguments_before: str, arguments_after: str) -> Handler:
    def hide(tex: Expander, token: Token) -> None:
        tex.stream.drop(arguments_before)
        tex.hidden.add(tex.stream.word())
        tex.stream.drop(arguments_after)

    return hide


def _includecomment(tex: Expander, token: Token) -> None:
    tex.hidden.discard(tex.stream.word())


def _newminted(tex: Expander, token: Token) -> None:
    name = spell(tex.stream.optional() or ())
    language = tex.stream.word()
    tex.hidden.add(name or language + "code")
    tex.stream.drop("m")


_DEFINERS: dict[Handler, str] = {
    _newcommand: "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd",
    _document_command: "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand "
    "NewExpandableDocumentCommand",
    _def: "def gdef edef xdef protected@edef protected@xdef",
    _let: "let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy",
    _global: "global",
    _math_operator: "DeclareMathOperator",
    _paired_delimiter: "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP",
    _newenvironment: "newenvironment renewenvironment NewDocumentEnvironment RenewDocumentEnvironment "
    "DeclareDocumentEnvironment NewEnviron RenewEnviron",
    _newtheorem: "newtheorem spnewtheorem newtcbtheorem newmdtheoremenv",
    _declaretheorem: "declaretheorem",
    _newif: "newif newboolean provideboolean newbool providebool newtoggle providetoggle",
    _setboolean: "setboolean setbool booltrue boolfalse settoggle toggletrue togglefalse",
    _hides("", ""): "excludecomment excludeversion",
    _hides("", "oomm"): "lstnewenvironment",
    _hides("", "mm"): "DefineVerbatimEnvironment",
    _hides("o", "oom"): "newtcblisting",
    _includecomment: "includecomment includeversion",
    _newminted: "newminted",
}
PRIMITIVES = [Primitive(name, run) for run, words in _DEFINERS.items() for name in commands(words)]
