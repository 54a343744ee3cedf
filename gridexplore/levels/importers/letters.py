"""The options `wall=`, `floor=`, `start=` and `goal=`, which rewrite a map into the usual tiles."""

import re
from collections.abc import Mapping

from gridexplore.errors import FieldError
from gridexplore.levels.tiles import DEFAULT_TILES, WALL, trim

TILE_OF_OPTION = {"wall": WALL, "floor": ".", "start": "S", "goal": "G"}


def apply_letters(text: str, options: Mapping[str, object]) -> str:
    """Each option gives the map's own characters; `start` and `goal` may give ROW/COL instead."""
    places: dict[str, tuple[int, int]] = {}
    claimed: dict[str, str] = {}
    for option, value in options.items():
        place = re.fullmatch(r"\s*(-?\d{1,9})\s*/\s*(-?\d{1,9})\s*", str(value))
        if option in ("start", "goal") and place:
            places[option] = int(place[1]), int(place[2])
            continue
        if not str(value) or (option in ("start", "goal") and len(str(value)) > 1):
            raise FieldError(option, f"expected a character of the map, or ROW/COL, got {value!r}")
        for char in str(value):
            if claimed.setdefault(char, option) != option:
                raise FieldError(option, f"{char!r} is already the {claimed[char]}")
    rows, top, left = trim(text)
    present = set().union(*rows)
    for char, option in list(claimed.items()):
        # A letter stands for both its cases, unless the map has both and the other is a usual tile.
        if len(other_case := char.swapcase()) == 1 and (
            other_case.upper() not in DEFAULT_TILES or char not in present
        ):
            claimed.setdefault(other_case, option)
    _check_marks(present, claimed)
    table = str.maketrans({char: TILE_OF_OPTION[option] for char, option in claimed.items()})
    rows = [row.translate(table) for row in rows]
    if len(set(places.values())) < len(places):
        raise FieldError("goal", "is the same cell as the start")
    for option in places:
        rows = [re.sub(f"(?i){TILE_OF_OPTION[option]}", ".", row) for row in rows]
    for option, place_of_option in places.items():
        _mark(rows, option, *place_of_option)
    return "\n" * top + "".join(" " * left + row + "\n" for row in rows)


def _check_marks(present: set[str], claimed: dict[str, str]) -> None:
    for option in ("start", "goal"):
        own = {char for char in claimed if claimed[char] == option}
        usual = {TILE_OF_OPTION[option], TILE_OF_OPTION[option].lower()}
        if own and not own & present:
            raise FieldError(option, f"the map has no {max(own)!r}")
        if own and not own & usual and (also := (usual & present) - claimed.keys()):
            raise FieldError(option, f"the map also has {min(also)!r}; say what that is with wall= or floor=")


def _mark(rows: list[str], option: str, row: int, column: int) -> None:
    if not (0 <= row < len(rows) and 0 <= column < max(map(len, rows))):
        size = f"{len(rows)} rows and {max(map(len, rows))} columns"
        raise FieldError(option, f"{row}/{column} is off the map, whose {size} count from 0")
    if rows[row][column : column + 1] in (WALL, ""):
        raise FieldError(option, f"row {row}, column {column} (counted from 0) is a wall")
    rows[row] = rows[row][:column] + TILE_OF_OPTION[option] + rows[row][column + 1 :]
