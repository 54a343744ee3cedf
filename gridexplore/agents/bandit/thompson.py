"""Gaussian Thompson sampling: pull the best of one draw per arm from N(estimate, σ² / (n + n₀)).

That is the posterior for noise of deviation σ, after a prior that is worth n₀ pulls.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from gridexplore.agents.bandit.arms import ArmsAgent, BanditRecipe, average_in
from gridexplore.agents.protocol import Layers
from gridexplore.agents.recipe import Preset
from gridexplore.jit import method
from gridexplore.world.problem import Problem


class Prior(NamedTuple):
    sigma: float
    tries: float


class ThompsonAgent(ArmsAgent[Prior]):
    @method
    def score_arms(self, context: int) -> None:
        for arm in range(self.score.shape[1]):
            deviation = self.own.sigma / np.sqrt(self.tries[context, arm] + self.own.tries)
            self.score[context, arm] = self.estimate[context, arm] + deviation * self.rng.standard_normal()

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        average_in(self, state, action, reward, self.own.tries)

    def layers(self, step: int) -> Layers:
        return self.sampling_layers(self.own.sigma / np.sqrt(self.tries + self.own.tries))


class Thompson(BanditRecipe, frozen=True, kw_only=True):
    """The best arm in one draw from a Gaussian posterior."""

    preset: Preset = "default"

    def build(self, problem: Problem, rng: Generator) -> ThompsonAgent:
        low, high = problem.reward_range
        if self.preset == "textbook":
            return ThompsonAgent.blank(
                problem, rng, Prior(problem.reward_width, 1.0), min(max(0.0, low), high)
            )
        prior_tries = (problem.reward_width / (high - low or 1.0)) ** 2  # the range is ± one prior deviation
        return ThompsonAgent.blank(
            problem, rng, Prior(problem.reward_width / 2, prior_tries), (low + high) / 2
        )
