"""The bundled model on made-up probes, none of which it was trained on."""

import json

import numpy as np
import pytest

from r2hp.checkpoints.locating import BUNDLED_FOLDER, read_config
from r2hp.runtime.graph import graph_name
from scripts.build_bundled import FORBIDDEN_CORPORA
from scripts.refresh_bundled import bundled_card

KETTLE = {"title": "Electric kettle", "description": "A steel kettle with a wide lid, a cool handle and a gauge."}
SHOES = {"title": "Trail running shoes", "description": "Light shoes with a grippy sole, for mud and long runs."}
WITHOUT_TRAINING_DATA = {"it", "hu", "ro", "da", "fa"}


def test_it_is_small_and_free_of_the_forbidden_corpora(bundled):
    assert sum(path.stat().st_size for path in BUNDLED_FOLDER.iterdir()) < 20e6
    assert (bundled.config.recipe, FORBIDDEN_CORPORA & set(bundled.config.corpora)) == ("general", set())


def test_its_card_gives_the_terms_of_every_source():
    assert ("does not know" in bundled_card(), bundled_card().count("licence") > 5) == (False, True)


@pytest.mark.parametrize("kind", ["informative", "critical"])
def test_stars_and_capitals_do_not_move_helpfulness(bundled, probes, kind):
    for text in probes[kind].values():
        scores = bundled.score([text, text.upper(), *({"text": text, "rating": n} for n in range(1, 6))], KETTLE)
        assert np.ptp(scores) < 0.005


def test_stars_do_move_approval(bundled, probes):
    low, high = bundled.approval([{"text": probes["informative"]["en"], "rating": n} for n in (1, 5)], KETTLE)
    assert high > low + 0.1


@pytest.mark.parametrize("product", [None, KETTLE])
def test_facts_score_alike_in_every_language_and_beat_empty_praise_in_any(bundled, probes, root, product):
    passages = {path.stem for path in (root / "r2hp" / "training" / "made_up" / "passages").iterdir()}
    assert probes["informative"].keys() - passages >= WITHOUT_TRAINING_DATA
    praise, criticism, empty, strings = (
        bundled.score(list(probes[kind].values()), product)
        for kind in ("informative", "critical", "empty_praise", "praise_words")
    )
    assert max(np.ptp(praise), np.ptp(criticism)) < 0.15
    assert np.abs(praise - criticism).mean() < 0.03
    assert min(*praise, *criticism) > empty.max()
    assert (strings < praise).all()


def test_a_review_scores_lower_against_the_wrong_product(bundled, probes):
    reviews = probes["kettle"]["page"]
    change = bundled.score(reviews, SHOES) - bundled.score(reviews, KETTLE)
    tells_its_product = ["kettle" in text or "boil" in text.lower() for text in reviews]
    assert (change.mean() < -0.003, (change[tells_its_product] < 0).all()) == (True, True)


def test_detail_pays_and_tricks_do_not(bundled, probes):
    plain = "It boils fast, and the lid is easy to open."
    tricks = [f"{plain} " * 20, f"{plain} {KETTLE['description']}", f"{plain} " + "I have no more to say. " * 9]
    short, detailed, *tricked = bundled.score([plain, probes["informative"]["en"], *tricks], KETTLE)
    assert max(tricked) < short < detailed


def test_its_figures_on_amazon_test_products(real_data, r2hp):
    figures = json.loads(r2hp("evaluate", real_data / "benchmark" / "amazon.parquet", "--json").out)
    assert (figures["within_product_auroc"] > 0.72, figures["agreement"] > 0.65) == (True, True)
    overall, top_five = figures["ranking"]["all_reviews"], figures["ranking"]["orders"]["r2hp"]
    assert top_five["critical_share"]["mean"] == pytest.approx(overall["critical_share"]["mean"], abs=0.05)


def test_its_graph_and_its_card_are_current(root):
    """If not, run `python -m scripts.refresh_bundled`."""
    assert [path.name for path in BUNDLED_FOLDER.glob("*.onnx")] == [graph_name(read_config(BUNDLED_FOLDER))]
    assert (root / "model_card.md").read_text("utf-8") == bundled_card()
