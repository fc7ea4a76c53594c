"""The alternative that a shop would try first: a fine-tuned transformer over the same text pair."""

import numpy as np
import pyarrow as pa
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from dataset_scripts.errors import InputError, first_line
from dataset_scripts.labels import Votes

from ..common.console import track
from ..common.hardware import choose_device, has_native_bf16
from ..inputs.batching import scoring_batches, training_batches
from ..inputs.texts import Texts

EPOCHS, BATCH_SIZE, LEARNING_RATE = 2, 32, 8e-5
MAX_TOKENS, TOKENS_PER_BATCH = 256, 2_048
Encodings = list[dict[str, list[int]]]


class Transformer:
    def __init__(self, name: str, seed: int = 0) -> None:
        torch.manual_seed(seed)
        self.seed = seed
        try:
            self.model = AutoModelForSequenceClassification.from_pretrained(name, num_labels=1, trust_remote_code=False)
            self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Could not load the encoder {name}: {first_line(error)}") from error
        for module_name, module in self.model.named_modules():
            if module_name.endswith("attention.self.dropout"):
                module.p = 0.0  # dropout inside attention would rule out the fused kernel
        self.model.to(choose_device(None))

    def fit(self, reviews: pa.Table, votes: Votes, regression: bool = False, epochs: int = EPOCHS) -> "Transformer":
        """Fit the label and the vote share together, or the share alone. A review with more votes weighs more."""
        rng, device = np.random.default_rng(self.seed), self.model.device
        rows, lengths = self.encode(reviews)
        targets = torch.tensor(votes.share if regression else (votes.helpful + votes.share) / 2, device=device)
        weights = torch.tensor(np.maximum(votes.total, 1) / (np.maximum(votes.total, 1) + 2), device=device)
        batches = [batch for _ in range(epochs) for batch in training_batches(lengths, BATCH_SIZE, rng)]
        optimizer = torch.optim.AdamW(self.model.parameters(), LEARNING_RATE, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
        self.model.train()
        for batch in track(batches, "Fine-tuning"):
            with self._autocast():
                logits = self._logits(rows, batch)
            binary_cross_entropy_with_logits(logits, targets[batch], weights[batch]).backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        return self

    @torch.no_grad()
    def score(self, reviews: pa.Table) -> np.ndarray:
        self.model.eval()
        rows, lengths = self.encode(reviews)
        scores = np.empty(len(rows), np.float32)
        with self._autocast():  # once, so that the weights are cast once
            for batch in track(scoring_batches(lengths, TOKENS_PER_BATCH), "Scoring"):
                scores[batch] = self._logits(rows, batch).sigmoid().cpu().numpy()
        return scores

    def encode(self, reviews: pa.Table) -> tuple[Encodings, np.ndarray]:
        rows: Encodings = []
        for start in range(0, len(reviews), 5_000):  # the tokenizer's own output is large
            texts = Texts.of(reviews.slice(start, 5_000))
            products = [texts.products[at] for at in texts.product_index]
            encoded = self.tokenizer(texts.reviews, products, truncation=True, max_length=MAX_TOKENS)
            rows += [dict(zip(encoded.keys(), row, strict=True)) for row in zip(*encoded.values(), strict=True)]
        return rows, np.array([len(row["input_ids"]) for row in rows])

    def _logits(self, rows: Encodings, batch: np.ndarray) -> torch.Tensor:
        inputs = self.tokenizer.pad([rows[row] for row in batch], pad_to_multiple_of=8, return_tensors="pt")
        return self.model(**inputs.to(self.model.device)).logits[:, 0].float()

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.model.device.type, torch.bfloat16, enabled=has_native_bf16())
