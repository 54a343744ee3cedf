import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridexplore
from gridexplore.levels.load import level_from_table
from gridexplore.world.relabel import draw_labels

SMALL_LAKE = ["S...", ".H.H", "...H", "H..G"]


@pytest.mark.parametrize(
    ("level", "value"),
    [
        ("cliff", -13),
        ("river-swim", 3.397263959),
        ("deep-sea", 0.99),
        ("deep-sea:size=37,seed=5", 0.99),
        ("deep-sea:stochastic=true", 0.380907),
        ("deep-sea:size=20,stochastic=true", 0.370938),
        ("gym:id=FrozenLake-v1", 0.744190288),
        ("gym:id=FrozenLake-v1,horizon=200", 0.816733505),
        ("gym:id=FrozenLake-v1,map_name=8x8", 0.640719270),
        ("gym:id=FrozenLake8x8-v1", 0.913220150),
    ],
)
def test_known_values(level, value):
    assert gridexplore.solve(level).optimal_value() == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(("horizon", "value"), [(100, 0.744190288), (200, 0.816733505)])
def test_slip_of_two_thirds_is_frozen_lake(grid, horizon, value):
    assert grid(*SMALL_LAKE, slip=2 / 3, horizon=horizon).solution.optimal_value() == pytest.approx(
        value, abs=1e-9
    )


def test_the_uniform_policy_on_river_swim():
    solution = gridexplore.solve("river-swim")
    assert solution.optimal_value() - solution.shortfall(np.full((6, 2), 0.5)) == pytest.approx(
        0.043789, abs=1e-6
    )


def test_drifting_value_is_weighted_by_the_episodes_in_each_phase():
    level = level_from_table(
        "d", {"kind": "drifting-bandit", "period": 10, "means": [[0.2, 0.1], [0.1, 0.8]]}
    )
    assert level.solution.optimal_value(25) == pytest.approx((15 * 0.2 + 10 * 0.8) / 25)


@pytest.mark.parametrize("name", ["key-door:slip=0.2", "river-swim", "linear-contexts", "drifting-arms"])
def test_new_labels_keep_every_value(name):
    level = gridexplore.load(name)
    labels = draw_labels(level.world, np.random.default_rng(1))
    moved = level.relabelled(labels)
    assert moved.solution.state_values()[labels.state] == pytest.approx(level.solution.state_values())
    rewards = moved.world.mean_rewards()[labels.state[:, None], labels.action]
    assert rewards == pytest.approx(level.world.mean_rewards())


def by_the_rules(rows, slip, step_reward, horizon):
    """V* by plain recursion over the written rules, sharing nothing with the product."""
    tiles = {(r, c): tile for r, row in enumerate(rows) for c, tile in enumerate(row)}
    starts = [cell for cell, tile in tiles.items() if tile == "S"]

    def after(cell, held, way, left):
        down, right = [(-1, 0), (0, 1), (1, 0), (0, -1)][way % 4]
        tile = tiles.get(to := (cell[0] + down, cell[1] + right), "#")
        if tile == "#" or (tile == "D" and "key" not in held):
            return best(cell, held, left)
        if tile in "GH":
            return float(tile == "G")
        if tile == "t":
            return -0.5 + np.mean([best(start, held, left) for start in starts])
        if tile == "$":
            return 0.1 * (to not in held) + best(to, held | {to}, left)
        return 0.3 * (tile == "r") + best(to, held | {"key"} if tile == "K" else held, left)

    @functools.cache
    def best(cell, held, left):
        chances = {0: 1 - slip, 1: slip / 2, -1: slip / 2}
        moves = [
            sum(p * after(cell, held, a + turn, left - 1) for turn, p in chances.items())
            for a in range(4)
            if left
        ]
        return step_reward + max(moves) if left else 0.0

    return np.mean([best(start, frozenset(), horizon) for start in starts])


@given(
    cells=st.text("....#SGHKD$rt", min_size=5, max_size=5),
    width=st.sampled_from([2, 3, 6]),
    slip=st.sampled_from([0.0, 0.3, 1.0]),
    step_reward=st.sampled_from([0.0, -0.1, 0.05]),
    horizon=st.integers(1, 6),
)
def test_solver_matches_brute_force_on_tiny_maps(cells, width, slip, step_reward, horizon):
    rows = [("S" + cells)[first : first + width] for first in range(0, 6, width)]
    # A goal under another letter need not be within reach.
    tiles = {"r": {"reward": 0.3}, "t": {"reward": -0.5, "to_start": True}, "e": {"reward": 1, "ends": True}}
    keys = {"slip": slip, "step_reward": step_reward, "horizon": horizon, "tiles": tiles}
    level = level_from_table("tiny", {"kind": "grid", "map": "\n".join(rows).replace("G", "e")} | keys)
    assert level.solution.optimal_value() == pytest.approx(by_the_rules(rows, slip, step_reward, horizon))
    problem = level.world.problem(1)
    for step in range(horizon):
        values = level.solution.state_values(step)
        assert problem.return_floor()[step] - 1e-9 <= values.min()
        assert values.max() <= problem.return_ceiling()[step] + 1e-9
