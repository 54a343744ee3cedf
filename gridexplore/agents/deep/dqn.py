"""DQN (Mnih et al. 2015): Q(s, a) is fitted to r + γ·max Q_target(s′, ·) on replayed steps.

It bootstraps through the horizon's cut, which is no fact about the state, but never through an ending.
"""

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import mse_loss

from gridexplore.agents.choosing import epsilon_greedy_choice, greedy_policy
from gridexplore.agents.deep.learner import Chooser, Learner, Lesson, Setting, of_action
from gridexplore.agents.deep.networks import Frozen, HeadedMlp
from gridexplore.agents.deep.options import Dqn
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats


def td_loss(values: Tensor, next_values: Tensor, lesson: Lesson, gamma: float) -> Tensor:
    """(Q(s, a) - r - γ·max Q(s′, ·))², from values of shape [member, row, action]."""
    target = torch.addcmul(lesson.reward, lesson.going_on, next_values.amax(2), value=gamma)
    return mse_loss(of_action(values, lesson.action), target, reduction="none")


class DqnLearner(Learner):
    def __init__(self, config: Dqn, setting: Setting) -> None:
        self.config = config
        self.setting = setting
        actions = setting.problem.actions
        self.q = HeadedMlp(setting.stack, config.layer_sizes(setting.retina.size, actions), actions)
        self.target = Frozen(self.q, config.batch * config.target_every)
        self.optimisers = self.q.optimisers(config.rate)

    def chooser(self, rng: Generator) -> Chooser:
        return DqnChooser(self.config, self.setting, rng)

    def read(self, seen: Tensor, steps: Tensor) -> Tensor:
        return self.q(seen)[:, :, None]

    def loss(self, lesson: Lesson) -> Tensor:
        return td_loss(self.q(lesson.seen), self.target(lesson.next_seen), lesson, self.config.gamma)

    def after_update(self, updates: int) -> None:
        if updates % self.config.target_every == 0:
            self.target.load(self.q)


class DqnChooser(Chooser):
    """ε-greedy on `value`. Readings may have any axes before their last two."""

    def __init__(self, config: Dqn, setting: Setting, rng: Generator) -> None:
        self.epsilon = config.build_epsilon(setting.problem)
        self.unit = setting.reward_unit
        self.rng = rng

    def begin_episode(self) -> None:
        self.epsilon.begin_episode()

    def value(self, readings: Floats) -> Floats:
        """What is chosen by, in reward units."""
        return self.estimate(readings)

    def estimate(self, readings: Floats) -> Floats:
        return readings[..., 0, :]

    def choose(self, reading: Floats) -> int:
        values = self.value(reading).tolist()
        return epsilon_greedy_choice(values, self.epsilon.current(), self.rng)

    def layers(self, readings: Floats) -> Layers:
        value = self.value(readings)
        return {
            "value": self.unit * value,
            "estimate": self.unit * self.estimate(readings),
            "policy": greedy_policy(value, self.epsilon.current()),
        }

    def recommend(self, readings: Floats) -> Floats:
        return greedy_policy(self.estimate(readings))
