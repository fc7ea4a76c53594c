"""What the demo's file tab does, without a browser."""

from functools import partial

import pandas as pd
import pytest

from dataset_scripts import ReadOptions
from r2hp.demo.controls import advice, settings_of, with_changes
from r2hp.demo.download import write_download
from r2hp.demo.uploads import Upload

REVIEWS = pd.DataFrame(
    {
        "sku": ["B", "A", "B", "A"],
        "text": ["Fine.", "Чайник закипает за три минуты.", "The strap tore after two weeks.", "Хороший чайник."],
        "helpful": [0, 0, 30, 40],
    }
)


@pytest.fixture
def uploaded(bundled):
    def rank(path, products=None, options=None):
        upload = Upload(path, products, options or ReadOptions())
        upload.rank(bundled)
        return upload

    return rank


@pytest.fixture
def changed(uploaded):
    def change(upload, **controls):
        values = {name: value for name, (_, value) in settings_of(upload).items()}
        return uploaded(upload.reviews, upload.products, with_changes(upload, values | controls))

    return change


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize(
    ("name", "save", "result", "load"),
    [
        ("a.b.csv.gz", "to_csv", "a.b-ranked.csv.gz", pd.read_csv),
        ("a.xlsx", "to_excel", "a-ranked.xlsx", partial(pd.read_excel, engine="calamine")),
        ("a.parquet", "to_parquet", "a-ranked.parquet", pd.read_parquet),
        ("a.json", "to_json", "a-ranked.json", pd.read_json),
        ("a.txt.bz2", "to_csv", "a-ranked.csv", pd.read_csv),
    ],
)
def test_the_download_has_the_uploads_format_in_rank_order(uploaded, tmp_path, name, save, result, load):
    getattr(REVIEWS, save)(tmp_path / name, index=False)
    path = write_download(uploaded(tmp_path / name).ranked.whole, tmp_path / name, tmp_path)
    assert path.name == result
    assert load(path)[["text", "rank"]].values.tolist() == [
        [REVIEWS["text"][row], rank] for row, rank in ((2, 1), (0, 2), (3, 1), (1, 2))
    ]


def test_semicolons_stay(uploaded, write, tmp_path):
    source = write("sku;text\nA;Gut, wirklich\n")
    written = write_download(uploaded(source).ranked.whole, source, tmp_path).read_text()
    assert written.startswith("sku;text;helpfulness;rank;flag\nA;Gut, wirklich;")


def test_the_order_holds_across_batches(uploaded, tmp_path):
    rows = pd.DataFrame({"sku": f"P{at % 7}", "text": f"Fine {at}", "helpful": at % 11} for at in range(10_500))
    rows.to_csv(source := tmp_path / "big.csv", index=False)
    written = pd.read_csv(write_download(uploaded(source).ranked.whole, source, tmp_path))
    assert written["rank"].tolist() == list(range(1, 1_501)) * 7
    assert sorted(written[rows.columns].values.tolist()) == sorted(rows.values.tolist())


def test_the_controls_show_what_was_chosen_and_untouched_ones_choose_nothing(uploaded, changed, tmp_path):
    REVIEWS.to_csv(source := tmp_path / "a.csv", index=False, encoding="cp1251")
    upload = uploaded(source)
    values = {name: value for name, (choices, value) in settings_of(upload).items() if choices}
    assert [values[name] for name in ("text", "product_id", "rating", "encoding")] == [
        ["text"],
        "sku",
        "(none)",
        "cp1251",
    ]
    assert "sheet" not in values
    assert [(each.message, advice(each.remedy)) for each in upload.notices] == [
        ("read as Windows-1251.", "To change this, use “Encoding” below.")
    ]
    assert changed(upload).options == ReadOptions()
    assert changed(upload, product_id="(none)").ranked.sizes.tolist() == [4]


def test_a_refused_file_offers_the_choice_that_it_needs(uploaded, changed, write, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "a.xlsx") as writer:
        REVIEWS.to_excel(writer, sheet_name="May", index=False)
        REVIEWS[:1].to_excel(writer, sheet_name="June", index=False)
    upload = uploaded(book)
    assert (upload.ranked, settings_of(upload)["sheet"]) == (None, (["May", "June"], None))
    assert changed(upload, sheet="June").ranked.sizes.tolist() == [1]

    REVIEWS.to_csv(source := tmp_path / "a.csv", index=False)
    upload = uploaded(source, write("sku,code,name\n1,A,Kettle\n", "products.csv"))
    assert "--" not in upload.error.cause
    assert {"sku", "helpful"} <= set(settings_of(upload)["product_id"][0])
    joined = changed(upload, product_key="code")
    assert list(joined.ranked.names.values()) == ["B", "Kettle (A)"]
    assert joined.without_paths(str(joined.notices[-1])).startswith("products.csv: 2 of 4 reviews found their product")
