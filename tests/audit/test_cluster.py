import contextlib
import socket
import subprocess
import sys

import pytest
from processes import ended, until

import lemmata as lm
from lemmata.audit import cluster
from lemmata.audit.run import audit
from lemmata.audit.settings import Settings
from lemmata.audit.workers import Task
from lemmata.cli import main

distributed = pytest.importorskip("distributed")
QUIET = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp", "scheduler_kwargs": QUIET, "dashboard_address": None}


@pytest.fixture
def address():
    """A scheduler and one worker, in threads of this process."""
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **LOOPBACK) as local:
        yield local.scheduler_address


def long_task(folder):
    """It notes each process that takes it, and only the second finishes it."""
    notes = folder / "pids"
    notes.touch()
    code = f"import os, time\nwith open({str(notes)!r}, 'r+') as f: first = not f.read(); print(os.getpid(), file=f)"
    return Task("builtins:exec", (f"{code}\ntime.sleep(600 * first)", {}), 600), notes


def test_a_scheduler_that_is_not_there(monkeypatch, capsys):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert main(["audit", "ye2019/theorem-1", "--scheduler", f"tcp://127.0.0.1:{unheard.getsockname()[1]}"]) == 2
    assert "cannot reach a Dask scheduler" in capsys.readouterr().err


def test_a_cluster_finds_the_same_witnesses(address):
    n = lm.Size("n")
    claims = [lm.Theorem(f"rank-{k}", then=lm.rank(lm.Matrix("A", n, n)) <= k) for k in (1, 2, 5)]
    found = {result.id: result.witness for result in audit(claims, Settings(scheduler=address), diagnose=False)}
    assert found == {claim.id: lm.check(claim, diagnose=False).witness for claim in claims}
    assert all(found.values())


def test_a_task_ends_with_the_audit_that_wanted_it(address, tmp_path):
    task, notes = long_task(tmp_path)
    with contextlib.closing(cluster.Cluster(address)) as first:
        first.submit(task)
        pid = until(notes.read_text)
    assert ended(int(pid))
    with contextlib.closing(cluster.Cluster(address)) as second:
        assert second.submit(Task("math:sqrt", (4,), 60)).result().result == 2


def test_the_task_of_a_lost_worker_runs_on_another(tmp_path):
    task, notes = long_task(tmp_path)
    with distributed.LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **LOOPBACK) as local:
        options = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command = [sys.executable, "-m", "dask", "worker", local.scheduler_address, *options]
        with subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], cwd=tmp_path) as doomed:
            try:
                until(lambda: local.scheduler.workers)
                outcome = (client := cluster.Cluster(local.scheduler_address)).submit(task)
                pid = until(notes.read_text)
            finally:
                doomed.kill()
        with contextlib.closing(client):
            local.scale(1)
            assert outcome.result(60).result is None
    assert (ended(int(pid)), len(notes.read_text().split())) == (True, 2)
