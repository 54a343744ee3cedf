"""Maps whose cells are set apart by commas, spaces or list syntax. Each cell becomes one character."""

import re

from gridexplore.errors import FieldError
from gridexplore.levels.tiles import MapRows
from gridexplore.support import limits

NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
SIZE_LINE = re.compile(r"(\d{1,9})(?:[ x×]+(\d{1,9}))?")


def join_cells(cells: list[list[str]], top: int = 0) -> MapRows:
    """A row of characters for each row of cells. An empty cell becomes a space."""
    limits.refuse_above(limits.MAP_CELLS, len(cells) * max(map(len, cells)), "cells in the map")
    rows = [
        "".join(
            cell if len(cell) == 1 else _as_char(cell, (number, column)) for column, cell in enumerate(row)
        )
        for number, row in enumerate(cells, top)
    ]
    return MapRows(rows, top)


def _as_char(cell: str, position: tuple[int, int]) -> str:
    if not cell:
        return " "
    cause = f"a cell holds one character, not {cell!r}"
    if NUMBER.fullmatch(cell):
        if float(cell) in range(10):  # NumPy and pandas write 1 as 1.0 or 1.000e+00
            return str(int(float(cell)))
        cause += "; give a tile's reward under [tiles], or a bandit's means as means = [...], in a TOML level"
    raise FieldError("map", cause, position)


def has_size_line(rows: list[str] | list[list[str]], top: int) -> bool:
    """Whether the first row gives the map's size, such as "11 11", and so is no part of the map."""
    first, width = rows[0], max(map(len, rows[1:]), default=0)
    line = first if isinstance(first, str) else " ".join(first)
    if not width or not (found := SIZE_LINE.fullmatch(line)):
        return False
    if len(first) == width and (width <= 2 or not found[2]):  # it fits as a row of tiles
        return False
    if sorted([int(found[1]), int(found[2] or found[1])]) == sorted([len(rows) - 1, width]):
        return True
    if len(first) < width and (found[2] or len(first) <= 2):
        cause = f"{line!r} looks like the map's size, but {len(rows) - 1} rows of {width} cells follow"
        raise FieldError("map", cause, (top, 0))
    return False
