import csv
import io
import json

import numpy as np
import pytest

from r2hp import Scorer
from r2hp.explaining.explanation import strongest
from r2hp.training.made_up.reviews import made_up_reviews

REVIEW = {"title": "Solid kettle", "text": "It boils in three minutes.\nThe courier was rude.", "rating": 4}
PRODUCT = {"Title": "Electric kettle", "brand": "Acme", "description": "A steel kettle with a wide lid."}


def test_an_explanation_has_the_score_the_field_and_each_words_worth(bundled):
    explanation = bundled.explain(REVIEW, PRODUCT)
    fields, weights = explanation["fields"], dict(explanation["words"])
    assert explanation["helpfulness"] == pytest.approx(bundled.score([REVIEW], PRODUCT)[0])
    assert (fields.keys(), sum(fields.values())) == ({"title", "brand", "description"}, pytest.approx(1))
    assert explanation["field"] == next(iter(fields)) == max(fields, key=fields.get)
    assert list(weights) == f"{REVIEW['title']} {REVIEW['text']}".split()
    without = bundled.score([REVIEW | {"text": REVIEW["text"].replace("courier ", "")}], PRODUCT)[0]
    assert weights["courier"] == pytest.approx(explanation["helpfulness"] - without, abs=1e-5)


def test_only_the_chosen_fields_value_is_read(bundled):
    chosen = bundled.explain(REVIEW, PRODUCT)["field"]
    scores = {key.lower(): bundled.score([REVIEW], PRODUCT | {key: "zebra"})[0] for key in PRODUCT}
    assert [key for key, score in scores.items() if abs(score - bundled.score([REVIEW], PRODUCT)[0]) > 1e-6] == [chosen]


def test_deleting_the_top_words_moves_the_score_more_than_deleting_random_ones(bundled):
    rng, falls = np.random.default_rng(0), []
    for review in made_up_reviews(5, 12):
        words, explanation = np.array(review["text"].split()), bundled.explain(review["text"])
        order = np.argsort([-word.weight for word in explanation["words"]])
        deletions = (order[:3], rng.permutation(order)[:3], order[-3:])
        falls.append(explanation["helpfulness"] - bundled.score([" ".join(np.delete(words, at)) for at in deletions]))
    top, random, bottom = np.mean(falls, axis=0)
    assert top > 2 * abs(random)
    assert top > 2 * np.abs(falls)[:, 1].mean()
    assert bottom < 0


@pytest.mark.parametrize("text", ["", "😀", "word " * 5_000])
def test_awkward_reviews_and_models_without_a_selector_are_explained(bundled, trained_mtnl, text):
    for explanation in (bundled.explain(text), Scorer.from_pretrained(trained_mtnl).explain(text, PRODUCT)):
        assert (explanation["field"], explanation["fields"]) == (None, {})
        assert len(explanation["words"]) == min(len(text.split()), 513)


def test_the_command_adds_the_same_explanation(r2hp, bundled, write):
    source = write(json.dumps([REVIEW | {"product": PRODUCT}]), "reviews.json")
    (row,) = csv.DictReader(io.StringIO(r2hp("score", source, "--explain").out))
    explanation = bundled.explain(REVIEW, PRODUCT)
    assert row["field"] == explanation["field"]
    assert json.loads(row["field_probabilities"]) == pytest.approx(explanation["fields"], abs=1e-3)
    raised, lowered = strongest(explanation)
    assert row["raised_by"].startswith(f"{raised[0].text} ({raised[0].weight:+.3f})")
    assert (row["lowered_by"], lowered) == ("", [])  # nothing in a good review counts against it


def test_sentences_have_weights_and_length_has_its_part(bundled, probes):
    explanation = bundled.explain(REVIEW, PRODUCT)
    sentences = dict(explanation["sentences"])
    assert list(sentences) == ["Solid kettle", "It boils in three minutes.", "The courier was rude."]
    without = bundled.score([REVIEW | {"text": "It boils in three minutes."}], PRODUCT)[0]
    assert sentences["The courier was rude."] == pytest.approx(explanation["helpfulness"] - without, abs=1e-5)
    assert (bundled.explain("Boils fast.")["length"], bundled.explain(probes["critical"]["en"])["length"] > 0.05) == (
        0,
        True,
    )


def test_text_without_spaces_has_words_and_sentences(bundled, probes):
    text = probes["informative"]["ja"]
    explanation = bundled.explain(text)
    assert (len(explanation["words"]) > 30, len(explanation["sentences"])) == (True, text.count("。"))
    for parts in (explanation["words"], explanation["sentences"]):
        assert "".join(part.text for part in parts).replace(" ", "") == text.replace(" ", "")


def test_the_commonest_words_are_never_named(bundled, probes):
    named = {word.text.lower() for text in probes["kettle"]["page"] for word in bundled.explain(text)["key_words"]}
    assert (len(named) > 20, named & {"the", "and", "a", "it", "to", "is"}) == (True, set())


def test_following_a_hint_raises_the_score(bundled, probes):
    facts, padding = (
        probes["critical"]["en"],
        "Anyway, I have nothing more to say, and am just writing words to fill the box. ",
    )
    explanation = bundled.explain(f"{facts} {padding * 3}")
    assert any(hint.startswith('Leave out "Anyway, I have') for hint in explanation["hints"])
    assert bundled.score([f"{facts} {padding * 2}"])[0] > explanation["helpfulness"]
    assert bundled.explain("Nice kettle.")["hints"][0].startswith("Say how you use it")
    assert not [hint for hint in bundled.explain("It boils 1 litre in 3 minutes.")["hints"] if "figure" in hint]
    assert not [hint for hint in bundled.explain(facts)["hints"] if "how you use it" in hint]


def test_an_explanation_names_the_flag(bundled):
    advert = "Earn $5,000 a week from home! Message our team on WhatsApp today and double your bitcoin, guaranteed."
    assert [bundled.explain(text)["flag"] for text in (advert, "", REVIEW)] == ["advert", "blank", ""]
