import io
import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator

from lemmata.cli import main
from lemmata.graph import from_torch
from lemmata.numeric.inspection import inspect, spectral_norm
from lemmata.report import inspection

MODELS = Path(__file__).parents[2] / "examples" / "models.py"


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def model(tmp_path):
    def write(body):
        file = tmp_path / "my modèle.py"
        source = f"import torch\nfrom torch import nn\n\ndef build():\n    torch.manual_seed(0)\n    {body}\n"
        file.write_text(source, encoding="utf-8-sig", newline="\r\n")
        return f"{file}:build"

    return write


def inspected(target, capsys, *options):
    assert main(["inspect", target, "--json", "-", *options]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("call", "kinds"),
    [("unet(2, 2, 8)", ["bottleneck", "skip", "skip"]), ("resnet(3, 2, 5)", ["bottleneck", "skip"])],
)
def test_figures_match_autograd(torch, model, capsys, call, kinds):
    target = model(f"import runpy; return eval({call!r}, runpy.run_path({str(MODELS)!r}))")
    found = inspected(target, capsys)
    module, x = eval(call, runpy.run_path(str(MODELS)))
    module, x = module.double(), x.double()
    jacobian = torch.autograd.functional.jacobian(module, x).reshape(-1, x.numel())

    assert found["jacobian_norm"] == pytest.approx(torch.linalg.matrix_norm(jacobian, 2).item(), rel=1e-8)
    assert found["gain"] == pytest.approx((module(x).norm() / x.norm()).item())
    assert found["reconstruction_error"] < 1e-12
    assert [block["kind"] for block in found["blocks"]] == kinds
    shapes = {stage["name"]: stage["shape"] for stage in found["graph"]}
    assert all(shapes[block["name"].split(" → ")[-1]] == block["shape"] for block in found["blocks"])
    assert sum(part["share"] for part in [*found["blocks"], found["offset"]]) == pytest.approx(1)


def test_the_page_draws_basis_functions_and_escapes_names(torch, model, capsys, tmp_path):
    body = "m = nn.Sequential(nn.Conv2d(1, 2, 3), nn.Dropout()); m.add_module('<i>', nn.ReLU()); print('built')"
    page = tmp_path / "page.html"
    found = inspected(model(f"{body}; return m, torch.randn(2, 1, 6, 6)"), capsys, "--html", str(page))
    html = page.read_text("utf-8")
    assert html.count('alt="basis"') == html.count('alt="dual"') == 3
    assert "&lt;i&gt;" in html
    assert "<i>" not in html
    assert "<h1>my modèle.py:build</h1>" in html and tmp_path.name not in html
    assert "training mode" in found["notes"][0]


def test_every_output_says_what_is_frozen_and_the_norm_is_the_true_one(torch, model, capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")  # as on a terminal
    built, page = "nn.Sequential(nn.LayerNorm(3), nn.SiLU()), torch.tensor([1.0, 2, 4])", tmp_path / "page.html"
    assert main(["inspect", model(f"return {built}"), "--json", "-", "--html", str(page)]) == 0
    stored, terminal = capsys.readouterr()
    module, x = eval(built, {"torch": torch, "nn": torch.nn})
    jacobian = torch.autograd.functional.jacobian(module.double(), x.double())

    assert json.loads(stored)["jacobian_norm"] == pytest.approx(torch.linalg.matrix_norm(jacobian, 2).item(), rel=1e-8)
    assert json.loads(stored)["frozen"] == {"0": "statistics", "1": "gates"}
    assert all("affine only with values frozen" in text for text in (stored, terminal, page.read_text("utf-8")))
    assert "building the module" in terminal


def test_no_number_is_cut_at_any_width(torch, monkeypatch):
    module = torch.nn.Sequential()
    module.add_module("a_name_that_is_long" * 2, torch.nn.Sequential(torch.nn.Conv2d(1, 11, 1), torch.nn.ReLU()))
    found = inspect(from_torch(module, torch.ones(1, 1, 10, 10)))

    def lines(width):
        monkeypatch.setenv("FORCE_COLOR", "1")
        monkeypatch.setenv("COLUMNS", str(width))
        inspection.show(found, "model", [], stream := io.StringIO())
        return re.sub(r"\x1b\[[\d;]*m", "", stream.getvalue()).splitlines()

    numbers = re.findall(r"\d[\d.e%-]*", " ".join(lines(500)))
    assert numbers.count("1100") == 3
    for width in range(22, 130, 9):
        assert re.findall(r"\d[\d.e%-]*", " ".join(lines(width))) == numbers
        assert all(len(line.replace("̃", "")) <= width for line in lines(width) if "a_name" not in line)


def test_zero_in_and_zero_out(torch, model, capsys, tmp_path):
    target = model("return nn.Sequential(nn.Linear(3, 2, bias=False), nn.ReLU()), torch.zeros(3)")
    found = inspected(target, capsys, "--html", str(tmp_path / "page.html"))
    assert (found["gain"], found["blocks"][0]["share"]) == (None, None)
    assert (found["jacobian_norm"], found["reconstruction_error"]) == (0, 0)


def test_the_terminal_shows_the_graph_of_a_model_from_a_sibling_file(torch, model, capsys, tmp_path):
    (tmp_path / "parts.py").write_text(
        "import torch\nclass Net(torch.nn.Module):\n    def forward(self, x):\n        return x + 2 * x.relu()\n"
    )
    assert main(["inspect", model("from parts import Net; return Net(), torch.ones(1, 4)")]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "add 1 × 4 input, mul add" in lines
    assert "1 bottleneck relu 1 × 4 4 × 4 4 × 4 4 66.7%" in lines


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return nn.Sequential(nn.Softmax(0)), torch.ones(2)", "cannot import softmax in '0' (Softmax)"),
        ("return nn.ReLU()", "must return (module, example)"),
        ("return torch.ones(2), nn.ReLU()", "must be a torch.nn.Module"),
        ("return 1 / 0", "modèle.py:6: ZeroDivisionError"),
    ],
)
def test_a_bad_model_keeps_the_old_report(torch, model, capsys, tmp_path, body, message):
    report = tmp_path / "report.json"
    report.write_text("old")
    assert main(["inspect", model(body), "--json", str(report)]) == 2
    assert message in capsys.readouterr().err
    assert report.read_text() == "old"


@pytest.mark.parametrize(
    ("target", "message"),
    [("empty.py", "as in model.py:build"), ("absent.py:build", "no such file"), ("empty.py:build", "no function")],
)
def test_a_bad_target(capsys, tmp_path, target, message):
    (tmp_path / "empty.py").touch()
    assert main(["inspect", str(tmp_path / target)]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize("values", [[3], [1, 1, 1], [1, 1 - 1e-5, 0.5], np.cos(np.linspace(0, 1.5, 200))])
def test_the_spectral_norm(values, scale):
    norm, converged = spectral_norm(aslinearoperator(scale * np.diag(values)), steps=1000, tolerance=1e-8)
    assert converged
    assert norm / scale == pytest.approx(max(values), rel=1e-8)


def test_a_norm_that_has_not_converged_is_a_lower_bound():
    norm, converged = spectral_norm(aslinearoperator(np.diag(np.linspace(0, 1, 500))), steps=5, tolerance=1e-8)
    assert not converged
    assert 0.9 < norm < 1
