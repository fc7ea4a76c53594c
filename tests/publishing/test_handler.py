import json
import os
import runpy
import subprocess
import sys

import pytest

from r2hp import Scorer
from r2hp.checkpoints.locating import BUNDLED_FOLDER
from r2hp.publishing.card import OLDEST_TRANSFORMERS
from r2hp.publishing.pushing import _model_files

PRODUCTS = [
    {"salesRank": {"Books": 1520}},
    {"product_title": "Kettle &amp; lid", "asin": "B00", "imUrl": "x", "categories": [["Home", "Kitchen"]]},
    {"attributes": {"WiFi": "u'free'"}, "hours": {"Monday": {"open": "9", "close": "5"}}, "stars": 4},
    None,
]
# As the inference toolkit does it: the folder comes first on the path, and the handler is given its name.
TOOLKIT = """
import json, runpy, sys
sys.modules.update(dict.fromkeys(["r2hp", "modeling_r2hp", "dataset_scripts"]))
sys.path.insert(0, sys.argv[1])
import transformers
handler = runpy.run_path(f"{sys.argv[1]}/handler.py")["EndpointHandler"](sys.argv[1])
print(json.dumps([transformers.__version__, [answer["score"] for answer in handler(json.load(sys.stdin))]]))
"""


@pytest.fixture(scope="module")
def handler(trained):
    return runpy.run_path(str(trained / "handler.py"))["EndpointHandler"](str(trained))


def test_one_review_or_a_batch(handler, scorer):
    review, product = {"text": "The lid came loose.", "title": "Bad", "rating": 2}, {"title": "Kettle"}
    for request, reviews, products in [
        ({"inputs": "Great."}, ["Great."], None),
        ({"inputs": review | {"product": product}}, [review], product),
        (
            {"inputs": [review, "", review | {"product": None}], "parameters": {"product": product}},
            [review, "", review],
            [product, product, None],
        ),
        ({"inputs": []}, [], None),
    ]:
        expected = [
            {"label": "helpful", "score": pytest.approx(score, abs=1e-5)} for score in scorer.score(reviews, products)
        ]
        assert handler(request) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"text": "Great."}, 'with "inputs"'),
        ({"inputs": ["Great.", 5]}, "Review 2: a review must be a text"),
        ({"inputs": {"text": "Great.", "stars": 5}}, "'stars' is not one of text, title, rating, product"),
        ({"inputs": {"text": "Great.", "rating": 9}}, "from 1 to 5, not 9"),
        ({"inputs": {"text": "Great.", "rating": True}}, "from 1 to 5"),
        ({"inputs": {"text": "Great.", "title": 7}}, '"title" must be a text'),
        ({"inputs": "Great.", "product": "Kettle"}, '"product" must be an object'),
        ({"inputs": "Great.", "product": {f"a{n}": 1 for n in range(1_001)}}, "Review 1: a product has 1,001"),
        ({"inputs": "Great.", "parameters": 5}, '"parameters"'),
        ({"inputs": ["a"] * 10_001}, "may have 10,000 reviews"),
        ({"inputs": "a" * 1_000_001}, "over the limit"),
    ],
)
def test_a_bad_request_says_what_is_wrong(handler, body, message):
    with pytest.raises(ValueError, match=message):
        handler(body)


def test_products_are_flattened_as_by_the_scorer(handler, scorer):
    answers = handler({"inputs": [{"text": "A good book \ud83d", "product": product} for product in PRODUCTS]})
    expected = scorer.score(["A good book \ud83d"] * len(PRODUCTS), PRODUCTS)
    assert [answer["score"] for answer in answers] == pytest.approx(expected, abs=1e-5)


@pytest.mark.skipif("R2HP_TOOLKIT" not in os.environ, reason="needs the endpoint's libraries, which .ci/run installs")
@pytest.mark.parametrize("model", ["bundled", "format-1/paper", "format-1/mtnl"])
def test_it_starts_on_the_endpoints_own_libraries(model, root, tmp_path):
    folder = BUNDLED_FOLDER if model == "bundled" else root / "tests" / "fixtures" / model
    (pushed := tmp_path / "repository").mkdir()
    for name, content in _model_files(folder).items():
        (pushed / name).write_bytes(content)
    reviews = [{"text": "The lid came loose.\n[PAD] 日本語: é", "title": "Bad", "rating": 2}] * len(PRODUCTS)
    request = {"inputs": [review | {"product": product} for review, product in zip(reviews, PRODUCTS, strict=True)]}
    environment = os.environ | {"PYTHONPATH": os.environ["R2HP_TOOLKIT"], "HF_HOME": str(tmp_path)}
    command = [sys.executable, "-c", TOOLKIT, pushed]
    done = subprocess.run(command, input=json.dumps(request), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    version, scores = json.loads(done.stdout)
    assert version.startswith(f"{OLDEST_TRANSFORMERS}.")
    assert scores == pytest.approx(Scorer.from_pretrained(folder).score(reviews, PRODUCTS), abs=1e-5)
