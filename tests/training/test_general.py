"""The `general` recipe, and training on several corpora."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from r2hp import InputError, Scorer, TrainSettings, train
from r2hp.checkpoints.locating import BUNDLED_FOLDER
from r2hp.training.made_up.reviews import made_up_reviews

SHOP = [review | {"corpus": "shop"} for review in made_up_reviews(20, 20)]
UP_VOTES_ONLY = [review | {"corpus": "other", "unhelpful_votes": None} for review in made_up_reviews(20, 20, seed=1)]
BOTH = SHOP + UP_VOTES_ONLY  # with the same product ids


@pytest.fixture(scope="module")
def from_nothing(tmp_path_factory):
    reviews = [review | {"unhelpful_votes": 0} for review in made_up_reviews()]
    folder = tmp_path_factory.mktemp("general")
    return folder, train(TrainSettings(folder, reviews, recipe="general", embeddings="none", epochs=3))


def test_a_shop_trains_on_its_own_up_votes_alone(from_nothing):
    folder, results = from_nothing
    scorer = Scorer.from_pretrained(folder)
    assert (scorer.config.corpora, scorer.config.vectors) == (["made-up"], None)
    assert results["test"]["agreement"] > 0.7 > 0.6 > results["baselines"]["length"]["agreement"]
    assert results["validation"]["helpfulness_calibration_error"] < 0.15  # on 150 reviews
    real = [review["text"] for review in made_up_reviews(1, 10, seed=2)]
    ranked = scorer.rank(["", "👍👍👍", "😀 " * 200, *real], junk_flags=False)
    assert {row["index"] for row in ranked[-3:]} == {0, 1, 2}


def test_a_real_shop_on_its_own_scores_blanks_and_emoji_lowest(real_data, tmp_path):
    reviews = real_data / "benchmark" / "icecream.parquet"
    train(TrainSettings(tmp_path, str(reviews), recipe="general", embeddings="none"))
    scorer = Scorer.from_pretrained(tmp_path)
    assert scorer.score(["", "👍👍👍", "😀 " * 40]).max() < np.quantile(scorer.score(reviews), 0.05)


def test_approval_needs_down_votes(r2hp, from_nothing, trained, scorer, write):
    source = write("text,rating\nThe lid came loose.,2\n")
    with pytest.raises(InputError, match="never saw a down-vote"):
        Scorer.from_pretrained(from_nothing[0]).approval(["Fine."])
    assert r2hp("score", source, "--approval", "--model", from_nothing[0]).status == 1
    for model, loaded in (("bundled", Scorer.from_pretrained()), (trained, scorer)):
        (row,) = csv.DictReader(io.StringIO(r2hp("score", source, "--approval", "--model", model).out))
        assert float(row["approval"]) == pytest.approx(loaded.approval(source)[0], abs=1e-5)
        assert (row["approval"] == row["helpfulness"]) == (model == trained)


def test_two_corpora_with_different_votes_both_teach_and_share_no_product(tmp_path):
    results = train(TrainSettings(tmp_path, BOTH, recipe="general", epochs=3))
    alone = train(TrainSettings(tmp_path / "alone", SHOP, label="count", epochs=1))
    assert (results["trained_on"], results["training_products"]) == (["other", "shop"], 2 * alone["training_products"])
    assert results["training_reviews"] == 2 * alone["training_reviews"]
    assert results["test"]["auroc"] > 0.7  # of the approval, on the corpus that has down-votes


@pytest.mark.parametrize("no_down_votes", [None, 0])
def test_a_recipe_with_one_label_refuses_corpora_that_it_would_pass_over(tmp_path, no_down_votes):
    reviews = SHOP + [review | {"unhelpful_votes": no_down_votes} for review in UP_VOTES_ONLY]
    with pytest.raises(InputError, match=r"reviews of other lack the votes for the share label(?s:.*)--recipe general"):
        train(TrainSettings(tmp_path, reviews))


def test_unnamed_files_with_different_votes_are_refused_too(write, tmp_path):
    frames = [pd.DataFrame(part).drop(columns="corpus").dropna(axis=1) for part in (SHOP, UP_VOTES_ONLY)]
    with pytest.raises(InputError, match="lack the votes"):
        train(TrainSettings(tmp_path / "run", [write(each.to_csv(), f"{n}.csv") for n, each in enumerate(frames)]))


def test_a_stray_down_vote_does_not_switch_the_label(tmp_path):
    reviews = [review | {"unhelpful_votes": int(at == 0)} for at, review in enumerate(SHOP)]
    assert train(TrainSettings(tmp_path, reviews, epochs=1))["settings"]["label"] == "count"


def test_fine_tuning_on_up_votes_pays_and_keeps_the_approval_and_the_junk_model(r2hp, bundled, write, tmp_path):
    source = write(pd.DataFrame(made_up_reviews()).drop(columns="unhelpful_votes").to_csv(index=False))
    outcome = r2hp("train", "--data", source, "--init", "bundled", "--output", tmp_path / "run", "--epochs", 3)
    tuning = json.loads((tmp_path / "run" / "results.json").read_text())["fine_tuning"]
    assert "Kept the tuned model" in outcome.out
    gain = tuning["within_product_gain"]
    assert gain["mean"] == pytest.approx(tuning["tuned"]["agreement"] - tuning["starting"]["agreement"])
    assert gain["low"] > 0.05
    assert Scorer.from_pretrained(tmp_path / "run").approval(source) == pytest.approx(
        bundled.approval(source), abs=1e-5
    )
    before, after = (load_file(folder / "model.safetensors") for folder in (BUNDLED_FOLDER, tmp_path / "run"))
    changed = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"calibration", "structure_weights", "content_weights", "site_pieces", "site_pairs"}


def test_fine_tuning_on_noise_keeps_the_starting_model(tmp_path):
    rng = np.random.default_rng(0)
    noise = [review | {"helpful_votes": int(rng.poisson(1))} for review in made_up_reviews(40, 20)]
    assert train(TrainSettings(tmp_path, noise, init="bundled", epochs=2))["fine_tuning"]["kept"] == "starting"
