"""Schedules for ε, shared by every ε-greedy agent. Time t is counted in episodes, from 0."""

import math
from typing import Annotated, Literal

from msgspec import Meta

from gridexplore.agents.config import AgentConfig
from gridexplore.support.options import Positive, Probability, doc
from gridexplore.world.problem import Problem


class Epsilon:
    """ε is 1 for `warmup` episodes, and then falls in a line to `final` over `decay` more.

    If c is given, ε = min(1, c/(t + 1)) instead. One class serves both, so that an agent compiles once.
    """

    def __init__(self, final: float, warmup: int = 0, decay: int = 0, c: float = 0.0) -> None:
        self.final, self.warmup, self.decay, self.c = float(final), warmup, decay, float(c)
        self.t = 0
        self.value = 1.0 if decay or c else self.final

    def begin_episode(self) -> None:
        t = self.t
        if self.c > 0:
            self.value = min(1.0, self.c / (t + 1))
        elif t >= self.warmup + self.decay:
            self.value = self.final
        elif t >= self.warmup:
            self.value = 1 - (1 - self.final) * (t - self.warmup) / self.decay
        self.t += 1

    def current(self) -> float:
        return self.value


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

    def unused_options(self) -> dict[str, str]:
        users = {
            "epsilon": ("constant", "linear"),
            "warmup": ("linear",),
            "decay": ("linear",),
            "c": ("inverse",),
        }
        return {
            option: f"with schedule={' or '.join(schedules)}"
            for option, schedules in users.items()
            if self.schedule not in schedules
        }

    def build_epsilon(self, problem: Problem) -> Epsilon:
        episodes, actions = problem.episodes, problem.actions
        match self.schedule:
            case "constant":
                return Epsilon(self.epsilon)
            case "theorem":
                return Epsilon(min(1.0, (actions * math.log(episodes * actions) / episodes) ** (1 / 3)))
            case "linear":
                return Epsilon(self.epsilon, self.warmup, self.decay or max(1, episodes // 5))
            case "inverse":
                return Epsilon(0.0, c=self.c or 5.0 * actions)
