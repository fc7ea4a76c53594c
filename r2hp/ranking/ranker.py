"""Each review's place on its page: by merit, freshness and the mix of ratings, with flagged reviews last."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts import InputError
from dataset_scripts.switches import true_or_positive
from dataset_scripts.wanted import SCORING_ROLES, WITHHELD, Dates, Wanted, extra_column

from ..common.choices import Order
from .copies import find_copies
from .flags import FLAGS, Flag, judge
from .groups import combined, places_within, product_numbers, text_numbers
from .mix import CRITICAL, POSITIVE, keep_mix, sentiments
from .scored import ScoredReviews
from .votes import ages_in_days, log_merit

_BOOST = 2  # times the merit, for each column that favours a review
_FEATURED = {POSITIVE: "positive", CRITICAL: "critical"}


@dataclass(frozen=True)
class Ranking:
    pages: np.ndarray  # a product's reviews, or those of them that agree in the `by` columns
    ranks: np.ndarray  # on the page, from 1; and 0 for a row that is no review
    flag_numbers: np.ndarray  # places in FLAGS; 0 is no flag
    kept: np.ndarray  # by `top` or `featured`; otherwise every row
    featured: np.ndarray | None  # "positive", "critical" or ""

    @property
    def flags(self) -> pa.Array:
        return pa.array(FLAGS).take(self.flag_numbers)

    def flag_counts(self) -> Counter[str]:
        counts = np.bincount(self.flag_numbers, minlength=len(FLAGS))
        return Counter({flag: int(count) for flag, count in zip(FLAGS, counts, strict=True) if flag and count})

    def display_order(self) -> np.ndarray:
        """The kept reviews, page by page."""
        rows = np.lexsort((self.ranks, self.pages))
        return rows[(self.kept & (self.ranks > 0))[rows]]


@dataclass(frozen=True)
class Ranker:
    """Each field is the `r2hp rank` option of the same name."""

    order: str = Order.FAIR
    half_life: float | None = None  # in days
    top: int | None = None
    featured: bool = False
    by: Sequence[str] = ()
    boost: Sequence[str] = ()
    junk_flags: bool = True

    def __post_init__(self) -> None:
        if self.order not in list(Order):
            raise InputError(f"--order {self.order}: choose one of {', '.join(Order)}.")
        if self.half_life is not None and not self.half_life > 0:
            raise InputError(f"--half-life {self.half_life}: it must be a positive number of days.")
        if self.top is not None and self.top < 1:
            raise InputError(f"--top (top_k) must be at least 1, not {self.top}.")
        if self.top and self.featured:
            raise InputError("--featured gives two reviews a product, so it cannot be combined with --top.")

    @property
    def wanted(self) -> Wanted:
        """The columns that this order reads. No other can stop it."""
        uses_votes = self.order != Order.SCORE
        roles = [*SCORING_ROLES, "product_id", "corpus", WITHHELD, *["date"] * bool(self.half_life or uses_votes)]
        roles += ["helpful_votes", "unhelpful_votes", "total_votes"] * uses_votes
        return Wanted(roles, Dates.REQUIRED if self.half_life else Dates.LENIENT, [*self.by, *self.boost])

    def rank(self, reviews: ScoredReviews) -> Ranking:
        """Equal reviews keep their order."""
        products, is_review = product_numbers(reviews.columns), ~np.isnan(reviews.helpfulness)
        pages = combined(products, *(text_numbers(_folded(reviews.columns[extra_column(name)])) for name in self.by))
        ratings = reviews.numbers("rating")
        flags, suspicion = judge(reviews, pages)
        merit = self._merit(reviews, products, pages) - suspicion * (self.order != Order.SCORE)

        best_first = np.argsort(-merit, kind="stable")
        rivals = best_first[((flags == 0) & is_review)[best_first]]
        is_copy = find_copies(reviews.evidence.signature[rivals], pages[rivals], sentiments(ratings[rivals]))
        flags[rivals[is_copy]] = FLAGS.index(Flag.COPY)

        is_shown = (flags == 0) & is_review
        places = places_within(pages, ~is_review, ~is_shown, -merit)
        if self.order == Order.FAIR:
            places = keep_mix(places, pages, np.where(is_shown, ratings, np.nan))
        kept, featured = np.ones(len(reviews), bool), None
        if self.top:
            kept = is_shown & (places < self.top)
        if self.featured:
            featured = _featured(pages, places, np.where(is_shown, ratings, np.nan), has_ratings=~np.isnan(ratings))
            kept = featured != ""
        return Ranking(pages, (places + 1) * is_review, flags * is_review, kept, featured)

    def notices(self, reviews: ScoredReviews, ranking: Ranking) -> Iterator[str]:
        """What a user should know of an order."""
        counts = ranking.flag_counts()
        listed = ", ".join(f"{count:,} {flag}" for flag, count in counts.most_common())
        fate = "left out" if self.top or self.featured else "ranked last"
        yield f"Flagged {counts.total():,} of {len(reviews):,} reviews" + (f", {fate}: {listed}." if counts else ".")
        if (reviews.numbers("helpful_votes") > 0).any() and np.isnan(reviews.numbers("date")).all():
            yield "There are no dates to weigh the votes by, so all reviews count as equally old."

    def _merit(self, reviews: ScoredReviews, products: np.ndarray, pages: np.ndarray) -> np.ndarray:
        """Its log."""
        scores, approval = (
            np.nan_to_num(each.astype(float), nan=0.5) for each in (reviews.helpfulness, reviews.approval)
        )
        ages = ages_in_days(reviews.numbers("date"), products)
        if self.order == Order.SCORE:
            merit = np.log(scores.clip(np.finfo(float).tiny))
        else:
            is_review = ~np.isnan(reviews.helpfulness)  # a row of totals has everyone's votes
            up, down = (
                np.nan_to_num(reviews.numbers(name)) * is_review for name in ("helpful_votes", "unhelpful_votes")
            )
            merit = log_merit(scores, approval, up, down, ages, pages)
        if self.half_life:
            merit -= np.log(2) * ages / self.half_life
        for name in self.boost:
            merit += np.log(_BOOST) * true_or_positive(reviews.columns[extra_column(name)])
        return merit


def _folded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_lower(pc.utf8_trim_whitespace(cells))


def _featured(pages: np.ndarray, places: np.ndarray, ratings: np.ndarray, has_ratings: np.ndarray) -> np.ndarray:
    if len(pages) and not has_ratings.any():
        raise InputError("--featured needs ratings. Name their column with --column rating=COLUMN.")
    featured = np.full(len(pages), "", object)
    for sentiment, name in _FEATURED.items():
        rows = np.flatnonzero(~np.isnan(ratings) & (sentiments(ratings) == sentiment))
        featured[rows[places_within(pages[rows], places[rows]) == 0]] = name
    return featured
