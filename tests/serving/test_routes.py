import io
import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from r2hp.serving import lanes, running
from r2hp.serving.app import create_app
from r2hp.serving.settings import KEY_VARIABLE, ServeSettings

SECRET = "Zebediah"


@pytest.fixture(scope="module")
def client(bundled):
    with TestClient(create_app(bundled, ServeSettings(max_body_mb=1))) as client:
        yield client


@pytest.fixture(scope="module")
def rows(root):
    rows = pd.read_csv(root / "examples" / "reviews.csv", keep_default_na=False).to_dict("records")
    return [*rows, rows[1] | {"helpful_votes": 0}, rows[0] | {"text": "", "title": ""}]


def from_the_command(r2hp, write, rows, *arguments):
    outcome = r2hp(arguments[0], write(json.dumps(rows), "reviews.json"), *arguments[1:])
    return pd.read_csv(io.StringIO(outcome.out), keep_default_na=False)


@pytest.mark.parametrize("keys", [None, ["text", "title", "rating"]])
def test_scores_are_the_commands(client, r2hp, write, rows, keys):
    rows = [{key: row[key] for key in keys or row} for row in rows]
    expected = from_the_command(r2hp, write, rows, "score", "--approval")[["helpfulness", "approval"]]
    assert client.post("/score", json={"reviews": rows, "approval": True}).json()["reviews"] == expected.to_dict(
        "records"
    )


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"top": 2, "order": "votes", "half_life": 30}, "--top 2 --order votes --half-life 30"),
        ({"featured": True, "junk_flags": False}, "--featured --no-junk-flags"),
        ({"by": ["rating"], "columns": {"helpful_votes": ""}}, "--by rating --column helpful_votes="),
    ],
)
def test_ranks_and_flags_are_the_commands(client, r2hp, write, rows, options, flags):
    rows = [row | {"index": f"row {number}"} for number, row in enumerate(rows)]
    answer = pd.DataFrame(client.post("/rank", json={"reviews": rows, **options}).json()["reviews"]).sort_values(
        "index"
    )
    answer["index"] = [f"row {number}" for number in answer["index"]]
    expected = from_the_command(r2hp, write, rows, "rank", *flags.split())
    assert answer.to_dict("records") == expected[answer.columns].to_dict("records")
    assert options or {"blank", "copy"} <= set(answer["flag"])


def test_explanations_are_the_scorers(client, bundled):
    review, product = {"text": "The seam leaks. I had it for 3 weeks.", "rating": 2}, {"title": "Kettle", "brand": "A"}
    (answer,) = client.post("/explain", json={"reviews": [review], "product": product}).json()["reviews"]
    expected = json.loads(json.dumps(bundled.explain(review, product)))
    assert answer == expected | {"helpfulness": round(expected["helpfulness"], 6)}


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/score", b"{", 400, "not JSON"),
        ("/score", b"\xff\xfe\xfd", 400, "not JSON"),
        ("/score", b"[" * 100_000, 400, "not JSON"),
        ("/score", ["Fine."], 422, "must be an object"),
        ("/score", {"reviews": "reviews.csv"}, 422, "reviews: Input should be a valid list"),
        ("/score", {"reviews": ["Fine.", 5]}, 422, "reviews[1]: it must be a text"),
        ("/score", {"reviews": ["A", {"text": "B", "rating": 9}]}, 422, "reviews[1]: the rating 9 is outside 1 to 5"),
        ("/score", {"reviews": [{"a": 1}]}, 422, '"columns": {"text": "COLUMN"}'),
        ("/score", {"reviews": ["Fine."], "top": 1}, 422, "top: no such field"),
        ("/score", {"reviews": ["Fine."], "product": [{}, {}]}, 422, "2 products for 1 reviews"),
        ("/score", {"reviews": [""] * 50_001}, 422, "at most 50000"),
        ("/score", {"reviews": [{str(n): 1} for n in range(501)]}, 422, "over 500 different keys"),
        ("/rank", {"reviews": [{"text": "A", "helpful_votes": 1}, {"helpful_votes": -1}]}, 422, "reviews[1]: "),
        ("/rank", {"reviews": ["Fine."], "half_life": 3}, 422, '"half_life" needs dates'),
        ("/explain", {"reviews": ["Fine."] * 101}, 422, "at most 100"),
        ("/explain", {"reviews": ["a" * 2**20]}, 413, "over 1 MB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_its_cause(client, path, body, status, cause):
    answer = client.post(path, content=body if isinstance(body, bytes) else json.dumps(body))
    assert (answer.status_code, cause in answer.json()["error"]) == (status, True), answer.text


_texts = st.text(st.characters(), max_size=12) | st.sampled_from(["Total", "4", "2024-01-02", "\ud83d", "3 of 4"])
_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | _texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_texts, inner, max_size=2),
    max_leaves=4,
)
_keys = st.sampled_from("title rating product product_id helpful_votes date status".split()) | _texts
_rows = st.builds(lambda text, more: {"text": text} | more, _texts, st.dictionaries(_keys, _values, max_size=3))


