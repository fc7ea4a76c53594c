"""How generous each product's voters are, which the model would otherwise memorise through its metadata."""

import numpy as np
import torch
from torch import Tensor, nn

_MOST_PRODUCTS = 50_000  # every step updates every offset, so their number must not grow with the data


class ProductOffsets(nn.Module):
    """A logit for each of the most reviewed training products. They average zero over a category's reviews.

    So differences between categories, which carry over to unseen products, are left for the model to learn.
    """

    place: Tensor
    category: Tensor
    share_of_category: Tensor

    def __init__(self, products: np.ndarray, categories: np.ndarray) -> None:
        """Both arguments have a number for each review."""
        super().__init__()
        sizes, category = np.bincount(products), categories[np.unique(products, return_index=True)[1]]
        chosen = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_PRODUCTS])
        place = np.full(len(sizes), -1)
        place[chosen] = np.arange(len(chosen))
        sizes, category = sizes[chosen], np.unique(category[chosen], return_inverse=True)[1]
        self.weight = nn.Parameter(torch.zeros(len(chosen)))
        self.register_buffer("place", torch.tensor(place), persistent=False)
        self.register_buffer("category", torch.tensor(category))
        self.register_buffer("share_of_category", torch.tensor(sizes / np.bincount(category, sizes)[category]).float())
        self._categories = int(category.max()) + 1

    def forward(self, products: Tensor) -> Tensor:
        weighted = self.weight.detach() * self.share_of_category  # with a gradient, Adam would move absent products
        means = weighted.new_zeros(self._categories).index_add(0, self.category, weighted)
        place = self.place[products]
        return (self.weight[place] - means[self.category[place]]) * (place >= 0)
