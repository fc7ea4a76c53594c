"""The papers' classifiers and regressors over hand-crafted features. None costs more than n log n in the rows."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC, LinearSVR

from ..common.arithmetic import sigmoid
from ..common.choices import Task
from ..common.hardware import scoring_threads
from ..evaluation.statistics import auroc
from ..training.calibration import fit_platt
from .protocols import Experiment

_PENALTIES = (0.01, 0.1, 1.0)


def svm_scores(features: dict[str, csr_array], experiment: Experiment) -> np.ndarray:
    """A linear SVM. Validation products choose its C, and turn a classifier's margin into a probability."""
    targets, wanted = (experiment.sample.targets(split, experiment.task) for split in ("train", "validation"))
    regression = experiment.task == Task.REGRESSION
    candidates = []
    for penalty in _PENALTIES:
        kind = LinearSVR if regression else LinearSVC
        loss = "squared_epsilon_insensitive" if regression else "squared_hinge"
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = kind(C=penalty, loss=loss, dual=False, tol=1e-3, max_iter=100).fit(features["train"], targets)
        predict = model.predict if regression else model.decision_function
        outputs = predict(features["validation"])
        candidates.append((-np.mean((outputs - wanted) ** 2) if regression else auroc(outputs, wanted), predict))
    predict = max(candidates, key=lambda candidate: candidate[0])[1]
    if regression:
        return predict(features["test"]).clip(0, 1)
    slope, intercept = fit_platt(predict(features["validation"]), wanted)
    return sigmoid(slope * predict(features["test"]) + intercept)


def forest_scores(features: dict[str, csr_array], experiment: Experiment) -> np.ndarray:
    regression = experiment.task == Task.REGRESSION
    forest = (RandomForestRegressor if regression else RandomForestClassifier)(
        max_features="sqrt", min_samples_leaf=3, max_depth=40, n_jobs=scoring_threads(), random_state=experiment.seed
    )
    forest.fit(features["train"], experiment.sample.targets("train", experiment.task))
    return forest.predict(features["test"]) if regression else forest.predict_proba(features["test"])[:, 1]
