"""Which objective trains which model."""

from modeling_r2hp import HelpfulnessModel, R2HPForSequenceClassification

from ..data.examples import Examples
from .objective import Objective
from .r2hp_objective import R2HPObjective


def objective_for(model: HelpfulnessModel, examples: Examples) -> Objective:
    if isinstance(model, R2HPForSequenceClassification):
        return R2HPObjective(model, examples)
    return Objective(model, examples)
