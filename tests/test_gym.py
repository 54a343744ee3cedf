import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import gridexplore
from gridexplore.errors import InputError
from gridexplore.levels.catalogue import builtin_files


def make(level, **more):
    return gymnasium.make("gridexplore.gym:gridexplore/Level-v0", level=level, **more)


@pytest.mark.filterwarnings("error")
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
    assert gridexplore.solve(f"gym:id={name},horizon={horizon}").optimal_value() == pytest.approx(
        env.initial_state_distrib @ values
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("id=CliffWalking-v1", "no step limit"),
        ("id=CartPole-v1", "no transition table"),
        ("id=FrozenLak-v1", "FrozenLake"),
        ("id=FrozenLake-v1,is_slippery=no", "true or false"),
        ("horizon=3", "missing option id"),
    ],
)
def test_a_bad_import_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gridexplore.load(f"gym:{options}")
