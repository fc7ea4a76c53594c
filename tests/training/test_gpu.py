import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from r2hp import Scorer, TrainSettings, train
from r2hp.checkpoints.checkpoint import Checkpoint
from r2hp.training.made_up.reviews import made_up_reviews

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("settings", [{}, {"recipe": "paper"}, {"architecture": "mtnl"}])
def test_a_gpu_trains_in_mixed_precision_saves_every_tensor_and_scores_as_the_cpu(tmp_path, settings):
    train(TrainSettings(tmp_path, epochs=2, **settings))
    results = json.loads((tmp_path / "results.json").read_text())
    assert (results["precision"] in ("bf16", "fp16"), results["test"]["auroc"] > 0.8) == (True, True)
    assert load_file(tmp_path / "model.safetensors").keys() == Checkpoint.load(tmp_path).model.state_dict().keys()
    scores = [Scorer.from_pretrained(tmp_path, device).score(made_up_reviews(8, 8)) for device in ("cuda", "cpu")]
    np.testing.assert_allclose(*scores, atol=0.005)
