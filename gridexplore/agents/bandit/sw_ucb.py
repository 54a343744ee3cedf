"""Sliding-window UCB (Garivier and Moulines 2011): UCB1 on the last w pulls, with ln min(t, w) for ln t."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.bandit.arms import ArmsAgent, BanditConfig, average_in, score_by_count
from gridexplore.support.arrays import Floats, Ints
from gridexplore.support.jit import method
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class Window(NamedTuple):
    arm: Ints  # [context, slot], a ring
    reward: Floats
    c: float


class SwUcbAgent(ArmsAgent[Window]):
    @method
    def score_arms(self, context: int) -> None:
        remembered = min(max(self.pulls[context], 1.0), self.own.arm.shape[1])
        score_by_count(self, context, self.own.c * math.sqrt(math.log(remembered)))

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        laps, slot = divmod(int(self.pulls[state]), self.own.arm.shape[1])
        if laps:
            average_in(self, state, self.own.arm[state, slot], self.own.reward[state, slot], -1.0)
        self.own.arm[state, slot], self.own.reward[state, slot] = action, reward
        average_in(self, state, action, reward)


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
        shape = problem.states, self._window(problem)
        c = problem.reward_width / 2 if self.c is None else self.c
        return SwUcbAgent.blank(problem, rng, Window(np.zeros(shape, np.int64), np.zeros(shape), c))
