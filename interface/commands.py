"""What each command does. Each returns its exit code."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import importlib
import importlib.resources
import json
import os
import shlex
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lemmata import inspect_command, outputs, papers
from lemmata.audit.results import FORMAT, Report, Result
from lemmata.audit.settings import Settings, SetupError
from lemmata.audit.wording import counted
from lemmata.language.theorem import Claim
from lemmata.loading import Selection, load
from lemmata.report import terminal
from lemmata.report.paper.outline import other_results
from lemmata.report.paper.terminal import print_paper


def _settings(arguments: Namespace) -> Settings:
    return Settings(**{field.name: getattr(arguments, field.name) for field in dataclasses.fields(Settings)})


def _complain(problems: Sequence[str]) -> None:
    for problem in problems:
        print(f"error: {terminal.harmless(problem)}", file=sys.stderr)


def _load(targets: Sequence[str], *, registered: bool = False) -> Selection:
    selection = load(targets, registered=registered)
    for note in selection.notes:
        print(f"note: {terminal.harmless(note)}", file=sys.stderr)
    _complain(selection.problems)
    return selection


def _run(claims: Sequence[Claim], settings: Settings, *, diagnose: bool = True) -> Report:
    from lemmata.audit.run import audit

    return _gathered(claims, settings, functools.partial(audit, settings=settings, diagnose=diagnose))


def _gathered(claims: Sequence[Claim], settings: Settings, run: Callable[..., Generator[Result, None, None]]) -> Report:
    """Show the verdicts as they come. After Ctrl-C, the report holds them, each with its diagnosis if that ended."""
    latest: dict[str, Result] = {}
    finished = 0

    def decided(result: Result) -> None:
        latest[result.id] = result
        progress.decided(result)

    with (
        contextlib.suppress(KeyboardInterrupt),
        contextlib.redirect_stdout(sys.stderr),
        contextlib.closing(terminal.Progress(claims)) as progress,
        contextlib.closing(run(claims, decided=decided)) as results,
    ):
        for result in results:
            latest[result.id], finished = result, finished + 1
            progress.finished()
    in_order = tuple(latest[claim.id] for claim in claims if claim.id in latest)
    return Report(in_order, settings.seed, settings.effort, interrupted=finished < len(claims))


def _exit_code(report: Report, selection: Selection) -> int:
    if report.interrupted:
        done = f"{len(report.results)} of {len(selection.claims)} claims"
        print(f"Interrupted after {done}.{' Their diagnosis may be missing.' * bool(report.results)}", file=sys.stderr)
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
        if (report.interrupted or not (report.results or report.papers)) and os.path.isfile(name):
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
    if arguments.watch:
        return _watch(arguments, settings, files)
    selection = _load(arguments.targets)
    _spare_the_sources(files, selection)
    report = _run(selection.claims, settings) if selection.claims else Report((), settings.seed, settings.effort)
    return _publish(report, selection, files, verbose=arguments.verbose)


def _watch(arguments: Namespace, settings: Settings, files: Mapping[str, str]) -> int:
    from lemmata.audit.run import Pool
    from lemmata.watching import Files, Session

    watched = Files(arguments.targets, files.values())
    if not watched.read:
        raise SetupError("--watch needs a file or a folder that exists, such as paper.tex")
    with contextlib.closing(Pool(settings)) as pool:
        pool.warm()
        session = Session(pool)
        while True:
            watched.before_loading()
            selection = _load(arguments.targets)
            watched.after_loading(selection)
            _spare_the_sources(files, selection)
            report = _gathered(selection.claims, settings, session.results)
            if _publish(report, selection, files, verbose=arguments.verbose) == 130:
                return 130
            print("Watching for changes; Ctrl-C stops.", file=sys.stderr, flush=True)
            watched.wait()
            terminal.start_afresh(sys.stdout)


def _spare_the_sources(files: Mapping[str, str], selection: Selection) -> None:
    sources = {(paper.folder / file).resolve() for paper in selection.papers if paper.folder for file in paper.files}
    for kind, name in files.items():
        if Path(name).resolve() in sources | {file.resolve() for file in {*selection.files.values()}}:
            raise SetupError(f"--{kind} takes the report's file, and {name} is one of the sources")


def _publish(report: Report, selection: Selection, files: Mapping[str, str], *, verbose: bool) -> int:
    report = dataclasses.replace(report, papers=tuple(selection.papers))
    stream = sys.stderr if outputs.STDOUT in files.values() else sys.stdout
    try:
        if results := other_results(report):
            terminal.print_report(dataclasses.replace(report, results=results), stream, verbose=verbose)
        for paper in report.papers:
            print_paper(paper, report, stream, verbose=verbose)
    finally:  # a closed pipe, as after `| head`, must not cost the reports
        written = _write_reports(files, report, selection)
    if selection.problems and report.results:
        print("Some claims were not audited: see the errors above.", file=sys.stderr)
    return max(_exit_code(report, selection), 0 if written else 2)


def read(arguments: Namespace) -> int:
    from lemmata.report.paper.spec import render

    settings, path = _settings(arguments), Path(arguments.paper)
    if not os.path.exists(path):
        raise SetupError(f"{path}: no such file")
    if not papers.holds_paper(path):
        raise SetupError(f"{path} is not a paper: name a .tex file, or a folder or an archive that has one")
    paper = papers.read_paper(path)
    # Only the engines can say which of these a rescue puts in doubt.
    report = _run([link for link in paper.links if not link.partial], settings, diagnose=False)
    if report.interrupted:
        raise KeyboardInterrupt
    outputs.write(outputs.STDOUT, render(paper, {result.claim: result for result in report.results}))
    return 0


def list_claims(arguments: Namespace) -> int:
    if arguments.library:
        from lemmata.report.library import print_library

        print_library(arguments.targets, sys.stdout)
        return 0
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
    if papers.named_as_paper(path):
        raise SetupError(f"verify takes a report: lemmata audit {path} --json r.json && lemmata verify r.json {path}")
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
    "read": read,
    "list": list_claims,
    "show": show,
    "new": new,
    "verify": verify,
    "inspect": inspect_command.run,
}
