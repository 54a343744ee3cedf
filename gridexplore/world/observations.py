"""What an agent sees of a state: its number, its coordinates or an image, and the picture on a noisy TV."""

from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gridexplore.errors import suggest
from gridexplore.support.arrays import Bools, Ints
from gridexplore.world.problem import Observation
from gridexplore.world.scene import GridScene, Role, Scene

PICTURE_PIXELS = 16  # of a noisy TV, each on or off, so that a picture is one whole number


class Television:
    """The noisy TV of one run. Its picture is seen only from a screen tile, and never alters the dynamics."""

    def __init__(self, at_screen: Bools, switch: Ints | None, rng: Generator) -> None:
        self._at_screen = set(np.flatnonzero(at_screen).tolist())
        self._switch = switch
        self._rng = rng
        self._picture = self._fresh_picture()

    def picture(self, state: int) -> int:
        """The pixels that are seen from a state, as bits."""
        return self._picture if state in self._at_screen else 0

    def follow(self, state: int, action: int, next_state: int) -> None:
        if next_state in self._at_screen and (self._switch is None or self._switch[state] == action):
            self._picture = self._fresh_picture()

    def _fresh_picture(self) -> int:
        return int(self._rng.integers(2**PICTURE_PIXELS))


class Observations:
    """The observation of every state. This gives the map away, so it is no part of a `Problem`."""

    def __init__(self, scene: Scene, states: int) -> None:
        self._grid = scene if isinstance(scene, GridScene) else None
        self.states = states

    @property
    def shapes(self) -> dict[Observation, tuple[int, ...]]:
        """The shape of one observation, for each kind that the level offers."""
        shapes: dict[Observation, tuple[int, ...]] = {"one-hot": (self.states,)}
        if grid := self._grid:
            shapes["coordinates"] = (3 + len(grid.coins),)
            shapes["image"] = (1 + len(grid.tiles), *grid.shape)
            if any(tile.screen for tile in grid.tiles.values()):
                shapes["tv"] = (PICTURE_PIXELS,)
        return shapes

    def coordinates(self, states: slice = slice(None)) -> NDArray[np.float32]:
        """[state, (row, column, whether the key is held, whether each coin is taken)]."""
        assert self._grid
        return np.hstack([self._grid.cell[: self.states][states], self._taken[states]], dtype=np.float32)

    def images(self, states: slice = slice(None)) -> NDArray[np.float32]:
        """[state, channel, row, column]: a channel for each kind of tile, and a last one for the agent.

        Keys and coins vanish once they are taken.
        """
        assert self._grid
        grid, taken = self._grid, self._taken[states]
        images = np.repeat(self._map_image[None], len(taken), axis=0)
        for channel, tile in enumerate(grid.tiles.values()):
            if tile.role is Role.KEY:
                images[taken[:, 0] == 1, channel] = 0
        for coin, (row, column) in enumerate(grid.coins):
            images[taken[:, 1 + coin] == 1, :, row, column] = 0
        rows, columns = grid.cell[: self.states][states].T
        images[np.arange(len(images)), -1, rows, columns] = 1
        return images

    @cached_property
    def at_screen(self) -> Bools:
        """[state]: whether it is in front of a noisy TV."""
        grid = self._grid
        if grid is None or "tv" not in self.shapes:
            return np.zeros(self.states, np.bool_)
        return np.array([grid.tiles[grid.rows[r][c]].screen for r, c in grid.cell[: self.states]])

    def television(self, rng: Generator) -> Television:
        return Television(self.at_screen, self._grid.tv_switch if self._grid else None, rng)

    @cached_property
    def _map_image(self) -> NDArray[np.float32]:
        assert self._grid
        chars = np.array([list(row) for row in self._grid.rows])
        return np.array([*(chars == char for char in self._grid.tiles), np.zeros(chars.shape)], np.float32)

    @cached_property
    def _taken(self) -> Ints:
        """[state, (key, each coin)], 1 where it is taken."""
        assert self._grid
        coins = range(len(self._grid.coins))
        kinds = [
            [held.has_key, *(held.coins >> coin & 1 for coin in coins)] for held in self._grid.inventories
        ]
        return np.array(kinds, np.int64)[self._grid.inventory[: self.states]]


class Observer:
    """Shows a user's agent the state that it is in, and no other. Whoever runs the agent sets `state`."""

    def __init__(self, observations: Observations, rng: Generator) -> None:
        self.state: int | None = None
        self.television = observations.television(rng)
        self._observations = observations

    def observe(self, kind: Observation) -> NDArray[np.float32]:
        observations, state = self._observations, self.state
        if kind not in observations.shapes:
            raise ValueError(f"this level has no observation {kind!r}; {suggest(kind, observations.shapes)}")
        if state is None:
            raise ValueError("there is nothing to observe yet; call observe in act or learn")
        if kind == "one-hot":
            return np.eye(1, observations.states, state, np.float32).ravel()
        if kind == "tv":
            return (self.television.picture(state) >> np.arange(PICTURE_PIXELS) & 1).astype(np.float32)
        rows = observations.images if kind == "image" else observations.coordinates
        observation: NDArray[np.float32] = rows(slice(state, state + 1))[0]
        return observation
