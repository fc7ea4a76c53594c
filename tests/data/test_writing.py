import csv
import datetime
import zipfile

import openpyxl
import pytest
import xlsxwriter
from hypothesis import example, given
from hypothesis import strategies as st

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.tables.opening import Sought, open_table
from dataset_scripts.tables.writing import write_table

TRICKY = ["-5", "0972683275", "=1+1", "@x", "NA", " a ", '"', '"a', "a\r\nb", "\t", ",;|", "_x0041_", "<r>a</r>", "é😀"]
CELLS = st.lists(st.sampled_from(TRICKY) | st.text(st.characters(codec="utf-8"), max_size=5), max_size=3).map("".join)
TABLES = st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5)


def table_of(source, **options):
    return open_table(source, Sought(lambda cells: len({"id", "text", "note"} & set(cells))), ReadOptions(**options))


def round_trip(records, path):
    write_table(table_of(records), path)
    return [record for rows in table_of(path).batches() for record in rows.records()]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "json", "jsonl", "jsonl.gz", "parquet", "xlsx"])
@given(TABLES)
@example([(cell, cell) for cell in TRICKY])
def test_any_table_reads_back_the_same(tmp_path, suffix, rows):
    records = [{"id": f"{at:03}", "text": text, "note": note} for at, (text, note) in enumerate(rows)]
    for written, read in zip(records, round_trip(records, tmp_path / f"out.{suffix}"), strict=True):
        assert list(read) == list(written)
        for name, cell in written.items():
            may_be_guarded = "sv" in suffix and (cell.lstrip()[:1] in tuple("=+-@") or cell[:1] in tuple("\t\r"))
            assert (read[name] or "") in (cell, "'" * may_be_guarded + cell)


@pytest.mark.parametrize("suffix", ["json", "jsonl", "parquet", "xlsx"])
@given(st.lists(st.tuples(st.integers(-(10**14), 10**14), st.integers(-9999, 9999), st.booleans()), min_size=1))
def test_numbers_stay_numbers(tmp_path, suffix, rows):
    records = [{"id": whole, "text": hundredths / 100, "note": flag} for whole, hundredths, flag in rows]
    assert round_trip(records, tmp_path / f"out.{suffix}") == records


def test_formulas_stay_text(tmp_path):
    formulas, values = (
        ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =1", "\t=1"],
        ["-5", "+1.5", "-4,5", "0972683275", "a=b"],
    )
    records = [{"text": cell} for cell in formulas + values]
    write_table(table_of(records), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [f"'{cell}" for cell in formulas] + values
    assert round_trip(records, tmp_path / "out.xlsx") == records
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


def test_long_ids_keep_every_digit(tmp_path):
    records = [{"id": 2**63 + 1, "text": "A"}]
    for suffix in ("csv", "jsonl", "parquet", "xlsx"):
        assert str(round_trip(records, tmp_path / f"out.{suffix}")[0]["id"]) == str(2**63 + 1)


def test_repeated_headings_come_back_as_they_were(write, tmp_path):
    write_table(table_of(write("text,x,x,,\nA,1,2,3,4\n")), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "text,x,x,,\nA,1,2,3,4\n"


def test_a_cell_too_long_for_a_workbook_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="item 1: a workbook's cell holds 32,767"):
        write_table(table_of([{"text": "a" * 40_000}]), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_csv_for_excel_has_a_byte_order_mark(write, tmp_path):
    write_table(table_of([{"text": "café"}]), book := tmp_path / "in.xlsx")
    sources = [book, write("text\ncafé\n", "marked.csv", "utf-8-sig"), write("text\ncafé\n")]
    for source, encoding in zip(sources, ("utf-8-sig", "utf-8-sig", "utf-8"), strict=True):
        write_table(table_of(source), tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_bytes() == "text\r\ncafé\r\n".encode(encoding)


def test_a_workbooks_other_sheets_keep_their_formulas_values_and_charts(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        budget = book.add_worksheet("Budget")
        budget.write_formula(0, 0, "=2+3", book.add_format({"bold": True}), 5)
        (chart := book.add_chart({"type": "bar"})).add_series({"values": "=Budget!$A$1:$A$1"})
        budget.insert_chart(2, 2, chart)
        book.add_worksheet("Reviews").write_column(0, 0, ["text", "Old"])
    before = {name: zipfile.ZipFile(path).read(name) for name in ("xl/worksheets/sheet1.xml", "xl/charts/chart1.xml")}
    for text in ("First", "Second"):
        write_table(table_of([{"text": text, "date": datetime.date(2024, 3, 25)}]), path)
    write_table(table_of(path, sheet="Reviews"), path)
    assert before == {name: zipfile.ZipFile(path).read(name) for name in before}
    assert {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path, data_only=True)} == {
        "Budget": [(5,)],
        "Reviews": [("text",), ("Old",)],
        "Scored reviews": [("text", "date"), ("Second", datetime.datetime(2024, 3, 25))],
    }
