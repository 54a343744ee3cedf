"""Q-learning with UCB (Jin et al. 2018): Q moves by (H + 1)/(H + n) towards r + V(s′) + b/√n.

The printed form keeps a table for each step, with b = c·sqrt(H³·ln(S·A·H·T/δ)). The default keeps one
table, whose optimism a discount of 1 - 1/H wears down.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.choosing import greedy_choice, greedy_policy, largest
from gridexplore.agents.protocol import Layers
from gridexplore.agents.recipe import Preset, Recipe
from gridexplore.arrays import Floats
from gridexplore.jit import method
from gridexplore.options import NonNegative, doc
from gridexplore.world.problem import Problem


class UcbQAgent(NamedTuple):
    q: Floats  # [stage, state, action]
    tries: Floats
    ceiling: float
    bonus: float
    gamma: float
    horizon: int
    by_step: bool
    rng: Generator

    @method
    def begin_episode(self) -> None:
        pass

    @method
    def act(self, step: int, state: int) -> int:
        return greedy_choice(self.q[step * self.by_step, state], self.rng)

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        stage, future = step * self.by_step, 0.0
        if not ended and stage + self.by_step < len(self.q):
            future = min(self.ceiling, largest(self.q[stage + self.by_step, next_state]))
        self.tries[stage, state, action] += 1
        n = self.tries[stage, state, action]
        target = reward + self.gamma * future + self.bonus / math.sqrt(n)
        self.q[stage, state, action] += (
            (self.horizon + 1) / (self.horizon + n) * (target - self.q[stage, state, action])
        )

    def layers(self, step: int) -> Layers:
        q, tries = self.q[step * self.by_step], self.tries[step * self.by_step]
        return {"value": q, "bonus": self.bonus / np.sqrt(np.maximum(tries, 1)), "count": tries}

    def policy(self) -> Floats | None:
        """With a table for each step, what an episode learns cannot change its own later actions."""
        return greedy_policy(self.q) if self.by_step else None

    def recommend(self) -> Floats:
        return greedy_policy(np.where(self.tries > 0, self.q, -np.inf))


class UcbQ(Recipe, frozen=True, kw_only=True):
    """Q-learning from optimistic values, with a bonus for little-tried actions and no model."""

    c: Annotated[NonNegative, doc("Multiplies the bonus")] = 1.0
    delta: Annotated[float, Meta(gt=0, lt=1), doc("textbook: δ, the chance that a bound may fail")] = 0.05
    preset: Preset = "default"

    def _shape(self, problem: Problem) -> tuple[int, int, int]:
        return problem.horizon if self.preset == "textbook" else 1, problem.states, problem.actions

    def table_bytes(self, problem: Problem) -> int:
        return 16 * math.prod(self._shape(problem))

    def build(self, problem: Problem, rng: Generator) -> UcbQAgent:
        shape, horizon, textbook = self._shape(problem), problem.horizon, self.preset == "textbook"
        if textbook:
            ceiling, gamma = horizon * max(1.0, problem.reward_range[1]), 1.0
            confidence = math.log(math.prod(shape) * problem.episodes / self.delta)
            bonus = problem.reward_width * math.sqrt(horizon**3 * confidence)
        else:
            ceiling, gamma = float(problem.return_ceiling().max()), 1 - 1 / horizon
            bonus = max(problem.reward_width, ceiling - max(problem.return_floor()[0], 0.0)) / horizon
        q = np.full(shape, ceiling)
        return UcbQAgent(q, np.zeros(shape), ceiling, self.c * bonus, gamma, horizon, textbook, rng)
