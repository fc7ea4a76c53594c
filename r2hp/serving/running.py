"""Starts the server's processes."""

import gc
import json
import logging
import os
import sys
from dataclasses import asdict, replace
from typing import Any

import uvicorn
from fastapi import FastAPI

from dataset_scripts.atomic import ScratchFolder
from dataset_scripts.notices import collecting_notices

from ..common.hardware import scoring_threads
from ..scoring.scorer import Scorer
from .app import create_app
from .settings import METRICS_FOLDER_VARIABLE, ServeSettings

_SETTINGS_VARIABLE = "R2HP_SERVE_SETTINGS"  # how a worker learns them
_SWITCH_SECONDS = 0.0002  # a small request waits this long for a large one's thread, dozens of times over
_IDLE_SECONDS = 75  # longer than a load balancer's usual 60, which could otherwise reuse a connection as it closes
logger = logging.getLogger(__name__)


def serve(settings: ServeSettings) -> None:
    """Returns once SIGTERM or Ctrl-C has come, and the requests in flight are answered."""
    scorer = _load(settings)  # so that a bad model is reported once, and a new one is fetched once
    if settings.workers == 1:
        return listen(prepared_app(scorer, settings), settings)
    settings = replace(settings, model=str(scorer.engine.folder), device=scorer.engine.device)
    del scorer
    with ScratchFolder() as folder:
        os.environ |= {_SETTINGS_VARIABLE: json.dumps(asdict(settings)), METRICS_FOLDER_VARIABLE: str(folder)}
        listen(f"{__name__}:{workers_app.__name__}", settings, factory=True, workers=settings.workers)


def listen(app: FastAPI | str, settings: ServeSettings, **more: Any) -> None:
    """There is no access log, since an address could hold a review."""
    logger.info(f"The API's page is at /docs. Requests need {'the' if settings.api_key else 'no'} key.")
    more = {"workers": 1} | more  # or uvicorn would take WEB_CONCURRENCY's
    uvicorn.run(app, host=settings.host, port=settings.port, access_log=False, timeout_keep_alive=_IDLE_SECONDS, **more)


def workers_app() -> FastAPI:
    settings = ServeSettings(**json.loads(os.environ[_SETTINGS_VARIABLE]))
    return prepared_app(_load(settings), settings)


def _load(settings: ServeSettings) -> Scorer:
    scorer = Scorer.from_pretrained(settings.model, settings.device, threads=scoring_threads(settings.workers))
    with collecting_notices():
        scorer.rank(["Fine."])  # loads all that the first request would wait for
    return scorer


def prepared_app(scorer: Scorer, settings: ServeSettings) -> FastAPI:
    app = create_app(scorer, settings)
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # so that no request waits while the libraries' objects are searched for cycles
    return app
