import os
import re
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def serving():
    """Starts the command on a free port of loopback, and stops it."""

    @contextmanager
    def start(*arguments, launcher=("-m", "r2hp"), **environment):
        command = [sys.executable, *launcher, "serve", "--port", "0", *map(str, arguments)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as process:
            try:
                log = ""
                while not (address := re.search(r"http://127\.0\.0\.1:\d+", log)):
                    line = process.stderr.readline()
                    assert line, log
                    log += line
                for _ in range(int(arguments[arguments.index("--workers") + 1]) if "--workers" in arguments else 0):
                    assert any("startup complete" in line for line in process.stderr)
                yield SimpleNamespace(url=address[0], process=process)
            finally:
                process.terminate()

    return start
