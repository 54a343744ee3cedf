"""From `NAME:option=value` to a Level, or to one line that names the file, the place and the cause."""

import re
import tomllib
from importlib.resources.abc import Traversable
from os.path import isfile
from pathlib import Path
from typing import Any

from gridexplore.errors import FieldError, InputError, suggest
from gridexplore.levels.catalogue import builtin_levels
from gridexplore.levels.kinds import from_table
from gridexplore.levels.level import Level
from gridexplore.options import split_options


def load_level(text: str) -> Level:
    """Load a built-in level or a file, with any scalar keys overridden. An existing file wins."""
    name, overrides = (text, {}) if isfile(text) else split_options(text)  # noqa: PTH113 - it never raises
    file = _find(name)
    source = ""
    try:
        source = file.read_text(encoding="utf-8-sig")
        is_toml = file.name.lower().endswith(".toml")
        table = tomllib.loads(source) if is_toml else {"kind": "grid", "map": source}
        return level_from_table(text, {"name": Path(file.name).stem} | table | overrides)
    except FieldError as error:
        place = text if error.key in overrides else name + _locate(error, source)
        raise InputError(f"{place}: {error}") from None
    except (InputError, OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{name}: {error}") from None


def level_from_table(label: str, table: dict[str, Any]) -> Level:
    return Level.build(label, from_table(table))


def _find(name: str) -> Traversable:
    if isfile(name):  # noqa: PTH113
        return Path(name)
    builtins = builtin_levels()
    if name not in builtins:
        raise InputError(f"{name}: no such file or built-in level; {suggest(name, builtins)}")
    return builtins[name]


def _locate(error: FieldError, source: str) -> str:
    key = re.split(r"[.\[]", error.key)[0]
    match = re.search(rf"^[ \t]*{re.escape(key)}\s*=", source, re.MULTILINE)
    line = source.count("\n", 0, match.start()) + 1 if match else 0
    if error.position:
        return f", line {line + error.position[0] + 1}, column {error.position[1] + 1}"
    return f", line {line}" if line else ""
