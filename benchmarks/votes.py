"""The rule for votes beside Wilson's bound and "most votes", on votes that none of them saw."""

import numpy as np

from r2hp.evaluation.agreement import comparable_groups
from r2hp.evaluation.bootstrap import estimate, mean_of
from r2hp.evaluation.orders import wilson_bound
from r2hp.ranking.groups import places_within
from r2hp.ranking.ranker import Ranker
from r2hp.ranking.scored import ScoredReviews

_DEPTH, _SMALLEST_GROUP, _DRAWS = 10, 10, 5


def held_out(tables: dict[str, ScoredReviews]) -> None:
    print(f"\nNDCG@{_DEPTH} within product, band and year on half of the votes: the rival's, and our lead over it")
    for name, reviews in tables.items():
        groups, rng = comparable_groups(reviews.columns), np.random.default_rng(0)
        is_large = np.bincount(groups)[groups] >= _SMALLEST_GROUP
        up, down = (np.nan_to_num(reviews.numbers(kind)).astype(int) for kind in ("helpful_votes", "unhelpful_votes"))
        draws: dict[str, list[np.ndarray]] = {"up-votes": [], "share": []}
        for _ in range(_DRAWS):
            seen_up, seen_down = rng.binomial(up, 0.5), rng.binomial(down, 0.5)
            later_up, later = up - seen_up, up + down - seen_up - seen_down
            rival = wilson_bound(seen_up, seen_up + seen_down) if down.any() else seen_up
            ours = Ranker("votes").rank(reviews.with_votes(seen_up, seen_down)).ranks
            orders = ours, places_within(groups, -rival, rng.random(len(groups)))
            draws["up-votes"].append(_ndcgs(orders, groups, np.log2(1 + later_up), is_large))
            if down.any():
                draws["share"].append(_ndcgs(orders, groups, later_up / later.clip(1), is_large & (later > 0)))
        for outcome, each in draws.items():
            if each:
                is_defined = ~np.isnan(each)
                ours, theirs = (np.nansum(each, 0) / is_defined.sum(0).clip(1))[:, is_defined.any((0, 1))]
                lead = estimate(mean_of(ours), len(ours), baseline=mean_of(theirs))
                against = "Wilson" if down.any() else "most votes"
                interval = f"{lead.low:+.3f} to {lead.high:+.3f}"
                print(f"  {name:<12}{outcome:<10}{against:<12}{theirs.mean():.3f} {lead.mean:+.3f} ({interval})")


def _ndcgs(orders: tuple[np.ndarray, ...], groups: np.ndarray, gains: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """Each order's NDCG in each group, and NaN in one where nothing was gained."""

    def discounted(key: np.ndarray) -> np.ndarray:
        places = places_within(groups, ~judged, key)
        return np.bincount(groups, gains * judged * (places < _DEPTH) / np.log2(places + 2))

    with np.errstate(invalid="ignore"):
        return np.array([discounted(order) / discounted(-gains) for order in orders])
