import csv
from itertools import pairwise
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import tomli_w
from gymnasium.utils.env_checker import check_env

import gridexplore
from gridexplore.errors import InputError
from gridexplore.levels.catalogue import builtin_files


def make(level, **more):
    return gymnasium.make("gridexplore.gym:gridexplore/Level-v0", level=level, **more)


@pytest.mark.filterwarnings("error", "ignore::DeprecationWarning:matplotlib")  # as it is imported
@pytest.mark.parametrize("level", builtin_files())
def test_every_level_passes_check_env_with_both_renderings(level):
    check_env(make(level).unwrapped)


def test_an_ending_terminates_and_the_horizon_truncates(grid):
    env = make(grid("S.G", "##.", horizon=3), render_mode="ansi")
    env.reset(seed=0)
    assert [env.step(action)[1:4] for action in (1, 1)] == [(0, False, False), (1, True, False)]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    assert [env.step(action)[2:4] for action in (0, 0, 1)] == [(False, False), (False, False), (False, True)]
    assert env.render() == "S@G\n##.\n"
    env.reset()
    with pytest.raises(gymnasium.error.InvalidAction):
        env.step(-1)


def test_stable_baselines_dqn_trains_on_a_level_unchanged(grid):
    dqn = pytest.importorskip("stable_baselines3").DQN
    env = make(grid("S..", "..G"))
    model = dqn(
        "MlpPolicy", env, learning_rate=3e-3, target_update_interval=50, gamma=0.8, seed=0, device="cpu"
    )
    model.learn(2000)
    state, _ = env.reset()
    for _ in range(3):
        state, reward, *_ = env.step(model.predict(state, deterministic=True)[0])
    assert reward == 1


@pytest.mark.parametrize(
    ("name", "horizon"), [("FrozenLake-v1", 30), ("CliffWalking-v1", 20), ("Taxi-v4", 25)]
)
def test_an_imported_environment_matches_value_iteration_on_its_own_table(name, horizon):
    env = gymnasium.make(name).unwrapped
    values = np.zeros(len(env.P))
    for _ in range(horizon):
        values = np.array(
            [
                max(
                    sum(p * (r + (not done) * values[to]) for p, to, r, done in rows)
                    for rows in env.P[s].values()
                )
                for s in env.P
            ]
        )
    solution = gridexplore.solve(f"gym:id={name},horizon={horizon}")
    assert solution.optimal_value() == pytest.approx(env.initial_state_distrib @ values)
    assert solution.state_values(0) == pytest.approx(values)


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalking-v1", "Taxi-v4"])
def test_an_imported_environment_keeps_its_state_numbers_everywhere(name, cli):
    table, label = gymnasium.make(name).unwrapped.P, f"gym:id={name},horizon=30"

    def possible(state, action, next_state):
        return any(next_state == (state if done else to) for _, to, _, done in table[state][action])

    seen = []

    class Spy:
        def __init__(self, problem, rng):
            self.actions, self.rng = problem.actions, rng

        def act(self, step, state):
            return int(self.rng.integers(self.actions))

        def learn(self, step, state, action, reward, next_state, terminated):
            seen.append((state, action, next_state))

    run = gridexplore.run(label, Spy, episodes=10)
    assert all(possible(*step) for step in seen)
    assert np.flatnonzero(run.visits.sum(axis=1)).tolist() == sorted({step[0] for step in seen})

    env = make(label)
    state, _ = env.reset(seed=0)
    assert env.observation_space.n == len(table)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=200):
        next_state, _, *over, _ = env.step(action)
        assert possible(state, action, next_state)
        state = env.reset()[0] if any(over) else next_state

    cli("export --out copy.toml", label)
    assert gridexplore.load("copy.toml").world.scene.states == tuple(map(str, range(len(table))))
    cli("bench -l copy.toml -a random --episodes 10 --seeds 1 --jobs 1 --record replays")
    rows = list(csv.DictReader(cli("replay --csv", *Path("replays").iterdir()).out.splitlines()))
    moves = [(a["state"], a["action"], b["state"]) for a, b in pairwise(rows) if b["step"] != "0"]
    assert moves and all(possible(*map(int, move)) for move in moves)


def test_an_export_that_does_not_list_its_states_numbers_only_the_reachable_ones(write):
    table = gridexplore.load("gym:id=FrozenLake-v1").table()
    table.pop("states", None)
    level = gridexplore.load(write("lake.toml", tomli_w.dumps(table)))
    assert level.world.scene.states == ("0", "1", "2", "3", "4", "6", "8", "9", "10", "13", "14")


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ("reward_schedule=[1,-1,0]", 0.580821),
        ('desc=["SF","HG"],is_slippery=false,reward_schedule=[5, 0, -1]', 4),
    ],
)
def test_an_environment_takes_lists(cli, options, value):
    done = cli("solve --json", f"gym:id=FrozenLake-v1,{options}")
    assert done.json["optimal_value"] == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("id=CliffWalking-v1", "no step limit"),
        ("id=CartPole-v1", "no transition table"),
        ("id=FrozenLak-v1", "FrozenLake"),
        ("id=FrozenLake-v1,is_slippery=no", "true or false"),
        ("id=FrozenLake-v1,is_slippery=flase", "true or false"),
        ("id=FrozenLake-v1,desc=[SF,FG]", "not a TOML list"),
        ("id=FrozenLake-v1,reward_schedule=(1,-1,0)", "not a TOML list"),
        ("id=FrozenLake-v1,reward_schedule=abc", "cannot read the transition table"),
        ('id=FrozenLake-v1,desc=["FF","FG"]', "no start state"),
        ("id=FrozenLake-v1,map_name=9x9", "does not know '9x9'"),
        ("horizon=3", "missing option id"),
    ],
)
def test_a_bad_import_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gridexplore.load(f"gym:{options}")
