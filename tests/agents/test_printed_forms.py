"""Each printed form against a short NumPy version of its equations, fed with the agent's own steps."""

import copy

import numpy as np
import pytest
from scipy import optimize, stats

import gridexplore

RIVER = "river-swim:horizon=3"
H, S, A, T, DELTA = 3, 6, 2, 200, 0.05


def counted(steps):
    """r̂, P̂ and n, with a table for each step and counts that start at 1."""
    counts, rewards = np.zeros((H, S, A, S)), np.zeros((H, S, A))
    for _, h, s, a, s_next, r, _ in steps:
        counts[h, s, a, s_next] += 1
        rewards[h, s, a] += r
    n = 1 + counts.sum(axis=3)
    return rewards / n, counts / n[..., None], n


def printed_bonus(n, c, states=S, actions=A):
    return c * H * np.sqrt(states * np.log(states * actions * H * T / DELTA) / n)


def test_ucb_vi():
    run = gridexplore.start(RIVER, "ucb-vi:preset=textbook,c=0.01", T)
    r_hat, p_hat, n = counted(run.trace(300).tolist())
    run.choose()
    v = np.zeros(S)
    for h in reversed(range(H)):
        q = (r_hat[h] + p_hat[h] @ v + printed_bonus(n[h], 0.01)).clip(0, H - h)
        assert run.agent.layers(h)["value"] == pytest.approx(q, abs=1e-6)
        v = q.max(axis=1)


def test_posterior_sampling_vi():
    run = gridexplore.start(RIVER, "ps-vi:preset=textbook,c=0.3", T)
    r_hat, p_hat, n = counted(run.trace(300).tolist())
    rng = copy.deepcopy(run.agent.rng)
    run.choose()
    v = np.zeros(S)
    for h in reversed(range(H)):
        q = r_hat[h] + p_hat[h] @ v + np.sqrt(0.3 / n[h]) * rng.standard_normal((A, S)).T
        assert run.agent.layers(h)["value"] == pytest.approx(q, abs=1e-6)
        v = q.max(axis=1)


@pytest.mark.parametrize(
    ("option", "alpha"), [("", np.sqrt(2 * np.log(A) / (T * H**2))), (",alpha=0.2", 0.2)]
)
def test_oppo(option, alpha):
    run = gridexplore.start(RIVER, f"oppo:preset=textbook,c=0.01{option}", T)
    steps, pi = run.trace(40 * H).tolist(), np.full((H, S, A), 1 / A)
    for episode in range(40):
        (r_hat, p_hat, n), v = counted(steps[: episode * H]), np.zeros(S)
        for h in reversed(range(H)):
            q = (r_hat[h] + p_hat[h] @ v + printed_bonus(n[h], 0.01)).clip(0, H - h)
            v = (pi[h] * q).sum(axis=1)
            pi[h] *= np.exp(alpha * q)
            pi[h] /= pi[h].sum(axis=1, keepdims=True)
    assert np.abs(pi - 1 / A).max() > 1e-3
    assert run.agent.policy() == pytest.approx(pi, abs=1e-6)


def test_lsvi_ucb():
    run = gridexplore.start(
        "linear-mdp:states=8,actions=2,dimensions=3,horizon=3", "lsvi-ucb", T, preset="textbook", c=0.01
    )
    steps, phi, v = run.trace(150), run.level.world.features, np.zeros(8)
    c = 0.01 * run.level.world.problem(T).reward_width
    run.choose()
    for h in reversed(range(H)):
        data = steps[steps["step"] == h]
        seen = phi[data["state"], data["action"]]
        inverse = np.linalg.inv(np.eye(3) + seen.T @ seen)
        theta = inverse @ seen.T @ (data["reward"] + v[data["successor"]])
        n = 1 / np.einsum("sai,ij,saj->sa", phi, inverse, phi)
        q = (phi @ theta + printed_bonus(n, c, states=8)).clip(0, H - h)
        assert run.agent.layers(h)["value"] == pytest.approx(q, abs=1e-6)
        v = q.max(axis=1)


def test_ucb_q():
    run = gridexplore.start(RIVER, "ucb-q:preset=textbook,c=0.01", T)
    q, n = np.full((H + 1, S, A), float(H)), np.zeros((H, S, A))
    q[H], b = 0, 0.01 * np.sqrt(H**3 * np.log(S * A * H * T / DELTA))
    for _, h, s, a, s_next, r, _ in run.trace(300).tolist():
        assert q[h, s, a] == pytest.approx(q[h, s].max())
        n[h, s, a] += 1
        target = r + min(H, q[h + 1, s_next].max()) + b / np.sqrt(n[h, s, a])
        q[h, s, a] += (H + 1) / (H + n[h, s, a]) * (target - q[h, s, a])
    assert run.progress.reward > 0
    assert np.array([run.agent.layers(h)["value"] for h in range(H)]) == pytest.approx(q[:H])


@pytest.mark.parametrize("agent", ["q-learning", "sarsa"])
def test_temporal_differences(agent):
    """Every episode of the sea ends, so SARSA's next action is always one that is taken."""
    run = gridexplore.start("deep-sea:size=3", agent, T, alpha=0.3, gamma=0.9, epsilon=0.5)
    steps, q = run.trace(300).tolist(), np.zeros((6, 2))
    for (_, h, s, a, s_next, r, _), following in zip(steps, [*steps[1:], None], strict=True):
        ahead = 0 if h == 2 else q[s_next].max() if agent == "q-learning" else q[s_next, following[3]]
        q[s, a] += 0.3 * (r + 0.9 * ahead - q[s, a])
    assert q[0].max() > 0.1
    assert run.agent.layers(0)["value"] == pytest.approx(q)


