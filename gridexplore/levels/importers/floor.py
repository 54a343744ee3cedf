"""Deciding which cells of an imported map are floor, and refusing a map where that is in doubt."""

import numpy as np

from gridexplore.errors import FieldError
from gridexplore.levels.tiles import DEFAULT_TILES, FLOOR, WALL, MapRows, open_ended_rows
from gridexplore.support.arrays import Bools
from gridexplore.world.scene import Role

_DEFAULT_FLOOR = {char for char, tile in DEFAULT_TILES.items() if tile.role is Role.FLOOR}
_ENDINGS = [char for char, tile in DEFAULT_TILES.items() if tile.ends]


def floor_characters(drawn: MapRows, letters: dict[str, str]) -> set[str]:
    """The map's own characters that are read as floor. `letters` maps characters to tiles."""
    return {char for char in set().union(*drawn.rows) if letters.get(char, char) in _DEFAULT_FLOOR}


def refuse_mixed_floor(drawn: MapRows, tiles: MapRows, letters: dict[str, str], blank: str) -> None:
    """With both dots and spaces, or dots and Fs, one of the two may be a pit, a wall or a pickup.

    `drawn` has the file's own characters and `tiles` ours. `blank` is what the file's format calls a space.
    """
    kinds = floor_characters(drawn, letters)
    if len({char.upper() for char in kinds}) < 2:
        return
    if (
        set().union(*tiles.rows) - DEFAULT_TILES.keys()
    ):  # an unknown tile is the plainer fault, so it comes first
        return
    # Dots are always floor. FrozenLake's F is too, unless the map has another mark for it.
    doubted = kinds - letters.keys() - (set("Ff") if kinds <= set("Ff ") else {FLOOR})
    chars = _as_array(drawn)
    places = np.argwhere(np.isin(chars, list(doubted)) & _within_reach(tiles)).tolist()
    if not places:
        return
    row, column = places[0]
    odd = str(chars[row, column])
    usual = min(kinds - doubted or kinds - {odd}, key=lambda char: char == " ")
    one, other = (blank if char == " " else repr(char) for char in (odd, usual))
    every = "".join(sorted(kinds | {FLOOR}, reverse=True))
    cause = (
        f'two kinds of floor are ambiguous: {one} and {other}; give floor="{every}" if both are floor, '
        f'or wall="{odd}", or define the tile under [tiles] in a TOML level'
    )
    raise FieldError("map", cause, (drawn.top + row, drawn.left + column))


def refuse_open_margin(whole: MapRows, tiles: MapRows) -> None:
    """Where empty cells are floor, the empty rows and columns around a map may be floor too.

    `whole` still has this margin, and `tiles` is the map without it. It does not matter if it is walled off.
    """
    reach = _within_reach(tiles)
    above, before = tiles.top - whole.top, tiles.left - whole.left
    sides = {
        "row above": above > 0 and reach[0].any(),
        "row below": above + len(tiles.rows) < len(whole.rows) and reach[-1].any(),
        "column to the left of": before > 0 and reach[:, 0].any(),
        "column to the right of": before + tiles.width < whole.width and reach[:, -1].any(),
    }
    for side, is_open in sides.items():
        if is_open:
            cause = (
                f"it is ambiguous whether the empty {side} the tiles is floor; "
                'give floor=" " if every empty cell is, or else delete it or write . in the cells that are floor'
            )
            raise FieldError("map", cause)


def refuse_short_rows(tiles: MapRows) -> None:
    """Missing cells are wall, but some programs leave out the empty cells at a row's end, which are floor."""
    if short := open_ended_rows(tiles.rows):
        cause = "this row is short, so it is ambiguous whether it ends in wall or floor; fill in its cells"
        raise FieldError("map", cause, (tiles.top + short[0], tiles.left + len(tiles.rows[short[0]])))


def refuse_row_of_spaces(text: str, tiles: MapRows) -> None:
    """Blank lines around a text map are dropped, but one of exactly its width was probably meant as floor."""
    lines = text.split("\n")
    for number, edge in ((tiles.top - 1, 0), (tiles.top + len(tiles.rows), -1)):
        fits = 0 <= number < len(lines) and lines[number] == " " * (tiles.left + tiles.width)
        if fits and _within_reach(tiles)[edge].any():
            cause = (
                "it is ambiguous whether this row of spaces is floor; write floor as dots, or delete the row"
            )
            raise FieldError("map", cause, (number, 0))


def without_margin(whole: MapRows) -> MapRows:
    """The map without its wholly empty outer rows and columns."""
    filled = [number for number, row in enumerate(whole.rows) if row.strip()]
    if not filled:
        raise FieldError("map", "is empty")
    left = min(len(row) - len(row.lstrip()) for row in whole.rows if row.strip())
    right = max(len(row.rstrip()) for row in whole.rows)
    rows = [row[left:right] for row in whole.rows[filled[0] : filled[-1] + 1]]
    return MapRows(rows, whole.top + filled[0], whole.left + left)


def _as_array(drawn: MapRows) -> np.ndarray:
    width = drawn.width
    return np.array([row.ljust(width, WALL) for row in drawn.rows]).view("U1").reshape(-1, width)


def _within_reach(tiles: MapRows) -> Bools:
    """The cells that a walk from a start could stand on, if every door were open."""
    from scipy import ndimage  # slow to load, and most maps never need it

    chars = _as_array(tiles)
    regions, _ = ndimage.label(~np.isin(chars, [WALL, *_ENDINGS]))
    return np.isin(regions, regions[np.isin(chars, ["S", "s"])])
