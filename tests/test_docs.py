"""The README's code runs as printed. The card's is run in publishing/test_pushing.py."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from r2hp.training.made_up.reviews import made_up_reviews

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
SET_UP = "python3 -m venv .venv && . .venv/bin/activate && "


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def shell(commands, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", commands], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readmes_commands_run(tmp_path):
    first, tests, usage = blocks("README.md", "bash")
    # Installing is what .ci/run and test_install.py do.
    assert tests == f'{SET_UP}pip install -e ".[dev]" && pytest\n'
    assert re.search(r'pip install .*-e "\.\[dev\]"\n(?s:.*)\npytest\n', (ROOT / ".ci" / "run").read_text())
    assert shell(first.removeprefix(f"{SET_UP}pip install . && "), ROOT).splitlines()[0].endswith("rank,flag")

    shutil.copy(ROOT / "train.py", tmp_path)
    pd.DataFrame(made_up_reviews(6, 22)).to_csv(tmp_path / "export.csv", index=False)
    assert "helpfulness,field,field_probabilities" in shell(usage, tmp_path)
    assert {"top.xlsx", "scored.parquet", "report.html", "run"} <= {path.name for path in tmp_path.iterdir()}


def test_the_readmes_python_runs():
    (code,) = blocks("README.md", "python")
    exec(code, names := {})
    assert (names["scores"][1] > names["scores"][0], names["best"][0]["index"]) == (True, 1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings], anchor
