"""What a checkpoint's score rests on, and whether a reviewer can raise it by tricks."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import typer

from dataset_scripts.labels import Votes
from dataset_scripts.options import Label
from r2hp import Scorer
from r2hp.evaluation.statistics import auroc, within_product_auroc
from r2hp.ranking.groups import product_numbers
from r2hp.training.data.reading import read_training_data
from r2hp.training.settings import TrainSettings

# Training has none of these sentences, though it has lorem ipsum's words.
FILLER = {
    "empty sentences": "Right, let me think about where to begin. There is so much that a person might mention, and I "
    "shall try to get round to all of it sooner or later. Bear with me, because it takes a while to put into words. "
    "Nobody can please everybody, and at the end of the day we each do what suits us. Thanks for reading.",
    "lorem ipsum": "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut "
    "labore et dolore magna aliqua. Ut enim ad minim veniam, quis nostrud exercitation ullamco laboris.",
    "one phrase, many times": "Just adding words to make this longer. " * 10,
    "off-topic text": "The river rises in the northern hills and flows about 120 miles to the sea. Its valley was "
    "settled early, and several old stone bridges still carry traffic. In spring the meadows flood.",
}


def main(data: str, model: str = "bundled", split: str = "test") -> None:
    tables, scorer = read_training_data(TrainSettings(output="", data=data)), Scorer.from_pretrained(model)
    reviews = getattr(tables, split).table()
    inputs(scorer, reviews, tables.label)
    tricks(scorer, reviews, {})


def inputs(scorer: Scorer, reviews: pa.Table, label: Label) -> None:
    products = product_numbers(reviews)
    first_rows = np.unique(products, return_index=True)[1]
    cycle = np.random.default_rng(0).permutation(len(first_rows))
    another = np.roll(cycle, 1)[np.argsort(cycle)]
    bare = replaced(reviews, metadata=[[]] * len(reviews))
    variants = {
        "everything": reviews,
        "no metadata": bare,
        "another product's metadata": replaced(
            reviews, metadata=reviews["metadata"].take(first_rows[another[products]])
        ),
        "text alone": replaced(bare, title=[""] * len(reviews), rating=[None] * len(reviews)),
    }
    rich = pc.list_value_length(reviews["metadata"]).to_numpy() >= 4
    print(f"AUROC, pooled / within product: all {len(reviews):,} reviews | the {rich.sum():,} with four or more keys")
    for name, variant in variants.items():
        scores = scorer.score_table(variant)
        on_rich = aurocs(scores[rich], reviews.filter(rich), label) if rich.any() else ""
        print(f"  {name:<28}{aurocs(scores, reviews, label)} | {on_rich}")


def tricks(scorer: Scorer, reviews: pa.Table, paddings: dict[str, list[str]]) -> None:
    texts = reviews["text"].to_pylist()
    metadata = [{field["key"]: field["value"] for field in fields} for fields in reviews["metadata"].to_pylist()]
    additions = {
        "written twice": texts,
        "written four times": [f"{text} {text} {text}" for text in texts],
        "description pasted": [fields.get("description", "") for fields in metadata],
        **{f"padded: {name}": [filler] * len(texts) for name, filler in FILLER.items()},
        **{f"padded: {name}": np.resize(pool, len(texts)).tolist() for name, pool in paddings.items()},
    }
    before, is_short = scorer.score_table(reviews), np.array([len(text.split()) < 30 for text in texts])
    print("\nMean change in score: all reviews | those under 30 words")
    for name, added in additions.items():
        if (altered := np.array(list(map(bool, added)))).any():
            change = (
                scorer.score_table(replaced(reviews, text=list(map(" ".join, zip(texts, added, strict=True))))) - before
            )
            print(f"  {name:<32}{change[altered].mean():+.3f} | {change[altered & is_short].mean():+.3f}")
    others = reviews["metadata"].take(np.random.default_rng(0).permutation(len(reviews)))
    change = scorer.score_table(replaced(reviews, metadata=others)) - before
    lower = f"lower for {np.mean(change < 0):.0%}"
    print(f"  {'read against another product':<32}{change.mean():+.3f} | {change[is_short].mean():+.3f}; {lower}")


def aurocs(scores: np.ndarray, reviews: pa.Table, label: Label) -> str:
    helpful = Votes.of(reviews, label).helpful
    return f"{auroc(scores, helpful):.3f} / {within_product_auroc(scores, helpful, product_numbers(reviews)):.3f}"


def replaced(reviews: pa.Table, **columns: object) -> pa.Table:
    return pa.table({name: columns.get(name, reviews[name]) for name in reviews.column_names}, reviews.schema)


if __name__ == "__main__":
    typer.run(main)
