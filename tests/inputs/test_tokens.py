import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from dataset_scripts import read_reviews
from modeling_r2hp import token_ids
from r2hp import Scorer
from r2hp.checkpoints.locating import BUNDLED_FOLDER
from r2hp.inputs.rendering import render_product, render_review
from r2hp.inputs.texts import Texts
from r2hp.inputs.tokens import WordTokenizer

PIECES = st.sampled_from(
    ["lid", "The", " ", "\n", "\t", ":", "[", "[PAD]", "[stars=3]", "▁", ".", ",", "!", "\u00b4", "ﬁ", "ｶ", "😀"]
)
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=12).map("".join)


@pytest.fixture(scope="module")
def tokenizer(trained):
    return AutoTokenizer.from_pretrained(trained)


@given(st.lists(TEXTS, min_size=1, max_size=5), st.lists(st.tuples(TEXTS, TEXTS), max_size=4))
@example([""], [])
@example(["lid " * 40, "lid:" * 40, "a " * 29], [])
def test_tokenising_by_word_gives_the_stock_ids(tokenizer, texts, fields):
    rendered = [*(render_review(text, texts[0], 3) for text in texts), render_product(fields), ""]
    ours = WordTokenizer(tokenizer.backend_tokenizer, 29).reviews(rendered)
    rows = [ours.ids[start : start + length].tolist() for start, length in zip(ours.starts, ours.lengths, strict=True)]
    assert rows == [ids[:30] for ids in tokenizer(rendered, add_special_tokens=False)["input_ids"]]


@given(TEXTS)
@example("[PAD] [CLS] [stars=5] \n \uff3bstars=5]")
def test_typed_text_never_becomes_a_control_token(tokenizer, text):
    ids = set(tokenizer(render_review(text, text), add_special_tokens=False)["input_ids"])
    assert ids & set(range(token_ids.FIRST_PIECE)) <= {token_ids.UNKNOWN, token_ids.KEY_END, token_ids.LINE_END}


def test_rendering():
    assert (
        render_review(" Boils \r\n\n very\tfast.\n", "Solid  kettle", 4.5)
        == "[stars=5] Solid kettle | Boils\nvery fast."
    )
    assert render_review("Fine.", " ", None) == "Fine."
    fields = [("Title", "A\nkettle"), ("brand_name:", "Acme: Inc"), ("empty", " ")]
    assert render_product(fields) == "brand name: Acme: Inc\ntitle: A kettle"


def test_the_bundled_tokenizer_agrees_on_real_reviews(real_data):
    texts = Texts.of(read_reviews(real_data / "benchmark" / "icecream.parquet")[0])
    rendered, stock = texts.reviews[::4] + texts.products, AutoTokenizer.from_pretrained(BUNDLED_FOLDER)
    expected = [token for ids in stock(rendered, add_special_tokens=False)["input_ids"] for token in ids]
    assert Scorer.from_pretrained().engine.words(rendered).ids.tolist() == expected
