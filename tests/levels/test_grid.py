import pytest

import gridexplore
from gridexplore.errors import InputError
from gridexplore.levels.catalogue import builtin_files
from gridexplore.runs.run import Run

UP, RIGHT, DOWN, LEFT = range(4)


def rewards(level, *actions):
    run = Run(level, None, episodes=5, seed=0)
    return [run.take(action)["reward"].item() for action in actions]


def test_a_coin_pays_once_an_episode(grid):
    assert rewards(grid("S$G"), RIGHT, LEFT, RIGHT, RIGHT, RIGHT) == [0.1, 0, 0, 1, 0.1]


def test_a_door_is_a_wall_until_the_key_is_held(grid):
    assert rewards(grid("KSDG"), RIGHT, RIGHT, LEFT, RIGHT, RIGHT, RIGHT) == [0, 0, 0, 0, 0, 1]


def test_an_own_tile_pays_on_every_entry_but_not_for_bumping(grid):
    level = grid("SxG", step_reward=-1, tiles={"x": {"reward": 3}})
    assert rewards(level, RIGHT, UP, LEFT, RIGHT, RIGHT) == [2, -1, -1, 2, 0]


def test_a_fall_costs_100_and_leads_to_the_start():
    run = Run(gridexplore.load("cliff"), None, episodes=1, seed=0)
    start = run.progress.state
    assert run.take(RIGHT)["reward"] == -100
    assert (run.progress.state, run.progress.step) == (start, 1)


def test_default_tiles_match_either_case_unless_defined(grid):
    assert grid("sfg").solution.optimal_value() == 1
    assert grid("Sg.G", tiles={"g": {"reward": 5, "ends": False}}, horizon=3).solution.optimal_value() == 10


@pytest.mark.parametrize(
    ("rows", "keys", "value"),
    [
        (["SHG", ".#.", "..."], {"step_reward": -0.1, "tiles": {"H": {"reward": -0.2}}}, 0.4),
        (["ShG", ".#.", "..."], {"step_reward": -0.1, "tiles": {"H": {"reward": -0.2}}}, 0.4),
        (["shg", ".#.", "..."], {"step_reward": -0.1, "tiles": {"h": {"reward": -0.2}}}, 0.4),
        (["S$.G"], {"tiles": {"$": {"reward": 0.5}}}, 1.5),
        (["S$.G"], {"tiles": {"$": {"reward": -0.5}}}, 0.5),
        (["S$G"], {"tiles": {"$": {"screen": True}}}, 1.1),
        (["$SG"], {"tiles": {"$": {"to_start": True}}}, 1.1),
        (["S.G"], {"tiles": {"G": {"reward": 10}}}, 10),
        (["KSDG"], {"tiles": {"K": {"reward": 0.25}, "D": {"reward": -0.5}}}, 0.75),
        (["KSG"], {"horizon": 3, "tiles": {"S": {"reward": 0.5}}}, 1.5),
        (["SHG", "..."], {"step_reward": -1, "horizon": 5, "tiles": {"H": {"to_start": True}}}, -3),
        # An entry that gives `ends` is a whole definition, and so is a small letter among capitals.
        (["SHG", ".#.", "..."], {"step_reward": -0.1, "tiles": {"H": {"reward": -0.2, "ends": False}}}, 0.6),
        (["S$.G"], {"horizon": 20, "tiles": {"$": {"reward": 0.5, "ends": False}}}, 5.5),
        (["SdG"], {"tiles": {"d": {"reward": -0.25}}}, 0.75),
    ],
)
def test_an_entry_for_a_default_tile_keeps_its_other_rules(grid, cli, rows, keys, value):
    level = grid(*rows, **keys)
    assert level.solution.optimal_value() == pytest.approx(value)
    assert level.warnings() == []
    assert level.world.problem(1).reward_range[0] <= level.world.dynamics.reward.min()
    cli("export grid.toml --out copy.toml")
    assert gridexplore.solve("copy.toml").optimal_value() == pytest.approx(value)


def test_the_default_horizon_is_four_times_the_way_from_the_farthest_start(grid):
    assert grid("S.G").world.horizon == 20
    assert grid("S....S..G").world.horizon == 32
    assert grid("K..SD..G").world.horizon == 4 * 10


def test_several_starts_are_equally_likely(grid):
    steps = gridexplore.start(grid("SGS"), "random", episodes=4000).trace(10**6)
    assert (steps["state"][steps["step"] == 0] == 0).mean() == pytest.approx(0.5, abs=0.03)


