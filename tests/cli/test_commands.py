import csv
import io
import json
import os
import pty
import re
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from r2hp import Scorer

CSV = "Id,Body,Stars,Date,Helpful,Note\n0972683275,The lid came loose.,2,someday,lots,-5\n"
CSV += "2,,,,,\n3,Great.,5,,3,x\n3,Great.,5,,3,x\n"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_score_returns_every_row_and_column_unchanged(r2hp, write):
    outcome = r2hp("score", write(CSV))
    rows = rows_of(outcome.out)
    scores = [float(row.pop("helpfulness")) for row in rows]
    assert (outcome.status, rows) == (0, rows_of(CSV))
    reviews = [{"text": "The lid came loose.", "rating": 2}, "", *[{"text": "Great.", "rating": 5}] * 2]
    assert scores == pytest.approx(Scorer.from_pretrained().score(reviews), abs=1e-5)


def test_json_lines_keep_their_types_and_missing_keys(r2hp, write, tmp_path):
    records = [{"text": "A", "tags": [1, {"a": None}], "n": 1}, {"text": "B", "n": "one", "late": 2.0}]
    source = write("".join(json.dumps(record) + "\n" for record in records), "reviews.jsonl")
    r2hp("score", source, "--output", tmp_path / "out.jsonl")
    written = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [json.dumps({key: row[key] for key in list(row)[:-1]}) for row in written] == list(map(json.dumps, records))
    assert rows_of(r2hp("score", source).out)[1]["late"] == "2.0"


def test_parquet_keeps_its_types(r2hp, tmp_path):
    table = pa.table(
        {"text": ["A"], "at": pa.array([5], pa.timestamp("ms")), "n": pa.array([[1]], pa.list_(pa.int8()))}
    )
    pq.write_table(table, tmp_path / "in.parquet")
    r2hp("score", tmp_path / "in.parquet", "--output", tmp_path / "in.parquet")
    assert pq.read_table(tmp_path / "in.parquet").drop_columns("helpfulness") == table


def test_the_users_own_helpfulness_column_is_kept(r2hp, write):
    outcome = r2hp("score", write("text,helpfulness\nGreat.,3/4\n"))
    assert list(rows_of(outcome.out)[0].items())[:2] == [("text", "Great."), ("input_helpfulness", "3/4")]
    assert "input_helpfulness" in outcome.err


def test_a_header_alone_scores_to_a_header_alone(r2hp, write):
    assert r2hp("score", write("text,stars\n")).out.split() == ["text,stars,helpfulness"]
    assert r2hp("rank", write("text,stars\n")).out.split() == ["text,stars,helpfulness,rank,flag"]


@pytest.mark.parametrize("command", ["score", "rank"])
def test_a_late_failure_leaves_the_output_whole(r2hp, write, tmp_path, command):
    content = "text,rating\n" + "Fine.,4\n" * 10_050 + "Bad.,9\n"
    source = write(content)
    for output in (source, tmp_path / "new.xlsx"):
        outcome = r2hp(command, source, "--output", output)
        assert outcome.status == 1
        assert "row 10052: the rating 9" in outcome.err
    assert source.read_text() == content
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "missing.csv"], "missing.csv: no such file"),
        (["score", "{file}", "--model", "{folder}"], "not an r2hp checkpoint"),
        (["score", "{file}", "--model", "nowhere"], "nowhere: no such folder"),
        (["score", "{file}", "--model", "no/where"], "no/where: no such folder, and the Hub"),
        (["score", "{file}", "--output", "out.docx"], "extension must be one of"),
        (["score", "{file}", "--column", "text"], "ROLE=COLUMN"),
        (["score", "{file}", "--column", "txt=text"], "no such role"),
        (["rank", "{file}", "--half-life", "0"], "positive number"),
        (["evaluate", "{file}"], "no review has a vote"),
        (["prepare", "{file}", "--output", "out.csv"], "must end in .parquet"),
    ],
)
def test_bad_input_gets_a_short_error(r2hp, write, tmp_path, arguments, message):
    outcome = r2hp(*(argument.format(file=write("text\nFine.\n"), folder=tmp_path) for argument in arguments))
    error = outcome.err[outcome.err.index("Error: ") :]
    assert (outcome.status, outcome.out) == (1, "")
    assert message in error
    assert len(error.splitlines()) <= 2


def test_rank_agrees_with_the_scorer_and_keeps_the_rows_order(r2hp, root):
    examples = root / "examples" / "reviews.csv"
    ranked = sorted(Scorer.from_pretrained().rank(examples), key=lambda row: row["index"])
    rows = rows_of(r2hp("rank", examples).out)
    assert [(row["text"], int(row["rank"])) for row in rows] == [(row["text"], row["rank"]) for row in ranked]
    assert rows_of(r2hp("rank", examples, "--top", 2).out) == [row for row in rows if int(row["rank"]) <= 2]


def test_a_terminal_gets_a_table_in_which_reviews_stay_text(write):
    source = write('product_title,text,rating\nKettle,"[bold]Meh \x1b]0;x\x07",1\n')
    terminal, screen = pty.openpty()
    subprocess.run([sys.executable, "-m", "r2hp", "rank", source], stdout=screen, check=True)
    shown = re.sub(r"\x1b\[[\d;]*m", "", os.read(terminal, 100_000).decode())
    assert re.search(r"Kettle\s+Rank\s+Score\s+Stars\s+Review[\s─]+1\s+0\.\d\d\s+★\s+\[bold\]Meh", shown)
    assert "\x1b" not in shown


def test_parquet_with_nanosecond_timestamps_is_scored_in_a_fresh_process(tmp_path):
    seen = pd.Timestamp("2024-05-06 07:08:09.123456789")
    pd.DataFrame({"text": ["Boils fast."], "seen": [seen]}).to_parquet(tmp_path / "reviews.parquet")
    command = [sys.executable, "-m", "r2hp", "score", tmp_path / "reviews.parquet"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "07:08:09.123456789" in done.stdout) == (0, True), done.stderr
