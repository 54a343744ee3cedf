"""Posterior sampling VI: value iteration with Gaussian noise in place of UCB-VI's bonus.

It is the tabular form of RLSVI (Osband, Van Roy and Wen 2016). Before each episode, from the last step h
to the first:

    Q_h(s, a) ~ N(r̂(s, a) + (P̂·V_{h+1})(s, a),  c / (1 + n))
    V_h(s) = max_a Q_h(s, a)

This file has Q, in its printed form and in its default form. planner.py has the counts, r̂, P̂, the loop
over h, V and the greedy action. In the code, `s` is not the state but the *statistics* of one state and
action: `s.mean` is r̂ + P̂·V_{h+1}, and `s.n` counts its tries. The step h is counted from 0.
"""

import math
from typing import Annotated

from numpy.random import Generator

from gridexplore.agents.config import AgentConfig, Preset
from gridexplore.agents.stats import Stats
from gridexplore.agents.tabular.bonuses import moss_log_term, prior_count
from gridexplore.agents.tabular.engine.sparse_model import sparse_model_bytes
from gridexplore.agents.tabular.engine.tables import ReturnBounds, plan_bytes
from gridexplore.agents.tabular.planner import Planner, pooled_model, printed_model, slight_discount
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class PrintedPsViAgent(Planner):
    """The form printed in textbooks (`preset=textbook`): a fresh, unclipped draw for every h, s and a."""

    exploration_layer = "noise"

    def __init__(self, problem: Problem, rng: Generator, c: float) -> None:
        super().__init__(
            problem, rng, printed_model(problem), gamma=1.0, bounds=ReturnBounds.printed(problem)
        )
        self.c = c

    def q_value(self, s: Stats) -> float:
        """Q ~ N(r̂ + P̂·V′, c / (1 + n)), with the deviation scaled by the width of the rewards' range."""
        return s.mean + s.reward_width * math.sqrt(self.c / (1 + s.n)) * self.rng.standard_normal()


class PsViAgent(Planner):
    """The default: one draw Z ~ N(0, c) for each pair, shared by all the steps so that they pull one way.

        Q = r̂ + γ·P̂·V′ + Z·(k/(n + k)·(v_max - mean) + √((variance + σ²/n)·(1 + L) / (8·n)))

    Z multiplies a width like that of UCB-VI's default bonus, and σ is any known noise on rewards. L grows while
    a pair is left untried. k is a count of imagined tries, which is larger the more random the level has been.
    """

    exploration_layer = "noise"

    def __init__(self, problem: Problem, rng: Generator, c: float) -> None:
        model, gamma = pooled_model(problem), slight_discount(problem)
        super().__init__(problem, rng, model, gamma, ReturnBounds.of(problem))
        self.c = c

    def weights(self, s: Stats) -> tuple[float, float]:
        """Called once a plan for each pair with n > 0. `q_value` then finds the two numbers in `s.weights`."""
        z = math.sqrt(self.c) * self.rng.standard_normal()
        log_term = moss_log_term(s.episode + 1, s.unknowns, s.n)
        k = prior_count(s.randomness, log_term, s.n)
        variance = s.variance + s.noise**2 / s.n  # or one wild reward would pass for a sure one
        return z * k / (s.n + k), z * math.sqrt(variance * (1 + log_term) / (8 * s.n))

    def q_value(self, s: Stats) -> float:
        """An untried pair is worth v_max, the highest possible return. Others are clipped to what is possible."""
        prior_weight, offset = s.weights
        q = s.mean + prior_weight * (s.v_max - s.mean) + offset
        return s.v_max if s.n == 0 else min(max(q, s.v_min), s.v_max)


class PsVi(AgentConfig, frozen=True, kw_only=True):
    """Plans before each episode with noise on its values, more where it knows less."""

    c: Annotated[NonNegative, doc("Multiplies the noise's variance")] = 1.0
    preset: Preset = "default"

    def table_bytes(self, problem: Problem) -> int:
        stages = problem.horizon if self.preset == "textbook" else 1
        return plan_bytes(problem) + sparse_model_bytes(problem, stages)

    def build(self, problem: Problem, rng: Generator) -> Planner:
        return (PrintedPsViAgent if self.preset == "textbook" else PsViAgent)(problem, rng, self.c)
