"""Input past a limit is refused quickly, and no input ends in anything but a result or an InputError."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from dataset_scripts import InputError, prepare, read_reviews
from dataset_scripts.cells.dates import parse_date
from dataset_scripts.cells.ratings import parse_rating
from dataset_scripts.cells.votes import parse_count, parse_votes
from dataset_scripts.flattening import METADATA_KEYS, NESTING
from dataset_scripts.limits import REVIEW_CHARACTERS
from dataset_scripts.products.column import FLATTENER

MEGABYTE = 1 << 20
CAPPED = """
import resource, sys
from r2hp.cli import main
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
main(["prepare", *sys.argv[1:]])
"""


def endless(start, filler):
    """Two gigabytes once unpacked. Gzip members may be joined end to end."""
    return gzip.compress(start) + gzip.compress(filler * (8 * MEGABYTE // len(filler))) * 256


def workbook(cells):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for (row, column), text in {(0, 0): "text", **cells}.items():
            sheet.write_string(row, column, text)
    return file.getvalue()


def padded_workbook():
    with zipfile.ZipFile(file := io.BytesIO(workbook({})), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/padding.xml", "")
        book.filelist[-1].file_size = 1 << 31
    return file.getvalue()


def nested(depth):
    return '{"a":' * depth + '"x"' + "}" * depth


def wide(keys):
    return json.dumps({"text": "Fine.", "product": {f"key {n}": "x" for n in range(keys)}})


FIRST = '{"text": "Fine."}\n'
TOO_MUCH = {
    "a CSV line": (lambda: endless(b"text\nFine.\n", b"a"), "line 3: over the limit of 16,777,216 characters"),
    "a CSV cell": (lambda: endless(b'id,text\n1,"', b"a" * 9_999 + b"\n"), "row 2: a cell is over the limit"),
    "a JSON line": (lambda: endless(FIRST.encode() * 2 + b'{"text": "', b"a"), "line 3: over the limit"),
    "a JSON document": (lambda: endless(b'{"reviews": [', FIRST.strip().encode() + b","), "must be read whole"),
    "an XML document": (lambda: endless(b"<reviews>", b"<a/>"), "must be read whole"),
    "a review": (lambda: "text\n" + "好" * (REVIEW_CHARACTERS + 1), "row 2: the text is over the limit"),
    "a product": (lambda: "text,description\nFine.," + "好" * 10**6, "row 2: a product's metadata is over the limit"),
    "columns": (lambda: ",".join(["text", *map(str, range(20_000))]), "row 1: over the limit of 16,384 columns"),
    "keys": (lambda: f"{FIRST}{wide(METADATA_KEYS + 1)}\n", "line 2: a product has 1,001 metadata keys"),
    "nesting": (lambda: f'{FIRST}{{"text": "A", "x": {nested(300)}}}\n', "line 2: it is nested more than 32"),
    "endless nesting": (lambda: f'{FIRST}{{"text": "A", "x": {nested(99_999)}}}\n', "line 2: it is nested more"),
    "a far cell": (lambda: workbook({(1_048_575, 16_383): "x"}), "over 20,000,000 cells"),
    "a shared text": (lambda: workbook({(row, 0): "x" * 32_000 for row in range(1, 40_000)}), "1,073,741,824 bytes"),
    "a workbook's part": (padded_workbook, "expands to over 1,073,741,824 bytes"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_too_much_is_refused_within_a_gigabyte_and_a_few_seconds(write, tmp_path, case):
    make, message = TOO_MUCH[case]
    command = [sys.executable, "-c", CAPPED, write(make(), "reviews.data"), "--output", tmp_path / "out.parquet"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr[-999:]


def test_input_at_the_limits_is_read(write):
    deep = f'{{"text": "Deep.", "product": {nested(NESTING - 2)}}}'
    slow_markup = json.dumps({"text": ("<a b=" + " " * (MEGABYTE // 2)).ljust(REVIEW_CHARACTERS, "&")})
    table, _ = read_reviews(write("\n".join([wide(METADATA_KEYS), deep, slow_markup, ""]), "reviews.jsonl"))
    assert list(map(len, table["metadata"].to_pylist())) == [METADATA_KEYS, 1, 0]


def test_a_long_description_is_held_once(write, tmp_path):
    description = "steel " * 40_000 + "kettle"
    products = [{"id": "k", "description": description}, {"id": "b", "description": "A bag"}]
    reviews = [{"text": f"Review {at}", "product_id": "kb"[at % 2]} for at in range(2_000)]
    prepare(reviews, tmp_path / "prepared.parquet", products)
    for table, _ in (read_reviews(reviews, products), read_reviews(tmp_path / "prepared.parquet")):
        assert table.get_total_buffer_size() < 2 * MEGABYTE  # a copy for each review would be 240
        for rows in (table.slice(1_998), read_reviews(table.slice(1_998))[0]):
            assert [fields[0]["value"] for fields in rows["metadata"].to_pylist()] == [description, "A bag"]


def test_a_product_file_names_the_row_that_is_too_deep(write):
    products = write(f'id,title,details\n1,Kettle,\n2,Tent,"{nested(40).replace(chr(34), chr(39))}"\n', "products.csv")
    with pytest.raises(InputError, match=r"products\.csv, row 3: it is nested"):
        read_reviews(write("product_id,text\n2,Fine.\n"), products)


SAMPLES = [
    b"product_id;Text;Stars;Helpful;Date;product\r\n"
    b'7;"Fine; ""good"".";4,0;3 of 4;01/13/2020;{\'a\': [1]}\r\n8;Bad;1;;;\r\n',
    b'{"asin": "1", "reviewText": "A<br>", "helpful": [1, 2], "overall": 5.0, "unixReviewTime": 1300000000}\n' * 2,
    b'{"reviews": [{"text": "A", "votes": {"useful": 1, "funny": 0, "cool": 0}, "product": {"a": {"b": 1}}}]}',
    b'text\tup\tdown\tsplit\nA "b\t1\t2\ttrain\nB\t0\t0\tdev\n',
]
SPLINTERS = st.binary(max_size=3) | st.sampled_from(
    [*(bytes([mark]) for mark in b"\"'{}[],;:\t\n\r\\-.0"), b"null", b"1e999", b"9" * 30, b"\\ud800", b"\xff", b"{}"]
)


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 999), st.integers(0, 4), SPLINTERS), max_size=4))
def test_a_mangled_file_is_read_or_refused(tmp_path, sample, edits):
    for place, cut, splinter in edits:
        sample = sample[: place % len(sample)] + splinter + sample[place % len(sample) + cut :]
    (tmp_path / "reviews").write_bytes(sample)
    try:
        table, summary = read_reviews(tmp_path / "reviews")
    except InputError as error:
        assert edits
        assert str(tmp_path / "reviews") in str(error)
    else:
        table.validate(full=True)
        assert summary.read == len(table) + summary.dropped.total()


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*"0159 .,/-:+e[](){}'★٣²", " of ", "May", "T", "2020", "9" * 20]), max_size=9).map(
        "".join
    )
)
def test_a_cell_gives_a_sane_value_or_a_value_error(cell):
    with suppress(ValueError):
        assert 1 <= (parse_rating(cell) or 1) <= 5
    with suppress(ValueError):
        assert 0 <= parse_count(cell) == parse_votes(cell).helpful < 2**31
    with suppress(ValueError):
        assert parse_date(cell, lambda: True).isoformat()
    assert all(isinstance(value, str) and value for _, value in FLATTENER.product(cell))
