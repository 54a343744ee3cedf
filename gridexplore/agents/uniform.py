"""The baseline that learns nothing."""

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import uniform_choice
from gridexplore.agents.config import AgentConfig
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import compiled
from gridexplore.world.problem import Problem


@compiled
class RandomAgent:
    def __init__(self, problem: Problem, rng: Generator) -> None:
        self.states, self.actions, self.rng = problem.states, problem.actions, rng

    def begin_episode(self) -> None:
        pass

    def act(self, step: int, state: int) -> int:
        return uniform_choice(self.actions, self.rng)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        pass

    def layers(self, step: int) -> Layers:
        return {"policy": self.policy()}

    def policy(self) -> Floats:
        return np.full((self.states, self.actions), 1 / self.actions)

    def recommend(self) -> Floats:
        return self.policy()


class Random(AgentConfig, frozen=True, kw_only=True):
    """Every action equally often."""

    def build(self, problem: Problem, rng: Generator) -> RandomAgent:
        return RandomAgent(problem, rng)
