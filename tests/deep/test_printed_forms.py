"""Each printed method against a few lines of NumPy, given the same weights and the same steps."""

import numpy as np
import pytest
import torch

import gridexplore
from gridexplore.agents.deep.engine.batch import Batch

GAMMA, BETA, ROWS, STEPS = 0.9, 0.7, 64, 41
EACH_ROW = np.arange(ROWS)


def close(expected):
    return pytest.approx(expected, rel=2e-4, abs=1e-5)


def numbers(tensor):
    return tensor.detach().numpy()[0]


def net(network, inputs, index=0):
    """A network of the stack: products with leaky ReLU between them."""
    first, *later = (
        w.detach().numpy()[index].astype(float) for w in getattr(network, "_network", network).weights
    )
    outputs = inputs @ first
    for weight in later:
        outputs = np.where(outputs > 0, outputs, 0.1 * outputs) @ weight
    return outputs


class Case:
    """A learner that has trained a little, so that Q and its target differ, and some random steps."""

    def __init__(self, agent, level="river-swim"):
        self.run = gridexplore.start(level, agent, episodes=100, device="cpu")
        self.run.advance(STEPS)
        self.run.choose()
        self.learner = self.run.agent.seeds.learner
        world, rng = self.run.level.world, np.random.default_rng(0)
        self.states, self.actions = np.eye(world.states), np.eye(world.actions)
        s, next_s = rng.integers(world.states, size=(2, ROWS))
        self.s, self.next_s, self.a = (
            self.states[s],
            self.states[next_s],
            rng.integers(world.actions, size=ROWS),
        )
        self.r, self.not_done, self.mask = (
            rng.random(ROWS),
            rng.random(ROWS) < 0.7,
            rng.integers(256, size=ROWS),
        )
        ones = np.ones(ROWS)
        fields = s, self.a, self.r, next_s, self.not_done * ones, 0 * ones, self.mask, ones, BETA * ones
        self.batch = Batch(*(torch.tensor([field.tolist()]) for field in fields))

    def td_loss(self, reward):
        y = reward + GAMMA * self.not_done * net(self.learner.q_target, self.next_s).max(1)
        return (net(self.learner.q, self.s)[EACH_ROW, self.a] - y) ** 2

    @property
    def loss(self):
        return numbers(self.learner.loss(self.batch))

    @property
    def layers(self):
        return self.run.agent.layers(0)


def test_dqn():
    case = Case(f"dqn:gamma={GAMMA},depth=2")
    assert net(case.learner.q, case.s) != close(net(case.learner.q_target, case.s))
    assert case.loss == close(case.td_loss(case.r))
    assert case.layers["value"] == close(net(case.learner.q, case.states))


def rnd_errors(rnd, obs):
    squares = (net(rnd.f_pred, obs) - np.sign(net(rnd.f_target, obs))) ** 2
    return squares.reshape(len(obs), -1, 8).mean(2)


def test_rnd():
    case = Case(f"rnd-dqn:preset=textbook,gamma={GAMMA},beta={BETA}")
    error = rnd_errors(case.learner.novelty, case.next_s)[:, 0]
    assert case.loss == close(case.td_loss(case.r + BETA * error * case.not_done) + error)
    assert case.layers["value"] == close(net(case.learner.q, case.states))
    assert case.layers["bonus"] == close(BETA * rnd_errors(case.learner.novelty, case.states)[:, 0])


def test_tuned_rnd_adds_its_bonus_to_the_values():
    case = Case(f"rnd-dqn:gamma={GAMMA},beta={BETA},novelty_rate=0.001", "lake")

    def q_plus_b(network, obs):
        q, e = net(network, obs), rnd_errors(case.learner.novelty, obs)
        return q + np.minimum(BETA * (e[:, 1:] ** 3 + 0.003 * e[:, :1]), np.maximum(1 - q, 0.02))

    y = case.r + GAMMA * case.not_done * q_plus_b(case.learner.q_target, case.next_s).max(1)
    assert numbers(case.learner.td_target(case.batch)) == close(y)
    assert case.layers["value"] == close(q_plus_b(case.learner.q, case.states))


