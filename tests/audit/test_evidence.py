"""What it takes to hold without a full proof, and what a result says of conditions that nobody stated."""

import pytest

import lemmata as lm
from lemmata.audit import decide, searches
from lemmata.audit.cases import placed, step_result
from lemmata.audit.proofs import implied_conditions
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem
from lemmata.numeric.sample.points import example
from lemmata.numeric.search.findings import Doubt, Findings, Tally

n, m = lm.sizes("n m")
A, B, R = lm.Matrix("A", n, n), lm.Matrix("B", n, n), lm.Matrix("R", n, m)
x, a, b = lm.Vector("x", n), lm.Real("a"), lm.Real("b")
UNPROVED = lm.det(lm.expm(A)) > lm.exp(lm.trace(A)) / 2
PROVED_SMALL = lm.det(A + lm.ones(n, n)) + lm.det(A - lm.ones(n, n)) == 2 * lm.det(A)


def statement(then, *given):
    return lm.Theorem("t", given=given, then=then).cases[0].statement


@pytest.fixture
def decided(monkeypatch):
    """Decides a statement as if the first search had brought back these findings, and the others nothing."""

    def decide_with(then, *tallies, given=(), engine="numeric", **more):
        found = [Findings(tallies=tallies, **more)]
        monkeypatch.setattr(searches, "search", lambda *_: found.pop() if found else Findings())
        return decide.case(Problem(statement(then, *given), Settings(engine=engine)))

    return decide_with


def tally(size, samples, **more):
    return Tally({"n": size}, "sampling", samples, **more)


def test_only_samples_at_sizes_that_are_not_trivial_count(decided):
    enough = decided(UNPROVED, tally(1, 900), tally(2, 6), tally(3, 4, overflowed=2, undecided=1))
    assert enough.scope == (
        "no counterexample in 10 samples at 2 choices of sizes, up to n = 3; "
        "2 samples lost to overflow; 1 sample left undecided; no proof"
    )
    assert [(r.trivial, r.overflowed, r.undecided) for r in enough.sizes] == [
        (True, 0, 0),
        (False, 0, 0),
        (False, 2, 1),
    ]
    few = decided(UNPROVED, tally(1, 900), tally(2, 9))
    assert (few.verdict, "only 9 samples" in few.scope, "it takes 10" in few.scope) == ("inconclusive", True, True)


def test_the_floor_is_lower_where_each_sample_is_exact(decided):
    then = lm.lipschitz(lm.relu(A @ x), x) <= lm.opnorm(A)
    assert [decided(then, tally(2, samples)).verdict for samples in (2, 3)] == ["inconclusive", "tested"]


def test_without_variables_each_size_is_one_sample(decided):
    k = lm.Size("n", max=3)
    assert decided(lm.Sum(1, n, lambda i: 1 / i) > 0, tally(2, 50), tally(3, 50)).verdict == "inconclusive"
    assert decided(lm.Sum(1, k, lambda i: 1 / i) > 0, tally(2, 50), tally(3, 50)).verdict == "tested"


def test_many_overflows_do_not_pass(decided):
    finding = decided(UNPROVED, tally(2, 1000, overflowed=400))
    assert (finding.verdict, "400 samples lost to overflow" in finding.scope) == ("inconclusive", True)


def test_proofs_at_small_sizes_need_samples_at_others(decided):
    few = decided(PROVED_SMALL, tally(2, 900), tally(9, 2), engine="all")
    assert (few.verdict, few.scope.startswith("it is proved at n = 1, 2")) == ("inconclusive", True)
    assert decided(PROVED_SMALL, tally(2, 900), tally(9, 10), engine="all").verdict == "proved-small"


def test_a_proof_at_a_trivial_exponent_earns_nothing():
    a, k = lm.Real("a"), lm.Size("k", min=0)
    for false in (a**k == 1 + k * (a - 1), a**k >= 0):  # true only up to 1; true at 0 and 2
        result = lm.check(lm.Theorem("power", given=a >= -1, then=false), engine="symbolic", effort="quick")
        assert not result.verdict.holds


def test_a_bound_that_was_never_near_to_tight():
    def scope(bound):
        return lm.check(lm.Theorem("t", then=lm.softmax(x)[0] <= bound), engine="numeric", diagnose=False).scope

    assert ["never near to tight" in scope(bound) for bound in (1, 2)] == [False, True]


def test_a_size_that_the_search_chose_is_not_blamed(decided):
    unmet = [lm.exp(lm.total(x)) + lm.rank(A) < 0]
    finding = decided(UNPROVED, tally(2, 0), given=unmet, limits=("an array of 4096 × 4096 × 4096 entries",))
    assert finding.scope.startswith("no point was found that meets the hypotheses")


