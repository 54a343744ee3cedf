"""The storage behind a counted model, laid out so that a backup is arithmetic on whole rows.

Each state has a slot for every next state that any of its actions has led to. A backup then looks each
next state's value up once, for all the actions. Pairs are numbered action·S + state.
"""

import numpy as np
from numpy.typing import NDArray

from gridexplore.support.arrays import Floats, Indices
from gridexplore.support.jit.shared import SharedLoop
from gridexplore.world.problem import Problem

Chances = NDArray[np.float32]

_SLOTS_AT_ONCE = 4


class SparseModel:
    def __init__(self, problem: Problem, stages: int, prior_count: float) -> None:
        """There is a stage for each step if steps are counted apart, and otherwise one."""
        self.states, self.prior_count = problem.states, prior_count
        self.unknowns = pairs = problem.states * problem.actions
        slots = -(-problem.branching // _SLOTS_AT_ONCE) * _SLOTS_AT_ONCE
        self.n, self.r_sum, self.r_hat = np.zeros((3, stages, pairs))
        self.n_next = np.zeros((stages, slots, pairs))
        self.p_hat = np.zeros((stages, slots, pairs), np.float32)  # planning is bound by reading these
        self.r_next = np.zeros((stages, slots, pairs))  # the mean reward on arriving in each slot
        self.r_scatter = np.zeros((stages, pairs))  # summed squares of rewards about those means
        self.next_state = np.zeros((slots, problem.states), np.uint32)
        self.slot_value = np.zeros((slots, problem.states))  # γ·V(s′), as of the last backup
        self.filled = np.zeros(problem.states + 1, np.int64)  # each state's slots, then the most of any
        self._expect, self._spread = _EXPECT, _SPREAD
        self.second_tries = np.zeros(2, np.int64)  # how many there have been, and how many went differently

    def slots_in_use(self) -> int:
        most: int = self.filled[self.states]
        return most

    def slot_of(self, pair: int, next_state: int) -> int:
        state = pair % self.states
        for slot in range(self.filled[state]):
            if self.next_state[slot, state] == next_state:
                return slot
        fresh: int = self.filled[state]
        self.next_state[fresh, state] = next_state
        self.filled[state] += 1
        self.filled[self.states] = max(self.filled[self.states], fresh + 1)
        return fresh

    def record_spread(self, stage: int, slot: int, pair: int, reward: float) -> None:
        """Welford's update, for a try that has just been counted."""
        arrivals, surprise = self.n_next[stage, slot, pair], reward - self.r_next[stage, slot, pair]
        self.r_next[stage, slot, pair] += surprise / arrivals
        self.r_scatter[stage, pair] += surprise * (reward - self.r_next[stage, slot, pair])
        if self.n[stage, pair] == 2:
            self.second_tries[0] += 1
            self.second_tries[1] += arrivals == 1 or self.r_scatter[stage, pair] > 0

    def randomness(self) -> float:
        return float(self.second_tries[1] / (self.second_tries[0] + 1))

    def expected_value(self, r: Floats, p: Chances, v_next: Floats, gamma: float, out: Floats) -> None:
        """out = r + γ·Σ p(s′)·V(s′), for every pair."""
        self._expect(r, p, self.next_state[: self.slots_in_use()], v_next, gamma, self.slot_value, out)

    def variance(self, stage: int, v_next: Floats, gamma: float, mean: Floats, out: Floats) -> None:
        """Of r + γ·V(s′). It must follow the `estimate` that gave `mean`."""
        values = self.slot_value[: self.slots_in_use()]
        self._spread(
            self.n[stage], self.r_scatter[stage], self.p_hat[stage], self.r_next[stage], values, mean, out
        )


def _expect(
    r: Floats, p: Chances, next_state: Indices, v_next: Floats, gamma: float, v: Floats, out: Floats
) -> None:
    """It fills v[slot, state] with γ·V(s′), and then adds up four slots at a time."""
    slots, states = next_state.shape
    for slot in range(slots):
        successor, value = next_state[slot], v[slot]
        for s in range(states):
            value[s] = gamma * v_next[successor[s]]
    for slot in range(0, max(slots, 1), _SLOTS_AT_ONCE):
        v0, v1, v2, v3 = v[slot], v[slot + 1], v[slot + 2], v[slot + 3]
        for first in range(0, len(out), states):
            p0, p1, p2, p3 = p[slot, first:], p[slot + 1, first:], p[slot + 2, first:], p[slot + 3, first:]
            total, reward = out[first:], r[first:]
            for s in range(states):
                so_far = total[s] if slot else reward[s]
                total[s] = so_far + (p0[s] * v0[s] + p1[s] * v1[s]) + (p2[s] * v2[s] + p3[s] * v3[s])


def _spread(n: Floats, scatter: Floats, p: Chances, r: Floats, v: Floats, mean: Floats, out: Floats) -> None:
    """The variance of rewards within the slots, plus that of r + γ·V(s′) between them."""
    slots, states = v.shape
    for pair in range(len(out)):
        out[pair] = scatter[pair] / max(n[pair], 1.0)
    for slot in range(slots):
        value = v[slot]
        for first in range(0, len(out), states):
            chance, reward, centre, total = p[slot, first:], r[slot, first:], mean[first:], out[first:]
            for s in range(states):
                deviation = reward[s] + value[s] - centre[s]
                total[s] += chance[s] * deviation * deviation


_EXPECT = SharedLoop(_expect, "f8[::1], f4[:, ::1], u4[:, ::1], f8[::1], f8, f8[:, ::1], f8[::1]")
_SPREAD = SharedLoop(_spread, "f8[::1], f8[::1], f4[:, ::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1]")


def sparse_model_bytes(problem: Problem, stages: int) -> int:
    return problem.states * problem.actions * stages * (64 + 32 * problem.branching)
