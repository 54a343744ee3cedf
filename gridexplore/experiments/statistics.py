"""Means with Student's 95% intervals."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridexplore.support.arrays import Floats


class Estimate(NamedTuple):
    mean: float
    margin: float  # half the interval's width, which is infinite for one sample

    @classmethod
    def of(cls, samples: ArrayLike) -> "Estimate":
        mean, margin = mean_and_margin(np.asarray(samples, np.float64))
        return cls(float(mean), float(margin))

    @property
    def interval(self) -> tuple[float, float] | None:
        return (self.mean - self.margin, self.mean + self.margin) if math.isfinite(self.margin) else None


def mean_and_margin(samples: Floats) -> tuple[Floats, Floats]:
    """The mean over the first axis, and half the width of its 95% interval."""
    from scipy.special import stdtrit  # scipy.stats would take a second to load

    count, mean = len(samples), samples.mean(axis=0)
    if count < 2:
        return mean, np.full_like(mean, math.inf)
    return mean, stdtrit(count - 1, 0.975) * samples.std(axis=0, ddof=1) / math.sqrt(count)


def log_log_slope(x: ArrayLike, y: ArrayLike) -> float:
    return float(np.polyfit(np.log(np.asarray(x, float)), np.log(np.maximum(y, 1e-300)), 1)[0])
