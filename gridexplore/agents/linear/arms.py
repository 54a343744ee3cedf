"""What linear bandit agents share: one ridge estimate θ for all arms and contexts."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from gridexplore.agents.bandit.arms import ArmsAgent, bandit_unsupported_reason
from gridexplore.agents.choosing import greedy_policy
from gridexplore.agents.config import AgentConfig
from gridexplore.agents.linear.ridge import Ridge, add_target, blank_ridge, combine, observe, ridge_bytes
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import method
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class Regression(NamedTuple):
    ridge: Ridge  # pairs are numbered context·A + arm
    beta: float
    needs_widths: bool
    root: Floats  # [feature, feature], scratch


class LinearArmsAgent(ArmsAgent[Regression]):
    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        self.pulls[state] += 1
        self.tries[state, action] += 1
        observe(self.own.ridge, 0, state * self.estimate.shape[1] + action, self.own.needs_widths)
        add_target(self.own.ridge, 0, 0, reward)

    @method
    def estimate_arms(self, context: int) -> None:
        """Only the context that has come is brought up to date."""
        ridge, estimate = self.own.ridge, self.estimate[context]
        combine(ridge.features, ridge.weights[0, 0], estimate, context * len(estimate))

    def widths(self) -> Floats:
        features = self.own.ridge.features
        leverage = (features * (self.own.ridge.inverse[0] @ features)).sum(axis=0)
        widths: Floats = self.own.beta * np.sqrt(leverage.clip(0)).reshape(self.estimate.shape)
        return widths

    def recommend(self) -> Floats:
        return greedy_policy(
            (self.own.ridge.weights[0, 0] @ self.own.ridge.features).reshape(self.estimate.shape)
        )


class LinearArmsConfig(AgentConfig, frozen=True, kw_only=True):
    c: Annotated[NonNegative, doc("Multiplies β, the width of the intervals")] = 1.0

    def unsupported_reason(self, problem: Problem) -> str | None:
        featureless = "it needs features, and this level has none" if problem.features is None else None
        return bandit_unsupported_reason(problem) or featureless

    def table_bytes(self, problem: Problem) -> int:
        assert problem.features is not None
        return ridge_bytes(problem.states * problem.actions, problem.features.shape[-1], targets=1)

    def regression(self, problem: Problem, confidence: float, needs_widths: bool) -> Regression:
        """β is `confidence` noise deviations. The penalty lets a mean's prior deviation span the range."""
        assert problem.features is not None
        features = problem.features.reshape(problem.states * problem.actions, -1)
        noise, reach = problem.reward_width / 2, max(map(abs, problem.reward_range)) or 1.0
        penalty = (noise / reach) ** 2 * (float(np.square(features).sum(axis=1).max()) or 1.0)
        ridge = blank_ridge(features, max(penalty, math.sqrt(np.finfo(float).eps)), targets=1)
        return Regression(ridge, self.c * confidence * noise, needs_widths, np.zeros_like(ridge.inverse[0]))
