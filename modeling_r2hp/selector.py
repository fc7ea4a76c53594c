"""The selector: a policy over a product's metadata keys, given one review."""

from torch import Tensor, nn

from .configuration import R2HPConfig
from .layers import Encoded, additive_mask


class Selector(nn.Module):
    """Equations 2 and 3 of the paper."""

    def __init__(self, config: R2HPConfig) -> None:
        super().__init__()
        self.bilinear = nn.Linear(config.embedding_size, config.state_size, bias=False)

    def forward(self, review: Encoded, keys: Tensor, numbers: Tensor) -> Tensor:
        """The logits (B, K) of each review's keys, which `numbers` picks from the embeddings (fields, E)."""
        matches = nn.functional.embedding(numbers, self.bilinear(keys)) @ review.states.transpose(1, 2)  # (B, K, T)
        matches = matches + additive_mask(review.mask, matches.dtype)[:, None]
        return matches.max(-1).values.relu().float()  # the max of ReLUs is the ReLU of the max
