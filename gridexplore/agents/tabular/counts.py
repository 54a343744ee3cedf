"""A sparse model of transitions and rewards, learned by counting."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridexplore.agents.tabular.planning import Plan, backward_pass
from gridexplore.support.arrays import Floats, Indices, Ints
from gridexplore.support.jit import kernel, method
from gridexplore.world.problem import Problem

_SLOTS_AT_ONCE = 4


class CountModel(NamedTuple):
    """Each state has a slot for every successor that any of its actions has led to.

    Sharing slots among actions means that a backup looks each successor's value up once, and the rest is
    arithmetic on whole rows.
    """

    tries: Floats  # [stage, pair]
    mean_reward: Floats
    scatter: Floats  # summed squares of rewards about their slots' means, and of any known noise
    outcomes: Ints  # how many successors the pair has had
    arrivals: Floats  # [stage, slot, pair]
    chance: NDArray[np.float32]  # planning is bound by reading these, and they are only estimates
    reward: Floats  # the mean on arriving there
    successor: Indices  # [slot, state]
    ahead: Floats  # [slot, state], scratch: the successor's value
    filled: Ints  # [state + 1]: its slots in use, and last the most of any state
    tally: Ints  # how many pairs have been tried twice, and how often the second try differed from the first
    prior_tries: float  # the textbook divides by 1 + n

    @method
    def record(self, stage: int, pair: int, reward: float, successor: int) -> None:
        slot = self.slot_for(pair % self.successor.shape[1], successor)
        self.outcomes[stage, pair] += self.arrivals[stage, slot, pair] == 0
        self.arrivals[stage, slot, pair] += 1
        self.tries[stage, pair] += 1
        surprise = reward - self.reward[stage, slot, pair]
        self.reward[stage, slot, pair] += surprise / self.arrivals[stage, slot, pair]
        self.scatter[stage, pair] += surprise * (reward - self.reward[stage, slot, pair])
        if self.tries[stage, pair] == 2:
            self.tally[0] += 1
            self.tally[1] += self.outcomes[stage, pair] > 1 or self.scatter[stage, pair] > 0
        self.set_chances(stage, pair, self.arrivals, self.tries[stage, pair] + self.prior_tries)

    @method
    def slot_for(self, state: int, successor: int) -> int:
        for slot in range(self.filled[state]):
            if self.successor[slot, state] == successor:
                return slot
        fresh: int = self.filled[state]
        self.successor[fresh, state] = successor
        self.filled[state] += 1
        self.filled[-1] = max(self.filled[-1], fresh + 1)
        return fresh

    @method
    def set_chances(self, stage: int, pair: int, weights: NDArray[np.floating], total: float) -> None:
        self.mean_reward[stage, pair] = 0.0
        for slot in range(self.filled[-1]):
            self.chance[stage, slot, pair] = chance = weights[stage, slot, pair] / total
            self.mean_reward[stage, pair] += chance * self.reward[stage, slot, pair]

    @method
    def randomness(self) -> float:
        return float(self.tally[1] / (self.tally[0] + 1))

    @method
    def expect(self, stage: int, future: Floats, discount: float, out: Floats) -> None:
        for slot in range(self.filled[-1]):
            successor, ahead = self.successor[slot], self.ahead[slot]
            for state in range(len(ahead)):
                ahead[state] = discount * future[successor[state]]
        states = self.successor.shape[1]
        for slot in range(0, max(self.filled[-1], 1), _SLOTS_AT_ONCE):
            v0, v1, v2, v3 = (
                self.ahead[slot],
                self.ahead[slot + 1],
                self.ahead[slot + 2],
                self.ahead[slot + 3],
            )
            for first in range(0, len(out), states):
                p0, p1 = self.chance[stage, slot, first:], self.chance[stage, slot + 1, first:]
                p2, p3 = self.chance[stage, slot + 2, first:], self.chance[stage, slot + 3, first:]
                mean, reward = out[first:], self.mean_reward[stage, first:]
                for s in range(states):
                    so_far = mean[s] if slot else reward[s]
                    mean[s] = so_far + (p0[s] * v0[s] + p1[s] * v1[s]) + (p2[s] * v2[s] + p3[s] * v3[s])

    @method
    def variances(self, future: Floats, out: Floats) -> None:
        states = self.successor.shape[1]
        for pair in range(len(out)):
            mean = square = 0.0
            if self.outcomes[0, pair] > 1:
                state = pair % states
                for slot in range(self.filled[state]):
                    payoff = self.reward[0, slot, pair] + future[self.successor[slot, state]]
                    mean += self.arrivals[0, slot, pair] * payoff
                    square += self.arrivals[0, slot, pair] * payoff * payoff
            n = max(self.tries[0, pair], 1.0)
            out[pair] = max((self.scatter[0, pair] + square - mean * mean / n) / n, 0.0)

    @method
    def solve(self, plan: Plan, first_step: int) -> None:
        _backward_pass(plan, self, first_step)


_backward_pass = kernel(backward_pass, "counts")


def blank_counts(problem: Problem, textbook: bool) -> CountModel:
    stages, pairs = problem.horizon if textbook else 1, problem.states * problem.actions
    slots = -(-problem.branching // _SLOTS_AT_ONCE) * _SLOTS_AT_ONCE
    tries, mean_reward, scatter = np.zeros((3, stages, pairs))
    scatter += problem.bounds.noise**2  # or one wild draw would pass for a sure reward
    arrivals, reward = np.zeros((2, stages, slots, pairs))
    chance = np.zeros((stages, slots, pairs), np.float32)
    return CountModel(
        tries,
        mean_reward,
        scatter,
        np.zeros((stages, pairs), np.int64),
        arrivals,
        chance,
        reward,
        successor=np.zeros((slots, problem.states), np.uint32),
        ahead=np.zeros((slots, problem.states)),
        filled=np.zeros(problem.states + 1, np.int64),
        tally=np.zeros(2, np.int64),
        prior_tries=float(textbook),
    )
