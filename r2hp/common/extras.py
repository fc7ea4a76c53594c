"""Libraries that only some commands need."""

from importlib.util import find_spec

from dataset_scripts.errors import InputError


def require(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise InputError(f'This needs {missing[0]}. In a clone of r2hp, run: pip install ".[{extra}]"')
