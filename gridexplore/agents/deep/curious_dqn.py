"""DQN with a bonus b from any measure of novelty, which is worked out afresh whenever a step is replayed.

It acts on Q + β·b and fits Q(s, a) to r + γ·max (Q_target + β·b)(s′, ·), so an action attracts before it has
been tried (Rashid et al. 2020). The textbook adds β·b(s′) to r, which can only praise what was already done.
"""

import torch
from numpy.random import Generator
from torch import Tensor

from gridexplore.agents.deep.dqn import DqnChooser, DqnLearner, td_error
from gridexplore.agents.deep.learner import Chooser, Lesson, Setting
from gridexplore.agents.deep.options import CuriousDqn
from gridexplore.agents.protocol import Layers
from gridexplore.arrays import Floats


class CuriousLearner(DqnLearner):
    recipe: CuriousDqn

    def __init__(self, recipe: CuriousDqn, setting: Setting) -> None:
        super().__init__(recipe, setting)
        self.novelty = recipe.build_novelty(setting)
        self.optimisers += self.novelty.optimisers

    def chooser(self, rng: Generator) -> Chooser:
        return CuriousChooser(self.recipe, self.setting, rng, self.novelty.extras)

    def read(self, seen: Tensor, steps: Tensor) -> Tensor:
        return torch.stack(torch.broadcast_tensors(self.q(seen), *self.novelty.read(seen, steps)), dim=2)  # type: ignore[no-untyped-call]

    def loss(self, lesson: Lesson) -> Tensor:
        with torch.no_grad():
            next_values = self.target(lesson.next_seen)
            if self.recipe.preset == "textbook":
                lesson = lesson._replace(reward=lesson.reward + lesson.beta * self.novelty.of_arrival(lesson))
            else:
                next_values.addcmul_(
                    lesson.beta[..., None], self.novelty.read(lesson.next_seen, lesson.steps)[0]
                )
        error = td_error(self.q(lesson.seen), next_values, lesson, self.recipe.gamma)
        return error.square() + self.novelty.loss(lesson)


class CuriousChooser(DqnChooser):
    def __init__(self, recipe: CuriousDqn, setting: Setting, rng: Generator, extras: tuple[str, ...]) -> None:
        super().__init__(recipe, setting, rng)
        self.beta = recipe.beta
        self._recipe = recipe
        self._extras = extras
        self._episode = 0

    def begin_episode(self) -> None:
        super().begin_episode()
        if self._recipe.half_life:
            self.beta = self._recipe.beta * 0.5 ** (self._episode / self._recipe.half_life)
        self._episode += 1

    def value(self, readings: Floats) -> Floats:
        if self._recipe.preset == "textbook":
            return self.estimate(readings)
        return self.estimate(readings) + self.beta * readings[..., 1, :]

    def layers(self, readings: Floats) -> Layers:
        extras = {name: readings[:, 2 + index] for index, name in enumerate(self._extras)}
        return super().layers(readings) | {"bonus": self.unit * self.beta * readings[:, 1]} | extras
