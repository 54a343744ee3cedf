"""The errors that users are meant to see, and help in wording them."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave cannot be used. The message is one line that says where and why."""


class FieldError(InputError):
    """A fault in one key of a table. Whoever read the table adds the file and the line."""

    def __init__(self, key: str, cause: str, position: tuple[int, int] | None = None) -> None:
        super().__init__(key, cause, position)
        self.key = key
        self.cause = cause
        self.position = position  # line and column within the key's text, from 0

    def __str__(self) -> str:
        return f"{self.key}: {self.cause}" if self.key else self.cause


class AgentError(RuntimeError):
    """An agent crashed, broke the rules or ran out of time. The message ends with its own traceback."""


def suggest(name: str, known: Iterable[str], *, else_list: bool = True) -> str:
    """The end of a message about an unknown name: the nearest known one, or else all of them."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    if not (else_list and 0 < len(by_lower_case) <= 50):
        return "nothing has a name like it"
    return f"choose from {', '.join(by_lower_case.values())}"


def printable(text: str) -> str:
    """Users' text on one line, with control characters spelt out so that a terminal cannot obey them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
