"""PSRL (Osband, Russo and Van Roy 2013): draw a model from the posterior, and plan in it for one episode.

Each pair's successors are Dirichlet, with the prior's mass on one unknown state that is as good as can be.
That keeps the model as sparse as the data. The mass grows by a factor of 1 + L, with L the pair's neglect.
Mean rewards are Gaussian about their sample means.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.config import AgentConfig
from gridexplore.agents.protocol import Layers
from gridexplore.agents.tabular.counts import CountModel, blank_counts
from gridexplore.agents.tabular.planner import Planner, neglect, planner_bytes
from gridexplore.support.jit import jitable, method
from gridexplore.support.options import Positive, doc
from gridexplore.world.problem import Problem


class Posterior(NamedTuple):
    sample: CountModel  # the learned model's arrays, but for chances and mean rewards of its own
    prior: float
    weight: float


@jitable
def draw_successors(sample: CountModel, pair: int, prior: float, weight: float, rng: Generator) -> float:
    """Draw a tried pair's chances among its known successors, and give the unknown state's share.

    Only the prior's gamma draw can underflow, and it is never alone, so the chances are always finite.
    """
    known = 0.0
    for slot in range(sample.filled[-1]):
        arrivals = sample.arrivals[0, slot, pair]
        sample.chance[0, slot, pair] = rng.standard_gamma(weight * arrivals) if arrivals else 0.0
        known += sample.chance[0, slot, pair]
    sample.set_chances(0, pair, sample.chance, known)
    unknown = rng.standard_gamma(prior)
    return unknown / (known + unknown)


class PsrlAgent(Planner[Posterior]):
    @method
    def begin_episode(self) -> None:
        self.episode[0] += 1
        plan, sample, weight = self.plan, self.own.sample, self.own.weight
        for pair in range(sample.tries.shape[1]):
            n = sample.tries[0, pair]
            if n == 0:
                plan.pull[0, pair] = 1.0
                continue
            prior = self.own.prior * (1 + neglect(self.episode[0], sample.tries.shape[1], n))
            plan.pull[0, pair] = draw_successors(sample, pair, prior, weight, self.rng)
            if sample.scatter[0, pair] > 0:
                plan.offset[0, pair] = (
                    math.sqrt(sample.scatter[0, pair] / weight) / n * self.rng.standard_normal()
                )
        sample.solve(plan, 0)

    def layers(self, step: int) -> Layers:
        return self.layers_with("noise", step)


class Psrl(AgentConfig, frozen=True, kw_only=True):
    """Draws a whole world from its posterior before each episode, and acts as if that were true."""

    prior: Annotated[Positive, doc("The Dirichlet mass on the unknown state")] = 0.15
    weight: Annotated[float, Meta(ge=1), doc("The mass of one observation; 1 is exact Bayes")] = 2.0

    def table_bytes(self, problem: Problem) -> int:
        return planner_bytes(problem, textbook=False)

    def build(self, problem: Problem, rng: Generator) -> PsrlAgent:
        model = blank_counts(problem, textbook=False)
        sample = model._replace(chance=np.zeros_like(model.chance), mean_reward=np.zeros_like(model.tries))
        return PsrlAgent.blank(problem, rng, model, Posterior(sample, self.prior, self.weight))
