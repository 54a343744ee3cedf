"""PSRL (Osband, Russo and Van Roy 2013): draw a model from the posterior, and plan in it for one episode.

    P(· | s, a) ~ Dirichlet(weight·n(s, a, s′) for each s′ seen,  α for one unknown state)
    r(s, a) ~ N(the mean reward, its variance / (weight·n))

The unknown state is as good as can be, and keeps the model as sparse as the data. Its mass α is
`prior`·(1 + L), with the L of bonuses.py, so that no pair is given up for good.
"""

import copy
import math
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.config import AgentConfig
from gridexplore.agents.stats import Stats
from gridexplore.agents.tabular.bonuses import moss_log_term
from gridexplore.agents.tabular.engine.sparse_model import sparse_model_bytes
from gridexplore.agents.tabular.engine.tables import ReturnBounds, plan_bytes
from gridexplore.agents.tabular.planner import Planner, pooled_model, slight_discount
from gridexplore.support.options import Positive, doc
from gridexplore.world.problem import Problem


class PsrlAgent(Planner):
    exploration_layer = "noise"

    def __init__(self, problem: Problem, rng: Generator, prior: float, weight: float) -> None:
        model = pooled_model(problem)
        super().__init__(problem, rng, model, slight_discount(problem), ReturnBounds.of(problem))
        self.prior, self.weight = prior, weight
        self.sample = copy.copy(model)  # it shares the counts, and has its own r̂ and P̂ to hold each draw
        self.sample.r_hat, self.sample.p_hat = np.zeros_like(model.r_hat), np.zeros_like(model.p_hat)

    def begin_episode(self) -> None:
        self.episode += 1
        self.value_iteration(self.sample, 0)

    def weights(self, s: Stats) -> tuple[float, float]:
        """Draw one tried pair's part of the model. Give the unknown state's chance, and the reward's noise."""
        pair = self.pair(s.state, s.action)
        known = self.draw_successors(pair)
        unknown = self.rng.standard_gamma(self.prior * (1 + moss_log_term(s.episode + 1, s.unknowns, s.n)))
        scatter = self.sample.r_scatter[0, pair] + s.noise**2  # or one wild reward would pass for a sure one
        noise = math.sqrt(scatter / self.weight) / s.n * self.rng.standard_normal() if scatter > 0 else 0.0
        return unknown / (known + unknown), noise

    def draw_successors(self, pair: int) -> float:
        """A Dirichlet draw is a Gamma draw for each outcome, divided by their sum. This gives that sum."""
        sample, total = self.sample, 0.0
        for slot in range(sample.slots_in_use()):
            arrivals = sample.n_next[0, slot, pair]
            sample.p_hat[0, slot, pair] = self.rng.standard_gamma(self.weight * arrivals) if arrivals else 0.0
            total += sample.p_hat[0, slot, pair]
        sample.r_hat[0, pair] = 0.0
        for slot in range(sample.slots_in_use()):
            sample.p_hat[0, slot, pair] = p = sample.p_hat[0, slot, pair] / total
            sample.r_hat[0, pair] += p * sample.r_next[0, slot, pair]
        return total

    def q_value(self, s: Stats) -> float:
        p_unknown, reward_noise = s.weights
        q = (1 - p_unknown) * s.mean + p_unknown * s.v_max + reward_noise
        return s.v_max if s.n == 0 else min(max(q, s.v_min), s.v_max)


class Psrl(AgentConfig, frozen=True, kw_only=True):
    """Draws a whole world from its posterior before each episode, and acts as if that were true."""

    prior: Annotated[Positive, doc("The Dirichlet mass on the unknown state")] = 0.15
    weight: Annotated[float, Meta(ge=1), doc("The mass of one observation; 1 is exact Bayes")] = 2.0

    def table_bytes(self, problem: Problem) -> int:
        return plan_bytes(problem) + sparse_model_bytes(problem, stages=1)

    def build(self, problem: Problem, rng: Generator) -> PsrlAgent:
        return PsrlAgent(problem, rng, self.prior, self.weight)
