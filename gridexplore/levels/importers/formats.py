"""The formats of files that hold only a map: plain text, a list of rows, a spreadsheet's cells, and MovingAI's."""

import ast
import csv
import io
import re
import tokenize
from enum import Enum, auto
from itertools import pairwise

from gridexplore.errors import FieldError, InputError
from gridexplore.levels.importers.cells import has_size_line, join_cells
from gridexplore.levels.tiles import FLOOR, WALL, MapRows, trim
from gridexplore.support import limits

_MOVINGAI_HEADER = re.compile(r"(?i)\s*(?:(?:type|height|width)[ \t]+\S+\s+)+map[ \t]*\n")
# Here G and S are kinds of ground, and water cannot be entered from land.
_MOVINGAI_TILES = dict.fromkeys(".GSgs", FLOOR) | dict.fromkeys("@OTWotw", WALL)
# A list may follow comment lines and `name =`.
_LIST = re.compile(r"""(?:\s*+#[^\n]*+)*+\s*(?:[\w"']+\s*[=:]\s*)?(\[\s*[\["'#].*\])[\s,;]*""", re.DOTALL)


class Format(Enum):
    TEXT = auto()
    LIST = auto()
    SHEET = auto()
    MOVINGAI = auto()


def format_of(text: str, suffix: str) -> Format:
    if _MOVINGAI_HEADER.match(text):
        return Format.MOVINGAI
    if _LIST.fullmatch(text):
        return Format.LIST
    return Format.SHEET if suffix in (".csv", ".tsv") or re.search(r"\S\t+\S", text) else Format.TEXT


def read_movingai(text: str) -> MapRows:
    header = _MOVINGAI_HEADER.match(text)
    assert header
    rows, top, left = trim(text[header.end() :])
    top += header[0].count("\n")
    sizes = dict(re.findall(r"(height|width)\s+(\S+)", header[0].lower()))
    if sizes.get("height", str(len(rows))) != str(len(rows)):
        raise InputError(f"the header says height {sizes['height']}, but {len(rows)} rows follow")
    for number, row in enumerate(rows, top):
        if unknown := set(row) - _MOVINGAI_TILES.keys():
            column = min(map(row.index, unknown))
            cause = f"unknown tile {row[column]!r}; a MovingAI map has . G S @ O T W"
            raise FieldError("map", cause, (number, left + column))
        if sizes.get("width", str(len(row))) != str(len(row)):
            cause = f"the header says width {sizes['width']}, but this row has {len(row)} cells"
            raise FieldError("map", cause, (number, left + len(row)))
    table = str.maketrans(_MOVINGAI_TILES)
    return MapRows([row.translate(table) for row in rows], top, left)


def read_list(text: str) -> list[str | list[str]]:
    """The rows of a Python or JSON list. Each is a string, or a list of cells."""
    source = _LIST.sub(r"\1", text, count=1)
    limits.refuse_above(limits.MAP_CELLS, len(source), "characters in a list of rows")
    try:
        rows = ast.literal_eval(source)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise InputError("this starts like a Python or JSON list of rows, but is not one") from None
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    code = [token.type for token in tokens if token.type not in (tokenize.NL, tokenize.COMMENT)]
    if (tokenize.STRING, tokenize.STRING) in pairwise(code):  # Python would join the two rows into one
        raise InputError("the rows of the list need commas between them")
    if not rows:
        raise FieldError("map", "is empty")
    for number, row in enumerate(rows):
        is_row = row and isinstance(row, str | list | tuple)
        if not is_row or any(isinstance(cell, str) and not cell.isprintable() for cell in row):
            raise FieldError("map", "expected a row of single characters", (number, 0))
    return [row if isinstance(row, str) else list(map(str, row)) for row in rows]


def read_sheet(text: str) -> MapRows:
    """Cells with commas, semicolons or tabs between them. Empty outer rows and columns are kept."""
    text = re.sub(r"\Asep=.", "", text)  # Excel's hint
    delimiter = max(",;\t", key=text.count)
    limits.refuse_above(limits.MAP_CELLS, text.count(delimiter), "cells")
    try:
        cells = [[cell.strip() for cell in row] for row in csv.reader(text.split("\n"), delimiter=delimiter)]
    except csv.Error as error:
        raise InputError(f"not valid CSV: {error}") from None
    lines = [number for number, row in enumerate(cells) if row not in ([], [""])]
    filled = [number for number in lines if any(cells[number])]
    if not filled:
        raise FieldError("map", "is empty")
    blank = set(range(filled[0], filled[-1])) - set(lines)
    if blank and delimiter in text:
        raise FieldError("map", "a blank line splits the grid", (min(blank), 0))
    top, cells = lines[0], [row or [""] for row in cells[lines[0] : lines[-1] + 1]]
    if has_size_line(cells, top):
        top, cells = top + 1, cells[1:]
    _refuse_header(cells, top)
    return join_cells(cells, top)


def _refuse_header(cells: list[list[str]], top: int) -> None:
    """pandas heads the columns 0, 1, 2, ..., which could be taken for a row of tiles."""
    header = cells[0][1:] if cells[0][:1] == [""] else cells[0]
    if len(header) < 3 or header != [str(number) for number in range(len(header))]:
        return
    # As tiles, the highest number would be the start or the goal, and would not come again.
    if len(header) > 4 or any(header[-1] in row for row in cells[1:]):
        raise FieldError(
            "map", "this row numbers the columns; save the grid without a header or index", (top, 0)
        )
