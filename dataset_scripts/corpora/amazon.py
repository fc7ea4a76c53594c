"""The editions of Amazon's reviews. The first that fits is taken."""

from .edition import Edition

AMAZON = "amazon"
_USUAL = {"title": "summary", "date": "unixreviewtime"}

EDITIONS = (
    Edition(AMAZON, "Amazon 2014", frozenset({"asin", "reviewerid", "helpful", "overall"}), _USUAL),
    Edition(
        AMAZON,
        "Amazon 2018",
        frozenset({"asin", "reviewerid", "overall", "unixreviewtime"}),
        _USUAL,
        sparse_columns=("vote", "reviewText", "summary"),  # a review without votes has no "vote"
    ),
    Edition(AMAZON, "Amazon 2023", frozenset({"asin", "parentasin", "userid", "timestamp", "rating"})),
    Edition(AMAZON, "Amazon Customer Reviews", frozenset({"marketplace", "productparent", "reviewbody", "starrating"})),
    Edition(
        AMAZON,
        "Amazon Fine Food",
        frozenset({"helpfulnessnumerator", "helpfulnessdenominator", "productid"}),
        {"title": "summary"},
    ),
)
