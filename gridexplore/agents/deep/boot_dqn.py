"""Bootstrapped DQN with random priors (Osband et al. 2018): Qₖ = fₖ + pₖ, where pₖ is random and fixed.

Each head is trained on its own half of the steps, towards its own target. Where data is scarce the heads
disagree, and following one for a whole episode explores as posterior sampling does.
"""

import torch
from numpy.random import Generator
from torch import Tensor

from gridexplore.agents.choosing import uniform_choice
from gridexplore.agents.deep.dqn import DqnChooser, DqnLearner, td_loss
from gridexplore.agents.deep.learner import Chooser, Lesson, Setting
from gridexplore.agents.deep.networks import Frozen, random_mlp
from gridexplore.agents.deep.options import BootDqn
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats


class BootLearner(DqnLearner):
    config: BootDqn

    def __init__(self, config: BootDqn, setting: Setting) -> None:
        stack = setting.stack.repeated(config.heads)
        super().__init__(config, setting._replace(stack=stack))
        sizes = config.layer_sizes(setting.retina.size, setting.problem.actions)
        self._prior = Frozen(random_mlp(stack, sizes, config.prior))
        self._bit = (2 ** torch.arange(config.heads, device=stack.device))[:, None]

    def chooser(self, rng: Generator) -> Chooser:
        return BootChooser(self.config, self.setting, rng)

    def read(self, seen: Tensor, steps: Tensor) -> Tensor:
        seen = self._for_each_head(seen)
        return self._by_seed(self.q(seen) + self._prior(seen)).transpose(1, 2)

    def loss(self, lesson: Lesson) -> Tensor:
        shared = Lesson(*map(self._for_each_head, lesson))
        values = self.q(shared.seen) + self._prior(shared.seen)
        next_values = self.target(shared.next_seen) + self._prior(shared.next_seen)
        losses = self._by_seed(td_loss(values, next_values, shared, self.config.gamma))
        return (losses * (lesson.lot.long()[:, None] & self._bit > 0)).sum(1)

    def _for_each_head(self, by_seed: Tensor) -> Tensor:
        return by_seed[:, None].expand(-1, self.config.heads, *by_seed.shape[1:]).flatten(0, 1)

    def _by_seed(self, by_head: Tensor) -> Tensor:
        return by_head.view(-1, self.config.heads, *by_head.shape[1:])


class BootChooser(DqnChooser):
    def __init__(self, config: BootDqn, setting: Setting, rng: Generator) -> None:
        super().__init__(config, setting, rng)
        self._heads = config.heads
        self._prior_variance = config.prior**2 or 1.0
        self._head = 0

    def begin_episode(self) -> None:
        super().begin_episode()
        self._head = uniform_choice(self._heads, self.rng)

    def value(self, readings: Floats) -> Floats:
        return readings[..., self._head, :]

    def estimate(self, readings: Floats) -> Floats:
        mean: Floats = readings.mean(axis=-2)
        return mean

    def novelty(self, reading: Floats, action: int) -> float:
        """The share of the priors' disagreement that is left."""
        return float(reading[:, action].var()) / self._prior_variance

    def layers(self, readings: Floats) -> Layers:
        layers = super().layers(readings)
        noise = layers["value"] - layers["estimate"]
        return layers | {"noise": noise, "uncertainty": self.unit * readings.std(axis=1)}
