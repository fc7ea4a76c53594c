"""The ONNX graphs give the PyTorch model's scores, and are never stale."""

import shutil

import numpy as np
import onnxruntime
import pytest
import torch
from tokenizers import Tokenizer

from modeling_r2hp import MODELS
from r2hp import Scorer, text_pairs
from r2hp.checkpoints.checkpoint import Checkpoint
from r2hp.checkpoints.locating import BUNDLED_FOLDER, read_config
from r2hp.common.arithmetic import sigmoid
from r2hp.inputs.texts import Texts
from r2hp.runtime.graph import graph_name
from r2hp.runtime.pytorch import run_model

SENTENCE = "The lid came loose after 3 weeks, and the kettle leaks. "
LENGTHS = [30, 0, 700, 2, 4000, 55, 9, 56, 300, 1, 120]  # unsorted; shorter and longer than the traced example
REVIEWS = [{"text": (SENTENCE * 80)[:length], "rating": length % 5 + 1} for length in LENGTHS]
PRODUCTS = [{f"key {n}": SENTENCE[n:] for n in range(length % 7 * 4)} for length in LENGTHS]


def assert_agrees(folder):
    engine, model = Scorer.from_pretrained(folder, "cpu").engine, Checkpoint.load(folder).model
    tokens = engine.tokenise(Texts.read(REVIEWS, PRODUCTS))
    for rows in ([1], [4], [2, 1, 0], range(11)):
        batch = tokens.batch(np.array(rows))
        graph, expected = engine.model(batch), run_model(model, batch)
        assert graph.keys() == expected.keys()
        for name in expected:
            np.testing.assert_allclose(graph[name], expected[name], atol=1e-4, rtol=1e-5, err_msg=name)


def test_the_graphs_of_the_bundled_model_and_the_default_recipe_agree_at_any_batch_size_and_length(trained):
    assert_agrees(BUNDLED_FOLDER)
    assert_agrees(trained)


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [("r2hp", {}), ("r2hp", {"selector": "longest"}), ("r2hp", {"selector": "random"}), ("mtnl", {}), ("egcnn", {})],
)
def test_each_architectures_graph_agrees(trained, tmp_path, architecture, settings):
    torch.manual_seed(0)
    tokenizer, kind = Checkpoint.load(trained).tokenizer, MODELS[architecture]
    model = kind(kind.config_class(vocab_size=len(tokenizer), **settings))
    if architecture != "r2hp":
        model.words.learn_spellings(tokenizer.convert_ids_to_tokens(list(range(len(tokenizer)))))
    Checkpoint(model, tokenizer).save(tmp_path)
    assert_agrees(tmp_path)


@pytest.mark.parametrize("change", ["weights", "config"])
def test_a_changed_checkpoint_never_scores_as_it_did(trained, tmp_path, change):
    folder = shutil.copytree(trained, tmp_path / "model")
    before, checkpoint = Scorer.from_pretrained(folder).score(REVIEWS, PRODUCTS), Checkpoint.load(folder)
    if change == "weights":
        checkpoint.model.embeddings.weight.data *= -1
    else:
        checkpoint.model.config.max_review_tokens = 5
    checkpoint.save(folder)
    assert np.abs(Scorer.from_pretrained(folder).score(REVIEWS, PRODUCTS) - before).max() > 0.01
    assert_agrees(folder)


def test_a_graph_in_the_checkpoint_is_ignored_and_an_unwritable_cache_is_survived(trained, tmp_path, monkeypatch):
    folder = shutil.copytree(trained, tmp_path / "model")
    for name in ("model.onnx", graph_name(read_config(folder))):
        (folder / name).write_text("not a graph")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "config.json"))
    assert_agrees(folder)


def test_mixed_precision_keeps_the_scores():
    """The stand-in, on a CPU, for what a GPU does."""
    scorer, model = Scorer.from_pretrained(device="cpu"), Checkpoint.load("bundled").model
    batch = scorer.engine.tokenise(Texts.read(REVIEWS, PRODUCTS)).batch(np.arange(len(REVIEWS)))
    with torch.autocast("cpu", torch.float16):
        np.testing.assert_allclose(
            sigmoid(run_model(model, batch)["logits"]), scorer.score(REVIEWS, PRODUCTS), atol=0.005
        )


def test_an_exported_graph_serves_alone(r2hp, tmp_path):
    assert r2hp("export", "--output", tmp_path / "model.onnx").status == 0
    tokenizer = Tokenizer.from_file(str(tmp_path / "model.tokenizer.json"))
    tokenizer.enable_padding()
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    for count in (1, 3, 11):
        rows = tokenizer.encode_batch([tuple(pair.values()) for pair in text_pairs(REVIEWS[:count], PRODUCTS[:count])])
        fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
        (logits,) = session.run(None, {name: [getattr(row, field) for row in rows] for name, field in fields.items()})
        expected = Scorer.from_pretrained().score(REVIEWS[:count], PRODUCTS[:count])
        np.testing.assert_allclose(sigmoid(logits[:, 0]), expected, atol=1e-5)
    assert str(BUNDLED_FOLDER.parents[1]).encode() not in (tmp_path / "model.onnx").read_bytes()
