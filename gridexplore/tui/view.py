"""How the user has chosen to look at a level: its layers, zoom, cursor and fog."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from gridexplore.levels.level import Level
from gridexplore.recording.frame import Snapshot
from gridexplore.rendering.board import Board
from gridexplore.rendering.layers import Scales
from gridexplore.support.arrays import Bools, Ints

Cell = tuple[int, int]


@dataclass
class View:
    """A view of a level whose states are drawn as cells. `view_of` picks the class that suits a level."""

    is_bandit: ClassVar[bool] = False
    race_speed: ClassVar[int] = 200  # steps a second, to begin with
    short_replay_speed: ClassVar[int] = 15

    level: Level
    layers: Sequence[str] = ()  # empty for the bare level
    shows_agent: bool = True
    arrows: bool = False
    inventory: int | None = None  # None merges all of them
    zoom: int | None = None  # None fits the whole map
    cursor: Cell | None = None  # None follows the agent
    seen: Bools | None = None  # the cells that are out of the fog; None if there is no fog
    scales: Scales = field(default_factory=Scales)

    def __post_init__(self) -> None:
        self.board = Board(self.level.world)

    def agent_cell(self, snapshot: Snapshot) -> Cell:
        return self.board.cell_of(snapshot.state) or (0, 0)

    def moved(self, cursor: Cell, down: int, right: int) -> Cell:
        """Where an arrow key takes the cursor. Without a map, left and right go through the states in order."""
        (row, column), (rows, columns) = cursor, self.board.shape
        if self.board.grid:
            return _clamp(row + down, rows), _clamp(column + right, columns)
        return divmod(_clamp((row + down) * columns + column + right, self.level.world.states), columns)

    def inventories_of(self, states: Ints) -> Ints:
        """The values of `inventory` that would show these states."""
        return np.unique(self.board.inventory[states])

    def inventory_shown(self, snapshot: Snapshot) -> int:
        """The inventory whose keys and coins to draw."""
        if self.inventory is None and self.shows_agent:
            return int(self.board.inventory[self._latest_state(snapshot)])
        return self.inventory or 0

    def inventory_note(self) -> str:
        return "" if self.inventory is None else f"holding {self.board.inventory_name(self.inventory)}"

    def inspected_state(self, snapshot: Snapshot) -> int | None:
        """The state under the cursor, or without a cursor, the state in which the agent last acted."""
        acted_in = snapshot.last.state if snapshot.last else snapshot.state
        if self.cursor is None:
            return acted_in
        states = self.board.states_at(self.cursor)
        inventory = self.board.inventory[acted_in] if self.inventory is None else self.inventory
        held = states[self.board.inventory[states] == inventory]
        if self.inventory is None and not len(held):
            held = states[np.argsort(-snapshot.visits[states].sum(axis=1))]
        return int(held[0]) if len(held) else None

    def inspected_action(self) -> int | None:
        return None

    def _latest_state(self, snapshot: Snapshot) -> int:
        """Where the agent stands, or if its episode has ended, where it last stood."""
        has_ended = snapshot.state >= self.level.world.states
        return snapshot.last.state if has_ended and snapshot.last else snapshot.state


class BanditView(View):
    """A view of one context's arms.

    `cursor` is (arm, 0). `inventory` is the context, where None follows the agent. Any fog hides the true means.
    """

    is_bandit = True
    race_speed = 15
    short_replay_speed = 5

    def agent_cell(self, snapshot: Snapshot) -> Cell:
        return snapshot.last.action if snapshot.last else 0, 0

    def moved(self, cursor: Cell, down: int, right: int) -> Cell:
        return _clamp(cursor[0] + down, self.level.world.actions), 0

    def inventories_of(self, states: Ints) -> Ints:
        return states

    def inventory_shown(self, snapshot: Snapshot) -> int:
        return self._latest_state(snapshot) if self.inventory is None else self.inventory

    def inventory_note(self) -> str:
        return ""  # each panel's title names its context

    def inspected_state(self, snapshot: Snapshot) -> int:
        return self.inventory_shown(snapshot)

    def inspected_action(self) -> int | None:
        return self.cursor[0] if self.cursor else None


def view_of(level: Level, layers: Sequence[str] = (), *, shows_agent: bool = True) -> View:
    return (BanditView if level.world.scene.is_bandit else View)(level, layers, shows_agent)


def _clamp(index: int, size: int) -> int:
    return min(max(index, 0), size - 1)
