"""The errors that users see, and functions that make users' text safe to show."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """Something that the user gave cannot be used. The message is one line that says where and why."""


class FieldError(InputError):
    """A fault in one key of a table. The code that read the table adds the file and line to the message."""

    def __init__(self, key: str, cause: str, position: tuple[int, int] | None = None) -> None:
        super().__init__(key, cause, position)
        self.key = key
        self.cause = cause
        self.position = position  # line and column within the key's text, from 0

    def __str__(self) -> str:
        return f"{self.key}: {self.cause}" if self.key else self.cause


class AgentError(RuntimeError):
    """An agent crashed, broke the rules or ran out of time. The message ends with the agent's traceback."""


class ClusterError(RuntimeError):
    """A bench lost its Dask cluster. The message is one line."""


class StoppedError(Exception):
    """A bench or a race was stopped on purpose while it was working."""


def suggest(name: str, known: Iterable[str], *, else_list: bool = True) -> str:
    """Advice about an unknown name. It offers the closest known name, or lists them all if none is close."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    if not (else_list and 0 < len(by_lower_case) <= 50):
        return "nothing has a name like it"
    return f"choose from {', '.join(by_lower_case.values())}"


def printable(text: str) -> str:
    """Escape control characters, so that the text stays on one line and a terminal cannot act on them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def encodable(value: Any) -> Any:
    """Escape whatever UTF-8 cannot encode, in a string or anywhere in a JSON value.

    Such text comes from file names in other encodings, such as Latin-1.
    """
    match value:
        case str():
            return value.encode(errors="backslashreplace").decode()
        case dict():
            return {encodable(key): encodable(item) for key, item in value.items()}
        case list() | tuple():
            return [encodable(item) for item in value]
    return value
