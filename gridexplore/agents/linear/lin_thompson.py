"""Linear Thompson sampling (Agrawal and Goyal 2013): score = φᵀθ̃, with θ̃ drawn from N(θ, β²Λ⁻¹), β = c·σ."""

import math

from numpy.random import Generator

from gridexplore.agents.linear.arms import LinearArmsAgent, LinearArmsConfig
from gridexplore.agents.linear.ridge import combine, dot
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import jitable, method
from gridexplore.world.problem import Problem


@jitable
def cholesky(matrix: Floats, root: Floats) -> None:
    """Fill the lower triangle of `root` so that root·rootᵀ = matrix. NumPy's would allocate."""
    for row in range(len(matrix)):
        for column in range(row):
            rest = matrix[row, column] - dot(root[row, :column], root[column])
            root[row, column] = rest / root[column, column]
        root[row, row] = math.sqrt(max(matrix[row, row] - dot(root[row, :row], root[row]), 1e-300))


class LinThompsonAgent(LinearArmsAgent):
    @method
    def score_arms(self, context: int) -> None:
        ridge, root, arms = self.own.ridge, self.own.root, self.score.shape[1]
        self.estimate_arms(context)
        cholesky(ridge.inverse[0], root)
        shift = ridge.gain
        for index in range(len(shift)):
            shift[index] = self.own.beta * self.rng.standard_normal()
        for index in range(len(shift) - 1, -1, -1):  # in place, as each row reads only the draws before it
            shift[index] = dot(root[index, : index + 1], shift)
        score = self.score[context]
        combine(ridge.features, shift, score, context * arms)
        for arm in range(arms):
            score[arm] += self.estimate[context, arm]

    def layers(self, step: int) -> Layers:
        return self.sampling_layers(self.widths())


class LinThompson(LinearArmsConfig, frozen=True, kw_only=True):
    """The best arm under one draw of the linear model's weights."""

    def build(self, problem: Problem, rng: Generator) -> LinThompsonAgent:
        return LinThompsonAgent.blank(
            problem, rng, self.regression(problem, confidence=1.0, needs_widths=False)
        )
