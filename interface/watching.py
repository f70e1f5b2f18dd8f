"""What `--watch` keeps between saves: the state of the files, the workers, and the results of links."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Generator, Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lemmata.audit.results import Result
from lemmata.audit.run import Listener, Pool
from lemmata.language.theorem import Claim
from lemmata.loading import Selection
from lemmata.reader.claims import Link

POLL_SECONDS = 0.05
_BESIDE = ("*.tex", "*/*.tex", "*.sty", "*.py")
Stamps = dict[Path, tuple[int, int, int] | None]


def _stamps(files: Iterable[Path]) -> Stamps:
    def stamp(file: Path) -> tuple[int, int, int] | None:
        try:
            status = file.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    return {file: stamp(file) for file in files}


class Files:
    """Those that the last audit read, and the sources beside them, of which one may be a missing `\\input`."""

    def __init__(self, targets: Sequence[str], reports: Collection[str]) -> None:
        self.read = {Path(target).absolute() for target in targets if os.path.exists(target)}
        self.reports = {Path(name).absolute() for name in reports}
        self.seen: Stamps = {}
        self.started = 0

    def _now(self) -> Stamps:
        folders = {file if file.is_dir() else file.parent for file in self.read}
        beside = (file for folder in folders for kind in _BESIDE for file in folder.glob(kind))
        return _stamps({*(file for file in self.read if not file.is_dir()), *beside} - self.reports)

    def before_loading(self) -> None:
        self.started, self.seen = time.time_ns(), self._now()

    def after_loading(self, selection: Selection) -> None:
        """A file that was saved while it was being read still counts as changed."""
        self.read |= {*selection.files.values()}
        self.read |= {
            (paper.folder / file).absolute() for paper in selection.papers if paper.folder for file in paper.files
        }
        for file, stamp in self._now().items():
            self.seen.setdefault(file, None if stamp and self.started <= stamp[0] <= time.time_ns() else stamp)

    def wait(self) -> None:
        """Until something has changed, and then rests: an editor may save in several steps."""
        last = self.seen
        while (now := self._now()) == self.seen or now != last:
            last = now
            time.sleep(POLL_SECONDS)


class Session:
    """Audits only the links that are new, with or without the cache."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.known: dict[Hashable, Result] = {}

    def results(self, claims: Sequence[Claim], decided: Listener | None = None) -> Generator[Result, None, None]:
        keys = {claim: _key(claim) for claim in claims if isinstance(claim, Link)}
        self.known = {key: self.known[key] for key in keys.values() if key in self.known}
        old = {claim: self.known[key] for claim, key in keys.items() if key in self.known}
        yield from (replace(result, claim=claim, cached=True) for claim, result in old.items())
        for result in self.pool.results((claim for claim in claims if claim not in old), decided=decided):
            if isinstance(result.claim, Link):
                self.known[keys[result.claim]] = result
            yield result


def _key(link: Link) -> Hashable:
    """All that its result depends on. Its lines are no part of that."""
    rescues = tuple((rescue.text, rescue.statement.digest) for rescue in link.rescues)
    return link.cases[0].statement.digest, link.partial, rescues, tuple(edit.statement.digest for edit in link.edits)
