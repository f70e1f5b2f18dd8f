"""Which files belong to a paper, and which of them is its root. Only TeX sources are opened, and nothing is written."""

from __future__ import annotations

import gzip
import io
import os
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lemmata.reader.source.document import SourceError

MB = 1_000_000
MAX_ARCHIVE = 200 * MB  # packed, and for a tar archive unpacked too
MAX_MEMBERS = 10_000
MAX_SOURCES = 20 * MB  # all the TeX sources of an archive, or all that are searched for a folder's root
MAX_TEXT = 5 * MB  # one file, and all that one paper reads
MAX_LEVELS_UP = 2  # how far above a root that the user named `\input{../macros}` may reach

ROOT_SUFFIXES = (".tex", ".ltx", ".latex")
TEX_SUFFIXES = (*ROOT_SUFFIXES, ".sty", ".cls", ".clo", ".def")
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz")

_COMMENT = re.compile(r"(?<!\\)%.*")
_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\]]{0,2000}\]\s*)?\{\s*([^}]{0,200})")
_BODY = re.compile(r"\\begin\s*\{document\}")
_UNREADABLE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, tarfile.TarError, zipfile.BadZipFile)


class Refused(Exception):
    """A file that is not to be opened. The message completes a sentence whose subject is the file."""


@dataclass
class Files:
    """A paper's sources, by their paths from `folder`. Without a folder, `known` is all that there is."""

    root: str
    known: dict[str, str] = field(default_factory=dict)
    folder: Path | None = None
    levels_up: int = 0

    def read(self, name: str) -> str | None:
        """The text under a normalised path, or None if there is no such file."""
        if name in self.known:
            return self.known[name]
        levels = name.split("/").count("..")
        if posixpath.isabs(name) or re.match(r"[A-Za-z]:|~", name) or "\\" in name or levels > self.levels_up:
            raise Refused("lies outside the paper's folder")
        if not name.lower().endswith(TEX_SUFFIXES):
            raise Refused("is not a TeX source")
        if self.folder is None:
            return None
        try:
            path = (self.folder / name).resolve()
            if not path.is_relative_to(self.folder.joinpath(*[".."] * levels).resolve()):
                raise Refused("is a link that leads out of the paper's folder")
            if not path.name.lower().endswith(TEX_SUFFIXES):
                raise Refused("is a link to a file that is not a TeX source")
            if not path.is_file():
                return None
            self.known[name] = _read_file(path)
        except (OSError, ValueError, RuntimeError) as error:
            raise Refused(f"cannot be read ({_cause(error)})") from error
        return self.known[name]


def open_paper(path: Path) -> Files:
    try:
        if path.is_dir():
            texts = dict(_folder_texts(path))
            return Files(_only_root(path, texts, "Name one of them."), texts, path)
        if not path.is_file():
            raise SourceError(f"{path}: there is no such file or folder.")
        if path.name.lower().endswith(ROOT_SUFFIXES):
            return Files(path.name, {path.name: _read_file(path)}, path.parent, MAX_LEVELS_UP)
        if not path.name.lower().endswith(ARCHIVE_SUFFIXES):
            raise SourceError(f"{path}: this is not a .tex file, a folder, or a .zip, .tar, .tar.gz or .gz archive.")
        return _open_archive(path)
    except Refused as refusal:
        raise SourceError(f"{path}: it {refusal}.") from refusal
    except SourceError:
        raise
    except _UNREADABLE as error:
        raise SourceError(f"{path}: it cannot be read ({_cause(error)}).") from error


def has_root(folder: Path) -> bool:
    try:
        return any(_rank(text) for _, text in _folder_texts(folder))
    except (Refused, OSError):
        return False


def decode(data: bytes) -> str:
    return unix_lines(data.decode("utf-8-sig", errors="replace"))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _cause(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error) or type(error).__name__


def _within(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise Refused(f"{what} the limit of {limit // MB} MB")


def _read_file(path: Path) -> str:
    _within(path.stat().st_size, MAX_TEXT, "is larger than")
    return decode(path.read_bytes())


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "node_modules", "site-packages")


def _folder_texts(folder: Path) -> Iterator[tuple[str, str]]:
    """The files that could be the root."""
    total = 0
    for place, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        for name in sorted(names):
            if _is_hidden(name) or not name.lower().endswith(ROOT_SUFFIXES):
                continue
            relative = Path(place, name).relative_to(folder).as_posix()
            try:
                text = Files("", folder=folder).read(relative)
            except Refused:
                continue
            if text is not None:
                total += len(text)
                _within(total, MAX_SOURCES, "holds TeX sources past")
                yield relative, text


