from concurrent.futures import ThreadPoolExecutor

import datasets
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from r2hp import InputError, Scorer, text_pairs

REVIEW = {"text": "The lid came loose after 3 weeks.", "title": "Loose lid", "rating": 2}
PRODUCT = {"title": "Kettle", "description": "A kettle with a sturdy lid."}
MARKED_UP = st.lists(st.sampled_from(["a", " ", "\n", "<br>", "<b>", "&amp;", "<3", "é", "None"])).map("".join)
AWKWARD = ["", "   \n", "😀😀", "[SEP]", "zqxj ЖЖЖ", "\x00", "word " * 50_000]


@pytest.fixture(scope="module", params=["trained", "bundled"])
def any_scorer(request, scorer):
    return scorer if request.param == "trained" else Scorer.from_pretrained()


def test_a_score_does_not_depend_on_its_batch(any_scorer):
    reviews = [REVIEW, "The zip is about 9 cm. " * 500, *AWKWARD, REVIEW]
    products = [PRODUCT, {f"key {n}": REVIEW["text"] for n in range(40)}, *[None] * len(AWKWARD), {"x": "The lid"}]
    alone = [any_scorer.score([review], [product])[0] for review, product in zip(reviews, products, strict=True)]
    np.testing.assert_allclose(any_scorer.score(reviews, products), alone, atol=1e-5)
    np.testing.assert_allclose(any_scorer.score(reviews[::-1], products[::-1])[::-1], alone, atol=1e-5)


@pytest.mark.parametrize("product", [None, {}, {"": ""}, {f"key {n}": f"value {n}" for n in range(500)}])
def test_awkward_input_gives_finite_scores(any_scorer, product):
    scores = any_scorer.score(AWKWARD, product)
    assert scores.shape == (len(AWKWARD),)
    assert ((scores > 0) & (scores < 1)).all()


def test_rating_title_and_product_are_each_read(any_scorer):
    variants = [REVIEW, REVIEW | {"rating": None}, REVIEW | {"title": ""}]
    # Only approval reads the general model's rating, and only helpfulness its product.
    read = [np.r_[score(variants, PRODUCT), score([REVIEW])] for score in (any_scorer.score, any_scorer.approval)]
    assert len(set(zip(*read, strict=True))) == 4


def test_votes_and_dates_are_never_read(scorer):
    extra = {"helpful_votes": 90, "unhelpful_votes": "many", "date": "soon", "product_helpful_votes": 3}
    assert scorer.score([REVIEW | extra]) == scorer.score([REVIEW])


def test_key_order_and_markup_change_nothing(scorer):
    marked = REVIEW | {"text": "<p>The lid came <b>loose</b> after&nbsp;3 weeks.</p>"}
    assert scorer.score([marked], dict(reversed(PRODUCT.items()))) == scorer.score([REVIEW], PRODUCT)


def test_every_kind_of_table_scores_alike(scorer, write):
    rows = [REVIEW | {"product_id": "p"}, {"text": "Great.", "title": None, "rating": None, "product_id": "p"}]
    expected = scorer.score(rows, PRODUCT)
    frame = pd.DataFrame(rows)
    for table in (frame, datasets.Dataset.from_list(rows), iter(rows), write(frame.to_csv(index=False))):
        np.testing.assert_array_equal(scorer.score(table, PRODUCT), expected)
    np.testing.assert_array_equal(scorer.score(frame, products=pd.DataFrame([PRODUCT | {"id": "p"}])), expected)
    np.testing.assert_array_equal(scorer.score([row | {"product": PRODUCT} for row in rows]), expected)
    np.testing.assert_array_equal(scorer.score(frame["text"]), scorer.score([row["text"] for row in rows]))


@given(
    st.lists(
        st.fixed_dictionaries(
            {"text": MARKED_UP},
            optional={"title": MARKED_UP | st.none(), "rating": st.sampled_from([None, 1, 2.5, 4.4, 5.0])},
        ),
        min_size=1,
        max_size=4,
    )
)
def test_plain_reviews_skip_the_readers_and_come_out_the_same(reviews):
    assert text_pairs(reviews, PRODUCT) == text_pairs(iter(reviews), PRODUCT)


def test_threads_share_a_scorer():
    reviews = [[f"Word{thread}x{n} and the lid. " * (n % 9) for n in range(3 + 40 * thread)] for thread in range(8)]
    expected = [Scorer.from_pretrained().score(each, PRODUCT) for each in reviews]
    shared = Scorer.from_pretrained(threads=2)
    with ThreadPoolExecutor(8) as pool:
        scores = list(pool.map(lambda each: shared.score(each, PRODUCT), reviews * 5))
    np.testing.assert_array_equal(np.concatenate(scores), np.concatenate(expected * 5))


def test_numpy_scalars_are_read_as_numbers(scorer):
    assert scorer.score([REVIEW | {"rating": np.float64(4.5)}]) == scorer.score([REVIEW | {"rating": 4.5}])


def test_no_reviews_give_no_scores(scorer):
    assert scorer.score([]).shape == (0,)
    assert scorer.rank([]) == []


@pytest.mark.parametrize(
    ("reviews", "product", "message"),
    [
        ("Great.", None, "list of reviews"),
        (["Great.", 5], None, "item 2: expected"),
        ([{"comment": "Great.", "body": "Bad."}], None, "could each be the text"),
        ([{"text": "Great.", "rating": 9}], None, "item 1: the rating 9 is outside 1 to 5"),
        (["Great."], [PRODUCT, PRODUCT], "2 products for 1 reviews"),
    ],
)
def test_bad_calls_say_what_is_wrong(scorer, reviews, product, message):
    with pytest.raises(InputError, match=message):
        scorer.score(reviews, product)
