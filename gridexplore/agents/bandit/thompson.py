"""Gaussian Thompson sampling: draw from each arm's posterior N(mean, σ² / (n + n₀)), and pull the highest.

That is the posterior for noise of deviation σ, after a prior that is worth n₀ pulls.
"""

from numpy.random import Generator

from gridexplore.agents.bandit.arms import BanditAgent, BanditConfig, nearest_to_zero
from gridexplore.agents.config import Preset
from gridexplore.agents.protocol import Layers
from gridexplore.world.problem import Problem


class ThompsonAgent(BanditAgent):
    def __init__(
        self, problem: Problem, rng: Generator, sigma: float, prior_mean: float, prior_count: float
    ) -> None:
        super().__init__(problem, rng, prior_mean, prior_count)
        self.sigma = sigma

    def score_arms(self, context: int) -> None:
        for arm in range(self.arms):
            deviation = self.sigma * self.inverse_root_n[context, arm]
            self.score[context, arm] = self.mean[context, arm] + deviation * self.rng.standard_normal()

    def layers(self, step: int) -> Layers:
        return self.sampling_layers(self.sigma * self.inverse_root_n)


def printed_prior(problem: Problem) -> tuple[float, float, float]:
    """σ, the prior's mean and n₀. For rewards in [0, 1], the posterior is N(total/(1 + n), 1/(1 + n))."""
    return problem.reward_width, nearest_to_zero(problem), 1.0


def centred_prior(problem: Problem) -> tuple[float, float, float]:
    """σ is the most that a bounded reward can have. The range of means is ± one prior deviation."""
    (low, high), width = problem.reward_range, problem.reward_width
    return width / 2, (low + high) / 2, (width / (high - low or 1.0)) ** 2


class Thompson(BanditConfig, frozen=True, kw_only=True):
    """The best arm in one draw from a Gaussian posterior."""

    preset: Preset = "default"

    def build(self, problem: Problem, rng: Generator) -> ThompsonAgent:
        prior = printed_prior if self.preset == "textbook" else centred_prior
        return ThompsonAgent(problem, rng, *prior(problem))
