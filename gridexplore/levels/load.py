"""From `NAME:option=value` to a Level, or to one line that names the file, the place and the cause."""

import dataclasses
import re
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from gridexplore.errors import FieldError, InputError, suggest
from gridexplore.levels.catalogue import builtin_files, own_levels
from gridexplore.levels.importers.letters import TILE_OF_OPTION, apply_letters
from gridexplore.levels.importers.maps import ImportedMap, import_map
from gridexplore.levels.kinds import from_table
from gridexplore.levels.level import Level
from gridexplore.support.files import is_file
from gridexplore.support.labels import split_options
from gridexplore.support.options import lower_keys
from gridexplore.support.textfiles import parse_toml, place_in_toml, read_text


def load_level(text: str, folder: Path = Path()) -> Level:
    """Load a named level or a file, with any scalar keys overridden. A file in `folder` wins over a name."""
    name, options = (text, {}) if is_file(str(folder / text)) else split_options(text)
    try:
        overrides = lower_keys(options)
        if name.lower() == "gym" and not is_file(str(folder / name)):
            from gridexplore.levels.importers.gym_tables import import_gym  # Gymnasium is slow to load

            return level_from_table(text, import_gym(overrides))
        file, path = _find(name, folder)
    except InputError as error:
        raise InputError(f"{text}: {error}") from None
    return dataclasses.replace(_load_file(text, name, file, overrides), path=path)


def level_from_table(label: str, table: dict[str, Any]) -> Level:
    if str(table.get("kind")).lower() == "grid" and isinstance(table.get("map"), str):
        table = dict(table)
        if letters := {option: table.pop(option) for option in TILE_OF_OPTION if option in table}:
            table["map"] = apply_letters(table["map"], letters)
    return Level.build(label, from_table(table))


def _find(name: str, folder: Path) -> tuple[Traversable, Path | None]:
    """The file, and its path if it is the user's."""
    if is_file(str(path := folder / name)):
        return path, path
    if name.lower() in (builtins := builtin_files()):
        return builtins[name.lower()], None
    if name in (own := own_levels()):
        return own[name], own[name]
    if (stem := name.partition(":")[0]) in builtins or is_file(str(folder / stem)):
        raise InputError(f"options are written {stem}:option=value,option=value")
    if "." in path.name or path.parent != folder:
        beside = (
            [str(Path(name).with_name(file.name)) for file in path.parent.glob("*.*")] if path.name else []
        )
        raise InputError("no such file" + (f"; {suggest(name, beside, else_list=False)}" if beside else ""))
    raise InputError(f"no such level or file; {suggest(name, [*builtins, *own])}")


def _load_file(text: str, name: str, file: Traversable, overrides: dict[str, Any]) -> Level:
    source, imported, suffix = "", None, Path(file.name).suffix.lower()
    try:
        source = read_text(file)
        if suffix == ".toml" or re.search(r"(?im)^[ \t]*kind[ \t]*=", source):
            table = lower_keys(parse_toml(source))
        else:
            imported = ImportedMap(source)
            imported = import_map(source, suffix)
            if not overrides.keys() >= set(imported.needs):
                raise InputError(
                    f"this map marks no start or goal; give them as {name}:start=ROW/COL,goal=ROW/COL"
                )
            table = {"kind": "grid", "map": imported.text}
        return level_from_table(text, {"name": Path(file.name).stem} | table | overrides)
    except FieldError as error:
        if error.key in overrides:
            raise InputError(f"{text}: {error}") from None
        if imported is None:
            place = place_in_toml(source, error)
        elif error.position:
            place = imported.place.format(line=error.position[0] + 1, column=error.position[1] + 1)
        else:
            place = ""
        raise InputError(f"{name}{place}: {error}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
