"""Processes that can be killed, so that a crash, a time-out or a lack of memory costs one task."""

from __future__ import annotations

import enum
import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
import types
from concurrent.futures import Future
from dataclasses import dataclass
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any

from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.core.limits import MOST_FRAMES

MOST_MEMORY_GB = 4


@dataclass(frozen=True)
class Task:
    """A call, by name, so that the process that only hands out work never imports an engine."""

    function: str  # "module:name"
    arguments: tuple[Any, ...]
    seconds: float  # the clock's backstop


@dataclass(frozen=True)
class Failure:
    reason: str
    limit: bool = False  # a limit was hit, rather than something breaking
    clock_struck: bool = False


@dataclass(frozen=True)
class Done:
    result: Any  # or a Failure
    seconds: float = 0.0  # of CPU time


def perform(task: Task) -> Done:
    module, name = task.function.split(":")
    function = getattr(importlib.import_module(module), name)
    started = time.process_time()
    try:
        result = function(*task.arguments)
    except LimitError as limit:
        result = Failure(str(limit), limit=True)
    except SpecError as error:
        result = Failure(str(error))
    except MemoryError:
        result = Failure(f"it is past the limit of {MOST_MEMORY_GB} GB of memory", limit=True)
    except RecursionError:
        result = Failure("its cases, connectives or binders are nested past the limit on depth", limit=True)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}:{place.lineno}"
        result = Failure(f"the checker failed with {type(error).__name__}: {error} ({where})")
    return Done(result, time.process_time() - started)


def _prepare(limit_memory: bool) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # no handler of Python's can stop a call into FLINT
    os.dup2(2, 1)  # FLINT complains on standard output, where a report may be going
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    sys.setrecursionlimit(MOST_FRAMES)
    gc.set_threshold(50_000, 100)  # expression graphs hold no cycles, and scanning them often is wasted
    sys.set_int_max_str_digits(0)
    if sys.version_info < (3, 12):  # which dropped this unused hook; it makes every `Op.ADD` three times as slow
        del enum.EnumType.__getattr__  # type: ignore[attr-defined]
    if limit_memory and sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        if most == resource.RLIM_INFINITY or most > MOST_MEMORY_GB << 30:
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY_GB << 30, most))
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


class _Worker(SpawnProcess):
    """A fresh interpreter that does not run the user's script again, so that `lm.check` needs no main guard."""

    def start(self) -> None:
        multiprocessing.current_process().daemon = False  # a Dask worker is one, and could have no children
        script, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
        # Ctrl-C goes to the whole process group, and must not reach a worker that is still starting.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if os.name == "posix" else None
        try:
            super().start()
        finally:
            sys.modules["__main__"] = script
            if blocked is not None:
                signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


class _Context(SpawnContext):
    Process = _Worker


class Workers:
    """Local processes, started when the first task comes."""

    def __init__(self, count: int, *, limit_memory: bool = True) -> None:
        import pebble

        self._pool: Any = pebble.ProcessPool(count, initializer=_prepare, initargs=[limit_memory], context=_Context())

    def submit(self, task: Task) -> Future[Done]:
        """A future that always ends with a result."""
        outcome: Future[Done] = Future()

        def start(tries: int) -> None:
            running = self._pool.schedule(perform, args=[task], timeout=task.seconds)
            running.add_done_callback(lambda ended: None if ended.cancelled() else settle(ended, tries - 1))

        def settle(ended: Future[Done], tries: int) -> None:
            error = ended.exception()
            # A native library may have tripped over what an earlier task left, so a fresh process gets a turn.
            if tries and getattr(error, "exitcode", None) == -signal.SIGSEGV:
                start(tries)
            else:
                outcome.set_result(ended.result() if error is None else Done(_explained(error, task)))

        start(2)
        return outcome

    def close(self) -> None:
        """Kill whatever is running."""
        self._pool.stop()
        self._pool.join()


def _explained(error: BaseException, task: Task) -> Failure:
    if isinstance(error, TimeoutError):
        return Failure(f"the clock struck: it is past the limit of {task.seconds:g} s", limit=True, clock_struck=True)
    code = getattr(error, "exitcode", None)
    if code == -signal.SIGABRT:  # how FLINT ends when it can allocate no more
        return Failure(f"its worker aborted, most likely at the limit of {MOST_MEMORY_GB} GB of memory", limit=True)
    return Failure(f"its worker died with exit code {code}" if code else f"its worker failed: {error!r}")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
