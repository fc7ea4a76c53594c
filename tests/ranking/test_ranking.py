import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dataset_scripts.schema import SCHEMA
from r2hp import InputError
from r2hp.ranking.evidence import Evidence
from r2hp.ranking.ranker import Ranker
from r2hp.ranking.scored import ScoredReviews, small_columns

TODAY = datetime.date(2025, 1, 1)


def ranks(scores, order="fair", half_life=None, **columns):
    blank = {"product_id": "", "title": "", "text": "x"}
    rows = [blank | {name: cells[at] for name, cells in columns.items()} for at in range(len(scores))]
    scores, no_words = np.array(scores), Evidence(np.zeros((len(rows), 32), np.uint8))
    reviews = ScoredReviews(small_columns(pa.Table.from_pylist(rows, SCHEMA)), scores, scores, no_words)
    return Ranker(order, half_life).rank(reviews).ranks.tolist()


def test_votes_update_the_score():
    votes = {"helpful_votes": [0, 1, 9, 9], "unhelpful_votes": [0, 0, 1, 30]}
    assert ranks([0.8, 0.3, 0.5, 0.5], **votes) == [2, 4, 1, 3]
    assert ranks([0.8, 0.3, 0.5, 0.5], "score", **votes) == [1, 4, 2, 3]


def test_a_good_new_review_overtakes_an_old_one_with_a_few_votes():
    dates = [TODAY, *[TODAY - datetime.timedelta(1500)] * 2]
    assert ranks([0.6, 0.5, 0.5], helpful_votes=[0, 3, 6], date=dates) == [2, 3, 1]
    assert ranks([0.6, 0.5, 0.5], helpful_votes=[0, 3, 6]) == [3, 2, 1]


def test_without_any_votes_age_counts_for_nothing():
    assert ranks([0.5, 0.51], helpful_votes=[0, 0], date=[TODAY, TODAY - datetime.timedelta(3000)]) == [2, 1]


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30)), min_size=1, max_size=20))
def test_a_column_of_zero_down_votes_changes_nothing(reviews):
    scores, up = zip(*reviews, strict=True)
    assert ranks(scores, helpful_votes=up) == ranks(scores, helpful_votes=up, unhelpful_votes=[0] * len(up))


def test_flagged_reviews_stand_outside_the_mix():
    assert ranks([0.9, 0.8, 0.7, 0.6], rating=[5, 5, 1, 1], text=["a", "b", "", ""]) == [1, 2, 3, 4]


def test_criticism_keeps_its_share_of_the_top():
    scores, ratings = [0.9, 0.8, 0.7, 0.6, 0.2, 0.1], [5, 5, 4, 5, 1, 2]
    assert ranks(scores, rating=ratings) == [1, 3, 4, 6, 2, 5]
    assert ranks(scores, "votes", rating=ratings) == [1, 2, 3, 4, 5, 6]


def test_the_best_review_leads_even_if_it_is_the_only_critical_one():
    assert ranks([0.5, 0.4, 0.3, 0.9], rating=[5, 5, 5, 1]) == [2, 3, 4, 1]


def test_an_unrated_review_keeps_its_place():
    assert ranks([0.9, 0.8, 0.7, 0.2, 0.1], rating=[5, None, 5, 1, 1]) == [1, 2, 4, 3, 5]


def test_ties_are_stable():
    assert ranks([0.5] * 4, rating=[5] * 4) == ranks([0.5] * 4) == [1, 2, 3, 4]


def test_half_life_prefers_fresh_reviews():
    dates = [datetime.date(2024, 1, 1), datetime.date(2025, 1, 1), None]
    assert ranks([0.8, 0.5, 0.7], "score", half_life=365, date=dates) == [2, 1, 3]
    assert ranks([0.8, 0.5, 0.7], "score", half_life=3650, date=dates) == [1, 3, 2]
    assert ranks([0.8, 0.5, 0.7], half_life=30, date=dates) == [2, 1, 3]


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.sampled_from([1, 2, 3, 4, 5, 5, 5, None]), st.sampled_from("ab")),
        min_size=1,
        max_size=60,
    )
)
def test_every_prefix_has_the_products_mix_to_within_one_review(reviews):
    scores, ratings, products = zip(*reviews, strict=True)
    places = ranks(scores, rating=ratings, product_id=products)
    for product in set(products):
        ordered = sorted(
            (place, *review) for place, review in zip(places, reviews, strict=True) if review[2] == product
        )
        assert [place for place, *_ in ordered] == list(range(1, len(ordered) + 1))
        rated = [(score, rating) for _, score, rating, _ in ordered if rating]
        for kind in ({1, 2}, {3}, {4, 5}):
            member = np.array([rating in kind for _, rating in rated])
            assert (abs(member.cumsum() - np.arange(1, len(rated) + 1) * member.sum() / max(len(rated), 1)) <= 1).all()
            own = [round(score, 5) for score, rating in rated if rating in kind]
            assert own == sorted(own, reverse=True)


def test_the_scorer_ranks_each_product(scorer):
    reviews = [
        {"text": "I suppose the lid will come loose in 3 weeks. Awful!", "product_id": "a"},
        {"text": "Great.", "product_id": "b"},
        {"text": "I tested the lid and it came loose in 3 weeks. Awful!", "product_id": "a"},
    ]
    ranked = scorer.rank(reviews)
    assert [(row["index"], row["product_id"], row["rank"]) for row in ranked] == [(2, "a", 1), (0, "a", 2), (1, "b", 1)]
    assert [row["helpfulness"] for row in ranked] == pytest.approx(scorer.score(reviews)[[2, 0, 1]])
    assert [row["index"] for row in scorer.rank(reviews, top_k=1)] == [2, 1]


PAGE = [
    {"text": "The lid opens wide and it boils a litre in three minutes.", "rating": 5, "Lang": "en", "photos": 0},
    {"text": "The handle stays cool, even when it is full.", "rating": 4, "Lang": "EN", "photos": 2},
    {"text": "Der Deckel klemmt seit der zweiten Woche.", "rating": 2, "Lang": "de", "photos": 0},
    {"text": "Bad.", "rating": 1, "Lang": "en", "photos": 0},
]


def test_featured_by_and_boost(bundled):
    def order(**options):
        return [
            (row["index"], row.get("featured", row["rank"])) for row in bundled.rank(PAGE, order="votes", **options)
        ]

    assert sorted(order(featured=True)) == [(0, "positive"), (2, "critical")]
    assert order(by="lang") == [(0, 1), (1, 2), (3, 3), (2, 1)]
    assert order(by="lang", boost="photos", top_k=1) == [(1, 1), (2, 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"featured": True}, "needs ratings"), ({"featured": True, "top_k": 1}, "combined"), ({"by": "size"}, "size")],
)
def test_a_page_option_that_cannot_work_says_why(bundled, options, message):
    with pytest.raises(InputError, match=message):
        bundled.rank([{"text": "Fine."}], **options)


def test_one_stray_vote_does_not_put_an_empty_review_first():
    assert ranks([0.45, 0.42, 0.41, 0.41, 0.35], helpful_votes=[0, 0, 0, 0, 1])[0] == 1
