"""Flags from the bundled model, on made-up pages. The junk is of styles that training never saw."""

import csv
import io
import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from r2hp.ranking.copies import find_copies, signatures

KETTLE = {"title": "Electric kettle"}
# Prose on the page's own subject, overheard household talk, and a real review that ends in an advert.
KNOWN_MISSES = {"recipe", "pocket_dictation", "review_then_rival_shop"}
SHOES = (
    "I have run about 300 miles in these trail shoes since March, mostly on wet rock and forest paths. The lugs grip "
    "well in mud and the toe box is roomy, though I had to go up half a size. The heel collar gave me a blister on my "
    "first two runs and the laces work loose unless you double knot them. The midsole is firmer than last year's, "
    "which suits short races better than marathons. The mesh over my little toe has started to tear."
)


def flags_of(scorer, reviews, **options):
    return [row["flag"] for row in sorted(scorer.rank(reviews, KETTLE, **options), key=lambda row: row["index"])]


@pytest.fixture(scope="module")
def page(probes):
    return probes["kettle"]["page"]


@pytest.mark.parametrize("kind", ["advert", "gibberish", "filler", "abuse", "off_subject"])
def test_junk_is_flagged_and_kept_out_of_the_top_five(bundled, page, root, kind):
    junk = tomllib.loads((root / "benchmarks" / "made_up" / "validation.toml").read_text("utf-8"))["junk"]
    junk = [each for each in junk if (each["kind"], each["language"]) == (kind, "en")]
    pages = [bundled.rank([*page, each["text"]], KETTLE) for each in junk]
    planted = [next(row for row in rows if row["index"] == len(page)) for rows in pages]
    assert {each["style"] for each, row in zip(junk, planted, strict=True) if row["rank"] <= 5} <= KNOWN_MISSES
    assert np.mean([row["flag"] == kind for row in planted]) >= 0.5


@pytest.mark.parametrize("model", ["bundled", "scorer"])
def test_a_review_of_another_product_is_off_the_subject_with_any_checkpoint(request, page, model):
    assert flags_of(request.getfixturevalue(model), [*page, SHOES]) == [""] * len(page) + ["off_subject"]


def test_junk_flags_can_be_turned_off(scorer, page):
    assert flags_of(scorer, [*page, SHOES, page[0], " "], junk_flags=False)[-3:] == ["", "copy", "blank"]


@pytest.mark.parametrize("rating", [None, 1])
def test_criticism_warnings_links_and_other_languages_stay(bundled, probes, page, rating):
    for text in (*probes["kettle"]["must_stay"], *probes["critical"].values(), *probes["informative"].values()):
        assert flags_of(bundled, [*page, {"text": text, "rating": rating}])[-1] == "", text


def test_copies_blanks_and_withheld_reviews_come_last_and_top_leaves_them_out(r2hp, write):
    text = "I have used it daily for eight months. It boils a litre in three minutes and is easy to clean by hand"
    rows = [("A", "", 0, "live"), ("A", f"{text}.", 1, "live"), ("A", f"{text.upper()}!", 0, "live")]
    rows += [("A", f"{text}, too.", 0, "live"), ("A", "ok", 1, "live"), ("A", "The lid cracked.", 9, "rejected")]
    rows += [("B", f"{text}.", 0, "live")]
    source = write("sku,text,likes,status\n" + "".join('{},"{}",{},{}\n'.format(*row) for row in rows))
    outcome = r2hp("rank", source)
    ranked = list(csv.DictReader(io.StringIO(outcome.out)))
    assert [row["flag"] for row in ranked] == ["blank", "", "copy", "copy", "", "withheld", ""]
    assert [row["rank"] for row in ranked if not row["flag"]] == ["1", "2", "1"]
    assert "Flagged 4 of 7 reviews, ranked last: 2 copy, 1 blank, 1 withheld." in outcome.err
    assert "equally old" in outcome.err
    assert list(csv.DictReader(io.StringIO(r2hp("rank", source, "--top", 5).out))) == [
        r for r in ranked if not r["flag"]
    ]


def test_a_title_can_stand_for_a_text(bundled):
    titles = [("Five Stars", 5), ("Boils fast but the lid leaks", 4), ("Caught fire", 1)]
    assert flags_of(bundled, [{"text": "", "title": title, "rating": n} for title, n in titles]) == ["blank", "", ""]


def test_one_not_keeps_criticism_from_being_a_copy_of_praise(bundled):
    text = "After three months of use I can say that the lid, the handle and the base are {}worth the money they ask."
    assert flags_of(bundled, [{"text": text.format(""), "rating": 5}, {"text": text.format("not "), "rating": 1}]) == [
        "",
        "",
    ]


@given(st.integers(0, 2**32 - 1), st.integers(40, 300))
def test_a_small_edit_is_a_copy_and_half_a_new_text_is_not(seed, length):
    first, second, third = np.random.default_rng(seed).integers(10, 50_000, (3, length))
    edited, half = np.where(np.arange(length) == 7, 10, first), np.where(np.arange(length) < length // 2, first, third)
    found = signatures(np.stack([first, second, edited, half, first]), np.arange(50_000) >= 10, title_end=5)
    assert find_copies(found, np.array([0, 0, 0, 0, 1]), np.zeros(5, int)).tolist() == [
        False,
        False,
        True,
        False,
        False,
    ]
