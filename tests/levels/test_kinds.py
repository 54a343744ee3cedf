import numpy as np
import pytest

import gridexplore
from gridexplore.errors import InputError
from gridexplore.levels.catalogue import builtin_files
from gridexplore.levels.load import level_from_table

ROW = {"from": "a", "action": "go"}
MDP = {"kind": "mdp", "horizon": 3, "actions": ["go"], "start": "a"}


def same_world(one, other):
    return all(np.array_equal(a, b) for a, b in zip(one.world.dynamics, other.world.dynamics, strict=True))


@pytest.mark.parametrize("name", [*builtin_files(), "maze:decoy=0.1,seed=4", "gym:id=FrozenLake-v1"])
def test_an_export_is_the_same_level(cli, name):
    assert cli("export", name, "--out", "copy.toml").status == 0
    assert same_world(gridexplore.load("copy.toml"), gridexplore.load(name))


def test_a_thousand_generated_levels_are_all_solvable():
    kinds = [
        "maze:size={},slip=0",
        "maze:size={},decoy=0.1",
        "rooms:size={},rooms=2",
        "lake:size={},slip=0,holes=0.9",
    ]
    for seed in range(1000):
        level = gridexplore.load(kinds[seed % 4].format(3 + seed % 11) + f",seed={seed}")
        assert level.solution.optimal_value() == 1


def test_a_huge_maze_loads_or_is_refused_by_a_limit():
    with pytest.raises(InputError, match="the limit is"):
        gridexplore.load("maze:size=300")


def test_a_levels_seed_is_its_own_but_the_testbed_follows_the_run():
    maze, testbed = gridexplore.load("maze"), gridexplore.load("testbed")
    assert maze.for_run(5) is maze
    assert not same_world(maze, gridexplore.load("maze:seed=1"))
    assert not same_world(testbed.for_run(1), testbed.for_run(2))
    assert same_world(testbed.for_run(1), gridexplore.load("testbed:seed=1").for_run(9))


def test_deep_sea_keeps_one_shuffle_so_that_repeating_an_action_fails():
    run = gridexplore.start("deep-sea", "random", episodes=100)
    steps = run.trace(1000)
    assert len(np.unique(steps[["state", "action", "successor"]])) == len(
        np.unique(steps[["state", "action"]])
    )
    assert all(run.level.solution.shortfall(np.tile(np.eye(2)[action], (55, 1))) > 0.98 for action in (0, 1))


def test_contexts_arrive_in_the_given_order():
    keys = {"contexts": ["a", "b"], "order": ["b", "a", "a"], "period": 2, "means": [[0, 1], [1, 0]]}
    run = gridexplore.start(level_from_table("c", {"kind": "contextual-bandit"} | keys), "random", episodes=8)
    assert run.trace(8)["state"].tolist() == [1, 1, 0, 0, 0, 0, 1, 1]


def test_regret_on_drifting_arms_is_against_the_best_of_the_moment():
    level = level_from_table(
        "d", {"kind": "drifting-bandit", "period": 4, "glide": True, "means": [[1, 0], [0, 1]]}
    )
    run = gridexplore.start(level, "random", episodes=8)
    assert [run.take(0)["regret"].item() for _ in range(8)] == [0, 0, 0, 0.5, 1, 0.5, 0, 0]


def test_linear_levels_are_linear_in_their_features():
    for name in ("linear-arms", "linear-contexts", "linear-mdp"):
        world = gridexplore.load(name).world
        features, means = (
            world.features.reshape(world.states * world.actions, -1),
            world.mean_rewards().ravel(),
        )
        assert features @ np.linalg.lstsq(features, means)[0] == pytest.approx(means)


@pytest.mark.parametrize("third", [0.333, 0.333333, 0.3336])
def test_chances_that_nearly_add_up_are_rescaled(third):
    rows = [ROW | {"chance": third, "reward": reward} for reward in (0, 1, 2)]
    assert level_from_table("m", MDP | {"transitions": rows}).solution.optimal_value() == pytest.approx(1)
    contexts = {"kind": "contextual-bandit", "means": [[0], [0.5], [1]], "chances": [third] * 3}
    assert level_from_table("c", contexts).solution.optimal_value() == pytest.approx(0.5)


def test_an_option_may_be_a_list():
    assert gridexplore.solve("two-arms:means=[0.1,0.25,0.2]").optimal_value() == 0.25


def test_an_mdp_that_lists_its_states_keeps_them_all_in_that_order():
    rows = [ROW | {"reward": 1}, {"from": "b", "action": "go", "reward": 7}]
    level = level_from_table("m", MDP | {"states": ["c", "b", "a"], "transitions": rows})
    assert level.solution.state_values(0).tolist() == [0, 7, 1]
    assert (level.reachable_states, level.world.problem(1).reward_range) == (1, (1, 1))


def test_an_mdp_drops_states_that_cannot_be_reached():
    rows = [
        ROW | {"to": "a", "reward": 1, "chance": 0.5},
        ROW | {"chance": 0.5},
        {"from": "b", "action": "go"},
    ]
    level = level_from_table("m", MDP | {"transitions": rows})
    assert (level.world.states, level.solution.optimal_value()) == (1, 0.5 + 0.25 + 0.125)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"kind": "bandit", "means": [0.5, 1.5]}, "1.5 lies outside payouts"),
        ({"kind": "bandit", "noise": "gaussian", "means": [2]}, "outside reward_range"),
        ({"kind": "bandit", "means": []}, "empty"),
        ({"kind": "bandit", "means": [0.5], "sd": 1}, "only applies"),
        ({"kind": "bandit", "means": [float("nan")]}, "finite"),
        ({"kind": "bandit", "means": [0.5], "noise": "gausian"}, "did you mean 'gaussian'"),
        ({"kind": "bandit", "means": [0.5], "version": 2}, "upgrade gridexplore"),
        ({"kind": "bandet"}, "did you mean 'bandit'"),
        ({"kind": "contextual-bandit", "means": [[0], [0, 1]]}, "same length"),
        ({"kind": "contextual-bandit", "means": [[0], [1]], "chances": [0.5, 0.6]}, "add up to 1.1"),
        ({"kind": "linear-bandit", "features": [[1, 0]], "weights": [1]}, "one for each feature"),
        (MDP | {"transitions": [ROW | {"chance": 0.9}]}, "add up to 0.9"),
        (MDP | {"transitions": [ROW | {"chance": 0.998}]}, "add up to 0.998"),
        (MDP | {"states": ["b"], "transitions": [ROW]}, "'a' is not in `states`"),
        (MDP | {"states": ["a", "a"], "transitions": [ROW]}, "different names"),
        (MDP | {"transitions": [ROW | {"to": "aa"}]}, "did you mean 'a'"),
        (MDP | {"actions": ["go", "stay"], "transitions": [ROW]}, "none for action 'stay'"),
    ],
)
def test_bad_keys_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        level_from_table("bad", table)
