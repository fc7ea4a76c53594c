"""The six tables that the bundled model never learns from."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts import read_reviews

PATHS = {
    "Amazon US": "sites/unseen/amazonus_en.parquet",
    "Best Buy": "sites/unseen/bestbuy_en.parquet",
    "Ice cream": "benchmark/icecream.parquet",
    "Yelp": "benchmark/yelp.parquet",
    "ZOL, Chinese": "sites/unseen/zol_zh.parquet",
    "Steam, Italian": "sites/unseen/steam_it.parquet",
}
SHOPS = list(PATHS)[:4]  # those with enough products to tune on
LANGUAGES = dict.fromkeys(PATHS, "en") | {"ZOL, Chinese": "zh", "Steam, Italian": "it"}


def read_unseen(data: Path, final: bool = True) -> dict[str, pa.Table]:
    """Settings are chosen on their training products, and the others are for the `final` figures."""
    is_for_choosing = pc.field("split") == "train"
    return {
        name: read_reviews(data / path)[0].filter(~is_for_choosing if final else is_for_choosing)
        for name, path in PATHS.items()
    }
