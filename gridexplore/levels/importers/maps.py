"""Files that hold only a map: plain text, a pasted list of rows, a spreadsheet's cells, or MovingAI's format.

Each becomes plain text whose lines are the file's own, so that a fault can be pointed at.
"""

import ast
import csv
import io
import re
import tokenize
from itertools import pairwise
from typing import NamedTuple

from gridexplore.errors import FieldError, InputError
from gridexplore.levels.tiles import WALL, trim
from gridexplore.support import limits

_MOVINGAI_HEADER = re.compile(r"(?i)\s*(?:(?:type|height|width)[ \t]+\S+\s+)+map[ \t]*\n")
# Here G and S are kinds of ground, and water cannot be entered from land.
_MOVINGAI_TILES = dict.fromkeys(".GSgs", ".") | dict.fromkeys("@OTWotw", WALL)
_LIST = re.compile(r"""\s*(?:[\w"']+\s*[=:]\s*)?(\[\s*[\["'#].*\])[\s,;]*""", re.DOTALL)


class ImportedMap(NamedTuple):
    text: str
    place: str = ", line {line}, column {column}"  # how to point at a cell of it
    needs: tuple[str, ...] = ()  # the options that the file cannot do without


def import_map(text: str, suffix: str) -> ImportedMap:
    if header := _MOVINGAI_HEADER.match(text):
        return ImportedMap(_from_movingai(text, header), needs=("start", "goal"))
    if listed := _LIST.fullmatch(text):
        return ImportedMap(_from_list(listed[1]), place=", row {line}, column {column}")
    if suffix in (".csv", ".tsv") or re.search(r"\S\t+\S", text):
        return ImportedMap(_from_cells(text))
    _refuse_spaced_cells(text)
    return ImportedMap(text)


def _from_movingai(text: str, header: re.Match[str]) -> str:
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
    return "\n" * top + "\n".join(rows).translate(str.maketrans(_MOVINGAI_TILES))


def _from_list(source: str) -> str:
    limits.refuse_above(limits.MAP_CELLS, len(source), "characters in a list of rows")
    try:
        rows = ast.literal_eval(source)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise InputError("this starts like a Python or JSON list of rows, but is not one") from None
    lines = []
    for number, row in enumerate(rows):
        cells = [str(cell) for cell in row] if isinstance(row, str | list | tuple) else []
        if not cells or any(len(cell) != 1 or cell == "\n" for cell in cells):
            raise FieldError("map", "expected a row of single characters", (number, 0))
        lines.append("".join(cells))
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    code = [token.type for token in tokens if token.type not in (tokenize.NL, tokenize.COMMENT)]
    if (tokenize.STRING, tokenize.STRING) in pairwise(code):  # Python would join the two rows into one
        raise InputError("the rows of the list need commas between them")
    return "\n".join(lines)


def _from_cells(text: str) -> str:
    """An empty cell is floor, but wholly empty rows and columns around the grid are no part of it."""
    text = re.sub(r"\Asep=.", "", text)  # Excel's hint
    delimiter = max(",;\t", key=text.count)
    limits.refuse_above(limits.MAP_CELLS, text.count(delimiter), "cells")
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(text.split("\n"), delimiter=delimiter)]
    except csv.Error as error:
        raise InputError(f"not valid CSV: {error}") from None
    filled = [(number, column) for number, row in enumerate(rows) for column, cell in enumerate(row) if cell]
    if not filled:
        raise FieldError("map", "is empty")
    for number, column in filled:
        if len(cell := rows[number][column].removesuffix(".0") or ".0") > 1:
            raise FieldError("map", f"a cell holds one character, not {cell!r}", (number, column))
    top, bottom = filled[0][0], filled[-1][0]
    left, right = min(column for _, column in filled), max(column for _, column in filled)
    for number in range(top, bottom):
        if left < right and rows[number] in ([], [""]):
            raise FieldError("map", "a blank line splits the grid", (number, 0))
    lines = ("".join(cell[:1] or "." for cell in row[left : right + 1]) for row in rows[top : bottom + 1])
    return "\n" * top + "\n".join(" " * left + line for line in lines)


def _refuse_spaced_cells(text: str) -> None:
    """A space is floor, so "S . . G" would silently become a map twice as wide."""
    rows, top, left = trim(text)
    kept = "\n".join(rows)
    if (len(rows) > 1 or "." in kept) and re.search(r"\S +\S", kept) and not re.search(r"\S\S", kept):
        cause = "there are spaces between all the tiles, and a space is floor; remove them, or write floor as dots"
        raise FieldError("map", cause, (top, left + 1))