@given(st.sampled_from(["/score", "/rank", "/explain"]), st.lists(_rows | _texts, max_size=3), st.none() | _rows)
def test_no_rows_break_the_server(client, path, reviews, product):
    assert client.post(path, content=json.dumps({"reviews": reviews, "product": product})).status_code in (200, 422)


def test_no_review_is_logged(bundled, client, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    assert (
        SECRET
        in client.post(
            "/rank", json={"reviews": [{"text": SECRET, SECRET: 1, "rating": SECRET}], "columns": {"rating": "rating"}}
        ).text
    )
    assert SECRET in client.post("/rank", json={"reviews": [{SECRET: "Fine."}], "columns": {"text": SECRET}}).text
    monkeypatch.setattr(bundled, "score", lambda reviews, *_, **__: int(reviews[0]))
    assert client.post("/score", json={"reviews": [SECRET]}).status_code == 500
    assert ("ValueError in /score" in caplog.text, SECRET in caplog.text) == (True, False)


def test_a_large_request_holds_up_no_small_one(bundled, client, monkeypatch):
    started, may_end, score = threading.Event(), threading.Event(), bundled.score

    def slow_if_large(reviews, *given, **named):
        if len(reviews) > 1_000:
            started.set()
            assert may_end.wait(30)
        return score(reviews[:1], *given, **named)

    monkeypatch.setattr(bundled, "score", slow_if_large)
    with ThreadPoolExecutor(6) as pool:
        large = [pool.submit(client.post, "/score", json={"reviews": ["Fine. " * 60] * 2_000}) for _ in range(6)]
        assert started.wait(30)
        small = [client.post("/score", json={"reviews": ["Fine. " * 60] * count}) for count in (1, 200)]
        assert [answer.status_code for answer in (*small, client.get("/health"))] == [200] * 3
        assert not any(request.done() for request in large)
        may_end.set()
    assert {request.result().status_code for request in large} == {200}


def test_a_full_lane_refuses(bundled, monkeypatch):
    monkeypatch.setattr(lanes, "_MOST_LARGE_WAITING", 0)
    client = TestClient(create_app(bundled, ServeSettings()))
    answer = client.post("/score", json={"reviews": ["Fine. " * 100_000]})
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
    assert 'r2hp_requests_total{path="/score",status="503"} 1.0' in client.get("/metrics").text


def test_a_key_guards_all_but_health_and_the_page(bundled, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "made-up-key")
    client = TestClient(create_app(bundled, ServeSettings()))
    for key, status in ((b"", 401), (b"Bearer ", 401), (b"Bearer \xe9", 401), (b"bearer made-up-key", 200)):
        headers = {"Authorization": key}
        answers = [
            client.post(path, json={"reviews": ["A"]}, headers=headers) for path in ("/score", "/rank", "/explain")
        ]
        assert {answer.status_code for answer in (*answers, client.get("/metrics", headers=headers))} == {status}
    assert [client.get(path).status_code for path in ("/health", "/docs", "/openapi.json")] == [200] * 3
    assert ("https://" in client.get("/docs").text, "made-up-key" in client.get("/openapi.json").text) == (False, False)


@pytest.mark.parametrize(
    ("arguments", "key", "host"),
    [
        ("", "", "127.0.0.1"),
        ("--host ::1", "", "::1"),
        ("--host 0.0.0.0", "", None),
        ("--host 0.0.0.0", " ", None),
        ("--host shop.invalid", "", None),
        ("--host 0.0.0.0", "made-up-key", "0.0.0.0"),
        ("--host 0.0.0.0 --no-auth", "", "0.0.0.0"),
    ],
)
def test_another_address_needs_a_key_or_the_flag(r2hp, monkeypatch, arguments, key, host):
    """Nothing listens: the server is a stand-in."""
    served = []
    monkeypatch.setattr(running, "serve", lambda settings: served.append(settings.host))
    monkeypatch.setenv(KEY_VARIABLE, key)
    outcome = r2hp("serve", *arguments.split())
    assert (served, KEY_VARIABLE in outcome.err) == ([host] if host else [], not host)
