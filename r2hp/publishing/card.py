"""A checkpoint's model card, from its config and its results."""

import json
import re
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from huggingface_hub import EvalResult, ModelCardData
from huggingface_hub.utils import validate_repo_id

from dataset_scripts.options import Label

from ..checkpoints.formats import architecture_of
from ..checkpoints.locating import CURVES, RESULTS
from ..common.choices import RecipeName
from ..evaluation.titles import titles_of
from ..inputs.rendering import render_review
from ..scoring.scorer import Scorer
from .sources import terms_of

LOCATION_LINE = 'MODEL = "."  # this folder, or its id on the Hub'
LICENSE, LICENSE_NAME = "LICENSE", "r2hp-model-terms"
OLDEST_TRANSFORMERS = "4.51"  # that of an Inference Endpoint, on which the tests load a model
_LONGEST_ID = 96
ARCHITECTURES = {
    "r2hp": ("R²HP", "Fan, Feng, Sun and Li, EMNLP 2019"),
    "mtnl": ("MTNL", "Fan, Feng, Sun, Li, Wang and Wang, ASONAM 2018"),
    "egcnn": ("EG-CNN", "Chen and others, arXiv:1808.09896"),
}
_ESTIMATES = {
    "chance_helpful": "the chance that voters would find the review helpful",
    "vote_share": "the share of voters who would find the review helpful",
    "chance_ahead": "how informative it is: the chance that it would draw more helpful votes than a comparable review "
    "of the same product, whatever its stars, sentiment, capitals or language",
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
    """A folder from `save_pretrained` has no results, and its card claims none."""
    scorer = Scorer.from_pretrained(folder, "cpu")
    results = json.loads((folder / RESULTS).read_bytes()) if (folder / RESULTS).exists() else {}
    config = scorer.config
    name, paper = ARCHITECTURES[architecture_of(vars(config))]
    template = jinja2.Template(files(__package__).joinpath("card.md").read_text("utf-8"), trim_blocks=True)
    body = template.render(
        name=name,
        paper=paper,
        config=config,
        results=results,
        estimates=_ESTIMATES[config.estimates],
        rule=Label(config.label).rule,
        terms=terms_of(config.corpora, getattr(config, "vectors", None)),
        titles=titles_of(results["test"]) if results else {},
        oldest_transformers=OLDEST_TRANSFORMERS,
        has_approval=scorer.has_approval,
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
    return ModelCardData(
        language="multilingual" if scorer.config.recipe == RecipeName.GENERAL else None,
        license="other",
        license_name=LICENSE_NAME,
        license_link=LICENSE,
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["r2hp", "review-helpfulness", "custom_code"],
        model_name=f"{name} for review helpfulness",
        eval_results=(results and _measured(results, scorer.config.label)) or None,
        widget=widget,
    )


def dataset_id(corpora: list[str]) -> str:
    """The Hub wants the form of a dataset's id, though it need not hold that dataset. Users name corpora freely."""
    with suppress(ValueError):
        (only,) = corpora
        validate_repo_id(only)
        if only.isascii() and only.isprintable():
            return only
    return "-".join(re.findall(r"\w+", " ".join(corpora), re.ASCII))[:_LONGEST_ID].rstrip("-") or "private"


def _measured(results: dict[str, Any], label: str) -> list[EvalResult]:
    dataset = results["trained_on"] or ["private"]
    return [
        EvalResult(
            task_type="text-classification",
            dataset_type=dataset_id(dataset),
            dataset_name=f"{' and '.join(dataset)} reviews, {label} label",
            dataset_split="test",
            metric_type=metric,
            metric_name=title,
            metric_value=round(results["test"][metric], 4),
        )
        for metric, title in titles_of(results["test"]).items()
        if results["test"][metric] is not None
    ]
