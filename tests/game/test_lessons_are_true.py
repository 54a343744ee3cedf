"""Each moral, checked on its own race over fresh arrangements."""

import numpy as np
import pytest

import gridexplore
from gridexplore.game.lessons import lessons
from gridexplore.runs.run import Run

RIGHT, DOWN = 1, 2
LESSONS = {lesson.id: lesson for lesson in lessons()}


def race(lesson_id, seeds=30):
    """For each agent, an array of (regret, final regret, halfway regret) by seed."""
    lesson, found = LESSONS[lesson_id], []
    levels = [gridexplore.load(lesson.level).rearranged(seed) for seed in range(seeds)]
    for agent in lesson.race:
        runs = (
            gridexplore.run(level, agent, lesson.race_episodes, seed) for seed, level in enumerate(levels)
        )
        figures = [gridexplore.figures(run) for run in runs]
        found.append(
            np.rec.fromrecords(
                [(f.regret, f.final_regret, f.halfway_regret) for f in figures], names="total,final,half"
            )
        )
    return found


def test_greedy_is_trapped_four_times_in_ten():
    greedy, thompson = race("lucky-pull", 300)
    assert (greedy.final > 0.3).mean() == pytest.approx(0.4, abs=0.1)
    assert (thompson.final > 0.3).mean() == 0


def test_constant_epsilon_never_stops_paying():
    constant, shrinking = race("constant-epsilon")
    toll = 0.1 * (0.8 + 0.75 + 0.7 + 0.8) / 5
    assert (constant.total - constant.half).mean() / 1000 == pytest.approx(toll, rel=0.1)
    assert constant.final.mean() == pytest.approx(toll, rel=0.2)
    assert shrinking.final.mean() < toll / 10


@pytest.mark.parametrize("lesson", ["optimism", "posterior-sampling", "drift", "cliff"])
def test_the_second_agent_loses_clearly_less(lesson):
    first, second = race(lesson)
    assert second.total.mean() < 0.65 * first.total.mean()


def test_a_learner_of_contexts_beats_the_best_fixed_arm():
    means = gridexplore.load("contexts").world.mean_rewards()
    best_fixed = (means.max(axis=1, keepdims=True) - means).mean(axis=0).min() * LESSONS[
        "contexts"
    ].race_episodes
    assert race("contexts")[-1].total.max() < best_fixed / 2


def test_stumbling_is_enough_when_the_goal_is_close():
    random, learner = race("first-steps")
    assert random.final.mean() > 0.9
    assert learner.final.mean() < 0.05


@pytest.mark.parametrize("lesson", ["far-goal", "decoy", "key-door", "river-swim", "deep-sea"])
def test_chance_fails_where_directed_exploration_succeeds(lesson):
    chance, *directed = race(lesson)
    assert (chance.final > 0.7).mean() > 0.9
    assert all(agent.final.mean() < 0.05 for agent in directed)


def test_the_bridge_drowns_four_in_five_and_planners_go_round():
    level = gridexplore.load(LESSONS["ice"].level)
    run = Run(level, None, episodes=2000, seed=0)
    while not run.finished:
        row, _ = level.world.scene.cell[run.progress.state]
        run.take(RIGHT if row == 3 else DOWN)
    assert run.progress.reward / 2000 == pytest.approx(0.2, abs=0.04)
    assert all(agent.final.mean() < 0.02 for agent in race("ice", 10))


def test_the_tv_holds_the_seeker_of_surprise_but_not_the_counter():
    lesson = LESSONS["noisy-tv"]
    assert gridexplore.load(lesson.level).world.scene.rows[0][0] == "T"
    report = gridexplore.bench(
        lesson.level, lesson.race, episodes=lesson.race_episodes, seeds=8, device="cpu"
    )
    curious, counter = (result.values("final_regret") for result in report.results)
    assert (curious > 0.9).mean() > 0.8 and counter.max() < 0.1
    for agent, low, high in zip(lesson.race, (0.3, 0), (1, 0.05), strict=True):
        run = gridexplore.run(lesson.level, agent, lesson.race_episodes, device="cpu")
        assert low < run.visits[0].sum() / run.progress.steps < high


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)
def test_random_play_earns_one_star(lesson):
    regrets = (
        gridexplore.bench(lesson.level, "random", episodes=lesson.episodes, seeds=2000).results[0].regret
    )
    assert lesson.stars_for(regrets.min()) == 1


@pytest.mark.parametrize("lesson", lessons()[:6], ids=lambda lesson: lesson.id)
def test_three_stars_can_be_won_on_arms_without_knowing_them(lesson):
    agent = "sw-ucb:window=20" if lesson.id == "drift" else "kl-ucb"
    regrets = gridexplore.bench(lesson.level, agent, episodes=lesson.episodes, seeds=200).results[0].regret
    assert np.mean([lesson.stars_for(regret) == 3 for regret in regrets]) > 0.2
