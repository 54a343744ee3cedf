"""ε-greedy on arms, and its two cases without ε: greedy, and greedy from an optimistic start.

Sutton and Barto (2018), sections 2.2 to 2.6.
"""

from typing import Annotated, NamedTuple

from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.bandit.arms import ArmsAgent, BanditConfig, average_in, bandit_unsupported_reason
from gridexplore.agents.choosing import epsilon_greedy_choice, greedy_policy
from gridexplore.agents.config import Preset
from gridexplore.agents.epsilon import Epsilon, EpsilonConfig, constant_epsilon
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import method
from gridexplore.support.options import doc
from gridexplore.world.problem import Problem

StepSize = Annotated[float, Meta(gt=0, le=1)]


class Settings(NamedTuple):
    epsilon: Epsilon
    alpha: float  # 0 for the sample mean


class EpsGreedyAgent(ArmsAgent[Settings]):
    @method
    def begin_episode(self) -> None:
        self.own.epsilon.begin_episode()

    @method
    def act(self, step: int, state: int) -> int:
        return epsilon_greedy_choice(self.estimate[state], self.own.epsilon.current(), self.rng)

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        if self.own.alpha:
            self.tries[state, action] += 1
            self.estimate[state, action] += self.own.alpha * (reward - self.estimate[state, action])
        else:
            average_in(self, state, action, reward)

    def layers(self, step: int) -> Layers:
        return self.common_layers() | {"value": self.estimate, "policy": self.policy()}

    def policy(self) -> Floats:
        return greedy_policy(self.estimate, self.own.epsilon.current())


def _neutral(problem: Problem) -> float:
    low, high = problem.reward_range
    return min(max(0.0, low), high)


class EpsGreedy(EpsilonConfig, frozen=True, kw_only=True):
    """The best arm so far, or with chance ε any arm."""

    alpha: Annotated[StepSize | None, doc("A constant step in place of the sample mean")] = None
    initial: Annotated[float | None, doc("The first estimate; the possible mean nearest to 0")] = None
    preset: Preset = "default"

    def unsupported_reason(self, problem: Problem) -> str | None:
        return bandit_unsupported_reason(problem)

    def build(self, problem: Problem, rng: Generator) -> EpsGreedyAgent:
        settings = Settings(self.build_epsilon(problem), self.alpha or 0.0)
        initial = _neutral(problem) if self.initial is None else self.initial
        return EpsGreedyAgent.blank(problem, rng, settings, initial, float(self.preset == "textbook"))


class Greedy(BanditConfig, frozen=True, kw_only=True):
    """Always the best arm so far."""

    def build(self, problem: Problem, rng: Generator) -> EpsGreedyAgent:
        return EpsGreedy(epsilon=0.0).build(problem, rng)


class Optimistic(BanditConfig, frozen=True, kw_only=True):
    """Greedy from a high first estimate, which a constant step wears down."""

    alpha: Annotated[StepSize, doc("The step; a sample mean would erase the optimism in one pull")] = 0.1
    initial: Annotated[float | None, doc("The first estimate; the highest possible mean")] = None

    def build(self, problem: Problem, rng: Generator) -> EpsGreedyAgent:
        initial = problem.reward_range[1] if self.initial is None else self.initial
        return EpsGreedyAgent.blank(problem, rng, Settings(constant_epsilon(0.0), self.alpha), initial)
