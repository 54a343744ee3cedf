"""DQN with a bonus from any measure of novelty u, which is worked out afresh whenever a step is replayed.

The bonus is b = min(β·u, ceiling - Q). The agent acts on Q + b and fits Q(s, a) to r + γ·max (Q + b)(s′, ·),
so an action attracts before it has been tried (Rashid et al. 2020), whatever the network guesses of it.
The textbook adds β·u(s′) to r, which can only praise what has been done already.
"""

from typing import TypeVar

import torch
from numpy.random import Generator
from torch import Tensor

from gridexplore.agents.deep.dqn import DqnChooser, DqnLearner, td_loss
from gridexplore.agents.deep.learner import Chooser, Lesson, Setting
from gridexplore.agents.deep.options import CuriousDqn
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats

_LEAST_HEADROOM = 0.02  # so that novelty still counts where Q has reached the ceiling

Values = TypeVar("Values", Tensor, Floats)


def bonus(estimate: Values, weighted_novelty: Values, ceiling: float) -> Values:
    return weighted_novelty.clip(None, (ceiling - estimate).clip(_LEAST_HEADROOM, None))


def _ceiling(config: CuriousDqn, setting: Setting) -> float:
    """The most that can be collected in the 1/(1 - γ) steps that the discount looks ahead, in reward units."""
    steps = round(1 / max(1 - config.gamma, 1 / setting.problem.horizon))
    return float(setting.problem.return_ceiling()[-steps]) / setting.reward_unit


class CuriousLearner(DqnLearner):
    config: CuriousDqn

    def __init__(self, config: CuriousDqn, setting: Setting) -> None:
        super().__init__(config, setting)
        self.novelty = config.build_novelty(setting)
        self.ceiling = _ceiling(config, setting)
        self.needs_even_weights = self.novelty.needs_even_weights
        self.optimisers += self.novelty.optimisers

    def chooser(self, rng: Generator) -> Chooser:
        return CuriousChooser(self, rng)

    def read(self, seen: Tensor, steps: Tensor) -> Tensor:
        values, novelty = self.q(seen), self.novelty.read(seen, steps)
        if self.config.preset == "textbook":
            novelty = [each.expand_as(values) for each in novelty]
        return torch.stack([values, *novelty], dim=2)

    def loss(self, lesson: Lesson) -> Tensor:
        with torch.no_grad():
            next_values = self.target(lesson.next_seen)
            if self.config.preset == "textbook":
                lesson = lesson._replace(reward=lesson.reward + lesson.beta * self.novelty.of_arrival(lesson))
            else:
                novelty = self.novelty.read(lesson.next_seen, lesson.steps)[0]
                next_values += bonus(next_values, lesson.beta[..., None] * novelty, self.ceiling)
        losses = td_loss(self.q(lesson.seen), next_values, lesson, self.config.gamma)
        return losses + self.novelty.loss(lesson)


class CuriousChooser(DqnChooser):
    """The quantities of a reading are Q, the novelty, and the novelty's extra layers."""

    def __init__(self, learner: CuriousLearner, rng: Generator) -> None:
        super().__init__(learner.config, learner.setting, rng)
        self.beta = learner.config.beta
        self._config = learner.config
        self._textbook = learner.config.preset == "textbook"
        self._ceiling = learner.ceiling
        self._extras = learner.novelty.extras
        self._episode = 0

    def begin_episode(self) -> None:
        super().begin_episode()
        if self._config.half_life:
            self.beta = self._config.beta * 0.5 ** (self._episode / self._config.half_life)
        self._episode += 1

    def value(self, readings: Floats) -> Floats:
        return self.estimate(readings) if self._textbook else self.estimate(readings) + self._bonus(readings)

    def novelty(self, reading: Floats, action: int) -> float:
        return 0.0 if self._textbook else self._config.beta * float(reading[1, action])

    def layers(self, readings: Floats) -> Layers:
        extras = {name: readings[:, 2 + index] for index, name in enumerate(self._extras)}
        own = {"bonus": self.unit * self._bonus(readings)} | extras
        if self._textbook:  # they are a state's, and paid on arrival
            own = {name: layer[:, 0] for name, layer in own.items()}
        return super().layers(readings) | own

    def _bonus(self, readings: Floats) -> Floats:
        weighted = self.beta * readings[..., 1, :]
        return weighted if self._textbook else bonus(self.estimate(readings), weighted, self._ceiling)
