"""The files of a Gradio Space that runs the demo."""

from importlib.metadata import requires, version
from pathlib import Path

from ..checkpoints.locating import BUNDLED_FOLDER, CARD, CHECKPOINT_FILES
from ..common.extras import require
from ..common.sources import package_folder
from .folder import REQUIREMENTS

_PACKAGES = ("r2hp", "modeling_r2hp", "dataset_scripts")
_APP = """from pathlib import Path

from r2hp import Scorer
from r2hp.demo.app import launch

launch(Scorer.from_pretrained(Path(__file__).with_name("model")))
"""
_CARD = """---
title: r2hp
sdk: gradio
sdk_version: {gradio}
python_version: "3.11"
app_file: app.py
license: other
---

Predicts how helpful reviews are, and ranks them. The code is under the Apache-2.0 licence, which does not cover the
weights in `model/`; the `corpora` in its `config.json` name the data that they were learnt from.
"""


def space_files(model: Path) -> dict[str, bytes]:
    """The Space carries r2hp's own source, since no package index has it, and the model, which may be private."""
    require("demo", "gradio")
    roots = {name: package_folder(name) for name in _PACKAGES}
    sources = [*BUNDLED_FOLDER.glob("*.onnx"), *roots["r2hp"].rglob("*.html")]
    files = {f"r2hp/{path.relative_to(roots['r2hp']).as_posix()}": path.read_bytes() for path in sources}
    for name, root in roots.items():
        files |= {f"{name}/{path.relative_to(root).as_posix()}": path.read_bytes() for path in root.rglob("*.py")}
    files |= {f"model/{name}": (model / name).read_bytes() for name in CHECKPOINT_FILES}
    libraries = [line for line in requires("r2hp") or () if "extra ==" not in line]
    texts = {"app.py": _APP, CARD: _CARD.format(gradio=version("gradio")), REQUIREMENTS: "\n".join(libraries) + "\n"}
    return files | {name: text.encode() for name, text in texts.items()}
