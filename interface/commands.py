"""What each command does. Each returns its exit code."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import importlib.resources
import json
import os
import shlex
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lemmata import inspect_command, outputs
from lemmata.audit.results import FORMAT, Report, Result
from lemmata.audit.settings import Settings, SetupError
from lemmata.audit.wording import counted
from lemmata.language.theorem import Claim
from lemmata.loading import Selection, load
from lemmata.report import terminal


def _settings(arguments: Namespace) -> Settings:
    return Settings(**{field.name: getattr(arguments, field.name) for field in dataclasses.fields(Settings)})


def _complain(problems: Sequence[str]) -> None:
    for problem in problems:
        print(f"error: {terminal.harmless(problem)}", file=sys.stderr)


def _load(targets: Sequence[str], *, registered: bool = False) -> Selection:
    selection = load(targets, registered=registered)
    _complain(selection.problems)
    return selection


def _run(claims: Sequence[Claim], settings: Settings, *, diagnose: bool = True) -> Report:
    """Audit behind a progress bar. After Ctrl-C, the report holds what was finished."""
    from lemmata.audit.run import audit

    finished: dict[str, Result] = {}
    with (
        contextlib.suppress(KeyboardInterrupt),
        contextlib.redirect_stdout(sys.stderr),
        terminal.progress(len(claims)) as advance,
        contextlib.closing(audit(claims, settings, diagnose=diagnose)) as results,
    ):
        for result in results:
            finished[result.id] = result
            advance(result)
    in_order = tuple(finished[claim.id] for claim in claims if claim.id in finished)
    return Report(in_order, settings.seed, settings.effort, interrupted=len(in_order) < len(claims))


def _exit_code(report: Report, selection: Selection) -> int:
    if report.interrupted:
        print(f"Interrupted after {len(report.results)} of {len(selection.claims)} claims.", file=sys.stderr)
        return 130
    return 2 if selection.problems else 0 if all(result.as_expected for result in report.results) else 1


def _rendered(kind: str, report: Report, selection: Selection) -> str:
    if kind == "json":
        from lemmata.report.json import render

        return render(report, selection.files, selection.problems)
    return str(importlib.import_module(f"lemmata.report.{kind}").render(report))


def _write_reports(files: Mapping[str, str], report: Report, selection: Selection) -> bool:
    """Whether no write failed. Standard output goes last, since its reader may have left."""
    written = True
    for kind, name in sorted(files.items(), key=lambda item: item[1] == outputs.STDOUT):
        if (report.interrupted or not report.results) and os.path.isfile(name):
            print(f"{name} is left as it was.", file=sys.stderr)
            continue
        try:
            outputs.write(name, _rendered(kind, report, selection))
        except SetupError as error:
            _complain([str(error)])
            written = False
    return written


def audit(arguments: Namespace) -> int:
    settings, files = _settings(arguments), outputs.requested(arguments)
    selection = _load(arguments.targets)
    report = _run(selection.claims, settings) if selection.claims else Report((), settings.seed, settings.effort)
    try:
        if report.results:
            stream = sys.stderr if outputs.STDOUT in files.values() else sys.stdout
            terminal.print_report(report, stream, verbose=arguments.verbose)
    finally:  # a closed pipe, as after `| head`, must not cost the reports
        written = _write_reports(files, report, selection)
    if selection.problems and report.results:
        print("Some claims were not audited: see the errors above.", file=sys.stderr)
    return max(_exit_code(report, selection), 0 if written else 2)


def list_claims(arguments: Namespace) -> int:
    selection = _load(arguments.targets)
    terminal.print_claims(selection.claims, sys.stdout)
    return 2 if selection.problems else 0


def show(arguments: Namespace) -> int:
    settings, selection = _settings(arguments), _load(arguments.targets)
    if not selection.claims:
        return 2
    if arguments.script and len(selection.claims) > 1:
        ids = ", ".join(claim.id for claim in selection.claims)
        raise SetupError(f"--script takes one claim; add one of these ids: {ids}")
    report = _run(selection.claims, settings, diagnose=not arguments.script)
    for result in report.results:
        if arguments.script:
            from lemmata.report.script import NoScriptError, script

            try:
                outputs.write(outputs.STDOUT, script(result))
            except NoScriptError as error:
                raise SetupError(str(error)) from None
        else:
            terminal.print_result(result, sys.stdout)
    # Showing a refutation is this command's job, and no failure.
    code = _exit_code(report, selection)
    return 0 if code == 1 else code


def new(arguments: Namespace) -> int:
    path = Path(arguments.file)
    if os.path.lexists(path):
        raise SetupError(f"{path} already exists, and is left as it was")
    if path.suffix != ".py":
        raise SetupError(f"a spec is a Python file: try {path}.py")
    template = importlib.resources.files("lemmata.report").joinpath("templates/spec.py.txt").read_text("utf-8")
    paper = "".join(character if character.isalnum() else "-" for character in path.stem)
    with outputs.writing(str(path)):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(template.replace("PAPER", paper))
    print(f"Wrote {path}. Next: lemmata audit {shlex.quote(str(path))}")
    return 0


def _read_report(path: Path) -> Any:
    try:
        report = json.loads(path.read_bytes())
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise SetupError(f"{path} is not JSON: {error}") from None
    claims = report.get("claims") if isinstance(report, dict) else None
    if not isinstance(claims, list) or not all(isinstance(c, dict) and isinstance(c.get("id"), str) for c in claims):
        raise SetupError(f"{path} is not a report of `lemmata audit --json`")
    if report.get("format") != FORMAT:
        raise SetupError(f"{path} has the format {report.get('format')!r}, and this version reads the format {FORMAT}")
    if not claims:
        raise SetupError(f"{path} has no claims to verify")
    return report


def _recorded_specs(report: Any, folder: Path) -> list[str]:
    """The spec files that a report records. One that is gone is looked for beside the report."""
    files = [Path(name) for claim in report["claims"] if isinstance(name := claim.get("file"), str)]
    moved = [folder / file.name if not file.exists() and (folder / file.name).exists() else file for file in files]
    return list(dict.fromkeys(map(str, moved)))


def verify(arguments: Namespace) -> int:
    from lemmata.audit.verify import Status
    from lemmata.audit.verify import verify as recheck

    path = Path(arguments.report)
    report = _read_report(path)
    registered = not arguments.targets and not all(claim.get("file") for claim in report["claims"])
    selection = _load(arguments.targets or _recorded_specs(report, path.parent), registered=registered)
    counts = Counter[Status]()
    for id, status, message in recheck(report, selection.claims):
        counts[status] += 1
        print(terminal.harmless(f"{status:7} {id}: {message}"), flush=True)
    others = {"not re-checked": counts[Status.SKIPPED], "failed": counts[Status.FAILED]}
    ending = "".join(f"; {n} {words}" for words, n in others.items() if n)
    print("Counts of samples are not re-checked.")
    print(f"{counts[Status.OK]} of {counted(counts.total(), 'claim')} passed the re-check{ending}.")
    return 2 if selection.problems else 1 if counts[Status.FAILED] else 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "audit": audit,
    "list": list_claims,
    "show": show,
    "new": new,
    "verify": verify,
    "inspect": inspect_command.run,
}
