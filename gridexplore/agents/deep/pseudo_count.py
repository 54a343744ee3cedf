"""Pseudo-counts from a learned density (Bellemare et al. 2016): n = ρ·(1 - ρ′)/(ρ′ - ρ), b = 1/√(n + 0.01).

A network gives ln ρ(s, a), and is fitted by maximum likelihood. ρ′ is what that fit would give after one more
sight of the pair, which it mixes in with the weight of one step. Taking ρ′ from a trial gradient step would
make n a measure of the step size. This way n is in visits, and comes to ρ times the steps taken.
"""

import math

import torch
from torch import Tensor

from gridexplore.agents.deep.learner import Lesson, Setting, of_action
from gridexplore.agents.deep.networks import HeadedMlp
from gridexplore.agents.deep.novelty import Novelty, combine
from gridexplore.agents.deep.options import CountDqn

_FLOOR = 0.01
_MOST_LIKELY = math.log(0.99)  # at 1 no update could raise the density
_FAMILIAR_COUNT = 30  # at which a state's own novelty has halved


def pseudo_count(log_before: Tensor, log_after: Tensor) -> Tensor:
    """From ln ρ and ln ρ′. Where the update did not raise the density, the count is infinite."""
    gain = (log_after - log_before).clamp(min=0)
    return -log_after.expm1() / gain.expm1()


def count_bonus(count: Tensor) -> Tensor:
    return (count + _FLOOR).rsqrt()


class PseudoCounts(Novelty):
    needs_even_weights = True
    extras = ("pseudo-count",)

    def __init__(self, config: CountDqn, setting: Setting) -> None:
        self._by_action = config.preset != "textbook"
        self._retina = setting.retina
        self._update_every = config.update_every
        heads = setting.problem.actions if self._by_action else 1
        sizes = config.layer_sizes(setting.retina.size, heads)
        self._network = HeadedMlp(setting.stack, sizes, heads, last_sd=0.3)
        self.optimisers = self._network.optimisers(config.novelty_rate)

    def read(self, seen: Tensor, steps: Tensor) -> list[Tensor]:
        before = self._log_density(seen, steps).clamp(max=_MOST_LIKELY)
        share = 1 / (steps[..., None] + 2)
        after = torch.logaddexp(before + (-share).log1p(), share.log())
        count = pseudo_count(before, after)
        untried = count_bonus(count) * _FLOOR**0.5  # 1 at a count of 0
        unfamiliar = _FAMILIAR_COUNT / (count.sum(2, keepdim=True) + _FAMILIAR_COUNT)
        return [combine(untried, unfamiliar) if self._by_action else untried, count.minimum(steps[..., None])]

    def loss(self, lesson: Lesson) -> Tensor:
        """-ln ρ(s, a) + Σρ, whose minimum sums to 1 by itself. The sum runs over a part of the space at a time."""
        if self._by_action:
            likelihood = of_action(self._log_density(lesson.seen, lesson.steps), lesson.action)
        else:
            likelihood = self._log_density(lesson.next_seen, lesson.steps).squeeze(2)
        anything, stands_for = self._retina.sweep(lesson.steps // self._update_every, lesson.lot)
        logs = self._log_density(anything, lesson.steps)
        # Beyond a density of 1 the exponential goes on as a line, so that it cannot overflow.
        mass = (logs.clamp(max=0).exp() + logs.relu()).sum(2)
        return stands_for * mass - lesson.weight * likelihood

    def _log_density(self, seen: Tensor, steps: Tensor) -> Tensor:
        # The offset lets the output for a pair stand still while other pairs are visited.
        return self._network(seen) + (_FLOOR / (steps[..., None] + 1)).log()
