"""Which objective trains which model."""

from modeling_r2hp import GeneralR2HPForSequenceClassification, HelpfulnessModel, R2HPForSequenceClassification

from ..data.examples import Examples
from ..data.general_examples import GeneralExamples
from .general import GeneralObjective
from .objective import Objective
from .r2hp_objective import R2HPObjective


def objective_for(model: HelpfulnessModel, examples: Examples) -> Objective:
    if isinstance(model, GeneralR2HPForSequenceClassification) and isinstance(examples, GeneralExamples):
        return GeneralObjective(model, examples)
    if isinstance(model, R2HPForSequenceClassification):
        return R2HPObjective(model, examples)
    return Objective(model, examples)
