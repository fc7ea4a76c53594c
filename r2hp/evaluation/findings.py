"""An assessment in sentences, which the terminal, the JSON and the page share."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from dataset_scripts import InputError
from dataset_scripts.options import Label

from ..common.choices import Split
from ..common.pages import counted
from .assessment import APPROVAL, HELPFULNESS, Assessment
from .sample import Sample
from .titles import ANY_MIX, NEWEST, ORDERS, OURS, RIVALS, WILSON, describe, titles_of

Interval = dict[str, Any]  # an Estimate's fields
FEWEST_PRODUCTS = 10  # with fewer, an interval from resampling them is much too narrow
# Reviews with an up-vote. docs/evaluating.md says what these rest on.
_VOTED_TO_TRY_TRAINING, _VOTED_FOR_LIKELY_GAIN = 2_000, 20_000
_NOTABLE_SKEW = 0.02  # of the top five's places
_NEED_DOWN_VOTES = ("share_agreement", "squared_correlation", "determination")
_HELPFUL_MEANS = {
    Label.COUNT: "it drew an up-vote",
    Label.SHARE: "at least three in four of its votes are up-votes",
    Label.YELP_SHARE: "at least three in four of its votes say useful",
    Label.MAJORITY: "most of its votes are up-votes",
}


class Verdict(StrEnum):
    GAIN = "gain"
    NO_MEASURABLE_GAIN = "no_measurable_gain"
    LOSS = "loss"
    TOO_LITTLE_DATA = "too_little_data"


@dataclass(frozen=True)
class Answer:
    """Whether to switch from one order to ours."""

    order: str
    verdict: Verdict
    headline: str
    detail: str


@dataclass(frozen=True)
class Findings:
    answers: list[Answer]  # the user's own order first
    no_answers: str  # why there are none, or ""
    basis: str
    helpful_means: str
    new_reviews: str
    flags: str
    training: str
    training_command: str  # "" where training is not worth trying

    @classmethod
    def of(cls, assessment: Assessment, current: str | None, training_command: str) -> "Findings":
        ranking = assessment.ranking
        rivals = [name for name in RIVALS if name in ranking["orders"]]
        if assessment.label is Label.COUNT and not (assessment.scored.numbers("unhelpful_votes") > 0).any():
            rivals = [name for name in rivals if name != WILSON or name == current]  # it is "most votes" again
        if current and current not in rivals and ranking["products"]:
            lacking = "dates" if current == NEWEST else "ratings"
            raise InputError(f"--current {current}: these reviews have no {lacking} that can be read.")
        rivals.sort(key=lambda name: name != current)
        no_answers = _why_no_answers(ranking)
        training, is_worth_trying = _training(assessment.sample)
        return cls(
            answers=[] if no_answers else [_answer(name, ranking, assessment.label) for name in rivals],
            no_answers=no_answers,
            basis=_basis(assessment),
            helpful_means=_HELPFUL_MEANS[assessment.label],
            new_reviews=_new_reviews(assessment.new_reviews),
            flags=_flags(assessment),
            training=training,
            training_command=training_command if is_worth_trying else "",
        )

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def verdict(lead: Interval, products: int) -> Verdict:
    if products < FEWEST_PRODUCTS or lead["low"] is None:
        return Verdict.TOO_LITTLE_DATA
    return Verdict.GAIN if lead["low"] > 0 else Verdict.LOSS if lead["high"] < 0 else Verdict.NO_MEASURABLE_GAIN


def shown(interval: Interval | None, is_share: bool = True, signed: bool = False) -> str:
    """Such as "64% ±3" or "+0.012 ±0.004"."""
    if not interval:
        return "n/a"
    scale, digits, unit = (100, 0, "%") if is_share else (1, 3, "")
    margin = "" if interval["low"] is None else f" ±{scale * (interval['high'] - interval['low']) / 2:.{digits}f}"
    return f"{scale * interval['mean']:{'+' * signed}.{digits}f}{unit}{margin}"


def metrics_by_output(assessment: Assessment) -> dict[str, dict[str, str]]:
    """For each output that was measured, its metrics' titles and values."""
    values, titles = describe(assessment.metrics), titles_of(assessment.metrics)
    if assessment.label is Label.COUNT:
        lacking = assessment.metrics["undefined"].keys() & _NEED_DOWN_VOTES
        titles = {name: title for name, title in titles.items() if name not in lacking}
    return {
        output: {title: values[title] for name, title in titles.items() if assessment.measured_on[name] == output}
        for output in (HELPFULNESS, APPROVAL)
        if output in assessment.measured_on.values()
    }


def _why_no_answers(ranking: dict[str, Any]) -> str:
    enough = f"{ranking['min_reviews']} or more reviews"
    if not ranking["products"]:
        return f"No product has {enough}, so no orders were compared. A lower --min-reviews takes in smaller products."
    if not ranking["telling_products"]:
        return f"No product with {enough} has enough differing votes to tell one order from another."
    return ""


