"""The GPUs here are stand-ins."""

import pytest
import torch

from modeling_r2hp.reinforce import sample_slots
from r2hp import InputError, Scorer, TrainSettings, train
from r2hp.common import hardware
from r2hp.training.objectives.r2hp_objective import R2HPObjective


@pytest.fixture
def old_card(monkeypatch):
    ones = torch.ones

    def without_kernels(*size, device=None, **more):
        if str(device).startswith("cuda"):
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nFor debugging")
        return ones(*size, device=device, **more)

    monkeypatch.setattr(hardware, "_sees_gpu", lambda: True)
    monkeypatch.setattr(torch, "ones", without_kernels)


def test_an_unusable_gpu_is_left_unless_it_was_asked_for(old_card, caplog, r2hp, write):
    assert Scorer.from_pretrained().engine.device == "cpu"
    assert "no kernel image is available for execution on the device), so this runs on the CPU" in caplog.text
    outcome = r2hp("score", write("text\nFine.\n"), "--device", "cuda")
    assert (outcome.status, "--device cuda cannot be used: CUDA error: no kernel" in outcome.err) == (1, True)


def test_training_leaves_mps_alone_and_records_the_real_precision(old_card, monkeypatch, tmp_path):
    monkeypatch.setattr("accelerate.state.PartialState.default_device", torch.device("mps"))
    results = train(TrainSettings(tmp_path, embeddings="none", epochs=1, precision="fp16"))
    assert (results["device"], results["precision"]) == ("cpu", "fp32")


def test_a_gradient_that_is_no_number_gets_the_short_message(monkeypatch, tmp_path):
    assert sample_slots(torch.full((1, 3), torch.nan), 2).shape == (1, 2)
    forward = R2HPObjective.forward

    def with_finite_loss(objective, batch):
        return forward(objective, batch) + (0 * objective.model.embeddings.weight.sum()).sqrt()

    monkeypatch.setattr(R2HPObjective, "forward", with_finite_loss)
    with pytest.raises(InputError, match="stopped being a number in epoch 1"):
        train(TrainSettings(tmp_path, embeddings="none", epochs=1))
