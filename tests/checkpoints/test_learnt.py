import shutil

import numpy as np
import pyarrow as pa
import pytest

from dataset_scripts import InputError, read_reviews
from r2hp import TrainSettings, train
from r2hp.checkpoints.learnt import LearntProducts
from r2hp.checkpoints.locating import BUNDLED_FOLDER, LEARNT
from r2hp.ranking.groups import product_numbers
from r2hp.training.made_up.reviews import made_up_reviews

KETTLE = "The kettle boils a litre in three minutes, and its lid stays cool."
SHOES = "These shoes run half a size small, and the soles grip on wet rock."
LAMP = "The lamp's clamp fits a desk of five centimetres, but it hums at night."


def learn(texts, products):
    return LearntProducts().adding([pa.chunked_array([texts])], np.array(products))


def recognised(learnt, texts, products):
    return learnt.recognises(pa.chunked_array([texts]), np.array(products)).tolist()


def splits_recognised(folder, reviews):
    table = read_reviews(reviews)[0]
    products = product_numbers(table)
    is_learnt = LearntProducts.load(folder).recognises(table["text"], products)[products]
    return [set(table["split"].filter(rows).to_pylist()) for rows in (is_learnt, ~is_learnt)]


def test_a_product_is_known_by_its_reviews_whatever_its_number():
    learnt = learn([KETTLE, "Great product!"], [0, 0])
    respelt = KETTLE.upper().replace(", ", " -\n")
    assert recognised(learnt, [SHOES, "Great product!", respelt, LAMP], [0, 0, 1, 1]) == [False, True]


def test_one_pasted_text_does_not_claim_every_product_but_two_shared_reviews_do():
    learnt = learn([KETTLE, SHOES], [0, 0])
    texts = [KETTLE, SHOES, KETTLE, KETTLE, LAMP, KETTLE, SHOES]
    assert recognised(learnt, texts, [0, 0, 1, 1, 1, 2, 2]) == [True, False, True]


def test_the_record_stays_small_and_its_hashes_never_change():
    assert len(learn([f"{KETTLE} {number}" for number in range(500)] + [SHOES], [0] * 500 + [1]).hashes) == 33
    assert learn([KETTLE], [0]).hashes.tolist() == [12933110298341]


def test_training_records_its_products_and_init_keeps_them(trained, tmp_path):
    first = made_up_reviews()
    second = [review | {"text": f"{review['text']} Bought elsewhere."} for review in first]  # with the same ids
    assert splits_recognised(trained, first) == [{"train", "validation"}, {"test"}]
    assert splits_recognised(trained, second)[0] == set()
    train(TrainSettings(tmp_path, second, init=trained, epochs=1))
    for reviews in (first, second):
        assert splits_recognised(tmp_path, reviews) == [{"train", "validation"}, {"test"}]
    assert LearntProducts.load(tmp_path).is_whole


def test_a_checkpoint_without_a_record_says_so_and_so_do_its_descendants(root, tmp_path):
    old = root / "tests" / "fixtures" / "format-1" / "best"
    assert not LearntProducts.load(old).is_whole
    train(TrainSettings(tmp_path, init=old, epochs=1))
    learnt = LearntProducts.load(tmp_path)
    assert len(learnt.hashes)
    assert not learnt.is_whole


def test_a_damaged_record_is_refused(trained, tmp_path):
    shutil.copyfile(trained / "config.json", tmp_path / LEARNT)
    with pytest.raises(InputError, match="damaged"):
        LearntProducts.load(tmp_path)


def test_the_bundled_model_knows_its_own_products(real_data):
    assert splits_recognised(BUNDLED_FOLDER, real_data / "sites" / "unseen" / "bestbuy_en.parquet")[0] == set()
    learnt, _ = splits_recognised(BUNDLED_FOLDER, real_data / "sites" / "learn" / "clothing_en.parquet")
    assert learnt == {"train", "validation"}
