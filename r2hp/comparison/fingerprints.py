"""Digests of the code, libraries and files that a system's scores depend on."""

import ast
import hashlib
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import resolve_name
from pathlib import Path

from ..common.sources import package_folder

_SOURCE_ROOT = package_folder("r2hp").parent
_PACKAGES = ("r2hp", "modeling_r2hp", "dataset_scripts")
# These serve every system, so their own code counts but their imports do not.
_SHARED_MODULES = ("r2hp.comparison.running", "r2hp.comparison.protocols", "dataset_scripts.labels")
_CLASSIFIER_CODE = ("r2hp.comparison.baselines", "r2hp.comparison.features")
_ENTRY_MODULES = {
    "svm": _CLASSIFIER_CODE,
    "forest": _CLASSIFIER_CODE,
    "stack": ("r2hp.comparison.stack",),
    "transformer": ("r2hp.comparison.transformer",),
    "network": ("r2hp.training.run", "r2hp.scoring.scorer"),
}
_LIBRARIES = {
    "svm": ("scikit-learn", "textblob"),
    "forest": ("scikit-learn", "textblob"),
    "stack": ("scikit-learn",),
    "transformer": ("torch", "transformers", "tokenizers"),
    "network": ("torch", "transformers", "tokenizers", "scikit-learn"),
}
# Imported on the way to a score. Any module that is not listed here counts, so a new one is never missed.
_NOT_FOLLOWED = (
    # These cannot change a score.
    "r2hp.common.console",
    "r2hp.common.version",
    "r2hp.evaluation.plots",
    "r2hp.explaining",
    "r2hp.publishing",
    "r2hp.ranking.flags",
    "r2hp.ranking.ranker",
    "r2hp.training.curves",
    # These count by their result: the chosen recipe, and the reviews that were read.
    "r2hp.training.recipes",
    "dataset_scripts.corpora",
    "dataset_scripts.preparing",
    "dataset_scripts.recognition",
    "dataset_scripts.tables",
)
_PASSAGES = Path("r2hp", "training", "made_up", "passages")  # data that training's code reads


def code_fingerprint(kind: str) -> dict[str, str]:
    """Of each module and library behind one kind of system. Comments and layout do not count."""
    trees: dict[str, ast.Module] = {}
    waiting = [*_ENTRY_MODULES[kind], *_SHARED_MODULES]
    while waiting:
        module = waiting.pop()
        if module not in trees and _is_followed(module) and (path := _source_file(module)):
            trees[module] = ast.parse(path.read_bytes())
            if module not in _SHARED_MODULES:
                waiting += _imports(trees[module], package=".".join(path.parent.relative_to(_SOURCE_ROOT).parts))
    digests = {module: hashlib.sha256(ast.dump(trees[module]).encode()).hexdigest() for module in sorted(trees)}
    if kind == "network":
        digests["passages"] = content_digest(_SOURCE_ROOT / _PASSAGES)
    return digests | {library: version(library) for library in _LIBRARIES[kind]}


def content_digest(source: str | Path) -> str:
    """A file or folder counts by what it holds, wherever it is. Anything else, such as a Hub id, counts by name."""
    path = Path(source)
    if path.is_file():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    if path.is_dir():
        files = [(each.name, content_digest(each)) for each in sorted(path.iterdir()) if each.is_file()]
        return hashlib.sha256(repr(files).encode()).hexdigest()
    return str(source)


def _is_followed(module: str) -> bool:
    def is_within(names: tuple[str, ...]) -> bool:
        return any(f"{module}.".startswith(f"{name}.") for name in names)

    return is_within(_PACKAGES) and not is_within(_NOT_FOLLOWED)


def _source_file(module: str) -> Path | None:
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Every name that may be a module, including those that a function imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))
