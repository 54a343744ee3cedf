"""UCB-VI that plans again inside the episode, whenever a pair's count reaches 1, 2, 4, ...

One plan can lead only to the nearest untried action, and is out of date once that has been tried.
Waiting for a count to double keeps the extra plans to S·A·log₂(steps) in all.
"""

from numpy.random import Generator

from gridexplore.agents.tabular.engine.sparse_model import sparse_model_bytes
from gridexplore.agents.tabular.engine.tables import plan_bytes
from gridexplore.agents.tabular.planner import pooled_model
from gridexplore.agents.tabular.ucb_vi import BonusConfig, UcbViAgent
from gridexplore.world.problem import Problem


class ReplanningAgent(UcbViAgent):
    is_outdated = True

    def begin_episode(self) -> None:
        self.episode += 1
        self.is_outdated = True

    def act(self, step: int, state: int) -> int:
        if self.is_outdated:
            self.value_iteration(self.model, step)
            self.is_outdated = False
        return self.greedy_action(step, state)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        pair = self.pair(state, action)
        self.model.record(0, pair, reward, self.end_state if terminated else next_state)
        n = int(self.model.n[0, pair])
        self.is_outdated = n & (n - 1) == 0  # a power of two

    def policy(self) -> None:
        """It has no policy that holds for a whole episode."""


class UcbViReplan(BonusConfig, frozen=True, kw_only=True):
    """UCB-VI that changes its plan as soon as it has learned something."""

    def table_bytes(self, problem: Problem) -> int:
        return plan_bytes(problem) + sparse_model_bytes(problem, stages=1)

    def build(self, problem: Problem, rng: Generator) -> ReplanningAgent:
        return ReplanningAgent(problem, rng, pooled_model(problem), *self.scaled_bonus())
