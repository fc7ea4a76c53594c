import os
import shutil
import subprocess
import sys
import zipfile

import pytest


def test_the_wheel_alone_ranks_and_trains_offline(root, tmp_path):
    source = shutil.copytree(
        root, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "run*s", "run", "*.egg-info")
    )
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index", source]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        packages = ("r2hp", "modeling_r2hp", "dataset_scripts")
        files = [path.relative_to(source) for name in packages for path in (source / name).rglob("*") if path.is_file()]
        assert {path.as_posix() for path in files if path.suffix != ".pyc"} <= set(archive.namelist())
        assert {f"{name}/py.typed" for name in packages} <= set(archive.namelist())

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        ).stdout

    assert run("-c", "import r2hp; print(r2hp.__file__)").startswith(str(tmp_path / "site"))
    run("-m", "r2hp", "train", "--output", "run", "--epochs", "1")
    assert "helpfulness,rank" in run("-m", "r2hp", "rank", root / "examples" / "reviews.csv", "--model", "run")


@pytest.mark.parametrize(
    ("arguments", "module", "extra"),
    [
        (["demo"], "gradio", "demo"),
        (["compare", "reviews.csv", "--output", "out"], "textblob", "compare"),
        (["train", "--architecture", "egcnn", "--output", "out"], "sklearn", "compare"),
    ],
)
def test_a_missing_extra_names_its_install_command(r2hp, monkeypatch, tmp_path, arguments, module, extra):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("r2hp.common.extras.find_spec", lambda name: None if name == module else True)
    outcome = r2hp(*arguments)
    assert (outcome.status, f'pip install ".[{extra}]"' in outcome.err) == (1, True)
