"""Installs lemmata from a wheel and from a git URL, each outside the checkout, and audits a spec and a paper there.

To save downloading them again, the dependencies that the package declares are linked from this environment.
"""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from packaging.requirements import Requirement

CHECKOUT = Path(__file__).resolve().parent.parent
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
}


def run(*command, cwd, exits=0):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, encoding="utf-8")
    if done.returncode != exits:
        sys.exit(f"{' '.join(map(str, command))} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def repository(folder):
    """The checkout, or a repository with a copy of it if git cannot clone it, as when it came from an archive."""
    if subprocess.run(["git", "ls-remote", CHECKOUT], capture_output=True).returncode == 0:
        return CHECKOUT
    copy = shutil.copytree(CHECKOUT, folder / "copy", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    for command in ("init", "add .", "-c user.name=ci -c user.email= commit -m copy"):
        run("git", *command.split(), cwd=copy)
    return copy


def link_dependencies(distribution, site, linked):
    for wanted in map(Requirement, distribution.requires or ()):
        if wanted.name not in linked and (not wanted.marker or wanted.marker.evaluate({"extra": ""})):
            linked.add(wanted.name)
            found = importlib.metadata.distribution(wanted.name)
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(found.locate_file(top))
            link_dependencies(found, site, linked)


def check(source, folder):
    venv.create(folder / "venv", symlinks=True)
    python, lemmata = (folder / "venv" / "bin" / name for name in ("python", "lemmata"))
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-compile", source, cwd=folder)
    [site] = folder.glob("venv/lib/*/site-packages")
    [installed] = importlib.metadata.distributions(name="lemmata", path=[str(site)])
    link_dependencies(installed, site, set())
    assert run(python, "-c", "import lemmata; print(lemmata.__file__)", cwd=folder).startswith(str(site))

    def verdicts(*targets, exits):
        reports = ("--json", "report.json", "--html", "report.html", "--markdown", "report.md", "--latex", "report.tex")
        run(lemmata, "audit", *targets, "--no-cache", "--jobs", "1", *reports, cwd=folder, exits=exits)
        return {claim["verdict"] for claim in json.loads((folder / "report.json").read_bytes())["claims"]}

    run(lemmata, "new", "spec.py", cwd=folder)
    assert verdicts("spec.py", "ye2019/eq-39", exits=0) == {"proved", "refuted"}
    assert verdicts(shutil.copy(CHECKOUT / "examples" / "ridge.tex", folder), exits=1) == {"proved", "refuted"}
    print(f"Installed from {source}, it audits a spec and a paper.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        url = f"git+{repository(scratch).as_uri()}"
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", url, cwd=scratch)
        [wheel] = scratch.glob("*.whl")
        check(wheel, scratch / "from-wheel")
        check(url, scratch / "from-git")
