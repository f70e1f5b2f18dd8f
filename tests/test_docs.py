import re
import subprocess
import sys
from pathlib import Path

import pytest

import lemmata as lm

ROOT = Path(__file__).parent.parent
PACKAGES = ("audit", "graph", "interface", "language", "numeric", "reader", "report", "symbolic", "theorems")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    code = "\n".join(examples(page))
    if "import torch" in code or "from torch" in code:
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    exec(compile(code, f"<{page.name}>", "exec"), namespace)
    theorems = [each for each in namespace.values() if isinstance(each, lm.Theorem)]
    for theorem in theorems:
        theorem.validate()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_shows_what_the_example_paper_gives():
    shown = re.search(r"\$ lemmata (audit \S+\.tex)\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    command = [sys.executable, "-m", "lemmata", *shown[1].split(), "--no-cache"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert (run.returncode, run.stdout) == (1, shown[2])


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in lm.__all__ if not re.search(rf"(`|`@|lm\.){name}\b", manual)] == []


@pytest.mark.parametrize("folder", ["kernel", "kernel/evaluate"])
def test_the_kernels_length_is_as_stated(folder):
    stated = re.search(rf"`{folder}/` \(about ([\d,]+) lines\)", (ROOT / "docs/architecture.md").read_text("utf-8"))
    lines = sum(len(path.read_text("utf-8").splitlines()) for path in (ROOT / "symbolic" / folder).rglob("*.py"))
    assert int(stated[1].replace(",", "")) == pytest.approx(lines, rel=0.05)


def test_no_folder_has_too_many_modules():
    folders = {path.parent for package in PACKAGES for path in (ROOT / package).rglob("*.py")}
    assert [folder for folder in folders if len([*folder.glob("*.py")]) > 18] == []
