"""UCB with a fixed confidence level: pull the arm with the highest mean + c·b.

By Hoeffding's inequality, b = √(ln(T·A/δ) / n) bounds every arm's mean for the whole run, with chance 1 - δ.
"""

import math
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator

from gridexplore.agents.bandit.arms import BanditAgent, BanditConfig
from gridexplore.agents.bonus_hook import Bonus, create_bonus, require_bonus_name
from gridexplore.agents.config import USUAL_DELTA, Delta, Hook, Preset
from gridexplore.agents.stats import RunFacts, Stats, StepFacts, gather_stats
from gridexplore.agents.tabular.bonuses import BONUSES
from gridexplore.agents.user.code import UserCode
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


def confidence_bound(s: Stats) -> float:
    """b = w·√(ln(T·A/δ) / n), for rewards of width w."""
    return s.reward_width * math.sqrt(math.log(float(s.episodes) * s.actions / s.delta) / s.n)


class PrintedUcbAgent(BanditAgent):
    """`preset=textbook`. Its counts start at 1, so that the mean is the total reward over 1 + n."""

    def __init__(self, problem: Problem, rng: Generator, c: float, delta: float) -> None:
        super().__init__(problem, rng, prior_count=1.0)
        self.scale = (
            c * problem.reward_width * math.sqrt(math.log(problem.episodes * problem.actions / delta))
        )

    def score_arms(self, context: int) -> None:
        self.score_by_count(context, self.scale)


class UcbAgent(BanditAgent):
    """The default. It tries each arm once, and its bonus is any function of an arm's `Stats`."""

    def __init__(self, problem: Problem, rng: Generator, c: float, delta: float, bonus: Bonus) -> None:
        super().__init__(problem, rng)
        self.c, self.bonus, self.episode = c, bonus, -1
        self.facts = RunFacts.of(problem, self.n.size, delta)
        self.v_min, self.v_max = map(float, problem.reward_range)
        self.scatter = np.zeros_like(self.n)  # summed squares of rewards about their mean
        self.second_pulls = self.second_pulls_differed = 0

    def begin_episode(self) -> None:
        self.episode += 1

    def score_arms(self, context: int) -> None:
        for arm in range(self.arms):
            score = math.inf
            if self.n[context, arm] > 0:
                s = self.stats(context, arm, self.bonus.weights(self.stats(context, arm, (0.0, 0.0))))
                score = s.mean + self.c * self.bonus.of(s)
            self.score[context, arm] = score
        self.bonus.check(self.score[context])

    def stats(self, context: int, arm: int, weights: tuple[float, float]) -> Stats:
        n, randomness = self.n[context, arm], self.second_pulls_differed / (self.second_pulls + 1)
        step = StepFacts(0, self.episode, self.v_min, self.v_max, randomness)
        mean, variance = self.mean[context, arm], self.scatter[context, arm] / n
        return gather_stats(n, mean, variance, context, arm, weights, step, self.facts)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        surprise = reward - self.mean[state, action]
        self.update_mean(state, action, reward, 1.0)
        self.scatter[state, action] += max(surprise * (reward - self.mean[state, action]), 0.0)
        if self.n[state, action] == 2:
            self.second_pulls += 1
            self.second_pulls_differed += surprise != 0


class Ucb(BanditConfig, frozen=True, kw_only=True):
    """The arm with the highest bound that holds for the whole run."""

    hook: ClassVar[str] = "bonus"

    bonus: Annotated[Hook, doc("In place of that bound: one of ucb-vi's bonuses, or FILE.py::name")] = None
    c: Annotated[NonNegative | None, doc("Multiplies the bonus: 0.5, 2 in the textbook, 1 for others")] = None
    delta: Annotated[Delta, doc("δ, the chance that a bound may fail")] = USUAL_DELTA
    preset: Preset = "default"

    def check(self) -> None:
        if self.bonus != "auto":
            require_bonus_name(self.bonus, BONUSES)

    def unused_options(self) -> dict[str, str]:
        if self.preset == "textbook":
            return {"bonus": "with preset=default"}
        return {"delta": "with the usual bonus or your own"} if str(self.bonus).lower() in BONUSES else {}

    def build(self, problem: Problem, rng: Generator) -> BanditAgent:
        if self.preset == "textbook":
            return PrintedUcbAgent(problem, rng, 2.0 if self.c is None else self.c, self.delta)
        if self.bonus in (None, "auto"):
            bonus, c = create_bonus(confidence_bound), 0.5
        else:
            source = self.bonus if isinstance(self.bonus, UserCode) else BONUSES[self.bonus.lower()][0]
            bonus, c = create_bonus(source), 1.0
        return UcbAgent(problem, rng, c if self.c is None else self.c, self.delta, bonus)
