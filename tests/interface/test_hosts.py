"""`lm.check` inside other programs."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from processes import ended, until

import lemmata as lm
from lemmata.audit.tasks import Runner
from lemmata.audit.workers import Task

VERDICT = """
import multiprocessing, sys, lemmata as lm
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
def verdict(least=0):
    return str(lm.check(lm.Theorem('t', then=lm.Real('a') ** 2 >= least), effort='quick').verdict)
"""
HOSTS = {
    "threads, with no main guard": """
main = sys.modules['__main__']
with ThreadPoolExecutor(4) as pool:
    print(*pool.map(verdict, [0, 1]))
assert sys.modules['__main__'] is main
""",
    "spawned processes": """
if __name__ == '__main__':
    with ProcessPoolExecutor(1, multiprocessing.get_context('spawn')) as pool:
        print(*pool.map(verdict, [0, 1]))
""",
    "a daemon forked after a check": """
verdict()
with multiprocessing.get_context('fork').Pool(1) as pool:
    print(pool.apply(verdict), verdict(1))
""",
}


@pytest.mark.parametrize("host", HOSTS)
def test_check_works_and_the_program_ends(tmp_path, host):
    if "fork" in host and not hasattr(os, "fork"):
        pytest.skip("there is no fork here")
    (tmp_path / "host.py").write_text(VERDICT + HOSTS[host])
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "host.py"]  # of a fork with threads
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout, done.stderr) == (0, "proved refuted\n", "")


def test_threads_that_write_one_expression_get_one_node():
    def written(_):
        together.wait()
        return [lm.Real(f"shared{k}").node for k in range(3000)]

    together, interval = threading.Barrier(4), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            first, *others = pool.map(written, range(4))
    finally:
        sys.setswitchinterval(interval)
    assert all(other == first for other in others)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal to a thread")
@pytest.mark.parametrize("target", [threading.main_thread, threading.current_thread], ids=["main", "another thread"])
def test_an_interrupted_check_stops_its_task_and_the_next_one_works(tmp_path, monkeypatch, target):
    """A signal that reaches another thread does not wake the main one, like one that comes just before it waits."""
    claim, note = lm.Theorem("t", then=lm.Real("a") ** 2 >= 0), tmp_path / "pid"
    note.touch()
    code = f"import os, time; p = {str(note)!r}; open(p, 'w').write(str(os.getpid())); time.sleep(30); os.remove(p)"
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0, lambda: until(note.read_text) and signal.pthread_kill(target().ident, signal.SIGINT)).start()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Runner, "task", lambda *_: Task("builtins:exec", (code, {}), 600))
        lm.check(claim)
    signal.signal(signal.SIGINT, handler)
    assert note.exists(), "the task ran to its end"
    assert ended(int(note.read_text()))
    assert lm.check(claim).verdict == "proved"


def test_a_theorem_and_its_result_can_be_sent_between_processes():
    n = lm.Size("n")
    x = lm.Vector("x", n)
    result = lm.check(pickle.loads(pickle.dumps(lm.Theorem("t", then=x @ x > 0, sizes={n: [3]}))))
    back = pickle.loads(pickle.dumps(result))
    assert (back.verdict, str(back), [*back.claim.sizes.values()]) == ("refuted", str(result), [(3,)])
