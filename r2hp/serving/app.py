"""The routes, and what guards them."""

import logging
import secrets
import time
import traceback
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ..common.version import __version__
from ..scoring.scorer import Scorer
from .answering import JOBS, Job, Refused
from .lanes import Lanes
from .messages import Health, Refusal
from .metrics import Metrics
from .settings import KEY_VARIABLE, ServeSettings

_TOO_LARGE = HTTPStatus(413)  # Python's name for it varies
_REFUSALS = {
    400: "The body is not JSON.",
    401: "The key is missing or wrong.",
    413: "The body is too large.",
    422: "A review or an option cannot be read.",
    503: "Too many requests are waiting.",
}
_KEY_SCHEME = {"key": {"type": "http", "scheme": "bearer", "description": f"The server's {KEY_VARIABLE}."}}
logger = logging.getLogger(__name__)


def create_app(scorer: Scorer, settings: ServeSettings) -> FastAPI:
    """The page at /docs is served whole from here, so it works offline and a key typed into it meets no other site."""
    app = FastAPIOffline(
        title="r2hp", version=__version__, summary="Scores, ranks and explains reviews.", redoc_url=None
    )
    service = _Service(scorer, settings)
    guarded: dict[str, Any] = {"security": [{"key": []}]} if settings.api_key else {}
    for path, job in JOBS.items():
        # The body is declared by hand, since FastAPI would read it whole and parse it on the event loop.
        body = {"required": True, "content": {"application/json": {"schema": job.request.model_json_schema()}}}
        refusals: Any = {status: {"model": Refusal, "description": text} for status, text in _REFUSALS.items()}
        app.post(
            path,
            name=job.run.__name__,
            operation_id=job.run.__name__,
            description=job.run.__doc__,
            response_model=job.answer,
            responses=refusals,
            openapi_extra={"requestBody": body} | guarded,
        )(service.endpoint(path, job))

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Answers once the model is loaded. It needs no key."""
        return Health(status="ok", version=__version__)

    @app.get(
        "/metrics",
        operation_id="metrics",
        response_class=Response,
        responses={200: {"content": {"text/plain": {}}}, 401: refusals[401]},
        openapi_extra=guarded,
    )
    def metrics(request: Request) -> Response:
        """For Prometheus."""
        service.check_key(request)
        return Response(service.metrics.text(), media_type=CONTENT_TYPE_LATEST)

    app.exception_handler(Refused)(lambda _, error: _refusal(error))
    app.exception_handler(HTTPException)(lambda _, e: _refusal(Refused(e.status_code, f"{e.detail}.", e.headers)))
    if guarded:
        app.openapi()["components"]["securitySchemes"] = _KEY_SCHEME
    return app


class _Service:
    def __init__(self, scorer: Scorer, settings: ServeSettings) -> None:
        self.scorer, self.settings, self.lanes, self.metrics = scorer, settings, Lanes(), Metrics()
        self._key = settings.api_key

    def endpoint(self, path: str, job: Job) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            started, reviews = time.perf_counter(), 0
            try:
                self.check_key(request)
                body = await self._read(request)
                answer, reviews = await self.lanes.run(partial(job.respond, self.scorer, body), len(body) * job.effort)
                response = Response(answer, media_type="application/json")
            except Refused as error:
                response = _refusal(error)
            except Exception as error:  # its message could quote a review, so only its kind and place are logged
                logger.error(f"{type(error).__name__} in {path}:\n{''.join(traceback.format_tb(error.__traceback__))}")
                response = _refusal(
                    Refused(HTTPStatus.INTERNAL_SERVER_ERROR, "r2hp failed. The server's log says where.")
                )
            self.metrics.record(path, response.status_code, reviews, time.perf_counter() - started)
            return response

        return respond

    def check_key(self, request: Request) -> None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if self._key and not (
            scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode("latin-1"), self._key.encode())
        ):
            cause = "Send the server's key, as `Authorization: Bearer KEY`."
            raise Refused(HTTPStatus.UNAUTHORIZED, cause, {"WWW-Authenticate": "Bearer"})

    async def _read(self, request: Request) -> bytes:
        """Stops at the limit, whether or not the body's length was declared."""
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                self._check_size(len(body))
        except ClientDisconnect:
            raise Refused(HTTPStatus.BAD_REQUEST, "The body was cut short.") from None
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self.settings.most_bytes:
            limit = f"{self.settings.max_body_mb:g} MB"
            raise Refused(_TOO_LARGE, f"The body is over {limit}. Send fewer reviews, or raise --max-body-mb.")


def _refusal(error: Refused) -> Response:
    return JSONResponse({"error": error.cause}, int(error.status), error.headers)
