"""Claims that are far too large get a verdict or a refusal. Work is counted, so the clock must play no part."""

import functools
import itertools
import json
import sys
from fractions import Fraction

import pytest

import lemmata as lm
from lemmata.audit.results import Report
from lemmata.audit.verify import verify
from lemmata.cli import main
from lemmata.language.core.digits import digits, long_repr, parsed
from lemmata.language.core.node import SizeInfo, Table
from lemmata.report import html, latex, markdown
from lemmata.report import json as json_report

a, n = lm.Real("a"), lm.Size("n")
x, Q, LONG = lm.Vector("x", n), lm.Matrix("Q", 330, 330), 2**15_000


def repeated(step, start, count):
    return functools.reduce(lambda value, _: step(value), range(count), start)


def claim(then, *given, **options):
    return lm.Theorem("t", then=then, given=given, **options)


def descent(w):
    return repeated(lambda w: w - w * w * w / 10, w, 25)


def orthogonalised(M):
    return (3 * M - M @ M.T @ M) / 2


S = lm.Matrix("S", n, n)
HUGE = {
    "a product doubles in length": (lambda: claim(descent(a) ** 2 <= a**2), "refuted", "e+"),
    "under a binder": (lambda: claim(lm.Sum(1, 2, lambda i: descent(a + i) ** 2) <= 100), "refuted", ""),
    "a quotient doubles": (lambda: claim(repeated(lambda w: (w + 2 / w) / 2, a, 40) >= 2, a > 0), "refuted", ""),
    "a matrix doubles": (lambda: claim(repeated(lambda M: M @ M, lm.Matrix("M", 2, 2), 40)[0, 0] <= 1), "refuted", ""),
    "a degree doubles": (lambda: claim(descent(a) ** 2 <= a**2, a**2 <= 1), "tested", ""),
    "a fraction doubles": (
        lambda: claim(repeated(lambda w: (w + a / w) / 2, a, 30) ** 2 >= a, a > 0),
        "tested",
        "",
    ),
    "a word triples": (lambda: claim(lm.opnorm(repeated(orthogonalised, S, 15)) <= 1, lm.opnorm(S) <= 1), "tested", ""),
    "a word doubles": (lambda: claim(lm.psd(repeated(lambda M: M @ M, S, 30)), lm.symmetric(S)), "inconclusive", ""),
    "a power": (lambda: claim(lm.norm(lm.matrix_power(S, 10**6) @ x) <= lm.norm(x), lm.opnorm(S) <= 1), "proved", ""),
    "a shift in a series": (lambda: claim(lm.Sum(1, lm.inf, lambda i: 1 / (i * (i + 200))) <= 1), "proved", ""),
    "a constant doubles": (lambda: claim(a <= repeated(lambda c: c * c, lm.constant(3), 40)), "inconclusive", "bits"),
    "a constant": (lambda: claim(a <= 1 << 2_000_000), "inconclusive", "limit of 1,000,000 bits"),
    "a constant past the floats": (lambda: claim(a > Fraction(1, LONG), a >= LONG), "proved", ""),
    "the bound of a size": (lambda: claim(lm.Integer("k", min=LONG) <= 7), "inconclusive", "limit of 1,000 bits"),
    "a range of sizes": (lambda: claim(x @ x >= 1, sizes={n: range(10**30, 0, -1)}), "refuted", "n = 1"),
    "endless sizes": (lambda: claim(x @ x >= 1, sizes={n: itertools.count(1)}), "refuted", "n = 1"),
    "cases": (lambda: lm.each(k=range(10**9))(lambda k: claim(a * a + k >= 0)), "inconclusive", "cases are past"),
    "a structured matrix": (lambda: claim(lm.det(Q) == 1, lm.orthogonal(Q)), "inconclusive", "330 × 330 matrix"),
    "a point": (lambda: claim(lm.total(lm.Vector("v", 10**7)) >= 1), "inconclusive", "10,000,000 entries"),
    "a recurrence": (lambda: claim(lm.recurrence(a, 10**7, lambda w, t: w / 2)[10**7] <= a), "inconclusive", "limit"),
    "a long polynomial": (lambda: claim(sum(a**k / (k + 1) for k in range(3000)) <= 2, a >= 0, a <= 1), "refuted", ""),
    "kinks": (lambda: claim(repeated(lm.relu, a, 2000) == lm.relu(a)), "tested", ""),
    "a chain of kinks": (lambda: claim(repeated(lm.relu, a, 4001) >= 0), "inconclusive", "chain of 4,001 ReLUs"),
}


