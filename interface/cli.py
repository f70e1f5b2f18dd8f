"""The `lemmata` command's arguments. Whatever is slow to import is left to `commands`."""

from __future__ import annotations

import argparse
import contextlib
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Any

from lemmata.audit.settings import CHOICES, Settings, SetupError
from lemmata.language.core.limits import MOST_BITS
from lemmata.outputs import FORMATS

_TARGET = "a .tex file or an archive, a spec file, a folder, a paper (ye2019), an id or an id pattern ('*/lemma-*')"
_EXIT_CODES = """exit codes:
  0    every verdict is as its spec expects, and no line of a paper is an error
  1    otherwise
  2    bad usage, output that could not be written, or a spec or a paper that did not load (the rest is audited)
  130  interrupted"""
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def _add_settings(parser: argparse.ArgumentParser) -> None:
    group, default = parser.add_argument_group("how to audit"), Settings()
    group.add_argument("--seed", type=int, default=default.seed, metavar="N", help="one seed gives one result")
    helps = {
        "effort": "how hard to try",
        "engine": "provers, searches or both",
        "backend": "the searches' array library",
        "device": "where torch runs",
    }
    for name, choices in CHOICES.items():
        words = f"{helps[name]} (default: %(default)s)"
        group.add_argument(f"--{name}", choices=choices, default=getattr(default, name), help=words)
    group.add_argument("--jobs", type=int, metavar="N", help="how many workers (default: one a core)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    group.add_argument("--no-cache", dest="cache", action="store_false", help="neither read nor write stored results")


class _Parser(argparse.ArgumentParser):
    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file)  # argparse's own would hide a full disk


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="lemmata",
        description="Prove, refute and test the claims of machine-learning and linear-algebra papers.",
        epilog="To begin: lemmata audit paper.tex, or lemmata new spec.py && lemmata audit spec.py",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, purpose: str, epilog: str | None = None) -> argparse.ArgumentParser:
        description, layout = f"{purpose[0].upper()}{purpose[1:]}.", argparse.RawDescriptionHelpFormatter
        return commands.add_parser(name, help=purpose, description=description, epilog=epilog, formatter_class=layout)

    audit = command("audit", "give each claim a verdict", _EXIT_CODES)
    audit.add_argument("targets", nargs="*", metavar="TARGET", help=f"{_TARGET}; none means all registered claims")
    audit.add_argument("-v", "--verbose", action="store_true", help="print every witness and repair")
    audit.add_argument("--watch", action="store_true", help="audit again on each save, until Ctrl-C")
    reports = audit.add_argument_group("reports (- is standard output)")
    for name, purpose in FORMATS.items():
        reports.add_argument(f"--{name}", metavar="FILE", help=purpose)
    _add_settings(audit)

    read = command("read", "print what was read from a paper's LaTeX, as a Python spec")
    read.add_argument("paper", metavar="PAPER", help="a .tex file, or a folder or an archive of a paper's sources")
    _add_settings(read)

    listing = command("list", "list claims without auditing them, or search the library")
    listing.add_argument("targets", nargs="*", metavar="TARGET", help=f"{_TARGET}; with --library, a word to look for")
    listing.add_argument(
        "--library", action="store_true", help="list the lemmas and axioms that have every word in their name or text"
    )

    show = command("show", "print a claim, its verdict and the evidence")
    show.add_argument("targets", nargs="+", metavar="ID", help="the claim's id; for one of your own, also its file")
    show.add_argument("--script", action="store_true", help="print a program that shows the refutation without lemmata")
    _add_settings(show)

    command("new", "write a commented spec to start from").add_argument("file", metavar="FILE")

    verify = command("verify", "re-check a report's witnesses, proofs and wording against the specs")
    verify.add_argument("report", metavar="REPORT.json")
    verify.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help="the specs or the paper (default: those registered, and the report's own files)",
    )

    inspect = command("inspect", "describe a network's graph and frame")
    inspect.add_argument("model", metavar="FILE.py:FUNCTION", help="a function that returns (module, example)")
    inspect.add_argument("--json", metavar="FILE", help="the graph, the blocks and the figures; - is standard output")
    inspect.add_argument("--html", metavar="FILE", help="one page that also draws basis functions")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8"))
    try:
        try:
            return _run(argv)
        finally:
            sys.stdout.flush()
    except OSError as error:
        left = isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)
        if not left and error.errno not in _CANNOT_WRITE:
            raise
        if not left:  # a reader may leave, as `head` does
            with contextlib.suppress(OSError):
                print(f"error: cannot write the output: {error.strerror}", file=sys.stderr)
        _discard_unwritten()
        return 141 if left else 2


def _discard_unwritten() -> None:
    """Python would try again as it exits, and change the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _run(argv: Sequence[str] | None) -> int:
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    # Targets may stand on both sides of an option.
    if rest and hasattr(arguments, "targets") and not any(word.startswith("-") for word in rest):
        arguments.targets += rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if arguments.version:
        from importlib.metadata import version

        print(f"lemmata {version('lemmata')}")
        return 0
    if arguments.command is None:
        parser.print_help(sys.stderr)
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may have no Greek
    if sys.get_int_max_str_digits():
        sys.set_int_max_str_digits(MOST_BITS // 3)  # a spec, a paper or a report may spell out any exact number
    gc.set_threshold(50_000)  # loading specs makes many nodes and no garbage
    try:
        from lemmata.commands import COMMANDS

        return COMMANDS[arguments.command](arguments)
    except SetupError as error:
        from lemmata.report.terminal import harmless

        print(f"error: {harmless(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
