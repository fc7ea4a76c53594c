import datetime
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_scripts import InputError, ReadOptions, read_reviews
from dataset_scripts.markup import plain_text


def first(record, *others, products=None, **options):
    row = read_reviews([record, *others], products, ReadOptions(**options))[0].to_pylist()[0]
    return row | {"metadata": {field["key"]: field["value"] for field in row["metadata"]}}


@pytest.mark.parametrize(
    "names",
    [
        ("text", "title", "rating", "product_id"),
        ("Review Body", "Review Headline", "Star Rating", "SKU"),
        ("reviews.text", "reviews.title", "reviews.rating", "asins"),
        ("REVIEW_CONTENT", "REVIEW_TITLE", "REVIEW_SCORE", "PRODUCT_HANDLE"),
        ("review/text", "review/summary", "review/score", "product/productId"),
        ("customerReview", "subject", "userRating", "itemId"),
        ("rv_body", "rv_title", "rv_stars", "rv_product_id"),
    ],
)
def test_usual_spellings_are_recognised(names):
    row = first(
        dict(zip(names, ("Words", "Heading", "4", "p1"), strict=True)) | {"user_id": "u", "reply_text": "Thanks"}
    )
    assert [row[role] for role in ("text", "title", "rating", "product_id")] == ["Words", "Heading", 4, "p1"]
    assert (row["review_id"], row["metadata"]) == ("the list-1", {})


@pytest.mark.parametrize(
    ("cells", "votes"),
    [
        ({"Thumbs Up": 3, "Thumbs Down": 1}, (3, 1, None)),
        ({"helpful": "3", "total_votes": "4.0"}, (3, 1, None)),
        ({"helpful": 3, "votes": 4}, (3, 1, None)),
        ({"helpful": [3, 4]}, (3, 1, None)),
        ({"helpfulness": "3/4"}, (3, 1, None)),
        ({"helpful": "3 of 4 people found this helpful"}, (3, 1, None)),
        ({"votes": {"up": 3, "down": 1}}, (3, 1, None)),
        ({"votes": "{'funny': 1, 'useful': 3, 'cool': 1}"}, (3, None, 2)),
        ({"helpful": "1.2E+03"}, (1200, None, None)),
        ({"helpful": 3, "helpfulness": 0.625}, (3, None, None)),
        ({"helpful": "1,2 Tsd."}, (1200, None, None)),
        ({"点赞": "1.2万"}, (12000, None, None)),
        ({"helpful": "Eine Person fand diese Informationen hilfreich"}, (1, None, None)),
        ({"helpful": "3 von 4 Kunden fanden dies hilfreich"}, (3, 1, None)),
        ({"helpful": "4人中3人が参考になった"}, (3, 1, None)),
        ({"helpful": "Helpful (3)"}, (3, None, None)),
        ({"helpful": "3.000"}, (3000, None, None)),
        ({"vote": "1,234"}, (1234, None, None)),
        ({"likes": "", "dislikes": None}, (0, 0, None)),
        ({}, (None, None, None)),
    ],
)
def test_votes(cells, votes):
    row = first({"text": "A"} | cells)
    assert (row["helpful_votes"], row["unhelpful_votes"], row["other_votes"]) == votes
    assert row["corpus"] == ("yelp" if votes[2] else None)


@pytest.mark.parametrize(
    "cell",
    [
        4,
        4.0,
        " 4 ",
        "4,0",
        "4.0E+00",
        "4 stars",
        "4/5",
        "8/10",
        "4.0 out of 5 stars",
        "★★★★☆",
        "4,0 von 5 Sternen",
        "5つ星のうち4.0",
        "80%",
        "FOUR",
        "Rated 4",
    ],
)
def test_ratings(cell):
    assert first({"text": "A", "rating": cell})["rating"] == 4


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25", "2024-03-25T23:10:00-08:00", "2024/3/25", "20240325", "3/25/2024", "25/03/24 14:00"),
        *("25.03.2024", "03 25, 2024", "March 25, 2024", "25-Mar-24", "Mon, 25 Mar 2024 10:00:00 GMT"),
        *("25. März 2024", "Commenté en France le 25 mars 2024", "25 марта 2024", "2024年3月25日"),
        *(1711368000, 1711368000123, 1711368000.5, 45376, datetime.datetime(2024, 3, 25, 9)),
    ],
)
def test_dates(cell):
    assert first({"text": "A", "date": cell})["date"] == datetime.date(2024, 3, 25)


def test_half_a_star_counts_as_one():
    assert [first({"text": "A", "rating": cell})["rating"] for cell in (0.5, "★★★½", 4.5)] == [1, 3.5, 4.5]


