"""Runs tasks on a Dask cluster. Each Dask thread hands its task to a local process, which can be killed."""

from __future__ import annotations

import threading
from concurrent.futures import Future, wait
from typing import Any

from lemmata.audit.cache import code_digest
from lemmata.audit.settings import SetupError
from lemmata.audit.workers import Done, Failure, Task, Workers

PATIENCE_SECONDS = 8
_POLL_SECONDS = 0.2

_mine = threading.local()


def _on_worker(task: Task, code: str, limit_memory: bool) -> Done:
    if code != code_digest():
        return Done(Failure("a Dask worker has another version of lemmata or of its libraries"))
    kept: dict[bool, Workers] = vars(_mine).setdefault("workers", {})
    if limit_memory not in kept:
        kept[limit_memory] = Workers(1, limit_memory=limit_memory)
    outcome = kept[limit_memory].submit(task)
    while not wait([outcome], _POLL_SECONDS).done:
        if _is_cancelled():
            kept.pop(limit_memory).close()
            break
    return outcome.result()


def _is_cancelled() -> bool:
    """Dask cannot stop a thread. It only marks the task, once the audit that wanted it has gone."""
    from distributed import get_worker

    worker = get_worker()
    return worker.state.tasks[worker.get_current_task()].state == "cancelled"


class Cluster:
    """Takes tasks as `Workers` does."""

    def __init__(self, address: str, *, limit_memory: bool = True) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise SetupError('--scheduler needs Dask: in the checkout, run pip install ".[dask]"') from None
        self._limit_memory = limit_memory
        self._running: set[Any] = set()  # Dask drops a task that nobody holds
        try:
            self._client: Any = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            self.close()
            raise SetupError(f"the Dask scheduler at {address} has no workers; start one with `dask worker`") from None

    def submit(self, task: Task) -> Future[Done]:
        outcome: Future[Done] = Future()

        def settle(running: Any) -> None:
            try:
                outcome.set_result(running.result())
            except BaseException as error:  # cancellation too: the scheduler has gone
                outcome.set_result(Done(Failure(f"the cluster lost it: {error!r}")))
            self._running.discard(running)

        running = self._client.submit(_on_worker, task, code_digest(), self._limit_memory, pure=False)
        self._running.add(running)
        running.add_done_callback(settle)
        return outcome

    def close(self) -> None:
        self._client.close()
