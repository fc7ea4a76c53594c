"""`r2hp demo` in a real browser."""

import csv
import io
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from r2hp.training.made_up.reviews import made_up_reviews

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SCRIPT = "<script>window.hacked=1</script> <svg/onload=window.hacked=1>"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-u", "-m", "r2hp", "demo", "--port", str(port)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    with process:
        try:
            assert any("Running on" in line for line in process.stdout)
            yield psutil.Process(process.pid), f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def visit(server):
    """Opens the demo as a new visitor, on a phone."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        def open_page():
            page = browser.new_page(viewport={"width": 390, "height": 800})
            page.outside = []
            page.route(
                lambda url: urlsplit(url).hostname != "127.0.0.1",
                lambda route: page.outside.append(route.request.url) or route.abort(),
            )
            page.goto(server[1])
            expect(page.locator("#score")).to_be_visible()
            return page

        yield open_page


@pytest.fixture(scope="module")
def page(visit):
    return visit()


def upload(page, path):
    page.get_by_role("tab", name="A file").click()
    if (clear := page.locator("#reviews").get_by_label("Clear")).count():
        clear.click()
    page.locator("#reviews input[type=file]").set_input_files(path)


def choose(page, control, option):
    page.get_by_label(control).click()
    page.get_by_role("option", name=option).click()


def downloaded(page):
    with page.expect_download() as download:
        page.locator("#download").click()
    return list(csv.DictReader(io.StringIO(Path(download.value.path()).read_text("utf-8"))))


def test_it_listens_on_this_machine_only_and_sends_nothing_out(server, page):
    assert {each.laddr.ip for each in server[0].net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
    assert page.request.get(f"{server[1]}/config").json()["analytics_enabled"] is False
    assert page.outside == []


def test_typing_shows_the_score_and_its_reasons_as_text(page, bundled):
    text, product = (
        f"The chapter on <table> is good. {SCRIPT}",
        {"title": "HTML: a guide", "description": "https://a.b"},
    )
    page.get_by_role("tab", name="One review").click()
    page.get_by_label("Product name").fill(product["title"])
    page.get_by_label("Product description").fill(product["description"])
    review = page.get_by_role("textbox", name=re.compile("^Review"))
    review.fill(text)
    explanation = bundled.explain({"title": "Solid kettle", "text": text, "rating": 4}, product)
    expect(page.locator(".sentence")).to_have_text(["Solid kettle", "The chapter on <table> is good.", SCRIPT])
    expect(page.locator("#score")).to_have_text(f"{explanation['helpfulness']:.2f}")
    weights = [float(each.replace("\u2212", "-")) for each in page.locator(".weight").all_inner_texts()]
    assert weights == pytest.approx([weight for _, weight in explanation["sentences"]], abs=1e-3)
    assert page.locator("#hints li").all_inner_texts() == explanation["hints"]
    assert page.locator("#meaning").bounding_box()["width"] > 340
    assert page.locator("#field").inner_text() in ("name", "description")
    assert page.evaluate("window.hacked") is None

    expect(page.locator("#cut")).to_have_count(0)
    review.fill("It boils fast. " * 300)
    expect(page.locator("#cut")).to_contain_text("longer than the model reads")
    page.get_by_label("Title").first.fill("")
    review.fill("!!!")
    expect(page.locator("#flag")).to_contain_text("Flagged, blank")


def test_every_product_can_be_read_whole_and_downloaded_in_rank_order(page, r2hp, tmp_path):
    reviews = made_up_reviews(2, 60)
    reviews += [reviews[-1], reviews[-1] | {"text": f"{reviews[1]['text'] * 4} {SCRIPT}", "helpful_votes": 999}]
    pd.DataFrame(reviews[::-1]).sort_values("product_id").to_csv(source := tmp_path / "shop.csv", index=False)
    ranked = list(csv.DictReader(io.StringIO(r2hp("rank", source).out)))
    ranked.sort(key=lambda row: (row["product_id"], int(row["rank"])))
    upload(page, source)
    expect(page.locator("#listed")).to_contain_text(reviews[-1]["text"])
    assert page.locator("#listed .said").first.bounding_box()["width"] > 340
    choose(page, "Show", "Flagged 1 to")
    expect(page.locator("#listed .review")).to_have_count(sum(bool(row["flag"]) for row in ranked[60:]))
    expect(page.locator("#listed")).to_contain_text("Flagged, copy")

    choose(page, "Product (type to search)", "made-up-0")
    expect(page.locator("#listed .said")).to_have_text([row["text"] for row in ranked[:50]])
    featured = list(csv.DictReader(io.StringIO(r2hp("rank", source, "--featured").out)))[:2]
    featured.sort(key=lambda row: row["featured"] != "positive")
    expect(page.locator("#featured .said")).to_have_text([row["text"] for row in featured])
    assert downloaded(page) == ranked
    assert page.evaluate("window.hacked") is None


def test_an_error_names_its_row_and_the_control_that_settles_it(page, write):
    upload(page, write("text,rating\nFine.,4\nBad.,9\n", "broken.csv"))
    alert = page.locator("#status [role=alert]")
    expect(alert).to_have_text(
        "broken.csv, row 3: the rating 9 is outside 1 to 5. To change this, use “Ratings are out of” below."
    )
    expect(page.locator("#download")).to_be_hidden()
    choose(page, "Ratings are out of", re.compile("^10$"))
    expect(page.locator("#summary")).to_contain_text("Ranked 2 reviews of 1 product. No votes were found")
    expect(page.locator("#status")).to_contain_text("broken.csv: no column names the product")


def test_two_visitors_with_one_file_each_download_their_own_result(page, visit, write):
    source = write("sku,text,helpful\nA,Fine.,50\nA,It boils a litre in three minutes and the lid stays cool.,0\n")
    other = visit()
    for each in (page, other):
        upload(each, source)
        expect(each.locator("#summary")).to_contain_text("score and its votes")
    choose(other, "Up-votes", "(none)")
    expect(other.locator("#summary")).to_contain_text("No votes were found")
    assert [downloaded(each)[0]["helpful"] for each in (page, other)] == ["50", "0"]
