"""Private states of the global random generators, for code that draws from them without being given one."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch


class OwnGenerators:
    """One seed's states of the global generators of PyTorch (on the CPU), NumPy and Python."""

    def __init__(self, seed: int) -> None:
        self._states: tuple[Any, ...] = (
            torch.Generator().manual_seed(seed).get_state(),
            np.random.RandomState(seed + 1 & 0xFFFFFFFF).get_state(),  # all three are the Mersenne Twister
            random.Random(seed).getstate(),
        )

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Draws within this go on from this seed's last ones. Afterwards the generators are as they were."""
        callers = _swap_in(self._states)
        try:
            yield
        finally:
            self._states = _swap_in(callers)


def _swap_in(states: tuple[Any, ...]) -> tuple[Any, ...]:
    before = torch.get_rng_state(), np.random.get_state(), random.getstate()
    torch.set_rng_state(states[0])
    name, key, *rest = states[1]
    np.random.set_state((name, key.tolist(), *rest))  # it reads a list many times faster than an array
    random.setstate(states[2])
    return before
