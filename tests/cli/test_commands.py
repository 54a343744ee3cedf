import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_solve_levels_and_agents_print_the_contracts_json(cli):
    expected = {"states": 103, "actions": 4, "horizon": 50, "optimal_value": 1}
    assert cli("solve four-rooms --json").json.items() >= expected.items()
    names = {level["name"] for level in cli("levels --json").json}
    assert names >= {"four-rooms", "river-swim", "deep-sea", "cliff", "key-door", "noisy-tv", "testbed"}
    agents = {agent["name"]: agent for agent in cli("agents --json").json}
    assert "epsilon" in [option["name"] for option in agents["q-learning"]["options"]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve four-room", "did you mean 'four-rooms'?"),
        ("solve missing.toml", "missing.toml: no such file"),
        ("solve .", "no such"),
        ("bench -a ucb-iv", "did you mean 'ucb-vi'?"),
        ("bench -a q-learning:epsilom=0.1", "did you mean 'epsilon'?"),
        ("bench -a q-learning:epsilon=2", "epsilon: expected a number <= 1.0, got 2"),
        ("bench -a q-learning:decay=5", "only applies with schedule=linear"),
        ("bench -a random --episodes 0", "--episodes"),
        ("bench -a random --max-regret nan", "finite"),
        ("bench -a random --time-limit -1", "time_limit"),
        ("bench --episode 5", "--episodes"),
        ("bench quik", "did you mean 'quick'?"),
        ("watch four-rooms -a ucb1", "These can: random, q-learning"),
        ("watch lake -a random -a random -a random -a random -a random", "up to 4"),
        ("play four-rooms", "needs a terminal"),
        ("replay missing.replay", "cannot read"),
        ("plot nowhere --out a.png", "not a folder of results"),
        ("export lake --out nowhere/a.toml", "cannot write"),
        ("sovle lake", "solve"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(cli, line, message):
    done = cli(line)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


@pytest.mark.parametrize(
    "line",
    [
        "export lake --out mine.png",
        "new level mine.png",
        "plot out --out mine.png",
        "play lake --record mine.png",
        "watch lake --record mine.png",
        "bench -a random --junit mine.png",
        "replay replays/1_lake_random_seed0.replay --gif mine.png",
        "bench -l lake -a random --seeds 1 --record replays",
    ],
)
def test_no_command_overwrites_a_file_unasked(cli, write, line):
    cli("bench -l lake -a random --episodes 2 --seeds 1 --out out --record replays")
    write("mine.png", "precious")
    done = cli(line)
    assert (done.status, "already exists" in done.err) == (2, True)
    assert Path("mine.png").read_text("utf-8") == "precious"


def test_starter_files_work(cli):
    assert cli("new level").status == cli("new suite").status == 0
    assert cli("solve my-level --json").json["optimal_value"] == pytest.approx(1.1)
    assert "my-level" in cli("levels").out
    assert cli("bench my_suite.toml --seeds 3").status == 0


def test_control_characters_never_reach_the_terminal_or_xml(cli, write):
    control = "\x9b" if sys.platform == "win32" else "\x1b"  # Windows allows no escape in a file's name
    name = write(f"a{control}[31m&b.txt", "S.G")
    done = cli("bench -a random --episodes 2 --junit j.xml --max-regret 0 -l", name)
    assert f"a\\x{ord(control):x}[31m" in done.out
    assert control not in done.out + done.err + cli("solve", name + ":slip=7").err + Path("j.xml").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("line", ["agents", "bench -l 迷路.txt -a random --episodes 2 --seeds 2"])
def test_redirected_output_in_a_narrow_encoding(write, line):
    write("迷路.txt", "S.G")
    command = [sys.executable, "-m", "gridexplore", *line.split()]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0
    assert b"random" in done.stdout
    assert b"\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", {"numpy", "textual"}),
        ("agents", {"torch"}),
        ("bench -l lake -a q-learning --seeds 2", {"torch", "textual", "matplotlib"}),
    ],
)
def test_a_command_loads_only_what_it_needs(line, unwanted):
    script = f"import sys; from gridexplore.cli.main import run; run({line.split()}); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "click" in loaded
    assert not unwanted.intersection(loaded)
