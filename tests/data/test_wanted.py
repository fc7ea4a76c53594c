"""What ranking asks of a file beyond the review table."""

import datetime

import pyarrow as pa
import pytest

from dataset_scripts import InputError, ReadOptions, read_reviews
from dataset_scripts.reviews import open_reviews
from dataset_scripts.switches import true_or_positive
from dataset_scripts.wanted import TABLE_ROLES, WITHHELD, Dates, Wanted, extra_column


def column(source, name, wanted, **options):
    (file,) = open_reviews([source], None, ReadOptions(**options), wanted)
    return [cell for _, reviews in file.batches() for cell in reviews[name].to_pylist()]


def reviews_with(name, cells):
    return [{"text": f"Review number {at}", name: cell} for at, cell in enumerate(cells)]


@pytest.mark.parametrize(
    ("name", "cells", "withheld"),
    [
        ("status", ["published", "Rejected", "pending", ""], [False, True, True, False]),
        ("ModerationStatus", ["APPROVED", "NOT_APPROVED"], [False, True]),
        ("Statut", ["publié", "en attente"], [False, True]),
        ("is_spam", [False, True], [False, True]),
        ("published", ["true", "false"], [False, True]),
        ("comment_approved", ["1", "0", "spam"], [False, True, True]),
        ("hidden", ["no", "yes"], [False, True]),
        ("state", ["NV", "OK", "AZ"], [False] * 3),
        ("published", ["2024-01-01", "2024-01-02"], [False] * 2),
        ("order_status", ["pending", "shipped"], [False] * 2),
        ("status", [1, 1], [False] * 2),
        ("validate", [1, 0], [False, True]),
        ("nAktiv", [1, 0], [False, True]),
        ("Situação", ["Aprovado", "Aguardando aprovação"], [False, True]),
        ("Onay Durumu", ["Onaylandı", "Onay Bekliyor"], [False, True]),
        ("전시상태", ["정상", "블라인드"], [False, True]),
        ("الحالة", ["منشور", "غير منشور"], [False, True]),
    ],
)
def test_a_moderation_column_is_confirmed_by_its_cells(name, cells, withheld):
    assert column(reviews_with(name, cells), WITHHELD, Wanted([WITHHELD])) == withheld


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("status", [1, 0]),
        ("status_id", [1, 2]),
        ("approved", [1, -1]),
        ("status", ["published", "zxq"]),
        ("zxq", ["approved", "rejected"]),
    ],
)
def test_verdicts_in_doubt_are_asked_about(name, cells):
    reviews, wanted = reviews_with(name, cells), Wanted([WITHHELD])
    with pytest.raises(InputError, match=f"withhold '{cells[1]}' with --column withheld={name}"):
        column(reviews, WITHHELD, wanted)
    assert column(reviews, WITHHELD, wanted, columns={WITHHELD: name}) == [False, True]
    assert column(reviews, WITHHELD, wanted, columns={WITHHELD: ""}) == [False, False]


def test_verdicts_that_are_all_unknown_never_withhold_every_review():
    reviews, wanted = reviews_with("status", ["A", "D"]), Wanted([WITHHELD])
    with pytest.raises(InputError, match="change its cells"):
        column(reviews, WITHHELD, wanted)
    with pytest.raises(InputError, match="no cell that shows a review"):
        column(reviews, WITHHELD, wanted, columns={WITHHELD: "status"})


def test_a_moderation_column_can_be_named_or_left_unused():
    wanted = Wanted([WITHHELD])
    assert column(reviews_with("Sperre", ["ja", "nein"]), WITHHELD, wanted, columns={WITHHELD: "sperre"}) == [1, 0]
    assert column(reviews_with("status", ["spam"]), WITHHELD, wanted, columns={WITHHELD: ""}) == [False]


def test_further_columns_come_as_text():
    reviews = reviews_with("Photo Count", [3, None])
    assert column(reviews, extra_column("photo_count"), Wanted(extra=["photo_count"])) == ["3", None]
    with pytest.raises(InputError, match=r"there is no column 'photos'.*'Photo Count'"):
        column(reviews, "text", Wanted(extra=["photos"]))


def test_true_or_above_zero():
    yes = ["True", "yes", "Y", "1", "3", "0.5", "ja", "Да", '["a.jpg"]', "https://a.example/b", "Verified Purchase"]
    no = [None, "", "false", "No", "0", "0.0", "-1", "nein", "нет", "[]", "['']", "n/a", "Not verified", "unverified"]
    assert true_or_positive(pa.chunked_array([yes, no])).tolist() == [True] * len(yes) + [False] * len(no)


@pytest.mark.parametrize(
    ("dates", "cause"), [(["01/02/2024", "03/04/2024"], "--day-first"), (["2024-01-02", "soon"], "item 2: 'soon'")]
)
def test_lenient_dates_are_all_read_or_all_null(caplog, dates, cause):
    lenient = Wanted(["date"], Dates.LENIENT)
    assert column(reviews_with("date", dates), "date", lenient) == [None, None]
    assert caplog.text.count(cause) == 1
    assert column(reviews_with("date", ["2024-01-02"]), "date", lenient) == [datetime.date(2024, 1, 2)]
    with pytest.raises(InputError, match=cause):
        column(reviews_with("date", dates), "date", Wanted(["date"], Dates.REQUIRED))


def test_required_dates_must_be_there():
    with pytest.raises(InputError, match="--half-life needs dates"):
        column(["Fine"], "date", Wanted(["date"], Dates.REQUIRED))


@pytest.mark.parametrize("footer", ["Total,,12,6", "Summe:,,4.0,6", ",合计,12,6", ",,12,6", "Grand Total,3,12"])
def test_a_totals_row_is_no_review(write, footer):
    path = write(f"product_id,text,rating,helpful\na,Good,5,1\na,Fine,4,2\nColgate Total,,3,3\n{footer}\n")
    (file,) = open_reviews([path], wanted=Wanted(TABLE_ROLES))
    assert [rows.unreadable for rows, _ in file.batches()] == [{3}]
    assert read_reviews(path)[1].dropped["a row of totals"] == 1
