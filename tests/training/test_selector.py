"""The selector really learns, and by the right gradient."""

import json

import numpy as np
import pytest
import torch

from modeling_r2hp import R2HPConfig, R2HPForSequenceClassification
from modeling_r2hp.reinforce import expected_loss, sample_slots
from modeling_r2hp.token_ids import KEY_END, LINE_END
from r2hp import TrainSettings, train

KEYS = ["brand", "colour", "origin", "title"]


@pytest.mark.parametrize(("deciding_key", "recipe"), [("colour", "paper"), ("origin", "best")])
def test_it_finds_the_one_key_that_decides_the_label(tmp_path, deciding_key, recipe):
    rng = np.random.default_rng(0)
    reviews = []
    for number in range(1500):  # made up: every key has the same two values, and the text says nothing
        product = dict(zip(KEYS, rng.choice(["red", "blue"], len(KEYS)).tolist(), strict=True))
        up = 5 * (product[deciding_key] == "red")
        reviews.append({"text": f"Order {number}", "product_id": number, "metadata": product, "up": up, "down": 5 - up})
    results = train(TrainSettings(tmp_path, reviews, recipe=recipe, embeddings="none", epochs=5, precision="fp32"))
    log = [json.loads(line) for line in (tmp_path / "training_log.jsonl").read_text().splitlines()]
    assert log[-1]["key_shares"][deciding_key] > 0.99
    assert log[-1]["selector_entropy"] < np.log(len(KEYS)) / 2
    assert results["test"]["auroc"] > 0.99


@pytest.mark.parametrize("samples", [2, 4])
def test_the_sampled_gradients_mean_is_the_exact_expectations(samples):
    torch.manual_seed(1)
    config = R2HPConfig(vocab_size=30, embedding_size=4, state_size=8, head_size=4)
    model = R2HPForSequenceClassification(config).eval()
    with torch.no_grad():  # a policy that is far from uniform, over fields that matter
        model.embeddings.weight *= 6
        model.selector.bilinear.weight *= 2
    field_ids = torch.tensor([token for n in range(3) for token in (20 + n, KEY_END, 25 + n, 29 - n, LINE_END)])

    def gradients(copies, loss_of):
        inputs = torch.tensor([[11, 12, 13]] * copies), field_ids, field_ids * 0, torch.zeros(copies, dtype=int)
        reading = model.read(*inputs)
        loss = loss_of(model.select(reading), lambda slots: (model.predict(reading, slots).logits - 1).square())
        names, weights = zip(*model.named_parameters(), strict=True)
        return dict(zip(names, torch.autograd.grad(loss, weights), strict=True))

    def sampled(policy, losses_of):
        slots = sample_slots(policy, samples)
        return expected_loss(losses_of(slots), policy, slots).mean()

    exact = gradients(1, lambda policy, losses_of: (policy.exp() * losses_of(torch.arange(3)[None])).sum())
    estimate = gradients(20_000, sampled)
    assert exact["selector.bilinear.weight"].norm() > 1e-3
    for name, gradient in exact.items():
        assert (estimate[name] - gradient).norm() <= 0.04 * gradient.norm(), name
