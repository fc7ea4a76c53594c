import json
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from sklearn.metrics import roc_auc_score

from dataset_scripts import read_reviews
from dataset_scripts.options import Label
from dataset_scripts.preparing import FOR_TRAINING, read_pages
from r2hp import TrainSettings, train
from r2hp.evaluation.agreement import Pairs
from r2hp.evaluation.findings import verdict
from r2hp.evaluation.orders import place_in_orders
from r2hp.training.made_up.reviews import made_up_reviews

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SCRIPT = "<script>alert(1)</script>"


def saved(reviews, folder, name="reviews.csv"):
    pd.DataFrame(reviews).to_csv(folder / name, index=False)
    return folder / name


@pytest.fixture(scope="module")
def figures(r2hp):
    def evaluate(*arguments):
        outcome = r2hp("evaluate", *arguments, "--json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    return evaluate


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Its first product has a blank, two copies and a withheld review, all with many votes."""
    reviews = [review | {"title": SCRIPT, "status": "approved"} for review in made_up_reviews(30)]
    liked = reviews[0] | {"helpful_votes": 90, "unhelpful_votes": 0}
    reviews += [liked, liked, liked | {"title": "", "text": ""}, liked | {"text": "Unseen.", "status": "rejected"}]
    return saved(reviews, tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="module")
def report(r2hp, shop):
    outcome = r2hp("evaluate", shop, "--current", "Most Votes", "--report", shop.with_name("report.html"))
    return " ".join(outcome.out.split()), shop.with_name("report.html")


def test_evaluate_repeats_the_figures_of_training(figures, trained, tmp_path):
    found = figures(saved(made_up_reviews(), tmp_path), "--model", trained)
    recorded = json.loads((trained / "results.json").read_text())["test"]
    assert (found["split"], found["cautions"], set(found["measured_on"].values())) == ("test", [], {"helpfulness"})
    for name in ("reviews", "auroc", "within_product_auroc", "squared_correlation"):
        assert found[name] == pytest.approx(recorded[name], abs=1e-4)
    assert "already learnt" in found["findings"]["training"]
    assert found["findings"]["answers"][0]["order"] == "newest"


def test_learnt_products_are_left_out_under_any_id_and_counted(figures, r2hp, trained, tmp_path):
    splits = read_reviews(made_up_reviews())[0].to_pandas().groupby("product_id")["split"].first()
    renamed = saved([row | {"product_id": f"new {row['product_id']}"} for row in made_up_reviews()], tmp_path)
    found = figures(renamed, "--model", trained, "--split", "all")
    learnt = int((splits != "test").sum())
    assert (found["left_out"], found["products"]) == ({"products": learnt, "reviews": 25 * learnt}, 60 - learnt)
    assert f"Left out: {learnt} products" in found["findings"]["basis"]

    only_learnt = saved([row for row in made_up_reviews() if splits[row["product_id"]] == "train"], tmp_path)
    assert "learnt from all" in r2hp("evaluate", only_learnt, "--model", trained, "--split", "all").err
    assert "flatter" in figures(only_learnt, "--model", trained, "--split", "train")["cautions"][0]


def test_another_shops_products_are_all_used_though_they_have_the_same_ids(figures, trained, tmp_path):
    other = [row | {"text": f"{row['text']} Bought elsewhere."} for row in made_up_reviews(8)]
    found = figures(saved(other, tmp_path), "--model", trained)
    assert (found["split"], found["products"], found["left_out"]["products"]) == ("all", 8, 0)


def test_a_checkpoint_without_a_record_is_judged_on_test_products_with_a_caution(figures, root, shop):
    found = figures(shop, "--model", root / "tests" / "fixtures" / "format-1" / "best", "--min-reviews", 99)
    assert found["split"] == "test"
    assert "no record" in found["cautions"][0]


def test_a_given_split_that_is_not_by_product_is_called_so(figures, tmp_path):
    parts = ["train", "train", "train", "validation", "test"]
    reviews = [row | {"split": parts[at % 5]} for at, row in enumerate(made_up_reviews(8))]
    assert re.search(r"not by product: .*\n  products in more than one part: 8", str(read_reviews(reviews)[1]))
    by_product = [row | {"split": parts[at // 25 % 5]} for at, row in enumerate(reviews)]
    assert "Split by product" in str(read_reviews(by_product)[1])
    train(TrainSettings(tmp_path / "model", reviews, embeddings="none", epochs=1))
    assert "not by product" in figures(saved(reviews, tmp_path), "--model", tmp_path / "model")["cautions"][0]


def test_each_output_is_measured_on_what_it_estimates_and_on_trainings_rows(figures, bundled, shop):
    found, table = figures(shop, "--min-reviews", 99), read_reviews(shop)[0]
    up, down = table["helpful_votes"].to_numpy(), table["unhelpful_votes"].to_numpy()
    voted, pairs = up + down > 0, Pairs.by_up_votes(table)
    assert (found["measured_on"]["agreement"], found["measured_on"]["auroc"]) == ("helpfulness", "approval")
    assert found["agreement"] == pytest.approx(pairs.agreement(bundled.score(table)), abs=1e-3)
    assert found["auroc"] == pytest.approx(roc_auc_score((up >= 3 * down)[voted], bundled.approval(table)[voted]), 1e-3)
    assert found["new_reviews"]["length_agreement"] == pairs.agreement(table["text"].to_pandas().str.len().to_numpy())
    assert figures(shop, "--label", "count", "--min-reviews", 99)["measured_on"]["auroc"] == "helpfulness"


@pytest.mark.parametrize("label", [Label.SHARE, Label.COUNT])
def test_the_order_that_is_measured_is_the_one_that_rank_ships(bundled, shop, label):
    pages, _ = read_pages(shop)
    places, _ = place_in_orders(pages, bundled.read_table(pages), label)
    shipped = sorted(bundled.rank(shop), key=lambda row: row["index"])
    assert (places["r2hp"] + 1).tolist() == [row["rank"] for row in shipped]
    assert {row["flag"] for row in shipped[-4:]} >= {"copy", "blank", "withheld"}
    assert sorted(places["most votes"][-4:]) == [0, 1, 2, 28]  # a shop's own order shows all but the withheld
    assert pages.filter(pages[FOR_TRAINING]).select(range(13)) == read_reviews(shop)[0]


def test_the_answer_comes_first_and_is_about_the_current_order(figures, report, shop):
    text, page = report[0], report[1].read_text("utf-8")
    found = figures(shop, "--current", "most-votes")
    first, orders = found["findings"]["answers"][0], found["ranking"]["orders"]
    before, after = (orders[name]["helpful_share"]["mean"] for name in ("most votes", "r2hp"))
    assert found["ranking"]["reviews"] == 754
    assert orders["most votes"]["our_helpful_lead"]["mean"] == pytest.approx(after - before)
    assert re.search(f"most votes.* from {before:.0%} to {after:.0%}", first["headline"])
    assert text.startswith(f"{first['headline']} The difference is {100 * (after - before):+.1f} points (95% interval")
    assert re.search(r"<b>(.*?)</b>", page)[1] == first["headline"]
    assert re.search(r'sample">\s*<div><h4>most votes', page)
    assert re.search("The helpfulness score Agreement.*The approval score Pooled AUROC", text)
    assert "Withheld: 1" in page


def test_a_verdict_needs_an_interval_clear_of_zero_and_enough_products():
    cases = [(0.01, 0.2, 10), (-0.01, 0.2, 10), (-0.2, -0.01, 10), (0.01, 0.2, 9)]
    found = [verdict({"low": low, "high": high}, products) for low, high, products in cases]
    assert found == ["gain", "no_measurable_gain", "loss", "too_little_data"]


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
def test_the_page_stands_alone_fits_a_phone_and_follows_dark_mode(report):
    assert not re.search("<script|src=|href=", report[1].read_text("utf-8"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")
        page.goto(report[1].as_uri())
        assert SCRIPT in page.inner_text("body")
        cells = "[...document.querySelectorAll('td, th, p')]"
        assert page.evaluate(f"Math.max(...{cells}.map(cell => cell.getBoundingClientRect().right))") <= 390
        assert page.evaluate(f"Math.min(...{cells}.map(cell => parseFloat(getComputedStyle(cell).fontSize)))") >= 13
        assert max(map(int, re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor")))) < 64


@pytest.mark.parametrize(
    ("reviews", "sentence"),
    [
        ([{"text": "A", "up": 3, "down": 0}, {"text": "B", "up": 3, "down": 1}], "No product has 20 or more reviews"),
        ([{"text": f"Fine {at}", "helpful_votes": 40} for at in range(25)], "has enough differing votes"),
        (made_up_reviews(1), "Too little data to tell: too few reviews"),
        (made_up_reviews(1), "A verdict needs 10 products with enough votes, and these reviews have 1."),
    ],
)
def test_too_little_data_gets_a_sentence(r2hp, tmp_path, reviews, sentence):
    outcome = r2hp("evaluate", saved(reviews, tmp_path), "--report", tmp_path / "report.html")
    for text in (" ".join(outcome.out.split()), (tmp_path / "report.html").read_text("utf-8")):
        assert sentence in text
        assert not re.search(r"\b1 products|\bnan\b|switch:|None%", text)


def test_the_training_command_reads_the_file_as_evaluate_did(figures, tmp_path):
    votes = np.random.default_rng(0).integers(1, 9, 2_100)
    reviews = [{"sku": at % 200, "what I say": f"Fine {at}", "stars": 8, "up": up} for at, up in enumerate(votes)]
    flags = [str(saved(reviews, tmp_path, "my reviews.csv")), "--column", "text=what I say", "--rating-scale", "10.0"]
    command = shlex.split(figures(*flags)["findings"]["training_command"])
    assert command == ["r2hp", "train", "--data", *flags, "--init", "bundled", "--output", "tuned-model"]


def test_a_current_order_that_cannot_be_made_is_refused(r2hp, tmp_path):
    undated = saved([row | {"date": None} for row in made_up_reviews(1)], tmp_path)
    assert "no dates" in r2hp("evaluate", undated, "--current", "newest").err
    assert "choose one of newest, most-votes" in r2hp("evaluate", undated, "--current", "random").err


def test_the_bundled_model_leaves_out_the_amazon_products_that_it_learnt_from(figures, real_data):
    found = figures(real_data / "raw" / "amazon2014" / "reviews_Musical_Instruments_5.json.gz", "--min-reviews", 999)
    assert 650 < found["left_out"]["products"] < 780  # of 900, of which it learnt from four in five
