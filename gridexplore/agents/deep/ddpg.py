"""ddpg: deep deterministic policy gradient (Lillicrap et al. 2016), for a dial that runs from -1 to 1.

    action          clip(μ(s) + N(0, σ²), -1, 1), rounded to the dial's nearest position
    critic's loss   (Q(s, a) - r)²
    actor's loss    -Q(s, μ(s)), with Q held fixed

One pull of the dial ends the episode, so the critic's target is the reward, and there are no target networks.

Many seeds are trained at once, so tensors are [seed, row, ...], with one row for each step.
"""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from gridexplore.agents.choosing import uniform_choice
from gridexplore.agents.deep.engine.adam import Adam
from gridexplore.agents.deep.engine.batch import Batch
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.learner import Actor, Learner
from gridexplore.agents.deep.engine.networks import Mlp
from gridexplore.agents.deep.engine.sizes import DDPG_BUMPS
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats

_CENTRING = 1e-3  # a pull towards the middle. Without it tanh saturates, and μ sticks at one end


class DdpgLearner(Learner):
    """μ(s) = tanh(policy(s)), and Q(s, a) = critic(s)·bumps(a).

    The critic gives the heights of Gaussian bumps along the dial, so the slope that μ climbs is smooth.
    """

    def __init__(
        self,
        context: BuildContext,
        *,
        critic_rate: float,
        actor_rate: float,
        first_sigma: float,
        last_sigma: float,
        sigma_decay: int,
    ) -> None:
        self.context = context
        self.first_sigma, self.last_sigma, self.sigma_decay = first_sigma, last_sigma, sigma_decay
        stack = context.stack
        self.policy = Mlp(stack, context.layer_sizes(1), first_sd=0.1, last_sd=0.01)
        self.critic = Mlp(stack, context.layer_sizes(DDPG_BUMPS), first_sd=0.1, last_sd=0.01)
        self.optimisers = [Adam(self.policy.weights, actor_rate), Adam(self.critic.weights, critic_rate)]
        self.positions = torch.linspace(-1, 1, context.problem.actions, device=stack.device)
        self.centres = torch.linspace(-1, 1, DDPG_BUMPS, device=stack.device)
        self.bumps_at_positions = self.bumps(self.positions).T

    def bumps(self, a: Tensor) -> Tensor:
        """The share that each bump has in a position a. The shares sum to 1."""
        distances = (a[..., None] - self.centres) * ((DDPG_BUMPS - 1) / 2)
        return (-0.5 * distances.square()).softmax(-1)

    def loss(self, batch: Batch) -> Tensor:
        heights, before_tanh = self.critic(batch.obs), self.policy(batch.obs).squeeze(2)
        q_taken = (heights * self.bumps(self.positions[batch.action])).sum(2)
        q_at_mu = (heights.detach() * self.bumps(before_tanh.tanh())).sum(2)
        return (q_taken - batch.reward).square() - q_at_mu + _CENTRING * before_tanh.square()

    def read(self, obs: Tensor) -> Tensor:
        """What the actor is given: Q(s, ·) at each position, and μ(s)."""
        q = self.critic(obs) @ self.bumps_at_positions
        return torch.stack([q, self.policy(obs).tanh().expand_as(q)], dim=2)

    def actor(self, rng: Generator) -> Actor:
        return DdpgActor(self, rng)


class DdpgActor(Actor):
    def __init__(self, learner: DdpgLearner, rng: Generator) -> None:
        self.learner, self.rng = learner, rng
        self.epsilon = learner.context.new_epsilon()
        self.actions = learner.context.problem.actions
        self.episode, self.sigma = 0, learner.first_sigma

    def begin_episode(self) -> None:
        """σ shrinks geometrically from its first value to its last."""
        self.epsilon.begin_episode()
        done = min(1.0, self.episode / self.learner.sigma_decay)
        self.sigma = self.learner.first_sigma ** (1 - done) * self.learner.last_sigma**done
        self.episode += 1

    def choose(self, reading: Floats) -> int:
        if self.rng.random() < self.epsilon.current():
            return uniform_choice(self.actions, self.rng)
        mu = float(reading[1, 0])
        return self.nearest_position(mu + self.sigma * self.rng.standard_normal())

    def nearest_position(self, a: float) -> int:
        clipped = min(max(a, -1.0), 1.0)
        return round((clipped + 1) / 2 * (self.actions - 1))

    def layers(self, readings: Floats) -> Layers:
        q, mu = self.learner.context.reward_unit * readings[:, 0], readings[:, 1, :1]
        borders = np.linspace(-1, 1, 2 * self.actions - 1)[1::2]  # halfway between positions
        below = torch.special.ndtr(torch.from_numpy((borders - mu) / self.sigma)).numpy()
        chances, epsilon = np.diff(below, prepend=0, append=1), self.epsilon.current()
        return {"value": q, "estimate": q, "policy": (1 - epsilon) * chances + epsilon / self.actions}

    def recommend(self, readings: Floats) -> Floats:
        policy = np.zeros((len(readings), self.actions))
        policy[np.arange(len(readings)), [self.nearest_position(mu) for mu in readings[:, 1, 0]]] = 1
        return policy
