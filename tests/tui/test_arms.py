"""What a bandit's panel and the inspector say about each arm."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import gridexplore
from gridexplore.game.attempt import Attempt
from gridexplore.game.challenge import Challenge
from gridexplore.recording.file import Replay, ReplaySaver, read_replay
from gridexplore.recording.frame import Keyframe, Snapshot
from gridexplore.recording.playhead import Playhead
from gridexplore.runs import race as race_module
from gridexplore.runs.lineup import Lineup
from gridexplore.runs.race import Race
from gridexplore.tui.screens.replay import ReplayScreen
from gridexplore.tui.styles import TextStyles
from gridexplore.tui.view import view_of
from gridexplore.tui.widgets.inspector import action_table
from gridexplore.tui.widgets.panels import panels_of

HEIGHTS = "·▁▂▃▄▅▆▇█"


def race_of(level, agent, episodes=1000):
    lineup = Lineup(level, [agent], episodes, seed=1)
    return Race(lineup, lineup.choices())


def panel_text(level, snapshot):
    ((panel,),) = panels_of(view_of(level), [snapshot])
    lines = panel.paint(TextStyles.of(True, "full"), 80, 2 + 2 * level.world.actions).lines
    return "\n".join("".join(segment.text for segment in line) for line in lines)


def counts_and_estimates(text):
    return [(int(n.replace(",", "")), mean) for n, mean in re.findall(r"([\d,]+)× \S+ +(\S+)", text)]


def check_means(level, snapshot, steps):
    """Each estimate must be the mean reward of as many of the arm's first pulls as are shown beside it."""
    shown = counts_and_estimates(panel_text(level, snapshot))
    assert len(shown) == level.world.actions
    for arm, (count, estimate) in enumerate(shown):
        if count:
            rewards = steps["reward"][steps["action"] == arm][:count]
            assert float(estimate) == pytest.approx(rewards.mean(), abs=6e-4)
    inspected = action_table(view_of(level), snapshot, 0, 10)[1:]
    assert all(row[1] == str(count) for row, (count, _) in zip(inspected, shown, strict=True) if count < 1000)


@pytest.mark.parametrize("has_old_keyframes", [False, True])
async def test_a_persons_replay_ends_with_all_their_pulls(drive, arms, has_old_keyframes):
    attempt = Attempt(Challenge(arms(0.5, 0.5), 10, seed=3))
    for _ in range(10):
        if has_old_keyframes:  # as the first release stored them, one before each pull
            attempt.replay.tapes[0].add_keyframe(attempt.snapshot().keyframe)
        attempt.take(0)
    replay = read_replay(ReplaySaver(Path("mine.replay"), attempt.replay).path)
    mean = attempt.run.progress.reward / 10
    assert 0 < mean < 1
    async with drive(lambda: ReplayScreen(replay)) as app:
        await app.reaches(ReplayScreen)
        await app.press("end")
        await app.sees("pull 10/10 · finished")
        assert re.search(rf"10× \S+ +{mean:.3f}", app.text())
        assert re.search(rf"arm 1 +10 +{mean:.3f}", app.text())


@pytest.mark.parametrize("has_counts", [True, False])
def test_an_agents_counts_go_with_its_estimates_live_rewound_and_replayed(arms, has_counts):
    race = race_of(arms(0.4, 0.6), "ucb1", 600)
    live = [race.leap(37) or race.frame().snapshots[0] for _ in range(18)]
    (tape,) = race.replay().tapes
    rewound = race.playhead()
    if not has_counts:
        for keyframe in tape.keyframes:
            del keyframe.layers["count"]
    replay = read_replay(ReplaySaver(Path("run.replay"), Replay(race.level, 600, 1, [tape])).path)
    replayed = Playhead(replay.level.world, replay.tapes)
    sought = [
        playhead.seek(tick).snapshots[0] for playhead in (rewound, replayed) for tick in (600, 9, 0, 411)
    ]
    for snapshot in live + sought:
        check_means(race.level, snapshot, tape.steps())
    last_keyframe = tape.keyframes[-1].steps_before
    assert f"as of pull {last_keyframe}" in panel_text(race.level, replayed.seek(600).snapshots[0])


def test_counts_go_with_a_keyframe_that_is_older_than_the_steps_held(arms, monkeypatch):
    monkeypatch.setattr(race_module, "REWIND_STEPS", 20)
    level = arms(0.4, 0.6)
    race = race_of(level, "ucb1", 10_000)
    race.leap(5000)
    for _ in range(9):
        race.leap(5)
    playhead, steps = race.playhead(), gridexplore.start(level, "ucb1", 10_000, 1).trace(6000)
    monkeypatch.setattr(playhead._tracks[0], "keyframes", playhead._tracks[0].tape.keyframes[:-2])
    check_means(level, playhead.seek(1).snapshots[0], steps)


@pytest.mark.parametrize("from_first_release", [False, True])
@pytest.mark.parametrize(("mean", "pulls", "alpha", "beta"), [(0, 3, 1, 4), (1, 2, 3, 1), (0, 0, 1, 1)])
def test_a_beta_posterior_has_its_own_shape(arms, mean, pulls, alpha, beta, from_first_release):
    run = gridexplore.start(arms(mean, 0.5), "beta-thompson")
    for _ in range(pulls):
        run.take(0)
    layers = run.agent.layers(0)
    if from_first_release:
        layers = {name: layer for name, layer in layers.items() if not name.startswith("posterior")}
    snapshot = Snapshot.before_any_step(run.level.world, "beta-thompson")
    text = panel_text(run.level, snapshot._replace(keyframe=Keyframe(0, 0, 0, layers)))
    heights = np.array([HEIGHTS.index(char) for char in re.search(r"× (\S+)", text)[1]])
    density = stats.beta(alpha, beta).pdf(np.linspace(0, 1, len(heights)))
    assert heights == pytest.approx(8 * density / density.max(), abs=0.51)


@pytest.mark.parametrize(("agent", "has_curve"), [("thompson", True), ("psrl", False), ("ps-vi", False)])
def test_a_bell_is_drawn_only_for_a_gaussian_posterior(arms, agent, has_curve):
    race = race_of(arms(0.4, 0.6), agent)
    race.leap(10)
    text = panel_text(race.level, race.frame().snapshots[0])
    assert "◆ draw" in text
    assert ("█" in text, "posterior" in text) == (has_curve, has_curve)
