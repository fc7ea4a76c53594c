"""`r2hp demo` in a real browser."""

import csv
import io
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from r2hp import Scorer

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
def page(server):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.outside = []
        page.route(
            lambda url: urlsplit(url).hostname != "127.0.0.1",
            lambda route: page.outside.append(route.request.url) or route.abort(),
        )
        page.goto(server[1])
        expect(page.locator("#score")).to_be_visible()
        yield page


def upload(page, path):
    page.get_by_role("tab", name="A file").click()
    if (clear := page.locator("#reviews").get_by_label("Clear")).count():
        clear.click()
    page.locator("#reviews input[type=file]").set_input_files(path)


def test_it_listens_on_this_machine_only_and_sends_nothing_out(server, page):
    assert {each.laddr.ip for each in server[0].net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
    assert page.request.get(f"{server[1]}/config").json()["analytics_enabled"] is False
    assert page.outside == []


def test_typing_shows_the_score_the_field_and_the_words_as_text(page):
    text = f"The lid cracked. {SCRIPT}"
    page.get_by_role("tab", name="One review").click()
    page.get_by_label("Product").first.fill("brand: Acme\nA steel kettle")
    page.get_by_role("textbox", name="Review").fill(text)
    review, product = (
        {"title": "Solid kettle", "text": text, "rating": 4},
        {"brand": "Acme", "description": "A steel kettle"},
    )
    explanation = Scorer.from_pretrained().explain(review, product)
    expect(page.locator("#words")).to_have_text(f"Solid kettle {text}")
    expect(page.locator("#score")).to_have_text(f"{explanation['helpfulness']:.2f}")
    expect(page.locator("#field")).to_have_text(explanation["field"])
    assert page.evaluate("window.hacked") is None


def test_an_upload_is_ranked_and_downloads_as_the_command_would_write_it(page, r2hp, root, write):
    rows = list(csv.DictReader(io.StringIO((root / "examples" / "reviews.csv").read_text("utf-8"))))
    text = io.StringIO()
    csv.writer(text).writerows([rows[0].keys(), *(row.values() for row in [*rows, rows[0] | {"text": SCRIPT}])])
    upload(page, source := write(text.getvalue()))
    expect(page.locator("#ranking")).to_contain_text(SCRIPT)
    expect(page.locator("#ranking h3").first).to_have_text(rows[0]["product_title"])
    with page.expect_download() as download:
        page.get_by_text("Download every row").click()
    assert Path(download.value.path()).read_bytes().decode() == r2hp("rank", source).out
    assert page.evaluate("window.hacked") is None


def test_a_broken_upload_names_its_row(page, write):
    upload(page, write("text,rating\nFine.,4\nBad.,9\n", "broken.csv"))
    alert = page.locator("#ranking [role=alert]")
    expect(alert).to_contain_text("broken.csv, row 3: the rating 9 is outside 1 to 5")
    assert alert.inner_text().startswith("broken.csv")
    expect(page.get_by_text("Download every row")).to_be_hidden()
