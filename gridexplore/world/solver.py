"""Exact values by backward induction: V*, the regret of each step, and the value of any policy."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gridexplore.support.arrays import Floats
from gridexplore.support.jit import kernel
from gridexplore.support.progress import pieces
from gridexplore.world.model import Dynamics, World

# Equally good actions can differ in their last bits, as their sums run in different orders.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Solution:
    world: World
    values: Floats  # V*[phase, steps left, state], end states included; it stops short once V* has settled

    def state_values(self, step: int = 0, phase: int = 0) -> Floats:
        """V* of every state at one step of the episode."""
        if not 0 <= step <= self.world.horizon:
            raise ValueError(f"step {step} is not from 0 to the horizon, {self.world.horizon}")
        steps_left = min(self.world.horizon - step, self.values.shape[1] - 1)
        return self.values[phase, steps_left, : self.world.states]

    def optimal_value(self, episodes: int | None = None) -> float:
        """V* averaged over the starts and over the first episodes: by default, one round of the phases."""
        dynamics = self.world.dynamics
        by_phase = (self.values[:, -1, dynamics.start] * dynamics.start_chance).sum(axis=1)
        if len(by_phase) == 1:
            return float(by_phase[0])
        return float(by_phase @ self.world.phase_shares(episodes or len(dynamics.schedule) * dynamics.period))

    def shortfall(self, policy: Floats, phase: int = 0, start: int | None = None) -> float:
        """J* - J(policy), from one start, or averaged over the starts of all phases.

        The policy holds chances as [step, state, action], or as [state, action] if it ignores the step.
        """
        dynamics = self.world.dynamics
        by_step = np.ascontiguousarray(policy, np.float64).reshape(-1, dynamics.states, dynamics.actions)
        rows = np.zeros((len(self.values), 2, self.values.shape[2]))
        for piece in _steps_left(dynamics, "evaluating a policy"):
            _evaluate(dynamics, phase, by_step, rows, piece.start + 1, piece.stop)
        lost = np.maximum(self.values[phase, -1] - rows[phase, dynamics.horizon % 2], 0)
        return float(lost[dynamics.start] @ self._start_chance if start is None else lost[start])

    @property
    def _start_chance(self) -> Floats:
        dynamics = self.world.dynamics
        if len(dynamics.schedule) == 1:
            return dynamics.start_chance[0, :]
        return np.bincount(dynamics.schedule) / len(dynamics.schedule) @ dynamics.start_chance


def solve(world: World) -> Solution:
    dynamics = world.dynamics
    width = max(dynamics.states, int(dynamics.successor.max()) + 1)
    values = np.zeros((len(dynamics.chance), dynamics.horizon + 1, width))
    for piece in _steps_left(dynamics, "solving"):
        if settled := _induct(dynamics, values, piece.start + 1, piece.stop):
            return Solution(world, values[:, : settled + 1].copy())
    return Solution(world, values)


def _steps_left(dynamics: Dynamics, description: str) -> Iterator[range]:
    """The horizon in pieces, of which the first takes a few milliseconds."""
    return pieces(dynamics.horizon, 1 + 5_000_000 // dynamics.chance.size, description)


def optimal_at(values: Floats, phase: int, steps_left: int, state: int) -> float:
    value: float = values[phase, min(steps_left, values.shape[1] - 1), state]
    return value


def step_regret(
    dynamics: Dynamics, values: Floats, phase: int, steps_left: int, state: int, action: int
) -> float:
    """V*_h(s) - Q*_h(s, a)."""
    best = optimal_at(values, phase, steps_left, state)
    row = min(steps_left, values.shape[1] - 1) - 1
    gap = best - _action_value(dynamics, values, phase, row, state, action)
    return gap if gap > _ROUNDING * abs(best) else 0.0


def _action_value(dynamics: Dynamics, values: Floats, phase: int, row: int, state: int, action: int) -> float:
    pair, row = max(state * dynamics.actions + action, 0), max(row, 0)  # see `loop.advance`
    total = 0.0
    for outcome in range(dynamics.first[pair], dynamics.first[pair + 1]):
        payoff = dynamics.reward[phase, outcome] + values[phase, row, dynamics.successor[outcome]]
        total += dynamics.chance[phase, outcome] * payoff
    return total


@kernel
def _induct(dynamics: Dynamics, values: Floats, first: int, last: int) -> int:
    """Fill rows `first` to `last` of V*. Give the row at which more time stopped changing it, or else 0."""
    for steps_left in range(first, last + 1):
        changed = False
        for phase in range(len(values)):
            for state in range(dynamics.states):
                best = -np.inf
                for action in range(dynamics.actions):
                    best = max(best, _action_value(dynamics, values, phase, steps_left - 1, state, action))
                values[phase, steps_left, state] = best
                changed |= best != values[phase, steps_left - 1, state]
        if not changed:
            return steps_left
    return 0


@kernel
def _evaluate(dynamics: Dynamics, phase: int, policy: Floats, rows: Floats, first: int, last: int) -> None:
    """Back the policy's values up through two alternating rows, for `first` to `last` steps left."""
    for steps_left in range(first, last + 1):
        chances = policy[min(dynamics.horizon - steps_left, len(policy) - 1)]
        for state in range(dynamics.states):
            total = 0.0
            for action in range(dynamics.actions):
                if chances[state, action] > 0:
                    value = _action_value(dynamics, rows, phase, (steps_left - 1) % 2, state, action)
                    total += chances[state, action] * value
            rows[phase, steps_left % 2, state] = total
