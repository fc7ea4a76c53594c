"""One made-up table, saved in the ways that people save it."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import subprocess
import sys
import tarfile
import zipfile
from xml.sax.saxutils import escape

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from dataset_scripts import InputError, ReadOptions, read_reviews

HEADER = ["product_id", "product_title", "title", "text", "rating", "date", "helpful_votes", "total_votes"]
ROWS = [
    ["0972683275", "Café press", "Très bon", 'It\u2019s "fine", really;\nmostly – €5.', 4.5, "2024-03-02", 1234, 1300],
    ["#1001", "Kettle", "NA", "Leaks | drips", 1, "2024-12-25", 0, 2],
]
EXPECTED = [
    {
        "product_id": product,
        "metadata": [{"key": "title", "value": name}],
        "title": title,
        "text": text,
        "rating": rating,
        "date": datetime.date.fromisoformat(date),
        "helpful_votes": helpful,
        "unhelpful_votes": total - helpful,
    }
    for product, name, title, text, rating, date, helpful, total in ROWS
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def parquet():
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(RECORDS), file)
    return file.getvalue()


def tar():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("review.json"))
    return file.getvalue()


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def xml(record):
    return "<review>" + "".join(f"<{key}>{escape(str(cell))}</{key}>" for key, cell in record.items()) + "</review>"


def under_its_product(record):
    review = {key: cell for key, cell in record.items() if not key.startswith("product")}
    return {"id": record["product_id"], "title": record["product_title"], "rating": 4.2, "reviews": [review]}


def read(path, **options):
    rows = read_reviews(path, options=ReadOptions(**options))[0].select(list(EXPECTED[0])).to_pylist()
    return [row | {"metadata": [field | {"key": field["key"].lower()} for field in row["metadata"]]} for row in rows]


JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
SAVED = {
    "plain": delimited(),
    "BOM": delimited().encode("utf-8-sig"),
    "Windows-1252": delimited().encode("cp1252"),
    "UTF-16": delimited(delimiter="\t").encode("utf-16"),
    "semicolons": delimited(delimiter=";").replace("4.5", "4,5").replace("1234", "1.234"),
    "Excel's hint": "sep=;\n" + delimited(delimiter=";"),
    "pipes": delimited(delimiter="|"),
    "CRLF": delimited(lineterminator="\r\n"),
    "CR": delimited(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no last newline": delimited().rstrip(),
    "blank rows": delimited([[], HEADER, [], ROWS[0], [""] * 8, ["  "], ROWS[1], []]),
    "trailing separators": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "empty columns": delimited(["", *row, "", ""] for row in (HEADER, *ROWS)),
    "title": '"Reviews" of 2024\n\n' + delimited(),
    "padded title": delimited([["Reviews"] + [""] * 7, ["Exported", "today"], HEADER, *ROWS]),
    "upper case": delimited([[name.upper() for name in HEADER], *ROWS]),
    "spaced names": delimited([[f" {name.replace('_', ' ').title()}" for name in HEADER], *ROWS]),
    "gzip": gzip.compress(delimited().encode()),
    "bzip2": bz2.compress(delimited().encode()),
    "xz": lzma.compress(delimited().encode()),
    "zstd": pa.compress(delimited().encode(), "zstd", asbytes=True),
    "zip": zipped(**{"export/reviews.csv": delimited(), "__MACOSX/._reviews.csv": "x", "README.md": "Hello"}),
    "zip of pages": zipped(**{"10.csv": delimited([HEADER, ROWS[1]]), "9.json": json.dumps(RECORDS[:1])}),
    "zipped Parquet": zipped(a=parquet()),
    "XML": f"<?xml version='1.0'?>\n<export><reviews>{''.join(map(xml, RECORDS))}</reviews></export>",
    "pages": "\n".join(json.dumps({"page": at, "message": "OK", "data": [each]}) for at, each in enumerate(RECORDS)),
    "an array of pages": json.dumps([[record] for record in RECORDS]),
    "objects in a row": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "keyed by id": json.dumps({"data": {f"r{at}": record for at, record in enumerate(RECORDS)}}),
    "GraphQL": json.dumps({"data": {"reviews": {"edges": [{"cursor": "x", "node": each} for each in RECORDS]}}}),
    "under products": json.dumps({"products": list(map(under_its_product, RECORDS))}),
    "under products, a line each": "\n".join(json.dumps(under_its_product(record)) for record in RECORDS),
    "a grid": json.dumps({"range": "A1:H3", "values": [HEADER, *ROWS]}),
    "lists by column": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    **{f"pandas' {way}": pd.DataFrame(RECORDS).to_json(orient=way) for way in ("columns", "index", "split", "table")},
    "JSON Lines": JSON_LINES,
    "JSON Lines in UTF-16": ("\n" + JSON_LINES).encode("utf-16"),
    "Python literals": "".join(f"{record!r}\n" for record in RECORDS),
    "JSON": json.dumps(RECORDS, indent=2),
    "wrapped JSON": json.dumps({"page": 1, "reviews": RECORDS}, indent=2),
    "Parquet": parquet(),
    "gzipped Parquet": gzip.compress(parquet()),
    "workbook": workbook(Notes=[["About this export"]], Reviews=[["Reviews"], [], HEADER, ROWS[0], [], ROWS[1]]),
}


@pytest.mark.parametrize("saved", SAVED)
def test_the_same_table_saved_another_way_reads_the_same(write, saved):
    assert read(write(SAVED[saved], "reviews.txt")) == EXPECTED


def test_the_locale_does_not_matter(write, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    code = "import sys, dataset_scripts; print(ascii(dataset_scripts.read_reviews(sys.argv[1])[0]['text'][0].as_py()))"
    assert subprocess.check_output([sys.executable, "-c", code, write("text\ncafé 😀\n")], text=True).strip() == ascii(
        "café 😀"
    )


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\tstars\n"Great\t5\nIt is 5"\t4\n', ['"Great', 'It is 5"']),
        ('text\tstars\n"Great" kettle\t5\n', ['"Great" kettle']),
        ('text\tstars\n"Great, ""really"""\t5\n', ['Great, "really"']),
        ('stars, text\n5, "Good, but loud"\n', ["Good, but loud"]),
        ("Review\nGood, but loud\nReview\n", ["Good, but loud", "Review"]),
        ('text\n"Good, but\nloud"\n', ["Good, but\nloud"]),
    ],
)
def test_quotes_and_commas_that_are_text_stay_text(write, content, texts):
    assert read_reviews(write(content))[0]["text"].to_pylist() == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (delimited()[: delimited().index("mostly")], "row 2: the file ends inside a quoted cell"),
        (delimited()[:-12], "row 3: the file ends after 6 of 8 cells; it looks truncated"),
        (JSON_LINES[:-20], "line 2: the file ends inside a record"),
        (json.dumps(RECORDS, indent=2)[:-30], r"line \d+: truncated or invalid JSON"),
        (gzip.compress(delimited().encode())[:-10], r"line \d+: the file is truncated"),
        (parquet()[:-20], "Parquet file is truncated"),
        (workbook(A=[HEADER])[:-200], "not a readable workbook"),
        (workbook(A=[HEADER], B=[HEADER]), "Pass --sheet with one of: A, B"),
        (workbook(A=[["Title"], ["text", "rating"], ["Fine", 6]]), "row 3: the rating 6 is outside 1 to 5"),
        ("<!DOCTYPE html>\n<title>403</title>", "line 1: an HTML or XML page"),
        ('<?xml version="1.0"?><Error>AccessDenied</Error>', "error page"),
        (tar(), "a tar archive. Extract it"),
        (gzip.compress(tar()), "a tar archive. Extract it"),
        (b"\x00\x01\x02\x03" * 9, "a binary file"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(30), "a PNG file"),
        ("%PDF-1.7\n1 0 obj\n", "a PDF file"),
        (lzma.compress(delimited().encode())[:-30], "truncated"),
        (bz2.compress(delimited().encode())[:-10], "truncated"),
        (pa.compress(delimited().encode(), "zstd", asbytes=True)[:-10], "truncated"),
        ("<reviews><review><text>Fine</text></review>", "truncated or invalid XML"),
        ('<!DOCTYPE r [<!ENTITY a "b">]><r><text>&a;</text></r>', "declares entities"),
        ("\n\n", "empty"),
        ("text,rating\nFine,4\nGood, but loud,3\n", "row 3: a ragged row: 3 cells where the header has 2"),
        ("text,rating\nFine\nGood,3\n", "row 2: a ragged row"),
        ('text,rating\n"Fine,4\n"Good",3\n', "row 2: a cell's quotes are unbalanced"),
        ("text,helpful,total votes\nFine,1,1\nGood,5,3\n", r"row 3: more helpful votes \(5\) than votes \(3\)"),
        ("text,rating\nFine,4\nGood,-1\n", "row 3: the rating -1 is outside 1 to 5"),
        ("text,rating\nFine,4\nGood,superb\n", "row 3: the rating 'superb' is not a number"),
        ("text,helpful\nFine,-2\n", "row 2: the votes '-2' are not a count"),
        ('{"text": "A"}\n{"text": oops}\n{"text": "C"}\n', "line 2: not valid JSON"),
        ('{"text": "A"}\n[1]\n', "line 2: expected an object"),
        ('{"text": "A"}\n{"text": __import__("os").getcwd()}\n', "line 2: not valid JSON"),
        ("text\ncafé\n".encode() + b"bad \xe2\x80 byte\n", "row 3: invalid utf-8 text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_gets_its_name_row_and_cause(write, content, message):
    with pytest.raises(InputError, match=rf"export\.dat.*{message}"):
        read_reviews(write(content, "export.dat"))


def test_options_settle_what_the_file_cannot(write):
    assert read(write(workbook(A=[HEADER], B=[HEADER, *ROWS])), sheet="B") == EXPECTED
    assert read(write("text\nХорошо\n", encoding="cp1251"), encoding="cp1251")[0]["text"] == "Хорошо"
    assert read(write("text,rating\nFine,8\n"), rating_scale=10)[0]["rating"] == 4


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Świetny czajnik, działa bardzo cicho"),
        ("cp1251", "Отличный чайник, быстро закипает"),
        ("cp1252", "Très bonne bouilloire, déjà adoptée"),
        ("cp932", "お湯がすぐに沸いて、とても便利です"),
        ("cp949", "물이 빨리 끓어서 아주 좋아요"),
        ("gbk", "水烧得很快,非常好用"),
    ],
)
def test_the_code_pages_that_windows_saves_in(write, encoding, text):
    assert read(write(f'rating,text\n5,"{text}"\n', encoding=encoding))[0]["text"] == text


def test_an_array_too_large_to_hold_is_streamed(write, monkeypatch):
    monkeypatch.setattr("dataset_scripts.tables.formats.documents.DOCUMENT_VALUES", 5)
    monkeypatch.setattr("dataset_scripts.tables.files._BLOCK", 20)
    assert read(write(json.dumps(RECORDS, indent=2))) == EXPECTED
    with pytest.raises(InputError, match="record 3: truncated"):
        read(write(json.dumps(RECORDS, indent=2)[:-1]))
