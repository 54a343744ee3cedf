"""Thompson sampling (1933): pull the best of one draw per arm from Beta(1 + wins, 1 + losses).

A reward between the two payouts counts as that fraction of a win.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from gridexplore.agents.bandit.arms import ArmsAgent, BoundedBanditRecipe, average_in
from gridexplore.agents.protocol import Layers
from gridexplore.jit import method
from gridexplore.world.problem import Problem

_PRIOR_TRIES = 2.0


class Support(NamedTuple):
    low: float
    width: float


class BetaThompsonAgent(ArmsAgent[Support]):
    @method
    def score_arms(self, context: int) -> None:
        low, width = self.own
        for arm in range(self.score.shape[1]):
            total = self.tries[context, arm] + _PRIOR_TRIES
            wins = total * (self.estimate[context, arm] - low) / width
            self.score[context, arm] = low + width * self.rng.beta(wins, total - wins)

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        average_in(self, state, action, reward, _PRIOR_TRIES)

    def layers(self, step: int) -> Layers:
        low, width = self.own
        variance = (self.estimate - low) * (low + width - self.estimate) / (self.tries + _PRIOR_TRIES + 1)
        return self.sampling_layers(np.sqrt(variance))


class BetaThompson(BoundedBanditRecipe, frozen=True, kw_only=True):
    """The best arm in one draw from a Beta posterior."""

    def build(self, problem: Problem, rng: Generator) -> BetaThompsonAgent:
        assert problem.reward_support
        low, width = problem.reward_support[0], problem.reward_width
        return BetaThompsonAgent.blank(problem, rng, Support(low, width), low + width / 2)
