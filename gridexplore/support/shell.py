"""Paths and commands, written so that the user can paste them into this platform's shell."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path


def shell_command(words: Iterable[str]) -> str:
    return " ".join(map(shell_quote, words))


def shell_quote(word: str) -> str:
    """On Windows this uses double quotes, which both cmd and PowerShell understand."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # Windows reads backslashes as escapes only where they come before a quote.
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'


def relative_path(path: Path) -> str:
    """The path from the current folder. A file on another Windows drive has only its full path."""
    try:
        return os.path.relpath(path)
    except ValueError:
        return str(path)
