"""The commands that bring in other files: parts of the paper, local style files, and the packages that we know."""

from __future__ import annotations

import posixpath
from functools import cache

from lemmata.reader.source.document import Note, Token
from lemmata.reader.source.expander import Expander, Handler, Primitive
from lemmata.reader.source.files import MAX_TEXT, MB, TEX_SUFFIXES, Refused
from lemmata.reader.source.lexer import lex
from lemmata.reader.source.prelude import LAYOUT_PACKAGES, PACKAGES
from lemmata.reader.source.stream import line_of, spell
from lemmata.reader.source.vocabulary import commands

MAX_NESTING = 20
_NOT_PROSE = (".tikz", ".pgf", ".pdf_tex", ".pdf_t", ".pstex_t", ".eps_tex", ".bbl", ".tikzstyles", "glyphtounicode")
_FILE_COST = 200  # in characters, so that empty files cannot be included without end


def read_file(tex: Expander, name: str, text: str, *, preamble_only: bool = False) -> None:
    tex.texts[name] = text
    tex.characters += len(text) + _FILE_COST
    if preamble_only:
        text = text.partition("\\begin{document}")[0]
    tex.reading.append(name)
    try:
        tex.run(lex(text, name, at_is_letter=tex.in_style or tex.at_is_letter))
    finally:
        tex.reading.pop()


@cache
def _prelude_tokens(package: str) -> list[Token]:
    return lex(PACKAGES[package], f"<{package}>", at_is_letter=True)


def read_prelude(tex: Expander, package: str) -> None:
    outer, written = tex.in_prelude, len(tex.out)
    tex.in_prelude = True
    try:
        tex.run(_prelude_tokens(package))
    finally:
        tex.in_prelude = outer
        del tex.out[written:]


def _find(tex: Expander, names: list[str]) -> tuple[str, str] | None:
    """TeX looks beside the root. The other folders stand in for a search path that the author may have set."""
    home = posixpath.dirname(tex.files.root)
    here = posixpath.dirname(tex.reading[-1]) if tex.reading else home
    usual = [*reversed(tex.search_path), home]
    refusal = None
    for folder in dict.fromkeys([*usual, here, "", posixpath.join(home, "..")]):
        for name in names:
            path = posixpath.normpath(posixpath.join(folder, name))
            try:
                if (text := tex.files.read(path)) is not None:
                    return path, text
            except Refused as error:
                refusal = refusal or (error if folder in usual else None)
    if refusal:
        raise refusal
    return None


def _admitted(tex: Expander, names: list[str]) -> tuple[str, str] | None:
    found = _find(tex, names)
    if found is None:
        return None
    if found[0] in tex.reading:
        raise Refused("includes itself")
    if len(tex.reading) >= MAX_NESTING:
        raise Refused(f"lies more than {MAX_NESTING} files deep")
    if tex.characters + len(found[1]) > MAX_TEXT:
        raise Refused(f"takes the paper past the limit of {MAX_TEXT // MB} MB")
    return found


def _spellings(name: str) -> list[str]:
    if name.lower().endswith(TEX_SUFFIXES):
        return [name]
    return [name + ".tex", name] if posixpath.splitext(name)[1][1:].isalpha() else [name + ".tex"]


def _file_name(tex: Expander) -> str:
    if tex.stream.peek() == "{":
        return tex.word().strip('"')
    tex.stream.skip_spaces()
    name = ""
    while tex.stream.stack and len(text := tex.stream.stack[-1].text) == 1 and text not in " {}$":
        name += tex.stream.stack.pop().text
    return name


def _include(tex: Expander, token: Token, name: str) -> None:
    if name.lower().endswith(_NOT_PROSE):
        return
    try:
        found = _admitted(tex, _spellings(name))
        if found is None:
            raise Refused("was not found")
    except Refused as refusal:
        tex.note(token, f"{token.text}{{{name}}}: the file {refusal}, so it is left out.")
        tex.damage(token, f"the file {name} {refusal}")
        return
    if found[0].endswith((".sty", ".cls")):
        _read_style(tex, *found, [])
    else:
        read_file(tex, *found)


