import io
import json
from dataclasses import replace

import pytest
from report_samples import PAPER, holding, two_papers

import lemmata as lm
from lemmata.audit.results import Report
from lemmata.audit.verify import verify
from lemmata.report import html, latex, markdown, summary, terminal
from lemmata.report import json as json_report


def printed(report):
    terminal.print_report(report, stream := io.StringIO())
    return stream.getvalue()


@pytest.mark.parametrize("render", [printed, html.render, markdown.render, latex.render])
def test_each_paper_has_its_title_its_own_counts_and_its_caveat(render):
    text = " ".join(render(two_papers()).split())
    for words in (
        "On sums of matrices",
        "Of 3 claims of the text, 1 fails as stated, 1 is proved or passes its tests and 1 cannot be decided here.",
        "Set apart, since the text does not claim them: 1 correction and 1 variant (1 refuted, 1 proved).",
        "The text audited is version 1.",
        "A transpose is missing.",
        "Of 3 claims, 2 fail as stated and 1 is proved or passes its tests.",
    ):
        assert words in text


def test_a_long_audit_takes_a_line_a_claim_and_ends_with_the_summary():
    more = [holding(lm.Cited(f"draft/{k}", title="long " * 50, expect="proved")) for k in range(30)]
    table, *_, last_paper, tally = printed(Report((*more, *two_papers().results))).split("\n\n")
    assert len(table.splitlines()) == 38
    assert last_paper.startswith("notes\nOf 3 claims")
    assert tally.startswith("38 claims")


def test_ids_alone_name_a_paper_only_if_they_look_like_it():
    def names(*ids):
        return [paper.name for paper in summary.summaries([holding(lm.Cited(id)) for id in ids])]

    assert names("a/1", "b/1", "a/2") == ["a", "b"]
    assert names("lemma", "lemma/corrected", "theorem") == [""]
    assert names(*(f"topic-{k}/1" for k in range(9))) == [""]


def test_the_specs_sentence_is_shown_only_if_the_claim_fails():
    assert "It is off" not in html.render(Report((holding(lm.Cited("p/a", fault="It is off.")),)))


@pytest.mark.parametrize("fields", [{"source": PAPER}, {"printed": "no"}, {"corrects": [1]}, {"paper": "Draft"}])
def test_a_wrong_description_is_refused(fields):
    with pytest.raises(lm.SpecError):
        lm.Cited("p/a", **fields)


def test_verify_checks_the_description_and_takes_a_report_without_it():
    result = replace(two_papers().results[2], claim=replace(two_papers().results[2].claim, corrects=["a", "b"]))
    stored = json.loads(json_report.render(Report((result,))))
    [entry] = stored["claims"]
    assert (entry["corrects"], entry["also_corrects"], entry["printed"]) == ("a", ["b"], False)
    entry["printed"] = True
    assert "`printed` should be false" in next(iter(verify(stored, [result.claim])))[2]
    for key in ("paper", "fault", "printed", "also_corrects"):
        del entry[key]
    assert next(iter(verify(stored, [result.claim])))[1] == "ok"
