"""What runs inside a worker: it reads tasks from its standard input, and ends when its parent does."""

from __future__ import annotations

import contextlib
import enum
import gc
import importlib
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from typing import BinaryIO

from lemmata.audit.workers import MOST_MEMORY_GB, STARTED, Done, Failure, Task
from lemmata.language.core.errors import ClockError, LimitError, SpecError
from lemmata.language.core.limits import MOST_FRAMES

_PR_SET_PDEATHSIG = 1


def spawn_main() -> None:
    """Its one argument is the limit on memory in GB, or 0."""
    null = os.open(os.devnull, os.O_RDWR)  # it becomes standard error if there is none, as under pythonw
    tasks, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(null, 0)
    os.dup2(2, 1)  # FLINT complains on standard output
    _prepare(int(sys.argv[1]) << 30)
    messages = queue.SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=[tasks, messages], daemon=True).start()
    with contextlib.suppress(BrokenPipeError):
        while True:
            pickle.dump(pickle.dumps(_perform(messages.get(), replies)), replies)
            replies.flush()
    os._exit(0)


def _prepare(memory: int) -> None:
    sys.setrecursionlimit(MOST_FRAMES)
    gc.set_threshold(50_000, 100)  # expression graphs hold no cycles, and scanning them often is wasted
    sys.set_int_max_str_digits(0)
    if sys.version_info < (3, 12):  # which dropped this unused hook; it makes every `Op.ADD` three times as slow
        del enum.EnumType.__getattr__  # type: ignore[attr-defined]
    if sys.platform == "linux":
        import ctypes
        import resource

        # A call into FLINT lets no other thread run, so `_listen` could not end it.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        if memory and (most == resource.RLIM_INFINITY or most > memory):
            resource.setrlimit(resource.RLIMIT_DATA, (memory, most))


def _listen(tasks: BinaryIO, messages: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it does."""
    try:
        while True:
            messages.put(pickle.load(tasks))
    finally:
        os._exit(0)


def _perform(message: bytes, replies: BinaryIO) -> Done:
    started, strikes = time.process_time(), ClockError.count
    try:
        try:
            task: Task = pickle.loads(message)
            module, name = task.function.split(":")
            function = getattr(importlib.import_module(module), name)
        finally:
            replies.write(STARTED)
            replies.flush()
        started = time.process_time()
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
    return Done(result, time.process_time() - started, ClockError.count > strikes)
