"""Making a seed repeat for code that draws from Python's, NumPy's or PyTorch's global generator."""

import contextlib
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import wrapt

States = dict[str, Any]

_active: list[tuple["GlobalGenerators", States]] = []  # each with the states that it has displaced


class GlobalGenerators:
    """One run's own states of the global generators. The caller's states are left as they were."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._states: States = {}

    @contextlib.contextmanager
    def in_use(self, *, keeps_draws: bool = True) -> Iterator[None]:
        """Without `keeps_draws`, the run goes on afterwards as if the block had drawn nothing."""
        callers = _get_states()
        _active.append((self, callers))
        try:
            if callers.keys() - self._states.keys():
                self.reseed()
            _set_states(self._states)
            yield
        finally:
            _active.pop()
            if keeps_draws:
                self._states = _get_states()
            _set_states(callers)

    def reseed(self) -> None:
        random.seed(self._seed)
        np.random.seed(self._seed % 2**32)
        self.reseed_torch()

    def reseed_torch(self) -> None:
        if torch := _torch():
            torch.manual_seed(self._seed)


def _torch() -> Any:
    """PyTorch, if the program has imported it. It is far too slow to import just in case."""
    return sys.modules.get("torch") if _torch_is_loaded else None


def _get_states() -> States:
    states: States = {"random": random.getstate(), "numpy": np.random.get_state()}
    if torch := _torch():
        states["torch"] = torch.get_rng_state()
        if torch.cuda.is_initialized():
            states["cuda"] = torch.cuda.get_rng_state_all()
    return states


def _set_states(states: States) -> None:
    if states:
        random.setstate(states["random"])
        name, key, *rest = states["numpy"]
        np.random.set_state((name, key.tolist(), *rest))  # it reads a list many times faster than an array
    if "torch" in states:
        _torch().set_rng_state(states["torch"])
    if "cuda" in states:
        _torch().cuda.set_rng_state_all(states["cuda"])


def _on_importing_torch(torch: Any) -> None:
    """An agent may import it in the middle of a run."""
    global _torch_is_loaded
    _torch_is_loaded = True
    for generators, callers in _active:
        callers["torch"] = torch.get_rng_state()
        generators.reseed_torch()


_torch_is_loaded = False
wrapt.register_post_import_hook(_on_importing_torch, "torch")
