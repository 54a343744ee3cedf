"""Linear Thompson sampling (Agrawal and Goyal 2013): score = φᵀθ̃, with θ̃ drawn from N(θ, β²Λ⁻¹), β = c·σ.

ridge.py has θ and Λ.
"""

import math

import numpy as np
from numpy.random import Generator

from gridexplore.agents.linear.arms import LinearBanditAgent, LinearBanditConfig
from gridexplore.agents.linear.ridge import combine, dot
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.world.problem import Problem


class LinThompsonAgent(LinearBanditAgent):
    def __init__(self, problem: Problem, rng: Generator, c: float) -> None:
        super().__init__(problem, rng, c)
        self.root = np.zeros_like(self.ridge.inverse[0])  # L, with L·Lᵀ = Λ⁻¹
        self.z, self.shift = np.zeros((2, len(self.root)))

    def score_arms(self, context: int) -> None:
        """θ̃ = θ + L·z, for z drawn from N(0, β²I)."""
        cholesky(self.ridge.inverse[0], self.root)
        for index in range(len(self.z)):
            self.z[index] = self.beta * self.rng.standard_normal()
            self.shift[index] = dot(self.root[index, : index + 1], self.z)
        self.estimate_arms(context)
        combine(self.ridge.features, self.shift, self.score[context], context * self.arms)
        for arm in range(self.arms):
            self.score[context, arm] += self.mean[context, arm]

    def layers(self, step: int) -> Layers:
        return self.layers_with("noise", self.score - self.mean)


def cholesky(matrix: Floats, root: Floats) -> None:
    """Fill the lower triangle of `root` so that root·rootᵀ = matrix. NumPy's would allocate."""
    for row in range(len(matrix)):
        for column in range(row):
            rest = matrix[row, column] - dot(root[row, :column], root[column])
            root[row, column] = rest / root[column, column]
        root[row, row] = math.sqrt(max(matrix[row, row] - dot(root[row, :row], root[row]), 1e-300))


class LinThompson(LinearBanditConfig, frozen=True, kw_only=True):
    """The best arm under one draw of the linear model's weights."""

    def build(self, problem: Problem, rng: Generator) -> LinThompsonAgent:
        return LinThompsonAgent(problem, rng, self.c)