def test_pseudo_counts():
    case = Case(f"count-dqn:preset=textbook,gamma={GAMMA},beta={BETA}")

    def rho(obs):
        return np.exp(net(case.learner.novelty.network, obs)[:, 0]) * 0.01 / (STEPS + 1)

    def count(obs):
        before = rho(obs)
        after = (before * (STEPS + 1) + 1) / (STEPS + 2)
        return before * (1 - after) / (after - before)

    td_loss = case.td_loss(case.r + BETA * case.not_done * 0.1 / np.sqrt(count(case.next_s) + 0.01))
    sum_of_rho = case.loss - td_loss + np.log(rho(case.next_s))  # each row estimates it from one state
    assert sum_of_rho[:60].mean() == close(rho(case.states).sum())  # 60 rows cover the 6 states evenly
    assert case.layers["pseudo-count"] == close(count(case.states))


def test_icm():
    case = Case(f"icm-dqn:preset=textbook,gamma={GAMMA},beta={BETA}")
    icm = case.learner.novelty
    features = net(icm.encoder, case.s), net(icm.encoder, case.next_s)
    phi, next_phi = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in features)
    predicted = net(icm.forward_model, np.hstack([phi, case.actions[case.a]]))
    error = ((predicted - next_phi) ** 2).mean(1) * case.not_done
    odds = np.exp(net(icm.inverse_model, np.hstack([phi, next_phi])))
    inverse = -np.log(odds[EACH_ROW, case.a] / odds.sum(1)) * case.not_done
    root_of_e = 1 - net(icm.familiarity, case.s)[EACH_ROW, case.a]
    expectation = (root_of_e - np.sqrt(error)) ** 2
    assert case.loss == close(case.td_loss(case.r + BETA * error) + error + inverse + expectation)
    assert case.layers["bonus"] == close(BETA * ((1 - net(icm.familiarity, case.states)) ** 2).mean(1))
    by_encoder = torch.autograd.grad(icm.loss(case.batch).sum(), icm.encoder.weights[-1])[0]
    phi, next_phi, a = icm.encode(case.batch)
    log_p = (icm.inverse_model(torch.cat([phi, next_phi], 2)).log_softmax(2) * a).sum(2) * case.batch.not_done
    assert numbers(by_encoder) == close(
        numbers(torch.autograd.grad(-log_p.sum(), icm.encoder.weights[-1])[0])
    )


def test_bootstrapped_heads():
    case = Case(f"boot-dqn:gamma={GAMMA},heads=3")
    learner, loss = case.learner, 0
    for k in range(3):
        next_q = net(learner.q_target, case.next_s, k) + net(learner.prior, case.next_s, k)
        q = net(learner.q, case.s, k) + net(learner.prior, case.s, k)
        loss += (case.mask >> k & 1) * (
            q[EACH_ROW, case.a] - case.r - GAMMA * case.not_done * next_q.max(1)
        ) ** 2
    assert case.loss == close(loss)
    heads = [net(learner.q, case.states, k) + net(learner.prior, case.states, k) for k in range(3)]
    assert case.layers["estimate"] == close(np.mean(heads, axis=0))
    assert sum(case.layers["value"] == close(head) for head in heads) == 1


def test_ddpg():
    case = Case("ddpg", "dial")

    def q(a):
        bumps = np.exp(-0.5 * ((a[:, None] - np.linspace(-1, 1, 12)) * 5.5) ** 2)
        return (net(case.learner.critic, case.s) * bumps).sum(1) / bumps.sum(1)

    before_tanh, taken = net(case.learner.policy, case.s)[:, 0], np.linspace(-1, 1, len(case.actions))[case.a]
    assert case.loss == close((q(taken) - case.r) ** 2 - q(np.tanh(before_tanh)) + 0.001 * before_tanh**2)
