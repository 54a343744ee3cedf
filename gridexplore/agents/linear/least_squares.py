"""A model for planning that regresses on features: mean(s, a) = φᵀΛ⁻¹·Σφ·(r + V′).

The targets are the reward, its square, and an indicator of each successor. Regression is linear in its
target, so these give the fit of r + V′ for any V′ without another pass over the data.
"""

from typing import NamedTuple

import numpy as np

from gridexplore.agents.linear.ridge import Ridge, add_target, blank_ridge, combine, observe, ridge_bytes
from gridexplore.agents.tabular.planning import Plan, backward_pass
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import kernel, method
from gridexplore.world.problem import Problem

_REWARD, _REWARD_SQUARED, _FIRST_STATE = range(3)


class LinearModel(NamedTuple):
    ridge: Ridge
    tries: Floats  # [stage, pair]: 1/φᵀΛ⁻¹φ - λ, which for one-hot features is the count
    penalty: float
    mixture: Floats  # [target], scratch

    @method
    def record(self, stage: int, pair: int, reward: float, successor: int) -> None:
        observe(self.ridge, stage, pair, True)
        add_target(self.ridge, stage, _REWARD, reward)
        add_target(self.ridge, stage, _REWARD_SQUARED, reward * reward)
        add_target(self.ridge, stage, _FIRST_STATE + successor, 1.0)
        for other in range(self.tries.shape[1]):
            self.tries[stage, other] = 1 / max(self.ridge.leverage[stage, other], 1e-18) - self.penalty

    @method
    def randomness(self) -> float:
        return 0.5  # a regression cannot tell, so it takes the middle

    @method
    def expect(self, stage: int, future: Floats, discount: float, out: Floats) -> None:
        self.fit(stage, _REWARD, future, discount, 1, out)

    @method
    def variances(self, future: Floats, out: Floats) -> None:
        """Var[r] + Var[V′]: in a linear MDP the two are independent."""
        self.fit(0, _REWARD_SQUARED, future, 1.0, 2, out)
        for reward_only in (1, 0):
            means = self.ridge.by_pair
            self.fit(0, _REWARD if reward_only else -1, future, 1.0 - reward_only, 1, means)
            for pair in range(len(out)):
                out[pair] = max(out[pair] - means[pair] ** 2, 0.0)

    @method
    def fit(self, stage: int, target: int, future: Floats, weight: float, power: int, out: Floats) -> None:
        """Each pair's fitted value of one reward target (-1 for neither), plus weight·future[successor]^power."""
        self.mixture[_REWARD], self.mixture[_REWARD_SQUARED] = target == _REWARD, target == _REWARD_SQUARED
        for state in range(len(future)):
            self.mixture[_FIRST_STATE + state] = weight * future[state] ** power
        combine(self.ridge.weights[stage], self.mixture, self.ridge.gain)
        combine(self.ridge.features, self.ridge.gain, out)

    @method
    def solve(self, plan: Plan, first_step: int) -> None:
        _backward_pass(plan, self, first_step)


_backward_pass = kernel(backward_pass, "least_squares")


def blank_least_squares(problem: Problem, textbook: bool) -> LinearModel:
    assert problem.features is not None
    features = problem.features.swapaxes(0, 1).reshape(problem.states * problem.actions, -1)
    if not textbook:  # so that the features' unit does not matter
        features = features / (np.linalg.norm(features, axis=1).max() or 1.0)
    # The printed penalty of 1 is the "1 + n" of the tabular form, which drags every estimate towards 0.
    penalty, targets = 1.0 if textbook else 1e-4, _FIRST_STATE + problem.states + 1
    ridge = blank_ridge(features, penalty, targets, problem.horizon if textbook else 1)
    return LinearModel(ridge, 1 / np.maximum(ridge.leverage, 1e-18) - penalty, penalty, np.zeros(targets))


def least_squares_bytes(problem: Problem, textbook: bool) -> int:
    assert problem.features is not None
    pairs, stages = problem.states * problem.actions, problem.horizon if textbook else 1
    return (
        ridge_bytes(pairs, problem.features.shape[-1], problem.states, stages) + 48 * pairs * problem.horizon
    )
