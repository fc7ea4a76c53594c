"""Real kills, full disks and bad losses. Each run is a process forked from one that has the libraries loaded."""

import json
import multiprocessing
import os
import resource
import shutil
import signal
from pathlib import Path

import pytest
import torch

from r2hp import InputError, Scorer, TrainSettings, train
from r2hp.training import loop, run
from r2hp.training.made_up.reviews import made_up_reviews
from r2hp.training.objectives import r2hp_objective

REVIEWS = made_up_reviews(12, 10)
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["r2hp.training.run", "torch._dynamo"])


def fit(folder, data=REVIEWS, **settings):
    return train(TrainSettings(folder, data, **{"epochs": 3} | settings))


def die_at(folder, settings, point, call, number):
    """Train, and get the signal at the given call of a function."""
    loop.SECONDS_BETWEEN_SAVES = 0.0 if point == "saving" else 1e9
    owner, name = {
        "step": (loop.Trainer, "step"),
        "saving": (os, "fsync"),  # the new state is written, and not yet in place
        "validating": (loop.Trainer, "_validate"),
        "drawing": (run, "draw_curves"),
        "moving": (Path, "replace"),  # after three epochs' states, the model's files move one by one
    }[point]
    original, calls = getattr(owner, name), []

    def counted(*arguments):
        calls.append(None)
        if len(calls) == call:
            os.kill(os.getpid(), number)
        return original(*arguments)

    setattr(owner, name, counted)
    fit(folder, resume=True, **settings)


def killed(folder, point, call, number=signal.SIGKILL, **settings):
    process = PROCESSES.Process(target=die_at, args=(folder, settings, point, call, number))
    process.start()
    process.join()
    return process.exitcode


def outcome(folder):
    log = [json.loads(line) | {"seconds": 0} for line in (folder / "training_log.jsonl").read_text().splitlines()]
    return (folder / "model.safetensors").read_bytes(), log, sorted(path.name for path in folder.iterdir())


def saved_steps(folder):
    return torch.load(folder / "training_state" / "state.pt")["progress"]["steps"]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    fit(folder := tmp_path_factory.mktemp("unbroken"))
    return folder


def test_a_run_killed_again_and_again_ends_as_one_that_never_stopped(unbroken, tmp_path):
    assert killed(tmp_path, "step", 3) == -signal.SIGKILL
    assert not (tmp_path / "training_state" / "state.pt").exists()
    assert (killed(tmp_path, "saving", 5), saved_steps(tmp_path)) == (-signal.SIGKILL, 4)
    assert (killed(tmp_path, "step", 6, signal.SIGTERM), saved_steps(tmp_path)) == (-signal.SIGTERM, 10)
    assert (killed(tmp_path, "step", 2, signal.SIGINT), saved_steps(tmp_path)) == (1, 12)
    assert killed(tmp_path, "validating", 2) == -signal.SIGKILL
    assert killed(tmp_path, "drawing", 1) == -signal.SIGKILL
    assert killed(tmp_path, "moving", 6) == -signal.SIGKILL
    assert not (tmp_path / "results.json").exists()
    fit(tmp_path, resume=True)
    assert outcome(tmp_path) == outcome(unbroken)


def test_an_lstm_resumes_in_its_second_epoch(tmp_path):
    fit(tmp_path / "unbroken", recipe="paper", epochs=2)
    assert killed(tmp_path / "run", "step", 30, signal.SIGTERM, recipe="paper", epochs=2) == -signal.SIGTERM
    assert len(torch.load(tmp_path / "run" / "training_state" / "state.pt")["progress"]["history"]) == 1
    fit(tmp_path / "run", recipe="paper", epochs=2, resume=True)
    assert outcome(tmp_path / "run") == outcome(tmp_path / "unbroken")


def test_resuming_another_run_is_refused_with_the_difference(tmp_path):
    killed(tmp_path, "step", 2, signal.SIGTERM)
    reworded = [review | {"text": f"{review['text']} Yes."} if n == 5 else review for n, review in enumerate(REVIEWS)]
    for settings, message in [
        ({}, "holds an unfinished run. Pass --resume"),
        ({"resume": True, "seed": 1}, "seed 0, not 1"),
        ({"resume": True, "selector": "none"}, "selector None, not none"),
        ({"resume": True, "data": reworded}, "other data"),
    ]:
        with pytest.raises(InputError, match=message):
            fit(tmp_path, **settings)
    assert saved_steps(tmp_path) == 2
    (tmp_path / "training_state" / "state.pt").write_bytes(b"PK")
    with pytest.raises(InputError, match="is damaged"):
        fit(tmp_path, resume=True)


def test_resuming_a_complete_run_changes_nothing(unbroken, monkeypatch):
    monkeypatch.delattr(loop.Trainer, "fit")
    assert fit(unbroken, resume=True) == json.loads((unbroken / "results.json").read_text())
    with pytest.raises(InputError, match="epochs 3, not 4"):
        fit(unbroken, resume=True, epochs=4)


def test_a_loss_that_is_not_a_number_stops_the_run_and_spares_the_old_model(unbroken, tmp_path, monkeypatch):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    monkeypatch.setattr(r2hp_objective, "_VOTE_COUNT_WEIGHT", float("nan"))
    with pytest.raises(InputError, match="stopped being a number in epoch 1"):
        fit(folder, overwrite=True)
    assert outcome(folder)[:2] == outcome(unbroken)[:2]


@pytest.mark.parametrize("full_from", ["start", "first state", "model"])
def test_a_full_disk_stops_the_run_and_spares_the_old_model(r2hp, unbroken, tmp_path, monkeypatch, full_from):
    folder, limits = shutil.copytree(unbroken, tmp_path / "run"), resource.getrlimit(resource.RLIMIT_FSIZE)
    owner, name = {
        "start": (run, "read_training_data"),
        "first state": (loop.Trainer, "_save"),
        "model": (run, "_save"),
    }[full_from]
    original = getattr(owner, name)

    def without_room(*arguments, **keywords):
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
        try:
            return original(*arguments, **keywords)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    monkeypatch.setattr(owner, name, without_room)
    result = r2hp("train", "--output", folder, "--overwrite", "--epochs", 1)
    error = result.err[result.err.index("Error: ") :]
    assert (result.status, "be written" in error, len(error.splitlines())) == (1, True, 1), error
    assert Scorer.from_pretrained(folder).score(["Fine."]) == Scorer.from_pretrained(unbroken).score(["Fine."])
