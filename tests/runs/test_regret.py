import numpy as np
import pytest

import gridexplore
from gridexplore.runs.run import Run, curve_marks, final_stretch


def test_regret_counts_choices_and_realised_regret_counts_luck(arms):
    realised = set()
    for seed in range(10):
        run = Run(arms(0.9, 0.5), None, episodes=10, seed=seed)
        for _ in range(10):
            run.take(1)
        figures = gridexplore.figures(run)
        assert figures.regret == pytest.approx(4.0)
        realised.add(figures.realised_regret)
    assert len(realised) > 1


@pytest.mark.parametrize("name", ["thin-ice", "river-swim", "key-door:slip=0.3", "cliff"])
def test_an_optimal_player_scores_exactly_nothing(name, best_action):
    run = Run(gridexplore.load(name), None, episodes=20, seed=0)
    while not run.finished:
        run.take(best_action(run))
    assert run.progress.regret == 0


@pytest.mark.parametrize("name", ["river-swim", "lake", "open-room", "contexts", "cliff:horizon=20"])
def test_randoms_regret_is_the_uniform_policys_shortfall(name):
    level = gridexplore.load(name)
    exact = level.solution.shortfall(
        np.full((level.world.states, level.world.actions), 1 / level.world.actions)
    )
    figures = gridexplore.figures(gridexplore.run(level, "random", episodes=50_000))
    assert figures.regret / 50_000 == pytest.approx(exact, rel=0.015)
    assert figures.realised_regret / 50_000 == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize("episodes", [1, 2, 9, 11, 999, 1001, 12_345])
def test_final_regret_is_the_mean_of_the_last_tenth(episodes):
    run = gridexplore.start("two-arms", "random", episodes)
    steps = run.trace(episodes)
    assert final_stretch(episodes) == np.ceil(episodes / 10)
    assert gridexplore.figures(run).final_regret == pytest.approx(
        steps["regret"][-final_stretch(episodes) :].mean()
    )
    marks, curve = run.regret_curve()
    assert curve == pytest.approx(steps["regret"].cumsum()[marks - 1])


@pytest.mark.parametrize("episodes", [1001, 1005, 1999, 10**12])
def test_a_curve_has_a_thousand_rising_marks(episodes):
    marks = curve_marks(episodes)
    assert (len(marks), marks[-1]) == (1000, episodes)
    assert (np.diff(marks) > 0).all()


def test_pausing_and_interleaving_change_nothing():
    agent = "q-learning:schedule=linear,decay=10"
    whole = gridexplore.start("lake", agent).trace(1000)
    one, other = gridexplore.start("lake", agent), gridexplore.start("lake", agent, seed=1)
    pieces = [(one.trace(100), other.trace(33))[0] for _ in range(10)]
    assert np.array_equal(np.concatenate(pieces), whole)


def test_policy_regret_is_exact_and_null_without_a_fixed_policy(cli):
    line = "bench -l river-swim -a random -a ucb-vi -a q-learning -a ucb-vi-replan --episodes 100 --seeds 20"
    random, planner, learner, replanner = cli(line + " --policy-regret --json").json["results"]
    assert random["policy_regret"] == pytest.approx([100 * (3.397263959 - 0.043789)] * 20, abs=1e-3)
    assert np.mean(planner["policy_regret"]) == pytest.approx(np.mean(planner["regret"]), rel=0.15)
    assert learner["policy_regret"] is replanner["policy_regret"] is None
    assert planner["regret"] == cli(line + " --json").json["results"][1]["regret"]


def test_episodes_to_optimal_is_when_the_recommendation_last_became_good(cli):
    line = "bench -l key-door -a ucb-vi -a random --seeds 1 --epsilon-optimal 0.01 --episodes 60 --json"
    planner, random = cli(line).json["results"]
    (since,) = planner["episodes_to_optimal"]
    run = gridexplore.start("key-door", "ucb-vi", 60)
    run.advance(episode=since - 1)
    assert run.level.solution.shortfall(run.agent.recommend()) > 0.01
    assert planner["suboptimality"] == [0]
    assert random["episodes_to_optimal"] == [None]


def test_suboptimality_covers_every_context_of_an_order(write):
    level = gridexplore.load(
        write("c.toml", 'kind = "contextual-bandit"\norder = ["1", "2"]\nmeans = [[1, 0], [1, 0.6]]')
    )
    for episodes in (4, 5):
        assert gridexplore.figures(gridexplore.run(level, "random", episodes)).suboptimality == pytest.approx(
            0.35
        )
