"""Choosing among actions, with ties broken at random."""

from numpy.random import Generator

from gridexplore.arrays import Floats
from gridexplore.jit import jitable


@jitable
def uniform_choice(options: int, rng: Generator) -> int:
    return int(rng.random() * options)


@jitable
def largest(values: Floats) -> float:
    best: float = values[0]
    for index in range(1, len(values)):
        best = max(best, values[index])
    return best


@jitable
def greedy_choice(values: Floats, rng: Generator) -> int:
    best, ties, chosen = largest(values), 0, 0
    for index in range(len(values)):
        ties += values[index] == best
        chosen = index if values[index] == best else chosen
    if ties > 1:
        skip = uniform_choice(ties, rng)
        for index in range(len(values)):
            skip -= values[index] == best
            if skip < 0:
                return index
    return chosen


@jitable
def epsilon_greedy_choice(values: Floats, epsilon: float, rng: Generator) -> int:
    draw = rng.random()
    if draw < epsilon:
        return min(int(draw / epsilon * len(values)), len(values) - 1)  # below ε, the draw is still uniform
    return greedy_choice(values, rng)


@jitable
def weighted_choice(chances: Floats, rng: Generator) -> int:
    left = rng.random()
    for index in range(len(chances) - 1):
        left -= chances[index]
        if left < 0:
            return index
    return len(chances) - 1


def greedy_policy(values: Floats, epsilon: float = 0.0) -> Floats:
    """The chances with which `epsilon_greedy_choice` picks along the last axis."""
    best = values == values.max(axis=-1, keepdims=True)
    chances: Floats = best * ((1 - epsilon) / best.sum(axis=-1, keepdims=True)) + epsilon / values.shape[-1]
    return chances
