import contextlib
import functools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import lemmata.audit.run
from lemmata.audit.claim import ClaimAudit
from lemmata.cli import main

CITED = "import lemmata as lm\nprint('loading')\na = lm.Cited('p/a')\nb = lm.Cited('p/b', title='[red]\\x1b[2J')\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cited.py").write_text(CITED)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")


def test_from_a_new_spec_to_a_verified_report(capsys):
    assert main(["new", "my paper/spec.py"]) == 0
    reports = {"json": "r.json", "html": "r.html", "markdown": "r.md", "latex": "r.tex"}
    options = [word for kind, name in reports.items() for word in (f"--{kind}", name)]
    assert main(["audit", "my paper", "--effort", "quick", "--jobs", "1", "--seed", "7", *options]) == 0
    printed = capsys.readouterr().out
    assert "Witness" in printed
    assert "All as expected." in printed
    assert all("trace-square" in Path(name).read_text("utf-8") for name in reports.values())

    report = json.loads(Path("r.json").read_text())
    gram, false, corrected = report["claims"]
    keys = "id verdict as_expected scope seconds witness sizes assumes steps repairs unneeded"
    assert (report["format"], report["seed"]) == (1, 7)
    assert set(keys.split()) <= set(gram)
    assert (gram["witness"], false["verdict"], false["witness"]["sizes"]) == (None, "refuted", {"n": 2})
    assert corrected["corrects"] == false["id"]

    assert main(["show", "my paper/spec.py", "spec/trace-square", "--effort", "quick", "--seed", "7"]) == 0
    assert "trace(S @ S) >= 0" in capsys.readouterr().out
    assert main(["show", "--script", "spec/trace-square", "--effort", "quick", "my paper/spec.py"]) == 0
    exec(capsys.readouterr().out, {})
    assert "The claim is false" in capsys.readouterr().out

    assert main(["verify", "r.json"]) == 0
    Path("my paper/spec.py").rename("spec.py")
    assert main(["verify", "r.json"]) == 0
    false["witness"]["values"]["S"] = [["1", "0"], ["0", "1"]]
    Path("r.json").write_text(json.dumps(report))
    assert main(["verify", "r.json", "spec.py"]) == 1
    assert "FAILED  spec/trace-square:" in capsys.readouterr().out


def test_exit_codes(capsys):
    Path("surprise.py").write_text("import lemmata as lm\na = lm.Cited('q/a', expect='proved')")
    Path("broken.py").write_text("1 / 0")
    assert main(["audit", "cited.py"]) == 0
    assert main(["audit", "cited.py", "surprise.py"]) == 1
    assert "expected: proved" in capsys.readouterr().out
    assert main(["audit", "broken.py", "--json", "-", "surprise.py"]) == 2
    out, err = capsys.readouterr()
    assert [claim["id"] for claim in json.loads(out)["claims"]] == ["q/a"]
    assert "error: broken.py:1: ZeroDivisionError" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit cited.py --json absent/r.json", "cannot write absent/r.json: No such file"),
        ("audit cited.py --html .", "it is a folder"),
        ("audit --json cited.py", "looks like a spec"),
        ("audit cited.py --json - --markdown -", "would both be written to -"),
        ("audit cited.py --json r --latex ./r", "would both be written"),
        ("audit cited.py --jobs 0", "jobs must be at least 1"),
        ("audit absent.py", "absent.py: no such file"),
        ("new cited.py", "already exists"),
        ("new notes.txt", "a spec is a Python file"),
        ("new cited.py/spec.py", "cannot write cited.py/spec.py"),
        ("verify absent.json", "cannot read absent.json"),
        ("verify cited.py", "is not JSON"),
    ],
)
def test_bad_usage_stops_before_anything_runs(capsys, arguments, message):
    assert main(arguments.split()) == 2
    out, err = capsys.readouterr()
    assert (out, "loading" in err, message in err) == ("", False, True)
    assert (os.listdir(), Path("cited.py").read_text()) == (["cited.py"], CITED)


@pytest.mark.parametrize(
    "content", ["[]", '{"claims": [1]}', '{"format": 2, "claims": []}', '{"format": 1, "claims": []}']
)
def test_verify_refuses_what_is_no_report(content):
    Path("r.json").write_text(content)
    assert main(["verify", "r.json"]) == 2


def test_a_script_needs_one_refuted_claim(capsys):
    assert main(["show", "cited.py", "--script"]) == main(["show", "cited.py", "p/a", "--script"]) == 2
    out, err = capsys.readouterr()
    assert (out, "p/a, p/b" in err, "p/a is cited" in err) == ("", True, True)


def test_list_shows_text_as_text(capsys):
    assert main(["list", "cited.py"]) == 0
    assert capsys.readouterr().out.splitlines()[2].split() == ["p/b", "cited", r"[red]\x1b[2J"]


