"""`lemmata inspect`: the frame of a PyTorch module at its example."""

from __future__ import annotations

import argparse
import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from lemmata import outputs
from lemmata.audit.settings import SetupError
from lemmata.language.core.errors import SpecError
from lemmata.loading import Loader, LoadError

ATOMS = 3  # basis functions drawn for each block


def run(arguments: argparse.Namespace) -> int:
    """Raises `SetupError` for bad input."""
    from lemmata.graph import from_torch
    from lemmata.numeric.inspection import inspect
    from lemmata.report import inspection, inspection_html

    files = outputs.requested(arguments)
    with _progress() as progress:
        module, example = _model(arguments.model)
        progress("tracing the module")
        try:
            with contextlib.redirect_stdout(sys.stderr), warnings.catch_warnings(record=True) as caught:
                net = from_torch(module, example)
                found = inspect(net, ATOMS if "html" in files else 0, lambda what: progress(f"computing {what}"))
        except (SpecError, ModuleNotFoundError) as error:
            raise SetupError(str(error)) from None

    notes = [str(warning.message) for warning in caught if warning.filename == __file__]
    renderers = {"json": inspection.as_json, "html": inspection_html.render}
    for kind, name in files.items():
        outputs.write(name, renderers[kind](found, arguments.model, notes))
    inspection.show(found, arguments.model, notes, sys.stderr if outputs.STDOUT in files.values() else sys.stdout)
    return 0


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """A line on standard error, if that is a terminal. Yields what to call with each stage."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    console, columns = Console(file=sys.stderr), (SpinnerColumn(), TimeElapsedColumn(), "{task.description}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as line:
        task = line.add_task("building the module", total=None)
        yield lambda stage: line.update(task, description=stage)


def _model(target: str) -> tuple[object, object]:
    file, _, name = target.rpartition(":")
    if not file or not name.isidentifier():
        raise SetupError(f"name a file and a function in it, as in model.py:build, and not {target!r}")
    if not Path(file).is_file():
        raise SetupError(f"{file}: no such file")
    try:
        returned = Loader().call(Path(file), name)
    except LoadError as error:
        advice = "\ninspect needs PyTorch: in lemmata's checkout, run pip install '.[torch]'"
        hint = advice * ("No module named 'torch'" in str(error))
        raise SetupError(f"{error}{hint}") from None
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise SetupError(f"{name}() must return (module, example), and returns a {type(returned).__name__}")
    return returned[0], returned[1]