def test_psrl_draws_from_the_dirichlet_posterior():
    run = gridexplore.start(RIVER, "psrl:weight=1,prior=0.5", T)
    steps, agent, draws = run.trace(30), run.agent, []
    reached = steps["successor"][(steps["state"] == 0) & (steps["action"] == 1)]
    for _ in range(500):
        agent.episode = -1  # so that the prior's mass does not grow
        agent.begin_episode()
        stays = agent.sample.p_hat[0, agent.model.slot_of(S, 0), S]
        draws.append((1 - agent.first_weight[0, S]) * stays)
    posterior = stats.beta((reached == 0).sum(), (reached != 0).sum() + 0.5)
    assert stats.kstest(draws, posterior.cdf).pvalue > 0.001


@pytest.fixture
def pulled(arms):
    """The layers after 60 pulls, each arm's pulls and total reward, and the generator before the next choice."""

    def pulled(agent):
        run = gridexplore.start(arms(0.3, 0.5, 0.6), agent, T)
        steps = np.concatenate([run.take(pull % 5 // 2) for pull in range(60)])
        rng = copy.deepcopy(run.agent.rng)
        run.choose()
        layers = {name: layer[0] for name, layer in run.agent.layers(0).items()}
        return layers, np.bincount(steps["action"]), np.bincount(steps["action"], steps["reward"]), rng

    return pulled


def test_epsilon_greedy(pulled):
    layers, n, total, _ = pulled("eps-greedy:preset=textbook,epsilon=0.3")
    assert layers["value"] == pytest.approx(total / (1 + n))
    assert layers["policy"] == pytest.approx(0.1 + 0.7 * np.eye(3)[(total / (1 + n)).argmax()])


@pytest.mark.parametrize(("agent", "c", "prior"), [("ucb:preset=textbook", 2, 1), ("ucb", 0.5, 0)])
def test_ucb(pulled, agent, c, prior):
    layers, n, total, _ = pulled(agent)
    assert layers["value"] == pytest.approx(
        total / (prior + n) + c * np.sqrt(np.log(T * 3 / DELTA) / (prior + n))
    )


def test_ucb1(pulled):
    layers, n, total, _ = pulled("ucb1")
    assert layers["value"] == pytest.approx(total / n + np.sqrt(2 * np.log(60) / n))


def test_sliding_window_ucb():
    run = gridexplore.start("two-arms", "sw-ucb:window=30,c=0.7")
    latest = np.concatenate([run.take(pull % 3 // 2) for pull in range(100)])[-30:]
    n, total = np.bincount(latest["action"]), np.bincount(latest["action"], latest["reward"])
    run.choose()
    assert run.agent.layers(0)["value"][0] == pytest.approx(total / n + 0.7 * np.sqrt(np.log(30) / n))


def test_kl_ucb(pulled):
    def bound(p, n):
        return optimize.brentq(lambda q: n * stats.entropy([p, 1 - p], [q, 1 - q]) - np.log(60), p, 1 - 1e-12)

    layers, n, total, _ = pulled("kl-ucb")
    assert layers["value"] == pytest.approx(list(map(bound, total / n, n)), abs=1e-5)


def test_gaussian_thompson_sampling(pulled):
    layers, n, total, rng = pulled("thompson:preset=textbook")
    assert layers["value"] == pytest.approx(total / (1 + n) + rng.standard_normal(3) / np.sqrt(1 + n))


def draws_of(agent, times=2000):
    """The scores of many choices in one state of knowledge, made in plain Python."""
    return np.array([agent.score_arms(0) or agent.score[0].copy() for _ in range(times)])


def test_beta_thompson_sampling():
    run = gridexplore.start("three-arms", "beta-thompson")
    wins = sum(run.take(1)["reward"][0] for _ in range(8))
    assert stats.kstest(draws_of(run.agent)[:, 1], stats.beta(1 + wins, 9 - wins).cdf).pvalue > 0.001


def ridge(run, steps):
    """φ without units, θ and Λ⁻¹, with λ = σ² since means lie in [-1, 1]."""
    phi = run.level.world.features[0] / np.abs(run.level.world.features[0]).max(axis=0)
    phi /= np.linalg.norm(phi, axis=1).max()
    seen = phi[steps["action"]]
    inverse = np.linalg.inv(0.3**2 * np.eye(4) + seen.T @ seen)
    return phi, inverse @ seen.T @ steps["reward"], inverse


def test_lin_ucb():
    run = gridexplore.start("linear-arms:sd=0.3", "lin-ucb", T)
    phi, theta, inverse = ridge(run, run.trace(100))
    run.choose()
    widths = 0.3 * np.sqrt(np.log(T + 1) * np.einsum("ai,ij,aj->a", phi, inverse, phi))
    assert run.agent.layers(0)["value"][0] == pytest.approx(phi @ theta + widths)


def test_linear_thompson_sampling():
    run = gridexplore.start("linear-arms:sd=0.3", "lin-thompson", T)
    phi, theta, inverse = ridge(run, run.trace(100))
    drawn = theta + 0.3 * np.linalg.cholesky(inverse) @ copy.deepcopy(run.agent.rng).standard_normal(4)
    run.choose()
    assert run.agent.layers(0)["value"][0] == pytest.approx(phi @ drawn)
