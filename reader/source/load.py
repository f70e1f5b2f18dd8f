"""The way in: from a path or a snippet to a `Document`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from lemmata.reader.source.document import Document, Note
from lemmata.reader.source.expander import Expander
from lemmata.reader.source.files import ARCHIVE_SUFFIXES, ROOT_SUFFIXES, Files, has_root, open_paper, unix_lines
from lemmata.reader.source.formulas import Formulas, has_formula
from lemmata.reader.source.primitives import expand_paper
from lemmata.reader.source.prose import Prose
from lemmata.reader.source.stream import retext

SNIPPET = "snippet"
MAX_REPEATS = 10  # of one note, since a faulty macro is at fault wherever it is used


def read_document(path: Path) -> Document:
    """Read a .tex file, a folder or an archive. Raises `SourceError` if there is no paper to read."""
    files = open_paper(path)
    return replace(_document(expand_paper(files)), folder=files.folder)


def read_snippet(text: str) -> Document:
    """Read LaTeX from a string, and open no file. Text without any math delimiter is one display."""
    tex = expand_paper(Files(SNIPPET, {SNIPPET: unix_lines(text)}))
    if tex.documents or tex.finished or has_formula(tex.out):
        return _document(tex)
    tex = expand_paper(tex.files, math=True)
    if solid := [token for token in tex.out if token.text >= "!" and token.text != "\\par"]:
        tex.out = [retext(solid[0], "\\["), *tex.out, retext(solid[-1], "\\]")]
    return _document(tex)


def is_paper(path: Path) -> bool:
    """Whether it is a .tex file or an archive, by its suffix, or a folder that holds a TeX root."""
    return has_root(path) if path.is_dir() else path.name.lower().endswith(ROOT_SUFFIXES + ARCHIVE_SUFFIXES)


def _document(tex: Expander) -> Document:
    formulas = Formulas(tex.texts)
    prose = Prose(formulas, tex.theorems, tex.directives)
    prose.read(tex.out)
    title = prose.plain(tex.title)[0]
    order = {name: number for number, name in enumerate(tex.texts)}
    places: dict[str, list[Note]] = {}
    for note in dict.fromkeys([*tex.notes, *formulas.notes, *prose.outline.notes]):
        places.setdefault(note.text, []).append(note)
    notes = [note for same in places.values() for note in same[:MAX_REPEATS]]
    ordered = sorted(notes, key=lambda note: (order.get(note.location.file, 0), note.location.first))
    return Document(tex.files.root, title, tuple(prose.outline.sentences), tex.texts, tuple(ordered))
