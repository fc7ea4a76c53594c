"""The `general` recipe's loss. docs/training.md gives the reason for each term."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy as class_entropy
from torch.nn.functional import pad, softplus

from modeling_r2hp import GeneralR2HPForSequenceClassification
from modeling_r2hp.piece_table import Trait
from modeling_r2hp.selecting import Reading

from ..calibration import beta_binomial_loss
from ..data.general_examples import GeneralBatch, GeneralExamples
from ..made_up.junk import INCIDENT, KINDS
from .objective import Objective, cross_entropy
from .offsets import ProductOffsets

_SHARE_PAIRS_WEIGHT = 0.7  # beside pairs that differ in up-votes, when not fine-tuning
_REAL_WEIGHT = 3.0  # real reviews against made-up texts: a wrong flag costs more than a missed one
_MADE_UP_WEIGHT, _HONEST_WEIGHT, _PADDED_WEIGHT = 1.3, 3.0, 1.0
_SHARE_STRENGTH = 4.0  # in votes: how closely a review's true share follows its approval
# Gaussian priors' precisions, for weights that would otherwise learn one site's tastes. With several sites a prior
# does not fade as reviews are added, since more reviews of those sites say no more about the next one.
_PRECISIONS = {"structure_weights": 30, "content_weights": 2000, "site_pieces.weight": 3, "site_pairs.weight": 6}
_FINE_TUNING_PRECISIONS = dict(zip(_PRECISIONS, (60, 6000, 10, 15), strict=True))  # a trained start is worth more
_REVIEWS_WORTH_OF_SITES = 3_000
_APPROVAL_DECAY, _JUNK_DECAY = 0.3, 0.3
_SITE_PARTS = ("site_pieces", "site_pairs")
_FIXED_IN_FINE_TUNING = ("sentence_encoder", "substance", "junk", "incident", "selector", "relevance")
_SPARSE_RATE, _SPARSE_EPSILON = 1e-2, 1e-3  # a large epsilon keeps Adam from trusting one review's rare word
_OFFSET_LEARNING_RATE = 5e-3


class GeneralObjective(Objective):
    model: GeneralR2HPForSequenceClassification

    def __init__(self, model: GeneralR2HPForSequenceClassification, examples: GeneralExamples) -> None:
        super().__init__(model, examples)
        corpora = int(examples.categories.max()) + 1
        self._reviews = len(examples) if corpora == 1 else min(len(examples), _REVIEWS_WORTH_OF_SITES)
        self._precisions = _FINE_TUNING_PRECISIONS if self.recipe.fine_tunes else _PRECISIONS
        self._share_pairs_weight = 0 if self.recipe.fine_tunes else _SHARE_PAIRS_WEIGHT
        self.offsets = ProductOffsets(examples.products, examples.categories)
        self.share_gap = nn.Parameter(torch.zeros(()))  # from the label's logit to the share's
        self.log_sharpness = nn.Parameter(torch.zeros(corpora))  # how closely each site's votes follow the score
        fixed = _SITE_PARTS * (corpora > 1) + _FIXED_IN_FINE_TUNING * self.recipe.fine_tunes
        for name, weight in model.named_parameters():
            weight.requires_grad_(not name.startswith(fixed))
        for number, name in enumerate(_PRECISIONS):  # each prior is centred on the starting weights
            self.register_buffer(f"start_{number}", model.get_parameter(name).detach().clone())

    def train(self, mode: bool = True) -> "GeneralObjective":
        super().train(mode)
        for part in (self.model.sentence_encoder, self.model.junk):
            part.train(mode and not self.recipe.fine_tunes)
        return self

    def forward(self, batch: GeneralBatch) -> Tensor:  # type: ignore[override]
        reading, real = self.model.read(*batch.inputs), len(batch.up)
        logits, own_losses = self._read_against(reading, is_own=True)
        approval_loss = self._approval_loss(self.model.approve(reading)[:real], batch)
        loss = self._vote_loss(logits[:real], batch) + approval_loss + self._prior_loss()
        if self.recipe.fine_tunes:
            return loss
        others = replace(reading, product_index=reading.product_index.roll(real // 2))
        is_swapped = (others.product_index != reading.product_index) & (others.field_numbers[:, 0] > 0)
        relevance_losses = own_losses + self._read_against(others, is_own=False)[1] * is_swapped
        return loss + relevance_losses[:real].mean() + self._junk_loss(reading, batch)

    def parameter_groups(self) -> list[dict[str, object]]:
        groups: list[dict[str, object]] = []
        for name, weight in self.named_parameters():
            group = {"params": [weight], "lr": self.recipe.learning_rate, "weight_decay": 0.0}
            if name.endswith(("pieces.weight", "pairs.weight")):
                group |= {"lr": _SPARSE_RATE, "eps": _SPARSE_EPSILON}
            elif name.startswith("offsets") or weight.dim() == 0:
                group |= {"lr": _OFFSET_LEARNING_RATE}
            elif name.startswith("model.approval"):
                group |= {"weight_decay": _APPROVAL_DECAY}
            elif name.startswith(("model.junk", "model.sentence_encoder", "model.substance")) and weight.dim() > 1:
                group |= {"weight_decay": _JUNK_DECAY}
            groups += [group] * weight.requires_grad
        return groups

    def _read_against(self, reading: Reading, is_own: bool) -> tuple[Tensor, Tensor]:
        """Every text's logit, and its loss in telling whether the product is its own.

        That loss is the selector's reward, so it learns to pick the field that tells.
        """
        trial = self.try_fields(reading, lambda drawn: softplus(-drawn.relevance if is_own else drawn.relevance))
        return trial.prediction.logits.mean(1), trial.losses

    def _vote_loss(self, logits: Tensor, batch: GeneralBatch) -> Tensor:
        """Of two comparable reviews, the one with more up-votes should lead, and so should the one voted helpful."""
        comparable = batch.groups[:, None] == batch.groups
        sharpness = (self.log_sharpness - self.log_sharpness.mean()).exp()[batch.corpora, None]
        losses = softplus(sharpness * (logits - logits[:, None])) / (comparable.sum(1, keepdim=True) - 1).clamp(min=1)
        helpful = batch.helpful + 0 * batch.down  # NaN without a label, which is in no order
        weights = (batch.up[:, None] > batch.up) + self._share_pairs_weight * (helpful[:, None] > helpful)
        return 4 * (losses * weights * comparable).sum() / len(logits)

    def _junk_loss(self, reading: Reading, batch: GeneralBatch) -> Tensor:
        """Name each text's kind, and find substance in honest sentences alone. Real reviews count as honest."""
        review, real = reading.review, len(batch.up)
        is_incident = pad(batch.kinds == KINDS.index(INCIDENT), (real, 0))
        kinds = pad(batch.kinds, (real, 0)) * ~is_incident
        # In a language that no real review is in, only the made-up honest ones keep it from looking like junk.
        made_up_weights = torch.where(kinds[real:] == 0, _HONEST_WEIGHT, 1.0) * _MADE_UP_WEIGHT / len(batch.kinds)
        weights = pad(made_up_weights, (real, 0), value=_REAL_WEIGHT / real)
        kind_losses = class_entropy(pad(review.junk[: len(kinds)], (1, 0)), kinds, reduction="none")
        incidents = self.model.incident(review.summary[: len(kinds)].detach())[:, 0]
        text_loss = (kind_losses + cross_entropy(incidents, is_incident.float())) @ weights
        weights = pad(weights, (0, len(batch.paddings)), value=_PADDED_WEIGHT / len(batch.paddings))

        sentences = review.sentences
        whole_texts = torch.stack([kinds * 0, (kinds > 0) * reading.ids.size(1)], dim=1)
        start, stop = torch.cat([whole_texts, batch.paddings])[sentences.review].unbind(1)
        traits = self.model.embeddings.blocks(sentences.sums).traits
        middle = sentences.place + traits[:, Trait.TOKEN] / 2
        shares = traits[:, Trait.LETTERS] / (review.sums.traits[sentences.review, Trait.LETTERS] + 1)
        sentence_losses = cross_entropy(review.substance, ((middle < start) | (middle >= stop)).float()) * shares
        return text_loss + sentence_losses @ weights[sentences.review]

    def _approval_loss(self, logits: Tensor, batch: GeneralBatch) -> Tensor:
        rows = ~batch.down.isnan()
        if not rows.any():  # so that the optimiser leaves an inherited approval as it is
            return logits.new_zeros(())
        logits = logits[rows] + self.offsets(batch.products[rows])
        share_losses = beta_binomial_loss(logits + self.share_gap, _SHARE_STRENGTH, batch.up[rows], batch.down[rows])
        return (cross_entropy(logits, batch.helpful[rows]) + share_losses).sum() / len(rows)

    def _prior_loss(self) -> Tensor:
        """The first structure weight, which is that of length, is left free."""
        distances = [
            precision * (self.model.get_parameter(name) - self.get_buffer(f"start_{number}"))[1:].square().sum()
            for number, (name, precision) in enumerate(self._precisions.items())
        ]
        return torch.stack(distances).sum() / (2 * self._reviews)
