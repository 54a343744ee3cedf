"""A plan's tables, and the `Stats` that are read from them.

Pairs are numbered action·S + state, so that each loop runs over neighbouring memory. A stage is a step
if the model counts steps apart, and otherwise always 0.
"""

import math
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import greedy_policy, largest
from gridexplore.agents.config import USUAL_DELTA
from gridexplore.agents.protocol import Layers
from gridexplore.agents.stats import RunFacts, Stats, StepFacts, gather_stats
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import specialise
from gridexplore.world.problem import Problem


class Model(Protocol):
    n: Floats  # [stage, pair]: how many tries each estimate rests on
    unknowns: int

    def record(self, h: int, pair: int, reward: float, next_state: int) -> None: ...

    def estimate(self, h: int, v_next: Floats, gamma: float, out: Floats) -> None:
        """Each pair's mean of r + γ·V(s′)."""

    def variance(self, stage: int, v_next: Floats, gamma: float, mean: Floats, out: Floats) -> None: ...

    def randomness(self) -> float: ...


class ReturnBounds(NamedTuple):
    """Limits on the return from each step on."""

    floor: Floats
    ceiling: Floats
    best_ongoing: float = math.inf  # the most that a step pays, if the episode goes on
    best_ending: float = math.inf  # and if it ends

    @classmethod
    def of(cls, problem: Problem) -> Self:
        ongoing, ending, pickups, *_ = problem.bounds
        best = float(ongoing[1] + pickups), float(ending[1]) if ending else -math.inf
        return cls(problem.return_floor(), problem.return_ceiling(), *best)

    @classmethod
    def printed(cls, problem: Problem) -> Self:
        """[0, H - h], widened where rewards leave [0, 1]."""
        steps_left, (low, high) = np.arange(problem.horizon, 0, -1.0), problem.reward_range
        return cls(min(low, 0.0) * steps_left, max(high, 1.0) * steps_left)


class PlanTables:
    exploration_layer = "bonus"  # the name of what the method adds to its estimates
    reads_variance = False  # whether `q_value` does

    def __init__(
        self,
        problem: Problem,
        rng: Generator,
        model: Model,
        gamma: float,
        bounds: ReturnBounds,
        delta: float = USUAL_DELTA,
    ) -> None:
        self.problem, self.rng, self.model, self.gamma, self.bounds = problem, rng, model, gamma, bounds
        self.states, self.horizon = problem.states, problem.horizon
        self.pairs, self.end_state = problem.states * problem.actions, problem.states
        self.facts = RunFacts.of(problem, model.unknowns, delta)
        self.episode = -1
        self.mean, self.q = np.zeros((2, self.horizon, self.pairs))
        self.v = np.zeros((self.horizon + 1, self.states + 1))  # the extra state is the ending
        self.n = np.zeros_like(model.n)  # as the plan was made
        self.first_weight, self.second_weight = np.zeros((2, *model.n.shape))
        self.variance = np.zeros(self.pairs)  # at the step being planned

    def pair(self, state: int, action: int) -> int:
        return action * self.states + state

    def stage(self, h: int) -> int:
        return min(h, len(self.n) - 1)

    def weights(self, s: Stats) -> tuple[float, float]:
        """Two numbers for a tried pair, worked out once a plan. `q_value` finds them in `s.weights`."""
        return 0.0, 0.0

    def check_step(self, h: int) -> None:
        """Raise an error if a user's bonus has spoilt this step's values."""

    def prepare_plan(self, model: Model) -> None:
        for stage in range(len(self.n)):
            model.estimate(stage, self.v[stage + 1], self.gamma, self.mean[stage])
            step = self.prepare_step(model, stage, True)
            for pair in range(self.pairs):
                self.n[stage, pair] = model.n[stage, pair]
                if self.n[stage, pair] > 0:
                    first, second = self.weights(self.stats(step, pair))
                    self.first_weight[stage, pair], self.second_weight[stage, pair] = first, second

    def prepare_step(self, model: Model, h: int, needs_variance: bool) -> StepFacts:
        """v_max is at most the best reward followed by the best state."""
        bounds, v_next = self.bounds, self.v[h + 1]
        if needs_variance:
            model.variance(self.stage(h), v_next, self.gamma, self.mean[h], self.variance)
        v_max = bounds.ceiling[h]
        if bounds.best_ending < v_max:
            v_max = min(v_max, max(bounds.best_ending, bounds.best_ongoing + largest(v_next[:-1])))
        return StepFacts(h, self.episode, bounds.floor[h], v_max, model.randomness())

    def stats(self, step: StepFacts, pair: int) -> Stats:
        stage = self.stage(step.step)
        weights = self.first_weight[stage, pair], self.second_weight[stage, pair]
        n, mean, variance = self.n[stage, pair], self.mean[step.step, pair], self.variance[pair]
        state, action = pair % self.states, pair // self.states
        return gather_stats(n, mean, variance, state, action, weights, step, self.facts)

    def by_state(self, by_pair: Floats) -> Floats:
        """[..., pair] as [..., state, action]."""
        return by_pair.reshape(*by_pair.shape[:-1], -1, self.states).swapaxes(-1, -2)

    def layers(self, step: int) -> Layers:
        value, estimate, n = map(self.by_state, (self.q[step], self.mean[step], self.n[self.stage(step)]))
        if self.exploration_layer == "bonus":
            estimate = np.minimum(estimate, value)  # luck can carry it past what is possible
        return {
            "value": value,
            "estimate": estimate,
            self.exploration_layer: value - estimate,
            "uncertainty": 1 / np.sqrt(1 + n),
            "count": n,
        }

    def policy(self) -> Floats | None:
        return greedy_policy(self.by_state(self.q))

    def recommend(self) -> Floats:
        """The best policy in the learned model, with no bonus. It avoids what has not been tried."""
        q, v = np.empty_like(self.q), np.zeros(self.states + 1)
        estimate = specialise(_estimate, self.model, 0, v, self.gamma, q[0])
        floor, is_untried = self.problem.return_floor(), self.model.n < 1e-3
        for h in range(self.horizon - 1, -1, -1):
            estimate(self.model, self.stage(h), v, self.gamma, q[h])
            q[h, is_untried[self.stage(h)]] = floor[h]
            v[:-1] = q[h].reshape(-1, self.states).max(axis=0)
        return greedy_policy(self.by_state(q))


def _estimate(model: Model, stage: int, v_next: Floats, gamma: float, out: Floats) -> None:
    """Compiling only this for `recommend`, and not a whole plan, saves seconds on a first run."""
    model.estimate(stage, v_next, gamma, out)


def max_over_actions(q: Floats, v: Floats) -> None:
    """From [pair] into [state], leaving the ending's value at 0."""
    states = len(v) - 1
    for state in range(states):
        v[state] = q[state]
    for first in range(states, len(q), states):
        row = q[first:]
        for state in range(states):
            v[state] = max(v[state], row[state])


def plan_bytes(problem: Problem) -> int:
    """The plan, and the recommendation that is made from it."""
    return 56 * problem.states * problem.actions * problem.horizon
