"""Made-up exports in real platforms' layouts. An expected text is the start of the review's."""

import csv
import datetime
import io
import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.reviews import open_reviews

EXPORTS = Path(__file__).with_name("exports")
HOLDS, ZIP = "Holds a 15 inch", "The zip jammed"
KETTLE_AND_BAG = ["kettle", "kettle", "bag", "bag"]
STARTS_IN_2021 = [datetime.date(2021, 3, 1), ...]
SCALES = {"booking_positive_negative.csv": 10, "hostaway_api.json": 10, "rating100.csv": 100}
RIGHT = {
    "api_google_new.json": {"text": ["Great park", "Noisy"], "rating": [5, 5]},
    "api_message_wrapper.json": {"text": ["Fine", "Bad"], "rating": [5, 1]},
    "api_products_reviews.json": {
        "product_id": list("1122"),
        "title": [""] * 4,
        "rating": [2, 5, 1, 5],
        "metadata": [{"title": "Kettle"}] * 2 + [{"title": "Bag"}] * 2,
    },
    "apify_places_nested.json": {
        "product_id": ["place-1", "place-1", "place-2"],
        "title": [""] * 3,
        "rating": [5, 4, 1],
        "helpful_votes": [3, 0, 1],
        "metadata": [{"title": "Made-up Bakery", "categoryName": "Bakery"}, ..., ...],
    },
    "apple_rss.json": {
        "text": ["Sync stops", "Search is", "Nice."],
        "rating": [2, 5, 4],
        "helpful_votes": [3, 0, 0],
        "unhelpful_votes": [1, 0, 1],
    },
    "bazaarvoice_api.json": {"text": [HOLDS, ZIP, "Nice."], "helpful_votes": [40, 1, 0], "unhelpful_votes": [0, 0, 0]},
    "booking_positive_negative.csv": {
        "text": ["Trams rattle the front rooms from five\nBreakfast runs", ...],
        "product_id": ["Made-up Inn", "Made-up Lodge"],
        "rating": [3.75, 5],
    },
    "brightdata_amazon.json": {"date": STARTS_IN_2021, "title": ["Stays dry", "Zip failed"], "rating": [5, 2]},
    "comments_count.csv": {"text": ["Good kettle", "Leaks"], "helpful_votes": [None, None]},
    "dates_without_years.csv": {"product_id": ["RV-1", "CM-2"] * 2, "date": [None] * 4},
    "enc_1251.csv": {"text": ["Отличный чайник", ...]},
    "german_header.csv": {
        "product_id": ["K-1", "K-1", "R-2", "R-2"],
        "rating": [5, 1, 4, 2],
        "helpful_votes": [4, 2, 0, 7],
    },
    "goodreads_export.csv": {"title": ["", ""], "rating": [4, None], "text": ["The first hundred", ""]},
    "google_maps_place_id.csv": {"product_id": ["place-1", "place-1", "place-2"], "rating": [5, 4, 1]},
    "headerless.csv": {"text": [ZIP, HOLDS, "Nice."], "rating": [2, 5, 4]},
    "hostaway_api.json": {"text": ["Fourth", "The pool", "The lock"], "rating": [None, 5, 2]},
    "ids_big.jsonl": {"product_id": ["12345678901234567890123", "12345678901234567890124"]},
    "korean_form.csv": {"text": ["무대가", "111"], "rating": [4, 3]},
    "labelled_ratings.csv": {"text": ["The lid", ..., ..., ...], "rating": [None, 5, 5, 4]},
    "merchant_feed_few_skus.xml": {"product_id": ["Made-up Kitaplık", "8680000000001", "Made-up Kitaplık", ...]},
    "merchant_feed.xml": {"product_id": ["BAG-1"] * 2, "rating": [5, 2], "metadata": [{"name": "Commuter bag"}] * 2},
    "merged_ids.xlsx": {"product_id": ["kettle"] * 3 + ["bag"] * 3},
    "okendo_blank_product_id.csv": {"product_id": ["bag-1", "bag-2"]},
    "opentable.csv": {"rating": [5, 2, 4]},
    "pages.jsonl": {"text": ["Good", "Bad"] * 2, "product_id": [""] * 4},
    "pandas_default.json": {"text": ["Good kettle", "Leaks"], "rating": [5, 1]},
    "parent_sku_partial.csv": {"product_id": ["K1", "B1", "T1", "T1"]},
    "parent_zero.csv": {"product_id": KETTLE_AND_BAG},
    "prod_rating.csv": {"rating": [1, 5]},
    "pros_cons_comment.csv": {"text": ["Boils fast in three minutes and handle stays cool\nShort cord", "ok"]},
    "rating0.csv": {"rating": [5, None]},
    "rating100.csv": {"rating": [5, 4, 1, None]},
    "steam_api.json": {"date": STARTS_IN_2021, "helpful_votes": [9, 0]},
    "strings_under_reviews.json": {"text": ["Sync stops", "Offline search", "Nice."]},
    "unknown_names.csv": {"product_id": KETTLE_AND_BAG, "rating": [5, 1, 4, 2], "helpful_votes": [4, 2, 0, 7]},
    "votes_K.csv": {"helpful_votes": [3, 1200, 40]},
    "votes_down_unknown.csv": {"helpful_votes": [10, 8], "unhelpful_votes": [90, 0]},
    "votes_float3.csv": {"helpful_votes": [3, 12, 0, 500]},
    "votes_people_of.csv": {"helpful_votes": [9, 8], "unhelpful_votes": [91, 0]},
    "wildberries_api.json": {
        "text": ["Закипает за три минуты\nТихий", "Протекает", ...],
        "product_id": ["Чайник", "Чайник", "Сумка"],
        "rating": [5, 1, 4],
    },
    "yotpo_api.json": {"text": [HOLDS, "Nice.", ZIP], "rating": [5, 5, 2], "unhelpful_votes": [0, 0, 1]},
}