def _answer(name: str, ranking: dict[str, Any], label: Label) -> Answer:
    orders, products = ranking["orders"], ranking["telling_products"]
    lead = orders[name]["our_helpful_lead"]
    before, after = (orders[each]["helpful_share"]["mean"] for each in (name, OURS))
    change = f"helpful reviews in the top five go from {before:.0%} to {after:.0%}"
    found = verdict(lead, products)
    headline = {
        Verdict.GAIN: f"If you sort by {name}, switch: {change}.",
        Verdict.NO_MEASURABLE_GAIN: f"No measurable gain over {name}: {change}, which may be chance.",
        Verdict.LOSS: f"If you sort by {name}, switching costs you: {change}.",
        Verdict.TOO_LITTLE_DATA: f"Too little data to compare with {name}: {change}, which may be chance.",
    }[found]
    detail = _difference(lead, products)
    if found in (Verdict.LOSS, Verdict.NO_MEASURABLE_GAIN):
        detail += _cost_of_the_mix(name, ranking)
    if name == NEWEST and label is Label.COUNT:
        detail += " New reviews have had less time to draw a vote, so this overstates the gain."
    if name == WILSON:
        detail += f" Wilson's bound sorts {ORDERS[WILSON][0].lower()}{ORDERS[WILSON][1:]}"
    return Answer(name, found, headline, detail)


def _difference(lead: Interval, products: int) -> str:
    if verdict(lead, products) is Verdict.TOO_LITTLE_DATA:
        return f"A verdict needs {FEWEST_PRODUCTS} products with enough votes, and these reviews have {products}."
    mean, low, high = (f"{100 * lead[part]:+.1f}" for part in ("mean", "low", "high"))
    return f"The difference is {mean} points (95% interval {low} to {high})."


def _cost_of_the_mix(name: str, ranking: dict[str, Any]) -> str:
    """Criticism is voted down on some sites and up on others, so an order can look better by skewing the mix."""
    theirs, ours = (ranking["orders"][each]["critical_share"] for each in (name, OURS))
    if not theirs or not ours or abs(ours["mean"] - theirs["mean"]) < _NOTABLE_SKEW:
        return ""
    return (
        f" That order gives 1-2 star reviews {theirs['mean']:.0%} of the top five, though they are "
        f"{ranking['all_reviews']['critical_share']['mean']:.0%} of the reviews. r2hp keeps the mix; without "
        f"that (--order votes) it has {ranking['orders'][ANY_MIX]['helpful_share']['mean']:.0%} helpful."
    )


def _basis(assessment: Assessment) -> str:
    sample, products = assessment.sample, int(assessment.shipped.pages.max()) + 1
    part = "" if sample.split == Split.ALL else f" in the {sample.split} split"
    basis = f"Measured on {counted(len(sample.pages), 'review')} of {counted(products, 'product')}{part}."
    if sample.left_out["products"]:
        products_out, reviews_out = (counted(sample.left_out[f"{noun}s"], noun) for noun in ("product", "review"))
        basis += f" Left out: {products_out} that the model learnt from, with {reviews_out}."
    return basis


def _new_reviews(figures: dict[str, Any] | None) -> str:
    if not figures:
        return "Too little data to tell: too few reviews of the same product, year and rating differ in their up-votes."
    opening = {
        Verdict.GAIN: "Better than longest first.",
        Verdict.NO_MEASURABLE_GAIN: "No measurable gain over longest first.",
        Verdict.LOSS: "Worse than longest first.",
        Verdict.TOO_LITTLE_DATA: "Too little data to tell.",
    }[verdict(figures["lead"], figures["products"])]
    return (
        f"{opening} Of two comparable reviews, with their votes hidden, r2hp picks the one that drew more up-votes "
        f"{figures['agreement']:.1%} of the time, and length {figures['length_agreement']:.1%}. "
        + _difference(figures["lead"], figures["products"])
    )


def _flags(assessment: Assessment) -> str:
    counts, reviews = assessment.shipped.flag_counts(), counted(len(assessment.scored), "review")
    if not counts:
        return f"Nothing was flagged among {reviews}."
    listed = ", ".join(f"{count:,} {flag.replace('_', ' ')}" for flag, count in counts.most_common())
    return f"Flagged and ranked last: {counts.total():,} of {reviews} ({listed})."


def _training(sample: Sample) -> tuple[str, bool]:
    """Whether it is likely to pay, and whether it is worth trying."""
    learnt, new = sample.up_voted["learnt"], sample.up_voted["new"]
    if learnt > new:
        return "Unlikely to pay: the model has already learnt from most of these products' votes.", False
    have = f"The file has {counted(new, 'review')} with an up-vote" + " that the model has not learnt from" * (
        learnt > 0
    )
    if new < _VOTED_TO_TRY_TRAINING:
        return f"Unlikely to pay yet. {have}; try it from about {_VOTED_TO_TRY_TRAINING:,}.", False
    outlook = "Likely to pay a little." if new >= _VOTED_FOR_LIKELY_GAIN else "It may pay a little."
    return f"{outlook} {have}. Training keeps the present model unless it measures a gain.", True