def _rank(text: str) -> int:
    """How much a file looks like a root. Parts that compile alone, such as figures, rank below whole papers."""
    text = _COMMENT.sub("", text)
    declared, body = _CLASS.search(text), _BODY.search(text)
    if declared and declared[1].strip() in ("standalone", "subfiles"):
        return 1
    return 3 if body else 2 if declared else 0


def _only_root(path: Path, texts: dict[str, str], advice: str) -> str:
    ranks = {name: _rank(text) for name, text in texts.items() if name.lower().endswith(ROOT_SUFFIXES)}
    best = max(ranks.values(), default=0)
    if not best:
        raise SourceError(f"{path}: it has no root, a .tex file with \\documentclass or \\begin{{document}}.")
    roots = sorted(name for name, rank in ranks.items() if rank == best)
    if len(roots) > 1:
        listed = ", ".join(roots[:10]) + (", ..." if len(roots) > 10 else "")
        raise SourceError(f"{path}: it has {len(roots)} roots: {listed}. {advice}")
    return roots[0]


def _open_archive(path: Path) -> Files:
    _within(path.stat().st_size, MAX_ARCHIVE, "is larger than")
    with path.open("rb") as file:
        magic = file.read(2)
    if magic == b"PK":
        members = _zip_members(path)
    else:
        with gzip.open(path) if magic == b"\x1f\x8b" else path.open("rb") as file:
            data = file.read(512)
            if magic == b"\x1f\x8b" and b"\0" not in data:  # arXiv packs a paper of one file without tar
                data += file.read(MAX_TEXT)
                _within(len(data), MAX_TEXT, "unpacks past")
                if data.startswith(b"%PDF"):
                    raise Refused("holds a PDF, and no TeX source")
                name = re.sub(r"(\.tex|\.tar)?\.t?gz$", "", path.name, flags=re.IGNORECASE) + ".tex"
                return Files(name, {name: decode(data)})
        members = _tar_members(path, magic == b"\x1f\x8b")
    texts, total = {}, 0
    for name, data in members:
        total += len(data)
        _within(total, MAX_SOURCES, "holds TeX sources past")
        texts[name] = decode(data)
    root = _only_root(path, texts, "Unpack it, and name one of them.")
    _within(len(texts[root]), MAX_TEXT, f"has a root, {root}, larger than")
    return Files(root, texts)


def _source_name(member: str) -> str | None:
    name = posixpath.normpath(member.replace("\\", "/"))
    wanted = name.lower().endswith(TEX_SUFFIXES) and not posixpath.isabs(name)
    return name if wanted and not any(map(_is_hidden, name.split("/"))) else None  # ".." counts as hidden


def _count_members(count: int) -> None:
    if count > MAX_MEMBERS:
        raise Refused(f"has more members than the limit of {MAX_MEMBERS:,}")


def _zip_members(path: Path) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        _count_members(len(archive.infolist()))
        for member in archive.infolist():
            is_link = member.external_attr >> 28 == 0o12
            if member.is_dir() or is_link or not (name := _source_name(member.filename)):
                continue
            # Only these methods can be unpacked a bounded piece at a time.
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Refused(f"holds {name} encrypted, or packed by a method other than deflate")
            with archive.open(member) as file:
                yield name, file.read(MAX_SOURCES + 1)


class _Bounded(io.RawIOBase):
    """Counts every unpacked byte, since tar's own headers can be as large as its members."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file, self._count = file, 0

    def read(self, size: int = -1, /) -> bytes:
        data = self._file.read(size)
        self._count += len(data)
        _within(self._count, MAX_ARCHIVE, "unpacks past")
        return data


def _tar_members(path: Path, packed: bool) -> Iterator[tuple[str, bytes]]:
    with gzip.open(path) if packed else path.open("rb") as file, tarfile.open(None, "r|", _Bounded(file)) as archive:
        for count, member in enumerate(archive, 1):
            _count_members(count)
            _within(member.size, MAX_ARCHIVE, "unpacks past")
            if member.isfile() and (name := _source_name(member.name)) and (source := archive.extractfile(member)):
                yield name, source.read(MAX_SOURCES + 1)
