"""Quick versions of benchmarks/neural.py. Chance alone finds none of these goals."""

import numpy as np
import pytest

from gridexplore.levels.load import level_from_table

SEA = "deep-sea:size=12"


@pytest.mark.parametrize(
    "agent",
    ["rnd-dqn", "count-dqn", "icm-dqn", "rnd-dqn:observation=image", "rnd-dqn:observation=coordinates"],
)
def test_novelty_solves_a_deep_sea(final_regrets, agent):
    assert np.median(final_regrets(SEA, agent, 250)) < 0.1


def test_bootstrapped_heads_solve_a_deep_sea(final_regrets):
    assert np.median(final_regrets(SEA, "boot-dqn", 450)) < 0.1


@pytest.mark.parametrize("agent", ["dqn", "rnd-dqn:beta=0", "rnd-dqn:half_life=1"])
def test_without_a_bonus_the_sea_stays_unsolved(final_regrets, agent):
    assert min(final_regrets(SEA, agent, 250)) > 0.9


def test_rnd_solves_a_slippery_maze(final_regrets):
    assert np.median(final_regrets("maze:size=9,slip=0.1", "rnd-dqn", 100)) < 0.1


def test_dqn_finds_the_better_arm(trained):
    level = level_from_table("arms", {"kind": "bandit", "means": [0.2, 0.1, 0.9]})
    assert all(run.agent.recommend().argmax() == 2 for run in trained(level, "dqn", 600))


@pytest.mark.parametrize("level", ["dial", "dial:seed=1"])
def test_ddpg_finds_the_top_of_the_dial(trained, level):
    for run in trained(level, "ddpg", 400):
        assert run.level.world.mean_rewards()[0, run.agent.recommend().argmax()] > 0.95


def test_ddpg_plays_by_the_clipped_noise_that_it_shows(trained):
    (run,) = trained("dial:positions=5", "ddpg:sigma=1,actor_rate=1e-9,update_every=1000", 4000, seeds=[0])
    policy = run.agent.layers(0)["policy"][0]
    assert policy == pytest.approx([0.227, 0.175, 0.197, 0.175, 0.227], abs=0.01)
    assert run.visits[0] / 4000 == pytest.approx(policy, abs=0.025)


@pytest.mark.parametrize(("ends", "value"), [(False, 2.0), (True, 1.0)])
def test_the_time_limit_is_not_an_ending(trained, ends, value):
    """A step that pays 1 is worth 1/(1 - γ) if it can be repeated, although the horizon cuts every other one."""
    tiles = {"x": {"reward": 1.0, "ends": ends, "to_start": not ends}}
    level = level_from_table("loop", {"kind": "grid", "map": "Sx", "horizon": 2, "tiles": tiles})
    (run,) = trained(level, "dqn:gamma=0.5,epsilon=1,update_every=1", 300, seeds=[0])
    assert run.agent.layers(0)["value"][0, 1] == pytest.approx(value, abs=0.1)
