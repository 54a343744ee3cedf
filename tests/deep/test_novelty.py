import math

import numpy as np
import pytest
import torch
from scipy.stats import spearmanr

from gridexplore.agents.deep.count_dqn import count_bonus, pseudo_count
from gridexplore.agents.registry import choose_agent
from gridexplore.levels.load import level_from_table, load_level
from gridexplore.runs.run import Run

TWO_ROOMS = {"kind": "grid", "horizon": 30, "map": "S..#...\n.......\n...#..G"}


def wander_in_the_left_room(agent, steps=1500):
    """The run, and which states are in that room. The actions are forced, and never take the doorway."""
    run = Run.of(level_from_table("two rooms", TWO_ROOMS), choose_agent(agent), 1000, 0, "cpu")
    column = run.level.world.scene.cell[: run.level.world.states, 1]
    for action in np.random.default_rng(0).integers(4, size=steps):
        run.take(3 if action == 1 and column[run.progress.state] == 2 else int(action))
    return run, column < 3


@pytest.mark.parametrize(
    "agent", ["rnd-dqn", "count-dqn", "icm-dqn", "rnd-dqn:preset=textbook", "count-dqn:preset=textbook"]
)
def test_a_known_room_has_less_bonus_than_an_unseen_one(agent):
    run, known = wander_in_the_left_room(agent)
    bonus = run.agent.layers(0)["bonus"]
    assert np.median(bonus[known]) < 0.1 * bonus[~known].min()


def test_heads_agree_on_a_known_room_only():
    run, known = wander_in_the_left_room("boot-dqn:gamma=0")
    uncertainty = run.agent.layers(0)["uncertainty"]
    assert np.median(uncertainty[known]) < 0.2 * np.median(uncertainty[~known])


def test_pseudo_counts_are_near_the_true_counts():
    run, _ = wander_in_the_left_room("count-dqn")
    counts, tried = run.agent.layers(0)["pseudo-count"], run.visits > 0
    assert np.median(np.abs(np.log(counts[tried] / run.visits[tried]))) < math.log(1.5)
    assert counts[~tried].max() < 0.5


@pytest.mark.parametrize("agent", ["rnd-dqn", "count-dqn"])
def test_the_bonus_falls_with_the_true_count(trained, agent):
    runs = trained("key-door", agent, 250)
    pairs = [(run.agent.layers(0)["bonus"].mean(axis=1), run.visits.sum(axis=1)) for run in runs]
    assert np.mean([spearmanr(bonus, visits).statistic for bonus, visits in pairs]) < -0.6


def test_a_count_is_recovered_from_two_densities():
    count = pseudo_count(torch.tensor(3 / 10).log(), torch.tensor(4 / 11).log())
    assert count.item() == pytest.approx(3, rel=1e-5)
    assert count_bonus(count).item() == pytest.approx(0.1 / 3.01**0.5, rel=1e-5)


@pytest.mark.parametrize("after", [0.3, 0.2])
def test_a_density_that_does_not_rise_gives_no_bonus(after):
    assert count_bonus(pseudo_count(torch.tensor(0.3).log(), torch.tensor(after).log())) == 0


def test_beta_halves_in_its_half_life():
    run = Run.of(
        load_level("deep-sea"), choose_agent("rnd-dqn:beta=0.01,half_life=3,update_every=999"), 9, 0, "cpu"
    )
    run.choose()
    first = run.agent.layers(0)["bonus"]
    run.advance(episode=6)
    run.choose()
    assert run.agent.layers(0)["bonus"] == pytest.approx(first / 4, rel=1e-4)


def test_a_noisy_tv_holds_the_density_model(trained):
    def share_at_the_screen(level):
        at_screen = load_level("noisy-tv").world.observations.at_screen
        return np.mean(
            [run.visits[at_screen].sum() / run.visits.sum() for run in trained(level, "count-dqn", 40)]
        )

    noisy = load_level("noisy-tv")
    blank = level_from_table("blank", noisy.table() | {"tiles": {"T": {}}})
    assert share_at_the_screen(noisy) > 2 * share_at_the_screen(blank)
