"""Reading a grid's map: its rows, and what each character stands for."""

from collections.abc import Mapping
from os.path import commonprefix
from typing import Annotated, NamedTuple

from gridexplore.errors import FieldError
from gridexplore.options import Schema, doc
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


def read_map(text: str, rules: Mapping[str, TileRule]) -> TileMap:
    """Remove blank outer lines, common indentation and trailing spaces, and wall in the short rows."""
    lines = [line.rstrip() for line in text.splitlines()]
    filled = [number for number, line in enumerate(lines) if line]
    if not filled:
        raise FieldError("map", "is empty")
    indent = len(commonprefix([lines[number].removesuffix(lines[number].lstrip()) for number in filled]))
    rows = [line[indent:] for line in lines[filled[0] : filled[-1] + 1]]
    known = _known_tiles(rules)
    for number, row in enumerate(rows):
        if unknown := set(row) - known.keys():
            column = min(map(row.index, unknown))
            cause = f"unknown tile {row[column]!r}; use one of # . S G H K D $ or define it under [tiles]"
            raise FieldError("map", cause, (filled[0] + number, indent + column))
    width = max(map(len, rows))
    padded = tuple(row.ljust(width, WALL) for row in rows)
    return TileMap(padded, {char: known[char] for char in sorted(set().union(*padded))})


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
