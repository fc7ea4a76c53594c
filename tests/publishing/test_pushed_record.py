from r2hp.checkpoints.learnt import LearntProducts
from r2hp.checkpoints.locating import BUNDLED_FOLDER, locate


def test_the_record_of_learnt_products_comes_back_from_the_hub(r2hp, hub):
    assert r2hp("push", "bundled", "user/record").status == 0
    downloaded = LearntProducts.load(locate("user/record"))
    assert downloaded.is_whole
    assert downloaded.hashes.tolist() == LearntProducts.load(BUNDLED_FOLDER).hashes.tolist()
