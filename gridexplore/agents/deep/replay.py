"""The transitions that each seed remembers. They are a few numbers each, and become observations on the device."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

LOT_BITS = 24  # as many as a float32 holds exactly


class Transition(NamedTuple):
    state: int = 0
    picture: int = 0
    action: int = 0
    reward: float = 0.0  # in reward units
    next_state: int = 0
    next_picture: int = 0
    going_on: bool = True  # false after an ending, but not where the time ran out
    lot: int = 0  # random bits, drawn once


class Replay:
    """A ring of the latest transitions, one for every seed at each step, and a ring of each seed's discoveries.

    Replayed uniformly, the few steps at the edge of what is known would drown among the many near the start,
    and news from the edge would never travel back. So a step that was novel when it was taken is a discovery,
    and is replayed as often as `priority` ordinary steps.
    """

    def __init__(self, capacity: int, recency: float, priority: float, rngs: Sequence[Generator]) -> None:
        self._capacity = capacity
        self._rows = np.zeros((2 * capacity, len(rngs), len(Transition._fields)), np.float32)
        self._discoveries = np.zeros((len(rngs), 1), np.int64)
        self._seeds = np.arange(len(rngs))[:, None]
        self._recency = recency
        self._priority = priority
        self._rngs = rngs
        self._sampled_at = 0
        self.added = 0

    def add(self, transitions: Sequence[Transition], discoverers: Sequence[int]) -> None:
        """One transition for each seed, and the seeds for which it is a discovery."""
        row = self._rows[self.added % self._capacity]
        row[:] = transitions
        self.added += 1
        for seed in discoverers:
            self._rows[self._capacity + self._discoveries[seed, 0] % self._capacity, seed] = row[seed]
            self._discoveries[seed] += 1

    def sample(self, out: NDArray[np.float32], weights: NDArray[np.float32], *, even: bool) -> None:
        """Fill [seed, row, field] and [seed, row].

        The first rows are the steps since the last call, and the next have log-uniform ages, so that a step
        has its effect at once. A row drawn as a discovery has the weight 0. The others have 1, or if `even`,
        weights under which every remembered step counts alike.
        """
        seeds, rows, fields = out.shape
        held = min(self.added, self._capacity)
        newest = min(self.added - self._sampled_at, held, rows)
        recent = newest + round(self._recency * (rows - newest))
        self._sampled_at = self.added
        tickets = held + self._priority * np.minimum(self._discoveries, self._capacity)
        draws = np.empty((seeds, rows))
        for rng, row in zip(self._rngs, draws, strict=True):
            rng.random(out=row)
        draws[:, :recent] = np.expm1(draws[:, :recent] * math.log1p(held))
        draws[:, recent:] *= tickets
        draws[:, :newest] = np.arange(newest)
        ages = draws.astype(np.int64)
        ordinary = ages < held
        discovery = self._capacity + ((draws - held) / (self._priority or 1)).astype(np.int64)
        places = np.where(ordinary, (self.added - 1 - ages) % self._capacity, discovery)
        self._rows.reshape(-1, fields).take(places * seeds + self._seeds, 0, out, "clip")
        weights[:] = ordinary
        if even:
            recent_chance = np.log1p(1 / (ages + 1)) / math.log1p(held)
            expected = (ages < newest) + (recent - newest) * recent_chance + (rows - recent) / tickets
            weights *= rows / held / expected
