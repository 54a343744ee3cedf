"""A sparse model of transitions and rewards, learned by counting."""

from typing import NamedTuple

import numpy as np

from gridexplore.agents.tabular.planning import Plan, backward_pass
from gridexplore.arrays import Floats, Indices, Ints
from gridexplore.jit import kernel, method
from gridexplore.world.problem import Problem


class CountModel(NamedTuple):
    """Each pair has slots for the successors that it has led to, filled in the order in which they came."""

    tries: Floats  # [stage, pair]
    scatter: Floats  # [stage, pair]: summed squares of rewards about their slots' means
    noise: Floats  # [stage, pair]: that, per try
    successor: Indices  # [stage, slot, pair]
    arrivals: Floats
    chance: Floats
    reward: Floats  # the mean on arriving there
    slots_used: Ints  # [stage]
    tally: Ints  # how many pairs have been tried twice, and how many of those have varied
    prior_tries: float  # the textbook divides by 1 + n

    @method
    def record(self, stage: int, pair: int, reward: float, successor: int) -> None:
        self.tally[0] += self.tries[stage, pair] == 1
        self.tally[1] -= self.has_varied(stage, pair)
        slot = 0
        while self.arrivals[stage, slot, pair] and self.successor[stage, slot, pair] != successor:
            slot += 1
        self.slots_used[stage] = max(self.slots_used[stage], slot + 1)
        self.successor[stage, slot, pair] = successor
        self.arrivals[stage, slot, pair] += 1
        self.tries[stage, pair] += 1
        surprise = reward - self.reward[stage, slot, pair]
        self.reward[stage, slot, pair] += surprise / self.arrivals[stage, slot, pair]
        self.scatter[stage, pair] += surprise * (reward - self.reward[stage, slot, pair])
        share = 1 / (self.tries[stage, pair] + self.prior_tries)
        self.noise[stage, pair] = self.scatter[stage, pair] * share
        for slot in range(self.slots_used[stage]):
            self.chance[stage, slot, pair] = self.arrivals[stage, slot, pair] * share
        self.tally[1] += self.has_varied(stage, pair)

    @method
    def has_varied(self, stage: int, pair: int) -> bool:
        return bool(self.arrivals[stage, 1, pair] > 0 or self.scatter[stage, pair] > 0)

    @method
    def randomness(self) -> float:
        return float(self.tally[1] / (self.tally[0] + 1))

    @method
    def expect(self, stage: int, future: Floats, discount: float, mean: Floats, variance: Floats) -> None:
        noise = self.noise[stage]
        for pair in range(len(mean)):
            mean[pair], variance[pair] = 0.0, noise[pair]
        for slot in range(self.slots_used[stage]):
            successor, chance = self.successor[stage, slot], self.chance[stage, slot]
            reward = self.reward[stage, slot]
            for pair in range(len(mean)):
                payoff = reward[pair] + discount * future[successor[pair]]
                mean[pair] += chance[pair] * payoff
                variance[pair] += chance[pair] * payoff * payoff
        for pair in range(len(mean)):
            variance[pair] -= mean[pair] * mean[pair]

    @method
    def solve(self, plan: Plan, first_step: int) -> None:
        _backward_pass(plan, self, first_step)


_backward_pass = kernel(backward_pass, "counts")


def blank_counts(problem: Problem, textbook: bool) -> CountModel:
    stages, pairs = problem.horizon if textbook else 1, problem.states * problem.actions
    slots = stages, problem.branching, pairs
    tries, scatter, noise = np.zeros((3, stages, pairs))
    arrivals, chance, reward = np.zeros((3, *slots))
    successor, used, tally = np.zeros(slots, np.uint32), np.zeros(stages, np.int64), np.zeros(2, np.int64)
    return CountModel(
        tries, scatter, noise, successor, arrivals, chance, reward, used, tally, float(textbook)
    )
