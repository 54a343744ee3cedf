"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002): each arm once, then mean + c·sqrt(ln t / n)."""

import functools
import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator

from gridexplore.agents.bandit.arms import ArmsAgent, BanditConfig, score_by_count
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import jitable, method
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem

_TABULATED_PULLS = 2**16


@jitable
def _root_log(pulls: int) -> float:
    return math.sqrt(math.log(max(pulls, 1)))


@functools.cache
def _root_logs() -> Floats:
    """Looking √(ln t) up saves a tenth of a pull's time, and one table serves every seed."""
    return np.fromiter(map(_root_log, range(_TABULATED_PULLS)), np.float64)


class Width(NamedTuple):
    c: float
    root_logs: Floats


class Ucb1Agent(ArmsAgent[Width]):
    @method
    def score_arms(self, context: int) -> None:
        (c, table), pulls = self.own, max(int(self.pulls[context]), 0)
        score_by_count(self, context, c * (table[pulls] if pulls < len(table) else _root_log(pulls)))


class Ucb1(BanditConfig, frozen=True, kw_only=True):
    """The arm with the highest bound, which widens slowly while an arm is left alone."""

    c: Annotated[NonNegative | None, doc("The bonus's scale, in reward; √2 reward widths")] = None

    def build(self, problem: Problem, rng: Generator) -> Ucb1Agent:
        c = math.sqrt(2) * problem.reward_width if self.c is None else self.c
        return Ucb1Agent.blank(problem, rng, Width(c, _root_logs()))
