"""How the metrics are shown. Kept apart from `metrics`, whose libraries are slow to import."""

from typing import Any

TITLES = {
    "auroc": "Pooled AUROC",
    "within_product_auroc": "Within-product AUROC",
    "squared_correlation": "Squared correlation",
    "determination": "Coefficient of determination",
    "calibration_error": "Expected calibration error",
}
AGREEMENT_TITLES = {"agreement": "Agreement on up-votes", "share_agreement": "Agreement on the share"}


def titles_of(results: dict[str, Any]) -> dict[str, str]:
    return {name: title for name, title in (AGREEMENT_TITLES | TITLES).items() if name in results}


def describe(results: dict[str, Any]) -> dict[str, str]:
    """Each metric's title, with its value or why it has none."""
    return {
        title: f"undefined: {results['undefined'][name]}" if results[name] is None else f"{results[name]:.3f}"
        for name, title in titles_of(results).items()
    }
