"""Reading and writing labels. A label names a level or an agent, as `NAME:option=value,option=value`."""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from gridexplore.errors import InputError

OptionValue = bool | int | float | str | list[Any]

# A colon or comma separates only if `option=` follows it. So names and values may hold them too,
# as in C:\maps\lake.txt, mine.py::bonus and [1,-1,0].
_OPTION_AHEAD = r"(?=\s*[\w-]+\s*=)"


def split_options(text: str) -> tuple[str, dict[str, OptionValue]]:
    """Split a label into its name and its options."""
    name, *rest = re.split(":" + _OPTION_AHEAD, text, maxsplit=1)
    options: dict[str, OptionValue] = {}
    for pair in re.split("," + _OPTION_AHEAD, rest[0]) if rest else ():
        key, _, value = pair.partition("=")
        key = key.strip()
        if key in options:
            raise InputError(f"{text}: {key} is given twice")
        options[key] = _read_value(value)
    return name, options


def join_options(name: str, options: Mapping[str, OptionValue]) -> str:
    """The inverse of `split_options`."""
    pairs = [f"{key}={spell(value)}" for key, value in options.items()]
    return f"{name}:{','.join(pairs)}" if pairs else name


def spell(value: object) -> str:
    """An option's value as it is typed in a label."""
    if isinstance(value, bool | list):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return str(value)


def is_option_value(value: object) -> bool:
    """Whether a label can hold this value. TOML's dates and tables cannot go in one."""
    if isinstance(value, list):
        return all(map(is_option_value, value))
    return isinstance(value, bool | int | float | str)


def _read_value(text: str) -> OptionValue:
    """A TOML number, boolean, string or list if the text is one, and otherwise the text itself."""
    if re.fullmatch(r"-?\.\d+", text):
        return float(text)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        value: OptionValue
        (value,) = tomllib.loads(f"value = [{text}]")["value"]
        return value if is_option_value(value) else text
    except (ValueError, RecursionError):
        return text
