"""LSVI-UCB (Jin, Yang, Wang and Jordan 2020): UCB-VI with a regression in place of the counted model.

The bonus is UCB-VI's, with 1/φᵀΛ⁻¹φ for the count. On a level without features, the features are one-hot
and the regression is the counted model itself, so that is what runs.
"""

from numpy.random import Generator

from gridexplore.agents.linear.least_squares import blank_least_squares, least_squares_bytes
from gridexplore.agents.tabular.planner import Planner
from gridexplore.agents.tabular.ucb_vi import Optimism, UcbVi, UcbViAgent
from gridexplore.world.problem import Problem


class LsviUcbAgent(UcbViAgent):
    """A class of its own, as each class is compiled for one type of model."""


class LsviUcb(UcbVi, frozen=True, kw_only=True):
    """UCB-VI on a level's features, so that what it learns in one state carries to others."""

    def table_bytes(self, problem: Problem) -> int:
        if problem.features is None:
            return super().table_bytes(problem)
        return least_squares_bytes(problem, self.textbook)

    def build(self, problem: Problem, rng: Generator) -> Planner[Optimism]:
        if problem.features is None:
            return super().build(problem, rng)
        model, optimism = (
            blank_least_squares(problem, self.textbook),
            self.optimism(problem, problem.features.shape[-1]),
        )
        return LsviUcbAgent.blank(problem, rng, model, optimism, self.textbook)
