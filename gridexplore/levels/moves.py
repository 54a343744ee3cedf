"""Finding every state that can be reached on a map, and where each move leads."""

from typing import NamedTuple

import numpy as np

from gridexplore import limits
from gridexplore.arrays import Floats, Ints
from gridexplore.errors import FieldError, InputError
from gridexplore.levels.tiles import WALL, TileMap
from gridexplore.world.scene import Inventory, Role, Tile

COMPASS = ("up", "right", "down", "left")
_KEY_BIT = 1


class Moves(NamedTuple):
    """States are numbered by inventory and then in reading order, and the end states follow them.

    Each move has one landing, or one for every start if it leads back there.
    """

    states: int
    starts: Ints
    move: Ints  # [landing], state * 4 + direction
    landing: Ints  # [landing], the state that it leads to
    share: Floats  # [landing], its chance given the move
    reward: Floats  # [landing]
    reaches_goal: Ints  # the states that are one move from a goal
    cell: Ints  # [state, (row, column)]
    inventory: Ints  # [state]
    inventories: tuple[Inventory, ...]
    coins: tuple[tuple[int, int], ...]


class _Board:
    """The map as one list, with a border of wall. A place is `held * size + cell`; `held` is a set of bits."""

    def __init__(self, tile_map: TileMap) -> None:
        self.width = len(tile_map.rows[0]) + 2
        border = WALL * self.width
        tiles = {WALL: Tile(Role.WALL)} | tile_map.tiles
        text = "".join([border, *(WALL + row + WALL for row in tile_map.rows), border])
        self.tiles = [tiles[char] for char in text]
        self.size = len(text)
        self.starts = self._cells(Role.START)
        self.coins = self._cells(Role.COIN)
        self.item_bit = dict.fromkeys(self._cells(Role.KEY), _KEY_BIT)
        self.item_bit |= {cell: _KEY_BIT << number for number, cell in enumerate(self.coins, 1)}

    def _cells(self, role: Role) -> list[int]:
        return [cell for cell, tile in enumerate(self.tiles) if tile.role is role]

    def row_and_column(self, cell: int) -> tuple[int, int]:
        return cell // self.width - 1, cell % self.width - 1

    def enter(self, held: int, cell: int) -> tuple[list[int], float] | None:
        """The places that stepping onto a cell may lead to and its reward, or None if it is blocked.

        The place of an end state is its cell, negated.
        """
        tile = self.tiles[cell]
        if tile.role is Role.WALL or (tile.role is Role.DOOR and not held & _KEY_BIT):
            return None
        if tile.ends:
            return [-cell], tile.reward
        if tile.to_start:
            return [held * self.size + start for start in self.starts], tile.reward
        bit = self.item_bit.get(cell, 0)
        return [(held | bit) * self.size + cell], 0.0 if held & bit else tile.reward


def find_moves(tile_map: TileMap) -> Moves:
    board = _Board(tile_map)
    if not board.starts:
        raise FieldError("map", "has no start; mark one with S")
    places = list(board.starts)
    seen = set(places)
    landings: list[tuple[int, int, float, float]] = []
    by_goal: list[int] = []
    for found, place in enumerate(places):  # the list grows as the search goes
        held, cell = divmod(place, board.size)
        for direction, offset in enumerate((-board.width, 1, board.width, -1)):
            targets, reward = board.enter(held, cell + offset) or ([place], 0.0)
            if board.tiles[cell + offset].role is Role.GOAL:
                by_goal.append(found)
            for target in targets:
                landings.append((found * 4 + direction, target, 1 / len(targets), reward))
                if target >= 0 and target not in seen:
                    seen.add(target)
                    places.append(target)
        if len(places) > limits.STATES or len(landings) > limits.OUTCOMES // 3:
            cause = f"; each of its {len(board.coins)} coins can double them" if board.coins else ""
            raise InputError(f"too large: the limit is {limits.STATES:,} states{cause}")
    return _number(board, places, landings, by_goal)


def _number(
    board: _Board, places: list[int], landings: list[tuple[int, int, float, float]], by_goal: list[int]
) -> Moves:
    move, target, share, reward = zip(*landings, strict=True)
    ordered = sorted(places) + sorted({place for place in target if place < 0}, reverse=True)
    number = {place: state for state, place in enumerate(ordered)}
    renumbered = np.array([number[place] for place in places])
    found, direction = np.divmod(move, 4)
    held, cells = zip(*(divmod(abs(place), board.size) for place in ordered), strict=True)
    inventories = {bits: index for index, bits in enumerate(sorted(set(held)))}
    return Moves(
        states=len(places),
        starts=renumbered[: len(board.starts)],
        move=renumbered[found] * 4 + direction,
        landing=np.array([number[place] for place in target]),
        share=np.array(share),
        reward=np.array(reward),
        reaches_goal=renumbered[by_goal],
        cell=np.stack(np.divmod(cells, board.width), axis=1) - 1,
        inventory=np.array([inventories[bits] for bits in held]),
        inventories=tuple(Inventory(bool(bits & _KEY_BIT), bits >> 1) for bits in inventories),
        coins=tuple(map(board.row_and_column, board.coins)),
    )


def steps_to_goal(moves: Moves) -> list[int | None]:
    """The fewest steps from each start to a goal, or None where there is no way."""
    order = np.argsort(moves.landing)
    first = np.searchsorted(moves.landing[order], np.arange(moves.states + 1)).tolist()
    origin = (moves.move[order] // 4).tolist()
    steps = dict.fromkeys(moves.reaches_goal.tolist(), 1)
    queue = list(steps)
    for state in queue:
        for previous in origin[first[state] : first[state + 1]]:
            if previous not in steps:
                steps[previous] = steps[state] + 1
                queue.append(previous)
    return [steps.get(start) for start in moves.starts.tolist()]
