import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoTokenizer, BertConfig, BertModel, BertTokenizer

from r2hp import InputError, Scorer, TrainSettings, train
from r2hp.training import run
from r2hp.training.made_up.reviews import made_up_reviews
from r2hp.training.startup.embeddings import copy_vectors, open_source, piece_vectors

FEW = made_up_reviews(12, 12)
LEARNT = 0.8  # test AUROC on the made-up reviews, where an untrained model gets about 0.5 and a trained one over 0.9


def saved(folder, name):
    text = (folder / name).read_text()
    return [json.loads(line) for line in text.splitlines()] if name.endswith("jsonl") else json.loads(text)


def quick(folder, data=FEW, **settings):
    return train(TrainSettings(folder, data, **{"epochs": 1} | settings))


def test_a_run_learns_and_leaves_a_log_and_curves(trained):
    assert saved(trained, "results.json")["test"]["auroc"] > LEARNT
    assert saved(trained, "config.json")["corpora"] == ["made-up"]
    assert sum(saved(trained, "training_log.jsonl")[0]["key_shares"].values()) == pytest.approx(1)
    assert (trained / "training_curves.png").read_bytes().startswith(b"\x89PNG")
    assert {path.suffix for path in trained.iterdir()} == {
        ".json",
        ".jsonl",
        ".png",
        ".py",
        ".safetensors",
        ".md",
        ".pq",
        "",  # the licences
    }


def test_the_made_up_votes_are_not_predicted_without_learning_the_words(trained, tmp_path, monkeypatch):
    assert all(abs(each["auroc"] - 0.5) < 0.1 for each in saved(trained, "results.json")["baselines"].values())
    monkeypatch.setattr(run.Trainer, "step", lambda *_: torch.zeros(()))
    assert quick(tmp_path, None)["test"]["auroc"] < LEARNT - 0.1


