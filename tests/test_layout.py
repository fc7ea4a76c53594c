"""Imports run one way, as docs/architecture.md draws them."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("r2hp", "modeling_r2hp", "dataset_scripts")
# Each part of r2hp may import only those before it. The package's own `__init__` comes last.
PARTS = """common inputs checkpoints runtime ranking explaining scoring spark serving demo evaluation publishing
training comparison cli __main__ __init__""".split()


def module_at(name):
    """The module that holds a dotted name, as the parts of its path."""
    path = ROOT.joinpath(*name.split("."))
    for file in (path.with_suffix(".py"), path / "__init__.py"):
        if file.stem in {sibling.stem for sibling in file.parent.glob("*.py")}:  # exact case, on any file system
            return file.relative_to(ROOT).with_suffix("").parts
    return module_at(name.rpartition(".")[0])


def imports(package):
    """Each import of our own code, even one inside a function, as the importing and the imported module."""
    for file in (ROOT / package).rglob("*.py"):
        importer, names = file.relative_to(ROOT).with_suffix("").parts, []
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), ".".join(importer[:-1]))
                names += [f"{source}.{alias.name}" for alias in node.names]
        yield from ((importer, module_at(name)) for name in names if name.split(".")[0] in PACKAGES)


def test_no_part_imports_a_later_one():
    inside = [(importer, imported) for importer, imported in imports("r2hp") if imported[0] == "r2hp"]
    assert inside
    assert [pair for pair in inside if PARTS.index(pair[1][1]) > PARTS.index(pair[0][1])] == []


def test_nothing_in_a_folder_imports_in_a_circle():
    needs = defaultdict(set)
    for importer, imported in imports("r2hp"):
        depth = 1 + next(level for level, name in enumerate(importer) if name != imported[level])  # where they part
        needs[importer[:depth]].add(imported[:depth])
    assert list(TopologicalSorter(needs).static_order())  # a CycleError names the circle


def test_the_readers_and_the_model_code_stand_alone():
    for package in PACKAGES[1:]:
        assert {imported[0] for _, imported in imports(package)} == {package}
