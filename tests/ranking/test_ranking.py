import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dataset_scripts.schema import SCHEMA
from r2hp.ranking.ranker import Ranker
from r2hp.ranking.votes import VotePrior, with_votes

PRIOR = VotePrior(slope=1, intercept=0, strength=6)


def ranks(scores, order="fair", half_life=None, **columns):
    rows = [{"product_id": ""} | {name: cells[at] for name, cells in columns.items()} for at in range(len(scores))]
    return Ranker(order, half_life).ranks(pa.Table.from_pylist(rows, SCHEMA), np.array(scores), PRIOR).tolist()


def test_votes_update_the_score():
    updated = with_votes(np.full(3, 0.5), np.array([0, 6, 0.0]), np.array([0, 0, 6.0]), PRIOR)
    assert updated.tolist() == pytest.approx([0.5, 0.75, 0.25])
    votes = {"helpful_votes": [0, 1, 40], "unhelpful_votes": [0, 0, 2]}
    assert ranks([0.8, 0.5, 0.3], **votes) == [2, 3, 1]  # one vote does not outweigh the text; forty do
    assert ranks([0.8, 0.5, 0.3], "score", **votes) == [1, 2, 3]


def test_up_votes_alone_update_the_score():
    assert ranks([0.8, 0.3, 0.3], helpful_votes=[0, 1, 5]) == [2, 3, 1]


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
    assert ranks([0.8, 0.5, 0.7], half_life=365, date=dates) == [2, 1, 3]
    assert ranks([0.8, 0.5, 0.7], half_life=3650, date=dates) == [1, 3, 2]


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
