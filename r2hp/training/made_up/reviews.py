"""Made-up reviews and votes, for trying training without data. None of it describes a real product."""

import datetime

import numpy as np

from ...common.choices import MADE_UP

_PARTS = {
    "kettle": ["lid", "handle", "spout", "base"],
    "backpack": ["zip", "strap", "side pocket", "lining"],
    "desk lamp": ["switch", "arm", "shade", "cable"],
    "tent": ["pole", "door", "rain cover", "floor"],
    "blender": ["jug", "blade", "dial", "seal"],
}
_DETAILS = {
    True: ["After {n} weeks of daily use the {part} still works.", "The {part} is about {n} cm, so it fits well."],
    False: ["The {part} came loose after {n} weeks.", "I measured the {part} and it is {n} cm shorter than listed."],
}
_REMARKS = {
    True: ["Love it!", "Great.", "Five stars from me.", "Bought it as a gift.", "Arrived on a {day}."],
    False: ["Awful!", "Do not buy.", "Never again.", "The courier was rude.", "Still waiting since {day}."],
}
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]


def made_up_reviews(products: int = 60, reviews_each: int = 25, seed: int = 0) -> list[dict[str, object]]:
    """Reviews whose made-up voters like concrete details."""
    rng = np.random.default_rng(seed)
    reviews: list[dict[str, object]] = []
    for number in range(products):
        kind = list(_PARTS)[number % len(_PARTS)]
        for _ in range(reviews_each):
            rating, details, votes = int(rng.integers(1, 6)), int(rng.integers(4)), int(rng.poisson(4))
            sentences = [*rng.choice(_DETAILS[rating > 2], details), *rng.choice(_REMARKS[rating > 2], 3)]
            words = (
                {"n": rng.integers(2, 40), "part": rng.choice(_PARTS[kind]), "day": rng.choice(_DAYS)}
                for _ in sentences
            )
            helpful = int(rng.binomial(votes, 0.3 + 0.21 * details))
            reviews.append(
                {
                    "product_id": f"made-up-{number}",
                    "product_title": f"Made-up {kind} {number}",
                    "product_description": f"A {kind} with a sturdy {' and '.join(_PARTS[kind][:2])}.",
                    "text": " ".join(map(str.format_map, rng.permutation(sentences), words)),
                    "rating": rating,
                    "date": datetime.date(2024, 1, 1) + datetime.timedelta(int(rng.integers(700))),
                    "helpful_votes": helpful,
                    "unhelpful_votes": votes - helpful,
                    "corpus": MADE_UP,
                }
            )
    return reviews
