"""The files of a Gradio Space that runs the demo."""

import sys
from importlib.metadata import version
from pathlib import Path

from ..checkpoints.locating import BUNDLED, BUNDLED_FOLDER, CARD, CHECKPOINT_FILES, LEARNT, read_config
from ..common.extras import require
from ..common.sources import package_folder
from ..runtime.graph import find_graph, graph_name
from .card import LICENSE, LICENSE_NAME
from .folder import CODE_LICENSE, MODEL_TERMS, REQUIREMENTS, apache_text
from .sources import terms_of

_PACKAGES = ("r2hp", "modeling_r2hp", "dataset_scripts")
# What the demo imports, beside Gradio and what Gradio needs.
_LIBRARIES = """chardet defusedxml filetype numpy onnxruntime orjson pyarrow python-calamine python-dateutil rich
safetensors tokenizers xlsxwriter xxhash""".split()
_APP = """from pathlib import Path

from r2hp import Scorer
from r2hp.demo.app import launch

launch(Scorer.from_pretrained(Path(__file__).parent / "{model}", "cpu"))
"""
_CARD = """---
title: r2hp
sdk: gradio
sdk_version: {gradio}
python_version: "{python.major}.{python.minor}"
app_file: app.py
license: other
license_name: {license_name}
license_link: {license}
---

Predicts how helpful reviews are, and ranks them. The code is under the Apache-2.0 licence, which does not cover the
weights. Beside any data of their publisher's own, they draw on:

{terms}
"""


def space_files(model: Path) -> dict[str, bytes]:
    """The Space carries r2hp's own source, since no package index has it, and the model, which may be private.

    The bundled model always goes too, as it judges junk. With each model's graph, the Space needs no torch.
    """
    require("demo", "gradio")
    files: dict[str, bytes] = {}
    for name, root in ((name, package_folder(name)) for name in _PACKAGES):
        sources = (*root.rglob("*.py"), *root.rglob("*.html"))
        files |= {f"{name}/{path.relative_to(root).as_posix()}": path.read_bytes() for path in sources}
    places, terms = {model: "model"} | {BUNDLED_FOLDER: f"r2hp/{BUNDLED}"}, []
    for folder, place in places.items():
        config, names = read_config(folder), [name for name in (*CHECKPOINT_FILES, LEARNT) if (folder / name).exists()]
        files |= {f"{place}/{name}": (folder / name).read_bytes() for name in names}
        files[f"r2hp/{BUNDLED}/{graph_name(config)}"] = find_graph(folder)
        terms += terms_of(config["corpora"], config.get("vectors"))
    card = _CARD.format(
        gradio=version("gradio"),
        python=sys.version_info,
        license_name=LICENSE_NAME,
        license=LICENSE,
        terms="\n".join(f"- {term}" for term in dict.fromkeys(terms)),
    )
    texts = {
        "app.py": _APP.format(model=places[model]),
        CARD: card,
        REQUIREMENTS: "".join(f"{name}=={version(name)}\n" for name in _LIBRARIES),  # as they work here
        LICENSE: MODEL_TERMS,
        CODE_LICENSE: apache_text(),
    }
    return files | {name: text.encode() for name, text in texts.items()}