def test_month_first_wins_over_dots():
    review = {"text": "A", "date": "01.02.2024"}
    assert [first(review, day_first=order)["date"].month for order in (None, False)] == [2, 1]


def test_an_ambiguous_date_is_settled_by_its_column_or_an_option():
    review = {"text": "A", "date": "01/02/2024"}
    with pytest.raises(InputError, match=r"item 1: the date 01/02/2024 is ambiguous. Pass --day-first"):
        first(review)
    assert first(review, day_first=False)["date"] == datetime.date(2024, 1, 2)
    assert first(*[review] * 10_001, {"text": "B", "date": "13/02/2024"})["date"] == datetime.date(2024, 2, 1)


@pytest.mark.parametrize(
    ("record", "cause"),
    [({"Freitextfeld": "A", "Note": 3}, "no column is recognised"), ({"body": "A", "comment": "B"}, "could each be")],
)
def test_an_open_question_lists_the_columns_and_the_flag(record, cause):
    with pytest.raises(InputError, match=cause) as error:
        first(record)
    assert all(repr(name) in str(error.value) for name in record)
    assert "--column text=COLUMN" in str(error.value)
    assert first(record, columns={"text": next(iter(record)).upper()})["text"] == "A"


def test_a_column_that_only_shares_a_name_is_left_unused(caplog):
    assert first({"text": "A", "rating": "PG-13"})["rating"] is None
    assert "'rating' holds no rating, so it is left unused" in caplog.text
    assert first({"text": "A", "rating": "PG-13", "stars": 3})["rating"] == 3
    assert first({"text": "A", "rating": 87}, columns={"rating": ""})["rating"] is None


def test_only_product_columns_of_a_joined_file_become_metadata():
    about_product = {"Product Name": "Kettle", "brand": "Acme", "price": 19.5}
    about_review = {"name": "Ann", "email": "a@example.com", "product_rating": 4, "product_helpful_votes": 9}
    about_review |= {"product_review_date": "2024-01-01", "product_url": "x", "verified": True, "ingredients": 5}
    row = first({"text": "A", "product_id": "p"} | about_product | about_review)
    assert row["metadata"] == {"Name": "Kettle", "brand": "Acme", "price": "19.5"}
    assert first({"text": "A", "Farbe": "rot"} | about_product, columns={"metadata": "Farbe"})["metadata"] == {
        "Farbe": "rot"
    }


@pytest.mark.parametrize("column", ["product", "metadata"])
def test_a_nested_product_is_read_without_its_statistics(column):
    product = {"id": "p", "title": "Kettle", "size": {"litres": 2}, "review_count": 9}
    assert first({"text": "A", "product_id": "p", column: product})["metadata"] == {
        "title": "Kettle",
        "size.litres": "2",
    }


def test_products_join_by_id_and_are_counted(write, caplog):
    products = write("Catalogue\nSKU;Name;Colour;Average Rating\n007;Kettle;red;4,1\n8;Tent;;3\n", "products.csv")
    row = first({"text": "A", "sku": "007"}, {"text": "B", "sku": "7"}, products=products)
    assert row["metadata"] == {"Name": "Kettle", "Colour": "red"}
    assert "1 of 2 reviews found their product" in caplog.text
    with pytest.raises(InputError, match=r"none of the 1 reviews found its product.*'9'.*'007'"):
        first({"text": "A", "sku": "9"}, products=products)
    with pytest.raises(InputError, match="--column product_id=COLUMN"):
        first({"text": "A"}, products=products)


def test_a_key_that_first_appears_late_is_read(write):
    lines = [json.dumps({"text": f"Review {number}"}) for number in range(10_001)] + ['{"text": "Last", "stars": 2}']
    assert read_reviews(write("\n".join(lines), "reviews.jsonl"))[0]["rating"][-1].as_py() == 2


def test_markup_is_resolved_and_text_is_left_alone():
    assert plain_text('A<BR>b &amp;quot;c&#34; <a href="x">d</a>') == 'A\nb "c" d'
    for text in (
        "I <3 it, a<b and c>d",
        "R&D &notice",
        "<script>alert(1)</script>",
        "Its <table> chapter",
        "Use a <br> tag",
    ):
        assert plain_text(text) == text


@given(st.lists(st.sampled_from(["<br>", "&lt;", "b", ">", "&amp;", "amp;", "<", "/", " "]), max_size=5).map("".join))
def test_preparing_a_prepared_text_changes_nothing(text):
    assert plain_text(plain_text(text)) == plain_text(text)
