import re
import shutil
import subprocess

import pytest
import report_samples

from lemmata.report import html

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
LEMMA = '[id="claim-draft/lemma-a"]'


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """Opens a report on a phone. It must ask for no other file, and raise no complaint."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    folder, complaints, requests = tmp_path_factory.mktemp("reports"), [], []
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        permissions = ["clipboard-read", "clipboard-write"]
        page = browser.new_page(viewport={"width": 360, "height": 700}, permissions=permissions)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: complaints.append(what))
        page.on("request", lambda request: requests.append(request.url))

        def visit(report=report_samples.two_papers, query=""):
            if not (file := folder / f"{report.__name__}.html").exists():
                file.write_text(html.render(report()), encoding="utf-8")
            page.goto(file.as_uri() + query)
            return page

        yield visit
    assert (complaints, [url for url in requests if not url.startswith(folder.as_uri())]) == ([], [])


def rows(page):
    return page.locator("table.claims tbody tr:visible td:first-child").all_inner_texts()


def cards(page):
    return page.locator("article:visible h3 code").all_inner_texts()


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_awkward_text_on_a_phone(visit):
    page = visit(report_samples.report)
    assert (len(rows(page)), cards(page)) == (5, rows(page))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".findings a").first.click()
    assert page.locator("article:target").is_visible()
    page.click(".to-top")
    assert page.evaluate("scrollY") < 50

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("?q=Theorem+9", ["draft/theorem-9"]),
        ("?q=ENERGY+su", ["draft/lemma-a"]),
        ("?q=lemma+a&verdict=proved", ["draft/lemma-a/corrected"]),
        ("?paper=notes&verdict=refuted", ["notes/bound", "notes/wide"]),
        ("?q=(theorem[+19&paper=gone", ["draft/theorem-19"]),
    ],
)
def test_the_address_sets_the_filter(visit, query, found):
    page = visit(query=query)
    assert rows(page) == cards(page) == found


def test_the_filter_survives_links_back_and_reload(visit):
    page = visit()
    page.fill("#words", "Theorem 9")
    page.select_option("#paper", "draft")
    assert page.url.endswith("?q=Theorem+9&paper=draft")
    page.locator("article:visible").get_by_text("Lemma A").click()
    page.wait_for_function("() => location.hash && document.querySelector(':target').checkVisibility()")
    assert (rows(page), cards(page)) == (["draft/theorem-9"], ["draft/lemma-a", "draft/theorem-9"])
    assert abs(page.locator(LEMMA).bounding_box()["y"]) < 50
    page.reload()
    assert (page.input_value("#words"), cards(page)) == ("Theorem 9", ["draft/lemma-a", "draft/theorem-9"])
    page.go_back()
    assert (page.input_value("#words"), cards(page)) == ("Theorem 9", ["draft/theorem-9"])
    page.locator("#details .filtered button").click()
    assert (len(cards(page)), "?" in page.url) == (8, False)


def test_a_refuted_claim_leads_to_its_faulty_step_and_its_correction(visit):
    page = visit()
    page.locator(f"{LEMMA} .finding").get_by_text("Step 2").click()
    assert page.locator(".line:has(> :target) .badge").inner_text() == "refuted"
    assert page.locator(f"{LEMMA} .added .changed").all_text_contents() == ["⊤"]
    page.locator(f"{LEMMA} .finding").get_by_text("draft/lemma-a/corrected").click()
    assert page.locator(":target h3 .badge").inner_text() == "proved"


def test_the_clipboard_gets_latex(visit):
    page = visit()
    sentence = page.locator('[id="claim-notes/bound"] .finding')
    sentence.locator("math").first.click()
    page.keyboard.press("Control+C")
    assert clipboard(page) == "x = 7/5"
    sentence.select_text()
    page.keyboard.press("Control+C")
    assert clipboard(page).startswith(r"At $x = 7/5$, $x^{2} \le x$ fails: the left side is $49/25$, which is more")

    page.click(f"{LEMMA} button")
    page.locator(LEMMA).get_by_text("Copied").wait_for()
    comment = clipboard(page)
    assert comment.startswith("**Lemma A: The energy of a sum.** A transpose is missing.")
    for part in (r"$E \;:=\; \lVert A + B \rVert_{F}^{2}$", "$E = 49/25$", "The text audited is version 1."):
        assert part in comment
    assert "expects" not in comment


def test_a_long_formula_breaks(visit):
    line = visit().locator('[id="claim-notes/long"] .line:has(math.long)').first
    assert line.evaluate("line => line.scrollWidth <= line.clientWidth && line.clientHeight > 150")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_print_is_at_ten_points_with_nothing_cut_off(visit, tmp_path):
    def printed(page):
        page.pdf(path=tmp_path / "report.pdf", format="A4")
        boxes = subprocess.check_output(["pdftotext", "-bbox", tmp_path / "report.pdf", "-"], encoding="utf-8")
        found = re.findall(r'yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">([^<]*)', boxes)
        return [(word, float(right), float(bottom) - float(top)) for top, right, bottom, word in found]

    page = visit()
    page.set_content('<p style="font: 10pt system-ui">transpose')
    [(_, _, ten_points)] = printed(page)
    words = printed(visit())
    assert next(height for word, _, height in words if word == "transpose") == pytest.approx(ten_points, rel=0.02)
    assert max(right for _, right, _ in words) < 595 - 35
    assert "278" in "".join(word for word, _, _ in words)  # the last column of the widest matrix

    text = " ".join(word for word, _, _ in printed(visit(query="?paper=notes")))
    assert "The filter “notes” hides 5 of 8 claims." in text
    assert "transpose" not in text
