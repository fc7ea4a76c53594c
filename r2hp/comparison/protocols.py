"""Each paper's way from a review table to experiments."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from dataset_scripts import InputError
from dataset_scripts.labels import Votes, label_to_learn
from dataset_scripts.options import Label
from dataset_scripts.schema import SCHEMA, SPLITS
from dataset_scripts.splitting import SHARES, split_rows
from dataset_scripts.tables.base import to_json

from ..common.choices import ProtocolName, SplitBy, Task
from ..inputs.texts import Texts
from .settings import CompareSettings

NO_CATEGORY = "(no category)"
_BALANCED_SIZES = (20_000, 4_000, 4_000)  # the MTNL paper's training and test sets, and a validation set


@dataclass(frozen=True)
class Sample:
    """Labelled reviews, with their split."""

    table: pa.Table
    label: Label

    def part(self, split: str) -> pa.Table:
        return self.table.filter(pc.field("split") == split)

    def targets(self, split: str, task: str) -> np.ndarray:
        votes = Votes.of(self.part(split), self.label)
        return votes.share if task == Task.REGRESSION else votes.helpful

    @cached_property
    def digest(self) -> str:
        digest = xxhash.xxh3_64(self.label.encode())
        for batch in self.table.combine_chunks().to_batches(10_000):
            rest = batch.drop_columns(["metadata", "review_id"]).to_pydict()
            digest.update(to_json([rest, *Texts.of(pa.table(batch))[1:]]))
        return digest.hexdigest()


@dataclass(frozen=True)
class Experiment:
    """Every system is trained once for it, and scores the sample's test reviews."""

    name: str  # the task, or the domain that is trained on
    task: Task
    seed: int
    sample: Sample


def experiments(table: pa.Table, settings: CompareSettings) -> list[Experiment]:
    is_mtnl = settings.protocol == ProtocolName.MTNL
    if is_mtnl and Task.REGRESSION in settings.tasks:
        raise InputError("--protocol mtnl has no regression task.")
    if settings.domains and not is_mtnl:
        raise InputError("--domain is for --protocol mtnl. The r2hp protocol reports every category.")
    asked = settings.label or (Label.MAJORITY if is_mtnl else None)
    label = label_to_learn(table, asked, prefer_share=True, regression=Task.REGRESSION in settings.tasks)
    if label is Label.COUNT and not settings.label:
        raise InputError("The papers' labels need down-votes, which these reviews lack. Pass --label count.")
    table = _split(table.filter(Votes.of(table, label).labelled), settings.split_by)
    return list((_mtnl_experiments if is_mtnl else _r2hp_experiments)(table, label, settings))


def _r2hp_experiments(table: pa.Table, label: Label, settings: CompareSettings) -> Iterator[Experiment]:
    in_training = pc.equal(table["split"], "train").to_numpy()
    surplus = np.random.default_rng(0).permutation(np.flatnonzero(in_training))[settings.max_reviews or len(table) :]
    sample = _checked(Sample(table.take(np.setdiff1d(np.arange(len(table)), surplus)), label))
    for seed in range(settings.seeds):
        for task in settings.tasks or ([Task.IDENTIFICATION] if label is Label.COUNT else list(Task)):
            yield Experiment(str(task), task, seed, sample)


def _mtnl_experiments(table: pa.Table, label: Label, settings: CompareSettings) -> Iterator[Experiment]:
    """Each seed draws its own balanced samples. A domain's models are tested on every domain."""
    helpful, splits, categories = (
        Votes.of(table, label).helpful,
        table["split"].to_numpy(),
        table["category"].to_numpy(),
    )
    rarer = Counter(categories[helpful]) & Counter(categories[~helpful])
    domains = settings.domains or [name for name, _ in rarer.most_common(2)]
    if unknown := [name for name in domains if name not in rarer]:
        raise InputError(f"--domain {unknown[0]}: choose among {', '.join(name for name, _ in rarer.most_common(30))}.")
    sizes = dict(zip(SPLITS, _BALANCED_SIZES, strict=True)) | (
        {"train": settings.max_reviews} if settings.max_reviews else {}
    )

    def balanced(domain: str, split: str, seed: int) -> np.ndarray:
        rng = np.random.default_rng(seed)
        classes = [np.flatnonzero((categories == domain) & (splits == split) & (helpful == kind)) for kind in (0, 1)]
        if not (half := min(sizes[split] // 2, *map(len, classes))):
            raise InputError(f"The {split} reviews of {domain} are not of both classes. Choose another --domain.")
        return np.concatenate([rng.permutation(rows)[:half] for rows in classes])

    for seed in range(settings.seeds):
        tests = [balanced(domain, "test", seed) for domain in domains]
        for domain in domains:
            rows = np.concatenate([balanced(domain, "train", seed), balanced(domain, "validation", seed), *tests])
            yield Experiment(domain, Task.IDENTIFICATION, seed, Sample(table.take(np.sort(rows)), label))


def _split(table: pa.Table, split_by: SplitBy) -> pa.Table:
    if split_by == SplitBy.REVIEW:
        splits = np.random.default_rng(0).choice(SPLITS, len(table), p=SHARES)
    else:
        splits = np.select(split_rows(table), SPLITS, "")
    categories = table["category"].fill_null(NO_CATEGORY)
    table = table.set_column(SCHEMA.get_field_index("category"), "category", categories)
    return table.set_column(SCHEMA.get_field_index("split"), "split", pa.array(splits, pa.string()))


def _checked(sample: Sample) -> Sample:
    for split in SPLITS:
        if len(np.unique(sample.targets(split, Task.IDENTIFICATION))) < 2:
            raise InputError(f"A comparison needs helpful and unhelpful reviews among the {split} products.")
    return sample
