import math

import numpy as np
import pytest
from scipy import stats

import gridexplore
from gridexplore.agents.bandit.beta_thompson import draw_gamma
from gridexplore.agents.bandit.kl_ucb import kl_upper_bound
from gridexplore.agents.registry import choose_agent
from gridexplore.errors import InputError


def mean_regret(level, agent, episodes, seeds):
    return (
        gridexplore.bench(level, agent, episodes=episodes, seeds=seeds, keep_curves=False)
        .results[0]
        .regret.mean()
    )


@pytest.mark.parametrize(
    ("agent", "reward", "optimal"),
    [
        ("greedy", 1.033, 35.9),
        ("eps-greedy:epsilon=0.01", 1.317, 59.5),
        ("eps-greedy", 1.371, 79.8),
        ("optimistic", 1.504, 85.7),
        ("ucb1:c=2", 1.491, 85.5),
    ],
)
def test_the_testbed_figures_of_sutton_and_barto(agent, reward, optimal):
    curves = np.array(list(gridexplore.bench("testbed", agent, seeds=2000).results[0].curves.values()))
    _, rewards, _, best_steps, _ = (curves[:, 999] - curves[:, 899]).mean(axis=0)
    assert rewards / 100 == pytest.approx(reward, abs=0.05)
    assert best_steps == pytest.approx(optimal, abs=4)


@pytest.mark.parametrize(
    ("agent", "regret", "band"),
    [
        ("ucb1", 88, 6),
        ("kl-ucb", 15, 3),
        ("beta-thompson", 10.6, 3),
        ("thompson:preset=textbook", 49, 5),
        ("ucb:preset=textbook", 162, 7),
    ],
)
def test_regret_on_two_close_arms(agent, regret, band):
    assert mean_regret("two-arms", agent, 10_000, 200) == pytest.approx(regret, abs=band)


@pytest.mark.parametrize("agent", ["ucb", "thompson"])
def test_defaults_beat_the_printed_form(agent):
    assert (
        mean_regret("two-arms", agent, 10_000, 50)
        < mean_regret("two-arms", f"{agent}:preset=textbook", 10_000, 50) / 1.5
    )


def test_constant_epsilon_pays_a_fixed_share_for_ever():
    assert mean_regret("two-arms", "eps-greedy", 100_000, 200) / 100_000 == pytest.approx(0.005, rel=0.05)


def test_the_rates_are_t_to_the_two_thirds_and_root_t():
    verdicts = gridexplore.bench(suite="rates", seeds=30, keep_curves=False).verdicts
    powers = [float(verdict.detail.split()[3]) for verdict in verdicts]
    assert powers == pytest.approx([0.70, 0.55], abs=0.06)


@pytest.mark.parametrize("agent", ["greedy", "ucb1", "q-learning", "ucb-vi"])
def test_ties_are_broken_evenly(arms, agent):
    level = arms(0.5, 0.5, 0.5, 0.5)
    first = [gridexplore.start(level, agent, 1, seed).choose() for seed in range(4000)]
    assert np.bincount(first) == pytest.approx([1000] * 4, abs=110)


def test_ucb1_tries_every_arm_and_then_scores_by_the_current_time(arms):
    run = gridexplore.start(arms(0, 0, 0, 0, 0), "ucb1", episodes=200)
    assert sorted(run.trace(5)["action"]) == [0, 1, 2, 3, 4]
    for _ in range(95):
        run.take(0)
    run.choose()
    assert run.agent.layers(0)["value"][0, 1] == pytest.approx(3.0349, abs=1e-4)


def test_textbook_ucb_stays_optimistic(arms):
    level, failed = arms(0.3, 0.5, 0.9), 0
    for seed in range(100):
        run, lowest = gridexplore.start(level, "ucb:preset=textbook", 200, seed), math.inf
        while not run.finished:
            run.choose()
            lowest = min(lowest, (run.agent.score - [0.3, 0.5, 0.9]).min())
            run.advance(1)
        failed += lowest < 0
    assert failed <= 0.05 * 100


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("epsilon=0.3", [0.3] * 6),
        ("schedule=linear,warmup=1,decay=4,epsilon=0.2", [1, 1, 0.8, 0.6, 0.4, 0.2]),
        ("schedule=inverse,c=2", [1, 1, 2 / 3, 0.5, 0.4, 1 / 3]),
        ("schedule=theorem", [(2 * math.log(2000) / 1000) ** (1 / 3)] * 6),
    ],
)
def test_epsilon_schedules(options, expected):
    epsilon = choose_agent(f"eps-greedy:{options}").config.build_epsilon(
        gridexplore.load("two-arms").world.problem(1000)
    )
    assert [epsilon.begin_episode() or epsilon.current() for _ in expected] == pytest.approx(expected)


