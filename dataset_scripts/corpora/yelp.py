"""The editions of Yelp's reviews."""

from .edition import Edition

YELP = "yelp"

EDITIONS = (
    Edition(YELP, "Yelp", frozenset({"businessid", "useful", "funny", "cool"})),
    Edition(YELP, "Yelp", frozenset({"businessid", "votesuseful", "votesfunny", "votescool"})),
    Edition(YELP, "Yelp", frozenset({"businessid", "userid", "stars", "votes"})),  # converted, votes left nested
)
