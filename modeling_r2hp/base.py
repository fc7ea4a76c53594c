"""What the architectures share: one way in, one calibrated logit out."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, initialization
from transformers.modeling_outputs import SequenceClassifierOutput

from .configuration import HelpfulnessConfig
from .token_ids import PAD

_EMBEDDING_STD = 0.3


class HelpfulnessModel(PreTrainedModel):
    """Gives one logit a review; its sigmoid is the score that `config.estimates` describes.

    An architecture implements `classify`. The ONNX graph is traced from it, so no shape or value
    there may pass through a Python number, as it would in `len(ids)` or `int(ids.max())`.
    """

    config_class: type[Any]
    config: HelpfulnessConfig
    base_model_prefix = "r2hp"
    calibration: Tensor

    def __init__(self, config: HelpfulnessConfig) -> None:
        super().__init__(config)
        self.embeddings = self.make_embeddings()
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))  # the logit's slope and intercept

    def make_embeddings(self) -> Any:
        return nn.Embedding(self.config.vocab_size, self.config.embedding_size, padding_idx=PAD)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        **kwargs: object,
    ) -> SequenceClassifierOutput:
        """Score tokenised pairs: the review has token type 0, and its product's fields type 1."""
        ids = input_ids if attention_mask is None else input_ids * attention_mask
        in_product = torch.zeros_like(ids, dtype=torch.bool) if token_type_ids is None else token_type_ids == 1
        owners, places = (in_product & (ids != PAD)).nonzero().unbind(1)
        rows = torch.arange(ids.size(0), device=ids.device)
        outputs = self.score(ids.masked_fill(in_product, PAD), ids[owners, places], owners, rows)
        return SequenceClassifierOutput(logits=outputs["logits"][:, None])

    def score(self, *batch: Tensor) -> dict[str, Tensor]:
        """`classify`, with the logits calibrated."""
        outputs = self.classify(*batch)
        return outputs | {"logits": outputs["logits"] * self.calibration[0] + self.calibration[1]}

    def classify(
        self, review_ids: Tensor, field_ids: Tensor, field_owners: Tensor, product_index: Tensor
    ) -> dict[str, Tensor]:
        """Each review's `logits` (B,), beside whatever else the architecture can say about it.

        Args:
            review_ids: (B, T), padded.
            field_ids: the tokens of the batch's products, each product once, end to end.
            field_owners: the product of each of those tokens.
            product_index: (B,), the product of each review.
        """
        raise NotImplementedError

    def _init_weights(self, module: nn.Module) -> None:
        # These helpers skip tensors that a checkpoint has filled.
        if isinstance(module, nn.Embedding):
            initialization.normal_(module.weight, std=_EMBEDDING_STD)
        elif isinstance(module, nn.Linear):
            initialization.xavier_uniform_(module.weight)
            if module.bias is not None:
                initialization.zeros_(module.bias)
        elif isinstance(module, nn.LSTM):
            weights = dict(module.named_parameters())
            initialization.xavier_uniform_(weights["weight_ih_l0"])
            initialization.xavier_uniform_(weights["weight_hh_l0"])
            initialization.zeros_(weights["bias_hh_l0"])
            open_forget_gate = torch.tensor([0.0, 1.0, 0.0, 0.0]).repeat_interleave(module.hidden_size)
            initialization.copy_(weights["bias_ih_l0"], open_forget_gate)
