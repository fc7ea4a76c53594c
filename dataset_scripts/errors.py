"""The one error that users are meant to see, and what would settle it."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Remedy:
    """The option that settles an error or a notice, for a page to offer as a control."""

    option: str  # a field of ReadOptions
    advice: str  # the same for the command line, as a sentence
    role: str | None = None  # the key to set, when the option is `columns`
    choices: Sequence[str] = ()  # the likely values, if any are known


class InputError(ValueError):
    """Something that the user can put right. The message says what, where and how."""

    def __init__(self, cause: str, remedy: Remedy | None = None) -> None:
        super().__init__(cause)
        self.cause, self.remedy = cause, remedy

    def __str__(self) -> str:
        if self.remedy is None:
            return self.cause
        return self.cause + ("\n" if self.remedy.option == "columns" else " ") + self.remedy.advice


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
