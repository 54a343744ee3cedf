import contextlib
import json
import os
import signal
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
from hypothesis import HealthCheck, settings

from gridexplore.cli.main import run

os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side, and PyTorch's threads would fight for the cores
os.environ["NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING"] = "1"  # as in cli/streams.py, which says why
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore Ctrl-C

_QUIET = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=150, **_QUIET)
settings.register_profile("long", max_examples=20_000, **_QUIET)


def pytest_configure(config):
    settings.load_profile(config.getoption("hypothesis_profile") or "seeded")


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """No test sees the user's data, or writes in the checkout."""
    monkeypatch.setenv("GRIDEXPLORE_DATA", str(tmp_path / "data"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("GRIDEXPLORE_DEVICE", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(name, contents):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return name

    return write


@pytest.fixture
def grid(write):
    """Loads a grid from its rows and keys."""
    import tomli_w

    import gridexplore

    def grid(*rows, **keys):
        return gridexplore.load(
            write("grid.toml", tomli_w.dumps({"kind": "grid", "map": "\n".join(rows)} | keys))
        )

    return grid


@pytest.fixture
def arms():
    from gridexplore.levels.load import level_from_table

    return lambda *means, **keys: level_from_table("arms", {"kind": "bandit", "means": list(means)} | keys)


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    """Runs the command line in this process. Words are split at spaces, unless they are passed apart."""

    def cli(line, *words):
        status = run([*line.split(), *map(str, words)])
        return Finished(status, *capfd.readouterr())

    return cli


@pytest.fixture
def best_action():
    """What a player who knew everything would do next in a run."""
    from gridexplore.world.solver import step_regret

    def best_action(run):
        course, now = run.loop_state, run.progress
        place = course.dynamics, course.values, run.phase, course.dynamics.horizon - now.step, now.state
        return min(range(course.dynamics.actions), key=lambda action: step_regret(*place, action))

    return best_action


class StuckAgent:
    """An agent that starts a child process, and then holds the GIL for hours."""

    label = "stuck.py::Agent"
    source = """import os, subprocess, sys
class Agent:
    def __init__(self, problem, rng):
        child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
        with open(os.path.join(os.path.dirname(__file__), "stuck.pids"), "w") as file:
            print(os.getpid(), child.pid, file=file)
        sum(range(10**13))
"""

    def __init__(self):
        self.processes = []

    def wait_until_stuck(self):
        pids = Path("stuck.pids")
        self._wait_until(lambda: pids.exists() and pids.read_bytes().endswith(b"\n"))
        self.processes = [psutil.Process(int(pid)) for pid in pids.read_bytes().split()]

    def wait_until_gone(self):
        self._wait_until(lambda: not any(self._living()))

    def kill(self):
        for process in self._living():
            process.kill()

    def _living(self):
        for process in self.processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    yield process

    @staticmethod
    def _wait_until(done):
        deadline = time.monotonic() + 60
        while not done():
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.fixture
def stuck_agent(write):
    write("stuck.py", StuckAgent.source)
    yield (agent := StuckAgent())
    agent.kill()
