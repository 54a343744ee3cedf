"""Reading the text files that people write, and pointing at a fault in one."""

import codecs
import io
import re
import tomllib
import unicodedata
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from gridexplore.errors import FieldError, InputError
from gridexplore.support import limits

_HEAD_BYTES = 4096
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_DOCUMENT = "not plain text; save it as plain text in UTF-8"
# What a file is, by how it begins. The mark of UTF-32 starts with that of UTF-16, so it comes first.
_SIGNATURES = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "UTF-32 text, not UTF-8; save it as UTF-8",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): 'UTF-16 ("Unicode") text, not UTF-8; save it as UTF-8',
    (b"PK\x03\x04",): f"a zip archive or an office document, {_DOCUMENT}",
    (b"\xd0\xcf\x11\xe0",): f"an office document, {_DOCUMENT}",
    (b"%PDF-",): f"a PDF document, {_DOCUMENT}",
    (b"{\\rtf",): f"a rich text (RTF) document, {_DOCUMENT}",
    (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf"): "a compressed file, not text; unpack it first",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"): "an image, not text",
    (b"\x93NUMPY",): "a NumPy array, not text; save it with numpy.savetxt",
}


def read_text(file: Traversable) -> str:
    """Read UTF-8, with or without a byte order mark, and with any line endings."""
    try:
        with file.open("rb") as stream:
            data = stream.read(4 * limits.FILE_BYTES)  # a character takes at most four bytes
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}") from None
    if what := _other_than_text(data[:_HEAD_BYTES], Path(file.name).suffix.lower()):
        raise InputError(f"this is {what}")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file with that encoding") from None
    if len(text) > limits.FILE_BYTES:
        raise InputError(f"too large: the limit for a file is {limits.FILE_BYTES:,} characters")
    return text


def _other_than_text(head: bytes, suffix: str) -> str | None:
    """What a file is and how to convert it, if it is not text that we can read."""
    what = next((what for signatures, what in _SIGNATURES.items() if head.startswith(signatures)), None)
    if what is None and b"\0" not in head:
        return None
    if suffix in _SPREADSHEETS or (head.startswith(b"PK") and re.search(rb"xl/|\.spreadsheet", head)):
        return "a spreadsheet (such as Excel's .xlsx), not text; save it as CSV in UTF-8"
    if suffix == ".replay":
        return "a replay; open it with gridexplore replay"
    return what or "a binary file or UTF-16 text, not UTF-8; save it as plain text in UTF-8"


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"not valid TOML: {error}{_pasted_punctuation(text)}") from None
    except RecursionError:
        raise InputError("not valid TOML: it is nested too deeply") from None


def _pasted_punctuation(text: str) -> str:
    """Word processors and web pages put in characters that look just like the ones that TOML needs."""
    found = re.search(r"(?m)^[^\n#\"']*?([\xa0\u200b“”‘’−–])", text)
    if not found:
        return ""
    line = text.count("\n", 0, found.end()) + 1
    return f"; line {line} has a {unicodedata.name(found[1]).lower()}, which needs typing again"


def place_in_toml(text: str, error: FieldError) -> str:
    """Where the key at fault is, such as ", line 7, column 3". It is empty if the key cannot be found."""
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
