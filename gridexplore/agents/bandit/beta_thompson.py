"""Thompson sampling (1933): pull the best of one draw per arm from Beta(1 + wins, 1 + losses).

A reward between the two payouts counts as that fraction of a win.
"""

import math

import numpy as np
from numpy.random import Generator

from gridexplore.agents.bandit.arms import ArmsAgent, BoundedBanditConfig, Support
from gridexplore.agents.protocol import Layers
from gridexplore.support.jit import jitable, method
from gridexplore.world.problem import Problem


@jitable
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


class BetaThompsonAgent(ArmsAgent[Support]):
    @method
    def score_arms(self, context: int) -> None:
        low, width = self.own
        for arm in range(self.score.shape[1]):
            total = self.tries[context, arm] + self.prior_tries
            wins = total * (self.estimate[context, arm] - low) / width
            good, bad = draw_gamma(wins, self.rng), draw_gamma(total - wins, self.rng)
            self.score[context, arm] = low + width * good / (good + bad)

    def layers(self, step: int) -> Layers:
        low, width = self.own
        total = self.tries + self.prior_tries
        alpha = total * (self.estimate - low) / width
        variance = (self.estimate - low) * (low + width - self.estimate) / (total + 1)
        posterior = {"posterior_alpha": alpha, "posterior_beta": total - alpha}
        return self.sampling_layers(np.sqrt(variance)) | posterior


class BetaThompson(BoundedBanditConfig, frozen=True, kw_only=True):
    """The best arm in one draw from a Beta posterior."""

    def build(self, problem: Problem, rng: Generator) -> BetaThompsonAgent:
        assert problem.reward_support
        low, width = problem.reward_support[0], problem.reward_width
        return BetaThompsonAgent.blank(problem, rng, Support(low, width), low + width / 2, prior_tries=2.0)
