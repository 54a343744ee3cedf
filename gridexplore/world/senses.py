"""What a neural agent observes of each state."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gridexplore.arrays import Bools, Ints
from gridexplore.world.scene import GridScene, Role, Scene

Observation = Literal["one-hot", "coordinates", "image"]
PICTURE_PIXELS = 16  # of a noisy TV, each on or off, so that a picture is one whole number


class Television:
    """The noisy TV of one run. Its picture is seen only from a screen tile, and never alters the dynamics."""

    def __init__(self, at_screen: Bools, switch: int | None, rng: Generator) -> None:
        self._at_screen = set(np.flatnonzero(at_screen).tolist())
        self._switch = switch
        self._rng = rng
        self._picture = self._fresh_picture()

    def picture(self, state: int) -> int:
        """The pixels that are seen from a state, as bits."""
        return self._picture if state in self._at_screen else 0

    def follow(self, action: int, next_state: int) -> None:
        if next_state in self._at_screen and self._switch in (None, action):
            self._picture = self._fresh_picture()

    def _fresh_picture(self) -> int:
        return int(self._rng.integers(2**PICTURE_PIXELS))


class Senses:
    """The ways of observing a state. All but one-hot need a map."""

    def __init__(self, scene: Scene, states: int) -> None:
        self._grid = scene if isinstance(scene, GridScene) else None
        self._states = states

    def offers(self, observation: Observation) -> bool:
        return observation == "one-hot" or self._grid is not None

    def shape(self, observation: Observation) -> tuple[int, ...]:
        """Of one state's observation, without a TV's picture."""
        if observation == "one-hot":
            return (self._states,)
        assert self._grid
        if observation == "coordinates":
            return (3 + len(self._grid.coins),)
        return (1 + len(self._grid.tiles), *self._grid.shape)

    def coordinates(self) -> NDArray[np.float32]:
        """[state, (row, column, whether the key is held, whether each coin is taken)]."""
        assert self._grid
        return np.hstack([self._grid.cell[: self._states], self._possessions()], dtype=np.float32)

    def images(self) -> NDArray[np.float32]:
        """[state, channel, row, column]: a channel for each kind of tile, and a last one for the agent.

        Keys and coins vanish once they are taken.
        """
        assert self._grid
        grid, taken = self._grid, self._possessions()
        chars = np.array([list(row) for row in grid.rows])
        images = np.zeros((self._states, *self.shape("image")), np.float32)
        for channel, (char, tile) in enumerate(grid.tiles.items()):
            images[:, channel] = chars == char
            if tile.role is Role.KEY:
                images[taken[:, 0] == 1, channel] = 0
        for coin, (row, column) in enumerate(grid.coins):
            images[taken[:, 1 + coin] == 1, :, row, column] = 0
        rows, columns = grid.cell[: self._states].T
        images[np.arange(self._states), -1, rows, columns] = 1
        return images

    @property
    def has_television(self) -> bool:
        return bool(self.at_screen.any())

    @cached_property
    def at_screen(self) -> Bools:
        """[state]: whether it is in front of a noisy TV."""
        grid = self._grid
        if grid is None or not any(tile.screen for tile in grid.tiles.values()):
            return np.zeros(self._states, np.bool_)
        return np.array([grid.tiles[grid.rows[r][c]].screen for r, c in grid.cell[: self._states]])

    def television(self, rng: Generator) -> Television:
        return Television(self.at_screen, self._grid.tv_switch if self._grid else None, rng)

    def _possessions(self) -> Ints:
        """[state, (key, each coin)], 1 where it is taken."""
        assert self._grid
        coins = range(len(self._grid.coins))
        kinds = [
            [held.has_key, *(held.coins >> coin & 1 for coin in coins)] for held in self._grid.inventories
        ]
        return np.array(kinds, np.int64)[self._grid.inventory[: self._states]]
