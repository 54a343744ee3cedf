"""Reading a grid's map: its rows, and what each character stands for."""

from collections.abc import Mapping
from textwrap import dedent
from typing import Annotated, NamedTuple

from gridexplore.errors import FieldError
from gridexplore.support import limits
from gridexplore.support.options import Schema, doc
from gridexplore.world.scene import Role, Tile

WALL = "#"
DEFAULT_TILES = {
    WALL: Tile(Role.WALL),
    ".": Tile(Role.FLOOR),
    "F": Tile(Role.FLOOR),
    " ": Tile(Role.FLOOR),
    "S": Tile(Role.START),
    "G": Tile(Role.GOAL, reward=1.0, ends=True),
    "H": Tile(Role.HOLE, ends=True),
    "K": Tile(Role.KEY),
    "D": Tile(Role.DOOR),
    "$": Tile(Role.COIN, reward=0.1),
}


class TileRule(Schema, frozen=True, kw_only=True):
    """An entry of `[tiles]`."""

    reward: Annotated[float, doc("Paid on every entry, on top of step_reward")] = 0.0
    ends: Annotated[bool, doc("Whether entering ends the episode")] = False
    to_start: Annotated[bool, doc("Whether entering leads back to a start")] = False
    screen: Annotated[bool, doc("Whether it is a noisy TV, which only neural agents notice")] = False


class TileMap(NamedTuple):
    rows: tuple[str, ...]  # all of one length
    tiles: dict[str, Tile]  # for every character in `rows`


class Trimmed(NamedTuple):
    rows: list[str]
    top: int  # lines removed above
    left: int  # columns removed from each line


def trim(text: str) -> Trimmed:
    """Remove blank outer lines, common indentation and trailing spaces."""
    lines = [line.rstrip() for line in text.split("\n")]
    filled = [number for number, line in enumerate(lines) if line]
    if not filled:
        raise FieldError("map", "is empty")
    kept = lines[filled[0] : filled[-1] + 1]
    limits.refuse_above(limits.MAP_CELLS, len(kept) * max(map(len, kept)), "cells in the map")
    rows = dedent("\n".join(kept)).split("\n")
    return Trimmed(rows, filled[0], len(kept[0]) - len(rows[0]))


def read_map(text: str, rules: Mapping[str, TileRule]) -> TileMap:
    """Cells that are missing from a short row are wall."""
    rows, top, left = trim(text)
    known = _known_tiles(rules)
    for number, row in enumerate(rows):
        if unknown := set(row) - known.keys():
            column = min(map(row.index, unknown))
            cause = (
                f"unknown tile {row[column]!r}; use one of # . S G H K D $, define it under [tiles], "
                "or name it with wall=, floor=, start= or goal="
            )
            raise FieldError("map", cause, (top + number, left + column))
    width = max(map(len, rows))
    padded = tuple(row.ljust(width, WALL) for row in rows)
    return TileMap(padded, {char: known[char] for char in sorted(set().union(*padded))})


def open_ended_rows(text: str) -> list[int]:
    """The short rows that do not end in wall, and so may have lost spaces that were meant as floor."""
    rows = trim(text).rows
    width = max(map(len, rows))
    return [number for number, row in enumerate(rows) if len(row) < width and not row.endswith(WALL)]


def _known_tiles(rules: Mapping[str, TileRule]) -> dict[str, Tile]:
    known = DEFAULT_TILES | {char.lower(): tile for char, tile in DEFAULT_TILES.items()}
    for char, rule in rules.items():
        if len(char) != 1 or not char.isprintable() or char == WALL:
            raise FieldError(f"tiles.{char}", f"a tile is one printable character other than {WALL}")
        if rule.ends and rule.to_start:
            raise FieldError(f"tiles.{char}", "a tile cannot both end the episode and lead to the start")
        role = Role.GOAL if char == "G" else Role.CUSTOM
        known[char] = Tile(role, rule.reward, rule.ends, rule.to_start, rule.screen)
    return known
