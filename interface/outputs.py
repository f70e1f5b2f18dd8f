"""Where reports go. A file is replaced whole or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from lemmata.audit.settings import SetupError

STDOUT = "-"
FORMATS = {
    "json": "everything that was found, for scripts and for `lemmata verify`",
    "html": "one page that works offline",
    "markdown": "for a review or a pull request",
    "latex": "an appendix that compiles with pdflatex",
}


@contextlib.contextmanager
def writing(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SetupError(f"cannot write {name}: {error.strerror}") from None


def requested(arguments: Namespace) -> dict[str, str]:
    """The file for each format that was asked for. Raises `SetupError` now for one that would fail after the audit."""
    outputs = {kind: name for kind in FORMATS if (name := getattr(arguments, kind, None)) is not None}
    taken: dict[str, str] = {}
    for kind, name in outputs.items():
        path = Path(os.path.realpath(name))
        if taken.setdefault(name if name == STDOUT else str(path), kind) != kind and name != os.devnull:
            raise SetupError(f"--{kind} and another report would both be written to {name}")
        if name == STDOUT:
            continue
        if path.suffix == ".py":
            raise SetupError(f"--{kind} takes the report's file, and {name} looks like a spec")
        with writing(name):
            if path.is_dir() or name.endswith(os.sep):
                raise SetupError(f"cannot write {name}: it is a folder")
            if path.exists() and not os.access(path, os.W_OK):
                raise SetupError(f"cannot write {name}: Permission denied")
            if _is_manuscript(path):
                raise SetupError(f"--{kind} takes the report's file, and {name} looks like a paper")
            if not _is_stream(name):
                tempfile.TemporaryFile(dir=path.parent).close()
    return outputs


def _is_manuscript(path: Path) -> bool:
    """`lemmata audit --latex paper.tex` is an easy slip, and must not cost the paper."""
    source = path.read_bytes() if path.suffix.lower() == ".tex" and path.is_file() else b""
    return b"\\begin{document}" in source and b"% To put this in a paper" not in source


def _is_stream(name: str) -> bool:
    return os.path.exists(name) and not os.path.isfile(name)


def write(name: str, content: str) -> None:
    data = content.encode(errors="backslashreplace")
    with writing(name):
        if name == STDOUT:
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        elif _is_stream(name):
            Path(name).write_bytes(data)
        else:
            _replace(Path(name).resolve(), data)


def _replace(path: Path, data: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".lemmata-") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
