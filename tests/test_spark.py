import os
import shutil
import socket
import sys

import pandas as pd
import pyarrow as pa
import pyspark
import pytest
from pyspark import cloudpickle
from pyspark.sql import SparkSession

from r2hp import InputError, ReadOptions, Scorer
from r2hp import spark as ours
from r2hp.spark import rank_dataframe, score_dataframe
from r2hp.training.made_up.reviews import made_up_reviews

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")


@pytest.fixture(scope="module")
def spark():
    """It also serves Spark Connect, on a free port of loopback."""
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "7",
        "spark.sql.shuffle.partitions": "3",
    }
    if int(pyspark.__version__[0]) >= 4:  # earlier wheels have no server
        with socket.create_server(("127.0.0.1", 0)) as free:
            settings |= {
                "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
                "spark.connect.grpc.binding.address": "127.0.0.1",
                "spark.connect.grpc.binding.port": str(free.getsockname()[1]),
            }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        yield session


def test_two_workers_give_the_scorers_scores(spark, trained, scorer, tmp_path):
    reviews = made_up_reviews(6, 10)
    rows = [
        (n, each["text"], each["rating"] if n > 9 else None, {"title": each["product_title"]}, [n])
        for n, each in enumerate(reviews)
    ]
    schema = "id int, `reviews.text` string, Stars int, product map<string,string>, tags array<int>"
    frame = spark.createDataFrame(spark.sparkContext.parallelize(rows, 6), schema)
    scored = score_dataframe(frame, shutil.copytree(trained, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")  # workers on other machines would not have it
    result = sorted(scored.collect())
    assert (scored.columns, [tuple(row)[:-1] for row in result]) == ([*frame.columns, "helpfulness"], rows)
    expected = scorer.score([{"text": row[1], "rating": row[2]} for row in rows], [row[3] for row in rows])
    assert [row.helpfulness for row in result] == pytest.approx(expected, abs=1e-5)


def ranks_as_the_scorer(session, root, model, **options):
    """Three products' reviews, with copies among them, interleaved and spread over partitions. No two tie."""
    example = pd.read_csv(root / "examples" / "reviews.csv", keep_default_na=False).to_dict("records")
    rows = [row | {"product_id": product} for row in example * 2 for product in ("a", "b", " a ", "c")]
    rows = [{"id": f"row {number}"} | row | {"helpful_votes": number * 37 % 101} for number, row in enumerate(rows)]
    frame = session.createDataFrame(
        [tuple(row.values()) for row in rows], [name.replace("text", "reviews.text") for name in rows[0]]
    )
    ranked = rank_dataframe(frame, model, **options)
    expected = Scorer.from_pretrained(model).rank(rows, **options)
    assert ranked.columns == [*frame.columns, "helpfulness", "rank", "flag"]
    assert {(row.id, row["rank"], row.flag) for row in ranked.collect()} == {
        (f"row {each['index']}", each["rank"], each["flag"]) for each in expected
    }
    return frame, expected


def test_ranks_and_flags_are_the_scorers(spark, root, trained):
    _, expected = ranks_as_the_scorer(spark, root, "bundled")
    assert "copy" in {each["flag"] for each in expected}
    assert len(ranks_as_the_scorer(spark, root, trained, top_k=2, half_life=30)[1]) == 6


def test_under_spark_connect(spark, root, trained, scorer):
    if not (port := spark.conf.get("spark.connect.grpc.binding.port", None)):
        pytest.skip("this Spark has no Connect server")
    from pyspark.sql.connect.session import SparkSession as ConnectSession

    session = ConnectSession(f"sc://127.0.0.1:{port}")
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
            frame, _ = ranks_as_the_scorer(session, root, trained)
            scores = [row.helpfulness for row in score_dataframe(frame, trained).collect()]
            assert scores == pytest.approx(scorer.score(frame.toArrow()), abs=1e-5)
    finally:
        session.stop()


def test_no_product_is_divided(monkeypatch):
    monkeypatch.setattr(ours, "BATCH_ROWS", 3)
    batches = pa.table({ours._PRODUCT: list("aabbbbbbbcddeeef")}).to_batches(2)
    parts = ["".join(table[0].to_pylist()) for table in ours._whole_products(batches)]
    assert parts == ["aabbbbbbb", "cdd", "eeef"]


def test_a_worker_loads_the_model_once_for_all_its_tasks(spark, trained, scorer, monkeypatch):
    frame = spark.createDataFrame([("Fine.", "Kettle")], "text string, product_title string")
    loads, load, shipped = [], Scorer.from_pretrained, []
    monkeypatch.setattr(Scorer, "from_pretrained", lambda *given, **named: loads.append(None) or load(*given, **named))
    map_in_arrow = type(frame).mapInArrow
    monkeypatch.setattr(
        type(frame), "mapInArrow", lambda *given: shipped.append(cloudpickle.dumps(given[1])) or map_in_arrow(*given)
    )
    score_dataframe(frame, trained)
    batch = pa.record_batch({"text": ["Fine."], "product_title": ["Kettle"]})
    scores = [next(cloudpickle.loads(shipped[0])([batch]))["helpfulness"][0].as_py() for _ in range(3)]
    assert (len(loads), scores) == (1, [pytest.approx(scorer.score(["Fine."], {"title": "Kettle"})[0])] * 3)


def test_columns_are_settled_before_the_job_starts(spark):
    frame = spark.createDataFrame([("Fine.", 1)], "a string, b int")
    with pytest.raises(InputError, match="--column text="):
        score_dataframe(frame)
    assert 0 < score_dataframe(frame, options=ReadOptions({"text": "a"})).first().helpfulness < 1
    assert rank_dataframe(frame.limit(0).toDF("text", "rating")).collect() == []
    with pytest.raises(InputError, match="already has a Rank column"):
        rank_dataframe(frame.toDF("text", "Rank"))
