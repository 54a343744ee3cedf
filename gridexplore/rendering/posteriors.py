"""The posteriors that sampling agents keep over their arms' means.

A mean and a deviation do not give a distribution's shape, so a curve is drawn only where the shape is known.
"""

from typing import NamedTuple

import numpy as np

from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.world.problem import Problem

_GAUSSIAN_AGENTS = ("thompson", "lin-thompson")


class GaussianPosterior(NamedTuple):
    mean: Floats  # [arm]
    deviation: Floats

    def curve(self, arm: int, points: Floats) -> Floats:
        """The density at evenly spaced points, scaled to a peak of 1."""
        # A posterior that is narrower than the points' spacing could fall between two of them.
        deviation = max(self.deviation[arm], (points[1] - points[0]) / 2, 1e-12)
        density: Floats = np.exp(-0.5 * ((points - self.mean[arm]) / deviation) ** 2)
        return density


class BetaPosterior(NamedTuple):
    """Beta(α, β), stretched from [0, 1] to the rewards' bounds."""

    alpha: Floats  # [arm]
    beta: Floats
    low: float
    width: float

    def curve(self, arm: int, points: Floats) -> Floats:
        """The density x^(α - 1)·(1 - x)^(β - 1) at some points, scaled to a peak of 1."""
        x = np.clip((points - self.low) / self.width, 1e-9, 1 - 1e-9)
        log_density = (self.alpha[arm] - 1) * np.log(x) + (self.beta[arm] - 1) * np.log1p(-x)
        density: Floats = np.exp(log_density - log_density.max())
        return density


Posterior = GaussianPosterior | BetaPosterior


def posterior_of(agent: str, layers: Layers, problem: Problem) -> Posterior | None:
    """`agent` is a label, and `layers` are its numbers for the arms of one context."""
    name = agent.partition(":")[0].lower()
    low, high = problem.reward_support or problem.reward_range
    width = high - low or 1.0
    if {"posterior_alpha", "posterior_beta"} <= layers.keys():
        return BetaPosterior(layers["posterior_alpha"], layers["posterior_beta"], low, width)
    if name == "beta-thompson" and {"count", "estimate"} <= layers.keys():
        # Replays from the first release lack α and β. The prior is Beta(1, 1), and the estimate α / (α + β).
        total = layers["count"] + 2
        alpha = total * (layers["estimate"] - low) / width
        return BetaPosterior(alpha, total - alpha, low, width)
    if name in _GAUSSIAN_AGENTS and {"estimate", "uncertainty"} <= layers.keys():
        return GaussianPosterior(layers["estimate"], layers["uncertainty"])
    return None
