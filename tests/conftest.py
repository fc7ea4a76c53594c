import io
import os
import tempfile
import tomllib
from contextlib import redirect_stderr, redirect_stdout
from importlib.metadata import packages_distributions, requires
from pathlib import Path
from typing import NamedTuple

os.environ["HF_HUB_OFFLINE"] = "1"  # nothing here may need the network
os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side
_scratch = tempfile.TemporaryDirectory()
os.environ |= {"HF_HOME": f"{_scratch.name}/hub", "XDG_CACHE_HOME": _scratch.name, "HF_HUB_DISABLE_XET": "1"}
for _name in ("HF_TOKEN", "HF_HUB_CACHE", "HF_MODULES_CACHE"):  # nor see the developer's own account or files
    os.environ.pop(_name, None)

import pytest
from hypothesis import HealthCheck, settings
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from r2hp import Scorer, TrainSettings, train
from r2hp.cli import main

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
HIDING = """
import sys
from importlib.machinery import PathFinder
find_spec = PathFinder.find_spec
PathFinder.find_spec = lambda name, *more: None if name in {} else find_spec(name, *more)
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("R2HP_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real corpora are not redistributable; set R2HP_DATA to a folder that holds them")
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A small model of the default recipe, trained from nothing on the made-up examples."""
    folder = tmp_path_factory.mktemp("trained")
    train(TrainSettings(folder, embeddings="none", epochs=3))
    return folder


@pytest.fixture(scope="session")
def trained_mtnl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mtnl")
    train(TrainSettings(folder, architecture="mtnl", epochs=3))
    return folder


@pytest.fixture(scope="session")
def scorer(trained):
    return Scorer.from_pretrained(trained)


@pytest.fixture(scope="session")
def bundled():
    return Scorer.from_pretrained()


@pytest.fixture(scope="session")
def probes():
    return tomllib.loads((ROOT / "tests" / "fixtures" / "probes.toml").read_text("utf-8"))


@pytest.fixture(scope="session")
def r2hp():
    """Runs the command in this process."""

    def run(*arguments):
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, out.buffer.getvalue().decode(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def only_with():
    """Python after which nothing can be imported that the given requirements would not install."""

    def hiding_the_rest(lines):
        kept, waiting = {"r2hp"}, list(map(Requirement, lines))
        while waiting:
            if (name := canonicalize_name(waiting.pop().name)) not in kept:
                kept.add(name)
                needs = map(Requirement, requires(name) or ())
                waiting += [need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
        owners = packages_distributions().items()
        hidden = [module for module, names in owners if not kept & set(map(canonicalize_name, names))]
        return HIDING.format(hidden)

    return hiding_the_rest


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="reviews.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file
