"""KL-UCB (Garivier and Cappé 2011): score = the largest q with n·KL(mean, q) ≤ ln t."""

import math

from numpy.random import Generator

from gridexplore.agents.bandit.arms import BanditAgent, BoundedBanditConfig
from gridexplore.world.problem import Problem


def kl_upper_bound(mean: float, budget: float) -> float:
    """The q ≥ mean at which the Bernoulli divergence KL(mean, q) reaches the budget."""
    if mean >= 1 - 1e-12 or budget <= 0:
        return mean
    if mean <= 1e-12:
        return -math.expm1(-budget)
    entropy = -mean * math.log(mean) - (1 - mean) * math.log(1 - mean)
    # Both starts lie above the root, from where Newton's method on a convex function cannot overshoot.
    q = min(mean + math.sqrt(budget / 2), -math.expm1(-(budget + entropy) / (1 - mean)), 1 - 1e-15)
    for _ in range(50):
        excess = -entropy - mean * math.log(q) - (1 - mean) * math.log(1 - q) - budget
        if excess < 1e-6 * budget:
            break
        q -= excess * q * (1 - q) / (q - mean)
    return q


class KlUcbAgent(BanditAgent):
    def __init__(self, problem: Problem, rng: Generator) -> None:
        super().__init__(problem, rng)
        assert problem.reward_support
        self.low, self.width = float(problem.reward_support[0]), problem.reward_width

    def score_arms(self, context: int) -> None:
        """Rewards are scaled to [0, 1] for the bound, and back again."""
        log_t = math.log(max(self.t[context], 1.0))
        for arm in range(self.arms):
            n, mean = self.n[context, arm], (self.mean[context, arm] - self.low) / self.width
            self.score[context, arm] = (
                self.low + self.width * kl_upper_bound(mean, log_t / n) if n else math.inf
            )


class KlUcb(BoundedBanditConfig, frozen=True, kw_only=True):
    """UCB with the tightest bound for bounded rewards."""

    def build(self, problem: Problem, rng: Generator) -> KlUcbAgent:
        return KlUcbAgent(problem, rng)
