import os
import shutil
import sys
from types import SimpleNamespace

import pyarrow as pa
import pytest
from pyspark import cloudpickle
from pyspark.sql import SparkSession

from r2hp import InputError, ReadOptions, Scorer
from r2hp.spark import score_dataframe
from r2hp.training.made_up.reviews import made_up_reviews

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")


@pytest.fixture(scope="module")
def spark():
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "7",
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        yield session


def test_two_workers_give_the_scorers_scores(spark, trained, scorer, tmp_path):
    reviews = made_up_reviews(6, 10)
    rows = [
        (n, each["text"], each["rating"] if n > 9 else None, {"title": each["product_title"]}, [n])
        for n, each in enumerate(reviews)
    ]
    schema = "id int, Body string, Stars int, product map<string,string>, tags array<int>"
    frame = spark.createDataFrame(spark.sparkContext.parallelize(rows, 6), schema)
    scored = score_dataframe(frame, shutil.copytree(trained, tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")  # workers on other machines would not have it
    result = sorted(scored.collect())
    assert [tuple(row)[:-1] for row in result] == rows
    expected = scorer.score([{"text": row[1], "rating": row[2]} for row in rows], [row[3] for row in rows])
    assert [row.helpfulness for row in result] == pytest.approx(expected, abs=1e-5)


def test_a_worker_loads_the_model_once_for_all_its_tasks(spark, monkeypatch):
    frame, loads, load = (
        spark.createDataFrame([("Fine.", "Kettle")], "text string, product_title string"),
        [],
        Scorer.from_pretrained,
    )
    monkeypatch.setattr(Scorer, "from_pretrained", lambda *given, **named: loads.append(None) or load(*given, **named))
    monkeypatch.setattr(type(frame), "mapInArrow", lambda _, function, schema: cloudpickle.dumps(function))
    monkeypatch.setattr(spark.sparkContext, "broadcast", lambda value: SimpleNamespace(value=value))
    shipped, batch = score_dataframe(frame), pa.record_batch({"text": ["Fine."], "product_title": ["Kettle"]})
    scores = [next(cloudpickle.loads(shipped)([batch]))["helpfulness"][0].as_py() for _ in range(3)]
    assert (len(loads), scores) == (1, [pytest.approx(load().score(["Fine."], {"title": "Kettle"})[0])] * 3)


def test_columns_are_settled_before_the_job_starts(spark):
    frame = spark.createDataFrame([("Fine.", 1)], "a string, b int")
    with pytest.raises(InputError, match="--column text="):
        score_dataframe(frame)
    assert 0 < score_dataframe(frame, options=ReadOptions({"text": "a"})).first().helpfulness < 1
