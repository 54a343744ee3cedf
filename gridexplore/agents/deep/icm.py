"""The intrinsic curiosity module (Pathak et al. 2017): the error |f(φ(s), a) - φ(s′)|² of a forward model f.

The features φ are trained only to tell the action from φ(s) and φ(s′), so they need not hold what no action
changes. The error is known only after a step, so a further network learns to expect it from s and a.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from gridexplore.agents.deep.adam import Adam
from gridexplore.agents.deep.learner import Lesson, Setting, of_action
from gridexplore.agents.deep.networks import Mlp, own_units
from gridexplore.agents.deep.novelty import Novelty
from gridexplore.agents.deep.options import IcmDqn

FEATURES = 16
ENC, FWD, GUESS, EPS, OUT, LAST = 0.1, 0.3, 1.0, 1e-8, 0.1, 0.1


class Icm(Novelty):
    def __init__(self, recipe: IcmDqn, setting: Setting) -> None:
        stack, actions, sd = setting.stack, setting.problem.actions, recipe.width**-0.5
        self._actions = torch.arange(actions, device=stack.device)

        def network(inputs: int, outputs: int) -> Mlp:
            return Mlp(stack, recipe.layer_sizes(inputs, outputs), first_sd=1.0, last_sd=sd)

        self._encoder = network(setting.retina.size, FEATURES)
        self._inverse = network(2 * FEATURES, actions)
        self._forward = network(FEATURES + actions, FEATURES)
        masks = [None] * recipe.depth + [own_units(recipe.width, actions, 1, stack.device)]
        self._expected = Mlp(
            stack,
            recipe.layer_sizes(setting.retina.size, actions),
            first_sd=0.1,
            last_sd=LAST,
            biased=False,
            masks=masks,
        )
        rate, p = recipe.novelty_rate, self._expected.parameters
        self.optimisers = [
            Adam(self._encoder.parameters + self._inverse.parameters, rate * ENC),
            Adam(self._forward.parameters, rate * FWD),
            Adam(p[:1], rate * GUESS, EPS),
            Adam(p[1:], rate * GUESS * OUT, EPS),
        ]

    def read(self, seen: Tensor, steps: Tensor) -> list[Tensor]:
        return [(1 - self._expected(seen)).square()]

    def loss(self, lesson: Lesson) -> Tensor:
        features, next_features, taken = self._encode(lesson)
        inverse = -(self._inverse(torch.cat([features, next_features], 2)).log_softmax(2) * taken).sum(2)
        error = self._error(features.detach(), next_features.detach(), taken) * lesson.going_on
        surprise = 1 - of_action(self._expected(lesson.seen), lesson.action) - error.detach().sqrt()
        return inverse * lesson.going_on + error + surprise.square()

    def of_arrival(self, lesson: Lesson) -> Tensor:
        return self._error(*self._encode(lesson)) * lesson.going_on

    def _encode(self, lesson: Lesson) -> tuple[Tensor, Tensor, Tensor]:
        """φ(s), φ(s′) and the one-hot action. Features have length 1, or errors would grow with them."""
        both = normalize(self._encoder(torch.cat([lesson.seen, lesson.next_seen], 1)), dim=2)
        features, next_features = both.chunk(2, dim=1)
        return features, next_features, (lesson.action[..., None] == self._actions).float()

    def _error(self, features: Tensor, next_features: Tensor, taken: Tensor) -> Tensor:
        return (self._forward(torch.cat([features, taken], 2)) - next_features).square().sum(2)
