"""Scores and ranks reviews with a trained model."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from os import PathLike
from types import SimpleNamespace
from typing import Any, NotRequired, TypedDict

import numpy as np
import pyarrow as pa

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.options import Label
from dataset_scripts.reviews import ReviewFile
from dataset_scripts.tables.base import BATCH_ROWS, Rows
from dataset_scripts.wanted import SCORING_ROLES

from ..checkpoints.locating import BUNDLED, BUNDLED_FOLDER, locate, read_config
from ..common.arithmetic import sigmoid
from ..common.choices import Order
from ..explaining.explanation import Explanation, explain
from ..explaining.selections import reads_metadata
from ..inputs.texts import UNREADABLE, Product, Texts, read_table
from ..inputs.tokens import Batch
from ..ranking.evidence import Evidence, EvidenceReader
from ..ranking.flags import FLAGS, judge
from ..ranking.ranker import Ranker
from ..ranking.scored import ScoredReviews, small_columns
from ..runtime.engine import Engine, Outputs


class Ranked(TypedDict):
    index: int  # in the reviews that were given
    product_id: str
    rank: int
    helpfulness: float
    flag: str  # why it comes last, or ""
    text: str
    featured: NotRequired[str]  # "positive" or "critical"


class Scorer:
    """A review's score depends on that review and its product, never on the others that it comes with.

    Threads may share one Scorer.
    """

    def __init__(self, engine: Engine, config: dict[str, Any]) -> None:
        self.engine, self.config = engine, SimpleNamespace(**config)

    @classmethod
    def from_pretrained(
        cls,
        name: str | PathLike[str] = BUNDLED,
        device: str | None = None,
        *,
        revision: str | None = None,
        threads: int | None = None,
    ) -> "Scorer":
        """Load the bundled checkpoint, a folder or a Hub repository, on a GPU if there is one."""
        folder = locate(f"{name}@{revision}" if revision else name)
        return cls(Engine.load(folder, device, threads), read_config(folder))

    @property
    def has_approval(self) -> bool:
        """Whether the checkpoint learnt from down-votes."""
        return self.config.label in (Label.SHARE, Label.MAJORITY)

    def score(
        self, reviews: Any, product: Product = None, *, products: Any = None, options: ReadOptions | None = None
    ) -> np.ndarray:
        """Each review's helpfulness from 0 to 1, in the order given.

        Args:
            reviews: a list of texts, or of dictionaries with `text` and optionally `title` and `rating`;
                or a DataFrame, a Dataset or a file's `Path`, with columns as for the `r2hp` command.
            product: the metadata of every review's product, or a list with one product for each review.
            products: a table of products, to be joined to the reviews by product id.
        """
        return self.engine.run(Texts.read(reviews, product, products, options), _scores)["helpfulness"]

    def approval(
        self, reviews: Any, product: Product = None, *, products: Any = None, options: ReadOptions | None = None
    ) -> np.ndarray:
        """The chance that voters would call each review helpful, stars included. The arguments are those of `score`."""
        self.require_approval()
        return self.engine.run(Texts.read(reviews, product, products, options), _scores)["approval"]

    def require_approval(self) -> None:
        if not self.has_approval:
            raise InputError("This model never saw a down-vote, so it has no approval. The bundled model has one.")

    def rank(
        self,
        reviews: Any,
        product: Product = None,
        top_k: int | None = None,
        *,
        order: str = Order.FAIR,
        half_life: float | None = None,
        featured: bool = False,
        by: str | Sequence[str] = (),
        boost: str | Sequence[str] = (),
        junk_flags: bool = True,
        products: Any = None,
        options: ReadOptions | None = None,
    ) -> list[Ranked]:
        """Each product's reviews in display order, flagged ones last; or the first `top_k` that have no flag.

        Reviews are given as for `score`, and may also have votes, a `date` and a `product_id`. The other arguments
        are the options of `r2hp rank`.
        """
        by, boost = ([names] if isinstance(names, str) else names for names in (by, boost))
        ranker = Ranker(order, half_life, top_k, featured, by, boost, junk_flags)
        table = read_table(reviews, product, products, options, ranker.wanted)
        scored = self.read([(table, Texts.of(table, product))], junk_flags)
        ranking = ranker.rank(scored)
        rows = ranking.display_order()
        columns = {
            "index": rows,
            "product_id": table["product_id"].take(rows),
            "rank": ranking.ranks[rows],
            "helpfulness": scored.helpfulness[rows],
            "flag": ranking.flags.take(rows),
            "text": table["text"].take(rows),
        }
        return pa.table(
            columns | ({} if ranking.featured is None else {"featured": ranking.featured[rows]})
        ).to_pylist()

    def explain(self, review: str | dict[str, Any], product: Product = None) -> Explanation:
        """One review's score, what each word and sentence added to it, its flag, and how it could be better."""
        (explanation,) = self.explain_all([review], product)
        return explanation

    def explain_all(
        self, reviews: Any, product: Product = None, options: ReadOptions | None = None
    ) -> list[Explanation]:
        """`explain` for each review. The arguments are those of `score`."""
        table = read_table(reviews, product, None, options, SCORING_ROLES)
        return self._explain(table, Texts.of(table, product))

    def explain_table(self, reviews: pa.Table) -> list[Explanation]:
        """`explain` for each row of a review table."""
        return self._explain(reviews, Texts.of(reviews))

    def _explain(self, reviews: pa.Table, texts: Texts) -> list[Explanation]:
        flags, _ = judge(self.read([(reviews, texts)]), pages=np.arange(len(reviews)))  # each on its own
        return [
            explain(self.engine, pair["text"], pair["text_pair"], reads_metadata(self.config), FLAGS[flag])
            for pair, flag in zip(texts.pairs(), flags, strict=True)
        ]

    def score_table(self, reviews: pa.Table) -> np.ndarray:
        """`score` for rows that are already a review table."""
        return np.concatenate([scores["helpfulness"] for _, scores in self.engine.stream(_in_parts(reviews), _scores)])

    def score_file(self, file: ReviewFile) -> Iterator[tuple[Rows, pa.Table, Outputs]]:
        """`helpfulness` and `approval`, a batch at a time. A row that is no readable review has NaN."""
        tables = ((rows, pa.Table.from_batches([batch])) for rows, batch in file.batches())
        for (rows, reviews), scores in self.engine.stream(((part, Texts.of(part[1])) for part in tables), _scores):
            for values in scores.values():
                values[list(rows.unreadable)] = np.nan
            yield rows, reviews, scores

    def read_table(self, reviews: pa.Table, junk_flags: bool = True) -> ScoredReviews:
        """What a `Ranker` needs, from a review table."""
        return self.read(_in_parts(reviews), junk_flags)

    def read(self, parts: Iterable[tuple[pa.Table, Texts]], junk_flags: bool = True) -> ScoredReviews:
        """Junk is always judged by the bundled model, for which the flags' thresholds were set."""
        judge_apart = junk_flags and not self.engine.folder.samefile(BUNDLED_FOLDER)
        read_evidence = self._evidence_reader if not judge_apart else self._bundled._evidence_reader

        def read_batch(batch: Batch, outputs: Outputs) -> Outputs:
            return _scores(batch, outputs) | ({} if judge_apart else read_evidence(batch, outputs, junk_flags))

        scored = []
        for (table, texts), outputs in self.engine.stream(((part, part[1]) for part in parts), read_batch):
            helpfulness, approval = outputs.pop("helpfulness"), outputs.pop("approval")
            if UNREADABLE in table.column_names:
                helpfulness[table[UNREADABLE].to_numpy()] = np.nan
            evidence = self._bundled.engine.run(texts, read_evidence) if judge_apart else outputs
            scored.append(ScoredReviews(small_columns(table), helpfulness, approval, Evidence(**evidence)))
        return ScoredReviews.join(scored)

    @cached_property
    def _bundled(self) -> "Scorer":
        return Scorer.from_pretrained(BUNDLED, self.engine.device, threads=self.engine.threads)

    @cached_property
    def _evidence_reader(self) -> EvidenceReader:
        return EvidenceReader(self.engine.words)


def _scores(_: Batch, outputs: Outputs) -> Outputs:
    """A model with one output has the same for both."""
    return {"helpfulness": sigmoid(outputs["logits"]), "approval": sigmoid(outputs.get("approval", outputs["logits"]))}


def _in_parts(reviews: pa.Table) -> Iterator[tuple[pa.Table, Texts]]:
    parts = (reviews.slice(start, BATCH_ROWS) for start in range(0, max(len(reviews), 1), BATCH_ROWS))
    return ((part, Texts.of(part)) for part in parts)
