"""The command itself, on a port of its own."""

import http.client
import json
import re
import subprocess
import time
import tomllib
from urllib.request import urlopen

import pytest

from r2hp import Scorer, TrainSettings, train
from r2hp.training.made_up.reviews import made_up_reviews


def post(url, body):
    with urlopen(url, json.dumps(body, default=str).encode()) as answer:
        return json.load(answer)["reviews"]


def begin(server, **headers):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    connection.putrequest("POST", "/score")
    for name, value in headers.items():
        connection.putheader(name.replace("_", "-"), value)
    connection.endheaders()
    return connection


@pytest.mark.parametrize("workers", [[], ["--workers", 2]])
def test_limits_metrics_and_sigterm(serving, workers):
    with serving("--max-body-mb", 0.01, *workers) as server:
        assert begin(server, Content_Length=10**9).getresponse().status == 413
        endless = begin(server, Transfer_Encoding="chunked")
        endless.send(b"4000\r\n" + b" " * 0x4000 + b"\r\n")
        assert endless.getresponse().status == 413
        for _ in range(10):
            post(f"{server.url}/score?Zebediah", {"reviews": ["Zebediah", "Fine."]})
        assert b'r2hp_reviews_total{path="/score"} 20.0' in urlopen(f"{server.url}/metrics").read()

        body = b'{"reviews": ["Fine."]}'
        unfinished = begin(server, Content_Length=len(body), Expect="100-continue")
        assert unfinished.sock.recv(100).startswith(b"HTTP/1.1 100")  # so the request is in flight
        server.process.terminate()
        time.sleep(1.5)
        unfinished.send(body)
        assert len(json.load(unfinished.getresponse())["reviews"]) == 1
        assert "Zebediah" not in server.process.communicate(timeout=30)[1]


def test_the_docs_requests_work(serving, root):
    page = (root / "docs" / "serving.md").read_text("utf-8")
    commands = re.findall(r"^curl .*?'\n", page, re.DOTALL | re.MULTILINE)
    assert len(commands) == 3
    with serving() as server:
        for command in commands:
            assert "curl localhost:8000/" in command
            command = command.replace("localhost:8000", f"--noproxy '*' {server.url}")
            assert json.loads(subprocess.run(["bash", "-c", command], capture_output=True).stdout)["reviews"]


def test_the_scoring_group_serves_a_fine_tuned_model(serving, root, only_with, trained, tmp_path):
    project = tomllib.loads((root / "pyproject.toml").read_text())
    group = project["dependency-groups"]["scoring"]
    assert set(group) <= {*project["project"]["dependencies"], *project["project"]["optional-dependencies"]["serve"]}
    reviews = made_up_reviews(12, 10)
    train(TrainSettings(tmp_path / "run", reviews, init="bundled", epochs=1, overrides={"dropout": 0.1}))
    launcher = ("-c", f"{only_with(group)}from r2hp.cli import main; main()")
    with serving("--model", tmp_path / "run", launcher=launcher, XDG_CACHE_HOME=str(tmp_path / "empty")) as server:
        answers = [post(server.url + path, {"reviews": reviews[:1]})[0] for path in ("/score", "/rank", "/explain")]
    expected = Scorer.from_pretrained(tmp_path / "run").score(reviews[:1])[0]
    assert [answer["helpfulness"] for answer in answers] == pytest.approx([expected] * 3, abs=1e-5)
    with pytest.raises(AssertionError, match="torch must make its graph"):
        serving("--model", trained, launcher=launcher, XDG_CACHE_HOME=str(tmp_path / "empty")).__enter__()
