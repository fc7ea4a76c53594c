"""What the architectures share: one way in, one calibrated logit out."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import PreTrainedModel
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
        labels: Tensor | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
    ) -> Any:
        """Score tokenised pairs: the review has token type 0, and its product's fields type 1.

        `labels` has a number from 0 to 1 for each review. No other argument is supported, so none is accepted.
        """
        ids = input_ids if attention_mask is None else input_ids * attention_mask
        in_product = torch.zeros_like(ids, dtype=torch.bool) if token_type_ids is None else token_type_ids == 1
        owners, places = (in_product & (ids != PAD)).nonzero().unbind(1)
        rows = torch.arange(ids.size(0), device=ids.device)
        batch = (ids.masked_fill(in_product, PAD), ids[owners, places], owners, rows)
        if labels is None:
            logits, loss = self.score(*batch)["logits"], None
        else:
            logits, loss = self.logits_and_loss(batch, _checked(labels, reviews=len(ids)))
        output = SequenceClassifierOutput(
            loss=loss,
            logits=logits[:, None],
            hidden_states=self.hidden_states(*batch)
            if self._asked("output_hidden_states", output_hidden_states)
            else None,
            attentions=self.attentions_over(*batch) if self._asked("output_attentions", output_attentions) else None,
        )
        return output if self._asked("return_dict", return_dict) else output.to_tuple()

    def score(self, *batch: Tensor) -> dict[str, Tensor]:
        """`classify`, with the logits calibrated."""
        outputs = self.classify(*batch)
        return outputs | {"logits": self.calibrated(outputs["logits"])}

    def calibrated(self, logits: Tensor) -> Tensor:
        return logits * self.calibration[0] + self.calibration[1]

    def logits_and_loss(self, batch: Sequence[Tensor], labels: Tensor) -> tuple[Tensor, Tensor]:
        """The calibrated logits (B,), and their mean loss against the labels (B, 1)."""
        logits = self.score(*batch)["logits"]
        return logits, self.label_losses(logits[:, None], labels).mean()

    def label_losses(self, logits: Tensor, labels: Tensor) -> Tensor:
        """The loss of each logit (B, S) against its review's label (B, 1)."""
        if self.config.estimates == "vote_share":
            return (logits.sigmoid() - labels).square()
        return binary_cross_entropy_with_logits(logits, labels.expand_as(logits), reduction="none")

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

    def hidden_states(self, *batch: Tensor) -> tuple[Any, ...]:
        """The review's vectors at each layer. The arguments are those of `classify`."""
        raise NotImplementedError(f"{type(self).__name__} gives no hidden states.")

    def attentions_over(self, *batch: Tensor) -> tuple[Any, ...]:
        """The weights that the model puts on fields or words. The arguments are those of `classify`."""
        raise NotImplementedError(f"{type(self).__name__} has no attention.")

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.embeddings = value

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("An r2hp model's vocabulary is fixed. Train a new model for another one.")

    def _asked(self, option: str, argument: bool | None) -> bool:
        return getattr(self.config, option) if argument is None else argument

    def _init_weights(self, module: nn.Module) -> None:
        # transformers has `nn.init` skip the tensors that a checkpoint has filled.
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=_EMBEDDING_STD)
        elif isinstance(module, nn.Linear):
            nn.init.xavier_uniform_(module.weight)
            if module.bias is not None:
                nn.init.zeros_(module.bias)
        elif isinstance(module, nn.LSTM):
            weights = dict(module.named_parameters())
            nn.init.xavier_uniform_(weights["weight_ih_l0"])
            nn.init.xavier_uniform_(weights["weight_hh_l0"])
            nn.init.zeros_(weights["bias_hh_l0"])
            if not getattr(weights["bias_ih_l0"], "_is_hf_initialized", False):
                open_forget_gate = torch.tensor([0.0, 1.0, 0.0, 0.0]).repeat_interleave(module.hidden_size)
                weights["bias_ih_l0"].data.copy_(open_forget_gate)


def _checked(labels: Tensor, reviews: int) -> Tensor:
    if labels.shape not in ((reviews,), (reviews, 1)) or not ((labels >= 0) & (labels <= 1)).all():
        raise ValueError(f"`labels` must hold one number from 0 to 1 for each of the {reviews} reviews.")
    return labels.float().view(reviews, 1)
