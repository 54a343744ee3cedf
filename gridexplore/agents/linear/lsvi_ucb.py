"""LSVI-UCB (Jin, Yang, Wang and Jordan 2020): UCB-VI with a regression in place of the counted model.

    mean(s, a) = φ(s, a)ᵀ·Λ⁻¹·Σ φ·(r + V(s′)),    Λ = λI + Σ φφᵀ

The bonus is UCB-VI's, with 1/(φᵀΛ⁻¹φ) for the count. On a level without features, φ is one-hot and the
regression is the counted model itself, so that is what runs.
"""

import numpy as np

from gridexplore.agents.linear.ridge import Ridge, combine, ridge_bytes, without_units
from gridexplore.agents.tabular.engine.tables import Model, plan_bytes
from gridexplore.agents.tabular.ucb_vi import UcbVi
from gridexplore.support.arrays import Floats
from gridexplore.world.problem import Problem

_REWARD, _REWARD_SQUARED, _FIRST_STATE = range(3)


class LinearModel:
    """It regresses the reward, its square, and an indicator of each next state.

    Regression is linear in its target. So these give the fit of r + V(s′) for any V, with no pass over the data.
    """

    def __init__(self, features: Floats, states: int, penalty: float, stages: int) -> None:
        self.penalty, self.unknowns = penalty, features.shape[1]
        self.ridge = Ridge(features, penalty, _FIRST_STATE + states + 1, stages)
        self.n = np.zeros_like(self.ridge.leverage)
        self.mixture = np.zeros(_FIRST_STATE + states + 1)  # scratch: how much of each target is wanted
        for stage in range(stages):
            self.update_counts(stage)

    def record(self, h: int, pair: int, reward: float, next_state: int) -> None:
        self.ridge.observe(h, pair, True)
        self.ridge.add_target(h, _REWARD, reward)
        self.ridge.add_target(h, _REWARD_SQUARED, reward * reward)
        self.ridge.add_target(h, _FIRST_STATE + next_state, 1.0)
        self.update_counts(h)

    def update_counts(self, h: int) -> None:
        """n = 1/(φᵀΛ⁻¹φ) - λ, which for one-hot features is the true count."""
        for pair in range(self.n.shape[1]):
            self.n[h, pair] = max(1 / max(self.ridge.leverage[h, pair], 1e-18) - self.penalty, 0.0)

    def estimate(self, h: int, v_next: Floats, gamma: float, out: Floats) -> None:
        self.fit(h, 1.0, 0.0, v_next, gamma, 1, out)

    def variance(self, stage: int, v_next: Floats, gamma: float, mean: Floats, out: Floats) -> None:
        """Var[r] + Var[γ·V(s′)], since the two are independent in a linear MDP."""
        self.fit(stage, 0.0, 1.0, v_next, gamma, 2, out)
        reward = self.ridge.by_pair
        self.fit(stage, 1.0, 0.0, v_next, 0.0, 1, reward)
        for pair in range(len(out)):
            out[pair] = max(out[pair] - reward[pair] ** 2 - (mean[pair] - reward[pair]) ** 2, 0.0)

    def fit(self, h: int, a: float, b: float, v_next: Floats, gamma: float, power: int, out: Floats) -> None:
        """Each pair's fitted value of a·r + b·r² + (γ·V(s′))^power."""
        self.mixture[_REWARD], self.mixture[_REWARD_SQUARED] = a, b
        for state in range(len(v_next)):
            self.mixture[_FIRST_STATE + state] = (gamma * v_next[state]) ** power
        combine(self.ridge.theta[h], self.mixture, self.ridge.gain)
        combine(self.ridge.features, self.ridge.gain, out)

    def randomness(self) -> float:
        return 0.5  # a regression cannot tell, so it takes the middle


class LsviUcb(UcbVi, frozen=True, kw_only=True):
    """UCB-VI on a level's features, so that what it learns in one state carries to others."""

    def table_bytes(self, problem: Problem) -> int:
        if problem.features is None:
            return super().table_bytes(problem)
        pairs, stages = problem.states * problem.actions, problem.horizon if self.preset == "textbook" else 1
        return plan_bytes(problem) + ridge_bytes(pairs, problem.features.shape[-1], problem.states, stages)

    def create_model(self, problem: Problem) -> Model:
        if problem.features is None:
            return super().create_model(problem)
        features = problem.features.swapaxes(0, 1).reshape(problem.states * problem.actions, -1)
        if self.preset == "textbook":  # λ = 1 is the tabular 1 + n, which drags every estimate towards 0
            return LinearModel(features, problem.states, penalty=1.0, stages=problem.horizon)
        return LinearModel(without_units(features), problem.states, penalty=1e-4, stages=1)