ASKS = {
    "enc_utf8_one_bad_byte_first.csv": r"row 2: invalid utf-8 text\. --encoding",
    "hash_separated.csv": "seem to be separated by '#'",
    "lazada.json": "record 3: '10  hours ago' is not a date",
    "lazada_no_text.csv": "no column is recognised as the review's text",
    "letterboxd.csv": "--column product_id=Name",
}


def reviews_in(name):
    (file,) = open_reviews([EXPORTS / name], options=ReadOptions(rating_scale=SCALES.get(name, 5)))
    rows = [row for _, reviews in file.batches() for row in reviews.to_pylist()]
    return [row | {"metadata": {field["key"]: field["value"] for field in row["metadata"]}} for row in rows]


def sheets_of(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def output_rows(outcome):
    assert outcome.status == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


@pytest.mark.parametrize("name", RIGHT)
def test_each_export_gives_its_right_result(name):
    reviews = reviews_in(name)
    for column, cells in RIGHT[name].items():
        for review, cell in zip(reviews, cells, strict=True):
            found = review[column][: len(cell) or None] if column == "text" and cell is not ... else review[column]
            assert cell in (..., found), (column, review)


@pytest.mark.parametrize("name", ASKS)
def test_an_export_that_could_be_misread_asks(name):
    with pytest.raises(InputError, match=ASKS[name]):
        reviews_in(name)


def test_a_totals_row_is_kept_and_not_scored(r2hp):
    *reviews, total = output_rows(r2hp("rank", EXPORTS / "footer_total.csv"))
    assert (total["product_id"], total["helpful_votes"], total["helpfulness"], total["rank"]) == ("Total", "27", "", "")
    assert all(review["helpfulness"] for review in reviews)


def test_copies_blanks_and_the_rejected_row_come_last(r2hp):
    rows = [row for row in output_rows(r2hp("rank", EXPORTS / "repeats_and_blanks.csv")) if row["product_id"] == "A"]
    first = [row["review_id"] for row in sorted(rows, key=lambda row: int(row["rank"]))][:5]
    assert len({"5", "6", "7"} & set(first)) == 1
    assert not {"1", "2", "3", "4", "11"} & set(first)


def test_long_ids_are_written_back_digit_for_digit(r2hp, tmp_path):
    assert r2hp("score", EXPORTS / "ids_big.jsonl", "--output", tmp_path / "out.jsonl").status == 0
    for given, written in zip(
        *(path.read_text().splitlines() for path in (EXPORTS / "ids_big.jsonl", tmp_path / "out.jsonl")), strict=True
    ):
        assert all(str(json.loads(written)[key]) == str(cell) for key, cell in json.loads(given).items())


def test_writing_over_a_workbook_loses_no_sheet(r2hp, tmp_path):
    path = Path(shutil.copy(EXPORTS / "two_sheets_inplace.xlsx", tmp_path))
    before = sheets_of(path)
    assert r2hp("score", path, "--output", path).status == 0
    after = sheets_of(path)
    assert (list(after), after["Budget"]) == (["Reviews", "Budget"], before["Budget"])
    assert after["Reviews"][0] == ("text", "rating", "helpfulness")
