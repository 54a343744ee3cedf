"""Maps that take more than one character for each cell, such as "S . G".

A space is floor, so such a map would otherwise be read as a wider one, with gaps between its walls.
"""

import re

from gridexplore.errors import FieldError
from gridexplore.levels.importers.cells import NUMBER, has_size_line, join_cells
from gridexplore.levels.tiles import FLOOR, MapRows


def read_spaced(drawn: MapRows) -> MapRows:
    """Read a map with `spaced=true`, which has spaces between its cells."""
    rows, top, _ = drawn
    cells = [row.split() for row in rows]
    if has_size_line(cells, top):
        rows, cells, top = rows[1:], cells[1:], top + 1
    if len(set(map(len, cells))) == 1:
        return join_cells(cells, top)
    # Rows differ in length where a blank stands for floor, or a border is drawn without gaps.
    if all(not row[1::2].strip() or len(set(row)) == 1 for row in rows):
        return MapRows([row[::2] for row in rows], top)
    odd = next(number for number, row in enumerate(cells) if len(row) != len(cells[0]))
    cause = f"this row has {len(cells[odd])} cells between its spaces, but the first has {len(cells[0])}"
    raise FieldError("map", cause, (top + odd, 0))


def refuse_wide_cells(drawn: MapRows, *, bare: bool) -> None:
    """Refuse a map that seems to take more than one character for each cell.

    A `bare` map is a text file that may have been made for another program, so less evidence is enough.
    """
    if _is_spaced(drawn.rows, bare):
        cause = (
            "there are spaces between all the tiles, and a space is floor; "
            "give spaced=true if they only separate the cells, or spaced=false if they are floor"
        )
    elif _has_pairs(drawn.rows, bare):
        cause = (
            f"each cell seems to be two characters wide, as in {drawn.rows[0][:2]!r}; "
            "write one character for each cell, or give spaced=false to read each character as a cell"
        )
    else:
        return
    raise FieldError("map", cause, (drawn.top, drawn.left + 1))


def _is_spaced(rows: list[str], bare: bool) -> bool:
    text = "\n".join(rows)
    if not re.search(r"\S +\S", text):
        return False
    if len(rows) > 1 and all(
        len(row.split()) > 1 and all(map(NUMBER.fullmatch, row.split())) for row in rows
    ):
        return True
    if FLOOR in text and not re.search(r"[^\s#]\S|\S[^\s#]", text):  # only walls touch each other
        return True
    if len(rows) == 1 or re.search(r"\S\S", text):
        return False
    in_same_columns = len({re.sub(r"\S", "x", row) for row in rows}) == 1
    in_even_columns = not any(row[1::2].strip() for row in rows)
    has_full_row = any(re.fullmatch(r"\S( \S){2,}", row) for row in rows)
    return bare or in_same_columns or (in_even_columns and has_full_row)


def _has_pairs(rows: list[str], bare: bool) -> bool:
    """Minigrid prints a wall as WG, and other programs double each character to make cells look square."""
    width, edge = len(rows[0]), rows[0][:2]
    if len(rows) < 2 or width < 6 or width % 2 or any(len(row) != width for row in rows):
        return False
    framed = rows[0] == rows[-1] == edge * (width // 2) and all(row[:2] == edge == row[-2:] for row in rows)
    if framed and len(rows) > 2 and edge[0] != edge[1]:
        return True
    pairs = {pair for row in rows for pair in zip(row[::2], row[1::2], strict=True)}
    return bare and all(one == other or (framed and " " in (one, other)) for one, other in pairs)