def _input(tex: Expander, token: Token) -> None:
    _include(tex, token, _file_name(tex))


def _import(tex: Expander, token: Token) -> None:
    tex.stream.accept("*")
    name = _file_name(tex)
    folder, name = posixpath.split(name) if token.text == "\\subfile" else (name, _file_name(tex))
    home = posixpath.dirname(tex.files.root)
    base = tex.search_path[-1] if tex.search_path and token.text.startswith("\\sub") else home
    tex.search_path.append(posixpath.join(base, folder))
    try:
        _include(tex, token, posixpath.join(folder, name) if token.text == "\\subfile" else name)
    finally:
        tex.search_path.pop()


def _if_file_exists(tex: Expander, token: Token) -> None:
    name = _file_name(tex)
    present, absent = tex.stream.argument() or [], tex.stream.argument() or []
    try:
        exists = name.endswith(".sty") or _find(tex, _spellings(name)) is not None
    except Refused:
        exists = False
    tex.stream.push(present if exists else absent)
    if exists and token.text == "\\InputIfFileExists":
        _include(tex, token, name)


def _read_style(tex: Expander, name: str, text: str, options: list[str]) -> None:
    """Take its definitions. Whatever it typesets or leaves open is dropped."""
    outer = tex.in_style, tex.options, tex.at_is_letter
    written, groups, conditions = len(tex.out), len(tex.groups), len(tex.conditions)
    tex.in_style, tex.options = True, options
    try:
        read_file(tex, name, text, preamble_only=name.endswith(".tex"))
    finally:
        tex.in_style, tex.options, tex.at_is_letter = outer
        del tex.out[written:], tex.groups[groups:], tex.conditions[conditions:]


def _usepackage(tex: Expander, token: Token) -> None:
    options = [option.strip() for option in spell(tex.stream.optional() or ()).split(",")]
    names = [name.strip() for name in tex.word().split(",")]
    tex.stream.optional()
    is_class = "class" in token.text.lower()
    if is_class and not tex.in_style:
        tex.preamble_start = len(tex.out)
    for name in names:
        if name in tex.packages or name in LAYOUT_PACKAGES:
            tex.packages.add(name)
            continue
        tex.packages.add(name)
        if name in PACKAGES:
            outer, tex.options = tex.options, options
            read_prelude(tex, name)
            tex.options = outer
            continue
        borrowed = name == "subfiles" and is_class and not tex.documents  # a part, read alone, has its root's macros
        try:
            spellings = _spellings(options[0]) if borrowed else [name + (".cls" if is_class else ".sty")]
            if found := _admitted(tex, spellings):
                _read_style(tex, *found, options)
        except Refused as refusal:
            tex.notes[Note(line_of(token), f"{token.text}{{{name}}}: the file {refusal}, so it is left out.")] = None


def _declare_option(tex: Expander, token: Token) -> None:
    name, code = tex.stream.word(), tex.stream.argument() or []
    if name in tex.options:
        tex.stream.push(code)


def _endinput(tex: Expander, token: Token) -> None:
    stack = tex.stream.stack
    stack[:] = [each for each in stack if each.line == token.line]


def _set_at(tex: Expander, token: Token) -> None:
    tex.at_is_letter = token.text == "\\makeatletter"


_HANDLERS: dict[Handler, str] = {
    _input: "input include @input subfileinclude",
    _import: "import subimport inputfrom subinputfrom includefrom subincludefrom subfile",
    _if_file_exists: "IfFileExists InputIfFileExists",
    _usepackage: "usepackage RequirePackage documentclass LoadClass LoadClassWithOptions",
    _declare_option: "DeclareOption",
    _endinput: "endinput",
    _set_at: "makeatletter makeatother",
}
PRIMITIVES = [Primitive(name, run) for run, words in _HANDLERS.items() for name in commands(words)]
