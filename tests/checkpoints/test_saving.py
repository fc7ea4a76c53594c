import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForSequenceClassification

from modeling_r2hp import R2HPConfig, R2HPForSequenceClassification
from r2hp import InputError, Scorer, text_pairs

REVIEWS = [
    "The lid came loose after 3 weeks.",
    {"text": "Love it!\n\nGreat: really.", "title": "Good | bad", "rating": 5},
    {"text": "The zip is about 9 cm. " * 200, "rating": 2},
    "",
    "😀 [SEP] [PAD] [CLS] [stars=5]",
]
PRODUCTS = [{"title": "Kettle", "description": "A kettle: sturdy. " * 100}, None, {"brand": "Acme"}, {}, {"a": "b"}]

STRANGER = """
import json, sys
sys.modules.update(dict.fromkeys(["r2hp", "modeling_r2hp", "dataset_scripts"]))  # importing them now fails
import shutil, torch
from sentence_transformers import CrossEncoder
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

pairs = json.load(sys.stdin)
texts, products = [p["text"] for p in pairs], [p["text_pair"] for p in pairs]
tokenizer = AutoTokenizer.from_pretrained("first", trust_remote_code=True)
AutoModel.from_pretrained("first", trust_remote_code=True).save_pretrained("second")
tokenizer.save_pretrained("second")
scores = {}
classify = pipeline("text-classification", model="first", trust_remote_code=True)
scores["pipeline"] = [classify(pair)["score"] for pair in pairs]
scores["batched pipeline"] = [answer["score"] for answer in classify(pairs, batch_size=5)]
scores["CrossEncoder"] = CrossEncoder("first", trust_remote_code=True).predict(list(zip(texts, products))).tolist()
for folder in ("first", "second"):
    for auto in (AutoModel, AutoModelForSequenceClassification):
        logits = auto.from_pretrained(folder, trust_remote_code=True)(
            **tokenizer(texts, products, padding=True, return_tensors="pt")
        ).logits
        scores[f"{auto.__name__} from {folder}"] = logits.sigmoid()[:, 0].tolist()
    shutil.rmtree(folder)
print(json.dumps(scores))
"""


@pytest.mark.parametrize("model", ["trained", "trained_mtnl"])
def test_stock_classes_give_the_scorers_scores_without_our_packages(model, request, tmp_path, monkeypatch):
    scorer = Scorer.from_pretrained(shutil.copytree(request.getfixturevalue(model), tmp_path / "first"))
    monkeypatch.setenv("HF_MODULES_CACHE", str(tmp_path / "modules"))
    pairs = json.dumps(text_pairs(REVIEWS, PRODUCTS))
    run = subprocess.run([sys.executable, "-c", STRANGER], input=pairs, text=True, capture_output=True, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert "not supported" not in run.stderr
    scores = json.loads(run.stdout.splitlines()[-1])
    assert len(scores) == 7
    for interface, values in scores.items():
        np.testing.assert_allclose(values, scorer.score(REVIEWS, PRODUCTS), atol=1e-5, err_msg=interface)


def test_scoring_loads_no_torch_and_help_no_arrays(root, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    for arguments, unwanted in ((["rank", root / "examples" / "reviews.csv"], "torch"), (["--help"], "numpy")):
        run = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "r2hp", *arguments], capture_output=True, text=True
        )
        imported = {line.split()[-1] for line in run.stderr.splitlines()}
        assert (run.returncode, "typer" in imported, unwanted in imported) == (0, True, False)


def test_onnx_runtimes_telemetry_is_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    code = "import os, sys, r2hp; print('onnxruntime' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False 1\n"


@pytest.mark.parametrize("loader", [R2HPForSequenceClassification, AutoModel, AutoModelForSequenceClassification])
def test_every_tensor_survives_without_trusting_remote_code(trained, tmp_path, loader):
    model = R2HPForSequenceClassification.from_pretrained(trained)
    for tensor in (*model.parameters(), *model.buffers()):
        tensor.data = torch.randn_like(tensor)
    model.save_pretrained(tmp_path)
    loaded = loader.from_pretrained(tmp_path)
    assert type(loaded) is R2HPForSequenceClassification
    for tensors in (torch.nn.Module.named_parameters, torch.nn.Module.named_buffers):
        torch.testing.assert_close(dict(tensors(loaded)), dict(tensors(model)), rtol=0, atol=0)


def test_lstm_weights_that_share_one_buffer_survive(tmp_path):
    """cuDNN lays them out this way."""
    model = R2HPForSequenceClassification(R2HPConfig(vocab_size=20))
    weights = list(model.review_encoder.rightward.parameters())
    torch.nn.utils.vector_to_parameters(torch.nn.utils.parameters_to_vector(weights).detach(), weights)
    assert len({weight.untyped_storage().data_ptr() for weight in weights}) == 1
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(load_file(tmp_path / "model.safetensors"), dict(model.state_dict()), rtol=0, atol=0)


def truncate(path):
    path.write_bytes(path.read_bytes()[:500])


def lose_a_tensor(path):
    save_file({name: tensor for name, tensor in load_file(path).items() if name != "calibration"}, path)


def spoil_a_tensor(path):
    save_file(load_file(path) | {"calibration": torch.full((2,), torch.nan)}, path)


def reshape_a_tensor(path):
    save_file(load_file(path) | {"calibration": torch.ones(5)}, path)


def edit(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("model.safetensors", truncate, "damaged"),
        ("model.safetensors", lose_a_tensor, "it has no calibration"),
        ("model.safetensors", spoil_a_tensor, "calibration holds values that are not numbers"),
        ("model.safetensors", reshape_a_tensor, "damaged"),
        ("config.json", edit(vocab_size=7), "belongs to another model"),
        ("tokenizer.json", truncate, "damaged"),
        ("tokenizer.json", lambda path: path.unlink(), "it has no tokenizer.json"),
        ("config.json", edit(model_type="bert"), "a 'bert' model"),
        ("config.json", edit(format_version=99), "newer r2hp"),
        ("config.json", edit(selector="best"), "damaged"),
    ],
)
def test_a_damaged_or_foreign_checkpoint_is_refused(trained, tmp_path, file, damage, message):
    folder = shutil.copytree(trained, tmp_path / "model")
    damage(folder / file)
    with pytest.raises(InputError, match=message):
        Scorer.from_pretrained(folder)


def test_the_scorer_never_runs_a_checkpoints_code(trained, scorer, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "model")
    for code in folder.glob("*.py"):
        code.write_text("raise SystemExit('ran')")
    assert Scorer.from_pretrained(folder).score(["Fine."]) == scorer.score(["Fine."])
