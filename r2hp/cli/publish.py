"""`r2hp push`, `r2hp export` and `r2hp demo`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dataset_scripts import InputError
from dataset_scripts.atomic import replacing

from ..checkpoints.locating import BUNDLED, locate
from ..common.extras import require
from .options import Model, Public


def push(
    model: Annotated[str, Argument(metavar="DIR", help="A trained folder, or bundled.")],
    repository: Annotated[str, Argument(metavar="REPO", help="Such as user/name.")],
    public: Public = False,
    space: Annotated[bool, Option("--space", help="Publish the demo as a Space, with the model inside.")] = False,
) -> None:
    """Publish a model to the Hugging Face Hub."""
    from ..publishing import pushing

    pushing.push(model, repository, public=public, space=space)


def export(
    output: Annotated[Path, Option(metavar="FILE", help="The .onnx file to write.")], model: Model = BUNDLED
) -> None:
    """Write a model as one ONNX graph, with its tokenizer beside it, to serve elsewhere."""
    if output.suffix.lower() != ".onnx":
        raise InputError(f"{output}: the name must end in .onnx.")
    folder = locate(model)
    from ..checkpoints.checkpoint import Checkpoint
    from ..runtime.exporting import standalone_graph

    checkpoint, tokenizer = Checkpoint.load(folder), output.with_suffix(".tokenizer.json")
    with replacing(output) as graph_file, replacing(tokenizer) as tokenizer_file:
        graph_file.write_bytes(standalone_graph(checkpoint.model))
        tokenizer_file.write_text(checkpoint.tokenizer.backend_tokenizer.to_str(), "utf-8")
    print(f"Wrote {output} and {tokenizer}.")


def demo(
    model: Model = BUNDLED,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any other lets other machines in.")] = "127.0.0.1",
    port: Annotated[
        int | None, Option(min=1, max=65535, metavar="N", help="Default: the first free from 7860.")
    ] = None,
) -> None:
    """Try a model in the browser: explain one review, or rank a file."""
    require("demo", "gradio")
    from ..demo.app import launch
    from ..scoring.scorer import Scorer

    launch(Scorer.from_pretrained(model), host, port)
