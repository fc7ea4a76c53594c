"""`r2hp serve`"""

from typing import Annotated

from typer import Option

from ..checkpoints.locating import BUNDLED
from ..common.extras import require
from ..serving.settings import KEY_VARIABLE, ServeSettings
from .options import Device, Model


def serve(
    model: Model = BUNDLED,
    device: Device = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help=f"Any other lets other machines in, and needs {KEY_VARIABLE} to be set.")
    ] = ServeSettings.host,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = ServeSettings.port,
    workers: Annotated[int, Option(min=1, metavar="N", help="Processes, each with its own model.")] = 1,
    max_body_mb: Annotated[
        float, Option(min=0.001, max=1024, metavar="MB", help="The largest request.")
    ] = ServeSettings.max_body_mb,
    no_auth: Annotated[bool, Option("--no-auth", help="Let other machines in although no key is set.")] = False,
) -> None:
    """Score, rank and explain reviews over HTTP."""
    settings = ServeSettings(model, device, host, port, workers, max_body_mb, no_auth)
    require("serve", "fastapi", "fastapi_offline", "prometheus_client", "uvicorn")
    from ..serving import running

    running.serve(settings)
