import json

import pytest

from r2hp import Scorer
from r2hp.checkpoints.locating import BUNDLED_FOLDER, read_config
from r2hp.runtime.graph import graph_name
from scripts.refresh_bundled import bundled_card

DETAILED = "After six months of daily use it still boils a litre in three minutes, but the cord is short."
PRODUCT = {
    "title": "Electric kettle",
    "description": "A steel kettle with a wide lid, a cool handle and a water gauge.",
}


@pytest.fixture(scope="module")
def bundled():
    return Scorer.from_pretrained()


def test_it_is_small_and_learnt_from_amazon_alone(bundled):
    assert sum(path.stat().st_size for path in BUNDLED_FOLDER.iterdir()) < 20e6
    assert bundled.config.corpora == ["amazon"]


def test_its_scores_are_pinned(bundled):
    """Stored checkpoints must keep their scores. Only new weights may change these."""
    reviews = [{"text": f"{DETAILED}\nRecommended.", "title": "Solid", "rating": 4}, "Meh."]
    assert bundled.score(reviews, PRODUCT).tolist() == pytest.approx([0.76928, 0.4191], abs=1e-4)


def test_detail_pays_and_tricks_do_not(bundled):
    tricks = [
        "Nice kettle. " * 20,
        f"Nice kettle. {PRODUCT['description']}",
        "Nice kettle. " + "I have no more to say. " * 9,
    ]
    short, detailed, *tricked = bundled.score(
        [{"text": text, "rating": 4} for text in ("Nice kettle.", DETAILED, *tricks)], PRODUCT
    )
    assert max(tricked) < short < detailed


def test_its_figures_on_amazon_test_products(real_data, r2hp):
    figures = json.loads(r2hp("evaluate", real_data / "benchmark" / "amazon.parquet", "--json").out)
    recorded = json.loads((BUNDLED_FOLDER / "results.json").read_text())["test"]
    for name in ("reviews", "auroc", "within_product_auroc"):
        assert figures[name] == pytest.approx(recorded[name], abs=1e-3)
    assert figures["auroc"] > 0.745
    assert figures["calibration_error"] < 0.03
    overall, top_five = figures["ranking"]["all_reviews"], figures["ranking"]["orders"]["r2hp"]
    assert top_five["critical_share"]["mean"] == pytest.approx(overall["critical_share"]["mean"], abs=0.05)


def test_its_graph_and_its_card_are_current(root):
    """If not, run `python -m scripts.refresh_bundled`."""
    assert [path.name for path in BUNDLED_FOLDER.glob("*.onnx")] == [graph_name(read_config(BUNDLED_FOLDER))]
    assert (root / "model_card.md").read_text("utf-8") == bundled_card()
