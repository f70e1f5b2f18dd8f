"""Mistakes in a spec, and where the user made them."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import FrameType


class SpecError(ValueError, TypeError):
    """A spec says something that the language refuses. The message says what to write instead."""


class LimitError(Exception):
    """The work asked for is past one of the checker's limits. The message names the limit."""


class ClockError(LimitError):
    """The clock, and not a count of work, ended something. Each is counted, since whoever catches it goes on."""

    count = 0

    def __init__(self, message: str) -> None:
        super().__init__(message)
        ClockError.count += 1


class MisfitError(Exception):
    """The shapes of an operation's arguments fit at no size."""


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise SpecError(f'a variable\'s first argument is its name, such as "x", and not {name!r}')
    return name


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(2)
    while frame is not None:
        yield frame
        frame = frame.f_back


def user_site() -> str:
    """`file:line` of the nearest caller that is a spec rather than the library."""
    for frame in _callers():
        package, _, inside = frame.f_globals.get("__name__", "").partition(".")
        generated = frame.f_code.co_name == "__init__" and frame.f_code.co_filename == "<string>"
        if not generated and (package not in ("lemmata", "dataclasses") or inside.startswith("theorems")):
            return f"{frame.f_code.co_filename}:{frame.f_lineno}"
    return ""


def running_module() -> str:
    """The name of the module whose top level is running: the one that creates a claim, even through a helper."""
    top_levels = (frame for frame in _callers() if frame.f_code.co_name == "<module>")
    return next((str(frame.f_globals.get("__name__", "")) for frame in top_levels), "")
