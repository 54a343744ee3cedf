"""ε-greedy Q-learning (Watkins 1989): Q(s, a) moves by α towards r + γ·max Q(s′, ·).

It bootstraps through the horizon's cut, which is no fact about the state, but never through an ending.
"""

from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.choosing import epsilon_greedy_choice, greedy_policy, largest
from gridexplore.agents.epsilon import Epsilon, EpsilonConfig
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats, Ints
from gridexplore.support.jit import method
from gridexplore.support.options import Probability, doc
from gridexplore.world.problem import Problem


class QLearningAgent(NamedTuple):
    q: Floats  # [state, action]
    next_action: Ints  # only SARSA commits to one
    epsilon: Epsilon
    alpha: float
    gamma: float
    rng: Generator

    @method
    def begin_episode(self) -> None:
        self.epsilon.begin_episode()

    @method
    def act(self, step: int, state: int) -> int:
        return epsilon_greedy_choice(self.q[state], self.epsilon.current(), self.rng)

    @method
    def future_value(self, state: int) -> float:
        return largest(self.q[state])

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        target = reward if ended else reward + self.gamma * self.future_value(next_state)
        self.q[state, action] += self.alpha * (target - self.q[state, action])

    def layers(self, step: int) -> Layers:
        return {"value": self.q, "estimate": self.q, "policy": greedy_policy(self.q, self.epsilon.current())}

    def recommend(self) -> Floats:
        return greedy_policy(self.q)


class QLearning(EpsilonConfig, frozen=True, kw_only=True):
    """Learns the greedy policy's values from single steps, and explores by chance."""

    alpha: Annotated[float, Meta(gt=0, le=1), doc("α, the step size")] = 0.2
    gamma: Annotated[Probability, doc("γ, the discount")] = 0.97
    initial: Annotated[float, doc("Every first value; a high one makes the agent explore")] = 0.0

    def build(self, problem: Problem, rng: Generator) -> QLearningAgent:
        q = np.full((problem.states, problem.actions), self.initial, np.float64)
        return QLearningAgent(
            q, np.zeros(1, np.int64), self.build_epsilon(problem), self.alpha, self.gamma, rng
        )
