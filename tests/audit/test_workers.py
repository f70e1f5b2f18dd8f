import contextlib
import os
import subprocess
import sys

import psutil
import pytest
from processes import ended, until

from lemmata.audit.workers import Task, Workers


@pytest.fixture
def workers():
    with contextlib.closing(Workers(1)) as workers:
        yield workers


def result(workers, function, *arguments):
    return workers.submit(Task(function, arguments, 60)).result().result


def test_a_failing_task_costs_itself_alone(workers):
    tasks = [
        Task("os:_exit", (4,), 60),
        Task("time:sleep", (60,), 0.3),
        Task("math:sqrt", (-1,), 60),
        Task("math:absent", (), 60),
        Task("math:sqrt", (lambda: "no pickle takes this",), 60),
        Task("builtins:print", ("noise",), 60),
        Task("math:sqrt", (4,), 60),
    ]
    crash, slow, broken, absent, unsent, noisy, fine = (future.result() for future in [*map(workers.submit, tasks)])
    assert ("exit code 4" in crash.result.reason, crash.result.limit) == (True, False)
    assert (slow.result.limit, slow.clock_struck, slow.seconds >= 0.3) == (True, True, True)
    assert ("ValueError" in broken.result.reason, broken.result.limit) == (True, False)
    assert ("AttributeError" in absent.result.reason, "pickle" in unsent.result.reason) == (True, True)
    assert (noisy.result, fine.result, fine.clock_struck) == (None, 2, False)


@pytest.mark.skipif(sys.platform != "linux", reason="only there is memory limited")
def test_memory_is_limited(workers):
    hungry = result(workers, "builtins:bytearray", 5 << 30)
    assert ("memory" in hungry.reason, hungry.limit) == (True, True)


def test_a_worker_that_dies_while_idle_costs_nothing(workers):
    first = result(workers, "os:getpid")
    psutil.Process(first).kill()
    assert result(workers, "os:getpid") not in (first, os.getpid())
    assert result(workers, "math:sqrt", 4) == 2


def test_tasks_in_turn_stay_on_one_worker():
    with contextlib.closing(Workers(3)) as workers:
        assert len({result(workers, "os:getpid") for _ in range(6)}) == 1


@pytest.mark.parametrize(("code", "expected"), [("print(end='hello', flush=True)", "2.0"), ("os._exit(5)", "code 5")])
def test_python_may_print_or_fail_as_it_starts(workers, tmp_path, monkeypatch, code, expected):
    (tmp_path / "sitecustomize.py").write_text(f"import os\n{code}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert expected in str(result(workers, "math:sqrt", 4))


@pytest.mark.parametrize(("resources", "struck"), [(10**9, True), (100, False)])
def test_the_clock_counts_where_it_stops_z3_though_the_task_goes_on(workers, resources, struck):
    cubes = "".join(f"(declare-const {x} Int) (assert (> {x} 100))" for x in "xyz")
    cubes += "(assert (= (+ (* x x x) (* y y y)) (+ (* z z z) 33)))"
    code = (
        "import contextlib, lemmata.symbolic.kernel.evaluate.smt as smt\n"
        "smt.BACKSTOP_SECONDS = 1\n"
        f"with contextlib.suppress(smt.LimitError): smt.ask('plain', {cubes!r}, {resources})"
    )
    done = workers.submit(Task("builtins:exec", (code, {}), 60)).result()
    assert (done.result, done.clock_struck) == (None, struck)


@pytest.mark.parametrize("work", ["time.sleep(600)", *["sum(range(10**15))"] * (sys.platform == "linux")])
def test_a_worker_ends_with_its_parent_even_in_a_call_that_lets_no_thread_run(tmp_path, work):
    task = f"import os, time; open('pid', 'w').write(str(os.getpid())); {work}"
    code = f"from lemmata.audit.workers import *; Workers(1).submit(Task('builtins:exec', ({task!r},), 600)).result()"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        try:
            pid = until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        finally:
            parent.kill()
    assert ended(int(pid))
