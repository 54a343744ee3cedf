"""UCB-VI that plans again inside the episode, whenever a pair's count reaches 1, 2, 4, ...

One plan can chase only the nearest untried action, and is stale once that is tried. Doubling keeps the
extra plans to S·A·log₂(steps) in all.
"""

from typing import Annotated

from numpy.random import Generator

from gridexplore.agents.config import AgentConfig
from gridexplore.agents.tabular.planner import planner_bytes, record_step
from gridexplore.agents.tabular.ucb_vi import UcbVi, UcbViAgent, set_bonuses
from gridexplore.support.jit import method
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class ReplanningAgent(UcbViAgent):
    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        tries = int(record_step(self, step, state, action, reward, self.states if ended else next_state))
        if not ended and tries & (tries - 1) == 0:
            set_bonuses(self.plan, self.model, self.episode[0], self.own)
            self.model.solve(self.plan, step + 1)

    def policy(self) -> None:
        return None


class UcbViReplan(AgentConfig, frozen=True, kw_only=True):
    """UCB-VI that changes its plan as soon as it has learned something."""

    c: Annotated[NonNegative, doc("Multiplies the bonus")] = 1.0

    def table_bytes(self, problem: Problem) -> int:
        return planner_bytes(problem, textbook=False)

    def build(self, problem: Problem, rng: Generator) -> ReplanningAgent:
        return ReplanningAgent(*UcbVi(c=self.c).build(problem, rng))
