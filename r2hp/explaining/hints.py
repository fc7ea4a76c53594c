"""What a writer could change. Each change is tried on the review, and is offered only if the score rises."""

from collections.abc import Iterator

import numpy as np

from ..inputs.rendering import LINE_END
from .passage import Passage

_MOST_HINTS = 3
_SMALLEST_GAIN = 0.005
_QUOTED_CHARACTERS = 40
_SENTENCES_IN_PARAGRAPH, _FEWEST_FOR_PARAGRAPHS = 3, 5
_ENOUGH_DETAIL, _ENOUGH_WITHOUT_FIGURES = 40, 120  # tokens; a longer review is not asked for more
# Made-up sentences that stand in for whatever the writer would add.
_DETAIL = (
    "Say how you use it, for how long, and what works or fails.",
    "I have used it most days since spring, and it still works as it did when new, though one edge has worn.",
)
_FIGURE = "Give a figure, such as a size, a time or a price.", "It measures 24 cm and took 10 minutes to set up."


def find_hints(passage: Passage, may_add: bool) -> list[str]:
    """The best first. More words are no cure for a flagged review, so for one `may_add` is False."""
    hints, variants = [], []
    for hint, variant in (*_cuts(passage), *(_additions(passage) if may_add else ())):
        hints.append(hint)
        variants.append(variant)
    gains = passage.changes(variants)
    helpful = [hints[at] for at in np.argsort(-gains, kind="stable") if gains[at] >= _SMALLEST_GAIN]
    return list(dict.fromkeys(helpful))[:_MOST_HINTS]


def _cuts(passage: Passage) -> Iterator[tuple[str, np.ndarray]]:
    sentences = passage.sentences()
    for sentence in sentences if len(sentences) > 1 else ():
        text = passage.text_of(sentence)
        quoted = text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS].rstrip()}…"
        yield f'Leave out "{quoted}"', passage.without(sentence)


def _additions(passage: Passage) -> Iterator[tuple[str, np.ndarray]]:
    ids, sentences = passage.ids, passage.sentences()
    has_figure = any(character.isdigit() for word in passage.words for character in passage.texts[word])
    if len(ids) < _ENOUGH_DETAIL:
        yield _DETAIL[0], np.concatenate([ids, passage.tokens_of(_DETAIL[1])])
    if len(ids) < _ENOUGH_WITHOUT_FIGURES and not has_figure:
        yield _FIGURE[0], np.concatenate([ids, passage.tokens_of(_FIGURE[1])])
    if len(sentences) >= _FEWEST_FOR_PARAGRAPHS and LINE_END not in passage.texts:
        openings = [sentence[0] for sentence in sentences[_SENTENCES_IN_PARAGRAPH::_SENTENCES_IN_PARAGRAPH]]
        places = np.searchsorted(passage.word_of, openings)
        yield "Break it into paragraphs.", np.insert(ids, places, passage.tokens_of(LINE_END))
