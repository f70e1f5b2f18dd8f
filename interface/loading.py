"""From the targets on a command line to the claims that they name."""

from __future__ import annotations

import contextlib
import difflib
import importlib
import importlib.metadata
import importlib.util
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

from lemmata import papers
from lemmata.audit.settings import SetupError
from lemmata.importing import Folder
from lemmata.language.core.errors import SpecError
from lemmata.language.core.spellings import advice
from lemmata.language.theorem import Claim

if TYPE_CHECKING:
    from lemmata.reader.claims import Paper

T = TypeVar("T")
GROUP = "lemmata.theorems"
_NO_SPECS = ("__main__.py", "conftest.py", "setup.py")


class LoadError(Exception):
    """A spec did not load. The message gives the cause, with the user's file and line."""


@dataclass
class Selection:
    claims: list[Claim] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)  # by id, for the claims that came from a file or folder
    papers: list[Paper] = field(default_factory=list)  # those that were read as LaTeX
    notes: list[str] = field(default_factory=list)


def load(targets: Sequence[str], *, registered: bool = False) -> Selection:
    """The claims that the targets name; with no target, or with `registered`, all that packages register.

    An id, a paper or a pattern picks among the files named beside it if it can, and else among the registered claims.
    """
    loader = Loader()
    paths = [Path(target) for target in targets if os.path.exists(target)]
    in_files = {claim: file for path in paths for claim, file in loader.path(path)}
    picked: list[Claim] = []
    narrowed = False
    for pattern in (target for target in targets if not os.path.exists(target)):
        found = matching(pattern, in_files)
        narrowed |= bool(found)
        picked += found or loader.pattern(pattern, in_files)
    everything = loader.registered_claims if registered or not targets else []
    claims = dict.fromkeys([*(() if narrowed else in_files), *picked, *everything])

    first: dict[str, Claim] = {}
    links = {link for paper in loader.papers.values() for link in paper.links}
    for claim in claims:
        # A link that cannot be audited is not its author's fault, and is called inconclusive.
        if (claim not in links or claim.id in first) and (fault := fault_of(claim, first.get(claim.id))):
            loader.problems.append(fault)
        else:
            first[claim.id] = claim
    files = {claim.id: in_files[claim] for claim in first.values() if claim in in_files}
    return Selection(
        list(first.values()), list(dict.fromkeys(loader.problems)), files, [*loader.papers.values()], loader.notes
    )


def matching(pattern: str, claims: Iterable[Claim]) -> list[Claim]:
    """The claim with this very id; failing that, those that the pattern matches or that lie under it."""
    exact = [claim for claim in claims if claim.id == pattern]
    patterns = (pattern, pattern.rstrip("/") + "/*")
    return exact or [claim for claim in claims if any(fnmatchcase(claim.id, each) for each in patterns)]


def fault_of(claim: Claim, namesake: Claim | None = None) -> str:
    """Why a claim cannot be audited, or an empty string."""
    if namesake is not None:
        return f"{nearby(claim.site)}: duplicate id {claim.id}, first used at {nearby(namesake.site)}"
    try:
        claim.validate()
    except SpecError as error:
        return f"{nearby(claim.site)}: {claim.id}: {error}"
    return ""


def claims_in(value: object, module: str) -> list[Claim]:
    """The claims that a module created, in a value that it binds: one claim, or lists and tuples of them."""
    found, pending, seen = [], [value], set()
    while pending:
        item = pending.pop()
        # Not isinstance, which would wake up lazy proxies.
        if issubclass(type(item), Claim | list | tuple) and id(item) not in seen:
            seen.add(id(item))
            if isinstance(item, list | tuple):
                pending += reversed(item)
            elif isinstance(item, Claim) and item.module == module:
                found.append(item)
    return found


def nearby(path: str | Path) -> str:
    """A path as the user would type it."""
    return str(path).removeprefix(os.getcwd() + os.sep)


