"""Runs a user's spec file so that it can import the files beside it, and nothing else changes."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType


class _FromSource(SourceFileLoader):
    """Bytecode is dated to the second, so it can miss an edit."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class Folder:
    """The modules of one folder. They are importable only while one of its specs runs, and never hide an installed
    module. So two folders may each have a `common.py`, and a `random.py` harms nobody.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.root = next(folder for folder in (path, *path.parents) if not (folder / "__init__.py").exists())
        self.modules: dict[str, ModuleType] = {}
        self.names: set[str] = set()

    def load(self, file: Path) -> ModuleType:
        with self.importable():
            return self._import(file)

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        importlib.invalidate_caches()
        sys.modules.update(self.modules)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self.modules = {name: sys.modules.pop(name) for name in self.names if name in sys.modules}

    def _import(self, file: Path) -> ModuleType:
        parts = [part for part in file.relative_to(self.root).with_suffix("").parts if part != "__init__"]
        if file.suffix == ".py" and not any("." in part for part in parts) and self._leads_to(parts[0], file):
            return importlib.import_module(".".join(parts))
        # Its own name is taken, or is no module's name.
        name = f"<{file.name}>".replace(".", "_")
        if name not in self.modules:
            loader = _FromSource(name, str(file))
            module = importlib.util.module_from_spec(ModuleSpec(name, loader))
            module.__file__, sys.modules[name] = str(file), module
            self.names.add(name)
            try:
                loader.exec_module(module)
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]

    def _leads_to(self, top: str, file: Path) -> bool:
        spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else importlib.util.find_spec(top)
        origin = Path(spec.origin).resolve() if spec and spec.origin else None
        return origin in (file, self.root / top / "__init__.py") and (origin == file or self.root != self.path)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if path is not None and name.partition(".")[0] not in self.names:
            return None
        spec = PathFinder.find_spec(name, [str(self.root), str(self.path)] if path is None else path)
        if spec is None or (path is None and self._installed(spec)):
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FromSource(name, spec.loader.path)
        self.names.add(name)
        return spec

    def _installed(self, sibling: ModuleSpec) -> bool:
        """Whether Python would find another module of this name. A bare folder on its path does not count."""
        specs = (finder.find_spec(sibling.name, None) for finder in sys.meta_path if finder is not self)
        other = next(filter(None, specs), None)
        return other is not None and other.origin not in (None, sibling.origin)
