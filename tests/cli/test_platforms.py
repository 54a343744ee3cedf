"""What differs on Windows, on a system without PyTorch, and with file names in another encoding."""

import importlib.metadata
import json
import os
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest
from packaging.requirements import Requirement

import gridexplore

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' file names are always Unicode")
def test_file_names_that_are_not_utf_8(cli, write):
    name = os.fsdecode("café".encode("latin-1"))
    write(f"{name}.txt", "S.G")
    methods = "def __init__(s, p, r, tag): pass", "def act(s, *a): return 0", "def learn(s, *a): pass"
    write(f"{name}.py", "\n ".join(["class A:", *methods]))
    line = f"bench -l {name}.txt -a {name}.py::A:tag={name} --episodes 2 --seeds 1 --max-regret 9 --json"
    line += f" --record {name}-replays --out {name}-out --junit {name}.xml"
    done = cli(line)
    assert done.status == 0
    assert msgspec.json.decode(done.out)["results"][0]["level"].startswith("caf")  # a strict parser
    assert done.json["gates"][0]["watch"].startswith(r"gridexplore watch $'caf\351.txt'")
    assert "1 of 1 runs are done" in cli(line, "--resume").err
    for command in (
        f"replay {next(Path(f'{name}-replays').iterdir())} --csv",
        f"plot {name}-out --out {name}.svg",
        f"export {name}.txt --out {name}.toml",
        f"solve {name}.toml --json",
    ):
        assert cli(command).status == 0, command


@pytest.mark.parametrize(
    ("platform", "words"),
    [
        ("linux", "'my map.txt' -a sarsa:epsilon=1,gamma=1 "),
        ("win32", '"my map.txt" -a "sarsa:epsilon=1,gamma=1" '),
    ],
)
def test_printed_commands_are_quoted_for_the_platform(write, monkeypatch, platform, words):
    (result,) = gridexplore.bench(write("my map.txt", "S.G"), "sarsa:epsilon=1,gamma=1", episodes=2).results
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        command = result.watch_command(0)
    assert command.startswith(f"gridexplore watch {words}")


def test_a_suite_on_another_drive(cli, write, monkeypatch):
    def refuse(path):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    methods = "def __init__(s, *a): pass", "def act(s, *a): return 1", "def learn(s, *a): pass"
    write("d/best.py", "\n ".join(["class A:", *methods]))
    suite = write(
        "d/s.toml", 'levels = ["two-arms"]\nepisodes = 9\nseeds = 2\n[[gates]]\nbeats = "best.py::A"'
    )
    monkeypatch.setattr(os.path, "relpath", refuse)
    done = cli("bench -a random --max-regret 0", Path(suite).absolute())
    assert (done.status, f"less regret than {Path('d/best.py').absolute()}::A" in done.err) == (1, True)


@pytest.fixture
def without_torch(monkeypatch):
    find = importlib.metadata.distribution
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(
        importlib.metadata, "distribution", lambda name: find(name.replace("torch", "absent"))
    )


@pytest.mark.usefixtures("without_torch")
def test_the_quick_suite_and_out_work_without_torch(cli, write):
    done = cli("bench --out out --json")
    assert (done.status, "skipping rnd-dqn" in done.err) == (0, True)
    assert {result["agent"] for result in done.json["results"]} == {"q-learning", "ucb-vi", "ps-vi"}
    assert "torch" not in json.loads(Path("out/manifest.json").read_bytes())["versions"]
    for line in ("bench quick -a rnd-dqn", "bench " + write("mine.toml", 'agents = ["random", "dqn"]')):
        refused = cli(line)
        assert (refused.status, refused.err.count("\n"), "PyTorch" in refused.err) == (2, 1, True)


@pytest.mark.parametrize(
    ("system", "machine", "has_torch"),
    [
        ("darwin", "x86_64", False),
        ("darwin", "arm64", True),
        ("linux", "x86_64", True),
        ("win32", "AMD64", True),
    ],
)
def test_torch_is_required_only_where_it_has_wheels(system, machine, has_torch):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = map(Requirement, project["dependencies"] + project["optional-dependencies"]["test"])
    platform = {"sys_platform": system, "platform_machine": machine}
    names = {each.name for each in requirements if not each.marker or each.marker.evaluate(platform)}
    assert ("torch" in names, "stable-baselines3" in names) == (has_torch, has_torch)


@pytest.mark.parametrize("name", [".github/workflows/ci.yml", "docs/how-to-gate-a-commit.md"])
def test_ci_installs_the_cpu_build_of_torch(name):
    lines = (ROOT / name).read_text("utf-8").splitlines()
    assert any("torch" in line and line.endswith("/whl/cpu") for line in lines)
