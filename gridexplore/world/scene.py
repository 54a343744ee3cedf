"""How a world's states map onto a picture. The front ends draw it, and observations are made from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, NamedTuple

from gridexplore.support.arrays import Ints


class Role(Enum):
    WALL = auto()
    FLOOR = auto()
    START = auto()
    GOAL = auto()
    HOLE = auto()
    KEY = auto()
    DOOR = auto()
    COIN = auto()
    CUSTOM = auto()


class Tile(NamedTuple):
    role: Role
    reward: float = 0.0
    ends: bool = False
    to_start: bool = False
    screen: bool = False  # a noisy TV


class Inventory(NamedTuple):
    has_key: bool = False
    coins: int = 0  # bit i is set once the coin at `GridScene.coins[i]` is taken


@dataclass(frozen=True, eq=False)
class GridScene:
    """States are cells of a map. Both arrays also cover the end states, which follow the others."""

    is_bandit: ClassVar[bool] = False
    rows: tuple[str, ...]  # all of one length
    tiles: Mapping[str, Tile]  # for every character in `rows`
    cell: Ints  # [state, (row, column)]
    inventory: Ints  # [state], an index into `inventories`
    inventories: tuple[Inventory, ...] = (Inventory(),)
    coins: tuple[tuple[int, int], ...] = ()
    compass: bool = True  # whether the actions are up, right, down and left
    tv_switch: Ints | None = (
        None  # [state], the action that changes a TV's picture; None if it changes by itself
    )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def place_name(self, state: int) -> str:
        return cell_name(*self.cell[state].tolist())


def cell_name(row: int, column: int) -> str:
    return f"row {row}, col {column}"


@dataclass(frozen=True)
class ArmsScene:
    """Actions are a bandit's arms, and states its contexts."""

    is_bandit: ClassVar[bool] = True
    compass: ClassVar[bool] = False
    contexts: tuple[str, ...] = ("",)
    dial: bool = False  # whether the arms are evenly spaced positions of one dial

    def place_name(self, state: int) -> str:
        return self.contexts[state] and f"context {self.contexts[state]}"


@dataclass(frozen=True)
class GraphScene:
    """States have names but no places."""

    is_bandit: ClassVar[bool] = False
    compass: ClassVar[bool] = False
    states: tuple[str, ...]

    def place_name(self, state: int) -> str:
        return f"state {self.states[state]}"


Scene = GridScene | ArmsScene | GraphScene
