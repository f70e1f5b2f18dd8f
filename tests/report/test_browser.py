import shutil

import pytest
import report_samples

from lemmata.report import html

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
def test_the_report_in_a_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    file = tmp_path / "report.html"
    file.write_text(html.render(report_samples.report()), encoding="utf-8")
    complaints, requests = [], []
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: complaints.append(what))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())

        def shown():
            rows = page.locator("table.claims tbody tr:visible td:first-child").all_inner_texts()
            assert page.locator("article:visible h3 code").all_inner_texts() == rows
            return rows

        assert len(shown()) == 5
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.fill("#words", "MANIFOLD embeds")
        assert shown() == ["p/cited"]
        page.fill("#words", "")
        page.select_option("#verdict", "proved-small")
        assert shown() == ["p/network"]
        page.locator(".findings a").first.click()
        assert page.locator(":target").is_visible()

        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.emulate_media(color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert (complaints, requests) == ([], [file.as_uri()])
