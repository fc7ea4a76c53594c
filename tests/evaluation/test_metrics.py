import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score, r2_score, roc_auc_score

from dataset_scripts.labels import Votes
from dataset_scripts.options import Label
from dataset_scripts.schema import SCHEMA
from r2hp.evaluation import bootstrap, statistics
from r2hp.evaluation.metrics import TITLES, measure
from r2hp.evaluation.orders import Orders, wilson_bound
from r2hp.ranking.evidence import Evidence
from r2hp.ranking.scored import ScoredReviews, small_columns


def votes(up, down, label=Label.SHARE):
    return Votes(label, np.array(up, float), np.array(down, float))


def test_metrics_match_scikit_learn():
    rng = np.random.default_rng(0)
    cast = votes(rng.integers(5, size=400), rng.integers(3, size=400))
    scores, products = (cast.share + rng.random(400)).round(1) / 2, rng.integers(60, size=400)
    results = measure(scores, cast, products)
    scores, products, cast = scores[cast.labelled], products[cast.labelled], cast[cast.labelled]
    mixed = [rows for rows in (products == product for product in set(products)) if len(set(cast.helpful[rows])) == 2]
    within = np.average([roc_auc_score(cast.helpful[r], scores[r]) for r in mixed], weights=[r.sum() for r in mixed])
    assert results["reviews"] == len(scores) < 400
    assert results["auroc"] == pytest.approx(roc_auc_score(cast.helpful, scores))
    assert results["within_product_auroc"] == pytest.approx(within)
    assert results["determination"] == pytest.approx(r2_score(cast.share, scores))
    line = np.polyval(np.polyfit(scores, cast.share, 1), scores)
    assert results["squared_correlation"] == pytest.approx(r2_score(cast.share, line))


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans())))
def test_auroc_is_the_share_of_pairs_in_order(rows):
    rows = [*rows, (1, True), (2, False)]
    pairs = [(a > b) + (a == b) / 2 for a, good in rows if good for b, bad in rows if not bad]
    assert statistics.auroc(*map(np.array, zip(*rows, strict=True))) == pytest.approx(np.mean(pairs))


def test_calibration_error():
    assert statistics.calibration_error(np.array([0.2, 0.2, 0.9, 0.9]), np.array([0, 1, 1, 1])) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("cast", "scores", "undefined"),
    [
        (votes([1, 1], [0, 0]), [0.1, 0.9], set(TITLES) - {"calibration_error"}),
        (votes([1, 0], [0, 1]), [0.5, 0.5], {"within_product_auroc", "squared_correlation"}),
        (
            votes([1, 0], [0, 0], Label.COUNT),
            [0.9, 0.1],
            {"within_product_auroc", "squared_correlation", "determination"},
        ),
        (votes([0, 0], [0, 0]), [0.1, 0.9], set(TITLES)),
    ],
)
def test_an_undefined_metric_says_why(cast, scores, undefined):
    results = measure(np.array(scores), cast, np.array([0, 1]))
    assert {name for name in TITLES if results[name] is None} == set(results["undefined"]) == undefined


def test_wilson_bound():
    assert wilson_bound(np.array([0, 0, 8]), np.array([0, 5, 10])) == pytest.approx([0, 0, 0.4902], abs=1e-4)


def orders_of(up, down, scores, per_product):
    rows = [
        {
            "product_id": str(at // per_product),
            "title": "",
            "text": "x",
            "rating": 1 + 4 * (at % 4 > 0),
            "helpful_votes": u,
            "unhelpful_votes": d,
        }
        for at, (u, d) in enumerate(zip(up, down, strict=True))
    ]
    table, no_words = pa.Table.from_pylist(rows, SCHEMA), Evidence(np.zeros((len(rows), 32), np.uint8))
    return Orders.of(table, ScoredReviews(small_columns(table), scores, scores, no_words), Label.SHARE, per_product)


def test_orders_are_judged_on_votes_that_they_did_not_see():
    """Votes that are coin flips predict nothing, unless an order is shown the ones that it is judged on."""
    rng = np.random.default_rng(0)
    comparison = orders_of(*rng.poisson(2, (2, 8000)), rng.random(8000), per_product=20).compare()
    chance = comparison["all_reviews"]["helpful_share"]["mean"]
    for name, order in comparison["orders"].items():
        assert order["helpful_share"]["mean"] == pytest.approx(chance, abs=0.035), name
    assert comparison["all_reviews"]["critical_share"]["mean"] == 0.25
    assert comparison["orders"]["stars"]["critical_share"]["mean"] == 0
    assert comparison["orders"]["r2hp"]["critical_share"]["mean"] == pytest.approx(0.25, abs=0.06)
    assert "newest" not in comparison["orders"]  # there are no dates


def test_ndcg_matches_scikit_learn():
    rng = np.random.default_rng(0)
    orders = orders_of(*rng.poisson(1, (2, 40)), rng.random(40), per_product=40)
    judged = orders.held_out.labelled
    expected = ndcg_score([orders.held_out.share[judged]], [-orders.places["r2hp"][judged]], k=10)
    assert orders.compare()["orders"]["r2hp"]["ndcg"] == {"mean": pytest.approx(expected), "low": None, "high": None}


def test_an_interval_is_as_wide_as_the_standard_error_says():
    values = np.random.default_rng(0).normal(size=400)
    mean, low, high = bootstrap.estimate(bootstrap.mean_of(values), 400)
    assert (low, high) == pytest.approx((mean - 1.96 / 20, mean + 1.96 / 20), abs=0.015)


def test_a_paired_interval_cancels_what_both_sides_share():
    values = np.random.default_rng(0).normal(size=50)
    lead = bootstrap.estimate(bootstrap.mean_of(values + 0.01), 50, baseline=bootstrap.mean_of(values))
    assert lead == pytest.approx((0.01, 0.01, 0.01))


def test_a_weight_counts_as_so_many_copies_and_undefined_draws_are_left_out():
    rng = np.random.default_rng(0)
    scores, shares, weights = rng.integers(9, size=60) / 9, rng.random(60), rng.integers(3, size=60)
    pooled = statistics.Aurocs(scores, shares > 0.5).pooled(weights)
    assert pooled == pytest.approx(roc_auc_score(shares > 0.5, scores, sample_weight=weights))
    copies = statistics.squared_correlation(scores.repeat(weights), shares.repeat(weights))
    assert statistics.squared_correlation(scores, shares, weights) == pytest.approx(copies)
    one_of_each = statistics.Aurocs(np.array([0.1, 0.9]), np.array([False, True]))
    assert bootstrap.estimate(one_of_each.pooled, 2) == (1, 1, 1)
