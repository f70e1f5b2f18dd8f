import html
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from report_samples import holding, report, two_papers

import lemmata as lm
from lemmata.language.theorem import Verdict
from lemmata.report import figures, markdown, outline
from lemmata.report.card import glossary, marks, sentences
from lemmata.report.card.parts import as_text, typeset
from lemmata.report.card.related import Related
from lemmata.report.mathml import mathml

n = lm.Size("n")
A, x, t = lm.Matrix("A", n, n), lm.Vector("x", n), lm.Real("t")


def text(line):
    return "".join(map(as_text, line))


def card(result, others=()):
    return {title: [*map(text, lines)] for title, lines in outline.outline(result, Related(others))}


@pytest.mark.parametrize(
    ("then", "point", "sentence"),
    [
        (t**2 <= t, {"t": 2}, "At t = 2, t**2 <= t fails: the left side is 4, which is more than the right side, 2."),
        (t > t, {"t": 0}, "At t = 0, t > t fails: the left side is 0, which is not more than the right side, 0."),
        (t != 1, {"t": 1}, "At t = 1, t != 1 fails: the two sides are equal."),
        (
            [A == A, A == A.T],
            {"A": [[0, 1], [0, 0]]},
            "At n = 2, A == A.T fails: in entry [0, 1] the left side is 1 and the right side is 0.",
        ),
    ],
)
def test_a_sentence_from_the_evidence(then, point, sentence):
    assert card(lm.check_at(lm.Theorem("a", then=then), **point))["Fault"] == [sentence]


def test_a_remedy_claims_no_more_than_its_verdict():
    results = two_papers().results
    assert text(sentences.remedy(results[0], Related(results))) == (
        "Step 2 of its proof is the first that fails. It holds as corrected in draft/lemma-a/corrected."
    )
    assert text(sentences.remedy(results[5], Related())) == "It passes its tests if x == 1."
    assert "corrected" not in text(sentences.remedy(results[0], Related([replace(results[1], verdict=Verdict.ERROR)])))


def test_to_use_a_correction_is_to_lean_on_the_printed_claim():
    results = two_papers().results
    assert card(results[3], results)["Leans on"] == ["Lemma A, which is false as printed and holds as corrected"]
    assert "Leans on" not in card(results[1], results)
    [diagram] = figures.dependencies(results, Related(results))
    assert sorted((tail.state, head.state, corrects) for tail, head, corrects in diagram.arrows) == [
        ("false as printed", "holds as corrected", True),
        ("holds as corrected", "proved", False),
    ]


def test_a_correction_shows_only_what_changed():
    def theorem(id, rate, **fields):
        return lm.Theorem(id, then=lm.recurrence(t, n, lambda s, _: rate * s)[n] <= t, **fields)

    false = lm.check_at(theorem("a", 3, given=t > 0), n=2, t=1)
    shown = card(false, [holding(theorem("b", lm.constant(1) / 3, given=[t > 0, n > 1], corrects="a"))])
    assert shown["Correction"][:4] == ["b is proved.", "given:", "+ n > 1", "where:"]
    assert shown["Correction"][4:] == ["− a[k + 1] = 3*a[k]", "+ a[k + 1] = 1/3*a[k]"]
    assert shown["Values"] == ["a = [1, 3, 9]"]
    assert [*marks.marked("2*k - p + 1", "2*k - p - 1")] == [("2*k - p ", False), ("+", True), (" 1", False)]


def test_each_name_has_a_definition_and_a_value():
    @lm.define
    def row(i):
        return A[i] * (i + 1)

    twins = lm.named("S", lm.trace(A)), lm.named("S", lm.sqrt(lm.total(A)))
    claim = lm.Theorem("a", then=lm.Sum(0, n - 1, lambda i: row(i) @ x) == twins[0] + twins[1])
    shown = card(lm.check_at(claim, A=[[1, 0], [0, 1]], x=[1, 1]))
    assert shown["Where"] == ["row(i) = A[i]*(i + 1)", "S = trace(A)", "(S)' = sqrt(total(A))"]
    assert shown["Values"] == ["S = 2, (S)' ≈ 1.41421", "row(0) = [1, 0], row(1) = [0, 2]"]
    assert shown["Notation"] == ["total(x): the sum of the entries"]


def test_repeated_terms_are_named_and_the_names_mean_the_same():
    y = x
    for _ in range(12):
        y = y + A @ lm.relu(y) / 2
    shown = card(lm.check_at(lm.Theorem("a", then=y == x), A=[[2]], x=[1]))
    assert max(map(len, [*shown["Then"], *shown["Where"], *shown["Fails"]])) < 200
    names = {"A": A, "x": x, "relu": lm.relu}
    for definition in sorted(shown["Where"], key=lambda line: int(re.search(r"\d+", line)[0])):
        exec(definition, names)
    assert eval(shown["Then"][0], names).node is (y == x).node
    assert all(f"{line.partition(' ')[0]} = [" in shown["Values"][0] for line in shown["Where"])


def test_the_glossary_writes_each_operation_as_the_printers_do():
    v, y = lm.Vector("v", n), lm.Vector("y", n)
    for term in (lm.flip(v), lm.circulant(v), lm.pad(v, n), lm.gain(y, x), lm.lipschitz(y, x), lm.sqrtm(A)):
        assert glossary.notation([term.node])[-1][0] == typeset(term.node)


def test_a_formula_carries_its_latex_and_keeps_bold_letters():
    source = r"\boldsymbol{\theta} < \mathbf{x}_1 + \frac{7}{5}" + " + a b" * 20
    [annotation] = re.findall('<annotation encoding="application/x-tex">(.*?)</', typeset := mathml(source))
    assert (html.unescape(annotation), typeset.count("<math")) == (source, 1)
    assert {"𝜽", "𝐱"} <= set(typeset)


def test_a_comment_keeps_text_as_text():
    result = report().results[0]
    comment = markdown.comment(result.claim.title, [result.claim.note], outline.outline(result), result.claim.note)
    assert set(re.findall(r"<(\w+)", MarkdownIt().render(comment))) <= {"p", "ul", "li", "strong", "code", "em"}


def test_a_name_without_a_value_is_said_to_have_none():
    B, z, X = lm.Matrix("B", n, lm.Size("m")), lm.Complex("z"), lm.RandomReal("X")
    unfit = lm.Theorem("a", then=lm.named("S", B @ B) == lm.named("G", B @ B.T))
    assert card(lm.check_at(unfit, B=[[1, 2]]))["Values"] == ["G = [[5]]", "not worked out here: S"]
    mean = lm.Theorem(
        "b", then=lm.expectation(lm.named("Y", X**2)) == lm.named("q", 1 / t) + lm.real(lm.named("w", z * z))
    )
    shown = card(lm.check_at(mean, X={"points": [1], "weights": [1]}, t=0, z=1j))["Values"]
    assert shown == ["w = -1", "depending on a bound variable: Y", "not worked out here: q"]
