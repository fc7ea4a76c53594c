"""Reviews and products as programs hold them."""

import pickle

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from r2hp import InputError, Scorer, text_pairs

REVIEWS = [{"review": "Boils a litre in three minutes.", "stars": 5}, {"review": "It leaks.", "stars": None}]
PAIRS = ["[stars=5] Boils a litre in three minutes.", "It leaks."]
KETTLE = {"product_id": "k1", "product_name": "Kettle", "brand": "Acme", "average_rating": 4.5}
MISSING = [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s")]


def texts(reviews):
    return [pair["text"] for pair in text_pairs(reviews)]


def products(product):
    return [pair["text_pair"] for pair in text_pairs(["A", "B"], product)]


@pytest.mark.parametrize(
    "reviews",
    [
        pd.DataFrame(REVIEWS),
        pd.DataFrame(REVIEWS).convert_dtypes(),
        pd.DataFrame(REVIEWS).astype({"review": "category"}),
        pd.DataFrame(REVIEWS).convert_dtypes().to_dict("records"),
        list(pd.DataFrame(REVIEWS).itertuples()),
        [row for _, row in pd.DataFrame(REVIEWS).iterrows()],
        pl.DataFrame(REVIEWS),
        pl.LazyFrame(REVIEWS),
        pa.RecordBatch.from_pylist(REVIEWS),
        datasets.Dataset.from_list(REVIEWS),
        datasets.Dataset.from_list(REVIEWS).to_iterable_dataset(),
        datasets.Dataset.from_list(REVIEWS)[:],
        [REVIEWS[0], REVIEWS[1]["review"]],
        iter(REVIEWS),
    ],
    ids=lambda reviews: type(reviews).__name__,
)
def test_every_kind_of_table_reads_alike(reviews):
    assert texts(reviews) == PAIRS


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series, pa.array, lambda cells: np.array(cells, object)])
def test_a_column_of_texts_may_have_blanks(column):
    assert texts(column(["Fine.", None])) == ["Fine.", ""]


@pytest.mark.parametrize("missing", MISSING, ids=repr)
def test_a_missing_value_is_missing_everywhere(missing):
    assert texts([missing, {"text": "A", "title": missing, "rating": missing}, {"text": missing}]) == ["", "A", ""]
    assert products({"title": missing, "tags": ["a", missing], "size": {"litres": missing}}) == ["tags: a"] * 2
    assert products([missing, "Kettle"]) == ["", "title: Kettle"]
    assert products(missing) == ["", ""]


def test_half_of_an_emoji_is_replaced():
    for reviews in (["Good \ud83d"], [{"body": "Good \ud83d"}], pd.DataFrame({"text": ["Good \ud83d"]}, dtype=object)):
        assert texts(reviews) == ["Good \ufffd"]
    assert products([{"title": "K\ud83d"}, {}]) == ["title: K\ufffd", ""]


def test_a_products_keys_do_not_depend_on_where_it_came_from(scorer, write):
    expected = ["brand: Acme\nname: Kettle"] * 2
    frame = pd.DataFrame([KETTLE])
    for product in (KETTLE, frame, frame.iloc[0], pl.DataFrame([KETTLE]), pd.Series([KETTLE] * 2)):
        assert products(product) == expected
    assert products(pd.DataFrame([KETTLE] * 2).to_dict("list")) == expected
    assert [pair["text_pair"] for pair in text_pairs([KETTLE | {"text": text} for text in "AB"])] == expected
    joined = scorer.score([{"text": "A", "product_id": "k1"}], products=write(frame.to_csv(index=False)))
    assert joined == scorer.score(["A"], KETTLE)


def test_a_table_of_products_that_may_be_in_any_order_is_refused():
    with pytest.raises(InputError, match=r"a table of 2 products.*`products`"):
        products(pd.DataFrame([KETTLE] * 2))
    with pytest.raises(InputError, match="may be one product or many"):
        products(pd.Series(["Kettle", "Bag"], ["first", "second"]))


def test_a_scorer_can_be_pickled_for_other_processes():
    scorer, reviews = Scorer.from_pretrained(device="cpu"), datasets.Dataset.from_list(REVIEWS * 4)
    before = pickle.dumps(scorer)
    expected = scorer.score(reviews)
    assert pickle.loads(before).score(reviews).tolist() == expected.tolist()
    scored = reviews.map(lambda batch: {"score": scorer.score(batch)}, batched=True, num_proc=2)
    assert scored["score"][:] == pytest.approx(expected, abs=1e-5)
