"""Claims written as LaTeX inside a spec."""

from __future__ import annotations

import hashlib
import linecache
import os
import warnings
from dataclasses import replace

from lemmata.language.core.errors import SpecError, user_site
from lemmata.language.theorem import Theorem
from lemmata.reader.claims import Link
from lemmata.reader.paper import read
from lemmata.reader.source.document import Location, SourceError
from lemmata.reader.source.load import read_snippet


def latex(source: str) -> list[Theorem]:
    r"""The claims in a piece of LaTeX: `latex(r"For $x \in \mathbb{R}$, $(x+1)^2 = x^2 + 2x + 1$.")`.

    Each is named after the line of the calling file on which it stands. What is unread gives a warning.
    """
    if not isinstance(source, str):
        raise SpecError(f'latex takes the text itself, as in lm.latex(r"$a + b = b + a$"), and not {source!r}')
    try:
        paper = read(read_snippet(source))
    except SourceError as error:
        raise SpecError(str(error)) from None
    for relation in (each for each in paper.relations if each.kind == "unread"):
        warnings.warn(f"unread ({relation.reason}): {relation.written}", stacklevel=2)
    file, offset = _position(source)
    return [_moved(link, file, offset) for link in paper.links]


def _position(source: str) -> tuple[str, int]:
    """The caller's file and the lines before the snippet, if it is written out in the call. Else a name for it."""
    file, _, line = user_site().rpartition(":")
    linecache.checkcache(file)
    call = "".join(linecache.getlines(file)[int(line or 1) - 1 :])
    before, found, _ = call.partition(source) if source else ("", "", "")
    if found and before.count("latex(") == 1 and before.count("\n") <= 1:
        return os.path.basename(file), int(line) - 1 + before.count("\n")
    return "latex-" + hashlib.blake2b(source.encode(errors="replace"), digest_size=4).hexdigest(), 0


def _moved(link: Link, file: str, offset: int) -> Link:
    """A copy, which belongs to the module that is running."""

    def moved(location: Location) -> Location:
        return Location(file, location.first + offset, location.last + offset)

    line, dot, count = link.id.rpartition(":")[2].partition(".")
    return replace(
        link,
        id=f"{file}:{int(line) + offset}{dot}{count}",
        location=moved(link.location),
        line=link.line + offset,
        context=tuple(cue._replace(location=moved(cue.location)) for cue in link.context),
        edits=tuple(edit._replace(location=moved(edit.location)) for edit in link.edits),
    )
