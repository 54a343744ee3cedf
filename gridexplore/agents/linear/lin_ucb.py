"""LinUCB (Li, Chu, Langford and Schapire 2010): score = φᵀθ + β·sqrt(φᵀΛ⁻¹φ), with β = c·σ·sqrt(ln T)."""

import math

from numpy.random import Generator

from gridexplore.agents.linear.arms import LinearArmsAgent, LinearArmsConfig
from gridexplore.support.jit import method
from gridexplore.world.problem import Problem


class LinUcbAgent(LinearArmsAgent):
    @method
    def score_arms(self, context: int) -> None:
        self.estimate_arms(context)
        arms = self.score.shape[1]
        for arm in range(arms):
            width = self.own.beta * math.sqrt(self.own.ridge.leverage[0, context * arms + arm])
            self.score[context, arm] = self.estimate[context, arm] + width


class LinUcb(LinearArmsConfig, frozen=True, kw_only=True):
    """UCB on a linear model, so that each pull narrows every similar arm's bound."""

    def build(self, problem: Problem, rng: Generator) -> LinUcbAgent:
        confidence = math.sqrt(math.log(problem.episodes + 1))
        return LinUcbAgent.blank(problem, rng, self.regression(problem, confidence, needs_widths=True))
