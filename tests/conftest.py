import gc
import itertools
import os

import pytest

from lemmata.audit import run
from lemmata.audit.workers import ONE_THREAD, Workers, cores

# As in an audit's workers, where the provers usually run. With a process for each core, more threads only spin.
gc.set_threshold(50_000, 100)
os.environ.update(ONE_THREAD)
_caches = itertools.count()


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's cache."""
    monkeypatch.setenv("LEMMATA_CACHE", str(tmp_path_factory.getbasetemp() / "caches" / str(next(_caches))))


class KeptWorkers:
    """Stands for the workers of an audit. They outlive it unless they are busy, since each takes a second to start."""

    def __init__(self):
        self.workers, self.futures = Workers(cores()), []

    def submit(self, task):
        self.futures.append(future := self.workers.submit(task))
        return future

    def close(self):
        if not all(future.done() for future in self.futures):
            self.workers.close()
            self.workers = Workers(cores())
        self.futures.clear()


@pytest.fixture(scope="session")
def kept_workers():
    return KeptWorkers()


@pytest.fixture(autouse=True)
def shared_workers(kept_workers, monkeypatch):
    """A test that needs fresh ones puts `Workers` back, or runs the command in a process of its own."""
    monkeypatch.setattr(run, "Workers", lambda count, **options: kept_workers)
