"""UCB with a fixed confidence level: score = mean + C·sqrt(ln(T·A/δ) / n), by Hoeffding's inequality."""

import math
from typing import Annotated

from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.bandit.arms import ArmsAgent, BanditConfig, score_by_count
from gridexplore.agents.config import Preset
from gridexplore.support.jit import method
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class UcbAgent(ArmsAgent[float]):
    @method
    def score_arms(self, context: int) -> None:
        score_by_count(self, context, self.own)


class Ucb(BanditConfig, frozen=True, kw_only=True):
    """The arm with the highest bound that holds for the whole run."""

    c: Annotated[NonNegative | None, doc("C, in reward widths; 0.5, or 2 in the textbook")] = None
    delta: Annotated[float, Meta(gt=0, lt=1), doc("δ, the chance that a bound may fail")] = 0.05
    preset: Preset = "default"

    def build(self, problem: Problem, rng: Generator) -> UcbAgent:
        textbook = self.preset == "textbook"
        c = self.c if self.c is not None else 2.0 if textbook else 0.5
        beta = c * problem.reward_width * math.sqrt(math.log(problem.episodes * problem.actions / self.delta))
        return UcbAgent.blank(problem, rng, beta, prior_tries=float(textbook))
