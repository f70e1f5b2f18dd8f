"""Makes each claim in a test module, a spec file or a paper one pytest item.

pytest loads this in every run, so the engines are imported only when a claim runs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

from lemmata.audit.settings import CHOICES, Settings, SetupError
from lemmata.language.theorem import Claim
from lemmata.loading import Loader, LoadError, claims_in, fault_of
from lemmata.papers import named_as_paper, read_paper

if TYPE_CHECKING:
    from lemmata.audit.results import Result
    from lemmata.reader.claims import Link, Paper

_LOADER = pytest.StashKey[Loader]()
_COLLECTED = pytest.StashKey[list[Claim]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group, default = parser.getgroup("lemmata", "auditing claims"), Settings()
    group.addoption("--lemmata-seed", type=int, default=default.seed, metavar="N", help="the seed of the searches")
    group.addoption("--lemmata-effort", choices=CHOICES["effort"], default=default.effort, help="how hard to try")
    group.addoption("--lemmata-engine", choices=CHOICES["engine"], default=default.engine, help="which engines run")
    parser.addini("lemmata_specs", "folders in which every Python file is a spec, whatever its name", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "lemmata: a claim that lemmata audits")
    config.stash[_LOADER] = Loader()


def _among_specs(path: Path, config: pytest.Config) -> bool:
    return any(path.is_relative_to(folder) for folder in config.getini("lemmata_specs"))


def _named_as_test(path: Path, config: pytest.Config) -> bool:
    return any(path.match(pattern) for pattern in config.getini("python_files"))


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    # As a package, pytest would import the folder once more, under a name of its own making.
    return pytest.Dir.from_parent(parent, path=path) if _among_specs(path, parent.config) else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if named_as_paper(file_path) and parent.session.isinitpath(file_path):
        return PaperFile.from_parent(parent, path=file_path)
    if file_path.suffix != ".py" or file_path.name == "conftest.py" or not _among_specs(file_path, parent.config):
        return None
    pytest_takes_it = parent.session.isinitpath(file_path) or _named_as_test(file_path, parent.config)
    return None if pytest_takes_it else SpecFile.from_parent(parent, path=file_path)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    """A spec named on the command line loads as for `lemmata audit`. A file with tests in it is pytest's to load."""
    if _named_as_test(module_path, parent.config):
        return None
    source = module_path.read_bytes()
    is_spec = _among_specs(module_path, parent.config) or re.search(rb"\b(import|from) lemmata\b", source)
    has_tests = re.search(rb"\bdef test|\bpytest\b[.\r\n]", source)
    return SpecFile.from_parent(parent, path=module_path) if is_spec and not has_tests else None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Module | pytest.Class, obj: object) -> list[pytest.Item] | None:
    if not isinstance(collector, pytest.Module) or not (claims := claims_in(obj, collector.obj.__name__)):
        return None
    collected, items = collector.stash.setdefault(_COLLECTED, []), []
    for claim in claims:
        if claim not in collected:
            namesake = next((other for other in collected if other.id == claim.id), None)
            items.append(ClaimItem.from_parent(collector, name=claim.id, claim=claim, namesake=namesake))
            collected.append(claim)
    return list(items)


class SpecFile(pytest.Module):
    def _getobj(self) -> ModuleType:
        try:
            return self.config.stash[_LOADER].module(self.path)
        except LoadError as error:
            raise self.CollectError(str(error)) from None


class ClaimItem(pytest.Item):
    """Passes when the claim's verdict is as its spec expects."""

    def __init__(self, *, claim: Claim, namesake: Claim | None, **node: Any) -> None:
        super().__init__(**node)
        self.claim, self.namesake = claim, namesake
        self.add_marker("lemmata")

    def runtest(self) -> None:
        from lemmata.api import check

        if fault := self.fault():
            pytest.fail(fault, pytrace=False)
        settings = {name: self.config.getoption(f"lemmata_{name}") for name in ("seed", "effort", "engine")}
        result = check(self.claim, diagnose=False, **settings)
        self.user_properties.append(("verdict", str(result.verdict)))
        if not result.as_expected:
            pytest.fail(self.account(check(self.claim, diagnose=True, **settings)), pytrace=False)

    def fault(self) -> str:
        return fault_of(self.claim, self.namesake)

    def account(self, result: Result) -> str:
        return str(result)

    def reportinfo(self) -> tuple[Path, int, str]:
        file, _, line = self.claim.site.rpartition(":")
        return self.path, int(line) - 1 if Path(file) == self.path else 0, self.claim.id


class PaperFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from lemmata.report.terminal import harmless

        try:
            paper = read_paper(self.path)
        except SetupError as error:
            raise self.CollectError(harmless(str(error))) from None
        for link in paper.links:
            yield LinkItem.from_parent(self, name=harmless(link.id), link=link, paper=paper)


class LinkItem(ClaimItem):
    """Passes unless the link is an error."""

    def __init__(self, *, link: Link, paper: Paper, **node: Any) -> None:
        super().__init__(claim=link, namesake=None, **node)
        self.link, self.paper = link, paper

    def fault(self) -> str:
        return ""

    def account(self, result: Result) -> str:
        from lemmata.report.paper.terminal import plain

        return plain(self.paper, result)

    def reportinfo(self) -> tuple[Path, int, str]:
        folder = self.paper.folder
        return (
            (folder / self.link.location.file, self.link.line - 1, self.name) if folder else (self.path, 0, self.name)
        )
