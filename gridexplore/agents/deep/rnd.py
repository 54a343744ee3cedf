"""Random network distillation (Burda et al. 2019): the error e = mean (f - f₀)² of a predictor f.

f₀ is random and fixed, and f is fitted to it. Outputs for each action learn quickly, from replayed steps, and
say whether it has been tried. Outputs for the state learn slowly, and say how familiar it is.
"""

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from gridexplore.agents.deep.learner import Lesson, Setting
from gridexplore.agents.deep.networks import Frozen, HeadedMlp, random_mlp
from gridexplore.agents.deep.novelty import Novelty, combine
from gridexplore.agents.deep.options import RND_OUTPUTS, RndDqn

_STATE_PACE = 0.15  # the error of a state fades over some tens of visits


class Rnd(Novelty):
    """The first head of outputs is the state's, and each action has one of the others."""

    def __init__(self, config: RndDqn, setting: Setting) -> None:
        self._textbook = config.preset == "textbook"
        stack, heads = setting.stack, 1 if self._textbook else 1 + setting.problem.actions
        sizes = config.layer_sizes(setting.retina.size, RND_OUTPUTS * heads)
        # With targets of ±1, whatever is unseen has an error near 1, and never a lucky 0.
        self._fixed = Frozen(random_mlp(stack, sizes, 1.0), finish=Tensor.sign)
        self._predictor = HeadedMlp(stack, sizes, heads, last_sd=0.25)
        self.optimisers = self._predictor.optimisers(config.novelty_rate)
        # The state's head learns from each step once, while it is new, so its error follows the count.
        self._pace = torch.zeros(len(stack.rngs), config.batch, heads, device=stack.device)
        self._pace[:, : config.update_every, 0] = _STATE_PACE
        self._mean_by_head = torch.full((RND_OUTPUTS,), 1 / RND_OUTPUTS, device=stack.device)

    def read(self, seen: Tensor, steps: Tensor) -> list[Tensor]:
        errors = self._errors(seen)
        return [errors if self._textbook else combine(errors[..., 1:], errors[..., :1])]

    def loss(self, lesson: Lesson) -> Tensor:
        if self._textbook:
            return self._errors(lesson.next_seen).squeeze(2)
        # Discoveries have no weight: replayed so often, a single visit would look like hundreds.
        pace = self._pace.scatter(2, lesson.action[..., None] + 1, lesson.weight[..., None])
        return (self._errors(lesson.seen) * pace).sum(2)

    def _errors(self, seen: Tensor) -> Tensor:
        """[seed, row, head]."""
        squares = mse_loss(self._predictor(seen), self._fixed(seen), reduction="none")
        return squares.view(-1, RND_OUTPUTS).mv(self._mean_by_head).view(*seen.shape[:2], -1)
