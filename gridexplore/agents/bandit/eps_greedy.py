"""ε-greedy on arms, and its two cases without ε: greedy, and greedy from an optimistic start.

Sutton and Barto (2018), sections 2.2 to 2.6.
"""

from typing import Annotated

from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.bandit.arms import BanditAgent, BanditConfig, nearest_to_zero, not_a_bandit
from gridexplore.agents.choosing import epsilon_greedy_choice, greedy_policy
from gridexplore.agents.config import Preset
from gridexplore.agents.epsilon import Epsilon, EpsilonConfig
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.support.options import doc
from gridexplore.world.problem import Problem

StepSize = Annotated[float, Meta(gt=0, le=1)]


class EpsGreedyAgent(BanditAgent):
    def __init__(
        self,
        problem: Problem,
        rng: Generator,
        epsilon: Epsilon,
        initial: float,
        alpha: float = 0.0,
        prior_count: float = 0.0,
    ) -> None:
        """With a step α of 0, each estimate is the sample mean."""
        super().__init__(problem, rng, initial, prior_count)
        self.epsilon, self.alpha = epsilon, alpha

    def begin_episode(self) -> None:
        self.epsilon.begin_episode()

    def act(self, step: int, state: int) -> int:
        return epsilon_greedy_choice(self.mean[state], self.epsilon.current(), self.rng)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        if self.alpha:
            self.n[state, action] += 1
            self.mean[state, action] += self.alpha * (reward - self.mean[state, action])
        else:
            self.update_mean(state, action, reward, 1.0)

    def layers(self, step: int) -> Layers:
        return self.common_layers() | {"value": self.mean, "policy": self.policy()}

    def policy(self) -> Floats:
        return greedy_policy(self.mean, self.epsilon.current())


class EpsGreedy(EpsilonConfig, frozen=True, kw_only=True):
    """The best arm so far, or with chance ε any arm."""

    alpha: Annotated[StepSize | None, doc("A constant step in place of the sample mean")] = None
    initial: Annotated[float | None, doc("The first estimate; the possible mean nearest to 0")] = None
    preset: Preset = "default"

    def unused_options(self) -> dict[str, str]:
        return super().unused_options() | (
            {"alpha": "with preset=default"} if self.preset == "textbook" else {}
        )

    def unsupported_reason(self, problem: Problem) -> str | None:
        return not_a_bandit(problem)

    def build(self, problem: Problem, rng: Generator) -> EpsGreedyAgent:
        initial = nearest_to_zero(problem) if self.initial is None else self.initial
        prior_count = 1.0 if self.preset == "textbook" else 0.0  # the printed mean divides by 1 + n
        return EpsGreedyAgent(
            problem, rng, self.build_epsilon(problem), initial, self.alpha or 0.0, prior_count
        )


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
        return EpsGreedyAgent(problem, rng, Epsilon(0.0), initial, self.alpha)
