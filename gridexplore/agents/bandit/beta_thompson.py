"""Thompson sampling (1933): pull the best of one draw per arm from Beta(1 + wins, 1 + losses).

A reward between the two payouts counts as that fraction of a win.
"""

import math

import numpy as np
from numpy.random import Generator

from gridexplore.agents.bandit.arms import BanditAgent, BoundedBanditConfig
from gridexplore.agents.protocol import Layers
from gridexplore.world.problem import Problem


def draw_gamma(shape: float, rng: Generator) -> float:
    """Marsaglia and Tsang's (2000) method, for a shape of at least 1. Inlined, it is twice as fast as NumPy's."""
    d = shape - 1 / 3
    c = 1 / math.sqrt(9 * d)
    while True:
        normal, uniform = rng.standard_normal(), rng.random()
        cube = (1 + c * normal) ** 3
        square = normal * normal
        # The first test is a cheap bound that nearly always spares the logarithms.
        if cube > 0 and (
            uniform < 1 - square * square / (45 * d)
            or math.log(uniform) < square / 2 + d * (1 - cube + math.log(cube))
        ):
            return d * cube


class BetaThompsonAgent(BanditAgent):
    def __init__(self, problem: Problem, rng: Generator) -> None:
        assert problem.reward_support
        self.low, self.width = float(problem.reward_support[0]), problem.reward_width
        super().__init__(problem, rng, self.low + self.width / 2, prior_count=2.0)  # one win and one loss

    def score_arms(self, context: int) -> None:
        """A draw from Beta(α, β) is x/(x + y), for x from Gamma(α) and y from Gamma(β)."""
        for arm in range(self.arms):
            total = self.n[context, arm] + self.prior_count
            alpha = total * (self.mean[context, arm] - self.low) / self.width
            x, y = draw_gamma(alpha, self.rng), draw_gamma(total - alpha, self.rng)
            self.score[context, arm] = self.low + self.width * x / (x + y)

    def layers(self, step: int) -> Layers:
        total = self.n + self.prior_count
        alpha = total * (self.mean - self.low) / self.width
        variance = (self.mean - self.low) * (self.low + self.width - self.mean) / (total + 1)
        posterior = {"posterior_alpha": alpha, "posterior_beta": total - alpha}
        return self.sampling_layers(np.sqrt(variance)) | posterior


class BetaThompson(BoundedBanditConfig, frozen=True, kw_only=True):
    """The best arm in one draw from a Beta posterior."""

    def build(self, problem: Problem, rng: Generator) -> BetaThompsonAgent:
        return BetaThompsonAgent(problem, rng)
