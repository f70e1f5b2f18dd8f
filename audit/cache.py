"""The results of tasks, kept between runs as JSON. An entry that is damaged, or is not its key's, counts as absent."""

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
from typing import Any

import platformdirs

import lemmata.audit
import lemmata.language
import lemmata.numeric
import lemmata.symbolic

KEPT_DAYS = 30
PACKAGES = (lemmata.language, lemmata.symbolic, lemmata.numeric, lemmata.audit)  # all that a task can import
STORED_LEMMAS = Path(lemmata.symbolic.__file__).parent / "library" / "proved"
_LIBRARIES = ("python-flint", "z3-solver", "numpy", "scipy", "array-api-compat")


def digest(*parts: object) -> str:
    """A hash of plain data, and of records of it. A statement or an expression stands in by its own digest."""

    def plain(part: Any) -> Any:
        return [part.digest, dict(getattr(part, "hints", {}))] if hasattr(part, "digest") else vars(part)

    return hashlib.blake2b(json.dumps(parts, sort_keys=True, default=plain).encode(), digest_size=20).hexdigest()


@functools.cache
def code_digest() -> str:
    """Changes with any code that a finding rests on, and with the library's stored lemmas."""
    sources = [path for package in PACKAGES for path in sorted(Path(str(package.__file__)).parent.rglob("*.py"))]
    files = [hashlib.blake2b(path.read_bytes()).hexdigest() for path in (*sources, *sorted(STORED_LEMMAS.glob("*.*")))]
    return digest(files, [*map(importlib.metadata.version, _LIBRARIES)])


class Cache:
    """A cache that cannot be read or written only makes the audit slower."""

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("LEMMATA_CACHE") or platformdirs.user_cache_dir("lemmata")) / "findings"

    def load(self, key: str) -> Any:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            checksum, stored = (self.folder / f"{key}.json").read_text("utf-8").splitlines()
            if json.loads(checksum) == digest(key, stored):
                return json.loads(stored)
        return None

    def store(self, key: str, data: object) -> None:
        stored = json.dumps(data, default=vars)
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
