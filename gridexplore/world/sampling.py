"""Drawing starts, successors and rewards from a world's arrays."""

from numpy.random import Generator

from gridexplore.support.arrays import Floats
from gridexplore.world.model import Dynamics


def draw_start(dynamics: Dynamics, phase: int, rng: Generator) -> int:
    return int(dynamics.start[_draw(dynamics.start_chance, phase, 0, len(dynamics.start), rng)])


def draw_step(dynamics: Dynamics, phase: int, state: int, action: int, rng: Generator) -> tuple[int, float]:
    """The successor and the reward. The episode has ended if the successor is `dynamics.states` or above."""
    pair = state * dynamics.actions + action
    outcome = _draw(dynamics.chance, phase, dynamics.first[pair], dynamics.first[pair + 1], rng)
    reward = dynamics.reward[phase, outcome]
    if dynamics.sd[outcome] > 0:
        reward += dynamics.sd[outcome] * rng.standard_normal()
    return int(dynamics.successor[outcome]), reward


def _draw(chance: Floats, phase: int, first: int, stop: int, rng: Generator) -> int:
    chosen = first + 0  # in compiled code, adding makes it signed
    if stop - 1 > first:
        left = rng.random()
        # Counting in place of a break, since a processor cannot predict a random branch.
        for index in range(first, stop - 1):
            left -= chance[phase, index]
            chosen += left >= 0
    return chosen
