import numpy as np
import pytest

import gridexplore
from gridexplore.levels.catalogue import builtin_files
from gridexplore.world.model import for_python
from gridexplore.world.sampling import draw_step


@pytest.mark.parametrize("name", [*builtin_files(), "deep-sea:stochastic=true"])
def test_sampled_frequencies_match_the_table_for_every_pair(name):
    world, rng, draws = gridexplore.load(name).world, np.random.default_rng(0), 150
    dynamics, fast, means = world.dynamics, for_python(world.dynamics), world.mean_rewards().ravel()
    for pair in range(world.states * world.actions):
        part = slice(*dynamics.first[pair : pair + 2])
        successors, rewards = zip(
            *(draw_step(fast, 0, *divmod(pair, world.actions), rng) for _ in range(draws)), strict=True
        )
        expected = np.bincount(dynamics.successor[part], dynamics.chance[0, part])
        seen = np.bincount(successors, minlength=len(expected)) / draws
        assert expected.sum() == pytest.approx(1)
        assert (abs(seen - expected) <= 5 * np.sqrt(expected / draws) + 3 / draws * (expected > 0)).all()
        spread = np.ptp(dynamics.reward[0, part]) / 2 + dynamics.sd[part].max()
        assert abs(np.mean(rewards) - means[pair]) <= 5 * spread / np.sqrt(draws) + 1e-9


def test_a_goal_pays_once(grid):
    run = gridexplore.run(grid("SG", horizon=50), "random", episodes=200)
    assert run.progress.reward == 200
