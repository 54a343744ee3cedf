"""The real program on a pseudo-terminal."""

import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gridexplore.recording.file import read_replay
from gridexplore.recording.library import saved_replays

pty = pytest.importorskip("pty")
termios = pytest.importorskip("termios")


class Terminal:
    def __init__(self, line, **env):
        self.main, self.side = pty.openpty()
        termios.tcsetwinsize(self.side, (24, 80))
        self.modes, self.output = termios.tcgetattr(self.side), b""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "gridexplore", *line.split()],
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.side),
            env=os.environ | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"} | env,
        )

    def read_until(self, done):
        deadline = time.monotonic() + 120
        while not done():
            assert time.monotonic() < deadline, self.output[-2000:]
            if select.select([self.main], [], [], 0.05)[0]:
                self.output += os.read(self.main, 1 << 16)

    def sees(self, text):
        self.read_until(lambda: text.encode() in self.output)

    def exit_status(self):
        self.read_until(
            lambda: self.process.poll() is not None and not select.select([self.main], [], [], 0)[0]
        )
        return self.process.returncode


@pytest.fixture
def terminal():
    opened = []
    yield lambda line, **env: opened.append(Terminal(line, **env)) or opened[-1]
    for each in opened:
        each.process.kill()
        each.process.wait()


@pytest.mark.parametrize(
    ("how", "status"), [(b"q", 0), (b"\x03", 0), (signal.SIGHUP, 129), (signal.SIGTERM, 143)]
)
def test_leaving_mid_run_restores_the_terminal_and_keeps_the_recording(terminal, how, status):
    app = terminal(
        "watch four-rooms -a q-learning --episodes 1000000000 --record run.replay", TERM="linux", COLORTERM=""
    )
    app.sees("episode 2/")
    os.write(app.main, how) if isinstance(how, bytes) else app.process.send_signal(how)
    assert app.exit_status() == status
    assert read_replay(Path("run.replay")).tapes[0].held > 50
    assert termios.tcgetattr(app.side) == app.modes
    assert b"\x1b[?1049l" in app.output
    assert not any("\u2800" <= char <= "\u28ff" for char in app.output.decode(errors="ignore"))


def test_closing_the_terminal_keeps_a_game(terminal):
    app = terminal("play two-arms")
    app.sees("Pull an arm")
    os.write(app.main, b"12")
    app.sees("Pull 2")
    app.process.send_signal(signal.SIGHUP)
    assert app.exit_status() == 129
    assert [read_replay(path).tapes[0].held for path in saved_replays()] == [2]


def test_quitting_kills_an_agent_that_holds_the_gil(terminal, stuck_agent):
    app = terminal(f"watch lake -a {stuck_agent.label}")
    app.read_until(Path("stuck.pids").exists)
    stuck_agent.wait_until_stuck()
    os.write(app.main, b"q")
    assert app.exit_status() == 0
    stuck_agent.wait_until_gone()


def test_a_parallel_bench_with_processes_completes_inside_the_app(terminal, cli):
    cli("new agent")
    app = terminal(
        "bench -l two-arms -a my_agent.py::MyAgent -a random --episodes 50 --seeds 4 --jobs 2 --max-regret 0"
    )
    app.sees("8 of 8 runs · finished")
    os.write(app.main, b"q")
    assert app.exit_status() == 1
    assert b"regret (95%)" in app.output.split(b"\x1b[?1049l")[-1]
