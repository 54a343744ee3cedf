"""Sliding-window UCB (Garivier and Moulines 2011): UCB1 on the last w pulls, with ln min(t, w) for ln t."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.bandit.arms import BanditAgent, BanditConfig
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class SwUcbAgent(BanditAgent):
    def __init__(self, problem: Problem, rng: Generator, c: float, window: int) -> None:
        super().__init__(problem, rng)
        self.c, self.window = c, window
        self.past_arm = np.zeros((problem.states, window), np.int64)  # a ring for each context
        self.past_reward = np.zeros((problem.states, window))

    def score_arms(self, context: int) -> None:
        """score = mean + c·√(ln min(t, w)) / √n."""
        remembered = min(max(self.t[context], 1.0), self.window)
        self.score_by_count(context, self.c * math.sqrt(math.log(remembered)))

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        laps, slot = divmod(int(self.t[state]), self.window)
        if laps:  # the oldest pull leaves the window
            self.update_mean(state, self.past_arm[state, slot], self.past_reward[state, slot], -1.0)
        self.past_arm[state, slot], self.past_reward[state, slot] = action, reward
        self.update_mean(state, action, reward, 1.0)


class SwUcb(BanditConfig, frozen=True, kw_only=True):
    """UCB that forgets old pulls, for arms that drift."""

    window: Annotated[
        Annotated[int, Meta(ge=2)] | None, doc("Pulls remembered; sqrt(T·ln T), and at least 20 an arm")
    ] = None
    c: Annotated[NonNegative | None, doc("The bonus's scale, in reward; half a reward width")] = None

    def _window(self, problem: Problem) -> int:
        usual = max(round(math.sqrt(problem.episodes * math.log(problem.episodes))), 20 * problem.actions)
        return min(self.window or usual, problem.episodes)

    def table_bytes(self, problem: Problem) -> int:
        return 16 * problem.states * self._window(problem)

    def build(self, problem: Problem, rng: Generator) -> SwUcbAgent:
        c = problem.reward_width / 2 if self.c is None else self.c
        return SwUcbAgent(problem, rng, c, self._window(problem))
