"""Short messages for what can go wrong between here and the Hub."""

from collections.abc import Iterator
from contextlib import contextmanager

from dataset_scripts.errors import InputError, first_line

_CAUSES = {
    400: "the Hub found the request invalid (400)",
    401: "the token is missing or was refused (401); `hf auth login` sets one",
    402: "this needs a paid plan (402)",
    403: "the Hub does not allow it (403)",
    404: "no such repository or revision (404)",
}
_LONGEST_EXPLANATION = 600


@contextmanager
def hub_errors(failure: str, remedy: str = "") -> Iterator[None]:
    from huggingface_hub.utils import httpx

    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError, httpx.HTTPError) as error:
        raise InputError(f"{failure}: {_cause(error)}.\n{remedy}".strip()) from error


def _cause(error: BaseException) -> str:
    """The client wraps errors in others, whose messages run to paragraphs. The Hub's own words are kept."""
    from huggingface_hub.utils import httpx

    if status := getattr(getattr(error, "response", None), "status_code", None):
        cause = _CAUSES.get(status, f"the Hub answered with error {status}")
        explanation = " ".join((getattr(error, "server_message", None) or "").split())[:_LONGEST_EXPLANATION]
        return f"{cause}. It says: {explanation.rstrip('.')}" if explanation else cause
    if isinstance(error, httpx.TransportError):
        return f"the connection failed ({first_line(error).rstrip('.')})"
    return _cause(error.__cause__) if error.__cause__ else first_line(error).rstrip(".")