def test_accelerate_launches_the_script_with_a_tracker(root, tmp_path):
    launch = [sys.executable, "-m", "accelerate.commands.launch", root / "train.py", "--output", tmp_path / "run"]
    done = subprocess.run([*launch, "--epochs", "1", "--report-to", "tensorboard"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "training on made-up examples" in done.stderr
    assert "Pooled AUROC" in done.stdout
    (events,) = (tmp_path / "run" / "trackers").glob("r2hp/events.*")
    assert b"validation/auroc" in events.read_bytes()


def test_a_seed_repeats_a_run(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        quick(tmp_path / name, embeddings="none", seed=seed)
    a, b, c = ((tmp_path / name / "model.safetensors").read_bytes() for name in "abc")
    assert a == b != c


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    rng = np.random.default_rng(0)
    noise = [
        review | {"helpful_votes": int(rng.integers(9)), "unhelpful_votes": 1} for review in made_up_reviews(30, 8)
    ]
    results = quick(tmp_path, noise, epochs=30, recipe="paper", embeddings="none")
    log = saved(tmp_path, "training_log.jsonl")
    merits = [record["validation"]["auroc"] + record["validation"]["within_product_auroc"] for record in log]
    best = int(np.argmax(merits))
    assert best + 1 < len(log) < 30
    assert [record["best"] for record in log] == [epoch == best for epoch in range(len(log))]
    assert results["validation"]["auroc"] == pytest.approx(log[best]["validation"]["auroc"], abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "config"),
    [
        ({"recipe": "paper"}, {"recipe": "paper", "reads_rating": False, "estimates": "chance_helpful"}),
        ({"recipe": "paper", "task": "regression", "selector": "random"}, {"estimates": "vote_share"}),
        (
            {"task": "regression", "selector": "longest"},
            {"recipe": "best", "estimates": "vote_share", "selector": "longest"},
        ),
        ({"label": "count", "selector": "none"}, {"estimates": "chance_of_vote", "selector": "none"}),
        ({"architecture": "egcnn"}, {"model_type": "egcnn"}),
        (
            {"architecture": "mtnl", "ablation": ["stars-as-input", "max-pooling"], "label": "majority"},
            {"reads_rating": True, "predicts_rating": False, "pooling": "max", "label": "majority"},
        ),
    ],
)
def test_each_recipe_task_and_selector_learns(tmp_path, settings, config):
    results = quick(tmp_path, None, epochs=2, **settings)
    assert saved(tmp_path, "config.json").items() >= config.items()
    assert results["test"]["auroc"] > LEARNT


def test_the_tokenizer_learns_only_from_training_products(tmp_path):
    words = {"train": "жжж", "validation": "ддд", "test": "ффф"}
    splits = ["train", "train", "validation", "test"]
    reviews = [
        review | {"split": (split := splits[at // 36]), "text": f"{review['text']} {words[split]}"}
        for at, review in enumerate(FEW)
    ]
    quick(tmp_path, reviews, embeddings="none")
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    assert [tokenizer.unk_token_id in tokenizer.encode(word) for word in words.values()] == [False, True, True]


def test_data_split_without_validation_keeps_its_test_products(tmp_path):
    reviews = [review | {"split": "train" if at < 120 else "test"} for at, review in enumerate(FEW)]
    results = quick(tmp_path, reviews)
    assert (results["validation"]["products"], results["test"]["products"]) == (1, 2)


@pytest.mark.parametrize("header", ["", "3 3\n"])
def test_vectors_from_a_file_keep_their_geometry(write, header):
    source = open_source(str(write(f"{header}Lid 1 0 0\nzip 0.9 0.1 0\nawful -1 0 2\nlid 9 9 9\n", "vectors.txt")))
    weight = torch.randn(14, 8)
    before = weight.clone()
    copy_vectors(piece_vectors(source, [*"0123456789", "▁lid", "▁zip", "▁Awful", "▁unknown"]), weight)
    lid, zip_, awful = weight[10:13, :3]
    assert (lid - awful).norm() / (lid - zip_).norm() == pytest.approx((8 / 0.02) ** 0.5, rel=1e-3)
    assert torch.equal(weight[[*range(10), 13]], before[[*range(10), 13]])


def test_a_bad_vector_file_names_its_line(write):
    with pytest.raises(InputError, match=r"vectors\.txt, line 2"):
        open_source(str(write("lid 1 2\nzip 1 x\n", "vectors.txt"))).vectors(["lid", "zip"])


def test_an_encoder_supplies_the_starting_embeddings(tmp_path, caplog):
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "lid", "zip"]
    config = BertConfig(vocab_size=8, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8)
    BertModel(config).save_pretrained(tmp_path / "encoder")
    BertTokenizer({token: at for at, token in enumerate(vocabulary)}).save_pretrained(tmp_path / "encoder")
    for name, embeddings in (("with", str(tmp_path / "encoder")), ("without", "none")):
        quick(tmp_path / name, embeddings=embeddings)
    pretrained, scratch = (
        load_file(tmp_path / name / "model.safetensors")["embeddings.weight"] for name in ("with", "without")
    )
    assert (pretrained - scratch)[:, :8].abs().mean() > 5 * (pretrained - scratch)[:, 8:].abs().mean()


def test_only_training_from_nothing_is_free_of_the_bundled_corpora(tmp_path, trained, bundled):
    yelp = [review | {"other_votes": 1} for review in FEW]
    quick(tmp_path / "yelp", yelp)
    quick(tmp_path / "heir", init=tmp_path / "yelp")
    assert saved(trained, "config.json")["corpora"] == ["made-up"]
    assert saved(tmp_path / "yelp", "config.json")["corpora"] == sorted([*bundled.config.corpora, "yelp"])
    assert saved(tmp_path / "heir", "config.json")["corpora"] == sorted([*bundled.config.corpora, "made-up", "yelp"])


def test_fine_tuning_that_pays_is_kept(r2hp, root, tmp_path):
    outcome = r2hp(
        "train", "--init", root / "tests" / "fixtures" / "format-1" / "best", "--output", tmp_path, "--epochs", 3
    )
    tuning = saved(tmp_path, "results.json")["fine_tuning"]
    assert "Kept the tuned model" in outcome.out
    assert tuning["tuned"]["auroc"] > LEARNT > tuning["starting"]["auroc"]
    gain = tuning["within_product_gain"]
    assert gain["mean"] == pytest.approx(
        tuning["tuned"]["within_product_auroc"] - tuning["starting"]["within_product_auroc"]
    )
    assert gain["low"] < gain["mean"] < gain["high"]


def test_fine_tuning_that_does_harm_is_dropped(trained, tmp_path):
    def misleading(review):
        return review | {"helpful_votes": review["unhelpful_votes"], "unhelpful_votes": review["helpful_votes"]}

    reviews = made_up_reviews(seed=1)
    reviews = [misleading(r) | {"split": "train"} for r in reviews[:1200]] + [
        r | {"split": "dev"} for r in reviews[1200:]
    ]
    assert quick(tmp_path, reviews, init=trained)["fine_tuning"]["kept"] == "starting"
    start, kept = (load_file(folder / "model.safetensors") for folder in (trained, tmp_path))
    assert {name for name in start if not torch.equal(start[name], kept[name])} == {"calibration"}


@pytest.mark.parametrize(
    ("changes", "flags", "message"),
    [
        ({"helpful_votes": 0, "unhelpful_votes": 0}, [], "No review has a vote"),
        ({"helpful_votes": 9, "unhelpful_votes": 1}, [], "all of one class"),
        ({"product_id": "only"}, [], "Too few products to split"),
        ({"unhelpful_votes": 0}, ["--task", "regression"], "needs down-votes"),
        ({}, ["--label", "yelp-share"], "needs votes that these reviews do not have"),
        ({}, ["--column", "text=Body"], "there is no column 'Body'"),
        ({}, ["--data", "missing.csv"], "missing.csv: no such file"),
        ({}, ["--embeddings", "nobody/nothing"], "--embeddings none"),
        ({}, ["--embeddings", "glove.txt"], "no such embeddings file"),
        ({}, ["--architecture", "mtnl", "--recipe", "best"], "has only --recipe paper"),
        ({}, ["--architecture", "mtnl", "--selector", "none"], "reads no metadata"),
        ({}, ["--ablation", "no-words"], "is for --architecture mtnl"),
        ({}, ["--architecture", "mtnl", "--ablation", "no-words", "--ablation", "no-characters"], "cannot be both"),
        ({}, ["--init", "bundled", "--architecture", "mtnl"], "was not trained with --architecture mtnl"),
        ({}, ["--init", "bundled", "--task", "regression"], "is for --recipe best or paper"),
        ({"helpful_votes": 3}, ["--recipe", "general"], "No two comparable reviews"),
        ({}, ["--init", "nowhere"], "no such folder"),
        ({}, ["--init", "bundled", "--embeddings", "none"], "cannot be combined"),
        ({}, ["--init", "bundled", "--recipe", "paper"], "was not trained with --recipe paper"),
        ({}, ["--report-to", "abacus"], "not an installed tracker"),
        ({}, ["--epochs", "0"], "at least 1"),
    ],
)
def test_bad_input_stops_a_run_before_any_long_work(r2hp, write, tmp_path, monkeypatch, changes, flags, message):
    monkeypatch.delattr(run.StartingPoint, "build")
    data = write(pd.DataFrame(review | changes for review in FEW).to_csv(index=False))
    outcome = r2hp("train", "--data", data, "--output", tmp_path / "run", *flags)
    error = outcome.err[outcome.err.index("Error: ") :]
    assert (outcome.status, message in error, len(error.splitlines()) <= 2) == (1, True, True), error
    assert not (tmp_path / "run").exists()


def test_an_output_folder_is_never_overwritten_unasked(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "run")
    (folder / "notes.txt").write_text("mine")
    before = Scorer.from_pretrained(folder).score(["Fine."])
    with pytest.raises(InputError, match="--overwrite"):
        quick(folder)
    assert Scorer.from_pretrained(folder).score(["Fine."]) == before
    quick(folder, init=folder, overwrite=True)
    assert Scorer.from_pretrained(folder).score(["Fine."]) != before
    assert (folder / "notes.txt").read_text() == "mine"
