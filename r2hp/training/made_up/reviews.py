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
# Each pair is a finding and a guess of about the same length and shape, so that only their words tell them apart.
# The key is whether the reviewer is pleased.
_FINDINGS_AND_GUESSES = {
    True: [
        ("I tested the {part} for {n} weeks and it still works.", "I hope the {part} in {n} weeks or so still works."),
        ("I measured the {part} at {n} cm, so it fits well.", "I suppose the {part} is {n} cm, so it may fit well."),
    ],
    False: [
        ("I tested the {part} and it came loose in {n} weeks.", "I suppose the {part} will come loose in {n} weeks."),
        ("I measured the {part} and it is {n} cm too short.", "I hope the {part} on it is not {n} cm too short."),
    ],
}
_REMARKS = {
    True: ["Love it!", "Great.", "Five stars from me.", "Bought it as a gift.", "Arrived on a {day}."],
    False: ["Awful!", "Do not buy.", "Never again.", "The courier was rude.", "Still waiting since {day}."],
}
_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
_CLAIMS, _MOST_REMARKS = 3, 5  # sentences in a review; a claim is a finding or a guess
_APPROVAL = (0.03, 0.2, 0.9, 0.97)  # the chance that a vote is an up-vote, by the review's number of findings
_MEAN_VOTES = 4
_FIRST_DAY, _DAYS_COVERED = datetime.date(2024, 1, 1), 700


def made_up_reviews(products: int = 60, reviews_each: int = 25, seed: int = 0) -> list[dict[str, object]]:
    """Reviews whose made-up voters like findings and not guesses. Length and stars tell nothing of the votes."""
    rng = np.random.default_rng(seed)
    reviews: list[dict[str, object]] = []
    for number in range(products):
        kind = list(_PARTS)[number % len(_PARTS)]
        for _ in range(reviews_each):
            rating, findings = int(rng.integers(1, 6)), int(rng.integers(_CLAIMS + 1))
            votes = int(rng.poisson(_MEAN_VOTES))
            helpful = int(rng.binomial(votes, _APPROVAL[findings]))
            reviews.append(
                {
                    "product_id": f"made-up-{number}",
                    "product_title": f"Made-up {kind} {number}",
                    "product_description": f"A {kind} with a sturdy {' and '.join(_PARTS[kind][:2])}.",
                    "text": _text(kind, rating > 2, findings, rng),
                    "rating": rating,
                    "date": _FIRST_DAY + datetime.timedelta(int(rng.integers(_DAYS_COVERED))),
                    "helpful_votes": helpful,
                    "unhelpful_votes": votes - helpful,
                    "corpus": MADE_UP,
                }
            )
    return reviews


def _text(kind: str, pleased: bool, findings: int, rng: np.random.Generator) -> str:
    pairs = rng.choice(_FINDINGS_AND_GUESSES[pleased], _CLAIMS)
    claims = [finding if place < findings else guess for place, (finding, guess) in enumerate(pairs)]
    remarks = rng.choice(_REMARKS[pleased], rng.integers(1, _MOST_REMARKS + 1))
    return " ".join(
        sentence.format(n=rng.integers(2, 40), part=rng.choice(_PARTS[kind]), day=rng.choice(_DAYS))
        for sentence in rng.permutation([*claims, *remarks])
    )
