from pathlib import Path

import numpy as np
import pytest

import gridexplore
from gridexplore.recording.file import read_replay

AGENT = """import os
class Agent:
    def __init__(self, problem, rng, luck=0.0):
        self.doomed, self.problem = rng.random() < luck, problem
    def act(self, step, state):
        print("chatter")
        if self.doomed:
            {doom}
        return 1
    def learn(self, step, state, action, reward, next_state, terminated):
        pass
"""


@pytest.mark.parametrize(
    ("doom", "expected"),
    [
        ("1 / 0", ["line 8, in act", "1 / 0", "ZeroDivisionError"]),
        ("return 2", ["illegal action", "returned 2"]),
        ("return 0.5", ["illegal action"]),
        ("raise SystemExit(0)", ["line 8, in act"]),
        ("os._exit(0)", ["its process ended"]),
        ("while True: pass", ["ran out of time", "line 8 in act"]),
    ],
)
def test_a_failure_is_reported_and_spoils_no_other_run(cli, write, doom, expected):
    write("a.py", AGENT.format(doom=doom))
    limits = "--time-limit", 2, "--max-regret", 0, "--json"
    done = cli("bench -l two-arms -a a.py::Agent:luck=0.6 -a random --episodes 3 --seeds 3", *limits)
    own, other = done.json["results"]
    assert done.status == 3
    assert all(text in done.err for text in expected)
    assert "own.py" not in done.err
    assert set(own["regret"]) == {None, 0}
    assert None not in other["regret"]


def test_a_time_limit_stops_a_built_in_agent_too(cli):
    assert cli("bench -l lake -a random --episodes 10000000000 --seeds 1 --time-limit 0.1").status == 3


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("a.py::Agnet", "did you mean 'Agent'"),
        ("a.py::Agent:lucky=1", "did you mean 'luck'"),
        ("a.py", "a.py::Agent"),
        ("b.py::A", "cannot read"),
    ],
)
def test_a_wrong_name_is_bad_input(cli, write, label, message):
    write("a.py", AGENT.format(doom="pass"))
    done = cli("bench -l two-arms -a", label)
    assert (done.status, message in done.err) == (2, True)


@pytest.mark.parametrize("contents", [b"class Solution: pass", "# é".encode("utf-16")])
def test_one_faulty_file_among_many_fails_only_its_own_runs(cli, write, contents):
    write("a.py", AGENT.format(doom="pass")), write("b.py", contents)
    done = cli("bench -l two-arms -a b.py::Agent -a a.py::Agent --episodes 3 --seeds 1 --json")
    assert (done.status, [result["regret"] for result in done.json["results"]]) == (3, [[None], [0]])
    assert "b.py: " in done.err
    assert cli("bench -l two-arms -a c.py::Agent -a a.py::Agent").status == 2


def test_a_layer_for_each_step_is_shown_at_the_step_asked_for():
    class Stepwise:
        def __init__(self, problem, rng):
            shape = problem.horizon + 1, problem.states, problem.actions
            self.q = np.arange(shape[0]).reshape(-1, 1, 1) + np.zeros(shape)

        act = learn = None

        def layers(self):
            return {"value": self.q[:-1], "v": self.q.max(axis=2)}

    layers = gridexplore.start("river-swim", Stepwise).agent.layers(3)
    assert (layers["value"].tolist(), layers["v"].tolist()) == ([[3, 3]] * 6, [3] * 6)


def test_a_file_keeps_its_gates_by_any_path(cli, write):
    write("course/a.py", AGENT.format(doom="pass").replace("return 1", "return 0"))
    write("course/rival.py", AGENT.format(doom="pass"))
    write("course/arms.toml", 'kind = "bandit"\nmeans = [0, 1]')
    gates = [
        'agent = "a.py::Agent"\nlevel = "arms.toml"\nbeats = "rival.py::Agent"',
        'agent = "random"\nmax_regret = 0',
        "max_regret = 100",
    ]
    head = 'levels = ["arms.toml"]\nagents = ["a.py::Agent", "random"]\nepisodes = 5\nseeds = 2'
    write("course/s.toml", "\n[[gates]]\n".join([head, *gates]))
    done = cli("bench course/s.toml -l ./course/arms.toml -a course/a.py::Agent")
    assert done.status == 1
    assert f"less regret than {Path('course/rival.py')}::Agent" in done.err
    assert "not gated: random on any level" in done.err


def test_the_starter_agent_learns_and_its_layers_are_recorded(cli):
    assert cli("new agent").status == 0
    result = cli(
        "bench -l key-door -a my_agent.py::MyAgent:rate=1 --episodes 150 --seeds 1 --record out --json"
    ).json["results"][0]
    assert result["final_regret"] == [0]
    (tape,) = read_replay(next(Path("out").iterdir())).tapes
    assert tape.keyframes[-1].layers["bonus"].mean() < tape.keyframes[0].layers["bonus"].mean()
    assert np.array_equal(
        tape.steps(), gridexplore.start("key-door", "my_agent.py::MyAgent:rate=1", 150).trace(10**5)
    )


@pytest.mark.parametrize(
    ("level", "flags"),
    [
        ("two-arms", [True]),
        ("deep-sea:size=3", [False, False, True]),
        ("river-swim:horizon=2", [False, False]),
    ],
)
def test_terminated_is_true_only_for_an_ending(level, flags):
    class Listener:
        def __init__(self, problem, rng):
            self.heard = []

        def act(self, step, state):
            return np.int64(0)

        def learn(self, step, state, action, reward, next_state, terminated):
            assert [type(value) for value in (step, state, action, reward, next_state)] == [
                int,
                int,
                int,
                float,
                int,
            ]
            self.heard.append(terminated)

    assert gridexplore.run(level, Listener, episodes=1).agent.inner.heard == flags


def test_shuffling_defeats_a_memorised_path_but_not_a_learner(cli, write):
    write("a.py", AGENT.format(doom="pass"))
    line = f"bench -l {write('line.txt', 'S.......G')} -a a.py::Agent -a ucb-vi --episodes 50 --json"
    assert cli(line).json["results"][0]["mean_regret"] == 0
    cheat, learner = cli(line + " --shuffle").json["results"]
    assert (cheat["mean_regret"], learner["mean_final_regret"]) == (50, 0)


def test_each_agent_imports_its_own_neighbours_and_a_resume_notices_an_edit(cli, write, arms):
    for student, arm in (("alice", 1), ("bob", 0)):
        write(f"{student}/utils.py", f"ARM = {arm}")
        write(
            f"{student}/a.py",
            "import utils\n" + AGENT.format(doom="pass").replace("return 1", "return utils.ARM"),
        )
    agents = ["alice/a.py::Agent", "bob/a.py::Agent"]
    line = "bench -l two-arms --episodes 10 --seeds 2 --jobs 1 --out out --json -a {} -a {}".format(*agents)
    assert [result["mean_regret"] for result in cli(line).json["results"]] == pytest.approx([0, 1])
    assert [gridexplore.run(arms(0, 1), agent, 3).progress.regret for agent in agents] == [0, 3]
    write("bob/utils.py", "ARM = 1")
    assert "bob/a.py::Agent has changed" in cli(line).err