def odd_names(p):
    odd, z = [*map(lm.Real, ("lambda", "x'", "ﬁ", "theorem", "step"))], lm.RandomVector("z", n)
    then = sum(odd) + lm.expectation(z @ x) + 1000 < sum(odd) + lm.expectation(z @ x)
    return lm.Theorem("t", then=then, steps=[then | then])


@pytest.mark.parametrize(
    "theorem",
    [
        lm.Theorem("t", then=lm.trace(A @ A.T) < 0, steps=lm.trace(A.T @ A) < 0),
        lm.each(p=[1, float("inf")])(odd_names),
        lm.each(n=[(5, 6), (7, 8)])(lambda n: lm.Theorem("t", then=x @ x < -n[0], steps=x @ x < 0)),
        lm.Theorem("t", then=lm.Real("case") ** 2 + lm.norm(lm.Vector("long", 200)) < 0, steps=a**2 < 0),
    ],
    ids=["plain", "odd names", "a parameter named as a size", "long"],
)
def test_a_doubt_comes_with_a_call_that_runs(decided, theorem):
    case = theorem.cases[-1]

    def doubted(statement):
        return decided(lm.Prop(statement.then), doubts=(Doubt(example(statement), "it is too near to tell"),))

    claim, step = placed(doubted(case.statement), case), step_result([case], 0, [doubted(case.step(0))])
    for found, text in [(claim, repr(case.statement.then)), (step, step.text)]:
        assert "it seems to fail" in found.scope
        assert found.check_at in found.scope if len(found.check_at) < 300 else "`check_at`" in found.scope
        result = eval(found.check_at, {"lm": lm, "theorem": theorem})
        assert (result.verdict, result.witness.get("case", {})) == ("refuted", case.parameters)
        assert result.violation.text == text


POSITIVE = {"then": x @ A @ x > 0, "given": [lm.lambda_min(A) > 0, x != 0]}


@pytest.mark.parametrize("engine", ["all", "symbolic", "numeric"])
def test_symmetry_is_never_assumed_unseen(engine):
    result = lm.check(lm.Theorem("t", **POSITIVE, steps=lm.trace(A) > 0), engine=engine)
    assert (result.verdict, result.steps[0].verdict) == ("inconclusive", "inconclusive")
    assert (result.assumes, "add the hypothesis symmetric(A)" in result.scope) == (("symmetric(A)",), True)


def test_stated_symmetry_is_not_called_unneeded():
    result = lm.check(lm.Theorem("t", then=POSITIVE["then"], given=[*POSITIVE["given"], lm.symmetric(A)]))
    assert result.verdict.holds
    assert result.hypotheses[2].status == "unknown"


@pytest.mark.parametrize(
    ("verdict", "then", "given"),
    [
        ("refuted", lm.trace(A) < 0, [lm.eigenvalues(A) > 0]),
        ("inconclusive", a == 1, [lm.lambda_max(A) < lm.lambda_max(A)]),
        ("proved", lm.lambda_min(A + A.T) > 0, [lm.lambda_min(A + A.T) > 1]),
    ],
    ids=repr,
)
def test_only_a_fault_stands_without_symmetry(verdict, then, given):
    assert lm.check(lm.Theorem("t", given=given, then=then), diagnose=False).verdict == verdict


@pytest.mark.parametrize(
    ("given", "implied"),
    [
        ([1 / a > 1], ["a != 0"]),
        ([1 / a > 1, 2 / a < 5], ["a != 0"]),
        ([lm.log(a) < b], ["a > 0"]),
        ([lm.sqrt(a) < b], ["a >= 0"]),
        ([lm.inv(A) == B], ["invertible(A)"]),
        ([lm.sqrtm(A) == B], ["psd(A)"]),
        ([x[3] > 0], ["(0 <= 3) & (3 < n)"]),
        ([1 / a > 1, a > 0], []),
        ([lm.pd(A), lm.inv(A) == B, lm.sqrtm(A) == B], []),
        ([a / n > 1, lm.norm(x) <= 1, lm.sigma_min(R) > 0, lm.forall(0, n - 1, lambda i: x[i] > 0)], []),
    ],
    ids=repr,
)
def test_what_hypotheses_imply(given, implied):
    assert list(implied_conditions(statement(b == b, *given))) == implied


def test_the_scope_names_what_every_case_implies():
    result = lm.check(lm.each(k=[1, 2])(lambda k: lm.Theorem("t", given=1 / (a - k) > 0, then=a >= k)), diagnose=False)
    assert result.implied == ("a - 1 != 0", "a - 2 != 0")
    assert result.scope.endswith("its hypotheses also assume a - 1 != 0, a - 2 != 0")