def test_a_report_is_replaced_whole_or_not_at_all(monkeypatch):
    old, link = Path("old.json"), Path("link.json")
    old.write_text("old")
    old.chmod(0o640)
    link.symlink_to(old)
    assert main(["audit", "absent.py", "--json", "link.json"]) == 2

    def full(path, data):
        path.touch()
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        assert main(["audit", "cited.py", "--json", "link.json"]) == 2
    assert (old.read_text(), sorted(os.listdir())) == ("old", ["cited.py", "link.json", "old.json"])
    assert main(["audit", "cited.py", "--json", "link.json"]) == 0
    assert (link.is_symlink(), old.stat().st_mode & 0o777, json.loads(old.read_text())["format"]) == (True, 0o640, 1)


@pytest.mark.parametrize("options", [[], ["--json", "-"]])
def test_a_closed_pipe_does_not_cost_the_reports(options):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "lemmata", "audit", "cited.py", "--markdown", "r.md", *options]
    with open(writer, "wb") as pipe:
        assert subprocess.run(command, stdout=pipe, stderr=subprocess.DEVNULL).returncode == 141
    assert "p/a" in Path("r.md").read_text("utf-8")


def test_an_interrupted_audit_prints_what_is_finished(monkeypatch, capsys):
    def interrupted(claims, settings, diagnose, decided, audit=lemmata.audit.run.audit):
        yield from audit(claims[:1], settings)
        raise KeyboardInterrupt

    monkeypatch.setattr(lemmata.audit.run, "audit", interrupted)
    Path("old.md").write_text("old")
    assert main(["audit", "cited.py", "--json", "new.json", "--markdown", "old.md"]) == 130
    out, err = capsys.readouterr()
    assert ("p/a" in out, "p/b" in out, "Interrupted after 1 of 2 claims." in err) == (True, False, True)
    assert (json.loads(Path("new.json").read_text())["interrupted"], Path("old.md").read_text()) == (True, "old")


def test_every_verdict_is_listed_before_any_diagnosis_and_outlasts_ctrl_c(monkeypatch, capsys):
    def interrupted(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(ClaimAudit, "diagnosis", interrupted)
    claims = "[lm.Cited('c0'), *(lm.Theorem(f'c{k}', given=x >= 2, then=x >= k) for k in range(1, 6))]"
    Path("six.py").write_text(f"import lemmata as lm\nx = lm.Real('x')\nclaims = {claims}")
    assert main(["audit", "six.py", "--jobs", "1", "--no-cache", "--json", "r.json"]) == 130
    verdicts = ["cited", "proved", "proved"] + ["refuted"] * 3
    assert [line.split()[:2] for line in capsys.readouterr().err.splitlines()[:6]] == [
        [f"c{k}", verdict] for k, verdict in enumerate(verdicts)
    ]
    report = json.loads(Path("r.json").read_text())
    assert (report["interrupted"], [claim["verdict"] for claim in report["claims"]]) == (True, verdicts)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_ctrl_c_stops_the_workers():
    command = [sys.executable, "-m", "lemmata", "audit", "ye2019", "--jobs", "1", "--effort", "deep"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell starts its background jobs with the signal ignored, and children inherit that.
    listening = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, start_new_session=True, preexec_fn=listening, **pipes) as process:
        try:
            while not any(path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/children")):
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.5)
            os.killpg(process.pid, signal.SIGINT)
            _, err = process.communicate(timeout=60)  # the pipes stay open while any worker lives
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert (process.returncode, "Interrupted after" in err, "Traceback" in err) == (130, True, False)


def test_a_users_own_files_hide_nothing_and_json_is_clean():
    for name in ("graph.py", "theorems/__init__.py", "rich.py", "argparse.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("raise RuntimeError")
    done = python("-m", "lemmata", "audit", "cited.py", "ye2019/theorem-1", "--json", "-")
    assert done.returncode == 0, done.stderr
    assert [claim["id"] for claim in json.loads(done.stdout)["claims"]] == ["p/a", "p/b", "ye2019/theorem-1"]


def test_help_imports_nothing_heavy(capsys):
    done = python("-X", "importtime", "-m", "lemmata", "--help")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "audit" in done.stdout
    assert "argparse" in imported
    assert imported.isdisjoint({"numpy", "sympy", "rich", "jinja2", "lemmata.commands"})
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.startswith("lemmata 0.")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(
    "arguments", ["audit cited.py", "audit cited.py --json -", "list cited.py", "--version", "--help"]
)
def test_a_full_disk_is_no_verdict(arguments):
    with open("/dev/full", "wb") as full:
        command = [sys.executable, "-m", "lemmata", *arguments.split()]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "No space left" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
