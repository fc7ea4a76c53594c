"""The bodies of requests and answers. The OpenAPI page is made from these."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema, field_validator

from dataset_scripts import ReadOptions

from ..common.choices import Order

MOST_REVIEWS, MOST_EXPLAINED, MOST_KEYS = 50_000, 100, 500
_KETTLE: Any = {"title": "Electric kettle", "brand": "Acme"}
_MADE_UP: Any = [
    {"text": "Love it!", "rating": 5},
    {"title": "Quick", "text": "It boils a litre in three minutes, and the handle stays cool.", "rating": 4},
]
_REVIEW_SCHEMA = {
    "anyOf": [{"type": "string"}, {"type": "object", "additionalProperties": True}],
    "description": "A text, or a row as in a file: `text`, and optionally `title`, `rating`, `product`, `product_id`, "
    "`helpful_votes`, `unhelpful_votes`, `date` and so on.",
}


def _text_or_row(review: Any) -> Any:
    if not isinstance(review, str | dict):
        raise ValueError("it must be a text, or an object that has one")
    return review


Review = Annotated[Any, AfterValidator(_text_or_row), WithJsonSchema(_REVIEW_SCHEMA)]


class Reviews(BaseModel):
    """What every request has. Each field but the first two is the command's option of that name."""

    model_config = ConfigDict(
        extra="forbid", strict=True, json_schema_extra={"examples": [{"reviews": _MADE_UP, "product": _KETTLE}]}
    )

    reviews: list[Review] = Field(max_length=MOST_REVIEWS, fail_fast=True)
    product: dict[str, Any] | list[dict[str, Any] | None] | None = Field(
        None, description="The metadata of every review's product, or a list with one product for each review."
    )
    columns: dict[str, str | list[str]] = Field({}, description='Names that are not recognised: {"text": "Body"}.')
    rating_scale: float = Field(ReadOptions.rating_scale, ge=2, le=1000, description="The top rating.")
    day_first: bool | None = Field(None, description="How to read a date such as 01/02/2024.")

    @field_validator("reviews")
    @classmethod
    def _have_few_keys(cls, reviews: list[Any]) -> list[Any]:
        """Reading takes time for every key in every row, even in a row that lacks it."""
        if len(set().union(*(review for review in reviews if isinstance(review, dict)))) > MOST_KEYS:
            raise ValueError(f"they have over {MOST_KEYS} different keys")
        return reviews

    @property
    def options(self) -> ReadOptions | None:
        """None if there are none, which lets plain reviews take the Scorer's quickest way."""
        options = ReadOptions(self.columns, rating_scale=self.rating_scale, day_first=self.day_first)
        return None if options == ReadOptions() else options


class ScoreRequest(Reviews):
    approval: bool = Field(False, description="Add the chance that voters would call each review helpful.")


class RankRequest(Reviews):
    top: int | None = Field(None, ge=1, le=MOST_REVIEWS, description="Keep each product's first few that have no flag.")
    order: Literal[tuple(map(str, Order))] = str(Order.FAIR)  # type: ignore[valid-type]
    half_life: float | None = Field(None, ge=0.001, description="In days. Merit halves with each of them.")
    featured: bool = Field(False, description="Keep each product's best positive and best critical review.")
    by: list[str] = Field([], max_length=MOST_KEYS, description="Rank within these keys too, such as a language.")
    boost: list[str] = Field([], max_length=MOST_KEYS, description="Favour rows where these are true or above zero.")
    junk_flags: bool = True


class ExplainRequest(Reviews):
    reviews: list[Review] = Field(max_length=MOST_EXPLAINED, fail_fast=True)


class Score(BaseModel):
    helpfulness: float = Field(ge=0, le=1)
    approval: float | None = Field(None, ge=0, le=1)


class Place(BaseModel):
    index: int = Field(description="In the request's reviews, from 0.")
    product_id: str
    rank: int = Field(description="Within its product, from 1.")
    helpfulness: float = Field(ge=0, le=1)
    flag: str = Field(description="Why it should not be shown, or empty.")
    featured: Literal["positive", "critical"] | None = None


class Reasons(BaseModel):
    """A weight is how far the score falls when that word or sentence alone is deleted."""

    helpfulness: float = Field(ge=0, le=1)
    field: str | None = Field(description="The product's key that the review was read against.")
    fields: dict[str, float]
    words: list[tuple[str, float]]
    key_words: list[tuple[str, float]]
    sentences: list[tuple[str, float]]
    length: float = Field(description="How much of the score is due to length.")
    flag: str
    hints: list[str]


class Answer(BaseModel):
    notices: list[str] = Field(description="How the rows were read, and anything that was left unused.")


class ScoreAnswer(Answer):
    reviews: list[Score] = Field(description="In the request's order.")


class RankAnswer(Answer):
    reviews: list[Place] = Field(description="Product by product, in display order.")


class ExplainAnswer(Answer):
    reviews: list[Reasons] = Field(description="In the request's order.")


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class Refusal(BaseModel):
    error: str
