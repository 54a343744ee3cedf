"""A world laid out as cells, and pictures of it."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridexplore.rendering.layers import SHADES, Heat
from gridexplore.support.arrays import Bools, Floats, Ints
from gridexplore.world.model import World
from gridexplore.world.scene import GridScene, Role, Tile

ARROWS = "↑→↓←"
_LONGEST_CHAIN = 12  # up to this many states are laid out in one row


class Paint(IntEnum):
    """What a cell is coloured as. When a shrunken map merges several cells, the highest value is shown."""

    NONE = 0
    FOG = 1
    WALL = 2
    BLANK = 3
    HEAT = 4  # and the shades above it
    HAZARD = HEAT + SHADES
    ITEM = HAZARD + 1
    DOOR = HAZARD + 2
    SCREEN = HAZARD + 3
    GOAL = HAZARD + 4
    AGENT = HAZARD + 5


class Picture(NamedTuple):
    """A picture in cells. Each array is [row, column]."""

    ground: Ints
    badge: Ints  # the paint behind the glyph, if it has its own
    glyph: NDArray[np.str_]


class Board:
    """Gives each state a cell. A grid keeps its map, and other worlds' states fill a row or a block in order."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.unit = "pull" if world.scene.is_bandit else "episode"
        scene = self.grid = world.scene if isinstance(world.scene, GridScene) else None
        if scene:
            self.shape, self.cell, self.inventory = scene.shape, scene.cell, scene.inventory
            self._plain = _map_picture(scene)
        else:
            columns = (
                world.states if world.states <= _LONGEST_CHAIN else math.ceil(math.sqrt(2 * world.states))
            )
            self.shape = math.ceil(world.states / columns), columns
            self.cell = np.stack(np.divmod(np.arange(world.states), columns), axis=1)
            self.inventory = np.zeros(world.states, np.int64)
            ground = np.where(np.arange(math.prod(self.shape)) < world.states, Paint.BLANK, Paint.NONE)
            self._plain = Picture(
                ground.reshape(self.shape), np.zeros(self.shape, np.int64), np.full(self.shape, " ")
            )
        self._place = np.ravel_multi_index(tuple(self.cell[: world.states].T), self.shape)

    def cell_of(self, state: int) -> tuple[int, int] | None:
        return (int(self.cell[state, 0]), int(self.cell[state, 1])) if state < len(self.cell) else None

    def states_at(self, cell: tuple[int, int]) -> Ints:
        return np.flatnonzero(self._place == cell[0] * self.shape[1] + cell[1])

    def by_cell(self, heat: Heat, inventory: int | None = None) -> Floats:
        """A layer as [row, column], with NaN where there is no state. `inventory=None` merges all of them."""
        values, place, size = heat.by_state(), self._place, math.prod(self.shape)
        if inventory is not None:
            held = self.inventory[: len(place)] == inventory
            values, place = values[held], place[held]
        merged = np.full(size, np.nan)
        if inventory is not None or not self.inventory.any():
            merged[place] = values
        elif heat.merge == "max":
            np.fmax.at(merged, place, values)
        else:
            states = np.bincount(place, minlength=size)
            divisor = states if heat.merge == "mean" else 1
            np.divide(np.bincount(place, values, size), divisor, out=merged, where=states > 0)
        return merged.reshape(self.shape)

    def picture(
        self,
        shades: Ints | None = None,
        *,
        agent: int | None = None,
        actions: Ints | None = None,
        inventory: int | None = None,
        seen: Bools | None = None,
    ) -> Picture:
        """`agent` is a state, `actions` are by state, and cells not `seen` are fog."""
        ground, badge, glyph = self._plain.ground.copy(), self._plain.badge.copy(), self._plain.glyph.copy()
        if shades is not None:
            ground = np.where(shades >= 0, Paint.HEAT + shades, ground)
        if inventory is None:
            inventory = int(self.inventory[agent]) if agent is not None and agent < len(self.inventory) else 0
        self._remove_taken(inventory, badge, glyph)
        if actions is not None:
            self._mark_actions(actions, inventory, badge, glyph)
        if seen is not None:
            ground[~seen], badge[~seen], glyph[~seen] = Paint.FOG, Paint.NONE, " "
        if agent is not None and (cell := self.cell_of(agent)):
            badge[cell], glyph[cell] = Paint.AGENT, "@"
        return Picture(ground, badge, glyph)

    def within_sight(self, states: Ints) -> Bools:
        """The cells of these states, and on a map their eight neighbours."""
        reach = 1 if self.grid else 0
        seen = np.zeros(self.shape, np.bool_)
        for row, column in self.cell[states[states < len(self.cell)]].tolist():
            seen[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1] = True
        return seen

    def place_name(self, state: int) -> str:
        """Such as "row 2, col 3 with key" or "context rain". A bandit with one context has no name for it."""
        inventory = int(self.inventory[state])
        return self.world.scene.place_name(state) + f" with {self.inventory_name(inventory)}" * bool(
            inventory
        )

    def inventory_name(self, inventory: int) -> str:
        has_key, coins = self.grid.inventories[inventory] if self.grid else (False, 0)
        numbers = [str(number + 1) for number in range(coins.bit_length()) if coins >> number & 1]
        held = ["key"] * has_key + [f"coin{'s' * (len(numbers) > 1)} {', '.join(numbers)}"] * bool(numbers)
        return " and ".join(held) or "nothing"

    def _remove_taken(self, inventory: int, badge: Ints, glyph: NDArray[np.str_]) -> None:
        if not self.grid:
            return
        has_key, coins = self.grid.inventories[inventory]
        gone = ((glyph == "K") & (badge == Paint.ITEM) | (badge == Paint.DOOR)) & has_key
        for number, cell in enumerate(self.grid.coins):
            gone[cell] = coins >> number & 1
        badge[gone], glyph[gone] = Paint.NONE, " "

    def _mark_actions(self, actions: Ints, inventory: int, badge: Ints, glyph: NDArray[np.str_]) -> None:
        signs = ARROWS if self.world.scene.compass else "123456789+"
        states = np.flatnonzero((actions >= 0) & (self.inventory[: len(actions)] == inventory))
        states = states[badge.ravel()[self._place[states]] == Paint.NONE]
        glyph.ravel()[self._place[states]] = np.array(list(signs))[
            np.minimum(actions[states], len(signs) - 1)
        ]


