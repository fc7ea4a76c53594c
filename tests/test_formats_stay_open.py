"""What users stored must open in every later release. These fixtures, from made-up data, are never regenerated."""

import json
from pathlib import Path

import pytest
from transformers import pipeline

import modeling_r2hp.configuration
from dataset_scripts import read_reviews, schema
from r2hp import Scorer, text_pairs
from r2hp.checkpoints import locating

FIXTURES = Path(__file__).parent / "fixtures"
VERSIONS = range(1, locating.FORMAT_VERSION + 1)


def test_the_model_writes_the_version_that_the_scorer_reads():
    assert modeling_r2hp.configuration.FORMAT_VERSION == locating.FORMAT_VERSION


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", ["best", "paper", "mtnl", "egcnn"])
def test_a_stored_checkpoint_keeps_its_scores(version, name):
    folder, reviews = FIXTURES / f"format-{version}", read_reviews(FIXTURES / "format-1" / "reviews.parquet")[0]
    pinned = pytest.approx(json.loads((folder / "scores.json").read_text())[name], abs=1e-5)
    assert Scorer.from_pretrained(folder / name, "cpu").score(reviews).tolist() == pinned
    classify = pipeline("text-classification", str(folder / name), device="cpu")
    assert [answer["score"] for answer in classify(text_pairs(reviews))] == pinned


@pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION + 1))
def test_a_stored_table_keeps_every_cell(version):
    folder = FIXTURES / f"format-{version}"
    rows = read_reviews(folder / "reviews.parquet")[0].to_pylist()
    assert json.loads(json.dumps(rows, default=str)) == json.loads((folder / "reviews.json").read_text())
