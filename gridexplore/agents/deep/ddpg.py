"""DDPG (Lillicrap et al. 2016) on a dial from -1 to 1: it plays clip(μ(s) + N(0, σ²)), and μ climbs Q(s, μ(s)).

A pull of the dial ends the episode, so the critic's target is the reward itself and needs no target network.
"""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from gridexplore.agents.choosing import uniform_choice
from gridexplore.agents.deep.adam import Adam
from gridexplore.agents.deep.learner import Chooser, Learner, Lesson, Setting
from gridexplore.agents.deep.networks import Mlp
from gridexplore.agents.deep.options import BUMPS, Ddpg
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats

_CENTRING = 1e-3  # a pull towards the middle, without which tanh saturates and the actor sticks at an end


class DdpgLearner(Learner):
    """The critic's outputs are the heights of Gaussian bumps along the dial, which keeps its slope smooth."""

    def __init__(self, config: Ddpg, setting: Setting) -> None:
        self._config = config
        self._setting = setting
        stack, inputs = setting.stack, setting.retina.size
        self._positions = torch.linspace(-1, 1, setting.problem.actions, device=stack.device)
        self._centres = torch.linspace(-1, 1, BUMPS, device=stack.device)
        self._bumps_at_positions = self._bumps(self._positions).T
        self._actor = Mlp(stack, config.layer_sizes(inputs, 1), first_sd=0.1, last_sd=0.01)
        self._critic = Mlp(stack, config.layer_sizes(inputs, BUMPS), first_sd=0.1, last_sd=0.01)
        self.optimisers = [
            Adam(self._actor.weights, config.actor_rate),
            Adam(self._critic.weights, config.rate),
        ]

    def chooser(self, rng: Generator) -> Chooser:
        return DdpgChooser(self._config, self._setting, rng)

    def read(self, seen: Tensor, steps: Tensor) -> Tensor:
        values = self._critic(seen) @ self._bumps_at_positions
        return torch.stack([values, self._actor(seen).tanh().expand_as(values)], dim=2)

    def loss(self, lesson: Lesson) -> Tensor:
        heights, drive = self._critic(lesson.seen), self._actor(lesson.seen).squeeze(2)
        value_taken = (heights * self._bumps(self._positions[lesson.action])).sum(2)
        value_aimed_at = (heights.detach() * self._bumps(drive.tanh())).sum(2)
        return (value_taken - lesson.reward).square() - value_aimed_at + _CENTRING * drive.square()

    def _bumps(self, positions: Tensor) -> Tensor:
        distances = (positions[..., None] - self._centres) * ((BUMPS - 1) / 2)
        return (-0.5 * distances.square()).softmax(-1)


class DdpgChooser(Chooser):
    def __init__(self, config: Ddpg, setting: Setting, rng: Generator) -> None:
        self._config = config
        self._epsilon = config.build_epsilon(setting.problem)
        self._actions = setting.problem.actions
        self._unit = setting.reward_unit
        self._decay = config.sigma_decay or max(1, setting.problem.episodes // 2)
        self._rng = rng
        self._episode = 0
        self._sigma = config.first_sigma

    def begin_episode(self) -> None:
        self._epsilon.begin_episode()
        done = min(1.0, self._episode / self._decay)
        self._sigma = self._config.first_sigma ** (1 - done) * self._config.sigma**done
        self._episode += 1

    def choose(self, reading: Floats) -> int:
        if self._rng.random() < self._epsilon.current():
            return uniform_choice(self._actions, self._rng)
        return self._nearest(float(reading[1, 0]) + self._sigma * self._rng.standard_normal())

    def layers(self, readings: Floats) -> Layers:
        borders = np.linspace(-1, 1, 2 * self._actions - 1)[1::2]
        below = torch.special.ndtr(torch.from_numpy((borders - readings[:, 1, :1]) / self._sigma)).numpy()
        noisy, epsilon = np.diff(below, prepend=0, append=1), self._epsilon.current()
        critic = self._unit * readings[:, 0]
        return {
            "value": critic,
            "estimate": critic,
            "policy": (1 - epsilon) * noisy + epsilon / self._actions,
        }

    def recommend(self, readings: Floats) -> Floats:
        policy = np.zeros((len(readings), self._actions))
        policy[np.arange(len(readings)), [self._nearest(aim) for aim in readings[:, 1, 0]]] = 1
        return policy

    def _nearest(self, position: float) -> int:
        return round((min(max(position, -1.0), 1.0) + 1) / 2 * (self._actions - 1))
