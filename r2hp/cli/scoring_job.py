"""What `score` and `rank` do with a file."""

import logging
import os
import sys
from collections.abc import Collection
from pathlib import Path

from dataset_scripts import InputError, ReadOptions
from dataset_scripts.several import open_as_one
from dataset_scripts.tables.base import Table
from dataset_scripts.tables.writing import write_csv, write_table, writer_for
from dataset_scripts.wanted import SCORING_ROLES, Wanted

from ..common.console import stderr
from ..ranking.ranker import Ranker
from ..scoring.scored_files import RankedFile, scored_table
from ..scoring.scorer import Scorer

logger = logging.getLogger(__name__)


class ScoringJob:
    def __init__(
        self,
        reviews: list[Path],
        products: list[Path] | None,
        options: ReadOptions,
        model: str,
        device: str | None,
        output: Path | None,
        wanted: Wanted | Collection[str] = SCORING_ROLES,
    ) -> None:
        if output:
            writer_for(output)
        self.output, self.for_a_person = output, output is None and sys.stdout.isatty()
        self.scorer = Scorer.from_pretrained(model, device)
        self.file = open_as_one(reviews, products, options, wanted, output)

    def score(self, explain: bool, approval: bool) -> None:
        if approval:
            self.scorer.require_approval()
        if self.for_a_person:
            from .display import show_scores

            show_scores(self.scorer.score_file(self.file), self.scorer.explain_table if explain else None, approval)
        else:
            self._write(scored_table(self.scorer, self.file, explain, approval))

    def rank(self, ranker: Ranker) -> None:
        with stderr.status("Scoring"):
            ranked = RankedFile.of(self.scorer, self.file, ranker)
        for notice in ranker.notices(ranked.reviews, ranked.ranking):
            logger.info(notice)
        if self.for_a_person:
            from .display import show_ranking

            show_ranking(ranked, ranker.by)
        else:
            self._write(ranked.table())

    def _write(self, table: Table) -> None:
        if self.output is None:
            try:
                write_csv(table, sys.stdout.buffer)
                sys.stdout.buffer.flush()
            except BrokenPipeError as error:
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would complain as it exits
                raise InputError("the output was closed before every row was written.") from error
        else:
            with stderr.status(f"Writing {self.output.name}"):
                write_table(table, self.output)