@pytest.mark.parametrize(("mean", "budget"), [(0.0, 0.5), (0.1, 3.0), (0.5, 1e-4), (0.9, 0.2)])
def test_the_kl_bound_spends_its_budget(mean, budget):
    bound = kl_upper_bound(mean, budget)
    assert bound > mean
    assert stats.entropy([mean, 1 - mean], [bound, 1 - bound]) == pytest.approx(budget, rel=1e-5)


@pytest.mark.parametrize("shape", [1.0, 2.5, 300.0])
def test_gamma_draws_have_the_gamma_distribution(shape):
    rng = np.random.default_rng(0)
    assert (
        stats.kstest([draw_gamma(shape, rng) for _ in range(20_000)], stats.gamma(shape).cdf).pvalue > 0.001
    )


def test_a_sliding_window_holds_exactly_the_latest_pulls():
    run = gridexplore.start("drifting-arms", "sw-ucb:window=30")
    latest = run.trace(500)[-30:]
    for arm in np.unique(latest["action"]):
        rewards = latest["reward"][latest["action"] == arm]
        assert (run.agent.n[0, arm], run.agent.mean[0, arm]) == pytest.approx((len(rewards), rewards.mean()))
    assert (
        mean_regret("drifting-arms", "sw-ucb", 1000, 30)
        < mean_regret("drifting-arms", "thompson", 1000, 30) / 2
    )


@pytest.mark.parametrize("agent", ["lin-ucb", "lin-thompson"])
@pytest.mark.parametrize("level", ["linear-arms:seed=3", "linear-contexts:arrival=blocks"])
def test_linear_agents_gain_from_features(agent, level):
    assert mean_regret(level, agent, 1000, 20) < mean_regret(level, "thompson", 1000, 20) / 2


@pytest.mark.parametrize("agent", ["lin-ucb", "lin-thompson", "lsvi-ucb", "oppo"])
@pytest.mark.parametrize("unit", [1000, 1e-4, 1e9])
def test_a_features_unit_does_not_matter(write, agent, unit):
    def regret(unit):
        features = [
            [price * unit, rating] for price, rating in ((0.9, 0.15), (0.4, 0.6), (0.1, 1), (0.7, 0.2))
        ]
        text = f'kind = "linear-bandit"\nweights = [{0.2 / unit}, 0.8]\nfeatures = {features}'
        return mean_regret(write("shop.toml", text), agent, 1000, 10)

    assert regret(unit) == pytest.approx(regret(1), rel=0.01)
    assert regret(unit) < 20


@pytest.mark.parametrize("agent", ["lin-ucb", "lin-thompson"])
def test_linear_estimates_are_current_in_every_context(agent):
    run = gridexplore.start("linear-contexts", agent)
    run.advance(3)
    run.choose()
    assert (run.agent.layers(0)["estimate"] != 0).all()


@pytest.mark.parametrize(
    "label",
    [
        "eps-greedy:schedule=inverse,epsilon=0.5",
        "eps-greedy:schedule=inverse,epsilon=0.1",
        "q-learning:schedule=theorem,epsilon=0.5",
        "dqn:schedule=inverse,epsilon=0.5",
        "sarsa:warmup=5",
        "eps-greedy:preset=textbook,alpha=0.5",
        "ucb:bonus=hoeffding,delta=0.1",
        "ucb-vi:preset=textbook,bonus=hoeffding",
    ],
)
def test_an_option_that_would_be_ignored_is_refused(label):
    with pytest.raises(InputError, match="only applies with"):
        gridexplore.start("two-arms", label)


@pytest.mark.parametrize("pulls", [100, 2**16 - 1, 2**16, 100_000])
def test_ucb1_has_the_printed_bonus_early_and_late(pulls):
    run = gridexplore.start("two-arms", "ucb1", pulls + 1)
    run.advance(pulls)
    run.choose()
    assert run.agent.layers(0)["bonus"] == pytest.approx(np.sqrt(2 * np.log(pulls) / run.visits), rel=1e-9)
