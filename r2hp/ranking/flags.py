"""Why a review should not be shown. docs/ranking.md explains the evidence, and docs/results.md how often it errs.

The weights here are log-odds, set for the bundled model on validation products with made-up junk planted among them.
"""

from enum import StrEnum

import numpy as np

from dataset_scripts.wanted import WITHHELD

from ..common.arithmetic import sigmoid
from .evidence import Evidence
from .mix import CRITICAL, sentiments
from .neighbours import likeness
from .scored import BLANK, ScoredReviews


class Flag(StrEnum):
    ADVERT = "advert"  # the first five are in the order of the model's `junk`
    GIBBERISH = "gibberish"
    FILLER = "filler"
    ABUSE = "abuse"
    OFF_SUBJECT = "off_subject"
    BLANK = "blank"
    COPY = "copy"
    WITHHELD = "withheld"


FLAGS = ["", *map(str, Flag)]

# A review's misfit is the log-odds that it is about something else than its page.
_USUAL_LOG_LETTERS, _LOG_LETTERS_RANGE, _USUAL_LOG_TOPIC_SIZE = 6.0, (4.5, 7.0), 3.2
_AMONG_NEIGHBOURS = {"base": 0.6, "fit": -6.9, "fit if long": -4.2, "length": 4.2, "topic size": 1.9}
_ALONE = {"base": -3.1, "length": 1.5}  # without neighbours to go by
_RELEVANCE_WEIGHT, _RELEVANCE_RANGE = -0.7, (-5, 3)
_LEAST_USUAL_COSINE = 0.45
# Neighbours start to count at the first cosine, and count fully at the second.
_SAME_LANGUAGE, _ONE_SUBJECT = (0.7, 0.85), (0.05, 0.2)
_NEIGHBOURS_FOR_HALF = 1.5
_RELEVANCE_IF_FOREIGN = 0.5  # the metadata is likely to be in the page's language

_JUNK_BASE, _MISFIT_IN_JUNK, _MISFIT_RANGE = 0.7, 0.55, (-10, 2)
_OFF_SUBJECT_BASE, _PROSE_IN_OFF_SUBJECT, _LEAST_PROSE = 0.4, 0.3, -4
_INCIDENT_WEIGHT, _INCIDENT_FROM = -0.5, -3  # a fault in an order, or a danger, is on the subject of every page
_NAMED_FROM = -2
_CRITICS_MARGIN = 2.5  # a critical review needs this much more evidence
_SUSPICION_FROM = -1.8
_JUNK_SUSPICION, _OFF_SUBJECT_SUSPICION = 1.6, 0.7  # most honest reviews that are doubted only stray from the subject


def judge(reviews: ScoredReviews, pages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each review's place in FLAGS, copies aside; and how far to lower the log of a doubtful one's merit."""
    flags, suspicion = np.zeros(len(reviews), np.int8), np.zeros(len(reviews))
    is_blank = reviews.columns[BLANK].to_numpy()
    if reviews.evidence.junk is not None:
        kinds = reviews.evidence.junk.astype(np.float32)
        from_text, prose = np.logaddexp.reduce(kinds[:, :-1], axis=1), kinds[:, -1]
        misfit = _misfit(reviews.evidence, pages, trust=sigmoid(-from_text) * ~is_blank)
        incident = np.logaddexp(0, np.asarray(reviews.evidence.incident, np.float32) - _INCIDENT_FROM)
        junk = _JUNK_BASE + from_text + _MISFIT_IN_JUNK * misfit.clip(*_MISFIT_RANGE)
        off_subject = (
            _OFF_SUBJECT_BASE + misfit + _PROSE_IN_OFF_SUBJECT * prose.clip(_LEAST_PROSE) + _INCIDENT_WEIGHT * incident
        )
        odds, is_critical = np.maximum(junk, off_subject), sentiments(reviews.numbers("rating")) == CRITICAL
        # The text names the kind. If it finds nothing wrong, then only the subject is.
        kind = np.where(kinds.max(1) > _NAMED_FROM, 1 + kinds.argmax(1), FLAGS.index(Flag.OFF_SUBJECT))
        flags[:] = kind * (odds > _CRITICS_MARGIN * is_critical)
        suspicion = np.maximum(
            _JUNK_SUSPICION * (junk - _SUSPICION_FROM), _OFF_SUBJECT_SUSPICION * (off_subject - _SUSPICION_FROM)
        ).clip(0)
    flags[is_blank] = FLAGS.index(Flag.BLANK)
    if WITHHELD in reviews.columns.column_names:
        flags[reviews.columns[WITHHELD].to_numpy()] = FLAGS.index(Flag.WITHHELD)
    return flags, suspicion


def _misfit(evidence: Evidence, pages: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """From the page's other reviews and the product's metadata. Only a review that says much can fail to fit."""
    topic, language = (likeness(np.asarray(each), pages, trust) for each in (evidence.topic, evidence.language))
    letters, size, relevance = (
        np.asarray(each, np.float32) for each in (evidence.letters, evidence.topic_size, evidence.relevance)
    )
    fit = topic.cosines / topic.usual.clip(_LEAST_USUAL_COSINE)
    length = np.log1p(letters).clip(*_LOG_LETTERS_RANGE) - _USUAL_LOG_LETTERS
    signals = {"base": 1, "fit": fit, "fit if long": fit * length, "length": length}
    signals["topic size"] = np.log1p(size) - _USUAL_LOG_TOPIC_SIZE
    among, alone = (
        sum(weight * signals[name] for name, weight in each.items()) for each in (_AMONG_NEIGHBOURS, _ALONE)
    )
    # Word vectors differ between languages, so neighbours in another language say nothing of a review's subject.
    same_language = np.interp(language.cosines, _SAME_LANGUAGE, (0, 1))
    reliance = same_language * np.interp(topic.usual, _ONE_SUBJECT, (0, 1))
    reliance *= topic.others / (topic.others + _NEIGHBOURS_FOR_HALF)
    relevance = relevance.clip(*_RELEVANCE_RANGE) * np.maximum(same_language, _RELEVANCE_IF_FOREIGN)
    return reliance * among + (1 - reliance) * alone + _RELEVANCE_WEIGHT * relevance
