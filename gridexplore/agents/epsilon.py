"""Schedules for ε, shared by every ε-greedy agent. Time is counted in episodes."""

import math
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta

from gridexplore.agents.config import AgentConfig
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import method
from gridexplore.support.options import Positive, Probability, doc
from gridexplore.world.problem import Problem


class Epsilon(NamedTuple):
    """ε after t episodes: 1 for t < `warmup`, then a line down to `final`; or `inverse` / (t + 1) if set."""

    now: Floats  # (episodes begun, ε)
    final: float
    warmup: int
    decay: int
    inverse: float

    @method
    def begin_episode(self) -> None:
        episode = self.now[0]
        if self.inverse > 0:
            self.now[1] = min(1.0, self.inverse / (episode + 1))
        elif episode >= self.warmup + self.decay:
            self.now[1] = self.final
        elif episode >= self.warmup:
            self.now[1] = 1 - (1 - self.final) * (episode - self.warmup) / self.decay
        self.now[0] += 1

    @method
    def current(self) -> float:
        epsilon: float = self.now[1]
        return epsilon


def constant_epsilon(epsilon: float) -> Epsilon:
    return Epsilon(np.array([0.0, epsilon]), epsilon, 0, 0, 0.0)


class EpsilonConfig(AgentConfig, frozen=True, kw_only=True):
    epsilon: Annotated[Probability, doc("The chance of a random action; a linear schedule ends at it")] = 0.1
    schedule: Annotated[
        Literal["constant", "linear", "inverse", "theorem"],
        doc("How ε changes: not at all, down from 1, as c/t, or fixed at (A·ln(T·A)/T)^⅓"),
    ] = "constant"
    warmup: Annotated[int, Meta(ge=0), doc("linear: episodes of wholly random play at first")] = 0
    decay: Annotated[
        Annotated[int, Meta(ge=1)] | None, doc("linear: episodes over which ε falls; a fifth of the run")
    ] = None
    c: Annotated[Positive | None, doc("inverse: ε is c/t in episode t; five per action")] = None

    def build_epsilon(self, problem: Problem) -> Epsilon:
        episodes, actions = problem.episodes, problem.actions
        match self.schedule:
            case "constant":
                return constant_epsilon(self.epsilon)
            case "theorem":
                return constant_epsilon(
                    min(1.0, (actions * math.log(episodes * actions) / episodes) ** (1 / 3))
                )
            case "linear":
                decay = self.decay or max(1, episodes // 5)
                return Epsilon(np.array([0.0, 1.0]), self.epsilon, self.warmup, decay, 0.0)
            case "inverse":
                return Epsilon(np.array([0.0, 1.0]), 0.0, 0, 0, self.c or 5.0 * actions)

    def __post_init__(self) -> None:
        for option, schedule in (("warmup", "linear"), ("decay", "linear"), ("c", "inverse")):
            if getattr(self, option) and self.schedule != schedule:
                raise ValueError(f"{option} only applies with schedule={schedule}")
