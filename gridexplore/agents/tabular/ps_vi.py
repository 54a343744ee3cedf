"""Posterior sampling VI: value iteration with Gaussian noise on Q, drawn before each episode.

It is the tabular form of RLSVI (Osband, Van Roy and Wen 2016). The printed noise has variance c/(1 + n) for
each step, state and action. The default draws one Z for each pair, gives an untried pair its hope, and
scales the noise like UCB-VI's bonus:

    Z·√c·((hope - estimate)·k/(n + k) + sqrt(Var[r + V′]·(1 + L)/8n)).
"""

import math
from typing import Annotated, NamedTuple

from numpy.random import Generator

from gridexplore.agents.protocol import Layers
from gridexplore.agents.recipe import Preset, Recipe
from gridexplore.agents.tabular.counts import blank_counts
from gridexplore.agents.tabular.planner import Planner, imagined_tries, neglect, planner_bytes
from gridexplore.jit import method
from gridexplore.options import NonNegative, doc
from gridexplore.world.problem import Problem


class Noise(NamedTuple):
    deviation: float
    textbook: bool


class PsViAgent(Planner[Noise]):
    @method
    def make_plan(self, first_step: int) -> None:
        plan, tries, randomness = self.plan, self.model.tries, self.model.randomness()
        for stage in range(len(tries)):
            for pair in range(tries.shape[1]):
                n = tries[stage, pair]
                if self.own.textbook:
                    plan.offset[stage, pair] = (
                        self.own.deviation * self.rng.standard_normal() / math.sqrt(1 + n)
                    )
                elif n == 0:
                    plan.pull[stage, pair] = 1.0
                else:
                    draw = self.own.deviation * self.rng.standard_normal()
                    neglected = neglect(self.episode[0], tries.shape[1], n)
                    imagined = imagined_tries(randomness, neglected)
                    plan.pull[stage, pair] = draw * imagined / (n + imagined)
                    plan.spread[stage, pair] = draw * math.sqrt((1 + neglected) / (8 * n))
        self.model.solve(plan, first_step)

    def layers(self, step: int) -> Layers:
        return self.layers_with("noise", step)


class PsVi(Recipe, frozen=True, kw_only=True):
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
