"""Findings kept between runs, as JSON under a checksum. One that is damaged, or is not its key's, counts as absent."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.metadata
import json
import os
import tempfile
import time
from pathlib import Path

import platformdirs

import lemmata.audit.results
import lemmata.language
import lemmata.numeric
import lemmata.symbolic
from lemmata.audit.results import Finding

KEPT_DAYS = 30
_LIBRARIES = ("python-flint", "z3-solver", "numpy", "scipy", "hypothesis")


def digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=20).hexdigest()


@functools.cache
def code_digest() -> str:
    """Changes with any code that a finding rests on."""
    folders = [Path(str(package.__file__)).parent for package in (lemmata.language, lemmata.symbolic, lemmata.numeric)]
    sources = [path for folder in (*folders, Path(__file__).parent) for path in sorted(folder.rglob("*.py"))]
    texts = [path.read_text("utf-8") for path in (*sources, Path(lemmata.audit.results.__file__))]
    return digest(texts, [importlib.metadata.version(library) for library in _LIBRARIES])


class Cache:
    """A cache that cannot be read or written only makes the audit slower."""

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("LEMMATA_CACHE") or platformdirs.user_cache_dir("lemmata")) / "findings"

    def load(self, key: str) -> Finding | None:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            checksum, stored = (self.folder / f"{key}.json").read_text("utf-8").splitlines()
            if json.loads(checksum) == digest(key, stored):
                return Finding.restored(json.loads(stored))
        return None

    def store(self, key: str, finding: Finding) -> None:
        stored = json.dumps(finding.stored())
        with contextlib.suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(
                "w", encoding="utf-8", dir=self.folder, suffix=".json", delete=False
            ) as file:
                file.write(f"{json.dumps(digest(key, stored))}\n{stored}")
            os.replace(file.name, self.folder / f"{key}.json")

    def prune(self) -> None:
        for path in self.folder.glob("*.json"):
            with contextlib.suppress(OSError):
                if path.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
                    path.unlink()
