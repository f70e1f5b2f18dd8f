"""From LaTeX to an exit code, by each way in."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import lemmata as lm
from lemmata.cli import main
from lemmata.loading import load

PAPER = r"""\documentclass{article}
\begin{document}
Let $A, B \in \mathbb{R}^{n \times n}$. Then
\[ (A + B)^\top = A^\top + B^\top \]
and
\[ (A - B)^\top = A^\top + B^\top . \]
\end{document}
"""
SPEC = '''import lemmata as lm

first = lm.latex(r"""
Let $A, B \\in \\mathbb{R}^{n \\times n}$. Then
$(AB)^\\top = B^\\top A^\\top$.
""")
more = [lm.latex(rf"Let $x \\in \\mathbb{{R}}$. Then $x + {k} x = {k + 1} x$.") for k in (2, 3)]
'''


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("draft").mkdir()
    Path("draft/main.tex").write_text(PAPER)


@pytest.mark.parametrize("target", ["draft/main.tex", "draft", "draft.zip"])
def test_a_file_a_folder_and_an_archive(target, capsys):
    with zipfile.ZipFile("draft.zip", "w") as archive:
        archive.writestr("main.tex", PAPER)
        archive.writestr("spec.py", "raise SystemExit")
    assert main(["audit", target, "--jobs", "1", "--json", "r.json"]) == 1
    assert capsys.readouterr().out.startswith(f"{Path('draft' * (target != 'draft.zip'), 'main.tex')}:6: error: ")
    claims = json.loads(Path("r.json").read_text())["claims"]
    assert [(each["location"]["lines"][0], each["verdict"]) for each in claims] == [(4, "proved"), (6, "refuted")]
    assert main(["verify", "r.json"]) == 0


def test_a_folder_with_python_is_audited_as_specs():
    Path("draft/spec.py").write_text("import lemmata as lm\nclaim = lm.Cited('p/a')\n")
    selection = load(["draft"])
    assert ([claim.id for claim in selection.claims], selection.papers) == (["p/a"], [])
    assert "name its root .tex" in selection.notes[0]


@pytest.mark.parametrize("command", ["audit", "read"])
def test_what_is_no_paper_is_bad_usage(command, capsys):
    Path("broken.zip").write_text("not an archive")
    assert main([command, "broken.zip"]) == 2
    assert capsys.readouterr().err.startswith("error: broken.zip")


def test_pytest_has_an_item_for_each_link():
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "draft/main.tex"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert "1 failed, 1 passed" in done.stdout
    assert "main.tex:6: error: " in done.stdout


def test_snippets_are_claims_of_their_spec():
    Path("spec.py").write_text(SPEC)
    for _ in range(2):  # the reader remembers links, which must not stay with the first spec
        selection = load(["spec.py"])
        assert (len(selection.claims), selection.claims[0].id, selection.problems) == (3, "spec.py:5", [])
    assert main(["audit", "spec.py", "--jobs", "1", "--json", "r.json"]) == 0
    assert json.loads(Path("r.json").read_text())["claims"][0]["location"] == {"file": "spec.py", "lines": [5, 5]}
    assert main(["verify", "r.json"]) == 0


def test_a_snippet_warns_of_what_is_unread():
    with pytest.warns(UserWarning, match="unread"):
        assert lm.latex(r"$\nosuchcommand{x} + 1 = 1 + x$") == []
