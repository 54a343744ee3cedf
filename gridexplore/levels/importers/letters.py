"""The options `wall=`, `floor=`, `start=` and `goal=`, which turn a map's own characters into our tiles."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from gridexplore.errors import FieldError
from gridexplore.levels.tiles import DEFAULT_TILES, FLOOR, WALL, MapRows

TILE_OF_OPTION = {"wall": WALL, "floor": FLOOR, "start": "S", "goal": "G"}
_MARKS = ("start", "goal")  # these may be given as ROW/COL


class Legend(NamedTuple):
    """What the four options say about one map."""

    letters: dict[str, str]  # our tile, by the map's own character
    places: dict[str, tuple[int, int]]  # (row, column), by "start" or "goal"

    def apply(self, drawn: MapRows) -> MapRows:
        table = str.maketrans(self.letters)
        rows = [row.translate(table) for row in drawn.rows]
        for option in self.places:
            rows = [re.sub(f"(?i){TILE_OF_OPTION[option]}", FLOOR, row) for row in rows]
        for option, place in self.places.items():
            _mark(rows, option, *place)
        return drawn._replace(rows=rows)


def read_legend(options: Mapping[str, object], drawn: MapRows) -> Legend:
    places: dict[str, tuple[int, int]] = {}
    claimed: dict[str, str] = {}  # the option that names each character
    for option, value in options.items():
        place = re.fullmatch(r"\s*(-?\d{1,9})\s*/\s*(-?\d{1,9})\s*", str(value))
        if option in _MARKS and place:
            places[option] = int(place[1]), int(place[2])
            continue
        # `wall=[]` names the two brackets, though it is also an empty list.
        chars = "".join(map(str, value)) if value and isinstance(value, list) else str(value)
        if not chars or (option in _MARKS and len(chars) > 1):
            raise FieldError(option, f"expected a character of the map, or ROW/COL, got {value!r}")
        for char in chars:
            if claimed.setdefault(char, option) != option:
                raise FieldError(option, f"{char!r} is already the {claimed[char]}")
    if len(set(places.values())) < len(places):
        raise FieldError("goal", "is the same cell as the start")
    present = set().union(*drawn.rows)
    for char, option in list(claimed.items()):
        # A letter stands for both its cases, unless the map has both and the other is a default tile.
        other_case = char.swapcase()
        if len(other_case) == 1 and (other_case not in DEFAULT_TILES or char not in present):
            claimed.setdefault(other_case, option)
    _check_marks(present, claimed)
    return Legend({char: TILE_OF_OPTION[option] for char, option in claimed.items()}, places)


def _check_marks(present: set[str], claimed: dict[str, str]) -> None:
    for option in _MARKS:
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
