"""Posterior sampling VI: value iteration with Gaussian noise on Q, drawn before each episode.

It is the tabular form of RLSVI (Osband, Van Roy and Wen 2016). The printed noise has variance c/(1 + n) for
each step, state and action. The default draws one Z for each pair, gives an untried pair its hope, and
scales the noise like UCB-VI's bonus:

    Z·√c·((hope - estimate)·k/(n + k) + sqrt(Var[r + V′]·(1 + L)/8n)).
"""

import math
from typing import Annotated, NamedTuple

from numpy.random import Generator

from gridexplore.agents.config import AgentConfig, Preset
from gridexplore.agents.protocol import Layers
from gridexplore.agents.tabular.counts import blank_counts
from gridexplore.agents.tabular.planner import Planner, imagined_tries, neglect, planner_bytes
from gridexplore.support.jit import method
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class Noise(NamedTuple):
    deviation: float
    textbook: bool


class PsViAgent(Planner[Noise]):
    @method
    def begin_episode(self) -> None:
        self.episode[0] += 1
        plan, tries, (deviation, textbook) = self.plan, self.model.tries, self.own
        if textbook:
            for stage in range(len(tries)):
                for pair in range(tries.shape[1]):
                    plan.offset[stage, pair] = (
                        deviation * self.rng.standard_normal() / math.sqrt(1 + tries[stage, pair])
                    )
        else:
            pull, offset, randomness = plan.pull[0], plan.offset[0], self.model.randomness()
            self.model.variances(plan.v[1], offset)
            for pair in range(len(pull)):
                n, pull[pair] = tries[0, pair], 1.0
                if n:
                    draw, neglected = (
                        deviation * self.rng.standard_normal(),
                        neglect(self.episode[0], len(pull), n),
                    )
                    imagined = imagined_tries(randomness, neglected, n)
                    pull[pair] = draw * imagined / (n + imagined)
                    offset[pair] = draw * math.sqrt(offset[pair] * (1 + neglected) / (8 * n))
        self.model.solve(plan, 0)

    def layers(self, step: int) -> Layers:
        return self.layers_with("noise", step)


class PsVi(AgentConfig, frozen=True, kw_only=True):
    """Plans before each episode with noise on its values, more where it knows less."""

    c: Annotated[NonNegative, doc("Multiplies the noise's variance")] = 1.0
    preset: Preset = "default"

    def table_bytes(self, problem: Problem) -> int:
        return planner_bytes(problem, self.preset == "textbook")

    def build(self, problem: Problem, rng: Generator) -> PsViAgent:
        textbook = self.preset == "textbook"
        noise = Noise(math.sqrt(self.c) * (problem.reward_width if textbook else 1.0), textbook)
        agent = PsViAgent.blank(problem, rng, blank_counts(problem, textbook), noise, textbook)
        if textbook:  # as printed, a sampled value is not clipped
            agent.plan.floor[:], agent.plan.ceiling[:] = -1e300, 1e300
        return agent
