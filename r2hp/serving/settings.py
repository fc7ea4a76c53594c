"""What a user chooses about a server. This imports nothing slow, so that `--help` is quick."""

import ipaddress
import os
from dataclasses import dataclass

from dataset_scripts import InputError

from ..checkpoints.locating import BUNDLED

KEY_VARIABLE, METRICS_FOLDER_VARIABLE = "R2HP_API_KEY", "PROMETHEUS_MULTIPROC_DIR"


@dataclass(frozen=True)
class ServeSettings:
    """Each field is the `r2hp serve` option of the same name."""

    model: str = BUNDLED
    device: str | None = None
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    max_body_mb: float = 16
    no_auth: bool = False

    def __post_init__(self) -> None:
        if not (_is_loopback(self.host) or self.api_key or self.no_auth):
            raise InputError(
                f"--host {self.host} lets other machines in. Set {KEY_VARIABLE}, or pass --no-auth to go without a key."
            )

    @property
    def api_key(self) -> str | None:
        """Never an option, which other users of the machine could read."""
        return os.environ.get(KEY_VARIABLE, "").strip() or None

    @property
    def most_bytes(self) -> int:
        return int(self.max_body_mb * 2**20)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
