"""From a request's bytes to its answer's. All of this blocks, and none of it knows of HTTP but for status codes."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import numpy as np
import orjson
from pydantic import ValidationError

from dataset_scripts import InputError
from dataset_scripts.flattening import OverLimit
from dataset_scripts.notices import collecting_notices

from ..scoring.scorer import Scorer
from . import messages
from .messages import ExplainRequest, RankRequest, ScoreRequest

_DECIMALS = 6  # as the command writes them
_LONGEST_MESSAGE = 1_000
# The readers speak of a list and of the command's options.
_IN_A_REQUESTS_TERMS = [
    (r"\bthe list, item (\d+)", lambda found: f"reviews[{int(found[1]) - 1}]"),
    (r"\bthe list:", "reviews:"),
    (r"--column (\w+)=(\.\.\.|\w*)", r'"columns": {"\1": "\2"}'),
    (r"--day-first or --month-first", '"day_first": true or false'),
    (r"--(top|half-life|featured|by|boost|rating-scale)\b", lambda found: f'"{found[1].replace("-", "_")}"'),
]


class Refused(Exception):
    def __init__(self, status: HTTPStatus, cause: str, headers: dict[str, str] | None = None) -> None:
        self.status, self.cause, self.headers = status, cause, headers


def score(scorer: Scorer, request: ScoreRequest) -> list[dict[str, Any]]:
    """Each review's helpfulness, as from `r2hp score`."""
    outputs = {"helpfulness": scorer.score} | ({"approval": scorer.approval} if request.approval else {})
    columns = [_rounded(read(request.reviews, request.product, options=request.options)) for read in outputs.values()]
    return [dict(zip(outputs, row, strict=True)) for row in zip(*columns, strict=True)]


def rank(scorer: Scorer, request: RankRequest) -> list[dict[str, Any]]:
    """Each product's reviews in display order, with flags, as from `r2hp rank`. Send all of a product's together."""
    choices = request.model_dump(include={"order", "half_life", "featured", "by", "boost", "junk_flags"})
    rows: list[Any] = scorer.rank(request.reviews, request.product, request.top, options=request.options, **choices)
    for row, helpfulness in zip(rows, _rounded([row["helpfulness"] for row in rows]), strict=True):
        row["helpfulness"] = helpfulness
        del row["text"]  # the caller has it
    return rows


def explain(scorer: Scorer, request: ExplainRequest) -> list[dict[str, Any]]:
    """What moved each score, with a flag and hints for the writer, as from `r2hp score --explain`."""
    explanations = scorer.explain_all(request.reviews, request.product, request.options)
    return [{**each, "helpfulness": _rounded(each["helpfulness"])} for each in explanations]


@dataclass(frozen=True)
class Job:
    run: Callable[[Scorer, Any], list[dict[str, Any]]]
    request: type[messages.Reviews]
    answer: type[messages.Answer]
    effort: int  # for each byte of a request, beside scoring's

    def respond(self, scorer: Scorer, body: bytes) -> tuple[bytes, int]:
        """The answer, and how many reviews were read."""
        request = self._parse(body)
        try:
            with collecting_notices() as notices:  # they can quote a cell, so they are returned and never logged
                reviews = self.run(scorer, request)
        except (InputError, OverLimit) as error:
            raise Refused(HTTPStatus.UNPROCESSABLE_ENTITY, _reworded(error)) from None
        answer = {"reviews": reviews, "notices": list(map(_reworded, notices))}
        return orjson.dumps(answer, default=list, option=orjson.OPT_SERIALIZE_NUMPY), len(request.reviews)

    def _parse(self, body: bytes) -> messages.Reviews:
        try:
            # Unlike the faster parsers, this one keeps long ids whole, and takes a text that was cut inside an emoji.
            content = json.loads(body, parse_constant=lambda _: None)
        except (ValueError, RecursionError) as error:
            raise Refused(HTTPStatus.BAD_REQUEST, f"The body is not JSON: {error}.") from None
        if not isinstance(content, dict):
            raise Refused(HTTPStatus.UNPROCESSABLE_ENTITY, 'The body must be an object, as in {"reviews": ["Great."]}.')
        try:
            return self.request.model_validate(content)
        except ValidationError as error:
            fault = error.errors(include_input=False)[0]
            name, *inside = fault["loc"] or ["the body"]
            place = f"{name}{''.join(f'[{part}]' for part in inside if isinstance(part, int))}"
            cause = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                cause = f"no such field. There are: {', '.join(self.request.model_fields)}"
            raise Refused(HTTPStatus.UNPROCESSABLE_ENTITY, _reworded(f"{place}: {cause}.")) from None


JOBS = {
    "/score": Job(score, ScoreRequest, messages.ScoreAnswer, effort=1),
    "/rank": Job(rank, RankRequest, messages.RankAnswer, effort=2),
    "/explain": Job(explain, ExplainRequest, messages.ExplainAnswer, effort=50),
}


def _rounded(scores: Any) -> Any:
    return np.asarray(scores, float).round(_DECIMALS).tolist()


def _reworded(message: object) -> str:
    text = str(message)[:_LONGEST_MESSAGE].encode(errors="replace").decode()
    for pattern, replacement in _IN_A_REQUESTS_TERMS:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return text
