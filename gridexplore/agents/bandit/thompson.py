"""Gaussian Thompson sampling: pull the best of one draw per arm from N(estimate, σ² / (n + n₀)).

That is the posterior for noise of deviation σ, after a prior that is worth n₀ pulls.
"""

from numpy.random import Generator

from gridexplore.agents.bandit.arms import ArmsAgent, BanditConfig
from gridexplore.agents.config import Preset
from gridexplore.agents.protocol import Layers
from gridexplore.support.jit import method
from gridexplore.world.problem import Problem


class ThompsonAgent(ArmsAgent[float]):
    @method
    def score_arms(self, context: int) -> None:
        for arm in range(self.score.shape[1]):
            deviation = self.own * self.doubt[context, arm]
            self.score[context, arm] = self.estimate[context, arm] + deviation * self.rng.standard_normal()

    def layers(self, step: int) -> Layers:
        return self.sampling_layers(self.own * self.doubt)


class Thompson(BanditConfig, frozen=True, kw_only=True):
    """The best arm in one draw from a Gaussian posterior."""

    preset: Preset = "default"

    def build(self, problem: Problem, rng: Generator) -> ThompsonAgent:
        (low, high), width = problem.reward_range, problem.reward_width
        if self.preset == "textbook":
            return ThompsonAgent.blank(problem, rng, width, min(max(0.0, low), high), prior_tries=1.0)
        prior_tries = (width / (high - low or 1.0)) ** 2  # so that the range is ± one prior deviation
        return ThompsonAgent.blank(problem, rng, width / 2, (low + high) / 2, prior_tries)
