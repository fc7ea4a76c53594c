"""What transformers promises of any model."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, Trainer, TrainingArguments
from transformers.dynamic_module_utils import get_relative_import_files, get_relative_imports

from modeling_r2hp import MODELS
from r2hp import Scorer, text_pairs
from r2hp.checkpoints.locating import BUNDLED_FOLDER, read_config
from r2hp.common.sources import model_source
from r2hp.runtime.graph import graph_name

REVIEWS = [{"text": "It boils fast.\n\nThe lid sticks, and the cord is short.", "rating": 4}, "Fine."]
PRODUCTS = [{"title": "Kettle", "brand": "Acme", "colour": "red"}, None]


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(BUNDLED_FOLDER)


@pytest.fixture(scope="module")
def inputs(tokenizer):
    pairs = text_pairs(REVIEWS, PRODUCTS)
    return tokenizer([p["text"] for p in pairs], [p["text_pair"] for p in pairs], padding=True, return_tensors="pt")


@pytest.fixture(scope="module", params=list(MODELS))
def model(request, tokenizer):
    if request.param == "r2hp-general":
        return AutoModel.from_pretrained(BUNDLED_FOLDER)
    torch.manual_seed(0)
    model_class = MODELS[request.param]
    return model_class(model_class.config_class(vocab_size=len(tokenizer), embedding_size=8)).eval()


def test_labels_give_the_cross_entropy_of_the_logits(model, inputs):
    loss, logits = model(**inputs, labels=torch.tensor([1, 0]), return_dict=False)
    torch.testing.assert_close(logits, model(**inputs).logits)
    first, second = logits.sigmoid()[:, 0]
    torch.testing.assert_close(loss, -(first.log() + (1 - second).log()) / 2)


@pytest.mark.parametrize("labels", [[1, -100], [5, 1], [1], [[1, 0], [0, 1]], [1, torch.nan]])
def test_labels_that_are_no_chances_are_refused(model, inputs, labels):
    with pytest.raises(ValueError, match="from 0 to 1 for each of the 2 reviews"):
        model(**inputs, labels=torch.tensor(labels))


def test_what_is_not_supported_raises(model, inputs):
    for argument in ("inputs_embeds", "position_ids", "lables"):
        with pytest.raises(TypeError, match=argument):
            model(**inputs, **{argument: torch.zeros(1)})
    with pytest.raises(NotImplementedError, match="vocabulary is fixed"):
        model.resize_token_embeddings(100_000)


def test_hidden_states_and_attentions(model, inputs):
    plain, full = model(**inputs), model(**inputs, output_hidden_states=True, output_attentions=True)
    assert list(plain) == ["logits"] and list(full) == ["logits", "hidden_states", "attentions"]
    assert [states.shape[0] for states in (*full.hidden_states, *full.attentions)] == [2, 2, 2]
    embedded = model.get_input_embeddings()(inputs.input_ids)
    assert embedded.shape == (*inputs.input_ids.shape, model.config.embedding_size)
    if hasattr(model, "selector"):
        embeddings, states = full.hidden_states
        is_word = (inputs.token_type_ids == 0) & (inputs.input_ids >= 10)
        torch.testing.assert_close(embeddings[is_word], embedded[is_word])
        assert states[is_word].any(1).all() and not states[inputs.token_type_ids == 1].any()
        alone = model(inputs.input_ids[1:], inputs.attention_mask[1:], inputs.token_type_ids[1:], None, True)
        torch.testing.assert_close(alone.hidden_states[1][0], states[1], atol=1e-4, rtol=0)
        torch.testing.assert_close(full.attentions[0].sum(1), torch.ones(2))
        assert full.attentions[0][1].tolist() == [1, 0, 0]


@pytest.mark.parametrize("start", ["bundled", "trained"])
def test_the_stock_trainer_teaches_predictor_and_selector(start, request, tmp_path):
    """The labels favour a word that neither starting model knows to favour."""
    folder = BUNDLED_FOLDER if start == "bundled" else request.getfixturevalue("trained")
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    reviews = [f"The {part} is fine after {n} weeks." for n in range(2, 42) for part in ("lid", "zip")]
    labels, product, seen = np.arange(80) % 2, {"title": "Kettle with a lid", "brand": "Acme"}, 64
    rows = [
        {**tokenizer(pair["text"], pair["text_pair"]), "label": int(label)}
        for pair, label in zip(text_pairs(reviews, product), labels, strict=True)
    ]
    selector = torch.nn.utils.parameters_to_vector(model.selector.parameters()).detach()
    arguments = TrainingArguments(
        tmp_path / "logs",
        learning_rate=0.05 if start == "bundled" else 0.005,
        num_train_epochs=6,
        use_cpu=True,
        save_strategy="no",
    )
    trainer = Trainer(model, arguments, train_dataset=rows[:seen], eval_dataset=rows[seen:], processing_class=tokenizer)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < min(before, 0.69) / 2
    assert not torch.equal(selector, torch.nn.utils.parameters_to_vector(model.selector.parameters()))
    trainer.save_model(tmp_path / "tuned")
    scores = Scorer.from_pretrained(tmp_path / "tuned").score(reviews[seen:], product)
    assert np.round(scores).tolist() == labels[seen:].tolist()


@pytest.mark.parametrize(
    "file", [path for path in model_source() if path.stem.endswith("_model")], ids=lambda path: path.stem
)
def test_a_model_names_every_module_that_it_needs(file):
    """Or transformers 4 could not load it from a folder."""
    assert set(get_relative_imports(file)) == {Path(path).stem for path in get_relative_import_files(file)}


def test_the_docs_fine_tune_the_bundled_model_into_one_that_needs_no_new_graph(root, tmp_path, monkeypatch, bundled):
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs" / "hub.md").read_text("utf-8"), re.DOTALL)
    (code,) = (block for block in blocks if "Trainer(" in block)
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    assert np.diff(names["scores"]) > np.diff(bundled.score(names["reviews"]))
    assert (BUNDLED_FOLDER / graph_name(read_config(tmp_path / "tuned"))).exists()
