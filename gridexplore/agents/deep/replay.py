"""The transitions that each seed remembers. They are a few numbers each, and become observations on the device."""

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
    reward: float = 0.0
    next_state: int = 0
    next_picture: int = 0
    ended: bool = False  # never by the time limit
    lot: int = 0  # random bits, drawn once


class Replay:
    """A ring of the latest transitions, one for every seed at each step."""

    def __init__(self, capacity: int, recency: float, rngs: Sequence[Generator]) -> None:
        self._rows = np.zeros((capacity, len(rngs), len(Transition._fields)), np.float32)
        self._recency = recency
        self._rngs = rngs
        self.added = 0

    def add(self, transitions: Sequence[Transition]) -> None:
        self._rows[self.added % len(self._rows)] = transitions
        self.added += 1

    def sample(self, out: NDArray[np.float32], weights: NDArray[np.float32]) -> None:
        """Fill [seed, row, field]. The first rows have log-uniform ages, and the others uniform ones.

        Under the `weights`, [seed, row], every remembered step counts alike.
        """
        capacity, seeds, fields = self._rows.shape
        held, recent = min(self.added, capacity), round(self._recency * out.shape[1])
        ages = np.empty(out.shape[:2])
        for rng, row in zip(self._rngs, ages, strict=True):
            rng.random(out=row)
        ages[:, :recent] = np.expm1(ages[:, :recent] * np.log1p(held))
        ages[:, recent:] *= held
        whole, share = ages.astype(np.int64), recent / out.shape[1]
        weights[:] = 1 / (1 - share + share * held / np.log1p(held) * np.log1p(1 / (whole + 1)))
        steps = (self.added - 1 - whole) % capacity
        self._rows.reshape(-1, fields).take(steps * seeds + np.arange(seeds)[:, None], 0, out, "clip")
