import json

import pytest
import torch

from r2hp import InputError, TrainSettings, train
from r2hp.checkpoints.checkpoint import Checkpoint
from r2hp.training.recipes import choose_recipe
from r2hp.training.startup.starting_point import StartingPoint


def test_values_reach_the_model_and_the_card(r2hp, write, tmp_path):
    config = write("learning_rate = 1\nstate_size = 12\nepochs = 9\nvocab_size = 1000\n", "run.toml")
    sets = "--set learning-rate=5e-3 --set dropout=.05 --set encoder=lstm --set reads_rating=False --epochs 1".split()
    assert r2hp("train", "--output", tmp_path / "run", "--config", config, *sets).status == 0
    model = Checkpoint.load(tmp_path / "run").model
    assert (model.review_encoder.leftward.hidden_size, model.predictor.hidden[0].p) == (6, 0.05)
    assert (model.config.reads_rating, model.config.vocab_size <= 1000) == (False, True)
    card = (tmp_path / "run" / "README.md").read_text("utf-8")
    for row in ("learning rate | 0.005", "dropout | 0.05", "state size | 12", "epochs | 1"):
        assert f"| {row} |" in card


def test_the_learning_rate_reaches_the_optimiser_and_dropout_a_starting_model(trained, tmp_path, monkeypatch):
    seen, step = set(), torch.optim.AdamW.step

    def watched(optimizer):
        seen.update(group["lr"] for group in optimizer.param_groups)
        return step(optimizer)

    monkeypatch.setattr(torch.optim.AdamW, "step", lambda optimizer, *_: watched(optimizer))
    settings = TrainSettings(tmp_path, init=trained, epochs=1, overrides={"learning_rate": 0.0123, "dropout": 0.4})
    built, build = [], StartingPoint.build
    monkeypatch.setattr(StartingPoint, "build", lambda *given: built.append(build(*given)) or built[0])
    train(settings)
    assert (0.0123 in seen, built[0].model.predictor.hidden[0].p) == (True, 0.4)
    assert json.loads((tmp_path / "config.json").read_text())["dropout"] == 0.4


@pytest.mark.parametrize(
    ("overrides", "settings", "message"),
    [
        ({"lr": 1}, {}, "lr: no such setting in this recipe. It has: averaged_epochs, batch_size, dropout"),
        ({"corpora": []}, {}, "no such setting"),
        ({"windows": [2]}, {}, "no such setting"),
        ({"gaming_penalty": 1}, {"architecture": "mtnl"}, "no such setting"),
        ({"dropout": 1}, {}, "at most 0.99"),
        ({"learning_rate": "fast"}, {}, "must be a number"),
        ({"learning_rate": float("nan")}, {}, "must be a number"),
        ({"state_size": 1.5}, {}, "a whole number"),
        ({"state_size": True}, {}, "a whole number"),
        ({"state_size": 0}, {}, "at least 1"),
        ({"state_size": 7}, {"recipe": "paper"}, "must be even"),
        ({"models_votes": 1}, {}, "true or false"),
        ({"encoder": "gru"}, {}, "one of lstm, convolution"),
        ({"windows": []}, {"architecture": "mtnl"}, "a list"),
        ({"reads_rating": True}, {"architecture": "mtnl"}, "may not read it"),
        ({"topic_size": 8}, {"recipe": "general"}, "Choose others with --embeddings"),
        ({"state_size": 8}, {"init": "run"}, "fixed by --init"),
        ({}, {"config": "absent.toml"}, "cannot be read"),
    ],
)
def test_a_bad_value_is_refused_before_any_work(overrides, settings, message):
    initial = {"model_type": "r2hp", "recipe": "best"} if "init" in settings else None
    with pytest.raises(InputError, match=message):
        choose_recipe(TrainSettings("out", overrides=overrides, **settings), initial)
