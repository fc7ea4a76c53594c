from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset_scripts import InputError, prepare, read_reviews
from dataset_scripts.labels import Votes, choose_label
from dataset_scripts.options import Label
from dataset_scripts.repeats import SeenTexts
from dataset_scripts.schema import FORMAT_KEY, SPLITS
from r2hp.training.made_up.reviews import made_up_reviews


def splits_of(product_ids):
    table, _ = read_reviews([{"text": f"Review {at}", "product_id": name} for at, name in enumerate(product_ids)])
    return set(zip(table["product_id"].to_pylist(), table["split"].to_pylist(), strict=True))


@given(st.lists(st.text("abc012", min_size=1, max_size=3), min_size=1, max_size=12))
def test_products_are_never_divided_and_no_split_is_left_empty(product_ids):
    assigned = splits_of(product_ids)
    assert len(assigned) == len(set(product_ids))
    assert {split for _, split in assigned} == (set(SPLITS) if len(assigned) >= 3 else {"train"})
    assert splits_of(product_ids[::-1]) == assigned


def test_splits_are_70_10_20_and_do_not_move_as_data_grows():
    assigned = splits_of(map(str, range(5000)))
    shares = [sum(split == name for _, split in assigned) / 5000 for name in SPLITS]
    assert shares == pytest.approx([0.7, 0.1, 0.2], abs=0.02)
    assert splits_of(map(str, range(200))) < assigned


def test_given_splits_are_kept():
    table, _ = read_reviews([{"text": "A", "split": "TEST"}, {"text": "B", "split": "dev"}])
    assert table["split"].to_pylist() == ["test", "validation"]


def test_a_text_lands_once_across_products_and_files(write):
    files = [write("text,sku\nSo good,a\n", "a.csv"), write("text,sku\nso  GOOD ,b\nSo<br>good,c\nOther,d\n", "b.csv")]
    table, summary = read_reviews(files)
    assert table["text"].to_pylist() == ["So good", "Other"]
    assert (summary.read, summary.kept, summary.dropped["repeated text"]) == (4, 2, 2)


@given(st.lists(st.lists(st.text("abc", max_size=3), max_size=9), max_size=9))
def test_seen_texts_behaves_as_a_set(batches):
    seen, everything = SeenTexts(), [text for batch in batches for text in batch]
    flags = [flag for batch in batches for flag in seen.add(pa.array(batch, pa.string()))]
    assert flags == [text not in everything[:at] for at, text in enumerate(everything)]


def test_a_prepared_table_opens_with_datasets_and_reads_back_the_same(tmp_path):
    path, reviews = tmp_path / "data.parquet", made_up_reviews(10, 5)
    summary, expected = prepare(reviews, path), read_reviews(reviews)[0]
    loaded = datasets.load_dataset("parquet", data_files=str(path), cache_dir=tmp_path / "cache")
    assert summary.kept == len(expected)
    for source in (path, loaded, loaded["train"], expected.to_pandas()):
        assert read_reviews(source)[0].to_pylist() == expected.to_pylist()
    prepare(path, path)
    assert pq.read_table(path).to_pylist() == expected.to_pylist()


def test_a_newer_format_is_refused(tmp_path):
    pq.write_table(pa.table({"text": ["A"]}, metadata={FORMAT_KEY: "2"}), tmp_path / "data.parquet")
    with pytest.raises(InputError, match="newer r2hp"):
        read_reviews(tmp_path / "data.parquet")


def test_a_hub_dataset_is_read_with_its_splits(monkeypatch):
    parts = {name: datasets.Dataset.from_list([{"body": f"A {name} review"}]) for name in ("train", "test")}
    with pytest.raises(InputError, match="shop/reviews: no such file, and no Hub dataset"):
        read_reviews("shop/reviews")
    hub = {("shop/reviews", *version): datasets.DatasetDict(parts) for version in [(None, None), ("de", "v2")]}
    monkeypatch.setattr(datasets, "load_dataset", lambda path, name, revision: hub[path, name, revision])
    for name in ("shop/reviews", "shop/reviews:de@v2"):
        assert read_reviews(name)[0]["split"].to_pylist() == ["train", "test"]


def test_a_hub_datasets_files_are_read_as_files(monkeypatch, write, tmp_path):
    write("sku,text\n1,Fine\n", "reviews_1.csv"), write("sku,text\n1,Good\n", "reviews_2.csv")
    write("sku,name\n1,Kettle\n", "meta.csv")
    asked = []
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **given: asked.append(given) or tmp_path)
    table, _ = read_reviews("hf://datasets/shop/all@v2/reviews_*.csv", Path("hf://datasets/shop/all/meta.csv"))
    assert table.select(["text", "metadata"]).to_pylist() == [
        {"text": text, "metadata": [{"key": "name", "value": "Kettle"}]} for text in ("Fine", "Good")
    ]
    assert [(each["revision"], each["allow_patterns"][0]) for each in asked] == [
        ("v2", "reviews_*.csv"),
        (None, "meta.csv"),
    ]
    with pytest.raises(InputError, match=r"it has no file other\.csv"):
        read_reviews("hf://datasets/shop/all/other.csv")


def test_a_failed_prepare_leaves_the_old_output(write, tmp_path):
    output = write(b"old", "data.parquet")
    with pytest.raises(InputError):
        prepare(write("text,rating\nA,4\nB,9\n"), output)
    assert output.read_bytes() == b"old"
    assert len(list(tmp_path.iterdir())) == 2


def test_labels():
    nothing = pa.nulls(4, pa.int32())
    amazon = pa.table({"helpful_votes": [3, 2, 0, 0], "unhelpful_votes": [1, 1, 1, 0], "other_votes": nothing})
    yelp = pa.table({"helpful_votes": [3, 9, 0, 0], "unhelpful_votes": nothing, "other_votes": [1, 9, 1, 0]})
    assert [choose_label(amazon), choose_label(yelp), choose_label(yelp, prefer_share=True)] == list(Label)[:3]
    for votes in (Votes.of(amazon, Label.SHARE), Votes.of(yelp, Label.YELP_SHARE)):
        assert votes.helpful[votes.labelled].tolist() == [True, False, False]
    count = Votes.of(yelp, Label.COUNT)
    assert count.helpful[count.labelled].tolist() == [True, True, False, False]
