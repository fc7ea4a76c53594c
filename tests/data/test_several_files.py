"""Folders, several files and standard input, and what the commands leave behind."""

import csv
import gzip
import io
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.notices import collecting_notices
from dataset_scripts.reviews import open_reviews
from r2hp import Scorer
from r2hp.checkpoints.checkpoint import Checkpoint

KETTLE = "sku,text,rating\nk,Boils a litre in three minutes.,5\nk,Bad.,1\n"
BAG = json.dumps([{"asin": "b", "body": "Fits a laptop.", "stars": 4}])


def rows_of(outcome):
    assert outcome.status == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


def test_files_of_different_layouts_are_ranked_together(r2hp, write):
    kettle, bag = write(KETTLE), write(BAG, "bag.json")
    together = rows_of(r2hp("rank", kettle, bag))
    apart = rows_of(r2hp("rank", kettle)) + rows_of(r2hp("rank", bag))
    assert [{name: row[name] for name in alone} for row, alone in zip(together, apart, strict=True)] == apart


def test_a_folder_is_read_without_its_products_or_its_output(r2hp, write, tmp_path):
    for page in range(3):
        write(KETTLE, f"page{page}.csv")
    products, output = write("sku,name\nk,Kettle\n", "products.csv"), tmp_path / "scored.csv"
    for _ in range(2):
        outcome = r2hp("score", tmp_path, "--products", products, "--output", output)
        assert len(output.read_text().splitlines()) == 1 + 6
    assert outcome.err.count("text=text") == outcome.err.count("page0.csv and 2 more") == 1


def test_files_without_products_may_be_one_product_or_one_each(r2hp, write):
    files = [write("text\nBoils fast.\n", name) for name in ("kettle.csv", "pot.csv")]
    assert "--column product_id=file" in r2hp("rank", *files).err
    assert [row["rank"] for row in rows_of(r2hp("rank", *files, "--column", "product_id=file"))] == ["1", "1"]
    assert [row["rank"] for row in rows_of(r2hp("rank", *files, "--column", "product_id="))] == ["1", "2"]
    assert "as one product" in r2hp("rank", files[0]).err


def test_standard_input(r2hp, write, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(KETTLE.encode()))))
    assert rows_of(r2hp("rank", "-")) == rows_of(r2hp("rank", write(KETTLE)))


def test_the_layout_the_notices_and_the_remedies_are_data(write, caplog):
    with collecting_notices() as notices:
        (file,) = open_reviews([write("Body,Stars\nTrès bonne bouilloire,5\n", encoding="cp1252")])
    assert (file.layout.choices, file.layout.columns) == ({"text": ["Body"], "rating": ["Stars"]}, ["Body", "Stars"])
    assert [notice.remedy.option for notice in notices if notice.remedy] == ["encoding", "columns"]
    assert not caplog.text
    assert open_reviews([file.table.name], options=ReadOptions(file.layout.choices))[0].layout == file.layout
    for content, remedy in [
        ("body,comment\nA,B\n", ("columns", "text")),
        ("text,stars\nA,9\n", ("rating_scale", None)),
    ]:
        with pytest.raises(InputError) as caught:
            list(open_reviews([write(content)])[0].batches())
        assert (caught.value.remedy.option, caught.value.remedy.role, "--" in caught.value.cause) == (*remedy, False)


def test_sigterm_leaves_no_temporary_folder(write, tmp_path):
    source = write(gzip.compress(b"text\n") + gzip.compress(b"Boils a litre in three minutes.\n" * 50_000) * 40)
    with subprocess.Popen([sys.executable, "-m", "r2hp", "prepare", source, "--output", tmp_path / "a.parquet"]) as run:
        while not list(tmp_path.glob(".r2hp-*/*")) and run.poll() is None:
            time.sleep(0.02)
        run.terminate()
    assert (run.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [source])


def test_checkpoint_files_follow_the_umask(trained, tmp_path):
    os.umask(umask := os.umask(0))
    Checkpoint.load(trained).save(tmp_path)
    files = [path for folder in (trained, tmp_path) for path in folder.rglob("*") if path.is_file()]
    assert {path.stat().st_mode & 0o777 for path in files} == {0o666 & ~umask}


def test_a_corrupt_graph_cache_is_rebuilt(trained_mtnl, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    expected = Scorer.from_pretrained(trained_mtnl, "cpu").score(["Boils fast."])
    (cached,) = (tmp_path / "r2hp").iterdir()
    cached.write_bytes(damaged := cached.read_bytes()[:-20] + bytes(20))
    assert Scorer.from_pretrained(trained_mtnl, "cpu").score(["Boils fast."]) == expected
    assert cached.read_bytes() != damaged
