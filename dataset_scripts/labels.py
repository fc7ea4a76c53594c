"""What counts as helpful: the labels that votes give."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .errors import InputError
from .options import HELPFUL_SHARE, Label

_FEWEST_DOWN_VOTED = 0.02  # of a corpus's voted reviews; fewer are strays, from a site that has no such button


@dataclass(frozen=True)
class Votes:
    """Each review's votes as one label reads them. NaN marks a count that the source lacks."""

    label: Label
    up: np.ndarray
    down: np.ndarray

    @classmethod
    def of(cls, table: pa.Table, label: Label) -> "Votes":
        up = _counts(table, "helpful_votes")
        if label is Label.COUNT:
            return cls(label, up, np.zeros_like(up))
        return cls(label, up, _counts(table, "other_votes" if label is Label.YELP_SHARE else "unhelpful_votes"))

    def __getitem__(self, rows: np.ndarray) -> "Votes":
        return Votes(self.label, self.up[rows], self.down[rows])

    @property
    def total(self) -> np.ndarray:
        return self.up + self.down

    @property
    def labelled(self) -> np.ndarray:
        if self.label is Label.MAJORITY:
            return np.abs(self.up - self.down) > 0
        return self.total >= (0 if self.label is Label.COUNT else 1)

    @property
    def share(self) -> np.ndarray:
        """The share of votes that are up-votes; under the count label, 1 with a vote and 0 without."""
        return self.up / np.maximum(self.total, 1)

    @property
    def helpful(self) -> np.ndarray:
        return self.up > self.down if self.label is Label.MAJORITY else self.share >= HELPFUL_SHARE


def choose_label(table: pa.Table, *, prefer_share: bool = False, trained_on: Label | None = None) -> Label:
    """The share label where there are down-votes, otherwise the count label.

    The label that a model was `trained_on` comes first, if these votes can give it. Yelp's funny and cool votes stand
    in for down-votes only on request: that label fails the most useful reviews, which draw votes of every kind.
    """
    if trained_on is Label.COUNT:
        return Label.COUNT
    if has_down_votes(table).any():
        return Label.MAJORITY if trained_on is Label.MAJORITY else Label.SHARE
    if (prefer_share or trained_on is Label.YELP_SHARE) and (_counts(table, "other_votes") > 0).any():
        return Label.YELP_SHARE
    return Label.COUNT


def label_to_learn(table: pa.Table, asked: str | None, *, prefer_share: bool, regression: bool) -> Label:
    """The label that was asked for, or else the chosen one. It is refused if these votes cannot teach it."""
    label = Label(asked or choose_label(table, prefer_share=prefer_share or regression))
    if regression and label is Label.COUNT:
        raise InputError(
            "--task regression predicts the vote share, which needs down-votes or total votes, and not --label count."
        )
    votes = Votes.of(table, label)
    if not votes.labelled.any() or (label is not Label.COUNT and not (votes.down > 0).any()):
        raise InputError(f"The {label} label needs votes that these reviews do not have: {label.rule}.")
    return label


def corpus_numbers(table: pa.Table) -> np.ndarray:
    """Each review's corpus, from 0. Reviews of one name are two corpora if only some have a count of down-votes."""
    names = table["corpus"] if "corpus" in table.column_names else pa.chunked_array([pa.nulls(len(table), pa.string())])
    numbers = pc.dictionary_encode(names.fill_null("").combine_chunks()).indices.to_numpy()
    return np.unique(2 * numbers + np.isnan(_counts(table, "unhelpful_votes")), return_inverse=True)[1]


def has_down_votes(table: pa.Table) -> np.ndarray:
    """Whether each review is from a corpus whose readers could vote it down."""
    corpus, down_voted = corpus_numbers(table), _counts(table, "unhelpful_votes") > 0
    voted = down_voted | (_counts(table, "helpful_votes") > 0)
    return (np.bincount(corpus, down_voted) > _FEWEST_DOWN_VOTED * np.bincount(corpus, voted))[corpus]


def _counts(table: pa.Table, column: str) -> np.ndarray:
    return table[column].to_numpy().astype(np.float32)
