"""What linear bandit agents share: one ridge estimate θ for all arms and contexts."""

import math
from typing import Annotated

import numpy as np
from numpy.random import Generator

from gridexplore.agents.bandit.arms import BanditAgent, not_a_bandit
from gridexplore.agents.choosing import greedy_policy
from gridexplore.agents.config import AgentConfig
from gridexplore.agents.linear.ridge import Ridge, combine, ridge_bytes, without_units
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class LinearBanditAgent(BanditAgent):
    """The ridge numbers its pairs context·A + arm."""

    needs_leverage = False

    def __init__(self, problem: Problem, rng: Generator, confidence: float) -> None:
        """β is `confidence` deviations of the noise. λ lets a mean's prior deviation span the range of means."""
        super().__init__(problem, rng)
        assert problem.features is not None
        sigma, reach = problem.reward_width / 2, max(map(abs, problem.reward_range)) or 1.0
        penalty = max((sigma / reach) ** 2, math.sqrt(np.finfo(float).eps))
        self.ridge = Ridge(without_units(problem.features.reshape(self.n.size, -1)), penalty, targets=1)
        self.beta = confidence * sigma
        self.context = -1  # whose arms have been scored since the last pull, if any

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self.context = -1
        self.t[state] += 1
        self.n[state, action] += 1
        self.ridge.observe(0, state * self.arms + action, self.needs_leverage)
        self.ridge.add_target(0, 0, reward)

    def estimate_arms(self, context: int) -> None:
        """mean = φᵀθ. Only the context that has come is brought up to date."""
        self.context = context
        combine(self.ridge.features, self.ridge.theta[0, 0], self.mean[context], context * self.arms)

    def means(self) -> Floats:
        """φᵀθ in every context."""
        means: Floats = (self.ridge.theta[0, 0] @ self.ridge.features).reshape(self.n.shape)
        return means

    def widths(self) -> Floats:
        """β·√(φᵀΛ⁻¹φ) in every context."""
        features = self.ridge.features
        leverage = (features * (self.ridge.inverse[0] @ features)).sum(axis=0)
        widths: Floats = self.beta * np.sqrt(leverage.clip(0)).reshape(self.n.shape)
        return widths

    def layers_with(self, name: str, addition: Floats) -> Layers:
        """Up to date in every context. The one being played keeps the very numbers that were compared."""
        estimate = self.means()
        value = estimate + addition
        if self.context >= 0:
            estimate[self.context], value[self.context] = self.mean[self.context], self.score[self.context]
        own = {name: value - estimate, "uncertainty": self.widths()}
        return {"value": value, "estimate": estimate, "count": self.n} | own

    def recommend(self) -> Floats:
        return greedy_policy(self.means())


class LinearBanditConfig(AgentConfig, frozen=True, kw_only=True):
    c: Annotated[NonNegative, doc("Multiplies β, the width of the intervals")] = 1.0

    def unsupported_reason(self, problem: Problem) -> str | None:
        featureless = "it needs features, and this level has none" if problem.features is None else None
        return not_a_bandit(problem) or featureless

    def table_bytes(self, problem: Problem) -> int:
        assert problem.features is not None
        return ridge_bytes(problem.states * problem.actions, problem.features.shape[-1], targets=1)
