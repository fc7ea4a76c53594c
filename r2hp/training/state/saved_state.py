"""What lets a stopped run continue as if it had never stopped."""

import io
import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
import xxhash

from dataset_scripts.atomic import replacing
from dataset_scripts.errors import InputError, first_line

from ...checkpoints.locating import RESULTS
from ..data.examples import Examples
from ..startup.starting_point import StartingPoint
from ..validation import HeldOut
from .output import STATE, STATE_FOLDER


def identify(start: StartingPoint, examples: Examples, *held_out: HeldOut) -> dict[str, Any]:
    """All that decides a run's result. It is published with the model, so it holds no local path."""
    settings = start.settings
    arrays = [*examples.targets, examples.categories]
    arrays += [array for part in held_out for array in (part.votes.up, part.votes.down, part.products)]
    for tokens in (examples.tokens, *(part.tokens for part in held_out)):
        arrays += [tokens.reviews.ids, tokens.lengths, tokens.products.ids, tokens.product_index]
    weights = start.initial.model.state_dict().values() if start.initial else ()
    embeddings = None if start.initial else settings.embeddings or "bundled"
    recipe = asdict(start.recipe)
    identity = {
        "architecture": recipe.pop("architecture"),
        "recipe": recipe.pop("name"),
        "task": settings.task,
        "label": examples.label,
        "init": _digest([weight.cpu().numpy() for weight in weights]) if weights else None,
        "embeddings": Path(embeddings).name if embeddings and Path(embeddings).exists() else embeddings,
        "seed": settings.seed,
        "precision": settings.precision,
        **recipe.pop("model"),
        **recipe,
        "data": _digest(arrays),
    }
    return json.loads(json.dumps(identity))


class SavedState:
    """One file, replaced whole, in a subfolder that is removed when the run is complete."""

    def __init__(self, output: Path, identity: dict[str, Any]) -> None:
        self._output, self._identity = output, identity

    def load(self) -> dict[str, Any] | None:
        if not (self._output / STATE).exists():
            return None
        try:
            state = torch.load(self._output / STATE, "cpu", weights_only=True)
        except Exception as error:  # a damaged archive can raise almost anything
            raise InputError(
                f"{self._output / STATE} is damaged ({first_line(error)[:80]}). Restart with --overwrite, not --resume."
            ) from error
        self._refuse_another(state["identity"])
        return state

    def finished_results(self, overwrite: bool) -> dict[str, Any] | None:
        """The results of this same run, if it is already complete."""
        if not (self._output / RESULTS).exists():
            return None
        results = json.loads((self._output / RESULTS).read_bytes())
        if not overwrite:
            self._refuse_another(results.get("settings", {}))
        return results if results.get("settings") == self._identity else None

    def save(self, state: dict[str, Any]) -> None:
        data = io.BytesIO()  # written from Python, a full disk is an ordinary OSError
        torch.save(state | {"identity": self._identity}, data)
        with replacing(self._output / STATE) as temporary:
            temporary.write_bytes(data.getbuffer())

    def start_afresh(self) -> None:
        self.remove()
        (self._output / STATE_FOLDER).mkdir(parents=True)

    def remove(self) -> None:
        shutil.rmtree(self._output / STATE_FOLDER, ignore_errors=True)

    def _refuse_another(self, saved: dict[str, Any]) -> None:
        differences = [
            f"other {name}" if name == "data" else f"{name} {saved.get(name)}, not {self._identity.get(name)}"
            for name in self._identity | saved
            if saved.get(name) != self._identity.get(name)
        ]
        if differences:
            raise InputError(
                f"Cannot resume {self._output}: it was started with {'; '.join(differences[:3])}.\n"
                "Repeat its own data and options, or restart with --overwrite instead of --resume."
            )


def _digest(arrays: list[np.ndarray]) -> str:
    digest = xxhash.xxh3_64()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).view(np.uint8).ravel().data)
    return digest.hexdigest()