@pytest.mark.parametrize("name", HUGE)
def test_what_is_huge(name):
    build, verdict, words = HUGE[name]
    result = lm.check(build(), diagnose=False)
    assert (result.verdict, words in result.scope, result.clock_struck) == (verdict, True, False), result.scope


def squares_exceed(count):
    return lm.each(k=range(count))(lambda k: claim(a * a >= k))


def test_cases_that_were_not_built_count_at_any_depth():
    nested = lm.each(i=[0])(lambda i: lm.each(j=[0])(lambda j: squares_exceed(60_000)))
    assert lm.check(nested, diagnose=False).verdict == "inconclusive"


@pytest.mark.parametrize(("audited", "status"), [(1, "FAILED"), (60_000, "skipped")])
def test_a_proof_of_the_first_case_does_not_verify_too_many(audited, status):
    report = json.loads(json_report.render(Report((lm.check(squares_exceed(audited), diagnose=False),))))
    assert [each.status for each in verify(report, [squares_exceed(60_000)])] == [status]


def test_a_fault_that_is_too_large_to_certify_is_never_tested():
    v = lm.Vector("v", 1_200_000)
    result = lm.check(claim(v[0] <= 0.5), engine="numeric", diagnose=False)
    assert (result.verdict, "seems to fail in floats" in result.scope) == ("inconclusive", True)


def test_a_huge_claim_is_refuted_without_repairs():
    result = lm.check(claim(repeated(lm.relu, a, 1600) == a))
    assert (result.verdict, result.repairs, "3,000 operations" in result.scope) == ("refuted", (), True)


def test_eigenvalues_that_rounding_has_split_are_not_isolated():
    A = lm.Matrix("A", 4, 4)
    unit = lm.inv(lm.sqrtm(A)) @ A @ lm.inv(lm.sqrtm(A))
    point = [[4, 1, 0, 0], [1, 3, 1, 0], [0, 1, 5, 1], [0, 0, 1, 7]]
    assert "two eigenvalues are too close" in lm.check_at(claim(lm.lambda_max(unit + unit.T) < 2), A=point).scope
    assert lm.check_at(claim(lm.lambda_max(unit + unit.T) < 1), A=point).verdict == "refuted"


@pytest.fixture
def few_digits():
    """As in a program that leaves Python's limit alone."""
    before = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)
    yield
    sys.set_int_max_str_digits(before)


@pytest.mark.parametrize("number", [-7, Fraction(2, 3), -LONG, Fraction(-LONG, 3**9000)], ids=range(4))
def test_long_numbers_are_written_as_python_would(number, few_digits):
    data = (number, Table((1,), (number,)), Table((), b"\0"), SizeInfo("n", 1, None))
    written = digits(number), long_repr(data)
    assert parsed(written[0]) == number
    sys.set_int_max_str_digits(0)
    assert written == (str(number), repr(data))


def test_long_numbers_are_shown_in_every_format(few_digits):
    v = lm.Vector("v", 2)
    thens = (a <= LONG, v <= lm.constant([LONG, 1]), descent(a) * lm.ones(2) <= 100, lm.Integer("k", max=LONG) <= 7)
    results = tuple(lm.check(claim(then), diagnose=k < 2) for k, then in enumerate(thens))
    assert [result.verdict for result in results] == [*["refuted"] * 3, "inconclusive"]
    assert all(result.verdict in str(result) and result.verdict in result._repr_html_() for result in results)
    assert all("refuted" in each.render(Report(results)) for each in (html, latex, markdown))
    assert parsed(json.loads(json_report.render(Report(results)))["claims"][0]["witness"]["values"]["a"]) > LONG
    assert sys.get_int_max_str_digits() == sys.int_info.default_max_str_digits


def test_the_other_claims_go_on_and_a_long_witness_is_verified(tmp_path, monkeypatch, capsys, few_digits):
    monkeypatch.chdir(tmp_path)
    thens = {"long": "a <= 2**15000", "longer": "a <= 1 << 2_000_000", "fine": "a**2 >= 0"}
    lines = [f"{id} = lm.Theorem({id!r}, then={then})" for id, then in thens.items()]
    (tmp_path / "spec.py").write_text("\n".join(["import lemmata as lm", "a = lm.Real('a')", *lines]))
    assert main(["audit", "spec.py", "--json", "r.json"]) == 1
    claims = json.loads((tmp_path / "r.json").read_bytes())["claims"]
    assert [each["verdict"] for each in claims] == ["refuted", "inconclusive", "proved"]
    assert main(["verify", "r.json"]) == 0
    capsys.readouterr()
    assert main(["show", "spec.py", "long", "--script"]) == 0
    script = capsys.readouterr().out
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)
    exec(script, {})
    assert "The claim is false" in capsys.readouterr().out
