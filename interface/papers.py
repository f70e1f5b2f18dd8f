"""Which targets are a paper's sources, and reading them. The reader is imported only for one that may be."""

from __future__ import annotations

import os
import traceback
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lemmata.audit.settings import SetupError

if TYPE_CHECKING:
    from lemmata.reader.claims import Paper

_SUFFIXES = (".tex", ".ltx", ".latex", ".zip", ".tar", ".gz", ".tgz")


def named_as_paper(path: Path | str) -> bool:
    """Such a file is never run, whatever is in it."""
    return str(path).lower().endswith(_SUFFIXES)


def holds_paper(path: Path) -> bool:
    """Whether it is LaTeX, an archive, or a folder with a TeX root."""
    if not path.is_dir():
        return named_as_paper(path)
    from lemmata.reader.source.load import is_paper

    return is_paper(path)


def read_paper(path: Path) -> Paper:
    """Raises `SetupError` if there is no paper to read."""
    from lemmata.reader.paper import read
    from lemmata.reader.source.document import SourceError
    from lemmata.reader.source.load import read_document

    try:
        return read(read_document(path))
    except SourceError as error:
        raise SetupError(str(error)) from None
    except Exception as error:  # whatever a stranger's file holds, it must not end a watch or the other targets
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}:{place.lineno}"
        raise SetupError(f"{path}: a bug in lemmata: reading failed with {error!r} ({where})") from None


def with_prefix(paper: Paper, prefix: str) -> Paper:
    """The same paper, with ids that no other paper's can equal."""
    relations = (
        each._replace(link=replace(each.link, id=f"{prefix}/{each.link.id}")) if each.link else each
        for each in paper.relations
    )
    return replace(paper, relations=tuple(relations))
