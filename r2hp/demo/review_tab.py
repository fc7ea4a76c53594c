"""One typed review, with its score and the reasons for it."""

from typing import Any

import gradio as gr

from dataset_scripts import InputError
from dataset_scripts.notices import collecting_notices

from ..common.pages import render_page
from ..explaining.explanation import strongest
from ..inputs.texts import Texts
from ..scoring.scorer import Scorer

_TEMPLATE = "demo/review.html"
_MADE_UP_REVIEW = (
    "After six months of daily use it still boils a litre in 3 minutes, a minute faster than our old plastic one. "
    "The handle stays cool, and the lid opens wide enough to get a hand in and scrub off the limescale.\n"
    "The cord is only 60 cm, so check where your socket is, and the spout drips if you pour quickly. "
    "Arrived on a Tuesday."
)
_EMPTY_PRAISE = "Great product!"
_MEANINGS = {  # by the config's `estimates`
    "chance_ahead": "The chance that it draws more up-votes than a comparable review of the same product. "
    "A typical review gets 0.50, whatever its stars.",
    "chance_helpful": "The chance that readers who vote on it call it helpful.",
    "chance_of_vote": "The chance that it draws at least one up-vote.",
    "vote_share": "The share of its votes that should be up-votes.",
}
_LAST_WORDS_QUOTED = 6


def add_review_tab(app: gr.Blocks, scorer: Scorer) -> None:
    def explain(title: str, text: str, rating: int, name: str, description: str = "") -> str:
        review = {"text": text, "title": title, "rating": rating or None}
        try:
            with collecting_notices():  # of which columns the review has
                return _explained(scorer, review, {"title": name, "description": description})
        except InputError as error:
            return render_page(_TEMPLATE, error=error.cause)

    with gr.Row():
        with gr.Column():
            typed: list[Any] = [
                gr.Textbox("Solid kettle", label="Title"),
                gr.Textbox(_MADE_UP_REVIEW, label="Review", info="In any language. This one is made up.", lines=4),
                gr.Radio([("None", 0), *((f"{n} ★", n) for n in range(1, 6))], value=4, label="Rating"),
                gr.Textbox("Electric kettle", label="Product name"),
                gr.Textbox("A steel kettle with a wide lid and a cool handle.", label="Product description", lines=2),
            ]
        with gr.Column():
            explained = gr.HTML(elem_id="explanation")
    changes = [app.load, *(field.change for field in typed)]
    gr.on(changes, explain, typed, explained, trigger_mode="always_last", show_progress="hidden")


def _explained(scorer: Scorer, review: dict[str, Any], product: dict[str, str]) -> str:
    if not f"{review['title']}{review['text']}".strip():
        return render_page(_TEMPLATE)
    explanation, words = scorer.explain(review, product), scorer.engine.words
    (rendered,) = Texts.read([review], None).reviews
    is_cut = words([rendered], words.max_tokens + 1).lengths[0] > words.max_tokens
    description_tokens = words([product["description"]], words.max_tokens).lengths[0]
    return render_page(
        _TEMPLATE,
        explanation=explanation,
        meaning=_MEANINGS.get(scorer.config.estimates, _MEANINGS["chance_helpful"]),
        empty_praise=_EMPTY_PRAISE,
        reference=scorer.score([{"text": _EMPTY_PRAISE, "rating": review["rating"]}], product)[0],
        key_words=strongest(explanation),
        last_read=[word.text for word in explanation["words"][-_LAST_WORDS_QUOTED:]] if is_cut else None,
        description_is_cut=explanation["field"] and description_tokens > scorer.config.max_value_tokens,
    )
