"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002): each arm once, then the highest mean + c·√(ln t / n)."""

import math
from typing import Annotated

from numpy.random import Generator

from gridexplore.agents.bandit.arms import BanditAgent, BanditConfig, root_log, root_log_table
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class Ucb1Agent(BanditAgent):
    def __init__(self, problem: Problem, rng: Generator, c: float) -> None:
        super().__init__(problem, rng)
        self.c, self.root_logs = c, root_log_table()

    def score_arms(self, context: int) -> None:
        """score = mean + c·√(ln t) / √n."""
        self.score_by_count(context, self.c * root_log(int(self.t[context]), self.root_logs))


class Ucb1(BanditConfig, frozen=True, kw_only=True):
    """The arm with the highest bound, which widens slowly while an arm is left alone."""

    c: Annotated[NonNegative | None, doc("The bonus's scale, in reward; √2 reward widths")] = None

    def build(self, problem: Problem, rng: Generator) -> Ucb1Agent:
        return Ucb1Agent(problem, rng, math.sqrt(2) * problem.reward_width if self.c is None else self.c)
