import json
import re

import pandas as pd
import pytest

from r2hp.training.made_up.reviews import made_up_reviews


@pytest.fixture(scope="module")
def voted(tmp_path_factory):
    path = tmp_path_factory.mktemp("voted") / "reviews.csv"
    reviews = [review | {"title": "<script>alert(1)</script>"} for review in made_up_reviews()]
    pd.DataFrame(reviews).to_csv(path, index=False)
    return path


def test_evaluate_repeats_the_figures_of_training(r2hp, trained, tmp_path):
    pd.DataFrame(made_up_reviews()).to_csv(tmp_path / "reviews.csv", index=False)
    figures = json.loads(r2hp("evaluate", tmp_path / "reviews.csv", "--model", trained, "--json").out)
    recorded = json.loads((trained / "results.json").read_text())["test"]
    assert figures["split"] == "test"
    for name in ("reviews", "auroc", "within_product_auroc", "squared_correlation"):
        assert figures[name] == pytest.approx(recorded[name], abs=1e-4)


def test_evaluate_compares_orders_and_writes_a_self_contained_page(r2hp, voted, tmp_path):
    outcome = r2hp("evaluate", voted, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "(all)" in outcome.out  # the bundled model has seen none of a shop's products
    for order in ("newest", "most votes", "Wilson", "longest", "stars"):
        assert order in outcome.out
        assert order in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * 2


def test_evaluate_says_what_is_undefined(r2hp, write, tmp_path):
    outcome = r2hp("evaluate", write("text,up,down\nA,3,0\nB,4,1\n"), "--report", tmp_path / "report.html")
    assert outcome.status == 0
    assert "undefined: the reviews are all of one class" in outcome.out
    assert "No product has 20" in outcome.out
