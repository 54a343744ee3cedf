"""Exit status 1 means that a gate failed, and nothing else does."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

from gridexplore import api

COMMAND = [sys.executable, "-m", "gridexplore"]
needs_sh = pytest.mark.skipif(sys.platform == "win32", reason="only a POSIX shell can close a stream")


def raising(error):
    def fail(*arguments, **keywords):
        raise error

    return fail


@pytest.mark.parametrize(
    "error", [KeyError("x"), EOFError(), MemoryError(), SystemExit(1), SystemExit(0), SystemExit("why")]
)
def test_an_unexpected_error_gets_one_line_and_exit_4(cli, monkeypatch, error):
    monkeypatch.setattr(api, "load", raising(error))
    done = cli("solve lake")
    assert (done.status, done.err.count("\n"), type(error).__name__ in done.err) == (4, 1, True)
    monkeypatch.setenv("GRIDEXPLORE_DEBUG", "1")
    assert "Traceback" in cli("solve lake").err


@needs_sh
@pytest.mark.parametrize(
    ("line", "status", "printed"),
    [
        ("bench -l two-arms -a random --seeds 1 --max-regret 999 2>&- <&-", 0, b"random"),
        ("bench -l two-arms -a random --seeds 1 --max-regret 999 >&-", 0, b"1 of 1 gates passed"),
        ("bench --seeds 0 2>&- >&-", 2, b""),
    ],
)
def test_closed_streams_change_no_status(line, status, printed):
    done = subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *COMMAND], capture_output=True)
    assert (done.returncode, printed in done.stdout + done.stderr) == (status, True)


def run_into_closed_pipe(line, stream):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    try:
        return subprocess.run([*COMMAND, *line.split()], **streams)
    finally:
        os.close(writer)


@pytest.mark.parametrize("line", ["--help", "bench -l two-arms -a random --junit j.xml"])
def test_a_closed_pipe_is_no_failed_gate_and_loses_no_report(line):
    done = run_into_closed_pipe(line, "stdout")
    assert (done.stderr, done.returncode) == (b"", 141)
    assert Path("j.xml").exists() == ("--junit" in line)


def test_a_message_that_nobody_reads_changes_no_status():
    assert run_into_closed_pipe("bench --seeds 0", "stderr").returncode == 2


def test_a_closed_pipe_as_windows_reports_it(cli, monkeypatch):
    cli("agents")
    with monkeypatch.context() as patch:
        patch.setattr(click, "echo", raising(OSError(errno.EINVAL, "Invalid argument")))
        patch.setattr(sys, "platform", "win32")
        assert cli("agents").status == 141
