"""Finding every state that can be reached on a map, and where each move leads."""

import re
from typing import NamedTuple

import numpy as np

from gridexplore.errors import FieldError, InputError
from gridexplore.levels.tiles import WALL, TileMap
from gridexplore.support import limits
from gridexplore.support.arrays import Floats, Ints
from gridexplore.world.scene import Inventory, Role, Tile

COMPASS = ("up", "right", "down", "left")
_KEY_BIT = 1


class Moves(NamedTuple):
    """Where each move leads. A move is a state and a direction, and a landing is one result of a move.

    Most moves have one landing. A move that leads back to the start has one for every start.
    States are numbered by inventory and then in reading order, and the end states follow them.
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
    """The map as one string, with a border of wall around it. A cell is an index into that string.

    `held` has one bit for the key and one for each coin taken. A place is the number `held * size + cell`.
    """

    def __init__(self, tile_map: TileMap) -> None:
        self.width = len(tile_map.rows[0]) + 2
        self.offsets = -self.width, 1, self.width, -1
        border = WALL * self.width
        self._tiles = {WALL: Tile(Role.WALL)} | tile_map.tiles
        self.text = "".join([border, *(WALL + row + WALL for row in tile_map.rows), border])
        self.size = len(self.text)
        self.starts, self.coins, self.goals = map(self._cells, (Role.START, Role.COIN, Role.GOAL))
        plain = (Tile(Role.FLOOR), Tile(Role.START))
        self.floor = {char for char, tile in self._tiles.items() if tile in plain}
        self._item_number = dict.fromkeys(self._cells(Role.KEY), 0)
        self._item_number |= {cell: number for number, cell in enumerate(self.coins, 1)}

    def _cells(self, role: Role) -> list[int]:
        chars = "".join(char for char, tile in self._tiles.items() if tile.role is role)
        return [found.start() for found in re.finditer(f"[{re.escape(chars)}]", self.text)] if chars else []

    def row_and_column(self, cell: int) -> tuple[int, int]:
        return cell // self.width - 1, cell % self.width - 1

    def enter(self, held: int, cell: int) -> tuple[list[int], float] | None:
        """The places that stepping onto a cell may lead to and its reward, or None if it is blocked.

        An end state's place is minus its cell.
        """
        tile = self._tiles[self.text[cell]]
        if tile.role is Role.WALL or (tile.role is Role.DOOR and not held & _KEY_BIT):
            return None
        if tile.ends:
            return [-cell], tile.reward
        bit = _KEY_BIT << self._item_number[cell] if cell in self._item_number else 0
        cells = self.starts if tile.to_start else [cell]
        return [(held | bit) * self.size + each for each in cells], 0.0 if held & bit else tile.reward


class _Search(NamedTuple):
    places: list[int]  # in the order in which they were found, end states included
    landing: list[int]  # indices into `places`, for each move from each place that is not an end state
    events: list[tuple[int, int, float]]  # (move, landings, reward) of the moves onto a special tile


def find_moves(tile_map: TileMap) -> Moves:
    board = _Board(tile_map)
    if not board.starts:
        raise FieldError("map", "has no start; mark one with S")
    return _number(board, _search(board))


def _search(board: _Board) -> _Search:
    """Breadth-first search from the starts."""
    places, landing, events = search = _Search(list(board.starts), [], [])
    index = {place: found for found, place in enumerate(places)}
    text, floor, offsets, move = board.text, board.floor, board.offsets, 0
    for place in places:  # the list grows as the search goes
        if place < 0:
            continue
        held, cell = divmod(place, board.size)
        for offset in offsets:
            if text[cell + offset] in floor:  # nearly every move of a large map is one of these two
                targets = [place + offset]
            elif text[cell + offset] == WALL:
                targets = [place]
            else:
                targets, reward = board.enter(held, cell + offset) or ([place], 0.0)
                events.append((move, len(targets), reward))
            for target in targets:
                if target not in index:
                    index[target] = len(places)
                    places.append(target)
                landing.append(index[target])
            move += 1
        if len(places) > limits.STATES or len(landing) > limits.OUTCOMES // 3:
            cause = f"; each of its {len(board.coins)} coins can double them" if board.coins else ""
            raise InputError(f"too large: the limit is {limits.STATES:,} states{cause}")
    return search


def _number(board: _Board, search: _Search) -> Moves:
    """Give the places their state numbers, and put the moves in arrays."""
    places = np.array(search.places, object)  # with many coins, a place needs more than 64 bits
    is_end, held, cell = places < 0, abs(places) // board.size, (abs(places) % board.size).astype(np.int64)
    inventories = {bits: index for index, bits in enumerate(sorted(set(held)))}
    inventory = np.array([inventories[bits] for bits in held])
    order = np.lexsort((cell, inventory, is_end))
    number = order.argsort()

    move = (4 * number[~is_end, None] + np.arange(4)).ravel()
    landings, reward = np.ones(len(move), np.int64), np.zeros(len(move))
    for event, count, paid in search.events:
        landings[event], reward[event] = count, paid
    move, landing = move.repeat(landings), number[search.landing]
    aimed_at = cell[order][move // 4] + np.array(board.offsets)[move % 4]
    return Moves(
        states=int((~is_end).sum()),
        starts=number[: len(board.starts)],
        move=move,
        landing=landing,
        share=(1 / landings).repeat(landings),
        reward=reward.repeat(landings),
        reaches_goal=move[np.isin(aimed_at, board.goals)] // 4,
        cell=np.stack(np.divmod(cell[order], board.width), axis=1) - 1,
        inventory=inventory[order],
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
