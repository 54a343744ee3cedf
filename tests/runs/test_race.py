import numpy as np
import pytest

import gridexplore
from gridexplore.rendering.reasons import why
from gridexplore.runs import race as race_module
from gridexplore.runs.lineup import Lineup
from gridexplore.runs.race import Race


def start(level, *agents, episodes=1000):
    lineup = Lineup(gridexplore.load(level), agents, episodes, seed=2)
    return Race(lineup, lineup.choices())


def test_a_race_takes_the_steps_that_each_agent_would_alone():
    race = start("lake", "ps-vi", "q-learning", episodes=50)
    while not race.finished:
        race.tick(), race.tick(), race.leap(7)
    for tape in race.replay().tapes:
        assert np.array_equal(tape.steps(), gridexplore.start("lake", tape.agent, 50, 2).trace(10**5))


def test_rewinding_shows_what_was_shown_live():
    race = start("open-room", "ucb-vi", "random")
    live = [race.frame()] + [race.tick() or race.frame() for _ in range(190)]
    playhead = race.playhead()
    for tick in (190, 0, 97, 33, 150, 1):
        frame = playhead.seek(tick)
        assert frame[:2] == live[tick][:2]
        for now, then in zip(frame.snapshots, live[tick].snapshots, strict=True):
            assert (now.last, now.state, now.steps) == (then.last, then.state, then.steps)
            assert np.array_equal(now.visits, then.visits)
            assert now.regret == pytest.approx(then.regret)
            assert now.regret_by_pair == pytest.approx(then.regret_by_pair)


def test_memory_is_bounded_and_the_latest_steps_can_be_rewound(monkeypatch):
    monkeypatch.setattr(race_module, "REWIND_STEPS", 1000)
    race = start("four-rooms", "random", episodes=10**9)
    for _ in range(300):
        race.leap(5)
    playhead, now = race.playhead(), race.frame().snapshots[0]
    assert 950 <= playhead.ticks <= 1300
    earliest = playhead.seek(0).snapshots[0]
    assert earliest.visits.sum() == earliest.steps == now.steps - playhead.ticks
    assert race.replay() is None


@pytest.mark.parametrize(
    ("level", "agent"),
    [("lake", "ucb-vi"), ("lake", "psrl"), ("close-call", "thompson"), ("contexts", "ucb1")],
)
def test_the_numbers_shown_are_those_that_the_agent_chose_by(level, agent):
    race = start(level, agent)
    for tick in range(200):
        race.leap(2) if tick % 20 == 19 else race.tick()
        (snapshot,) = race.frame().snapshots
        totals = snapshot.keyframe.layers["value"][snapshot.last.state]
        assert snapshot.exact
        assert totals[snapshot.last.action] == totals.max()


def test_a_random_action_is_explained_as_one():
    race, reasons = start("one-good-arm", "eps-greedy:epsilon=0.5"), set()
    for _ in range(100):
        race.tick()
        reasons.add(why(race.frame().snapshots[0]))
    assert "By chance: it had 10% of being drawn." in reasons


def test_a_lead_too_small_to_show_is_said_to_be_one():
    race, reasons = start("four-rooms", "ucb-vi"), []
    for _ in range(1000):
        race.tick()
        reasons.append(why(race.frame().snapshots[0]))
    assert any("but only by" in reason for reason in reasons)
    assert not any("bonus 0 comes out top, though" in reason for reason in reasons)
