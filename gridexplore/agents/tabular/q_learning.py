"""ε-greedy Q-learning (Watkins 1989).

    a = any action with chance ε, and otherwise argmax_a Q(s, a)
    Q(s, a) ← Q(s, a) + α·(r + γ·max_a′ Q(s′, a′) - Q(s, a))

The target leaves out Q(s′, ·) after a terminal state. It keeps it when the horizon cuts an episode, since running
out of time says nothing about the state. ε is constant unless a schedule from epsilon.py is chosen.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.choosing import epsilon_greedy_choice, greedy_policy, largest
from gridexplore.agents.epsilon import EpsilonConfig
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import compiled
from gridexplore.support.options import Probability, doc
from gridexplore.world.problem import Problem


@compiled
class QLearningAgent:
    def __init__(self, problem: Problem, rng: Generator, config: "QLearning") -> None:
        self.q = np.full((problem.states, problem.actions), config.initial, np.float64)
        self.alpha, self.gamma, self.epsilon = config.alpha, config.gamma, config.build_epsilon(problem)
        self.rng = rng

    def begin_episode(self) -> None:
        self.epsilon.begin_episode()

    def act(self, step: int, state: int) -> int:
        return epsilon_greedy_choice(self.q[state], self.epsilon.current(), self.rng)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = reward if terminated else reward + self.gamma * largest(self.q[next_state])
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
        return QLearningAgent(problem, rng, self)
