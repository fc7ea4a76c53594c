"""How the metrics and orders are shown. Kept apart from `metrics`, whose libraries are slow to import."""

from typing import Any

TITLES = {
    "auroc": "Pooled AUROC",
    "within_product_auroc": "Within-product AUROC",
    "squared_correlation": "Squared correlation",
    "determination": "Coefficient of determination",
    "calibration_error": "Expected calibration error",
}
AGREEMENT_TITLES = {"agreement": "Agreement on up-votes", "share_agreement": "Agreement on the share"}

OURS, ANY_MIX, SCORE_ONLY = "r2hp", "r2hp, any mix", "r2hp, score only"
NEWEST, MOST_VOTES, WILSON, LONGEST, STARS = RIVALS = "newest", "most votes", "Wilson's bound", "longest", "stars"
ORDERS = {
    OURS: "The default: the score, updated with votes, keeping each product's mix of ratings.",
    ANY_MIX: "--order votes: the same, but free to skew the mix, as the other orders are.",
    SCORE_ONLY: "--order score: by the score alone, as if there were no votes.",
    NEWEST: "The latest review first.",
    MOST_VOTES: "The most up-votes first.",
    WILSON: "By the share of votes that are up-votes, marked down where the votes are few.",
    LONGEST: "The longest text first.",
    STARS: "The highest rating first.",
}


def titles_of(results: dict[str, Any]) -> dict[str, str]:
    return {name: title for name, title in (AGREEMENT_TITLES | TITLES).items() if name in results}


def describe(results: dict[str, Any]) -> dict[str, str]:
    """Each metric's title, with its value or why it has none."""
    return {
        title: f"undefined: {results['undefined'][name]}" if results[name] is None else f"{results[name]:.3f}"
        for name, title in titles_of(results).items()
    }
