"""A checkpoint's model card, from its config and its results."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from huggingface_hub import EvalResult, ModelCardData

from dataset_scripts.options import Label

from ..checkpoints.locating import CURVES, RESULTS
from ..evaluation.titles import TITLES
from ..inputs.rendering import render_review
from ..scoring.scorer import Scorer

LOCATION_LINE = 'MODEL = "."  # this folder, or its id on the Hub'
ARCHITECTURES = {
    "r2hp": ("R²HP", "Fan, Feng, Sun and Li, EMNLP 2019"),
    "mtnl": ("MTNL", "Fan, Feng, Sun, Li, Wang and Wang, ASONAM 2018"),
    "egcnn": ("EG-CNN", "Chen and others, arXiv:1808.09896"),
}
_TERMS = {
    "amazon": "Amazon reviews that were released for research (McAuley and colleagues; the Amazon Customer Reviews "
    "Dataset). Check their terms against your use.",
    "yelp": "Yelp's dataset, whose terms allow academic, non-commercial use and forbid redistribution. "
    "Do not publish this model.",
    "made-up": "Made-up examples. This model is for trying r2hp only.",
}
_ESTIMATES = {
    "chance_helpful": "the chance that voters would find the review helpful",
    "vote_share": "the share of voters who would find the review helpful",
    "chance_of_vote": "the chance that the review would get a helpful vote",
}
_MADE_UP_REVIEWS: dict[str, dict[str, Any]] = {
    "Detailed praise": {
        "text": "After six months it still boils a litre in three minutes. The handle stays cool; the cord is short.",
        "rating": 4,
    },
    "Bare praise": {"text": "Love it!", "rating": 5},
    "Detailed criticism": {
        "text": "The lid's hinge cracked in the tenth week, and the seam by the gauge leaks when it is full.",
        "rating": 2,
    },
    "Off the subject": {"text": "The courier was rude.", "rating": 1},
}


def render_card(folder: Path, curves: str = CURVES, location_line: str = LOCATION_LINE) -> str:
    scorer, results = Scorer.from_pretrained(folder, "cpu"), json.loads((folder / RESULTS).read_bytes())
    config = scorer.config
    name, paper = ARCHITECTURES[config.model_type]
    template = jinja2.Template(files(__package__).joinpath("card.md").read_text("utf-8"), trim_blocks=True)
    body = template.render(
        name=name,
        paper=paper,
        config=config,
        results=results,
        estimates=_ESTIMATES[config.estimates],
        rule=Label(config.label).rule,
        terms=[_TERMS[corpus] for corpus in config.corpora if corpus in _TERMS],
        titles=TITLES,
        curves=curves,
        location_line=location_line,
    )
    return f"---\n{_metadata(name, scorer, results).to_yaml()}\n---\n\n{body}\n"


def _metadata(name: str, scorer: Scorer, results: dict[str, Any]) -> ModelCardData:
    scores = scorer.score(list(_MADE_UP_REVIEWS.values()))
    widget = [
        {
            "example_title": f"{title} (made up)",
            "text": render_review(**review),
            "output": [{"label": "helpful", "score": round(float(score), 3)}],
        }
        for (title, review), score in zip(_MADE_UP_REVIEWS.items(), scores, strict=True)
    ]
    dataset = results["trained_on"] or ["private"]
    measured = [
        EvalResult(
            task_type="text-classification",
            dataset_type="-".join(dataset),
            dataset_name=f"{' and '.join(dataset)} reviews, {scorer.config.label} label",
            dataset_split="test",
            metric_type=metric,
            metric_name=title,
            metric_value=round(results["test"][metric], 4),
        )
        for metric, title in TITLES.items()
        if results["test"][metric] is not None
    ]
    return ModelCardData(
        language="en",
        license="other",
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["r2hp", "review-helpfulness", "custom_code"],
        model_name=f"{name} for review helpfulness",
        eval_results=measured or None,
        widget=widget,
    )
