import datetime
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_scripts.schema import SCHEMA
from r2hp.evaluation.agreement import Pairs
from r2hp.evaluation.statistics import Undefined

REVIEWS = st.lists(
    st.fixed_dictionaries(
        {
            "product_id": st.sampled_from("ab"),
            "rating": st.sampled_from([1, 2, 3, 5, 5, 4, None]),
            "date": st.sampled_from([datetime.date(2020, 1, 1), datetime.date(2020, 12, 31), None]),
            "helpful_votes": st.integers(0, 9),
            "score": st.integers(0, 3),
        }
    ),
    min_size=10,
    max_size=40,
)


def group_of(review):
    return review["product_id"], {2: 1, 4: 5}.get(review["rating"], review["rating"]), bool(review["date"])


@given(REVIEWS)
def test_agreement_and_standing_are_their_definitions(reviews):
    pairs, scores = Pairs.by_up_votes(pa.Table.from_pylist(reviews, SCHEMA)), [review["score"] for review in reviews]
    agreeing, total, wins, games = 0, 0, np.zeros(len(reviews)), np.zeros(len(reviews))
    for a, b in combinations(range(len(reviews)), 2):
        lead = np.sign(reviews[a]["helpful_votes"] - reviews[b]["helpful_votes"])
        if lead and group_of(reviews[a]) == group_of(reviews[b]):
            weight = 1 / (sum(group_of(each) == group_of(reviews[a]) for each in reviews) - 1)
            agreeing, total = agreeing + weight * (1 + lead * np.sign(scores[a] - scores[b])) / 2, total + weight
            games[[a, b]] += weight
            wins[a if lead > 0 else b] += weight
    ahead, weights = pairs.standing()
    assert (weights, ahead * weights) == (pytest.approx(games), pytest.approx(wins))
    if total:
        assert pairs.agreement(np.array(scores)) == pytest.approx(agreeing / total)
    else:
        with pytest.raises(Undefined):
            pairs.agreement(np.array(scores))


def test_a_lead_has_an_interval_over_products():
    rng = np.random.default_rng(0)
    quality = rng.random(2000)
    table = pa.Table.from_pylist(
        [{"product_id": str(at // 20), "helpful_votes": int(rng.poisson(4 * q))} for at, q in enumerate(quality)],
        SCHEMA,
    )
    pairs, noise = Pairs.by_up_votes(table), rng.random(2000)
    lead = pairs.lead(quality, over=noise)
    assert lead.mean == pytest.approx(pairs.agreement(quality) - pairs.agreement(noise))
    assert 0.2 < lead.low < lead.mean < lead.high < 0.4
