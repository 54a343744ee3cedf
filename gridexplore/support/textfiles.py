"""Reading the text files that people write, and pointing at a fault in one."""

import re
import tomllib
from importlib.resources.abc import Traversable
from typing import Any

from gridexplore.errors import FieldError, InputError
from gridexplore.support import limits


def read_text(file: Traversable) -> str:
    """UTF-8, with or without a byte order mark, and with any line endings."""
    try:
        with file.open("r", encoding="utf-8-sig") as stream:
            text = stream.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}") from None
    except UnicodeError:
        raise InputError("this is not UTF-8 text; save it with that encoding") from None
    if len(text) > limits.FILE_BYTES:
        raise InputError(f"too large: the limit for a file is {limits.FILE_BYTES:,} characters")
    return text


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("not valid TOML: it is nested too deeply") from None


def place_in_toml(text: str, error: FieldError) -> str:
    """Such as ", line 7, column 3"; or nothing, if the key is not to be found."""
    offset, found = 0, False
    for key, index in re.findall(r"([^.\[\]]+)(?:\[(\d+)\])?", error.key):
        name = re.escape(key).replace("_", "[_-]")
        pattern = rf"""(?im)(?:^|[{{,.]|^[ \t]*\[+)[ \t]*["']?({name})["']?[ \t]*[=\].]"""
        matches = list(re.compile(pattern).finditer(text, offset))
        if not matches:
            break
        entry = int(index or 0)
        if entry and text[matches[0].end() - 1] == "=":  # a list of inline tables
            braces = [brace.start() for brace in re.compile(r"\{").finditer(text, matches[0].end())]
            offset = braces[entry] if entry < len(braces) else matches[0].start(1)
        else:
            offset = matches[min(entry, len(matches) - 1)].start(1)
        found = True
    if not found:
        return ""
    line = text.count("\n", 0, offset) + 1
    if error.position is None:
        return f", line {line}"
    if re.compile(r"""[^=]*=[ \t]*(\"\"\"|''')\n""").match(text, offset):
        return f", line {line + 1 + error.position[0]}, column {error.position[1] + 1}"
    return f", line {line} (row {error.position[0] + 1}, column {error.position[1] + 1} of its text)"
