"""The steps that each seed remembers. Each is a few numbers, which become observations on the device."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

MASK_BITS = 24  # as many as a float32 holds exactly


class ReplayRow(NamedTuple):
    """One step. A picture is what a noisy TV showed. `Batch` explains the other fields."""

    state: int = 0
    picture: int = 0
    action: int = 0
    reward: float = 0.0
    next_state: int = 0
    next_picture: int = 0
    not_done: bool = True
    bootstrap_mask: int = 0
    episodic: float = 0.0


class ReplayBuffer:
    """For each seed, a ring buffer of its latest steps, and another of the steps that were novel when taken.

    Most steps are taken near the start. With uniform replay, the few at the edge of what is known would hardly
    be drawn, and their values would never reach the start. So a novel step is also kept in the second buffer,
    from which it is drawn as often as `priority` ordinary steps together.
    """

    def __init__(self, capacity: int, recency: float, priority: float, rngs: Sequence[Generator]) -> None:
        self._capacity = capacity
        self._rows = np.zeros((2 * capacity, len(rngs), len(ReplayRow._fields)), np.float32)
        self._novel_steps = np.zeros((len(rngs), 1), np.int64)
        self._seeds = np.arange(len(rngs))[:, None]
        self._recency = recency
        self._priority = priority
        self._rngs = rngs
        self._sampled_at = 0
        self.added = 0

    def add(self, steps: Sequence[ReplayRow], novel_for: Sequence[int]) -> None:
        """One step for each seed, and the seeds for which that step was novel."""
        row = self._rows[self.added % self._capacity]
        row[:] = steps
        self.added += 1
        for seed in novel_for:
            self._rows[self._capacity + self._novel_steps[seed, 0] % self._capacity, seed] = row[seed]
            self._novel_steps[seed] += 1

    def sample(self, out: NDArray[np.float32], weights: NDArray[np.float32], *, even: bool) -> None:
        """Fill [seed, row, field] and [seed, row].

        The first rows are the steps taken since the last call. The next have log-uniform ages, so that recent
        steps take effect at once. A row from the buffer of novel steps gets the weight 0. The others get 1, or
        with `even`, importance weights under which every remembered step counts alike.
        """
        seeds, rows, fields = out.shape
        held = min(self.added, self._capacity)
        newest = min(self.added - self._sampled_at, held, rows)
        recent = newest + round(self._recency * (rows - newest))
        self._sampled_at = self.added
        total_weight = held + self._priority * np.minimum(self._novel_steps, self._capacity)
        draws = np.empty((seeds, rows))
        for rng, row in zip(self._rngs, draws, strict=True):
            rng.random(out=row)
        draws[:, :recent] = np.expm1(draws[:, :recent] * math.log1p(held))
        draws[:, recent:] *= total_weight
        draws[:, :newest] = np.arange(newest)
        ages = draws.astype(np.int64)
        ordinary = ages < held
        novel_place = self._capacity + ((draws - held) / (self._priority or 1)).astype(np.int64)
        places = np.where(ordinary, (self.added - 1 - ages) % self._capacity, novel_place)
        self._rows.reshape(-1, fields).take(places * seeds + self._seeds, 0, out, "clip")
        weights[:] = ordinary
        if even:
            recent_chance = np.log1p(1 / (ages + 1)) / math.log1p(held)
            expected = (ages < newest) + (recent - newest) * recent_chance + (rows - recent) / total_weight
            weights *= rows / held / expected
