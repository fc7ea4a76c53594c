"""The model code that is saved with every checkpoint. Importing it registers the Auto classes."""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

from .base import HelpfulnessModel
from .configuration import EGCNNConfig, GeneralConfig, MTNLConfig, R2HPConfig
from .egcnn_model import EGCNNForSequenceClassification
from .general_model import GeneralR2HPForSequenceClassification
from .mtnl_model import MTNLForSequenceClassification
from .r2hp_model import R2HPForSequenceClassification

MODELS: dict[str, type[HelpfulnessModel]] = {
    model.config_class.model_type: model
    for model in (
        R2HPForSequenceClassification,
        GeneralR2HPForSequenceClassification,
        MTNLForSequenceClassification,
        EGCNNForSequenceClassification,
    )
}

for _name, _model in MODELS.items():
    AutoConfig.register(_name, _model.config_class)
    AutoModel.register(_model.config_class, _model)
    AutoModelForSequenceClassification.register(_model.config_class, _model)
    _model.config_class.register_for_auto_class()
    _model.register_for_auto_class("AutoModel")

__all__ = [
    "MODELS",
    "EGCNNConfig",
    "EGCNNForSequenceClassification",
    "GeneralConfig",
    "GeneralR2HPForSequenceClassification",
    "HelpfulnessModel",
    "MTNLConfig",
    "MTNLForSequenceClassification",
    "R2HPConfig",
    "R2HPForSequenceClassification",
]
