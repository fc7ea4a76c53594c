"""The strongest peer without a neural network: boosted trees on TF-IDF scores, the category, stars and structure."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from dataset_scripts.products.column import distinct_metadata

from ..inputs.rendering import render_product
from ..ranking.groups import combined, text_numbers
from .features import titled_texts

_COUNTED = (r"\S+", r"[.!?]+", "!", r"\?", ",", "[A-Z]", r"\d", r"\n+", r"\bI\b", r"[()]")
_MOST_FOLDS = 5
_MOST_CATEGORIES = 255  # the trees' limit; the rarest share one code
_METADATA_BUCKETS = 2**18
_HALF_WEIGHT_AT = 5  # the reviews of a product whose mean target counts half


class Stack:
    """It reads what r2hp reads: the title, text and stars, and the product's category and metadata."""

    def __init__(self, seed: int, regression: bool = False) -> None:
        self.regression, self._method = regression, "predict" if regression else "decision_function"
        self.tfidf = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True, dtype=np.float32)
        self.linear = Ridge(4) if regression else LogisticRegression(solver="liblinear", dual=True, random_state=seed)
        self.metadata = _MetadataScore()
        self.categories = OrdinalEncoder(
            handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=_MOST_CATEGORIES
        )
        trees = HistGradientBoostingRegressor if regression else HistGradientBoostingClassifier
        self.trees = trees(learning_rate=0.05, max_depth=4, max_iter=200, categorical_features=[0], random_state=seed)

    def fit(self, reviews: pa.Table, targets: np.ndarray) -> "Stack":
        words = self.tfidf.fit_transform(titled_texts(reviews))
        # The trees must see scores for unseen products, as they will when scoring.
        products = text_numbers(reviews["product_id"])
        folds = GroupKFold(min(_MOST_FOLDS, products.max() + 1))
        text_scores = cross_val_predict(self.linear, words, targets, groups=products, cv=folds, method=self._method)
        self.linear.fit(words, targets)
        metadata_scores = self.metadata.fit_and_score_unseen(reviews, targets, products, folds)
        self.categories.fit(_category_column(reviews))
        self.trees.fit(self._features(reviews, text_scores, metadata_scores), targets)
        return self

    def score(self, reviews: pa.Table) -> np.ndarray:
        text_scores = getattr(self.linear, self._method)(self.tfidf.transform(titled_texts(reviews)))
        features = self._features(reviews, text_scores, self.metadata.score(reviews))
        return self.trees.predict(features).clip(0, 1) if self.regression else self.trees.predict_proba(features)[:, 1]

    def _features(self, reviews: pa.Table, text_scores: np.ndarray, metadata_scores: np.ndarray) -> np.ndarray:
        categories = self.categories.transform(_category_column(reviews))
        length = pc.utf8_length(reviews["text"]).to_numpy()
        rates = [pc.count_substring_regex(reviews["text"], pattern).to_numpy() / (length + 1) for pattern in _COUNTED]
        stars = np.nan_to_num(reviews["rating"].to_numpy())
        return np.column_stack([categories, text_scores, metadata_scores, stars, length, *rates])


class _MetadataScore:
    """How far a product's metadata puts its reviews above the average. Each product is one example."""

    def __init__(self) -> None:
        # Hashing, since metadata may have no word at all. Single characters count, for numbers such as a size.
        counts = HashingVectorizer(
            token_pattern=r"\w+", ngram_range=(1, 2), n_features=_METADATA_BUCKETS, alternate_sign=False, norm=None
        )
        self.tfidf = make_pipeline(counts, TfidfTransformer(sublinear_tf=True))
        self.linear = Ridge(fit_intercept=False)  # a fold's own intercept would give away the targets that it left out

    def fit_and_score_unseen(
        self, reviews: pa.Table, targets: np.ndarray, products: np.ndarray, folds: GroupKFold
    ) -> np.ndarray:
        """Each review's score from a model that did not learn from its product."""
        texts, text_of_review = _product_texts(reviews)
        example_of_review = combined(products, text_of_review)
        _, first, sizes = np.unique(example_of_review, return_index=True, return_counts=True)
        words = self.tfidf.fit_transform(texts)[text_of_review[first]]
        above_average = np.bincount(example_of_review, targets) / sizes - np.mean(targets)
        weights = {"sample_weight": sizes / (sizes + _HALF_WEIGHT_AT)}
        unseen = cross_val_predict(self.linear, words, above_average, groups=products[first], cv=folds, params=weights)
        self.linear.fit(words, above_average, **weights)
        return unseen[example_of_review]

    def score(self, reviews: pa.Table) -> np.ndarray:
        texts, text_of_review = _product_texts(reviews)
        return self.linear.predict(self.tfidf.transform(texts))[text_of_review]


def _product_texts(reviews: pa.Table) -> tuple[list[str], np.ndarray]:
    """Each distinct product as r2hp reads it, and which of them each review has."""
    metadata, index = distinct_metadata(reviews["metadata"])
    return list(map(render_product, metadata)), index


def _category_column(reviews: pa.Table) -> np.ndarray:
    return reviews["category"].fill_null("").to_numpy()[:, None]
