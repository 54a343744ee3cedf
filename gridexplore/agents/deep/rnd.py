"""Random network distillation (Burda et al. 2019): the error e = mean (f - f₀)² of a predictor f.

f₀ is random and fixed, and f is fitted to it. Outputs for each action learn quickly, from replayed steps, and
say whether it has been tried. Outputs for the state learn slowly, and say how familiar it is.
"""

import torch
from torch import Tensor

from gridexplore.agents.deep.learner import Lesson, Setting, of_action
from gridexplore.agents.deep.networks import FixedMlp, HeadedMlp
from gridexplore.agents.deep.novelty import Novelty, combine
from gridexplore.agents.deep.options import RND_OUTPUTS, RndDqn

_STATE_PACE = 0.15  # the error of a state fades over some tens of visits


class Rnd(Novelty):
    def __init__(self, recipe: RndDqn, setting: Setting) -> None:
        self._textbook = recipe.preset == "textbook"
        heads = 1 if self._textbook else 1 + setting.problem.actions
        sizes = recipe.layer_sizes(setting.retina.size, RND_OUTPUTS * heads)
        self._fixed = FixedMlp(setting.stack, sizes, output_sd=1.0)
        self._predictor = HeadedMlp(setting.stack, sizes, heads, first_sd=0.3, last_sd=0.25)
        # The state's outputs learn from each step once, when it is new, so their error follows the count.
        is_new = torch.arange(recipe.batch, device=setting.stack.device) < recipe.update_every
        self._state_pace = _STATE_PACE * is_new
        self.optimisers = self._predictor.optimisers(recipe.novelty_rate)

    def read(self, seen: Tensor, steps: Tensor) -> list[Tensor]:
        errors = self._errors(seen)
        if self._textbook:
            return [errors]
        return [combine(errors[..., 1:], errors[..., :1])]

    def loss(self, lesson: Lesson) -> Tensor:
        if self._textbook:
            return self._errors(lesson.next_seen).squeeze(2)
        errors = self._errors(lesson.seen)
        # Discoveries have no weight: replayed so often, a single visit would look like hundreds.
        of_pair = of_action(errors, lesson.action + 1) * lesson.weight.sign()
        return of_pair + errors[..., 0] * self._state_pace

    def _errors(self, seen: Tensor) -> Tensor:
        """[seed, row, head]. With targets of ±1, whatever is unseen has an error near 1, never a lucky 0."""
        misses = self._predictor(seen) - self._fixed(seen).sign()
        return misses.square().view(*misses.shape[:2], -1, RND_OUTPUTS).mean(3)
