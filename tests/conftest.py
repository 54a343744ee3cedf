import json
import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from gridexplore.cli.main import run

os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side, and PyTorch's threads would fight for the cores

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
