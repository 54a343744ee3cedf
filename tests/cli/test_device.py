"""--device before a command, after it, and GRIDEXPLORE_DEVICE."""

import asyncio

import pytest

import gridexplore
from gridexplore.cli import common
from gridexplore.errors import InputError
from gridexplore.tui.app import GridExploreApp


@pytest.fixture(autouse=True)
def _no_gpu(monkeypatch):
    """Then asking for a GPU is refused by name, which shows which one was asked for."""
    import torch

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)


@pytest.mark.parametrize("command", ["bench --headless -l two-arms -a dqn", "watch two-arms -a dqn"])
@pytest.mark.parametrize(
    ("variable", "before", "after"),
    [("mps", "", ""), ("cuda", "--device mps", ""), ("nonsense", "--device cuda", "--device mps")],
)
def test_the_nearest_choice_of_device_wins(cli, monkeypatch, command, variable, before, after):
    monkeypatch.setenv("GRIDEXPLORE_DEVICE", variable)
    done = cli(f"{before} {command} {after}")
    assert done.status == 2
    assert done.err.startswith("error: device mps")


def test_the_home_screen_does_not_open_on_a_missing_device(cli, monkeypatch):
    monkeypatch.setattr(common, "on_terminal", lambda: True)
    assert cli("--device cuda").err.startswith("error: device cuda")


@pytest.mark.parametrize("call", [gridexplore.run, gridexplore.bench])
def test_python_takes_the_variable_by_default(monkeypatch, call):
    monkeypatch.setenv("GRIDEXPLORE_DEVICE", "mps")
    with pytest.raises(InputError, match="device mps"):
        call("two-arms", "dqn", episodes=1)
    monkeypatch.setenv("GRIDEXPLORE_DEVICE", "gpu")
    with pytest.raises(InputError, match="GRIDEXPLORE_DEVICE=gpu"):
        call("two-arms", "dqn", episodes=1)


@pytest.mark.parametrize(
    ("variable", "line", "keys"),
    [
        ("", "--device cpu", ["w"]),
        ("cpu", "", ["c", "w"]),
        ("", "--device cpu play two-arms --episodes 1", ["1", "b"]),
    ],
)
def test_races_started_in_the_app_use_its_device(cli, monkeypatch, variable, line, keys):
    devices = []

    async def press_keys(pilot):
        for key in keys:
            while getattr(pilot.app.screen, "attempt", True) is None:
                await asyncio.sleep(0.01)
            await pilot.pause()
            await pilot.press(key)
        devices.append(pilot.app.screen.lineup.device)
        await pilot.press("q")

    run = GridExploreApp.run
    monkeypatch.setattr(GridExploreApp, "run", lambda app: run(app, headless=True, auto_pilot=press_keys))
    monkeypatch.setattr(common, "on_terminal", lambda: True)
    monkeypatch.setenv("GRIDEXPLORE_DEVICE", variable)
    assert cli(line).status == 0
    assert devices == ["cpu"]
