import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from r2hp import Scorer, TrainSettings, train
from r2hp.checkpoints.checkpoint import Checkpoint
from r2hp.training.made_up.reviews import made_up_reviews

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("settings", [{}, {"recipe": "paper"}, {"architecture": "mtnl"}, {"recipe": "general"}])
def test_a_gpu_trains_in_mixed_precision_saves_every_tensor_and_scores_as_the_cpu(tmp_path, settings):
    train(TrainSettings(tmp_path, epochs=2, **settings))
    results = json.loads((tmp_path / "results.json").read_text())
    assert (results["precision"] in ("bf16", "fp16"), results["test"]["auroc"] > 0.8) == (True, True)
    assert load_file(tmp_path / "model.safetensors").keys() == Checkpoint.load(tmp_path).model.state_dict().keys()
    scores = [Scorer.from_pretrained(tmp_path, device).score(made_up_reviews(8, 8)) for device in ("cuda", "cpu")]
    np.testing.assert_allclose(*scores, atol=0.005)


def test_the_bundled_model_scores_flags_and_explains_on_a_gpu_as_on_the_cpu(probes):
    reviews = [*probes["kettle"]["page"], *probes["informative"].values(), "", "asdf qwer jkl zxcv " * 200]
    on_gpu, on_cpu = (Scorer.from_pretrained(device=device) for device in ("cuda", "cpu"))
    product = {"title": "Electric kettle"}
    for output in (Scorer.score, Scorer.approval):
        np.testing.assert_allclose(output(on_gpu, reviews, product), output(on_cpu, reviews, product), atol=0.005)
    flags = [{row["index"]: row["flag"] for row in scorer.rank(reviews, product)} for scorer in (on_gpu, on_cpu)]
    assert flags[0] == flags[1]
    assert on_gpu.explain(reviews[3])["length"] == pytest.approx(on_cpu.explain(reviews[3])["length"], abs=0.005)


def test_the_bundled_model_is_fine_tuned_on_a_gpu(tmp_path):
    train(TrainSettings(tmp_path, init="bundled", epochs=1))
    assert np.isfinite(Scorer.from_pretrained(tmp_path, "cpu").score(made_up_reviews(8, 8))).all()
