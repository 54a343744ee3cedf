"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002): each arm once, then mean + c·sqrt(ln t / n)."""

import math
from typing import Annotated

from numpy.random import Generator

from gridexplore.agents.bandit.arms import ArmsAgent, BanditRecipe, score_by_count
from gridexplore.jit import method
from gridexplore.options import NonNegative, doc
from gridexplore.world.problem import Problem


class Ucb1Agent(ArmsAgent[float]):
    @method
    def score_arms(self, context: int) -> None:
        score_by_count(self, context, self.own * math.sqrt(math.log(max(self.pulls[context], 1.0))))


class Ucb1(BanditRecipe, frozen=True, kw_only=True):
    """The arm with the highest bound, which widens slowly while an arm is left alone."""

    c: Annotated[NonNegative | None, doc("The bonus's scale, in reward; √2 reward widths")] = None

    def build(self, problem: Problem, rng: Generator) -> Ucb1Agent:
        return Ucb1Agent.blank(
            problem, rng, math.sqrt(2) * problem.reward_width if self.c is None else self.c
        )
