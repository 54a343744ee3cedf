"""Turning a map as the user wrote it, and the options that describe it, into the `map` key of a grid."""

from collections.abc import Mapping
from typing import Any

from gridexplore.errors import FieldError
from gridexplore.levels.importers.cells import SIZE_LINE, has_size_line, join_cells
from gridexplore.levels.importers.floor import (
    floor_characters,
    refuse_mixed_floor,
    refuse_open_margin,
    refuse_row_of_spaces,
    refuse_short_rows,
    without_margin,
)
from gridexplore.levels.importers.formats import Format, read_list, read_movingai, read_sheet
from gridexplore.levels.importers.letters import TILE_OF_OPTION, Legend, read_legend
from gridexplore.levels.importers.spacing import read_spaced, refuse_wide_cells
from gridexplore.levels.tiles import FLOOR, MapRows, trim

# These say how to read the map. They are used up here, so no export or replay holds them.
_MAP_OPTIONS = (*TILE_OF_OPTION, "spaced")
_KEYS_OF_AN_EXPORT = {"name", "horizon", "slip", "step_reward", "tv"}


def read_toml_map(table: dict[str, Any]) -> dict[str, Any]:
    """A TOML grid's table, with its map options applied. Unlike a bare map, it may mix kinds of floor."""
    keys = _without_map_options(table)
    if keys == table and keys.keys() >= _KEYS_OF_AN_EXPORT:  # its map has been read once already
        return keys
    drawn = _one_char_a_cell(trim(table["map"]), table)
    return keys if keys == table else keys | {"map": _legend(table, drawn).apply(drawn).text()}


def read_bare_map(text: str, form: Format, options: Mapping[str, Any]) -> dict[str, Any]:
    """The table of a grid, from a file that holds only a map."""
    if form is Format.MOVINGAI:
        tiles = _apply_legend(read_movingai(text), options)
    elif form is Format.LIST:
        tiles = _from_list(text, options)
    elif form is Format.SHEET and not _spaced(options):
        tiles = _from_sheet(text, options)
    else:
        tiles = _from_text(text, options)
    return {"kind": "grid", "map": tiles.text()} | _without_map_options(options)


def _from_text(text: str, options: Mapping[str, Any]) -> MapRows:
    drawn = trim(text)
    if len(drawn.rows) > 1 and SIZE_LINE.fullmatch(drawn.rows[0]) and not _spaced(options):
        # Spaces between the cells would be the likeliest reason why the size does not fit.
        body = _one_char_a_cell(drawn._replace(rows=drawn.rows[1:], top=drawn.top + 1), options)
        drawn = body if has_size_line(drawn.rows, drawn.top) else drawn
    drawn = _one_char_a_cell(drawn, options, bare=True)
    tiles = _apply_legend(drawn, options)
    if floor_characters(drawn, _legend(options, drawn).letters) == {" "}:
        refuse_row_of_spaces(text, tiles)
    return tiles


def _from_list(text: str, options: Mapping[str, Any]) -> MapRows:
    rows = read_list(text)
    drawn = join_cells([list(row) for row in rows])
    if isinstance(rows[0], str):
        drawn = _one_char_a_cell(drawn, options)
    return _with_dots(_apply_legend(drawn, options))


def _from_sheet(text: str, options: Mapping[str, Any]) -> MapRows:
    whole = read_sheet(text)
    letters = _legend(options, whole).letters
    only_blank_floor = floor_characters(whole, letters) == {" "}
    drawn = whole if only_blank_floor and " " in letters else without_margin(whole)
    tiles = _apply_legend(drawn, options, "an empty cell")
    if only_blank_floor:
        refuse_short_rows(tiles)
    if only_blank_floor and drawn != whole:
        refuse_open_margin(whole, tiles)
    return _with_dots(tiles)


def _apply_legend(drawn: MapRows, options: Mapping[str, Any], blank: str = "a space") -> MapRows:
    legend = _legend(options, drawn)
    tiles = legend.apply(drawn)
    refuse_mixed_floor(drawn, tiles, legend.letters, blank)
    return tiles


def _one_char_a_cell(drawn: MapRows, options: Mapping[str, Any], *, bare: bool = False) -> MapRows:
    if (spaced := _spaced(options)) is None:
        refuse_wide_cells(drawn, bare=bare)
    return read_spaced(drawn) if spaced else drawn


def _with_dots(tiles: MapRows) -> MapRows:
    """A grid trims the spaces around its map, so floor that must stay is written as dots."""
    return tiles._replace(rows=[row.replace(" ", FLOOR) for row in tiles.rows])


def _spaced(options: Mapping[str, Any]) -> bool | None:
    spaced = options.get("spaced")
    if not isinstance(spaced, bool | None):
        raise FieldError("spaced", f"expected true or false, got {spaced!r}")
    return spaced


def _legend(options: Mapping[str, Any], drawn: MapRows) -> Legend:
    return read_legend({option: options[option] for option in TILE_OF_OPTION if option in options}, drawn)


def _without_map_options(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in _MAP_OPTIONS}
