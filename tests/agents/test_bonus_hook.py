"""A user's bonus. Most cases use the bandit, which compiles in half the time that a planner takes."""

import math
from pathlib import Path

import numpy as np
import pytest

import gridexplore
from gridexplore.agents.registry import choose_agent
from gridexplore.agents.tabular.bonuses import bernstein
from gridexplore.errors import AgentError, InputError
from gridexplore.recording.file import read_replay
from gridexplore.runs.run import Run
from gridexplore.support.seeding import agent_stream

SCALE = 1.0


def scaled(s):
    return SCALE * root(s.n) / s.n


def root(n):
    return math.sqrt(n)


def bonus_shown(agent, **options):
    """The bonus of an arm that has been pulled four times."""
    run = gridexplore.start("two-arms", agent, **options)
    for _ in range(4):
        run.take(0)
    run.choose()
    return run.agent.layers(0)["bonus"][0, 0]


def plain_run(level, bonus, episodes, options=""):
    """In plain Python, where a bonus can keep what it is given."""
    level, choice = (
        gridexplore.load(level),
        choose_agent(f"ucb-vi:bonus=a::b{options}", objects={"a::b": bonus}),
    )
    agent = choice.config.build(level.world.problem(episodes), agent_stream(0))
    return Run(level, agent, episodes, 0, compiled=False)


@pytest.mark.parametrize("level", ["lake:size=3,horizon=6", "river-swim:horizon=5"])
def test_a_bonus_is_told_the_contracts_numbers(level):
    told = {}

    def bonus(s):
        told[s.step, s.state, s.action] = s
        return 0.1 * bernstein(s)

    run = plain_run(level, bonus, 99, ",c=0.5")
    run.agent.reads_variance, world = True, run.level.world
    steps = run.trace(10**4, episode=30)
    told.clear()
    run.choose()
    v, gamma = np.zeros(world.states + 9), 1 - 0.005 / world.horizon
    for h in reversed(range(world.horizon)):
        q, v_max = (
            np.empty((world.states, world.actions)),
            next(s.v_max for s in told.values() if s.step == h),
        )
        assert run.level.solution.state_values(h).max() <= v_max + 1e-9
        for state, action in np.ndindex(q.shape):
            tries = steps[(steps["state"] == state) & (steps["action"] == action)]
            payoffs, s = tries["reward"] + gamma * v[tries["successor"]], told.get((h, state, action))
            assert bool(s) == bool(len(tries)), "a bonus is called for tried pairs, and only for them"
            if s:
                assert (s.n, s.mean, s.variance) == pytest.approx(
                    (len(tries), payoffs.mean(), payoffs.var()), abs=1e-6
                )
                assert (s.episode, s.episodes, s.reward_width) == (30, 99, 1)
                assert (s.states, s.actions, s.horizon) == (world.states, world.actions, world.horizon)
            q[state, action] = min(v_max, s.mean + 0.05 * bernstein(s)) if s else v_max
        assert run.agent.layers(h)["value"] == pytest.approx(q, abs=1e-6)
        v[: world.states] = q.max(axis=1)


def test_weights_are_worked_out_once_a_plan():
    calls = []

    @gridexplore.with_weights(lambda s: calls.append(s) or (1 / s.n, 0.25))
    def bonus(s):
        assert s.weights == (1 / s.n, 0.25)
        return s.weights[0] * (s.v_max - s.mean)

    run = plain_run("river-swim", bonus, 9)
    run.advance(episode=3)
    calls.clear()
    run.choose()
    assert len(calls) == (run.visits > 0).sum()


@pytest.mark.parametrize("level", ["four-rooms", "four-rooms:slip=0.1"])
@pytest.mark.parametrize("bonus", ["hoeffding", "bernstein"])
def test_the_built_in_bonuses_work_as_they_come(level, bonus):
    assert gridexplore.bench(level, f"ucb-vi:bonus={bonus}", seeds=5).results[0].regret.mean() < 250