def _map_picture(scene: GridScene) -> Picture:
    chars = np.array(scene.rows).view("U1").reshape(scene.shape)
    picture = Picture(
        np.zeros(scene.shape, np.int64), np.zeros(scene.shape, np.int64), np.full(scene.shape, " ")
    )
    for char, tile in scene.tiles.items():
        here, badge = chars == char, _badge(tile)
        never_stood_on = tile.ends or tile.to_start
        picture.ground[here] = (
            Paint.WALL if tile.role is Role.WALL else badge if never_stood_on else Paint.BLANK
        )
        picture.badge[here] = badge
        if tile.role not in (Role.WALL, Role.FLOOR):
            picture.glyph[here] = char if tile.role is Role.CUSTOM else char.upper()
    return picture


def _badge(tile: Tile) -> Paint:
    if tile.screen:
        return Paint.SCREEN
    if tile.role is Role.CUSTOM and tile.reward > 0:
        return Paint.ITEM
    if tile.role is Role.CUSTOM:
        return Paint.HAZARD if tile.ends or tile.to_start or tile.reward else Paint.NONE
    badges = {Role.GOAL: Paint.GOAL, Role.HOLE: Paint.HAZARD, Role.DOOR: Paint.DOOR}
    return Paint.ITEM if tile.role in (Role.KEY, Role.COIN) else badges.get(tile.role, Paint.NONE)
