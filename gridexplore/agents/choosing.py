"""Choosing among actions, with ties broken at random."""

import math

from numpy.random import Generator

from gridexplore.support.arrays import Floats


def uniform_choice(options: int, rng: Generator) -> int:
    return int(rng.random() * options)


def largest(values: Floats) -> float:
    """max(values), as a loop that the compiler can unroll."""
    best: float = values[0]
    for index in range(1, len(values)):
        best = max(best, values[index])
    return best


def greedy_choice(values: Floats, rng: Generator) -> int:
    """The index of the largest value. Ties are broken at random."""
    best, runner_up, chosen = -math.inf, -math.inf, 0
    for index in range(len(values)):
        runner_up = max(runner_up, min(best, values[index]))
        chosen = index if values[index] > best else chosen
        best = max(best, values[index])
    return _one_of_the_best(values, len(values), best, rng.random()) if runner_up == best else chosen


def epsilon_greedy_choice(values: Floats, epsilon: float, rng: Generator) -> int:
    """With chance ε any index, and otherwise that of the largest value. Ties are broken at random."""
    draw = rng.random()
    # On either side of ε, the draw is still uniform, so it also chooses among the candidates.
    if draw < epsilon:  # explore: any action
        return min(int(draw / epsilon * len(values)), len(values) - 1)
    # exploit: the argmax, with ties broken at random
    share = (draw - epsilon) / (1 - epsilon)
    if len(values) == 4:  # with a known length, the compiler unrolls the loops
        return _one_of_the_best(values, 4, max(max(values[0], values[1]), max(values[2], values[3])), share)
    return _one_of_the_best(values, len(values), largest(values), share)


def _one_of_the_best(values: Floats, length: int, best: float, share: float) -> int:
    """Choose among the values that tie for best, by a number `share` from 0 to 1.

    It counts and never branches, since a processor cannot predict a random choice.
    """
    ties = 0
    for index in range(length):
        ties += values[index] == best
    skip, chosen = share * ties, 0
    for index in range(length - 1):
        skip -= values[index] == best
        chosen += skip >= 0
    return int(chosen)


def weighted_choice(chances: Floats, rng: Generator) -> int:
    """An index, drawn with these chances."""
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