class Loader:
    """Runs each spec once, and collects what went wrong."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.papers: dict[Path, Paper] = {}
        self._folders: dict[Path, Folder] = {}

    def module(self, file: Path) -> ModuleType:
        """Raises `LoadError`."""
        if papers.named_as_paper(file):
            raise LoadError(f"{nearby(file)} is a paper's source, and is never run")
        file = file.resolve()
        if name := next((name for name, origin in self._registered.items() if origin == file), None):
            return _run(lambda: importlib.import_module(name), file)
        folder = self._folders.setdefault(file.parent, Folder(file.parent))
        return _run(lambda: folder.load(file), file)

    def call(self, file: Path, name: str) -> object:
        """What a function of the file returns. It can import the files beside it. Raises `LoadError`."""
        function, file = getattr(self.module(file), name, None), file.resolve()
        if not callable(function):
            raise LoadError(f"{nearby(file)} has no function {name}")
        with self._folders.get(file.parent, Folder(file.parent)).importable():
            return _run(function, file)

    def path(self, path: Path) -> list[tuple[Claim, Path]]:
        """The claims in a file or under a folder, each with its file."""
        if not (path.is_dir() and any(_files_under(path, ".py"))):
            if papers.holds_paper(path) or any(_files_under(path, ".tex")):
                return self.paper(path)
        elif any(_files_under(path, ".tex")) and papers.holds_paper(path):
            self.notes.append(f"{path} has Python files, so it is audited as specs; name its root .tex for the paper")
        before = len(self.problems)
        files = [file for file in _files_under(path, ".py") if file.name not in _NO_SPECS] if path.is_dir() else [path]
        found = [(claim, file.resolve()) for file in files for claim in self._claims(self.module, file)]
        if not found and path.is_file() and path.suffix not in ("", ".py"):
            # What Python says of a report or a PDF is no help.
            self.problems[before:] = [f"{path} is not a spec: a spec is a Python file, such as `lemmata new` writes"]
        elif not found and len(self.problems) == before:
            self.problems.append(
                f"{path} has no claims: bind each one at module level, as in `lemma = lm.Theorem(...)`. "
                "One that it imports belongs to the file that made it"
            )
        return found

    def paper(self, path: Path) -> list[tuple[Claim, Path]]:
        """The links of a paper. Its path is not resolved, since a symbolic link may lead from LaTeX to Python."""
        if (target := path.absolute()) not in self.papers:
            try:
                paper = papers.read_paper(path)
            except SetupError as error:
                self.problems.append(str(error))
                return []
            taken = {link.id for other in self.papers.values() for link in other.links}
            clash = not taken.isdisjoint(link.id for link in paper.links)
            self.papers[target] = papers.with_prefix(paper, str(len(self.papers) + 1)) if clash else paper
        return [(link, target) for link in self.papers[target].links]

    def pattern(self, pattern: str, others: Iterable[Claim]) -> list[Claim]:
        """The registered claims that an id, a paper or a pattern names."""
        if pattern.endswith(".py") or papers.named_as_paper(pattern):
            self.problems.append(f"{pattern}: no such file")
            return []
        # One id needs only its own module, which is likely to bear the paper's name.
        paper, before = pattern.partition("/")[0], len(self.problems)
        for name in self._registered:
            if paper in name.split(".") and paper != pattern:
                exact = [claim for claim in self._claims(self._installed, name) if claim.id == pattern]
                del self.problems[before:]
                if exact:
                    return exact
        found = matching(pattern, self.registered_claims)
        if not found:
            ids = [claim.id for claim in (*others, *self.registered_claims)]
            close = difflib.get_close_matches(pattern, [*ids, *{each.partition("/")[0] for each in ids}], n=1)
            close = [f"{pattern}.py"] if os.path.isfile(f"{pattern}.py") else close
            hint = f"did you mean {close[0]}?" if close else "a claim of your own needs its file as a target too"
            self.problems.append(f"no file, folder, paper or id matches {pattern!r}; {hint}")
        return found

    @cached_property
    def registered_claims(self) -> list[Claim]:
        return [claim for name in self._registered for claim in self._claims(self._installed, name)]

    @cached_property
    def _registered(self) -> dict[str, Path | None]:
        """The modules that packages register, each with its file. None of them is run yet."""
        modules: dict[str, Path | None] = {}
        for entry in sorted(importlib.metadata.entry_points(group=GROUP), key=lambda entry: entry.name):
            try:
                modules |= _modules_in(entry.module)
            except Exception:
                modules[entry.module] = None  # importing it will say why
        return modules

    def _installed(self, name: str) -> ModuleType:
        return _run(lambda: importlib.import_module(name), self._registered[name] or Path(name))

    def _claims(self, load_module: Callable[..., ModuleType], source: Path | str) -> list[Claim]:
        try:
            module = load_module(source)
        except LoadError as error:
            self.problems.append(str(error))
            return []
        return claims_in(list(vars(module).values()), module.__name__)


def _modules_in(name: str) -> dict[str, Path | None]:
    spec = importlib.util.find_spec(name)
    modules = {name: Path(spec.origin).resolve() if spec and spec.origin else None}
    for child in pkgutil.iter_modules((spec and spec.submodule_search_locations) or []):
        if child.name != "__main__":
            modules |= _modules_in(f"{name}.{child.name}")
    return modules


def _files_under(folder: Path, suffix: str) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(f for f in folders if f[0] != "." and not Path(parent, f, "pyvenv.cfg").exists())
        yield from (Path(parent, f) for f in sorted(files) if f.endswith(suffix) and f[0] != ".")


def _run(load_module: Callable[[], T], file: Path) -> T:
    """What a spec prints goes to standard error, and neither its `chdir` nor its `exit` outlives it."""
    try:
        with contextlib.redirect_stdout(sys.stderr), contextlib.chdir("."):
            return load_module()
    except (Exception, SystemExit) as error:
        raise LoadError(_explained(error, file)) from None


def _explained(error: BaseException, file: Path) -> str:
    if isinstance(error, SyntaxError):
        line = f":{error.lineno}" if error.lineno else ""
        return f"{nearby(error.filename or file)}{line}: SyntaxError: {error.msg}"
    if isinstance(error, SystemExit):
        cause = f"the spec called sys.exit({'' if error.code is None else repr(error.code)})"
    else:
        cause = str(error) if isinstance(error, SpecError) else f"{type(error).__name__}: {error}"
    if missing := re.match(r"ImportError: cannot import name '(\w+)' from 'lemmata'", cause):
        cause = f"{missing[0]}; {advice(missing[1], sys.modules['lemmata'].__all__)}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).resolve().parent == file.parent]
    if not own:
        return f"{nearby(file)}: {cause}"
    through = "" if Path(own[-1].filename).resolve() == file else f" (while loading {nearby(file)})"
    return f"{nearby(own[-1].filename)}:{own[-1].lineno}: {cause}{through}\n    {own[-1].line}"
