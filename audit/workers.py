"""Processes that can be killed, so that a crash, a time-out or a lack of memory costs one task.

They are plain subprocesses with a pipe each way. `multiprocessing` would run the user's script again in each, and a
pool of it shares locks that a killed worker never gives back.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

MOST_MEMORY_GB = 4
STARTED = b"lemmata: the task has started\n"  # a worker writes this, and then the result
_TRIES = 3
_PROGRAM = "import sys; sys.path[:] = sys.argv[2:]; from lemmata.audit.worker_main import spawn_main; spawn_main()"
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# Ctrl-C goes to a whole process group, and only the parent should answer it.
if sys.platform == "win32":
    _OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _OWN_GROUP: dict[str, Any] = {"process_group": 0}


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


@dataclass(frozen=True)
class Done:
    result: Any  # or a Failure
    seconds: float = 0.0  # of CPU time, or by the clock if its worker did not live to tell
    clock_struck: bool = False  # so another run may get further


class _Worker:
    """One process at a time, and a fresh one when that has died. Other threads may only call `stop`."""

    def __init__(self, limit_memory: bool) -> None:
        self._memory_gb = MOST_MEMORY_GB * limit_memory
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped, self._starting = False, threading.Lock()

    def run(self, task: Task) -> Done:
        message, code = pickle.dumps(task), 0
        for attempt in range(_TRIES):
            process, struck, began = self._started(), threading.Event(), time.monotonic()
            clock = threading.Timer(task.seconds, _strike, [process, struck])
            clock.daemon = True
            clock.start()
            started, reply = _exchange(process, message)
            clock.cancel()
            if reply:
                return pickle.loads(reply)  # type: ignore[no-any-return]
            code, seconds = self.release(), time.monotonic() - began
            if struck.is_set():
                reason = f"the clock struck: it is past the limit of {task.seconds:g} s"
                return Done(Failure(reason, limit=True), seconds, clock_struck=True)
            # A native library may have tripped over what an earlier task left, so a fresh process gets a turn.
            if started and (attempt or code != -signal.SIGSEGV):
                return Done(_death(code), seconds)
        return Done(Failure(f"no worker could start: the last ended with exit code {code}"))

    def _started(self) -> subprocess.Popen[bytes]:
        from multiprocessing.spawn import get_executable  # a program that embeds Python may have set it

        if self._process and self._process.poll() is not None:
            self.release()
        with self._starting:
            if self._stopped:
                raise RuntimeError("the audit has ended")
            self._process = self._process or subprocess.Popen(
                [get_executable(), "-P", "-c", _PROGRAM, str(self._memory_gb), *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | ONE_THREAD,
                **_OWN_GROUP,
            )
            return self._process

    def stop(self) -> None:
        with self._starting:
            self._stopped = True
            if process := self._process:
                process.kill()

    def release(self) -> int:
        """End the process, and return its exit code."""
        process, self._process = self._process, None
        if process is None:
            return 0
        with contextlib.suppress(OSError), process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1)  # one that has closed its pipe is about to say why
            process.kill()
        return process.wait()


def _strike(process: subprocess.Popen[bytes], struck: threading.Event) -> None:
    struck.set()
    process.kill()


def _exchange(process: subprocess.Popen[bytes], message: bytes) -> tuple[bool, bytes]:
    """Whether the process lived to start the task, and its reply if it lived to give one."""
    assert process.stdin and process.stdout
    started = False
    with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
        pickle.dump(message, process.stdin)
        process.stdin.flush()
        # A `sitecustomize` may have printed something first.
        if started := any(line.endswith(STARTED) for line in process.stdout):
            return True, pickle.load(process.stdout)
    return started, b""


def _death(code: int) -> Failure:
    if code == (3 if sys.platform == "win32" else -signal.SIGABRT):  # how FLINT ends when it can allocate no more
        return Failure(f"its worker aborted, most likely at the limit of {MOST_MEMORY_GB} GB of memory", limit=True)
    return Failure(f"its worker died with exit code {code}")


class Workers:
    """Local processes, each started when its first task comes. A thread waits on each."""

    def __init__(self, count: int, *, limit_memory: bool = True) -> None:
        self._workers = [_Worker(limit_memory) for _ in range(count)]
        self._tasks = deque[tuple[Task, Future[Done]]]()
        self._idle, self._closed, self._changed = list(self._workers), False, threading.Condition()
        self._threads = [threading.Thread(target=self._serve, args=[each], daemon=True) for each in self._workers]
        for thread in self._threads:
            thread.start()

    def submit(self, task: Task) -> Future[Done]:
        """A future that always ends with a result."""
        outcome: Future[Done] = Future()
        with self._changed:
            self._tasks.append((task, outcome))
            self._changed.notify_all()
        return outcome

    def _next(self, worker: _Worker) -> tuple[Task, Future[Done]] | None:
        """A task goes to the worker that finished last, which can reuse what it has just worked out."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or (self._tasks and self._idle[-1] is worker))
            if not self._tasks:
                return None
            self._idle.remove(worker)
            self._changed.notify_all()
            return self._tasks.popleft()

    def _serve(self, worker: _Worker) -> None:
        while assigned := self._next(worker):
            task, outcome = assigned
            try:
                done = worker.run(task)
            except Exception as error:
                done = Done(Failure(f"its worker failed: {error!r}"))
            with self._changed:
                self._idle.append(worker)
            outcome.set_result(done)
        worker.release()

    def close(self) -> None:
        """Kill whatever is running."""
        for worker in self._workers:
            worker.stop()
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
