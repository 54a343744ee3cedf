"""From what each seed observes to the inputs of its networks."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from gridexplore.agents.deep.engine.networks import Stack
from gridexplore.agents.deep.engine.sizes import FOURIER_FREQUENCIES
from gridexplore.world.observations import PICTURE_PIXELS, Observations
from gridexplore.world.problem import Observation

_FREQUENCY = 2.0  # in radians a cell: neighbouring cells share a seventh of their features
_STRIDE = 1_000_003


class ObservationEncoder:
    """Inputs have a length of about 1 for every kind of observation, so that one set of defaults suits all."""

    def __init__(self, observation: Observation, observations: Sequence[Observations], stack: Stack) -> None:
        self._states = torch.arange(observations[0].states, device=stack.device)
        self._seeds = torch.arange(len(observations), device=stack.device)[:, None]
        self._table: Tensor | None = None  # [seed, state, input]
        self._pixels: Tensor | None = None
        self.size = observations[0].states
        if observation != "one-hot":
            encode = _fourier_features if observation == "coordinates" else _changing_pixels
            tables = [encode(each, rng) for each, rng in zip(observations, stack.rngs, strict=True)]
            self._table = torch.from_numpy(np.stack(tables)).to(stack.device)
            self.size = self._table.shape[-1]
        if "tv" in observations[0].shapes:
            self._pixels = 2 ** torch.arange(PICTURE_PIXELS, device=stack.device)
            self._at_screen = torch.from_numpy(np.stack([each.at_screen for each in observations])).to(
                stack.device
            )
            self.size += PICTURE_PIXELS
        # On a GPU the gradient of a look-up is summed in no fixed order, and a product is as fast.
        self._as_indices = stack.device == "cpu" and self._table is None and self._pixels is None

    def __call__(self, states: Tensor, pictures: Tensor) -> Tensor:
        """Inputs for `Mlp`, from states and TV pictures of shape [seed, row]."""
        states = states.long()
        if self._as_indices:
            return states
        if self._table is None:
            inputs = (states[..., None] == self._states).float()
        else:
            inputs = self._table[self._seeds, states]
        if self._pixels is None:
            return inputs
        lit = (pictures.long()[..., None] & self._pixels) > 0
        return torch.cat([inputs, lit * (2 / PICTURE_PIXELS) ** 0.5], dim=-1)

    def sweep(self, turn: Tensor, bits: Tensor) -> tuple[Tensor, Tensor | int]:
        """The next few observations in a cycle through all possible ones, and how many each stands for.

        `turn` is [seed, 1] and counts the calls. `bits` is random, [seed, row], and gives a TV's pictures.
        """
        rows, count = bits.shape[1], len(self._states)
        # A prime stride spreads each call's states over the map.
        states = (turn.long() * rows + torch.arange(rows, device=bits.device)) * _STRIDE % count
        if self._pixels is None:
            return self(states, bits), count
        at_screen = self._at_screen[self._seeds, states]
        return self(states, bits * at_screen), count * (1 + at_screen * (2**PICTURE_PIXELS - 1))


def _fourier_features(observations: Observations, rng: Generator) -> NDArray[np.float32]:
    """Random Fourier features (Rahimi and Recht 2007). On bare coordinates, a small network blurs near cells."""
    coordinates = observations.coordinates()
    angles = coordinates @ rng.normal(0, _FREQUENCY, (coordinates.shape[1], FOURIER_FREQUENCIES))
    return np.hstack([np.sin(angles), np.cos(angles)], dtype=np.float32) / np.float32(
        FOURIER_FREQUENCIES**0.5
    )


def _changing_pixels(observations: Observations, rng: Generator) -> NDArray[np.float32]:
    """Only the pixels that ever change. The still background would outweigh the agent's one pixel."""
    images = observations.images()
    pixels = images.reshape(len(images), -1)
    changing = np.ptp(pixels, axis=0) > 0
    if not changing.any():
        return np.ones((len(images), 1), np.float32)
    return np.ascontiguousarray(pixels[:, changing])
