"""Every real file through the commands, with its rows counted by the standard library."""

import ast
import csv
import gzip
import io
import json
import re

import pyarrow.parquet as pq
import pytest

from dataset_scripts import read_reviews

FLAGS = {"shop_judgeme_import.csv": ["--rating-scale", "10"]}  # its ratings are out of 10


def raw_files(real_data, products):
    files = sorted(path for path in (real_data / "raw").rglob("*") if path.is_file())
    chosen = [path for path in files if bool(re.search("meta|business|products", path.name)) == products]
    assert len(chosen) > 10
    return chosen


def independent_reading(path):
    data = path.read_bytes()
    text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8-sig", "replace")
    if text.startswith("["):
        return json.loads(text)
    if text.startswith("{"):
        return [(json.loads if line[1] == '"' else ast.literal_eval)(line) for line in text.split("\n") if line.strip()]
    quoting = (
        csv.QUOTE_NONE if path.name in ("amazon_us.tsv", "pacifier.tsv.gz", "sample.tsv.gz") else csv.QUOTE_MINIMAL
    )
    return list(
        csv.DictReader(io.StringIO(text, newline=""), delimiter="\t" if ".tsv" in path.name else ",", quoting=quoting)
    )


def test_every_review_file_prepares_and_scores(real_data, r2hp, tmp_path):
    for path in raw_files(real_data, products=False):
        expected, flags = independent_reading(path), FLAGS.get(path.name, [])
        prepared = r2hp("prepare", path, "--output", tmp_path / "prepared.parquet", *flags)
        assert prepared.status == 0, prepared.err
        read, kept, dropped = (int(n.replace(",", "")) for n in re.findall(r"[\d,]+", prepared.out)[:3])
        assert read == len(expected) == kept + dropped, path
        assert kept == pq.read_metadata(tmp_path / "prepared.parquet").num_rows > 0.7 * read, path

        assert r2hp("score", path, "--output", tmp_path / "scored.jsonl", *flags).status == 0
        scored = [json.loads(line) for line in (tmp_path / "scored.jsonl").read_bytes().splitlines()]
        assert all(0 < row.pop("helpfulness") < 1 for row in scored), path
        changed = sum(row != given for row, given in zip(scored, expected, strict=True))
        assert changed == 3 * (path.name == "microwave.tsv.gz"), path  # its invalid bytes


def test_every_product_file_joins(real_data):
    for path in raw_files(real_data, products=True):
        products = independent_reading(path)
        key = next(key for key in ("parent_asin", "asin", "business_id", "key") if key in products[0])
        reviews = [{"text": f"Made-up review {at}", "product_id": row[key]} for at, row in enumerate(products)]
        metadata = read_reviews(reviews, path)[0]["metadata"].to_pylist()
        bare = 3 * (path.name == "meta_mixed_xiaomei.json.gz")  # three products have only an id and links
        assert sum(map(bool, metadata)) == len(products) - bare, path
        keys = {field["key"].split(".")[0].lower() for fields in metadata for field in fields}
        assert not any(re.search("review|rating|stars|url|_id|^asin", key) for key in keys), (path, keys)
        assert not any(re.match(r"u'|\{'|\['", field["value"]) for fields in metadata for field in fields), path


@pytest.mark.parametrize(
    ("reviews", "products", "label", "corpus"),
    [
        ("amazon2014/reviews_mixed_xiaomei.json.gz", "amazon2014/meta_mixed_xiaomei.json.gz", "share", ["amazon"]),
        ("yelp/open2022/review.json.gz", "yelp/open2022/business.json.gz", "count", ["yelp"]),
        ("icecream/*_reviews.csv.gz", "icecream/products.csv.gz", "share", []),
    ],
)
def test_training_from_raw_files(real_data, r2hp, tmp_path, reviews, products, label, corpus):
    raw = real_data / "raw"
    outcome = r2hp(
        "train", "--data", *sorted(raw.glob(reviews)), "--products", raw / products, "--output", tmp_path, "--epochs", 2
    )
    assert outcome.status == 0, outcome.err
    config, results = (json.loads((tmp_path / name).read_text()) for name in ("config.json", "results.json"))
    assert (config["label"], results["trained_on"]) == (label, corpus)
    assert (results["test"]["auroc"] + results["test"]["within_product_auroc"]) / 2 > 0.58


@pytest.mark.parametrize("table", ["sites/unseen/bestbuy_en", "sites/unseen/amazonus_en", "benchmark/icecream"])
@pytest.mark.parametrize("names", [("title", "text"), ("Title", "Review")])
def test_one_products_repeating_review_titles_are_not_taken_for_products(real_data, table, names):
    reviews = read_reviews(real_data / f"{table}.parquet")[0].select(["product_id", "title", "text"]).to_pandas()
    for product in reviews["product_id"].value_counts().index[:25]:
        page = reviews[reviews["product_id"] == product].drop(columns="product_id").set_axis(names, axis=1)
        read = read_reviews(page)[0]
        assert (any(read["product_id"].to_pylist()), any(read["title"].to_pylist())) == (False, True), product