def test_the_starter_works_in_bench_and_in_python_with_heatmaps(cli):
    assert cli("new bonus").status == 0
    label = "ucb-vi:bonus=my_bonus.py::my_bonus"
    done = cli(
        f"bench -l four-rooms -l four-rooms:slip=0.1 -a {label} --seeds 3 --json --record out --jobs 1"
    )
    assert [result["mean_regret"] < 250 for result in done.json["results"]] == [True, True]
    (tape,) = read_replay(min(Path("out").iterdir())).tapes
    assert tape.keyframes[-1].layers["bonus"].mean() < tape.keyframes[0].layers["bonus"].mean()
    assert np.array_equal(tape.steps(), gridexplore.start("four-rooms", label).trace(10**5))


def test_an_object_runs_with_its_helpers_and_its_current_globals(monkeypatch):
    assert bonus_shown("ucb", bonus=scaled, c=3) == pytest.approx(1.5)
    monkeypatch.setitem(globals(), "SCALE", 10.0)
    assert bonus_shown({"name": "ucb", "bonus": scaled}) == pytest.approx(5), "the bandit does not clip"


def test_a_notebooks_function_is_swept_in_bench():
    exec("def mine(s): return 1 / s.n", notebook := {"__name__": "__main__"})
    agents = {"name": "ucb", "bonus": notebook["mine"], "c": [0.5, 20]}
    results = gridexplore.bench("two-arms", agents, episodes=100, seeds=2, jobs=1).results
    assert [r.entry.agent.label for r in results] == [f"ucb:bonus=__main__::mine,c={c}" for c in (0.5, 20)]
    alone = gridexplore.run("two-arms", "ucb", 100, seed=1, bonus=notebook["mine"], c=20)
    assert results[1].regret[1] == alone.progress.regret != results[0].regret[1]


def test_an_edit_to_anything_that_a_module_reads_takes_effect(write):
    write("pack/__init__.py", ""), write("pack/mine.py", "import knobs\ndef bonus(s): return knobs.C / s.n")
    for c in (1, 2):
        write("knobs.py", f"C = {c}")
        assert bonus_shown("ucb:bonus=pack.mine::bonus") == pytest.approx(c / 4)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return s.varience", ["line 4", "return s.varience", "'varience'"]),
        ("return helper(s.n)", ["line 6, in helper", "open"]),
        ("return np.random.rand()", ["line 4", "draw from `rng`"]),
        ("return 'high'", ["line 2, in bonus", "wrong type"]),
        ("return math.sqrt(-s.n)", ["NaN"]),
    ],
)
def test_a_faulty_bonus_gets_one_short_message(write, body, expected):
    write(
        "b.py", f"import math, numpy as np\ndef bonus(s):\n  pass\n  {body}\ndef helper(n):\n  return open(n)"
    )
    with pytest.raises(AgentError) as raised:
        gridexplore.run("two-arms", "ucb:bonus=b.py::bonus")
    message = str(raised.value)
    assert [text for text in expected if text not in message] == []
    assert message.count("\n") <= 2


@pytest.mark.parametrize(
    ("bonus", "message"),
    [
        ("hoefding", "did you mean 'hoeffding'"),
        ("b.py::bonsu", "did you mean 'bonus'"),
        ("b.py", "b.py::bonus"),
        ("nowhere.b::bonus", "no such file or installed module"),
    ],
)
def test_a_wrong_name_is_bad_input(write, bonus, message):
    write("b.py", "def bonus(s): return 0")
    with pytest.raises(InputError, match=message):
        gridexplore.start("lake", f"ucb-vi:bonus={bonus}")


def test_opening_a_replay_never_runs_the_bonus_that_it_names(cli, write):
    write("b.py", "open('ran', 'w').close()\ndef mine(s): return 1 / s.n")
    cli("bench -l two-arms -a ucb:bonus=b.py::mine --episodes 5 --seeds 1 --record out --out results")
    Path("ran").unlink()
    assert (
        cli("replay --csv", next(Path("out").iterdir())).status == cli("plot results --out a.png").status == 0
    )
    assert not Path("ran").exists()
