import dataclasses
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lemmata as lm
from lemmata.audit import run
from lemmata.audit.cache import PACKAGES, Cache
from lemmata.audit.effort import EFFORTS
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Runner
from lemmata.audit.workers import Task, Workers

n = lm.Size("n")
A, B, c = lm.Matrix("A", n, n), lm.Matrix("B", n, n), lm.Real("c")


def claims(factor=2):
    base = lm.Theorem("base", then=lm.trace(factor * A) == factor * lm.trace(A))
    cited = lm.Cited("cited")
    false = lm.Theorem("false", then=A @ B == B @ A, uses=[cited], steps=[A @ B == (A @ B).T])
    return [base, cited, false, lm.Theorem("top", given=c > 0, then=c**3 > 0, uses=[base, false])]


def audited(claims, **settings):
    return {result.id: result for result in run.audit(claims, Settings(**{"effort": "quick", "jobs": 1} | settings))}


def outcomes(results):
    return {id: (result.verdict, result.witness, result.sizes) for id, result in results.items()}


def test_the_clock_says_when_it_struck_and_is_not_cached(monkeypatch):
    monkeypatch.setitem(EFFORTS, "quick", dataclasses.replace(EFFORTS["quick"], seconds=0.001))
    result = audited(claims()[:1])["base"]
    assert (result.verdict, result.clock_struck) == ("inconclusive", True)
    assert result.seconds >= 0.001
    assert not list(Cache().folder.glob("*"))


def spied(monkeypatch, crashing=""):
    """The functions that tasks are made for, as they come. The one that is named kills its worker."""
    task, functions = Runner.task, []

    def spy(runner, function, *arguments):
        functions.append(function.partition(":")[2])
        return Task("os:_exit", (3,), 60) if functions[-1] == crashing else task(runner, function, *arguments)

    monkeypatch.setattr(Runner, "task", spy)
    return functions


@pytest.mark.parametrize(
    ("id", "crashing", "verdict", "part"),
    [("false", "propose", "refuted", "repairs"), ("top", "dropped_hypothesis", "proved", "hypotheses")],
)
def test_a_verdict_survives_a_crash_in_its_diagnosis_and_is_not_sought_twice(monkeypatch, id, crashing, verdict, part):
    functions = spied(monkeypatch, crashing)
    result = lm.check(next(dataclasses.replace(claim, uses=()) for claim in claims() if claim.id == id))
    assert (result.verdict, functions.count("case")) == (verdict, 1)
    assert result.scope.endswith(f"(no diagnosis of some {part}: its worker died with exit code 3)")


def test_a_crash_in_a_step_costs_that_step_alone(monkeypatch):
    spied(monkeypatch, "step")
    result = lm.check(claims()[2], effort="quick")
    assert (result.verdict, result.steps[0].verdict) == ("refuted", "error")


def test_each_statement_is_cached_on_its_own(monkeypatch):
    def check(*steps):
        return lm.check(lm.Theorem("t", then=(A @ B).T == A.T @ B.T, steps=steps), cache=True)

    functions = spied(monkeypatch)
    first = check(A.T.T == A)
    assert {"case", "step", "propose", "repair"} == set(functions)
    functions.clear()
    second = check(A.T.T == A, A == B)
    assert (functions, second.repairs, second.cached) == (["case", "step"], first.repairs, False)


def test_a_cached_misfit_names_the_line_that_it_has_now():
    x = lm.Vector("x", n + 1)
    first = lm.check(lm.Theorem("t", then=A @ x == x), cache=True)
    second = lm.check(lm.Theorem("t", then=A @ x == x), cache=True)
    line = sys._getframe().f_lineno
    assert second.cached
    assert (first.scope.endswith(f":{line - 2})"), second.scope.endswith(f":{line - 1})")) == (True, True)


def test_the_caches_key_covers_all_that_a_task_can_import():
    graph = pytest.importorskip("grimp").build_graph("lemmata", cache_dir=None, exclude_type_checking_imports=True)
    tasks = [f"lemmata.audit.{name}" for name in ("decide", "searches", "diagnosis.candidates", "worker_main")]
    imported = {module for task in tasks for module in graph.find_upstream_modules(task)}
    assert {".".join(module.split(".")[:2]) for module in imported} == {package.__name__ for package in PACKAGES}


def test_a_side_that_cancels_is_shown_as_zero():
    root = {"poly": [-1, -1, 0, 1], "interval": [1, 2]}
    assert lm.check_at(lm.Theorem("t", then=c**3 - c - 1 != 0), c=root).violation.left == "0"


def test_the_cache_re_runs_what_changed_and_survives_damage():
    def fresh(results):
        return {id for id, result in results.items() if not result.cached}

    first = audited(claims())
    assert first["top"].leans_on == {"false": "refuted", "cited": "cited"}
    again = audited(claims())
    assert (fresh(again), outcomes(again)) == (set(), outcomes(first))
    assert again["false"].steps == first["false"].steps
    assert fresh(audited(claims(factor=3))) == {"base", "top"}

    files = sorted(Cache().folder.glob("*.json"))
    texts = [path.read_text() for path in files]
    for damaged in (
        [text.replace('"refuted"', '"proved"')[: -k or None] for k, text in enumerate(texts)],
        texts[1:] + texts[:1],
    ):
        for path, text in zip(files, damaged, strict=True):
            path.write_text(text)
        assert outcomes(audited(claims())) == outcomes(first)


def test_two_audits_at_once_and_any_number_of_jobs_agree(monkeypatch):
    monkeypatch.setattr(run, "Workers", Workers)
    with ThreadPoolExecutor(2) as threads:
        one, two = threads.map(lambda jobs: audited(claims(), jobs=jobs, seed=5), (1, 2))
    assert outcomes(one) == outcomes(two) == outcomes(audited(claims(), seed=5))


def test_the_kernel_imports_no_search():
    code = "import sys, lemmata.symbolic.kernel.verdict; print(*[m for m in sys.modules if m.startswith('lemmata.')])"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert [m for m in loaded if not m.startswith(("lemmata.language", "lemmata.symbolic.kernel"))] == [
        "lemmata.symbolic"
    ]
