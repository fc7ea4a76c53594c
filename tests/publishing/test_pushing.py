import json
import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from huggingface_hub import ModelCard
from huggingface_hub.utils import validate_repo_id
from hypothesis import given
from hypothesis import strategies as st
from stand_in_hub import TOKEN, Repository
from transformers import AutoModel, AutoTokenizer

from r2hp import InputError, Scorer, TrainSettings, text_pairs, train
from r2hp.publishing.card import dataset_id
from r2hp.training import run
from r2hp.training.made_up.reviews import made_up_reviews

SECRET = "Zebediah"
OWN = [review | {"corpus": None, "text": f"{SECRET} says: {review['text']}"} for review in made_up_reviews(12, 10)]
REVIEWS = [{"text": "The lid <b>came</b> loose.<br>Twice.", "title": "Bad &amp; sad", "rating": 2}, "Great."]
PRODUCT = {"Title": "Kettle", "price": 20.0, "tags": ["steel", "wide lid"], "hours": {"Monday": "9-5"}, "gone": None}

STRANGER = """
import contextlib, io, json, runpy, sys
sys.modules.update(dict.fromkeys(["r2hp", "modeling_r2hp", "dataset_scripts"]))  # importing them now fails
from huggingface_hub import ModelCard, snapshot_download
from transformers import AutoModel, AutoTokenizer, pipeline

pairs, request = json.load(sys.stdin)
tokenizer = AutoTokenizer.from_pretrained("user/name", trust_remote_code=True)
inputs = tokenizer(*zip(*(pair.values() for pair in pairs)), padding=True, return_tensors="pt")
classify = pipeline("text-classification", model="user/name", trust_remote_code=True)
folder = snapshot_download("user/name")
card = ModelCard.load(f"{folder}/README.md")
with contextlib.redirect_stdout(io.StringIO()) as printed:
    exec(card.text.split("```python")[1].split("```")[0])
model = AutoModel.from_pretrained("user/name", trust_remote_code=True)
handler = runpy.run_path(f"{folder}/handler.py")["EndpointHandler"](folder)
print(json.dumps({
    "AutoModel": model(**inputs).logits.sigmoid()[:, 0].tolist(),
    "pipeline": [answer["score"] for answer in classify(pairs)],
    "handler": [answer["score"] for answer in handler(request)],
    "card": printed.getvalue(),
    "widget": [[each["output"][0]["score"], classify(each["text"])[0]["score"]] for each in card.data.widget],
}))
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    train(TrainSettings(folder, OWN, architecture="mtnl", epochs=1))
    return folder


def error_of(outcome):
    error = outcome.err[outcome.err.index("Error: ") :]
    assert (outcome.status, len(error.splitlines()) <= 2, TOKEN in error) == (1, True, False), error
    return error


def test_a_stranger_gets_the_local_scores_in_every_way(r2hp, hub, root, tmp_path):
    assert r2hp("push", "bundled", "user/name").status == 0
    repository = hub.repositories["models", "user/name"]
    assert (repository.private, len(repository.commits)) == (True, 2)
    request = json.dumps([text_pairs(REVIEWS, PRODUCT), {"inputs": REVIEWS, "product": PRODUCT}])
    done = subprocess.run([sys.executable, "-c", STRANGER], input=request, text=True, capture_output=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    seen, scorer = json.loads(done.stdout.splitlines()[-1]), Scorer.from_pretrained()
    for way in ("AutoModel", "pipeline", "handler"):
        assert seen[way] == pytest.approx(scorer.score(REVIEWS, PRODUCT), abs=1e-5), way
    for promised, computed in seen["widget"]:
        assert promised == pytest.approx(computed, abs=1e-3)
    example = {"title": "Solid kettle", "text": "It boils a litre in three minutes.", "rating": 4}
    expected = scorer.score([example], {"brand": "Acme", "title": "Electric kettle"})[0]
    assert float(re.search(r"'score': ([\d.]+)", seen["card"])[1]) == pytest.approx(expected, abs=1e-5)

    def code(card):
        return re.sub(r"MODEL = .*", "", card.split("```")[1])

    assert code((root / "model_card.md").read_text("utf-8")) == code(repository.files["README.md"].decode())


def test_only_the_models_files_go_up(r2hp, hub, own, root, tmp_path):
    folder = shutil.copytree(own, tmp_path / "run")
    for name in ("reviews.csv", "token.py", "training_state/state.pt", "trackers/events"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(SECRET)
    r2hp("push", folder, "user/name", "--public")
    repository = hub.repositories["models", "user/name"]
    assert not repository.private
    assert {"model.safetensors", "handler.py", "LICENSE", "training_curves.png"} <= repository.files.keys()
    assert repository.files["LICENSE-CODE"] == (root / "LICENSE").read_bytes()
    for name, content in repository.files.items():
        assert not [
            text for text in (SECRET, str(own), str(tmp_path), TOKEN, sys.prefix) if text.encode() in content
        ], name


def test_the_card_has_the_runs_own_figures(own):
    card, results = ModelCard.load(own / "README.md"), json.loads((own / "results.json").read_text())
    assert card.data.pipeline_tag == "text-classification"
    assert {each.metric_type: each.metric_value for each in card.data.eval_results}["auroc"] == round(
        results["test"]["auroc"], 4
    )
    figures = (results["test"], results["baselines"]["length"], results["baselines"]["stars"])
    assert f"| Pooled AUROC | {' | '.join(format(each['auroc'], '.3f') for each in figures)} |" in card.text
    for phrase in (
        "an MTNL",
        "its publisher's own data",
        "released for research",
        ">= 0.75",
        "fake reviews",
        "| seed | 0 |",
    ):
        assert phrase in card.text


def test_a_second_push_leaves_no_stale_files_and_revisions_still_load(r2hp, hub, own, write, tmp_path):
    repository = hub.repositories["models", "user/name"] = Repository(True)
    repository.files.update(
        {"pytorch_model.bin": b"old", "old_model.py": b"old", "LICENSE": b"mine", "requirements.txt": b"torch"}
    )
    r2hp("push", own, "user/name")
    first = repository.sha("main")
    r2hp("push", "bundled", "user/name")
    assert not {"pytorch_model.bin", "old_model.py", "requirements.txt"} & repository.files.keys()
    assert repository.files["LICENSE"] == b"mine"
    for files in repository.commits.values():
        files.update({name: b"raise SystemExit('ran')" for name in files if name.endswith(".py")})

    reviews = write("text\nThe lid came loose.\n")
    assert r2hp("score", reviews, "--model", "user/name").out == r2hp("score", reviews).out
    assert r2hp("score", reviews, "--model", f"user/name@{first}").out == r2hp("score", reviews, "--model", own).out
    assert Scorer.from_pretrained("user/name", revision=first).config.model_type == "mtnl"
    results = train(TrainSettings(tmp_path / "run", OWN, init=f"user/name@{first}", epochs=1, push_to_hub="user/heir"))
    assert results["settings"]["architecture"] == "mtnl"
    pushed = hub.repositories["models", "user/heir"].files["model.safetensors"]
    assert pushed == (tmp_path / "run" / "model.safetensors").read_bytes()
    assert not list((tmp_path / "cache").rglob("*.py"))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(401, "token is missing or was refused"), (404, "(404)"), (500, "error 500"), ("drop", "connection")],
)
def test_each_failure_gets_a_short_message(r2hp, hub, own, write, fault, cause):
    hub.faults = {"/commit/": fault}
    error = error_of(r2hp("push", own, "user/name"))
    assert (cause in error, error.splitlines()[1]) == (True, f"Nothing was lost. To retry: r2hp push {own} user/name")
    hub.faults = {"user/name": fault}
    assert cause in error_of(r2hp("score", write("text\nFine.\n"), "--model", "user/name"))


@pytest.mark.parametrize(("path", "status"), [("/validate-yaml", 400), ("/create", 402), ("/commit/", 403)])
def test_the_hubs_own_explanation_is_passed_on(r2hp, hub, own, path, status):
    hub.faults = {path: status}
    error = error_of(r2hp("push", own, "user/name"))
    assert (f"({status}). It says: A reason.\n" in error, "token" in error) == (True, False), error


@given(st.lists(st.text() | st.sampled_from(["shop/reviews", "a/b:c@d", "my shop", "x" * 95, "a.git"]), max_size=3))
def test_any_corpora_make_a_valid_id(corpora):
    validate_repo_id(dataset_id(corpora))
    assert dataset_id(["shop/reviews"]) == "shop/reviews"


def test_a_folder_from_save_pretrained_is_pushed_with_a_card_that_claims_no_results(r2hp, hub, own, tmp_path):
    AutoModel.from_pretrained(own).save_pretrained(tmp_path / "saved")
    assert "tokenizer's `save_pretrained`" in r2hp("push", tmp_path / "saved", "user/name").err
    AutoTokenizer.from_pretrained(own).save_pretrained(tmp_path / "saved")
    assert r2hp("push", tmp_path / "saved", "user/name").status == 0
    files = hub.repositories["models", "user/name"].files
    card = ModelCard(files["README.md"].decode())
    assert (card.data.eval_results, "## Results" in card.text, "## Limits" in card.text) == (None, False, True)
    assert (card.data.license, card.data.license_name, card.data.license_link in files) == (
        "other",
        "r2hp-model-terms",
        True,
    )
    assert Scorer.from_pretrained("user/name").score(["Fine."]) == Scorer.from_pretrained(own).score(["Fine."])


def test_a_failed_upload_after_training_loses_nothing(hub, tmp_path):
    hub.faults = {"/commit/": 500}
    with pytest.raises(InputError, match="To retry: r2hp push"):
        train(TrainSettings(tmp_path / "run", OWN, epochs=1, push_to_hub="user/name"))
    assert 0 < Scorer.from_pretrained(tmp_path / "run").score(["Fine."])[0] < 1


@pytest.mark.parametrize(
    ("changes", "token", "faults", "message"),
    [
        ({}, "", {}, "needs a Hub token"),
        ({}, "hf_wrong", {}, "(401)"),
        ({}, TOKEN, {"/preupload/": 403}, "does not allow it (403). It says: A reason."),
        ({"other_votes": 1}, TOKEN, {}, "forbid redistribution"),
        ({"corpus": "made-up"}, TOKEN, {}, "made-up examples"),
    ],
)
def test_what_would_stop_a_push_stops_training_first(
    r2hp, hub, write, tmp_path, monkeypatch, changes, token, faults, message
):
    monkeypatch.delattr(run.StartingPoint, "build")
    monkeypatch.setenv("HF_TOKEN", token)
    hub.faults = faults
    data = write(pd.DataFrame(review | changes for review in OWN).to_csv(index=False))
    assert message in error_of(
        r2hp("train", "--data", data, "--output", tmp_path / "run", "--push-to-hub", "user/name")
    )


@pytest.mark.parametrize("flags", [[], ["--space"]])
def test_a_checkpoint_that_learnt_from_yelp_is_refused(r2hp, hub, own, tmp_path, flags):
    folder = shutil.copytree(own, tmp_path / "run")
    (folder / "config.json").write_text(
        json.dumps(json.loads((own / "config.json").read_text()) | {"corpora": ["yelp"]})
    )
    assert "Yelp" in error_of(r2hp("push", folder, "user/name", *flags))
    assert not hub.repositories


def test_a_space_runs_from_its_own_files(r2hp, hub, own, only_with, tmp_path, monkeypatch):
    assert r2hp("push", own, "user/name", "--space").status == 0
    space = hub.repositories["spaces", "user/name"]
    for name, content in space.files.items():
        (tmp_path / "space" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "space" / name).write_bytes(content)
    assert (space.private, b"sdk: gradio" in space.files["README.md"]) == (True, True)
    installed = only_with(["gradio", *space.files["requirements.txt"].decode().split()])
    assert "'torch'" in installed  # among what is hidden
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    instead_of_serving = installed + (
        "import gradio, r2hp, runpy; print(r2hp.__file__); "
        "gradio.Blocks.launch = lambda app, **_: print(app.fns[0].fn('', 'Great.', 0, '')); runpy.run_path('app.py')"
    )
    done = subprocess.run(
        [sys.executable, "-c", instead_of_serving], capture_output=True, text=True, cwd=tmp_path / "space"
    )
    assert done.stdout.startswith(f"{tmp_path / 'space'}{os.sep}"), done.stderr
    assert f">{Scorer.from_pretrained(own).score(['Great.'])[0]:.2f}<" in done.stdout
