"""A command that cannot write says so briefly, and leaves earlier results whole."""

import resource
import subprocess
import sys

import pytest

MANY = "text\n" + "".join(f"Review number {n} is {n**7:x}.\n" for n in range(3_000))


@pytest.mark.parametrize(
    ("command", "name"),
    [("score", "a.csv"), ("rank", "a.parquet"), ("score", "a.xlsx"), ("score", "a.jsonl.gz"), ("prepare", "a.parquet")],
)
def test_a_full_disk(write, tmp_path, command, name):
    source, output = write(MANY), write("earlier results", name)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "r2hp", command, source, "--output", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5_000, 5_000)),
        capture_output=True,
        text=True,
    )
    error = f"Error: {output}: cannot be written (File too large); nothing was replaced."
    assert (done.returncode, done.stderr.splitlines()[-1], "Traceback" in done.stderr) == (1, error, False)
    assert (output.read_text(), set(tmp_path.iterdir())) == ("earlier results", {source, output})


@pytest.mark.parametrize("command", ["score", "prepare", "train"])
def test_a_folder_that_cannot_be_written(r2hp, write, command):
    source = write("text\nFine.\n")
    outcome = r2hp(command, source, "--output", source / "out.parquet")  # not even root can write under a file
    assert (outcome.status, f"{source / 'out.parquet'}: cannot be written" in outcome.err) == (1, True)


def test_a_closed_pipe(write):
    command = [sys.executable, "-m", "r2hp", "score", write(MANY * 5)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "text,helpfulness\n"
        process.stdout.close()
        assert (process.stderr.read().splitlines()[1:], process.wait()) == (
            ["Error: the output was closed before every row was written."],
            1,
        )
