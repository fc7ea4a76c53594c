import json
import re

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import roc_auc_score
from transformers import BertConfig, BertModel, BertTokenizer

from dataset_scripts import read_reviews
from dataset_scripts.labels import Votes
from dataset_scripts.options import Label
from r2hp.common.choices import ProtocolName, SplitBy, Task
from r2hp.comparison import running
from r2hp.comparison.measuring import measure_runs
from r2hp.comparison.protocols import experiments
from r2hp.comparison.settings import CompareSettings
from r2hp.comparison.systems import SYSTEMS
from r2hp.training.made_up.reviews import made_up_reviews

REVIEWS = [
    review
    | {"category": "Tents" if n // 40 % 3 else "Pots & pans_$5|<x>", "product_brand": "Acme", "product_size": n // 40}
    for n, review in enumerate(made_up_reviews(60, 40))
]
TABLE = read_reviews(REVIEWS)[0]


@pytest.fixture
def data(write):
    return write(pd.DataFrame(REVIEWS).to_csv(index=False))


def planned(**settings):
    return experiments(TABLE, CompareSettings(None, **settings))


def test_the_r2hp_protocol_splits_voted_reviews_by_product():
    by_product, by_review = (planned(seeds=1, split_by=way)[0].sample for way in SplitBy)
    assert [(each.name, each.seed) for each in planned(seeds=2)] == [(task, seed) for seed in (0, 1) for task in Task]
    assert Votes.of(by_product.table, Label.SHARE).total.min() == 1
    for sample, overlaps in ((by_product, False), (by_review, True)):
        train, test = (set(sample.part(split)["product_id"].to_pylist()) for split in ("train", "test"))
        assert bool(train & test) == overlaps
    assert len(planned(max_reviews=50)[0].sample.part("train")) == 50


def test_the_mtnl_protocol_is_balanced_without_ties_and_tests_on_both_domains():
    runs = planned(protocol=ProtocolName.MTNL, seeds=2)
    assert (len(runs), runs[0].sample.digest == runs[2].sample.digest) == (4, False)
    for experiment in runs:
        frame = experiment.sample.table.to_pandas()
        margin = np.sign(frame.helpful_votes - frame.unhelpful_votes)
        assert (margin != 0).all()
        assert (margin.groupby([frame.split, frame.category]).sum() == 0).all()
        assert frame.groupby("split").category.nunique().to_dict() == {"test": 2, "train": 1, "validation": 1}
        assert set(frame[frame.split == "train"].category) == {experiment.name}


def test_averages_and_intervals():
    plan, rng = planned(tasks=[Task.IDENTIFICATION]), np.random.default_rng(0)
    helpful, categories = (
        plan[0].sample.targets("test", plan[0].task),
        plan[0].sample.part("test")["category"].to_numpy(),
    )
    runs = [
        running.Run(
            SYSTEMS[name],
            experiment,
            helpful * skill * (1 + (categories == "Tents")) + rng.random(len(helpful)),
            1,
            None,
        )
        for name, skill in (("str", 0.1), ("r2hp", 0.2))
        for experiment in plan
    ]
    baseline, ours = measure_runs(runs, ProtocolName.R2HP)
    groups = [categories == name for name in set(categories)]
    each = [roc_auc_score(helpful[rows], runs[0].scores[rows]) for rows in groups]
    assert baseline["seeds"][0]["macro"] == pytest.approx(np.mean(each))
    assert baseline["seeds"][0]["micro"] == pytest.approx(np.average(each, weights=np.sum(groups, axis=1)))
    low, high = ours["interval"]
    assert low < ours["mean"]["pooled"] < high < low + 0.2
    gaps = [a["micro"] - b["micro"] for a, b in zip(ours["seeds"], baseline["seeds"], strict=True)]
    assert baseline["leads"]["r2hp"]["micro"]["mean"] == pytest.approx(np.mean(gaps))


def test_a_comparison_writes_every_format_and_marks_what_it_could_not_run(r2hp, data, write, tmp_path):
    flags = ["--system", "str,lex,galc,inquirer,fusion-forest,stack,mtnl,r2hp", "--seeds", 1, "--epochs", 1]
    galc = write("Joy\tlove\tgreat\nAnger\tawful*\n", "galc.tsv")
    outcome = r2hp("compare", data, "--output", tmp_path / "out", "--galc", galc, "--max-reviews", 300, *flags)
    assert (outcome.status, "[12/12]" in outcome.err) == (0, True), outcome.err
    results, markdown, latex, page = (
        (tmp_path / "out" / name).read_text("utf-8")
        for name in ("comparison.json", "tables.md", "tables.tex", "report.html")
    )
    results = json.loads(results)
    assert results["not_run"] == {"inquirer": "needs --inquirer", "fusion-forest": "needs --inquirer"}
    figures = {(each["experiment"], each["system"]): each["mean"]["pooled"] for each in results["records"]}
    assert min(figures["identification", name] for name in ("lex", "stack")) > 0.8
    assert min(figures["regression", name] for name in ("lex", "stack")) > 0.3
    for text in (markdown, latex, page):
        assert (f"{figures['identification', 'r2hp']:.3f}" in text, "not run: needs" in text) == (True, True)
        assert "The lead of R" in text
    assert r"Pots \& pans\_\$5\|\<x\>" in markdown
    assert r"Pots \& pans\_\$5$|$$<$x$>$" in latex
    assert ("<x>" in page, "MTNL's attention" in page, "keys that the selector picks" in page) == (False, True, True)
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * 3


def test_finished_runs_are_kept_until_their_data_or_settings_change(r2hp, data, write, tmp_path, monkeypatch):
    ran, score = [], running.Runner._score
    monkeypatch.setattr(running.Runner, "_score", lambda *given: ran.append(given[1].name) or score(*given))
    monkeypatch.setattr("r2hp.comparison.compare.render_report", lambda *_: "")

    def compare(source, *flags, galc="Joy\tlove\n"):
        ran.clear()
        lexicons = ["--galc", write(galc, "galc.tsv"), "--inquirer", write("Entry,Good\nGREAT,Good\n", "inquirer.csv")]
        fixed = [
            "--protocol",
            "mtnl",
            "--domain",
            "Tents",
            "--seeds",
            1,
            "--system",
            "syn,fusion-sem-forest",
            *lexicons,
        ]
        assert r2hp("compare", source, "--output", tmp_path / "out", *fixed, *flags).status == 0
        return ran

    assert compare(data) == ["syn", "fusion-sem-forest"]
    assert compare(data) == []
    assert compare(data, "--system", "bgr") == ["bgr"]
    assert compare(data, galc="Joy\tgreat\n") == ["fusion-sem-forest"]
    assert len(compare(data, "--max-reviews", 100)) == 2
    assert len(compare(write(data.read_text().replace("Love it", "Like it"), "changed.csv"))) == 2
    (record, _) = json.loads((tmp_path / "out" / "comparison.json").read_text())["records"]
    precision, recall = record["mean"]["precision"], record["mean"]["recall"]
    assert record["mean"]["f1"] == pytest.approx(2 * precision * recall / (precision + recall))


def test_a_transformer_is_fine_tuned_on_the_same_reviews(r2hp, data, tmp_path, monkeypatch):
    monkeypatch.setattr("r2hp.comparison.transformer.LEARNING_RATE", 2e-3)  # this encoder starts from nothing
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "tested", "measured", "hope"]
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = BertConfig(vocab_size=len(words), initializer_range=0.1, **sizes)
    torch.manual_seed(0)
    BertModel(config).save_pretrained(tmp_path / "encoder")
    BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(tmp_path / "encoder")
    flags = ["--system", "transformer", "--encoder", tmp_path / "encoder", "--seeds", 1, "--task", "identification"]
    assert r2hp("compare", data, "--output", tmp_path / "out", *flags).status == 0
    (record,) = json.loads((tmp_path / "out" / "comparison.json").read_text())["records"]
    assert record["mean"]["pooled"] > 0.8


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--system", "bert"], "--system bert: choose among"),
        (["--system", "galc"], "Nothing can run: GALC needs --galc"),
        (["--galc", "missing.tsv"], "missing.tsv: no such file"),
        (["--protocol", "mtnl", "--domain", "Hats"], "--domain Hats: choose among"),
        (["--protocol", "mtnl", "--task", "regression"], "no regression task"),
        (["--label", "yelp-share"], "needs votes that these reviews do not have"),
        (["--output", "{folder}"], "something other than a comparison"),
    ],
)
def test_bad_input_stops_a_comparison_at_once(r2hp, data, tmp_path, flags, message):
    outcome = r2hp("compare", data, "--output", tmp_path / "out", *(flag.format(folder=tmp_path) for flag in flags))
    assert (outcome.status, message in outcome.err, (tmp_path / "out").exists()) == (1, True, False), outcome.err
