"""The cache key, the stack's inputs and the paired bootstrap, on made-up reviews."""

import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from dataset_scripts.options import Label
from dataset_scripts.schema import SCHEMA
from r2hp.checkpoints.locating import CHECKPOINT_FILES
from r2hp.common.choices import ProtocolName, Task
from r2hp.comparison import fingerprints, running
from r2hp.comparison.figures import mtnl_figures
from r2hp.comparison.grids import as_latex, make_grids
from r2hp.comparison.measuring import measure_runs
from r2hp.comparison.protocols import Experiment, Sample
from r2hp.comparison.settings import CompareSettings
from r2hp.comparison.stack import Stack
from r2hp.comparison.systems import SYSTEMS
from r2hp.training import recipes

NETWORKS = {"mtnl", "r2hp", "r2hp-best"}
PRODUCTS = np.arange(20).repeat(20)
HELPFUL = np.arange(len(PRODUCTS)) % 2 == 0


def table_of(products, helpful, describe=lambda _: {}):
    same = {"title": "", "text": "a made-up review", "category": "Tents", "metadata": [], "split": "test"}
    rows = [
        same
        | {"product_id": f"p{product}", "helpful_votes": 3 * good, "unhelpful_votes": 3 - 3 * good}
        | describe(product)
        for product, good in zip(products.tolist(), helpful.tolist(), strict=True)
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


def experiment_of(seed=0, rows=slice(None)):
    return Experiment("Tents", Task.IDENTIFICATION, seed, Sample(table_of(PRODUCTS[rows], HELPFUL[rows]), Label.SHARE))


def keys(**settings):
    runner, experiment = running.Runner(CompareSettings(None, **settings)), experiment_of()
    return {name: runner._key(SYSTEMS[name], experiment) for name in ("lex", "stack", "transformer", *NETWORKS)}


def rerun(before, **settings):
    return {name for name, key in keys(**settings).items() if key != before[name]}


def test_a_change_of_code_reruns_only_the_systems_that_use_it(root, tmp_path, monkeypatch):
    before = keys()
    for package in ("r2hp", "modeling_r2hp", "dataset_scripts"):
        shutil.copytree(root / package, tmp_path / package, ignore=shutil.ignore_patterns("bundled", "__pycache__"))
    monkeypatch.setattr(fingerprints, "_SOURCE_ROOT", tmp_path)
    for files, addition, expected in (
        (["r2hp/comparison/grids.py", "r2hp/publishing/card.py", "dataset_scripts/preparing.py"], "changed = 1", set()),
        (["r2hp/comparison/stack.py"], "# only a comment", set()),
        (["r2hp/comparison/stack.py", "r2hp/comparison/baselines.py"], "changed = 1", {"stack", "lex"}),
        (["modeling_r2hp/layers.py"], "changed = 1", NETWORKS),
        (["r2hp/training/made_up/passages/en.toml"], "changed = 1", NETWORKS),
    ):
        for file in files:
            with (tmp_path / file).open("a") as source:
                source.write(f"{addition}\n")
        after = keys()
        assert {name for name in after if after[name] != before[name]} == expected, files
        before = after


def test_a_change_of_recipe_reruns_only_its_own_system(monkeypatch):
    before = keys()
    monkeypatch.setattr(recipes, "RECIPES", [replace(recipes.BEST, learning_rate=0.5), *recipes.RECIPES[1:]])
    assert rerun(before) == {"r2hp-best"}


def test_new_starting_weights_rerun_the_systems_that_start_from_them(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "BUNDLED_FOLDER", tmp_path)
    for name in CHECKPOINT_FILES:
        (tmp_path / name).write_text("old")
    own_start = {"embeddings": "none", "encoder": str(tmp_path)}
    before, own_before = keys(), keys(**own_start)
    (tmp_path / "model.safetensors").write_text("new")
    assert (rerun(before), rerun(own_before, **own_start)) == (NETWORKS, {"transformer"})


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize(
    "describe",
    [
        lambda product: {"category": ["Tents", None][product % 2]},
        lambda product: {"metadata": [{"key": "brand", "value": f"{['Acme', 'Zenith'][product % 2]} no{product}"}]},
    ],
    ids=["category", "metadata"],
)
def test_the_stack_learns_from_the_product_where_reviews_are_alike(describe, regression):
    stack = Stack(0, regression).fit(table_of(PRODUCTS, PRODUCTS % 2, describe), PRODUCTS % 2)
    unseen = np.arange(100, 120)
    assert roc_auc_score(unseen % 2, stack.score(table_of(unseen, unseen % 2, describe))) == 1
    assert np.isfinite(stack.score(table_of(unseen, unseen % 2, lambda _: {"category": "New"}))).all()


def measured(protocol, experiments, theirs, ours):
    runs = [
        running.Run(SYSTEMS[name], experiment, scores[experiment.seed], 1, None)
        for experiment in experiments
        for name, scores in (("stack", theirs), ("r2hp-best", ours))
    ]
    return measure_runs(runs, protocol)


@pytest.mark.parametrize(("protocol", "figure"), [(ProtocolName.R2HP, "pooled"), (ProtocolName.MTNL, "auc")])
def test_a_lead_on_one_product_is_not_significant_though_every_seed_has_it(protocol, figure):
    noise = np.random.default_rng(0).random((2, len(HELPFUL)))
    stack, _ = measured(protocol, [experiment_of(0), experiment_of(1)], noise, noise + HELPFUL * (PRODUCTS == 0))
    lead = stack["leads"]["r2hp-best"][figure]
    assert (lead["mean"] > 0.02, lead["interval"][0]) == (True, 0)
    assert lead["p"] == pytest.approx(2 * (19 / 20) ** 20, abs=0.1)  # twice the chance that a draw lacks that product


def test_pairing_finds_a_small_lead_that_overlapping_intervals_hide_though_seeds_sample_other_reviews():
    rng = np.random.default_rng(0)
    samples = [rng.permutation(len(HELPFUL))[:300] for _ in range(3)]
    noise = [rng.random(len(rows)) for rows in samples]
    better = [scores + 0.02 * HELPFUL[rows] for scores, rows in zip(noise, samples, strict=True)]
    records = measured(ProtocolName.MTNL, [experiment_of(*each) for each in enumerate(samples)], noise, better)
    stack, best = records
    lead = stack["leads"]["r2hp-best"]["auc"]
    assert (stack["products"], best["interval"][0] < stack["interval"][1]) == (20, True)
    assert (0 < lead["interval"][0] < lead["mean"] < lead["interval"][1], lead["p"]) == (True, 2 / 1001)

    each = [roc_auc_score(HELPFUL[rows], scores) for scores, rows in zip(noise, samples, strict=True)]
    grids = list(make_grids({"protocol": "mtnl", "records": records, "systems": ["stack", "r2hp-best"], "not_run": {}}))
    assert rf"{np.mean(each):.3f} $\pm$ {np.std(each, ddof=1):.3f}" in as_latex(grids)
    assert grids[1].rows[0][:3] == ["TF-IDF stack", "AUC", f"{lead['mean']:+.3f}"]


def test_one_test_product_gives_no_interval_or_p_value():
    scores = [np.linspace(0, 1, 20)]
    stack, _ = measured(ProtocolName.R2HP, [experiment_of(rows=PRODUCTS == 0)], scores, scores)
    assert (stack["interval"], stack["spread"]["pooled"]) == (None, None)
    assert stack["leads"]["r2hp-best"]["micro"] == {"mean": 0, "interval": None, "p": None}


def test_weighted_figures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    scores, weights = rng.random(len(HELPFUL)), rng.integers(0, 3, len(HELPFUL))
    figures = mtnl_figures(scores, HELPFUL)
    expected = precision_recall_fscore_support(HELPFUL, scores > 0.5, average="binary", sample_weight=weights)[:3]
    assert [figures[name](weights) for name in ("precision", "recall", "f1")] == pytest.approx(expected)
