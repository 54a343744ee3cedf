"""Paths and commands, written so that the user can paste them into this platform's shell."""

import os
import re
import shlex
import string
import sys
from collections.abc import Iterable
from pathlib import Path

_PLAIN = string.ascii_letters + string.digits + " +,-./:=_"


def shell_command(words: Iterable[str]) -> str:
    return " ".join(map(shell_quote, words))


def shell_quote(word: str) -> str:
    """On Windows this uses double quotes, which both cmd and PowerShell understand."""
    if sys.platform != "win32":
        return shlex.quote(word) if word.isprintable() else _as_escapes(word)
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # Windows reads backslashes as escapes only where they come before a quote.
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'


def _as_escapes(word: str) -> str:
    """The shell's $'...' form, which can spell a file name that is not UTF-8 or has a control character."""
    safe = [chr(byte) if chr(byte) in _PLAIN else f"\\{byte:03o}" for byte in os.fsencode(word)]
    return f"$'{''.join(safe)}'"


def relative_path(path: Path) -> str:
    """The path from the current folder. A file on another Windows drive has only its full path."""
    try:
        return os.path.relpath(path)
    except ValueError:
        return str(path)
