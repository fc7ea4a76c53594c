"""Junk planted among real reviews, and real reviews that are flagged."""

import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from r2hp import Scorer
from r2hp.evaluation.agreement import Pairs
from r2hp.ranking.flags import FLAGS, Flag
from r2hp.ranking.groups import places_within, product_numbers
from r2hp.ranking.mix import CRITICAL, sentiments
from r2hp.ranking.ranker import Ranker
from r2hp.ranking.scored import ScoredReviews

from .robustness import replaced
from .sites import lengths_of
from .unseen import LANGUAGES, SHOPS
from .workloads import sample

_PAGES, _PAGE_SIZE, _TOP = 300, 30, 5
_KINDS = [str(flag) for flag in Flag][:5]
_OTHER_PRODUCT = "other product"
# Where a review of another kind of product comes from. Ice cream is on the subject of a restaurant's page.
_STRANGERS = {
    "Amazon US": ["Ice cream", "Yelp"],
    "Best Buy": ["Ice cream", "Yelp"],
    "Ice cream": ["Amazon US", "Best Buy"],
    "Yelp": ["Amazon US", "Best Buy"],
}
_LONG, _SUBSTANTIAL = 500, 100  # characters
_PADDED_REVIEWS, _READ = 1_000, 100


def made_up(kind: str, language: str, final: bool) -> list[str]:
    """Training has none of these styles, and the two files share none."""
    path = Path(__file__).with_name("made_up") / ("test.toml" if final else "validation.toml")
    junk = tomllib.loads(path.read_text("utf-8"))["junk"]
    return [each["text"] for each in junk if (each["kind"], each["language"]) == (kind, language)]


def paddings(final: bool) -> dict[str, list[str]]:
    return {f"unseen {kind}": made_up(kind, "en", final) for kind in ("filler", "off_subject")}


def sample_of_shops(tables: dict[str, pa.Table]) -> pa.Table:
    return pa.concat_tables(sample(tables[name], _PADDED_REVIEWS) for name in SHOPS)


def planted(scorer: Scorer, tables: dict[str, pa.Table], scored: dict[str, ScoredReviews], final: bool) -> None:
    """The junk takes the rating of a review of its page, and has no title. Every vote is hidden."""
    print(f"\nPages of {_PAGE_SIZE} whose planted junk is in the top five, %: r2hp / by length (and flagged)")
    rng, shares = np.random.default_rng(0), {kind: [] for kind in (*_KINDS, _OTHER_PRODUCT)}  # type: ignore[var-annotated]
    for name, table in tables.items():
        products = product_numbers(table)
        large = rng.permutation(np.flatnonzero(np.bincount(products) >= _PAGE_SIZE))
        rows = np.array(
            [rng.choice(np.flatnonzero(products == each), _PAGE_SIZE, False) for each in np.resize(large, _PAGES)]
        )
        pools = {kind: made_up(kind, LANGUAGES[name], final) for kind in _KINDS}
        if strangers := [tables[other] for other in _STRANGERS.get(name, [])]:
            pools[_OTHER_PRODUCT] = [
                text
                for each in strangers
                for text in sample(each.filter(lengths_of(each) > _LONG), 150)["text"].to_pylist()
            ]
        for kind, pool in pools.items():
            hosts = replaced(table.take(rows[:, 0]), text=np.resize(pool, _PAGES).tolist(), title=[""] * _PAGES)
            page = ScoredReviews.join([scored[name].take(rows.ravel()), scorer.read_table(hosts)])
            pages = np.r_[np.arange(_PAGES).repeat(_PAGE_SIZE), np.arange(_PAGES)]
            ranking = Ranker().rank(_without_votes(page, pages))
            by_length = places_within(pages, -np.r_[lengths_of(table)[rows.ravel()], lengths_of(hosts)])
            outcomes = ranking.ranks <= _TOP, by_length < _TOP, ranking.flag_numbers > 0
            shares[kind].append([100 * outcome[-_PAGES:].mean() for outcome in outcomes])
        print(f"  {name:<16}" + "; ".join(_shown(kind, shares[kind][-1]) for kind in pools), flush=True)
    print(f"  {'Mean':<16}" + "; ".join(_shown(kind, np.mean(each, 0)) for kind, each in shares.items()))


def wrong_flags(tables: dict[str, pa.Table], scored: dict[str, ScoredReviews], output: Path | None) -> None:
    print(f"\nReviews of {_SUBSTANTIAL} characters or more that are flagged, copies aside, %: critical, others; and")
    print("the change in agreement on up-votes from flags and doubts, with votes hidden")
    lines = []
    for name, table in tables.items():
        reviews = _without_votes(scored[name], product_numbers(table))
        ranking, pairs = Ranker("votes").rank(reviews), Pairs.by_up_votes(table)
        is_flagged = ~np.isin(ranking.flag_numbers, [0, FLAGS.index(Flag.COPY)])
        counted, is_critical = lengths_of(table) >= _SUBSTANTIAL, sentiments(reviews.numbers("rating")) == CRITICAL
        rates = [100 * is_flagged[counted & rows].mean() for rows in (counted, is_critical, ~is_critical)]
        cost = pairs.agreement(-ranking.ranks) - pairs.agreement(reviews.helpfulness)
        print(f"  {name:<16}{rates[0]:.2f}: {rates[1]:.2f}, {rates[2]:.2f}; {cost:+.4f}")
        for row in np.flatnonzero(is_flagged & counted).tolist():
            review = table.slice(row, 1).to_pylist()[0]
            lines.append(f"{name}\t{FLAGS[ranking.flag_numbers[row]]}\t{review['rating']}\t{review['text']!r}\n")
    if output:
        output.write_text("".join(np.random.default_rng(0).permutation(np.array(lines, object))[:_READ]), "utf-8")


def _without_votes(reviews: ScoredReviews, pages: np.ndarray) -> ScoredReviews:
    columns = reviews.columns.drop_columns("product_id").append_column("product_id", pa.array(pages).cast(pa.string()))
    return replace(reviews, columns=columns).with_votes(*np.zeros((2, len(reviews))))


def _shown(kind: str, shares: list[float] | np.ndarray) -> str:
    return f"{kind} {shares[0]:.1f} / {shares[1]:.0f} ({shares[2]:.0f})"
