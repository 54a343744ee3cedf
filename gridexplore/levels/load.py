"""Loading a level from its label. A fault gives one line that names the file, the place and the cause."""

import dataclasses
import re
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from gridexplore.errors import FieldError, InputError, suggest
from gridexplore.levels.catalogue import builtin_files, own_levels
from gridexplore.levels.importers.formats import Format, format_of
from gridexplore.levels.importers.maps import read_bare_map, read_toml_map
from gridexplore.levels.kinds import from_table
from gridexplore.levels.level import Level
from gridexplore.support.files import is_file
from gridexplore.support.labels import split_options
from gridexplore.support.options import lower_keys
from gridexplore.support.textfiles import parse_toml, place_in_toml, read_text


def load_level(text: str, folder: Path = Path()) -> Level:
    """Load a named level or a file. Options replace its keys. A file in `folder` wins over a name."""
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
    """Build a level from keys that are ready to use, such as those in a replay."""
    return Level.build(label, from_table(table))


def _find(name: str, folder: Path) -> tuple[Traversable, Path | None]:
    """The level's file, and also its path unless it is built in."""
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
    source, form, suffix = "", None, Path(file.name).suffix.lower()
    try:
        source = read_text(file)
        if suffix == ".toml" or re.search(r"(?im)^[ \t]*kind[ \t]*=", source):
            table = lower_keys(parse_toml(source)) | overrides
            if str(table.get("kind")).lower() == "grid" and isinstance(table.get("map"), str):
                table = read_toml_map(table)
        else:
            form = format_of(source, suffix)
            table = read_bare_map(source, form, overrides)
            if form is Format.MOVINGAI and not overrides.keys() >= {"start", "goal"}:
                raise InputError(
                    f"this map marks no start or goal; give them as {name}:start=ROW/COL,goal=ROW/COL"
                )
        return level_from_table(text, {"name": Path(file.name).stem} | table)
    except FieldError as error:
        if error.key.partition("[")[0] in overrides:
            raise InputError(f"{text}: {error}") from None
        if form is None:
            place = place_in_toml(source, error)
        elif error.position:
            line = "row" if form is Format.LIST else "line"
            place = f", {line} {error.position[0] + 1}, column {error.position[1] + 1}"
        else:
            place = ""
        raise InputError(f"{name}{place}: {error}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
