"""A file of each stored version. They must open whole in every later release, so never regenerate them."""

import shutil
from pathlib import Path

import pytest

import gridexplore
from gridexplore.experiments.store import Store
from gridexplore.game.scores import best_scores, set_damaged_aside
from gridexplore.recording.file import read_replay

HERE = Path(__file__).parent


def test_level():
    level = gridexplore.load(HERE / "version-1-level.toml")
    assert (level.name, level.world.states, level.world.horizon) == ("Keepsake", 12, 12)
    assert level.solution.optimal_value() == pytest.approx(0.99779992)


def test_suite():
    report = gridexplore.bench(suite=HERE / "version-1-suite.toml")
    assert [result.entry.agent.label for result in report.results] == ["ucb-vi:c=0.5", "ucb-vi:c=1", "random"]
    assert [verdict.passed for verdict in report.verdicts] == [True] * 4


def test_replay_means_the_same_cells():
    replay = read_replay(HERE / "version-1.replay")
    (tape,) = replay.tapes
    steps, scene = tape.steps(), replay.level.world.scene
    assert (tape.agent, len(steps), len(tape.keyframes)) == ("ucb-vi", 7, 3)
    assert scene.cell[steps["state"][:12]].tolist() == [
        [0, 0],
        [0, 0],
        [0, 0],
        [0, 1],
        [0, 0],
        [0, 0],
        [0, 0],
    ]
    assert scene.inventory[steps["state"]].sum() == 3
    assert steps["regret"].sum() == pytest.approx(1.62071024)
    assert tape.keyframes[2].layers["count"].sum() == tape.keyframes[2].steps_before


def test_results(cli):
    (outcome,) = Store.open(HERE / "version-1-results").load(0)
    assert outcome.figures.regret == outcome.curve[-1, 0] == pytest.approx(1.62071024)
    assert cli("plot --out old.png", HERE / "version-1-results").status == 0


def test_results_of_version_2_and_the_runs_that_they_set_aside(cli):
    folder = HERE / "version-2-results"
    (now,), (before,) = Store.open(folder).load(0), Store.open(folder / "earlier/1").load(0)
    assert now.figures.regret == before.figures.regret == pytest.approx(2.98, abs=0.005)
    assert Store.open(folder / "earlier/1").is_current_replay(0, 0, next(folder.glob("earlier/1/replays/*")))
    assert cli("plot --out old.png", folder).status == 0


def test_a_bench_into_version_1_results_sets_them_aside_whole(cli):
    shutil.copytree(HERE / "version-1-results", "out")
    shutil.copy(HERE / "version-1-level.toml", ".")
    assert (
        cli("bench -l version-1-level.toml -a ucb-vi --episodes 3 --seed 2 --seeds 1 --out out").status == 0
    )
    for name in ("manifest.json", "summary.csv", "curves.csv", "runs/0-2-1.npz"):
        assert Path("out/earlier/1", name).read_bytes() == (HERE / "version-1-results" / name).read_bytes()


def test_score(tmp_path):
    (tmp_path / "data/scores").mkdir(parents=True)
    shutil.copy(HERE / "version-1-score.json", tmp_path / "data/scores")
    set_aside, best = set_damaged_aside(), best_scores()
    assert (best["lucky-pull"].stars, best["lucky-pull"].regret, set_aside) == (2, 4.5, [])