def test_cells_missing_from_a_short_row_are_wall(grid):
    assert grid("S.G", ".", "...").world.states == 6


@pytest.mark.parametrize(
    ("rows", "keys", "message"),
    [
        (["S" + "." * 7, *["." * 8] * 6, "." * 7 + "G"], {"horizon": 13}, "the goal needs 14 steps"),
        (["SDKG"], {}, "the key lies behind its own door"),
        (["SD.G"], {}, "a door but no key"),
        (["S#G"], {}, "cannot be reached"),
        (["..G"], {}, "no start"),
        (["S.."], {}, "give a horizon"),
        (["SxG"], {"tiles": {"x": {"ends": True, "to_start": True}}}, "cannot both"),
        (["S" + "$" * 11, "$" * 11 + "G"], {}, "22 coins"),
        (["S.G"], {"horizon": 10**7}, "horizon"),
    ],
)
def test_a_level_that_cannot_work_is_refused_with_its_cause(grid, rows, keys, message):
    with pytest.raises(InputError, match=message):
        grid(*rows, **keys)


def test_a_level_that_is_solvable_only_on_paper_runs_with_a_warning(grid, cli):
    grid("H" * 27, "S" + "." * 25 + "G", "H" * 27, slip=2 / 3)
    done = cli("bench -l grid.toml -a random --episodes 5")
    assert done.status == 0
    assert "V* is only" in done.err


def test_a_start_with_no_way_to_a_goal_is_warned_of(grid):
    assert "1 of 2 starts" in grid("S#S.G").warnings()[0]


@pytest.mark.parametrize(
    ("rows", "keys", "warning"),
    [
        (["S#x"], {"horizon": 5, "tiles": {"x": {"reward": 1}}}, "every policy"),
        (["S..x"], {"horizon": 2, "step_reward": -0.1, "tiles": {"x": {"reward": 1}}}, "every policy"),
        (["S.xG"], {"tiles": {"x": {}, "X": {"reward": 1}}}, "defines 'X'"),
        (["S   G", ".#.  "], {}, "row 2 is short"),
        (["SH.G", "...."], {"step_reward": -1}, "the best policy never reaches the goal"),
        (["SH.G", "...."], {"step_reward": -1, "slip": 0.2}, "almost never reaches the goal"),
        (["xS.G"], {"tiles": {"x": {"reward": 2, "ends": True}}}, "never reaches the goal"),
        (["xS.G"], {"tiles": {"x": {"reward": 1, "ends": True}}}, None),
        (["SH.G", "...."], {"step_reward": -0.1}, None),
        (["SH.G", "...."], {"step_reward": -1, "tiles": {"H": {"reward": -5}}}, None),
        (["ShG"], {"tiles": {"h": {"reward": -0.2}}}, "h is not H"),
        (["S..x"], {"horizon": 3, "tiles": {"x": {"reward": 1}}}, None),
        (["S   G", "##"], {}, None),
    ],
)
def test_a_level_that_is_unlikely_to_be_what_was_meant_is_warned_of(grid, rows, keys, warning):
    assert [warning in found for found in grid(*rows, **keys).warnings()] == [True] * bool(warning)


def test_a_best_policy_that_jumps_into_a_hole_keeps_its_value_and_is_warned_of(write, cli):
    done = cli("solve --json", write("a.txt", "SH.G\n....\n") + ":step_reward=-1")
    assert done.json["optimal_value"] == -1
    assert "never reaches the goal" in done.err


def test_no_built_in_level_has_a_warning():
    assert [warning for name in builtin_files() for warning in gridexplore.load(name).warnings()] == []


def test_a_key_that_strayed_below_the_tiles_is_pointed_out(write, cli):
    done = cli("solve", write("a.toml", 'kind = "grid"\nmap = "SxG"\n[tiles]\nx = {}\nslip = 0.1'))
    assert "line 5: tiles.slip" in done.err and "above [tiles]" in done.err


def test_a_large_map_with_a_long_horizon_is_taken(grid):
    level = grid("S" + "." * 255, *["." * 256] * 254, "." * 255 + "G", horizon=1000)
    assert level.solution.optimal_value() == 1
    assert gridexplore.run(level, "q-learning", episodes=3).progress.steps == 3000
    with pytest.raises(InputError, match=r"tables would take .* These can: random, q-learning"):
        gridexplore.start(level, "ucb-vi")
