import dataclasses

import numpy as np
import pytest

import gridexplore
from gridexplore.agents.registry import choose_agent
from gridexplore.errors import InputError
from gridexplore.runs.run import Run
from gridexplore.support.seeding import agent_stream

PLANNERS = ["ucb-vi", "ucb-vi-replan", "ps-vi", "psrl"]


def result(level, agent, episodes=1000, seeds=5):
    return gridexplore.bench(level, agent, episodes=episodes, seeds=seeds).results[0]


@pytest.mark.parametrize(("agent", "reward"), [("sarsa", -27.1), ("q-learning", -50.1)])
def test_cliff_walking(agent, reward):
    curves = np.array(list(result("cliff", f"{agent}:alpha=0.5,gamma=1", 500, 100).curves.values()))
    assert (curves[:, 499, 1] - curves[:, 399, 1]).mean() / 100 == pytest.approx(reward, abs=2.5)


@pytest.mark.parametrize("agent", ["q-learning", "sarsa"])
@pytest.mark.parametrize(("terminated", "target"), [(False, 0.9), (True, 0.0)])
def test_a_cut_bootstraps_and_an_ending_does_not(agent, terminated, target):
    learner = gridexplore.start("open-room", f"{agent}:alpha=1,gamma=0.9").agent
    learner.q[1] = 1.0
    learner.learn(31, 0, 2, 0.0, 1, terminated)
    assert learner.q[0, 2] == target


def test_q_learning_solves_the_open_room_but_not_four_rooms():
    assert result("open-room", "q-learning").values("final_regret").mean() < 0.01
    assert result("four-rooms", "q-learning").values("final_regret").mean() > 0.9


@pytest.mark.parametrize(
    ("agent", "slippery_rooms", "river"),
    [
        ("ucb-vi", 50, 25),
        ("ucb-vi-replan", 16, 22),
        ("ps-vi", 55, 47),
        ("psrl", 135, 47),
        ("oppo", 50, 45),
        ("ucb-q", 200, 250),
    ],
)
def test_directed_exploration_loses_little(agent, slippery_rooms, river):
    rooms = result("four-rooms:slip=0.1", agent)
    assert rooms.regret.mean() < slippery_rooms
    assert rooms.values("final_regret").mean() < 0.05
    assert result("river-swim", agent, seeds=20).regret.mean() < river


@pytest.mark.parametrize("agent", PLANNERS)
@pytest.mark.parametrize(("low", "high"), [(0, 1), (0, 100), (-1, 0)])
def test_planners_do_not_lock_in(arms, agent, low, high):
    level = arms(*(low + chance * (high - low) for chance in (0.5, 0.7)), payouts=[low, high])
    finals = [
        gridexplore.figures(gridexplore.run(level, agent, 10_000, seed)).final_regret for seed in range(20)
    ]
    assert sum(final < 0.05 * 0.1 * (high - low) for final in finals) >= 19


def test_ucb_q_takes_a_gamble_that_pays(write):
    text = """kind = "mdp"
horizon = 10
actions = ["safe", "gamble"]
start = "table"
transitions = [
    { from = "table", action = "safe", reward = 0.5 },
    { from = "table", action = "gamble", chance = 0.7, reward = 1 },
    { from = "table", action = "gamble", chance = 0.3 },
]"""
    assert result(write("gamble.toml", text), "ucb-q", 10_000, 20).values("final_regret").max() < 0.02


@pytest.mark.parametrize("agent", ["ucb-vi", "ucb-q"])
def test_one_wild_draw_does_not_bury_an_action(arms, agent):
    run = gridexplore.start(arms(0, 1, noise="gaussian", sd=1, reward_range=[0, 1]), agent, 10_000)
    run.agent.learn(0, 0, 1, -1.5, 0, True)
    run.advance(10_000)
    assert gridexplore.figures(run).final_regret < 0.05


@pytest.mark.parametrize("agent", ["ucb-vi", "ucb-q", "lsvi-ucb", "oppo"])
def test_delta_is_refused_where_it_would_do_nothing(agent):
    with pytest.raises(InputError, match="only applies with preset=textbook"):
        choose_agent(f"{agent}:delta=0.2")
    assert choose_agent(f"{agent}:delta=0.2,preset=textbook").config.delta == 0.2


@pytest.mark.parametrize("agent", PLANNERS)
@pytest.mark.parametrize("level", ["cliff:horizon=30", "maze:size=9,seed=7,decoy=0.2", "deep-sea:size=16"])
def test_planners_recommend_the_best_policy_despite_costs_and_decoys(agent, level):
    assert result(level, agent, 300, seeds=3).values("suboptimality").max() < 1e-9


def test_textbook_ucb_vi_stays_optimistic():
    level, failed = gridexplore.load("river-swim:horizon=4"), 0
    optimal = np.array([level.solution.state_values(step) for step in range(4)])
    for seed in range(20):
        run, lowest = gridexplore.start(level, "ucb-vi:preset=textbook", 60_000, seed), 0.0
        while not run.finished:
            run.advance(episode=run.progress.episode + 300)
            lowest = min(lowest, (run.agent.v[:-1, :-1] - optimal).min())
        failed += lowest < -1e-9
    assert run.agent.v[0, 0] < 4, "it should have run until the bounds were no longer trivial"
    assert failed <= 0.05 * 20


def test_lsvi_on_one_hot_features_is_ucb_vi():
    level = gridexplore.load("river-swim:horizon=6")
    problem = dataclasses.replace(level.world.problem(100), features=np.eye(12).reshape(6, 2, 12))
    counted, regressed = (
        Run(
            level,
            choose_agent(f"{name}:preset=textbook,c=0.002").config.build(problem, agent_stream(0)),
            100,
            0,
        )
        for name in ("ucb-vi", "lsvi-ucb")
    )
    for action in np.random.default_rng(0).integers(2, size=300).tolist():
        counted.take(action), regressed.take(action)
    counted.choose(), regressed.choose()
    q = counted.agent.q
    assert type(regressed.agent.model) is not type(counted.agent.model)
    assert (q < counted.agent.bounds.ceiling[:, None]).mean() > 0.9
    assert regressed.agent.q == pytest.approx(q, abs=1e-6)


@pytest.mark.parametrize("agent", ["lsvi-ucb", "oppo"])
def test_linear_planners_gain_from_features(agent):
    level = "linear-mdp:seed=11"
    assert result(level, agent, 200, 3).regret.mean() < result(level, "ucb-vi", 200, 3).regret.mean() / 5


def test_the_theorys_step_is_too_small_for_oppo():
    assert (
        result("river-swim", "oppo:alpha=0.002").regret.mean()
        > 10 * result("river-swim", "oppo").regret.mean()
    )


def test_a_tiny_dirichlet_prior_gives_finite_rows_that_sum_to_one():
    agent = gridexplore.run("river-swim", "psrl:prior=0.001,weight=1", episodes=100).agent
    agent.begin_episode()
    tried, p_unknown = agent.model.n[0] > 0, agent.first_weight[0]
    assert agent.sample.p_hat[0].sum(axis=0)[tried] == pytest.approx(1, abs=1e-6)
    assert ((p_unknown >= 0) & (p_unknown <= 1)).all()
