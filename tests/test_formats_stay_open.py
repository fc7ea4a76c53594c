"""What users stored must open in every later release. These fixtures, from made-up data, are never regenerated."""

import json
from pathlib import Path

import pytest
from transformers import pipeline

from dataset_scripts import read_reviews, schema
from r2hp import Scorer, text_pairs
from r2hp.checkpoints.checkpoint import Checkpoint
from r2hp.checkpoints.formats import FORMAT_VERSION

FIXTURES = Path(__file__).parent / "fixtures"
STORED = [(int(path.parts[-3][-1]), path.parent.name) for path in sorted(FIXTURES.glob("format-*/*/config.json"))]


@pytest.mark.parametrize(
    ("name", "recipe"), [("best", "best"), ("paper", "paper"), ("mtnl", "paper"), ("egcnn", "paper")]
)
def test_a_format_1_checkpoint_learns_its_recipe_and_is_saved_in_the_current_format(tmp_path, name, recipe):
    stored = FIXTURES / "format-1" / name
    assert "recipe" not in json.loads((stored / "config.json").read_text())
    assert Scorer.from_pretrained(stored, "cpu").config.recipe == recipe
    Checkpoint.load(stored).save(tmp_path)
    saved = json.loads((tmp_path / "config.json").read_text())
    assert (saved["recipe"], saved["format_version"]) == (recipe, FORMAT_VERSION)


def test_every_format_has_a_stored_checkpoint():
    assert {version for version, _ in STORED} == set(range(1, FORMAT_VERSION + 1))


@pytest.mark.parametrize(("version", "name"), STORED)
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
