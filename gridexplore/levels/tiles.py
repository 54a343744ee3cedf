"""Reading a grid's map: its rows, and the tile that each character stands for."""

from collections.abc import Mapping
from textwrap import dedent
from typing import Annotated, NamedTuple

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from gridexplore.errors import FieldError
from gridexplore.support import limits
from gridexplore.support.options import Schema, doc
from gridexplore.world.scene import Role, Tile

WALL = "#"
FLOOR = "."
_UPPER_CASE_TILES = {
    WALL: Tile(Role.WALL),
    FLOOR: Tile(Role.FLOOR),
    "F": Tile(Role.FLOOR),
    " ": Tile(Role.FLOOR),
    "S": Tile(Role.START),
    "G": Tile(Role.GOAL, reward=1.0, ends=True),
    "H": Tile(Role.HOLE, ends=True),
    "K": Tile(Role.KEY),
    "D": Tile(Role.DOOR),
    "$": Tile(Role.COIN, reward=0.1),
}
DEFAULT_TILES = _UPPER_CASE_TILES | {char.lower(): tile for char, tile in _UPPER_CASE_TILES.items()}


class TileRule(Schema, frozen=True, kw_only=True):
    """An entry of `[tiles]`. It defines a new tile, or changes a default one: see `_changes_default`."""

    reward: Annotated[float | UnsetType, doc("Paid on every entry, on top of step_reward")] = UNSET
    ends: Annotated[bool | UnsetType, doc("Whether entering ends the episode")] = UNSET
    to_start: Annotated[bool, doc("Whether entering leads back to a start")] = False
    screen: Annotated[bool, doc("Whether it is a noisy TV, which only neural agents notice")] = False


class TileMap(NamedTuple):
    rows: tuple[str, ...]  # all of one length
    tiles: dict[str, Tile]  # for every character in `rows`


class MapRows(NamedTuple):
    """The rows of a map, and where they lay in the user's text, so that an error can point there."""

    rows: list[str]
    top: int = 0  # lines above the first row
    left: int = 0  # columns to the left of each row

    @property
    def width(self) -> int:
        return max(map(len, self.rows))

    def text(self) -> str:
        """The inverse of `trim`."""
        return "\n" * self.top + "".join(" " * self.left + row + "\n" for row in self.rows)


def trim(text: str) -> MapRows:
    """Remove blank outer lines, common indentation and trailing spaces."""
    lines = [line.rstrip() for line in text.split("\n")]
    filled = [number for number, line in enumerate(lines) if line]
    if not filled:
        raise FieldError("map", "is empty")
    kept = lines[filled[0] : filled[-1] + 1]
    limits.refuse_above(limits.MAP_CELLS, len(kept) * max(map(len, kept)), "cells in the map")
    rows = dedent("\n".join(kept)).split("\n")
    return MapRows(rows, filled[0], len(kept[0]) - len(rows[0]))


def read_map(text: str, rules: Mapping[str, TileRule]) -> TileMap:
    """Look up every character of a map. Short rows are filled up with wall."""
    rows, top, left = trim(text)
    known = _known_tiles(text, rules)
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


def open_ended_rows(rows: list[str]) -> list[int]:
    """The short rows that do not end in wall. They may have lost spaces that were meant as floor."""
    width = max(map(len, rows))
    return [number for number, row in enumerate(rows) if len(row) < width and not row.endswith(WALL)]


def complete_rules(text: str, rules: Mapping[str, TileRule]) -> dict[str, TileRule]:
    """The rules with their defaults filled in. Only a rule that changes a default tile still lacks `ends`."""
    complete = {}
    for char, rule in rules.items():
        changes_default = _changes_default(char, rule, text)
        if rule.reward is UNSET:
            rule = replace(rule, reward=DEFAULT_TILES[char].reward if changes_default else 0.0)
        complete[char] = rule if changes_default else replace(rule, ends=bool(rule.ends))
    return complete


def _changes_default(char: str, rule: TileRule, text: str) -> bool:
    """Whether an entry keeps the rules of the default tile with its character, such as a hole's ending.

    An entry that gives `ends` is a whole definition. So is one for a small letter on a map that has
    capital S, G, H, K or D: there `d` is a tile of the user's own, and not a door.
    """
    if rule.ends is not UNSET or char not in DEFAULT_TILES or DEFAULT_TILES[char].role is Role.FLOOR:
        return False
    return not (char.islower() and any(capital in text for capital in "SGHKD"))


def _known_tiles(text: str, rules: Mapping[str, TileRule]) -> dict[str, Tile]:
    known = dict(DEFAULT_TILES)
    for char, rule in complete_rules(text, rules).items():
        if len(char) != 1 or not char.isprintable() or char == WALL:
            raise FieldError(f"tiles.{char}", f"a tile is one printable character other than {WALL}")
        if rule.ends and rule.to_start:
            raise FieldError(f"tiles.{char}", "a tile cannot both end the episode and lead to the start")
        if rule.ends is UNSET:
            role, ends = DEFAULT_TILES[char].role, DEFAULT_TILES[char].ends and not rule.to_start
            chars = {char} | ({char.swapcase()} - rules.keys())
        else:
            role, ends, chars = Role.GOAL if char == "G" else Role.CUSTOM, rule.ends, {char}
        known |= dict.fromkeys(chars, Tile(role, rule.reward or 0.0, ends, rule.to_start, rule.screen))
    return known
