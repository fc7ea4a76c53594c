"""Which of a file's reviews a checkpoint may be judged on: those of products that it never learnt from."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset_scripts import InputError
from dataset_scripts.preparing import FOR_TRAINING, Summary

from ..checkpoints.learnt import LearntProducts
from ..common.choices import Split
from ..common.pages import counted
from ..ranking.groups import product_numbers


@dataclass(frozen=True)
class Sample:
    pages: pa.Table  # as `read_pages` gives them
    split: Split
    left_out: dict[str, int]  # the split's products that the checkpoint learnt from, and their reviews
    cautions: list[str]  # why the figures may flatter the checkpoint all the same
    up_voted: dict[str, int]  # the whole file's reviews with an up-vote: of `learnt` products, and of `new` ones

    @classmethod
    def of(
        cls, table: pa.Table, summary: Summary, learnt: LearntProducts, split: Split | None, is_bundled: bool
    ) -> "Sample":
        products = product_numbers(table)
        is_learnt = learnt.recognises(table["text"], products)[products]
        is_stranger = is_bundled or (learnt.is_whole and len(learnt.hashes) and not is_learnt.any())
        split = split or (Split.ALL if is_stranger and not summary.splits_were_given else Split.TEST)
        in_split = np.ones(len(table), bool) if split == Split.ALL else pc.equal(table["split"], split).to_numpy()
        if not in_split.any():
            raise InputError(f"No review is in the {split} split. Pass --split all to evaluate on every review.")

        is_left_out, cautions = in_split & is_learnt, []
        known = counted(len(np.unique(products[is_left_out])), "product")
        if split in (Split.TRAIN, Split.VALIDATION) and is_left_out.any():
            cautions.append(f"The model learnt from {known} of the {split} split, so these figures flatter it.")
        elif is_learnt[in_split].all():
            if learnt.recognises(table["text"].filter(in_split), products[in_split]).any():
                raise InputError(f"The model learnt from all that there is to judge it on: {known}. Give it others.")
            cautions.append(
                f"The file's own split is not by product: the model learnt from other reviews of these {known}, so it "
                "may do worse on new products."
            )
        if cautions:
            is_left_out[:] = False
        if not learnt.is_whole:
            cautions.append(
                "This checkpoint, or one that it started from, has no record of the products that it learnt from. "
                "If any of them are here, these figures flatter it."
            )

        is_up_voted = (table["helpful_votes"].fill_null(0).to_numpy() > 0) & table[FOR_TRAINING].to_numpy()
        return cls(
            table.filter(in_split & ~is_left_out),
            split,
            {"products": len(np.unique(products[is_left_out])), "reviews": int(is_left_out.sum())},
            cautions,
            {"learnt": int((is_up_voted & is_learnt).sum()), "new": int((is_up_voted & ~is_learnt).sum())},
        )
