"""The intrinsic curiosity module (Pathak et al. 2017): a forward model's error, mean (f(φ(s), a) - φ(s′))².

The features φ are trained only to tell the action from φ(s) and φ(s′), so they need not hold what no action
changes. The error is known only after a step, so a further network learns to expect it, as e(s, a), starting
from 1. The textbook's novelty is the step's own error.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from gridexplore.agents.deep.adam import Adam
from gridexplore.agents.deep.learner import Lesson, Setting, of_action
from gridexplore.agents.deep.networks import HeadedMlp, Mlp
from gridexplore.agents.deep.novelty import Novelty, combine
from gridexplore.agents.deep.options import ICM_FEATURES, IcmDqn

_MODEL_RATE = 0.1  # a share of `novelty_rate`: the features must hold still for long enough to be predicted


class Icm(Novelty):
    def __init__(self, config: IcmDqn, setting: Setting) -> None:
        stack, inputs, actions = setting.stack, setting.retina.size, setting.problem.actions
        sd = config.width**-0.5
        self._actions = torch.arange(actions, device=stack.device)
        self._encoder = Mlp(stack, config.layer_sizes(inputs, ICM_FEATURES), 1.0, sd)
        self._inverse = Mlp(stack, config.layer_sizes(2 * ICM_FEATURES, actions), 1.0, sd)
        self._forward = Mlp(stack, config.layer_sizes(ICM_FEATURES + actions, ICM_FEATURES), 1.0, sd)
        self._familiarity = HeadedMlp(stack, config.layer_sizes(inputs, actions), actions)  # 1 - √e
        model = self._encoder.weights + self._inverse.weights + self._forward.weights
        self.optimisers = [
            Adam(model, config.novelty_rate * _MODEL_RATE),
            *self._familiarity.optimisers(config.novelty_rate),
        ]

    def read(self, seen: Tensor, steps: Tensor) -> list[Tensor]:
        return [combine((1 - self._familiarity(seen)).square())]

    def loss(self, lesson: Lesson) -> Tensor:
        features, next_features, taken = self._encode(lesson)
        inverse = -(self._inverse(torch.cat([features, next_features], 2)).log_softmax(2) * taken).sum(2)
        error = self._error(features.detach(), next_features.detach(), taken) * lesson.going_on
        misjudged = 1 - of_action(self._familiarity(lesson.seen), lesson.action) - error.detach().sqrt()
        return inverse * lesson.going_on + error + misjudged.square()

    def of_arrival(self, lesson: Lesson) -> Tensor:
        return self._error(*self._encode(lesson)) * lesson.going_on

    def _encode(self, lesson: Lesson) -> tuple[Tensor, Tensor, Tensor]:
        """φ(s), φ(s′) and the one-hot action. Features have length 1, or errors would grow with them."""
        both = normalize(self._encoder(torch.cat([lesson.seen, lesson.next_seen], 1)), dim=2)
        features, next_features = both.chunk(2, dim=1)
        return features, next_features, (lesson.action[..., None] == self._actions).float()

    def _error(self, features: Tensor, next_features: Tensor, taken: Tensor) -> Tensor:
        return (self._forward(torch.cat([features, taken], 2)) - next_features).square().mean(2)
