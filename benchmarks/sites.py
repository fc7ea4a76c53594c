"""Like-for-like agreement on unseen sites, beside length and TF-IDF: `python -m benchmarks.sites DATA`."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import typer
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge

from dataset_scripts import read_reviews
from dataset_scripts.labels import Votes
from dataset_scripts.options import Label
from r2hp import Scorer, TrainSettings, train
from r2hp.evaluation.agreement import Pairs, comparable_groups
from r2hp.evaluation.statistics import auroc, within_product_auroc
from r2hp.inputs.texts import Texts
from r2hp.ranking.groups import product_numbers
from scripts.build_bundled import read_sites

from .unseen import PATHS, SHOPS, read_unseen

_TFIDF_REVIEWS, _RIDGE_PENALTY = 150_000, 30


class TfIdf:
    """Ridge regression over length and the model's own pieces, on how a review did against comparable ones."""

    def __init__(self, reviews: pa.Table) -> None:
        self._words = Scorer.from_pretrained().engine.words
        ahead, weights = Pairs.by_up_votes(reviews).standing()
        groups, lengths = comparable_groups(reviews), np.log1p(lengths_of(reviews))
        lengths -= (np.bincount(groups, lengths) / np.bincount(groups))[groups]
        rows = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(weights))[:_TFIDF_REVIEWS])
        counts = self._counts(reviews.take(rows))
        self._tfidf = TfidfTransformer(sublinear_tf=True).fit(counts)
        self._ridge = Ridge(_RIDGE_PENALTY).fit(self._features(counts, lengths[rows]), ahead[rows], weights[rows])

    def score(self, reviews: pa.Table) -> np.ndarray:
        return self._ridge.predict(self._features(self._counts(reviews), np.log1p(lengths_of(reviews))))

    def _counts(self, reviews: pa.Table) -> csr_array:
        tokens = self._words.reviews(Texts.of(reviews).reviews).flat(np.arange(len(reviews)))
        places = np.arange(len(reviews)).repeat(tokens.lengths), tokens.ids.astype(np.int32)
        return csr_array((np.ones(len(tokens.ids)), places), (len(reviews), self._words.backend.get_vocab_size()))

    def _features(self, counts: csr_array, lengths: np.ndarray) -> csr_array:
        return hstack([self._tfidf.transform(counts), csr_array(lengths[:, None])], "csr")


def lengths_of(reviews: pa.Table) -> np.ndarray:
    return pc.utf8_length(reviews["text"]).to_numpy()


def main(
    data: Annotated[Path, typer.Argument(help="The folder that holds sites/ and benchmark/.")],
    model: Annotated[list[str] | None, typer.Option(help="One for each seed. Default: bundled.")] = None,
    tune: Annotated[bool, typer.Option(help="Also fine-tune each model on each shop.")] = True,
) -> None:
    models, tables = model or ["bundled"], read_unseen(data)
    scorers = list(map(Scorer.from_pretrained, models))
    tfidf = TfIdf(read_sites(data / "sites" / "learn").filter(pc.field("split") == "train"))
    scores = {
        name: [tfidf.score(table), *(each.score_table(table) for each in scorers)] for name, table in tables.items()
    }
    for outcome, pairs_of in (("up-votes", Pairs.by_up_votes), ("the share", Pairs.by_share)):
        print(f"\nAgreement on {outcome}: length's | TF-IDF's lead over it | each model's | the first model's interval")
        leads = []
        for name, table in tables.items():
            pairs, lengths = pairs_of(table), lengths_of(table)
            if interval := pairs.lead(scores[name][1], over=lengths):
                leads.append([pairs.agreement(each) - pairs.agreement(lengths) for each in scores[name]])
                print(f"  {name:<16}{pairs.agreement(lengths):.3f} | {_signed(leads[-1])} | {_signed(interval[1:])}")
        print(f"  {'Mean':<21} | {_signed(np.mean(leads, 0))}", flush=True)
    approval(read_reviews(data / "benchmark" / "amazon.parquet")[0].filter(pc.field("split") == "test"), scorers)
    if tune:
        fine_tuning(data, models)


def approval(reviews: pa.Table, scorers: list[Scorer]) -> None:
    reviews = reviews.filter(Votes.of(reviews, Label.SHARE).labelled)
    helpful, products = Votes.of(reviews, Label.SHARE).helpful, product_numbers(reviews)
    print("\nApproval on the Amazon table's test products: AUROC, pooled / within product")
    for scores in (scorer.approval(reviews) for scorer in scorers):
        print(f"  {auroc(scores, helpful):.3f} / {within_product_auroc(scores, helpful, products):.3f}")


def fine_tuning(data: Path, models: list[str]) -> None:
    print("\nLead over length on up-votes, on test products: TF-IDF on the shop's votes | each model, before > after")
    leads = []
    for name in SHOPS:
        table = read_reviews(data / PATHS[name])[0]
        test = table.filter(pc.field("split") == "test")
        scores = [TfIdf(table.filter(pc.field("split") == "train")).score(test)]
        for seed, model in enumerate(models):
            with tempfile.TemporaryDirectory() as run:
                train(TrainSettings(run, table, init=model, seed=seed))
                scores += [Scorer.from_pretrained(each).score_table(test) for each in (model, run)]
        pairs = Pairs.by_up_votes(test)
        leads.append([pairs.agreement(each) - pairs.agreement(lengths_of(test)) for each in scores])
        print(f"  {name:<16}{_signed(leads[-1])}", flush=True)
    print(f"  {'Mean':<16}{_signed(np.mean(leads, 0))}")


def _signed(values: Iterable[float | None]) -> str:
    return " ".join("n/a" if value is None else f"{value:+.4f}" for value in values)


if __name__ == "__main__":
    typer.run(main)
