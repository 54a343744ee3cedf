"""LinUCB (Li, Chu, Langford and Schapire 2010): score = φᵀθ + β·√(φᵀΛ⁻¹φ), with β = c·σ·√(ln T).

ridge.py has θ and Λ.
"""

import math

from numpy.random import Generator

from gridexplore.agents.linear.arms import LinearBanditAgent, LinearBanditConfig
from gridexplore.agents.protocol import Layers
from gridexplore.world.problem import Problem


class LinUcbAgent(LinearBanditAgent):
    needs_leverage = True

    def score_arms(self, context: int) -> None:
        self.estimate_arms(context)
        for arm in range(self.arms):
            leverage = self.ridge.leverage[0, context * self.arms + arm]  # φᵀΛ⁻¹φ
            self.score[context, arm] = self.mean[context, arm] + self.beta * math.sqrt(leverage)

    def layers(self, step: int) -> Layers:
        return self.layers_with("bonus", self.widths())


class LinUcb(LinearBanditConfig, frozen=True, kw_only=True):
    """UCB on a linear model, so that each pull narrows every similar arm's bound."""

    def build(self, problem: Problem, rng: Generator) -> LinUcbAgent:
        return LinUcbAgent(problem, rng, self.c * math.sqrt(math.log(problem.episodes + 1)))
