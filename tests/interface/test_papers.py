"""The commands on a paper that is built by hand, so that nothing here depends on how well LaTeX is read."""

import json
from pathlib import Path

import pytest
import sample_paper

from lemmata import papers, watching
from lemmata.audit.workers import Workers
from lemmata.cli import main
from lemmata.loading import Loader, LoadError

ROOT = "\\documentclass{article}\n\\begin{document}\nText.\n\\end{document}\n"
MARKER = "open('ran', 'w').close()\n"


@pytest.fixture(autouse=True)
def chosen(tmp_path, monkeypatch):
    """The links that every paper has."""
    monkeypatch.chdir(tmp_path)
    Path("main.tex").write_text(ROOT)
    links = sample_paper.links()
    monkeypatch.setattr(papers, "read_paper", lambda path: sample_paper.paper(links.values(), path.absolute().parent))
    return links


def keep(links, *names):
    for name in links.keys() - names:
        del links[name]


def audit(*arguments):
    return main(["audit", "--jobs", "1", *arguments])


def verdicts(name):
    return {claim["id"]: claim["verdict"] for claim in json.loads(Path(name).read_text())["claims"]}


def test_errors_fail_and_every_report_is_written(capsys):
    reports = {"json": "r.json", "html": "r.html", "markdown": "r.md", "latex": "r.tex"}
    options = [word for kind, name in reports.items() for word in (f"--{kind}", name)]
    assert audit("main.tex", *options) == audit("main.tex", *options) == 1
    assert capsys.readouterr().out.startswith(f"{Path('sections/proof.tex')}:16: error: ")
    assert all("swap the factors" in Path(name).read_text("utf-8") for name in reports.values())
    assert main(["verify", "r.json"]) == main(["verify", "r.json", "main.tex"]) == 0


def test_doubts_do_not_fail(chosen):
    keep(chosen, "true", "doubt", "rescued", "undefined", "vacuous")
    assert audit("main.tex") == 0


def test_a_paper_without_links_still_has_a_report(chosen, capsys):
    chosen.clear()
    Path("r.json").write_text("old")
    assert audit("main.tex", "--json", "r.json") == 0
    assert "0 links hold" in capsys.readouterr().out
    assert len(json.loads(Path("r.json").read_text())["unread"]) == 2


def test_the_spec_that_is_read_gives_the_same_verdicts(capsys):
    assert main(["read", "main.tex", "--jobs", "1"]) == 0
    Path("spec.py").write_text(capsys.readouterr().out, "utf-8")
    assert audit("main.tex", "--json", "a.json") == audit("spec.py", "--json", "b.json") == 1
    assert verdicts("a.json") == verdicts("b.json")


def test_one_link_can_be_picked(capsys):
    assert audit("main.tex", "*:10") == 0
    assert "7 not audited" in capsys.readouterr().out


def test_two_papers_keep_their_links_apart(chosen):
    keep(chosen, "true")
    Path("other.tex").write_text(ROOT)
    assert audit("main.tex", "other.tex", "--json", "r.json") == 0
    assert list(verdicts("r.json")) == ["sections/proof.tex:10", "2/sections/proof.tex:10"]


@pytest.mark.parametrize("name", ["code.tex", "CODE.TEX", "code.zip", "code.tar.gz"])
def test_a_papers_source_is_never_run(chosen, name):
    chosen.clear()
    Path(name).write_text(MARKER)
    audit(name)
    with pytest.raises(LoadError, match="never run"):
        Loader().module(Path(name))
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("audit absent.tex", "absent.tex: no such file"),
        ("read absent.tex", "absent.tex: no such file"),
        ("audit --latex main.tex", "looks like a paper"),
        ("audit main.tex --latex sections/proof.tex", "is one of the sources"),
        ("audit --watch", "needs a file"),
        ("verify main.tex", "verify takes a report"),
    ],
)
def test_bad_usage_costs_no_source(command, message, capsys):
    Path("sections").mkdir()
    Path(sample_paper.FILE).write_text("proof")
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
    assert (Path("main.tex").read_text(), Path(sample_paper.FILE).read_text()) == (ROOT, "proof")


def test_watching_checks_only_what_changed(chosen, monkeypatch, capsys):
    keep(chosen, "slip", "rescued")
    tasks, submit, wait = [], Workers.submit, watching.Files.wait
    monkeypatch.setattr(Workers, "submit", lambda self, task: tasks.append(task) or submit(self, task))

    def save(files):
        if "true" in chosen:
            raise KeyboardInterrupt
        tasks.clear()
        chosen.update(sample_paper.links(shift=1))
        keep(chosen, "true", "rescued")
        Path("sections").mkdir()
        Path(sample_paper.FILE).write_text("saved")
        wait(files)

    monkeypatch.setattr(watching.Files, "wait", save)
    assert audit("main.tex", "--watch", "--no-cache") == 130
    first, second = capsys.readouterr().out.split("unread.\n")[:2]
    assert (":16: error" in first, "error:" in second, ":15: doubt: holds if" in second) == (True, False, True)
    assert len(tasks) == 1


def test_a_report_beside_the_paper_is_no_change():
    files = watching.Files(["main.tex"], ["r.tex"])
    files.before_loading()
    Path("r.tex").write_text("report")
    seen = files.seen
    files.before_loading()
    assert files.seen == seen
    Path("missing.tex").write_text("now it is there")
    files.before_loading()
    assert files.seen != seen
